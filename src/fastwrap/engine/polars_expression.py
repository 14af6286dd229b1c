"""A wrapper as a Polars expression."""

from collections.abc import Callable

import polars as pl

from fastwrap.engine.arrow_tables import TableBuilder


def expression_for(
    new_builder: Callable[[], TableBuilder], pages: str | pl.Expr, urls: str | pl.Expr | None
) -> pl.Expr:
    def records_of(pages: pl.Series, urls: pl.Series | None = None) -> pl.Series:
        return pl.Series(new_builder().add_all(pages, urls).structs())

    def records_with_urls(pairs: pl.Series) -> pl.Series:
        return records_of(pairs.struct.field("page"), pairs.struct.field("url"))

    if not isinstance(pages, str | pl.Expr) or not isinstance(urls, str | pl.Expr | None):
        raise TypeError('give the name of a column, or an expression, as in frame.select(wrapper.polars("html"))')
    record_type = records_of(pl.Series([None])).dtype
    page_column = pl.col(pages) if isinstance(pages, str) else pages
    if urls is None:
        return page_column.map_batches(records_of, record_type, is_elementwise=True)
    pairs = pl.struct(page=page_column, url=pl.col(urls) if isinstance(urls, str) else urls)
    records = pairs.map_batches(records_with_urls, record_type, is_elementwise=True)
    return records.alias(page_column.meta.output_name())
