"""The chunks of a run's shards as one file."""

from collections.abc import Iterable
from typing import IO, Any

from fastwrap.bulk.job import Setup
from fastwrap.sinks.formats import Writer


class Output:
    """Nothing is written before the first chunk, or the end."""

    def __init__(self, file: IO[bytes], setup: Setup):
        self._file, self._format, self._schema = file, setup.format, setup.extractor.schema()
        self._writer: Writer | None = None

    def write(self, chunks: Iterable[Any]) -> None:
        for chunk in chunks:
            self._writer = self._writer or self._format.writer(self._file, self._schema)
            self._writer.write(chunk)

    def finish(self) -> None:
        if self._writer is None:
            self.write([self._format.chunk(self._format.row_buffers(self._schema), self._schema)])
        assert self._writer
        self._writer.close()
        self._file.flush()
