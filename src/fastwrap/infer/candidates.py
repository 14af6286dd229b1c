"""Compiles a model's evidence, and finds each attribute's candidates on a page.

A candidate is a phrase that some evidence proposes as a value, such as "$249" for a price. Its hits are the evidence
that matches it, as pairs of a number (an index into the attribute's evidence) and a strength up to 1. The hits give its
log odds. `Candidate` and the `Weigher` that does the work are in kernels/evidence/candidates.pyx, and `Evidence` is in
model/description.py.
"""

import math
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from fastwrap._infer import Candidate, Role, Shape, Weigher
from fastwrap.base.limits import Limits
from fastwrap.base.scorer import logit
from fastwrap.engine.wrapper import Wrapper
from fastwrap.infer import built_in
from fastwrap.infer.combination import Combiner, Hits
from fastwrap.infer.document import Document
from fastwrap.infer.findings import ANALYSED_ELEMENTS, Elements, Finder, elements_of
from fastwrap.infer.related_items import error_finder, related_item_words
from fastwrap.model.description import (
    CONTENT,
    PRIOR,
    STATED,
    Attribute,
    Evidence,
    Field,
    Model,
    attributes_of,
    entities_of,
)
from fastwrap.model.spotting import Spotter
from fastwrap.model.token_patterns import Pattern, Phrases
from fastwrap.model.tokens import MOST_TOKENS, Span
from fastwrap.model.values import ValueReader

# Every attribute has this evidence too. It applies on a site for which a wrapper was learned (sites.py).
WRAPPER = Evidence("is found by the site's wrapper", (), precision=0.6, recall=0.0, group="wrapper", origin="site")
NOT_WRAPPER = WRAPPER._replace(kind="is passed over by the site's wrapper", precision=0.002)

FLOOR = -3.0  # the log odds below which a candidate is not even a last resort
MOST_COMPARED = 500  # examples
# The most tokens that a value may have for each word of its `length`, and the least that this bound is.
# Without a bound, the phrases of one long line would cost its square.
_TOKENS_OF_A_WORD, _LEAST_TOKENS = 20, 300
_LEAST_PROPOSING = 0.05  # the precision from which the text on the left or right proposes phrases
_LEAST_SIMILARITY = 50  # per cent; a text that is less like every example has the distance 1
_SPLIT_AT_SIGN_STRENGTH = 0.3  # to cut "$40" at its sign is a lesser fault than to cut "A4"

_SELECTING = ("in", "mentioned_in")  # the kinds of evidence that are CSS selectors
_APPROXIMATE = ("like", "near")  # the kinds that measure a distance: from examples, and from a mean
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
# For each shape that the kernel sees in a phrase: the kind of evidence that it is a hit for, and the hit's strength.
_SHAPES = {
    Shape.HOLDS_SEVERAL: (built_in.SEVERAL, 1.0),
    Shape.FILLS_ELEMENT: (built_in.WHOLE, 1.0),
    Shape.SPLITS_WORD: (built_in.SPLITS, 1.0),
    Shape.SPLITS_AT_SIGN: (built_in.SPLITS, _SPLIT_AT_SIGN_STRENGTH),
    Shape.OPENS_MID_PHRASE: (built_in.OPENS_MID, 1.0),
    Shape.CLOSES_MID_PHRASE: (built_in.CLOSES_MID, 1.0),
    Shape.HAS_LINES: (built_in.LINES, 1.0),
    Shape.IS_IN_TITLE: (built_in.IN_TITLE, 1.0),
    Shape.IS_A_LABEL: (built_in.IS_LABEL, 1.0),
    Shape.IS_IN_A_FIELD: (built_in.IN_A_FIELD, 1.0),
    Shape.AT_BASE_RATE: (built_in.BASE_RATE, 1.0),
    Shape.IS_NEAR_HEADLINE: (built_in.NEAR, 1.0),
    Shape.IS_BEFORE_HEADLINE: (built_in.BEFORE, 1.0),
    Shape.IS_TEMPLATE: (built_in.TEMPLATE, 1.0),
    Shape.IS_PART_OF_A_MATCH: (built_in.PART, 1.0),
    Shape.IS_REPEATED: (built_in.REPEATED, 1.0),
    Shape.IS_WRAPPED: (WRAPPER.kind, 1.0),
    Shape.IS_PASSED_OVER: (NOT_WRAPPER.kind, 1.0),
}
_ZEROED = str.maketrans("123456789", "0" * 9)


