"""Applies a mapping's links to a document. The result is a reading: for each record, the chunk of each attribute.

A chunk is a bit of text that could be a value (see chunks.py). The first link's look, a filter on style, picks the
chunks that start a record. Each further link goes from an earlier link's chunks, the seekers, by a spatial relation to
their partners (see relations.py). An owner is an enclosing entity, such as the stop that many times share.
"""

from typing import NamedTuple

import numpy as np

from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Contents
from fastwrap.layout.looks import Look, members
from fastwrap.layout.mappings import Chain, Link, full_name
from fastwrap.layout.measures import Indices, Lengths, Mask, Table
from fastwrap.layout.relations import NOBODY, RELATIONS, Partners, next_in_column
from fastwrap.model.description import Attribute

_HEADING_REACH = 8.0  # em from a heading to its first record
_LARGER = 1.1  # text of over this many times a heading's size ends its section
_LINE_OVERLAP = 0.3  # em by which a chunk may overlap the line above it


class Slot(NamedTuple):
    attribute: Attribute
    level: int  # 0 for the record's own entity, 1 for its owner, and so on
    table: Table  # the measurements of all the attribute's chunks


class Reading(NamedTuple):
    links: tuple[Link, ...]
    slots: tuple[Slot, ...]  # for each link
    chunks: tuple[Indices, ...]  # for each link and record, a row of the slot's table, or NOBODY
    gaps: tuple[Lengths, ...]  # for each link and record, the distance from the seeker in em

    def __len__(self) -> int:
        return len(self.chunks[0])

    @property
    def core(self) -> list[int]:
        """The indices of the links without which there is no record."""
        return [index for index, slot in enumerate(self.slots) if not index or slot.attribute.is_required]

    def only(self, kept: Mask) -> "Reading":
        chunks = tuple(column[kept] for column in self.chunks)
        gaps = tuple(column[kept] for column in self.gaps)
        return Reading(self.links, self.slots, chunks, gaps)

    def rows(self, index: int) -> Table:
        """Return the measurements of one link's chunks, for the records that have a chunk there."""
        return self.slots[index].table.take(self.chunks[index][self.chunks[index] != NOBODY])

    def is_shared(self, index: int) -> bool:
        """Return whether this link leads to an owner, whose chunk several records may share."""
        return self.slots[index].level > self.slots[self.links[index].to].level


def overlapping(table: Table, others: Table) -> Indices:
    """Return for each chunk the index of one of the others that has a character in common with it, or NOBODY."""
    if not len(others):
        return np.full(len(table), NOBODY)
    order = np.argsort(others["start"], kind="stable")
    index = order[np.maximum(np.searchsorted(others["start"][order], table["end"]) - 1, 0)]
    return np.where((others["start"][index] < table["end"]) & (table["start"] < others["end"][index]), index, NOBODY)


def _nearest_only(partners: Partners, seekers: Indices) -> Partners:
    """Return the partners with each left to only the nearest of the chunks that seek it."""
    order = np.lexsort((partners.gap, partners.chunk))
    index = partners.chunk[order]
    starts = np.flatnonzero(np.r_[True, index[1:] != index[:-1]])
    winners = np.empty_like(seekers)
    winners[order] = np.repeat(seekers[order][starts], np.diff(np.r_[starts, len(order)]))
    return Partners(np.where(winners == seekers, partners.chunk, NOBODY), partners.gap)


