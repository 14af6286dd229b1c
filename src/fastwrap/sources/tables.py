"""JSON Lines files, Parquet files and Arrow tables, which hold pages or list records."""

import json
import sys
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Event, Fault
from fastwrap.base.limits import over_limit
from fastwrap.sources.compression import Feed
from fastwrap.sources.inputs import is_transient
from fastwrap.sources.table_rows import OutOfRange, Pointer, Table

if TYPE_CHECKING:
    import pyarrow as pa

_PAGES_AT_ONCE, _POINTERS_AT_ONCE = 32, 4096
_LINE_STEP = 64 << 10


def read_line(feed: Feed, longest: int) -> bytes | None:
    """The next line with its end; None, after stepping over it, if it is too long."""
    parts, size = list[bytes](), 0
    while view := bytes(feed.peek(_LINE_STEP if parts else 4096)):
        part = view[: view.find(b"\n") + 1 or None]
        feed.offset += len(part)
        size += len(part)
        if size <= longest:
            parts.append(part)
        if part.endswith(b"\n"):
            break
    return b"".join(parts) if size <= longest else None


def read_json_lines(feed: Feed, table: Table, *, is_plain: bool, stop: int = sys.maxsize) -> Iterator[Event | Pointer]:
    source, selection = table.source, table.selection
    while feed.offset < stop and feed.peek(1):
        offset = feed.offset
        if (line := read_line(feed, 2 * selection.page_bytes + _LINE_STEP)) is None:
            yield Fault(source, offset, str(over_limit("page_bytes", selection.page_bytes)))
        elif line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                why = (
                    "it is not UTF-8"
                    if isinstance(error, UnicodeError)
                    else f"it is not valid JSON ({getattr(error, 'msg', 'too deep')})"
                )
                yield Fault(source, offset, f"this line cannot be read: {why}")
                continue
            if not isinstance(row, dict):
                yield Fault(source, offset, "this line is not a JSON object")
                continue
            try:
                columns = table.columns(tuple(row))
            except FastwrapError as error:
                yield Fault(source, offset, str(error))
            else:
                yield from table.read(row, columns, offset, len(line) if is_plain else 0)


def row_group_sizes(file: IO[bytes]) -> list[int]:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [sum(group.column(index).total_compressed_size for index in range(group.num_columns)) for group in groups]


def _value_of(scalar: "pa.Scalar") -> Any:
    import pyarrow as pa

    try:
        return scalar.as_py()
    except OverflowError:
        is_date, is_time = pa.types.is_date(scalar.type), pa.types.is_timestamp(scalar.type)
        return OutOfRange("date" if is_date else "datetime" if is_time else "text")


def _rows_of(batch: "pa.RecordBatch") -> list[dict[str, Any]]:
    try:
        rows: list[dict[str, Any]] = batch.to_pylist()
    except OverflowError:  # such as the "infinity" of a database
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        rows = [{name: _value_of(column[index]) for name, column in columns.items()} for index in range(len(batch))]
    return rows


def read_batches(batches: Iterable["pa.RecordBatch"], table: Table) -> Iterator[Event | Pointer]:
    """Read a table that is in memory. A row's offset is its number."""
    number = 0
    for batch in batches:
        columns = table.columns(tuple(batch.schema.names))
        wanted = batch.select(columns.names())
        for field in wanted.schema:
            if getattr(field.type, "extension_name", "").startswith("pandas."):  # Arrow would give its bare integers
                raise FastwrapError(f"the column {field.name} has a type of pandas' own; convert it to text first")
        for start in range(0, len(wanted), _PAGES_AT_ONCE):
            for row in _rows_of(wanted.slice(start, _PAGES_AT_ONCE)):
                yield from table.read(row, columns, number)
                number += 1


def read_parquet(file: IO[bytes], table: Table, groups: slice) -> Iterator[Event | Pointer]:
    """A row's offset is its number."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except pa.ArrowException as error:
        raise FastwrapError(f"this Parquet file cannot be read: {error}") from None
    columns = table.columns(tuple(parquet.schema_arrow.names))
    at_once = _PAGES_AT_ONCE if columns.html else _POINTERS_AT_ONCE
    for group in range(parquet.num_row_groups)[groups]:
        number = sum(parquet.metadata.row_group(earlier).num_rows for earlier in range(group))
        try:
            for batch in parquet.iter_batches(at_once, [group], columns.names(), use_threads=False):
                for row in _rows_of(batch):
                    yield from table.read(row, columns, number)
                    number += 1
        except (pa.ArrowException, OSError, UnicodeError) as error:
            if is_transient(error):
                raise
            yield Fault(table.source, number, f"the rest of this row group cannot be read: {error}")
