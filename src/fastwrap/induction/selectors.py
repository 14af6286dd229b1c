"""Proposes CSS selectors that lead from a parent instance to an element.

A selector may name the element alone (`span.price`), or place it after a heading (`h2 + ul`), below an anchor
(`.product span`), or at the end of a path of children (`:scope > div > span:nth-of-type(2)`).
"""

from collections.abc import Iterator, Sequence

from fastwrap.analysis.page import HEADING_RANKS
from fastwrap.base.scorer import ZERO, Score
from fastwrap.elog import program as elog
from fastwrap.induction.costs import SUPPORTING_SHARE, rule_cost
from fastwrap.induction.element_selectors import CssSelector, by_attributes, by_cost, by_tag, has_common_tag, tag_of
from fastwrap.induction.proposals import ITSELF, css
from fastwrap.induction.sample_pages import ParentInstance, SamplePage

# How many levels above the element each kind of anchor may be.
_HIGHEST_ANCHOR, _HIGHEST_COMMON_ANCHOR, _HIGHEST_AFTER_HEADING, _HIGHEST_PATH_ANCHOR = 8, 2, 3, 5
_MOST_ANCHORS, _SELECTORS_OF_AN_ANCHOR = 4, 2
_LONGEST_PATH = 40  # steps
_LAST_STEPS_WITH_A_POSITION = 4
_MOST_HOLDER_PATHS = 5


def _after_heading(sample: SamplePage, node: int) -> Iterator[CssSelector]:
    siblings = sample.children(sample.parent[node]) if node else ()
    earlier = [sibling for sibling in siblings if sibling < node and sample.names[sibling]]
    if headings := [sibling for sibling in earlier if sample.names[sibling] in HEADING_RANKS]:
        heading, tag = sample.names[headings[-1]], tag_of(sample, node)
        yield CssSelector(f"{heading} ~ {tag}", rule_cost(by_tag=1, after_heading=1, heading_is_not_adjacent=1))
        if headings[-1] == earlier[-1]:
            yield CssSelector(f"{heading} + {tag}", rule_cost(by_tag=1, after_heading=1))


def _by_position(sample: SamplePage, node: int) -> CssSelector:
    name, siblings = sample.names[node], sample.children(sample.parent[node])
    position = sum(sample.names[sibling] == name for sibling in siblings if sibling <= node)
    if name == "td":  # a column's position means something, and most others do not
        cost = rule_cost(by_column_position=1)
    else:
        cost = rule_cost(by_position=1, position_is_not_first=position > 1)
    return CssSelector(f"{tag_of(sample, node)}:nth-of-type({position})", cost)


def _child_paths(sample: SamplePage, steps: Sequence[int]) -> Iterator[CssSelector]:
    """Yield paths through these nodes: by their tags alone, with the position of one step, and with every position."""
    tags = [tag_of(sample, step) for step in steps]
    positions = [_by_position(sample, step) for step in steps]
    length_cost = rule_cost(child_steps=len(steps))
    yield CssSelector(" > ".join(tags), length_cost)
    for index in range(max(0, len(steps) - _LAST_STEPS_WITH_A_POSITION), len(steps)):
        path = [*tags[:index], positions[index].text, *tags[index + 1 :]]
        yield CssSelector(" > ".join(path), length_cost + positions[index].cost)
    if len(steps) > 1:
        position_cost = sum((position.cost for position in positions), ZERO) * SUPPORTING_SHARE
        cost = length_cost + rule_cost(by_all_positions=1) + position_cost
        yield CssSelector(" > ".join(position.text for position in positions), cost)


def _anchors(sample: SamplePage, ancestors: Sequence[int], field: str) -> Iterator[tuple[int, CssSelector]]:
    """Yield selectors for the nearest few ancestors that can be named, each with its height above the element."""
    count = 0
    for height, ancestor in enumerate(ancestors[:_HIGHEST_ANCHOR]):
        selectors = [selector for selector in by_attributes(sample, ancestor, field) if not selector.is_unstable]
        if height < _HIGHEST_COMMON_ANCHOR or not has_common_tag(sample, ancestor):
            selectors.append(by_tag(sample, ancestor, field))
        for selector in selectors[:_SELECTORS_OF_AN_ANCHOR]:
            yield height, selector
        count += bool(selectors)
        if count == _MOST_ANCHORS:
            return


def selectors_for(parent: ParentInstance, node: int, field: str = "") -> Iterator[CssSelector]:
    """Yield the selectors for an element. `field` is the name of the field that it is wanted for."""
    sample = parent.sample
    if parent.is_node(node):
        yield CssSelector(":scope", rule_cost(itself=1))
        return
    tag, named = tag_of(sample, node), by_attributes(sample, node, field)
    ancestors = list(filter(parent.has_below, sample.ancestors(node)))
    yield from named
    yield by_tag(sample, node, field, is_in_record=not parent.is_whole_page)

    yield from _after_heading(sample, node)
    for height, ancestor in enumerate(ancestors[:_HIGHEST_AFTER_HEADING]):
        for anchor in _after_heading(sample, ancestor):
            yield CssSelector(f"{anchor.text} {tag}", anchor.cost + rule_cost(below_anchor=1, anchor_height=height))

    for height, anchor in _anchors(sample, ancestors, field):
        cost = anchor.cost + rule_cost(below_anchor=1, anchor_height=height)
        for selector in named:
            yield CssSelector(f"{anchor.text} {selector.text}", cost + selector.supporting_cost, selector.is_unstable)
        yield CssSelector(f"{anchor.text} {tag}", cost + rule_cost(any_below_anchor=1))
        if height < _HIGHEST_PATH_ANCHOR:
            for path in _child_paths(sample, [*reversed(ancestors[:height]), node]):
                yield CssSelector(f"{anchor.text} > {path.text}", cost + path.cost)

    start_cost = rule_cost(path_from_root=1) if parent.is_whole_page else rule_cost(path_from_record=1)
    if len(ancestors) < _LONGEST_PATH:
        for path in _child_paths(sample, [*reversed(ancestors), node]):
            yield CssSelector(f":scope > {path.text}", start_cost + path.cost)
    if sample.names[node] == "td" and parent.is_whole_page:
        column = _by_position(sample, node)
        yield column._replace(cost=column.cost + by_tag(sample, node).cost)


def holder_paths(parent: ParentInstance, node: int, field: str) -> list[tuple[elog.Epd, Score]]:
    """Return a few paths to an element that holds a value or a list: the cheapest ones, and the most exact."""
    if not parent.has_below(node):
        return [(ITSELF, rule_cost(itself=1))]
    selectors = sorted(selectors_for(parent, node, field), key=by_cost)
    return [(css(selector.text), selector.cost) for selector in selectors[:_MOST_HOLDER_PATHS] + selectors[-1:]]
