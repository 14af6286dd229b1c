"""Builds the best instance around one anchor from the items of a block, with a beam."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import log, prod
from typing import NamedTuple

from fastwrap.infer.candidates import Candidate
from fastwrap.infer.combination import logit, probability_of
from fastwrap.infer.lattice import Lattice
from fastwrap.infer.mentions import essence, is_same
from fastwrap.model.axioms import holds
from fastwrap.model.description import Entity

# Gains are in log odds. A value is worth having at all, and distance takes at most that away again.
_PER_VALUE = 2.0
_HALF_DISTANCE = 60
_IN_MODEL_ORDER = 0.05
_LIST_MARGIN = 3.0  # how much weaker than a list's best value its others may be
_LIST_GAP = 5  # tokens
_MOST_COMPARED = 50


class Choice(NamedTuple):
    item: int  # in the lattice
    candidate: Candidate
    gain: float


Values = tuple[tuple[Choice, ...], ...]  # for each attribute of the entity


class Interpretation(NamedTuple):
    values: Values
    gain: float
    axioms: tuple[tuple[str, float], ...] = ()  # each that applies, and the probability of its outcome

    @property
    def choices(self) -> list[Choice]:
        return [choice for own in self.values for choice in own]

    @property
    def start(self) -> int:
        return min(choice.candidate.start for choice in self.choices)

    @property
    def score(self) -> float:
        """Ex's: the mean probability of the values, times the geometric mean of the axioms'."""
        chances = [probability_of(choice.candidate.log_odds) for choice in self.choices]
        likelihood: float = prod(chance for _, chance in self.axioms) ** (1 / max(len(self.axioms), 1))
        return sum(chances) / len(chances) * likelihood


class InstanceBuilder:
    def __init__(self, entity: Entity, lattice: Lattice, beam: int):
        self._entity, self._lattice, self._beam = entity, lattice, beam
        self._attributes = entity.attributes
        self._engagement = [log(1 - each.alone) for each in entity.attributes]
        self._expectation = [logit(each.filled) for each in entity.attributes]
        self._order = sorted(range(len(entity.attributes)), key=lambda at: entity.attributes[at].is_list)

    def is_confident(self, attribute: int, candidate: Candidate) -> bool:
        return candidate.log_odds + self._engagement[attribute] > 0

    def _choice(self, anchor: int, item: int, candidate: Candidate) -> Choice:
        items, distance = self._lattice.items, self._lattice.distance(anchor, item)
        is_in_order = (item > anchor) == (items[item].attribute > items[anchor].attribute)
        gain = candidate.log_odds + self._engagement[items[item].attribute] + _IN_MODEL_ORDER * is_in_order
        gain += self._expectation[items[item].attribute]
        return Choice(item, candidate, gain + _PER_VALUE * _HALF_DISTANCE / (distance + _HALF_DISTANCE))

    def _collides(self, attribute: int, candidate: Candidate, values: Values) -> bool:
        for other, own in enumerate(values):
            for _, taken, _ in own:
                if taken.overlaps(candidate) and not (
                    self._nests(attribute, candidate, other, taken) or self._nests(other, taken, attribute, candidate)
                ):
                    return True
        return False

    def _nests(self, inner: int, part: Candidate, outer: int, whole: Candidate) -> bool:
        is_allowed = self._attributes[inner].inside == self._attributes[outer].name
        return is_allowed and whole.start <= part.start and part.stop <= whole.stop

    def _usable(self, attribute: int, ranked: Sequence[Choice], anchor: int, values: Values) -> Iterator[Choice]:
        for choice in ranked:
            if not self._collides(attribute, choice.candidate, values):
                yield choice
                continue
            others = (each for each in self._lattice.items[choice.item].others if self._is_enough(attribute, each))
            if other := next((each for each in others if not self._collides(attribute, each, values)), None):
                yield self._choice(anchor, choice.item, other)

    def _is_enough(self, attribute: int, candidate: Candidate) -> bool:
        log_odds = candidate.log_odds + self._engagement[attribute] + self._expectation[attribute]
        return self._attributes[attribute].is_required or log_odds > 0

    def _belongs(self, attribute: int, choice: Choice, kept: Sequence[Choice]) -> bool:
        """A list's values stand together, or in the same slot, and none is much weaker than the best."""
        lattice = self._lattice
        if not self.is_confident(attribute, choice.candidate) or choice.gain < kept[0].gain - _LIST_MARGIN:
            return False
        is_near = any(lattice.distance(each.item, choice.item) <= _LIST_GAP for each in kept)
        return is_near or lattice.slot(choice.item) == lattice.slot(kept[0].item)

    def _list(self, attribute: int, usable: Iterator[Choice]) -> tuple[Choice, ...]:
        described = self._attributes[attribute]
        kept: dict[tuple[tuple[str, ...], int], Choice] = {}
        for choice in usable:
            if len(kept) == described.cardinality.most:
                break
            if len(kept) >= max(described.cardinality.least, 1) and not self._belongs(
                attribute, choice, [*islice(kept.values(), 9)]
            ):
                continue
            own = essence(choice.candidate.text, described)
            compared = islice(kept, _MOST_COMPARED)
            same = next((key for key in ((own, 0), *compared) if key in kept and is_same(own, key[0], described)), None)
            if not same or self._lattice.are_siblings(kept[same].item, choice.item):  # a list may say a thing twice
                kept[own, choice.item + 1 if same else 0] = choice
        return tuple(sorted(kept.values())) if len(kept) >= described.cardinality.least else ()

    def _options(self, attribute: int, ranked: list[Choice], anchor: int, values: Values) -> list[tuple[Choice, ...]]:
        described = self._attributes[attribute]
        if described.is_list:
            options = [own] if (own := self._list(attribute, self._usable(attribute, ranked, anchor, values))) else []
        else:
            options = [(each,) for each in self._usable(attribute, ranked[: self._beam], anchor, values)]
        is_optional = not described.is_required and attribute != self._lattice.items[anchor].attribute
        return options + [()] * is_optional

    def _judged(self, values: Values) -> Interpretation | None:
        gain = sum(max(choice.gain for choice in own) + 0.1 * (len(own) - 1) for own in values if own)
        named = {a.name: [each.candidate for each in own] for a, own in zip(self._attributes, values, strict=True)}
        outcomes = []
        for axiom in self._entity.axioms:
            if (outcome := holds(axiom.rule, named)) is not None:
                if not axiom.chance(outcome):
                    return None
                outcomes.append((axiom.rule, axiom.chance(outcome)))
                gain += log(axiom.factor(outcome))
        return Interpretation(values, gain, tuple(outcomes))

    def _ranked(self, anchor: int, low: int, high: int) -> list[list[Choice]]:
        items = self._lattice.items
        ranked: list[list[Choice]] = [[] for _ in self._attributes]
        for at in range(low, high + 1):
            attribute, best, _ = items[at]
            is_rival = attribute == items[anchor].attribute and not self._attributes[attribute].is_list
            if at == anchor or (not is_rival and self._is_enough(attribute, best)):
                ranked[attribute].append(self._choice(anchor, at, best))
        return [sorted(own, key=lambda choice: -choice.gain) for own in ranked]

    def build(self, anchor: int, low: int, high: int) -> Interpretation | None:
        ranked = self._ranked(anchor, low, high)
        if any(each.is_required and not own for each, own in zip(self._attributes, ranked, strict=True)):
            return None
        beam: list[tuple[float, Values]] = [(0.0, ((),) * len(ranked))]
        # Axioms are judged at the end, since count(a) or first(a) can be false of a part and true of the whole.
        width = self._beam * (4 if self._entity.axioms else 1)
        for attribute in (each for each in self._order if ranked[each]):
            wider = [
                (
                    gain + max((each.gain for each in option), default=0),
                    (*values[:attribute], option, *values[attribute + 1 :]),
                )
                for gain, values in beam
                for option in self._options(attribute, ranked[attribute], anchor, values)
            ]
            beam = sorted(wider, key=lambda state: -state[0])[:width]
        judged = (self._judged(values) for _, values in beam[: None if self._entity.axioms else 1])
        return max(filter(None, judged), key=lambda instance: instance.gain, default=None)
