"""Holds what `layout` knows about timetables. It applies only to entities with the types `hour` and `minute`.

A reading is what a mapping finds: for each record, one chunk of text for each attribute (see readings.py).
"""

import re

import numpy as np

from fastwrap.layout.boxes import RenderedPage
from fastwrap.layout.contents import Document
from fastwrap.layout.hour_rows import may_have_hour_rows, with_whole_times
from fastwrap.layout.measures import Table
from fastwrap.layout.outliers import is_aligned
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS
from fastwrap.model.description import Entity

_LONGEST_STEP = 180  # minutes between neighbouring times of a timetable
_HALF_A_DAY = 720  # minutes; the times may be on a 12-hour clock
_USUALLY_IN_ORDER = 0.8  # the share of such steps that costs nothing
_PER_REPEAT = 0.6  # what a step of zero takes off again
_LEAST_TIMES = 4
_ONE_IN = 3  # a direction counts if one in so many times has a neighbour that way
_NO_TIME = re.compile(r"\d\d?\.[6-9]\d")  # looks like a time, but has more than 59 minutes


def pages_by_the_hour(document: Document, entity: Entity) -> dict[int, RenderedPage]:
    """Return the pages that have a row of minutes for each hour, rewritten with whole times, by their index."""
    if not any(attribute.clock == "hour" for attribute in entity.attributes):
        return {}
    rewritten = {}
    for index, page in enumerate(document.pages):
        if may_have_hour_rows(page) and (with_times := with_whole_times(document.typeset(index))):
            rewritten[index] = with_times
    return rewritten


def _orderliness(reader: MappingReader, reading: Reading, hour: int, minute: int) -> float:
    """Return a share that is 1 if the times follow each other closely along the lines or down the columns.

    Prices and years do not. `hour` and `minute` are the positions of those attributes in `reading.slots`.
    """

    def values(index: int) -> list[int]:
        chunks = reader.contents.chunks(reading.slots[index].attribute).each
        return [chunks[chunk].value for chunk in reading.chunks[index].tolist()]

    times, rows, shares = 60 * np.array(values(hour)) + values(minute), reading.rows(hour), [0.0]
    for relation in ("before", "sameColumn"):
        # For each time, the index of the nearest time to its left, or above it. No chunk is shared.
        before = RELATIONS[relation].find(rows, rows, False).chunk
        has_neighbour = (before != NOBODY) & (before != np.arange(len(rows)))
        if _ONE_IN * has_neighbour.sum() >= len(rows) >= _LEAST_TIMES:
            steps = (times - times[before])[has_neighbour]
            in_order = max((sign * steps % _HALF_A_DAY <= _LONGEST_STEP).mean() for sign in (1, -1))
            shares.append(float(in_order - _PER_REPEAT * (steps == 0).mean()))
    return min(1, max(shares) / _USUALLY_IN_ORDER)


def _share_of_times(reader: MappingReader, hours: Table) -> float:
    """Return the share of times among the figures in their columns: 4.25 is no time over 4.75."""
    pages = (reader.contents.document.pages[index] for index in np.unique(hours["page"]))
    boxes = np.array(
        [(*word.box, word.style.size) for page in pages for word in page.words if _NO_TIME.fullmatch(word.text)]
    )
    if not len(boxes):
        return 1.0
    others = Table(dict(zip(("left", "top", "right", "bottom", "size"), boxes.T, strict=True)))
    return float(len(hours) / (len(hours) + is_aligned(others, hours, least=2).sum()))


def likeness_to_a_timetable(reader: MappingReader, reading: Reading) -> float | None:
    """Return from 0 to 1 how much the records' times look like departures, or None if the records have no time."""
    parts = {reading.slots[index].attribute.clock: index for index in reading.core}
    if "hour" not in parts or "minute" not in parts:
        return None
    order = _orderliness(reader, reading, parts["hour"], parts["minute"])
    return order * _share_of_times(reader, reading.rows(parts["hour"]))
