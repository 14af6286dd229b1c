"""Tells which nodes belong to the same list as some example nodes."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence

from fastwrap.analysis.page import HEADING_RANKS
from fastwrap.induction.sample_pages import ParentInstance, SamplePage

_FIRST_FOLDER = re.compile(r"(?:https?://[^/]*)?/[^/?]*/")


def kind_of(sample: SamplePage, node: int) -> Hashable:
    """Return what the members of one list share: their signature, a link's first folder, and a table row's cells."""
    folder = _FIRST_FOLDER.match(sample.attributes[node].get("href", ""))
    cells = tuple(sample.names[child] for child in sample.children(node)) if sample.names[node] == "tr" else ()
    return sample.signatures[node], sample.meaningful_class(node), folder and folder[0], cells


def _section_around(sample: SamplePage, first: int, last: int) -> range:
    """Return the nodes from the heading above `first` to the next heading of that rank. With none, return all."""
    whole_page, headings = range(len(sample.names)), sample.headings
    index = bisect_left(headings, first)
    if not index or sample.last[headings[index - 1]] >= first or index != bisect_left(headings, last):
        return whole_page
    heading = headings[index - 1]
    for later in headings[bisect_left(headings, sample.last[last] + 1) :]:
        if HEADING_RANKS[sample.names[later]] <= HEADING_RANKS[sample.names[heading]]:
            return range(heading, later)
    return range(heading, whole_page.stop)


def list_members(parent: ParentInstance, examples: Sequence[int]) -> set[int]:
    """Return the nodes of the same kind as the examples. If no class marks their list, the next heading ends it."""
    sample, scope = parent
    nodes = range(scope.first, scope.last + 1)
    nearby = (element for example in examples for element in sample.elements_around(example, 3))
    if len(set(examples)) > 1 and not any(map(sample.meaningful_class, nearby)):
        section = _section_around(sample, min(examples), max(examples))
        nodes = range(max(section.start, nodes.start), min(section.stop, nodes.stop))
    kinds, tags = {kind_of(sample, example) for example in examples}, {sample.names[example] for example in examples}
    return {*examples, *(node for node in nodes if sample.names[node] in tags and kind_of(sample, node) in kinds)}
