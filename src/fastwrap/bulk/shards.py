"""Divides the inputs into shards. The division depends on the inputs alone, so every run of them has the same."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Event
from fastwrap.bulk.job import Item
from fastwrap.extractors.protocol import Source, Task
from fastwrap.sources.inputs import Input, read_fault
from fastwrap.sources.pointed import weight_of
from fastwrap.sources.reader import Part, PartReader
from fastwrap.sources.selection import Selection
from fastwrap.sources.splitting import is_index, split
from fastwrap.sources.table_rows import Pointer

_MOST_FILES = 2000
_MOST_EVENTS = 20_000


class Shard(NamedTuple):
    items: tuple[Item, ...]  # parts for the worker to read, or what was read for it from a stream
    input_bytes: int  # its share of the progress bar
    piece_of: Input | None = None  # the input, if that is too large for one shard

    @property
    def stretch(self) -> Part | None:
        """Its part, if that is a range of bytes which must join up with the ranges beside it."""
        first = self.items[0]
        return first if isinstance(first, Part) and first.is_stretch else None


def _carried(source: Input, selection: Selection, shard_bytes: int) -> Iterator[Shard]:
    """A stream cannot be shared, so it is read here. Its pages travel to the workers, or an index's pointers do."""
    reader = PartReader(Part(source), selection)
    events: list[Event | Pointer] = []
    size = counted = 0
    for event in reader.items():
        events.append(event)
        size += weight_of(event) if isinstance(event, Pointer) else len(event.body) if isinstance(event, Capture) else 0
        if size >= shard_bytes or len(events) >= _MOST_EVENTS:
            position = min(reader.position, source.size or 0)
            yield Shard(tuple(events), position - counted, source)
            events, size, counted = [], 0, position
    if events:
        yield Shard(tuple(events), (source.size or 0) - counted, source)


def _of_large_input(source: Input, selection: Selection, shard_bytes: int) -> Iterator[Shard]:
    try:
        parts = split(source, selection, shard_bytes)
    except (OSError, FastwrapError) as error:
        yield Shard((read_fault(source.name, error),), source.size or 0)
        return
    if parts is None:
        yield from _carried(source, selection, shard_bytes)
    else:
        yield from (Shard((part,), (source.size or 0) // len(parts), source) for part in parts)


def _size(source: Source) -> int | None:
    return source.size if isinstance(source, Input | Task) else len(source.body) if isinstance(source, Capture) else 0


def plan_shards(
    sources: Iterable[Source], selection: Selection, shard_bytes: int, patience: float = math.inf
) -> Iterator[Shard]:
    """Sources that come slowly, as live pages do, wait for company no longer than `patience` seconds."""
    small: list[Item] = []
    total, since = 0, time.monotonic()
    for source in sources:
        size = _size(source)
        lists_records = isinstance(source, Input) and is_index(source, selection)
        if small and (size is None or lists_records or total + size > shard_bytes or len(small) >= _MOST_FILES):
            yield Shard(tuple(small), total)
            small, total, since = [], 0, time.monotonic()
        if isinstance(source, Input) and (size is None or size > shard_bytes or lists_records):
            yield from (_carried if lists_records else _of_large_input)(source, selection, shard_bytes)
            continue
        small.append(Part(source) if isinstance(source, Input) else source)
        total += size or 0
        if time.monotonic() - since > patience:
            yield Shard(tuple(small), total)
            small, total, since = [], 0, time.monotonic()
    if small:
        yield Shard(tuple(small), total)
