"""What reading an input gives: pages, things that are not pages, and faults."""

import warnings
from collections import Counter
from datetime import datetime
from typing import Any, NamedTuple

from fastwrap.base.headers import NO_HEADERS, Headers

Html = bytes | bytearray | memoryview | str


class Capture(NamedTuple):
    """One page, and where it came from."""

    body: bytes
    source: str
    url: str | None = None
    date: datetime | None = None
    offset: int | None = None
    truncated: bool = False
    content_type: str | None = None
    stored_size: int = 0  # so many bytes at its offset can be read again by themselves; 0 if none can
    keys: tuple[str, ...] = ()  # its record's id and digest, by which a revisit may refer to it
    language: str | None = None  # its Content-Language
    kept: dict[str, Any] | None = None  # the values that `keep` asks for, of its row in a table or an index
    headers: Headers = NO_HEADERS  # of its WARC record and its HTTP response

    def __repr__(self) -> str:
        return f"<Capture of {len(self.body):,} bytes from {printed((self.url or self.source)[:200])}>"


class Original(NamedTuple):
    """What a revisit record says of the capture that has its body."""

    keys: tuple[str, ...]
    url: str | None
    date: datetime | None


class Skipped(NamedTuple):
    reason: str
    url: str | None = None  # of a response, so that a crawl can tell what a link to it found
    location: str | None = None  # where it redirects
    date: datetime | None = None
    original: Original | None = None


class NoWrapper(NamedTuple):
    """A page that no wrapper is for."""

    group: str
    sample: str


class Missed(NamedTuple):
    """Counts of the pages that a wrapper could be for by their address, and that no wrapper's @match took."""

    by_wrapper: Counter[str]
    by_host: Counter[str]


class Fault(NamedTuple):
    """Something that was lost or damaged. A `transient` one may be gone on another try."""

    source: str
    offset: int | None
    message: str
    transient: bool = False

    def __str__(self) -> str:
        return printed(f"{self.source}{'' if self.offset is None else f' at offset {self.offset}'}: {self.message}")


class Notice(Fault):
    """What the user should know, although nothing is known to be lost."""


class Blocked(Fault):
    """A server refuses every request. The run stops here, so as to send no more."""


class FaultWarning(UserWarning):
    """An input was damaged or a page refused, and reading went on."""


def warn(fault: Fault) -> None:
    warnings.warn(str(fault), FaultWarning, stacklevel=3)


def printed(text: str) -> str:
    """Names and URLs come from outside, and must not steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


Event = Capture | Skipped | Fault

NOT_HTML = Skipped("not HTML")
OTHER_URL = Skipped("URL filter")
