"""The output formats, by the extension that selects them."""

import os
from collections.abc import Callable
from typing import IO, Any, NamedTuple, Protocol

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.schema import Schema
from fastwrap.sinks import csv_rows, xml_rows
from fastwrap.sinks.encoders import Encoder, JsonEncoder, RowBatch
from fastwrap.sinks.parquet import ArrowEncoder, ParquetWriter
from fastwrap.sources.compression import zstd

_ENCODERS: dict[str, Callable[[RowBatch, Schema], Encoder]] = {
    "jsonl": JsonEncoder,
    "ndjson": JsonEncoder,
    "csv": csv_rows.CsvEncoder,
    "xml": xml_rows.XmlEncoder,
    "parquet": ArrowEncoder,
}
NAMES = [*_ENCODERS, *(f"{name}.{suffix}" for name in _ENCODERS if name != "parquet" for suffix in ("gz", "zst"))]


class Writer(Protocol):
    def write(self, chunk: Any) -> None: ...
    def close(self) -> None: ...
    def abandon(self) -> None: ...


class Format(NamedTuple):
    name: str

    @property
    def base(self) -> str:
        return self.name.partition(".")[0]

    def encoder(self, batch: RowBatch, schema: Schema) -> Encoder:
        return _ENCODERS[self.base](batch, schema)

    def pack(self, chunk: Any) -> Any:
        """Compress a chunk by itself, so that the workers share the cost. The members join into one valid file."""
        if self.name.endswith(".gz"):
            from isal import igzip

            return igzip.compress(chunk, mtime=0)
        return zstd.compress(chunk) if self.name.endswith(".zst") else chunk

    def writer(self, file: IO[bytes], schema: Schema) -> Writer:
        if self.base == "parquet":
            return ParquetWriter(file, schema)
        header = csv_rows.header(schema) if self.base == "csv" else xml_rows.HEADER if self.base == "xml" else b""
        return _TextWriter(file, self.pack(header), self.pack(xml_rows.FOOTER) if self.base == "xml" else b"")


class _TextWriter:
    def __init__(self, file: IO[bytes], header: bytes, footer: bytes):
        self._file = file
        self._footer = footer
        file.write(header)

    def write(self, chunk: bytes) -> None:
        self._file.write(chunk)
        self._file.flush()

    def close(self) -> None:
        self.write(self._footer)

    def abandon(self) -> None:
        """Nothing is held back, so there is nothing to drop."""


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
