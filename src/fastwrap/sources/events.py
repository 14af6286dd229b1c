"""What reading an input gives: pages, things that are not pages, and faults."""

import re
from datetime import datetime
from typing import NamedTuple

from fastwrap.limits import DEFAULT_LIMITS


class Capture(NamedTuple):
    """One page, and where it came from."""

    body: bytes
    source: str
    url: str | None = None
    date: datetime | None = None
    offset: int | None = None
    truncated: bool = False
    content_type: str | None = None


class Skipped(NamedTuple):
    reason: str


class Fault(NamedTuple):
    """Something that was lost or damaged. A `transient` one may be gone on another try."""

    source: str
    offset: int | None
    message: str
    transient: bool = False

    def __str__(self) -> str:
        line = f"{self.source}{'' if self.offset is None else f' at offset {self.offset}'}: {self.message}"
        # Names and URLs come from outside and must not steer a terminal.
        return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


Event = Capture | Skipped | Fault

HTML_TYPES = ("text/html", "application/xhtml+xml")
NOT_HTML = Skipped("not HTML")
OTHER_URL = Skipped("URL filter")


class Selection(NamedTuple):
    """Which records are pages, and how they are found."""

    url: re.Pattern[str] | None = None
    statuses: frozenset[int] = frozenset({200})
    html_column: str | None = None
    url_column: str | None = None
    page_bytes: int = DEFAULT_LIMITS.page_bytes

    def wants_url(self, url: str | None) -> bool:
        return self.url is None or (url is not None and self.url.search(url) is not None)


def is_html_type(content_type: str | None) -> bool:
    return content_type is not None and content_type.lstrip(' "').lower().startswith(HTML_TYPES)
