"""Adds what samples show to a model: new evidence, its precision and recall from counts, and all the weights.

The trainer locates each sample's values on its page, and proposes evidence from them (pattern_proposals.py). It then
marks each candidate on those pages as right or wrong, and fits the weights to contests between them (weights.py).
A candidate is a phrase that may be a value, and its hits are the evidence that matches it, as pairs of a number and a
strength. A sample's unit is its site, if it has one. Precision is how often a match is the attribute, and recall is how
often the attribute has a match.

A piece of evidence is one `Evidence`, and its number is its index among those of its attribute.
docs/reference/models.md lists the kinds. The samples add three that hold values: "examples" matches a known value,
"like" a text whose distance from the known values lies in its `band`, and "near" a number by its distance from their
mean. Here any other new piece is called a pattern. `PRIOR` is the chance that a phrase is the attribute before any
evidence. A span is a phrase's first token and the token after its last.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.base.scorer import logit, probability_of
from fastwrap.infer import weights
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import MOST_COMPARED, ModelReader, SiteEvidence, comparable, distance
from fastwrap.infer.combination import Hits
from fastwrap.infer.document import Document
from fastwrap.infer.lattice import best_of
from fastwrap.infer.pattern_proposals import SAMPLES, Mention, bare, from_mentions, from_values
from fastwrap.infer.samples import Sample
from fastwrap.model.description import CONTENT, PRIOR, Attribute, Evidence, Field, Model, attributes_of, entities_of
from fastwrap.model.tokens import EDGE, Span
from fastwrap.model.values import ValueReader

_PAGES_OF_A_UNIT = 2.0  # the most that a site's pages count for, since they repeat each other
_VALUES_OF_A_PAGE = 3.0  # the most that a page's values count for, for the same reason
_MOST_RIVALS = 12  # wrong candidates on a page, for each right one
_MOST_BASE_SHIFT = 1  # in log odds, either way

# Which mention of a value is meant, in log odds.
_LEAST_MENTION_ODDS = -4  # also those of a mention that is no candidate
_WHOLE_ELEMENT_BONUS, _TITLE_PENALTY = 1, 3

# Counting.
_UNSEEN = 2.0  # matches at the base rate that a pattern is taken to have besides those that were counted
_LEAST_UNITS_FOR_RECALL = 3  # one site is weak proof that others do the same, and no proof that they always do
# A new piece's weight is (units + 0.7) / (units + 2), which nears 1 as more units have right matches of it.
_ASSUMED_RIGHT_UNITS, _ASSUMED_UNITS = 0.7, 2

# Which new patterns are kept.
_LEAST_PRECISION = 2 * PRIOR
_FEW_UNITS, _LEAST_UNITS = 8, 3  # with more than a few units, a pattern must show itself in several
_LEAST_OTHER_UNITS = 2  # that must show a pattern for it to count on a page

_VALUE_KINDS = ("examples", "like", "near")  # evidence that holds the samples' values or their mean, and no pattern

_Odds = Mapping[Span, float]  # the log odds of each candidate


class _Seen(NamedTuple):
    """A candidate on a sample's page."""

    unit: str
    candidate: Candidate
    is_right: bool
    weight: float  # how much its page counts
    page: int  # the index of the sample


def _is_printed_as(candidate: Candidate, text: str) -> bool:
    """Return whether the text is the candidate's typed value as the output spells it, such as 1200 for "1,200"."""
    value = candidate.value
    if isinstance(value, str):
        return False
    return text == str(value) or (not isinstance(value, date) and text == f"{value:.15g}")


def _narrowed(
    text: str, document: Document, candidates: Sequence[Candidate], odds: _Odds, *, is_list: bool
) -> list[str]:
    """Return the values that a sample's text means.

    A sample may quote a whole line or list. If the model rejects that and takes a part, the part is meant.
    """
    spans = [*document.mentions_of(text)]
    if any(odds.get(span, 0) > 0 for span in spans):
        return [text]
    for first, stop in spans:
        if not is_list and (first, stop) not in odds:
            continue
        inner = [
            candidate
            for candidate in candidates
            if first <= candidate.start and candidate.stop <= stop and candidate.log_odds > 0
        ]
        if inner:
            texts = [candidate.text for candidate in best_of(inner)]
            return texts if is_list else texts[:1]
    return [text]


