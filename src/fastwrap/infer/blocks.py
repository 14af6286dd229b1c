"""Finds the candidates for a list whose items are blocks, such as the steps of a recipe.

A section is a stretch of the page where the list may be, such as the text under the heading "Method". Each kind of
element in a section (all its `li`, say) is one candidate list, and so are the section's lines. A span is a first token
and a stop, which is the token after the last.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fastwrap.infer import built_in
from fastwrap.infer.document import Document
from fastwrap.model.tokens import LINE, SEPARATOR, Span

_MOST_SECTIONS = 12
_LONGEST_SECTION = 4000  # tokens
_SECTION_GAP = 6  # the most tokens between two elements of one section
_MANY_ITEMS = 8  # from which a list fully counts as long
_LONGEST_SCRAP = 2  # tokens of an item that is only "a word or two"
_OPENING_TOKENS = 30  # a list that starts this far into its section no longer opens it
_COUNTING_START = [1, 2, 3]  # how the numbers of a numbered list begin
_NO_NUMBER = -1

_ITEM_NUMBER = re.compile(r"(?:[^\W\d]+\.? ?)?([0-9]{1,2}) ?(?:[.):]\s*|\s+)(?=[^\W\d])")  # "2. " or "Step 2: "
# A hyphen, a star, a middle dot, an en or em dash, a bullet, or one of Unicode's arrows, boxes and ticks.
_BULLET = re.compile(r"[-*\u00b7\u2013\u2014\u2022\u2190-\u2bff]")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


class Blocks(NamedTuple):
    """One candidate list."""

    spans: list[Span]  # of its items
    features: dict[str, float]  # how fully each kind of built-in evidence applies


class _Elements(NamedTuple):
    """Elements of one kind, in the page's order."""

    nodes: list[int]  # empty if the spans are lines
    spans: list[Span]


def _without_bullet(document: Document, first: int, stop: int) -> Span | None:
    while first < stop and _BULLET.match(document.word(first)):
        first += 1
    return document.exact_span(*document.characters(first, stop)) if first < stop else None


def _counts_up(numbers: list[int]) -> bool:
    """Return whether the items' numbers begin 1, 2, 3 and go on so. Later, they may start again or be missing."""
    if len(numbers) < 2 or numbers[: len(_COUNTING_START)] != _COUNTING_START[: len(numbers)]:
        return False
    return all(later in (1, earlier + 1, _NO_NUMBER) for earlier, later in pairwise(numbers))


def _without_numbers(document: Document, spans: list[Span]) -> list[Span]:
    """Return the items without their leading numbers, if these count up.

    A number before a small letter is an amount and stays, as in 1 egg, 2 pears, 3 figs.
    """
    matches = [_ITEM_NUMBER.match(document.text, *document.characters(*span)) for span in spans]
    numbers = [int(match[1]) if match and not document.text[match.end()].islower() else _NO_NUMBER for match in matches]
    if not _counts_up(numbers):
        return spans
    trimmed = []
    for match, number, (first, stop) in zip(matches, numbers, spans, strict=True):
        if match and number > 0:
            first, _ = document.span_of(match.end(), match.end() + 1)
        trimmed.append((first, stop))
    return trimmed


def _elements_by_kind(document: Document, first: int, stop: int) -> Iterator[_Elements]:
    """Return the section's elements that are whole lines, grouped by their tag, first class and parent's tag.

    `li`, `p` and `tr` are also grouped by their tag alone. An element inside another of its group is left out.
    """
    groups: dict[tuple[str, ...], _Elements] = defaultdict(lambda: _Elements([], []))
    first_node = document.leaf[first]
    while first_node and document.span_of_node(document.parent[first_node])[0] >= first:
        first_node = document.parent[first_node]
    for node in range(first_node, document.leaf[stop - 1]):
        if not document.tag[node] or (name := document.name(node)) in _HEADINGS:  # tag 0 is a text node
            continue
        node_first, node_stop = span = document.span_of_node(node)
        if first <= node_first < node_stop <= stop and min(document.cut[node_first], document.cut[node_stop]) >= LINE:
            first_class = re.sub(r"[0-9]|\s.*", "", document.page.attributes(node).get("class", "").strip())
            kinds: list[tuple[str, ...]] = [(name, first_class, document.name(document.parent[node]))]
            if name in ("li", "p", "tr"):
                kinds.append((name,))
            for kind in kinds:
                group = groups[kind]
                previous_stop = group.spans[-1][1] if group.spans else 0
                if previous_stop <= node_first:
                    group.nodes.append(node)
                    group.spans.append(span)
    return iter(groups.values())


def _features_of(document: Document, nodes: Sequence[int], spans: Sequence[Span], section: Span) -> dict[str, float]:
    """Return how fully each kind of built-in evidence for lists applies to these items."""

    def share_holding(*names: str) -> float:
        tags = {document.tag_numbers[name] for name in names}
        return sum(not tags.isdisjoint(document.tag[node + 1 : document.last[node] + 1]) for node in nodes) / len(nodes)

    name = document.name(nodes[0]) if nodes else ""
    section_first, section_stop = section
    list_first, _ = spans[0]
    return {
        built_in.ITEMS: name in ("li", "tr"),
        built_in.PARAGRAPHS: name == "p",
        built_in.LONE: len(spans) == 1,
        built_in.LONG: min(len(spans) / _MANY_ITEMS, 1),
        built_in.FILLS: sum(stop - first + 1 for first, stop in spans) / (section_stop - section_first + 1),
        built_in.OPENS: max(1 - (list_first - section_first) / _OPENING_TOKENS, 0),
        built_in.SCRAPS: sum(stop - first <= _LONGEST_SCRAP for first, stop in spans) / len(spans),
        built_in.LINKS: sum(document.name(document.holder(*span)) in ("a", "button") for span in spans) / len(spans),
        built_in.HOLDS_LISTS: share_holding("li", "tr") if nodes else 0,
        built_in.HOLDS_HEADINGS: share_holding(*_HEADINGS) if nodes else 0,
    }


def _after_closing_signs(document: Document, stop: int) -> int:
    """Return a section's stop with the signs that were trimmed from it, or its last item would not fit inside it."""
    line_end = document.cut_after(stop - 1, LINE)
    return line_end if all(document.flags[token] & SEPARATOR for token in range(stop, line_end)) else stop


def blocks_in(document: Document, sections: Sequence[Span]) -> Iterator[Blocks]:
    """Yield a candidate list for each kind of element in each section, and one for the section's lines."""
    short_sections = [(first, stop) for first, stop in dict.fromkeys(sections) if stop - first <= _LONGEST_SECTION]
    for first, stop in short_sections[:_MOST_SECTIONS]:
        section = first, _after_closing_signs(document, stop)
        lines = _Elements([], document.pieces(LINE, *section, keeps_signs=True))
        for group in (*_elements_by_kind(document, *section), lines):
            if spans := [item for span in group.spans if (item := _without_bullet(document, *span))]:
                yield Blocks(_without_numbers(document, spans), _features_of(document, group.nodes, spans, section))


def joined(spans: Sequence[Span]) -> list[Span]:
    """Return the spans, which come in the page's order, with any that overlap or nearly touch joined into one."""
    sections = list(spans[:1])
    for first, stop in spans[1:]:
        previous_first, previous_stop = sections[-1]
        if first <= previous_stop + _SECTION_GAP:
            sections[-1] = previous_first, max(stop, previous_stop)
        else:
            sections.append((first, stop))
    return sections
