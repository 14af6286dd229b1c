"""Fetches the records that an index points at: many at once, and neighbours in one request."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from fastwrap._core import LONGEST_HEADER, PageBatch
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Event, Fault
from fastwrap.base.limits import over_limit
from fastwrap.base.threads import side_by_side
from fastwrap.sources.compression import ZSTD_MAGIC, Codec
from fastwrap.sources.inputs import read_fault
from fastwrap.sources.locations import is_http, is_remote
from fastwrap.sources.portions import ForbiddenError, GaveUpError
from fastwrap.sources.remote import Known, RemoteFile
from fastwrap.sources.selection import Selection
from fastwrap.sources.stored import codec_of, read_stored, stored_size
from fastwrap.sources.table_rows import Found, Pointer

_AT_ONCE_FROM_A_STORE = 24
_ROUND_BYTES = 32 << 20  # that are planned, and may be held, together
_LONGEST_REQUEST = 8 << 20
_WASTE = 0.1  # of the wanted bytes; so many more are fetched, to join neighbours
_FIRST_GUESS = 64 << 10  # at a length that the index does not state
_LEAST_WEIGHT = 4 << 10


def weight_of(pointer: Pointer) -> int:
    """What it costs, in bytes of input. A request takes its time however short it is."""
    return max(pointer.length or _FIRST_GUESS, _LEAST_WEIGHT)


class _Request(NamedTuple):
    location: str
    start: int
    stop: int | None  # None asks for one record, however long


def _plan(pointers: Sequence[Pointer]) -> list[_Request]:
    """The request that serves each. The smallest gaps are closed first."""
    own = [
        _Request(pointer.path, pointer.offset, pointer.length and pointer.offset + pointer.length)
        for pointer in pointers
    ]
    spans = sorted({request for request in own if request.stop})
    gaps = [
        (max(0, after.start - (before.stop or 0)), after)
        for before, after in pairwise(spans)
        if before.location == after.location
    ]
    spare, joins_on = _WASTE * sum((span.stop or 0) - span.start for span in spans), set()
    for gap, span in sorted(gaps):
        if (spare := spare - gap) >= 0:
            joins_on.add(span)
    groups: list[list[_Request]] = []
    for span in spans:
        if span in joins_on and (span.stop or 0) - groups[-1][0].start <= _LONGEST_REQUEST:
            groups[-1].append(span)
        else:
            groups.append([span])
    joined: dict[_Request, _Request] = {}
    for group in groups:
        joined |= dict.fromkeys(group, group[0]._replace(stop=max(request.stop or 0 for request in group)))
    return [joined.get(request, request) for request in own]


def _read(location: str, wanted: range) -> bytes:
    """Fewer bytes if the file ends."""
    if not is_remote(location):
        with open(location, "rb", buffering=0) as file:
            file.seek(wanted.start)
            return file.read(len(wanted))
    with RemoteFile(location, Known(), needs_ranges=True) as remote:
        remote.expect(wanted)
        return remote.read(len(wanted))


class _Fetcher:
    def __init__(self, selection: Selection):
        self._selection = selection
        self._codecs: dict[str, Codec | None] = {}
        self._answered_at = 0.0
        self._silence: dict[str, GaveUpError] = {}  # by host, if nothing at all came while a request was tried
        self._forbidden: set[str] = set()  # the files that their server refuses

    def _codec(self, location: str, data: bytes) -> Codec | None:
        """Only zstd needs something from the start of the file."""
        if not data.startswith(ZSTD_MAGIC):
            return None
        if location not in self._codecs:
            with RemoteFile(location, Known()) if is_remote(location) else open(location, "rb") as file:
                self._codecs[location] = codec_of(file)
        return self._codecs[location]

    def _one_record(self, location: str, start: int) -> bytes:
        data, size = b"", _FIRST_GUESS
        while True:
            data += _read(location, range(start + len(data), start + size))
            found = stored_size(data, self._codec(location, data))
            if found or len(data) < size or size > self._selection.page_bytes:
                return data[:found]
            size *= 4

    def _fetch(self, request: _Request) -> bytes | Exception:
        location, start, stop = request
        host, started = "/".join(location.split("/")[:3]), time.monotonic()
        if host in self._silence:
            return self._silence[host]
        if location in self._forbidden:
            return ForbiddenError()
        try:
            data = _read(location, range(start, stop)) if stop else self._one_record(location, start)
            self._codec(location, data)
        except (OSError, FastwrapError) as error:
            if isinstance(error, GaveUpError) and self._answered_at < started:
                self._silence[host] = error
            if isinstance(error, ForbiddenError):
                self._forbidden.add(location)
            return error
        self._answered_at = time.monotonic()
        return data

    def _fault(self, pointer: Pointer, error: Exception) -> Fault:
        fault = read_fault(pointer.name, error)._replace(offset=pointer.offset)
        if isinstance(error, FileNotFoundError) and not self._selection.base:
            return fault._replace(message=f"{fault.message}; say with --base where the index's files are")
        return fault

    def _take(self, pointer: Pointer, data: bytes | Exception, pages: PageBatch) -> Iterator[Event | None]:
        name = pointer.name
        if isinstance(data, Exception):
            yield self._fault(pointer, data)
            return
        if not data:
            yield Fault(name, pointer.offset, "the file ends before this record")
            return
        count, codec = len(pages), self._codecs.get(pointer.path)
        events = [*read_stored(data, pointer.offset, name, codec, pages, self._selection)]
        for event in filter(None, events):
            pages.add(event)
        if pointer.kept and len(pages) > count:
            pages.keep_with_last(pointer.kept)
        yield None

    def read_round(self, pointers: Sequence[Pointer], pages: PageBatch) -> Iterator[Event | None]:
        requests = _plan(pointers)
        uses, held = Counter(requests), dict[_Request, bytes | Exception]()
        if any(is_remote(use.location) for use in uses):
            is_on_web = any(is_http(request.location) for request in uses)
            at_once = self._selection.connections if is_on_web else _AT_ONCE_FROM_A_STORE
            answers = side_by_side(self._fetch, [*uses], at_once=at_once, ahead=len(uses))
        else:
            answers = (self._fetch(request) for request in [*uses])
        with closing(answers):
            for pointer, request in zip(pointers, requests, strict=True):
                data = held[request] = held[request] if request in held else next(answers)
                uses[request] -= 1
                if not uses[request]:
                    del held[request]
                if isinstance(data, bytes) and pointer.length:
                    start = pointer.offset - request.start
                    data = data[start : start + pointer.length]
                yield from self._take(pointer, data, pages)


def with_records(items: Iterable[Found], pages: PageBatch, selection: Selection) -> Iterator[Event | None]:
    """Adds the record of each pointer to `pages`, and yields a None for it."""
    fetcher = _Fetcher(selection)
    waiting: list[Pointer] = []
    size = 0
    for item in items:
        if not isinstance(item, Pointer):
            if waiting and (item is None or isinstance(item, Capture)):
                yield from fetcher.read_round(waiting, pages)
                waiting, size = [], 0
            yield item
        elif (item.length or 0) > selection.page_bytes + LONGEST_HEADER:
            yield Fault(item.name, item.offset, str(over_limit("page_bytes", selection.page_bytes)))
        else:
            waiting.append(item)
            if (size := size + weight_of(item)) >= _ROUND_BYTES:
                yield from fetcher.read_round(waiting, pages)
                waiting, size = [], 0
    yield from fetcher.read_round(waiting, pages)
