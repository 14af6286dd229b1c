"""A page as `infer` reads it: tokens, the lines and pieces that they form, and the elements around them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from fastwrap._core import looks_binary
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import PageError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.media import PLAIN_TEXT
from fastwrap.engine.page import Page, parsed
from fastwrap.engine.tree import Tree
from fastwrap.infer.grids import Grids
from fastwrap.model.tokens import BREAK, DIGITS, EDGE, LINE, SEPARATED, SEPARATOR, SPACED, Span, TokenText, plain_page
from fastwrap.sources.kinds import media_type

_BRACKETS = {")": "(", "]": "[", '"': '"', "\u201d": "\u201c"}
_FRACTION = re.compile(r"\d[/\u2044]\d")
_LONGEST_NUMBER = 5  # tokens
_MOST_ENDINGS = 4
_LONGEST_SLOT = 4
_LONGEST_LANGUAGE = 40


def language_of(page: Page) -> str:
    return page.attributes(0).get("lang", "")[:_LONGEST_LANGUAGE]


class Document(TokenText, Tree):
    def __init__(self, page: Page, *, is_plain: bool = False):
        super().__init__(page, joins_wrapped_lines=is_plain)
        self.is_plain = is_plain
        self.parent, self.last, self.tag, self.node_start, self.node_end = (
            memoryview(page.flat.column(name)).cast("i") for name in ("parent", "last", "tag", "start", "end")
        )
        self._cuts = {level: self.tokens.cuts(level) for level in (SEPARATED, EDGE, LINE)}
        self._slots: dict[int, str] = {}

    @cached_property
    def language(self) -> str:
        return language_of(self.page)

    @cached_property
    def tables(self) -> Grids:
        return Grids(self.page, self.parent)

    @cached_property
    def title(self) -> Span:
        """The tokens of the title element."""
        head = self.last[1] if len(self.tag) > 1 and self.name(1) == "head" else 0
        return self.span_of_node(1) if head and self.node_end[1] > self.node_start[1] else (0, 0)

    def name(self, node: int) -> str:
        return self.page.tag_names[self.tag[node]]

    def span_of_node(self, node: int) -> Span:
        return self.span_of(self.node_start[node], self.node_end[node])

    def cut_after(self, token: int, level: int) -> int:
        cuts = self._cuts[level]
        return cuts[min(bisect_right(cuts, token), len(cuts) - 1)]

    def cut_before(self, token: int, level: int) -> int:
        """The last cut that is not after the token."""
        cuts = self._cuts[level]
        return cuts[bisect_right(cuts, token) - 1]

    def _cuts_within(self, first: int, stop: int, level: int) -> Sequence[int]:
        cuts = self._cuts[level]
        return cuts[bisect_right(cuts, first) : bisect_left(cuts, stop)]

    def trimmed(self, first: int, stop: int) -> Span | None:
        """Without the separators at its ends, but for a bracket whose partner stays, or a sentence's full stop."""
        flags = self.flags
        while first < stop and flags[first] & (BREAK | SEPARATOR):
            if self.word(first) == "(" and ")" in self.text_of(first, stop).rstrip(" )"):
                break
            first += 1
        while first < stop and flags[stop - 1] & (BREAK | SEPARATOR):
            if _BRACKETS.get(self.word(stop - 1), "\0") in self.text_of(first, stop)[:-1]:
                break
            if not self.is_plain and self.word(stop - 1) == "." and min(self.cut[first], self.cut[stop]) >= EDGE:
                break
            stop -= 1
        return (first, stop) if first < stop else None

    def pieces(self, level: int, first: int = 0, stop: int | None = None) -> Iterator[Span]:
        """The stretches between cuts of at least that level."""
        stop = len(self.flags) - 1 if stop is None else stop
        flags = self.flags
        for start, end in pairwise([first, *self._cuts_within(first, stop, level), stop]):
            if not (flags[start] | flags[end - 1]) & (BREAK | SEPARATOR):
                yield start, end
            elif end - start > 1 and (span := self.trimmed(start, end)):
                yield span

    def lines(self, first: int, stop: int) -> Iterator[Span]:
        """With all their signs."""
        edges = pairwise([first, *self._cuts_within(first, stop, LINE), stop])
        return (each for each in edges if not self.flags[each[0]] & BREAK)

    def phrases_from(self, first: int, stop: int) -> set[Span]:
        """The ways in which a value that starts here may end."""
        ends = {stop, min(stop, self.cut_after(first, LINE))}
        for level in (SEPARATED, EDGE):
            cuts = self._cuts[level]
            at = bisect_right(cuts, first)
            ends.update(end for end in cuts[at : at + _MOST_ENDINGS] if end < stop)
        return {span for end in ends if (span := self.trimmed(first, end))}

    def garbles_a_number(self, first: int, stop: int, *, is_typed: bool) -> bool:
        """As a part of 1/2 or of $12<sup>99</sup> would; or the whole of that as a text, which is 1299."""
        start, end = self.characters(first, stop)
        if is_typed:
            in_fraction = _FRACTION.search(self.text, max(start - 2, 0), start + 1) or _FRACTION.match(
                self.text, end - 1
            )
            return bool(in_fraction) or self.passage.cuts_a_number(start, end)
        flags = self.flags
        return stop - first <= _LONGEST_NUMBER and any(
            flags[at - 1] & flags[at] & DIGITS and not flags[at] & SPACED for at in range(first, stop + 1)
        )

    def holder(self, first: int, stop: int) -> int:
        """The innermost element around some tokens."""
        node = self.common_ancestor(self.leaf[first], self.leaf[stop - 1])
        return node if self.tag[node] else self.parent[node]

    def slot(self, first: int, stop: int) -> str:
        """Where some tokens stand in the template: the names and first classes of the elements around them."""
        if (node := self.holder(first, stop)) not in self._slots:
            steps, ancestor = list[str](), node
            while ancestor >= 0 and len(steps) < _LONGEST_SLOT:
                classes = self.page.attributes(ancestor).get("class", "").split() if len(steps) < 2 else []
                steps.append(".".join([self.name(ancestor), *(re.sub("[0-9]", "", each) for each in classes[:1])]))
                ancestor = self.parent[ancestor]
            self._slots[node] = "<".join(steps)
        return self._slots[node]


def document_of(page: Capture, limits: Limits) -> Document:
    if media_type(page) != PLAIN_TEXT:
        return Document(parsed(page, limits))
    text = text_of(page.body, page.content_type)
    if looks_binary(text[:4096].encode(errors="replace")):
        raise PageError("this is binary data, not text")
    return Document(plain_page(text, limits), is_plain=True)
