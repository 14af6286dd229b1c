"""Puts a page's candidates in reading order, which tables can change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fastwrap._infer import Aggregate, Candidate, Lattice, aggregated, in_reading_order
from fastwrap.analysis.tables import Cell
from fastwrap.infer.candidates import FLOOR
from fastwrap.infer.document import Document

_MOST_SHARED = 16  # values that a row takes from cells above it


def best_of(candidates: Sequence[Candidate], floor: float = FLOOR) -> list[Candidate]:
    """Of those that overlap, only the best. The best of all comes first."""
    return [item.best for item in aggregated(0, candidates, floor)]


def _likeness(lines: dict[int, list[frozenset[int]]]) -> float:
    pairs = [first == second for cells in lines.values() for first, second in pairwise(cells)]
    return sum(pairs) / len(pairs) if pairs else 1.0


def _transposed(items: Sequence[Aggregate], cells: Sequence[Cell | None]) -> set[int]:
    """The tables whose instances are columns: there, neighbours in a row hold the same attributes."""
    held: dict[int, dict[Cell, set[int]]] = defaultdict(lambda: defaultdict(set))
    for item, cell in zip(items, cells, strict=True):
        if cell and item.best.log_odds > 0:
            held[cell.table][cell].add(item.attribute)
    tables = set()
    for table, own in held.items():
        rows: dict[int, list[frozenset[int]]] = defaultdict(list)
        columns: dict[int, list[frozenset[int]]] = defaultdict(list)
        for cell, attributes in own.items():
            rows[cell.row].append(frozenset(attributes))
            columns[cell.column].append(frozenset(attributes))
        if len(own) > len(rows) and _likeness(rows) > _likeness(columns):
            tables.add(table)
    return tables


def _shared(items: Sequence[Aggregate], cells: Sequence[Cell | None]) -> Iterator[tuple[Aggregate, Cell]]:
    """Each item of a cell that spans rows, with a cell of each later row that is another instance.

    Such a row holds an attribute that the row before it holds too. Otherwise the rows are parts of one instance.
    """
    rows: dict[tuple[int, int], list[tuple[Aggregate, Cell]]] = defaultdict(list)
    for item, cell in zip(items, cells, strict=True):
        if cell and (item.best.log_odds > 0 or cell.height > 1):
            rows[cell.table, cell.row].append((item, cell))
    above: list[tuple[Aggregate, Cell]] = []
    held: set[int] = set()
    for (table, row), own in sorted(rows.items()):
        above = [(item, cell) for item, cell in above if cell.table == table and row < cell.row + cell.height]
        attributes = {item.attribute for item, cell in own if cell.height == 1}
        if is_another := not above or bool(attributes & held):
            yield from ((item, own[0][1]) for item, _ in above)
        held = attributes if is_another else held | attributes
        above = [*above, *(each for each in own if each[1].height > 1)][:_MOST_SHARED]


def _in_tables(document: Document, items: list[Aggregate]) -> Lattice:
    """Reads a transposed table by columns, and gives a row of any other a copy of the values that it shares."""
    if not document.cells:
        return Lattice(document.phrasing, items)
    nodes = [document.leaf[item.best.start] for item in items]
    cells = [*map(document.cell_around, nodes)]
    tables = _transposed(items, cells)
    copies = [(item, cell) for item, cell in _shared(items, cells) if cell.table not in tables]
    if not tables and not copies:
        return Lattice(document.phrasing, items)
    places = [
        (node, cell if cell and cell.table in tables else None, False) for node, cell in zip(nodes, cells, strict=True)
    ]
    places += [(document.parent[cell.node], None, True) for _, cell in copies]
    items = items + [item for item, _ in copies]
    keys = [(cell.table, cell.column) if cell else (node, 0) for node, cell, _ in places]
    order = sorted(range(len(items)), key=keys.__getitem__)
    return Lattice(document.phrasing, [items[at] for at in order], [places[at] for at in order])


def lattice_of(document: Document, candidates: Sequence[Sequence[Candidate]], *, needs_blocks: bool) -> Lattice:
    items = in_reading_order(candidates, FLOOR)
    return _in_tables(document, items) if needs_blocks and not document.is_plain else Lattice(document.phrasing, items)
