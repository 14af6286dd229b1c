"""Many pages in, one Arrow table out."""

from collections.abc import Iterable, Sized
from itertools import repeat
from typing import TYPE_CHECKING, Any

from fastwrap._core import Batch, Engine
from fastwrap.base.charsets import Html, decode
from fastwrap.base.errors import as_refusal
from fastwrap.base.limits import Limits
from fastwrap.base.schema import Schema
from fastwrap.engine.page import Page

if TYPE_CHECKING:
    import pyarrow as pa

CHUNK_BYTES = 32 << 20  # far below the 2 GiB that Arrow's 32-bit offsets can hold


def arrow_schema(schema: Schema) -> "pa.Schema":
    import pyarrow as pa

    return pa.schema([("_page", pa.int64()), *schema.tree().arrow_type(), ("_error", pa.string())])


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
    return (value for value in column)


def extract_table(
    engine: Engine, schema: Schema, limits: Limits, pages: Iterable[Any], urls: Iterable[Any] | None, *, per_page: bool
) -> "pa.Table":
    import pyarrow as pa

    tree, table_schema = schema.tree(), arrow_schema(schema)
    batch = Batch(engine, tree.flattened())
    numbers: list[int] = []
    errors: list[str | None] = []
    done = []

    def flush() -> None:
        columns = tree.arrow_array(batch.take_arrow()).flatten()
        arrays = [pa.array(numbers, pa.int64()), *columns, pa.array(errors, pa.string())]
        done.append(pa.RecordBatch.from_arrays(arrays, schema=table_schema))
        numbers.clear()
        errors.clear()

    if isinstance(pages, Sized) and isinstance(urls, Sized) and len(pages) != len(urls):
        raise ValueError(f"there are {len(pages)} pages and {len(urls)} URLs")
    pairs = zip(_values(pages), repeat(None) if urls is None else _values(urls), strict=urls is not None)
    for number, (page, url) in enumerate(pairs):
        if not isinstance(page, Html | Page | None):
            raise TypeError(f"a page is bytes or str, not {type(page).__name__}")
        count, error = 0, None
        try:
            if isinstance(page, Page):
                count = batch.add_arrow(page.flat, url or page.url)
            elif page is not None:
                count = batch.add_arrow(decode(page, url, None, limits), url)
        except BaseException as failure:
            error = str(as_refusal(failure))
        if error or (per_page and not count):
            batch.add_null_row()
            count = 1
        numbers += repeat(number, count)
        errors += repeat(error, count)
        if batch.size() > CHUNK_BYTES:
            flush()
    flush()
    return pa.Table.from_batches(done, table_schema)
