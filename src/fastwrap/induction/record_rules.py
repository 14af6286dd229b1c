"""Proposes rules for a list of records. A record is an element, a run of siblings, or a line of text.

A window is the locations of one example record's values; `alignment` finds it.
"""

from collections.abc import Iterator, Sequence

from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.alignment import Window
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.element_selectors import CssSelector, by_cost, cheapest_selector, element_selectors, tag_of
from fastwrap.induction.proposals import Proposal, css, selecting, starting_at
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.selectors import holder_paths, selectors_for

_EACH_LINE = elog.SubText(elog.Regex("(?m)^.+$"))
_MOST_WINDOWS, _MOST_ENCLOSING = 3, 6
_MOST_EARLIER_STARTS = 2  # siblings before the first value at which a run may start
_FIRST_INNER_NODES, _MOST_INNER_SELECTORS = 12, 4
_MOST_ENCLOSING_IN_UNION, _MOST_UNIONS = 3, 8
_MOST_FILTER_VALUES, _FILTERS_OF_A_VALUE = 5, 5


def _outer_nodes(sample: SamplePage, window: Window) -> tuple[int, int]:
    """Return the first and the last node that hold a part of the record's values."""
    nodes = []
    for location in window.locations:
        if location.attribute:
            nodes.append(location.node)
        else:
            nodes += [sample.leaf_at(location.start), sample.leaf_at(location.end - 1)]
    return min(nodes), max(nodes)


def _innermost_element(sample: SamplePage, window: Window) -> int:
    return sample.element_of(sample.common_ancestor(*_outer_nodes(sample, window)))


def _enclosing_elements(parent: ParentInstance, window: Window, windows: Sequence[Window]) -> list[int]:
    """Return the elements that hold this record and none of the other `windows`, the innermost first."""
    sample, innermost = parent.sample, _innermost_element(parent.sample, window)
    of_others = [node for other in windows if other is not window for node in _outer_nodes(sample, other)]
    elements = filter(parent.has_below, [innermost, *sample.ancestors(innermost)])
    alone = [element for element in elements if not any(element <= node <= sample.last[element] for node in of_others)]
    return alone[:_MOST_ENCLOSING]


def _start_selectors(sample: SamplePage, start: int, field: str) -> Iterator[CssSelector]:
    """Yield selectors for the sibling that starts a record. A table row may be known only by what it holds."""
    yield from element_selectors(sample, start, field)
    inner = range(start + 1, min(sample.last[start], start + _FIRST_INNER_NODES) + 1)
    selectors = (cheapest_selector(sample, node) for node in inner if sample.names[node])
    distinct = {selector.text: selector for selector in selectors}
    for selector in sorted(distinct.values(), key=by_cost)[:_MOST_INNER_SELECTORS]:
        cost = selector.cost + rule_cost(record_starts_by_content=1)
        yield CssSelector(f"{tag_of(sample, start)}:has({selector.text})", cost, selector.is_unstable)


def _runs_and_lines(parent: ParentInstance, window: Window, field: str) -> Iterator[Proposal]:
    sample = parent.sample
    holder, (first_node, _) = _innermost_element(sample, window), _outer_nodes(sample, window)
    children = list(sample.children(holder))
    starts = [child for child in children if child <= first_node][::-1] or children[:1]
    (start_offset, _), (end_offset, _) = window.opening, window.closing
    for path, holder_cost in holder_paths(parent, holder, field):
        for earlier, start in enumerate(starts[: _MOST_EARLIER_STARTS + 1]):
            for selector in _start_selectors(sample, start, field) if sample.names[start] else ():
                cost = holder_cost + selector.supporting_cost + rule_cost(record_starts_earlier=earlier)
                yield Proposal((Stage(elog.SubSplit(path, selector.landmark)),), cost)
        if "\n" not in sample.text[start_offset:end_offset]:
            cost = rule_cost(records_are_lines=1, lines_are_not_preformatted="pre" not in sample.path_of(holder))
            yield starting_at(path, holder_cost).then(_EACH_LINE, cost)


def record_rules(parent: ParentInstance, windows: Sequence[Window], field: str) -> Iterator[Proposal]:
    for window in windows[:_MOST_WINDOWS]:
        elements = _enclosing_elements(parent, window, windows)
        if len(windows) > 1:  # the outermost element that holds no other example is the one that repeats
            elements.reverse()
        for distance, element in enumerate(elements):
            for selector in selectors_for(parent, element, field):
                yield selecting(css(selector.text), selector.cost + rule_cost(record_height=distance))
        if not elements or len(windows) == 1:
            yield from _runs_and_lines(parent, window, field)


def unions(
    rule: Proposal, parent: ParentInstance, missed: Window, windows: Sequence[Window], field: str
) -> list[Proposal]:
    """Return a CSS rule with a second selector for a record that it has missed, such as a thread's first post."""
    elements = _enclosing_elements(parent, missed, windows) or [_innermost_element(parent.sample, missed)]
    selectors = [
        selector
        for element in elements[:_MOST_ENCLOSING_IN_UNION]
        for selector in selectors_for(parent, element, field)
    ]
    cost = rule.cost + rule_cost(records_of_two_kinds=1)
    return [
        selecting(css(f"{selector.text}, {rule.plain_css}"), cost + selector.supporting_cost)
        for selector in sorted(selectors, key=by_cost)[:_MOST_UNIONS]
    ]


def filtered(rule: Proposal, record: ParentInstance, window: Window) -> Iterator[Proposal]:
    """Yield the rule with conditions that drop what is no record. `record` is its match for the example `window`."""
    for location in window.locations[:_MOST_FILTER_VALUES]:
        if record.has_below(element := record.sample.element_of(location.node)):
            for selector in sorted(selectors_for(record, element), key=by_cost)[:_FILTERS_OF_A_VALUE]:
                cost = rule_cost(record_must_contain=1) + selector.supporting_cost
                yield rule.where(elog.Contains("X", selector.landmark), cost)
    yield rule.where(elog.Not(elog.Contains("X", elog.Path(("th",)))), rule_cost(record_has_no_heading_cell=1))


def without_text(rule: Proposal, text: str) -> Proposal:
    has_text = elog.Path((), (elog.AttributeCondition("elementtext", " ".join(text.split()), "substr"),))
    return rule.where(elog.Not(elog.Contains("X", has_text)), rule_cost(record_must_not_contain_text=1))
