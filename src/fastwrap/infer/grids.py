"""The rows and columns of a page's tables, worked out for a table when it is first asked about."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fastwrap.infer.document import Document

_LONGEST_SPAN = {"colspan": 100, "rowspan": 9999}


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
    def __init__(self, document: "Document"):
        self._document = document
        self._grids: dict[int, Grid] = {}
        self._cells: dict[int, Cell] = {}
        self._around: dict[int, int] = {-1: -1}

    def _children(self, node: int, *names: str) -> Iterator[int]:
        return (child for child in self._document.children(node) if self._document.name(child) in names)

    def _span(self, attributes: dict[str, str], name: str) -> int:
        written = attributes.get(name, "").strip()
        return min(max(int(written[:4]), 1), _LONGEST_SPAN[name]) if written.isascii() and written.isdigit() else 1

    def grid(self, table: int) -> Grid:
        if table not in self._grids:
            grid = self._grids[table] = Grid([], {})
            taken_until: dict[int, int] = {}
            parts = self._children(table, "thead", "tbody", "tfoot")
            for number, row in enumerate(row for part in parts for row in self._children(part, "tr")):
                grid.rows.append([])
                column = 0
                for node in self._children(row, "td", "th"):
                    while taken_until.get(column, 0) > number:
                        column += 1
                    attributes = self._document.page.attributes(node)
                    width, height = self._span(attributes, "colspan"), self._span(attributes, "rowspan")
                    cell = self._cells[node] = Cell(node, table, number, column, height)
                    grid.rows[-1].append(cell)
                    grid.columns.setdefault(column, []).append(cell)
                    if height > 1:
                        taken_until |= dict.fromkeys(range(column, column + width), number + height)
                    column += width
        return self._grids[table]

    def cell_around(self, node: int) -> Cell | None:
        """The innermost."""
        document, climbed = self._document, []
        while node not in self._around and document.name(node) not in ("td", "th"):
            climbed.append(node)
            node = document.parent[node]
        node = self._around.get(node, node)
        self._around |= dict.fromkeys(climbed, node)
        if node >= 0 and node not in self._cells:
            self.grid(document.parent[document.parent[document.parent[node]]])
        return self._cells.get(node)
