"""The search for the best mappings of one chain of entities: attribute by attribute, keeping a few at each step."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce

import numpy as np

from fastwrap.layout.consistency import link_quality
from fastwrap.layout.looks import Look, looks_of
from fastwrap.layout.mappings import Link, Mapping
from fastwrap.layout.measures import Mask, are_among
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS
from fastwrap.layout.scoring import Scored, Scorer, rescaled
from fastwrap.model.description import CONTENT

_BEAM = 6
_LEAST_OF_BEST = 0.6  # the share of the best score that keeps a mapping in the beam
_MIXER = 1_000_003  # makes one number of a record's chunks
_LEAST_SHOWN = 0.1
_IN_ONE_WORD = 0.9  # em
_MOST_JUDGED = 150  # at each step, of those that pair the most chunks
_SAMPLE_CHUNKS = 2500
_MOST_LOOKS = 120
_LEAST_FILLED = 0.25  # of the records, for an optional attribute to count as present
_PER_OPTIONAL, _CLOSE = 0.08, 0.95  # among mappings that score alike, one that fills more attributes is better
_LEAST_MERIT = 0.4


def _beam(judged: Sequence[Scored]) -> list[Scored]:
    """Mappings that differ only in a few records would crowd out the real alternatives."""
    ranked, kept = sorted(judged, key=lambda scored: -scored.mapping.score), list[tuple[Scored, set[int]]]()
    for found in ranked:
        if len(kept) == _BEAM or found.mapping.score < _LEAST_SHOWN * ranked[0].mapping.score:
            break
        records = set(reduce(lambda key, chunks: key * _MIXER + chunks, found.reading.chunks).tolist())
        if records and all(len(records & other) <= 0.9 * len(records | other) for _, other in kept):
            kept.append((found, records))
    return [found for found, _ in kept]


def _fingerprint(reading: Reading) -> bytes:
    return b"".join(chunk.tobytes() for chunk in reading.chunks)


def search_order(reader: MappingReader) -> list[str]:
    """The attribute that starts a record, then the required ones, then the others."""
    slots = reader.slots
    order = sorted(slots, key=lambda name: (not slots[name].attribute.is_required, slots[name].level))
    first = next(name for name in order if not slots[name].level)
    return [first, *(name for name in order if name != first)]


class Search:
    def __init__(self, reader: MappingReader, allowed: Mask | None = None):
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
        placed = [index for index, slot in enumerate(reading.slots) if slot.level == level]
        nearest = max(slot.level for slot in reading.slots if slot.level <= level)
        sources = placed or [index for index, slot in enumerate(reading.slots) if slot.level == nearest][:1]
        for to in dict.fromkeys([*sources[:1], *sources[-2:]]):
            for relation, described in RELATIONS.items():
                if described.kind != "section" or not placed:
                    yield from (Link(name, look, relation, to) for look in self._looks[name])

    def _promise(self, reading: Reading, link: Link) -> float:
        """A cheap bound on the worth of the records that have the link."""
        seekers, slot = reading.chunks[link.to], self._reader.slots[link.attribute]
        seekers = seekers[seekers != NOBODY]
        index = self._reader.partners(reading.links[link.to].attribute, link).chunk[seekers]
        purity = 0.5 + 0.5 * slot.table["purity"] if slot.level else slot.table["purity"]
        return float((purity[index] * (index != NOBODY)) @ reading.slots[link.to].table["purity"][seekers])

    def _by_relation(self, readings: Sequence[Reading], name: str) -> list[list[tuple[Reading, Link]]]:
        options: dict[str | None, list[tuple[Reading, Link]]] = {}
        for reading in readings if len(self._reader.slots[name].table) else ():
            for link in self._links(reading, name):
                options.setdefault(link.relation, []).append((reading, link))
        return [*options.values()]

    def _extensions(self, options: Sequence[tuple[Reading, Link]], least: Callable[[Link], float]) -> Iterator[Reading]:
        """The likely ones of one relation, each result once. The `least` promise for a link may rise on the way."""
        bar = least(options[0][1])
        worthwhile = (option for option in options if len(option[0]) >= bar)
        ranked = sorted(((self._promise(*each), *each) for each in worthwhile), key=lambda each: -each[0])
        seen = set[object]()
        for promise, reading, link in ranked:
            if not promise or promise < max(0.4 * ranked[0][0], least(link)) or len(seen) == _MOST_JUDGED:
                break
            longer = self._reader.extend(reading, link)
            key = _fingerprint(longer), tuple(link.look.is_labelled for link in longer.links)
            if key not in seen:
                seen.add(key)
                yield longer

    def _as_one_word(self, readings: Sequence[Reading], name: str) -> list[Reading]:
        """If it nearly always goes on from the first attribute, as a minute from its hour, nothing else is tried."""
        joined = []
        for reading in readings:
            first = reading.links[0].look
            link = Link(name, Look(first.notation, first.view, with_doubtful=first.with_doubtful), "onRight")
            longer = self._reader.extend(reading, link)
            if first.notation == CONTENT or (longer.gaps[-1] < _IN_ONE_WORD).sum() < 0.8 * len(reading):
                return []
            joined.append(longer)
        return joined

    def _judged(self, readings: Sequence[Reading], name: str, margin: float) -> list[Scored]:
        """What cannot reach that share of the best score so far is passed over."""
        if joined := self._as_one_word(readings, name):
            return [*map(self._scorer.judge, joined)]
        judged, best = list[Scored](), 0.0
        is_owner = bool(readings) and all(slot.level < self._reader.slots[name].level for slot in readings[0].slots)
        has_own_weights = not is_owner and bool(self._reader.slots[name].level)

        def least(link: Link) -> float:
            return 0 if has_own_weights else self._scorer.least_for(margin * best, link, is_shared=is_owner)

        for options in self._by_relation(readings, name):
            for reading in self._extensions(options, least):
                judged.append(self._scorer.judge(reading))
                best = max(best, judged[-1].mapping.score)
        return judged

    def with_optional(self, found: Scored, name: str) -> Scored:
        def merit(reading: Reading) -> float:
            rows, at = reading.rows(-1), len(reading.links) - 1
            if len(rows) < max(_LEAST_FILLED * len(reading), min(2, len(reading))):
                return 0
            labelled = 1.1 if reading.links[at].look.is_labelled else 1
            filled = (
                float(rows["purity"].sum()) / len(reading) * labelled * (1 - 0.02 / np.sqrt(1 + rows["letters"].mean()))
            )
            return float(filled**0.35) * link_quality(reading, at, self._scorer.names)

        options = self._by_relation([found.reading], name)
        least = 0.1 * _LEAST_FILLED * len(found.reading)
        best = max(
            (extension for option in options for extension in self._extensions(option, lambda _: least)),
            key=merit,
            default=None,
        )
        if best is None or merit(best) < _LEAST_MERIT:
            return found
        consistency = found.mapping.consistency * (1 + _PER_OPTIONAL * merit(best) * (not best.is_shared(-1)))
        return found._replace(mapping=found.mapping._replace(links=best.links, consistency=consistency), reading=best)

    def best(self, *, count: int) -> list[Scored]:
        reader = self._reader
        readings = [reader.start(Link(self._first, look), self._allowed) for look in self._looks[self._first]]
        required = [name for name in self._order if reader.slots[name].attribute.is_required]
        found = [] if required else _beam([*map(self._scorer.judge, readings)])
        for name in required:
            margin = _LEAST_OF_BEST if name != required[-1] else _CLOSE if count == 1 else _LEAST_SHOWN
            found = _beam(self._judged(readings, name, margin))
            readings = [
                scored.reading for scored in found if scored.mapping.score >= _LEAST_OF_BEST * found[0].mapping.score
            ]
            reader.forget()
        found = [
            scored
            for index, scored in enumerate(found)
            if index < count or (index < 3 and scored.mapping.score > _CLOSE * found[0].mapping.score)
        ]
        for name in self._order[len(required) :]:
            found = [self.with_optional(scored, name) for scored in found]
            reader.forget()
        found.sort(key=lambda scored: -scored.mapping.score)
        excess = max([1, *(scored.mapping.consistency for scored in found)])
        return [
            e._replace(mapping=e.mapping._replace(consistency=e.mapping.consistency / excess)) for e in found[:count]
        ]


def with_owners(reader: MappingReader, found: Scored, required: Collection[str]) -> Scored:
    """For the rows of a table. Those that lack a `required` attribute are left out."""
    search, score = Search(reader), found.mapping
    for name in (name for name in search_order(reader) if reader.slots[name].level):
        found = search.with_optional(found, name)
    placed = dict(zip((link.attribute for link in found.reading.links), found.reading.chunks, strict=True))
    is_whole = np.ones(len(found.reading), bool)
    for name in required:
        is_whole &= placed.get(name, NOBODY) != NOBODY
    mapping = score._replace(links=found.reading.links, records=int(is_whole.sum()))
    return Scored(mapping._replace(coverage=score.coverage * float(is_whole.mean())), found.reading.only(is_whole), 1)


def applied(reader: MappingReader, mapping: Mapping, allowed: Mask | None) -> Scored:
    return Scorer(reader, allowed).judge(reader.read(mapping.links, allowed))


def best_mappings(reader: MappingReader, allowed: Mask | None = None, count: int = 1) -> list[Scored]:
    """A long document is searched on a few of its pages, and the best mappings from there are tried on all."""
    table = reader.slots[search_order(reader)[0]].table
    pages, sizes = np.unique(table["page"][slice(None) if allowed is None else allowed], return_counts=True)
    step = int(sizes.sum() // _SAMPLE_CHUNKS)
    if allowed is None and (step < 2 or len(pages) < 3):
        return rescaled(Search(reader).best(count=count))
    step = max(1, min(step, len(pages) // 2))
    sample = np.array(
        [pages[index : index + step][sizes[index : index + step].argmax()] for index in range(0, len(pages), step)]
    )
    part = None if allowed is None else allowed[are_among(table["page"], sample)]
    tried = Search(MappingReader(reader.contents.on(sample), reader.chain), part).best(count=max(count, 3))
    judged = (applied(reader, scored.mapping, allowed) for scored in tried)
    return rescaled(sorted(judged, key=lambda scored: -scored.mapping.score)[:count])
