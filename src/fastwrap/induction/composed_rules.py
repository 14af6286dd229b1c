"""Proposes rules for a value that is no single node's text.

It may be a run of siblings, some children of an element joined together, or a text with other signs or in another case.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product
from typing import Literal, NamedTuple

from fastwrap.analysis.text import letters_and_digits, without_spaces
from fastwrap.base.scorer import ZERO, Score
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.element_selectors import cheapest_selector, tag_of
from fastwrap.induction.landmarks import by_kind, by_text
from fastwrap.induction.proposals import Proposal, css, starting_at
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.selectors import holder_paths
from fastwrap.induction.text_index import Location

_MOST_HOLDERS_OF_A_RUN, _MOST_HOLDERS = 3, 4
_MOST_REPLACEMENTS = 3


class _Edge(NamedTuple):
    """What a run must have directly beside it, on one side."""

    conditions: tuple[elog.Condition, ...]
    cost: Score


class _Transform(NamedTuple):
    """An expression that makes the value from the element that holds it."""

    expression: elog.Expression
    cost: Score


def _edges(sample: SamplePage, side: Literal["before", "after"], neighbour: int | None) -> list[_Edge]:
    def beside(landmark: elog.Epd, cost: Score) -> _Edge:
        return _Edge((elog.Context(side, "X", landmark, elog.Distance(0), elog.Distance(0)),), cost)

    edges = [_Edge((), ZERO)]
    if neighbour is not None:
        edges.append(beside(by_kind(sample, neighbour), rule_cost(run_beside_kind=1)))
        if words := by_text(sample, neighbour):
            edges.append(beside(words, rule_cost(run_beside_text=1)))
    return edges


def rules_for_run(parent: ParentInstance, first: int, last: int, field: str) -> Iterator[Proposal]:
    """Yield rules for the siblings from the node `first` to the sibling that is, or holds, the node `last`."""
    sample = parent.sample
    siblings = list(sample.children(sample.parent[first]))
    previous = max((sibling for sibling in siblings if sibling < first), default=None)
    following = min((sibling for sibling in siblings if sibling > last), default=None)
    opening = by_kind(sample, first)
    closing = by_kind(sample, max(sibling for sibling in siblings if sibling <= last))
    edges = list(product(_edges(sample, "before", previous), _edges(sample, "after", following)))
    for holder, cost in holder_paths(parent, sample.parent[first], field)[:_MOST_HOLDERS_OF_A_RUN]:
        yield Proposal((Stage(elog.SubSplit(holder, opening)),), cost + rule_cost(by_split=1))
        for left, right in edges:
            stage = Stage(elog.SubSq(holder, opening, closing), left.conditions + right.conditions)
            yield Proposal((stage,), cost + rule_cost(by_run=1) + left.cost + right.cost)


def _join(parts: elog.Selector, separator: str) -> elog.Call:
    return elog.Call("join", (parts, elog.Text(separator)))


def _joins_of_children(sample: SamplePage, taken: Sequence[int], left_out: Sequence[int]) -> Iterator[_Transform]:
    """Yield expressions that join the `taken` children of an element, and leave out the others."""
    left_out_elements = [child for child in left_out if sample.names[child]]
    if all(sample.names[child] for child in taken):
        tags = sorted({tag_of(sample, child) for child in taken})
        test = tags[0] if len(tags) == 1 else f":is({', '.join(tags)})"
        yield _Transform(_join(css(f":scope > {test}"), "\n"), rule_cost(by_join=1, join_names_its_parts=1))
        if others := list(dict.fromkeys(cheapest_selector(sample, child).text for child in left_out_elements)):
            cost = rule_cost(by_join=1, join_exclusions=len(others) - 1)
            yield _Transform(_join(css(f":scope > :not({', '.join(others)})"), "\n"), cost)
    elif tags := sorted({tag_of(sample, child) for child in left_out_elements} - {"*"}):
        excluded = " or ".join(f"self::{tag}" for tag in tags)
        cost = rule_cost(by_join=1, join_takes_leaves=1, join_exclusions=len(tags))
        yield _Transform(_join(elog.Selector("xpath", f"node()[not({excluded})]"), " "), cost)


def _join_of_the_rest(sample: SamplePage, children: Sequence[int], first: int) -> Iterator[_Transform]:
    """Yield a join of all that follows an element, such as a post's own text after its date."""
    elements_before = [child for child in children if child < first and sample.names[child]]
    if elements_before and (tag := tag_of(sample, elements_before[-1])) != "*":
        position = sum(sample.names[child] == tag for child in sample.children(sample.parent[first]) if child < first)
        rest = elog.Selector("xpath", f"{tag}[{position}]/following-sibling::node()")
        yield _Transform(_join(rest, " "), rule_cost(by_join=1, join_takes_leaves=1))


