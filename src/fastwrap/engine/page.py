"""From the bytes of a page to its flat tree."""

from copy import copy
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from fastwrap._core import FlatPage
from fastwrap.base.events import Capture, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.responses import capture_of, status_of
from fastwrap.engine.questions import KEY, engine_for

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BUFFERS = bytearray | memoryview
_PAGES = Html | Capture


def _with_headers(
    page: Any, url: str | None, content_type: str | None
) -> tuple[Html | Capture, str | None, str | None]:
    if not isinstance(page, _PAGES) and status_of(page) is not None:
        page = capture_of(page)
    if isinstance(page, Capture):
        return page, url or page.url, content_type or page.content_type
    return page, url, content_type


class Page:
    """A parsed page, which several wrappers can share and which answers quick questions. It can be pickled.

    Its nodes are numbered in document order, and the `html` element is 0. The subtree of node `n` is the nodes from `n`
    to `last[n]`, and its text is `text[start[n]:end[n]]`. The arrays are read-only NumPy arrays.

    Args:
        html: The page, as for `Wrapper.extract`.
        url: The page's URL.
        content_type: The page's `Content-Type` header.
        limits: The limits for the page.
        repair: Whether to use the slower parser even if the page does not need it. The result is the same.

    Examples:
        >>> page = fastwrap.Page("<p>One <a href=/two>two</a>")
        >>> page.css("a::attr(href)"), page.text
        (['/two'], 'One two')
    """

    def __init__(
        self,
        html: Html | Capture | Any,
        url: str | None = None,
        content_type: str | None = None,
        *,
        limits: Limits = DEFAULT_LIMITS,
        repair: bool = False,
    ):
        if type(html) is not bytes:
            html, url, content_type = _with_headers(
                bytes(html) if isinstance(html, _BUFFERS) else html, url, content_type
            )
        self.url = url
        self._limits, self._given = limits, (html, content_type, repair)
        self.flat = FlatPage(html, url, content_type, limits if limits is DEFAULT_LIMITS else limits.checked(), repair)

    def __reduce__(self) -> tuple[Any, ...]:
        html, content_type, repair = self._given
        return partial(Page, limits=self._limits, repair=repair), (html, self.url, content_type)

    def __copy__(self) -> "Page":
        same = object.__new__(Page)
        vars(same).update(vars(self))
        return same

    def __repr__(self) -> str:
        return f"<Page of {len(self):,} nodes{f' at {self.url[:80]}' if self.url else ''}>"

    def __len__(self) -> int:
        return len(self.flat)

    def _column(self, name: str) -> "NDArray[np.int32]":
        import numpy as np

        return np.frombuffer(self.flat.column(name), np.int32)

    @cached_property
    def tag(self) -> "NDArray[np.int32]":
        """Each node's index in `tag_names`. For a text node it is 0."""
        return self._column("tag")

    @cached_property
    def parent(self) -> "NDArray[np.int32]":
        """Each node's parent; -1 for the root."""
        return self._column("parent")

    @cached_property
    def last(self) -> "NDArray[np.int32]":
        """Each node's last descendant, or the node itself."""
        return self._column("last")

    @cached_property
    def start(self) -> "NDArray[np.int32]":
        """Where each node starts in `text`, in characters."""
        return self._column("start")

    @cached_property
    def end(self) -> "NDArray[np.int32]":
        """Where each node ends in `text`, in characters."""
        return self._column("end")

    @cached_property
    def tag_names(self) -> tuple[str, ...]:
        """The names that the numbers in `tag` stand for."""
        return tuple(self.flat.tag_names())

    @property
    def text(self) -> str:
        """The text of the whole page, without scripts and styles."""
        return self.flat.text()

    @property
    def repaired(self) -> bool:
        """Whether the slower parser, selectolax, built the tree."""
        return self.flat.repaired

    def name(self, node: int) -> str:
        """Return a node's tag name, or `"content"` for a text node.

        Args:
            node: The node's number.
        """
        return self.tag_names[int(self.tag[node])]

    def attributes(self, node: int) -> dict[str, str]:
        """Return the attributes that are written on an element, with lower-case names.

        Args:
            node: The node's number.
        """
        return self.flat.attributes(node)

    def elementtext(self, node: int) -> str:
        """Return a node's text. For a script or a style, this is its content.

        Args:
            node: The node's number.
        """
        if (content := self.flat.raw_content(node)) is not None:
            return content.strip(" \t\n\r\f\xa0")
        return self.text[self.start[node] : self.end[node]]

    def css(self, selector: str) -> list[str]:
        """Return the text of each match of a CSS selector.

        Args:
            selector: The selector, which may end in `::text` or `::attr(name)`.
        """
        return self._answer(selector, is_css=True)

    def xpath(self, expression: str) -> list[str]:
        """Return the text of each match of an XPath.

        Args:
            expression: The XPath.
        """
        return self._answer(expression, is_css=False)

    def _answer(self, selector: str, *, is_css: bool) -> list[str]:
        values: list[str] = engine_for(selector, is_css, self._limits).record(self.flat, self.url, None)[KEY]
        return values


Given = Html | Page | Capture | Any  # the last is a response of httpx, requests or Scrapy


def for_kernels(
    page: Given, url: str | None = None, content_type: str | None = None
) -> tuple[Html | Capture | FlatPage, str | None, str | None]:
    if isinstance(page, Page):
        return page.flat, url or page.url, None
    return _with_headers(page, url, content_type)


def parsed(capture: Capture, limits: Limits) -> Page:
    return Page(capture, limits=limits)


def as_page(page: Given, url: str | None, content_type: str | None, limits: Limits) -> Page:
    if not isinstance(page, Page):
        return Page(page, url, content_type, limits=limits)
    if url:
        page = copy(page)
        page.url = url
    return page
