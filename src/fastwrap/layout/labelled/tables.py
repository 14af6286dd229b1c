"""Reads an entity's records from the tables that its labels head, on all pages of a document.

A header is a row of labels (see headers.py), and a body is the lines under it (see bodies.py). Each row of a body is a
record if its required cells give values. A chunk is a value with its place, and NOBODY stands for no chunk. A figure is
a number, date or code.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from fastwrap.analysis.text import has_digit
from fastwrap.layout.boxes import Box
from fastwrap.layout.chunks import Chunks
from fastwrap.layout.contents import Document
from fastwrap.layout.labelled.bodies import Body, body_under
from fastwrap.layout.labelled.columns import Column, columns_of
from fastwrap.layout.labelled.headers import Header
from fastwrap.layout.labelled.rows import rows_of
from fastwrap.layout.labelled.sums import Figures, sum_rows
from fastwrap.layout.lines import Line, joined
from fastwrap.layout.measures import Indices, Mask
from fastwrap.layout.pieces import Typeset, piece_of
from fastwrap.layout.relations import NOBODY
from fastwrap.model.description import Attribute, Entity

_LEAST_FITTING = 0.8  # of a column's cells, for it to be taken with no label
_OFTEN = 0.25  # the share of blank cells from which a first column is only written where it changes
_LEAST_UNDER_ONE_LABEL = 3  # rows
_LEAST_UNREAD = 3  # figures that gave no value, for a table with no records to be reported
_LONGEST_QUOTE = 40  # characters of a cell in a message


class Cells(NamedTuple):
    """Holds the records of all tables. `columns` has each attribute's chunks, and each record's index into them."""

    columns: dict[str, tuple[Chunks, Indices]]
    coverage: float  # the share of the rows that are records
    soundness: float  # the share of the records in which every figure gave a value
    taken: dict[int, set[Box]]  # the words of the records and the headers, by page
    unread: list[str]  # a sentence for each figure that gave no value


class _Row(NamedTuple):
    page: int
    cells: dict[str, Line]  # by attribute
    words: Line  # of all columns


def _cell(column: Column, lines: range) -> Line:
    stack = [
        tuple(word for piece in column.cells[line] for word in piece.words) for line in lines if line in column.cells
    ]
    return joined(stack) if stack else ()


def _bodies(document: Document, headers: dict[int, list[Header]]) -> Iterator[tuple[Typeset, Body]]:
    """Yield each table's body, with its page. A table that reaches the foot of a page may go on with no header."""
    last: Body | None = None
    for index in range(len(document.pages)):
        on_page = headers.get(index, [])
        starts: list[tuple[Header, Body | None]] = [(header, None) for header in on_page]
        if last and last.may_go_on:
            starts.insert(0, (last.header, last))
        last = None
        for header, earlier in starts:
            later = (other for other in on_page if earlier or other.row > header.row)
            tops = (other.place.top for other in later if other.place.overlap(header.left, header.right) > 0)
            typeset = document.typeset(index)
            body = body_under(typeset, header, min(tops, default=inf), earlier)
            if body.lines:
                last = body
                yield typeset, body


