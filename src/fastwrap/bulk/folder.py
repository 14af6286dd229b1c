"""A folder of shards that a run can be resumed into.

`_manifest` says which run it is. A shard's file is renamed into place and then noted in `_journal`, so a crash between
the two only has that shard done again. `_SUCCESS` appears last.

When an input that was unavailable is back, the shards after it get other numbers. Their files are then moved, by way
of a hidden `.kept` name, and are not made again.
"""

import json
import re
import threading
from collections.abc import Sequence

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.bulk.coordinator import Keeper
from fastwrap.bulk.job import Outcome, Setup
from fastwrap.bulk.journal import Entry, content_of, entries_in, entry_for, is_final, key_of, outcome_in
from fastwrap.bulk.manifest import Manifest, describe, difference, knows_unseen
from fastwrap.bulk.shards import Shard
from fastwrap.sinks.files import writing
from fastwrap.sinks.folders import Folder
from fastwrap.sinks.formats import Format
from fastwrap.sources.inputs import Input
from fastwrap.sources.listing import looked_at

_JOURNAL = re.compile(r"_journal(?:-[0-9]{6,})?")
_PART = re.compile(r"part-([0-9]{6,})\..*")
_LEFTOVER = re.compile(r"\..*\.partial|\.[0-9a-f]{16}\.kept")


def _kept_name(entry: Entry) -> str:
    return f".{entry['content']}.kept"


class ShardFolder(Keeper):
    def __init__(self, folder: Folder, setup: Setup, output_format: Format):
        self._folder, self._setup, self._format = folder, setup, output_format
        self._count = 0
        self._is_complete = True  # the run's report lists only its first faults
        self._sizes: dict[str, int] = {}  # of the files that earlier runs left
        self._done: dict[int, Entry] = {}
        self._by_content: dict[str, Entry] = {}
        self._noting = threading.Lock()

    def begin(self, inputs: Sequence[Input | Fault], shard_bytes: int, overwrite: bool) -> None:
        folder = self._folder
        with writing(folder.name):
            sizes = folder.sizes()
            if "_manifest" not in sizes and any(not name.startswith(".") for name in sizes):
                raise FastwrapError(f"{folder.name} holds other files; choose a new or empty folder")
            manifest = describe(self._setup, self._format, inputs, shard_bytes)
            if "_manifest" in sizes and not overwrite:
                self._sizes = sizes
                self._read_journal()
                manifest = self._checked(manifest, inputs, shard_bytes)
            # The manifest goes last, so that a crash on the way leaves a folder that is still known as ours.
            folder.remove(sizes.keys() & {"_SUCCESS"})
            folder.remove(name for name in sizes if overwrite and _JOURNAL.fullmatch(name))
            folder.remove(
                name
                for name in sizes
                if (_PART.fullmatch(name) or _LEFTOVER.fullmatch(name)) and (overwrite or name.endswith(".partial"))
            )
            with folder.whole_file("_manifest") as file:
                file.write(json.dumps(manifest).encode())

    def _checked(self, manifest: Manifest, inputs: Sequence[Input | Fault], shard_bytes: int) -> Manifest:
        try:
            stored = json.loads(self._folder.read("_manifest"))
            if knows_unseen(stored, inputs):
                inputs = [*looked_at(inputs)]
                manifest = describe(self._setup, self._format, inputs, shard_bytes)
            faults = (fault for entry in self._done.values() for fault in entry["report"]["faults"])
            unavailable = {*stored.get("unavailable", (f["source"] for f in faults if f["offset"] is None))}
            why = difference(stored, manifest, inputs, unavailable)
        except (ValueError, KeyError, TypeError):
            why = "its _manifest is damaged"
        if why:
            remedy = "choose another folder, or start again with --overwrite"
            raise FastwrapError(f"cannot resume the run in {self._folder.name}: {why}; {remedy}")
        return manifest

    def _read_journal(self) -> None:
        """The last entry for each number counts."""
        for entry in entries_in(map(self._folder.read, sorted(filter(_JOURNAL.fullmatch, self._sizes)))):
            self._done[entry["shard"]] = entry
            if entry.get("content"):
                self._by_content[entry["content"]] = entry

    def _name(self, number: int) -> str:
        return f"part-{number:06}.{self._format.name}"

    def _note(self, entry: Entry) -> None:
        with self._noting:
            self._folder.append("_journal", json.dumps(entry).encode() + b"\n")

    def _move(self, name: str, new_name: str) -> None:
        if name in self._sizes:
            self._folder.move(name, new_name)
            self._sizes[new_name] = self._sizes.pop(name)

    def _vacate(self, number: int) -> None:
        """Put aside the file that an earlier run left under this number, if no shard has claimed it yet."""
        if (entry := self._done.pop(number, None)) and entry.get("content"):
            self._move(self._name(number), _kept_name(entry))

    def _standing(self, entry: Entry, name: str) -> Outcome | None:
        outcome = outcome_in(entry)
        return outcome if is_final(outcome) and self._sizes.get(name) == entry["size"] else None

    def _moved_here(self, number: int, content: str | None) -> Outcome | None:
        entry = self._by_content.pop(content or "", None)
        if entry and self._done.get(entry["shard"]) is entry:
            self._vacate(entry["shard"])
        self._vacate(number)
        if not entry or not (outcome := self._standing(entry, _kept_name(entry))):
            return None
        # Noted first: a number with no file is done again, but one with the wrong file might pass.
        self._note(entry | {"shard": number})
        self._folder.flush()
        self._move(_kept_name(entry), self._name(number))
        return outcome

    def earlier(self, number: int, shard: Shard) -> Outcome | None:
        self._count = number + 1
        if not self._done and not self._by_content:
            return None
        entry, content = self._done.get(number), content_of(shard)
        is_same = entry and entry["key"] == key_of(shard) and entry.get("content", content) == content
        if entry and is_same and (outcome := self._standing(entry, self._name(number))):
            del self._done[number]
            self._by_content.pop(content or "", None)
            return outcome
        with writing(self._folder.name):
            return self._moved_here(number, content)

    def stow(self, number: int, shard: Shard, outcome: Outcome) -> Outcome:
        name = self._name(number)
        with writing(f"{self._folder.name}/{name}"):
            if outcome.staged:
                self._folder.move(outcome.staged.name, name)
                size = outcome.staged.size
            else:
                with self._folder.whole_file(name) as file:
                    size = self._format.write_whole(file, self._setup.schema(), outcome.chunks)
            self._note(entry_for(number, shard, outcome, size))
        return outcome._replace(chunks=[])

    def write(self, outcome: Outcome) -> None:
        self._is_complete &= is_final(outcome)

    def _is_left_over(self, name: str) -> bool:
        if part := _PART.fullmatch(name):
            return int(part[1]) >= self._count
        return _LEFTOVER.fullmatch(name) is not None and (self._is_complete or name.endswith(".partial"))

    def finish(self) -> None:
        folder = self._folder
        with writing(folder.name):
            if not self._is_complete:  # they may be of an input that cannot be reached just now
                for number in [*self._done]:
                    self._vacate(number)
            folder.remove(name for name in folder.sizes() if self._is_left_over(name))
            folder.sync()
            if self._is_complete:
                with folder.whole_file("_SUCCESS"):
                    pass
