"""Parquet. The kernels write the pages, each worker makes row groups of them, and the main process adds the footer.

pyarrow cannot join row groups that were encoded elsewhere, and it would cost every worker 100 MB. The numbers in the
structs below are those of the fields in Parquet's parquet.thrift.
"""

import sys
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, field
from struct import pack
from typing import Any, NamedTuple

from fastwrap._core import ColumnKind, Encoding, RowBuffers
from fastwrap.base.schema import Schema
from fastwrap.base.version import VERSION
from fastwrap.sinks import thrift
from fastwrap.sinks.columns import Column, row_column
from fastwrap.sinks.staging import Piece, PieceWriter, staged
from fastwrap.sinks.thrift import Long, Value
from fastwrap.sources.compression import zstd

_MAGIC = b"PAR1"
_REQUIRED, _OPTIONAL, _REPEATED = range(3)
_PLAIN, _RUN_LENGTHS = 0, 3
_DATA_PAGE, _ZSTD = 0, 6
_PAGE_BYTES = 128 << 10  # for each column, on average
_LEAST_STEP_BYTES, _MOST_STEP_BYTES = 512 << 10, 8 << 20
_ROW_GROUP_BYTES = 128 << 20  # before compression
_LONGEST_BOUND = 128  # characters of a text in the statistics


class _Type(NamedTuple):
    physical: int
    annotations: dict[int, Value]  # the converted type and the logical one
    packing: str = ""  # of its statistics


_TEXT = _Type(6, {6: 0, 10: {1: {}}})
_TYPES = {
    ColumnKind.STRING_COLUMN: _TEXT,
    ColumnKind.JSON_COLUMN: _TEXT,
    ColumnKind.BOOLEAN_COLUMN: _Type(0, {}),
    ColumnKind.INTEGER_COLUMN: _Type(2, {}, "<q"),
    ColumnKind.NUMBER_COLUMN: _Type(5, {}, "<d"),
    ColumnKind.DATE_COLUMN: _Type(1, {6: 6, 10: {6: {}}}, "<i"),
    ColumnKind.TIME_COLUMN: _Type(2, {6: 10, 10: {8: {1: True, 2: {2: {}}}}}, "<q"),  # microseconds in UTC
    ColumnKind.LOCAL_TIME_COLUMN: _Type(2, {10: {8: {1: False, 2: {2: {}}}}}, "<q"),
    ColumnKind.DECIMAL_COLUMN: _Type(2, {6: 5, 7: 6, 8: 18, 10: {5: {1: 6, 2: 18}}}, "<q"),  # 18 digits, 6 places
    ColumnKind.DURATION_COLUMN: _Type(2, {}, "<q"),  # Parquet has none, so only Arrow's schema tells it
}
_LIST: dict[int, Value] = {6: 3, 10: {3: {}}}
_MAP: dict[int, Value] = {6: 1, 10: {2: {}}}
_REPEATED_NAMES = {ColumnKind.LIST_COLUMN: "list", ColumnKind.MAP_COLUMN: "key_value"}


def _elements(column: Column, repetition: int = _OPTIONAL) -> Iterator[dict[int, Value]]:
    element: dict[int, Value] = {3: repetition, 4: column.name}
    is_map = column.kind == ColumnKind.MAP_COLUMN
    if column.kind in _REPEATED_NAMES:
        yield element | {5: 1} | (_MAP if is_map else _LIST)
        yield {3: _REPEATED, 4: _REPEATED_NAMES[column.kind], 5: len(column.children)}
    elif column.kind == ColumnKind.STRUCT_COLUMN:
        yield element | {5: len(column.children)}
    else:
        yield element | {1: _TYPES[column.kind].physical} | _TYPES[column.kind].annotations
    for child in column.children:
        yield from _elements(child, _REQUIRED if is_map and child.name == "key" else _OPTIONAL)


def _leaves(column: Column, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], _Type]]:
    inner = (*path, _REPEATED_NAMES[column.kind]) if column.kind in _REPEATED_NAMES else path
    for child in column.children:
        yield from _leaves(child, (*inner, child.name))
    if not column.children:
        yield path, _TYPES[column.kind]


def _text_statistics(least: str, most: str) -> dict[int, Value]:
    """A text over the longest is cut, so it is not exact. The greatest then gets the last character of Unicode."""
    is_least_exact, is_most_exact = len(least) <= _LONGEST_BOUND, len(most) <= _LONGEST_BOUND
    upper = most if is_most_exact else most[:_LONGEST_BOUND] + chr(sys.maxunicode)
    if upper == most and not is_most_exact:
        return {}
    return {5: upper, 6: least, 7: is_most_exact, 8: is_least_exact}


def _statistics(kind: _Type, null_count: int, bounds: list[Any]) -> Value:
    statistics: dict[int, Value] = {3: Long(null_count)}
    if bounds and kind is _TEXT:
        statistics |= _text_statistics(min(bounds), max(bounds))
    elif bounds:  # a bound of zero must hold for both of its signs
        least, most = min(bounds), max(bounds)
        statistics |= {5: pack(kind.packing, most or abs(most)), 6: pack(kind.packing, least or -abs(least))}
    return thrift.struct(statistics)


