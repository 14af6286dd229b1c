"""Looks for signs that a regular layout was read as the wrong thing, such as a price list read as a timetable.

A reading is what a mapping finds: for each record, one chunk of text for each attribute (see readings.py). Each sign
gives a factor from 0 to 1, and `plausibility` multiplies them. The result lowers the mapping's consistency.
"""

import re

import numpy as np

from fastwrap.layout.measures import Table, are_among, median
from fastwrap.layout.outliers import is_aligned
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS

_STEEPNESS = 6  # the power that turns a share into a factor, so that a small shortfall costs much

_LONGEST_STEP = 180  # minutes between neighbouring times of a timetable
_HALF_A_DAY = 720  # minutes; the times may be on a 12-hour clock
_USUALLY_IN_ORDER = 0.8  # the share of such steps that costs nothing
_PER_REPEAT = 0.6  # what a step of zero takes off again
_LEAST_TIMES = 4
_ONE_IN = 3  # a direction counts if one in so many times has a neighbour that way
_NO_TIME = re.compile(r"\d\d?\.[6-9]\d")  # looks like a time, but has more than 59 minutes

_SAME_LINE = 0.3  # em between the bottoms of two chunks
_MOST_RIVALS = 1  # other numbers in a record's line, such as an old price beside the new
_A_GUESS = 0.2  # the factor if there are more

_FEW = 3  # records
_LEAST_DENSITY = 0.3  # chunks in use for each line of the records' region


def _orderliness(reader: MappingReader, reading: Reading, hour: int, minute: int) -> float:
    """Return a factor that is 1 if the times follow each other closely along the lines or down the columns.

    Prices and years do not. `hour` and `minute` are the indices of two links.
    """

    def values(index: int) -> list[int]:
        chunks = reader.contents.chunks(reading.slots[index].attribute).each
        return [chunks[chunk].value for chunk in reading.chunks[index].tolist()]

    times, rows, shares = 60 * np.array(values(hour)) + values(minute), reading.rows(hour), [0.0]
    for relation in ("before", "sameColumn"):
        before = RELATIONS[relation].find(rows, rows, False).chunk
        has_neighbour = (before != NOBODY) & (before != np.arange(len(rows)))
        if _ONE_IN * has_neighbour.sum() >= len(rows) >= _LEAST_TIMES:
            steps = (times - times[before])[has_neighbour]
            in_order = max((sign * steps % _HALF_A_DAY <= _LONGEST_STEP).mean() for sign in (1, -1))
            shares.append(float(in_order - _PER_REPEAT * (steps == 0).mean()))
    return min(1, max(shares) / _USUALLY_IN_ORDER) ** _STEEPNESS


def _share_of_times(reader: MappingReader, hours: Table) -> float:
    """Return a factor for the share of times among the figures in their columns: 4.25 is no time over 4.75."""
    pages = (reader.contents.document.pages[index] for index in np.unique(hours["page"]))
    boxes = np.array(
        [(*word.box, word.style.size) for page in pages for word in page.words if _NO_TIME.fullmatch(word.text)]
    )
    if not len(boxes):
        return 1.0
    others = Table(dict(zip(("left", "top", "right", "bottom", "size"), boxes.T, strict=True)))
    return float(len(hours) / (len(hours) + is_aligned(others, hours, 2).sum())) ** _STEEPNESS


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
    core = [index for index, slot in enumerate(reading.slots) if slot.attribute.is_required or not index]
    parts = {reading.slots[index].attribute.clock: index for index in core}
    if "hour" in parts and "minute" in parts:
        order = _orderliness(reader, reading, parts["hour"], parts["minute"])
        return order * _share_of_times(reader, reading.rows(parts["hour"]))
    return _A_GUESS if any(_is_one_of_many(reading, index) for index in core if not reading.slots[index].level) else 1.0


def plausibility(reader: MappingReader, reading: Reading) -> float:
    return _density(reader, reading) * _of_its_kind(reader, reading)
