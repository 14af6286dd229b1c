"""Holds the examples of one field, and tells where their values stand on the pages."""

import re
from collections.abc import Sequence
from functools import cache

from fastwrap.analysis.text import without_spaces
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.locations import locations_of
from fastwrap.induction.sample_pages import ParentInstance
from fastwrap.induction.text_index import Location
from fastwrap.induction.wanted_values import Wanted

_MOST_SOURCES = 4  # expectations that rules are proposed from
_MOST_LOCATIONS = 4  # of one value in the text, and as many of any kind
_FIRST_VALUES, _MOST_SPELLINGS = 3, 3
_WORD = re.compile(r"[^\W\d_]{2}")


class FieldExamples:
    """An expectation lists the values that are wanted in one page or record. A field that `is_one` is no list."""

    def __init__(self, evaluator: Evaluator, name: str, expectations: Sequence[Expectation], *, is_one: bool):
        self.evaluator, self.name, self.expectations, self.is_one = evaluator, name, expectations, is_one
        # Rules are proposed from these few, and then checked against all.
        self.sources = [expectation for expectation in expectations if expectation.wanted][:_MOST_SOURCES]
        self.locations = cache(self._locations)

    def parent_of(self, expectation: Expectation) -> ParentInstance:
        return self.evaluator.parents[expectation.parent]

    def _locations(self, expectation: Expectation, *, whole: bool) -> list[tuple[Wanted, Location]]:
        """Return where the first few values and the last stand: as `whole` nodes or attributes, or as parts of them."""
        parent = self.parent_of(expectation)

        def rank(location: Location) -> tuple[bool, int]:
            is_part_of_attribute = location.attribute is not None and not whole
            return is_part_of_attribute, parent.sample.end[location.node] - parent.sample.start[location.node]

        found = []
        for wanted in dict.fromkeys([*expectation.wanted[:_FIRST_VALUES], *expectation.wanted[-1:]]):
            ranked = sorted((place for place in locations_of(parent, wanted) if place.is_whole == whole), key=rank)
            in_text = [location for location in ranked if location.attribute is None]
            best = dict.fromkeys(in_text[:_MOST_LOCATIONS] + ranked[:_MOST_LOCATIONS])
            found += [(wanted, location) for location in best]
        return found

    def adds_words(self, expectation: Expectation, location: Location) -> bool:
        """Return whether a smaller node inside the location is a value too, and the rest of the location has a word.

        The smaller node is then the better one to write a rule for.
        """
        text = self.parent_of(expectation).sample.text
        for _, inner in self.locations(expectation, whole=True):
            is_inside = inner.attribute is None and location.start <= inner.start < inner.end <= location.end
            if is_inside and _WORD.search(f"{text[location.start : inner.start]} {text[inner.end : location.end]}"):
                return True
        return False

    def spellings(self, expectation: Expectation) -> list[str]:
        """Return a few of the values as the page spells them, without whitespace. A typed value may differ there."""
        if not expectation.wanted or not expectation.wanted[0].type:
            some = dict.fromkeys([*expectation.wanted[: _MOST_SPELLINGS - 1], *expectation.wanted[-1:]])
            return [wanted.key for wanted in some]
        text = self.parent_of(expectation).sample.text
        # A location that is not a whole node covers just the value, such as the "1,200" of "from 1,200 euros".
        parts = (text[location.start : location.end] for _, location in self.locations(expectation, whole=False))
        return list(dict.fromkeys(without_spaces(part) for part in parts if part))[:_MOST_SPELLINGS]
