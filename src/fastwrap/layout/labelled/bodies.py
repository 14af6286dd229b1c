"""Finds a table's body: the lines under its header that belong to the table.

A header has a head for each column (see headers.py). A piece is a part of a line between wide gaps, and a figure is a
number, date or code (see pieces.py). The lines are taken from the top until too many in a row do not fit the columns,
or a wide gap comes. A table is gridded if ruling lines divide the columns of its first two lines.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from fastwrap.analysis.text import has_digit
from fastwrap.layout.labelled.headers import Head, Header
from fastwrap.layout.pieces import Piece, Typeset, is_figure, piece_of

# Gaps above a line, in em.
_LEADING = 0.45  # the most between two lines of one row
_BREAK = 1.6  # beyond this, the line must show that it still belongs to the table
_OF_THE_WIDEST_GAP = 1.5  # a break is also this many times as wide as any gap so far
_END = 7.0  # beyond this, the table has ended

# Across the page, in em.
_LEAST_OVERLAP = 0.3  # for a piece to reach under a head
_EXACTLY_ALIGNED = 0.08  # for words inside a piece to be a cell of their own
_ALIGNED = 0.5
_SAME_SIZE = 0.2
_RULE_STEP = 90  # points; Rules.divide_across looks at no more than about 100 at once

# Numbers of lines.
_MOST_BETWEEN = 3  # that are no rows, such as a heading
_MOST_IN_A_NOTE = 14  # of text between two full rows, as under an item of an invoice
_MOST_ABOVE = 8  # on a later page, before the table goes on
_MOST_BELOW = 4  # after a table that may go on
_MOST_COMPARED = 12  # with a line after a break
_OPENING_LINES = 3  # in which a first column with no head may turn up

_LONGEST_MARK = 4  # characters, as in "n.a.", that may stand in a column of figures
_UNIT = re.compile(r"[(\[]\D*[)\]]|[$€£¥%]")  # such as "(kg)" under a head


class BodyLine(NamedTuple):
    pieces: list[Piece]
    is_after_break: bool


class Body(NamedTuple):
    header: Header
    lines: list[BodyLine]
    is_gridded: bool
    may_go_on: bool  # on the next page


def _nearest(piece: Piece, heads: Sequence[Head]) -> Head:
    return max(heads, key=lambda head: piece.overlap(head.left, head.right))


def _cut(piece: Piece, heads: Sequence[Head]) -> list[Piece] | None:
    """Split a piece into cells that are only a space apart. Return None if it is a text that runs across columns."""
    met = [head for head in heads if piece.overlap(head.left, head.right) > _LEAST_OVERLAP * piece.style.size]
    if len(met) < 2:
        return [piece]
    parts = [
        (head, piece_of(words)) for head, words in groupby(piece.words, lambda word: _nearest(piece_of([word]), met))
    ]
    for (_, before), (head, part) in pairwise(parts):
        are_figures = is_figure(before.words[-1].text) and is_figure(part.text)
        if not are_figures and not part.is_aligned_with(head.left, head.right, _EXACTLY_ALIGNED):
            return None
    return [part for _, part in parts]


def _cells(pieces: Sequence[Piece], heads: Sequence[Head]) -> list[Piece] | None:
    """Return a line's cells, or None if a text runs across columns.

    A long text may reach under the next head, if that column has a value of its own beside it.
    """
    cells = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        parts = _cut(piece, heads)
        if parts is None:
            met = [head for head in heads if piece.overlap(head.left, head.right) > 0]
            if len(met) > 2 or not following or following.overlap(met[-1].left, met[-1].right) <= 0:
                return None
        cells += parts or [piece]
    return cells


def _resumes(cells: Sequence[Piece], lines: Sequence[BodyLine], *, with_first: bool) -> bool:
    """Return whether most cells stand under earlier cells of their size, and no words stand under figures."""
    earlier = [piece for line in lines[-_MOST_COMPARED:] for piece in line.pieces]
    fitting = 0
    compared = cells if with_first else cells[1:]
    for cell in compared:
        above = [piece for piece in earlier if cell.is_aligned_with(piece.left, piece.right, _ALIGNED)]
        has_words = not has_digit(cell.text) and len(cell.text) > _LONGEST_MARK
        if above and has_words and all(is_figure(piece.text) for piece in above):
            return False
        fitting += any(abs(piece.style.size - cell.style.size) < _SAME_SIZE * cell.style.size for piece in above)
    return fitting > len(compared) / 2


class _Follower:
    """Collects a table's lines one by one. `earlier` is the table's part on the page before."""

    def __init__(self, typeset: Typeset, header: Header, earlier: Body | None):
        self._typeset, self.header, self._earlier = typeset, header, earlier
        self.lines: list[BodyLine] = []
        self._waiting: list[list[Piece] | None] = []  # since the last row; None for a line that runs across columns
        self._ruled_lines, self._widest_gap = 0, 0.0

    @property
    def is_gridded(self) -> bool:
        return self._ruled_lines >= 2

    def _is_between_rules(self, piece: Piece) -> bool:
        """Return whether a vertical ruling line runs between two of the heads at the piece's height."""
        rules, size = self._typeset.rules, piece.style.size
        middles = [int((head.left + head.right) / 2) for head in self.header.heads]
        for left, right in pairwise(middles):
            for x in range(left, right, _RULE_STEP):
                if rules.divide_across(x, min(x + _RULE_STEP, right), piece.middle, size):
                    return True
        return False

    def _add_unheaded(self, cells: Sequence[Piece]) -> None:
        """Add a head for the first cell if that is a text left of all heads. A first column often has no head."""
        first = self.header.heads[0]
        if (
            len(cells) > 1
            and cells[0].right < first.left
            and cells[1].left < first.right
            and not is_figure(cells[0].text)
        ):
            unheaded = Head(cells[0].left, cells[0].right, is_written=False)
            self.header = self.header._replace(heads=[unheaded, *self.header.heads])

    def take(self, pieces: list[Piece], gap: float) -> bool:
        """Consider the next line, which is `gap` em below the last, and return False once the table has ended."""
        is_starting = not self.lines
        if is_starting and not self._earlier and all(_UNIT.fullmatch(piece.text) for piece in pieces):
            return True
        if is_starting and gap > _LEADING:  # only a row's own upper lines are kept, and no running head
            self._waiting = [None] * len(self._waiting)
        is_ruled = self._is_between_rules(pieces[0])
        cells = _cells(pieces, self.header.heads) if is_ruled or not self.is_gridded else None
        is_apart = not is_starting and gap > max(_BREAK, _OF_THE_WIDEST_GAP * self._widest_gap) and not self.is_gridded
        is_in_doubt = bool(self._earlier) if is_starting else is_apart or bool(self._waiting)
        if cells is None or (is_in_doubt and len(cells) == 1 and not is_ruled):
            self._waiting.append(cells)
            return len(self._waiting) <= (
                _MOST_IN_A_NOTE if self.lines else _MOST_ABOVE if self._earlier else _MOST_BETWEEN
            )
        if self.lines and len(self._waiting) > _MOST_BETWEEN:
            if len(cells) < max(3, len(self.header.heads) - 1):
                return False
            self._waiting = [None]
        if is_in_doubt and len(cells) > 1:
            earlier = self._earlier.lines if is_starting and self._earlier else self.lines
            if not _resumes(cells, earlier, with_first=is_starting):
                self._waiting.append(None)
                return is_starting and len(self._waiting) <= _MOST_ABOVE
        self._append(cells, is_after_break=is_in_doubt, is_ruled=is_ruled)
        if not is_in_doubt:
            self._widest_gap = max(self._widest_gap, gap)
        return True

    def _append(self, cells: list[Piece], *, is_after_break: bool, is_ruled: bool) -> None:
        """Add a line to the table, after the waiting lines that fit its columns."""
        kept = [line for line in self._waiting if line]
        self._waiting = []
        for index, line in enumerate([*kept, cells]):
            self.lines.append(BodyLine(line, is_after_break and index == 0))
        if len(self.lines) <= _OPENING_LINES and self.header.heads[0].is_written:
            self._add_unheaded(cells)
        if is_ruled and self._ruled_lines == len(self.lines) - 1:
            self._ruled_lines += 1


def _rows_between(typeset: Typeset, header: Header, start: int, end: float) -> Iterator[list[Piece]]:
    for row in typeset.rows[start:]:
        if row[0].middle > end:
            return
        if pieces := [piece for piece in row if piece.overlap(header.left, header.right) > 0]:
            yield pieces


def body_under(typeset: Typeset, header: Header, end: float, earlier: Body | None = None) -> Body:
    """Return the body under a header, down to the height `end` at most.

    With the `earlier` part of the table from the page before, the body is sought from the top of the page.
    """
    follower, bottom = _Follower(typeset, header, earlier), header.place.bottom
    rows = [*_rows_between(typeset, header, 0 if earlier else header.row + 1, end)]
    for pieces in rows:
        gap = (min(piece.top for piece in pieces) - bottom) / pieces[0].style.size
        if (gap > _END and (follower.lines or not earlier)) or not follower.take(pieces, gap):
            break
        bottom = max(piece.bottom for piece in pieces)
    lines = follower.lines
    below = sum(row[0].top > lines[-1].pieces[0].middle for row in typeset.rows) if lines else _MOST_BELOW + 1
    return Body(follower.header, lines, follower.is_gridded, below <= _MOST_BELOW)
