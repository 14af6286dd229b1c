"""The ways to reach one place on a page from its parent instance."""

import re
from collections.abc import Iterator, Sequence

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.evaluator import ParentInstance, Proposal, selecting
from fastwrap.induction.label_rules import by_column, by_label
from fastwrap.induction.sample_pages import Location, SamplePage
from fastwrap.induction.selectors import ITSELF, css, is_scope, selectors

_MOST_WRAPPING_ELEMENTS = 4
_ITEMS = ("li", "dd")
_USUAL_ATTRIBUTES = {"href": 0.6, "src": 0.6, "content": 0.6, "datetime": 0.6, "value": 0.8, "alt": 1.6, "title": 1.4}


def nodes_with_the_same_text(parent: ParentInstance, node: int) -> list[int]:
    sample, nodes = parent.sample, [node]
    for ancestor in sample.ancestors(node):
        if (sample.start[ancestor], sample.end[ancestor]) != (sample.start[node], sample.end[node]):
            break
        if sample.holds(parent.scope, ancestor):
            nodes.append(ancestor)
    return nodes[: _MOST_WRAPPING_ELEMENTS + 1]


def is_in_own_element(parent: ParentInstance, place: Location) -> bool:
    """Whether an element sets the place apart from the rest of the parent's text."""
    sample = parent.sample
    element = sample.element_of(place.node)
    return sample.holds(parent.scope, element) and len(sample.text_of(element)) < len(parent.scope.text)


def _for_leaf(parent: ParentInstance, leaf: int, field: str, extra: float) -> Iterator[Proposal]:
    element = parent.sample.parent[leaf]
    if not parent.sample.holds(parent.scope, element) or is_scope(parent, element):
        yield selecting(elog.Path(("content",)), 1.6 + extra)
    else:
        yield from (selecting(css(f"{text}::text"), cost + extra) for text, cost in selectors(parent, element, field))


def _for_attribute(
    parent: ParentInstance, place: Location, field: str, samples: Sequence[SamplePage], *, is_list: bool
) -> Iterator[Proposal]:
    name = place.attribute or ""
    if not name.replace("-", "").replace(":", "").isalnum():
        return
    extra = _USUAL_ATTRIBUTES.get(name, 0.8 if field.lower() in name or "src" in name else 1.8)
    for text, cost in selectors(parent, place.node, field):
        yield selecting(css(f"{text}::attr({name})"), cost + extra)
    for candidate in by_label(parent, place.node, samples, is_list=is_list):
        extraction = candidate.stages[0].extraction
        if isinstance(extraction, elog.SubElem) and isinstance(path := extraction[0], elog.Selector):
            yield selecting(path._replace(text=f"{path.text}/@{name}"), candidate.cost + extra)


def _misfit(sample: SamplePage, node: int, nodes: Sequence[int], *, is_list: bool) -> float:
    """Of one among several nodes with the same text."""
    if not sample.names[node]:  # an element outlasts markup that is added inside it, and a leaf does not
        return 0.4 if len(nodes) > 1 else 0.1
    # A list of one item has that item's text, and a box that of its one paragraph. The next page has more.
    item = next((node for node in nodes if sample.names[node] in _ITEMS), None) if is_list else None
    if item is not None:
        return 2.5 if node < item else 0.3 * (node > item)
    if is_list:
        return 1.5 * any(node < each and sample.names[each] == "p" for each in nodes)
    return 1.5 * (sample.names[node] == "p" and any(each < node and sample.names[each] == "div" for each in nodes))


def proposals(
    parent: ParentInstance,
    place: Location,
    field: str,
    samples: Sequence[SamplePage],
    *,
    is_list: bool,
    nodes: Sequence[int] | None = None,
) -> Iterator[Proposal]:
    """For those `nodes`, or else for any that has the place's text."""
    sample = parent.sample
    if place.attribute is not None:
        yield from _for_attribute(parent, place, field, samples, is_list=is_list)
        return
    nodes = nodes or nodes_with_the_same_text(parent, place.node)
    for node in filter(lambda node: sample.holds(parent.scope, node), nodes):
        extra = _misfit(sample, node, nodes, is_list=is_list)
        if is_scope(parent, node):
            yield selecting(ITSELF, 0.5)
        elif sample.names[node]:
            yield from (selecting(css(text), cost + extra) for text, cost in selectors(parent, node, field))
            yield from by_column(parent, node)
        else:
            yield from _for_leaf(parent, node, field, extra)
        yield from (
            proposal._replace(cost=proposal.cost + extra)
            for proposal in by_label(parent, node, samples, is_list=is_list)
        )


def as_list_items(rule: Proposal) -> Iterator[Proposal]:
    """What an editor writes as the paragraphs of a box on one page is a list on another."""
    match rule.stages:
        case (Stage(elog.SubElem(elog.Selector("css", text)), (), None),):
            if box := re.fullmatch(r"(\w*[.#\[]\S+)(?: >)? p", text):
                yield selecting(css(f"{box[1]} li"), rule.cost)
