"""Finds the cards of a listing that has no schema.org items, such as the tiles in a shop's grid of products.

A card is an element that holds a link and a value of one attribute, such as a price, and has a sibling that holds the
same with another link. Of several such elements around a value, the innermost is the card. A span is a first token and
a stop, which is the token after the last.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from fastwrap._core import Instance
from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.elog.builder.field import Field
from fastwrap.engine.building import build
from fastwrap.infer.document import Document
from fastwrap.infer.statements import Stated
from fastwrap.model.description import Entity
from fastwrap.model.sources import source_field
from fastwrap.model.tokens import EDGE, Span

_LEAST_CARDS = 3  # of a listing
_COMMON_SHARE = 0.25  # of the cards; a text that more of them have belongs to the template
_MOST_LEVELS = 10  # of elements between a value and its card
_LONGEST_CARD = 250  # tokens
_MOST_OTHER_TOKENS = 4  # in the text around a value, as in "from $5 each"; with more, the value is part of a sentence


class Card(NamedTuple):
    node: int
    span: Span
    value: Candidate  # the likeliest that it holds


def _first_link_in(document: Document, tags: list[int], element: int) -> str:
    """Return the target of the first link in an element, itself included, that leads to another page, or ""."""
    link_tag, node = document.tag_numbers["a"], element - 1
    with suppress(ValueError):  # there is no further link
        while True:
            node = tags.index(link_tag, node + 1, document.last[element] + 1)
            target = document.page.attributes(node).get("href", "").partition("#")[0]
            if target and not target.startswith("javascript:"):
                return target
    return ""


def _elements_around(document: Document, value: Candidate) -> Iterator[int]:
    """Yield the elements around a value that are small enough for a card, from the inside out."""
    node = document.holder(*value.span)
    for _ in range(_MOST_LEVELS):
        first, stop = document.span_of_node(node)
        if node <= 0 or stop - first > _LONGEST_CARD:
            return
        yield node
        node = document.parent[node]


def _stands_alone(document: Document, value: Candidate) -> bool:
    first, stop = document.cut_before(value.start, EDGE), document.cut_after(value.stop - 1, EDGE)
    return (stop - first) - (value.stop - value.start) <= _MOST_OTHER_TOKENS


def _repeated(document: Document, elements: set[int]) -> set[int]:
    """Return the elements that have a link, and a sibling among the `elements` with the same tag and another link."""
    tags = document.tag.tolist()
    siblings: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)  # by their parent and tag, with their targets
    for node in elements:
        if target := _first_link_in(document, tags, node):
            siblings[document.parent[node], document.tag[node]][node] = target
    return {node for targets in siblings.values() if len(set(targets.values())) > 1 for node in targets}


def cards_around(document: Document, values: Sequence[Candidate]) -> list[Card]:
    """Return the cards that hold these values, which come best first.

    The cards are in the page's order. There are none if they are too few.
    """
    values = [value for value in values if _stands_alone(document, value)]
    if len(values) < _LEAST_CARDS:
        return []
    elements_by_value = [[*_elements_around(document, value)] for value in values]
    repeated = _repeated(document, set().union(*elements_by_value))
    best_values: dict[int, Candidate] = {}
    for value, elements in zip(values, elements_by_value, strict=True):
        if (node := next((node for node in elements if node in repeated), None)) is not None:
            best_values.setdefault(node, value)
    cards: list[Card] = []
    for node in sorted(best_values):
        if cards and node <= document.last[cards[-1].node]:
            cards.pop()  # it is a row of cards, with some value of its own
        cards.append(Card(node, document.span_of_node(node), best_values[node]))
    return cards if len(cards) >= _LEAST_CARDS else []


def _texts_by_card(document: Document, cards: Sequence[Card], matches: Sequence[Instance]) -> dict[int, str]:
    """Return the first match in each card, by the card's index.

    A text that many cards have, such as "Quick view", is passed over. So is an element around the card's value, such as
    a link that holds the whole card.
    """
    nodes = [card.node for card in cards]
    texts: dict[int, list[str]] = defaultdict(list)
    for match in matches:
        node = match.nodes[0] if match.nodes else 0
        position = bisect_right(nodes, node) - 1
        if position < 0 or node > document.last[nodes[position]] or not match.text.strip():
            continue
        holds_value = match.kind == "node" and document.leaf[cards[position].value.start] in match.nodes
        if not holds_value and not match.text.startswith("data:"):
            texts[position].append(match.text)
    counts = Counter(text for of_card in texts.values() for text in set(of_card))
    most_cards = max(_LEAST_CARDS - 1, _COMMON_SHARE * len(cards))
    distinct = {
        position: [text for text in of_card if counts[text] <= most_cards] for position, of_card in texts.items()
    }
    return {position: of_card[0] for position, of_card in distinct.items() if of_card}


class CardReader:
    """Reads what the `card` evidence of an entity finds in each card."""

    def __init__(self, entity: Entity, limits: Limits):
        self._attribute_count = len(entity.attributes)
        # For each field of the wrapper: the attribute's index and the evidence's number.
        self._sources: dict[str, tuple[int, int]] = {}
        fields: dict[str, Field] = {}
        for index, attribute in enumerate(entity.attributes):
            for number, evidence in enumerate(attribute.evidence):
                for selector in evidence.match if evidence.kind == "card" else ():
                    field_name = f"c{len(fields)}"
                    self._sources[field_name], fields[field_name] = (index, number), source_field("at", (selector,))
        self._wrapper = build(fields, limits=limits) if fields else None

    def stated_in(self, document: Document, cards: Sequence[Card]) -> list[Stated]:
        """Return for each card the text of each piece of evidence. Of its selectors, the first with a text counts."""
        stated: list[Stated] = [[{} for _ in range(self._attribute_count)] for _ in cards]
        if not self._wrapper:
            return stated
        instances = self._wrapper.instances(document.page)
        for field_name, (index, number) in self._sources.items():
            if not all(number in of_card[index] for of_card in stated):
                for position, text in _texts_by_card(document, cards, instances[field_name]).items():
                    stated[position][index].setdefault(number, [text])
        return stated
