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

# Coverage.
_EXPONENT_OF_ALL_CHUNKS = 0.65  # coverage is partly of all chunks, and partly of those in the records' styles
_LEAST_SHARE_OF_ALL = 0.12  # the records' styles count as at least this share of all chunks
_LEAST_SUPPLY = 0.1  # avoids a division by zero

# A record's worth.
_LEAST_PURITY = 0.3
_OWNER_FLOOR = 0.5  # an owner is often only a part of its line, so its purity costs a record at most half
_UNDER_ITS_LINE = 0.75  # the worth of a record whose row has no head of its own
_LINE_OVERLAP = 0.3  # em by which a chunk may overlap the line above it
_MANY_MID_SENTENCE = 0.3  # from this share of the records, standing in mid-sentence is no fault
_VERTICAL = ("above", "below", "lineAbove", "lineBelow", "sameColumn", "furtherDown", "columnAbove")

# The preference between mappings.
_FEWEST_LETTERS = 1.5  # on average, for an attribute to count as a text
_SHORT_TEXT_PENALTY, _SHORT_OWNER_PENALTY = 0.3, 0.1  # divided by the root of the number of letters
_VARIETY_FLOOR, _VARIETY_WEIGHT = 0.85, 0.15  # a text that is the same in every record is probably a label
_FACTOR_PER_FAULT = 0.65


class Scored(NamedTuple):
    mapping: Mapping
    reading: Reading
    of_its_kind: float  # its coverage of the chunks in its own styles


def rescaled(ranked: Sequence[Scored]) -> list[Scored]:
    """Return the mappings with their coverage scaled, so that the best is judged by its own styles alone.

    Other text on the page ranks the mappings, but is no reason to doubt the best.
    """
    factor = ranked[0].of_its_kind / ranked[0].mapping.coverage if ranked and ranked[0].mapping.coverage else 1
    return [
        scored._replace(mapping=scored.mapping._replace(coverage=min(1, factor * scored.mapping.coverage)))
        for scored in ranked
    ]


def owner_worth(purity: Lengths) -> Lengths:
    """Return the factor that an owner's chunk of this purity puts on a record's worth."""
    return _OWNER_FLOOR + (1 - _OWNER_FLOOR) * purity


def _supply(table: Table) -> float:
    """Return how many values of an attribute the document seems to hold, in the notation that has the most."""
    return max(
        float(np.bincount(table["notation"], table["purity"] * (table["views"] >> view & 1), 1).max())
        for view in (0, 1)  # phrases and whole lines
    )


def by_axioms(reader: MappingReader, reading: Reading) -> Lengths:
    """Return for each record the product of the factors that the model's axioms give it."""
    factors = np.ones(len(reading))
    for level, entity in enumerate(reader.chain):
        columns = [
            (slot.attribute, chunks.tolist())
            for slot, chunks in zip(reading.slots, reading.chunks, strict=True)
            if slot.level == level
        ]
        placed = [attribute for attribute, _ in columns]
        if not entity.axioms or any(wanted.is_required and wanted not in placed for wanted in entity.attributes):
            continue
        for record in range(len(reading)):
            values = {}
            for attribute, chunks in columns:
                if chunks[record] != NOBODY:
                    values[attribute.name] = [reader.contents.chunks(attribute).each[chunks[record]]]
            for axiom in entity.axioms:
                if (outcome := holds(axiom.rule, values)) is not None:
                    factors[record] *= axiom.factor(outcome)
    return factors


