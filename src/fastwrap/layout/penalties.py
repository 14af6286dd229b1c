"""Signs that a regular reading is of the wrong thing. Each gives a factor from 0 to 1 for its consistency."""

import re

import numpy as np

from fastwrap.layout.measures import Table, are_among, median
from fastwrap.layout.outliers import is_aligned
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS

_LONGEST_STEP, _HALF_A_DAY = 180, 720  # minutes
_USUALLY_IN_ORDER = 0.8
_LEAST_TIMES = 4
_STEEPNESS = 6
_NO_TIME = re.compile(r"\d\d?\.[6-9]\d")
_MOST_RIVALS = 1  # such as an old price beside the new
_FEW, _LEAST_DENSITY = 3, 0.3  # records, and chunks for each line
_A_GUESS = 0.2


def _orderliness(reader: MappingReader, reading: Reading, hour: int, minute: int) -> float:
    """Times follow each other closely along the lines or down the columns. Prices and years do not."""

    def values(at: int) -> list[int]:
        chunks = reader.contents.chunks(reading.slots[at].attribute).each
        return [chunks[each].value for each in reading.chunks[at].tolist()]

    times, rows, shares = 60 * np.array(values(hour)) + values(minute), reading.rows(hour), [0.0]
    for relation in ("before", "sameColumn"):
        before = RELATIONS[relation].find(rows, rows, False).chunk
        has_one = (before != NOBODY) & (before != np.arange(len(rows)))
        if 3 * has_one.sum() >= len(rows) >= _LEAST_TIMES:
            steps = (times - times[before])[has_one]
            in_order = max((sign * steps % _HALF_A_DAY <= _LONGEST_STEP).mean() for sign in (1, -1))
            shares.append(float(in_order - 0.6 * (steps == 0).mean()))
    return min(1, max(shares) / _USUALLY_IN_ORDER) ** _STEEPNESS


def _share_of_times(reader: MappingReader, hours: Table) -> float:
    """Among the figures in their columns: 4.25 is no time if 4.75 stands under it."""
    pages = (reader.contents.document.pages[at] for at in np.unique(hours["page"]))
    boxes = np.array(
        [(*word.box, word.style.size) for page in pages for word in page.words if _NO_TIME.fullmatch(word.text)]
    )
    if not len(boxes):
        return 1.0
    others = Table(dict(zip(("left", "top", "right", "bottom", "size"), boxes.T, strict=True)))
    return float(len(hours) / (len(hours) + is_aligned(others, hours, 2).sum())) ** _STEEPNESS


def _is_one_of_many(reading: Reading, at: int) -> bool:
    """Whether the lines have several more such numbers, and no label says which is meant."""
    slot, rows = reading.slots[at], reading.rows(at)
    if slot.attribute.type == "text" or reading.links[at].look.is_labelled:
        return False
    every = slot.table.take((slot.table["views"] & 1 == 1) & are_among(slot.table["notation"], rows["notation"]))
    counts = []
    for table in (every, rows):
        levels, reach = np.sort(table["bottom"]), 0.3 * rows["size"]
        counts.append(levels.searchsorted(rows["bottom"] + reach) - levels.searchsorted(rows["bottom"] - reach))
    numbers = sum(slot.attribute.type != "text" for slot in reading.slots)
    return median(counts[0] - numbers * counts[1]) > _MOST_RIVALS


def _density(reader: MappingReader, reading: Reading) -> float:
    """Records fill a fair share of the region that they span. A few of them claim the whole of their pages."""
    lines, used = (
        reader.contents.lines,
        [rows for index in range(len(reading.links)) if len(rows := reading.rows(index))],
    )
    own, claimed = used[0], 0
    for page in np.unique(own["page"]):
        rows = own.take(own["page"] == page)
        is_inside = (lines["bottom"] > rows["top"].min()) & (lines["top"] < rows["bottom"].max())
        is_inside &= (lines["right"] > rows["left"].min()) & (lines["left"] < rows["right"].max())
        claimed += int(is_inside.sum() if len(own) > _FEW else (lines["page"] == page).sum())
    return min(1, sum(map(len, used)) / max(_LEAST_DENSITY * claimed, 1)) ** _STEEPNESS


def _of_its_kind(reader: MappingReader, reading: Reading) -> float:
    core = [index for index, slot in enumerate(reading.slots) if slot.attribute.is_required or not index]
    parts = {reading.slots[at].attribute.clock: at for at in core}
    if "hour" in parts and "minute" in parts:
        order = _orderliness(reader, reading, parts["hour"], parts["minute"])
        return order * _share_of_times(reader, reading.rows(parts["hour"]))
    return _A_GUESS if any(_is_one_of_many(reading, at) for at in core if not reading.slots[at].level) else 1.0


def plausibility(reader: MappingReader, reading: Reading) -> float:
    return _density(reader, reading) * _of_its_kind(reader, reading)
