"""Inputs that are Python objects: a table with a column of pages, or the captures that `read` has given."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import OTHER_URL, Capture, Event, Fault
from fastwrap.sources.table_rows import Columns, Pointer, Table
from fastwrap.sources.tables import read_batches


class InMemory:
    """Gives its items any number of times if it `is_repeatable`, and otherwise once, after any number of samplings."""

    is_repeatable: bool
    _sampled: Iterator[Any] | None = None  # the items from the first on, once a sampling has taken some

    def _open(self, table: Table) -> Iterator[Any]:
        raise NotImplementedError

    def _items(self, table: Table) -> Iterator[Any]:
        items, self._sampled = self._sampled or self._open(table), None
        if table.selection.is_sampling and not self.is_repeatable:
            items, self._sampled = tee(items)
        return items


class ArrowInput(InMemory):
    """Anything that has Arrow's stream interface, such as a data frame of pandas or Polars."""

    def __init__(self, given: Any):
        if len(getattr(given, "shape", "")) == 1:
            raise TypeError("an input is a whole table; for one column, use Wrapper.extract_arrow")
        has_named_index = hasattr(type(given), "reset_index") and any(given.index.names)
        self._given = given.reset_index(allow_duplicates=True) if has_named_index else given
        self.is_repeatable = hasattr(given, "shape")

    def _open(self, table: Table) -> Iterator[Any]:
        import pyarrow as pa

        given = self._given
        if hasattr(type(given), "dtypes") and self.is_repeatable:  # a data frame may have columns that Arrow refuses
            given = given[table.columns(tuple(name for name in given.columns if isinstance(name, str))).names()]
        try:
            reader: Iterable[pa.RecordBatch] = pa.RecordBatchReader.from_stream(given)
        except (pa.ArrowException, OverflowError) as error:
            raise FastwrapError(f"this {type(given).__name__} is no table that Arrow can read: {error}") from None
        return iter(reader)

    def read(self, table: Table) -> Iterator[Event | Pointer]:
        return read_batches(self._items(table), table)


class CaptureInput(InMemory):
    def __init__(self, captures: Iterable[Any]):
        self._captures, self.is_repeatable = captures, isinstance(captures, list)

    def _open(self, _table: Table) -> Iterator[Any]:
        return iter(self._captures)

    def read(self, table: Table) -> Iterator[Event | Pointer]:
        selection = table.selection
        for number, page in enumerate(self._items(table)):
            if not isinstance(page, Capture):
                yield Fault(table.source, number, f"expected a Capture like the first, not {type(page).__name__}")
            elif not isinstance(page.body, bytes):
                yield Fault(table.source, number, f"the body of a Capture is bytes, not {type(page.body).__name__}")
            elif not selection.wants_url(page.url):
                yield OTHER_URL
            else:
                row = page.kept or {}
                page = page._replace(content_type=selection.retyped(page.content_type), kept=None)
                yield from table.with_kept(page, row, Columns(None, None, (), table.kept_columns(row)), number)
