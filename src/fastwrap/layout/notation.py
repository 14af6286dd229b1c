"""Tells from a document's own numbers how they are written, for a model that names no locale."""

import re
from collections import Counter
from collections.abc import Sequence

from fastwrap.layout.boxes import RenderedPage

# A number whose last separator cannot divide thousands. Neither a date such as 1.2.24 nor an item 01.02 matches.
_WITH_DECIMALS = re.compile(
    r"\D{0,4}(?:0|[1-9]\d*|\d{1,3}(?:(?P<group>[.,'’])\d{3})+)(?!(?P=group))(?P<mark>[.,])\d\d?\D{0,4}"
)
_GROUPED_BY_POINTS = re.compile(r"\d\.\d{3}\b")
_MAJORITY = 0.8  # since times and the numbers of sections also have a point
_VOTES_OF_A_GROUPED_NUMBER = 5  # 1.234,50 can be nothing else


def locale_shown_by(pages: Sequence[RenderedPage]) -> str | None:
    """Return a locale with the document's decimal mark, or None if the document does not settle it."""
    texts = [word.text for page in pages for word in page.words]
    numbers = list(filter(None, map(_WITH_DECIMALS.fullmatch, texts)))
    marks = Counter[str]()
    for number in numbers:
        marks[number["mark"]] += _VOTES_OF_A_GROUPED_NUMBER if number["group"] else 1
    if not marks or max(marks.values()) < _MAJORITY * marks.total():
        return None
    if marks["."] > marks[","]:
        return "de-CH" if any(number["group"] in ("'", "’") for number in numbers) else "en"
    return "de" if any(map(_GROUPED_BY_POINTS.search, texts)) else "fr"  # which groups by spaces
