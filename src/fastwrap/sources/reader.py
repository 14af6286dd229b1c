"""Reads a file, or a part of one, as whatever its first bytes show it to be."""

import io
import sys
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from typing import IO, NamedTuple, TypeVar

from fastwrap._core import Block, PageBatch
from fastwrap.base.errors import FastwrapError, as_refusal
from fastwrap.base.events import NOT_HTML, OTHER_URL, Blocked, Capture, Event, Fault, Skipped
from fastwrap.base.limits import over_limit
from fastwrap.sources.archives import read_archive
from fastwrap.sources.compression import (
    Blocks,
    Bytes,
    Damage,
    DamagedError,
    Feed,
    PlainStream,
    codec_by_name,
    detect_codec,
    seek_member,
)
from fastwrap.sources.framing import ARC, WARC, detect_dialect
from fastwrap.sources.indexes import read_cdx, read_csv_index
from fastwrap.sources.inputs import Input, doubt_about, read_fault
from fastwrap.sources.kinds import OPENING_BYTES, Kind, indexed_kind, kind_of, type_by_name
from fastwrap.sources.pointed import with_records
from fastwrap.sources.remote import RemoteFile
from fastwrap.sources.selection import Selection
from fastwrap.sources.stored import packing_of, record_reader
from fastwrap.sources.table_rows import Found, Pointer, Table
from fastwrap.sources.tables import read_json_lines, read_line, read_parquet

Work = TypeVar("Work")

_TABLE = Skipped("table (see --column)")
_NO_CAPTURES = Skipped("answer of a CDX server that has no captures")
_DEEPEST_CONTAINER = 3
_USUAL_OVERHANG = 256 << 10  # past its end, a stretch reads the rest of one record, and the next


class Part(NamedTuple):
    """An input, or a range of it: of bytes, or for zip and Parquet, of members and row groups."""

    input: Input
    start: int = 0
    stop: int | None = None
    is_stretch: bool = False  # it is a range of bytes
    is_exact: bool = True  # otherwise it begins at the first record from `start` on
    followed_to: int = 0  # where the stretches end that its worker reads next, if they follow on from it


def _opening(blocks: Blocks) -> tuple[Bytes, Damage | None]:
    """The first plain bytes, and any damage before them. The blocks stay to be read."""
    taken: list[Block | Damage] = []
    data: Bytes = b""
    while not data and len(taken) <= 100 and (block := blocks.take()) is not None:
        taken.append(block)
        data = block.data if isinstance(block, Block) else b""
    blocks.put_back(*taken)
    damage = taken[0] if taken and isinstance(taken[0], Damage) else None
    if damage and damage.salvage and not data:
        data = damage.salvage.data
    return data, damage


def in_batches(events: Iterable[Event | None], pages: PageBatch) -> Iterator[PageBatch]:
    """A None stands for what has been added to `pages` directly."""
    for event in events:
        if event is not None:
            pages.add(event)
        if pages.is_full:
            yield pages.take()
        if isinstance(event, Blocked):
            break
    if not pages.is_empty:
        yield pages.take()


def until_blocked(batches: Iterable[Work]) -> Iterator[Work]:
    """Pass on batches and other work, up to the batch in which a server has blocked the run."""
    for batch in batches:
        yield batch
        if isinstance(batch, PageBatch) and any(isinstance(fault, Blocked) for fault in batch.faults):
            return


