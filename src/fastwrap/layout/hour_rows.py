"""Rewrites a timetable that has a row of minutes for each hour, so that every minute becomes a whole time.

The row "7 | 05 25 45" becomes "7:05 7:25 7:45", with each time in its minute's box. A grid is a run of such rows. A box
is (left, top, right, bottom), and an em is the font size.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fastwrap.layout.boxes import Box, RenderedPage, Word
from fastwrap.layout.pieces import Typeset

_HOUR = re.compile(r"[0-2]?[0-9]")
_MINUTE = re.compile(r"([0-5][0-9])\D?")
_TIME = re.compile(r"\d[:.h]?\d\d")
_LEAST_HOURS = 6  # in a grid
_LEAST_CONSECUTIVE = 0.7  # the share of a grid's rows whose hour is one more than the last
_LEAST_WORDS_PER_ROW = 1.8  # on average, the hour included
_LONGEST_PAUSE = 4  # hours from one row to the next
_WIDEST_ROW_GAP = 3  # em
_WIDEST_SPACE = 0.5  # em inside a time such as "7 05"

_Row = list[Word]  # its words that start with a digit


def _is_under(word: Word, other: Word) -> bool:
    return word.box[0] < other.box[2] and other.box[0] < word.box[2]


def _starts_an_hour(row: _Row) -> bool:
    """Return whether the row's first word is an hour. It is not if it is set like the next, and only a space away."""
    hour, *rest = row
    is_a_time = rest and rest[0].style == hour.style and rest[0].box[0] - hour.box[2] < _WIDEST_SPACE * hour.style.size
    return bool(_HOUR.fullmatch(hour.text)) and not is_a_time


def _grids(rows: Sequence[_Row]) -> Iterator[list[_Row]]:
    """Yield the grids, some of them empty. Minutes that go on in the next line join their hour's row."""
    grid: list[_Row] = []
    for row in rows:
        last = grid[-1] if grid else row
        are_minutes = all(_MINUTE.fullmatch(word.text) or word.text == row[0].text for word in row[1:])
        is_next = row[0].box[1] - last[-1].box[3] < _WIDEST_ROW_GAP * row[0].style.size
        if grid and is_next and row[0].box[0] > last[0].box[2] and all(_MINUTE.fullmatch(word.text) for word in row):
            last += row
        elif are_minutes and _starts_an_hour(row):
            if not (
                is_next
                and _is_under(row[0], last[0])
                and 0 < (int(row[0].text) - int(last[0].text)) % 24 <= _LONGEST_PAUSE
            ):
                yield grid
                grid = []
            grid.append([*row])
        else:
            yield grid
            grid = []
    yield grid


def _times(grid: Sequence[_Row]) -> Iterator[tuple[Box, str]]:
    """Yield each word's box with its new text: a time for a minute, and "" for an hour.

    The hours may be repeated in further columns, one for each kind of day.
    """
    # How often a row's hour is repeated at each place across the page, in em.
    repeats = Counter(
        round(word.box[2] / word.style.size) for hour, *rest in grid for word in rest if word.text == hour.text
    )
    for hour, *rest in grid:
        yield hour.box, ""
        for word in rest:
            near = sum(repeats[round(word.box[2] / word.style.size) + step] for step in (-1, 0, 1))
            is_hour = word.text == hour.text and 2 * near > len(grid)
            minute = None if is_hour else _MINUTE.fullmatch(word.text)
            yield word.box, f"{hour.text}:{minute[1]}" if minute else ""


def with_whole_times(typeset: Typeset) -> RenderedPage | None:
    """Return the rewritten page, or None if it has no grid. Other times are removed, as they are no departures."""
    figures = ([word for piece in row for word in piece.words if word.text[0].isdigit()] for row in typeset.rows)
    written: dict[Box, str] = {}
    for grid in _grids([*filter(None, figures)]):
        steps = sum((int(after[0].text) - int(before[0].text)) % 24 == 1 for before, after in pairwise(grid))
        is_hourly = steps >= max(_LEAST_HOURS - 1, _LEAST_CONSECUTIVE * len(grid))
        if is_hourly and sum(map(len, grid)) >= _LEAST_WORDS_PER_ROW * len(grid):
            written.update(_times(grid))
    others = (word for word in typeset.page.words if word.box in written or not _TIME.search(word.text))
    words = (word._replace(text=written.get(word.box, word.text)) for word in others)
    return typeset.page._replace(words=[word for word in words if word.text]) if written else None


def may_have_hour_rows(page: RenderedPage) -> bool:
    return len({word.text for word in page.words if _HOUR.fullmatch(word.text)}) >= _LEAST_HOURS
