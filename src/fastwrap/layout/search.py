"""The search for the best mappings of one chain of entities: attribute by attribute, keeping a few at each step."""

from collections.abc import Iterator, Sequence

import numpy as np

from fastwrap.layout.consistency import link_quality
from fastwrap.layout.looks import Look, looks_of
from fastwrap.layout.mappings import Link, Mapping
from fastwrap.layout.measures import Mask
from fastwrap.layout.readings import Reader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS
from fastwrap.layout.scoring import Scored, Scorer, rescaled

_BEAM = 6
_LEAST_OF_BEST = 0.6  # the share of the best score that keeps a mapping in the beam
_MOST_JUDGED = 150  # at each step, of those that pair the most chunks
_SAMPLE_CHUNKS = 2500
_MOST_LOOKS = 120
_LEAST_FILLED = 0.25  # of the records, for an optional attribute to count as present
_PER_OPTIONAL, _CLOSE = 0.08, 0.95  # among mappings that score alike, one that fills more attributes is better
_LEAST_MERIT = 0.4


def _fingerprint(reading: Reading) -> bytes:
    return b"".join(each.tobytes() for each in reading.chunks)


def search_order(reader: Reader) -> list[str]:
    """The attribute that starts a record, then the required ones, then the others."""
    slots = reader.slots
    order = sorted(slots, key=lambda name: (not slots[name].attribute.is_required, slots[name].level))
    first = next(name for name in order if not slots[name].level)
    return [first, *(name for name in order if name != first)]