def _places(text: str, document: Document, candidates: Sequence[Candidate], odds: _Odds) -> list[Span]:
    """Return where a value stands as the attribute: its likeliest mention, and the others that are likely too."""
    spans = [*document.mentions_of(text)]
    spans += [candidate.span for candidate in candidates if _is_printed_as(candidate, text)]
    _, title_stop = document.title

    def merit(span: Span) -> float:
        first, stop = span
        log_odds = max(odds.get(span, _LEAST_MENTION_ODDS), _LEAST_MENTION_ODDS)
        if document.cut[first] >= EDGE and document.cut[stop] >= EDGE:  # both ends are at an element's edge
            log_odds += _WHOLE_ELEMENT_BONUS
        if first < title_stop:
            log_odds -= _TITLE_PENALTY
        return log_odds

    best = max(spans, key=merit, default=None)
    return [span for span in dict.fromkeys(spans) if span == best or odds.get(span, 0) > 0]


def _contests(
    all_seen: Sequence[_Seen], hits_of: Callable[[_Seen], Hits], *, are_many: bool
) -> Iterator[weights.Contest]:
    """Yield each page's contests. A right candidate must beat taking no value, and a wrong one must lose.

    The wrong candidate loses to a right one that it overlaps, or else to the page's best right one. If a page's values
    `are_many`, that would be no rival, and the wrong candidate loses to taking no value.
    """
    for _, of_page in groupby(all_seen, lambda seen: seen.page):
        ranked = sorted(of_page, key=lambda seen: -seen.candidate.log_odds)
        right = [seen for seen in ranked if seen.is_right]
        wrong = [seen for seen in ranked if not seen.is_right]
        # In these dicts the best candidate for a key stays, since it comes last.
        winners = {seen.candidate.text: seen for seen in reversed(right)}.values() if are_many else right[:1]
        right_by_token = {token: seen for seen in reversed(right) for token in range(*seen.candidate.span)}
        value_count = max(len(winners), 1)
        share = min(1, _VALUES_OF_A_PAGE / value_count)
        for winner in winners:
            yield weights.Contest(hits_of(winner), None, share * winner.weight)
        for loser in wrong[: _MOST_RIVALS * value_count]:
            rivals = [right_by_token[token] for token in range(*loser.candidate.span) if token in right_by_token]
            if not rivals and not are_many:
                rivals = right
            yield weights.Contest(hits_of(rivals[0]) if rivals else None, hits_of(loser), share * loser.weight)


def _proposes(evidence: Evidence) -> bool:
    """Return whether the evidence makes the phrases that it matches candidates."""
    return bool(evidence.match) and not evidence.is_against and evidence.kind != "near"


def _right_units(matched: Sequence[_Seen]) -> set[str]:
    return {seen.unit for seen in matched if seen.is_right}


def _counted(evidence: Evidence, matched: Sequence[_Seen], all_right: float) -> Evidence:
    """Return new evidence with its precision, recall and weight, from the candidates that it `matched`.

    `all_right` is the weight of all right candidates, matched or not.
    """
    # Context vouches for one end of a phrase, so the phrases that share that end count once, as right if any is.
    # Here the kinds "left" and "right" are the text before and after a phrase. Elsewhere, right means correct.
    uses_start, uses_stop = evidence.kind != "right", evidence.kind not in ("left", "label")
    places = {}
    for seen in sorted(matched, key=lambda seen: seen.is_right):
        start, stop = seen.candidate.span
        places[seen.page, start if uses_start else None, stop if uses_stop else None] = seen
    right = sum(place.weight for place in places.values() if place.is_right)
    total = sum(place.weight for place in places.values())
    units = len(_right_units(matched))

    assumed = evidence.precision if evidence.kind in _VALUE_KINDS else PRIOR
    precision = (right + _UNSEEN * assumed) / (total + _UNSEEN)
    if evidence.kind != "near":  # only a number's distance from the mean may speak against it
        precision = max(precision, PRIOR)
    has_recall = evidence.kind in ("label", "examples") and units >= _LEAST_UNITS_FOR_RECALL
    recall = right / (all_right + _UNSEEN) if has_recall else 0
    weight = (units + _ASSUMED_RIGHT_UNITS) / (units + _ASSUMED_UNITS)
    return evidence._replace(precision=precision, recall=recall, weight=weight)


def _with_counts(given: Sequence[Evidence], all_seen: Sequence[_Seen]) -> tuple[list[Evidence], dict[int, set[str]]]:
    """Return the evidence with its new pieces counted, and by each new pattern's number the units where it is right."""
    matched: dict[int, list[_Seen]] = defaultdict(list)
    for seen in all_seen:
        for number, _ in seen.candidate.hits:
            matched[number].append(seen)
    all_right = sum(seen.weight for seen in all_seen if seen.is_right)
    evidence = list(given)
    pattern_units = {}
    for number, piece in enumerate(given):
        if piece.origin == SAMPLES:
            evidence[number] = _counted(piece, matched[number], all_right)
            if piece.kind not in _VALUE_KINDS:
                pattern_units[number] = _right_units(matched[number])
    return evidence, pattern_units


