"""Changes to a program that need no page."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import unused_name
from fastwrap.elog.patterns import consulted
from fastwrap.elog.program import DOCUMENT, Directive, Program, Rule
from fastwrap.elog.source import Mistake
from fastwrap.plan.compiled import Compiled


def free_name(program: Program, wanted: str) -> str:
    return unused_name(wanted, {rule.pattern for rule in program.rules})


def with_rule(program: Program, number: int, rule: Rule | None) -> Program:
    rules = (*program.rules[:number], *([rule] if rule else []), *program.rules[number + 1 :])
    return unless_needed(program, pruned(program._replace(rules=rules)))


def unless_needed(before: Program, after: Program) -> Program:
    gone = {rule.pattern for rule in before.rules} - {rule.pattern for rule in after.rules}
    for rule in after.rules:
        if used := gone.intersection(consulted(rule)):
            raise FastwrapError(f"{rule.pattern} uses {min(used)}. Change or delete {rule.pattern} first.")
    return after


def pruned(program: Program) -> Program:
    """Without what has lost its parent or its pattern."""
    alive = {DOCUMENT}
    while found := {rule.pattern for rule in program.rules if rule.parent in alive} - alive:
        alive |= found
    directives = (
        directive._replace(patterns=tuple(name for name in directive.patterns if name in alive))
        for directive in program.directives
        if not directive.patterns or alive.intersection(directive.patterns)
    )
    return Program(tuple(rule for rule in program.rules if rule.parent in alive), tuple(directives))


def with_directive(program: Program, name: str, pattern: str, values: tuple[str, ...] | None) -> Program:
    """None takes the pattern out of that kind of directive. A mark such as @one has no values."""
    directives = [
        directive._replace(patterns=tuple(other for other in directive.patterns if other != pattern))
        if directive.name == name
        else directive
        for directive in program.directives
        if directive.name != name or directive.patterns != (pattern,)
    ]
    shared = next(
        (index for index, directive in enumerate(directives) if directive.name == name and values == ()), None
    )
    if shared is not None:
        directives[shared] = Directive(name, (*directives[shared].patterns, pattern))
    elif values is not None:
        directives.append(Directive(name, (pattern,), values))
    return program._replace(directives=tuple(directives))


def as_auxiliary(program: Program, pattern: str) -> Program:
    """The parts of a list of records become lists, or only the first record's would be written."""
    for child in (
        () if pattern in program.marked("one") else {rule.pattern for rule in program.rules if rule.parent == pattern}
    ):
        for part in (
            child,
            *(rule.pattern for rule in program.rules if rule.parent == child and child in program.marked("aux")),
        ):
            program = with_directive(program, "one", part, None)
    for written in ("one", "text", "attr", "rename", "type", "aux"):
        program = with_directive(program, written, pattern, None)
    return with_directive(program, "aux", pattern, ())


class Setting(NamedTuple):
    directive: str
    pattern: str
    values: tuple[str, ...]


def lost_settings(before: Program, after: Program) -> list[Setting]:
    """Return what the directives of the first program say of single patterns, and those of the second do not."""
    return [
        Setting(directive.name, pattern, directive.values)
        for directive in before.directives
        for pattern in directive.patterns
        if pattern not in after.marked(directive.name)
    ]


def with_settings(program: Program, settings: Iterable[Setting]) -> Program:
    """Restore the settings of the patterns that still exist, unless they have been set again since."""
    for name, pattern, values in settings:
        if pattern not in program.marked(name) and any(rule.pattern == pattern for rule in program.rules):
            program = with_directive(program, name, pattern, values)
    return program


def with_locale(program: Program, locale: str) -> Program:
    others = (directive for directive in program.directives if directive.name != "locale")
    return program._replace(directives=(*others, *([Directive("locale", values=(locale,))] if locale else [])))


def with_concept(program: Program, name: str, kind: str, text: str) -> Program:
    values = [text.strip()] if kind == "regex" else [line.strip() for line in text.splitlines() if line.strip()]
    if not name.isidentifier() or not text.strip():
        raise FastwrapError("A concept needs a name such as isColour, and some words or a regular expression.")
    if kind == "regex":
        try:
            Compiled(Program((Rule("probe", DOCUMENT, elog.SubText(elog.Regex(values[0]))),)), {}, DEFAULT_LIMITS)
        except Mistake as mistake:
            raise FastwrapError(str(mistake)) from None
    others = (
        directive for directive in program.directives if directive.name != "concept" or directive.values[0] != name
    )
    return program._replace(directives=(*others, Directive("concept", values=(name, kind, *values))))


def containing_concept(rule: Rule, concept: str) -> Rule:
    variable = next(
        name for index in range(len(rule.conditions) + 3) if repr(name := f"C{index + 1}") not in repr(rule)
    )
    mention = elog.Contains(rule.target, elog.Regex(rf"\var[{variable}]")), elog.ConceptTest(concept, variable)
    return rule._replace(conditions=(*rule.conditions, *mention))


def without_condition(rule: Rule, number: int) -> Rule:
    """A mention of a concept is two conditions, which go together."""
    dropped = elog.positive(rule.conditions[number])
    mention = elog.Regex(rf"\var[{dropped.subject}]") if isinstance(dropped, elog.ConceptTest) else None
    kept = (
        condition
        for index, condition in enumerate(rule.conditions)
        if index != number and not (isinstance(condition, elog.Contains) and condition.landmark == mention)
    )
    return rule._replace(conditions=tuple(kept))


def with_distance(rule: Rule, number: int, distance: int) -> Rule:
    conditions = [*rule.conditions]
    if isinstance(context := elog.positive(conditions[number]), elog.Context):
        context = context._replace(high=context.high._replace(millionths=distance * 1_000_000))
        conditions[number] = elog.Not(context) if isinstance(conditions[number], elog.Not) else context
    return rule._replace(conditions=tuple(conditions))


def can_test_attributes(rule: Rule) -> bool:
    path = rule.extraction.path if isinstance(rule.extraction, elog.SubElem) else None
    return isinstance(path, elog.Path) or (
        path is not None and path.language == "css" and not re.search(",|::", path.text)
    )


def with_attribute(rule: Rule, name: str, value: str) -> Rule:
    """For a rule that `can_test_attributes`, and a value without quotes or backslashes."""
    assert isinstance(rule.extraction, elog.SubElem)
    path, is_word = rule.extraction.path, name == "class"
    if isinstance(path, elog.Selector):
        path = path._replace(text=f"{path.text}[{name}{'~' * is_word}='{value}']")
    else:
        test = elog.AttributeCondition(name, value, "word" if is_word else "exact")
        path = path._replace(conditions=(*path.conditions, test))
    return rule._replace(extraction=elog.SubElem(path))
