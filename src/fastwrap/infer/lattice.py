"""Puts a page's candidates in reading order, which tables can change.

A candidate is a phrase that may be an attribute's value. An item (`Aggregate`) is a group of overlapping candidates of
one attribute, and the `Lattice` holds the items in order; both are in kernels/instances/lattice.pyx. A table with one
instance in each column is read by columns, and a value in a cell that spans rows is copied into the later rows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fastwrap._infer import Aggregate, Candidate, Lattice, aggregated, in_reading_order
from fastwrap.analysis.tables import Cell
from fastwrap.infer.candidates import FLOOR
from fastwrap.infer.document import Document

_MOST_SHARED = 16  # values that a row takes from cells above it


class _CellItem(NamedTuple):
    item: Aggregate
    cell: Cell


def best_of(candidates: Sequence[Candidate], floor: float = FLOOR) -> list[Candidate]:
    """Return the candidates above `floor` in log odds, the best first, and of any that overlap only the best."""
    return [item.best for item in aggregated(0, candidates, floor)]


def _share_of_equal_neighbours(lines: dict[int, list[frozenset[int]]]) -> float:
    """Return how often neighbouring cells hold the same attributes. `lines` are a table's rows, or its columns."""
    are_equal = [first == second for cells in lines.values() for first, second in pairwise(cells)]
    return sum(are_equal) / len(are_equal) if are_equal else 1.0


def _transposed_tables(items: Sequence[Aggregate], cells: Sequence[Cell | None]) -> set[int]:
    """Return the tables whose instances are columns: there, neighbours in a row hold the same attributes."""
    by_table: dict[int, dict[Cell, set[int]]] = defaultdict(lambda: defaultdict(set))
    for item, cell in zip(items, cells, strict=True):
        if cell and item.best.log_odds > 0:
            by_table[cell.table][cell].add(item.attribute)
    tables = set()
    for table, attributes_by_cell in by_table.items():
        rows: dict[int, list[frozenset[int]]] = defaultdict(list)
        columns: dict[int, list[frozenset[int]]] = defaultdict(list)
        for cell, attributes in attributes_by_cell.items():
            rows[cell.row].append(frozenset(attributes))
            columns[cell.column].append(frozenset(attributes))
        has_row_neighbours = len(attributes_by_cell) > len(rows)
        if has_row_neighbours and _share_of_equal_neighbours(rows) > _share_of_equal_neighbours(columns):
            tables.add(table)
    return tables


def _copies_for_rows(items: Sequence[Aggregate], cells: Sequence[Cell | None]) -> Iterator[_CellItem]:
    """Yield each item of a cell that spans rows, with a cell of each later row that is another instance.

    Such a row holds an attribute that the instance before it holds too. Otherwise the rows are parts of one instance.
    """
    rows: dict[tuple[int, int], list[tuple[Aggregate, Cell]]] = defaultdict(list)
    for item, cell in zip(items, cells, strict=True):
        if cell and (item.best.log_odds > 0 or cell.height > 1):
            rows[cell.table, cell.row].append((item, cell))
    from_above: list[tuple[Aggregate, Cell]] = []  # the items whose cells reach down into the row
    instance_attributes: set[int] = set()
    for (table, row), in_row in sorted(rows.items()):
        from_above = [(item, cell) for item, cell in from_above if cell.table == table and row < cell.row + cell.height]
        row_attributes = {item.attribute for item, cell in in_row if cell.height == 1}
        if not from_above or row_attributes & instance_attributes:  # the row starts another instance
            _, first_cell = in_row[0]
            for item, _ in from_above:
                yield _CellItem(item, first_cell)
            instance_attributes = row_attributes
        else:
            instance_attributes |= row_attributes
        from_above += [(item, cell) for item, cell in in_row if cell.height > 1]
        del from_above[_MOST_SHARED:]


def _lattice_with_tables(document: Document, items: list[Aggregate]) -> Lattice:
    """Return a lattice that reads a transposed table by columns, and gives the rows of other tables their copies."""
    nodes = [document.leaf[item.best.start] for item in items]
    cells = [*map(document.cell_around, nodes)]
    transposed = _transposed_tables(items, cells)
    copies = [copy for copy in _copies_for_rows(items, cells) if copy.cell.table not in transposed]
    if not transposed and not copies:
        return Lattice(document.phrasing, items)
    # The kernel takes for each item its node, its cell if its table is read by columns, and whether it is a copy.
    places: list[tuple[int, Cell | None, bool]] = []
    for node, cell in zip(nodes, cells, strict=True):
        places.append((node, cell if cell and cell.table in transposed else None, False))
    places += [(document.parent[copy.cell.node], None, True) for copy in copies]
    items = items + [copy.item for copy in copies]
    sort_keys = [(cell.table, cell.column) if cell else (node, 0) for node, cell, _ in places]
    order = sorted(range(len(items)), key=sort_keys.__getitem__)
    return Lattice(document.phrasing, [items[index] for index in order], [places[index] for index in order])


def lattice_of(document: Document, candidates: Sequence[Sequence[Candidate]], *, needs_blocks: bool) -> Lattice:
    """Return the lattice of each attribute's candidates. Tables matter only if it `needs_blocks` to part instances."""
    items = in_reading_order(candidates, FLOOR)
    if needs_blocks and not document.is_plain and document.cells:
        return _lattice_with_tables(document, items)
    return Lattice(document.phrasing, items)
