"""A page as the learner looks at it, and the places where a value stands."""

import json
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from fastwrap._core import SpanKind
from fastwrap.engine.page import Page
from fastwrap.engine.tree import Tree
from fastwrap.learning.examples import Node, Span

_MOST_PLACES = 400


def squeezed(text: str) -> str:
    """Values match whatever their whitespace."""
    return "".join(text.split())


class Found(NamedTuple):
    """An instance, as the engine describes it."""

    kind: int
    first: int
    last: int
    start: int | None
    end: int | None
    text: str


class Wanted(NamedTuple):
    text: str
    key: str  # squeezed
    span: Span | None = None  # if the user has pointed at it

    def is_met_by(self, found: Found) -> bool:
        return squeezed(found.text) == self.key and (self.span is None or self.span == (found.start, found.end))


class Spot(NamedTuple):
    start: int
    end: int
    node: int  # the innermost that holds it
    is_whole: bool  # it is all of that node's text, or of the attribute
    attribute: str | None = None


class SamplePage(Tree):
    def __init__(self, page: Page, name: str):
        self.page, self.name, self.text = page, name, page.text
        self.names: list[str] = [page.tag_names[tag] if tag else "" for tag in page.tag.tolist()]  # empty for a leaf
        self.parent = page.parent.tolist()
        self.last = page.last.tolist()
        self.start: list[int] = page.start.tolist()
        self.end: list[int] = page.end.tolist()
        self.example_texts: set[str] = set()  # what the examples show to be data
        self.leaves = [node for node, name in enumerate(self.names) if not name]
        self._leaf_starts = [self.start[leaf] for leaf in self.leaves]

    @cached_property
    def attributes(self) -> list[dict[str, str]]:
        return [self.page.attributes(node) if name else {} for node, name in enumerate(self.names)]

    @cached_property
    def lines(self) -> set[str]:
        return {self.text_of(leaf) for leaf in self.leaves}

    def text_of(self, node: int) -> str:
        return self.text[self.start[node] : self.end[node]]

    def leaf_at(self, offset: int) -> int:
        return self.leaves[max(0, bisect_right(self._leaf_starts, offset) - 1)]

    def leaf_before(self, node: int) -> int | None:
        at = bisect_left(self.leaves, node)
        return self.leaves[at - 1] if at else None

    def wanted(self, value: str | Node | Span) -> Wanted:
        if isinstance(value, str):
            forms = [value, unicodedata.normalize("NFC", value), unicodedata.normalize("NFD", value)]
            text = value if value.isascii() else next((each for each in forms if squeezed(each) in self._ink[0]), value)
            return Wanted(text, squeezed(text))
        span = Span(self.start[value.number], self.end[value.number]) if isinstance(value, Node) else value
        text = self.text[span.start : span.end]
        start = span.start + len(text) - len(text.lstrip())
        return Wanted(text.strip(), squeezed(text), Span(start, start + len(text.strip())))

    @cached_property
    def _ink(self) -> tuple[str, list[int], list[int]]:
        """The text without whitespace, and for each word its offset there and in the text."""
        words = list(re.finditer(r"\S+", self.text))
        ink_starts, total = [], 0
        for word in words:
            ink_starts.append(total)
            total += len(word[0])
        return "".join(word[0] for word in words), ink_starts, [word.start() for word in words]

    def _offset(self, ink_offset: int) -> int:
        _, ink_starts, starts = self._ink
        word = bisect_right(ink_starts, ink_offset) - 1
        return starts[word] + ink_offset - ink_starts[word]

    def _text_place(self, start: int, end: int) -> Spot:
        node = self.common_ancestor(self.leaf_at(start), self.leaf_at(end - 1))
        return Spot(start, end, node, (self.start[node], self.end[node]) == (start, end))

    def _splits_a_word(self, place: Spot) -> bool:
        pairs = (self.text[max(edge - 1, 0) : edge + 1] for edge in place[:2])
        return not place.is_whole and any(len(pair) == 2 and (pair.isalpha() or pair.isdigit()) for pair in pairs)

    def _text_places(self, key: str, scope: Found) -> Iterator[Spot]:
        ink, ink_starts, starts = self._ink
        at = ink_starts[max(0, bisect_right(starts, scope.start or 0) - 1)] - 1 if ink else 0
        while (at := ink.find(key, at + 1)) >= 0 and (end := self._offset(at + len(key) - 1) + 1) <= (scope.end or 0):
            if (start := self._offset(at)) >= (scope.start or 0):
                yield self._text_place(start, end)

    @cached_property
    def _attribute_values(self) -> list[tuple[int, str, str]]:
        return [
            (node, name, squeezed(value)) for node, each in enumerate(self.attributes) for name, value in each.items()
        ]

    def holds(self, scope: Found, node: int) -> bool:
        inside = scope.kind != SpanKind.TEXT or (scope.start or 0) <= self.start[node] <= self.end[node] <= (
            scope.end or 0
        )
        return scope.first <= node <= scope.last and inside

    def places(self, wanted: Wanted, scope: Found) -> list[Spot]:
        """The better kinds first: whole nodes, whole attributes, words in a text; and only failing those, any part."""
        if wanted.span:
            return [self._text_place(*wanted.span)] if wanted.key else []
        texts = [
            place for place, _ in zip(self._text_places(wanted.key, scope), range(10 * _MOST_PLACES), strict=False)
        ]
        attributes = [
            Spot(self.start[node], self.start[node], node, value == wanted.key, name)
            for node, name, value in self._attribute_values
            if wanted.key in value and self.holds(scope, node)
        ]
        whole = [place for place in texts + attributes if place.is_whole]
        words = [place for place in texts if not place.is_whole and not self._splits_a_word(place)]
        return (whole + words or texts or attributes)[:_MOST_PLACES]

    @cached_property
    def json_scripts(self) -> list[tuple[int, Any]]:
        found = []
        for node, name in enumerate(self.names):
            if name == "script" and "json" in self.attributes[node].get("type", "").lower():
                try:
                    found.append(
                        (node, json.loads(self.page.elementtext(node), parse_float=str, parse_int=str, strict=False))
                    )
                except (ValueError, RecursionError):
                    continue
        return found

    def nearest_text(self, text: str) -> str | None:
        from difflib import get_close_matches

        return next(
            iter(get_close_matches(text, [line for line in self.lines if len(line) < 3 * len(text) + 20], 1, 0.4)), None
        )
