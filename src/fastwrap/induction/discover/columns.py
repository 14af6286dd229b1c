"""What varies among the pages of a template, or among the records of a list: values that stand in the same slot."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from statistics import fmean
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.selectors import GENERATED_COST, name_cost, plain_class

_LONGEST_LABEL = 40
_LONGEST_COMPOSITE = 80
_LEAST_PROSE = 60
_MOST_NODES = 20_000  # of a parent instance
_LEAST_SUPPORT, _LEAST_SUPPORT_WITH_A_LABEL = 0.5, 0.3
_LINKS = {"a": "href", "img": "src"}
_INLINE = frozenset("a abbr b bdi br code em font i small span strong sub sup time u".split())
_PASSING = re.compile(r"(?i)\d|odd|even|alt|first|last|active|selected|current|online|offline|^(?:is|has)[-_]")
_LEAST_FOR_PARTS, _LONGEST_CUT = 6, 200
_TOKEN = re.compile(r"\w+(?:[-.,:/'@]\w+)*|[^\w\s$€£¥₹%.]")
_WORDY = re.compile(r"[^\W_]")
_CELL_OF_A_LINE = re.compile(r"\S+(?: \S+)*")


class Column(NamedTuple):
    values: dict[int, list[Match]]  # by parent instance
    label: str = ""
    attribute: str = ""
    is_list: bool = False
    is_part: bool = False  # of a longer text
    peers: int = 1  # how many a parent instance has in that slot

    @property
    def texts(self) -> list[str]:
        return [match.text for own in self.values.values() for match in own]


@lru_cache(8192)
def _steady_class(classes: str) -> str:
    """The first that the next record or page will have too."""
    steady = (word for word in classes.split() if name_cost(word, 0, "") < GENERATED_COST and not _PASSING.search(word))
    return next(steady, "")


def paths_in(parent_instance: ParentInstance) -> dict[int, int]:
    """For each node, a hash of the steps down to it from the third element above it that has a class.

    A step is a name, a class and a cell's column. So a reply has the same paths however deep it lies.
    """
    (sample, scope), columns = parent_instance, Counter[int]()
    since: dict[int, tuple[int, int, int]] = {}  # the last, the second last and the third last with a class
    for node in range(scope.first + (scope.kind == SpanKind.NODE), min(scope.last, scope.first + _MOST_NODES) + 1):
        if sample.holds(scope, node):
            name, parent = sample.names[node], sample.parent[node]
            columns[parent] += name in ("td", "th")
            look = _steady_class(sample.attributes[node].get("class", "")) if name not in ("tr", "body", "li") else ""
            step, (near, middle, far) = (
                (name, look, columns[parent] * (name in ("td", "th"))),
                since.get(parent, (0, 0, 0)),
            )
            near, middle, far = (0, near, middle) if look else (near, middle, far)
            since[node] = hash((near, step)), hash((middle, step)), hash((far, step))
    return {node: own[2] for node, own in since.items()}


def _tight(sample: SamplePage, leaf: int, paths: dict[int, int]) -> int:
    """Its element, if that has no other text."""
    parent = sample.parent[leaf]
    return parent if parent in paths and sample.last[parent] == leaf == parent + 1 else leaf


def parts_of(column: Column) -> Iterator[Column]:
    """What stands between the words and signs that nearly all its texts have, as in "(3 reviews, in stock)"."""
    leaves = {
        at: own[0] for at, own in column.values.items() if own[0].start is not None and own[0].last <= own[0].first + 1
    }
    if column.is_list or "://" in column.texts[0] or len(leaves) < max(_LEAST_FOR_PARTS, 0.9 * len(column.values)):
        return
    tokens = {at: [*_TOKEN.finditer(found.text[:_LONGEST_CUT])] for at, found in leaves.items()}
    counts = Counter(word for token in tokens.values() for word in {each[0] for each in token})
    shared = {word for word, count in counts.items() if count >= 0.95 * len(leaves) and not word[0].isdigit()}
    parts: dict[tuple[str, ...], dict[int, list[Match]]] = defaultdict(dict)
    for at, found in leaves.items():
        start, passed, offset = 0, tuple[str, ...](), found.start or 0
        for token in (*tokens[at], None):
            if token is None or (token[0] in shared and token[0] not in passed):
                text = found.text[start : token.start() if token else None]
                begin = offset + start + len(text) - len(text.lstrip(" ."))
                if _WORDY.search(text := text.lstrip(" .").rstrip()) and (token or passed):
                    parts[passed][at] = [Match(SpanKind.TEXT, found.first, found.last, begin, begin + len(text), text)]
                start, passed = (token.end(), (*passed, token[0])) if token else (start, passed)
    yield from (Column(values, is_part=True) for values in parts.values() if len(values) >= 0.8 * len(leaves))


class Table:
    def __init__(self, parents: Sequence[ParentInstance]):
        self._parents, self._paths = parents, [*map(paths_in, parents)]
        self._leaves = [
            [node for node in paths if not sample.names[node] and _WORDY.search(sample.text_of(node))]
            for (sample, _), paths in zip(parents, self._paths, strict=True)
        ]

    @cached_property
    def _constant(self) -> set[str]:
        texts = (
            {parent.sample.text_of(leaf) for leaf in leaves}
            for parent, leaves in zip(self._parents, self._leaves, strict=True)
        )
        counts = Counter(text for own in texts for text in own)
        return {text for text, count in counts.items() if count >= max(2, 0.8 * len(self._parents))}

    def _is_label(self, text: str) -> bool:
        is_like_one = len(text) <= _LONGEST_LABEL and re.search(r"[^\W\d_]{2}", text) is not None
        return is_like_one and (text in self._constant or text.endswith(":"))

    def _labelled(self, at: int) -> Iterator[tuple[str, list[int]]]:
        """Each label with the leaves after it that are built alike, in the nearest element around both."""
        sample, paths, leaves = self._parents[at].sample, self._paths[at], self._leaves[at]
        for number, leaf in enumerate(leaves[:-1]):
            first = leaves[number + 1]
            if not self._is_label(label := sample.text_of(leaf)) or sample.text_of(first).endswith(":"):
                continue
            row = sample.common_ancestor(leaf, first)
            depth = len(sample.path_of(leaf)) - len(sample.path_of(row))
            if depth > 3 or (sample.names[sample.parent[leaf]] == "a" and not label.endswith(":")):
                continue
            values = [first]
            for later in leaves[number + 2 : number + 30]:
                text = sample.text_of(later)
                if later > sample.last[row] or text.endswith(":") or paths[later] == paths[leaf]:
                    break
                if paths[later] == paths[first] and sample.names[sample.parent[first]] == "a":
                    values.append(later)
                elif len(text) > 12:
                    break
            yield (
                label
                + (":" if sample.text[sample.end[leaf] : sample.start[first] + 1].lstrip().startswith(":") else ""),
                values,
            )

    def _found(self, at: int, leaves: Sequence[int]) -> list[Match]:
        sample = self._parents[at].sample
        return [sample.found_at(_tight(sample, leaf, self._paths[at])) for leaf in leaves]

    def _by_label(self) -> Iterator[Column]:
        columns: dict[tuple[str, int], dict[int, list[Match]]] = defaultdict(dict)
        spellings: dict[tuple[str, int], str] = {}
        for index in range(len(self._parents)):
            seen = Counter[str]()
            for label, leaves in self._labelled(index):
                stem = re.sub(r"(?:\(s\)|s)?\W*$", "", label)
                seen[stem] += 1
                spellings.setdefault(key := (stem, seen[stem]), label)
                columns[key][index] = self._found(index, leaves)
        for key, values in columns.items():
            yield Column(values, spellings[key], is_list=any(len(own) > 1 for own in values.values()))

    def _slots(self, nodes_of: Sequence[Sequence[int]]) -> Iterator[dict[int, list[int]]]:
        """For each path, its nodes under each parent instance."""
        slots: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, nodes in enumerate(nodes_of):
            for node in nodes:
                slots[self._paths[index][node]][index].append(node)
        return iter(slots.values())

    def _by_place(self) -> Iterator[Column]:
        for slot in self._slots(self._leaves):
            counts = Counter(map(len, slot.values()))
            usual, count = counts.most_common(1)[0]
            is_fixed = count >= 0.6 * len(slot)
            for number in range(min(usual if is_fixed else 1, 24)):
                yield Column(
                    {at: self._found(at, own[number : number + 1]) for at, own in slot.items() if len(own) > number},
                    peers=usual,
                )
            if len(counts) > 1 and max(counts) <= 30:
                yield Column({at: self._found(at, own) for at, own in slot.items()}, is_list=True)

    def _elements(self) -> Iterator[dict[int, int]]:
        """The first few in each slot."""
        elements = [
            [node for node in paths if parent.sample.names[node]]
            for parent, paths in zip(self._parents, self._paths, strict=True)
        ]
        for slot in self._slots(elements):
            for number in range(min(min(map(len, slot.values())), 3)):
                yield {at: own[number] for at, own in slot.items()}

    def _is_one_value(self, nodes: dict[int, int]) -> bool:
        """Prose whose parts differ from parent to parent, or a short text in several inline parts."""
        counts, lengths, constants, is_inline = [], [], 0, True
        for at, node in nodes.items():
            sample = self._parents[at].sample
            inner = range(node + 1, min(sample.last[node], node + 300) + 1)
            texts = [sample.text_of(each) for each in inner if not sample.names[each]]
            counts.append(len(texts))
            lengths.append(sample.end[node] - sample.start[node])
            constants += any(len(text) > 2 and text in self._constant for text in texts)
            is_inline &= all(sample.names[each] in _INLINE for each in inner if sample.names[each])
        if max(counts) < 2 or sample.names[node] in ("ul", "ol"):
            return False
        if is_inline and max(lengths) <= _LONGEST_COMPOSITE:
            return 2 * constants < len(nodes) or all(
                plain_class(self._parents[at].sample, it) for at, it in nodes.items()
            )
        is_irregular = len(set(counts)) > 1 or is_inline
        return (
            is_irregular
            and 2 * constants < len(nodes)
            and fmean(lengths) >= _LEAST_PROSE
            and sum(lengths) > 20 * sum(counts)
        )

    def _whole_elements(self) -> Iterator[Column]:
        for nodes in self._elements():
            if len(nodes) < _LEAST_SUPPORT * len(self._parents):
                continue
            samples = {at: self._parents[at].sample for at in nodes}
            if self._is_one_value(nodes):
                yield Column(
                    {at: [samples[at].found_at(node)] for at, node in nodes.items() if samples[at].text_of(node)}
                )
            at, node = next(iter(nodes.items()))
            if attribute := _LINKS.get(samples[at].names[node]):
                written = ((at, node, samples[at].attributes[node].get(attribute, "")) for at, node in nodes.items())
                links = {
                    at: [Match(SpanKind.STRING, it, it, None, None, text)]
                    for at, it, text in written
                    if text and not text.startswith(("#", "javascript:", "data:"))
                }
                yield Column(links, attribute=attribute)

    def _of_lines(self) -> Iterator[Column]:
        """In preformatted text, wide gaps divide a line."""
        cells = {
            index: [
                Match(SpanKind.TEXT, scope.first, scope.last, *it.span(), it[0])
                for it in _CELL_OF_A_LINE.finditer(sample.text, scope.start or 0, scope.end or 0)
            ]
            for index, (sample, scope) in enumerate(self._parents)
            if scope.kind == SpanKind.TEXT
        }
        usual = Counter(map(len, cells.values())).most_common(1)[0][0] if cells else 0
        for number in range(min(usual, 12)):
            yield Column({at: own[number : number + 1] for at, own in cells.items() if len(own) == usual})

    def _varies(self, column: Column) -> bool:
        if len(column.values) < len(self._parents) * (_LEAST_SUPPORT_WITH_A_LABEL if column.label else _LEAST_SUPPORT):
            return False
        if len({tuple(match.text for match in own) for own in column.values.values()}) > 1:
            return sum(text in self._constant for text in column.texts) < len(column.texts) * (
                1 if column.label else 0.9
            )
        return column.label.endswith(":")  # a few pages may well agree on a value

    def columns(self) -> list[Column]:
        """Some say the same in other ways."""
        every = (*self._by_label(), *self._whole_elements(), *self._by_place(), *self._of_lines())
        columns = [column for column in every if column.values and self._varies(column)]
        if self._parents[0].scope.first:  # a few pages may share a word by chance, and many records do not
            columns += [part for column in columns for part in parts_of(column) if self._varies(part)]
        return columns
