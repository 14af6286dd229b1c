"""The lines of a folder's journal. Each says what one shard was, and what came of it."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from fastwrap.base.events import Fault, Skipped
from fastwrap.bulk.job import Item, Outcome
from fastwrap.bulk.manifest import FORMAT_VERSION
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import Shard
from fastwrap.extractors.protocol import Task
from fastwrap.sources.reader import Part
from fastwrap.sources.table_rows import Pointer

Entry = dict[str, Any]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _place(item: Item) -> tuple[object, ...] | None:
    if isinstance(item, Part):
        return item.input.name, item.start, item.stop
    if isinstance(item, Task):
        return item.source, item.key
    if isinstance(item, Pointer):
        return item.name, item.offset
    return None if isinstance(item, Skipped) else (item.source, item.offset)


def key_of(shard: Shard) -> str:
    """Tells apart the shards that one number can stand for, if an input could not be read on some run."""
    return _digest([place for item in shard.items if (place := _place(item))])


def content_of(shard: Shard) -> str | None:
    """The same for the same work under any number. None if that cannot be told."""
    parts = [item for item in shard.items if isinstance(item, Part)]
    sources = [part.input for part in parts] or ([shard.piece_of] if shard.piece_of else [])
    return (
        _digest([key_of(shard), [(source.name, source.size, source.version) for source in sources]])
        if sources
        else None
    )


def is_final(outcome: Outcome) -> bool:
    """Return whether another try of the shard would give the same."""
    faults = [*outcome.report.faults, *(fault for fault in outcome.repeatable.values() if isinstance(fault, Fault))]
    return not any(fault.transient for fault in faults)


def entry_for(number: int, shard: Shard, outcome: Outcome, sizes: dict[str, int]) -> Entry:
    return {
        "format": FORMAT_VERSION,
        "shard": number,
        "key": key_of(shard),
        "content": content_of(shard),
        **({"size": sizes[""]} if "" in sizes else {"sizes": sizes}),
        "first_offset": outcome.first_offset,
        "next_offset": outcome.next_offset,
        "report": outcome.report.as_json(),
        "repeatable": {
            key: fault if isinstance(fault, Fault) else fault.reason for key, fault in outcome.repeatable.items()
        },
    }


def sizes_in(entry: Entry) -> dict[str, int]:
    """Of the shard's file for each output. The only one has no name."""
    sizes: dict[str, int] = entry["sizes"] if "sizes" in entry else {"": entry["size"]}
    return sizes


def outcome_in(entry: Entry) -> Outcome:
    repeatable = {
        key: Skipped(each) if isinstance(each, str) else Fault(*each) for key, each in entry["repeatable"].items()
    }
    offsets = {name: entry[name] for name in ("first_offset", "next_offset")}
    return Outcome([], Report.from_json(entry["report"]), repeatable, **offsets)


def entries_in(pieces: Iterable[bytes]) -> Iterator[Entry]:
    for piece in pieces:
        for line in piece.splitlines():
            with suppress(ValueError):  # a crash can cut a line short
                yield json.loads(line)
