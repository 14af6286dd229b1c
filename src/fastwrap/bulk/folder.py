"""A folder of shards that a run can be resumed into.

`_manifest` says which run it is. A shard's file is renamed into place and then noted in `_journal`, so a crash between
the two only has that shard done again. `_SUCCESS` appears last.

When an input that was unavailable is back, the shards after it get other numbers. Their files are then moved, by way
of a hidden `.kept` name, and are not made again.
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

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault, Skipped
from fastwrap.bulk.job import Item, Outcome, Setup
from fastwrap.bulk.manifest import Manifest, describe, difference
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import Shard
from fastwrap.extractors.protocol import Task
from fastwrap.sinks.files import whole_file, writing
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part

_OURS = re.compile(r"part-[0-9]{6,}\..*|\..*\.partial|\.[0-9a-f]{16}\.kept|_manifest|_journal|_SUCCESS")

Entry = dict[str, Any]  # a line of the journal


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _place(item: Item) -> tuple[object, ...] | None:
    if isinstance(item, Part):
        return item.input.name, item.start, item.stop
    if isinstance(item, Task):
        return item.source, item.key
    return None if isinstance(item, Skipped) else (item.source, item.offset)


def _key(shard: Shard) -> str:
    """Tells apart the shards that one number can stand for, if an input could not be read on some run."""
    return _digest([place for item in shard.items if (place := _place(item))])


def _content(shard: Shard) -> str | None:
    """The same for the same work under any number. None if that cannot be told."""
    parts = [item for item in shard.items if isinstance(item, Part)]
    sources = [part.input for part in parts] or ([shard.piece_of] if shard.piece_of else [])
    return _digest([_key(shard), [(each.name, each.size, each.version) for each in sources]]) if sources else None


def _is_final(report: Report) -> bool:
    """Release 0.1 did not count a server's refusal as something that may pass."""
    return not any(fault.transient or fault.message.startswith("the server answered") for fault in report.faults)