def _base_rate(shift: float) -> Evidence:
    """Return evidence that matches every phrase, and so shifts all log odds."""
    shift = min(max(shift, -_MOST_BASE_SHIFT), _MOST_BASE_SHIFT)
    return Evidence(BASE_RATE, (), round(probability_of(logit(PRIOR) + shift), 6), 0, BASE_RATE, origin=SAMPLES)


class _Trainer:
    """Trains one model. It changes the samples' values to those that it takes them to mean."""

    def __init__(self, model: Model, samples: Sequence[Sample], limits: Limits, *, learns_values: bool):
        self._model, self._samples, self._limits, self._learns_values = model, samples, limits, learns_values
        self._pages = [(index, sample, sample.document) for index, sample in enumerate(samples) if sample.document]
        self._unit_sizes = Counter(sample.unit for _, sample, _ in self._pages)
        # Where each field's values stand, by page. A page on which some value was not found is left out.
        self._places: dict[Field, dict[int, list[Span]]] = defaultdict(dict)
        # For each field, the units in which each value occurs.
        self._units_of: dict[Field, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._one_per_page = {
            attribute.owner for entity in entities_of(model) if entity.per_page == 1 for attribute in entity.attributes
        }
        self.notes: list[str] = []

    def _candidates(self, model: Model) -> Iterator[tuple[int, Sample, Document, Attribute, list[Candidate]]]:
        """Yield each sample's index, the sample and its page, with each attribute that it gives and its candidates."""
        reader = ModelReader(model, self._limits)
        for page, sample, document in self._pages:
            found = reader.candidates(reader.finder(document), SiteEvidence(), keeps_unlikely=True)
            for entity in entities_of(model):
                for attribute, candidates in zip(entity.attributes, found[entity.name], strict=True):
                    if attribute.field in sample.values:
                        yield page, sample, document, attribute, candidates

    def _drop_misfits(self) -> None:
        """Drop and note the values that the model rules out, in the samples that have no page."""
        locale = self._model.locale
        readers = {attribute.field: ValueReader(attribute, locale) for attribute in attributes_of(self._model)}
        for sample in self._samples:
            if sample.document:
                continue
            for field, texts in sample.values.items():
                _, name = field
                misfits = [text for text in texts if readers[field].value(text) is None]
                for text in misfits:
                    self.notes.append(f"{sample.place}: {text!r} breaks the type, range or length of {name}")
                sample.values[field] = [text for text in texts if text not in misfits]

    def _locate(self) -> None:
        """Find where each sample's values stand on its page, and note the values that are not there."""
        for page, sample, document, attribute, candidates in self._candidates(self._model):
            odds = {candidate.span: candidate.log_odds for candidate in candidates}
            texts = []
            for given in sample.values[attribute.field]:
                texts += _narrowed(given, document, candidates, odds, is_list=attribute.is_list)
            sample.values[attribute.field] = texts
            places = [_places(text, document, candidates, odds) for text in texts]
            for text, spans in zip(texts, places, strict=True):
                if not spans:
                    self.notes.append(f"{sample.place}: {attribute.name} {text!r} is not on its page")
            if all(places):
                self._places[attribute.field][page] = [span for spans in places for span in spans]

    def _proposed(self, attribute: Attribute) -> list[Evidence]:
        """Return the attribute's evidence, followed by the new evidence that the samples suggest."""
        mentions = []
        for page, _, document in self._pages:
            mentions += [Mention(page, document, span) for span in self._places[attribute.field].get(page, ())]
        values = [text for sample in self._samples for text in sample.values.get(attribute.field, ())]
        all_values = {text.lower() for units_by_value in self._units_of.values() for text in units_by_value}
        return [
            *attribute.evidence,
            *from_values(attribute, values if self._learns_values else (), self._model.locale),
            *from_mentions(attribute, mentions, all_values),
        ]

    def _observe(self, model: Model) -> Mapping[Field, list[_Seen]]:
        """Return each field's candidates on the samples' pages, marked as right or wrong."""
        seen: dict[Field, list[_Seen]] = defaultdict(list)
        for page, sample, _, attribute, candidates in self._candidates(model):
            field = attribute.field
            if (places := self._places[field].get(page)) is None:
                continue
            weight = min(1, _PAGES_OF_A_UNIT / self._unit_sizes[sample.unit])
            right_texts, right_spans = {bare(text) for text in sample.values[field]}, set(places)
            missed = right_spans - {candidate.span for candidate in candidates}
            for candidate in candidates:
                is_right = candidate.span in right_spans
                # Another mention of a right value is neither right nor wrong, nor is a near miss if nothing hit.
                is_unclear = not is_right and (
                    candidate.text in right_texts
                    or any(candidate.start < stop and first < candidate.stop for first, stop in missed)
                )
                if not is_unclear:
                    seen[field].append(_Seen(sample.unit, candidate, is_right, weight, page))
        return seen

    def _held_out(self, attribute: Attribute, all_seen: Sequence[_Seen]) -> list[_Seen]:
        """Return the candidates with the hits that they would have if their own unit's values were no examples.

        Otherwise each right value matches itself, and the examples seem surer than they are on a new site.
        """
        evidence, units_of = attribute.evidence, self._units_of[attribute.field]
        of_examples = {
            number: piece
            for number, piece in enumerate(evidence)
            if piece.origin == SAMPLES and piece.kind in ("examples", "like")
        }
        of_content = {number for number, piece in enumerate(evidence) if piece.group == CONTENT}
        examples_elsewhere = {
            unit: [comparable(text) for text, units in units_of.items() if units != {unit}][:MOST_COMPARED]
            for unit in self._unit_sizes
        }
        held_out = []
        for seen in all_seen:
            candidate = seen.candidate
            hits = [(number, strength) for number, strength in candidate.hits if number not in of_examples]
            if len(hits) < len(candidate.hits):
                is_exact = any(number in of_content for number, _ in hits)  # then likeness adds nothing
                measured = 1 if is_exact else distance(candidate.text, examples_elsewhere[seen.unit])
                is_known_elsewhere = bool(units_of.get(candidate.text, set()) - {seen.unit})
                for number, piece in of_examples.items():
                    low, high = piece.band
                    is_hit = low <= measured < high if piece.kind == "like" else is_known_elsewhere
                    if is_hit:
                        hits.append((number, 1))
                seen = seen._replace(candidate=candidate.weighed(candidate.log_odds, hits))
            held_out.append(seen)
        return held_out

    def _useless(self, evidence: Sequence[Evidence], pattern_units: dict[int, set[str]]) -> set[int]:
        """Return the numbers of the new patterns that are too imprecise, or right in too few units."""
        least_units = _LEAST_UNITS if len(self._unit_sizes) > _FEW_UNITS else 0
        return {
            number
            for number, units in pattern_units.items()
            if evidence[number].precision < _LEAST_PRECISION or len(units) < least_units
        }

    def _fitted(self, attribute: Attribute, all_seen: Sequence[_Seen]) -> list[Evidence]:
        """Return the attribute's evidence with fitted weights, and without the new patterns that are useless."""
        if not any(seen.is_right for seen in all_seen):
            return [*attribute.evidence]
        all_seen = self._held_out(attribute, all_seen)
        evidence, pattern_units = _with_counts(attribute.evidence, all_seen)
        useless = self._useless(evidence, pattern_units)
        kept = [number for number in range(len(evidence)) if number not in useless]

        def fair_hits(seen: _Seen) -> Hits:
            """Return the hits that count. A pattern must not be weighed on the only pages that it came from."""
            return [
                (number, strength)
                for number, strength in seen.candidate.hits
                if number not in useless
                and (number not in pattern_units or len(pattern_units[number] - {seen.unit}) >= _LEAST_OTHER_UNITS)
            ]

        # Drop a candidate if none of its fair hits proposes it, since a new site would not have such a candidate.
        all_seen = [seen for seen in all_seen if any(_proposes(evidence[number]) for number, _ in fair_hits(seen))]
        if not any(seen.is_right for seen in all_seen):
            return [evidence[number] for number in kept]
        are_many = attribute.is_list or attribute.owner not in self._one_per_page
        contests = [*_contests(all_seen, fair_hits, are_many=are_many)]
        if self._model.combine == "odds":
            new_weights, shift = weights.fit_log_odds(evidence, contests)
        else:
            new_weights, shift = weights.for_mean(evidence, contests, self._model.combine), 0
        fitted = [evidence[number]._replace(weight=round(new_weights[number], 4)) for number in kept]
        return [*fitted, _base_rate(shift)] if shift else fitted

    def train(self) -> Model:
        self._drop_misfits()
        self._locate()
        for sample in self._samples:
            for field, texts in sample.values.items():
                for text in texts:
                    self._units_of[field][bare(text)].add(sample.unit)
        proposed = self._model.with_evidence(lambda attribute, _: self._proposed(attribute))
        seen = self._observe(proposed)
        return proposed.with_evidence(lambda attribute, _: self._fitted(attribute, seen.get(attribute.field, ())))


def train(
    model: Model, samples: Sequence[Sample], limits: Limits, *, learns_values: bool = True
) -> tuple[Model, list[str]]:
    """Return the trained model, and a note for each value that could not be used.

    Unless it `learns_values`, the model learns only from what stands around the values.
    """
    trainer = _Trainer(model, samples, limits, learns_values=learns_values)
    return trainer.train(), trainer.notes
