"""The batch of an extractor that makes its rows as Python objects."""

import json
from typing import Any

from fastwrap.base.events import Capture
from fastwrap.base.schema import Schema
from fastwrap.sinks.encoders import Row


class PythonBatch:
    def __init__(self, schema: Schema):
        self._schema = schema
        self._json = bytearray()
        self._rows: list[Row] = []

    def rows(self, page: Capture) -> list[Row]:
        raise NotImplementedError

    def add_json(self, page: Capture, opening: bytes) -> int:
        rows = self.rows(page)
        for row in rows:
            self._json += b"%b, %b\n" % (opening, json.dumps(row, ensure_ascii=False, default=str)[1:].encode())
        return len(rows)

    def add_arrow(self, page: Capture) -> int:
        rows = self.rows(page)
        self._rows += rows
        return len(rows)

    def size(self) -> int:
        return len(self._json) + 1000 * len(self._rows)

    def take_json(self) -> bytes:
        taken, self._json = self._json, bytearray()
        return bytes(taken)

    def take_arrow(self) -> Any:
        import pyarrow as pa

        tree, rows, self._rows = self._schema.tree(), self._rows, []
        return pa.array([*map(tree.for_pyarrow, rows)], tree.arrow_type())
