"""Looks for signs that a regular layout was read as the wrong thing, such as a price list read as a timetable.

A reading is what a mapping finds: for each record, one chunk of text for each attribute (see readings.py). Each sign
gives a factor from 0 to 1, and `plausibility` multiplies them. The result lowers the mapping's consistency.
"""

import numpy as np

from fastwrap.layout.measures import are_among, median
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.timetables import likeness_to_a_timetable

_STEEPNESS = 6  # the power that turns a share into a factor, so that a small shortfall costs much

_SAME_LINE = 0.3  # em between the bottoms of two chunks
_MOST_RIVALS = 1  # other numbers in a record's line, such as an old price beside the new
_A_GUESS = 0.2  # the factor if there are more

_FEW = 3  # records
_LEAST_DENSITY = 0.3  # chunks in use for each line of the records' region


def _is_one_of_many(reading: Reading, index: int) -> bool:
    """Return whether the lines of this link's numbers have several more, and no label says which is meant."""
    slot, rows = reading.slots[index], reading.rows(index)
    if slot.attribute.type == "text" or reading.links[index].look.is_labelled:
        return False
    every = slot.table.take((slot.table["views"] & 1 == 1) & are_among(slot.table["notation"], rows["notation"]))
    counts = []
    for table in (every, rows):
        levels, reach = np.sort(table["bottom"]), _SAME_LINE * rows["size"]
        counts.append(levels.searchsorted(rows["bottom"] + reach) - levels.searchsorted(rows["bottom"] - reach))
    numbers = sum(slot.attribute.type != "text" for slot in reading.slots)
    return median(counts[0] - numbers * counts[1]) > _MOST_RIVALS


def _density(reader: MappingReader, reading: Reading) -> float:
    """Return a factor that is 1 if the records fill a fair share of the region that they span.

    If there are only a few records, that region is the whole of their pages.
    """
    lines = reader.contents.lines
    used = [rows for index in range(len(reading.links)) if len(rows := reading.rows(index))]
    starts, claimed = used[0], 0
    for page in np.unique(starts["page"]):
        rows = starts.take(starts["page"] == page)
        is_inside = (lines["bottom"] > rows["top"].min()) & (lines["top"] < rows["bottom"].max())
        is_inside &= (lines["right"] > rows["left"].min()) & (lines["left"] < rows["right"].max())
        claimed += int(is_inside.sum() if len(starts) > _FEW else (lines["page"] == page).sum())
    return min(1, sum(map(len, used)) / max(_LEAST_DENSITY * claimed, 1)) ** _STEEPNESS


def _of_its_kind(reader: MappingReader, reading: Reading) -> float:
    """Return a factor for whether times look like a timetable's, or else whether numbers are more than a guess."""
    if (likeness := likeness_to_a_timetable(reader, reading)) is not None:
        return likeness**_STEEPNESS
    innermost = (index for index in reading.core if not reading.slots[index].level)
    return _A_GUESS if any(_is_one_of_many(reading, index) for index in innermost) else 1.0


def plausibility(reader: MappingReader, reading: Reading) -> float:
    return _density(reader, reading) * _of_its_kind(reader, reading)
