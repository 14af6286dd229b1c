"""Parquet. Each worker has pyarrow encode its rows as a small file, and those are joined under one footer."""

from typing import IO, NamedTuple

from fastwrap.sinks.columns import Buffers, Column
from fastwrap.sinks.thrift import I64, LIST, STRUCT, Struct, read_struct, spelled_struct

_MAGIC = b"PAR1"

# The numbers of fields in Parquet's parquet.thrift.
_FILE_ROW_COUNT, _FILE_ROW_GROUPS = 3, 4
_GROUP_COLUMNS, _GROUP_ROW_COUNT, _GROUP_OFFSET, _GROUP_ORDINAL = 1, 3, 5, 7
_COLUMN_OFFSET, _COLUMN_METADATA = 2, 3
_PAGE_OFFSETS = (9, 10, 11)


class RowGroups(NamedTuple):
    data: bytes  # what the small file has between its signature and its footer
    footer: Struct


def encoded(row: Column, buffers: Buffers) -> RowGroups:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_batches([row.record_batch(buffers)]), sink, compression="zstd")
    file = memoryview(sink.getvalue())
    footer_start = len(file) - 8 - int.from_bytes(file[-8:-4], "little")
    return RowGroups(bytes(file[len(_MAGIC) : footer_start]), read_struct(bytes(file[footer_start:-8])))


def _shift(fields: Struct, numbers: tuple[int, ...], distance: int) -> None:
    """An offset of 0 stands for none."""
    for number in numbers:
        if number in fields and fields[number][1]:
            fields[number] = I64, fields[number][1] + distance


class ParquetJoiner:
    """Until it is closed, the file lacks the footer that would make it look whole."""

    def __init__(self, file: IO[bytes]):
        self._file, self._distance = file, 0
        self._footer: Struct = {}
        self._groups: list[bytes] = []
        self._row_count = 0
        file.write(_MAGIC)

    def write(self, chunk: RowGroups) -> None:
        self._footer = chunk.footer
        if not chunk.footer[_FILE_ROW_COUNT][1]:
            return
        for group in chunk.footer[_FILE_ROW_GROUPS][1][1]:
            group.pop(_GROUP_ORDINAL, None)  # only encryption needs it, and it ends at 32,767
            _shift(group, (_GROUP_OFFSET,), self._distance)
            for column in group[_GROUP_COLUMNS][1][1]:
                _shift(column, (_COLUMN_OFFSET,), self._distance)
                _shift(column[_COLUMN_METADATA][1], _PAGE_OFFSETS, self._distance)
            self._groups.append(spelled_struct(group))
            self._row_count += group[_GROUP_ROW_COUNT][1]
        self._file.write(chunk.data)
        self._distance += len(chunk.data)

    def close(self) -> None:
        totals = {_FILE_ROW_COUNT: (I64, self._row_count), _FILE_ROW_GROUPS: (LIST, (STRUCT, self._groups))}
        footer = spelled_struct(self._footer | totals)
        self._file.write(footer + len(footer).to_bytes(4, "little") + _MAGIC)
