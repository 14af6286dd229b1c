"""Which nodes are of one list."""

import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from itertools import islice

from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.sample_pages import HEADINGS, SamplePage
from fastwrap.induction.selectors import plain_class


def _holder_class(sample: SamplePage, node: int) -> str:
    """That of the nearest list or box around the node's own element."""
    holders = islice(sample.ancestors(sample.element_of(node)), 2)
    return next(filter(None, (plain_class(sample, holder) for holder in holders)), "")


def build_of(sample: SamplePage, node: int) -> int:
    """Nodes are built alike if they stand at the same kind of place, and link to the same kind of page."""
    if node not in sample.builds:
        sample.builds[node] = hash(_described(sample, node))
    return sample.builds[node]


def _described(sample: SamplePage, node: int) -> Hashable:
    link = re.match(r"(?:https?://[^/]*)?/[^/?]*/", sample.attributes[node].get("href", ""))
    cells = sample.names[node] == "tr" and tuple(sample.names[child] for child in sample.children(node))
    return sample.path_of(node), link and link[0], cells, _holder_class(sample, node), plain_class(sample, node)


def _section(sample: SamplePage, first: int, last: int) -> range:
    """From the heading above the first node to the next one of its rank after the last."""
    at = bisect_left(sample.headings, first)
    if not at or sample.last[sample.headings[at - 1]] >= first:
        return range(len(sample.names))
    heading, later = sample.headings[at - 1], sample.headings[bisect_left(sample.headings, sample.last[last] + 1) :]
    rank = HEADINGS[sample.names[heading]]
    return range(heading, next((each for each in later if HEADINGS[sample.names[each]] <= rank), len(sample.names)))


def kin_of(parent: ParentInstance, examples: Sequence[int]) -> set[int]:
    """The nodes that are built like these. Where no class says what a list is, a heading ends it."""
    sample, scope = parent
    builds, names = {build_of(sample, example) for example in examples}, {sample.names[example] for example in examples}
    is_bare = not any(
        _holder_class(sample, example) or plain_class(sample, sample.element_of(example)) for example in examples
    )
    first, last = min(examples), max(examples)
    spans_no_heading = bisect_left(sample.headings, first) == bisect_left(sample.headings, last)
    part = _section(sample, first, last) if is_bare and first < last and spans_no_heading else range(len(sample.names))
    nodes = range(max(part.start, scope.first), min(part.stop, scope.last + 1))
    return {*examples, *(node for node in nodes if sample.names[node] in names and build_of(sample, node) in builds)}
