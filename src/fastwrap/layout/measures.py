"""Defines `Table`, which holds the measurements of many chunks as NumPy columns, and two fast array helpers.

A chunk is a bit of text that could be a value of an attribute. A table has a row for each, so `table["left"]` is all
their left edges. `_COLUMNS` in chunks.py lists the columns.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]
Lengths = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Table:
    """Holds named columns of equal length.

    `take` selects rows lazily: a column is copied only when it is first read, since the search makes thousands of
    selections.
    """

    def __init__(self, columns: Mapping[str, NDArray[Any]], chosen: Indices | None = None):
        self._columns, self._chosen = columns, chosen
        self._gathered = dict(columns) if chosen is None else {}

    def __len__(self) -> int:
        return len(self._columns["left"] if self._chosen is None else self._chosen)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._gathered:
            self._gathered[name] = self._columns[name][self._chosen]
        return self._gathered[name]

    def take(self, chosen: Indices | Mask) -> "Table":
        indices = np.flatnonzero(chosen) if chosen.dtype == bool else np.asarray(chosen, np.int64)
        return Table(self._columns, indices if self._chosen is None else self._chosen[indices])


# NumPy's own functions for these spend most of their time on their arguments, for arrays as short as ours.


def median(values: NDArray[Any]) -> float:
    ordered = np.sort(values)
    return (float(ordered[len(ordered) // 2]) + float(ordered[(len(ordered) - 1) // 2])) / 2


def are_among(values: NDArray[Any], others: NDArray[Any]) -> Mask:
    """Return for each value whether it occurs in `others`, as np.isin does."""
    if not len(others):
        return np.zeros(len(values), bool)
    ordered = np.sort(others)
    among: Mask = (
        ordered[ordered[:-1].searchsorted(values)] == values if ordered[0] != ordered[-1] else values == ordered[0]
    )
    return among
