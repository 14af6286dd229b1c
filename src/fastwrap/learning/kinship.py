"""Which nodes are of one list."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from itertools import islice

from fastwrap.learning.descriptions import plain_class
from fastwrap.learning.sample_pages import HEADINGS, SamplePage
from fastwrap.learning.trials import ParentInstance


def _holder_class(sheet: SamplePage, node: int) -> str:
    """That of the nearest list or box around the node's own element."""
    holders = islice(sheet.ancestors(sheet.element_of(node)), 2)
    return next(filter(None, (plain_class(sheet, each) for each in holders)), "")


def build_of(sheet: SamplePage, node: int) -> int:
    """Nodes are built alike if they stand at the same kind of place, and link to the same kind of page."""
    if node not in sheet.builds:
        sheet.builds[node] = hash(_described(sheet, node))
    return sheet.builds[node]


def _described(sheet: SamplePage, node: int) -> Hashable:
    link = re.match(r"(?:https?://[^/]*)?/[^/?]*/", sheet.attributes[node].get("href", ""))
    cells = sheet.names[node] == "tr" and tuple(sheet.names[each] for each in sheet.children(node))
    return sheet.path_of(node), link and link[0], cells, _holder_class(sheet, node), plain_class(sheet, node)


def _section(sheet: SamplePage, first: int, last: int) -> range:
    """From the heading above the first node to the next one of its rank after the last."""
    at = bisect_left(sheet.headings, first)
    if not at or sheet.last[sheet.headings[at - 1]] >= first:
        return range(len(sheet.names))
    heading, later = sheet.headings[at - 1], sheet.headings[bisect_left(sheet.headings, sheet.last[last] + 1) :]
    rank = HEADINGS[sheet.names[heading]]
    return range(heading, next((each for each in later if HEADINGS[sheet.names[each]] <= rank), len(sheet.names)))


def kin_of(site: ParentInstance, examples: Sequence[int]) -> set[int]:
    """The nodes that are built like these. Where no class says what a list is, a heading ends it."""
    sheet, scope = site
    builds, names = {build_of(sheet, each) for each in examples}, {sheet.names[each] for each in examples}
    is_bare = not any(_holder_class(sheet, each) or plain_class(sheet, sheet.element_of(each)) for each in examples)
    first, last = min(examples), max(examples)
    spans_no_heading = bisect_left(sheet.headings, first) == bisect_left(sheet.headings, last)
    part = _section(sheet, first, last) if is_bare and first < last and spans_no_heading else range(len(sheet.names))
    nodes = range(max(part.start, scope.first), min(part.stop, scope.last + 1))
    return {*examples, *(node for node in nodes if sheet.names[node] in names and build_of(sheet, node) in builds)}
