"""Many pages in, one Arrow table out."""

from collections.abc import Callable, Iterable, Sized
from itertools import repeat
from typing import Any, Self, cast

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


class TableBuilder:
    """Collects the rows of pages that are added one by one. Only one thread may use it."""

    def __init__(self, schema: Schema, add_rows: AddRows, content_type: str | None):
        if not isinstance(content_type, str | None):
            raise TypeError(f"content_type is one str for all the pages, not {type(content_type).__name__}")
        self._add_rows, self._content_type, self._has_row_per_page = add_rows, content_type, not schema.levels
        self._row = row_column(schema, [PAGE_NUMBER])
        self._buffers = RowBuffers(schema, Encoding.AS_ARROW, self._row.flattened())
        self._waiting_rows = 0  # in the buffers
        self._errors: dict[int, str] = {}  # by the number of a waiting row
        self._batches: list[pa.RecordBatch] = []
        self._page_count = 0

    def _flush(self) -> None:
        batch = self._row.record_batch(self._buffers.take())
        reasons = [*map(self._errors.get, range(len(batch)))] if self._errors else pa.nulls(len(batch), pa.string())
        self._batches.append(batch.append_column("_error", pa.array(reasons, pa.string())))
        self._errors, self._waiting_rows = {}, 0

    def add(self, page: Any, url: str | None) -> int:
        """Add the rows of a page, which may be None, and return the page's number."""
        content_type, number = self._content_type, self._page_count
        if type(page) is not bytes and type(page) is not str and page is not None:
            page, url, content_type = for_kernels(page, url, content_type)
            if not isinstance(page, _PAGE):
                raise TypeError(f"a page is bytes or str, not {type(page).__name__}")
        needs_row = self._has_row_per_page
        try:
            row_count = 0 if page is None else self._add_rows(page, url, content_type, number, self._buffers)
        except BaseException as failure:
            self._errors[self._waiting_rows] = str(as_refusal(failure))
            row_count, needs_row = 0, True
        if needs_row and not row_count:
            self._buffers.add_empty_row(number)
            row_count = 1
        self._waiting_rows += row_count
        self._page_count = number + 1
        if self._buffers.size() > _CHUNK_BYTES:
            self._flush()
        return number

    def add_all(self, pages: Iterable[Any], urls: Iterable[Any] | None) -> Self:
        if isinstance(urls, str):
            raise TypeError("urls is a list or a column with a URL for each page, not one URL")
        if isinstance(pages, Sized) and isinstance(urls, Sized) and len(pages) != len(urls):
            raise ValueError(f"there are {len(pages)} pages and {len(urls)} URLs")
        for page, url in zip(_values(pages), repeat(None) if urls is None else _values(urls), strict=urls is not None):
            self.add(page, url)
        return self

    def table(self) -> pa.Table:
        self._flush()
        return pa.Table.from_batches(self._batches)

    def structs(self) -> pa.ChunkedArray:
        """Return the rows as one column, without the numbers of their pages."""
        return self.table().drop_columns(PAGE_NUMBER.name).to_struct_array()
