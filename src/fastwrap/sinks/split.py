"""The rows of several wrappers, in a format that has one schema."""

from collections.abc import Callable
from typing import Any

from fastwrap._core import Encoding, RowBuffers
from fastwrap.base.schema import Schema
from fastwrap.sinks.formats import Encoder, Format
from fastwrap.sinks.memory import InMemory


class SplitEncoder:
    """An encoder for each wrapper that has a page. Its own `rows` only keep the account."""

    step_bytes = 16 << 20

    def __init__(self, encoding: Format | InMemory, schema_of: Callable[[str], Schema]):
        encoders: dict[str, Encoder] = {}

        def branch_for(name: str) -> tuple[Schema, RowBuffers]:
            encoders[name] = encoding.encoder(schema := schema_of(name))
            return schema, encoders[name].rows

        self._encoders, self.rows = encoders, RowBuffers(schema_of(""), Encoding.AS_OBJECTS)
        self.rows.branch_for = branch_for

    def pack(self) -> list[tuple[str, Any]]:
        filled = {name: encoder for name, encoder in self._encoders.items() if encoder.rows.size()}
        return [(name, chunk) for name, encoder in filled.items() for chunk in encoder.pack()]

    def finish(self) -> list[tuple[str, Any]]:
        return [(name, chunk) for name, encoder in self._encoders.items() for chunk in encoder.finish()]
