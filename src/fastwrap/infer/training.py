"""Adds what samples show to a model: new patterns, their precision and recall from counts, and all the weights."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.base.limits import Limits
from fastwrap.infer import weights
from fastwrap.infer.built_in import BASE_RATE
from fastwrap.infer.candidates import MOST_COMPARED, Local, ModelReader, comparable, distance
from fastwrap.infer.combination import Hits, logit, probability_of
from fastwrap.infer.document import Document
from fastwrap.infer.lattice import best_of
from fastwrap.infer.pattern_proposals import SAMPLES, Mention, bare, from_mentions, from_values
from fastwrap.infer.samples import Sample, mentions_of
from fastwrap.model.description import CONTENT, PRIOR, Attribute, Evidence, Field, Model
from fastwrap.model.tokens import EDGE, Span
from fastwrap.model.values import ValueReader

_PAGES_OF_A_UNIT = 2.0  # the most that a site's pages count for, since they repeat each other
_UNSEEN = 2.0  # matches at the base rate that a pattern is taken to have besides those that were counted
_FEW_UNITS = 8  # with more, a pattern must show itself in several
_VALUES_OF_A_PAGE = 3.0  # the most that they count for, for the same reason
_MOST_RIVALS = 12
_LEAST_PRECISION = 2 * PRIOR

_Odds = Mapping[Span, float]


class _Seen(NamedTuple):
    """A candidate on a sample's page."""

    unit: str
    candidate: Candidate
    is_right: bool
    weight: float
    page: int


def _is_printed_as(candidate: Candidate, text: str) -> bool:
    """A typed value comes back from the output in another spelling than the page's."""
    value = candidate.value
    if isinstance(value, str):
        return False
    return text in (str(value), *([] if isinstance(value, date) else [f"{value:.15g}"]))


def _narrowed(
    text: str, document: Document, candidates: Sequence[Candidate], odds: _Odds, *, is_list: bool
) -> list[str]:
    """A sample may quote a whole line or list. If the model rejects that and takes a part, the part is meant."""
    spans = [*mentions_of(text, document)]
    if any(odds.get(span, -1) > 0 for span in spans):
        return [text]
    for first, stop in (span for span in spans if is_list or span in odds):
        inner = [
            candidate
            for candidate in candidates
            if first <= candidate.start and candidate.stop <= stop and candidate.log_odds > 0
        ]
        if inner:
            return [candidate.text for candidate in best_of(inner)][: None if is_list else 1]
    return [text]


def _places(text: str, document: Document, candidates: Sequence[Candidate], odds: _Odds) -> list[Span]:
    """Where a value stands as the attribute: its likeliest mention, and the others that are likely too."""
    spans = [
        *mentions_of(text, document),
        *(candidate.span for candidate in candidates if _is_printed_as(candidate, text)),
    ]

    def merit(span: Span) -> float:
        is_whole = all(document.cut[edge] >= EDGE for edge in span)
        return max(odds.get(span, -9), -4) + is_whole - 3 * (span[0] < document.title[1])

    best = max(spans, key=merit, default=None)
    return [span for span in dict.fromkeys(spans) if span == best or odds.get(span, -9) > 0]


def _contests(seen: Sequence[_Seen], hits: Callable[[_Seen], Hits], *, are_many: bool) -> Iterator[weights.Contest]:
    """A wrong candidate only has to lose to the right one that it competes with, if there is one."""
    for _, group in groupby(seen, lambda seen: seen.page):
        ranked = sorted(group, key=lambda seen: -seen.candidate.log_odds)
        right = [seen for seen in ranked if seen.is_right]
        best = {seen.candidate.text: seen for seen in right[::-1]}.values() if are_many else right[:1]
        share = min(1, _VALUES_OF_A_PAGE / max(len(best), 1))
        yield from (weights.Contest(hits(seen), None, share * seen.weight) for seen in best)
        by_token = {token: seen for seen in right[::-1] for token in range(*seen.candidate.span)}
        for wrong in [seen for seen in ranked if not seen.is_right][: _MOST_RIVALS * max(len(best), 1)]:
            rivals = [by_token[token] for token in range(*wrong.candidate.span) if token in by_token]
            rivals = rivals or ([] if are_many else right)
            yield weights.Contest(hits(rivals[0]) if rivals else None, hits(wrong), share * wrong.weight)


def _proposes(evidence: Evidence) -> bool:
    return bool(evidence.match) and not evidence.is_against and evidence.kind != "near"


