"""What a field's values might be on a page: nodes that are built alike, their attributes, and what the page states."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.selectors import plain_class
from fastwrap.induction.wanted_values import as_string
from fastwrap.repairing.views import PageView, Values

_LONGEST_VALUE = 20_000  # characters
_MOST_SINGLES = 3000
_ATTRIBUTES = ("href", "src", "data-src", "datetime", "content", "value")
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+(?:and|und|et|y|&)\s+")


def _keys(sample: SamplePage) -> Iterator[tuple[int, list[Hashable]]]:
    """For each node, the ways in which another may be like it: from anywhere on the page to its siblings."""
    kinds, boxes, paths = [("", "")] * len(sample.names), [0] * len(sample.names), [0] * len(sample.names)
    places, counts = [0] * len(sample.names), Counter[tuple[int, str]]()
    for node, name in enumerate(sample.names[1:], 1):
        parent = sample.parent[node]
        kind = kinds[node] = name, plain_class(sample, node)
        box = boxes[node] = parent if kinds[parent][1] else boxes[parent]
        counts[parent, name] += 1
        places[node] = counts[parent, name]
        path = paths[node] = hash((paths[parent], name, places[node] if name in ("td", "th") else 0))
        keys: list[Hashable] = [(kind, kinds[parent], kinds[box]), (parent, name), (path, kind), (box, name, "in")]
        keys += [(path, kind, places[node]), (name, sample.parent[parent] if parent else 0, kinds[parent][0], "below")]
        yield node, [*keys, kind] if kind[1] else keys


def _outermost(sample: SamplePage, nodes: Iterable[int]) -> tuple[int, ...]:
    kept, reached = [], -1
    for node in nodes:
        if node > reached:
            kept.append(node)
            reached = sample.last[node]
    return tuple(kept)


class Groups:
    def __init__(self, view: PageView):
        self.view, self._sample = view, view.sample
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for node, keys in _keys(self._sample):
            is_all_of_parent = (
                not self._sample.names[node]
                and self._sample.last[self._sample.parent[node]] == node == self._sample.parent[node] + 1
            )
            for key in () if is_all_of_parent else keys:
                alike[key].append(node)
        self._alike = [*dict.fromkeys(_outermost(self._sample, nodes) for nodes in alike.values())]
        self._found = cache(self._found_at)
        self.values = cache(self._values)

    def _found_at(self, node: int, attribute: str | None) -> Match | None:
        sample = self._sample
        if attribute is None:
            return sample.found_at(node) if 0 < sample.end[node] - sample.start[node] <= _LONGEST_VALUE else None
        text = sample.attributes[node].get(attribute, "").strip()
        return Match(SpanKind.STRING, node, node, None, None, text) if 0 < len(text) <= _LONGEST_VALUE else None

    def _of_nodes(self, *, is_many: bool) -> Iterator[Sequence[Match]]:
        groups = self._alike if is_many else [(node,) for node in sorted({it for own in self._alike for it in own})]
        for nodes in groups:
            written = self._sample.attributes[nodes[0]]
            for attribute in (None, *(attribute for attribute in _ATTRIBUTES if attribute in written)):
                yield [*filter(None, (self._found(node, attribute) for node in nodes))]

    def _stated(self, *, is_many: bool) -> Iterator[Sequence[Match]]:
        for texts in self.view.said.values():
            yield [*map(as_string, texts if is_many else texts[:1])]
            if is_many and len(texts) == 1 and len(texts[0]) < 200:
                yield [*map(as_string, filter(None, _LIST_SEPARATOR.split(texts[0])))]

    def _values(self, *, is_many: bool) -> list[Values]:
        """Each list of texts once, as nodes if any have it. Of several places, the likeness chooses."""
        places: dict[tuple[str, ...], list[Sequence[Match]]] = {}
        for found in filter(None, (*self._of_nodes(is_many=is_many), *self._stated(is_many=is_many))):
            own = places.setdefault(tuple(without_spaces(match.text) for match in found), [])
            if not own or (len(own) < 3 and found[0].first > 0):
                own.append(found)
        return [Values(self.view, found) for place in places.values() for found in place]
