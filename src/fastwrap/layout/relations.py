"""Defines the spatial relations that a mapping can use, such as "just right of" or "the last heading before".

A relation's `find` takes two tables of chunks (bits of text with their boxes, see chunks.py). For each chunk of the
first, it gives at most one partner in the second. Most relations send out probes: rays along a row or a column, each
with a handicap that is added to the distance of what it hits. A chunk's head is its start, and its tail is its end.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fastwrap._pdf import Strips
from fastwrap.layout.boxes import OUTSIDE_TABLES
from fastwrap.layout.measures import Indices, Lengths, Mask, Table, median

NOBODY = -1  # in place of a chunk's index

# In em, the chunk's font size.
_MOST_GAP_BESIDE = 0.9
_LEAST_GAP_BELOW, _MOST_GAP_BELOW, _MOST_GAP_TO_A_LINE = -0.5, 0.8, 2.2
_OVERHANG = 0.35  # by which a partner may reach back past the chunk
_TRIM = 0.12  # off a partner's top and bottom, so that a probe does not graze the next line
_HALF_A_LINE = 0.55  # cells of one and of two lines are this far apart
_LINES_ABOVE = (-1.2, -1.8)  # a row's head may stand beside the row's first line only
_ROW_HANDICAP = 1e6  # so large that a probe along a row counts only if the earlier ones hit nothing
_INSET = 0.3  # of the probes at a chunk's left and right edges
_FAR_LEFT = 2.5  # a head may be set left over numbers that are set right
_INDENT = 3  # the next line may be indented
_FAR_HANDICAPS = (0, 1.5, 1.6, 3, 3.1, 4)  # for the middle, left edge, right edge, left of, right of and far left
_NEAR_HANDICAPS = (0.01, 0, 0.02, 0.03)  # for the middle, left edge, right edge and indent
_HEAD_REACH = 0.5  # by which a column's head may miss a chunk
_STRIPS_ALONG_ROWS, _STRIPS_ALONG_COLUMNS = 8, 3  # for each em; a probe hits whatever crosses its strip


class Partners(NamedTuple):
    chunk: Indices  # for each chunk, its partner's index, or NOBODY
    gap: Lengths  # in em; infinite if there is none


def _sought(
    strips: Strips,
    probes: Iterable[tuple[Lengths, float]],
    start: Lengths,
    em: Lengths,
    gaps: tuple[float, float],
    *,
    takes_last: bool = False,
) -> Partners:
    """Return each chunk's nearest partner along the probes. `gaps` are the least and the most distance, in em."""
    found = Partners(np.empty(len(em), np.int64), np.empty(len(em)))
    strips.seek(probes, start, em, *gaps, takes_last, *found)
    return found


def _partners(index: Indices, gap: Lengths, is_valid: Mask) -> Partners:
    is_valid = is_valid & np.isfinite(gap)
    return Partners(np.where(is_valid, index, NOBODY), np.where(is_valid, gap, np.inf))


def _in_line(sign: int, *, reach: float = np.inf, takes_last: bool = False) -> Callable[[Table, Table, bool], Partners]:
    """Return a `find` that looks along the row: to the right for the sign 1, and to the left for -1."""
    near_end, partner_end = ("tail", "head") if sign > 0 else ("head", "tail")

    def find(chunks: Table, others: Table, is_shared: bool) -> Partners:
        margin, em = _TRIM * others["size"], chunks["size"]
        strips = Strips(
            others["top"] + margin,
            others["bottom"] - margin,
            sign * others[f"{partner_end}_x"],
            median(em) / _STRIPS_ALONG_ROWS,
        )
        levels = [chunks[f"{near_end}_y"]]
        if reach == np.inf:
            levels += [chunks[f"{partner_end}_y"], (chunks["head_y"] + chunks["tail_y"]) / 2]
            shifts = [-_HALF_A_LINE, _HALF_A_LINE]
            if is_shared:
                shifts += _LINES_ABOVE
            levels += [levels[0] + shift * em for shift in shifts]
        probes = [(y, _ROW_HANDICAP * index) for index, y in enumerate(levels)]
        return _sought(strips, probes, sign * chunks[f"{near_end}_x"], em, (-_OVERHANG, reach), takes_last=takes_last)

    return find


def _in_column(sign: int, *, reach: float = np.inf) -> Callable[[Table, Table, bool], Partners]:
    """Return a `find` that looks along the column: downward for the sign 1, and upward for -1."""
    edge, partner_edge = ("bottom", "top") if sign > 0 else ("top", "bottom")

    def find(chunks: Table, others: Table, _is_shared: bool) -> Partners:
        em, left, right = chunks["size"], chunks["left"], chunks["right"]
        strips = Strips(
            others["left"], others["right"], sign * others[partner_edge], median(em) / _STRIPS_ALONG_COLUMNS
        )
        middle = (left + right) / 2
        points = [middle, np.minimum(left + _INSET * em, middle), np.maximum(right - _INSET * em, middle)]
        if reach == np.inf:
            points += [left - em, right + em, left - _FAR_LEFT * em]
        else:
            points.append(np.minimum(left + _INDENT * em, middle))
        probes = zip(points, _FAR_HANDICAPS if reach == np.inf else _NEAR_HANDICAPS, strict=True)
        return _sought(strips, probes, sign * chunks[edge], em, (_LEAST_GAP_BELOW, reach))

    return find


