"""Finds the section of a page that a heading stands over, for a model's `under` evidence.

With `under = "Ingredients"`, a section runs from the end of that heading to the next main heading, or to the end of an
element around it. A span is a first token and a stop, which is the token after the last.
"""

from bisect import bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from fastwrap._infer import longest_matches
from fastwrap.infer.document import Document
from fastwrap.model.spotting import Matches
from fastwrap.model.tokens import EDGE, LINE, Span

_LONGEST_HEADING = 9  # tokens
_LEAST_SECTION, _LONGEST_SECTION = 25, 2500  # tokens
_HEADING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6"}


class _Heading(NamedTuple):
    node: int
    stop: int  # the token at which its section starts


def _heading_around(document: Document, first: int, stop: int) -> _Heading | None:
    """Return the heading that a match of a heading's words is in, or None if the match is ordinary text.

    Outside `h1` to `h6`, the match must start at an edge and not be a link, which would be a menu's. In a long line, it
    must open the line and end at an edge, as in `<b>Ingredients</b> 2 eggs, ...`.
    """
    line_first, line_stop = document.cut_before(first, LINE), document.cut_after(stop - 1, LINE)
    holder = document.holder(first, stop)
    parent = document.parent[holder]
    around = (holder, parent, document.parent[max(parent, 0)])
    tagged = next((node for node in around if node >= 0 and document.name(node) in _HEADING_TAGS), None)
    if tagged is None and (document.cut[first] < EDGE or document.name(holder) == "a"):
        return None
    if line_stop - line_first > _LONGEST_HEADING:
        return _Heading(holder, stop) if document.cut[stop] >= EDGE and first == line_first else None
    return _Heading(holder if tagged is None else tagged, line_stop)


def _section_stop(document: Document, heading: _Heading, limit: int) -> int:
    """Return the token at which a heading's section stops, which is `limit` at the latest.

    The section stops with the first element around the heading that has much more text, or else at the next `h1`, or
    at the next `h2` if the heading is no `h1`. A heading in its first few tokens does not stop it.
    """
    first, holder = heading.stop, heading.node
    _, holder_stop = document.span_of_node(holder)
    while holder and holder_stop < first + _LEAST_SECTION:
        holder = document.parent[holder]
        _, holder_stop = document.span_of_node(holder)
    stop = min(holder_stop, limit, first + _LONGEST_SECTION)
    stopping_names = ("h1",) if document.name(heading.node) == "h1" else ("h1", "h2")
    stopping_tags = {document.tag_numbers[name] for name in stopping_names}
    earliest = document.leaf[min(first + _LEAST_SECTION // 2, stop - 1)]
    for node in range(earliest, document.leaf[stop - 1]):
        if document.tag[node] in stopping_tags:
            return document.span_of_node(node)[0]
    return stop


def _sections_under(document: Document, headings: list[_Heading], other_headings: list[_Heading]) -> list[Span]:
    """Return the sections of the `headings`. Each stops at the next of the `other_headings`, if not sooner."""
    last_token = len(document.flags) - 1
    limits = [*sorted(document.span_of_node(heading.node)[0] for heading in other_headings), last_token]
    sections = []
    previous_stop = 0
    for heading in headings:
        first = heading.stop
        if previous_stop <= first < last_token:
            stop = _section_stop(document, heading, limits[bisect_right(limits, first - 1)])
            if first < stop:
                sections.append((first, stop))
                previous_stop = stop
    return sections


def sections_of(document: Document, matches_by_pattern: Mapping[int, Matches]) -> dict[int, list[Span]]:
    """Return the sections for each pattern of headings, by its number. A section ends at another pattern's heading."""
    headings = {
        number: [heading for span in longest_matches(matches) if (heading := _heading_around(document, *span))]
        for number, matches in matches_by_pattern.items()
    }
    sections = {}
    for number in headings:
        others = [heading for other in headings if other != number for heading in headings[other]]
        sections[number] = _sections_under(document, headings[number], others)
    return sections
