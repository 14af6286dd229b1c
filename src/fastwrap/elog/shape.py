"""The shape of a wrapper's output, which follows from the program alone."""

from typing import Literal, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.schema import OWN_TEXT, PAGE_NUMBER, PROVENANCE_NAMES, Member, Schema
from fastwrap.elog.patterns import Patterns, reachable
from fastwrap.elog.program import DOCUMENT, Program
from fastwrap.elog.source import Mistake


class PatternKey(NamedTuple):
    name: str
    holds: Literal["instances", "text", "attribute"]
    owner: str  # the pattern whose objects have this key
    pattern: str  # whose instances it holds; otherwise the owner
    one: bool = True
    attribute: str = ""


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
        self.types = {pattern: kind.kind for pattern, kind in program.types().items() if pattern not in self._auxiliary}
        self._result_types = {line.patterns[0]: line.values[1] for line in program.each("apply")}
        self.maps = program.marked("pairs")
        # An instance with no keys is written as its text.
        self.keys = {name: self._keys_of(name) for name in patterns.rules if name not in self._auxiliary}
        for name in self.types:
            if self.keys[name] and self.keys[name][0].holds != "text":
                raise Mistake(f"{name} is written as an object, so it has no value to type; add @text {name}", name)
        for name in self._result_types:
            if self.keys[name] or self.types.get(name) == "price":
                raise Mistake(f"a function takes a single value, and {name} is an object; use post for that", name)
        for name in self.maps:
            self._check_pair(name)
        if not self.keys[DOCUMENT]:
            raise Mistake("every pattern is @aux, so nothing would be written", next(iter(program.marked("aux"))))

    def _check_pair(self, name: str) -> None:
        keys = self.keys[name]
        are_plain = all(key.holds == "instances" and not self.keys[key.pattern] for key in keys)
        kinds = [self.types.get(key.pattern, "text") for key in keys]
        if len(keys) != 2 or not are_plain or kinds[0] != "text" or kinds[1] == "price" or name in self._single:
            message = "must be a list of records with two patterns: a key that is a text, and a value that is no object"
            raise Mistake(f"{name} is made of pairs, and so {message}", name)
        if not keys[0].one or keys[0].pattern in self._result_types:
            raise Mistake(f"{name} is made of pairs, and so its key must be one value, with no function", name)

    def _keys_of(self, owner: str) -> tuple[PatternKey, ...]:
        joined = reachable(self._patterns.children[owner], self._through_auxiliary) - self._auxiliary
        keys = [PatternKey(name, "attribute", owner, owner, attribute=name) for name in self._attributes.get(owner, ())]
        has_text = bool(keys) or (owner in self._with_text and bool(joined))
        keys += [
            PatternKey(self._names.get(name, name), "instances", owner, name, name in self._single)
            for name in self._patterns.rules
            if name in joined
        ]
        taken = {OWN_TEXT, *PROVENANCE_NAMES, PAGE_NUMBER.name, "_error"}
        for key in keys:
            if key.name in taken:
                raise Mistake(f"the key {key.name} is taken in {owner}; give this one another with @rename", key.name)
            taken.add(key.name)
        return (PatternKey(OWN_TEXT, "text", owner, owner),) * has_text + tuple(keys)

    def written_type(self, pattern: str) -> str:
        """Return the type of a pattern's values in the output, which is after any function."""
        kind = str(self._result_types.get(pattern) or self.types.get(pattern, "text"))
        return "number" if kind == "fraction" else kind

    def names(self) -> set[str]:
        """Of the written patterns, and of their keys."""
        return {*self.keys, *self._names.values()}

    def routes(self, key: PatternKey) -> list[tuple[str, str]]:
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

    def _ways_to(self, wanted: str) -> list[tuple[PatternKey, ...]]:
        """Up to two ways; a second is enough to know that there is no single one."""
        ways: list[tuple[PatternKey, ...]] = []
        pending: list[tuple[PatternKey, ...]] = [()]
        while pending and len(ways) < 2:
            way = pending.pop(0)
            here = way[-1].pattern if way else DOCUMENT
            if here == wanted:
                ways.append(way)
            for key in self.keys[here]:
                if key.holds == "instances" and wanted in {key.pattern, *self._patterns.below[key.pattern]}:
                    pending.append((*way, key))
        return ways

    def _member(self, key: PatternKey) -> Member:
        if key.holds == "instances" and self.keys[key.pattern]:
            kind = "object"
        else:
            kind = "text" if key.holds == "attribute" else self.written_type(key.pattern)
        name = str(key.pattern) if key.holds == "instances" else ""
        return Member(str(key.name), kind, not key.one, name, key.holds, is_inherited=key.one, origin=key)

    def _value_member(self, key: PatternKey) -> Member:
        """Pairs are one value, unless they are the rows."""
        member = self._member(key)
        is_map = key.holds == "instances" and key.pattern in self.maps
        return member._replace(type="map", many=False, is_inherited=True) if is_map else member

    def schema(self, rows: str | None = None) -> Schema:
        """For a row per page or, with `rows`, per instance of that pattern."""
        objects = {str(name): tuple(map(self._value_member, keys)) for name, keys in self.keys.items()}
        return Schema(objects, DOCUMENT, () if rows is None else tuple(map(self._member, self._levels(rows))))

    def _levels(self, rows: str) -> tuple[PatternKey, ...]:
        pattern = rows if rows in self.keys else next((p for p, name in self._names.items() if name == rows), rows)
        if pattern in self._auxiliary:
            raise FastwrapError(f"{rows} is @aux, so it has no rows; choose a pattern that is written")
        if pattern not in self.keys:
            raise FastwrapError(f"the wrapper has no pattern {rows}{did_you_mean(rows, self.keys)}")
        levels, *others = self._ways_to(pattern)
        if others:
            raise FastwrapError(f"{rows} occurs in several places of the output, so its rows have no fixed ancestors")
        return levels
