"""From a document to its mappings, and from those to its records."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Contents
from fastwrap.layout.looks import Mask
from fastwrap.layout.mappings import Chain, Mapping, chains_of
from fastwrap.layout.readings import Reader, overlapping
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.search import Found, Search, applied
from fastwrap.model.description import Entity, Model
from fastwrap.model.records import Record, record_of

LEAST_SCORE = 0.55
LEAST_RECORDS = 2

_SHOWN = 4
_MOST_MAPPINGS = 4  # for one chain in one document
_LEAST_LEFT = 0.25  # of a page's values, for it to be searched for another table
_LEAST_FURTHER_RECORDS = 4


class Node(NamedTuple):
    """An instance. One with no chunks only holds children whose parent the document does not show."""

    entity: Entity
    chunks: dict[str, Chunk]
    children: dict[str, dict[object, "Node"]]
    score: float

    def place(self) -> tuple[int, float, float]:
        first = next(iter(self.chunks.values()), None)
        if first is None:
            return min(child.place() for own in self.children.values() for child in own.values())
        return first.sheet, round(first.outline[3] / 4), first.outline[0]

    def record(self) -> Record:
        record = record_of(self.entity, {name: chunk.values for name, chunk in self.chunks.items()})
        return record | {name: [each.record() for each in in_order(own)] for name, own in self.children.items()}


def in_order(nodes: dict[object, Node]) -> list[Node]:
    return sorted(nodes.values(), key=Node.place)


class Analysis:
    """`used` are the mappings that give the records. `candidates` are the best of the first search, used or not."""

    def __init__(self, contents: Contents, model: Model, choice: int | Sequence[Mapping] | None, *, explains: bool):
        self.contents = contents
        self.used: list[Mapping] = []
        self.candidates: list[Mapping] = []
        self.roots: dict[str, dict[object, Node]] = {entity.name: {} for entity in model.roots}
        for chain in chains_of(model.roots):
            reader = Reader(contents, chain)
            found = (
                self._applied(reader, choice)
                if isinstance(choice, Sequence)
                else self._sought(reader, choice, explains)
            )
            for each in found:
                self.used.append(each.mapping)
                self._add(chain, each)

    @staticmethod
    def _unused(reader: Reader, name: str, earlier: Sequence[Found]) -> Mask:
        table = reader.slots[name].table
        unused = np.ones(len(table), bool)
        for _, reading in earlier:
            for at in range(len(reading.links)):
                unused &= overlapping(table, reading.rows(at)) == NOBODY
        return unused

    def _applied(self, reader: Reader, saved: Sequence[Mapping]) -> list[Found]:
        found: list[Found] = []
        for mapping in (each for each in saved if all(link.attribute in reader.slots for link in each.links)):
            each = applied(reader, mapping, self._unused(reader, mapping.links[0].attribute, found))
            found += [each] * bool(each.mapping.records)
        return found

    def _sought(self, reader: Reader, number: int | None, explains: bool) -> list[Found]:
        search = Search(reader)
        ranked = search.best(count=max(number or 1, _SHOWN * explains))
        self.candidates += [each.mapping for each in ranked]
        if number:
            return ranked[number - 1 : number]
        found = [
            each for each in ranked[:1] if each.mapping.score >= LEAST_SCORE and each.mapping.records >= LEAST_RECORDS
        ]
        table = reader.slots[search.first].table
        while found and len(found) < _MOST_MAPPINGS and found[0].reading.slots[1:]:
            unused, sheets = self._unused(reader, search.first, found), len(self.contents.sheets)
            unused &= table["notation"] == found[0].reading.rows(0)["notation"][0]
            done = sum(np.bincount(each.reading.rows(0)["sheet"], minlength=sheets) for each in found)
            left = np.bincount(table["sheet"], self._as_much_as_any(reader, found) * unused, sheets)
            allowed = unused & (left >= np.maximum(_LEAST_LEFT * (left + done), _LEAST_FURTHER_RECORDS))[table["sheet"]]
            further = search.best(allowed)[:1] if allowed.any() else []
            if (
                not further
                or further[0].mapping.records < _LEAST_FURTHER_RECORDS
                or further[0].mapping.score < max(LEAST_SCORE, 0.85 * found[0].mapping.score)
            ):
                break
            found += further
        return found

    @staticmethod
    def _as_much_as_any(reader: Reader, found: Sequence[Found]) -> Any:
        """A chunk that several views have in different lengths counts once."""
        table = reader.slots[found[0].mapping.links[0].attribute].table
        return table["purity"] * (table["views"] & 1)

    def _instances(self, chain: Chain, found: Found) -> Iterator[list[dict[str, Chunk]]]:
        """For each record, the chunks of each entity of the chain."""
        chunks = [self.contents.chunks(slot.attribute).each for slot in found.reading.slots]
        for indices in zip(*(each.tolist() for each in found.reading.chunks), strict=True):
            levels: list[dict[str, Chunk]] = [{} for _ in chain]
            for slot, own, index in zip(found.reading.slots, chunks, indices, strict=True):
                if index != NOBODY:
                    levels[slot.level][slot.attribute.name] = own[index]
            yield levels

    def _add(self, chain: Chain, found: Found) -> None:
        for levels in self._instances(chain, found):
            nodes = self.roots[chain[-1].name]
            for level, entity, chunks in reversed([*zip(range(len(chain)), chain, levels, strict=True)]):
                first = next(iter(chunks.values()), None)
                key = first and (first.sheet, first.outline)
                node = nodes.setdefault(
                    key, Node(entity, chunks, {each.name: {} for each in entity.children}, found.mapping.score)
                )
                nodes = node.children[chain[level - 1].name] if level else {}

    def record(self) -> Record:
        return {
            name: [node.record() | {"_score": round(node.score, 3)} for node in in_order(nodes)]
            for name, nodes in self.roots.items()
        }