def _in_order(sign: int, *, reach: float = np.inf) -> Callable[[Table, Table, bool], Partners]:
    """Return a `find` for the leftmost chunk of the nearest line: below for the sign 1, and above for -1."""
    edge, partner_edge = ("bottom", "top") if sign > 0 else ("top", "bottom")

    def find(chunks: Table, others: Table, _is_shared: bool) -> Partners:
        em, position = chunks["size"], np.round(sign * others[partner_edge])
        order = np.lexsort((others["left"], position))
        rank = np.searchsorted(position[order], sign * chunks[edge] + _LEAST_GAP_BELOW * em)
        index = order[np.minimum(rank, len(order) - 1)]
        gap = (position[index] - sign * chunks[edge]) / em
        return _partners(index, gap, (rank < len(order)) & (gap <= reach))

    return find


def _in_table(sign: int, *, along_row: bool) -> Callable[[Table, Table, bool], Partners]:
    """Return a `find` that looks along a table's row or column: right or down for the sign 1, and back for -1.

    A merged cell is in each of its rows and columns, wherever its text stands.
    """
    first, last = ("first_row", "last_row") if along_row else ("first_column", "last_column")
    sides = ("right", "left") if along_row else ("bottom", "top")
    edge, partner_edge = sides[::sign]

    def find(chunks: Table, others: Table, _is_shared: bool) -> Partners:
        strips = Strips(others[first] + 0.1, others[last] + 0.9, sign * others[partner_edge], 1)
        found = _sought(strips, [(chunks[first] + 0.5, 0)], sign * chunks[edge], chunks["size"], (0, np.inf))
        return _partners(*found, chunks[first] != OUTSIDE_TABLES.first_row)

    return find


def _same_line(chunks: Table, others: Table, is_shared: bool) -> Partners:
    left, right = (_in_line(sign)(chunks, others, is_shared) for sign in (-1, 1))
    return Partners(np.where(left.gap <= right.gap, left.chunk, right.chunk), np.minimum(left.gap, right.gap))


def heads_over(chunks: Table, heads: Table) -> Mask:
    """Return for each chunk whether one of the heads is over it, and not just near its column."""
    found = _in_column(-1)(chunks, heads, False).chunk
    reach = _HEAD_REACH * chunks["size"]
    is_over: Mask = (heads["left"][found] < chunks["right"] + reach) & (chunks["left"] - reach < heads["right"][found])
    is_over &= found != NOBODY
    return is_over


def _column_heading(chunks: Table, headings: Table, is_shared: bool) -> Partners:
    """Find the nearest heading above each chunk in its column.

    A section ends at the next heading under its own, even if that heading is too short to reach over the chunk.
    """
    found = _in_column(-1)(chunks, headings, is_shared)
    following = _in_column(1)(headings, headings, is_shared).chunk[found.chunk]
    has_ended = (following != NOBODY) & (headings["bottom"][following] <= chunks["top"])
    return _partners(*found, ~has_ended)


next_in_column = _in_column(1, reach=_MOST_GAP_TO_A_LINE)


class Relation(NamedTuple):
    phrase: str  # completes "the partner is ... the chunk"
    find: Callable[[Table, Table, bool], Partners]  # the last argument says whether chunks may share a partner
    kind: str  # adjacent, row, column or section
    comes_first: bool  # whether the partner is before the chunk in reading order
    closeness: float  # how strongly it suggests that two things belong together
    is_in_table: bool = False  # it follows a table's cells, so the two chunks need not be level


RELATIONS = {
    "onRight": Relation("just right of", _in_line(1, reach=_MOST_GAP_BESIDE), "adjacent", False, 1.0),
    "onLeft": Relation("just left of", _in_line(-1, reach=_MOST_GAP_BESIDE), "adjacent", True, 1.0),
    "below": Relation("just below", _in_column(1, reach=_MOST_GAP_BELOW), "adjacent", False, 0.97),
    "above": Relation("just above", _in_column(-1, reach=_MOST_GAP_BELOW), "adjacent", True, 0.97),
    "before": Relation("the nearest on the left in the line of", _in_line(-1), "row", True, 0.85),
    "after": Relation("the nearest on the right in the line of", _in_line(1), "row", False, 0.84),
    "lineStart": Relation("the first in the line of", _in_line(-1, takes_last=True), "row", True, 0.84),
    "lineEnd": Relation("the last in the line of", _in_line(1, takes_last=True), "row", False, 0.8),
    "sameLine": Relation("the nearest on either side of", _same_line, "row", True, 0.7),
    "lineBelow": Relation("in the line below", _in_order(1, reach=_MOST_GAP_TO_A_LINE), "adjacent", False, 0.75),
    "lineAbove": Relation("in the line above", _in_order(-1, reach=_MOST_GAP_TO_A_LINE), "adjacent", True, 0.75),
    "sameColumn": Relation("the nearest above in the column of", _in_column(-1), "column", True, 0.8),
    "furtherDown": Relation("the nearest below in the column of", _in_column(1), "column", False, 0.8),
    "rowLeft": Relation("on the left in the table row of", _in_table(-1, along_row=True), "row", True, 0.83, True),
    "rowRight": Relation("on the right in the table row of", _in_table(1, along_row=True), "row", False, 0.82, True),
    "columnAbove": Relation("above in the table column of", _in_table(-1, along_row=False), "column", True, 0.78, True),
    "heading": Relation("the last heading before", _in_order(-1), "section", True, 0.45),
    "columnHeading": Relation("the last heading in the column of", _column_heading, "section", True, 0.44),
}
