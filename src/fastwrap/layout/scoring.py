"""Scores a mapping by how much of a document it covers, and by how consistent its records are.

A mapping says where each attribute stands, as in "the stop is at the start of the time's row". Each such statement is a
link. Applied to a document it gives a reading: for each record, one chunk of text for each attribute. A slot's level
is 0 for the record's own attributes, and higher for those of its owners, such as the stop that many times share. A
chunk's purity runs from 0 to 1, and is lower if it is only a part of its line.
"""

from collections.abc import Sequence
from itertools import combinations
from math import inf, prod
from typing import NamedTuple

import numpy as np

from fastwrap.layout.consistency import are_swapped, is_off_by_one, link_quality, variety_of
from fastwrap.layout.looks import Look
from fastwrap.layout.mappings import OF_COVERAGE, Link, Mapping
from fastwrap.layout.measures import Lengths, Mask, Table, are_among, median
from fastwrap.layout.outliers import conformity, is_aligned, is_lone_head
from fastwrap.layout.readings import MappingReader, Reading, overlapping
from fastwrap.layout.relations import NOBODY, RELATIONS
from fastwrap.model.axioms import holds

_EXPONENT_OF_ALL_CHUNKS = 0.65  # coverage is partly of all chunks, and partly of those in the records' styles
_LEAST_SHARE_OF_ALL = 0.12
_LEAST_PURITY = 0.3
_UNDER_ITS_LINE = 0.75  # the worth of a record whose row has no head of its own
_VERTICAL = ("above", "below", "lineAbove", "lineBelow", "sameColumn")
_FACTOR_PER_FAULT = 0.65


class Scored(NamedTuple):
    mapping: Mapping
    reading: Reading
    of_its_kind: float  # its coverage of the chunks in its own styles


def rescaled(ranked: Sequence[Scored]) -> list[Scored]:
    """Other text on the page ranks the mappings, but is no reason to doubt the best. So the best is judged by its own
    styles alone, and the others keep their proportion to it."""
    factor = ranked[0].of_its_kind / ranked[0].mapping.coverage if ranked and ranked[0].mapping.coverage else 1
    return [
        scored._replace(mapping=scored.mapping._replace(coverage=min(1, factor * scored.mapping.coverage)))
        for scored in ranked
    ]


def _supply(table: Table) -> float:
    """How many values of an attribute the document seems to hold, in the notation that has the most."""
    return max(
        float(np.bincount(table["notation"], table["purity"] * (table["views"] >> view & 1), 1).max())
        for view in (0, 1)
    )


def by_axioms(reader: MappingReader, reading: Reading) -> Lengths:
    factors = np.ones(len(reading))
    for level, entity in enumerate(reader.chain):
        own = [
            (slot.attribute, reading.chunks[index].tolist())
            for index, slot in enumerate(reading.slots)
            if slot.level == level
        ]
        if not entity.axioms or any(
            a.is_required and a not in (attribute for attribute, _ in own) for a in entity.attributes
        ):
            continue
        for record in range(len(reading)):
            values = {a.name: [reader.contents.chunks(a).each[at[record]]] for a, at in own if at[record] != NOBODY}
            for axiom in entity.axioms:
                if (outcome := holds(axiom.rule, values)) is not None:
                    factors[record] *= axiom.factor(outcome)
    return factors


