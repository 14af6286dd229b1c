"""Fits the weights of a model with a subject, so that its probabilities are those of the samples."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import AttributeReader, ModelReader
from fastwrap.infer.combination import Combiner, Hits, logit, probability_of
from fastwrap.infer.pattern_proposals import SAMPLES
from fastwrap.infer.samples import Sample
from fastwrap.infer.subject_values import key_of
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.infer.weights import Contest, for_odds
from fastwrap.model.description import PRIOR, Evidence, Model, Subject

_ROUNDS = 2  # the candidates depend on the weights
_MOST_RIVALS = 10
_PAGES_OF_A_UNIT = 2.0
_RIGHT_LIST, _WORSE_LIST = 0.6, 0.1  # by the F1 of its items
_MOST_FREEDOM, _PAGES_FOR_FREEDOM = 3.0, 30  # a few pages should not overrule the model
_FOLDS, _UNITS_TO_CALIBRATE = 4, 12
_DOUBTS, _CEILINGS = (1, 1.25, 1.5, 2, 2.5, 3, 4), (1, 0.98, 0.96, 0.94, 0.92, 0.9, 0.85)


def _merit(candidate: Candidate, known: Sequence[object]) -> float:
    if not isinstance(candidate.value, list):
        return key_of(candidate.value) in known
    shared = Counter(map(key_of, candidate.value)) & Counter(known)
    return 2 * shared.total() / (len(candidate.value) + len(known))


class _Case(NamedTuple):
    """An attribute's candidates on a sample's page."""

    unit: str
    weight: float
    ranked: Sequence[Candidate]
    merits: Sequence[float]


def _contests(case: _Case) -> Iterator[Contest]:
    """The right value must beat the others, and the one that is ahead must be as likely as it says."""
    _, weight, ranked, merits = case
    best = max(merits, default=0)
    right = ranked[merits.index(best)] if best >= _RIGHT_LIST else None
    wrong = [
        candidate for candidate, merit in zip(ranked, merits, strict=True) if not right or merit < best - _WORSE_LIST
    ]
    if right:
        yield Contest(right.hits, None, weight)
        yield from (Contest(right.hits, candidate.hits, weight) for candidate in wrong[:_MOST_RIVALS])
    if wrong and (wrong[0] is ranked[0] or not right):
        yield Contest(None, wrong[0].hits, weight)


def _fitted(
    evidence: Sequence[Evidence], contests: Sequence[Contest], start: Sequence[Evidence]
) -> tuple[Evidence, ...]:
    """Each round starts from the model's own weights. The base rate is the last piece of evidence."""
    if not any(contest.winner is not None for contest in contests):
        return tuple(evidence)

    def without_base_rate(hits: Hits | None) -> Hits | None:
        return hits and [hit for hit in hits if hit[0] < len(start)]

    known = [Contest(without_base_rate(winner), without_base_rate(loser), own) for winner, loser, own in contests]
    pages = sum(contest.weight for contest in contests if contest.loser is None)
    weights, shift = for_odds(start, known, min(max(pages / _PAGES_FOR_FREEDOM, 1), _MOST_FREEDOM))
    base = Evidence(BASE_RATE, (), round(probability_of(logit(PRIOR) + shift), 6), 0, BASE_RATE, origin=SAMPLES)
    return *(evidence._replace(weight=round(weight, 3)) for evidence, weight in zip(start, weights, strict=True)), base


def _held_out(evidence: Sequence[Evidence], cases: Sequence[_Case]) -> Iterator[tuple[float, float, float]]:
    """For each case, with weights from other units: its best value's log odds and merit, and its own weight."""
    folds = {unit: index % _FOLDS for index, unit in enumerate(dict.fromkeys(case.unit for case in cases))}
    for fold in range(_FOLDS if len(folds) >= _UNITS_TO_CALIBRATE else 0):
        contests = [contest for case in cases if folds[case.unit] != fold for contest in _contests(case)]
        fitted = _fitted(evidence, contests, evidence)
        combiner, base_rate = Combiner(fitted, "odds"), ([(len(evidence), 1.0)] if len(fitted) > len(evidence) else [])
        for case in (case for case in cases if folds[case.unit] == fold and case.ranked):
            odds = [
                combiner.log_odds([hit for hit in candidate.hits if hit[0] < len(evidence)] + base_rate)
                for candidate in case.ranked
            ]
            yield max(odds), case.merits[odds.index(max(odds))], case.weight


