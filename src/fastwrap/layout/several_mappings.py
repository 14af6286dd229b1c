"""Finds the further mappings of a document that has several tables, among the chunks that the first one leaves.

A mapping says where each attribute stands (see mappings.py), and a chunk is a bit of text that could be a value. A
mapping's score combines its coverage of the chunks with its consistency. Penalties lower that consistency.
"""

from collections.abc import Sequence
from math import prod

import numpy as np

from fastwrap.layout.mappings import Mapping
from fastwrap.layout.measures import Mask, are_among, median
from fastwrap.layout.penalties import plausibility
from fastwrap.layout.readings import MappingReader, overlapping
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.scoring import Scored
from fastwrap.layout.search import best_mappings

LEAST_SCORE = 0.62  # of a good mapping

_LEAST_RECORDS = 2
_MOST_MAPPINGS = 4  # for one chain in one document
_LEAST_LEFT = 0.25  # the share of a page's values that must be unused, for it to be searched for another table
_LEAST_FURTHER_RECORDS = 4
_OF_THE_FIRST = 0.7  # the share of the first mapping's consistency that a further one needs


def _is_good(mapping: Mapping, least_records: int) -> bool:
    return mapping.score >= LEAST_SCORE and mapping.records >= least_records


def with_penalties(reader: MappingReader, found: Scored) -> Scored:
    consistency = found.mapping.consistency * plausibility(reader, found.reading)
    return found._replace(mapping=found.mapping._replace(consistency=consistency))


def _may_join(further: Scored, earlier: Sequence[Scored]) -> bool:
    """Return whether a further mapping is good, and shares no text with the earlier mappings.

    On a page that they read, it must also be set like one of them. A second table is, and a list of editors is not.
    """

    def typeface(found: Scored) -> dict[str, list[float]]:
        reading = found.reading
        return {
            slot.attribute.name: [median(reading.rows(index)[name]) for name in ("size", "is_italic", "colour")]
            for index, slot in enumerate(reading.slots)
            if not slot.level and (slot.attribute.is_required or not index)
        }

    if not _is_good(further.mapping, _LEAST_FURTHER_RECORDS):
        return False
    if further.mapping.consistency < _OF_THE_FIRST * earlier[0].mapping.consistency:
        return False
    taken = [scored.reading.rows(index) for scored in earlier for index in range(len(scored.reading.links))]
    wanted = [further.reading.rows(index) for index, slot in enumerate(further.reading.slots) if not slot.level]
    if any((overlapping(rows, others) != NOBODY).any() for rows in wanted for others in taken):
        return False
    pages_read = np.concatenate([scored.reading.rows(0)["page"] for scored in earlier])
    return not are_among(further.reading.rows(0)["page"], pages_read).any() or typeface(further) in map(
        typeface, earlier
    )


def unused_chunks(reader: MappingReader, name: str, earlier: Sequence[Scored]) -> Mask:
    """Return which of the attribute's chunks share no text with the records of the earlier mappings."""
    table = reader.slots[name].table
    unused = np.ones(len(table), bool)
    for _, reading, _ in earlier:
        for index in range(len(reading.links)):
            unused &= overlapping(table, reading.rows(index)) == NOBODY
    return unused


def _left_over(reader: MappingReader, found: Sequence[Scored]) -> Mask:
    """Return which unused chunks could start a record, on the pages that have many of them.

    The columns of a table of chunks, such as `purity` and `notation`, are explained in chunks.py.
    """
    name, pages = found[0].mapping.links[0].attribute, len(reader.contents.document.pages)
    table, unused = reader.slots[name].table, unused_chunks(reader, name, found)
    done = sum(np.bincount(scored.reading.rows(0)["page"], minlength=pages) for scored in found)
    is_alike = table["notation"] == found[0].reading.rows(0)["notation"][0]
    unused &= is_alike | (np.asarray(done) == 0)[table["page"]]
    left = np.bincount(table["page"], table["purity"] * (table["views"] & 1) * unused, pages)  # bit 0: phrases
    are_many: Mask = left >= np.maximum(_LEAST_LEFT * (left + done), _LEAST_FURTHER_RECORDS)
    unused &= are_many[table["page"]]
    return unused


def joint_mapping(found: Sequence[Scored]) -> Mapping:
    """Return the first mapping, with the coverage that all of them have together."""
    return found[0].mapping._replace(coverage=1 - prod(1 - scored.mapping.coverage for scored in found))


def with_further_mappings(reader: MappingReader, best: Scored) -> list[Scored]:
    """Return the best mapping and those of further tables, or nothing unless they are good together."""
    if not _is_good(best.mapping._replace(coverage=1), _LEAST_RECORDS):
        return []
    found = [best]
    while len(found) < _MOST_MAPPINGS and (allowed := _left_over(reader, found)).any():
        further = [with_penalties(reader, scored) for scored in best_mappings(reader, allowed)]
        if not further or not _may_join(further[0], found):
            break
        found += further
    return found if _is_good(joint_mapping(found), _LEAST_RECORDS) else []