class Scorer:
    def __init__(self, reader: MappingReader, allowed: Mask | None = None):
        self._reader, self.names = reader, list(reader.slots)
        self._labelled = {name for name in reader.slots if len(reader.members(name, Look(is_labelled=True))) > 1}
        self._supply = {name: _supply(slot.table) for name, slot in reader.slots.items()}
        own = [name for name, slot in reader.slots.items() if not slot.level]
        required = [name for name in own if reader.slots[name].attribute.is_required]
        self._required_count = len(required)
        self._supply_allowed = (
            inf if allowed is None else _supply(reader.slots[(required or own)[0]].table.take(allowed))
        )
        self._least_supply = min(self._supply_allowed, *(self._supply[name] for name in required or own[:1]))

    def _core(self, reading: Reading) -> list[int]:
        """The links without which there is no record."""
        return [index for index, slot in enumerate(reading.slots) if not index or slot.attribute.is_required]

    def _keeps_numbers_whole(self, reading: Reading, core: list[int]) -> Mask:
        """A record may start a value in the midst of a number only if it has that number's start, too."""
        own = [reading.rows(at) for at in core if not reading.slots[at].level]
        is_whole = np.ones(len(reading), bool)
        for rows in own if len(own) >= self._required_count else ():
            is_whole &= np.any([rows["figure_start"] == table["start"] for table in own], 0)
        return is_whole

    def least_for(self, score: float, link: Link, *, is_shared: bool) -> float:
        """The worth that records with this link need together to reach that score."""
        closeness = RELATIONS[str(link.relation)].closeness if is_shared else 1
        coverage: float = (score / closeness ** (1 - OF_COVERAGE)) ** (1 / OF_COVERAGE)
        return float(self._least_supply * coverage ** (1 / _EXPONENT_OF_ALL_CHUNKS))

    def worth(self, reading: Reading) -> Lengths:
        """Return a weight from 0 to 1 for each record.

        It is lower if the record's chunks are only parts of their lines, stand in running text, have rare styles or
        break an axiom. Of two records that claim one chunk, the weaker gets 0.
        """
        worth, core = np.ones(len(reading)), self._core(reading)
        for at in core:
            purity = reading.rows(at)["purity"]
            worth *= (purity >= _LEAST_PURITY) * (0.5 + 0.5 * purity if reading.slots[at].level else purity)
        for at in filter(reading.is_shared, core[1:]):
            relation, rows, seekers = (
                str(reading.links[at].relation),
                reading.rows(at),
                reading.rows(reading.links[at].to),
            )
            if RELATIONS[relation].kind == "row":
                worth *= np.where(seekers["top"] > rows["bottom"] - 0.3 * rows["size"], _UNDER_ITS_LINE, 1)
            elif RELATIONS[relation].kind == "column":
                worth *= ~is_lone_head(reading.chunks[at], reading.slots[at].table)
                worth *= ~seekers["is_in_prose"] | (seekers["is_in_prose"].mean() > 0.5)
            if relation in _VERTICAL:  # the head of one row is not the owner of the next
                worth *= RELATIONS["after"].find(rows, seekers, False).chunk == NOBODY
        if (is_mid_sentence := reading.rows(0)["is_mid_sentence"]).mean() < 0.3:
            worth *= ~is_mid_sentence
        worth *= by_axioms(self._reader, reading) * self._keeps_numbers_whole(reading, core)
        own = [at for at in core if not reading.slots[at].level and not reading.slots[at].attribute.inside]
        for first, second in combinations(own, 2):
            rival = overlapping(reading.rows(first), reading.rows(second))
            claims = np.flatnonzero((rival != NOBODY) & (worth > 0) & (worth[rival] > 0))
            for record, other in zip(claims.tolist(), rival[claims].tolist(), strict=True):
                if worth[record] and worth[other]:
                    worth[record if worth[record] <= worth[other] else other] = 0
        kept = np.flatnonzero(worth)
        for level in {reading.slots[at].level for at in core} if len(kept) else ():
            tables = [reading.rows(at).take(kept) for at in core if reading.slots[at].level == level]
            if texts := [rows for rows in tables if median(rows["letters"]) > 0]:
                worth[kept] *= conformity(texts, are_owners=level > 0)
        return worth

    def _look_alikes(self, reading: Reading, at: int) -> Table:
        table, rows = reading.slots[at].table, reading.rows(at)
        alike: Mask = table["views"] & np.bitwise_and.reduce(rows["views"]) > 0
        for name in ("notation", "size", "is_bold", "is_italic", "colour"):
            alike &= are_among(table[name], rows[name])
        if not any(slot.level and slot.attribute.is_required for slot in self._reader.slots.values()):
            alike &= is_aligned(table, rows, 1)  # a table may have columns that the model does not describe
        return table.take(np.flatnonzero(alike)[np.unique(table["start"][alike], return_index=True)[1]])

    def _preference(self, reading: Reading, alike: dict[int, Table]) -> float:
        """Between mappings that find about as many records."""
        factors = [1.0]
        for index in range(len(reading.links)):
            if len(rows := reading.rows(index)) and (letters := float(rows["letters"].mean())) > 1.5:
                factors.append(1 - (0.1 if reading.slots[index].level else 0.3) / np.sqrt(letters))
                if not reading.slots[index].level:
                    factors.append(0.85 + 0.15 * variety_of(rows))
        faults = [link.attribute in self._labelled and not link.look.is_labelled for link in reading.links]
        faults += [are_swapped(reading, *pair, self.names) for pair in combinations(alike, 2)]
        faults += [is_off_by_one(reading, at, alike) for at in alike if at and reading.links[at].to in alike]
        return float(prod(factors) ** (1 / len(reading.links)) * _FACTOR_PER_FAULT ** sum(faults))

    def judge(self, reading: Reading) -> Scored:
        """The mapping with its scores, and the reading without its worthless records."""
        worth = self.worth(reading) if len(reading) else np.zeros(0)
        reading, total = reading.only(worth > 0), float(worth.sum())
        if not len(reading):
            return Scored(Mapping(reading.links), reading, 0)
        core = self._core(reading)
        own = [at for at in core if not reading.slots[at].level]
        everything = min(self._supply_allowed, *(self._supply[reading.links[at].attribute] for at in own))
        look_alikes = {at: self._look_alikes(reading, at) for at in own}
        alike = min(everything, *(float(alike["purity"].sum()) for alike in look_alikes.values()))
        coverage = total / (
            max(everything, 0.1) ** _EXPONENT_OF_ALL_CHUNKS * max(alike, 0.1) ** (1 - _EXPONENT_OF_ALL_CHUNKS)
        )
        # The links inside an entity are averaged, so that a model with many attributes is not punished for them.
        qualities = {at: link_quality(reading, at, self.names) for at in core[1:]}
        consistency = prod(
            each ** (1 if reading.is_shared(at) else 1 / max(len(own) - 1, 1)) for at, each in qualities.items()
        )
        mapping = Mapping(
            reading.links, len(reading), float(coverage), float(consistency * self._preference(reading, look_alikes))
        )
        return Scored(mapping, reading, min(1, total / max(alike, _LEAST_SHARE_OF_ALL * everything, 1)))
