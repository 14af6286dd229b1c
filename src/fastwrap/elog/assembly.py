"""Puts a program together from rules that other code makes up, giving each pattern a name of its own."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from fastwrap.base.nodes import node
from fastwrap.elog import program as elog
from fastwrap.elog.parser import BUILT_IN

_RESERVED = {elog.DOCUMENT, "not", *BUILT_IN}


class Stage(NamedTuple):
    """A rule without its head and its parent."""

    extraction: elog.Extraction
    conditions: tuple[elog.Condition, ...] = ()
    range: tuple[int, int] | None = None


@node
class Found(NamedTuple):
    """In an expression: what these stages find. They become auxiliary patterns."""

    stages: tuple[Stage, ...]


def unused_name(wanted: str, taken: Container[str]) -> str:
    stem = re.sub(r"\W+", "_", wanted).strip("_")
    name = stem = stem if stem.isidentifier() else "field"
    number = 1
    while name in taken or name in _RESERVED:
        number += 1
        name = f"{stem}{number}"
    return name


class Assembly:
    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.rules: list[elog.Rule] = []
        self.directives: list[elog.Directive] = []
        self.marks: dict[str, list[str]] = {"one": [], "first": [], "pairs": [], "aux": []}
        self._taken = set(taken)

    def _free_name(self, wanted: str) -> str:
        self._taken.add(name := unused_name(wanted, self._taken))
        return name

    def name_for(self, key: str, *, is_one: bool) -> str:
        """A pattern that is written under that key."""
        name = self._free_name(key)
        if is_one:
            self.marks["one"].append(name)
        if name != key:
            self.directives.append(elog.Directive("rename", (name,), (key,)))
        return name

    def auxiliary(self, key: str) -> str:
        self.marks["aux"].append(self._free_name(f"{key}_source"))
        return self.marks["aux"][-1]

    def _named(self, expression: elog.Expression | Found, key: str, parent: str) -> elog.Expression:
        match expression:
            case Found(stages):
                name = self.auxiliary(key.partition("_source")[0])
                self.add_stages(stages, name, parent)
                return elog.Instances(name)
            case elog.Call(function, arguments):
                return elog.Call(function, tuple(self._named(argument, key, parent) for argument in arguments))
            case elog.Typed(subject, kind):
                return elog.Typed(self._named(subject, key, parent), kind)
        return expression

    def add_stages(self, stages: tuple[Stage, ...], name: str, parent: str) -> None:
        """Each stage works on the one before it, and all but the last are auxiliary."""
        for number, stage in enumerate(stages, 1 - len(stages)):
            if isinstance(stage.extraction, elog.SubValue):
                stage = stage._replace(extraction=elog.SubValue(self._named(stage.extraction.expression, name, parent)))
            self.rules.append(elog.Rule(self.auxiliary(name) if number else name, parent, *stage))
            parent = self.rules[-1].pattern

    def program(self) -> elog.Program:
        marks = [elog.Directive(mark, tuple(names)) for mark, names in self.marks.items() if names]
        return elog.Program(tuple(self.rules), (*marks, *self.directives))


def with_conversion(program: elog.Program, pattern: str, conversion: elog.Expression) -> elog.Program:
    """The pattern's rules become those of an auxiliary one, from whose instances it is computed."""
    source = unused_name(f"{pattern}_text", {rule.pattern for rule in program.rules})
    last = max(index for index, rule in enumerate(program.rules) if rule.pattern == pattern)
    rules = [rule._replace(pattern=source) if rule.pattern == pattern else rule for rule in program.rules]
    rules.insert(last + 1, elog.Rule(pattern, source, elog.SubValue(conversion)))
    directives = [
        directive._replace(patterns=tuple(source if name == pattern else name for name in directive.patterns))
        if directive.name == "first"
        else directive
        for directive in program.directives
    ]
    return elog.Program(tuple(rules), (*directives, elog.Directive("aux", (source,))))
