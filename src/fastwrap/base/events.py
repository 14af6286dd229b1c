"""What reading an input gives: pages, things that are not pages, and faults."""

import warnings
from collections import Counter
from datetime import datetime
from typing import Any, NamedTuple

from fastwrap.base.headers import NO_HEADERS, Headers

Html = bytes | bytearray | memoryview | str


class Capture(NamedTuple):
    """One page and where it came from, as `read` gives it. `extract`, `stream` and `run` take it as it is.

    Attributes:
        body: The page's bytes, after decompression.
        source: The input that it was read from.
        url: Its URL, if known.
        date: When it was captured, if known.
        offset: The byte offset of its record in the input, or the number of its row in a table.
        truncated: Whether it is known to be incomplete.
        content_type: Its `Content-Type` header.
        language: Its `Content-Language` header.
        kept: The values that `keep` asked for, by name.
        headers: Its WARC and HTTP headers, as a mapping in which the case of a name does not matter.
    """

    body: bytes
    source: str
    url: str | None = None
    date: datetime | None = None
    offset: int | None = None
    truncated: bool = False
    content_type: str | None = None
    stored_size: int = 0  # so many bytes at its offset can be read again by themselves; 0 if none can
    keys: tuple[str, ...] = ()  # its record's id and digest, by which a revisit may refer to it
    language: str | None = None
    kept: dict[str, Any] | None = None
    headers: Headers = NO_HEADERS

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
    """A page or a part of an input that was damaged, refused or lost. `str(fault)` is a line to show.

    Attributes:
        source: The input.
        offset: The place in the input, if the fault has one.
        message: What went wrong.
        transient: Whether another try may succeed, as after a network error.
    """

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
    """The warning that tells of a `Fault`, unless you pass `on_fault`."""


def warn(fault: Fault) -> None:
    warnings.warn(str(fault), FaultWarning, stacklevel=3)


def printed(text: str) -> str:
    """Names and URLs come from outside, and must not steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


Event = Capture | Skipped | Fault

NOT_HTML = Skipped("not HTML")
OTHER_URL = Skipped("URL filter")
