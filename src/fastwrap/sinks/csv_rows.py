"""CSV. A single object is spread over dotted columns, and a list is JSON text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from fastwrap._core import ColumnKind
from fastwrap.base.schema import Node, Schema
from fastwrap.elog.shape import PROVENANCE
from fastwrap.sinks.encoders import Row, TextEncoder

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_HARMLESS = re.compile(r"-|-[0-9]+(?:[.,][0-9]+)*")


def _paths(node: Node) -> Iterator[tuple[str, ...]]:
    for child in node.children:
        inside = _paths(child) if child.kind == ColumnKind.STRUCT_COLUMN else [()]
        yield from ((child.name, *path) for path in inside)


def _cell(value: Any) -> object:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return f"'{value}"  # or a spreadsheet would run it
    return value


def _line(values: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()


def _value_at(value: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        value = None if value is None else value[name]
    return value


def header(schema: Schema) -> bytes:
    return _line([*PROVENANCE, *map(".".join, _paths(schema.tree()))]).encode()


class CsvEncoder(TextEncoder):
    @cached_property
    def _columns(self) -> list[tuple[str, ...]]:
        return list(_paths(self.schema.tree()))

    def spell(self, origin: dict[str, object], row: Row) -> str:
        return _line([*origin.values(), *(_value_at(row, path) for path in self._columns)])
