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


def _rivals_of(reading: Reading, index: int) -> float:
    """Return how many more numbers the lines of this link's numbers have, or 0 if a label says which is meant."""
    slot, rows = reading.slots[index], reading.rows(index)
    if slot.attribute.type == "text" or reading.links[index].look.is_labelled:
        return 0
    every = slot.table.take((slot.table["views"] & 1 == 1) & are_among(slot.table["notation"], rows["notation"]))
    counts = []
    for table in (every, rows):
        levels, reach = np.sort(table["bottom"]), _SAME_LINE * rows["size"]
        counts.append(levels.searchsorted(rows["bottom"] + reach) - levels.searchsorted(rows["bottom"] - reach))
    numbers = sum(slot.attribute.type != "text" for slot in reading.slots)
    return max(median(counts[0] - numbers * counts[1]), 0)


def rival_numbers(reading: Reading) -> float:
    """Return how many other numbers in a record's line could as well be one of its required values."""
    slots = reading.slots
    numbers = [index for index in reading.core if not slots[index].level and not slots[index].attribute.clock]
    return max((_rivals_of(reading, index) for index in numbers), default=0)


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
    return _A_GUESS if rival_numbers(reading) > _MOST_RIVALS else 1.0


def plausibility(reader: MappingReader, reading: Reading) -> float:
    return _density(reader, reading) * _of_its_kind(reader, reading)
