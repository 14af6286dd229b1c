"""Describes how some values look on their page: their texts, their surroundings, and their part in the main text."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from math import log2
from typing import NamedTuple

from fastwrap.analysis.labels import label_of
from fastwrap.analysis.text import letters_and_digits, without_spaces, words_in
from fastwrap.analysis.text_style import TextStyle, style_of
from fastwrap.base.errors import PageError
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.repairing.metadata import MetadataSource, metadata_of

_MOST_SOUGHT = 100  # values, in the main text
_STEM_LENGTH = 5
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "rel", "data-testid", "name", "property")
_NAME_WORD = re.compile("[A-Z]?[a-z]{3,}")
# In characters.
_LONGEST_LABEL, _LONGEST_IN_TITLE = 40, 300
_COUNTED_NAMES, _COUNTED_FOR_WORDS = 200, 3000
_SHORTEST_PART_OF_A_LINE, _COMPARED_START = 30, 40
_NEAR_HEADLINE = 100


class Bag(Counter[str]):
    """Texts with their counts. It is not changed once it is made."""

    @cached_property
    def size(self) -> int:
        return self.total()


def stems_in(name: str) -> frozenset[str]:
    """Return the start of each word in a class, a key or a label, so that `ingredients` meets `ingredient-list`."""
    return frozenset(word.lower()[:_STEM_LENGTH] for word in _NAME_WORD.findall(name))


def overlap(first: Bag, second: Bag) -> float:
    """Return the F1 of two bags, from 0 if they share nothing to 1 if they are equal."""
    shared = sum(min(first[text], second[text]) for text in first.keys() & second.keys())
    return 2 * shared / (first.size + second.size) if shared else 0.0


class Placement(NamedTuple):
    """Where a node stands on its page."""

    tag: str
    name_stems: frozenset[str]  # of the classes and ids of its element and of the two around that
    label: str
    distance: float  # from the headline, in doublings; negative before it
    is_boilerplate: bool
    is_link: bool


class MainShare(NamedTuple):
    """How some values relate to the page's main text and title. Each is from 0 to 1."""

    in_main: float  # the share of the values that are in the main text
    of_main: float  # the share of the main text that they make up
    in_title: float


class PageView:
    """Keeps what `repair` has worked out about one page."""

    def __init__(self, sample: SamplePage):
        self.sample = sample
        self.placement = cache(self._placement)
        self._name_stems = cache(self._name_stems_of)

    @cached_property
    def metadata(self) -> dict[MetadataSource, list[str]]:
        return metadata_of(self.sample)

    @cached_property
    def main_lines(self) -> Bag:
        """The lines of the main text, without their whitespace."""
        with suppress(PageError):
            return Bag(map(without_spaces, self.sample.main_text.splitlines()))
        return Bag()

    @cached_property
    def _main_text(self) -> str:
        return "".join(self.main_lines)

    @cached_property
    def _title(self) -> str:
        return letters_and_digits(self.sample.title)

    def _name_stems_of(self, element: int) -> frozenset[str]:
        attributes = self.sample.attributes[element]
        return stems_in(" ".join(attributes.get(name, "") for name in _NAMING_ATTRIBUTES)[:_COUNTED_NAMES])

    def _placement(self, node: int) -> Placement:
        sample = self.sample
        elements, label = sample.elements_around(node, 3), label_of(sample, node)
        offset = sample.start[node] - sample.headline_start
        doublings = log2(1 + abs(offset) / _NEAR_HEADLINE)
        return Placement(
            tag=sample.names[elements[0]],
            name_stems=frozenset().union(*map(self._name_stems, elements)),
            label=label.text if label and len(label.text) <= _LONGEST_LABEL else "",
            distance=doublings if offset >= 0 else -doublings,
            is_boilerplate=bool(sample.is_boilerplate[node]),
            is_link=any(sample.names[element] == "a" for element in elements[:2]),
        )

    def _is_in_main_text(self, key: str) -> bool:
        return key in self.main_lines or (
            len(key) > _SHORTEST_PART_OF_A_LINE and key[:_COMPARED_START] in self._main_text
        )

    def main_share(self, keys: Sequence[str]) -> MainShare:
        some = keys[:: len(keys) // _MOST_SOUGHT + 1]
        inside = list(filter(self._is_in_main_text, some))
        length_inside = sum(map(len, inside)) * len(keys) / len(some)
        letters = letters_and_digits(keys[0]) if len(keys[0]) < _LONGEST_IN_TITLE else ""
        return MainShare(
            in_main=len(inside) / len(some),
            of_main=min(length_inside / (len(self._main_text) + 1), 1),
            in_title=len(letters) > 2 and letters in self._title,
        )


class FieldValues:
    """The values that a field has, or might have, on one page. There is at least one, and none is empty."""

    def __init__(self, view: PageView, matches: Sequence[Match]):
        self.view, self.matches = view, matches
        self.texts = [match.text.strip() for match in matches]
        self.keys = tuple(map(without_spaces, self.texts))
        self.bag = Bag(self.keys)

    @property
    def first_node(self) -> int:
        """The node of the first value, or 0 if only the page's metadata has it."""
        return self.matches[0].first

    @cached_property
    def words(self) -> Bag:
        return Bag(words_in(" ".join(self.texts)[:_COUNTED_FOR_WORDS]))

    @cached_property
    def style(self) -> TextStyle:
        return style_of(self.texts)

    @cached_property
    def main_share(self) -> MainShare:
        return self.view.main_share(self.keys)

    @property
    def placement(self) -> Placement | None:
        return self.view.placement(self.first_node) if self.first_node else None
