"""Checks some amounts against the figures that a document prints after them, and finds their total in any language.

The line amounts 60.00 and 40.00 may be followed by "100.00", "19.00" and "119.00". The first of these figures confirms
the amounts, and the last is their total with a surcharge. The signs of these figures are ignored, since documents
print a discount or a credit either way. All arithmetic is in cents.
"""

import re
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import combinations
from typing import NamedTuple

from fastwrap.layout.chunks import Chunk

_BEFORE, _AFTER = 5, 2  # figures around a total, among which its surcharges and discounts are sought
_MOST_TERMS = 3  # of one addition; more would often add up by chance
_MOST_FIGURES = 80  # that are tried after the amounts
_CENTS = re.compile(r"\d[.,]\d\d\D*$")
_LEAST_WHOLE_AMOUNT = 100
_HIGHEST_TAX = 1.3  # a total is at most this many times a subtotal that is labelled like a total
_LARGEST_TOTAL = 3  # times the sum of the amounts
_ROUNDING = 1  # cent by which a printed sum may differ from the sum of the printed amounts


class Addition(NamedTuple):
    amount_sum: float
    is_confirmed: bool | None  # their sum is printed, or is a term of a printed sum; None if no figure follows
    total: Chunk | None
    has_surcharge: bool  # the total adds something to that sum

    def overrules(self, labelled: Chunk) -> bool:
        """Return whether a figure beside a label such as "Total" is only a part of the total, or lacks the tax.

        With amounts that add up to 100 and a total of 119, "Total tax 19" is a part, and "Total 100" lacks the tax.
        """
        if self.total is None or not self.has_surcharge:
            return False
        given, total = abs(labelled.value), abs(self.total.value)
        return bool(given < total and (given < self.amount_sum or total <= _HIGHEST_TAX * given))


class _Way(Enum):
    """How a figure follows from a subtotal."""

    WITH_SURCHARGE = "something is added, and perhaps something is taken off"
    DISCOUNT_ALONE = "the figure is then only another subtotal"


def has_cents(chunk: Chunk) -> bool:
    return _CENTS.search(chunk.text) is not None


def _cents(chunk: Chunk) -> int:
    return round(100 * float(chunk.value))


def _ways_between(subtotal: int, figure: int, nearby: Sequence[int]) -> Iterator[_Way]:
    """Try each combination of up to three nearby figures, of which at most one is a discount.

    For each that leads from the subtotal to the figure, yield the kind of that way.
    """
    terms = [term for term in nearby if term not in (0, figure, subtotal)]
    for count in range(1, _MOST_TERMS + 1):
        for chosen in combinations(terms, count):
            excess = subtotal + sum(chosen) - figure
            if not excess:
                yield _Way.WITH_SURCHARGE
            elif excess / 2 in chosen:  # to take a term off, in place of adding it, lowers the sum by twice that term
                yield _Way.WITH_SURCHARGE if count > 1 else _Way.DISCOUNT_ALONE


def addition_of(amounts: Sequence[Chunk], later: Sequence[Chunk]) -> Addition:
    """Follow the sum of the amounts through the figures after them, which are in reading order.

    The total is the largest figure that adds a surcharge. If there is none, it is the printed sum itself, provided
    that no other figure follows.
    """
    amount_sum = abs(sum(map(_cents, amounts)))
    # Other numbers, such as those of pages and accounts, would often fit by chance.
    if all(map(has_cents, amounts)):
        later = [chunk for chunk in later if has_cents(chunk)]
    else:
        later = [chunk for chunk in later if has_cents(chunk) or abs(chunk.value) >= _LEAST_WHOLE_AMOUNT]
    figures = [abs(_cents(chunk)) for chunk in later[:_MOST_FIGURES]]
    subtotals = {amount_sum}  # and each figure that follows from an earlier subtotal
    totals: list[int] = []  # the indexes of the figures that may be the total
    is_confirmed = False
    for index, figure in enumerate(figures):
        if not 0 < figure <= _LARGEST_TOTAL * amount_sum:  # a balance of 0.00 is never the total
            continue
        # A table of taxes may follow the total. But once the sum is printed, "Cash" before "Change" is no total.
        nearby = figures[max(index - _BEFORE, 0) : index if is_confirmed else index + 1 + _AFTER]
        ways = {way for subtotal in subtotals - {figure} for way in _ways_between(subtotal, figure, nearby)}
        is_the_sum = abs(figure - amount_sum) <= _ROUNDING
        if ways or is_the_sum:
            is_confirmed = True
            subtotals.add(figure)
        is_last_figure = set(figures[index:]) <= {figure, 0}
        if _Way.WITH_SURCHARGE in ways or (is_the_sum and is_last_figure):
            totals.append(index)
    if not totals:
        return Addition(amount_sum / 100, is_confirmed if any(figures) else None, None, False)
    largest = max(totals, key=figures.__getitem__)
    return Addition(amount_sum / 100, True, later[largest], abs(figures[largest] - amount_sum) > _ROUNDING)