class SiteEvidence(NamedTuple):
    """What the study of a site says about one of its pages."""

    template: Container[int] = frozenset()  # the hashes of the texts that are on most of the site's pages
    wrapped: Mapping[Field, set[Span]] = {}  # the phrases that the site's wrapper finds on this page
    fits_wrapper: bool = False  # the wrapper has several fields, and finds all of them on this page


class _Search(NamedTuple):
    """A piece of evidence that is looked for on each page."""

    number: int
    evidence: Evidence
    sought: int | Elements  # the number of a token pattern, or elements


class _Measure(NamedTuple):
    """A distance, and the approximate evidence that depends on it."""

    kind: str
    distance_of: Callable[[str], float]
    numbers: list[int]  # of the evidence, which has one piece for each band of distances


def comparable(text: str) -> str:
    """Return the text in lower case with each digit as 0, so that two model numbers are alike whatever their digits."""
    return text.casefold().translate(_ZEROED)


def distance(text: str, examples: Sequence[str]) -> float:
    """Return the distance to the nearest example, from 0 to 1: the share of characters to insert or delete."""
    nearest = process.extractOne(comparable(text), examples, scorer=fuzz.ratio, score_cutoff=_LEAST_SIMILARITY)
    if not nearest:
        return 1
    _, similarity, _ = nearest
    return 1 - similarity / 100


def _pattern_of(evidence: Evidence) -> Pattern | None:
    """Return the token pattern to look for. For likeness, it is the examples' long words that are not in lower case."""
    if evidence.kind != "like":
        return evidence.pattern
    words = {word for example in evidence.match[:MOST_COMPARED] for word in _LONG_WORD.findall(example)}
    return Phrases(tuple(sorted(word for word in words if not word.islower())))


def _roles_of(evidence: Evidence) -> int:
    """Return the `Role` flags that tell the kernel what a match of this evidence does.

    PROPOSES: the phrases that it finds become candidates. SHAPES: it says where a value starts and ends. MARKS_ITEM: a
    full match is one item of a list. VOUCHES: the phrase is data even if most pages of the site have it. Any label says
    that much, even a label of another value, such as "Was".
    """
    if evidence.is_against:
        return Role.VOUCHES if evidence.kind == "label" else 0
    is_content = evidence.group == CONTENT
    is_too_weak = evidence.kind in ("left", "right") and evidence.precision < _LEAST_PROPOSING
    least_distance, _ = evidence.band
    roles = 0
    if not is_too_weak and not least_distance:  # of several bands, the nearest proposes for all
        roles |= Role.PROPOSES
    if is_content and evidence.kind in ("pattern", "regex", "units"):
        roles |= Role.SHAPES
    if is_content or evidence.kind == "label":
        roles |= Role.VOUCHES
    if is_content or evidence.kind == "in":
        roles |= Role.MARKS_ITEM
    return roles


def _searches_for(attribute: Attribute, pattern_numbers: Mapping[Pattern, int]) -> Iterator[_Search]:
    for number, evidence in enumerate(attribute.evidence):
        if evidence.match and evidence.kind not in ("near", *STATED):
            pattern = _pattern_of(evidence)
            yield _Search(number, evidence, pattern_numbers[pattern] if pattern else elements_of(evidence))


