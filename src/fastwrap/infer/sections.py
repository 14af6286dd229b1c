"""The part of a page that a heading stands over."""

from bisect import bisect_right
from collections.abc import Mapping

from fastwrap._infer import longest_matches
from fastwrap.infer.document import Document
from fastwrap.model.spotting import Matches
from fastwrap.model.tokens import EDGE, LINE, Span

_LONGEST_HEADING = 9  # tokens
_LEAST_SECTION, _LONGEST_SECTION = 25, 2500
_RANKS = {f"h{rank}": rank for rank in range(1, 7)}
_UNRANKED = 3


def _heading_around(document: Document, first: int, stop: int) -> tuple[int, int] | None:
    """Its element and its stop, if the match opens a short line or stands in a short heading. A link is a menu's."""
    start, end = document.cut_before(first, LINE), document.cut_after(stop - 1, LINE)
    holder = document.holder(first, stop)
    around = [holder, *map(document.parent.__getitem__, [holder, max(document.parent[holder], 0)])]
    ranked = next((node for node in around if node >= 0 and document.name(node) in _RANKS), None)
    if ranked is None and (document.cut[first] < EDGE or document.name(holder) == "a"):
        return None
    if end - start > _LONGEST_HEADING:
        return (holder, stop) if document.cut[stop] >= EDGE and first == start else None
    return holder if ranked is None else ranked, end


def _stop_of(document: Document, heading: int, first: int, limit: int) -> int:
    """At the next heading of its rank, or at the end of the first element around it that has much more."""
    holder, rank = heading, _RANKS.get(document.name(heading), _UNRANKED)
    while holder and document.span_of_node(holder)[1] < first + _LEAST_SECTION:
        holder = document.parent[holder]
    stop = min(document.span_of_node(holder)[1], limit, first + _LONGEST_SECTION)
    stopping = {tag for tag, name in enumerate(document.page.tag_names) if _RANKS.get(name, 9) <= min(rank, 2)}
    after = document.leaf[min(first + _LEAST_SECTION // 2, stop - 1)]
    ending = next((node for node in range(after, document.leaf[stop - 1]) if document.tag[node] in stopping), None)
    return stop if ending is None else document.span_of_node(ending)[0]


def sections_of(document: Document, matches: Mapping[int, Matches]) -> dict[int, list[Span]]:
    """For each pattern of headings. A section also ends where another pattern's begins."""
    headings = {
        number: [each for span in longest_matches(own) if (each := _heading_around(document, *span))]
        for number, own in matches.items()
    }
    sections: dict[int, list[Span]] = {number: [] for number in matches}
    for number, own in headings.items():
        others = sorted(
            document.span_of_node(node)[0] for other, found in headings.items() if other != number for node, _ in found
        )
        others.append(len(document.flags) - 1)
        for heading, first in own:
            if first < others[-1] and first >= (sections[number][-1][1] if sections[number] else 0):
                stop = _stop_of(document, heading, first, others[bisect_right(others, first - 1)])
                if first < stop:
                    sections[number].append((first, stop))
    return sections
