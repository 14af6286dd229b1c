"""Reads a file, or a part of one, as whatever its first bytes show it to be."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import IO, NamedTuple

from fastwrap.base.errors import FastwrapError, as_refusal
from fastwrap.base.events import NOT_HTML, OTHER_URL, Capture, Event, Fault, Selection, Skipped
from fastwrap.base.limits import over_limit
from fastwrap.sources.archives import read_archive
from fastwrap.sources.compression import (
    Block,
    Bytes,
    Codec,
    Damage,
    DamagedError,
    Feed,
    PlainStream,
    codec_by_name,
    detect_codec,
    member_opening,
    read_blocks,
    seek_member,
)
from fastwrap.sources.framing import ARC, WARC, Dialect, RecordReader, detect_dialect
from fastwrap.sources.html_columns import read_json_lines, read_line, read_parquet
from fastwrap.sources.inputs import Input, read_fault
from fastwrap.sources.kinds import OPENING_BYTES, Kind, indexed_kind, kind_of, type_by_name

_TABLE = Skipped("table (see --column)")
_HTTP_HEAD_BYTES = 256 << 10
_DEEPEST_CONTAINER = 3


class Part(NamedTuple):
    """An input, or a range of it: of bytes, or for zip and Parquet, of members and row groups."""

    input: Input
    start: int = 0
    stop: int | None = None
    is_stretch: bool = False  # it is a range of bytes
    is_exact: bool = True  # otherwise it begins at the first record from `start` on


def _opening(blocks: Iterator[Block | Damage]) -> tuple[Bytes, Damage | None, Iterator[Block | Damage]]:
    """The first plain bytes, any damage before them, and all the blocks again."""
    taken: list[Block | Damage] = []
    data: Bytes = b""
    for block in blocks:
        taken.append(block)
        if (isinstance(block, Block) and (data := block.data)) or len(taken) > 100:
            break
    damage = taken[0] if taken and isinstance(taken[0], Damage) else None
    if damage and damage.salvage and not data:
        data = damage.salvage.data
    return data, damage, chain(taken, blocks)


class PartReader:
    """Iterate over it once. For a part of an archive it then knows where it began and where the next must."""

    def __init__(self, part: Part, selection: Selection):
        self._part = part
        self._selection = selection
        self.first_offset: int | None = None
        self.next_offset: int | None = None
        self._feed: Feed | None = None

    @property
    def position(self) -> int:
        """How far into the file a read from start to end has come."""
        return self._feed.offset if self._feed else 0

    def __iter__(self) -> Iterator[Event]:
        source = self._part.input
        try:
            with source.opened() as file:
                yield from self._read_file(file, source.name)
        except (OSError, FastwrapError) as error:
            yield read_fault(source.name, error)
        except BaseException as error:
            yield Fault(source.name, None, str(as_refusal(error)))

    def _read_file(self, file: IO[bytes], name: str) -> Iterator[Event]:
        part, feed = self._part, Feed(file)
        self._feed = feed
        if part.is_stretch:
            return self._read_stretch(file, feed, name)
        if part.input.size is None or not (kind := indexed_kind(bytes(feed.peek(4)))):
            return self._read_stream(feed, name, part.input.is_named, 0)
        return self._read_indexed(file, kind, name, part.input.is_named, 0, slice(part.start, part.stop))

    def _read_stretch(self, file: IO[bytes], feed: Feed, name: str) -> Iterator[Event]:
        part, codec = self._part, detect_codec(feed)
        start = max(part.start, feed.offset)
        dialect = detect_dialect(member_opening(feed, codec) if codec else bytes(feed.peek(4096)))
        start -= not part.is_exact and not codec  # a record that starts a line is found by the line feed before it
        file.seek(start)
        feed = Feed(file, start)
        if dialect is None:
            if not part.is_exact:
                read_line(feed, 0)
            self.first_offset = feed.offset
            yield from read_json_lines(feed, name, self._selection, part.stop)
            self.next_offset = feed.offset
            return
        if codec and not part.is_exact:
            seek_member(feed, codec, dialect.opening.match)
        records = self._records(read_blocks(feed, codec), dialect, codec, part.stop)
        self.first_offset = feed.offset if codec or part.is_exact else records.synchronise()
        yield from read_archive(records, dialect, name, self._selection)
        self.next_offset = part.input.size if records.next_offset is None else records.next_offset

    def _records(
        self, blocks: Iterator[Block | Damage], dialect: Dialect, codec: Codec | None, stop: int | None
    ) -> RecordReader:
        largest = self._selection.page_bytes + _HTTP_HEAD_BYTES
        return RecordReader(blocks, dialect, is_plain=codec is None, largest=largest, stop=stop)

    def _read_stream(self, feed: Feed, name: str, is_named: bool, depth: int) -> Iterator[Event]:
        codec = detect_codec(feed)
        if not codec and not detect_dialect(bytes(feed.peek(OPENING_BYTES))):
            codec = codec_by_name(feed, name)
        data, damage, blocks = _opening(read_blocks(feed, codec))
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
            yield from read_archive(self._records(blocks, dialect, codec, None), dialect, name, self._selection)
            return
        stream = PlainStream(blocks, salvages=kind in ("tar", "json lines"))
        try:
            if kind in ("page", "mhtml"):
                yield from self._read_page(kind, stream, name)
            else:
                yield from self._read_kind(kind, Feed(stream), name, is_named, depth)
            stream.check()
        except DamagedError as error:
            yield Fault(name, None, str(error))

    def _read_kind(self, kind: Kind, plain: Feed, name: str, is_named: bool, depth: int) -> Iterator[Event]:
        if kind == "other":
            yield NOT_HTML
        elif kind == "json lines":
            is_wanted = is_named or self._selection.html_column
            yield from read_json_lines(plain, name, self._selection, None) if is_wanted else [_TABLE]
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

    def _read_page(self, kind: Kind, stream: PlainStream, name: str) -> Iterator[Event]:
        if kind == "page" and not self._selection.wants_url(None):
            yield OTHER_URL
            return
        parts, size = [], 0
        while size <= self._selection.page_bytes and (data := stream.read()):
            parts.append(data)
            size += len(data)
        page = Capture(b"".join(parts), name, truncated=stream.is_damaged, content_type=type_by_name(name))
        if size > self._selection.page_bytes:
            yield Fault(name, None, str(over_limit("page_bytes", self._selection.page_bytes)))
        elif kind == "mhtml":
            from fastwrap.sources.mhtml import read_mhtml

            yield read_mhtml(page, self._selection)
        elif size or not page.truncated:
            yield page

    def _read_indexed(
        self, file: IO[bytes], kind: Kind, name: str, is_named: bool, depth: int, members: slice
    ) -> Iterator[Event]:
        if kind == "zip":
            from fastwrap.sources.containers import read_zip

            return read_zip(file, name, members, partial(self._read_stream, is_named=False, depth=depth + 1))
        if is_named or self._selection.html_column:
            return read_parquet(file, name, self._selection, members)
        return iter([_TABLE])
