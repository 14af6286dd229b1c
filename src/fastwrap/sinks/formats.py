"""The output formats, by the extension that selects them."""

import os
from collections.abc import Callable, Iterable
from typing import IO, Any, NamedTuple, Protocol

from fastwrap._core import Encoding, RowBuffers, csv_line
from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.schema import Schema
from fastwrap.sinks.columns import row_column
from fastwrap.sinks.parquet import ParquetEncoder, ParquetWriter
from fastwrap.sinks.staging import Piece, PieceWriter, staged
from fastwrap.sinks.xml_names import xml_keys
from fastwrap.sources.compression import zstd

_ENCODINGS = {
    "jsonl": Encoding.AS_JSON_LINES,
    "ndjson": Encoding.AS_JSON_LINES,
    "csv": Encoding.AS_CSV,
    "xml": Encoding.AS_XML,
    "parquet": Encoding.AS_PARQUET,
}
NAMES = [*_ENCODINGS, *(f"{name}.{suffix}" for name in _ENCODINGS if name != "parquet" for suffix in ("gz", "zst"))]

_XML_HEADER = b'<?xml version="1.0" encoding="UTF-8"?>\n<documents>\n'
_XML_FOOTER = b"</documents>\n"


class Encoder(Protocol):
    """Makes chunks that are ready to be written. It runs in the workers, so that they share the cost."""

    rows: RowBuffers
    step_bytes: int  # how many of those to pack at a time

    def pack(self) -> list[Any]:
        """Empty the buffers, and return the chunks that are ready."""

    def finish(self) -> list[Any]:
        """Return the chunks that were held back for more rows."""


class Writer(Protocol):
    def write(self, chunk: Any) -> None: ...
    def close(self) -> None: ...


class Format(NamedTuple):
    name: str

    @property
    def base(self) -> str:
        return self.name.partition(".")[0]

    @property
    def mixes_schemas(self) -> bool:
        return _ENCODINGS[self.base] == Encoding.AS_JSON_LINES

    def _compressed(self, text: bytes) -> bytes:
        """The members join into one valid file."""
        if self.name.endswith(".gz"):
            from isal import igzip

            return bytes(igzip.compress(text, mtime=0))
        return zstd.compress(text) if self.name.endswith(".zst") else text

    def encoder(self, schema: Schema, staging_folder: str | None = None) -> Encoder:
        if self.base == "parquet":
            return ParquetEncoder(schema, staging_folder)
        columns = row_column(schema, schema.leading).flattened() if self.base == "csv" else []
        rows = RowBuffers(schema, _ENCODINGS[self.base], columns, xml_keys(schema) if self.base == "xml" else [])
        return _TextEncoder(rows, lambda text: staged(staging_folder, self._compressed(text)))

    def writer(self, file: PieceWriter, schema: Schema) -> Writer:
        if self.base == "parquet":
            return ParquetWriter(file, schema)
        if self.base == "xml":
            return _TextWriter(file, self._compressed(_XML_HEADER), self._compressed(_XML_FOOTER))
        header = csv_line([*row_column(schema, schema.leading).dotted_names()]) if self.base == "csv" else b""
        return _TextWriter(file, self._compressed(header), b"")

    def write_whole(self, file: IO[bytes], schema: Schema, chunks: Iterable[Any]) -> int:
        """Returns the file's size."""
        writer = self.writer(PieceWriter(file), schema)
        for chunk in chunks:
            writer.write(chunk)
        writer.close()
        return file.tell()


class _TextEncoder:
    step_bytes = 1 << 20

    def __init__(self, rows: RowBuffers, as_piece: Callable[[bytes], Piece]):
        self.rows, self._as_piece = rows, as_piece

    def pack(self) -> list[Piece]:
        return [self._as_piece(self.rows.take())]

    def finish(self) -> list[Piece]:
        return []


class _TextWriter:
    def __init__(self, file: PieceWriter, header: bytes, footer: bytes):
        self._file = file
        self._footer = footer
        file.write(header)

    def write(self, chunk: Piece) -> None:
        self._file.write(chunk)
        self._file.flush()

    def close(self) -> None:
        self.write(self._footer)


def format_named(name: str) -> Format:
    if name.lower() not in NAMES:
        hint = did_you_mean(name, NAMES) or "; use jsonl, parquet, csv or xml, and .gz or .zst after a text format"
        raise FastwrapError(f"there is no output format {name}{hint}")
    return Format(name.lower())


def format_of(file_name: str, chosen: str | None) -> Format:
    """The name's extension decides what `chosen` does not."""
    stem, packing = os.path.splitext(file_name.lower())
    if packing not in (".gz", ".zst"):
        stem, packing = file_name.lower(), ""
    name = (chosen or os.path.splitext(stem)[1][1:]).removesuffix(packing) + packing
    if name not in NAMES and not chosen and not did_you_mean(name, NAMES):
        raise FastwrapError(f"the name {file_name} does not say a format; give --format, or end it with / for a folder")
    return format_named(name)
