"""Spatial relations. Each gives every chunk at most one partner, found by a search in sorted arrays."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fastwrap._pdf import Strips
from fastwrap.layout.measures import Indices, Lengths, Mask, Table, median

NOBODY = -1

# In em.
_MOST_GAP_BESIDE = 0.9
_LEAST_GAP_BELOW, _MOST_GAP_BELOW, _MOST_GAP_TO_A_LINE = -0.5, 0.8, 2.2
_OVERHANG = 0.35  # by which a partner may reach back past the chunk


class Partners(NamedTuple):
    chunk: Indices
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
    found = Partners(np.empty(len(em), np.int64), np.empty(len(em)))
    strips.seek(probes, start, em, *gaps, takes_last, *found)
    return found


def _partners(index: Indices, gap: Lengths, is_valid: Mask) -> Partners:
    is_valid = is_valid & np.isfinite(gap)
    return Partners(np.where(is_valid, index, NOBODY), np.where(is_valid, gap, np.inf))


def _in_line(sign: int, *, reach: float = np.inf, takes_last: bool = False) -> Callable[[Table, Table, bool], Partners]:
    """To the right for the sign 1, and to the left for -1."""
    own, other = ("tail", "head") if sign > 0 else ("head", "tail")

    def find(chunks: Table, others: Table, is_shared: bool) -> Partners:
        margin, em = 0.12 * others["size"], chunks["size"]
        strips = Strips(others["top"] + margin, others["bottom"] - margin, sign * others[f"{other}_x"], median(em) / 8)
        levels = [chunks[f"{own}_y"]]
        if reach == np.inf:
            levels += [chunks[f"{other}_y"], (chunks["head_y"] + chunks["tail_y"]) / 2]
            # Cells of one and two lines are half a line apart, and a row's head may stand beside its first line only.
            levels += [levels[0] + shift * em for shift in (-0.55, 0.55, *(-1.2, -1.8) * is_shared)]
        probes = [(y, 1e6 * index) for index, y in enumerate(levels)]
        return _sought(strips, probes, sign * chunks[f"{own}_x"], em, (-_OVERHANG, reach), takes_last=takes_last)

    return find


def _in_column(sign: int, *, reach: float = np.inf) -> Callable[[Table, Table, bool], Partners]:
    """Downward for the sign 1, and upward for -1."""
    own, other = ("bottom", "top") if sign > 0 else ("top", "bottom")

    def find(chunks: Table, others: Table, _is_shared: bool) -> Partners:
        em, left, right = chunks["size"], chunks["left"], chunks["right"]
        strips = Strips(others["left"], others["right"], sign * others[other], median(em) / 3)
        middle = (left + right) / 2
        points = [middle, np.minimum(left + 0.3 * em, middle), np.maximum(right - 0.3 * em, middle)]
        # Far off, a head may be set left over numbers that are set right. Nearby, a line may be indented.
        points += [left - em, right + em, left - 2.5 * em] if reach == np.inf else [np.minimum(left + 3 * em, middle)]
        handicaps = [0, 1.5, 1.6, 3, 3.1, 4] if reach == np.inf else [0.01, 0, 0.02, 0.03]
        return _sought(strips, zip(points, handicaps, strict=True), sign * chunks[own], em, (_LEAST_GAP_BELOW, reach))

    return find


def _in_order(sign: int, *, reach: float = np.inf) -> Callable[[Table, Table, bool], Partners]:
    """The first chunk of the nearest line, wherever it is across the page."""
    own, other = ("bottom", "top") if sign > 0 else ("top", "bottom")

    def find(chunks: Table, others: Table, _is_shared: bool) -> Partners:
        em, position = chunks["size"], np.round(sign * others[other])
        order = np.lexsort((others["left"], position))
        at = np.searchsorted(position[order], sign * chunks[own] + _LEAST_GAP_BELOW * em)
        index = order[np.minimum(at, len(order) - 1)]
        gap = (position[index] - sign * chunks[own]) / em
        return _partners(index, gap, (at < len(order)) & (gap <= reach))

    return find


def _same_line(chunks: Table, others: Table, is_shared: bool) -> Partners:
    left, right = (_in_line(sign)(chunks, others, is_shared) for sign in (-1, 1))
    return Partners(np.where(left.gap <= right.gap, left.chunk, right.chunk), np.minimum(left.gap, right.gap))


def heads_over(chunks: Table, heads: Table) -> Mask:
    """Whether one of the heads is over each chunk, and not just near its column."""
    found = _in_column(-1)(chunks, heads, False).chunk
    reach = 0.5 * chunks["size"]
    is_over: Mask = (heads["left"][found] < chunks["right"] + reach) & (chunks["left"] - reach < heads["right"][found])
    is_over &= found != NOBODY
    return is_over


def _column_heading(chunks: Table, headings: Table, is_shared: bool) -> Partners:
    """A section ends at the next heading under its own, even if that one is too short to reach over the chunk."""
    found = _in_column(-1)(chunks, headings, is_shared)
    following = _in_column(1)(headings, headings, is_shared).chunk[found.chunk]
    has_ended = (following != NOBODY) & (headings["bottom"][following] <= chunks["top"])
    return _partners(*found, ~has_ended)


next_in_column = _in_column(1, reach=_MOST_GAP_TO_A_LINE)


class Relation(NamedTuple):
    phrase: str  # between the partner and the chunk
    find: Callable[[Table, Table, bool], Partners]  # the last argument says whether chunks may share a partner
    kind: str  # adjacent, row, column or section
    comes_first: bool  # the partner does, in reading order
    closeness: float  # how strongly it suggests that two things belong together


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
    "heading": Relation("the last heading before", _in_order(-1), "section", True, 0.45),
    "columnHeading": Relation("the last heading in the column of", _column_heading, "section", True, 0.44),
}
