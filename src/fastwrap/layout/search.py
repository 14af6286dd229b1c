"""Searches for the mappings that best explain a document, by a beam search that adds one attribute at each step.

A mapping is a list of links, each of which gives an attribute a look (a filter on style) and a relation to an earlier
attribute. A reading is what a mapping finds: for each record, one chunk of text for each link (see readings.py). A slot
is an attribute with its chunks; its level is 0 for the record's own entity, and higher for its owners. Required
attributes are searched first, and optional ones are then added greedily.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce

import numpy as np

from fastwrap.layout.consistency import link_quality
from fastwrap.layout.looks import Look, looks_of
from fastwrap.layout.mappings import Link, Mapping
from fastwrap.layout.measures import Mask, are_among
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS
from fastwrap.layout.scoring import Scored, Scorer, owner_worth, rescaled
from fastwrap.model.description import CONTENT, Attribute

_BEAM = 6  # mappings that are kept at each step
_LEAST_OF_BEST = 0.6  # the share of the best score with which a mapping is extended further
_LEAST_SHOWN = 0.1  # the share of the best score with which a mapping is kept as a runner-up
_CLOSE = 0.95  # above this share of the best score, optional attributes may still change the order
_FINALISTS = 3  # mappings that get that chance, or that are taken from a sample of pages to all pages
_MOST_IN_COMMON = 0.9  # two mappings that share more of their records count as the same
_MIXER = 1_000_003  # hashes a record's chunks to one number

# Bounds on the work.
_MOST_JUDGED = 150  # readings for each relation at each step
_LEAST_OF_BEST_PROMISE = 0.4  # a link that promises less than this share of the best is not scored
_SAMPLE_CHUNKS = 2500  # about how many are searched in a long document
_FEWEST_PAGES = 3  # of a document that is sampled
_MOST_LOOKS = 120  # for one attribute
_ENOUGH_MEMBERS = 3  # if there are too many looks, those with fewer chunks are dropped first

_IN_ONE_WORD = 0.9  # em between two values that are written as one
_NEARLY_ALWAYS = 0.8  # the share of the records in which they must be

# Optional attributes.
_LEAST_FILLED = 0.25  # the share of the records that must have the attribute
_LEAST_PROMISE = 0.1  # as a share of that many records
_LABEL_BONUS = 1.1  # the factor for standing at the attribute's label
_SHORT_TEXT_PENALTY = 0.02  # breaks ties in favour of longer texts
_FILLED_EXPONENT = 0.35  # low, so that a link's quality matters more than how many records have it
_LEAST_MERIT = 0.4
_PER_OPTIONAL = 0.08  # among mappings that score alike, one that fills more attributes is better


def _beam(judged: Sequence[Scored]) -> list[Scored]:
    """Return the best few mappings, without near duplicates, which would crowd out the real alternatives."""
    ranked = sorted(judged, key=lambda scored: -scored.mapping.score)
    kept: list[tuple[Scored, set[int]]] = []
    for found in ranked:
        if len(kept) == _BEAM or found.mapping.score < _LEAST_SHOWN * ranked[0].mapping.score:
            break
        records = set(reduce(lambda key, chunks: key * _MIXER + chunks, found.reading.chunks).tolist())
        if records and all(len(records & other) <= _MOST_IN_COMMON * len(records | other) for _, other in kept):
            kept.append((found, records))
    return [found for found, _ in kept]


def _fingerprint(reading: Reading) -> bytes:
    return b"".join(chunk.tobytes() for chunk in reading.chunks)


def search_order(reader: MappingReader) -> list[str]:
    """Return the attributes' names: the one that starts a record, then the required ones, then the others."""
    slots = reader.slots
    order = sorted(slots, key=lambda name: (not slots[name].attribute.is_required, slots[name].level))
    first = next(name for name in order if not slots[name].level)
    return [first, *(name for name in order if name != first)]


