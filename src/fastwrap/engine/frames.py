"""A wrapper as a function of a column, for Polars and DuckDB."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fastwrap.base.schema import PAGE_NUMBER

if TYPE_CHECKING:
    import duckdb
    import polars

ExtractTable = Callable[[Any, Any], pa.Table]  # takes a column of pages, and a column of their URLs or None


def _records(extract: ExtractTable, pages: Any, urls: Any = None) -> pa.ChunkedArray:
    """Return a struct for each page."""
    return extract(pages, urls).drop_columns(PAGE_NUMBER.name).to_struct_array()


def polars_expression(
    extract: ExtractTable, pages: "str | polars.Expr", urls: "str | polars.Expr | None"
) -> "polars.Expr":
    import polars

    def records_of(pages: Any, urls: Any = None) -> "polars.Series":
        return polars.Series(_records(extract, pages, urls))

    def records_with_urls(pairs: "polars.Series") -> "polars.Series":
        return records_of(pairs.struct.field("page"), pairs.struct.field("url"))

    record_type = records_of([None]).dtype
    page_column = polars.col(pages) if isinstance(pages, str) else pages
    if urls is None:
        return page_column.map_batches(records_of, record_type, is_elementwise=True)
    pairs = polars.struct(page=page_column, url=polars.col(urls) if isinstance(urls, str) else urls)
    records = pairs.map_batches(records_with_urls, record_type, is_elementwise=True)
    return records.alias(page_column.meta.output_name())


def register_duckdb(extract: ExtractTable, connection: "duckdb.DuckDBPyConnection", name: str) -> None:
    """A Python function of DuckDB has no optional parameters, so a macro of that name stands in front of it."""
    record_type = connection.from_arrow(pa.table({"record": _records(extract, [None])})).types[0]
    function_name = f"fastwrap_{name}"

    def records_of(pages: Any, urls: Any) -> pa.ChunkedArray:
        return _records(extract, pages, urls)

    options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    connection.create_function(function_name, records_of, None, record_type, **options)
    macro, function = (f'''"{identifier.replace('"', '""')}"''' for identifier in (name, function_name))
    connection.execute(f"create temporary macro {macro}(page, url := null) as {function}(page, url::varchar)")
