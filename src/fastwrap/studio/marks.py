"""What the user has pointed at."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fastwrap._core import SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.induction.examples import Span
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.wanted_values import wanted_as


class Mark(NamedTuple):
    """A node, a run of siblings from `first` to the last node inside it, or offsets in the text."""

    page: int
    kind: int
    first: int
    last: int

    @classmethod
    def of(cls, page: int, found: Match) -> "Mark":
        is_text = found.kind in (SpanKind.TEXT, SpanKind.STRING)
        return cls(page, found.kind, *((found.start or 0, found.end or 0) if is_text else found[1:3]))

    def found_on(self, sample: SamplePage) -> Match:
        if self.kind == SpanKind.TEXT:
            return Match(self.kind, 0, 0, self.first, self.last, sample.text[self.first : self.last])
        start, end = sample.start[self.first], max(sample.end[self.first : self.last + 1])
        return Match(self.kind, self.first, self.last, start, end, sample.text[start:end])

    def lies_in(self, scope: Match, sample: SamplePage) -> bool:
        if self.kind == SpanKind.TEXT:
            return scope.start is not None and scope.start <= self.first and self.last <= (scope.end or 0)
        return sample.holds(scope, self.first) and self.last <= scope.last


def node_mark(page: int, sample: SamplePage, node: int) -> Mark:
    return Mark(page, SpanKind.NODE, node, sample.last[node])


def read_mark(page: int, sample: SamplePage, pointed: Mapping[str, Any]) -> Mark:
    if "start" in pointed:
        span = wanted_as(sample, Span(pointed["start"], pointed["end"])).span
        if not span or span.start >= span.end:
            raise FastwrapError("Select some text.")
        return Mark(page, SpanKind.TEXT, *span)
    first, last = sorted((pointed["node"], pointed.get("until", pointed["node"])))
    holder = sample.common_ancestor(first, last)
    if holder == first:
        if sample.names[first] in ("html", "body"):
            raise FastwrapError("That is the whole page. Click a text or a picture.")
        return node_mark(page, sample, first)
    ends = [max(child for child in sample.children(holder) if child <= node) for node in (first, last)]
    fills_its_parent = (sample.start[ends[0]], sample.end[ends[1]]) == (sample.start[holder], sample.end[holder])
    if fills_its_parent and sample.names[holder] != "body":
        return node_mark(page, sample, holder)
    return Mark(page, SpanKind.RUN, ends[0], sample.last[ends[1]])
