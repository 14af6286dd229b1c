"""Which pages of the inputs a run wants."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.base.media import bare_type, opens_as_html, opens_as_pdf, page_type
from fastwrap.base.schema import Member

DEFAULT_CONNECTIONS = 10  # as in Common Crawl's own downloader
DEFAULT_MAX_PAGES = 1000
DEFAULT_DELAY = 0.5

Statuses = int | str | Iterable[int]
Texts = str | Iterable[str]  # one or several

_ANY_TYPE = "application/octet-stream"


def statuses_in(text: str) -> frozenset[int]:
    codes = [code.strip().lower() for code in text.replace("any", "xxx").split(",")]
    if not all(re.fullmatch("[0-9x]{3}", code) for code in codes):
        raise FastwrapError(f"expected codes such as 200,404 or 2xx, or any, and not the status {text}")
    pattern = re.compile("|".join(codes).replace("x", "."))
    return frozenset(status for status in range(1000) if pattern.fullmatch(f"{status:03}"))


class WebRules(NamedTuple):
    max_pages: int = DEFAULT_MAX_PAGES
    hosts: Sequence[str] = ()  # besides the starting ones; * is any public host
    delay: float = DEFAULT_DELAY  # seconds between two requests to one site

    def checked(self) -> "WebRules":
        hosts = (self.hosts,) if isinstance(self.hosts, str) else tuple(self.hosts)
        if wrong := next((host for host in hosts if "/" in host), None):
            raise FastwrapError(f"a host is a name such as shop.example, perhaps with a port, and not {wrong}")
        if not 0 <= self.delay <= 300:
            raise FastwrapError("the delay must be from 0 to 300 seconds")
        return self._replace(hosts=hosts)


class Selection(NamedTuple):
    """Which records are pages, and how they are found."""

    url: re.Pattern[str] | None = None
    statuses: frozenset[int] = frozenset({200})
    html_column: str | None = None
    url_column: str | None = None
    page_bytes: int = DEFAULT_LIMITS.page_bytes
    starts: tuple[str, ...] = ()  # if given, the inputs serve only to resolve links
    may_fetch: bool = False  # links that are not in the inputs
    web: WebRules = WebRules()
    with_assets: bool = False  # an archive's styles, fonts and images count too, whatever their URL
    other_type: str | None = None  # the media type that is read besides HTML
    types: frozenset[str] = frozenset({"html"})  # of the responses and the files in folders that are pages
    for_links: bool = False  # note all that a link needs in order to find its capture
    base: str | None = None  # where the file names of an index start
    encoding: str | None = None  # in place of the one that a page declares
    kept: tuple[Member, ...] = ()  # the columns of a table or an index that its pages carry along
    connections: int = DEFAULT_CONNECTIONS  # requests under way to one web server
    wants_host: Callable[[str], bool] | None = None  # a page on any other host may come with a part of its body only
    is_sampling: bool = False  # their types are not yet known, and values stay as they are

    def retyped(self, content_type: str | None) -> str | None:
        return f"{bare_type(content_type) or _ANY_TYPE}; charset={self.encoding}" if self.encoding else content_type

    def may_want(self, content_type: str | None) -> bool:
        kind = page_type(content_type)
        return kind is None or kind in self.types or bare_type(content_type) == self.other_type

    def wants_untyped(self, body: bytes) -> bool:
        """Decide by the body's first bytes, for a response whose type tells nothing."""
        return ("html" in self.types and opens_as_html(body)) or ("pdf" in self.types and opens_as_pdf(body))

    def wants(self, content_type: str | None, body: bytes) -> bool:
        if page_type(content_type) is None:
            return self.wants_untyped(body)
        return self.may_want(content_type)

    def wants_url(self, url: str | None) -> bool:
        return self.url is None or (url is not None and self.url.search(url) is not None)