class PartReader:
    """Iterate over it once. For a part of an archive it then knows where it began and where the next must."""

    def __init__(self, part: Part, selection: Selection):
        self._part = part
        self._selection = selection
        self.first_offset: int | None = None
        self.next_offset: int | None = None
        self._feed: Feed | None = None
        self._pages = PageBatch()

    @property
    def position(self) -> int:
        """How far into the file a read from start to end has come."""
        return self._feed.offset if self._feed else 0

    def __iter__(self) -> Iterator[PageBatch]:
        return in_batches(with_records(self._read(), self._pages, self._selection), self._pages)

    def items(self) -> Generator[Event | Pointer, None, None]:
        """As `events`, but the records that an index lists are not fetched."""
        for item in self._read():
            if not self._pages.is_empty:
                yield from self._pages.take().events()
            if item is not None:
                yield item
        yield from self._pages.take().events()

    def events(self) -> Iterator[Event]:
        return (event for pages in self for event in pages.events())

    def _read(self) -> Iterator[Found]:
        source = self._part.input
        try:
            if source.objects:
                yield from source.objects.read(Table(source.name, self._selection))
                return
            with source.opened() as file:
                yield from self._read_file(file, source.name)
                yield doubt_about(file, source.name)
        except (OSError, FastwrapError) as error:
            yield read_fault(source.name, error)
        except BaseException as error:
            yield Fault(source.name, None, str(as_refusal(error)))

    def _read_file(self, file: IO[bytes], name: str) -> Iterator[Found]:
        part = self._part
        if part.is_stretch:
            return self._read_stretch(file, name)
        feed = self._feed = Feed(file)
        if part.input.size is not None and (kind := indexed_kind(bytes(feed.peek(4)))):
            return self._read_indexed(file, kind, name, part.input.is_named, 0, slice(part.start, part.stop))
        if isinstance(file, RemoteFile) and part.input.size:
            file.expect(range(file.tell(), part.input.size))
        return self._read_stream(feed, name, part.input.is_named, 0)

    def _read_stretch(self, file: IO[bytes], name: str) -> Iterator[Found]:
        part = self._part
        feed = Feed(io.BytesIO(part.input.opening) if part.input.opening else file, read_bytes=OPENING_BYTES)
        codec, dialect = packing_of(feed)
        lead = int(not codec)  # a record that starts a line is found by the line feed before it
        start, stop = max(part.start, feed.offset) - (0 if part.is_exact else lead), part.stop or sys.maxsize
        if isinstance(file, RemoteFile):
            wanted = range(start, max(stop, part.followed_to) + _USUAL_OVERHANG)
            file.expect(wanted, stop - lead if part.followed_to > stop else None)
        file.seek(start)
        feed = Feed(file, start)
        if dialect is None:
            if not part.is_exact:
                read_line(feed, 0)
            self.first_offset = feed.offset
            yield from read_json_lines(feed, Table(name, self._selection), is_plain=True, stop=stop)
            self.next_offset = feed.offset
            return
        if codec and not part.is_exact:
            seek_member(feed, codec, lambda opening: dialect.opens(opening, 0))
        records = record_reader(Blocks(feed, codec, stop), dialect, self._selection, stop)
        self.first_offset = feed.offset if codec or part.is_exact else records.synchronise()
        yield from read_archive(records, self._pages, name, self._selection)
        self.next_offset = part.input.size if records.next_offset is None else records.next_offset

    def _read_stream(self, feed: Feed, name: str, is_named: bool, depth: int) -> Iterator[Found]:
        codec = detect_codec(feed)
        if not codec and not detect_dialect(bytes(feed.peek(OPENING_BYTES))):
            codec = codec_by_name(feed, name)
        blocks = Blocks(feed, codec)
        data, damage = _opening(blocks)
        try:
            dialect = detect_dialect(data[:OPENING_BYTES])
            if damage and not data:
                raise FastwrapError(damage.message)
            kind = None if dialect else kind_of(name, bytes(data), self._selection, is_named=is_named)
        except FastwrapError as error:
            yield Fault(name, None, str(error))
            return
        if kind is None or kind in ("warc", "arc"):
            dialect = dialect or (WARC if kind == "warc" else ARC)
            records = record_reader(blocks, dialect, self._selection)
            yield from read_archive(records, self._pages, name, self._selection, is_file=not depth)
            return
        stream = PlainStream(blocks, salvages=kind in ("tar", "json lines"))
        try:
            if kind in ("page", "mhtml"):
                yield from self._read_page(kind, stream, name)
            else:
                yield from self._read_kind(kind, Feed(stream), name, is_named, depth, is_plain=not (codec or depth))
            stream.check()
        except DamagedError as error:
            yield Fault(name, None, str(error))

    def _read_kind(
        self, kind: Kind, plain: Feed, name: str, is_named: bool, depth: int, *, is_plain: bool
    ) -> Iterator[Found]:
        table = Table(name, self._selection)
        if kind == "other":
            yield NOT_HTML
        elif kind == "no captures":
            yield _NO_CAPTURES
        elif kind == "json lines":
            is_wanted = is_named or self._selection.html_column
            yield from read_json_lines(plain, table, is_plain=is_plain) if is_wanted else [_TABLE]
        elif kind == "csv index":
            yield from read_csv_index(plain, table)
        elif kind == "cdx":
            yield from read_cdx(plain, table)
        elif depth >= _DEEPEST_CONTAINER:
            yield Fault(name, None, f"this {kind} file lies inside {depth} others, which is too deep")
        elif kind == "tar":
            from fastwrap.sources.containers import read_tar

            yield from read_tar(plain, name, partial(self._read_stream, is_named=False, depth=depth + 1))
        else:
            from tempfile import TemporaryFile

            with TemporaryFile() as copy:  # zip and Parquet are read from their end
                copy.writelines(iter(plain.read, b""))
                yield from self._read_indexed(copy, kind, name, is_named, depth, slice(None))

    def _read_page(self, kind: Kind, stream: PlainStream, name: str) -> Iterator[Found]:
        if kind == "page" and not self._selection.wants_url(None):
            yield OTHER_URL
            return
        parts, size = [], 0
        while size <= self._selection.page_bytes and (data := stream.read()):
            parts.append(data)
            size += len(data)
        content_type = self._selection.retyped(type_by_name(name))
        page = Capture(b"".join(parts), name, truncated=stream.is_damaged, content_type=content_type)
        if size > self._selection.page_bytes:
            yield Fault(name, None, str(over_limit("page_bytes", self._selection.page_bytes)))
        elif kind == "mhtml":
            from fastwrap.sources.mhtml import read_mhtml

            yield read_mhtml(page, self._selection)
        elif size or not page.truncated:
            yield page

    def _read_indexed(
        self, file: IO[bytes], kind: Kind, name: str, is_named: bool, depth: int, members: slice
    ) -> Iterator[Found]:
        if kind == "zip":
            from fastwrap.sources.containers import read_zip

            return read_zip(file, name, members, partial(self._read_stream, is_named=False, depth=depth + 1))
        if is_named or self._selection.html_column:
            return read_parquet(file, Table(name, self._selection), members)
        return iter([_TABLE])
