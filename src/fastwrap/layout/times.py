"""What is known of times of day: that those of a timetable are in order."""

import numpy as np

from fastwrap.layout.readings import Reader, Reading
from fastwrap.layout.relations import NOBODY, RELATIONS

_LONGEST_STEP, _HALF_A_DAY = 180, 720  # minutes
_USUALLY_IN_ORDER = 0.8
_PER_DISORDER = 6


def orderliness(reader: Reader, reading: Reading) -> float:
    """From 0 to 1. Times follow each other closely along the lines or down the columns, and prices do not."""
    parts = {slot.attribute.clock: at for at, slot in enumerate(reading.slots) if slot.attribute.is_required or not at}
    if "hour" not in parts or "minute" not in parts:
        return 1.0
    hours, minutes = (
        np.array(
            [reader.contents.chunks(reading.slots[at].attribute).each[it].value for it in reading.chunks[at].tolist()]
        )
        for at in (parts["hour"], parts["minute"])
    )
    times, rows, shares = 60 * hours + minutes, reading.rows(parts["hour"]), [0.0]
    for relation in ("before", "sameColumn"):
        before = RELATIONS[relation].find(rows, rows, False).chunk
        has_one = (before != NOBODY) & (before != np.arange(len(rows)))
        if 3 * has_one.sum() >= len(rows):
            steps = (times - times[before])[has_one]
            shares += [float((sign * steps % _HALF_A_DAY <= _LONGEST_STEP).mean()) for sign in (1, -1)]
    return 1.0 if len(shares) == 1 else float(min(1, max(shares) / _USUALLY_IN_ORDER) ** _PER_DISORDER)