def _joins_with_separator(sample: SamplePage, node: int, wanted: str) -> Iterator[_Transform]:
    """Yield a join for an example such as `new, sale`, whose separator is not on the page."""
    items = [child for child in sample.children(node) if sample.names[child] and sample.text_of(child)]
    first_two = r"(\W+?)".join(re.escape(sample.text_of(item)) for item in items[:2])
    if len(items) > 1 and (separator := re.match(first_two, wanted)):
        parts = css(f":scope > {tag_of(sample, items[0])}")
        yield _Transform(_join(parts, separator[1]), rule_cost(by_join=1, join_names_its_parts=1))


def _respellings(shown: str, wanted: str) -> Iterator[_Transform]:
    """Yield a change of case and a few replacements of signs that turn `AB-12` into `ab12`, if there are such."""
    for function, cased in (("", shown), ("lower", shown.lower()), ("upper", shown.upper())):
        changes: dict[tuple[str, str], None] = {}
        for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, cased, wanted, False).get_opcodes():
            old, new = cased[old_start:old_end], wanted[new_start:new_end]
            if without_spaces(old) != without_spaces(new):
                changes[old, new] = None
        are_of_signs = all(old and not letters_and_digits(old + new) for old, new in changes)
        if are_of_signs and len(changes) <= _MOST_REPLACEMENTS:
            value: elog.Expression = elog.Call(function, (elog.Source(),)) if function else elog.Source()
            # Removals come first: 1.299,50 must lose its point before its comma becomes one.
            removals = [(old, new) for old, new in changes if not new]
            for old, new in dict.fromkeys([*removals, *changes]):
                value = elog.Call("replace", (value, elog.Text(old), elog.Text(new)))
            yield _Transform(value, rule_cost(by_respelling=1, replacements=len(changes)))
            return


def composed_rules(parent: ParentInstance, location: Location, wanted: str, field: str) -> Iterator[Proposal]:
    """Yield rules for a location that is not a whole node, or that does not spell the `wanted` text as it is given."""
    sample, (start, end, node, *_) = parent.sample, location
    if location.attribute is not None or not sample.names[node]:
        return
    shown, key = sample.text[start:end], without_spaces(wanted)
    children = [child for child in sample.children(node) if sample.text_of(child)]
    inside = [child for child in children if start <= sample.start[child] and sample.end[child] <= end]
    taken = [child for child in inside if without_spaces(sample.text_of(child)) in key]
    transforms: list[_Transform] = []
    if letters_and_digits(shown) == letters_and_digits(wanted) and without_spaces(shown) != key:
        transforms += [*_joins_with_separator(sample, node, wanted), *_respellings(shown, wanted)]
    elif taken and (sample.start[inside[0]], sample.end[inside[-1]]) == (start, end):
        transforms += _joins_of_children(sample, taken, sorted(set(children) - set(taken)))
        if taken == inside and inside[-1] == children[-1]:
            transforms += _join_of_the_rest(sample, children, inside[0])
        if taken == inside:
            yield from rules_for_run(parent, inside[0], sample.last[inside[-1]], field)
    for (path, cost), transform in product(holder_paths(parent, node, field)[:_MOST_HOLDERS], transforms):
        yield starting_at(path, cost).then(elog.SubValue(transform.expression), transform.cost)
