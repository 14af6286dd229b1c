"""The records of an entity in the tables that its labels head."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from fastwrap.layout.boxes import Box
from fastwrap.layout.chunks import Chunks
from fastwrap.layout.contents import Document
from fastwrap.layout.labelled.bodies import Body, body_under
from fastwrap.layout.labelled.columns import Column, columns_of
from fastwrap.layout.labelled.headers import Header
from fastwrap.layout.labelled.rows import rows_of
from fastwrap.layout.lines import Line, joined
from fastwrap.layout.measures import Indices
from fastwrap.layout.pieces import Typeset, has_digit, piece_of
from fastwrap.layout.relations import NOBODY
from fastwrap.model.description import Attribute, Entity

_LEAST_FITTING = 0.8  # of a column's cells, for it to be taken with no label
_OFTEN = 0.25
_LEAST_UNDER_ONE_LABEL = 3  # rows


class Cells(NamedTuple):
    """Of all tables. For each attribute, its chunks, and which of them each record has."""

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
    stack = [tuple(word for piece in column.cells[at] for word in piece.words) for at in lines if at in column.cells]
    return joined(stack) if stack else ()


def _bodies(document: Document, headers: dict[int, list[Header]]) -> Iterator[tuple[Typeset, Body]]:
    """A table that reaches the foot of a page may go on with no header."""
    last: Body | None = None
    for index in range(len(document.pages)):
        own, earlier, last = headers.get(index, []), last, None
        starts: list[tuple[Header, Body | None]] = [(earlier.header, earlier)] if earlier and earlier.may_go_on else []
        for header, before in [*starts, *((header, None) for header in own)]:
            below = (
                it for it in own if (before or it.row > header.row) and it.place.overlap(header.left, header.right) > 0
            )
            typeset = document.typeset(index)
            body = body_under(typeset, header, min((header.place.top for header in below), default=inf), before)
            if body.lines:
                yield typeset, (last := body)


class _TableReader:
    def __init__(self, document: Document, entity: Entity):
        self._document, self._entity, self._chunker = document, entity, document.chunker

    def values(self, attribute: Attribute, cells: Sequence[tuple[int, Line]]) -> tuple[Chunks, Indices]:
        return self._chunker.in_cells(attribute, [self._document.text_of(*cell) for cell in cells])

    def _fits(self, attribute: Attribute, column: Column, cells: Sequence[tuple[int, Line]]) -> bool:
        """A bare number could be any column's, so it needs a label unless it is required."""
        is_plain = not self._chunker.has_pattern(attribute)
        if not cells or (is_plain and column.head.is_written and not attribute.is_required):
            return False
        if is_plain and attribute.type == "text":
            return not column.head.is_written or not column.holds_figures()
        return bool((self.values(attribute, cells)[1] != NOBODY).mean() >= _LEAST_FITTING)

    def _named(self, page: int, columns: Sequence[Column], rows: Sequence[range]) -> dict[str, Column] | None:
        """Those with no label here take the other columns in order. None if a required one has none, or several."""
        named = {column.head.attribute.name: column for column in columns if column.head.attribute}
        for attribute in (attribute for attribute in self._entity.attributes if attribute.name not in named):
            others = (column for column in columns if column not in named.values())
            cells = ((column, [(page, cell) for row in rows if (cell := _cell(column, row))]) for column in others)
            fitting = [column for column, own in cells if self._fits(attribute, column, own)]
            if len(fitting) == 1 or (fitting and attribute.type == "text"):
                named[attribute.name] = fitting[0]
            elif attribute.is_required:
                return None
        return named

    def rows(self, typeset: Typeset, body: Body, *, has_owner: bool) -> list[_Row]:
        """A row of one cell is a heading or a note, unless it stands among the others and looks like them."""
        columns = columns_of(typeset, body)
        ranges = rows_of(typeset, body, columns)
        if not (named := self._named(typeset.index, columns, ranges)):
            return []
        filled = [[cell for column in columns if (cell := _cell(column, each))] for each in ranges]
        full = [index for index, own in enumerate(filled) if len(own) > 1]
        if not full:
            return []
        style, last = filled[full[len(full) // 2]][0][0].style, len(ranges) if body.is_gridded else full[-1]
        rows = [
            _Row(
                typeset.index,
                {name: cell for name, column in named.items() if (cell := _cell(column, lines))},
                tuple(word for cell in own for word in cell),
            )
            for index, (lines, own) in enumerate(zip(ranges, filled, strict=True))
            if len(own) > 1 or (index < last and not has_owner and own[0][0].style[:4] == style[:4])
        ]
        has_one_label = sum(bool(head.attribute) for head in body.header.heads) == 1
        return [] if has_one_label and len(rows) < _LEAST_UNDER_ONE_LABEL else [row for row in rows if row.cells]


def _repeat_down(found: Indices, attribute: Attribute, rows: Sequence[_Row]) -> None:
    """A first column that is often blank, as a statement's dates may be, is only written where it changes."""
    blank = [index for index, row in enumerate(rows) if attribute.name not in row.cells and len(row.cells) > 1]
    is_first = all(row.cells.get(attribute.name, row.words)[0] == row.words[0] for row in rows)
    if is_first and len(blank) >= _OFTEN * len(rows):
        for at in filter(None, blank):
            found[at] = found[at - 1]


def cells_under(
    headers: dict[int, list[Header]], document: Document, entity: Entity, *, has_owner: bool
) -> Cells | None:
    reader, rows, taken = _TableReader(document, entity), list[_Row](), defaultdict[int, set[Box]](set)
    for typeset, body in _bodies(document, headers):
        if own := reader.rows(typeset, body, has_owner=has_owner):
            rows += own
            taken[typeset.index].update(word.box for word in body.header.place.words)
    columns, is_record, is_sound = {}, np.ones(len(rows), bool), np.ones(len(rows), bool)
    unread: list[str] = []
    for attribute in entity.attributes:
        having = [index for index, row in enumerate(rows) if attribute.name in row.cells]
        found = np.full(len(rows), NOBODY)
        if having:
            chunks, found[having] = reader.values(
                attribute, [(rows[at].page, rows[at].cells[attribute.name]) for at in having]
            )
            columns[attribute.name] = chunks, found
        failed = {at: piece_of(rows[at].cells[attribute.name]).text for at in having if found[at] == NOBODY}
        is_sound[[at for at, text in failed.items() if has_digit(text)]] = False
        unread += [f"“{text[:40]}” is no value for {attribute.name}" for text in failed.values() if has_digit(text)]
        if attribute.is_required:
            _repeat_down(found, attribute, rows)
        is_record &= (found != NOBODY) | (not attribute.is_required)
    is_record &= np.any([found != NOBODY for _, found in columns.values()], 0)
    if not is_record.any() and len(unread) < _LEAST_UNDER_ONE_LABEL:
        return None
    for row in (row for row, is_kept in zip(rows, is_record, strict=True) if is_kept):
        taken[row.page].update(word.box for word in row.words)
    could_be = is_record | np.array([len(row.cells) > 1 for row in rows])
    return Cells(
        {name: (chunks, found[is_record]) for name, (chunks, found) in columns.items()},
        float(is_record.sum() / max(could_be.sum(), 1)),
        float(is_sound[could_be].sum() / max(could_be.sum(), 1)),
        taken,
        unread,
    )
