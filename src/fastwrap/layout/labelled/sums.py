"""Finds the rows of a table that add up the rows above them, such as subtotals. No word is needed to tell them."""

from collections.abc import Sequence
from math import isclose

_LEAST_ADDED = 2  # rows
_LEAST_ADDED_IF_PLAIN = 4  # rows, for a total that looks like any other row


def _is_sum(value: float | None, total: float, count: int, least_count: int) -> bool:
    return bool(value) and count >= least_count and isclose(value or 0, total, abs_tol=0.005)


def sum_rows(values: Sequence[float | None], are_set_apart: Sequence[bool]) -> set[int]:
    """Return the indices of the values that are the sum of all items above, or of those since the last sum.

    Prices such as 10, 20 and 30 add up by chance. So a sum must look unlike the items, or be the last of many rows.
    The rows of that look which directly follow a sum, such as a tax, are no items either.
    """
    sums = set[int]()
    total = subtotal = 0.0
    count = subcount = 0
    for index, value in enumerate(values):
        is_last = index == len(values) - 1
        least = _LEAST_ADDED if are_set_apart[index] else _LEAST_ADDED_IF_PLAIN if is_last else len(values)
        follows_sum = index - 1 in sums and are_set_apart[index]
        if follows_sum or _is_sum(value, total, count, least) or _is_sum(value, subtotal, subcount, least):
            sums.add(index)
            subtotal, subcount = 0.0, 0
        elif value is not None:
            total, count = total + value, count + 1
            subtotal, subcount = subtotal + value, subcount + 1
    return sums