class AttributeReader:
    """Finds and weighs the candidates of one attribute."""

    def __init__(self, attribute: Attribute, model: Model, pattern_numbers: Mapping[Pattern, int]):
        self.attribute = attribute
        self.evidence = (*attribute.evidence, WRAPPER, NOT_WRAPPER)
        self.combiner = Combiner(self.evidence, model.combine)
        self.values = ValueReader(attribute, model.locale)
        # A feature is evidence that code computes, such as "splits a word". It has nothing to match.
        self._feature_numbers: dict[str, int] = {}
        self._content_numbers: set[int] = set()  # of the evidence that speaks for a phrase by what it says
        for number, evidence in enumerate(self.evidence):
            if not evidence.match:
                self._feature_numbers[evidence.kind] = number
            if evidence.group == CONTENT and not evidence.is_against:
                self._content_numbers.add(number)
        self._searches = list(_searches_for(attribute, pattern_numbers))
        self._measures = self._make_measures()
        self._weigher = self._make_weigher(model)

    def _make_measures(self) -> list[_Measure]:
        bands: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        for number, evidence in enumerate(self.evidence):
            if evidence.kind in _APPROXIMATE:
                bands.setdefault((evidence.kind, evidence.match), []).append(number)
        return [_Measure(kind, self._distance_from(kind, match), numbers) for (kind, match), numbers in bands.items()]

    def _make_weigher(self, model: Model) -> Weigher:
        attribute = self.attribute
        # With a subject, weaker candidates are kept too, since they can confirm a value in the page's metadata.
        floor = logit(PRIOR) if model.roots[0].subject else FLOOR
        shapes = [_SHAPES[shape] for shape in Shape]
        return Weigher(
            self.combiner.odds,
            bytes(map(_roles_of, self.evidence)),
            [(self._feature_numbers.get(kind, -1), strength) for kind, strength in shapes],
            longest=int(min(max(_TOKENS_OF_A_WORD * attribute.length.most, _LEAST_TOKENS), MOST_TOKENS)),
            words=attribute.length,
            hopeless=floor - self._most_gained_later() if model.combine == "odds" else -math.inf,
            floor=floor,
            is_list=attribute.is_list,
            is_text=attribute.type == "text",
            approximate=self._approximate_hits if self._measures else None,
        )

    def _most_gained_later(self) -> float:
        """Return the most log odds that a phrase can gain after the kernel has decided whether it is hopeless."""
        later_hits = []
        for number, evidence in enumerate(self.attribute.evidence):
            is_computed = not evidence.match or evidence.kind in _APPROXIMATE
            is_known_early = evidence.kind in (built_in.WHOLE, built_in.BASE_RATE)
            if is_computed and not is_known_early and not evidence.is_against:
                later_hits.append((number, 1.0))
        return self.combiner.log_odds(later_hits) - self.combiner.log_odds([])

    def pattern_numbers_of(self, kind: str) -> Iterator[int]:
        """Yield the numbers of the token patterns of one kind of evidence, such as "label"."""
        for _, evidence, sought in self._searches:
            if evidence.kind == kind and isinstance(sought, int):
                yield sought

    def selectors_for(self) -> Iterator[str]:
        """Yield the selectors of the `in` evidence that speaks for the attribute."""
        for _, evidence, sought in self._searches:
            if evidence.kind == "in" and not evidence.is_against and isinstance(sought, str):
                yield sought

    def hits_of(self, features: Mapping[str, float]) -> Iterator[tuple[int, float]]:
        """Yield a hit for each feature whose strength is not 0, if the attribute has evidence of that kind."""
        for kind, strength in features.items():
            if strength and kind in self._feature_numbers:
                yield self._feature_numbers[kind], float(strength)

    def _distance_from(self, kind: str, match: tuple[str, ...]) -> Callable[[str], float]:
        """Return a function for a text's distance from examples, or from a mean; that gives -1 for no number."""
        if kind == "like":
            examples = [*map(comparable, match[:MOST_COMPARED])]
            return lambda text: distance(text, examples)
        mean, deviation = map(float, match)
        return lambda text: -1 if (number := self.values.number(text)) is None else abs(number - mean) / deviation

    def _approximate_hits(self, text: str, hits: Hits) -> Iterator[tuple[int, float]]:
        """Yield a hit for each band that the text's distance falls in. An exact match gains nothing by likeness."""
        is_exact = any(number in self._content_numbers for number, _ in hits)
        for kind, distance_of, numbers in self._measures:
            if is_exact and kind == "like":
                continue
            measured = distance_of(text)
            for number in numbers:
                low, high = self.evidence[number].band
                if low <= measured < high:
                    yield number, 1

    def value_of(self, document: Document, first: int, stop: int, text: str) -> Any:
        """Return a phrase's typed value, or None if the phrase cannot be the attribute."""
        start, end = document.characters(first, stop)
        if self.attribute.type != "text" and document.splits_a_number(start, end):
            return None
        if document.is_plain:
            return self.values.value(text)
        return self.values.value_in(document.passage, start, end, document.language)

    def candidates(
        self,
        finder: Finder,
        site_evidence: SiteEvidence,
        *,
        keeps_unlikely: bool,
        given: set[Span] | None = None,
        headline: int = -1,
    ) -> list[Candidate]:
        """Return the candidates among the `given` phrases, or else among the phrases that some evidence proposes.

        `keeps_unlikely` keeps even those with very low odds. `headline` is the token where the headline starts, or -1.
        """
        attribute = self.attribute
        reaches = []  # a reach knows the phrases on this page that a piece of evidence applies to
        for number, evidence, sought in self._searches:
            if isinstance(sought, int):
                reach = finder.reach_of_pattern(sought, evidence.kind, attribute)
            else:
                reach = finder.reach_of_elements(sought, evidence, attribute)
            if reach:
                reaches.append((number, reach))
        value_of = None if self.values.takes_any_text else partial(self.value_of, finder.document)
        wrapped = site_evidence.wrapped.get(attribute.field, set())
        return self._weigher.candidates(
            finder.labels, reaches, value_of, site_evidence.template, wrapped, given, headline, keeps_unlikely
        )


