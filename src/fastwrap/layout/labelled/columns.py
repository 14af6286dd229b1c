"""Puts the pieces of a table's lines into columns, by the ruling lines and by what stands under what.

A piece is a part of a line between wide gaps, and a figure is a number, date or code (see pieces.py). A piece goes to
the head that it stands under, or else to a column whose pieces it overlaps. The stray pieces that remain are stacked,
and each stack joins a neighbouring column or becomes a new one.
"""

from collections.abc import Iterable, Sequence
from math import inf
from statistics import fmean

from fastwrap.layout.labelled.bodies import Body
from fastwrap.layout.labelled.headers import Head
from fastwrap.layout.pieces import Piece, Typeset, is_figure

_MOSTLY = 0.7  # the share of figures that makes a column one of figures
_SIGNS = ("$", "€", "£", "¥", "-$", "($")  # an accountant sets them at the cell's left edge

Placed = tuple[int, Piece]  # with the number of its line


class Column:
    def __init__(self, head: Head):
        self.head = head
        self.left, self.right = inf, -inf  # of its pieces
        self.cells: dict[int, list[Piece]] = {}  # by line

    def add(self, placed: Iterable[Placed]) -> None:
        for line, piece in placed:
            self.cells[line] = sorted([*self.cells.get(line, ()), piece], key=lambda piece: piece.left)
            self.left, self.right = min(self.left, piece.left), max(self.right, piece.right)

    def text_at(self, line: int) -> str:
        return " ".join(piece.text for piece in self.cells[line])

    def holds_figures(self) -> bool:
        """Return whether most cells are figures, or marks such as "x" and "n.a."; an empty column holds none."""
        texts = [*map(self.text_at, self.cells)]
        return bool(texts) and fmean(is_figure(text) or len(text) <= 2 or text == "n.a." for text in texts) >= _MOSTLY


def _between_rules(typeset: Typeset, body: Body) -> list[Head]:
    """Return the heads, with each that has a ruled cell to itself made as wide as that cell."""
    y, heads = body.lines[0].pieces[0].middle, body.header.heads
    upright = [
        (left + right) / 2
        for left, top, right, bottom in typeset.page.rules
        if top < y < bottom and bottom - top > right - left
    ]
    cells = []
    for head in heads:
        middle = (head.left + head.right) / 2
        left = max((x for x in upright if x < middle), default=-inf)
        right = min((x for x in upright if x > middle), default=inf)
        cells.append((left, right))
    widened = []
    for head, (left, right) in zip(heads, cells, strict=True):
        if cells.count((left, right)) == 1:
            head = head._replace(left=left if left > -inf else head.left, right=right if right < inf else head.right)
        widened.append(head)
    return widened


def _stacks(placed: Sequence[Placed]) -> list[Column]:
    """Group the pieces that stand under each other into columns with no head."""
    stacks: list[Column] = []
    for line, piece in sorted(placed, key=lambda pair: pair[1].left):
        if not stacks or piece.left > stacks[-1].right:
            stacks.append(Column(Head(piece.left, piece.right, is_written=False)))
        stacks[-1].add([(line, piece)])
    return stacks


def _owner_of(stack: Column, columns: Sequence[Column]) -> Column | None:
    """Return the neighbouring column that a stack under no head belongs to, or None.

    Currency signs go to the right. Figures are set flush right, so their head is likelier on the left.
    """
    before = [column for column in columns if column.head.left < stack.left][-1:]
    after = [column for column in columns if column.head.left >= stack.left][:1]
    if all(stack.text_at(line) in _SIGNS for line in stack.cells):
        return next(iter(after + before), None)
    free = [
        column for column in before + after if not column.cells.keys() & stack.cells.keys() and column.head.is_written
    ]
    if len(free) == 2 and bool(free[0].cells) == bool(free[1].cells):
        gaps = stack.left - free[0].head.right, free[1].head.left - stack.right
        return free[0 if (stack.holds_figures() and not free[0].cells) or gaps[0] < gaps[1] else 1]
    return min(free, key=lambda column: len(column.cells), default=None)


def columns_of(typeset: Typeset, body: Body) -> list[Column]:
    """Return the table's columns from the left, filled with its pieces."""
    columns = [*map(Column, _between_rules(typeset, body))]
    waiting, stray = [], []
    for line, piece in ((index, piece) for index, row in enumerate(body.lines) for piece in row.pieces):
        met = [column for column in columns if piece.overlap(column.head.left, column.head.right) > 0]
        if piece.text in _SIGNS or not met:
            waiting.append((line, piece))
        elif is_figure(piece.text) or len(piece.words) == 1:
            max(met, key=lambda column: piece.overlap(column.head.left, column.head.right)).add([(line, piece)])
        else:
            starts_under = (column for column in met if piece.left + piece.style.size < column.head.right)
            next(starts_under, met[0]).add([(line, piece)])
    for line, piece in waiting:
        nearest = max(columns, key=lambda column: (piece.overlap(column.left, column.right) > 0, column.left))
        if piece.overlap(nearest.left, nearest.right) > 0:
            nearest.add([(line, piece)])
        else:
            stray.append((line, piece))
    for stack in sorted(_stacks(stray), key=lambda column: not column.holds_figures()):
        if owner := _owner_of(stack, columns):
            owner.add((line, piece) for line, pieces in stack.cells.items() for piece in pieces)
        else:
            columns = sorted([*columns, stack], key=lambda column: column.head.left)
    return columns
