"""Builds the best instance of an entity, such as one product, around one candidate value, which is its anchor.

The lattice holds the page's candidates in reading order, and an item is a position in it. The kernels' beam search
chooses a candidate for each attribute. This module chooses the members of lists, and applies the model's axioms.
"""

from collections.abc import Sequence
from itertools import islice
from math import log, prod
from typing import NamedTuple

from fastwrap._infer import Beam, Candidate, Choice, Lattice, Vacancy
from fastwrap.infer.combination import logit, probability_of
from fastwrap.infer.document import Document
from fastwrap.infer.mentions import essence, is_same
from fastwrap.model.axioms import holds
from fastwrap.model.description import Entity

_LIST_MARGIN = 3.0  # how much weaker, in log odds, than a list's best value its others may be
_LIST_GAP = 5  # tokens
_MOST_COMPARED = 50

Values = tuple[tuple[Choice, ...], ...]  # for each attribute of the entity


class Interpretation(NamedTuple):
    values: Values
    gain: float  # in log odds, over leaving its candidates unused; the search compares instances by it
    axioms: tuple[tuple[str, float], ...] = ()  # each that applies, and the probability of its outcome

    @property
    def choices(self) -> list[Choice]:
        return [choice for own in self.values for choice in own]

    @property
    def start(self) -> int:
        return min(choice.candidate.start for choice in self.choices)

    @property
    def score(self) -> float:
        """The `_score` that users see: the values' mean probability times the geometric mean of the axioms'."""
        chances = [probability_of(choice.candidate.log_odds) for choice in self.choices]
        likelihood: float = prod(chance for _, chance in self.axioms) ** (1 / max(len(self.axioms), 1))
        return sum(chances) / len(chances) * likelihood


def _gain_of(values: Values) -> float:
    return sum([max([choice.gain for choice in own]) + 0.1 * (len(own) - 1) for own in values if own])


class InstanceBuilder:
    def __init__(self, entity: Entity, document: Document, lattice: Lattice, beam: int):
        self._entity, self._document, self._lattice = entity, document, lattice
        self._attributes = entity.attributes
        # The log probability that a value of the attribute belongs to an instance, and does not stand alone.
        self._engagement = [log(1 - attribute.alone) for attribute in entity.attributes]
        numbers = {attribute.name: index for index, attribute in enumerate(entity.attributes)}
        vacancies = [
            Vacancy(
                engagement,
                logit(attribute.filled),
                attribute.is_required,
                attribute.is_list,
                numbers.get(attribute.inside or "", -1),
            )
            for attribute, engagement in zip(entity.attributes, self._engagement, strict=True)
        ]
        # Axioms are judged at the end, since count(a) or first(a) can be false of a part and true of the whole.
        self._beam = Beam(lattice, vacancies, beam, beam * (4 if entity.axioms else 1))

    def is_confident(self, attribute: int, candidate: Candidate) -> bool:
        return candidate.log_odds + self._engagement[attribute] > 0

    def slot(self, item: int) -> tuple[int, int]:
        """Return an item's attribute, and the signature of its place in the page's template."""
        candidates = self._lattice.items[item]
        return candidates.attribute, self._document.slot(*candidates.best.span)

    def _are_siblings(self, first: int, second: int) -> bool:
        """Return whether two items fill two like elements that have one parent."""
        one, other = (self._document.holder(*self._lattice.items[at].best.span) for at in (first, second))
        parent = self._document.parent
        return one != other and parent[one] == parent[other] and self.slot(first) == self.slot(second)

    def _belongs(self, attribute: int, choice: Choice, kept: Sequence[Choice]) -> bool:
        """A list's values stand together, or in the same slot, and none is much weaker than the best."""
        lattice = self._lattice
        if not self.is_confident(attribute, choice.candidate) or choice.gain < kept[0].gain - _LIST_MARGIN:
            return False
        is_near = any(lattice.distance(each.item, choice.item) <= _LIST_GAP for each in kept)
        return is_near or self.slot(choice.item) == self.slot(kept[0].item)

    def _list(self, attribute: int, usable: Sequence[Choice]) -> tuple[Choice, ...]:
        """Choose the members of a list from the `usable` choices, which come best first."""
        described = self._attributes[attribute]
        # By a value's normalised words, and 0. A value that the list repeats has its item's number plus one instead.
        kept: dict[tuple[tuple[str, ...], int], Choice] = {}
        for choice in usable:
            if len(kept) == described.cardinality.most:
                break
            if len(kept) >= max(described.cardinality.least, 1) and not self._belongs(
                attribute, choice, [*islice(kept.values(), 9)]
            ):
                continue
            words = essence(choice.candidate.text, described)
            compared = islice(kept, _MOST_COMPARED)
            same = next(
                (key for key in ((words, 0), *compared) if key in kept and is_same(words, key[0], described)), None
            )
            if not same or self._are_siblings(kept[same].item, choice.item):  # a list may say a thing twice
                kept[words, choice.item + 1 if same else 0] = choice
        return (
            tuple(sorted(kept.values(), key=lambda choice: choice.item))
            if len(kept) >= described.cardinality.least
            else ()
        )

    def _judged(self, values: Values) -> Interpretation | None:
        gain = _gain_of(values)
        named = {a.name: [choice.candidate for choice in own] for a, own in zip(self._attributes, values, strict=True)}
        outcomes = []
        for axiom in self._entity.axioms:
            if (outcome := holds(axiom.rule, named)) is not None:
                if not axiom.chance(outcome):
                    return None
                outcomes.append((axiom.rule, axiom.chance(outcome)))
                gain += log(axiom.factor(outcome))
        return Interpretation(values, gain, tuple(outcomes))

    def build(self, anchor: int, low: int, high: int) -> Interpretation | None:
        """Return the best instance that has the item `anchor`, and only items between `low` and `high`."""
        if not (found := self._beam.search(anchor, low, high, self._list)):
            return None
        if not self._entity.axioms:
            return Interpretation(found[0], _gain_of(found[0]))
        return max(filter(None, map(self._judged, found)), key=lambda instance: instance.gain, default=None)
