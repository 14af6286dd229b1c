"""A mapping applied to a document: for each record, the chunk of each attribute."""

from typing import NamedTuple

import numpy as np

from fastwrap.layout.contents import Contents
from fastwrap.layout.looks import Look, members
from fastwrap.layout.mappings import Chain, Link, full_name
from fastwrap.layout.measures import Indices, Lengths, Mask, Table
from fastwrap.layout.relations import NOBODY, RELATIONS, Partners, next_in_column
from fastwrap.model.description import Attribute

_HEADING_REACH = 8.0  # em from a heading to its first record


class Slot(NamedTuple):
    attribute: Attribute
    level: int  # 0 for the record's own entity, 1 for its owner, and so on
    table: Table


class Reading(NamedTuple):
    links: tuple[Link, ...]
    slots: tuple[Slot, ...]
    chunks: tuple[Indices, ...]  # for each link, an entry for each record
    gaps: tuple[Lengths, ...]

    def __len__(self) -> int:
        return len(self.chunks[0])

    def only(self, kept: Mask) -> "Reading":
        return Reading(self.links, self.slots, tuple(e[kept] for e in self.chunks), tuple(e[kept] for e in self.gaps))

    def rows(self, at: int) -> Table:
        """The measures of one link's chunks, for the records that have one."""
        return self.slots[at].table.take(self.chunks[at][self.chunks[at] != NOBODY])

    def is_shared(self, at: int) -> bool:
        return self.slots[at].level > self.slots[self.links[at].to].level


def overlapping(table: Table, others: Table) -> Indices:
    """For each chunk, one of the others that has a character in common with it."""
    if not len(others):
        return np.full(len(table), NOBODY)
    order = np.argsort(others["start"], kind="stable")
    index = order[np.maximum(np.searchsorted(others["start"][order], table["end"]) - 1, 0)]
    return np.where((others["start"][index] < table["end"]) & (table["start"] < others["end"][index]), index, NOBODY)


def _nearest_only(partners: Partners, seekers: Indices) -> Partners:
    """Of the different chunks that have one partner, only the nearest keeps it."""
    order = np.lexsort((partners.gap, partners.chunk))
    index = partners.chunk[order]
    starts = np.flatnonzero(np.r_[True, index[1:] != index[:-1]])
    winners = np.empty_like(seekers)
    winners[order] = np.repeat(seekers[order][starts], np.diff(np.r_[starts, len(order)]))
    return Partners(np.where(winners == seekers, partners.chunk, NOBODY), partners.gap)


class MappingReader:
    """Applies links for one chain of entities."""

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
        if (name, look) not in self._members:
            attribute = self.slots[name].attribute
            mask = members(look, self.contents.chunks(attribute), self.contents.labels(attribute))
            self._members[name, look] = np.flatnonzero(mask)
        return self._members[name, look]

    def _is_anothers(self, partners: Indices, heads: Table, seekers: Table) -> Mask:
        """A row goes on in the next line only if nothing stands under its head there."""
        lines, middle = self.contents.lines, (seekers["top"] + seekers["bottom"]) / 2
        under = next_in_column(heads, lines, False).chunk[partners]
        is_lower = seekers["top"] > heads["bottom"][partners] - 0.3 * seekers["size"]
        is_anothers: Mask = is_lower & (under != NOBODY) & (lines["top"][under] < middle)
        return is_anothers

    def partners(self, source: str, link: Link) -> Partners:
        """For all the chunks of the attribute `source`."""
        key = source, link.attribute, link.look, str(link.relation)
        if key not in self._partners:
            seekers, slot, own = self.slots[source], self.slots[link.attribute], self.members(link.attribute, link.look)
            found = Partners(np.full(len(seekers.table), NOBODY), np.full(len(seekers.table), np.inf))
            if len(own) and len(seekers.table):
                found = RELATIONS[key[3]].find(seekers.table, slot.table.take(own), slot.level > seekers.level)
                if slot.level > seekers.level and RELATIONS[key[3]].kind == "row":
                    found.chunk[self._is_anothers(found.chunk, slot.table.take(own), seekers.table)] = NOBODY
                found = Partners(np.where(found.chunk == NOBODY, NOBODY, own[found.chunk]), found.gap)
            self._partners[key] = found
        return self._partners[key]

    def forget(self) -> None:
        self._partners.clear()

    def start(self, link: Link, allowed: Mask | None = None) -> Reading:
        own = self.members(link.attribute, link.look)
        own = own if allowed is None else own[allowed[own]]
        return Reading((link,), (self.slots[link.attribute],), (own,), (np.zeros(len(own)),))

    def _within_sections(self, partners: Partners, headings: Table, seekers: Table) -> Partners:
        """A heading is close above its first record, and its section ends at any larger text."""
        index, is_found = partners.chunk.copy(), partners.chunk != NOBODY
        nearest = np.full(len(headings), np.inf)
        np.minimum.at(nearest, index[is_found], partners.gap[is_found])
        for size in np.unique(headings["size"][index[is_found]]):
            larger = np.sort(self.contents.lines["top"][self.contents.lines["size"] > 1.1 * size])
            is_cut = np.searchsorted(larger, headings["bottom"][index]) < np.searchsorted(larger, seekers["top"])
            is_cut &= headings["page"][index] == seekers["page"]  # a later page may have a running head
            is_found &= ~(is_cut & (headings["size"][index] == size))
        return Partners(np.where(is_found & (nearest[index] <= _HEADING_REACH), index, NOBODY), partners.gap)

    def extend(self, reading: Reading, link: Link) -> Reading:
        slot, seekers, source = self.slots[link.attribute], reading.chunks[link.to], reading.slots[link.to]
        found = Partners(np.full(len(reading), NOBODY), np.full(len(reading), np.inf))
        if len(slot.table) and (seekers != NOBODY).any():
            index, gap = self.partners(reading.links[link.to].attribute, link)
            found = Partners(np.where(seekers == NOBODY, NOBODY, index[seekers]), gap[seekers])
            for position, other in enumerate(reading.slots):
                # A chunk has one meaning. Inside one entity, scoring decides between two records that claim it.
                if slot.attribute.inside == other.attribute.name or other.attribute.inside == slot.attribute.name:
                    continue
                if slot.level > other.level or not slot.attribute.is_required:
                    is_taken = overlapping(slot.table, reading.rows(position))[found.chunk] != NOBODY
                else:
                    start, end, own = (
                        slot.table["start"][found.chunk],
                        slot.table["end"][found.chunk],
                        reading.chunks[position],
                    )
                    is_taken = (own != NOBODY) & (other.table["start"][own] < end) & (start < other.table["end"][own])
                found.chunk[is_taken] = NOBODY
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
