"""The shape of a wrapper's output, which follows from the program alone."""

from typing import Literal, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.elog.patterns import Patterns, reachable
from fastwrap.elog.program import DOCUMENT, Program
from fastwrap.elog.source import Mistake

OWN_TEXT = "_text"
PROVENANCE = ("_source", "_url", "_date", "_offset", "_truncated")


class Key(NamedTuple):
    name: str
    holds: Literal["instances", "text", "attribute"]
    owner: str  # the pattern whose objects have this key
    pattern: str  # whose instances it holds; otherwise the owner
    one: bool = True
    attribute: str = ""


class Column(NamedTuple):
    key: Key
    level: int  # 0 for a key of the document, 1 for one of the row's outermost ancestor, and so on
    name_in_owner: str  # the key may have been renamed to be unique in the row


class Layout(NamedTuple):
    """What a row is: the keys that lead from the document to its pattern, and its columns."""

    levels: tuple[Key, ...]
    columns: tuple[Column, ...]


class Shape:
    def __init__(self, program: Program, patterns: Patterns):
        self._patterns = patterns
        self._auxiliary = set(program.marked("aux"))
        self._single = set(program.marked("one"))
        self._with_text = set(program.marked("text"))
        self._attributes = program.marked("attr")
        self._names = {pattern: names[0] for pattern, names in program.marked("rename").items()}
        self._through_auxiliary = {
            name: children if name in self._auxiliary else [] for name, children in patterns.children.items()
        }
        self.types = {pattern: kind for pattern, (kind, *_) in program.types().items()}
        # An instance with no keys is written as its text.
        self.keys = {name: self._keys_of(name) for name in patterns.rules if name not in self._auxiliary}
        for name in self.types:
            if self.keys[name] and self.keys[name][0].holds != "text":
                raise Mistake(f"{name} is written as an object, so it has no value to type; add @text {name}", name)
        if not self.keys[DOCUMENT]:
            raise Mistake("every pattern is @aux, so nothing would be written", next(iter(program.marked("aux"))))

    def _keys_of(self, owner: str) -> tuple[Key, ...]:
        joined = reachable(self._patterns.children[owner], self._through_auxiliary) - self._auxiliary
        keys = [Key(name, "attribute", owner, owner, attribute=name) for name in self._attributes.get(owner, ())]
        has_text = bool(keys) or (owner in self._with_text and bool(joined))
        keys += [
            Key(self._names.get(name, name), "instances", owner, name, name in self._single)
            for name in self._patterns.rules
            if name in joined
        ]
        taken = {OWN_TEXT, *PROVENANCE, "_page", "_error"}
        for key in keys:
            if key.name in taken:
                raise Mistake(f"the key {key.name} is taken in {owner}; give this one another with @rename", key.name)
            taken.add(key.name)
        return (Key(OWN_TEXT, "text", owner, owner),) * has_text + tuple(keys)

    def routes(self, key: Key) -> list[tuple[str, str]]:
        """The pairs of parent and child pattern on the ways from a key's owner to its instances."""
        passed = reachable(self._patterns.children[key.owner], self._through_auxiliary) & self._auxiliary
        useful = {name for name in passed if key.pattern in reachable([name], self._through_auxiliary)}
        return [
            (parent, child)
            for parent in self._patterns.rules
            if parent in useful or parent == key.owner
            for child in self._patterns.children[parent]
            if child in useful or child == key.pattern
        ]

    def _ways_to(self, wanted: str) -> list[tuple[Key, ...]]:
        """Up to two ways; a second is enough to know that there is no single one."""
        ways: list[tuple[Key, ...]] = []
        pending: list[tuple[Key, ...]] = [()]
        while pending and len(ways) < 2:
            way = pending.pop(0)
            here = way[-1].pattern if way else DOCUMENT
            if here == wanted:
                ways.append(way)
            for key in self.keys[here]:
                if key.holds == "instances" and wanted in {key.pattern, *self._patterns.below[key.pattern]}:
                    pending.append((*way, key))
        return ways

    def layout(self, rows: str | None = None) -> Layout:
        """A row for each page or, with `rows`, for each instance of that pattern."""
        if rows is None:
            return Layout((), tuple(Column(key, 0, key.name) for key in self.keys[DOCUMENT]))
        pattern = rows if rows in self.keys else next((p for p, name in self._names.items() if name == rows), rows)
        if pattern in self._auxiliary:
            raise FastwrapError(f"{rows} is @aux, so it has no rows; choose a pattern that is written")
        if pattern not in self.keys:
            raise FastwrapError(f"the wrapper has no pattern {rows}{did_you_mean(rows, self.keys)}")
        levels, *others = self._ways_to(pattern)
        if others:
            raise FastwrapError(f"{rows} occurs in several places of the output, so its rows have no fixed ancestors")
        own = self.keys[pattern] or (Key(self._names.get(pattern, pattern), "text", pattern, pattern),)
        taken = {key.name for key in own}
        columns = []
        for level, step in enumerate(levels):
            for key in self.keys[step.owner]:
                if key.one and key != step:
                    clashes = key.holds != "instances" or key.name in taken
                    name = f"{levels[level - 1].name if level else DOCUMENT}.{key.name}" if clashes else key.name
                    taken.add(name)
                    columns.append(Column(key._replace(name=name), level, key.name))
        return Layout(levels, (*columns, *(Column(key, len(levels), key.name) for key in own)))
