"""Runs the table finder of `fastwrap.pdf` on a page's words, and returns each table as a grid of cells.

The finder is the one that turns a PDF into a page. Here it also reads rendered HTML, and it is told where the model's
labels form a header (see headers.py).
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fastwrap._pdf import Cell as FoundCell
from fastwrap._pdf import Drawings, Paragraph, Rules, Table, structure_of, upright_word
from fastwrap._pdf import Line as FoundLine
from fastwrap.base.scorer import Features
from fastwrap.layout.boxes import NO_BLOCK, Box, GridPlace, RenderedPage, Word, moved_down
from fastwrap.layout.headers import Header
from fastwrap.layout.lines import Line, joined, rows_by_place
from fastwrap.pdf.scorers import Judge

_NO_RULES = Rules(())


class Cell(NamedTuple):
    words: Line
    box: Box  # around its words
    rows: range
    columns: range


class Grid(NamedTuple):
    box: Box
    header: list[Cell]
    body: list[Cell]  # by rows, and from the left


class _InformedJudge(Judge):
    """Answers the finder's questions from the headers and the HTML source where they settle them."""

    def __init__(self, words: Sequence[Word], headers: Sequence[Header], *, takes_any: bool):
        self._words, self._headers, self._takes_any = words, headers, takes_any

    def is_prose(self, features: Features, paragraph: Paragraph, /) -> bool:
        is_in_a_column = any(header.has_column_for(paragraph.box) for header in self._headers)
        return not is_in_a_column and super().is_prose(features, paragraph)

    def continues_row(self, features: Features, row: list[FoundCell], line: FoundLine, /) -> bool:
        source_lines = {self._words[phrase.word_indices[0]].line for phrase in line.phrases}
        if NO_BLOCK not in source_lines:  # only a word of HTML knows its line in the source
            above = {self._words[cell.phrases[-1].word_indices[0]].line for cell in row}
            if source_lines & above:  # the browser has wrapped the text
                return True
        return super().continues_row(features, row, line)

    def is_table(self, features: Features, table: Table, /) -> bool:
        return self._takes_any or super().is_table(features, table)


def _cell(found: FoundCell, words: Sequence[Word]) -> Cell:
    members = tuple(words[index] for phrase in found.phrases for index in phrase.word_indices)
    if len(found.phrases) > 1:
        members = joined([part for row in rows_by_place(members, _NO_RULES) for part in row])
    return Cell(members, found.box, range(found.top, found.bottom + 1), range(found.first, found.last + 1))


def grids_on(page: RenderedPage, headers: Sequence[Header] | None = None) -> list[Grid]:
    """Return the page's tables from the top down.

    With `headers`, any lines with gaps are returned, even a single one, since they may continue a labelled table.
    """
    words = [word for word in page.words if not word.angle]
    given = []
    for before, word in pairwise([*words[:1], *words]):
        starts_cell = word.line != before.line or any(header.starts_column(word, before) for header in headers or ())
        given.append(upright_word(word.text, word.box, word.style, word.is_spaced, starts_cell))
    judge = _InformedJudge(words, headers or (), takes_any=headers is not None)
    heights = [(header.place.top, header.place.bottom) for header in headers or ()]
    tables, _ = structure_of(given, Drawings(page.rules), judge, heights, fewest_rows=2 if headers is None else 1)
    grids = []
    for table in tables:
        cells = [_cell(cell, words) for cell in table.cells]
        header = [cell for cell in cells if cell.rows.start < table.header_row_count]
        grids.append(Grid(table.box, header, cells[len(header) :]))
    return sorted(grids, key=lambda grid: grid.box[1])


def _in_each_row(cell: Cell, middles: dict[int, float]) -> list[Cell]:
    """Return a copy of a merged cell for each of its rows, moved to the height that `middles` gives for that row."""
    copies = []
    for row in (row for row in cell.rows if row in middles):
        shift = middles[row] - (cell.box[1] + cell.box[3]) / 2
        moved = (word._replace(box=moved_down(word.box, shift)) for word in cell.words)
        copies.append(Cell(tuple(moved), moved_down(cell.box, shift), range(row, row + 1), cell.columns))
    return copies or [cell]


def with_cells_marked(pages: Iterable[RenderedPage], *, repeats_merged: bool) -> Iterator[RenderedPage]:
    """Yield the pages with each word's `cell` set.

    With `repeats_merged`, a first column's cell that spans several rows is written in each, for each to use its text.
    """
    row_count = column_count = 0  # of the earlier tables
    for page in pages:
        marked: dict[Box, list[Word]] = {}  # what takes the place of the word in each box
        for grid in grids_on(page):
            middles = {cell.rows.start: (cell.box[1] + cell.box[3]) / 2 for cell in grid.body if len(cell.rows) == 1}
            for cell in grid.header + grid.body:
                is_repeated = repeats_merged and len(cell.rows) > 1 and cell.columns.start == 0
                for words, _, rows, columns in _in_each_row(cell, middles) if is_repeated else [cell]:
                    place = GridPlace(
                        row_count + rows[0], row_count + rows[-1], column_count + columns[0], column_count + columns[-1]
                    )
                    for original, word in zip(cell.words, words, strict=True):
                        marked.setdefault(original.box, []).append(word._replace(cell=place))
            row_count += max(cell.rows.stop for cell in grid.header + grid.body)
            column_count += max(cell.columns.stop for cell in grid.header + grid.body)
        yield page._replace(words=[new for word in page.words for new in marked.get(word.box, [word])])