class Search:
    def __init__(self, reader: MappingReader, allowed: Mask | None = None):
        """List each attribute's looks. With `allowed`, only those chunks of the first attribute start a record."""
        self._reader, self._allowed = reader, allowed
        self._scorer = Scorer(reader, allowed)
        contents = reader.contents
        self._looks: dict[str, list[Look]] = {}
        for name, (attribute, _, _) in reader.slots.items():
            looks = looks_of(contents.chunks(attribute), contents.labels(attribute))
            sizes = [min(members.sum(), _ENOUGH_MEMBERS) for _, members in looks]
            largest = sorted(range(len(looks)), key=lambda index: -sizes[index])[:_MOST_LOOKS]
            self._looks[name] = [looks[index][0] for index in sorted(largest)]
        self._first, *self._order = search_order(reader)

    def _links(self, reading: Reading, name: str) -> Iterator[Link]:
        """Yield every link that could add the attribute to the reading.

        An attribute is placed by another of its entity or, if it is the first of its entity, by one of a child.
        """
        level = self._reader.slots[name].level
        placed = [index for index, slot in enumerate(reading.slots) if slot.level == level]
        nearest = max(slot.level for slot in reading.slots if slot.level <= level)
        sources = placed or [index for index, slot in enumerate(reading.slots) if slot.level == nearest][:1]
        for to in dict.fromkeys([*sources[:1], *sources[-2:]]):
            for relation, described in RELATIONS.items():
                is_owner_below = relation == "furtherDown" and not placed
                if (described.kind != "section" or not placed) and not is_owner_below:
                    yield from (Link(name, look, relation, to) for look in self._looks[name])

    def _promise(self, reading: Reading, link: Link) -> float:
        """Return a cheap bound on the total worth of the records that would have the link."""
        seekers, slot = reading.chunks[link.to], self._reader.slots[link.attribute]
        seekers = seekers[seekers != NOBODY]
        index = self._reader.partners(reading.links[link.to].attribute, link).chunk[seekers]
        purity = owner_worth(slot.table["purity"]) if slot.level else slot.table["purity"]
        return float((purity[index] * (index != NOBODY)) @ reading.slots[link.to].table["purity"][seekers])

    def _by_relation(self, readings: Sequence[Reading], name: str) -> list[list[tuple[Reading, Link]]]:
        """Return every way of adding the attribute to one of the readings, grouped by relation."""
        options: dict[str | None, list[tuple[Reading, Link]]] = {}
        for reading in readings if len(self._reader.slots[name].table) else ():
            for link in self._links(reading, name):
                options.setdefault(link.relation, []).append((reading, link))
        return [*options.values()]

    def _extensions(self, options: Sequence[tuple[Reading, Link]], least: Callable[[Link], float]) -> Iterator[Reading]:
        """Yield the extended readings of one relation, the most promising first, and each result once.

        `least` gives the promise that a link needs, which may rise between two yields.
        """
        bar = least(options[0][1])
        worthwhile = (option for option in options if len(option[0]) >= bar)
        ranked = [(self._promise(reading, link), reading, link) for reading, link in worthwhile]
        ranked.sort(key=lambda option: -option[0])
        seen = set[object]()
        for promise, reading, link in ranked:
            if (
                not promise
                or promise < max(_LEAST_OF_BEST_PROMISE * ranked[0][0], least(link))
                or len(seen) == _MOST_JUDGED
            ):
                break
            longer = self._reader.extend(reading, link)
            key = _fingerprint(longer), tuple(link.look.is_labelled for link in longer.links)
            if key not in seen:
                seen.add(key)
                yield longer

    def _as_one_word(self, readings: Sequence[Reading], name: str) -> list[Reading]:
        """Return the readings with the attribute just right of the first, as a minute follows its hour.

        The list is empty unless that nearly always holds in every reading. If it does, nothing else need be tried.
        """
        joined = []
        for reading in readings:
            first = reading.links[0].look
            link = Link(name, Look(first.notation, first.view, with_doubtful=first.with_doubtful), "onRight")
            longer = self._reader.extend(reading, link)
            if first.notation == CONTENT or (longer.gaps[-1] < _IN_ONE_WORD).sum() < _NEARLY_ALWAYS * len(reading):
                return []
            joined.append(longer)
        return joined

    def _judged(self, readings: Sequence[Reading], name: str, margin: float) -> list[Scored]:
        """Add a required attribute to the readings in every likely way, and return the scored results.

        A link that cannot reach the share `margin` of the best score so far is passed over.
        """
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

    def _merit(self, reading: Reading) -> float:
        """Return how good the reading's last link is for an optional attribute; 0 if too few records have it."""
        last = len(reading.links) - 1
        rows = reading.rows(last)
        if len(rows) < max(_LEAST_FILLED * len(reading), min(2, len(reading))):
            return 0
        filled = float(rows["purity"].sum()) / len(reading)
        if reading.links[last].look.is_labelled:
            filled *= _LABEL_BONUS
        filled *= 1 - _SHORT_TEXT_PENALTY / np.sqrt(1 + rows["letters"].mean())
        return float(filled**_FILLED_EXPONENT) * link_quality(reading, last, self._scorer.names)

    def with_optional(self, found: Scored, name: str) -> Scored:
        """Return the mapping with the best link for an optional attribute, or unchanged if no link is good."""
        groups = self._by_relation([found.reading], name)
        least = _LEAST_PROMISE * _LEAST_FILLED * len(found.reading)
        extensions = (longer for options in groups for longer in self._extensions(options, lambda _: least))
        best = max(extensions, key=self._merit, default=None)
        if best is None or (merit := self._merit(best)) < _LEAST_MERIT:
            return found
        consistency = found.mapping.consistency
        if not best.is_shared(-1):
            consistency *= 1 + _PER_OPTIONAL * merit
        return found._replace(mapping=found.mapping._replace(links=best.links, consistency=consistency), reading=best)

    def best(self, *, count: int) -> list[Scored]:
        """Return up to `count` mappings, the best first."""
        reader = self._reader
        readings = [reader.start(Link(self._first, look), self._allowed) for look in self._looks[self._first]]
        required = [name for name in self._order if reader.slots[name].attribute.is_required]
        found = [] if required else _beam([*map(self._scorer.judge, readings)])
        last_margin = _CLOSE if count == 1 else _LEAST_SHOWN
        for name in required:
            margin = last_margin if name == required[-1] else _LEAST_OF_BEST
            found = _beam(self._judged(readings, name, margin))
            readings = [
                scored.reading for scored in found if scored.mapping.score >= _LEAST_OF_BEST * found[0].mapping.score
            ]
            reader.forget()
        found = [
            scored
            for index, scored in enumerate(found)
            if index < count or (index < _FINALISTS and scored.mapping.score > _CLOSE * found[0].mapping.score)
        ]
        for name in self._order[len(required) :]:
            found = [self.with_optional(scored, name) for scored in found]
            reader.forget()
        found.sort(key=lambda scored: -scored.mapping.score)
        # The bonus for optional attributes can take a consistency above 1.
        excess = max([1, *(scored.mapping.consistency for scored in found)])
        return [
            scored._replace(mapping=scored.mapping._replace(consistency=scored.mapping.consistency / excess))
            for scored in found[:count]
        ]


