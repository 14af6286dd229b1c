"""Lists what could be a field's values on a page: groups of like nodes, their attributes, and the page's metadata."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache

from fastwrap.analysis.structure import step_of
from fastwrap.analysis.text import without_spaces
from fastwrap.induction.sample_pages import Match, SamplePage, as_string
from fastwrap.repairing.page_views import FieldValues, PageView

_LONGEST_VALUE, _LONGEST_LIST_IN_ONE_TEXT = 20_000, 200  # characters
_MOST_PLACES = 3  # that have the same texts
_VALUE_ATTRIBUTES = ("href", "src", "data-src", "datetime", "content", "value")
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+(?:and|und|et|y|&)\s+")


def _groups_of_like_nodes(sample: SamplePage) -> Iterable[list[int]]:
    """Group the nodes in several ways, since a list's items may be spread over the page or stand under one parent."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    steps = [step_of(sample, node) for node in range(len(sample.names))]
    box = [0] * len(steps)  # for each node, the nearest ancestor that has a class
    positions = Counter[tuple[int, str]]()
    for node, step in enumerate(steps[1:], 1):
        parent, signature = sample.parent[node], sample.signatures[node]
        box[node] = parent if steps[parent].class_name else box[parent]
        positions[parent, step.name] += 1
        if not step.name and sample.last[parent] == node == parent + 1:
            continue  # its element stands for it
        for key in (
            ("signature", signature),
            ("position", signature, positions[parent, step.name]),
            ("surroundings", step, steps[parent], steps[box[node]]),
            ("siblings", step.name, parent),
            ("cousins", step.name, steps[parent].name, sample.parent[parent]),
            ("in a box", step.name, box[node]),
        ):
            groups[key].append(node)
        if class_name := sample.meaningful_class(node):
            groups["class", step.name, class_name].append(node)
    return groups.values()


def _outermost(sample: SamplePage, nodes: Iterable[int]) -> tuple[int, ...]:
    kept, covered_to = [], -1
    for node in nodes:
        if node > covered_to:
            kept.append(node)
            covered_to = sample.last[node]
    return tuple(kept)


class Candidates:
    """Call `values(is_many=...)` for the candidates of a field that has several values on a page, or has one."""

    def __init__(self, view: PageView):
        self.view, self._sample = view, view.sample
        self._groups = list(
            dict.fromkeys(_outermost(view.sample, nodes) for nodes in _groups_of_like_nodes(view.sample))
        )
        self._value_at = cache(self._value_of)
        self.values = cache(self._values)

    def _value_of(self, node: int, attribute: str | None) -> Match | None:
        sample = self._sample
        if attribute is None:
            return sample.match_at(node) if 0 < sample.end[node] - sample.start[node] <= _LONGEST_VALUE else None
        text = sample.attributes[node].get(attribute, "").strip()
        return as_string(text, node) if 0 < len(text) <= _LONGEST_VALUE else None

    def _of_nodes(self, *, is_many: bool) -> Iterator[Sequence[Match]]:
        groups = self._groups if is_many else [(node,) for node in sorted(set[int]().union(*self._groups))]
        for nodes in groups:
            attributes = [name for name in _VALUE_ATTRIBUTES if name in self._sample.attributes[nodes[0]]]
            for attribute in (None, *attributes):
                yield list(filter(None, (self._value_at(node, attribute) for node in nodes)))

    def _of_metadata(self, *, is_many: bool) -> Iterator[Sequence[Match]]:
        for texts in self.view.metadata.values():
            yield list(map(as_string, texts if is_many else texts[:1]))
            if is_many and len(texts) == 1 and len(texts[0]) < _LONGEST_LIST_IN_ONE_TEXT:
                yield [as_string(text) for text in _LIST_SEPARATOR.split(texts[0]) if text]

    def _values(self, *, is_many: bool) -> list[FieldValues]:
        """Of candidates with the same texts, keep the first few nodes. Keep metadata only if no node has its texts."""
        places: dict[tuple[str, ...], list[Sequence[Match]]] = defaultdict(list)
        for matches in filter(None, (*self._of_nodes(is_many=is_many), *self._of_metadata(is_many=is_many))):
            with_same_texts = places[tuple(without_spaces(match.text) for match in matches)]
            if not with_same_texts or (len(with_same_texts) < _MOST_PLACES and matches[0].first > 0):
                with_same_texts.append(matches)
        return [FieldValues(self.view, matches) for with_same_texts in places.values() for matches in with_same_texts]
