"""A folder of shards that a run can be resumed into.

`_manifest` says which run it is. A shard's file is renamed into place and then noted in `_journal`, so a crash between
the two only has that shard done again. `_SUCCESS` appears last.
"""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from fastwrap.bulk.job import Outcome, Setup, as_file
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import Shard
from fastwrap.errors import FastwrapError
from fastwrap.sinks.files import whole_file, writing
from fastwrap.sources.events import Fault, Skipped
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part

FORMAT_VERSION = 1

_OURS = re.compile(r"part-[0-9]{6,}\..*|\..*\.partial|_manifest|_journal|_SUCCESS")


def _describe(setup: Setup, inputs: Sequence[Input | Fault], shard_bytes: int) -> dict[str, Any]:
    selection = setup.selection
    settings = setup.extractor.identity() | {
        "the format": setup.format.name,
        "--url": selection.url and selection.url.pattern,
        "--status": sorted(selection.statuses),
        "--column": selection.html_column,
        "--url-column": selection.url_column,
        "--shard-size": shard_bytes,
    }
    listed = [[each.name, each.size, each.version] for each in inputs if isinstance(each, Input)]
    return {"format": FORMAT_VERSION, "settings": settings, "inputs": listed}


def _difference(stored: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    for name, value in wanted["settings"].items():
        if stored["settings"].get(name) != value:
            return f"{name} has changed"
    before, now = ({name: rest for name, *rest in each["inputs"]} for each in (stored, wanted))
    for name in before | now:
        if before.get(name) != now.get(name):
            return f"the input {name} {'is new' if name not in before else 'has changed' if name in now else 'is gone'}"
    return None if stored["inputs"] == wanted["inputs"] else "the order of the inputs has changed"


def _key(shard: Shard) -> str:
    """Tells apart the shards that one number can stand for, if an input could not be read on some run."""
    places = [
        (item.input.name, item.start, item.stop) if isinstance(item, Part) else (item.source, item.offset)
        for item in shard.items
        if not isinstance(item, Skipped)
    ]
    return hashlib.sha256(json.dumps(places).encode()).hexdigest()[:16]


class ShardFolder:
    def __init__(self, path: Path, setup: Setup, inputs: Sequence[Input | Fault], shard_bytes: int, overwrite: bool):
        self._path, self._setup = path, setup
        self._count = 0
        if any(isinstance(each, Input) and each.size is None for each in inputs):
            raise FastwrapError("a stream or a live page cannot be read again to resume a run; write to a single file")
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(path, os.O_RDONLY)
        except OSError as error:
            raise FastwrapError(f"cannot write to the folder {path}: {(error.strerror or '').lower()}") from None
        try:
            self._begin(_describe(setup, inputs, shard_bytes), overwrite)
        except BaseException:
            os.close(self._lock)
            raise

    def _begin(self, manifest: dict[str, Any], overwrite: bool) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FastwrapError(f"another run is writing to {self._path}") from None
        with writing(self._path):
            if not (self._path / "_manifest").exists():
                if any(not name.startswith(".") for name in os.listdir(self._path)):
                    raise FastwrapError(f"{self._path} holds other files; choose a new or empty folder")
            elif not overwrite:
                self._check(manifest)
            # The manifest goes last, so that a crash on the way leaves a folder that is still known as ours.
            for name in sorted(os.listdir(self._path), key=lambda name: name != "_SUCCESS"):
                if (
                    _OURS.fullmatch(name)
                    and name != "_manifest"
                    and (overwrite or name[0] == "." or name == "_SUCCESS")
                ):
                    (self._path / name).unlink()
            with whole_file(self._path / "_manifest") as file:
                file.write(json.dumps(manifest).encode())
            self._journal = open(self._path / "_journal", "a+b", buffering=0)  # noqa: SIM115
            self._done = self._read_journal()

    def _check(self, manifest: dict[str, Any]) -> None:
        try:
            stored = json.loads((self._path / "_manifest").read_bytes())
            is_newer = stored["format"] > FORMAT_VERSION
            difference = "a later release of fastwrap wrote it" if is_newer else _difference(stored, manifest)
        except (ValueError, KeyError, TypeError):
            difference = "its _manifest is damaged"
        if difference:
            raise FastwrapError(
                f"cannot resume the run in {self._path}: {difference}; "
                "choose another folder, or start again with --overwrite"
            )

    def _read_journal(self) -> dict[int, dict[str, Any]]:
        done = {}
        lines = (self._path / "_journal").read_bytes().split(b"\n")
        for line in lines:
            with suppress(ValueError):  # a crash can cut a line short
                entry = json.loads(line)
                done[entry["shard"]] = entry
        if lines[-1]:
            self._journal.write(b"\n")
        return done

    def _file(self, number: int) -> Path:
        return self._path / f"part-{number:06}.{self._setup.format.name}"

    def earlier(self, number: int, shard: Shard) -> Outcome | None:
        """What an earlier run did of this shard, if that can stand."""
        entry = self._done.pop(number, None)
        if entry is None or entry["key"] != _key(shard):
            return None
        report = Report.from_json(entry["report"])
        if any(fault.transient for fault in report.faults):
            return None
        with suppress(OSError):
            if self._file(number).stat().st_size == entry["size"]:
                self._count = max(self._count, number + 1)
                return Outcome([], report, first_offset=entry["first_offset"], next_offset=entry["next_offset"])
        return None

    def write(self, number: int, shard: Shard, outcome: Outcome) -> None:
        content = as_file(self._setup, outcome.chunks) if outcome.file is None else outcome.file
        with whole_file(self._file(number)) as file:
            file.write(content)
        entry = {
            "shard": number,
            "key": _key(shard),
            "size": len(content),
            "first_offset": outcome.first_offset,
            "next_offset": outcome.next_offset,
            "report": outcome.report.as_json(),
        }
        line = json.dumps(entry).encode() + b"\n"
        with writing(self._path / "_journal"):
            while line:
                line = line[self._journal.write(line) :]
        self._count = max(self._count, number + 1)

    def finish(self, report: Report) -> None:
        with writing(self._path):
            for file in self._path.glob("part-*"):
                if _OURS.fullmatch(file.name) and int(file.name[5:].partition(".")[0]) >= self._count:
                    file.unlink()
            os.fsync(self._journal.fileno())
            os.fsync(self._lock)
        if not any(fault.transient for fault in report.faults):
            with whole_file(self._path / "_SUCCESS"):
                pass

    def close(self) -> None:
        self._journal.close()
        os.close(self._lock)
