"""Tells whether a text is a price. The engine's typed readers decide, as they do for a wrapper."""

import re
from functools import cache, lru_cache
from html import escape

from fastwrap.analysis.page import AnalysedPage
from fastwrap.analysis.text import has_digit, without_spaces
from fastwrap.engine.passages import Passage, read_passage
from fastwrap.engine.wrapper import Wrapper

_LONGEST_PRICE = 40  # characters
_HIGHEST_PRICE = 3  # levels above one of its parts
_FIGURES = re.compile(r"-?\d(?:[\d\s.,'’]*\d)?(?:[.,][-–])?")


@cache
def _currency_finder() -> Wrapper:
    return Wrapper(r'currency(S, X) <- document(_, S), subtext(S, "\var[Y]", X), isCurrency(Y).')


@lru_cache(4096)
def _currencies_in(text: str) -> list[str]:
    found: list[str] = _currency_finder().extract(f"<p>{escape(text)}")["currency"]
    return found


def mentions_price(text: str) -> bool:
    """Return whether a text has figures and a currency, whatever else it says."""
    return has_digit(text) and bool(_currencies_in(_FIGURES.sub(" ", text)))


def is_price(text: str, language: str = "") -> bool:
    """Return whether a text is one amount with its currency, and nothing else. `language` is the page's."""
    rest, amounts = _FIGURES.subn(" ", text)
    if len(text) > _LONGEST_PRICE or amounts != 1 or not (currencies := _currencies_in(rest)):
        return False
    is_bare = "".join(currencies) == without_spaces(rest).lstrip("-").rstrip("*")
    return is_bare and read_passage(Passage(text), "price", "", language=language) is not None


def whole_price(page: AnalysedPage, node: int) -> int:
    """Return the element around the node that is one price, as in `$<i>19</i><sup>99</sup>`, or else the node."""
    whole = node
    for element in page.elements_around(node, _HIGHEST_PRICE + 1) if page.text_of(node) else ():
        if page.end[element] - page.start[element] > _LONGEST_PRICE:
            break
        if (text := page.text_of(element)) != page.text_of(whole) and has_digit(text) and is_price(text, page.language):
            whole = element
    return whole
