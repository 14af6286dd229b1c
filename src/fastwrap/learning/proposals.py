"""The ways to reach one place on a page from its parent instance."""

from collections.abc import Iterator, Sequence

from fastwrap.elog import program as elog
from fastwrap.learning.descriptions import is_scope, selectors
from fastwrap.learning.labels import by_column, by_label
from fastwrap.learning.sample_pages import SamplePage, Spot
from fastwrap.learning.trials import ParentInstance, Proposal, selecting

ITSELF = elog.Path(())
_MOST_WRAPPING_ELEMENTS = 4


def css(selector: str) -> elog.Selector:
    return elog.Selector("css", selector)


def landmark_for(selector: str) -> elog.Epd:
    """A bare name reads better as a path."""
    return elog.Path((selector,)) if selector.isalnum() else css(selector)


def nodes_with_the_same_text(site: ParentInstance, node: int) -> list[int]:
    sheet, nodes = site.sheet, [node]
    for ancestor in sheet.ancestors(node):
        if (sheet.start[ancestor], sheet.end[ancestor]) != (sheet.start[node], sheet.end[node]):
            break
        nodes += [ancestor] * sheet.holds(site.scope, ancestor)
    return nodes[: _MOST_WRAPPING_ELEMENTS + 1]


def is_in_own_element(site: ParentInstance, place: Spot) -> bool:
    """Whether an element sets the place apart from the rest of the parent's text."""
    sheet = site.sheet
    element = place.node if sheet.names[place.node] else sheet.parent[place.node]
    return sheet.holds(site.scope, element) and len(sheet.text_of(element)) < len(site.scope.text)


def _for_leaf(site: ParentInstance, leaf: int, field: str, extra: float) -> Iterator[Proposal]:
    element = site.sheet.parent[leaf]
    if not site.sheet.holds(site.scope, element) or is_scope(site, element):
        yield selecting(elog.Path(("content",)), 1.6 + extra)
    else:
        yield from (selecting(css(f"{text}::text"), cost + extra) for text, cost in selectors(site, element, field))


def proposals(
    site: ParentInstance, place: Spot, field: str, sheets: Sequence[SamplePage], *, is_list: bool
) -> Iterator[Proposal]:
    sheet = site.sheet
    if place.attribute is not None:
        if place.attribute.replace("-", "").replace(":", "").isalnum():
            for text, cost in selectors(site, place.node, field):
                yield selecting(css(f"{text}::attr({place.attribute})"), cost + 0.6)
            for candidate in by_label(site, place.node, sheets, is_list=is_list):
                extraction = candidate.stages[0].extraction
                if isinstance(extraction, elog.SubElem) and isinstance(path := extraction[0], elog.Selector):
                    yield selecting(path._replace(text=f"{path.text}/@{place.attribute}"), candidate.cost + 0.6)
        return
    nodes = nodes_with_the_same_text(site, place.node)
    for node in filter(lambda node: sheet.holds(site.scope, node), nodes):
        # An element outlasts markup that is added inside it, and a leaf does not.
        extra = 0.0 if sheet.names[node] else 0.4 if len(nodes) > 1 else 0.1
        if is_scope(site, node):
            yield selecting(ITSELF, 0.5)
        elif sheet.names[node]:
            yield from (selecting(css(text), cost) for text, cost in selectors(site, node, field))
            yield from by_column(site, node)
        else:
            yield from _for_leaf(site, node, field, extra)
        yield from (each._replace(cost=each.cost + extra) for each in by_label(site, node, sheets, is_list=is_list))
