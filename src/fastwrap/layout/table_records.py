"""Reads an entity's records from a document's tables (see tables.py).

Each attribute takes a column (see columns.py), and each row is a record if its required cells give values. A chunk is a
value with its place, and NOBODY stands for no chunk. A figure is a number, date or code.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fastwrap.analysis.text import has_digit
from fastwrap.layout.boxes import Box
from fastwrap.layout.chunks import Chunk, Chunks
from fastwrap.layout.columns import ColumnChooser, NamedRow
from fastwrap.layout.contents import Document
from fastwrap.layout.measures import Indices, Mask
from fastwrap.layout.pieces import piece_of
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.sums import Figures, sum_rows
from fastwrap.layout.tables import Table
from fastwrap.model.description import Attribute, Entity

_OFTEN = 0.25  # the share of blank cells from which a first column is only written where it changes
_LEAST_UNREAD = 3  # figures that gave no value, for a table with no records to be reported
_LONGEST_QUOTE = 40  # characters of a cell in a message


class ColumnValues(NamedTuple):
    chunks: Chunks
    of_rows: Indices  # for each row, the index of its chunk, or NOBODY


class Cells(NamedTuple):
    """Holds the records of all tables."""

    columns: dict[str, ColumnValues]  # by attribute
    coverage: float  # the share of the rows that are records
    soundness: float  # the share of the records in which every figure gave a value
    unlabelled_share: float  # of the attributes that have a column
    taken: dict[int, set[Box]]  # the words of the records and the headers, by page
    unread: list[str]  # a sentence for each figure that gave no value

    def chunks_of(self, name: str) -> list[Chunk]:
        """Return the attribute's chunk in each record that has one."""
        chunks, found = self.columns.get(name, (None, ()))
        return [chunks.each[index] for index in found if chunks and index != NOBODY]


def _repeat_down(found: Indices, attribute: Attribute, rows: Sequence[NamedRow]) -> None:
    """Fill the blank cells of a first column from above, if it is often blank, as a statement's dates may be."""
    blank = [index for index, row in enumerate(rows) if attribute.name not in row.cells and len(row.cells) > 1]
    is_first = all(row.cells.get(attribute.name, row.words)[0] == row.words[0] for row in rows)
    if is_first and len(blank) >= _OFTEN * len(rows):
        for index in filter(None, blank):
            found[index] = found[index - 1]


def _sums_among(rows: Sequence[NamedRow], is_record: Mask, numeric: dict[str, ColumnValues]) -> list[int]:
    """Return the indices of the records that sum those above. `numeric` has the columns of numbers."""
    indices, figures = np.flatnonzero(is_record).tolist(), []
    for index in indices:
        row = rows[index]
        filled = ((name, chunks, found[index]) for name, (chunks, found) in numeric.items())
        numbers = {name: chunks.each[chunk].value for name, chunks, chunk in filled if chunk != NOBODY}
        figures.append(Figures(numbers, (row.words[0].style[:3], row.words[-1].style[:3]), row.cell_count))
    return [indices[position] for position in sum_rows(figures)]


def cells_in(
    tables: Sequence[Table], document: Document, entity: Entity, chosen: Mapping[str, int], *, has_owner: bool
) -> Cells | None:
    """Return the entity's records in the tables, or None. `chosen` gives some attributes a column."""
    chooser = ColumnChooser(document, entity, has_owner=has_owner)
    rows: list[NamedRow] = []
    taken = defaultdict[int, set[Box]](set)
    for table in tables:
        if table_rows := chooser.rows_of(table, chosen):
            rows += table_rows
            taken[table.first_page].update(word.box for word in table.head_words)
    columns = {}
    is_record, is_sound = np.ones(len(rows), bool), np.ones(len(rows), bool)
    unread: list[str] = []
    for attribute in entity.attributes:
        having = [index for index, row in enumerate(rows) if attribute.name in row.cells]
        found = np.full(len(rows), NOBODY)
        if having:
            chunks, found[having] = document.values_in(
                attribute, [(rows[index].page, rows[index].cells[attribute.name]) for index in having]
            )
            columns[attribute.name] = ColumnValues(chunks, found)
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
        {name: ColumnValues(chunks, found[is_record]) for name, (chunks, found) in columns.items()},
        float(is_record.sum() / max(could_be.sum(), 1)),
        float(is_sound[could_be].sum() / max(could_be.sum(), 1)),
        max(0.0, 1 - rows[0].labelled_count / len(columns)),
        taken,
        unread,
    )


def figure_columns(tables: Sequence[Table]) -> Iterator[tuple[list[Table], int]]:
    """Yield each column of figures, from the right, with all the tables that have the same heads."""
    by_heads = defaultdict[tuple[str, ...], list[Table]](list)
    for table in tables:
        by_heads[tuple(column.name for column in table.columns)].append(table)
    for alike in by_heads.values():
        for index in reversed(range(len(alike[0].columns))):
            if any(table.columns[index].holds_figures() for table in alike):
                yield alike, index
