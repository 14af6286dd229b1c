"""Gathers the rows under each header of the model's labels, on all pages of a document.

The table finder gives grids (see grids.py). A table here is a grid that starts with such a header, together with the
later grids that continue it, after a heading, a note or a page break. A figure is a number, date or code, and an em is
the font size. A `Line` is some words in reading order, and a `Piece` is such words with their box and style.
"""

from collections.abc import Sequence
from itertools import groupby
from math import inf
from operator import itemgetter
from statistics import fmean, median
from typing import NamedTuple

from fastwrap.analysis.text import label_key
from fastwrap.layout.boxes import Word
from fastwrap.layout.contents import Document
from fastwrap.layout.grids import Cell, Grid, grids_on
from fastwrap.layout.headers import Header
from fastwrap.layout.lines import Line, joined
from fastwrap.layout.pieces import Piece, Typeset, is_figure, piece_of

_MOSTLY = 0.7  # the share of figures that makes a column one of figures
_LONGEST_MARK = 4  # characters, as in "n.a.", that may stand in a column of figures
_ALIGNED, _SAME_SIZE = 0.5, 0.2  # em
_WIDEST_BREAK = 7.0  # em of blank space inside a table
_MOST_LINES_BETWEEN = 14  # two parts of a table on one page, as in a note under an item of an invoice
_MOST_LINES_ABOVE, _MOST_LINES_BELOW = 8, 4  # a table on the page where it goes on, and on the page that it leaves
_MOST_COMPARED = 12  # cells of a column with which a later cell is compared


class Row(NamedTuple):
    page: int
    cells: dict[int, Line]  # by column, from the left. A cell over several rows is in each of them.


Extent = tuple[float, float]  # left and right
Placed = tuple[int, Cell]  # a cell of a grid, after its column in the table


def _column_of(cell: Cell, candidates: Sequence[int], extents: Sequence[Extent]) -> int:
    """A text that reaches over several columns belongs to the first, and a figure to the one that it fills most."""
    left, _, right, _ = cell.box
    overlaps = {index: min(right, extents[index][1]) - max(left, extents[index][0]) for index in candidates}
    met = [index for index, overlap in overlaps.items() if overlap > 0]
    if len(met) == 1 or (met and not is_figure(piece_of(cell.words).text)):
        return met[0]
    return max(overlaps, key=overlaps.__getitem__)


def _by_rows(placed: Sequence[Placed]) -> dict[int, list[Placed]]:
    return {number: list(row) for number, row in groupby(placed, key=lambda pair: pair[1].rows.start)}


class Column:
    def __init__(self) -> None:
        self.head: list[Piece] = []
        self.cells: list[Piece] = []

    @property
    def name(self) -> str:
        return "".join(label_key(piece.text) for piece in self.head)

    def extent(self) -> Extent:
        """Return the left and the right edge of its head and its last cells. An empty column lies nowhere."""
        pieces = self.cells[-_MOST_COMPARED:] + self.head
        return min((piece.left for piece in pieces), default=inf), max((piece.right for piece in pieces), default=-inf)

    def holds_figures(self) -> bool:
        """Return whether most cells are figures, or marks such as "x"; an empty column holds none."""
        texts = [piece.text for piece in self.cells[:_MOST_COMPARED]]
        return bool(texts) and fmean(is_figure(text) or len(text) <= 2 for text in texts) >= _MOSTLY

    def is_in_line_with(self, piece: Piece) -> bool:
        """Return whether a piece is aligned with a cell of its size, or with the head of a column that is empty."""
        return any(
            piece.is_aligned_with(other.left, other.right, _ALIGNED)
            and abs(other.style.size - piece.style.size) < _SAME_SIZE * piece.style.size
            for other in self.cells[-_MOST_COMPARED:] or self.head
        )


def _are_words(piece: Piece) -> bool:
    return len(piece.text) > _LONGEST_MARK and not is_figure(piece.text)


