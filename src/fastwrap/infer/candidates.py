"""Attribute candidates: every phrase that some evidence proposes, with all the evidence that it has."""

import math
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from rapidfuzz import fuzz, process

from fastwrap._infer import Candidate, Role, Shape, Weigher
from fastwrap.base.limits import Limits
from fastwrap.engine.wrapper import Wrapper
from fastwrap.infer import built_in as forms
from fastwrap.infer.combination import Combiner, Hits, logit
from fastwrap.infer.document import Document
from fastwrap.infer.findings import Finder, elements_of
from fastwrap.infer.related_items import error_finder, related_item_words
from fastwrap.model.description import CONTENT, PRIOR, STATED, Attribute, Evidence, Field, Model
from fastwrap.model.spotting import Spotter
from fastwrap.model.token_patterns import Pattern, Phrases
from fastwrap.model.tokens import MOST_TOKENS, Span
from fastwrap.model.values import ValueReader

WRAPPER = Evidence("is found by the site's wrapper", (), 0.6, 0.0, "wrapper", origin="site")
NOT_WRAPPER = Evidence("is passed over by the site's wrapper", (), 0.002, 0.0, "wrapper", origin="site")

FLOOR = -3.0  # the log odds below which a candidate is not even a last resort
MOST_COMPARED = 500  # examples
# What a value of so many words may have. Without a bound, the phrases of one long line would cost its square.
_TOKENS_OF_A_WORD, _LEAST_TOKENS = 20, 300
_LEAST_PROPOSING = 0.05  # the precision from which context proposes phrases
_SELECTING = ("in", "mentioned_in")
_SHAPES = {
    Shape.HOLDS_SEVERAL: (forms.SEVERAL, 1.0),
    Shape.FILLS_ELEMENT: (forms.WHOLE, 1.0),
    Shape.SPLITS_WORD: (forms.SPLITS, 1.0),
    Shape.SPLITS_AT_SIGN: (forms.SPLITS, 0.3),
    Shape.OPENS_MID_PHRASE: (forms.OPENS_MID, 1.0),
    Shape.CLOSES_MID_PHRASE: (forms.CLOSES_MID, 1.0),
    Shape.HAS_LINES: (forms.LINES, 1.0),
    Shape.IS_IN_TITLE: (forms.IN_TITLE, 1.0),
    Shape.IS_A_LABEL: (forms.IS_LABEL, 1.0),
    Shape.AT_BASE_RATE: (forms.BASE_RATE, 1.0),
    Shape.IS_NEAR_HEADLINE: (forms.NEAR, 1.0),
    Shape.IS_BEFORE_HEADLINE: (forms.BEFORE, 1.0),
    Shape.IS_TEMPLATE: (forms.TEMPLATE, 1.0),
    Shape.IS_PART_OF_A_MATCH: (forms.PART, 1.0),
    Shape.IS_REPEATED: (forms.REPEATED, 1.0),
    Shape.IS_WRAPPED: (WRAPPER.kind, 1.0),
    Shape.IS_PASSED_OVER: (NOT_WRAPPER.kind, 1.0),
}
_ZEROED = str.maketrans("123456789", "0" * 9)


class Local(NamedTuple):
    """What a site's local patterns say about one page."""

    template: Container[int] = frozenset()
    wrapped: Mapping[Field, set[Span]] = {}


def comparable(text: str) -> str:
    """Two model numbers are alike whatever their digits."""
    return text.casefold().translate(_ZEROED)


def distance(text: str, examples: Sequence[str]) -> float:
    """To the nearest, from 0 to 1: the share of characters that must be inserted or deleted."""
    nearest = process.extractOne(comparable(text), examples, scorer=fuzz.ratio, score_cutoff=50)
    return 1 - nearest[1] / 100 if nearest else 1


def _pattern_of(evidence: Evidence) -> Pattern | None:
    if evidence.kind != "like":
        return evidence.pattern
    words = {word for example in evidence.match[:MOST_COMPARED] for word in re.findall(r"[^\W\d_]{4,}", example)}
    return Phrases(tuple(sorted(word for word in words if not word.islower())))


def _role_of(evidence: Evidence) -> int:
    if evidence.is_against:
        return Role.VOUCHES * (evidence.kind == "label")
    is_content = evidence.group == CONTENT
    is_too_weak = evidence.kind in ("left", "right") and evidence.precision < _LEAST_PROPOSING
    return (
        Role.PROPOSES * (not is_too_weak and not evidence.band[0])
        | Role.SHAPES * (is_content and evidence.kind in ("pattern", "regex", "units"))
        | Role.VOUCHES * (is_content or evidence.kind == "label")
        | Role.MARKS_ITEM * (is_content or evidence.kind == "in")
    )