class ModelReader:
    """A compiled model: an `AttributeReader` for each attribute, and one spotter that finds all their patterns."""

    def __init__(self, model: Model, limits: Limits):
        self._model, self._limits = model, limits
        self.related_item_words = related_item_words(model)
        all_evidence = [evidence for attribute in attributes_of(model) for evidence in attribute.evidence]
        selectors = [", ".join(evidence.match) for evidence in all_evidence if evidence.kind in _SELECTING]
        selectors = [selector for selector in selectors if selector not in ANALYSED_ELEMENTS] + [built_in.HEADLINE]
        self._spotter = Spotter(filter(None, map(_pattern_of, all_evidence)), selectors, model.locale, limits)
        self.readers = {
            entity.name: [AttributeReader(attribute, model, self._spotter.patterns) for attribute in entity.attributes]
            for entity in entities_of(model)
        }
        self._label_numbers = self._pattern_numbers_of("label")
        self._heading_numbers = self._pattern_numbers_of("under")

    def _pattern_numbers_of(self, kind: str) -> set[int]:
        all_readers = (reader for readers in self.readers.values() for reader in readers)
        return {number for reader in all_readers for number in reader.pattern_numbers_of(kind)}

    def __reduce__(self) -> tuple[type["ModelReader"], tuple[Model, Limits]]:
        return ModelReader, (self._model, self._limits)

    @cached_property
    def _error_finder(self) -> Wrapper:
        return error_finder(self._limits)

    def is_error_page(self, document: Document) -> bool:
        return not document.is_plain and self._error_finder.extract(document.page)["error"] is not None

    def finder(self, document: Document) -> Finder:
        """Look for all the model's patterns and selectors on a page, and return what was found."""
        return Finder(document, *self._spotter.spot(document), self._label_numbers, self._heading_numbers)

    def candidates(
        self, finder: Finder, site_evidence: SiteEvidence, *, keeps_unlikely: bool
    ) -> dict[str, list[list[Candidate]]]:
        """Return a page's candidates by the entity's name, with one list for each of its attributes."""
        return {
            name: [reader.candidates(finder, site_evidence, keeps_unlikely=keeps_unlikely) for reader in readers]
            for name, readers in self.readers.items()
        }