class Search:
    def __init__(self, reader: Reader, allowed: Mask | None = None):
        """With `allowed`, only those chunks of the first attribute start a record."""
        self._reader, self._allowed, self._scorer, contents = reader, allowed, Scorer(reader, allowed), reader.contents
        self._looks: dict[str, list[Look]] = {}
        for name, (attribute, _, _) in reader.slots.items():
            looks = looks_of(contents.chunks(attribute), contents.labels(attribute))
            largest = sorted(range(len(looks)), key=lambda at: -min(looks[at][1].sum(), 3))[:_MOST_LOOKS]
            self._looks[name] = [looks[at][0] for at in sorted(largest)]
        self._first, *self._order = search_order(reader)

    def _links(self, reading: Reading, name: str) -> Iterator[Link]:
        """An attribute is placed by another of its entity, or if it is the first of its entity, by one of a child."""
        level = self._reader.slots[name].level
        placed = [at for at, slot in enumerate(reading.slots) if slot.level == level]
        nearest = max(slot.level for slot in reading.slots if slot.level <= level)
        sources = placed or [at for at, slot in enumerate(reading.slots) if slot.level == nearest][:1]
        for to in dict.fromkeys([*sources[:1], *sources[-2:]]):
            for relation, described in RELATIONS.items():
                if described.kind != "section" or not placed:
                    yield from (Link(name, look, relation, to) for look in self._looks[name])

    def _promise(self, reading: Reading, link: Link) -> float:
        """A cheap bound on what a link can cover."""
        seekers = reading.chunks[link.to]
        index = self._reader.partners(reading.links[link.to].attribute, link).chunk[seekers[seekers != NOBODY]]
        purity = self._reader.slots[link.attribute].table["purity"][index] * reading.rows(link.to)["purity"]
        return float(purity[index != NOBODY].sum())

    def _extensions(self, readings: Sequence[Reading], name: str) -> Iterator[Reading]:
        """The likely ones, each result once. A relation's best are tried even if another covers far more."""
        options: dict[str | None, list[tuple[float, Reading, Link]]] = {}
        for reading in readings if len(self._reader.slots[name].table) else ():
            for link in self._links(reading, name):
                if promise := self._promise(reading, link):
                    options.setdefault(link.relation, []).append((promise, reading, link))
        most = max((each[0] for own in options.values() for each in own), default=0)
        for own in options.values():
            best, seen = max(each[0] for each in own), set[object]()
            for promise, reading, link in sorted(own, key=lambda each: -each[0]):
                if promise < max(0.4 * best, 0.2 * most) or len(seen) == _MOST_JUDGED:
                    break
                longer = self._reader.extend(reading, link)
                key = _fingerprint(longer), tuple(each.look.is_labelled for each in longer.links)
                if key not in seen:
                    seen.add(key)
                    yield longer

    def _best(self, readings: Iterator[Reading]) -> list[Scored]:
        """Mappings that differ only in a few records would crowd out the real alternatives."""
        judged = sorted((self._scorer.judge(each) for each in readings), key=lambda e: -e.mapping.score)
        kept: list[Scored] = []
        for found in (
            each for each in judged if each.mapping.records and each.mapping.score >= 0.1 * judged[0].mapping.score
        ):
            if len(kept) < _BEAM and not any(_agreement(found.reading, each.reading) > 0.9 for each in kept):
                kept.append(found)
        return kept

    def _with_optional(self, found: Scored, name: str) -> Scored:
        def merit(reading: Reading) -> float:
            rows, at = reading.rows(-1), len(reading.links) - 1
            if len(rows) < max(_LEAST_FILLED * len(reading), min(2, len(reading))):
                return 0
            labelled = 1.1 if reading.links[at].look.is_labelled else 1
            filled = (
                float(rows["purity"].sum()) / len(reading) * labelled * (1 - 0.02 / np.sqrt(1 + rows["letters"].mean()))
            )
            return float(filled**0.35) * link_quality(reading, at, self._scorer.names)

        best = max(self._extensions([found.reading], name), key=merit, default=None)
        if best is None or merit(best) < _LEAST_MERIT:
            return found
        consistency = found.mapping.consistency * (1 + _PER_OPTIONAL * merit(best) * (not best.is_shared(-1)))
        return found._replace(mapping=found.mapping._replace(links=best.links, consistency=consistency), reading=best)

    def best(self, *, count: int) -> list[Scored]:
        reader = self._reader
        readings = [reader.start(Link(self._first, look), self._allowed) for look in self._looks[self._first]]
        required = [name for name in self._order if reader.slots[name].attribute.is_required]
        found = [] if required else self._best(iter(readings))
        for name in required:
            found = self._best(self._extensions(readings, name))
            readings = [each.reading for each in found if each.mapping.score >= _LEAST_OF_BEST * found[0].mapping.score]
            reader.forget()
        found = [
            each
            for at, each in enumerate(found)
            if at < count or (at < 3 and each.mapping.score > _CLOSE * found[0].mapping.score)
        ]
        for name in self._order[len(required) :]:
            found = [self._with_optional(each, name) for each in found]
            reader.forget()
        found.sort(key=lambda each: -each.mapping.score)
        excess = max([1, *(each.mapping.consistency for each in found)])
        return [
            e._replace(mapping=e.mapping._replace(consistency=e.mapping.consistency / excess)) for e in found[:count]
        ]


def applied(reader: Reader, mapping: Mapping, allowed: Mask | None) -> Scored:
    return Scorer(reader, allowed).judge(reader.read(mapping.links, allowed))


def best_mappings(reader: Reader, allowed: Mask | None = None, count: int = 1) -> list[Scored]:
    """A long document is searched on a few of its pages, and the best mappings from there are tried on all."""
    table = reader.slots[search_order(reader)[0]].table
    sheets, sizes = np.unique(table["sheet"][slice(None) if allowed is None else allowed], return_counts=True)
    step = int(sizes.sum() // _SAMPLE_CHUNKS)
    if allowed is None and (step < 2 or len(sheets) < 3):
        return rescaled(Search(reader).best(count=count))
    step = max(1, min(step, len(sheets) // 2))
    sample = np.array([sheets[at : at + step][sizes[at : at + step].argmax()] for at in range(0, len(sheets), step)])
    part = None if allowed is None else allowed[np.isin(table["sheet"], sample)]
    tried = Search(Reader(reader.contents.on(sample), reader.chain), part).best(count=max(count, 3))
    judged = (applied(reader, each.mapping, allowed) for each in tried)
    return rescaled(sorted(judged, key=lambda each: -each.mapping.score)[:count])


def _agreement(first: Reading, second: Reading) -> float:
    records = [set(zip(*(each.tolist() for each in reading.chunks), strict=True)) for reading in (first, second)]
    return len(records[0] & records[1]) / len(records[0] | records[1])
