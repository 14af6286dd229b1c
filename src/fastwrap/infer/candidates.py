"""Attribute candidates: every phrase that some evidence proposes, with all the evidence that it has."""

import math
import re
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple
from zlib import crc32

from rapidfuzz import fuzz, process

from fastwrap._core import Reach, Shape, Shaper, hits_of_phrases
from fastwrap.base.limits import Limits
from fastwrap.infer import built_in as forms
from fastwrap.infer.bystanders import words_of_bystanders
from fastwrap.infer.combination import Combiner, Hits
from fastwrap.infer.document import Document
from fastwrap.infer.findings import JOINERS, Elements, Finder, Finding, elements_of
from fastwrap.model.description import CONTENT, STATED, Attribute, Evidence, Field, Model
from fastwrap.model.spotting import Spotter
from fastwrap.model.token_patterns import Pattern, Phrases
from fastwrap.model.tokens import EDGE, MOST_TOKENS, SEPARATED, Span
from fastwrap.model.values import ValueReader

WRAPPER = Evidence("is found by the site's wrapper", (), 0.6, 0.0, "wrapper", origin="site")
NOT_WRAPPER = Evidence("is passed over by the site's wrapper", (), 0.002, 0.0, "wrapper", origin="site")

FLOOR = -3.0  # the log odds below which a candidate is not even a last resort
MOST_COMPARED = 500  # examples
# What a value of so many words may have. Without a bound, the phrases of one long line would cost its square.
_TOKENS_OF_A_WORD, _LEAST_TOKENS = 20, 300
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
}
_ZEROED = str.maketrans("123456789", "0" * 9)


class Candidate(NamedTuple):
    start: int  # in tokens
    stop: int
    log_odds: float
    text: str
    value: Any
    hits: Hits

    def overlaps(self, other: "Candidate") -> bool:
        return self.start < other.stop and other.start < self.stop


class Local(NamedTuple):
    """What a site's local patterns say about one page."""

    template: Container[int] = frozenset()
    wrapped: Mapping[Field, set[Span]] = {}


def fingerprint(text: str) -> int:
    return crc32(text.encode())


def _is_template(document: Document, first: int, stop: int, local: Local) -> bool:
    if not local.template:
        return False
    level = SEPARATED if first < document.title[1] else EDGE
    pieces = (
        document.trimmed(document.cut_before(at, level), document.cut_after(at, level)) for at in {first, stop - 1}
    )
    return all(not p or fingerprint(document.text_of(*p)) in local.template for p in pieces)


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


