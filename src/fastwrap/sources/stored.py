"""Reads one record from its own bytes alone."""

import io
import sys
from collections.abc import Iterator

from fastwrap._core import LONGEST_HEADER, Block, PageBatch
from fastwrap.base.events import Event, Fault
from fastwrap.sources.archives import read_archive
from fastwrap.sources.compression import Blocks, Codec, Feed, Readable, detect_codec, member_opening
from fastwrap.sources.framing import Dialect, RecordReader, detect_dialect
from fastwrap.sources.kinds import OPENING_BYTES
from fastwrap.sources.selection import Selection
from fastwrap.sources.table_rows import Pointer, Table
from fastwrap.sources.tables import read_json_lines


def packing_of(feed: Feed) -> tuple[Codec | None, Dialect | None]:
    """Of a file that can be read from the middle. With no dialect, it is JSON Lines."""
    codec = detect_codec(feed)
    return codec, detect_dialect(member_opening(feed, codec) if codec else bytes(feed.peek(OPENING_BYTES)))


def record_reader(blocks: Blocks, dialect: Dialect, selection: Selection, stop: int = sys.maxsize) -> RecordReader:
    return RecordReader(blocks, dialect, largest=selection.page_bytes + LONGEST_HEADER, stop=stop)


def codec_of(file: Readable) -> Codec | None:
    return detect_codec(Feed(file, read_bytes=OPENING_BYTES))


def stored_size(data: bytes, codec: Codec | None) -> int | None:
    """Of the record that `data` starts with. None if that does not end in it."""
    feed = Feed(io.BytesIO(data))
    if codec := codec or detect_codec(feed):
        block = Blocks(feed, codec, 0).take()
        return (block.stored_size or None) if isinstance(block, Block) else len(data)
    dialect = detect_dialect(data[:OPENING_BYTES])
    size = sum(sizes) if dialect and (sizes := dialect.sizes(data, 0)) else data.find(b"\n") + 1
    return size if 0 < size <= len(data) else None


def read_stored(
    data: bytes, offset: int, name: str, codec: Codec | None, pages: PageBatch, selection: Selection
) -> Iterator[Event | None]:
    """`codec` is the file's, which is needed if it has a dictionary. A None stands for what has gone into `pages`."""
    feed = Feed(io.BytesIO(data), offset)
    blocks = Blocks(feed, codec := codec or detect_codec(feed), offset + 1)
    first = blocks.take()
    if isinstance(first, Block) and not codec and first.data.startswith(b"{"):
        lines = read_json_lines(Feed(io.BytesIO(data), offset), Table(name, selection), is_plain=True, stop=offset + 1)
        yield from (line for line in lines if not isinstance(line, Pointer))
    elif isinstance(first, Block) and (dialect := detect_dialect(first.data[:OPENING_BYTES])):
        blocks.put_back(first)
        yield from read_archive(record_reader(blocks, dialect, selection, offset + 1), pages, name, selection)
    elif codec:
        yield Fault(name, offset, f"the {codec.name} member here is damaged or cut short, or holds no record")
    else:
        yield Fault(name, offset, "no record starts here")
