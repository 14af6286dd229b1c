"""Finds the lists of a template's pages: slots that recur on a page, and take turns."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.induction.discover.columns import paths_in
from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.sample_pages import Match, SamplePage

_LEAST_RECORDS = 3  # on some page
_MOST_SLOTS = 40
_SHOWN = 3
_LONGEST_COUNTED = 200  # characters of a value


class Listing(NamedTuple):
    worth: float
    page: int
    records: list[dict[str, Match]]  # the first few there
    variety: float = 1.0  # the share of their texts that no other record has


_Slot = dict[int, list[int]]  # its nodes on each page


def _turns(anchors: Sequence[int], others: Sequence[int]) -> float:
    """The share of the anchors that have just one of the others before the next."""
    counts = Counter(bisect_left(anchors, each) for each in others)
    return sum(count == 1 for count in counts.values()) / max(len(anchors), len(others))


def _are_apart(sample: SamplePage, node: int, others: Sequence[int]) -> bool:
    return not any(node <= each <= sample.last[node] or each <= node <= sample.last[each] for each in others[:5])


class ListFinder:
    def __init__(self, samples: Sequence[SamplePage]):
        self._samples = samples
        counts = Counter(text for sample in samples for text in sample.lines)
        self._constant = {text for text, count in counts.items() if count >= max(2, 0.8 * len(samples))}

    def _slots(self, lined: Sequence[tuple[int, int]]) -> list[_Slot]:
        """Apart from those in the ranges of the first page's nodes that are read by the line."""
        slots: dict[object, _Slot] = defaultdict(lambda: defaultdict(list))
        for page, sample in enumerate(self._samples):
            for node, path in paths_in(ParentInstance(sample, sample.whole)).items():
                if not sample.names[node] and any(map(str.isalnum, sample.text_of(node)[:20])):
                    slots[path][page].append(node)
                    if node > sample.parent[node] + 1:  # in a run of siblings, by what it follows
                        slots[path, sample.names[node - 1] or sample.names[sample.parent[node - 1]]][page].append(node)
                elif (
                    sample.last[node] > node + 1
                    and sample.attributes[node].get("class")
                    and sample.end[node] > sample.start[node]
                ):
                    slots[path][page].append(node)
        often = (slot for slot in slots.values() if max(map(len, slot.values())) >= _LEAST_RECORDS)
        return [
            slot for slot in often if not any(first < it <= last for first, last in lined for it in slot.get(0, [])[:1])
        ]

    def _worth(self, slot: _Slot) -> float:
        """By how much text it has that is its own page's."""
        texts = {self._samples[page].text_of(leaf) for page, leaves in slot.items() for leaf in leaves} - self._constant
        page, leaves = next(iter(slot.items()))
        worth = sum(sqrt(min(len(text), _LONGEST_COUNTED)) for text in texts) * len(slot) / len(self._samples)
        return worth * (0.05 if self._samples[page].is_boilerplate[leaves[0]] else 1)

    def _first_records(self, page: int, anchors: list[int], partners: Sequence[list[int]]) -> list[dict[str, Match]]:
        sample, records = self._samples[page], []
        start = next((index for index, leaf in enumerate(anchors) if sample.text_of(leaf) not in self._constant), 0)
        for number, anchor in [*enumerate(anchors)][start : start + _SHOWN]:
            record = {"0": sample.found_at(anchor)}
            for name, leaves in enumerate(partners, 1):
                at = bisect_left(leaves, anchor)
                near = leaves[number : number + 1] if len(leaves) == len(anchors) else leaves[max(at - 1, 0) : at + 1]
                tops = [sample.common_ancestor(each, anchor) for each in near]
                neighbour = anchors[number + 1 if number + 1 < len(anchors) else number - 1]
                if len(near) == 1 or max(tops) > sample.common_ancestor(anchor, neighbour):
                    record[str(name)] = sample.found_at(near[tops.index(max(tops))])
            records.append(record)
        return records

    def _lines(self) -> Iterator[Listing]:
        for page, sample in enumerate(self._samples[:1]):
            for node in (node for node, name in enumerate(sample.names) if name == "pre"):
                start, lines = sample.start[node], []
                for line in re.finditer(r"(?m)^ *(\S+).*  .*?(\S+) *$", sample.text_of(node)):
                    ends = {
                        str(index): Match(
                            SpanKind.TEXT, node, node, start + line.start(it), start + line.end(it), line[it]
                        )
                        for index, it in enumerate((1, 2))
                    }
                    if any(map(str.isdigit, line[0])):
                        lines.append((len(line[0]), ends))
                if len(lines) >= _LEAST_RECORDS:
                    worth = len(self._samples) * sum(2 * sqrt(length) for length, _ in lines)
                    yield Listing(worth, page, [ends for _, ends in lines[:_SHOWN]])

    def listings(self) -> list[Listing]:
        """The best first. One list comes several times, by each of its slots."""
        found = [*self._lines()]
        lined = [(node := listing.records[0]["0"].first, self._samples[0].last[node]) for listing in found]
        slots = ((self._worth(slot), slot) for slot in self._slots(lined))
        ranked = sorted(slots, key=lambda pair: -pair[0])[:_MOST_SLOTS]
        for worth, slot in ranked:
            page = max(slot, key=lambda page: min(len(slot[page]), 30))
            turns = (
                (_turns(slot[page], other.get(page, ())), own, other) for own, other in ranked if other is not slot
            )
            partners = [
                (share * own, other[page])
                for share, own, other in turns
                if share >= 0.7 and _are_apart(self._samples[page], slot[page][0], other[page])
            ]
            if worth:
                total = worth + sum(own for own, _ in partners) if partners else worth / 3
                texts = [self._samples[at].text_of(leaf) for at, leaves in slot.items() for leaf in leaves]
                records = self._first_records(page, slot[page], [leaves for _, leaves in partners[:4]])
                found.append(
                    Listing(total * sqrt(1 + min(len(partners), 3)), page, records, len({*texts}) / len(texts))
                )
        return sorted(found, key=lambda listing: -listing.worth)
