"""The rows and columns of a page's tables, worked out for a table when it is first asked about."""

from collections.abc import Sequence
from typing import NamedTuple

from fastwrap.engine.page import Page


class Cell(NamedTuple):
    node: int
    table: int
    row: int
    column: int
    height: int  # in rows


class Grid(NamedTuple):
    rows: list[list[Cell]]
    columns: dict[int, list[Cell]]


class Grids:
    def __init__(self, page: Page, parent: Sequence[int]):
        self._page, self._parent = page, parent
        self._grids: dict[int, Grid] = {}
        self._cells: dict[int, Cell] = {}
        self._around: dict[int, int] = {-1: -1}

    def grid(self, table: int) -> Grid:
        if table not in self._grids:
            grid = self._grids[table] = Grid([], {})
            for number, row in enumerate(self._page.flat.table_rows(table)):
                grid.rows.append([Cell(node, table, number, column, height) for node, column, height in row])
                for cell in grid.rows[-1]:
                    self._cells[cell.node] = cell
                    grid.columns.setdefault(cell.column, []).append(cell)
        return self._grids[table]

    def cell_around(self, node: int) -> Cell | None:
        """The innermost."""
        parent, climbed = self._parent, []
        while node not in self._around and self._page.name(node) not in ("td", "th"):
            climbed.append(node)
            node = parent[node]
        node = self._around.get(node, node)
        self._around |= dict.fromkeys(climbed, node)
        if node >= 0 and node not in self._cells:
            self.grid(max(0, parent[parent[parent[node]]]))
        return self._cells.get(node)
