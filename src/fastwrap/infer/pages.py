"""One page, from its document to its record."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.infer.candidates import Local, ModelReader
from fastwrap.infer.document import Document
from fastwrap.infer.findings import Finder
from fastwrap.infer.instances import Interpretation
from fastwrap.infer.lattice import best_of
from fastwrap.infer.mentions import essence, is_same
from fastwrap.infer.parsing import Parser
from fastwrap.infer.related_items import side_boxes
from fastwrap.model.description import Attribute, Entity, Model
from fastwrap.model.records import Record, record_of
from fastwrap.model.tokens import IN_WORD, Span

_LEAST_MENTION = -2.0  # log odds; a phrase needs less of its own if it repeats a value


class Nested(NamedTuple):
    """An instance with those that belong to it. It has no `instance` if it only holds children that had no parent."""

    entity: Entity
    instance: Interpretation | None
    children: dict[str, list["Nested"]]

    def family(self) -> Iterator["Nested"]:
        yield self
        yield from (nested for nodes in self.children.values() for node in nodes for nested in node.family())

    def values(self) -> Iterator[tuple[Attribute, list[Candidate]]]:
        for attribute, own in zip(self.entity.attributes, self.instance.values if self.instance else (), strict=False):
            yield attribute, [choice.candidate for choice in own]

    @property
    def start(self) -> int:
        return self.instance.start if self.instance else 0


class Parse:
    def __init__(self, model: Model, reader: ModelReader, document: Document, local: Local, *, keeps_hopeless: bool):
        self._model, self.document = model, document
        finder = reader.finder(document)
        self.candidates = reader.candidates(finder, local, keeps_hopeless=keeps_hopeless)
        self.roots = {
            entity.name: self._without_related_items(self._nodes(entity), reader, finder) for entity in model.roots
        }

    def _without_related_items(self, nodes: list[Nested], reader: ModelReader, finder: Finder) -> list[Nested]:
        """A page that has only related items is a list of them."""
        if not nodes or reader.is_error_page(self.document):
            return []
        if len(nodes) == 1:
            return nodes
        is_beside = side_boxes(finder, reader.related_item_words)
        starts = ([v.start for nested in node.family() for _, own in nested.values() for v in own] for node in nodes)
        return [
            node for node, start in zip(nodes, starts, strict=True) if not all(is_beside[at] for at in start)
        ] or nodes

    def nodes(self) -> Iterator[Nested]:
        return (nested for nodes in self.roots.values() for node in nodes for nested in node.family())

    def shares_values(self) -> bool:
        """Whether two instances have a value in common, as those beside a cell that spans rows do."""
        places = [(a.field, v.start) for node in self.nodes() for a, own in node.values() for v in own]
        return len(set(places)) < len(places)

    def _nodes(self, entity: Entity) -> list[Nested]:
        """A child belongs to the last parent that starts before it, and no parent takes a child's value."""
        children = {child.name: self._nodes(child) for child in entity.children}
        taken = {
            token
            for nodes in children.values()
            for node in nodes
            for _, own in node.values()
            for candidate in own
            for token in range(candidate.start, candidate.stop)
        }
        candidates = self.candidates[entity.name]
        if taken:
            candidates = [
                [each for each in candidate if taken.isdisjoint(range(*each.span))] for candidate in candidates
            ]
        instances = Parser(entity, self.document, candidates, self._model.beam).instances()
        nodes = [Nested(entity, each, {name: [] for name in children}) for each in (None, *instances)]
        starts = [node.start for node in nodes]
        for name, own in children.items():
            for child in own:
                nodes[-1 if entity.per_page == 1 else bisect_right(starts, child.start) - 1].children[name].append(
                    child
                )
        return nodes if any(nodes[0].children.values()) else nodes[1:]

    def _repeats(self, value: Candidate) -> Iterator[Span]:
        """The same words again, where no evidence proposed them. One word or a number could be anything."""
        document, at = self.document, -1
        while " " in value.text and value.text[0].isalpha() and (at := document.text.find(value.text, at + 1)) >= 0:
            span = document.exact_span(at, at + len(value.text))
            if span and IN_WORD not in (document.cut[span[0]], document.cut[span[1]]):
                yield span

    def _mentions_of(
        self, attribute: Attribute, holders: Sequence[tuple[int, Candidate]], others: Sequence[Candidate]
    ) -> Iterator[tuple[int, Span]]:
        """Each mention goes to the nearest instance that has the value."""
        alike: dict[tuple[str, ...], list[tuple[int, Candidate]]] = {}
        for holder in sorted(holders, key=lambda each: each[1].start):
            alike.setdefault(essence(holder[1].text, attribute), []).append(holder)
        by_word: dict[str, list[tuple[str, ...]]] = {}
        for own in alike:
            for word in set(own):
                by_word.setdefault(word, []).append(own)
        found = [(value.span, [(at, value)]) for at, value in holders]
        refused = {candidate.span for candidate in others if candidate.log_odds <= _LEAST_MENTION}
        for candidate in best_of(others, _LEAST_MENTION):
            own = essence(candidate.text, attribute)
            near = [own] if own in alike else [key for word in own for key in by_word.get(word, ())[:20]]
            found += [(candidate.span, alike[key]) for key in near if is_same(own, key, attribute)][:1]
        if len(alike) < 100:
            found += [(span, g) for g in alike.values() for span in self._repeats(g[0][1]) if span not in refused]
        covered: set[int] = set()
        for span, group in found:
            if covered.isdisjoint(range(*span)):
                covered.update(range(*span))
                at = bisect_right(group, span[0], key=lambda holder: holder[1].start)
                yield min(group[max(at - 1, 0) : at + 1], key=lambda holder: abs(holder[1].start - span[0]))[0], span

    @cached_property
    def _mentions(self) -> dict[tuple[int, str], list[Span]]:
        mentions: dict[tuple[int, str], list[Span]] = {}
        for entity in self._model.entities():
            nodes = [node for node in self.nodes() if node.entity is entity and node.instance]
            for number, attribute in enumerate(entity.attributes):
                holders = [(id(node), value) for node in nodes for value in [*node.values()][number][1]]
                others = self.candidates[entity.name][number]
                for node, span in self._mentions_of(attribute, holders, others):
                    mentions.setdefault((node, attribute.name), []).append(self.document.characters(*span))
        return mentions

    def _record(self, node: Nested, with_mentions: bool) -> Record:
        record = record_of(
            node.entity, {attribute.name: [candidate.value for candidate in own] for attribute, own in node.values()}
        )
        record |= {name: [self._record(nested, with_mentions) for nested in own] for name, own in node.children.items()}
        record["_score"] = round(node.instance.score, 3) if node.instance else None
        if with_mentions:
            spans = {
                attribute.name: sorted(self._mentions.get((id(node), attribute.name), ()))
                for attribute in node.entity.attributes
            }
            record["_mentions"] = {name: [*map(list, own)] for name, own in spans.items()}
        return record

    def record(self, *, with_mentions: bool = False) -> Record:
        return {name: [self._record(node, with_mentions) for node in nodes] for name, nodes in self.roots.items()}
