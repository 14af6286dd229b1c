"""Finds the rows of a table that add up the rows above them, such as subtotals. No word is needed to tell them.

Prices such as 10, 20 and 30 add up by chance, and an item must not be lost for that. So a sum needs further signs.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from math import isclose
from typing import NamedTuple

# The points for each sign that a sum is no chance. Each row that it adds up gives one more.
_LACKS_A_NUMBER, _OTHER_FONT, _HALF_THE_CELLS, _ODD_CENTS, _FEWER_CELLS = 5, 5, 3, 2, 1
_LEAST_POINTS = 6
_SURE_POINTS = 12  # with these, a row is a sum wherever it stands


class Figures(NamedTuple):
    """Describes one row."""

    numbers: dict[str, float]  # by attribute
    fonts: Hashable
    cell_count: int

    def is_unlike(self, item: "Figures") -> bool:
        return self.fonts != item.fonts or self.cell_count < item.cell_count


class _Sums:
    """Adds up the numbers of some rows, by attribute."""

    def __init__(self) -> None:
        self._totals, self._counts, self._row_count = defaultdict[str, float](float), Counter[str](), 0

    def add(self, row: Figures) -> None:
        self._row_count += 1
        self._counts.update(row.numbers.keys())
        for name, number in row.numbers.items():
            self._totals[name] += number

    def points_for(self, row: Figures, item: Figures) -> int:
        """Return 0 unless each number of a row is its column's sum, and else more points the less that can be chance.

        `item` is an ordinary row.
        """
        are_equal = (isclose(number, self._totals[name], abs_tol=0.005) for name, number in row.numbers.items())
        if not (any(row.numbers.values()) and all(are_equal)):
            return 0
        always_given = {name for name, count in self._counts.items() if count == self._row_count}
        points = max(self._counts[name] for name in row.numbers)
        points += _LACKS_A_NUMBER * bool(always_given - row.numbers.keys())
        points += _OTHER_FONT * (row.fonts != item.fonts)
        points += _ODD_CENTS * any(round(100 * number) % 50 for number in row.numbers.values())
        points += _FEWER_CELLS * (row.cell_count < item.cell_count)
        points += _HALF_THE_CELLS * (2 * row.cell_count <= item.cell_count)
        return points


def sum_rows(rows: Sequence[Figures]) -> set[int]:
    """Return the indices of the rows that sum all items above or those since the last sum, and of a tax after them.

    A table that has sums also ends with one. In any other, a sum must be sure, or be carried to the next row.
    """
    found: list[int] = []
    sure: set[int] = set()
    total, subtotal = _Sums(), _Sums()
    for index, row in enumerate(rows):
        points = max(total.points_for(row, rows[0]), subtotal.points_for(row, rows[0]))
        if points >= _SURE_POINTS:
            sure.add(index)
        if points >= _LEAST_POINTS:
            found.append(index)
            subtotal = _Sums()
        else:
            total.add(row)
            subtotal.add(row)
    if found and all(row.is_unlike(rows[0]) for row in rows[found[-1] + 1 :]):
        items_end = len(rows)
        while rows[items_end - 1].is_unlike(rows[0]):
            items_end -= 1
        first_at_end = next((index for index in found if index >= items_end), found[-1])
        return {*found, *range(first_at_end, len(rows))}
    sums = set(found)
    return sure | {index for index in sums if {index - 1, index + 1} & sums}
