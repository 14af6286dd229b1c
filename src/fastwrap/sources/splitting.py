"""Cuts a large input into parts that can be read side by side."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice
from typing import IO

from fastwrap._core import Block
from fastwrap.base.events import Capture
from fastwrap.sources import remote
from fastwrap.sources.compression import Blocks, Codec, Feed, detect_codec, member_opening
from fastwrap.sources.framing import detect_dialect
from fastwrap.sources.inputs import Input
from fastwrap.sources.kinds import OPENING_BYTES, indexed_kind, kind_of, may_be_table
from fastwrap.sources.locations import is_remote
from fastwrap.sources.reader import Part, PartReader
from fastwrap.sources.selection import Selection
from fastwrap.sources.table_rows import Pointer
from fastwrap.sources.tables import row_group_sizes

_LEAST_OPENING, _LONGEST_OPENING = 200, 256 << 10
_MOST_UNWANTED = 10_000


def _by_members(source: Input, sizes: Sequence[int], part_bytes: int) -> Iterator[Part]:
    start = total = 0
    for stop, size in enumerate(sizes, 1):
        total += size
        if total >= part_bytes or stop == len(sizes):
            yield Part(source, start, stop)
            start, total = stop, 0


def _next_opening(feed: Feed, codec: Codec) -> bytes:
    """From what is at hand, if that will do."""
    with suppress(*codec.errors):
        if len(opening := codec.begin().decompress(feed.peek(feed.at_hand()), OPENING_BYTES)) >= _LEAST_OPENING:
            return opening
    return member_opening(feed, codec)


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
    return codec is None or (bool(first.stored_size) and dialect.opens(_next_opening(feed, codec), 0))


def _opening(file: IO[bytes], least: int) -> bytes:
    """As much as tells how the file is packed: any dictionary, and the first member."""
    file.seek(0)
    feed = Feed(file, read_bytes=OPENING_BYTES)
    codec = detect_codec(feed)
    start = feed.offset
    first = Blocks(feed, codec, 0).take()
    size = min(first.stored_size or _LONGEST_OPENING, _LONGEST_OPENING) if codec and isinstance(first, Block) else 0
    file.seek(0)
    return file.read(max(start + size, least))


def is_index(source: Input, selection: Selection) -> bool:
    """Whether it lists records. It then stands for far more work than its size says."""
    if not source.is_named or source.size is None or not may_be_table(source.name):
        return False
    if source.opening and not indexed_kind(source.opening):
        source = source._replace(size=None, stream=io.BytesIO(source.opening))
    with closing(PartReader(Part(source), selection._replace(url=None, kept=())).items()) as items:
        first = (each for each in islice(items, _MOST_UNWANTED) if isinstance(each, Capture | Pointer))
        return isinstance(next(first, None), Pointer)


def split(source: Input, selection: Selection, part_bytes: int) -> list[Part] | None:
    """None if the input can only be read from its start to its end."""
    if source.size is None or not source.has_ranges:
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
                whole = (
                    source._replace(opening=_opening(file, remote.OPENING_BYTES))
                    if is_remote(source.location)
                    else source
                )
                return [
                    Part(whole, index, index + part_bytes, True, not index)
                    for index in range(0, source.size, part_bytes)
                ]
            else:
                return None
    except ValueError:
        return None  # a damaged Parquet file, which reading reports
    if max(sizes, default=0) > 8 * part_bytes:
        return None
    return list(_by_members(source, sizes, part_bytes)) or None
