"""Proposes rules that find a value by its label, such as `.//dt[.='Price']/following-sibling::*[1]/self::dd`.

The label and the value are tied as siblings in one row, so an empty value cannot take the next row's.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.analysis.labels import LONGEST_LABEL, Label, possible_labels
from fastwrap.base.scorer import ZERO, Score
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.element_selectors import link_prefix, tag_of
from fastwrap.induction.proposals import Proposal, selecting
from fastwrap.induction.sample_pages import ParentInstance, SamplePage

_USUAL_WORDS, _MOST_COUNTED_WORDS = 3, 7  # of a label


class XPath(NamedTuple):
    text: str
    cost: Score


def words_cost(words: str, samples: Sequence[SamplePage], texts: Sequence[str] = ()) -> Score:
    """Return the cost of relying on some words. They should be the template's, and not this page's data.

    A template's words are on most pages, or in most of the `texts` if those are given, and often end in a colon.
    """
    if any(value in words for sample in samples for value in sample.example_texts):
        return rule_cost(words_hold_an_example=1)
    texts = texts or [sample.text for sample in samples]
    lacks_colon = not words.rstrip().endswith(":")
    return rule_cost(
        words_lack_colon=lacks_colon,
        words_lack_colon_on_only_page=lacks_colon and len(samples) == 1,
        words_are_missing_elsewhere=sum(words not in text for text in texts) / len(texts),
        words_hold_a_number=bool(re.search(r"\d{3}", words)),
        words_are_many=max(0, min(len(words.split()), _MOST_COUNTED_WORDS) - _USUAL_WORDS),
    )


def _literal(text: str) -> str | None:
    """Return the text in quotes, or None if XPath or Elog cannot spell it."""
    if ("'" in text and '"' in text) or re.search(r'\n|\\"|\\$', text):
        return None
    return f'"{text}"' if "'" in text else f"'{text}'"


def _node_test(sample: SamplePage, node: int) -> str:
    return tag_of(sample, node) if sample.names[node] else "text()"


def _ways_across(sample: SamplePage, label: Label, *, is_list: bool) -> Iterator[XPath]:
    """Yield steps from the label's side of its row to the value's side."""
    siblings = list(sample.children(label.row))
    between = [sibling for sibling in siblings if label.label_side < sibling < label.value_side]
    test = _node_test(sample, label.value_side)
    if sample.names[label.value_side]:
        skipped = sum(bool(sample.names[sibling]) for sibling in between)
        yield XPath(f"following-sibling::*[{skipped + 1}]/self::{test}", rule_cost(siblings_after_label=skipped))
    else:
        skipped = len(between)
        yield XPath(f"following-sibling::node()[{skipped + 1}]/self::{test}", rule_cost(siblings_after_label=skipped))

    # Only a label that has the row to itself can safely claim all that follows it.
    label_tag = sample.names[label.label_side]
    is_only_label = label_tag == "td" or sum(sample.names[sibling] == label_tag for sibling in siblings) == 1
    if is_only_label and sample.start[label.label_side] == sample.start[label.row]:
        cost = rule_cost(all_after_label_for_list=is_list, all_after_label_for_one=not is_list)
    else:
        cost = rule_cost(all_after_label_beyond_row=1)
    yield XPath(f"following-sibling::{test}", cost)


def _ways_down(sample: SamplePage, top: int, node: int) -> Iterator[XPath]:
    """Yield steps from the value's side of the row down to the value."""
    if top == node:
        yield XPath("", ZERO)
        return
    yield XPath(f"//{_node_test(sample, node)}", rule_cost(goes_below_value=1))
    steps = [node, *(ancestor for ancestor in sample.ancestors(node) if ancestor > top)]
    path = "".join(f"/{_node_test(sample, step)}" for step in reversed(steps))
    yield XPath(path, rule_cost(goes_below_value=1, steps_below_value=len(steps)))
    if sample.names[node] == "a" and (prefix := link_prefix(sample, node)):
        yield XPath(f"//a[starts-with(@href, '{prefix}')]", rule_cost(goes_below_value=1, by_link_prefix=1))


def _labels_inside(parent: ParentInstance, node: int) -> Iterator[Label]:
    return (label for label in possible_labels(parent.sample, node) if parent.holds(label.leaf))


def _text_of_side(sample: SamplePage, label: Label) -> str | None:
    """Return all the text on the label's side of the row, if an XPath can compare with it."""
    text = sample.text_of(label.label_side)
    return text if len(text) <= LONGEST_LABEL and _literal(text) else None


def paths_by_label(
    parent: ParentInstance, node: int, samples: Sequence[SamplePage], *, is_list: bool
) -> Iterator[XPath]:
    sample = parent.sample
    for label in _labels_inside(parent, node):
        if not (text := _text_of_side(sample, label)):
            continue
        cost = rule_cost(by_label=1, label_is_marked=label.is_marked, leaves_after_label=label.leaves_between)
        cost += words_cost(text, samples)
        test = f".={_literal(text)}"
        if is_list and (noun := re.fullmatch(r"(\w{4,}?)s?:", text)):  # Author: on one page is Authors: on another
            test = f".='{noun[1]}:' or .='{noun[1]}s:'"
        for across in _ways_across(sample, label, is_list=is_list):
            for down in _ways_down(sample, label.value_side, node):
                path = f".//{_node_test(sample, label.label_side)}[{test}]/{across.text}{down.text}"
                yield XPath(path, cost + across.cost + down.cost)


def by_label(parent: ParentInstance, node: int, samples: Sequence[SamplePage], *, is_list: bool) -> Iterator[Proposal]:
    sample = parent.sample
    for path in paths_by_label(parent, node, samples, is_list=is_list):
        yield selecting(elog.Selector("xpath", path.text), path.cost)

    # A label at the end of a long element is no sibling of the value, but a `before` condition can still name it.
    label = next(_labels_inside(parent, node), None)
    if not label or label.leaves_between or _text_of_side(sample, label):
        return
    if _literal(text := sample.text_of(label.leaf)):
        landmark = elog.Path(("content",), (elog.AttributeCondition("elementtext", text, "exact"),))
        directly_after = elog.Context("before", "X", landmark, elog.Distance(0), elog.Distance(0))
        any_such_node = selecting(elog.Path(("*", sample.names[node] or "content")))
        yield any_such_node.where(directly_after, rule_cost(by_label=1, by_text_before=1) + words_cost(text, samples))


def by_column(parent: ParentInstance, node: int) -> Iterator[Proposal]:
    """Yield `subcell` with the column's header, if the node is a cell of the row that is the parent instance."""
    sample = parent.sample
    is_cell_of_parent = sample.names[node] == "td" and parent.is_node(sample.parent[node])
    if is_cell_of_parent and (name := sample.column_name(node)) and _literal(name):
        yield Proposal((Stage(elog.SubCell(name)),), rule_cost(by_column_name=1))
