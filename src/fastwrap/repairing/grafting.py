"""Adds a pattern's new rules to a wrapper, in such a way that the old pages give what they gave.

If the old and the new rules would both match on some page, a marker keeps them apart: a class that only new pages have.
"""

from collections.abc import Callable, Iterator, Sequence

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Assembly, with_conversion
from fastwrap.elog.rewriting import rewrite
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.element_selectors import PLAIN_NAME
from fastwrap.induction.proposals import Proposal, css
from fastwrap.induction.sample_pages import ParentInstance

_MOST_NEW, _MOST_OLD = 20, 50  # parent instances that a marker is checked on


def _classes_inside(parent: ParentInstance) -> dict[str, None]:
    """Return the meaningful classes in document order, so that the outer ones come first."""
    sample, scope = parent
    return dict.fromkeys(map(sample.meaningful_class, range(scope.first + 1, scope.last + 1)))


def marker_of(new: Sequence[ParentInstance], old: Sequence[ParentInstance]) -> str | None:
    """Return a selector for a class that all the new pages or records hold, and none of the old."""
    old_classes: set[str] = set()
    for sample, scope in old[:_MOST_OLD]:
        for attributes in sample.attributes[scope.first : scope.last + 1]:
            old_classes.update(attributes.get("class", "").split())
    first, *others = map(_classes_inside, new[:_MOST_NEW])
    for name in first:
        if PLAIN_NAME.fullmatch(name) and name not in old_classes and all(name in classes for classes in others):
            return f".{name}"
    return None


def _only_with_marker(rule: Proposal, marker: str) -> Proposal:
    first, *later = rule.stages
    first = first._replace(conditions=(*first.conditions, elog.Contains("S", css(marker))))
    return rule._replace(stages=(first, *later))


def _with_rules(
    program: elog.Program, pattern: str, parent: str, rules: Sequence[Proposal], *, are_first: bool
) -> elog.Program:
    assembly = Assembly(rule.pattern for rule in program.rules)
    for rule in rules:
        assembly.add_stages(rule.stages, pattern, parent)
    numbers = [index for index, rule in enumerate(program.rules) if rule.pattern == pattern]
    position = numbers[0] if are_first else numbers[-1] + 1
    directives = (*program.directives, *assembly.program().directives)
    return elog.Program((*program.rules[:position], *assembly.rules, *program.rules[position:]), directives)


def _as_fallbacks(program: elog.Program, pattern: str) -> elog.Program:
    if pattern in program.marked("first"):
        return program
    return program._replace(directives=(*program.directives, elog.Directive("first", (pattern,))))


def _possible_programs(
    wrapper: Wrapper, pattern: str, parent: str, rules: Sequence[Proposal], marker: str | None
) -> Iterator[elog.Program]:
    """Yield ways to add the rules, the smaller changes first."""
    program = wrapper.compiled.program
    has_nodes = wrapper.compiled.patterns.kinds[pattern] == "tree"
    if not has_nodes or not all(rule.gives_nodes for rule in rules):
        rules = [rule.as_strings() for rule in rules]
        program = with_conversion(program, pattern, elog.Source()) if has_nodes else program
    guarded = [_only_with_marker(rule, marker) for rule in rules] if marker else []
    for new_rules in filter(None, (rules, guarded)):
        for are_first in (False, True):
            added = _with_rules(program, pattern, parent, new_rules, are_first=are_first)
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
    """Return the first way to add the rules that `is_right`, or None."""
    for program in _possible_programs(wrapper, pattern, parent, rules, marker):
        try:
            if is_right(changed := rewritten(wrapper, program)):
                return changed
        except FastwrapError:  # such as a condition on an instance that has no nodes
            continue
    return None
