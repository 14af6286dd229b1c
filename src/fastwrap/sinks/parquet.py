"""Parquet, from the Arrow buffers that the kernels wrote."""

from array import array
from itertools import repeat
from typing import IO, TYPE_CHECKING, NamedTuple

from fastwrap.base.events import Capture
from fastwrap.base.schema import Buffers, Schema
from fastwrap.sinks.encoders import RowBatch
from fastwrap.sinks.provenance import Origin, arrow_buffers, arrow_fields, origin_of

if TYPE_CHECKING:
    import pyarrow as pa

_ROW_GROUP_BYTES = 12 << 20  # the last one is written while the workers stand idle


class ArrowChunk(NamedTuple):
    """Rows without pyarrow, which a worker then need not load."""

    buffers: "Buffers | pa.Array"  # a crawl gives its rows ready made
    origins: list[list[bytes]]  # columns with an entry for each page
    page_count: int
    pages: bytes  # for each row, its page, as 32-bit integers


class ArrowEncoder:
    def __init__(self, batch: RowBatch, _schema: Schema):
        self._batch = batch
        self._origins: list[Origin] = []
        self._pages = array("i")
        self._origin_bytes = 0

    def add(self, page: Capture) -> int:
        if count := self._batch.add_arrow(page):
            self._pages.extend(repeat(len(self._origins), count))
            self._origins.append(origin_of(page))
            self._origin_bytes += count * (len(page.source) + len(page.url or "") + 24)
        return count

    def size(self) -> int:
        return self._batch.size() + self._origin_bytes

    def take(self) -> ArrowChunk:
        chunk = ArrowChunk(
            self._batch.take_arrow(), arrow_buffers(self._origins), len(self._origins), self._pages.tobytes()
        )
        self._origins, self._pages, self._origin_bytes = [], array("i"), 0
        return chunk


class ParquetWriter:
    def __init__(self, file: IO[bytes], schema: Schema):
        import pyarrow as pa
        import pyarrow.parquet as pq

        self._tree = schema.tree()
        self._schema = pa.schema([*arrow_fields(), *self._tree.arrow_type()])
        self._writer = pq.ParquetWriter(file, self._schema, compression="zstd")
        self._waiting: list[pa.RecordBatch] = []

    def write(self, chunk: ArrowChunk) -> None:
        import pyarrow as pa

        origins = [
            pa.Array.from_buffers(field.type, chunk.page_count, list(map(pa.py_buffer, buffers)))
            for buffers, field in zip(chunk.origins, self._schema, strict=False)
        ]
        if len(chunk.pages) != 4 * chunk.page_count:
            pages = pa.Array.from_buffers(pa.int32(), len(chunk.pages) // 4, [None, pa.py_buffer(chunk.pages)])
            origins = [column.take(pages) for column in origins]
        rows = self._tree.arrow_array(list(chunk.buffers)) if isinstance(chunk.buffers, list) else chunk.buffers
        columns = [rows.field(at) for at in range(rows.type.num_fields)]
        self._waiting.append(pa.RecordBatch.from_arrays([*origins, *columns], schema=self._schema))
        if sum(batch.nbytes for batch in self._waiting) >= _ROW_GROUP_BYTES:
            self._write_row_group()

    def _write_row_group(self) -> None:
        import pyarrow as pa

        table, self._waiting = pa.Table.from_batches(self._waiting, self._schema), []
        if table.num_rows:
            self._writer.write_table(table)

    def close(self) -> None:
        self._write_row_group()
        self._writer.close()

    def abandon(self) -> None:
        """Leave the file without the footer that would make it look whole."""
        self._writer.is_open = False
