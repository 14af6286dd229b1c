"""Puts a program together from rules that other code makes up, giving each pattern a name of its own."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from fastwrap.base.nodes import node
from fastwrap.elog import program as elog
from fastwrap.elog.parser import BUILT_IN, parse_conditions

_RESERVED = {elog.DOCUMENT, "not", *BUILT_IN}


@node
class Merged(NamedTuple):
    """In place of an extraction: all that several chains of stages find. Each chain ends in a rule of the pattern."""

    chains: tuple[tuple["Stage", ...], ...]


@node
class WrittenConditions(NamedTuple):
    """Conditions as Elog text, which can be read only when the names of all patterns are known."""

    text: str


class Stage(NamedTuple):
    """A rule without its head and its parent."""

    extraction: elog.Extraction | Merged
    conditions: tuple[elog.Condition | WrittenConditions, ...] = ()
    range: tuple[int, int] | None = None
    is_nested: bool = False  # its pattern is @nested

    def as_rule(self, pattern: str, parent: str) -> elog.Rule:
        """Return the rule for a stage that is not `Merged`, without its written conditions."""
        assert not isinstance(self.extraction, Merged)
        conditions = tuple(condition for condition in self.conditions if not isinstance(condition, WrittenConditions))
        return elog.Rule(pattern, parent, self.extraction, conditions, self.range)


@node
class Found(NamedTuple):
    """In an expression: what these stages find. They become auxiliary patterns."""

    stages: tuple[Stage, ...]


def _gives_nodes(stages: tuple[Stage, ...]) -> bool:
    last = next(stage.extraction for stage in reversed(stages) if not isinstance(stage.extraction, elog.Specialise))
    if isinstance(last, Merged):
        return all(map(_gives_nodes, last.chains))
    return not isinstance(last, elog.SubText) and not elog.gives_values(last)


def _of_one_kind(chains: tuple[tuple[Stage, ...], ...]) -> list[tuple[Stage, ...]]:
    """A pattern cannot mix nodes and strings, so if any chain gives strings, the others give their nodes' texts."""
    if all(map(_gives_nodes, chains)):
        return list(chains)
    return [(*chain, Stage(elog.SubAtt("elementtext"))) if _gives_nodes(chain) else chain for chain in chains]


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
        self.marks: dict[str, list[str]] = {"one": [], "first": [], "pairs": [], "nested": [], "aux": []}
        self._written_conditions: list[tuple[int, str]] = []  # each with the index of its rule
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
        for number, stage in enumerate(stages, 1):
            extraction = stage.extraction
            if isinstance(extraction, elog.SubValue):
                extraction = elog.SubValue(self._named(extraction.expression, name, parent))
            pattern = name if number == len(stages) else self.auxiliary(name)
            if isinstance(extraction, Merged):
                for chain in _of_one_kind(extraction.chains):
                    self.add_stages(chain, pattern, parent)
            else:
                self._add_rule(stage._replace(extraction=extraction), pattern, parent)
            parent = pattern

    def _add_rule(self, stage: Stage, pattern: str, parent: str) -> None:
        for condition in stage.conditions:
            if isinstance(condition, WrittenConditions):
                self._written_conditions.append((len(self.rules), condition.text))
        self.rules.append(stage.as_rule(pattern, parent))
        keeps_nested = isinstance(stage.extraction, elog.Specialise) and parent in self.marks["nested"]
        if (stage.is_nested or keeps_nested) and pattern not in self.marks["nested"]:
            self.marks["nested"].append(pattern)

    def program(self) -> elog.Program:
        rules = list(self.rules)
        for index, text in self._written_conditions:
            conditions = parse_conditions(text, {rule.pattern for rule in rules}, self.directives)
            rules[index] = rules[index]._replace(conditions=(*rules[index].conditions, *conditions))
        marks = [elog.Directive(mark, tuple(names)) for mark, names in self.marks.items() if names]
        return elog.Program(tuple(rules), (*marks, *self.directives))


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