class Scorer:
    """Scores the readings of one chain of entities. With `allowed`, coverage is only of those starting chunks."""

    def __init__(self, reader: MappingReader, allowed: Mask | None = None):
        self._reader, self.names = reader, list(reader.slots)
        self._labelled = {name for name in reader.slots if len(reader.members(name, Look(is_labelled=True))) > 1}
        self._supply = {name: _supply(slot.table) for name, slot in reader.slots.items()}
        innermost = [name for name, slot in reader.slots.items() if not slot.level]
        required = [name for name in innermost if reader.slots[name].attribute.is_required]
        self._required_count = len(required)
        self._supply_allowed = (
            inf if allowed is None else _supply(reader.slots[(required or innermost)[0]].table.take(allowed))
        )
        self._least_supply = min(self._supply_allowed, *(self._supply[name] for name in required or innermost[:1]))

    def _keeps_numbers_whole(self, reading: Reading, core: list[int]) -> Mask:
        """Return for each record whether it has the start of every number that it uses a later part of."""
        tables = [reading.rows(index) for index in core if not reading.slots[index].level]
        is_whole = np.ones(len(reading), bool)
        for rows in tables if len(tables) >= self._required_count else ():
            is_whole &= np.any([rows["figure_start"] == table["start"] for table in tables], 0)
        return is_whole

    def least_for(self, score: float, link: Link, *, is_shared: bool) -> float:
        """Return the total worth that records with this link need to reach that score."""
        closeness = RELATIONS[str(link.relation)].closeness if is_shared else 1
        coverage: float = (score / closeness ** (1 - OF_COVERAGE)) ** (1 / OF_COVERAGE)
        return float(self._least_supply * coverage ** (1 / _EXPONENT_OF_ALL_CHUNKS))

    def _discount_for_owner(self, worth: Lengths, reading: Reading, index: int) -> None:
        """Lower the worth of the records that stand badly for the owner that this link gives them."""
        link = reading.links[index]
        relation = str(link.relation)
        owners, seekers = reading.rows(index), reading.rows(link.to)
        if RELATIONS[relation].kind == "row" and not RELATIONS[relation].is_in_table:
            is_under = seekers["top"] > owners["bottom"] - _LINE_OVERLAP * owners["size"]
            worth *= np.where(is_under, _UNDER_ITS_LINE, 1)
        elif RELATIONS[relation].kind == "column":
            worth *= ~is_lone_head(reading.chunks[index], reading.slots[index].table)
            worth *= ~seekers["is_in_prose"] | (seekers["is_in_prose"].mean() > 0.5)
        if relation in _VERTICAL:  # the head of one row is not the owner of the next
            worth *= RELATIONS["after"].find(owners, seekers, False).chunk == NOBODY

    def _settle_claims(self, worth: Lengths, reading: Reading, core: list[int]) -> None:
        """Set the weaker record's worth to 0 wherever two records use the same text."""
        slots = reading.slots
        exclusive = [index for index in core if not slots[index].level and not slots[index].attribute.inside]
        for first, second in combinations(exclusive, 2):
            rival = overlapping(reading.rows(first), reading.rows(second))
            claims = np.flatnonzero((rival != NOBODY) & (worth > 0) & (worth[rival] > 0))
            for record, other in zip(claims.tolist(), rival[claims].tolist(), strict=True):
                if worth[record] and worth[other]:
                    worth[record if worth[record] <= worth[other] else other] = 0

    def _discount_outliers(self, worth: Lengths, reading: Reading, core: list[int]) -> None:
        """Lower the worth of the records whose texts are not set like the others'."""
        kept = np.flatnonzero(worth)
        if not len(kept):
            return
        for level in {reading.slots[index].level for index in core}:
            tables = [reading.rows(index).take(kept) for index in core if reading.slots[index].level == level]
            if texts := [rows for rows in tables if median(rows["letters"]) > 0]:
                worth[kept] *= conformity(texts, are_owners=level > 0)

    def worth(self, reading: Reading) -> Lengths:
        """Return a weight from 0 to 1 for each record.

        It is lower if the record's chunks are only parts of their lines, stand in running text, have rare styles or
        break an axiom. Of two records that claim one chunk, the weaker gets 0.
        """
        worth, core = np.ones(len(reading)), reading.core
        for index in core:
            purity = reading.rows(index)["purity"]
            worth *= (purity >= _LEAST_PURITY) * (owner_worth(purity) if reading.slots[index].level else purity)
        for index in filter(reading.is_shared, core[1:]):
            self._discount_for_owner(worth, reading, index)
        is_mid_sentence = reading.rows(0)["is_mid_sentence"]
        if is_mid_sentence.mean() < _MANY_MID_SENTENCE:
            worth *= ~is_mid_sentence
        worth *= by_axioms(self._reader, reading) * self._keeps_numbers_whole(reading, core)
        self._settle_claims(worth, reading, core)
        self._discount_outliers(worth, reading, core)
        return worth

    def _look_alikes(self, reading: Reading, index: int) -> Table:
        """Return the attribute's chunks that are set like the chunks of this link, one for each starting place."""
        table, rows = reading.slots[index].table, reading.rows(index)
        alike: Mask = table["views"] & np.bitwise_and.reduce(rows["views"]) > 0
        for name in ("notation", "size", "is_bold", "is_italic", "colour"):
            alike &= are_among(table[name], rows[name])
        if not any(slot.level and slot.attribute.is_required for slot in self._reader.slots.values()):
            alike &= is_aligned(table, rows, 1)  # a table may have columns that the model does not describe
        return table.take(np.flatnonzero(alike)[np.unique(table["start"][alike], return_index=True)[1]])

    def _preference(self, reading: Reading, alike: dict[int, Table]) -> float:
        """Return a factor that decides between mappings that find about as many records.

        Long and varied texts are preferred. It is a fault to ignore an attribute's label, to swap two attributes, or to
        pair the end of each record with the start of the next.
        """
        factors = [1.0]
        for index, slot in enumerate(reading.slots):
            if len(rows := reading.rows(index)) and (letters := float(rows["letters"].mean())) > _FEWEST_LETTERS:
                factors.append(1 - (_SHORT_OWNER_PENALTY if slot.level else _SHORT_TEXT_PENALTY) / np.sqrt(letters))
                if not slot.level:
                    factors.append(_VARIETY_FLOOR + _VARIETY_WEIGHT * variety_of(rows))
        faults = [link.attribute in self._labelled and not link.look.is_labelled for link in reading.links]
        faults += [are_swapped(reading, *pair, self.names) for pair in combinations(alike, 2)]
        faults += [
            is_off_by_one(reading, index, alike) for index in alike if index and reading.links[index].to in alike
        ]
        return float(prod(factors) ** (1 / len(reading.links)) * _FACTOR_PER_FAULT ** sum(faults))

    def judge(self, reading: Reading) -> Scored:
        """Return the mapping with its scores, and the reading without its worthless records."""
        worth = self.worth(reading) if len(reading) else np.zeros(0)
        reading, total = reading.only(worth > 0), float(worth.sum())
        if not len(reading):
            return Scored(Mapping(reading.links), reading, 0)
        core = reading.core
        innermost = [index for index in core if not reading.slots[index].level]
        everything = min(self._supply_allowed, *(self._supply[reading.links[index].attribute] for index in innermost))
        look_alikes = {index: self._look_alikes(reading, index) for index in innermost}
        alike = min(everything, *(float(table["purity"].sum()) for table in look_alikes.values()))
        coverage = total / (
            max(everything, _LEAST_SUPPLY) ** _EXPONENT_OF_ALL_CHUNKS
            * max(alike, _LEAST_SUPPLY) ** (1 - _EXPONENT_OF_ALL_CHUNKS)
        )
        # The links inside an entity are averaged, so that a model with many attributes is not punished for them.
        qualities = {index: link_quality(reading, index, self.names) for index in core[1:]}
        consistency = prod(
            quality ** (1 if reading.is_shared(index) else 1 / max(len(innermost) - 1, 1))
            for index, quality in qualities.items()
        )
        mapping = Mapping(
            reading.links, len(reading), float(coverage), float(consistency * self._preference(reading, look_alikes))
        )
        return Scored(mapping, reading, min(1, total / max(alike, _LEAST_SHARE_OF_ALL * everything, 1)))
