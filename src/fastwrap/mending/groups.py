"""What a field's values might be on a page: nodes that are built alike, their attributes, and what the page states."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.learning.descriptions import plain_class
from fastwrap.learning.sample_pages import Found, SamplePage
from fastwrap.learning.wanted import as_string
from fastwrap.mending.views import PageView, Values

_LONGEST_VALUE = 20_000  # characters
_MOST_SINGLES = 3000
_ATTRIBUTES = ("href", "src", "data-src", "datetime", "content", "value")
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+(?:and|und|et|y|&)\s+")


def _keys(sheet: SamplePage) -> Iterator[tuple[int, list[Hashable]]]:
    """For each node, the ways in which another may be like it: from anywhere on the page to its siblings."""
    kinds, boxes, paths = [("", "")] * len(sheet.names), [0] * len(sheet.names), [0] * len(sheet.names)
    places, counts = [0] * len(sheet.names), Counter[tuple[int, str]]()
    for node, name in enumerate(sheet.names[1:], 1):
        parent = sheet.parent[node]
        kind = kinds[node] = name, plain_class(sheet, node)
        box = boxes[node] = parent if kinds[parent][1] else boxes[parent]
        counts[parent, name] += 1
        places[node] = counts[parent, name]
        path = paths[node] = hash((paths[parent], name, places[node] if name in ("td", "th") else 0))
        keys: list[Hashable] = [(kind, kinds[parent], kinds[box]), (parent, name), (path, kind), (box, name, "in")]
        keys += [(path, kind, places[node]), (name, sheet.parent[parent] if parent else 0, kinds[parent][0], "below")]
        yield node, [*keys, kind] if kind[1] else keys


def _outermost(sheet: SamplePage, nodes: Iterable[int]) -> tuple[int, ...]:
    kept, reached = [], -1
    for node in nodes:
        if node > reached:
            kept.append(node)
            reached = sheet.last[node]
    return tuple(kept)


class Groups:
    def __init__(self, view: PageView):
        self.view, self._sheet = view, view.sheet
        alike: dict[Hashable, list[int]] = defaultdict(list)
        for node, keys in _keys(self._sheet):
            is_all_of_parent = (
                not self._sheet.names[node]
                and self._sheet.last[self._sheet.parent[node]] == node == self._sheet.parent[node] + 1
            )
            for key in () if is_all_of_parent else keys:
                alike[key].append(node)
        self._alike = [*dict.fromkeys(_outermost(self._sheet, nodes) for nodes in alike.values())]
        self._found = cache(self._found_at)
        self.values = cache(self._values)

    def _found_at(self, node: int, attribute: str | None) -> Found | None:
        sheet = self._sheet
        if attribute is None:
            return sheet.found_at(node) if 0 < sheet.end[node] - sheet.start[node] <= _LONGEST_VALUE else None
        text = sheet.attributes[node].get(attribute, "").strip()
        return Found(SpanKind.STRING, node, node, None, None, text) if 0 < len(text) <= _LONGEST_VALUE else None

    def _of_nodes(self, *, is_many: bool) -> Iterator[Sequence[Found]]:
        groups = self._alike if is_many else [(node,) for node in sorted({it for own in self._alike for it in own})]
        for nodes in groups:
            written = self._sheet.attributes[nodes[0]]
            for attribute in (None, *(each for each in _ATTRIBUTES if each in written)):
                yield [*filter(None, (self._found(node, attribute) for node in nodes))]

    def _stated(self, *, is_many: bool) -> Iterator[Sequence[Found]]:
        for texts in self.view.said.values():
            yield [*map(as_string, texts if is_many else texts[:1])]
            if is_many and len(texts) == 1 and len(texts[0]) < 200:
                yield [*map(as_string, filter(None, _LIST_SEPARATOR.split(texts[0])))]

    def _values(self, *, is_many: bool) -> list[Values]:
        """Each list of texts once, as nodes if any have it. Of several places, the likeness chooses."""
        places: dict[tuple[str, ...], list[Sequence[Found]]] = {}
        for found in filter(None, (*self._of_nodes(is_many=is_many), *self._stated(is_many=is_many))):
            own = places.setdefault(tuple(without_spaces(each.text) for each in found), [])
            own += [found] * (not own or (len(own) < 3 and found[0].first > 0))
        return [Values(self.view, found) for own in places.values() for found in own]
