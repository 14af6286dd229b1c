"""Narrows a rule that gives a wrong match, by a condition that a right match meets and the wrong match does not.

A landmark is what a condition looks for: in `contains(X, .img)`, which keeps a target X with an image, it is `.img`.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.element_selectors import by_attributes, cheapest_selector, element_selectors
from fastwrap.induction.proposals import Proposal, css
from fastwrap.induction.sample_pages import Match, SamplePage

_LONGEST_TEXT = 60  # characters
_MOST_INNER_NODES = 40
_MOST_LANDMARKS = 5
_MOST_EXCLUDED_ANCESTORS = 4


class PageMatch(NamedTuple):
    sample: SamplePage
    match: Match


def by_kind(sample: SamplePage, node: int) -> elog.Epd:
    """Return a landmark for any node like this one, such as `css("span.price")`."""
    return cheapest_selector(sample, node).landmark if sample.names[node] else elog.Path(("content",))


def by_text(sample: SamplePage, node: int) -> elog.Path | None:
    """Return a landmark for a node that has the same tag and starts with the same words."""
    is_short = sample.end[node] - sample.start[node] <= _LONGEST_TEXT
    text = sample.text_of(node if is_short else sample.leaf_at(sample.start[node]))
    words = re.match(r"[^\n\\]*", text[:_LONGEST_TEXT])
    if not words or not words[0].strip() or not re.fullmatch("[a-z0-9]*", sample.names[node]):
        return None
    mode = "exact" if words[0] == sample.text_of(node) else "substr"
    return elog.Path((sample.names[node] or "content",), (elog.AttributeCondition("elementtext", words[0], mode),))


def _landmarks_inside(sample: SamplePage, match: Match) -> list[elog.Epd]:
    inner = range(match.first + 1, match.last + 1) if match.kind in (SpanKind.NODE, SpanKind.RUN) else ()
    elements = (node for node in islice(inner, _MOST_INNER_NODES) if sample.names[node])
    return list(dict.fromkeys(by_kind(sample, node) for node in elements))


def _excluding(rule: Proposal, right: PageMatch, wrong: PageMatch) -> Iterator[Proposal]:
    """Yield the rule with `:not(.ad)` for a class of the wrong match, or `:not(.ad *)` for a class of its ancestor."""
    stage, sample = rule.stages[-1], wrong.sample
    path = stage.extraction.path if isinstance(stage.extraction, elog.SubElem) else None
    if not isinstance(path, elog.Selector) or path.language != "css" or "," in path.text:
        return
    head, colons, pseudo_element = path.text.partition("::")
    element = sample.element_of(wrong.match.first)
    ancestors = list(sample.ancestors(element))
    if sample is right.sample:  # an ancestor of both matches does not tell them apart
        ancestors = [node for node in ancestors if not node <= right.match.first <= sample.last[node]]
    for height, node in enumerate([element, *ancestors[:_MOST_EXCLUDED_ANCESTORS]]):
        for selector in element_selectors(sample, node) if height else by_attributes(sample, node):
            excluded = f"{selector.text} *" if height else selector.text
            narrower = elog.SubElem(css(f"{head}:not({excluded}){colons}{pseudo_element}"))
            cost = rule.cost + selector.supporting_cost + rule_cost(by_exclusion=1, excluded_ancestor_height=height)
            yield Proposal((*rule.stages[:-1], stage._replace(extraction=narrower)), cost)


def narrowed(rule: Proposal, right: PageMatch, wrong: PageMatch) -> Iterator[Proposal]:
    """Yield variants of the rule that may keep the `right` match and drop the `wrong` match."""
    in_right, in_wrong = _landmarks_inside(*right), _landmarks_inside(*wrong)
    for landmark in [landmark for landmark in in_right if landmark not in in_wrong][:_MOST_LANDMARKS]:
        yield rule.where(elog.Contains("X", landmark), rule_cost(must_contain=1))
    for landmark in [landmark for landmark in in_wrong if landmark not in in_right][:_MOST_LANDMARKS]:
        yield rule.where(elog.Not(elog.Contains("X", landmark)), rule_cost(must_not_contain=1))
    yield from _excluding(rule, right, wrong)
    sample, match = wrong
    has_text = match.kind in (SpanKind.NODE, SpanKind.RUN) and match.text
    if has_text and (first_words := by_text(sample, sample.leaf_at(match.start or 0))):
        yield rule.where(elog.Not(elog.Contains("X", first_words)), rule_cost(must_not_contain_text=1))
