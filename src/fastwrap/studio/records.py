"""Guesses what a click is a part of: a repeated value or a repeated record."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from fastwrap.analysis.labels import label_of
from fastwrap.induction.json_rules import type_of_item
from fastwrap.induction.sample_pages import SamplePage

_SUBJECT = re.compile("(?i)(product|article|recipe|posting)$")
_LEAST_PARTS = 2  # texts or images of a record
_NEARLY_ALL = 0.9


class Record(NamedTuple):
    node: int
    peers: int  # how many such records there are


def _like_nodes(sample: SamplePage, node: int) -> list[int]:
    name, signature = sample.names[node], sample.signatures[node]
    return [other for other, tag in enumerate(sample.names) if tag == name and sample.signatures[other] == signature]


def _is_about_one_thing(sample: SamplePage) -> bool:
    if sample.page_data["kind"] in ("forum", "collection"):
        return False
    subjects = [name for name in map(type_of_item, sample.items) if name and _SUBJECT.search(name)]
    is_stated = len(subjects) == 1 or any(
        map(_SUBJECT.search, sample.page.css("meta[property='og:type']::attr(content)"))
    )
    return is_stated or (sample.page_data["kind"] == "product" and "h1" in sample.names)


def _has_label_of_its_own(sample: SamplePage, node: int, like_pages: Sequence[SamplePage]) -> bool:
    """Return whether the node is a value in a table of facts. Without a colon, other pages must have its label too."""
    if not (label := label_of(sample, node)) or not label.is_marked:
        return False
    text = sample.text_of(label.leaf)
    is_label = label.text.endswith(":") or sample.names[label.label_side] in ("th", "dt")
    is_fixed = sample.names[label.label_side] == "td" and any(text in page.leaf_texts for page in like_pages)
    return (is_label or is_fixed) and sum(sample.text_of(leaf) == text for leaf in sample.leaves) == 1


def is_one_of_many(sample: SamplePage, node: int, like_pages: Sequence[SamplePage]) -> bool:
    """Return whether a new field for this node should be a list. On a product's page, the teasers do not count."""
    is_repeated = len(_like_nodes(sample, sample.element_of(node))) > 1
    return is_repeated and not _is_about_one_thing(sample) and not _has_label_of_its_own(sample, node, like_pages)


def _has_parts(sample: SamplePage, element: int) -> bool:
    inner = range(element + 1, sample.last[element] + 1)
    return len({sample.signatures[node] for node in inner if sample.names[node] in ("", "img")}) >= _LEAST_PARTS


def _is_only_a_row_of(sample: SamplePage, outer: int, records: Sequence[int]) -> bool:
    inside = [record for record in records if outer < record <= sample.last[outer]]
    length = sum(len(sample.text_of(record)) + 1 for record in inside)
    return len(inside) > 1 and length >= _NEARLY_ALL * len(sample.text_of(outer))


def record_around(sample: SamplePage, node: int) -> Record | None:
    """Return the repeated record that holds a node, and how many there are.

    Starting from the nodes that are like this one, go up as long as their ancestors are still several and alike.
    """
    element = sample.element_of(node)
    peers = _like_nodes(sample, element)
    best, best_peers = None, list[int]()
    while element > 0 and len(peers) > 1:
        if _has_parts(sample, element):
            if best and _is_only_a_row_of(sample, element, best_peers) and len(peers) < len(best_peers):
                break
            if not best or sample.text_of(element) != sample.text_of(best.node):
                best = Record(element, len(peers))
            best_peers = peers
        element = sample.parent[element]
        parents = dict.fromkeys(sample.parent[peer] for peer in peers)
        peers = [parent for parent in parents if sample.names[parent] == sample.names[element]]
    return best
