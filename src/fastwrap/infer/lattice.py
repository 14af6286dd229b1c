"""A page's candidates in reading order, and the blocks that enclose them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from fastwrap.infer.candidates import FLOOR, Candidate
from fastwrap.infer.document import Document
from fastwrap.infer.grids import Cell
from fastwrap.model.tokens import LINE

_MOST_ALTERNATIVES = 2
_MOST_SHARED = 16  # values that a row takes from cells above it
# Blocks that are not elements. They rank between the element around them and those inside them.
_COLUMN, _LINE, _PARAGRAPH = 0.5, 0.4, 0.2
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


class Aggregate(NamedTuple):
    """Overlapping candidates of one attribute. The others are used only if the best collides with another value."""

    attribute: int
    best: Candidate
    others: list[Candidate]


def aggregated(attribute: int, candidates: Sequence[Candidate]) -> Iterator[Aggregate]:
    owners: dict[int, Aggregate] = {}
    for each in sorted(candidates, key=lambda each: (-each.log_odds, each.start - each.stop, each.start)):
        if each.log_odds <= FLOOR:
            break
        tokens = range(each.start, each.stop)
        if owner := next((owners[token] for token in tokens if token in owners), None):
            owner.others.extend([each] * (len(owner.others) < _MOST_ALTERNATIVES))
        else:
            yield (owner := Aggregate(attribute, each, []))
            owners |= dict.fromkeys(tokens, owner)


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


class Lattice:
    def __init__(self, document: Document, candidates: Sequence[Sequence[Candidate]], *, needs_blocks: bool):
        self._document = document
        items = [item for attribute, own in enumerate(candidates) for item in aggregated(attribute, own)]
        self.items = sorted(items, key=lambda item: (item.best.start, -item.best.stop))
        self._cells: list[Cell | None] = [None] * len(items)
        self._nodes = [document.leaf[item.best.start] for item in self.items]
        self._is_copy = [False] * len(items)
        if needs_blocks and not document.is_plain:
            self._read_tables()

    def _read_tables(self) -> None:
        """Reads a transposed table by columns, and gives a row of any other a copy of the values that it shares."""
        document, count = self._document, len(self.items)
        cells = [document.tables.cell_around(node) for node in self._nodes]
        tables = _transposed(self.items, cells)
        copies = [(item, cell) for item, cell in _shared(self.items, cells) if cell.table not in tables]
        items = self.items + [item for item, _ in copies]
        nodes = self._nodes + [document.parent[cell.node] for _, cell in copies]
        turned = [cell if cell and cell.table in tables else None for cell in cells] + [None] * len(copies)
        order = sorted(
            range(len(items)), key=lambda at: (cell.table, cell.column) if (cell := turned[at]) else (nodes[at], 0)
        )
        self.items, self._cells = [items[at] for at in order], [turned[at] for at in order]
        self._nodes, self._is_copy = [nodes[at] for at in order], [at >= count for at in order]

    def _bond(self, at: int) -> float:
        if any(self._is_copy[at : at + 2]):
            return self._document.common_ancestor(*self._nodes[at : at + 2])
        document, (first, second) = self._document, sorted(item.best.start for item in self.items[at : at + 2])
        cell, other = self._cells[at : at + 2]
        if cell and other and cell.table == other.table and cell != other:
            return cell.table + _COLUMN * (cell.column == other.column)
        node = document.common_ancestor(document.leaf[first], document.leaf[second])
        if document.cut_after(first, LINE) > second:
            return node + _LINE
        is_paragraph = not document.tag[node] and not _BLANK_LINE.search(
            document.text, document.start[first], document.start[second]
        )
        return node + _PARAGRAPH * is_paragraph

    @cached_property
    def bonds(self) -> list[float]:
        """For each item and the next, their smallest common block. Of two nested blocks, the inner has the greater."""
        return [*map(self._bond, range(len(self.items) - 1)), -1.0]

    def slot(self, item: int) -> tuple[int, str]:
        attribute, best, _ = self.items[item]
        return attribute, self._document.slot(best.start, best.stop)

    def are_siblings(self, first: int, second: int) -> bool:
        """Whether they fill two elements with one parent."""
        one, other = (self._document.holder(*self.items[at].best[:2]) for at in (first, second))
        return (
            one != other
            and self._document.parent[one] == self._document.parent[other]
            and self.slot(first) == self.slot(second)
        )

    def distance(self, first: int, second: int) -> int:
        """In tokens, or in a column and from a copy, in items."""
        if (self._cells[first] and self._cells[second]) or self._is_copy[first] or self._is_copy[second]:
            return 3 * abs(first - second)
        one, other = self.items[first].best, self.items[second].best
        return max(one.start - other.stop, other.start - one.stop, 0)

    def windows(self, anchor: int, low_rival: int, high_rival: int) -> Iterator[tuple[int, int, bool]]:
        """The first and last item of each block around an anchor, inner ones first, and whether a rival shares it.

        Of the first block that holds a rival, the items on either side are offered, without the rival's own block.
        """
        bonds, low, high = self.bonds, anchor, anchor
        yield low, high, False
        while (level := max(bonds[low - 1], bonds[high])) >= 0:
            left, right = low, high
            while left > low_rival and bonds[left - 1] >= level:
                left -= 1
            while right < high_rival and bonds[right] >= level:
                right += 1
            if left > low_rival and right < high_rival:
                low, high = left, right
                yield low, high, False
                continue
            if left == low_rival:
                left = next(at for at in range(left + 1, low + 1) if bonds[at - 1] == level)
            if right == high_rival:
                right = next(at for at in range(right - 1, high - 1, -1) if bonds[at] == level)
            yield from ((*each, True) for each in sorted({(left, high), (low, right), (left, right)} - {(low, high)}))
            return
