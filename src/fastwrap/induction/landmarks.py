"""Landmarks for a node, and the conditions that might tell a rule's right instances from its wrong ones."""

import re
from collections.abc import Iterator
from itertools import islice

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.induction.descriptions import css, landmark_for, own_selectors
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.trials import Proposal

_LONGEST_LABEL = 60
_MOST_INNER = 40  # nodes

Placed = tuple[SamplePage, Match]


def by_kind(sample: SamplePage, node: int) -> elog.Epd:
    """A landmark for any node like this one."""
    if not sample.names[node]:
        return elog.Path(("content",))
    text, _ = min(own_selectors(sample, node, ""), key=lambda each: each[1])
    return landmark_for(text)


def by_text(sample: SamplePage, node: int) -> elog.Path | None:
    """A landmark for a node with this one's name that holds its first words."""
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
    """By a class of the wrong one, or of an element around it."""
    stage, (sample, found) = rule.stages[-1], wrong
    path = stage.extraction.path if isinstance(stage.extraction, elog.SubElem) else None
    if not isinstance(path, elog.Selector) or path.language != "css" or "," in path.text:
        return
    selector, mark, rest = path.text.partition("::")
    element = sample.element_of(found.first)
    around = [
        ancestor
        for ancestor in sample.ancestors(element)
        if sample is not right[0] or not ancestor <= right[1].first <= sample.last[ancestor]
    ]
    for depth, node in enumerate([element, *around[:4]]):
        for text, cost in own_selectors(sample, node, "")[: None if depth else -1]:
            narrower = css(f"{selector}:not({text}{' *' * bool(depth)}){mark}{rest}")
            stages = (*rule.stages[:-1], stage._replace(extraction=elog.SubElem(narrower)))
            yield Proposal(stages, rule.cost + cost / 2 + 0.2 * depth)


def narrowed(rule: Proposal, right: Placed, wrong: Placed) -> Iterator[Proposal]:
    has, lacks = inner_kinds(*right), inner_kinds(*wrong)
    yield from (rule.where(elog.Contains("X", each), 1.6) for each in [it for it in has if it not in lacks][:5])
    yield from (
        rule.where(elog.Not(elog.Contains("X", landmark)), 1.4)
        for landmark in [mark for mark in lacks if mark not in has][:5]
    )
    yield from _excluding(rule, right, wrong)
    sample, found = wrong
    if found.kind in (SpanKind.NODE, SpanKind.RUN) and found.text:
        landmark = by_text(sample, sample.leaf_at(found.start or 0))
        yield from [rule.where(elog.Not(elog.Contains("X", landmark)), 4.5)] if landmark else []
