"""Finds a value by the label before it. The two are tied as siblings, so an empty value cannot take the next row's."""

import re
from collections.abc import Iterator, Sequence

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.evaluator import ParentInstance, Proposal, selecting
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.selectors import is_scope, own_selectors, tag_of

_LONGEST_LABEL = 80
_LEAVES_BACK = 3


def label_cost(label: str, samples: Sequence[SamplePage], texts: Sequence[str] = ()) -> float:
    """Template text is on most pages, or in most of `texts`, and often ends in a colon. Anything else may be data."""
    if any(value in label for sample in samples for value in sample.example_texts):
        return 4.0
    texts = texts or [sample.text for sample in samples]
    share = sum(label in text for text in texts) / len(texts)
    looks = 0.0 if label.rstrip().endswith(":") else 0.7 if len(samples) > 1 else 1.2
    return (
        looks + 3 * (1 - share) + 1.5 * bool(re.search(r"\d{3}", label)) + 0.2 * min(max(0, len(label.split()) - 3), 4)
    )


def _literal(text: str) -> str | None:
    """None if XPath or Elog cannot spell it."""
    if ("'" in text and '"' in text) or re.search(r'\n|\\"|\\$', text):
        return None
    return f'"{text}"' if "'" in text else f"'{text}'"


def _step(sample: SamplePage, node: int) -> str:
    return tag_of(sample, node) if sample.names[node] else "text()"


def _ways_down(sample: SamplePage, top: int, node: int) -> Iterator[tuple[str, float]]:
    if top == node:
        yield "", 0.0
        return
    yield f"//{_step(sample, node)}", 0.3
    steps = [node, *(ancestor for ancestor in sample.ancestors(node) if ancestor > top)][::-1]
    yield "".join(f"/{_step(sample, step)}" for step in steps), 0.3 + 0.1 * len(steps)
    for selector, cost in own_selectors(sample, node, "") if sample.names[node] else ():
        if link := re.fullmatch(r"a\[href\^=('.*')\]", selector):
            yield f"//a[starts-with(@href, {link[1]})]", cost / 3


def _ways_across(sample: SamplePage, label: int, value: int, *, is_list: bool) -> Iterator[tuple[str, float]]:
    between = [child for child in sample.children(sample.parent[label]) if label < child < value]
    name = _step(sample, value)
    if sample.names[value]:
        skipped = sum(bool(sample.names[each]) for each in between)
        yield f"following-sibling::*[{skipped + 1}]/self::{name}", 0.6 * skipped
    else:
        yield f"following-sibling::node()[{len(between) + 1}]/self::{name}", 0.6 * len(between)
    # Only within a row of its own may a label claim all that follows it.
    alike = [child for child in sample.children(sample.parent[label]) if sample.names[child] == sample.names[label]]
    has_own_row = sample.start[label] == sample.start[sample.parent[label]] and (
        len(alike) == 1 or sample.names[label] == "td"
    )
    yield f"following-sibling::{name}", (-0.1 if is_list else 0.4) if has_own_row else 2.5


def by_label(parent: ParentInstance, node: int, samples: Sequence[SamplePage], *, is_list: bool) -> Iterator[Proposal]:
    sample, leaf = parent.sample, parent.sample.leaf_before(node)
    for skipped in range(_LEAVES_BACK):
        if leaf is None or not sample.holds(parent.scope, leaf):
            return
        row = sample.common_ancestor(leaf, node)
        label, value = (
            next(each for each in (end, *sample.ancestors(end)) if sample.parent[each] == row) for end in (leaf, node)
        )
        text = sample.text_of(label)
        if len(text) <= _LONGEST_LABEL and re.search(r"[^\W\d]{2}", text) and (literal := _literal(text)):
            is_marked = text.endswith(":") or sample.names[label] in ("th", "dt", "td", "label")
            cost = 1.1 + 0.5 * skipped + 0.6 * (not is_marked) + label_cost(text, samples)
            test = f".={literal}"
            if is_list and (noun := re.fullmatch(r"(\w{4,}?)s?:", text)):  # Author: on one page is Authors: on another
                test = f".='{noun[1]}:' or .='{noun[1]}s:'"
            for across, across_cost in _ways_across(sample, label, value, is_list=is_list):
                for down, down_cost in _ways_down(sample, value, node):
                    path = f".//{_step(sample, label)}[{test}]/{across}{down}"
                    yield selecting(elog.Selector("xpath", path), cost + across_cost + down_cost)
        elif not skipped and len(text := sample.text_of(leaf)) <= _LONGEST_LABEL and re.search(r"[^\W\d]{2}", text):
            landmark = elog.Path(("content",), (elog.AttributeCondition("elementtext", text, "exact"),))
            target = elog.Path(("*", sample.names[node] or "content"))
            directly_after = elog.Context("before", "X", landmark, elog.Distance(0), elog.Distance(0))
            if _literal(text):
                yield selecting(target, 3.0).where(directly_after, label_cost(text, samples))
        leaf = sample.leaf_before(leaf)


def by_column(parent: ParentInstance, node: int) -> Iterator[Proposal]:
    """In a table row, a cell is known best by its header."""
    sample, row = parent.sample, parent.scope.first
    if parent.scope.kind != SpanKind.NODE or sample.names[node] != "td" or not is_scope(parent, sample.parent[node]):
        return
    table = sample.parent[sample.parent[row]]
    headers = (each for each in range(table, row) if sample.names[each] == "th")
    for header, _ in zip(headers, range(30), strict=False):
        if _literal(text := " ".join(sample.text_of(header).split())) and text:
            yield Proposal((Stage(elog.SubCell(text)),), 1.4)
