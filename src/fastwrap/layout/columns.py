"""Decides which column of a table holds which attribute of an entity, and returns the rows by attribute.

An attribute takes the column under its label, or else a column whose cells fit it. Tables are explained in tables.py,
and headers in headers.py.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from fastwrap.analysis.text import letters
from fastwrap.layout.contents import Document
from fastwrap.layout.labels import Label
from fastwrap.layout.lines import Line, joined
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.tables import Table
from fastwrap.model.description import Attribute, Entity

_LEAST_FITTING = 0.8  # of a column's cells, for it to be taken with no label
_LEAST_UNDER_ONE_LABEL = 3  # rows


class NamedRow(NamedTuple):
    page: int
    cells: dict[str, Line]  # by attribute
    words: Line  # of all columns
    cell_count: int  # in all columns
    labelled_count: int = 0  # of the attributes, whose columns have their label


def _labelled_columns(table: Table, labels: Sequence[Label]) -> dict[str, range]:
    """Return the columns under each attribute's label.

    If a label stands in two places, its attribute goes to the one where the label is the whole heading. Of
    two labels of one attribute, the more precise counts.
    """

    def rank(label: Label) -> tuple[bool, float]:
        heads = [head for index in table.columns_under(label.place) for head in table.columns[index].head]
        has_more_words = sum(len(head.words) for head in heads) > len(label.place.words) + len(label.rest)
        return has_more_words, -label.precision_for(label.attributes[0])

    named: dict[str, range] = {}
    for label in sorted(labels, key=rank):
        attribute = next((attribute for attribute in label.attributes if attribute.name not in named), None)
        if attribute and (columns := table.columns_under(label.place)):
            named[attribute.name] = columns
    return named


def _side_by_side(table: Table) -> Iterator[tuple[Sequence[Label], range]]:
    """Yield the labels of each header over a table, with the columns that belong to that header."""
    labels = [header.labels for header in table.headers if header.labels] or [()]
    starts = [0, *(table.columns_under(later[0].place).start for later in labels[1:])]
    stops = [*starts[1:], len(table.columns)]
    return zip(labels, map(range, starts, stops), strict=True)


class ColumnChooser:
    def __init__(self, document: Document, entity: Entity, *, has_owner: bool):
        self._document, self._entity, self._has_owner = document, entity, has_owner

    def _fits(self, attribute: Attribute, table: Table, index: int) -> bool:
        """Return whether a column without the attribute's label can hold the attribute.

        An optional attribute with no pattern could be any column's, so it takes only a column with no head.
        """
        column, is_plain = table.columns[index], not self._document.chunker.has_pattern(attribute)
        if not column.cells or (is_plain and column.head and not attribute.is_required):
            return False
        if is_plain and attribute.type == "text":
            return not column.head or not column.holds_figures()
        cells = [(row.page, row.cells[index]) for row in table.rows if index in row.cells]
        return bool((self._document.values_in(attribute, cells)[1] != NOBODY).mean() >= _LEAST_FITTING)

    def _complete(self, named: dict[str, range], table: Table, own_columns: range) -> bool:
        """Add columns for the attributes that have none, and return whether every required attribute then has one.

        An attribute takes the only free column that fits. A text takes the first that does, or the one with the most
        letters if it has a label that the table does not show.
        """
        for attribute in sorted(self._entity.attributes, key=lambda attribute: not attribute.is_required):
            if attribute.name in named:
                continue
            free = [index for index in own_columns if not any(index in columns for columns in named.values())]
            fitting = [index for index in free if self._fits(attribute, table, index)]
            if any(evidence.kind == "label" for evidence in attribute.evidence):
                fitting.sort(key=lambda index: -sum(len(letters(cell.text)) for cell in table.columns[index].cells))
            if len(fitting) == 1 or (fitting and attribute.type == "text"):
                named[attribute.name] = range(fitting[0], fitting[0] + 1)
            elif attribute.is_required:
                return False
        return True

    def _rows(self, table: Table, own_columns: range, named: Mapping[str, range]) -> Iterator[NamedRow]:
        """A row of one cell is a heading or a note, unless it looks like the other rows and can be no owner."""
        filled = [[cell for index, cell in row.cells.items() if index in own_columns] for row in table.rows]
        full = [row_cells for row_cells in filled if len(row_cells) > 1]
        if not full:
            return
        usual_style = full[len(full) // 2][0][0].style  # of the first word of the middle row
        for row, row_cells in zip(table.rows, filled, strict=True):
            is_alike = len(row_cells) == 1 and row_cells[0][0].style.font == usual_style.font
            parts = {name: [row.cells[index] for index in named[name] if index in row.cells] for name in named}
            cells = {name: joined(lines) for name, lines in parts.items() if lines}
            if cells and (len(row_cells) > 1 or (is_alike and not self._has_owner)):
                yield NamedRow(row.page, cells, tuple(word for cell in row_cells for word in cell), len(row_cells))

    def rows_of(self, table: Table, chosen: Mapping[str, int]) -> list[NamedRow]:
        """Return the table's rows. `chosen` gives some attributes a column whatever the labels say."""
        rows = []
        for labels, own_columns in _side_by_side(table):
            named = _labelled_columns(table, labels)
            taken = {index for name in named.keys() - chosen.keys() for index in named[name]}
            if any(index in taken or index not in own_columns for index in chosen.values()):
                continue
            labelled_count = len(named.keys() - chosen.keys())
            named |= {name: range(index, index + 1) for name, index in chosen.items()}
            found = list(self._rows(table, own_columns, named)) if self._complete(named, table, own_columns) else []
            if len(labels) != 1 or len(found) >= _LEAST_UNDER_ONE_LABEL:
                rows += [row._replace(labelled_count=labelled_count) for row in found]
        return rows