def _calibrated(subject: Subject, outcomes: Sequence[tuple[float, float, float]]) -> Subject:
    def loss(tried: Subject) -> float:
        return sum(weight * (tried.chance(log_odds) - merit) ** 2 for log_odds, merit, weight in outcomes)

    return min((subject._replace(doubt=doubt, ceiling=ceiling) for doubt in _DOUBTS for ceiling in _CEILINGS), key=loss)


def _known(reader: AttributeReader, texts: Sequence[str]) -> list[object]:
    values = (text if reader.attribute.type == "url" else reader.values.stated(text, "") for text in texts)
    return [key_of(text if value is None else value) for text, value in zip(texts, values, strict=True)]


def _without_base_rate(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [each for each in evidence if each.kind != BASE_RATE]


def _round(model: Model, start: Model, samples: Sequence[Sample], limits: Limits) -> tuple[Model, list[str]]:
    reader = SubjectReader(model, ModelReader(model, limits), limits)
    entity, sizes = start.roots[0], Counter(sample.unit for sample in samples)
    assert entity.subject
    of_signs: list[Contest] = []
    of_values: list[list[_Case]] = [[] for _ in entity.attributes]
    notes = []
    for sample in samples:
        assert sample.document
        parse, weight = SubjectParse(reader, sample.document.page), min(1, _PAGES_OF_A_UNIT / sizes[sample.unit])
        if len(sample.values) == len(entity.attributes) and not any(sample.values.values()):
            of_signs.append(Contest(None, parse.signs, weight))
            continue
        of_signs.append(Contest(parse.signs, None, weight))
        for index, attribute_reader in enumerate(reader.readers):
            if (texts := sample.values.get(attribute_reader.attribute.field)) is not None:
                ranked, known = parse.ranked(index), _known(attribute_reader, texts)
                of_values[index].append(
                    _Case(sample.unit, weight, ranked, [_merit(candidate, known) for candidate in ranked])
                )
                if texts and not any(of_values[index][-1].merits):
                    notes.append(
                        f"{sample.place}: no evidence finds the {attribute_reader.attribute.name} "
                        f"{texts[0]!r} on its page"
                    )
    attributes = tuple(
        first._replace(
            evidence=_fitted(now.evidence, [*chain(*map(_contests, cases))], _without_base_rate(first.evidence))
        )
        for first, now, cases in zip(entity.attributes, reader.entity.attributes, of_values, strict=True)
    )
    has_both = any(sign.winner is None for sign in of_signs)
    signs = _fitted(reader.signs, of_signs if has_both else [], _without_base_rate(entity.subject.signs))
    pairs = zip(entity.attributes, of_values, strict=True)
    outcomes = [each for first, cases in pairs for each in _held_out(_without_base_rate(first.evidence), cases)]
    trained = entity._replace(
        attributes=attributes, subject=_calibrated(entity.subject._replace(signs=signs), outcomes)
    )
    return start._replace(roots=(trained,)), notes


def train_subject(start: Model, samples: Sequence[Sample], limits: Limits) -> tuple[Model, list[str]]:
    """The trained model, and a note for each sample or value that could not be used."""
    model, notes = start, list[str]()
    for _ in range(_ROUNDS):
        model, notes = _round(model, start, [sample for sample in samples if sample.document], limits)
    unused = (sample.place for sample in samples if not sample.document)
    return model, [*(f"{place}: this model learns only from samples that have a _source" for place in unused), *notes]