class MappingReader:
    """Applies links for one chain of entities (an entity and its owners), and caches what it finds."""

    def __init__(self, contents: Contents, chain: Chain):
        self.contents, self.chain = contents, chain
        self.slots = {
            full_name(attribute): Slot(attribute, level, contents.chunks(attribute).table)
            for level, entity in enumerate(chain)
            for attribute in entity.attributes
        }
        self._members: dict[tuple[str, Look], Indices] = {}
        self._partners: dict[tuple[str, str, Look, str], Partners] = {}

    def members(self, name: str, look: Look) -> Indices:
        """Return the indices of the attribute's chunks that have the look."""
        if (name, look) not in self._members:
            attribute = self.slots[name].attribute
            mask = members(look, self.contents.chunks(attribute), self.contents.labels(attribute))
            self._members[name, look] = np.flatnonzero(mask)
        return self._members[name, look]

    def _is_anothers(self, partners: Indices, heads: Table, seekers: Table) -> Mask:
        """Return for each seeker whether it belongs to a later row than its partner's.

        A row goes on in the next line only if nothing stands under its head there.
        """
        lines, middle = self.contents.lines, (seekers["top"] + seekers["bottom"]) / 2
        under = next_in_column(heads, lines, False).chunk[partners]
        is_lower = seekers["top"] > heads["bottom"][partners] - _LINE_OVERLAP * seekers["size"]
        is_anothers: Mask = is_lower & (under != NOBODY) & (lines["top"][under] < middle)
        return is_anothers

    def partners(self, source: str, link: Link) -> Partners:
        """Return the partner that the link gives to each chunk of the attribute `source`."""
        key = source, link.attribute, link.look, str(link.relation)
        if key not in self._partners:
            seekers, slot = self.slots[source], self.slots[link.attribute]
            candidates = self.members(link.attribute, link.look)
            found = Partners(np.full(len(seekers.table), NOBODY), np.full(len(seekers.table), np.inf))
            if len(candidates) and len(seekers.table):
                relation, is_shared = RELATIONS[str(link.relation)], slot.level > seekers.level
                found = relation.find(seekers.table, slot.table.take(candidates), is_shared)
                if is_shared and relation.kind == "row" and not relation.is_in_table:
                    found.chunk[self._is_anothers(found.chunk, slot.table.take(candidates), seekers.table)] = NOBODY
                found = Partners(np.where(found.chunk == NOBODY, NOBODY, candidates[found.chunk]), found.gap)
            self._partners[key] = found
        return self._partners[key]

    def chunks_of(self, reading: Reading, name: str) -> list[Chunk]:
        """Return the chunks that a reading has for the innermost entity's attribute of this name."""
        for slot, indices in zip(reading.slots, reading.chunks, strict=True):
            if not slot.level and slot.attribute.name == name:
                chunks = self.contents.chunks(slot.attribute).each
                return [chunks[index] for index in indices.tolist() if index != NOBODY]
        return []

    def forget(self) -> None:
        """Drop the cached partners, to save memory."""
        self._partners.clear()

    def start(self, link: Link, allowed: Mask | None = None) -> Reading:
        """Return a reading with a record for each allowed chunk that has the link's look."""
        chunks = self.members(link.attribute, link.look)
        chunks = chunks if allowed is None else chunks[allowed[chunks]]
        return Reading((link,), (self.slots[link.attribute],), (chunks,), (np.zeros(len(chunks)),))

    def _within_sections(self, partners: Partners, headings: Table, seekers: Table) -> Partners:
        """Return the partners without the headings whose section does not hold the seeker.

        A heading is close above its first record, and its section ends at any larger text.
        """
        index, is_found = partners.chunk.copy(), partners.chunk != NOBODY
        nearest = np.full(len(headings), np.inf)
        np.minimum.at(nearest, index[is_found], partners.gap[is_found])
        for size in np.unique(headings["size"][index[is_found]]):
            larger = np.sort(self.contents.lines["top"][self.contents.lines["size"] > _LARGER * size])
            is_cut = np.searchsorted(larger, headings["bottom"][index]) < np.searchsorted(larger, seekers["top"])
            is_cut &= headings["page"][index] == seekers["page"]  # a later page may have a running head
            is_found &= ~(is_cut & (headings["size"][index] == size))
        return Partners(np.where(is_found & (nearest[index] <= _HEADING_REACH), index, NOBODY), partners.gap)

    @staticmethod
    def _drop_taken(partners: Indices, slot: Slot, reading: Reading) -> None:
        """Set to NOBODY the partners whose text the reading already uses for another attribute.

        A required attribute that is not the other's owner is compared only within its own record. Scoring later decides
        between two records that claim one chunk.
        """
        for position, other in enumerate(reading.slots):
            if slot.attribute.inside == other.attribute.name or other.attribute.inside == slot.attribute.name:
                continue
            if slot.level > other.level or not slot.attribute.is_required:
                is_taken = overlapping(slot.table, reading.rows(position))[partners] != NOBODY
            else:
                start, end = slot.table["start"][partners], slot.table["end"][partners]
                used = reading.chunks[position]
                is_taken = (used != NOBODY) & (other.table["start"][used] < end) & (start < other.table["end"][used])
            partners[is_taken] = NOBODY

    def extend(self, reading: Reading, link: Link) -> Reading:
        """Return the reading with one more link. A record that finds no chunk for a required attribute is dropped."""
        slot, source = self.slots[link.attribute], reading.slots[link.to]
        seekers = reading.chunks[link.to]
        found = Partners(np.full(len(reading), NOBODY), np.full(len(reading), np.inf))
        if len(slot.table) and (seekers != NOBODY).any():
            index, gap = self.partners(reading.links[link.to].attribute, link)
            found = Partners(np.where(seekers == NOBODY, NOBODY, index[seekers]), gap[seekers])
            self._drop_taken(found.chunk, slot, reading)
            kind = RELATIONS[str(link.relation)].kind
            if kind == "section" or (kind == "column" and slot.level > source.level and not slot.attribute.is_required):
                found = self._within_sections(found, slot.table, source.table.take(seekers))
            if slot.level == source.level:
                found = _nearest_only(found, seekers)
        longer = Reading(
            (*reading.links, link), (*reading.slots, slot), (*reading.chunks, found.chunk), (*reading.gaps, found.gap)
        )
        return longer.only(found.chunk != NOBODY) if slot.attribute.is_required else longer

    def read(self, links: tuple[Link, ...], allowed: Mask | None = None) -> Reading:
        reading = self.start(links[0], allowed)
        for link in links[1:]:
            reading = self.extend(reading, link)
        return reading
