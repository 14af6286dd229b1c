"""Finds where a text stands on a page, in its text or in an attribute, whatever its whitespace.

A key is a text without its whitespace. The index searches the page's text in that form too, which is its squeezed text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from fastwrap.analysis.page import AnalysedPage
from fastwrap.analysis.text import letters_and_digits, without_spaces

_LONGEST_RESPELLED = 300  # characters
_EDGE_LENGTH = 24  # characters by which the start and the end of a long text are recognised
_MOST_STARTS = 3  # of a long text


class Location(NamedTuple):
    start: int  # offsets in the page's text; for an attribute, both are its element's start
    end: int
    node: int  # the innermost node that holds it
    is_whole: bool  # it is all of that node's text, or all of the attribute
    attribute: str | None = None


class AttributeKey(NamedTuple):
    node: int
    name: str
    key: str


def is_inside_a_word(text: str, start: int, end: int) -> bool:
    """Return whether `text[start:end]` begins or ends between two letters, or between two digits."""
    pairs = (text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
    return any(len(pair) == 2 and (pair.isalpha() or pair.isdigit()) for pair in pairs)


class TextIndex:
    def __init__(self, page: AnalysedPage):
        self._page = page

    @cached_property
    def squeezed_text(self) -> str:
        return without_spaces(self._page.text)

    @cached_property
    def _word_starts(self) -> tuple[list[int], list[int]]:
        """Where each word starts in the squeezed text, and where in the page's text."""
        spans = [word.span() for word in re.finditer(r"\S+", self._page.text)]
        squeezed_starts = list(accumulate((end - start for start, end in spans), initial=0))
        return squeezed_starts[:-1], [start for start, _ in spans]

    def _offset_in_text(self, squeezed_offset: int) -> int:
        squeezed_starts, starts = self._word_starts
        word = bisect_right(squeezed_starts, squeezed_offset) - 1
        return starts[word] + squeezed_offset - squeezed_starts[word]

    def location_of(self, start: int, end: int) -> Location:
        page = self._page
        node = page.common_ancestor(page.leaf_at(start), page.leaf_at(end - 1))
        return Location(start, end, node, (page.start[node], page.end[node]) == (start, end))

    def location_of_node(self, node: int, *, is_whole: bool = True) -> Location:
        return Location(self._page.start[node], self._page.end[node], node, is_whole)

    def location_of_attribute(self, node: int, name: str, *, is_whole: bool = True) -> Location:
        return Location(self._page.start[node], self._page.start[node], node, is_whole, name)

    def find(self, key: str, low: int, high: int) -> Iterator[Location]:
        """Yield each occurrence of a key between two offsets of the page's text."""
        squeezed_starts, starts = self._word_starts
        position = squeezed_starts[max(0, bisect_right(starts, low) - 1)] if starts else 0
        while (position := self.squeezed_text.find(key, position)) >= 0:
            start, end = self._offset_in_text(position), self._offset_in_text(position + len(key) - 1) + 1
            if end > high:
                return
            if start >= low:
                yield self.location_of(start, end)
            position += 1

    def find_by_its_ends(self, key: str, low: int, high: int) -> Iterator[Location]:
        """Yield where a long text starts and ends, for a page that has more in between, such as an advert."""
        if len(key) <= 2 * _EDGE_LENGTH:
            return
        for head in islice(self.find(key[:_EDGE_LENGTH], low, high), _MOST_STARTS):
            if tail := next(self.find(key[-_EDGE_LENGTH:], head.start + len(key) // 2, high), None):
                yield self.location_of(head.start, tail.end)._replace(is_whole=False)

    @cached_property
    def _attribute_keys(self) -> list[AttributeKey]:
        return [
            AttributeKey(node, name, without_spaces(value))
            for node, attributes in enumerate(self._page.attributes)
            for name, value in attributes.items()
        ]

    def attributes_of(self, first_node: int, last_node: int) -> list[AttributeKey]:
        keys = self._attribute_keys
        return keys[bisect_left(keys, (first_node,)) : bisect_left(keys, (last_node + 1,))]

    @cached_property
    def _elements_by_letters(self) -> dict[str, list[int]]:
        page, elements = self._page, dict[str, list[int]]()
        for node, name in enumerate(page.names):
            if name and 0 < page.end[node] - page.start[node] <= _LONGEST_RESPELLED:
                elements.setdefault(letters_and_digits(page.text_of(node)), []).append(node)
        return elements

    def elements_spelled_like(self, text: str) -> list[int]:
        """Return the elements that have the text's letters and digits, perhaps with other signs or in another case."""
        letters = letters_and_digits(text)
        return self._elements_by_letters.get(letters, []) if letters else []
