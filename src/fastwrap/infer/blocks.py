"""Candidates for a list whose items are blocks, such as the steps of a recipe."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fastwrap.infer import built_in as forms
from fastwrap.infer.document import Document
from fastwrap.model.tokens import LINE, Span

_MOST_SECTIONS = 12
_LONGEST_SECTION = 4000  # tokens
_SECTION_GAP = 6
_MANY, _SCRAP, _OPENING = 8, 2, 30
_NUMBER = re.compile(r"(?:[^\W\d]+\.? ?)?([0-9]{1,2}) ?(?:[.):]\s*|\s+)(?=[^\W\d])")
_BULLET = re.compile(r"[-*\u00b7\u2013\u2014\u2022\u2190-\u2bff]")  # with arrows, boxes and ticks
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Blocks(NamedTuple):
    spans: list[Span]
    forms: dict[str, float]


def _without_bullet(document: Document, first: int, stop: int) -> Span | None:
    while first < stop and _BULLET.match(document.word(first)):
        first += 1
    return document.exact_span(*document.characters(first, stop)) if first < stop else None


def _without_numbers(document: Document, spans: list[Span]) -> list[Span]:
    """If they count up. One before a small letter is an amount, as in 1 egg, 2 pears, 3 figs."""
    found = [_NUMBER.match(document.text, *document.characters(*span)) for span in spans]
    numbers = [int(each[1]) if each and not document.text[each.end()].islower() else -1 for each in found]
    count_up = all(later in (1, earlier + 1, -1) for earlier, later in pairwise(numbers))
    if len(numbers) < 2 or numbers[:3] != [1, 2, 3][: len(numbers)] or not count_up:
        return spans
    return [
        (document.span_of(each.end(), each.end() + 1)[0], span[1]) if each and number > 0 else span
        for each, number, span in zip(found, numbers, spans, strict=True)
    ]


def _alike(document: Document, first: int, stop: int) -> Iterator[list[tuple[int, Span]]]:
    """The elements that are whole lines, by name and class, but for those inside one of their own kind."""
    groups: dict[tuple[str, ...], list[tuple[int, Span]]] = defaultdict(list)
    start = document.leaf[first]
    while start and document.span_of_node(document.parent[start])[0] >= first:
        start = document.parent[start]
    for node in range(start, document.leaf[stop - 1]):
        if not document.tag[node] or (name := document.name(node)) in _HEADINGS:
            continue
        span = document.span_of_node(node)
        if first <= span[0] < span[1] <= stop and min(document.cut[span[0]], document.cut[span[1]]) >= LINE:
            look = re.sub(r"[0-9]|\s.*", "", document.page.attributes(node).get("class", "").strip())
            for key in {
                (name, look, document.name(document.parent[node])),
                *([(name,)] if name in ("li", "p", "tr") else []),
            }:
                if not groups[key] or groups[key][-1][1][1] <= span[0]:
                    groups[key].append((node, span))
    return iter(groups.values())


def _forms_of(document: Document, nodes: Sequence[int], spans: Sequence[Span], section: Span) -> dict[str, float]:
    def share_holding(*names: str) -> float:
        tags = {tag for tag, name in enumerate(document.page.tag_names) if name in names}
        return sum(not tags.isdisjoint(document.tag[node + 1 : document.last[node] + 1]) for node in nodes) / len(nodes)

    name = document.name(nodes[0]) if nodes else ""
    return {
        forms.ITEMS: name in ("li", "tr"),
        forms.PARAGRAPHS: name == "p",
        forms.LONE: len(spans) == 1,
        forms.LONG: min(len(spans) / _MANY, 1),
        forms.FILLS: sum(stop - first + 1 for first, stop in spans) / (section[1] - section[0] + 1),
        forms.OPENS: max(1 - (spans[0][0] - section[0]) / _OPENING, 0),
        forms.SCRAPS: sum(stop - first <= _SCRAP for first, stop in spans) / len(spans),
        forms.LINKS: sum(document.name(document.holder(*span)) in ("a", "button") for span in spans) / len(spans),
        forms.HOLDS_LISTS: share_holding("li", "tr") if nodes else 0,
        forms.HOLDS_HEADINGS: share_holding(*_HEADINGS) if nodes else 0,
    }


def blocks_in(document: Document, sections: Sequence[Span]) -> Iterator[Blocks]:
    """Each kind of element in each section, and the section's lines."""
    for section in [span for span in dict.fromkeys(sections) if span[1] - span[0] <= _LONGEST_SECTION][:_MOST_SECTIONS]:
        lines = [(-1, piece) for piece in document.pieces(LINE, *section, keeps_signs=True)]
        for group in (*_alike(document, *section), lines):
            if spans := [*filter(None, (_without_bullet(document, *span) for _, span in group))]:
                nodes = [node for node, _ in group if node >= 0]
                yield Blocks(_without_numbers(document, spans), _forms_of(document, nodes, spans, section))


def joined(spans: Sequence[Span]) -> list[Span]:
    """Elements in order, with those that overlap or nearly touch as one section."""
    sections: list[Span] = []
    for first, stop in spans:
        if sections and first <= sections[-1][1] + _SECTION_GAP:
            sections[-1] = sections[-1][0], max(stop, sections[-1][1])
        else:
            sections.append((first, stop))
    return sections