class AttributeReader:
    def __init__(self, attribute: Attribute, model: Model, numbers: Mapping[Pattern, int]):
        self.attribute = attribute
        self.evidence = (*attribute.evidence, WRAPPER, NOT_WRAPPER)
        self.combiner = Combiner(self.evidence, model.combine)
        self.values = ValueReader(attribute, model.locale)
        self._forms = {evidence.kind: number for number, evidence in enumerate(self.evidence) if not evidence.match}
        self._sought = [
            (number, evidence, numbers[pattern] if (pattern := _pattern_of(evidence)) else elements_of(evidence))
            for number, evidence in enumerate(attribute.evidence)
            if evidence.match and evidence.kind not in ("near", *STATED)
        ]
        bands: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        for number, evidence in enumerate(self.evidence):
            if evidence.kind in ("like", "near"):
                bands.setdefault((evidence.kind, evidence.match), []).append(number)
        self._measures = [(self._measure(*key), own) for key, own in bands.items()]
        self._content = {index for index, e in enumerate(self.evidence) if e.group == CONTENT and not e.is_against}
        floor = logit(PRIOR) if model.roots[0].subject else FLOOR  # a stated value gains from any likelier mention
        self._weigher = Weigher(
            self.combiner.odds,
            bytes(map(_role_of, self.evidence)),
            [(self._forms.get(_SHAPES[shape][0], -1), _SHAPES[shape][1]) for shape in Shape],
            longest=int(min(max(_TOKENS_OF_A_WORD * attribute.length.most, _LEAST_TOKENS), MOST_TOKENS)),
            words=attribute.length,
            hopeless=floor - self._most_gained_later() if model.combine == "odds" else -math.inf,
            floor=floor,
            is_list=attribute.is_list,
            is_text=attribute.type == "text",
            approximate=self._approximate if self._measures else None,
        )

    def _most_gained_later(self) -> float:
        """From the evidence that is not yet known when a phrase is given up."""
        later = [
            (index, 1.0)
            for index, evidence in enumerate(self.attribute.evidence)
            if not evidence.match or evidence.kind in ("like", "near")
            if evidence.kind not in (forms.WHOLE, forms.BASE_RATE) and not evidence.is_against
        ]
        return self.combiner.log_odds(later) - self.combiner.log_odds([])

    def numbers_of(self, kind: str) -> Iterator[int]:
        return (sought for _, evidence, sought in self._sought if evidence.kind == kind and isinstance(sought, int))

    def selectors_for(self) -> Iterator[str]:
        """Those that speak for the attribute."""
        return (
            sought
            for _, evidence, sought in self._sought
            if evidence.kind == "in" and not evidence.is_against and isinstance(sought, str)
        )

    def hits_of(self, own_forms: Mapping[str, float]) -> Iterator[tuple[int, float]]:
        return ((self._forms[form], float(own)) for form, own in own_forms.items() if own and form in self._forms)

    def _measure(self, kind: str, match: tuple[str, ...]) -> Callable[[str], float]:
        if kind == "like":
            examples = [*map(comparable, match[:MOST_COMPARED])]
            return lambda text: distance(text, examples)
        mean, deviation = map(float, match)
        return lambda text: -1 if (number := self.values.number(text)) is None else abs(number - mean) / deviation

    def _approximate(self, text: str, hits: Hits) -> Iterator[tuple[int, float]]:
        """A phrase that matches exactly gains nothing by also being similar."""
        is_exact = any(number in self._content for number, _ in hits)
        for measure, bands in self._measures:
            if is_exact and self.evidence[bands[0]].kind == "like":
                continue
            gap = measure(text)
            yield from ((at, 1) for at in bands if self.evidence[at].band[0] <= gap < self.evidence[at].band[1])

    def _value_of(self, document: Document, first: int, stop: int, text: str) -> Any:
        start, end = document.characters(first, stop)
        if self.attribute.type != "text" and document.splits_a_number(start, end):
            return None
        if document.is_plain:
            return self.values.value(text)
        return self.values.value_in(document.passage, start, end, document.language)

    def candidates(
        self,
        finder: Finder,
        local: Local,
        *,
        keeps_hopeless: bool,
        given: set[Span] | None = None,
        headline: int = -1,
    ) -> list[Candidate]:
        """Of the `given` phrases, or else of those that some evidence proposes."""
        attribute, found = self.attribute, []
        for number, evidence, sought in self._sought:
            if isinstance(sought, int):
                reach = finder.of_pattern(sought, evidence.kind, attribute)
            else:
                reach = finder.of_elements(sought, evidence, attribute)
            if reach:
                found.append((number, reach))
        value_of = None if self.values.takes_any_text else partial(self._value_of, finder.document)
        wrapped = local.wrapped.get(attribute.field, set())
        return self._weigher.candidates(
            finder.labels, found, value_of, local.template, wrapped, given, headline, keeps_hopeless
        )


class ModelReader:
    """A model, compiled."""

    def __init__(self, model: Model, limits: Limits):
        self._model, self._limits, self.related_item_words = model, limits, related_item_words(model)
        evidence = [evidence for attribute in model.attributes() for evidence in attribute.evidence]
        selectors = [", ".join(each.match) for each in evidence if each.kind in _SELECTING]
        selectors.append(forms.HEADLINE)
        self._spotter = Spotter(filter(None, map(_pattern_of, evidence)), selectors, model.locale, limits)
        self.readers = {
            entity.name: [AttributeReader(attribute, model, self._spotter.patterns) for attribute in entity.attributes]
            for entity in model.entities()
        }
        self._label_numbers, self._heading_numbers = (
            {at for own in self.readers.values() for reader in own for at in reader.numbers_of(kind)}
            for kind in ("label", "under")
        )

    def __reduce__(self) -> tuple[type["ModelReader"], tuple[Model, Limits]]:
        return ModelReader, (self._model, self._limits)

    @cached_property
    def _error_finder(self) -> Wrapper:
        return error_finder(self._limits)

    def is_error_page(self, document: Document) -> bool:
        return not document.is_plain and self._error_finder.extract(document.page)["error"] is not None

    def finder(self, document: Document) -> Finder:
        return Finder(document, *self._spotter.spot(document), self._label_numbers, self._heading_numbers)

    def candidates(self, finder: Finder, local: Local, *, keeps_hopeless: bool) -> dict[str, list[list[Candidate]]]:
        """By entity, and then in the order of its attributes."""
        return {
            name: [reader.candidates(finder, local, keeps_hopeless=keeps_hopeless) for reader in own]
            for name, own in self.readers.items()
        }
