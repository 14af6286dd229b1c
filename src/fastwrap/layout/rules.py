"""Whether a ruling line runs between two pieces of text."""

from collections import defaultdict
from collections.abc import Sequence

from fastwrap.layout.boxes import Box

_CELL = 8.0  # points
_LONGEST = 20_000.0


class Rules:
    def __init__(self, rules: Sequence[Box]):
        # Upright and level ones, by the grid cells that they pass: their place across, and their two ends.
        self._cells: list[dict[tuple[int, int], list[tuple[float, float, float]]]] = [
            defaultdict(list) for _ in range(2)
        ]
        for left, top, right, bottom in dict.fromkeys(rules):
            is_level = right - left > bottom - top
            place, start, end = ((top + bottom) / 2, left, right) if is_level else ((left + right) / 2, top, bottom)
            for along in range(int(max(start, 0) // (8 * _CELL)), int(min(end, _LONGEST) // (8 * _CELL)) + 1):
                self._cells[is_level][int(place // _CELL), along].append((place, start, end))

    def _divide(self, is_level: bool, low: float, high: float, at: float, reach: float) -> bool:
        cells = self._cells[is_level]
        return bool(cells) and any(
            low < place < high and start <= at - reach and at + reach <= end
            for across in range(int(low // _CELL), int(min(high, low + 100) // _CELL) + 1)
            for place, start, end in cells.get((across, int(at // (8 * _CELL))), ())
        )

    def divide_across(self, left: float, right: float, y: float, size: float) -> bool:
        return self._divide(False, left, right, y, size / 3)

    def divide_down(self, top: float, bottom: float, left: float, right: float, size: float) -> bool:
        """An underline, which is no wider than its text, does not count."""
        return self._divide(True, top, bottom, (left + right) / 2, (right - left) / 2 + 0.05 * size)
