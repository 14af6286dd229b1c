"""Suggests where the pages of a template have a list, each time with its first few records as examples for the learner.

A slot is the nodes that have one signature, such as all titles of a list. A list shows itself as a slot that recurs on
a page, whose nodes are its anchors. Slots that take turns with the anchors, such as the prices, are its partners.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.structure import template_texts
from fastwrap.induction.discover.column_finder import signatures_in
from fastwrap.induction.sample_pages import Match, ParentInstance, SamplePage

_LEAST_RECORDS = 3  # on some page
_MOST_SLOTS, _MOST_PARTNERS = 40, 4
_EXAMPLE_RECORDS = 3
_ENOUGH_RECORDS = 30  # a page with more is no better as the example
_LEAST_TURNS = 0.7  # the share of the anchors that a partner must take turns with
_LINE_WITH_GAP = re.compile(r"(?m)^ *(\S+).*  .*?(\S+) *$")

# The promise of a suggestion only decides which few are tried. `main_list` then scores those.
_LONGEST_COUNTED = 200  # characters of a value
_FOR_BOILERPLATE, _FOR_NO_PARTNER, _FOR_A_LINE = 0.05, 1 / 3, 2.0  # factors
_MOST_COUNTED_PARTNERS = 3

Slot = dict[int, list[int]]  # its nodes on each page


class Suggestion(NamedTuple):
    promise: float
    page: int
    records: list[list[Match | None]]  # the first few there; each has its anchor, and then a value of each partner
    anchors: list[int]  # the node of each of those records' anchors
    variety: float = 1.0  # the share of all anchors' texts that are distinct


def _share_of_turns(anchors: Sequence[int], others: Sequence[int]) -> float:
    """Return the share of the gaps between anchors that hold exactly one of the other nodes."""
    counts = Counter(bisect_left(anchors, node) for node in others)
    return sum(count == 1 for count in counts.values()) / max(len(anchors), len(others))


def _is_nested_with(sample: SamplePage, node: int, others: Sequence[int]) -> bool:
    return any(node <= other <= sample.last[node] or other <= node <= sample.last[other] for other in others[:5])


def _partner_in_record(
    sample: SamplePage, anchors: Sequence[int], number: int, partners: Sequence[int]
) -> Match | None:
    """Return the partner that belongs to the record of the anchor with that number, if one does."""
    anchor, following = anchors[number], bisect_left(partners, anchors[number])
    near = [partners[number]] if len(partners) == len(anchors) else partners[max(following - 1, 0) : following + 1]
    # Nodes are numbered in document order, so the common ancestor with the highest number is the innermost.
    nearest = max(near, key=lambda partner: sample.common_ancestor(partner, anchor))
    neighbour = anchors[number + 1] if number + 1 < len(anchors) else anchors[number - 1]
    is_nearer = sample.common_ancestor(nearest, anchor) > sample.common_ancestor(anchor, neighbour)
    return sample.match_at(nearest) if len(near) == 1 or is_nearer else None


class ListFinder:
    def __init__(self, samples: Sequence[SamplePage]):
        self._samples = samples
        self._template = template_texts([sample.leaf_texts for sample in samples])

    def _recurring_slots(self) -> list[Slot]:
        slots: dict[object, Slot] = defaultdict(lambda: defaultdict(list))
        for page, sample in enumerate(self._samples):
            for node, signature in signatures_in(ParentInstance(sample, sample.whole)).items():
                if sample.names[node]:
                    has_parts = sample.last[node] > node + 1 and sample.end[node] > sample.start[node]
                    if has_parts and sample.attributes[node].get("class"):
                        slots[signature][page].append(node)
                elif any(map(str.isalnum, sample.text_of(node)[:20])):
                    slots[signature][page].append(node)
                    if node > sample.parent[node] + 1:  # among siblings, a leaf is also known by the tag before it
                        slots[signature, sample.names[sample.element_of(node - 1)]][page].append(node)
        return [slot for slot in slots.values() if max(map(len, slot.values())) >= _LEAST_RECORDS]

    def _texts(self, slot: Slot) -> list[str]:
        return [self._samples[page].text_of(node) for page, nodes in slot.items() for node in nodes]

    def _amount_of_data(self, slot: Slot) -> float:
        amount = sum(sqrt(min(len(text), _LONGEST_COUNTED)) for text in sorted(set(self._texts(slot)) - self._template))
        page, nodes = next(iter(slot.items()))
        if self._samples[page].is_boilerplate[nodes[0]]:
            amount *= _FOR_BOILERPLATE
        return amount * len(slot) / len(self._samples)

    def _from_slot(self, slot: Slot, amount: float, others: Sequence[tuple[float, Slot]]) -> Suggestion:
        page = max(slot, key=lambda page: min(len(slot[page]), _ENOUGH_RECORDS))
        sample, anchors, partners = self._samples[page], slot[page], []
        for other_amount, other in others:
            turns = 0 if other is slot else _share_of_turns(anchors, other.get(page, ()))
            if turns >= _LEAST_TURNS and not _is_nested_with(sample, anchors[0], other[page]):
                partners.append(other[page])
                amount += turns * other_amount
        promise = amount * (sqrt(1 + min(len(partners), _MOST_COUNTED_PARTNERS)) if partners else _FOR_NO_PARTNER)

        # The first anchors may be a header, whose texts are the template's.
        first = next((number for number, node in enumerate(anchors) if sample.text_of(node) not in self._template), 0)
        numbers, records = range(first, min(first + _EXAMPLE_RECORDS, len(anchors))), []
        for number in numbers:
            values = (_partner_in_record(sample, anchors, number, nodes) for nodes in partners[:_MOST_PARTNERS])
            records.append([sample.match_at(anchors[number]), *values])
        texts = self._texts(slot)
        return Suggestion(promise, page, records, [anchors[number] for number in numbers], len(set(texts)) / len(texts))

    def _from_preformatted_lines(self) -> Iterator[Suggestion]:
        """Suggest the lines of a `pre` on the first page that have a figure and a wide gap, by their outer words."""
        sample = self._samples[0]
        for node in (node for node, name in enumerate(sample.names) if name == "pre"):
            lines = [line for line in _LINE_WITH_GAP.finditer(sample.text_of(node)) if any(map(str.isdigit, line[0]))]
            if len(lines) < _LEAST_RECORDS:
                continue
            records, offset = list[list[Match | None]](), sample.start[node]
            for line in lines[:_EXAMPLE_RECORDS]:
                ends = ((offset + line.start(group), offset + line.end(group), line[group]) for group in (1, 2))
                records.append([Match(SpanKind.TEXT, node, node, *word) for word in ends])
            promise = _FOR_A_LINE * len(self._samples) * sum(sqrt(len(line[0])) for line in lines)
            yield Suggestion(promise, 0, records, [node] * len(records))

    def suggestions(self) -> list[Suggestion]:
        """Return the most promising first. One list comes several times, once for each of its slots."""
        suggestions = list(self._from_preformatted_lines())
        read_by_line = [suggestion.anchors[0] for suggestion in suggestions]
        slots = [
            (self._amount_of_data(slot), slot)
            for slot in self._recurring_slots()
            if not any(0 in slot and pre < slot[0][0] <= self._samples[0].last[pre] for pre in read_by_line)
        ]
        largest = sorted(slots, key=lambda pair: pair[0], reverse=True)[:_MOST_SLOTS]
        suggestions += [self._from_slot(slot, amount, largest) for amount, slot in largest if amount]
        return sorted(suggestions, key=lambda suggestion: suggestion.promise, reverse=True)
