"""Tells from a document's own numbers how they are written, for a model that names no locale."""

import re
from collections import Counter
from collections.abc import Iterable

from fastwrap.layout.boxes import RenderedPage

_LOCALES = {".": "en", ",": "de"}  # one locale for each decimal mark
# A number whose last separator cannot divide thousands. A date such as 1.2.24 does not match.
_WITH_DECIMALS = re.compile(r"\D{0,4}(?:\d+|\d{1,3}(?:(?P<group>[.,])\d{3})+)(?!(?P=group))(?P<mark>[.,])\d\d?\D{0,4}")
_MAJORITY = 0.8  # since times and the numbers of sections also have a point


def locale_shown_by(pages: Iterable[RenderedPage]) -> str | None:
    """Return a locale with the document's decimal mark, or None if the document does not settle it."""
    matches = (_WITH_DECIMALS.fullmatch(word.text) for page in pages for word in page.words)
    marks = Counter(found["mark"] for found in matches if found)
    return next((_LOCALES[mark] for mark, count in marks.items() if count >= _MAJORITY * marks.total()), None)
