"""Turns pages into chunks of one output format. This runs in the workers; a chunk is what they send back."""

from typing import Any, Protocol

from fastwrap.base.events import Capture
from fastwrap.base.schema import Buffers, Schema
from fastwrap.sinks.provenance import origin_of

Row = dict[str, Any]
Counts = tuple[int, ...]  # objects seen, those in which the field was filled, extra instances, mistyped values


class RowBatch(Protocol):
    """An extractor's rows for a series of pages. Each `add` returns how many rows the page gave."""

    def rows(self, page: Capture) -> list[Row]: ...
    def add_json(self, page: Capture, opening: bytes) -> int: ...
    def add_arrow(self, page: Capture) -> int: ...
    def size(self) -> int: ...
    def take_json(self) -> bytes: ...
    def take_arrow(self) -> Buffers: ...
    def tally(self) -> dict[str, Counts]: ...


class Encoder(Protocol):
    def add(self, page: Capture) -> int: ...
    def size(self) -> int: ...
    def take(self) -> Any: ...


class JsonEncoder:
    def __init__(self, batch: RowBatch, _schema: Schema):
        self._batch = batch

    def add(self, page: Capture) -> int:
        return self._batch.add_json(page, origin_of(page).json_opening())

    def size(self) -> int:
        return self._batch.size()

    def take(self) -> bytes:
        return self._batch.take_json()


class TextEncoder:
    """The base of formats that are spelled from rows as Python objects."""

    def __init__(self, batch: RowBatch, schema: Schema):
        self.schema = schema
        self._batch = batch
        self._text = bytearray()

    def spell(self, origin: dict[str, object], row: Row) -> str:
        raise NotImplementedError

    def add(self, page: Capture) -> int:
        rows, origin = self._batch.rows(page), origin_of(page).as_plain()
        self._text += "".join(self.spell(origin, row) for row in rows).encode()
        return len(rows)

    def size(self) -> int:
        return len(self._text)

    def take(self) -> bytes:
        text, self._text = self._text, bytearray()
        return bytes(text)
