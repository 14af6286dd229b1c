"""Inputs that are Python objects: a table with a column of pages, or the captures that `read` has given."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import OTHER_URL, Capture, Event, Fault
from fastwrap.sources.table_rows import Columns, Pointer, Table
from fastwrap.sources.tables import read_batches


class InMemory:
    """Gives its items any number of times if it `is_repeatable`, and otherwise once, after any number of samplings."""

    def __init__(self, open_items: Callable[[], Iterator[Any]], *, is_repeatable: bool):
        self._open_items, self.is_repeatable = open_items, is_repeatable
        self._sampled: Iterator[Any] | None = None  # the items from the first on, once a sampling has taken some

    def _items(self, *, is_sampling: bool) -> Iterator[Any]:
        items, self._sampled = self._sampled or self._open_items(), None
        if is_sampling:
            items, self._sampled = tee(items)
        return items

    def read(self, table: Table) -> Iterator[Event | Pointer]:
        raise NotImplementedError


class ArrowInput(InMemory):
    """Anything that has Arrow's stream interface, such as a data frame of pandas or Polars."""

    def __init__(self, given: Any):
        import pyarrow as pa

        def batches() -> Iterator["pa.RecordBatch"]:
            try:
                reader: Iterable[pa.RecordBatch] = pa.RecordBatchReader.from_stream(given)
            except pa.ArrowException as error:
                raise FastwrapError(f"this {type(given).__name__} is no table that Arrow can read: {error}") from None
            return iter(reader)

        super().__init__(batches, is_repeatable=hasattr(given, "shape"))

    def read(self, table: Table) -> Iterator[Event | Pointer]:
        return read_batches(self._items(is_sampling=table.selection.is_sampling), table)


class CaptureInput(InMemory):
    def __init__(self, captures: Iterable[Any]):
        super().__init__(lambda: iter(captures), is_repeatable=isinstance(captures, list))

    def read(self, table: Table) -> Iterator[Event | Pointer]:
        selection = table.selection
        for number, page in enumerate(self._items(is_sampling=selection.is_sampling)):
            if not isinstance(page, Capture):
                yield Fault(table.source, number, f"expected a Capture like the first, not {type(page).__name__}")
            elif not selection.wants_url(page.url):
                yield OTHER_URL
            else:
                row = page.kept or {}
                page = page._replace(content_type=selection.retyped(page.content_type), kept=None)
                yield from table.with_kept(page, row, Columns(None, None, (), table.kept_columns(row)), number)
