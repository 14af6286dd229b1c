"""The lines under a header that belong to its table."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from fastwrap.layout.labelled.headers import Head, Header
from fastwrap.layout.pieces import Piece, Typeset, has_digit, is_figure, piece_of

# In em.
_LEADING, _BREAK, _END = 0.45, 1.6, 7.0
_MOST_BETWEEN = 3  # lines that are no rows, such as a heading
_MOST_ABOVE = 8  # lines on a later page, before the table goes on
_MOST_BELOW = 4  # lines after a table that may go on
_MOST_COMPARED = 12
_UNIT = re.compile(r"[(\[]\D*[)\]]|[$€£¥%]")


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
    """Into cells that are only a space apart. None if it is a text that runs across columns."""
    met = [head for head in heads if piece.overlap(head.left, head.right) > 0.3 * piece.style.size]
    if len(met) < 2:
        return [piece]
    parts = [(head, piece_of(own)) for head, own in groupby(piece.words, lambda word: _nearest(piece_of([word]), met))]
    for (_, before), (head, part) in pairwise(parts):
        are_figures = is_figure(before.words[-1].text) and is_figure(part.text)
        if not are_figures and not part.is_aligned_with(head.left, head.right, 0.08):
            return None
    return [part for _, part in parts]


def _cells(pieces: Sequence[Piece], heads: Sequence[Head]) -> list[Piece] | None:
    """A long text may reach under the next head, if that column has a value of its own beside it."""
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
    """Whether the cells stand under earlier ones of their kind."""
    earlier = [piece for line in lines[-_MOST_COMPARED:] for piece in line.pieces]
    fitting = 0
    for cell in cells if with_first else cells[1:]:
        above = [piece for piece in earlier if cell.is_aligned_with(piece.left, piece.right, 0.5)]
        has_words = not has_digit(cell.text) and len(cell.text) > 4
        if above and has_words and all(is_figure(piece.text) for piece in above):
            return False
        fitting += any(abs(piece.style.size - cell.style.size) < 0.2 * cell.style.size for piece in above)
    return fitting > (len(cells) - (not with_first)) / 2


class _Follower:
    def __init__(self, typeset: Typeset, header: Header, earlier: Body | None):
        self._typeset, self.header, self._earlier = typeset, header, earlier
        self.lines: list[BodyLine] = []
        self._waiting: list[list[Piece] | None] = []  # since the last row; None for a line that runs across columns
        self._ruled_lines, self._widest_gap = 0, 0.0

    @property
    def is_gridded(self) -> bool:
        return self._ruled_lines >= 2

    def _is_between_rules(self, piece: Piece) -> bool:
        rules, size = self._typeset.rules, piece.style.size
        middles = [(head.left + head.right) / 2 for head in self.header.heads]
        steps = (range(int(left), int(right), 90) for left, right in pairwise(middles))
        return any(rules.divide_across(x, min(x + 90, step.stop), piece.middle, size) for step in steps for x in step)

    def _add_unheaded(self, cells: Sequence[Piece]) -> None:
        """The first column often has no head."""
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
        """False once the table has ended."""
        is_starting = not self.lines
        if is_starting and not self._earlier and all(_UNIT.fullmatch(piece.text) for piece in pieces):
            return True
        if is_starting and gap > _LEADING:  # only a row's own upper lines are kept, and no running head
            self._waiting = [None] * len(self._waiting)
        is_ruled = self._is_between_rules(pieces[0])
        cells = _cells(pieces, self.header.heads) if is_ruled or not self.is_gridded else None
        is_apart = not is_starting and gap > max(_BREAK, 1.5 * self._widest_gap) and not self.is_gridded
        is_in_doubt = bool(self._earlier) if is_starting else is_apart or bool(self._waiting)
        if cells is None or (is_in_doubt and len(cells) == 1 and not is_ruled):
            self._waiting.append(cells)
            return len(self._waiting) <= (_MOST_ABOVE if is_starting and self._earlier else _MOST_BETWEEN)
        if is_in_doubt and len(cells) > 1:
            earlier = self._earlier.lines if is_starting and self._earlier else self.lines
            if not _resumes(cells, earlier, with_first=is_starting):
                self._waiting.append(None)
                return is_starting and len(self._waiting) <= _MOST_ABOVE
        kept = [each for each in self._waiting if each]
        for index, own in enumerate([*kept, cells]):
            self.lines.append(BodyLine(own, is_in_doubt and not index))
        if len(self.lines) <= 3 and self.header.heads[0].is_written:
            self._add_unheaded(cells)
        self._ruled_lines += is_ruled and self._ruled_lines == len(self.lines) - 1
        self._widest_gap, self._waiting = max(self._widest_gap, 0 if is_in_doubt else gap), []
        return True


def _rows_between(typeset: Typeset, header: Header, start: int, end: float) -> Iterator[list[Piece]]:
    for row in typeset.rows[start:]:
        if row[0].middle > end:
            return
        if pieces := [piece for piece in row if piece.overlap(header.left, header.right) > 0]:
            yield pieces


def body_under(typeset: Typeset, header: Header, end: float, earlier: Body | None = None) -> Body:
    """Down to `end` at most. With the `earlier` part of the table, it is sought from the top of the page."""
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