class Table:
    """Holds the columns and the rows under one header, or under several that stand side by side."""

    def __init__(self, grid: Grid, page: int, headers: Sequence[Header]):
        self.headers, self.rows = headers, list[Row]()
        self.columns = [Column() for _ in range(max(cell.columns.stop for cell in grid.header + grid.body))]
        self._head_cells = grid.header
        for cell in grid.header:
            if len(cell.columns) == 1:
                self.columns[cell.columns.start].head.append(piece_of(cell.words))
        self.first_page = page
        self.page, self.box = page, grid.box  # of its last part
        self.has_ended = False
        extents = [(inf, -inf)] * len(self.columns)
        for cell in (cell for cell in grid.header + grid.body if len(cell.columns) == 1):
            left, right = extents[cell.columns.start]
            extents[cell.columns.start] = min(left, cell.box[0]), max(right, cell.box[2])
        self._add_rows(page, [(_column_of(cell, cell.columns, extents), cell) for cell in grid.body])

    @property
    def head_words(self) -> list[Word]:
        return [word for cell in self._head_cells for word in cell.words]

    def columns_under(self, label: Piece) -> range:
        """Return the columns of the lowest cell of the header that has a word of this label."""
        boxes = {word.box for word in label.words}
        holders = [cell for cell in self._head_cells if any(word.box in boxes for word in cell.words)]
        return holders[-1].columns if holders else range(0)

    def _is_another_header(self, pieces: dict[int, Piece]) -> bool:
        """Return whether a row has words where the table has figures, no figures of its own, and stands out.

        An item that is "sold out" in several columns has the font and the spacing of the other items.
        """
        if any(is_figure(piece.text) for piece in pieces.values()):
            return False
        if sum(_are_words(piece) and self.columns[index].holds_figures() for index, piece in pieces.items()) < 2:
            return False
        index, first = next(iter(pieces.items()))
        above = self.columns[index].cells[-2:]
        if len(above) < 2 or first.style.font != above[1].style.font:
            return True
        return first.top - above[1].bottom > above[1].top - above[0].bottom + _ALIGNED * first.style.size

    def _add_rows(self, page: int, placed: Sequence[Placed]) -> None:
        tall: list[Placed] = []  # the cells that reach down into this row
        for number, starting in _by_rows(placed).items():
            pieces = {column: piece_of(cell.words) for column, cell in starting}
            if self._is_another_header(pieces):
                self.has_ended = True
                return
            tall = [(column, cell) for column, cell in tall if number in cell.rows]
            cells: dict[int, Line] = {}
            for column, cell in sorted(tall + starting, key=itemgetter(0)):
                cells[column] = joined([cells[column], cell.words]) if column in cells else cell.words
            self.rows.append(Row(page, cells))
            for column, cell in starting:
                piece = piece_of(cell.words)
                if len(cells) > 1 and len(cell.columns) == 1:
                    self.columns[column].cells.append(piece)
                # A figure in the first column names its rows, as a year does. Any other must count only once.
                if column == 0 or not is_figure(piece.text):
                    tall.append((column, cell))

    def _fits(self, row: Sequence[Placed]) -> bool:
        """Return whether a row is at least half as full as the others, is in line with them, and has their figures."""
        pieces = {self.columns[index]: piece_of(cell.words) for index, cell in row}
        usual_count = median(len(other.cells) for other in self.rows[-_MOST_COMPARED:]) if self.rows else 0
        if len(pieces) < max(len(row), usual_count / 2):
            return False
        values = (pair for pair in pieces.items() if pair[0] is not self.columns[0])
        if any(column.holds_figures() and _are_words(piece) for column, piece in values):
            return False
        return fmean(column.is_in_line_with(piece) for column, piece in pieces.items()) > 0.5

    def _is_continued_by(self, placed: Sequence[Placed]) -> bool:
        """Return whether the first of some rows fits the table, or else most of the next do."""
        rows = [row for row in _by_rows(placed).values() if len(row) > 1][:_MOST_COMPARED]
        return bool(rows) and (self._fits(rows[0]) or fmean(map(self._fits, rows)) > _MOSTLY)

    def take(self, grid: Grid, page: int) -> bool:
        """Add a later grid's rows if they continue this table, and return whether they do."""
        extents = [column.extent() for column in self.columns]
        placed = [(_column_of(cell, range(len(extents)), extents), cell) for cell in grid.header + grid.body]
        if not self._is_continued_by(placed):
            return False
        self._add_rows(page, placed)
        self.page, self.box = page, grid.box
        return True


def _lines_between(typeset: Typeset, top: float, bottom: float) -> list[Piece]:
    """Return the first piece of each line between two heights."""
    return [row[0] for row in typeset.rows if top < row[0].middle < bottom]


def _is_near(table: Table, grid: Grid, typeset: Typeset) -> bool:
    """Return whether a grid is close enough after a table to be a part of it."""
    if table.page != typeset.index:
        return len(_lines_between(typeset, 0, grid.box[1])) <= _MOST_LINES_ABOVE
    between = _lines_between(typeset, table.box[3], grid.box[1])
    bottoms, tops = [table.box[3], *(line.bottom for line in between)], [*(line.top for line in between), grid.box[1]]
    size = median(cell.words[0].style.size for cell in grid.header + grid.body)
    widest_gap = max(top - bottom for bottom, top in zip(bottoms, tops, strict=True))
    return len(between) <= _MOST_LINES_BETWEEN and widest_gap < _WIDEST_BREAK * size


def tables_in(document: Document, headers: dict[int, list[Header]]) -> list[Table]:
    """Return the table under each of the headers, which are given by page."""
    tables: list[Table] = []
    for index, page in enumerate(document.pages):
        on_page = headers.get(index, [])
        last = tables[-1] if tables else None
        if last and not last.has_ended:
            below = _lines_between(document.typeset(last.page), last.box[3], inf)
            last.has_ended = last.page < index - 1 or len(below) > _MOST_LINES_BELOW
        if not on_page and (last is None or last.has_ended):
            continue
        for grid in grids_on(page, on_page):
            head_words = {word.box for cell in grid.header for word in cell.words}
            own = [header for header in on_page if header.heads[0].words[-1].box in head_words]
            if last and not (own or last.has_ended) and grid.box[0] < last.box[2] and last.box[0] < grid.box[2]:
                if _is_near(last, grid, document.typeset(index)) and last.take(grid, index):
                    continue
                # What does not fit ends the table, unless it may be a running footer or header.
                last.has_ended = last.page == index and bool(_lines_between(document.typeset(index), grid.box[3], inf))
            if own:
                last = Table(grid, index, own)
                tables.append(last)
    return tables