def _may_be_heading(attribute: Attribute) -> bool:
    """An amount or a labelled code that lacks its label is null, since any figure above a table would fit it."""
    kinds = {evidence.kind for evidence in attribute.evidence if not evidence.is_against}
    return attribute.type != "number" and not {"label", "regex"} <= kinds


def with_owners(reader: MappingReader, found: Scored, required: Collection[str]) -> Scored:
    """Add the owners' attributes to the rows of a labelled table, and drop the rows that lack a `required` one."""
    search, of_table = Search(reader), found.mapping
    for name in search_order(reader):
        if reader.slots[name].level and (name in required or _may_be_heading(reader.slots[name].attribute)):
            found = search.with_optional(found, name)
    placed = dict(zip((link.attribute for link in found.reading.links), found.reading.chunks, strict=True))
    is_whole = np.ones(len(found.reading), bool)
    for name in required:
        is_whole &= placed.get(name, NOBODY) != NOBODY
    mapping = of_table._replace(links=found.reading.links, records=int(is_whole.sum()))
    return Scored(
        mapping._replace(coverage=of_table.coverage * float(is_whole.mean())), found.reading.only(is_whole), 1
    )


def applied(reader: MappingReader, mapping: Mapping, allowed: Mask | None) -> Scored:
    """Read the document with a given mapping, and score the result."""
    return Scorer(reader, allowed).judge(reader.read(mapping.links, allowed))


def best_mappings(reader: MappingReader, allowed: Mask | None = None, count: int = 1) -> list[Scored]:
    """Return up to `count` mappings, the best first. With `allowed`, only those chunks start a record.

    A long document is searched on a few of its pages, and the best mappings from there are tried on all.
    """
    table = reader.slots[search_order(reader)[0]].table
    pages, sizes = np.unique(table["page"][slice(None) if allowed is None else allowed], return_counts=True)
    step = int(sizes.sum() // _SAMPLE_CHUNKS)
    if allowed is None and (step < 2 or len(pages) < _FEWEST_PAGES):
        return rescaled(Search(reader).best(count=count))
    step = max(1, min(step, len(pages) // 2))
    # Of every `step` pages, take the page with the most chunks.
    sample = np.array(
        [pages[index : index + step][sizes[index : index + step].argmax()] for index in range(0, len(pages), step)]
    )
    part = None if allowed is None else allowed[are_among(table["page"], sample)]
    tried = Search(MappingReader(reader.contents.on(sample), reader.chain), part).best(count=max(count, _FINALISTS))
    judged = (applied(reader, scored.mapping, allowed) for scored in tried)
    return rescaled(sorted(judged, key=lambda scored: -scored.mapping.score)[:count])
