"""Defines `Document`, a page as `infer` reads it: its tokens, and the elements around them.

A token is a run of letters, a run of digits, a sign or a line break. `first` and `stop` are a phrase's first token and
the token after its last, while `start` and `end` count characters. `cut[token]` says how clearly the text is divided
before a token, from `IN_WORD` up to `LINE`, and `leaf[token]` is its node. The tokens come from `TokenText`
(model/tokens.py). A phrase's `holder` is the innermost element around it.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from fastwrap._core import looks_binary
from fastwrap._infer import Phrasing, TableCells
from fastwrap.analysis.page import AnalysedPage, language_of
from fastwrap.analysis.structure import Signatures
from fastwrap.analysis.tables import Cell, cell_around
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import PageError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.media import PLAIN_TEXT
from fastwrap.engine.page import Page, parsed
from fastwrap.engine.tree import Tree
from fastwrap.model.tokens import IN_WORD, Span, TokenText, plain_page
from fastwrap.sources.kinds import media_type

_FRACTION = re.compile(r"\d[/\u2044]\d")  # with a slash or a fraction slash
_SNIFFED_CHARACTERS = 4096  # to tell binary data from text


class Document(TokenText, Tree):
    def __init__(self, page: Page, *, is_plain: bool = False):
        super().__init__(page, joins_wrapped_lines=is_plain)
        self.is_plain = is_plain  # the page is plain text, not HTML
        self.parent, self.last, self.tag, self.node_start, self.node_end = (
            memoryview(page.flat.column(name)).cast("i") for name in ("parent", "last", "tag", "start", "end")
        )
        self.phrasing = phrasing = Phrasing(self.tokens, is_plain)
        self.cut_after, self.cut_before, self.is_colon = phrasing.cut_after, phrasing.cut_before, phrasing.is_colon
        self.trimmed, self.pieces, self.title = phrasing.trimmed, phrasing.pieces, phrasing.title
        self.span_of_node, self.holder = phrasing.span_of_node, phrasing.holder

    @cached_property
    def language(self) -> str:
        return language_of(self.page)

    @cached_property
    def analysis(self) -> AnalysedPage:
        return AnalysedPage(self.page)

    @cached_property
    def _signatures(self) -> Signatures:
        return Signatures(self.analysis, with_columns=False)

    @property
    def cells(self) -> TableCells:
        return self.analysis.cells

    def cell_around(self, node: int) -> Cell | None:
        return cell_around(self.cells, node)

    @cached_property
    def tag_numbers(self) -> dict[str, int]:
        """The number that `tag` has for each name. Every name of HTML is in it."""
        return {name: tag for tag, name in enumerate(self.page.tag_names)}

    def name(self, node: int) -> str:
        return self.page.tag_names[self.tag[node]]

    def splits_a_number(self, start: int, end: int) -> bool:
        """Return whether these characters take only a part of a number, such as 1/2 or $12<sup>99</sup>."""
        in_fraction = _FRACTION.search(self.text, max(start - 2, 0), start + 1) or _FRACTION.match(self.text, end - 1)
        return bool(in_fraction) or self.passage.cuts_a_number(start, end)

    def mentions_of(self, text: str) -> Iterator[Span]:
        """Yield each span where the text stands as whole words, whatever its spaces, without separators at its ends."""
        if not (words := text.split()):
            return
        for match in re.finditer(r"\s*".join(map(re.escape, words)), self.text):
            if span := self.exact_span(*match.span()):
                first, stop = span
                splits_a_word = IN_WORD in (self.cut[first], self.cut[stop])
                if not splits_a_word and (trimmed := self.trimmed(first, stop)):
                    yield trimmed

    def slot(self, first: int, stop: int) -> int:
        """Return the signature of the element around some tokens, which is their place in the page's template."""
        return self._signatures[self.holder(first, stop)]


def document_of(page: Capture, limits: Limits) -> Document:
    if media_type(page) != PLAIN_TEXT:
        return Document(parsed(page, limits))
    text = text_of(page.body, page.content_type)
    if looks_binary(text[:_SNIFFED_CHARACTERS].encode(errors="replace")):
        raise PageError("this is binary data, not text")
    return Document(plain_page(text, limits), is_plain=True)
