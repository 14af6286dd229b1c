"""A page as `infer` reads it: tokens, the lines and pieces that they form, and the elements around them."""

import re
from functools import cached_property

from fastwrap._core import Phrasing, looks_binary
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import PageError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.media import PLAIN_TEXT
from fastwrap.engine.page import Page, parsed
from fastwrap.engine.tree import Tree
from fastwrap.infer.grids import Grids
from fastwrap.model.tokens import DIGITS, SPACED, Span, TokenText, plain_page
from fastwrap.sources.kinds import media_type

_FRACTION = re.compile(r"\d[/\u2044]\d")
_LONGEST_NUMBER = 5  # tokens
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
        self.phrasing = phrasing = Phrasing(self.tokens, is_plain)
        self.cut_after, self.cut_before, self.is_colon = phrasing.cut_after, phrasing.cut_before, phrasing.is_colon
        self.trimmed, self.pieces, self.phrases_from = phrasing.trimmed, phrasing.pieces, phrasing.phrases_from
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
