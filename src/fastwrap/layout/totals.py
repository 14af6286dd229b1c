"""Checks some amounts against the figures that a document prints after them, and finds their total in any language.

The line amounts 60.00 and 40.00 may be followed by "100.00", "19.00" and "119.00". The first of these figures confirms
the amounts, and the last is their total with a surcharge. Signs are ignored, since documents print a discount or a
credit either way. All arithmetic is in cents.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from fastwrap.layout.chunks import Chunk

_NEARBY = 5  # figures before a total, among which its surcharges and discounts are sought
_MOST_TERMS = 3  # of one addition; more would often add up by chance
_MOST_FIGURES = 80  # that are tried after the amounts
_LEAST_WHOLE_AMOUNT = 100
_ROUNDING = 1  # cent by which a printed sum may differ from the sum of the printed amounts


class Addition(NamedTuple):
    is_confirmed: bool  # the sum of the amounts is printed, or is a term of a printed sum
    total: Chunk | None  # the largest figure that adds a surcharge to that sum


def may_be_an_amount(chunk: Chunk) -> bool:
    """A small whole number, such as a page's or a quantity, would often fit by chance."""
    return abs(chunk.value) >= _LEAST_WHOLE_AMOUNT or not chunk.text.lstrip("-").isdigit()


def _cents(chunk: Chunk) -> int:
    return round(100 * float(chunk.value))


def _changes(terms: Sequence[int]) -> Iterator[tuple[int, bool]]:
    """Yield the sum of each few terms, at most one of which is a discount, and whether any is a surcharge."""
    for count in range(1, _MOST_TERMS + 1):
        for chosen in combinations(terms, count):
            yield sum(chosen), True
            for discount in chosen:
                yield sum(chosen) - 2 * discount, count > 1


def addition_of(amounts: Sequence[Chunk], later: Sequence[Chunk]) -> Addition:
    """Follow the sum of the amounts through the figures after them, which are in reading order."""
    amount_sum = abs(sum(map(_cents, amounts)))
    figures = [abs(_cents(chunk)) for chunk in later[:_MOST_FIGURES]]
    subtotals, is_confirmed, totals = {amount_sum}, False, []
    for index, figure in enumerate(figures):
        if abs(figure - amount_sum) <= _ROUNDING:
            is_confirmed = True
            subtotals.add(figure)
        for subtotal in sorted(subtotals - {figure}):
            terms = [term for term in figures[max(index - _NEARBY, 0) : index] if term not in (0, figure, subtotal)]
            ways = [has_surcharge for change, has_surcharge in _changes(terms) if subtotal + change == figure]
            if ways:
                is_confirmed = True
                subtotals.add(figure)
            if any(ways):
                totals.append(later[index])
    return Addition(is_confirmed and amount_sum > 0, max(totals, key=lambda chunk: abs(chunk.value), default=None))
