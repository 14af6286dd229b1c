"""Many pages in, one Arrow table out."""

from collections.abc import Callable, Iterable, Sized
from itertools import repeat
from typing import Any, cast

import pyarrow as pa

from fastwrap._core import Encoding, FlatPage, RowBuffers
from fastwrap.base.errors import as_refusal
from fastwrap.base.events import Capture, Html
from fastwrap.base.schema import PAGE_NUMBER, Schema
from fastwrap.engine.page import for_kernels
from fastwrap.sinks.columns import row_column

# Takes a page, its URL, its type and its number, adds its rows to the buffers, and returns how many they are.
AddRows = Callable[[Any, str | None, str | None, int, RowBuffers], int]

_PAGE = Html | Capture | FlatPage
_CHUNK_BYTES = 32 << 20  # far below the 2 GiB that Arrow's 32-bit offsets can hold


def arrow_schema(schema: Schema) -> pa.Schema:
    return pa.schema([*row_column(schema, [PAGE_NUMBER]).arrow_type(), ("_error", pa.string())])


def _values(column: Any) -> Iterable[Any]:
    """The items of a list, or of an Arrow, pandas or Polars column."""
    if isinstance(column, str | bytes):
        raise TypeError("expected a list or a column of pages, not one page")
    if hasattr(column, "columns"):
        raise TypeError('expected one column of a table, such as table["html"]')
    if hasattr(column, "to_pylist"):
        return (scalar.as_py() for scalar in column)
    if hasattr(column, "notna"):
        return (value if present else None for value, present in zip(column, column.notna(), strict=True))
    return cast("Iterable[Any]", column)


def extract_table(
    schema: Schema, add_rows: AddRows, pages: Iterable[Any], urls: Iterable[Any] | None, content_type: str | None
) -> pa.Table:
    if not isinstance(content_type, str | None):
        raise TypeError(f"content_type is one str for all the pages, not {type(content_type).__name__}")
    row = row_column(schema, [PAGE_NUMBER])
    rows = RowBuffers(schema, Encoding.AS_ARROW, row.flattened())
    errors: dict[int, str] = {}  # by row
    done = []

    def flush() -> None:
        batch = row.record_batch(rows.take())
        reasons = [*map(errors.get, range(len(batch)))] if errors else pa.nulls(len(batch), pa.string())
        done.append(batch.append_column("_error", pa.array(reasons, pa.string())))
        errors.clear()

    if isinstance(pages, Sized) and isinstance(urls, Sized) and len(pages) != len(urls):
        raise ValueError(f"there are {len(pages)} pages and {len(urls)} URLs")
    pairs = zip(_values(pages), repeat(None) if urls is None else _values(urls), strict=urls is not None)
    written = 0
    for number, (page, url) in enumerate(pairs):
        body, address, own_type = page, url, content_type
        if type(page) is not bytes:
            body, address, own_type = for_kernels(page, url, content_type)
            if page is not None and not isinstance(body, _PAGE):
                raise TypeError(f"a page is bytes or str, not {type(page).__name__}")
        try:
            count = 0 if page is None else add_rows(body, address, own_type, number, rows)
        except BaseException as failure:
            count, errors[written] = 0, str(as_refusal(failure))
        if not count and (written in errors or not schema.levels):
            rows.add_empty_row(number)
            count = 1
        written += count
        if rows.size() > _CHUNK_BYTES:
            flush()
            written = 0
    flush()
    return pa.Table.from_batches(done)
