"""Proposes the rules that reach one location on a page: an element, a text leaf or an attribute.

Nodes are numbered in document order, so an element's number is below those of its descendants. A text leaf is a node
whose name is empty. `parent` is the page or the record in which the rule is to look.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from fastwrap.base.scorer import Score
from fastwrap.elog import program as elog
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.label_rules import by_column, by_label, paths_by_label
from fastwrap.induction.proposals import ITSELF, Proposal, css, selecting
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.selectors import selectors_for
from fastwrap.induction.text_index import Location

_MOST_WRAPPING_ELEMENTS = 4
_LIST_ITEMS = ("li", "dd")
_VALUE_ATTRIBUTES = ("href", "content", "datetime", "value")
_DESCRIBING_ATTRIBUTES = ("alt", "title")


def _nodes_with_the_same_text(parent: ParentInstance, node: int) -> list[int]:
    """Return the node and the ancestors that add no text to it, such as the `a` and the `h2` of `<h2><a>Arc`."""
    sample, nodes = parent.sample, [node]
    for ancestor in sample.ancestors(node):
        if (sample.start[ancestor], sample.end[ancestor]) != (sample.start[node], sample.end[node]):
            break
        if parent.holds(ancestor):
            nodes.append(ancestor)
    return nodes[: _MOST_WRAPPING_ELEMENTS + 1]


def _choice_cost(sample: SamplePage, chosen: int, nodes: Sequence[int], *, is_list: bool) -> Score:
    """Return the cost of choosing one of several nested nodes that have the same text here, and may not elsewhere."""
    if not sample.names[chosen]:  # an element outlasts markup that is added inside it, and a leaf does not
        return rule_cost(takes_leaf=1, takes_leaf_of_an_element=len(nodes) > 1)
    outer_tags = {sample.names[node] for node in nodes if node < chosen}
    inner_tags = {sample.names[node] for node in nodes if node > chosen}
    if not is_list:  # on another page, the box has several paragraphs
        return rule_cost(takes_paragraph_for_box=sample.names[chosen] == "p" and "div" in outer_tags)
    item = next((node for node in nodes if sample.names[node] in _LIST_ITEMS), None)
    if item is not None:  # on another page, the list has several items
        return rule_cost(takes_list_for_item=chosen < item, takes_inside_of_item=chosen > item)
    return rule_cost(takes_box_for_paragraphs="p" in inner_tags)


def _rules_for_attribute(
    parent: ParentInstance, node: int, name: str, field: str, samples: Sequence[SamplePage], *, is_list: bool
) -> Iterator[Proposal]:
    if not re.fullmatch(r"[\w:-]+", name):
        return
    is_usual = name in _VALUE_ATTRIBUTES + _DESCRIBING_ATTRIBUTES or "src" in name or field.lower() in name
    cost = rule_cost(
        takes_attribute=1, attribute_is_a_description=name in _DESCRIBING_ATTRIBUTES, attribute_is_unusual=not is_usual
    )
    for selector in selectors_for(parent, node, field):
        yield selecting(css(f"{selector.text}::attr({name})"), selector.cost + cost)
    for path in paths_by_label(parent, node, samples, is_list=is_list):
        yield selecting(elog.Selector("xpath", f"{path.text}/@{name}"), path.cost + cost)


def _rules_by_selector(parent: ParentInstance, node: int, field: str) -> Iterator[Proposal]:
    sample = parent.sample
    if sample.names[node]:
        for selector in selectors_for(parent, node, field):
            yield selecting(css(selector.text), selector.cost)
    elif parent.has_below(sample.parent[node]):
        for selector in selectors_for(parent, sample.parent[node], field):
            yield selecting(css(f"{selector.text}::text"), selector.cost)
    else:
        yield selecting(elog.Path(("content",)), rule_cost(takes_any_leaf=1))  # Elog's path for any text leaf


def rules_for(
    parent: ParentInstance,
    location: Location,
    field: str,
    samples: Sequence[SamplePage],
    *,
    is_list: bool,
    is_exact: bool = False,
    most_selectors: int | None = None,
) -> Iterator[Proposal]:
    """Yield rules for any node that has the location's text. If it `is_exact`, only the location's own node will do."""
    sample = parent.sample
    if location.attribute is not None:
        yield from _rules_for_attribute(parent, location.node, location.attribute, field, samples, is_list=is_list)
        return
    nodes = [location.node] if is_exact else _nodes_with_the_same_text(parent, location.node)
    for node in filter(parent.holds, nodes):
        cost = _choice_cost(sample, node, nodes, is_list=is_list)
        if parent.is_node(node):
            yield selecting(ITSELF, rule_cost(itself=1))
            continue
        by_selector = islice(_rules_by_selector(parent, node, field), most_selectors)
        for proposal in (*by_selector, *by_label(parent, node, samples, is_list=is_list)):
            yield proposal.plus(cost)
        yield from by_column(parent, node)


def list_item_fallback(rule: Proposal) -> Proposal | None:
    """Return `.box li` for the rule `.box p`. What an editor writes as paragraphs on one page is a list on another."""
    box = re.fullmatch(r"(\w*[.#\[]\S+)(?: >)? p", rule.plain_css or "")
    return selecting(css(f"{box[1]} li"), rule.cost) if box else None
