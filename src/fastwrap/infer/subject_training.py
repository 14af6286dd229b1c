"""Trains a model with a subject: fits its weights, so that its probabilities are those of the samples.

A subject is an entity that a whole page is about, and its signs are the evidence that a page is about one. A candidate
is a possible value, its hits are the evidence that matches it, and its merit says how right it is, from 0 to 1. A
contest (weights.py) says that one set of hits should beat another. A sample's unit is its site.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.base.scorer import logit, probability_of
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import AttributeReader, ModelReader
from fastwrap.infer.combination import Combiner, Hits
from fastwrap.infer.pattern_proposals import SAMPLES
from fastwrap.infer.samples import Sample
from fastwrap.infer.subject_proposals import with_proposals
from fastwrap.infer.subject_values import key_of
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.infer.weights import Contest, fit_log_odds
from fastwrap.model.description import PRIOR, Evidence, Model, Subject

_ROUNDS = 2  # the candidates depend on the weights
_MOST_RIVALS = 10  # wrong candidates that the right one is set against
_PAGES_OF_A_UNIT = 2.0  # the most that a site's pages count for, since they repeat each other
_LEAST_RIGHT_MERIT = 0.6  # from which the best list counts as right
_WRONG_MARGIN = 0.1  # by how much a list's merit must trail the right one's to count as wrong
# Freedom is the inverse of the regularisation. It grows with the pages, since a few should not overrule the model.
_MOST_FREEDOM, _PAGES_FOR_FREEDOM = 3.0, 30
_FOLDS, _UNITS_TO_CALIBRATE = 4, 12  # for the cross-validation, and the least units that it needs
# The values that are tried for a `Subject`. Its `doubt` is a temperature that divides the log odds, and its `ceiling`
# is the highest probability.
_DOUBTS = (1, 1.25, 1.5, 2, 2.5, 3, 4)
_CEILINGS = (1, 0.98, 0.96, 0.94, 0.92, 0.9, 0.85)


class _Case(NamedTuple):
    """An attribute's candidates on a sample's page."""

    unit: str
    weight: float  # how much the page counts
    ranked: Sequence[Candidate]  # the best first
    merits: Sequence[float]  # one for each candidate
    is_circular: bool  # as a `Sample` may be; it then says nothing of how often the model is right


class _Outcome(NamedTuple):
    """The best candidate of a case, under weights that were fitted on other sites."""

    log_odds: float
    merit: float
    weight: float  # of the case


class _Observations(NamedTuple):
    sign_contests: list[Contest]  # one for each page
    cases: list[list[_Case]]  # for each attribute
    notes: list[str]  # about the values that no evidence finds


def _merit(candidate: Candidate, known: Sequence[object]) -> float:
    """Return whether a value is among the keys of the `known` values, or for a list the F1 score of its items."""
    if not isinstance(candidate.value, list):
        return key_of(candidate.value) in known
    shared = Counter(map(key_of, candidate.value)) & Counter(known)
    return 2 * shared.total() / (len(candidate.value) + len(known))


def _contests(case: _Case) -> Iterator[Contest]:
    """Yield a case's contests. The right value must beat the wrong ones, and also beat taking no value.

    The best wrong value must lose to taking no value if it is ranked first, or if no value is right.
    """
    best_merit = max(case.merits, default=0)
    if best_merit < _LEAST_RIGHT_MERIT:
        if case.ranked:
            yield Contest(None, case.ranked[0].hits, case.weight)
        return
    right = case.ranked[case.merits.index(best_merit)]
    rated = zip(case.ranked, case.merits, strict=True)
    wrong = [candidate for candidate, merit in rated if merit < best_merit - _WRONG_MARGIN]
    yield Contest(right.hits, None, case.weight)
    for candidate in wrong[:_MOST_RIVALS]:
        yield Contest(right.hits, candidate.hits, case.weight)
    if wrong and wrong[0] is case.ranked[0]:
        yield Contest(None, wrong[0].hits, case.weight)


def _without_base_rate(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Return the evidence without the piece that training appends, which matches everything and shifts all odds."""
    return [piece for piece in evidence if piece.kind != BASE_RATE]


def _hits_among(hits: Hits, count: int) -> Hits:
    """Return the hits of the first `count` pieces of evidence."""
    return [(number, strength) for number, strength in hits if number < count]


def _fitted(
    current: Sequence[Evidence], contests: Sequence[Contest], start: Sequence[Evidence]
) -> tuple[Evidence, ...]:
    """Return the `start` evidence with fitted weights and a base rate last, or `current` if no contest has a winner."""
    if not any(contest.winner is not None for contest in contests):
        return tuple(current)
    count = len(start)  # an earlier round's base rate comes after these
    trimmed = [
        Contest(winner and _hits_among(winner, count), loser and _hits_among(loser, count), weight)
        for winner, loser, weight in contests
    ]
    pages = sum(contest.weight for contest in contests if contest.loser is None)
    freedom = min(max(pages / _PAGES_FOR_FREEDOM, 1), _MOST_FREEDOM)
    weights, shift = fit_log_odds(start, trimmed, freedom)
    base_rate = round(probability_of(logit(PRIOR) + shift), 6)
    base = Evidence(BASE_RATE, match=(), precision=base_rate, recall=0, group=BASE_RATE, origin=SAMPLES)
    return *(piece._replace(weight=round(weight, 3)) for piece, weight in zip(start, weights, strict=True)), base