class ShardFolder:
    def __init__(self, path: Path, setup: Setup, inputs: Sequence[Input | Fault], shard_bytes: int, overwrite: bool):
        self._path, self._setup = path, setup
        self._count = 0
        self._is_complete = True  # the run's report lists only its first faults
        self._by_content: dict[str, Entry] = {}
        is_live = setup.selection.may_fetch or not inputs
        if is_live or any(isinstance(each, Input) and each.size is None for each in inputs):
            raise FastwrapError("a stream or a live page cannot be read again to resume a run; write to a single file")
        try:
            path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(path, os.O_RDONLY)
        except OSError as error:
            raise FastwrapError(f"cannot write to the folder {path}: {(error.strerror or '').lower()}") from None
        try:
            self._begin(describe(setup, inputs, shard_bytes), inputs, overwrite)
        except BaseException:
            os.close(self._lock)
            raise

    def _begin(self, manifest: Manifest, inputs: Sequence[Input | Fault], overwrite: bool) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FastwrapError(f"another run is writing to {self._path}") from None
        with writing(self._path):
            self._done = {} if overwrite else self._read_journal()
            if not (self._path / "_manifest").exists():
                if any(not name.startswith(".") for name in os.listdir(self._path)):
                    raise FastwrapError(f"{self._path} holds other files; choose a new or empty folder")
            elif not overwrite:
                self._check(manifest, inputs)
            # The manifest goes last, so that a crash on the way leaves a folder that is still known as ours.
            for name in sorted(os.listdir(self._path), key=lambda name: name != "_SUCCESS"):
                is_stale = overwrite or name.endswith(".partial") or name == "_SUCCESS"
                if _OURS.fullmatch(name) and name != "_manifest" and is_stale:
                    (self._path / name).unlink()
            with whole_file(self._path / "_manifest") as file:
                file.write(json.dumps(manifest).encode())
            self._journal = open(self._path / "_journal", "a+b", buffering=0)  # noqa: SIM115
            if self._journal.tell():
                self._journal.write(b"\n")  # a crash can leave a line unfinished

    def _check(self, manifest: Manifest, inputs: Sequence[Input | Fault]) -> None:
        try:
            stored = json.loads((self._path / "_manifest").read_bytes())
            faults = (fault for entry in self._done.values() for fault in entry["report"]["faults"])
            unavailable = {*stored.get("unavailable", (f["source"] for f in faults if f["offset"] is None))}
            why = difference(stored, manifest, inputs, unavailable)
        except (ValueError, KeyError, TypeError):
            why = "its _manifest is damaged"
        if why:
            raise FastwrapError(
                f"cannot resume the run in {self._path}: {why}; choose another folder, or start again with --overwrite"
            )

    def _read_journal(self) -> dict[int, Entry]:
        """The last entry for each number."""
        done = {}
        with suppress(FileNotFoundError), open(self._path / "_journal", "rb") as journal:
            for line in journal:
                with suppress(ValueError):  # a crash can cut a line short
                    entry = json.loads(line)
                    done[entry["shard"]] = entry
                    if entry.get("content"):
                        self._by_content[entry["content"]] = entry
        return done

    def _file(self, number: int) -> Path:
        return self._path / f"part-{number:06}.{self._setup.format.name}"

    def _kept_file(self, entry: Entry) -> Path:
        return self._path / f".{entry['content']}.kept"

    def _note(self, entry: Entry) -> None:
        line = json.dumps(entry).encode() + b"\n"
        with writing(self._path / "_journal"):
            while line:
                line = line[self._journal.write(line) :]

    def _vacate(self, number: int) -> None:
        """Put aside the file that an earlier run left under this number, if no shard has claimed it yet."""
        if (entry := self._done.pop(number, None)) and entry.get("content"):
            with writing(self._path), suppress(FileNotFoundError):
                os.replace(self._file(number), self._kept_file(entry))

    def _outcome(self, entry: Entry, file: Path) -> Outcome | None:
        report = Report.from_json(entry["report"])
        with suppress(OSError):
            if _is_final(report) and file.stat().st_size == entry["size"]:
                return Outcome([], report, {}, first_offset=entry["first_offset"], next_offset=entry["next_offset"])
        return None

    def _moved_here(self, number: int, content: str | None) -> Outcome | None:
        if not (entry := self._by_content.pop(content or "", None)):
            return None
        if self._done.get(entry["shard"]) is entry:
            self._vacate(entry["shard"])
        if outcome := self._outcome(entry, self._kept_file(entry)):
            self._vacate(number)
            # Noted first: a number with no file is done again, but one with the wrong file might pass.
            self._note(entry | {"shard": number})
            with writing(self._path):
                os.replace(self._kept_file(entry), self._file(number))
        return outcome

    def earlier(self, number: int, shard: Shard) -> Outcome | None:
        """What an earlier run did of this shard, if that can stand."""
        entry, content = self._done.get(number), _content(shard)
        outcome = None
        if entry and entry["key"] == _key(shard) and entry.get("content", content) == content:
            outcome = self._outcome(entry, self._file(number))
        if outcome:
            del self._done[number]
            self._by_content.pop(content or "", None)
        else:
            outcome = self._moved_here(number, content)
        self._count = max(self._count, number + 1) if outcome else self._count
        return outcome

    def write(self, number: int, shard: Shard, outcome: Outcome) -> None:
        self._is_complete &= _is_final(outcome.report)
        self._vacate(number)
        with whole_file(self._file(number)) as file:
            writer = self._setup.writer(file)
            for chunk in outcome.chunks:
                writer.write(chunk)
            writer.close()
            size = file.tell()
        self._note(
            {
                "shard": number,
                "key": _key(shard),
                "content": _content(shard),
                "size": size,
                "first_offset": outcome.first_offset,
                "next_offset": outcome.next_offset,
                "report": outcome.report.as_json(),
            }
        )
        self._count = max(self._count, number + 1)

    def finish(self) -> None:
        with writing(self._path):
            for file in self._path.glob("part-*"):
                if _OURS.fullmatch(file.name) and int(file.name[5:].partition(".")[0]) >= self._count:
                    file.unlink()
            for file in self._path.glob(".*.kept"):
                file.unlink()
            os.fsync(self._journal.fileno())
            os.fsync(self._lock)
        if self._is_complete:
            with whole_file(self._path / "_SUCCESS"):
                pass

    def close(self) -> None:
        self._journal.close()
        os.close(self._lock)