class _TableReader:
    def __init__(self, document: Document, entity: Entity):
        self._document, self._entity, self._chunker = document, entity, document.chunker

    def values(self, attribute: Attribute, cells: Sequence[tuple[int, Line]]) -> tuple[Chunks, Indices]:
        """Return the attribute's chunks in these cells, given as (page, words), and each cell's chunk index."""
        return self._chunker.in_cells(attribute, [self._document.text_of(*cell) for cell in cells])

    def _fits(self, attribute: Attribute, column: Column, cells: Sequence[tuple[int, Line]]) -> bool:
        """Return whether a column without the attribute's label can hold the attribute.

        An optional attribute with no pattern could be any column's, so it takes only a column with no written head.
        """
        is_plain = not self._chunker.has_pattern(attribute)
        if not cells or (is_plain and column.head.is_written and not attribute.is_required):
            return False
        if is_plain and attribute.type == "text":
            return not column.head.is_written or not column.holds_figures()
        return bool((self.values(attribute, cells)[1] != NOBODY).mean() >= _LEAST_FITTING)

    def _named(self, page: int, columns: Sequence[Column], rows: Sequence[range]) -> dict[str, Column] | None:
        """Return each attribute's column, or None if a required attribute has none.

        An attribute with no label here takes the only other column that fits; a text takes the first that does.
        """
        named = {column.head.attribute.name: column for column in columns if column.head.attribute}
        for attribute in (attribute for attribute in self._entity.attributes if attribute.name not in named):
            others = (column for column in columns if column not in named.values())
            cells = ((column, [(page, cell) for row in rows if (cell := _cell(column, row))]) for column in others)
            fitting = [column for column, filled in cells if self._fits(attribute, column, filled)]
            if len(fitting) == 1 or (fitting and attribute.type == "text"):
                named[attribute.name] = fitting[0]
            elif attribute.is_required:
                return None
        return named

    def rows(self, typeset: Typeset, body: Body, *, has_owner: bool) -> list[_Row]:
        """Return the body's rows.

        A row of one cell is a heading or a note, unless it stands among the others, looks like them and can be no
        owner.
        """
        columns = columns_of(typeset, body)
        ranges = rows_of(typeset, body, columns)
        if not (named := self._named(typeset.index, columns, ranges)):
            return []
        filled = [[cell for column in columns if (cell := _cell(column, lines))] for lines in ranges]
        full = [index for index, row_cells in enumerate(filled) if len(row_cells) > 1]
        if not full:
            return []
        usual_style = filled[full[len(full) // 2]][0][0].style  # of the first word of the middle row
        last = len(ranges) if body.is_gridded else full[-1]
        rows = []
        for index, (lines, row_cells) in enumerate(zip(ranges, filled, strict=True)):
            if len(row_cells) > 1 or (index < last and not has_owner and row_cells[0][0].style[:4] == usual_style[:4]):
                cells = {name: cell for name, column in named.items() if (cell := _cell(column, lines))}
                rows.append(_Row(typeset.index, cells, tuple(word for cell in row_cells for word in cell)))
        has_one_label = sum(bool(head.attribute) for head in body.header.heads) == 1
        return [] if has_one_label and len(rows) < _LEAST_UNDER_ONE_LABEL else [row for row in rows if row.cells]


def _repeat_down(found: Indices, attribute: Attribute, rows: Sequence[_Row]) -> None:
    """Fill the blank cells of a first column from above, if it is often blank, as a statement's dates may be."""
    blank = [index for index, row in enumerate(rows) if attribute.name not in row.cells and len(row.cells) > 1]
    is_first = all(row.cells.get(attribute.name, row.words)[0] == row.words[0] for row in rows)
    if is_first and len(blank) >= _OFTEN * len(rows):
        for index in filter(None, blank):
            found[index] = found[index - 1]


def _sums_among(rows: Sequence[_Row], is_record: Mask, numeric: dict[str, tuple[Chunks, Indices]]) -> list[int]:
    """Return the indices of the records that sum those above. `numeric` has the columns of numbers."""
    indices, figures = np.flatnonzero(is_record).tolist(), []
    for index in indices:
        row = rows[index]
        filled = ((name, chunks, found[index]) for name, (chunks, found) in numeric.items())
        numbers = {name: chunks.each[chunk].value for name, chunks, chunk in filled if chunk != NOBODY}
        figures.append(Figures(numbers, (row.words[0].style[:3], row.words[-1].style[:3]), len(row.cells)))
    return [indices[position] for position in sum_rows(figures)]


def cells_under(
    headers: dict[int, list[Header]], document: Document, entity: Entity, *, has_owner: bool
) -> Cells | None:
    """Return the entity's records in the tables under these headers, which are given by page, or None."""
    reader = _TableReader(document, entity)
    rows: list[_Row] = []
    taken = defaultdict[int, set[Box]](set)
    for typeset, body in _bodies(document, headers):
        if body_rows := reader.rows(typeset, body, has_owner=has_owner):
            rows += body_rows
            taken[typeset.index].update(word.box for word in body.header.place.words)
    columns = {}
    is_record, is_sound = np.ones(len(rows), bool), np.ones(len(rows), bool)
    unread: list[str] = []
    for attribute in entity.attributes:
        having = [index for index, row in enumerate(rows) if attribute.name in row.cells]
        found = np.full(len(rows), NOBODY)
        if having:
            chunks, found[having] = reader.values(
                attribute, [(rows[index].page, rows[index].cells[attribute.name]) for index in having]
            )
            columns[attribute.name] = chunks, found
        for index in having:
            if found[index] == NOBODY and has_digit(text := piece_of(rows[index].cells[attribute.name]).text):
                is_sound[index] = False
                unread.append(f"“{text[:_LONGEST_QUOTE]}” is no value for {attribute.name}")
        if attribute.is_required:
            _repeat_down(found, attribute, rows)
        is_record &= (found != NOBODY) | (not attribute.is_required)
    is_record &= np.any([found != NOBODY for _, found in columns.values()], 0)
    if not is_record.any() and len(unread) < _LEAST_UNREAD:
        return None
    could_be = is_record | np.array([len(row.cells) > 1 for row in rows])
    numeric = [attribute.name for attribute in entity.attributes if attribute.type in ("number", "integer")]
    sums = _sums_among(rows, is_record, {name: columns[name] for name in numeric if name in columns})
    is_record[sums] = could_be[sums] = False
    for row in (row for row, is_kept in zip(rows, is_record, strict=True) if is_kept):
        taken[row.page].update(word.box for word in row.words)
    return Cells(
        {name: (chunks, found[is_record]) for name, (chunks, found) in columns.items()},
        float(is_record.sum() / max(could_be.sum(), 1)),
        float(is_sound[could_be].sum() / max(could_be.sum(), 1)),
        taken,
        unread,
    )