def _held_out(evidence: Sequence[Evidence], cases: Sequence[_Case]) -> Iterator[_Outcome]:
    """Yield the outcome of each case by cross-validation over the sites, or nothing if there are too few sites."""
    units = dict.fromkeys(case.unit for case in cases)
    if len(units) < _UNITS_TO_CALIBRATE:
        return
    fold_of = {unit: index % _FOLDS for index, unit in enumerate(units)}
    count = len(evidence)
    for fold in range(_FOLDS):
        contests = [contest for case in cases if fold_of[case.unit] != fold for contest in _contests(case)]
        fitted = _fitted(evidence, contests, evidence)
        combiner = Combiner(fitted, "odds")
        base_rate = [(count, 1.0)] if len(fitted) > count else []
        for case in cases:
            if fold_of[case.unit] == fold and case.ranked and not case.is_circular:
                odds = [combiner.log_odds([*_hits_among(value.hits, count), *base_rate]) for value in case.ranked]
                yield _Outcome(max(odds), case.merits[odds.index(max(odds))], case.weight)


def _calibrated(subject: Subject, outcomes: Sequence[_Outcome]) -> Subject:
    """Return the subject with the doubt and the ceiling whose probabilities come nearest to the outcomes' merits."""

    def loss(tried: Subject) -> float:
        return sum(weight * (tried.chance(log_odds) - merit) ** 2 for log_odds, merit, weight in outcomes)

    return min((subject._replace(doubt=doubt, ceiling=ceiling) for doubt in _DOUBTS for ceiling in _CEILINGS), key=loss)


def _known_keys(reader: AttributeReader, texts: Sequence[str], language: str) -> list[object]:
    """Return the keys by which a sample's values are compared with candidates."""
    values = (text if reader.attribute.type == "url" else reader.values.stated(text, language) for text in texts)
    return [key_of(text if value is None else value) for text, value in zip(texts, values, strict=True)]


def _observe(reader: SubjectReader, samples: Sequence[Sample]) -> _Observations:
    """Parse each sample's page, and rate the candidates by the sample's values."""
    unit_sizes = Counter(sample.unit for sample in samples)
    field_counts = Counter((sample.unit, field) for sample in samples if sample.has_values for field in sample.values)
    observed = _Observations(sign_contests=[], cases=[[] for _ in reader.readers], notes=[])
    for sample in samples:
        assert sample.document
        parse = SubjectParse(reader, sample.document.page, document=sample.document)
        has_no_subject = len(sample.values) == len(reader.readers) and not sample.has_values
        if parse.is_ruled_out:
            if sample.page and not has_no_subject:
                observed.notes.append(f"{sample.place}: the page has none of the model's needs")
            continue
        weight = min(1, _PAGES_OF_A_UNIT / unit_sizes[sample.unit])
        if has_no_subject:
            observed.sign_contests.append(Contest(None, parse.signs, weight))
            continue
        observed.sign_contests.append(Contest(parse.signs, None, weight))
        # A user's sample is written with a decimal point, and one that a page gave is in the page's language.
        language = "" if sample.page else sample.document.language
        for index, attribute_reader in enumerate(reader.readers):
            attribute = attribute_reader.attribute
            if (texts := sample.values.get(attribute.field)) is None:
                continue
            ranked, known = parse.ranked(index), _known_keys(attribute_reader, texts, language)
            merits = [_merit(candidate, known) for candidate in ranked]
            weight = min(1, _PAGES_OF_A_UNIT / max(field_counts[sample.unit, attribute.field], 1))
            observed.cases[index].append(_Case(sample.unit, weight, ranked, merits, sample.is_circular))
            if sample.is_circular and (stated := parse.stated_by_item(index)):
                # Such a sample shows its value, but an item must still be believed on a page that does not.
                observed.cases[index].append(_Case(sample.unit, weight, [stated], [1], is_circular=True))
            if sample.page and texts and not any(merits):
                observed.notes.append(
                    f"{sample.place}: no evidence finds the {attribute.name} {texts[0]!r} on its page"
                )
    return observed


def _round(model: Model, start: Model, samples: Sequence[Sample], limits: Limits) -> tuple[Model, list[str]]:
    """Find the candidates with `model`, and fit the weights of `start` to them. Return the result and the notes."""
    reader = SubjectReader(model, ModelReader(model, limits), limits)
    observed = _observe(reader, samples)
    entity = start.roots[0]
    assert entity.subject
    attributes = []
    outcomes: list[_Outcome] = []
    for original, current, cases in zip(entity.attributes, reader.entity.attributes, observed.cases, strict=True):
        evidence = _without_base_rate(original.evidence)
        contests = [contest for case in cases for contest in _contests(case)]
        attributes.append(original._replace(evidence=_fitted(current.evidence, contests, evidence)))
        outcomes += _held_out(evidence, cases)
    signs = reader.subject.signs
    if any(contest.winner is None for contest in observed.sign_contests):  # some page has no subject
        signs = _fitted(signs, observed.sign_contests, _without_base_rate(entity.subject.signs))
    subject = _calibrated(entity.subject._replace(signs=signs), outcomes)
    trained = entity._replace(attributes=tuple(attributes), subject=subject)
    return start._replace(roots=(trained,)), observed.notes


def with_fitted_weights(start: Model, samples: Sequence[Sample], limits: Limits) -> tuple[Model, list[str]]:
    """Return the model with its weights fitted to samples that have pages, and a note for each value that was lost."""
    model, notes = start, list[str]()
    for _ in range(_ROUNDS):
        model, notes = _round(model, start, samples, limits)
    return model, notes


def train_subject(start: Model, samples: Sequence[Sample], limits: Limits) -> tuple[Model, list[str]]:
    """Return the model with new evidence and fitted weights, and a note for each sample or value that was not used."""
    with_pages = [sample for sample in samples if sample.document]
    model, notes = with_fitted_weights(with_proposals(start, with_pages, limits), with_pages, limits)
    unused = (sample.place for sample in samples if not sample.document)
    return model, [*(f"{place}: this model learns only from samples that have a _source" for place in unused), *notes]
