"""Rows that stay in memory: as dicts, or as the buffers of Arrow's batches."""

from typing import Any, NamedTuple

from fastwrap._core import Encoding, RowBuffers
from fastwrap.base.schema import Schema
from fastwrap.sinks.columns import row_column


class _Encoder:
    step_bytes = 2 << 20

    def __init__(self, rows: RowBuffers):
        self.rows = rows

    def pack(self) -> list[Any]:
        return [self.rows.take()]

    def finish(self) -> list[Any]:
        return []


class InMemory(NamedTuple):
    encoding: Encoding

    @property
    def mixes_schemas(self) -> bool:
        return self.encoding == Encoding.AS_OBJECTS

    def encoder(self, schema: Schema) -> _Encoder:
        columns = row_column(schema, schema.leading).flattened() if self.encoding == Encoding.AS_ARROW else []
        return _Encoder(RowBuffers(schema, self.encoding, columns))


DICTS, ARROW = InMemory(Encoding.AS_OBJECTS), InMemory(Encoding.AS_ARROW)
