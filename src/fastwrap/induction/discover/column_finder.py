"""Finds the columns of a template's pages, or of a list's records: the places whose values vary among them.

A value is known by its label, or by its slot. A slot is the nodes that have one signature (see `analysis/structure`).
In this file, `parent` is the number of a page or a record.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from fastwrap._core import SpanKind
from fastwrap.analysis.labels import Label, label_of
from fastwrap.analysis.prices import whole_price
from fastwrap.analysis.structure import Signatures, template_texts
from fastwrap.analysis.text import has_digit
from fastwrap.induction.discover.columns import Column, parts_of
from fastwrap.induction.discover.roles import role_of
from fastwrap.induction.sample_pages import Match, ParentInstance, as_string

_MOST_NODES = 20_000  # of a parent instance
_LEAST_SUPPORT, _LEAST_SUPPORT_WITH_A_LABEL = 0.5, 0.3  # the share of the parent instances that must have a value
_MOST_CONSTANT = 0.9  # the share of a column's values that may be the template's, if it has no label
_USUAL_COUNT_SHARE = 0.6  # if so many parent instances have as many nodes in a slot, each position is a column
_MOST_POSITIONS, _MOST_ELEMENT_POSITIONS, _MOST_CELLS_OF_A_LINE, _LONGEST_LIST = 24, 3, 12, 30
_LONGEST_LABEL, _LONGEST_SEPARATOR = 40, 12  # characters
_DEEPEST_LABEL = 3  # levels below its row
_LONGEST_COMPOSITE, _SHORTEST_PROSE, _SHORTEST_PROSE_LEAF = 80, 60, 20  # characters; the last two are means
_FIRST_INNER_NODES = 300
_URL_ATTRIBUTES = {"a": "href", "img": "src"}
_LABEL_CELLS = ("th", "dt")
_INLINE = frozenset("a abbr b bdi br code em font i small span strong sub sup time u".split())
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_PLURAL_AND_SIGNS = re.compile(r"(?:\(s\)|s)?\W*$")
_CELL_OF_A_LINE = re.compile(r"\S+(?: \S+)*")

Slot = dict[int, list[int]]  # its nodes in each parent instance


def signatures_in(parent: ParentInstance) -> dict[int, int]:
    """Return the signature of each node inside a page or a record. Where the record stands does not count."""
    sample, scope = parent
    if parent.is_whole_page:
        return {node: sample.signatures[node] for node in range(1, min(scope.last, _MOST_NODES) + 1)}
    signatures = Signatures(sample, parent.has_below)
    nodes = range(scope.first, min(scope.last, scope.first + _MOST_NODES) + 1)
    return {node: signatures[node] for node in nodes if parent.has_below(node)}


class ColumnFinder:
    def __init__(self, parents: Sequence[ParentInstance]):
        self._parents, self._samples = parents, [parent.sample for parent in parents]
        self._signatures = list(map(signatures_in, parents))
        self._leaves, self._elements, texts = list[list[int]](), list[list[int]](), []
        for sample, nodes in zip(self._samples, self._signatures, strict=True):
            leaves = [
                node for node in nodes if not sample.names[node] and _LETTER_OR_DIGIT.search(sample.text_of(node))
            ]
            self._leaves.append(leaves)
            self._elements.append([node for node in nodes if sample.names[node]])
            texts.append(map(sample.text_of, leaves))
        self._template = template_texts(texts)
        self._label_tags: dict[str, str] = {}  # for each label whose element says that it is one

    def _values(self, parent: int, leaves: Sequence[int]) -> list[Match]:
        """Return each leaf as a value. An element stands for it if it holds only the leaf, or is one price."""
        sample, values = self._samples[parent], []
        for leaf in leaves:
            element = sample.parent[leaf]
            is_only_child = element in self._signatures[parent] and sample.last[element] == leaf == element + 1
            node = element if is_only_child else leaf
            price = whole_price(sample, node) if has_digit(sample.text_of(leaf)) else node
            values.append(sample.match_at(price if price in self._signatures[parent] else node))
        return values

    def _is_a_fields_label(self, parent: int, label: Label) -> bool:
        """A label needs a colon or an element for labels, or else must be the template's and no link."""
        sample = self._samples[parent]
        if len(label.text) > _LONGEST_LABEL or label.leaf not in self._signatures[parent]:
            return False
        if label.row not in sample.elements_around(label.leaf, _DEEPEST_LABEL):
            return False
        return (
            label.text.endswith(":")
            or sample.names[label.label_side] in _LABEL_CELLS
            or (label.text in self._template and sample.names[sample.parent[label.leaf]] != "a")
        )

    def _further_links(self, parent: int, label: Label, first: int, later_leaves: Sequence[int]) -> Iterator[int]:
        """Yield the links that follow a label's first value, as in `Authors: <a>Ann</a> and <a>Bo</a>`."""
        sample, signatures = self._samples[parent], self._signatures[parent]
        for leaf in later_leaves if sample.names[sample.parent[first]] == "a" else ():
            text = sample.text_of(leaf)
            if leaf > sample.last[label.row] or text.endswith(":") or signatures[leaf] == signatures[label.leaf]:
                return
            if signatures[leaf] == signatures[first]:
                yield leaf
            elif len(text) > _LONGEST_SEPARATOR:
                return

    def _by_label(self) -> Iterator[Column]:
        columns: dict[tuple[str, int], Column] = {}  # by the label in the singular, and by which occurrence it is
        for parent, (sample, leaves) in enumerate(zip(self._samples, self._leaves, strict=True)):
            occurrences = Counter[str]()
            for index, leaf in enumerate(leaves):
                label = label_of(sample, leaf)
                if label and self._is_a_fields_label(parent, label) and not sample.text_of(leaf).endswith(":"):
                    singular = _PLURAL_AND_SIGNS.sub("", label.text)
                    occurrences[singular] += 1
                    self._label_tags[label.text] = sample.names[label.label_side] if label.is_marked else ""
                    further = self._further_links(parent, label, leaf, leaves[index + 1 : index + _LONGEST_LIST])
                    column = columns.setdefault((singular, occurrences[singular]), Column({}, label.text))
                    column.values[parent] = self._values(parent, [leaf, *further])
        for column in columns.values():
            yield column._replace(is_list=any(len(values) > 1 for values in column.values.values()))

    def _slots(self, nodes_by_parent: Sequence[Sequence[int]]) -> list[Slot]:
        slots: dict[tuple[int, bool], Slot] = defaultdict(lambda: defaultdict(list))
        for parent, nodes in enumerate(nodes_by_parent):
            for node in nodes:
                slots[self._signatures[parent][node], self._samples[parent].is_struck(node)][parent].append(node)
        return list(slots.values())

    def _of_leaves(self) -> Iterator[Column]:
        """Yield a column for each position in a slot, and one for all of a slot whose size varies."""
        for slot in self._slots(self._leaves):
            sizes = Counter(map(len, slot.values()))
            [(usual_size, frequency)] = sizes.most_common(1)
            for position in range(
                min(usual_size, _MOST_POSITIONS) if frequency >= _USUAL_COUNT_SHARE * len(slot) else 1
            ):
                having = ((parent, leaves[position]) for parent, leaves in slot.items() if position < len(leaves))
                values = {parent: self._values(parent, [leaf]) for parent, leaf in having}
                # One of many like values, as in a table, is worth less.
                yield Column(values, peers=max(usual_size, round(fmean(sizes.elements()))))
            if len(sizes) > 1 and max(sizes) <= _LONGEST_LIST:
                yield Column({parent: self._values(parent, leaves) for parent, leaves in slot.items()}, is_list=True)

    def _are_one_value(self, elements: dict[int, int]) -> bool:
        """Return whether elements of several leaves are one value each: a short text in inline parts, or prose."""
        leaf_counts, lengths, with_template_text, is_inline = [], [], 0, True
        for parent, element in elements.items():
            sample = self._samples[parent]
            if sample.names[element] in ("ul", "ol"):
                return False
            inner = range(element + 1, min(sample.last[element], element + _FIRST_INNER_NODES) + 1)
            texts = [sample.text_of(node) for node in inner if not sample.names[node]]
            if len(sample.text_of(element)) <= _LONGEST_COMPOSITE and len({*map(sample.is_struck, inner)}) > 1:
                return False  # an old price beside the new one
            leaf_counts.append(len(texts))
            lengths.append(sample.end[element] - sample.start[element])
            with_template_text += any(len(text) > 2 and text in self._template for text in texts)
            is_inline &= all(sample.names[node] in _INLINE for node in inner if sample.names[node])
        if max(leaf_counts) < 2:
            return False
        is_all_data = with_template_text < len(elements) / 2
        if is_inline and max(lengths) <= _LONGEST_COMPOSITE:
            return is_all_data or all(self._samples[parent].meaningful_class(node) for parent, node in elements.items())
        is_irregular = len(set(leaf_counts)) > 1 or is_inline
        is_long = fmean(lengths) >= _SHORTEST_PROSE and sum(lengths) > _SHORTEST_PROSE_LEAF * sum(leaf_counts)
        return is_all_data and is_irregular and is_long

    def _urls(self, elements: dict[int, int], attribute: str) -> Column:
        values = {}
        for parent, element in elements.items():
            url = self._samples[parent].attributes[element].get(attribute, "")
            if url and not url.startswith(("#", "javascript:", "data:")):
                values[parent] = [as_string(url, element)]
        return Column(values, attribute=attribute)

    def _of_elements(self) -> Iterator[Column]:
        for slot in self._slots(self._elements):
            if len(slot) < _LEAST_SUPPORT * len(self._parents):
                continue
            for position in range(min(*map(len, slot.values()), _MOST_ELEMENT_POSITIONS)):
                elements = {parent: nodes[position] for parent, nodes in slot.items()}
                if self._are_one_value(elements):
                    values = {parent: self._samples[parent].match_at(node) for parent, node in elements.items()}
                    yield Column({parent: [value] for parent, value in values.items() if value.text})
                any_parent = next(iter(elements))
                if attribute := _URL_ATTRIBUTES.get(self._samples[any_parent].names[elements[any_parent]]):
                    yield self._urls(elements, attribute)

    def _of_lines(self) -> Iterator[Column]:
        """Yield the columns of records that are lines of preformatted text, in which wide gaps divide the cells."""
        rows = {}
        for parent, (sample, line) in enumerate(self._parents):
            if line.kind == SpanKind.TEXT:
                cells = _CELL_OF_A_LINE.finditer(sample.text, line.start or 0, line.end or 0)
                rows[parent] = [Match(SpanKind.TEXT, line.first, line.last, *cell.span(), cell[0]) for cell in cells]
        for usual_size, _ in Counter(map(len, rows.values())).most_common(1):
            for position in range(min(usual_size, _MOST_CELLS_OF_A_LINE)):
                yield Column({parent: [row[position]] for parent, row in rows.items() if len(row) == usual_size})

    def _varies(self, column: Column) -> bool:
        least_support = _LEAST_SUPPORT_WITH_A_LABEL if column.label else _LEAST_SUPPORT
        if len(column.values) < max(least_support * len(self._parents), min(2, len(self._parents))):
            return False
        if column.is_constant:
            return column.has_colon  # a few pages may well agree on a value
        share_of_template = fmean([text in self._template for text in column.texts])
        return share_of_template < (1 if column.label else _MOST_CONSTANT)

    def _described(self, column: Column) -> Column:
        tag = self._label_tags.get(column.label)
        is_label_sure = tag in _LABEL_CELLS or (bool(tag) and len(column.values) == len(self._parents))
        return column._replace(is_label_sure=is_label_sure, role=role_of(column, self._parents))

    def columns(self) -> list[Column]:
        """Return all columns that vary. Several of them may have the same values."""
        columns = list(
            filter(self._varies, (*self._by_label(), *self._of_elements(), *self._of_leaves(), *self._of_lines()))
        )
        if not self._parents[0].is_whole_page:  # a few pages may share a word by chance, and many records do not
            columns += [part for column in columns for part in parts_of(column) if self._varies(part)]
        return [self._described(column) for column in columns]