class _Trainer:
    def __init__(self, model: Model, samples: Sequence[Sample], limits: Limits):
        self._model, self._samples, self._limits = model, samples, limits
        self._pages = [(index, sample, sample.document) for index, sample in enumerate(samples) if sample.document]
        self._sizes = Counter(sample.unit for _, sample, _ in self._pages)
        self._places: dict[Field, dict[int, list[Span]]] = defaultdict(dict)
        self._units_of: dict[Field, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._single = {a.owner for entity in model.entities() if entity.per_page == 1 for a in entity.attributes}
        self.notes: list[str] = []

    def _candidates(self, model: Model) -> Iterator[tuple[int, Sample, Document, Field, list[Candidate]]]:
        reader = ModelReader(model, self._limits)
        for page, sample, document in self._pages:
            found = reader.candidates(reader.finder(document), Local(), keeps_hopeless=True)
            for entity in model.entities():
                for attribute, own in zip(entity.attributes, found[entity.name], strict=True):
                    if (field := attribute.field) in sample.values:
                        yield page, sample, document, field, own

    def _locate(self) -> None:
        lists = {attribute.field for attribute in self._model.attributes() if attribute.is_list}
        for page, sample, document, field, own in self._candidates(self._model):
            odds = {candidate.span: candidate.log_odds for candidate in own}
            narrowed = (_narrowed(text, document, own, odds, is_list=field in lists) for text in sample.values[field])
            sample.values[field] = [text for texts in narrowed for text in texts]
            places = [_places(text, document, own, odds) for text in sample.values[field]]
            lost = (text for text, spans in zip(sample.values[field], places, strict=True) if not spans)
            self.notes += [f"{sample.place}: {field[1]} {text!r} is not on its page" for text in lost]
            if all(places):
                self._places[field][page] = [span for spans in places for span in spans]

    def _proposed(self, attribute: Attribute) -> list[Evidence]:
        field = attribute.field
        mentions = [
            Mention(page, document, span)
            for page, _, document in self._pages
            for span in self._places[field].get(page, ())
        ]
        values = [text for sample in self._samples for text in sample.values.get(field, ())]
        return [
            *attribute.evidence,
            *from_values(attribute, values, self._model.locale),
            *from_mentions(attribute, mentions, {text.lower() for unit in self._units_of.values() for text in unit}),
        ]

    def _observe(self, model: Model) -> Mapping[Field, list[_Seen]]:
        seen: dict[Field, list[_Seen]] = defaultdict(list)
        for page, sample, _, field, own in self._candidates(model):
            if (places := self._places[field].get(page)) is not None:
                weight = min(1, _PAGES_OF_A_UNIT / self._sizes[sample.unit])
                texts, spans = {bare(text) for text in sample.values[field]}, set(places)
                # Another mention of a right value is neither right nor wrong, nor is a near miss if nothing hit.
                missed = spans - {candidate.span for candidate in own}
                seen[field] += [
                    _Seen(sample.unit, candidate, candidate.span in spans, weight, page)
                    for candidate in own
                    if candidate.span in spans
                    or (
                        candidate.text not in texts
                        and not any(candidate.start < b and a < candidate.stop for a, b in missed)
                    )
                ]
        return seen

    def _held_out(self, attribute: Attribute, seen: Sequence[_Seen]) -> list[_Seen]:
        """As if the values of a page's own unit were not among the examples."""
        evidence, units_of = attribute.evidence, self._units_of[attribute.field]
        own = {
            index: each
            for index, each in enumerate(evidence)
            if each.origin == SAMPLES and each.kind in ("examples", "like")
        }
        others = {
            unit: [comparable(text) for text, units in units_of.items() if units != {unit}][:MOST_COMPARED]
            for unit in self._sizes
        }
        held = []
        for each in seen:
            hits = [hit for hit in each.candidate.hits if hit[0] not in own]
            if len(hits) < len(each.candidate.hits):
                is_exact = any(evidence[at].group == CONTENT for at, _ in hits if at < len(evidence))
                gap = 1 if is_exact else distance(each.candidate.text, others[each.unit])
                is_known = bool(units_of.get(each.candidate.text, set()) - {each.unit})
                hits += [
                    (at, 1) for at, e in own.items() if (e.band[0] <= gap < e.band[1] if e.kind == "like" else is_known)
                ]
            held.append(each._replace(candidate=each.candidate.weighed(each.candidate.log_odds, hits)))
        return held

    @staticmethod
    def _counted(evidence: Evidence, matched: Sequence[_Seen], right: float) -> Evidence:
        # Context vouches for one end of a phrase, so the phrases that share that end count once.
        end = {"left": slice(1), "label": slice(1), "right": slice(1, 2)}.get(evidence.kind, slice(2))
        places = {
            (seen.page, seen.candidate.span[end]): seen for seen in sorted(matched, key=lambda seen: seen.is_right)
        }
        hits = sum(place.weight for place in places.values() if place.is_right)
        total = sum(place.weight for place in places.values())
        assumed = evidence.precision if evidence.kind in ("examples", "like", "near") else PRIOR
        units = len({seen.unit for seen in matched if seen.is_right})
        # One site is weak proof that others do the same, and no proof that they always do.
        recall = hits / (right + _UNSEEN) if evidence.kind in ("label", "examples") and units > 2 else 0
        precision = (hits + _UNSEEN * assumed) / (total + _UNSEEN)
        precision = precision if evidence.kind == "near" else max(precision, PRIOR)
        return evidence._replace(precision=precision, recall=recall, weight=(units + 0.7) / (units + 2))

    def _fitted(self, attribute: Attribute, seen: Sequence[_Seen]) -> list[Evidence]:
        if not any(each.is_right for each in seen):
            return [*attribute.evidence]
        seen, evidence = self._held_out(attribute, seen), [*attribute.evidence]
        matched: dict[int, list[_Seen]] = defaultdict(list)
        for each in seen:
            for number, _ in each.candidate.hits:
                matched[number].append(each)
        right = sum(each.weight for each in seen if each.is_right)
        witnesses: dict[int, set[str]] = {}
        for number, own in enumerate(evidence):
            if own.origin == SAMPLES:
                evidence[number] = own = self._counted(own, matched[number], right)
                if own.kind not in ("examples", "like", "near"):
                    witnesses[number] = {seen.unit for seen in matched[number] if seen.is_right}
        useless = {number for number in witnesses if evidence[number].precision < _LEAST_PRECISION}
        if len(self._sizes) > _FEW_UNITS:
            useless |= {number for number, units in witnesses.items() if len(units) < 3}

        def fair(each: _Seen) -> Hits:
            """A pattern must not be weighed on the only pages that it came from."""
            hits = (hit for hit in each.candidate.hits if hit[0] not in useless)
            return [hit for hit in hits if hit[0] not in witnesses or len(witnesses[hit[0]] - {each.unit}) > 1]

        is_repeated = attribute.owner not in self._single
        # What only a pattern from its own pages proposed would be no candidate elsewhere.
        seen = [each for each in seen if any(_proposes(evidence[at]) for at, _ in fair(each))]
        if not any(each.is_right for each in seen):
            return [each for index, each in enumerate(evidence) if index not in useless]
        contests = [*_contests(seen, fair, are_many=attribute.is_list or is_repeated)]
        if self._model.combine == "odds":
            fitted, shift = weights.for_odds(evidence, contests)
        else:
            fitted, shift = weights.for_mean(evidence, contests, self._model.combine), 0
        base = Evidence(
            BASE_RATE, (), probability_of(logit(PRIOR) + min(max(shift, -1), 1)), 0, BASE_RATE, origin=SAMPLES
        )
        kept = (
            each._replace(weight=round(fitted[index], 4)) for index, each in enumerate(evidence) if index not in useless
        )
        return [*kept, *([base._replace(precision=round(base.precision, 6))] if shift else [])]

    def _note_misfits(self) -> None:
        readers = {a.field: ValueReader(a, self._model.locale) for a in self._model.attributes()}
        for sample in (sample for sample in self._samples if not sample.document):
            for field, texts in sample.values.items():
                misfits = [text for text in texts if readers[field].value(text) is None]
                self.notes += [
                    f"{sample.place}: {text!r} breaks the type, range or length of {field[1]}" for text in misfits
                ]
                sample.values[field] = [text for text in texts if text not in misfits]

    def train(self) -> Model:
        self._note_misfits()
        self._locate()
        for sample in self._samples:
            for field, texts in sample.values.items():
                for text in texts:
                    self._units_of[field][bare(text)].add(sample.unit)
        proposed = self._model.with_evidence(lambda attribute, _: self._proposed(attribute))
        seen = self._observe(proposed)
        return proposed.with_evidence(lambda attribute, _: self._fitted(attribute, seen.get(attribute.field, ())))


def train(model: Model, samples: Sequence[Sample], limits: Limits) -> tuple[Model, list[str]]:
    """The trained model, and a note for each value that could not be used."""
    trainer = _Trainer(model, samples, limits)
    return trainer.train(), trainer.notes
