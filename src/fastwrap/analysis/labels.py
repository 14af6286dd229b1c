"""Finds the label of a value: the `Price:` in `<tr><th>Price:<td>12`, in `<b>Price</b>: 12` or in `Price: 12`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fastwrap.analysis.page import AnalysedPage

LONGEST_LABEL = 80  # characters

_LEAVES_BACK = 3
_LABEL_TAGS = frozenset("th td dt label b strong h3 h4 h5 h6".split())
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_LABEL_IN_LINE = re.compile(r"(?:\A|[\n:|])[ \t]*([^\d\n:|]+:)[ \t]*\Z")


class Label(NamedTuple):
    """A text that stands before a value, in a node of its own."""

    text: str  # with the colon that follows it, if there is one
    leaf: int
    row: int  # the innermost element that holds both the label and the value
    label_side: int  # the child of the row that holds the label
    value_side: int  # the child of the row that holds the value
    leaves_between: int
    is_marked: bool  # by a colon, or by an element such as `th`


def _child_holding(page: AnalysedPage, row: int, node: int) -> int:
    while page.parent[node] != row:
        node = page.parent[node]
    return node


def _as_label(page: AnalysedPage, leaf: int, value: int, leaves_between: int) -> Label | None:
    text = page.text_of(leaf)
    if len(text) > LONGEST_LABEL or not _TWO_LETTERS.search(text):
        return None
    if page.text[page.end[leaf] : page.start[value] + 1].lstrip().startswith(":"):
        text += ":"
    row = page.common_ancestor(leaf, value)
    label_side, value_side = _child_holding(page, row, leaf), _child_holding(page, row, value)
    is_marked = text.endswith(":") or page.names[label_side] in _LABEL_TAGS
    return Label(text, leaf, row, label_side, value_side, leaves_between, is_marked)


def possible_labels(page: AnalysedPage, value: int) -> Iterator[Label]:
    """Yield each of the last few texts before a node that could be its label, the nearest first."""
    leaf = page.leaf_before(value)
    for leaves_between in range(_LEAVES_BACK):
        if leaf is None:
            return
        if label := _as_label(page, leaf, value, leaves_between):
            yield label
        leaf = page.leaf_before(leaf)


def label_of(page: AnalysedPage, value: int) -> Label | None:
    """Return the possible label that has nothing but signs between itself and a node."""
    label = next(possible_labels(page, value), None)
    if label is None or _LETTER_OR_DIGIT.search(page.text, page.end[label.leaf], page.start[value]):
        return None
    return label


def label_in_line(page: AnalysedPage, offset: int) -> str:
    """Return the words and the colon just before an offset in its line of the page's text, or an empty string."""
    found = _LABEL_IN_LINE.search(page.text[max(0, offset - LONGEST_LABEL) : offset])
    return found[1] if found and _TWO_LETTERS.search(found[1]) else ""
