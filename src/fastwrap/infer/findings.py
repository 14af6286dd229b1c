"""Works out what each piece of evidence finds on one page.

The result is a `Reach` (kernels/evidence/reaches.pyx), which proposes phrases as values and says how fully it matches
any phrase. For example, the reach of the label "Price" proposes the phrases that follow that word.
A span is a first token and a stop, which is the token after the last.
"""

from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

from fastwrap._infer import (
    LONGEST_MARKED,
    Cover,
    ElementNames,
    ElementReach,
    LabelReach,
    Labels,
    LeftReach,
    MatchReach,
    MentionReach,
    NeighbourReach,
    PatternReach,
    Reach,
    RightReach,
    Spotted,
)
from fastwrap.analysis.page import AnalysedPage
from fastwrap.engine.page import Page
from fastwrap.infer.built_in import BOILERPLATE, HIDDEN, STRUCK
from fastwrap.infer.document import Document
from fastwrap.infer.sections import sections_of
from fastwrap.model.description import Attribute, Evidence
from fastwrap.model.token_patterns import Marks
from fastwrap.model.tokens import Span

_MOST_MENTIONING = 10  # elements that `mentioned_in` evidence looks into
_ELEMENT_LENGTH_FACTOR = 3  # an element proposes no values if it is this many times as long as a long value
_REACHES: dict[str, type[PatternReach]] = {"left": LeftReach, "right": RightReach, "like": NeighbourReach}
ANALYSED_ELEMENTS = {
    BOILERPLATE: AnalysedPage.boilerplate_elements,
    HIDDEN: AnalysedPage.hidden_elements,
    STRUCK: AnalysedPage.struck_elements,
}
_NAMES_BY_PAGE: WeakKeyDictionary[Page, ElementNames] = WeakKeyDictionary()

Elements = str | frozenset[str]  # a CSS selector, or words to look for in classes, ids and the like


def spellings_of(word: str) -> set[str]:
    """Return the ways in which a class or an id may write the words: "minicart", "mini-cart" and "mini_cart"."""
    return {word.replace(" ", joint) for joint in ("", "-", "_")}


def elements_of(evidence: Evidence) -> Elements:
    if evidence.kind != "markup":
        return ", ".join(evidence.match)
    return frozenset().union(*map(spellings_of, evidence.match))


def element_names(page: Page) -> ElementNames:
    """Return the index of a page's classes and ids. It is kept as long as the page is."""
    if page not in _NAMES_BY_PAGE:
        _NAMES_BY_PAGE[page] = ElementNames(page.flat)
    return _NAMES_BY_PAGE[page]


class Finder:
    """Makes the reaches for one page. What several attributes need is worked out once."""

    def __init__(
        self,
        document: Document,
        matches: Spotted,
        selected: dict[Marks | str, list[Span]],
        label_numbers: Iterable[int],
        heading_numbers: Iterable[int],
    ):
        """Take the `matches` of each token pattern by its number, and the characters `selected` by each selector."""
        self.document, self._phrasing = document, document.phrasing
        self._matches, self._selected = matches, selected
        self.labels = Labels(document.phrasing, document.cells, [matches[number] for number in label_numbers])
        self.sections = sections_of(document, {number: matches[number] for number in heading_numbers})
        self._elements: dict[Elements, list[Span]] = {}
        self._shared: dict[tuple[str, Elements], Reach] = {}

    @cached_property
    def names(self) -> ElementNames:
        return element_names(self.document.page)

    def _characters_of(self, elements: Elements) -> list[Span]:
        if not isinstance(elements, str):
            return self.names.holding(elements)
        if elements not in ANALYSED_ELEMENTS:
            return self._selected[elements]
        page = self.document.analysis
        return [(page.start[node], page.end[node]) for node in ANALYSED_ELEMENTS[elements](page)]

    def spans_of(self, elements: Elements) -> list[Span]:
        if elements not in self._elements:
            self._elements[elements] = self._phrasing.trimmed_spans(self._characters_of(elements))
        return self._elements[elements]

    @cached_property
    def _struck_or_hidden(self) -> dict[int, int]:
        """Return the stop of each text that is struck out or hidden, by its first token."""
        return dict(self.spans_of(STRUCK) + self.spans_of(HIDDEN))

    def reach_of_pattern(self, number: int, kind: str, attribute: Attribute) -> Reach | None:
        if kind == "under":
            return ElementReach(self._phrasing, self.sections[number], Cover.ALL_ALIKE)
        if kind != "label":
            return _REACHES.get(kind, MatchReach)(self._phrasing, self._matches, number)
        if not self._matches[number]:
            return None
        return LabelReach(self._phrasing, self._matches, number, self.labels, self._struck_or_hidden, attribute.is_list)

    def _shared_reach(self, kind: str, elements: Elements) -> Reach:
        """Return a reach that does not depend on the attribute, and so is made only once."""
        if (kind, elements) not in self._shared:
            spans = self.spans_of(elements)
            self._shared[kind, elements] = (
                MentionReach(self._phrasing, spans[:_MOST_MENTIONING])
                if kind == "mentioned_in"
                else ElementReach(self._phrasing, spans, Cover.ALL_ALIKE)
            )
        return self._shared[kind, elements]

    def reach_of_elements(self, elements: Elements, evidence: Evidence, attribute: Attribute) -> Reach | None:
        if not (spans := self.spans_of(elements)):
            return None
        if evidence.kind == "mentioned_in" or evidence.is_against:
            return self._shared_reach(evidence.kind, elements)
        if evidence.kind == "markup":
            spans = [(first, stop) for first, stop in spans if stop - first <= LONGEST_MARKED]
        if attribute.is_list and evidence.kind == "in" and len(spans) > 1:
            return ElementReach(self._phrasing, spans, Cover.ONE_ITEM)
        longest = int(
            min(_ELEMENT_LENGTH_FACTOR * max(attribute.length.most, LONGEST_MARKED), len(self.document.tokens))
        )
        return ElementReach(self._phrasing, spans, Cover.SOME_VALUES if attribute.is_list else Cover.ONE_VALUE, longest)
