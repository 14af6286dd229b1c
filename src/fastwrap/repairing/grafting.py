"""Adds a pattern's new rules to a wrapper, so that the old pages give what they gave."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, with_conversion
from fastwrap.elog.rewriting import rewrite
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.evaluator import ParentInstance, Proposal
from fastwrap.induction.search import as_strings, gives_nodes
from fastwrap.induction.selectors import css, plain_class


def _classes(parent: ParentInstance) -> Counter[str]:
    sample, scope = parent
    return Counter(filter(None, (plain_class(sample, node) for node in range(scope.first + 1, scope.last + 1))))


def marker_of(new: Sequence[ParentInstance], old: Sequence[ParentInstance]) -> str | None:
    """A selector for what all the new ones hold, and none of the old: the first such class, which is an outer one."""
    taken = {
        name
        for parent in old
        for node in range(parent.scope.first, parent.scope.last + 1)
        for name in parent.sample.attributes[node].get("class", "").split()
    }
    counts = [*map(_classes, new)]
    shared = (name for name in counts[0] if name not in taken and all(name in count for count in counts))
    return next((f".{name}" for name in shared if name.replace("-", "_").isidentifier() and name.isascii()), None)


def _guarded(rule: Proposal, marker: str) -> Proposal:
    first = rule.stages[0]
    return rule._replace(
        stages=(first._replace(conditions=(*first.conditions, elog.Contains("S", css(marker)))), *rule.stages[1:])
    )


def _with_rules(
    program: elog.Program, pattern: str, parent: str, rules: Sequence[Proposal], *, are_first: bool
) -> elog.Program:
    assembly = Assembly(rule.pattern for rule in program.rules)
    for rule in rules:
        assembly.add_stages(rule.stages, pattern, parent)
    numbers = [index for index, rule in enumerate(program.rules) if rule.pattern == pattern]
    at = numbers[0] if are_first else numbers[-1] + 1
    directives = (*program.directives, *assembly.program().directives)
    return elog.Program((*program.rules[:at], *assembly.rules, *program.rules[at:]), directives)


def _as_fallbacks(program: elog.Program, pattern: str) -> elog.Program:
    if pattern in program.marked("first"):
        return program
    return program._replace(directives=(*program.directives, elog.Directive("first", (pattern,))))


def _ways(
    wrapper: Wrapper, pattern: str, parent: str, rules: Sequence[Proposal], marker: str | None
) -> Iterator[elog.Program]:
    """The smaller changes first."""
    program = wrapper.compiled.program
    has_nodes = wrapper.compiled.patterns.kinds[pattern] == "tree"
    if not has_nodes or not all(map(gives_nodes, rules)):
        rules = [*map(as_strings, rules)]
        program = with_conversion(program, pattern, elog.Source()) if has_nodes else program
    for own in (rules, *([[_guarded(rule, marker) for rule in rules]] if marker else [])):
        for are_first in (False, True):
            added = _with_rules(program, pattern, parent, own, are_first=are_first)
            yield _as_fallbacks(added, pattern)
            yield added
    if marker:  # rules that add up cannot be fallbacks, so the old ones are kept from the new pages instead
        away = elog.Not(elog.Contains("S", css(marker)))
        kept = (
            rule._replace(conditions=(*rule.conditions, away))
            if (rule.pattern, rule.parent, rule.source) == (pattern, parent, "S")
            else rule
            for rule in program.rules
        )
        guarded = [_guarded(rule, marker) for rule in rules]
        yield _with_rules(program._replace(rules=tuple(kept)), pattern, parent, guarded, are_first=False)


def rewritten(wrapper: Wrapper, program: elog.Program) -> Wrapper:
    return Wrapper(rewrite(wrapper.text, program), wrapper.compiled.file, wrapper.limits, wrapper.compiled.word_lists)


def grafted(
    wrapper: Wrapper,
    pattern: str,
    parent: str,
    rules: Sequence[Proposal],
    marker: str | None,
    is_right: Callable[[Wrapper], bool],
) -> Wrapper | None:
    for program in _ways(wrapper, pattern, parent, rules, marker):
        try:
            if is_right(changed := rewritten(wrapper, program)):
                return changed
        except FastwrapError:  # such as a condition on an instance that has no nodes
            continue
    return None
