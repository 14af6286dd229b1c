"""Narrows a rule that gives a wrong instance, by a condition that a right instance meets and the wrong one does not.

A landmark is what a condition looks for: in `contains(X, .img)`, which keeps a target X with an image, it is `.img`.
"""

import re
from collections.abc import Iterator
from itertools import islice

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.induction.evaluator import Proposal
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.selectors import css, landmark_for, own_selectors

_LONGEST_LABEL = 60
_MOST_INNER = 40  # nodes

# What each way of narrowing adds to a rule's cost. The higher the cost, the sooner a redesign breaks the rule.
_COST_OF_CONTAINING = 1.6
_COST_OF_NOT_CONTAINING = 1.4
_COST_OF_EXCLUDING_A_TEXT = 4.5
_COST_OF_A_LEVEL = 0.2  # for a class of an ancestor, in place of the element's own

Placed = tuple[SamplePage, Match]


def by_kind(sample: SamplePage, node: int) -> elog.Epd:
    """Return a landmark for any node like this one, such as `css("span.price")`."""
    if not sample.names[node]:
        return elog.Path(("content",))
    cheapest_selector, _ = min(own_selectors(sample, node, ""), key=lambda selector_and_cost: selector_and_cost[1])
    return landmark_for(cheapest_selector)


def by_text(sample: SamplePage, node: int) -> elog.Path | None:
    """Return a landmark for a node that has the same tag and starts with the same words."""
    leaf = sample.leaf_at(sample.start[node])
    text = sample.text_of(node if sample.end[node] - sample.start[node] <= _LONGEST_LABEL else leaf)
    words = re.match(r"[^\n\\]*", text[:_LONGEST_LABEL])
    if not words or not words[0].strip() or not re.fullmatch("[a-z0-9]*", sample.names[node]):
        return None
    mode = "exact" if words[0] == sample.text_of(node) else "substr"
    return elog.Path((sample.names[node] or "content",), (elog.AttributeCondition("elementtext", words[0], mode),))


def inner_kinds(sample: SamplePage, found: Match) -> list[elog.Epd]:
    inner = range(found.first + 1, found.last + 1) if found.kind in (SpanKind.NODE, SpanKind.RUN) else ()
    return [*dict.fromkeys(by_kind(sample, node) for node in islice(inner, _MOST_INNER) if sample.names[node])]


def _excluding(rule: Proposal, right: Placed, wrong: Placed) -> Iterator[Proposal]:
    """Yield the rule with `:not(.ad)` for a class of the wrong instance, or `:not(.ad *)` for one of an ancestor."""
    stage, (sample, found) = rule.stages[-1], wrong
    path = stage.extraction.path if isinstance(stage.extraction, elog.SubElem) else None
    if not isinstance(path, elog.Selector) or path.language != "css" or "," in path.text:
        return
    selector, mark, rest = path.text.partition("::")
    element = sample.element_of(found.first)
    right_sample, right_match = right
    around = [
        ancestor
        for ancestor in sample.ancestors(element)
        if sample is not right_sample or not ancestor <= right_match.first <= sample.last[ancestor]  # it lacks that
    ]
    for depth, node in enumerate([element, *around[:4]]):
        selectors = own_selectors(sample, node, "")
        if depth == 0:
            selectors = selectors[:-1]  # the last is the bare tag, which the right instance has too
        for text, cost in selectors:
            excluded = f"{text} *" if depth else text
            narrower = css(f"{selector}:not({excluded}){mark}{rest}")
            stages = (*rule.stages[:-1], stage._replace(extraction=elog.SubElem(narrower)))
            yield Proposal(stages, rule.cost + cost / 2 + _COST_OF_A_LEVEL * depth)


def narrowed(rule: Proposal, right: Placed, wrong: Placed) -> Iterator[Proposal]:
    """Yield variants of the rule that may keep the `right` instance and drop the `wrong` one. X is a rule's target."""
    in_right, in_wrong = inner_kinds(*right), inner_kinds(*wrong)
    for landmark in [kind for kind in in_right if kind not in in_wrong][:5]:
        yield rule.where(elog.Contains("X", landmark), _COST_OF_CONTAINING)
    for landmark in [kind for kind in in_wrong if kind not in in_right][:5]:
        yield rule.where(elog.Not(elog.Contains("X", landmark)), _COST_OF_NOT_CONTAINING)
    yield from _excluding(rule, right, wrong)
    sample, found = wrong
    has_text = found.kind in (SpanKind.NODE, SpanKind.RUN) and found.text
    if has_text and (first_words := by_text(sample, sample.leaf_at(found.start or 0))):
        yield rule.where(elog.Not(elog.Contains("X", first_words)), _COST_OF_EXCLUDING_A_TEXT)