class AttributeReader:
    def __init__(self, attribute: Attribute, model: Model, numbers: Mapping[Pattern, int]):
        self.attribute = attribute
        self.evidence = (*attribute.evidence, WRAPPER, NOT_WRAPPER)
        self.combiner = Combiner(self.evidence, model.combine)
        self.values = ValueReader(attribute, model.locale)
        self._forms = {each.kind: number for number, each in enumerate(self.evidence) if not each.match}
        self._sought = [
            (number, each, numbers[pattern] if (pattern := _pattern_of(each)) else elements_of(each))
            for number, each in enumerate(attribute.evidence)
            if each.match and each.kind not in ("near", *STATED)
        ]
        self._bands: dict[tuple[str, tuple[str, ...]], list[int]] = {}
        for number, each in enumerate(self.evidence):
            if each.kind in ("like", "near"):
                self._bands.setdefault((each.kind, each.match), []).append(number)
        self._measures = [(self._measure(*key), bands) for key, bands in self._bands.items()]
        self._content = {at for at, e in enumerate(self.evidence) if e.group == CONTENT and not e.is_against}
        self._shaped = {at for at in self._content if self.evidence[at].kind in ("pattern", "regex", "units")}
        self._labelled = {at for at, each in enumerate(self.evidence) if each.kind == "label"}
        self._shape_hits = cache(self._hits_of_shapes)
        known = {forms.WHOLE, forms.BASE_RATE}  # by the time that a phrase is given up
        unseen = ((at, e) for at, e in enumerate(attribute.evidence) if not e.match or e.kind in ("like", "near"))
        later = [(at, 1.0) for at, each in unseen if each.kind not in known]
        hope = self.combiner.log_odds([hit for hit in later if not self.evidence[hit[0]].is_against])
        self._hopeless = FLOOR - hope + self.combiner.log_odds([]) if model.combine == "odds" else -math.inf

    def numbers_of(self, kind: str) -> Iterator[int]:
        return (sought for _, each, sought in self._sought if each.kind == kind and isinstance(sought, int))

    def selectors_for(self) -> Iterator[str]:
        """Those that speak for the attribute."""
        return (
            sought
            for _, each, sought in self._sought
            if each.kind == "in" and not each.is_against and isinstance(sought, str)
        )

    def hits_of(self, own_forms: Mapping[str, float]) -> Iterator[tuple[int, float]]:
        return ((self._forms[form], float(own)) for form, own in own_forms.items() if own and form in self._forms)

    def _measure(self, kind: str, match: tuple[str, ...]) -> Callable[[str], float]:
        if kind == "like":
            examples = [*map(comparable, match[:MOST_COMPARED])]
            return lambda text: distance(text, examples)
        mean, deviation = map(float, match)
        return lambda text: -1 if (number := self.values.number(text)) is None else abs(number - mean) / deviation

    def _finding(self, finder: Finder, evidence: Evidence, sought: int | Elements) -> Finding | None:
        if isinstance(sought, str) and evidence.kind == "mentioned_in":
            return finder.mentions(sought)
        if not isinstance(sought, int):
            return finder.element(sought, evidence, self.attribute)
        if not finder.matches[sought]:
            return None
        if evidence.kind == "label":
            return finder.label(sought, self.attribute)
        if evidence.kind == "under":
            return finder.section(sought)
        if evidence.kind in ("left", "right"):
            return (finder.left if evidence.kind == "left" else finder.right)(sought, evidence)
        if evidence.kind == "like":
            return Finding(finder.around_words(sought) if not evidence.band[0] else (), Reach())
        return finder.content(sought)

    def _is_an_item(self, hits: Hits) -> bool:
        return any(
            at in self._content
            or (self.evidence[at].kind == "in" and strength == 1 and not self.evidence[at].is_against)
            for at, strength in hits
        )

    def _hits_of_shapes(self, shapes: int) -> list[tuple[int, float]]:
        own = {form: strength for shape, (form, strength) in _SHAPES.items() if shapes >> shape & 1}
        return [*self.hits_of({forms.BASE_RATE: 1.0} | own)]

    def _template_strength(self, hits: Hits) -> float:
        """All pages of a site can be about one make, so a value with good reasons loses little."""
        has_reasons = any(at in self._content or at in self._labelled for at, _ in hits)
        return (0.5 if self.attribute.is_list else 0.12) if has_reasons else 1

    def _approximate(self, text: str, hits: Hits) -> Iterator[tuple[int, float]]:
        """A phrase that matches exactly gains nothing by also being similar."""
        is_exact = any(number in self._content for number, _ in hits)
        for measure, bands in self._measures:
            if is_exact and self.evidence[bands[0]].kind == "like":
                continue
            gap = measure(text)
            yield from ((at, 1) for at in bands if self.evidence[at].band[0] <= gap < self.evidence[at].band[1])

    def _proposals(
        self, finder: Finder, wrapped: set[Span], given: set[Span] | None
    ) -> tuple[list[tuple[int, int, list[tuple[int, float]]]], set[Span]]:
        """Each phrase with the evidence that matches it, and the longest matches of the content patterns."""
        findings = [(at, found) for at, e, sought in self._sought if (found := self._finding(finder, e, sought))]
        proposed = (found.proposed for at, found in findings if not self.evidence[at].is_against)
        spans = wrapped.union(*proposed) if given is None else given
        longest = int(min(max(_TOKENS_OF_A_WORD * self.attribute.length.most, _LEAST_TOKENS), MOST_TOKENS))
        phrases = hits_of_phrases(
            finder.document.phrasing, spans, [(at, found.reach) for at, found in findings], longest
        )
        return phrases, {span for at, found in findings if at in self._shaped for span in found.proposed}

    def _value_of(self, document: Document, first: int, stop: int, text: str) -> Any:
        if document.garbles_a_number(first, stop, is_typed=self.attribute.type != "text"):
            return None
        if document.is_plain:
            return self.values.value(text)
        return self.values.value_in(document.passage, *document.characters(first, stop), document.language)

    def candidates(
        self, finder: Finder, local: Local, *, keeps_hopeless: bool, given: set[Span] | None = None
    ) -> list[Candidate]:
        """Of the `given` phrases, or else of those that some evidence proposes."""
        document, wrapped = finder.document, local.wrapped.get(self.attribute.field, set())
        proposals, shaped = self._proposals(finder, wrapped, given)
        inside = {token for first, stop in shaped for token in range(first + 1, stop)}
        counts = Counter(document.text_of(*span) for span in shaped if span[0] >= document.title[1])
        is_list, log_odds = self.attribute.is_list, self.combiner.log_odds
        shaper = Shaper(document.phrasing, finder.labels, document.title[1], JOINERS * is_list)
        candidates = []
        for first, stop, hits in proposals:
            is_wrapped = (first, stop) in wrapped
            is_shaped = any(at in self._shaped for at, _ in hits) if self._shaped else False
            shapes = shaper.shapes(first, stop, is_shaped, is_list and self._is_an_item(hits))
            own = hits + self._shape_hits(shapes)
            if not (keeps_hopeless or is_wrapped) and log_odds(own) < self._hopeless:
                continue
            written = document.text_of(first, stop)
            text = " ".join(written.split())
            if (value := self._value_of(document, first, stop, text)) is None:
                continue
            own += self.hits_of(
                {
                    forms.TEMPLATE: _is_template(document, first, stop, local) and self._template_strength(hits),
                    forms.PART: first in inside or stop in inside,
                    forms.REPEATED: counts.get(written, 0) > 1,
                    (WRAPPER if is_wrapped else NOT_WRAPPER).kind: bool(wrapped),
                }
            )
            if self._measures:
                own += [*self._approximate(text, own)]
            candidates.append(Candidate(first, stop, log_odds(own), text, value, own))
        return candidates


