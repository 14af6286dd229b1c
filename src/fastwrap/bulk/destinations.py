"""Where a run's shards go: one stream, one file, or a folder."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple, Protocol

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.bulk.folder import ShardFolder
from fastwrap.bulk.job import Outcome, Setup
from fastwrap.bulk.shards import Shard
from fastwrap.sinks.files import refuse_existing, whole_file, writing
from fastwrap.sinks.formats import Format, format_named, format_of
from fastwrap.sources.inputs import Input
from fastwrap.sources.remote import is_remote


class Destination(Protocol):
    def earlier(self, number: int, shard: Shard) -> Outcome | None: ...
    def write(self, number: int, shard: Shard, outcome: Outcome) -> None: ...
    def finish(self) -> None: ...


class Target(NamedTuple):
    path: Path | None  # None is standard output
    format: Format
    is_folder: bool = False
    is_device: bool = False  # or a pipe


def choose_target(output: str | os.PathLike[str] | None, format_name: str | None) -> Target:
    if output is None or output == "-":
        return Target(None, format_named(format_name or "jsonl"))
    spelled, path = os.fspath(output), Path(output)
    if is_remote(spelled):
        raise FastwrapError("the output must be a local file or folder")
    if spelled.endswith(os.sep) or path.is_dir() or not (path.suffix or path.exists()):
        return Target(path, format_named(format_name or "parquet"), is_folder=True)
    if path.exists() and not path.is_file():
        return Target(path, format_of(path.name, format_name or (None if path.suffix else "jsonl")), is_device=True)
    return Target(path, format_of(path.name, format_name))


class _SingleOutput:
    def __init__(self, file: IO[bytes], name: object, setup: Setup):
        self._name = name
        with writing(name):
            self._writer = setup.writer(file)

    def earlier(self, number: int, shard: Shard) -> None:  # noqa: ARG002
        return None

    def write(self, number: int, shard: Shard, outcome: Outcome) -> None:  # noqa: ARG002
        with writing(self._name):
            for chunk in outcome.chunks:
                self._writer.write(chunk)

    def finish(self) -> None:
        with writing(self._name):
            self._writer.close()


@contextmanager
def open_destination(
    target: Target, setup: Setup, inputs: Sequence[Input | Fault], shard_bytes: int, overwrite: bool
) -> Iterator[Destination]:
    if target.path is None:
        if sys.stdout.isatty() and target.format.name not in ("jsonl", "ndjson", "csv", "xml"):
            raise FastwrapError(f"{target.format.name} is not text; name a file with -o")
        yield _SingleOutput(sys.stdout.buffer, "to standard output", setup)
    elif target.is_device:
        with writing(target.path), target.path.open("wb") as device:
            yield _SingleOutput(device, target.path, setup)
    elif target.is_folder:
        with closing(ShardFolder(target.path, setup, inputs, shard_bytes, overwrite)) as folder:
            yield folder
    else:
        refuse_existing(target.path, overwrite)
        if target.path.exists():
            # In a folder of pages, the output of an earlier run is passed over.
            is_passed_over = not setup.selection.html_column and target.path.name.lower().endswith(target.format.name)
            real = os.path.realpath(target.path)
            read = (each for each in inputs if isinstance(each, Input) and (each.is_named or not is_passed_over))
            if any(os.path.realpath(each.location) == real for each in read):
                raise FastwrapError(f"{target.path} is also an input")
        with whole_file(target.path, overwrite=overwrite) as file:
            yield _SingleOutput(file, target.path, setup)
