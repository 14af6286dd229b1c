"""A folder of shards that a run can be resumed into.

`_manifest` says which run it is. A shard's file is renamed into place and then noted in `_journal`, so a crash between
the two only has that shard done again. `_SUCCESS` appears last.

When an input that was unavailable is back, the shards after it get other numbers. Their files are then moved, by way
of a hidden `.kept` name, and are not made again.

If wrappers have outputs of their own, a shard has a file in the subfolder of each that gave it rows.
"""

import json
import re
import threading
from collections.abc import Sequence
from contextlib import suppress

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.bulk.coordinator import Keeper
from fastwrap.bulk.job import Outcome, Setup
from fastwrap.bulk.journal import Entry, content_of, entries_in, entry_for, is_final, key_of, outcome_in, sizes_in
from fastwrap.bulk.manifest import Manifest, describe, difference, knows_unseen
from fastwrap.bulk.migration import migrated_entry, migrated_manifest
from fastwrap.bulk.shards import Shard
from fastwrap.sinks.files import writing
from fastwrap.sinks.folders import Folder
from fastwrap.sinks.formats import Format
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.inputs import Input
from fastwrap.sources.listing import looked_at

_JOURNAL = re.compile(r"_journal(?:-[0-9]{6,})?")
_PART = re.compile(r"(?:.*/)?part-x?[0-9]{6,}\..*")
_LEFTOVER = re.compile(r"(?:.*/)?\.(?:.*\.partial|[0-9a-f]{16}\.kept)")


def part_name(number: int, output_format: Format) -> str:
    """Names sort as their numbers do, since the x of those from a million on comes after every digit."""
    digits = f"{number:06}" if number < 1_000_000 else f"x{number:012}"
    return f"part-{digits}.{output_format.name}"


def _within(output: str, name: str) -> str:
    return f"{output}/{name}" if output else name


def _kept_name(entry: Entry) -> str:
    return f".{entry['content']}.kept"


class ShardFolder(Keeper):
    def __init__(self, folder: Folder, setup: Setup, output_format: Format):
        self._folder, self._setup, self._format = folder, setup, output_format
        self._outputs: set[str] = set()  # of this run and of the one before
        self._files: dict[int, list[str]] = {}  # of each shard of this run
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
            self._outputs = {*manifest.get("outputs", ()), *self._earlier_outputs(sizes)}
            sizes = self._listed() if self._outputs else sizes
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

    def _earlier_outputs(self, sizes: dict[str, int]) -> list[str]:
        with suppress(ValueError, AttributeError, TypeError):  # a damaged manifest is refused later
            return [*json.loads(self._folder.read("_manifest")).get("outputs", ())] if "_manifest" in sizes else []
        return []

    def _listed(self) -> dict[str, int]:
        sizes = self._folder.sizes()
        for output in self._outputs & sizes.keys():
            sizes |= {_within(output, name): size for name, size in self._folder.sizes(output).items()}
        return sizes

    def _checked(self, manifest: Manifest, inputs: Sequence[Input | Fault], shard_bytes: int) -> Manifest:
        try:
            stored = json.loads(self._folder.read("_manifest"))
            if knows_unseen(stored, inputs):
                inputs = [*looked_at(inputs, ConnectionBudget(self._setup.selection.connections))]
                manifest = describe(self._setup, self._format, inputs, shard_bytes)
            why = difference(migrated_manifest(stored, self._done.values(), inputs, self._setup), manifest)
        except (ValueError, KeyError, TypeError):
            why = "its _manifest is damaged"
        if why:
            remedy = "choose another folder, or start again with --overwrite"
            raise FastwrapError(f"cannot resume the run in {self._folder.name}: {why}; {remedy}")
        return manifest

    def _read_journal(self) -> None:
        """The last entry for each number counts."""
        pieces = sorted(filter(_JOURNAL.fullmatch, self._sizes), key=lambda name: (len(name), name))
        for entry in map(migrated_entry, entries_in(map(self._folder.read, pieces))):
            self._done[entry["shard"]] = entry
            if entry.get("content"):
                self._by_content[entry["content"]] = entry

    def _name(self, number: int) -> str:
        return part_name(number, self._format)

    def _note(self, entry: Entry) -> None:
        with self._noting:
            self._folder.append("_journal", json.dumps(entry).encode() + b"\n")

    def _move(self, entry: Entry, name: str, new_name: str) -> None:
        for old, new in ((_within(output, name), _within(output, new_name)) for output in sizes_in(entry)):
            if old in self._sizes:
                self._folder.move(old, new)
                self._sizes[new] = self._sizes.pop(old)

    def _vacate(self, number: int) -> None:
        """Put aside the files that an earlier run left under this number, if no shard has claimed them yet."""
        if (entry := self._done.pop(number, None)) and entry.get("content"):
            self._move(entry, self._name(number), _kept_name(entry))

    def _standing(self, entry: Entry, name: str) -> Outcome | None:
        outcome = outcome_in(entry)
        are_whole = all(self._sizes.get(_within(output, name)) == size for output, size in sizes_in(entry).items())
        return outcome if is_final(outcome) and are_whole else None

    def _claim(self, number: int, entry: Entry) -> None:
        self._files[number] = [_within(output, self._name(number)) for output in sizes_in(entry)]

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
        self._move(entry, _kept_name(entry), self._name(number))
        self._claim(number, entry)
        return outcome

    def earlier(self, number: int, shard: Shard) -> Outcome | None:
        if not self._done and not self._by_content:
            return None
        entry, content = self._done.get(number), content_of(shard)
        is_same = entry and entry["key"] == key_of(shard) and entry.get("content", content) == content
        if entry and is_same and (outcome := self._standing(entry, self._name(number))):
            self._claim(number, self._done.pop(number))
            self._by_content.pop(content or "", None)
            return outcome
        with writing(self._folder.name):
            return self._moved_here(number, content)

    def save(self, number: int, shard: Shard, outcome: Outcome) -> Outcome:
        name, sizes = self._name(number), {}
        with writing(f"{self._folder.name}/{name}"):
            for staged in outcome.staged:
                self._folder.move(staged.name, _within(staged.output, name))
                sizes[staged.output] = staged.size
            for output, chunks in () if outcome.staged else self._setup.by_output(outcome.chunks).items():
                with self._folder.whole_file(_within(output, name)) as file:
                    sizes[output] = self._format.write_whole(file, self._setup.schema(output), chunks)
            self._note(entry := entry_for(number, shard, outcome, sizes))
        self._claim(number, entry)
        return outcome._replace(chunks=[])

    def write(self, outcome: Outcome) -> None:
        self._is_complete &= is_final(outcome)

    def _is_left_over(self, name: str, claimed: set[str]) -> bool:
        if _PART.fullmatch(name):
            return name not in claimed
        return _LEFTOVER.fullmatch(name) is not None and (self._is_complete or name.endswith(".partial"))

    def finish(self) -> None:
        folder = self._folder
        with writing(folder.name):
            if not self._is_complete:  # they may be of an input that cannot be reached just now
                for number in [*self._done]:
                    self._vacate(number)
            claimed = {name for names in self._files.values() for name in names}
            folder.remove(name for name in self._listed() if self._is_left_over(name, claimed))
            folder.sync()
            if self._is_complete:
                with folder.whole_file("_SUCCESS"):
                    pass