class ModelReader:
    """A model, compiled."""

    def __init__(self, model: Model, limits: Limits):
        self._model, self._limits, self.bystander_words = model, limits, words_of_bystanders(model)
        evidence = [each for attribute in model.attributes() for each in attribute.evidence]
        selectors = [", ".join(each.match) for each in evidence if each.kind in _SELECTING]
        selectors += [forms.HEADLINE] * bool(model.roots[0].subject)
        self._spotter = Spotter(filter(None, map(_pattern_of, evidence)), selectors, model.locale, limits)
        self.readers = {
            entity.name: [AttributeReader(each, model, self._spotter.patterns) for each in entity.attributes]
            for entity in model.entities()
        }
        self._label_numbers, self._heading_numbers = (
            {at for own in self.readers.values() for reader in own for at in reader.numbers_of(kind)}
            for kind in ("label", "under")
        )

    def __reduce__(self) -> tuple[type["ModelReader"], tuple[Model, Limits]]:
        return ModelReader, (self._model, self._limits)

    def finder(self, document: Document) -> Finder:
        return Finder(document, *self._spotter.spot(document), self._label_numbers, self._heading_numbers)

    def candidates(self, document: Document, local: Local, *, keeps_hopeless: bool) -> dict[str, list[list[Candidate]]]:
        """By entity, and then in the order of its attributes."""
        finder = self.finder(document)
        return {
            name: [reader.candidates(finder, local, keeps_hopeless=keeps_hopeless) for reader in own]
            for name, own in self.readers.items()
        }
