"""Cuts a large input into parts that can be read side by side."""

from collections.abc import Iterator, Sequence

from fastwrap._core import Block
from fastwrap.sources.compression import Blocks, Feed, detect_codec
from fastwrap.sources.framing import detect_dialect
from fastwrap.sources.html_columns import row_group_sizes
from fastwrap.sources.inputs import Input
from fastwrap.sources.kinds import indexed_kind, kind_of
from fastwrap.sources.reader import Part
from fastwrap.sources.selection import Selection


def _by_members(source: Input, sizes: Sequence[int], part_bytes: int) -> Iterator[Part]:
    start = total = 0
    for stop, size in enumerate(sizes, 1):
        total += size
        if total >= part_bytes or stop == len(sizes):
            yield Part(source, start, stop)
            start, total = stop, 0


def _starts_records_anywhere(feed: Feed, source: Input, selection: Selection) -> bool:
    """Whether reading can begin in the middle: it is plain, or each record is compressed by itself."""
    codec = detect_codec(feed)
    blocks = Blocks(feed, codec, 0)
    if not isinstance(first := blocks.take(), Block):
        return False
    if not (dialect := detect_dialect(first.data[:4096])):
        return (
            codec is None
            and source.is_named
            and kind_of(source.name, bytes(first.data), selection, is_named=True) == "json lines"
        )
    second = blocks.take()
    return codec is None or (isinstance(second, Block) and second.opens_member and bool(dialect.opens(second.data, 0)))


def split(source: Input, selection: Selection, part_bytes: int) -> list[Part] | None:
    """None if the input can only be read from its start to its end."""
    if source.size is None:
        return None
    try:
        with source.opened() as file:
            feed = Feed(file)
            kind = indexed_kind(bytes(feed.peek(4)))
            if kind == "zip":
                from fastwrap.sources.containers import zip_member_sizes

                sizes = zip_member_sizes(file)
            elif kind == "parquet":
                sizes = row_group_sizes(file)
            elif _starts_records_anywhere(feed, source, selection):
                file.seek(source.size - 1)
                file.read(1)  # shows whether a server honours ranges
                if not getattr(getattr(file, "raw", None), "has_ranges", True):
                    return None
                return [Part(source, at, at + part_bytes, True, not at) for at in range(0, source.size, part_bytes)]
            else:
                return None
    except ValueError:
        return None  # a damaged Parquet file, which reading reports
    if max(sizes, default=0) > 8 * part_bytes:
        return None
    return list(_by_members(source, sizes, part_bytes)) or None
