"""Tells where a node stands in a table."""

from typing import NamedTuple

from fastwrap._infer import TableCells


class Cell(NamedTuple):
    node: int
    table: int
    row: int
    column: int
    height: int  # in rows


def cell_around(cells: TableCells, node: int) -> Cell | None:
    """Return the innermost cell that holds the node."""
    found = cells.cell_around(node)
    return Cell(*found) if found else None