class _ColumnChunk(NamedTuple):
    """One column of a row group."""

    data: Piece
    description: dict[int, Value]  # its ColumnMetaData, but for the offset in the file


class RowGroup(NamedTuple):
    columns: list[_ColumnChunk]
    row_count: int
    plain_size: int


@dataclass
class _GrowingColumn:
    path: tuple[str, ...]
    kind: _Type
    data: bytearray = field(default_factory=bytearray)
    plain_size: int = 0
    level_count: int = 0
    null_count: int = 0
    bounds: list[Any] = field(default_factory=list)

    def add_page(self, page: bytes, level_count: int, value_count: int, bounds: tuple[Any, ...], packed: bytes) -> None:
        described: Value = {1: level_count, 2: _PLAIN, 3: _RUN_LENGTHS, 4: _RUN_LENGTHS}
        header = thrift.struct({1: _DATA_PAGE, 2: len(page), 3: len(packed), 5: described})
        self.data += header
        self.data += packed
        self.plain_size += len(header) + len(page)
        self.level_count += level_count
        self.null_count += level_count - value_count
        self.bounds += [bound[: _LONGEST_BOUND + 1] if isinstance(bound, str) else bound for bound in bounds]

    def finished(self, staging_folder: str | None) -> _ColumnChunk:
        description: dict[int, Value] = {
            1: self.kind.physical,
            2: [_PLAIN, _RUN_LENGTHS],
            3: self.path,
            4: _ZSTD,
            5: Long(self.level_count),
            6: Long(self.plain_size),
            7: Long(len(self.data)),
            12: _statistics(self.kind, self.null_count, self.bounds),
        }
        return _ColumnChunk(staged(staging_folder, self.data), description)


class ParquetEncoder:
    def __init__(self, schema: Schema, staging_folder: str | None):
        row = row_column(schema, schema.leading)
        columns = row.flattened()
        self.rows = RowBuffers(schema, Encoding.AS_PARQUET, columns)
        self.step_bytes = min(max(_PAGE_BYTES * len(columns), _LEAST_STEP_BYTES), _MOST_STEP_BYTES)
        self._leaves, self._staging_folder = [*_leaves(row)], staging_folder
        self._columns: list[_GrowingColumn] = []
        self._compressor = zstd.ZstdCompressor(1)

    def _plain_size(self) -> int:
        return sum(column.plain_size for column in self._columns)

    def pack(self) -> list[RowGroup]:
        self._columns = self._columns or [_GrowingColumn(path, kind) for path, kind in self._leaves]
        for column, (page, level_count, value_count, bounds) in zip(self._columns, self.rows.take(), strict=True):
            if level_count:
                packed = self._compressor.compress(page, zstd.ZstdCompressor.FLUSH_FRAME)
                column.add_page(page, level_count, value_count, bounds, packed)
        return self.finish() if self._plain_size() >= _ROW_GROUP_BYTES else []

    def finish(self) -> list[RowGroup]:
        plain_size, columns, self._columns = self._plain_size(), self._columns, []
        row_count = columns[0].level_count if columns else 0  # the first column is in no list
        if not row_count:
            return []
        return [RowGroup([column.finished(self._staging_folder) for column in columns], row_count, plain_size)]


class ParquetWriter:
    """Until it is closed, the file lacks the footer that would make it look whole."""

    def __init__(self, file: PieceWriter, schema: Schema):
        self._file, self._row = file, row_column(schema, schema.leading)
        self._groups: list[Value] = []
        self._row_count = 0
        file.write(_MAGIC)
        self._offset = len(_MAGIC)

    def write(self, group: RowGroup) -> None:
        described: list[Value] = []
        for column in group.columns:
            described.append({2: Long(0), 3: column.description | {9: Long(self._offset)}})
            self._file.write(column.data)
            self._offset += len(column.data)
        self._groups.append(thrift.struct({1: described, 2: Long(group.plain_size), 3: Long(group.row_count)}))
        self._row_count += group.row_count

    def _arrow_schema(self) -> dict[int, Value]:
        """Only where it says more than Parquet's own, since it needs pyarrow."""
        if all(kind != ColumnKind.DURATION_COLUMN for kind, *_ in self._row.flattened()):
            return {}
        import pyarrow as pa

        return {5: [{1: "ARROW:schema", 2: b64encode(pa.schema(list(self._row.arrow_type())).serialize())}]}

    def close(self) -> None:
        root: Value = {4: "schema", 5: len(self._row.children)}
        elements = [root, *(element for child in self._row.children for element in _elements(child))]
        orders: list[Value] = [{1: {}}] * len([*_leaves(self._row)])
        author = f"fastwrap version {VERSION} (build native)"
        head: dict[int, Value] = {1: 1, 2: elements, 3: Long(self._row_count), 4: self._groups}
        footer = thrift.struct(head | self._arrow_schema() | {6: author, 7: orders})
        self._file.write(footer + len(footer).to_bytes(4, "little") + _MAGIC)
        self._file.flush()
