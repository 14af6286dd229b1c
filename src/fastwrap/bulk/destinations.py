"""Where a run's shards go: one stream, one file, or a folder."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.bulk.coordinator import Keeper
from fastwrap.bulk.folder import ShardFolder
from fastwrap.bulk.job import Outcome, Setup
from fastwrap.sinks.files import refuse_existing, whole_file, writing
from fastwrap.sinks.folders import DiskFolder, Folder
from fastwrap.sinks.formats import Format, Writer, format_named, format_of
from fastwrap.sinks.staging import PieceWriter, Placement
from fastwrap.sources.inputs import Input
from fastwrap.sources.locations import is_remote, without_secrets

_MOST_FILES = 200  # that are open at once


class Target(NamedTuple):
    location: str | None  # None is standard output
    format: Format
    is_folder: bool = False
    is_device: bool = False  # or a pipe

    @property
    def is_on_store(self) -> bool:
        return is_remote(self.location or "")


def choose_target(output: str | os.PathLike[str] | None, format_name: str | None) -> Target:
    if output is None or output == "-":
        return Target(None, format_named(format_name or "jsonl"))
    spelled, path = os.fspath(output), Path(output)
    if is_remote(spelled):
        name = without_secrets(spelled).partition("://")[2].partition("/")[2].rpartition("/")[2]
        if "." not in name:
            return Target(spelled, format_named(format_name or "parquet"), is_folder=True)
        return Target(spelled, format_of(name, format_name))
    if "://" in spelled:
        raise FastwrapError(f"{without_secrets(spelled)} is neither a path nor the URL of a store")
    if spelled.endswith(os.sep) or path.is_dir() or not (path.suffix or path.exists()):
        return Target(spelled, format_named(format_name or "parquet"), is_folder=True)
    if path.exists() and not path.is_file():
        return Target(spelled, format_of(path.name, format_name or (None if path.suffix else "jsonl")), is_device=True)
    return Target(spelled, format_of(path.name, format_name))


class _SingleOutput(Keeper):
    """Or one for each wrapper. `files` has each with the name that messages give it."""

    def __init__(self, files: Mapping[str, tuple[IO[bytes], str]], target: Target, setup: Setup):
        self._setup, self._names = setup, {output: name for output, (_, name) in files.items()}
        self._files = {output: PieceWriter(file) for output, (file, _) in files.items()}
        self._writers: dict[str, Writer] = {}
        for output, file in self._files.items():
            with writing(self._names[output]):
                self._writers[output] = target.format.writer(file, setup.schema(output))

    def take_placement(self) -> Placement | None:
        return self._files[""].take_placement(self._names[""]) if "" in self._files else None

    def write(self, outcome: Outcome) -> None:
        for output, chunks in self._setup.by_output(outcome.chunks).items():
            with writing(self._names[output]):
                for chunk in chunks:
                    self._writers[output].write(chunk)

    def finish(self) -> None:
        for output, writer in self._writers.items():
            with writing(self._names[output]):
                writer.close()


Destination = _SingleOutput | ShardFolder


def _take_folder(location: str, tell: Callable[[Fault], object]) -> Folder:
    name = without_secrets(location)
    with writing(f"to the folder {name}"):
        if not is_remote(location):
            return DiskFolder(Path(location))
        from fastwrap.sinks.store_folder import StoreFolder

        return StoreFolder(location, lambda waiting: tell(Fault(name, None, waiting)))


def _refuse_what_cannot_resume(setup: Setup, inputs: Sequence[Input | Fault]) -> None:
    is_live = setup.selection.may_fetch or not inputs
    if is_live or any(isinstance(each, Input) and each.size is None and not each.is_unseen for each in inputs):
        raise FastwrapError(
            "a run cannot be resumed on a stream, a table in memory, a live page, or a file whose server states no "
            "size or gzips it; write to a single file"
        )


def _refuse_an_input(location: str, target: Target, setup: Setup, inputs: Sequence[Input | Fault]) -> None:
    """In a folder of pages, the output of an earlier run is passed over."""
    is_passed_over = not setup.selection.html_column and location.lower().endswith(target.format.name)
    real = os.path.realpath(location)
    read = (source for source in inputs if isinstance(source, Input) and (source.is_named or not is_passed_over))
    if any(os.path.realpath(source.location) == real for source in read):
        raise FastwrapError(f"{without_secrets(location)} is also an input")


def _refuse_what_cannot_split(target: Target, setup: Setup) -> None:
    if target.location is None or target.is_device or len(setup.extractor.branches) > _MOST_FILES:
        raise FastwrapError(
            f"these wrappers have different schemas, so each needs its own {target.format.base}; "
            f"name a folder with -o, or a file for up to {_MOST_FILES} of them, or write JSON Lines"
        )


def _locations(location: str, setup: Setup) -> dict[str, str]:
    """A wrapper's name goes before the extension."""
    extension = re.search(r"(?i)(?:\.[a-z]+(?:\.gz|\.zst)?)?\Z", location)
    assert extension
    names = setup.extractor.branches if setup.is_split else ()
    return {name: f"{location[: extension.start()]}.{name}{extension[0]}" for name in names} or {"": location}


@contextmanager
def _single_file(location: str, target: Target, overwrite: bool) -> Iterator[IO[bytes]]:
    if target.is_device:
        with writing(location), open(location, "wb") as file:
            yield file
    elif target.is_on_store:
        from fastwrap.sinks.store_files import StoreFiles

        folder, _, name = location.rpartition("/")
        with StoreFiles(folder).streamed_file(name, overwrite=overwrite) as upload:
            yield upload
    else:
        refuse_existing(Path(location), overwrite)
        with whole_file(Path(location), overwrite=overwrite) as whole:
            yield whole


@contextmanager
def open_destination(
    target: Target,
    setup: Setup,
    inputs: Sequence[Input | Fault],
    shard_bytes: int,
    overwrite: bool,
    tell: Callable[[Fault], object],
) -> Iterator[Destination]:
    location = target.location
    if setup.is_split and not target.is_folder:
        _refuse_what_cannot_split(target, setup)
    if location is None:
        if sys.stdout.isatty() and target.format.name not in ("jsonl", "ndjson", "csv", "xml"):
            raise FastwrapError(f"{target.format.name} is not text; name a file with -o")
        yield _SingleOutput({"": (sys.stdout.buffer, "to standard output")}, target, setup)
    elif target.is_folder:
        _refuse_what_cannot_resume(setup, inputs)
        with closing(_take_folder(location, tell)) as folder:
            shards = ShardFolder(folder, setup, target.format)
            shards.begin(inputs, shard_bytes, overwrite)
            yield shards
    else:
        with ExitStack() as stack:
            files = {}
            for output, own in _locations(location, setup).items():
                if overwrite and (target.is_on_store or os.path.isfile(own)):
                    _refuse_an_input(own, target, setup, inputs)
                files[output] = stack.enter_context(_single_file(own, target, overwrite)), without_secrets(own)
            yield _SingleOutput(files, target, setup)
