"""Builds the best instance of an entity, such as one product, around one candidate value, which is its anchor.

The lattice holds the page's candidates in reading order, and an item is a position in it. The kernels' beam search
chooses a candidate for each attribute. This module chooses the members of lists, and applies the model's axioms,
which are conditions such as `price < list_price`. A slot is a place in the page's template, which like elements share.

A choice is a candidate that an instance takes. Its gain is what that adds to the instance, in log odds. A `Vacancy`
tells the beam search about one attribute. Where `attribute` is an int, it is an index in the entity's attributes.
"""

from collections.abc import Sequence
from itertools import islice
from math import log, prod
from typing import NamedTuple

from fastwrap._infer import Beam, Candidate, Choice, Lattice, Vacancy
from fastwrap.base.scorer import logit, probability_of
from fastwrap.infer.document import Document
from fastwrap.infer.mentions import is_same, normalised_words
from fastwrap.model.axioms import holds
from fastwrap.model.description import Attribute, Entity

_LIST_MARGIN = 3.0  # how much weaker, in log odds, than a list's best value its others may be
_LIST_GAP = 5  # tokens
_MOST_COMPARED = 50  # members of a list that a further value is compared with, to find a repeat
_MOST_NEIGHBOURS = 9  # members of a list that a further value may stand near
_GAIN_PER_FURTHER_MEMBER = 0.1  # a list gains what its best member does, and only a little for its length
_WIDER_FOR_AXIOMS = 4  # times the beam, since the axioms may reject the best instances at the end

Values = tuple[tuple[Choice, ...], ...]  # for each attribute of the entity
# A list member's normalised words, and a number that keeps repeats apart. The number is 0 for the first member with
# those words. For a repeat it is the item plus one, so that it is never 0.
_MemberKey = tuple[tuple[str, ...], int]


class Interpretation(NamedTuple):
    """One way to read some candidates as an instance."""

    values: Values
    gain: float  # in log odds, over leaving its candidates unused; the search compares instances by it
    axioms: tuple[tuple[str, float], ...] = ()  # each that applies, and the probability of its outcome

    @property
    def choices(self) -> list[Choice]:
        return [choice for choices in self.values for choice in choices]

    @property
    def start(self) -> int:
        return min(choice.candidate.start for choice in self.choices)

    @property
    def score(self) -> float:
        """Return the `_score` that users see: the values' mean probability times the geometric mean of the axioms'."""
        chances = [probability_of(choice.candidate.log_odds) for choice in self.choices]
        likelihood: float = prod(chance for _, chance in self.axioms) ** (1 / max(len(self.axioms), 1))
        return sum(chances) / len(chances) * likelihood


def _gain_of(values: Values) -> float:
    gains = []
    for choices in values:
        if choices:
            best_gain = max([choice.gain for choice in choices])
            gains.append(best_gain + _GAIN_PER_FURTHER_MEMBER * (len(choices) - 1))
    return sum(gains)


def _member_with(words: tuple[str, ...], members: dict[_MemberKey, Choice], attribute: Attribute) -> Choice | None:
    """Return the member of a list that is the same value as these normalised words, if there is one."""
    if (words, 0) in members:
        return members[words, 0]
    for (member_words, _), member in islice(members.items(), _MOST_COMPARED):
        if is_same(words, member_words, attribute):
            return member
    return None


class InstanceBuilder:
    def __init__(self, entity: Entity, document: Document, lattice: Lattice, beam: int):
        self._entity, self._document, self._lattice = entity, document, lattice
        self._attributes = entity.attributes
        # The log probability that a value of the attribute belongs to an instance, and does not stand alone.
        self._engagement = [log(1 - attribute.alone) for attribute in entity.attributes]
        numbers = {attribute.name: index for index, attribute in enumerate(entity.attributes)}
        # `filled` is how often an instance has the attribute. `inside` names an attribute whose value may hold it.
        vacancies = [
            Vacancy(
                engagement=engagement,
                expectation=logit(attribute.filled),
                is_required=attribute.is_required,
                is_list=attribute.is_list,
                inside=numbers.get(attribute.inside or "", -1),
            )
            for attribute, engagement in zip(entity.attributes, self._engagement, strict=True)
        ]
        # Axioms are judged at the end, since count(a) or first(a) can be false of a part and true of the whole.
        self._beam = Beam(lattice, vacancies, beam, beam * _WIDER_FOR_AXIOMS if entity.axioms else beam)

    def is_confident(self, attribute: int, candidate: Candidate) -> bool:
        """Return whether a candidate is more likely than not to be a value of some instance."""
        return candidate.log_odds + self._engagement[attribute] > 0

    def slot(self, item: int) -> tuple[int, int]:
        """Return an item's attribute, and the signature of its place in the page's template."""
        candidates = self._lattice.items[item]
        return candidates.attribute, self._document.slot(*candidates.best.span)

    def _are_siblings(self, first: int, second: int) -> bool:
        """Return whether two items fill two like elements that have one parent."""
        one, other = (self._document.holder(*self._lattice.items[item].best.span) for item in (first, second))
        parent = self._document.parent
        return one != other and parent[one] == parent[other] and self.slot(first) == self.slot(second)

    def _belongs(self, attribute: int, choice: Choice, kept: Sequence[Choice]) -> bool:
        """Return whether a choice may join a list: near a member or in the best one's slot, and not much weaker."""
        lattice = self._lattice
        if not self.is_confident(attribute, choice.candidate) or choice.gain < kept[0].gain - _LIST_MARGIN:
            return False
        is_near = any(lattice.distance(member.item, choice.item) <= _LIST_GAP for member in kept)
        return is_near or self.slot(choice.item) == self.slot(kept[0].item)

    def _choose_list(self, attribute: int, usable: Sequence[Choice]) -> tuple[Choice, ...]:
        """Choose the members of a list from the `usable` choices, which come best first."""
        described = self._attributes[attribute]
        least, most = described.cardinality
        kept: dict[_MemberKey, Choice] = {}
        for choice in usable:
            if len(kept) == most:
                break
            has_enough = len(kept) >= max(least, 1)
            if has_enough and not self._belongs(attribute, choice, [*islice(kept.values(), _MOST_NEIGHBOURS)]):
                continue
            words = normalised_words(choice.candidate.text, described)
            same = _member_with(words, kept, described)
            if same is None:
                kept[words, 0] = choice
            elif self._are_siblings(same.item, choice.item):  # a list may say a thing twice
                kept[words, choice.item + 1] = choice
        if len(kept) < least:
            return ()
        return tuple(sorted(kept.values(), key=lambda choice: choice.item))

    def _judged(self, values: Values) -> Interpretation | None:
        """Return the instance with the axioms applied to its gain, or None if it breaks an axiom that is certain."""
        gain = _gain_of(values)
        named = {
            attribute.name: [choice.candidate for choice in choices]
            for attribute, choices in zip(self._attributes, values, strict=True)
        }
        outcomes = []
        for axiom in self._entity.axioms:
            if (outcome := holds(axiom.rule, named)) is not None:
                if not axiom.chance(outcome):
                    return None
                outcomes.append((axiom.rule, axiom.chance(outcome)))
                gain += log(axiom.factor(outcome))  # 0 for the likelier outcome, and negative for the other
        return Interpretation(values, gain, tuple(outcomes))

    def build(self, anchor: int, low: int, high: int) -> Interpretation | None:
        """Return the best instance that has the item `anchor`, and only items between `low` and `high`."""
        if not (found := self._beam.search(anchor, low, high, self._choose_list)):
            return None
        if not self._entity.axioms:
            return Interpretation(found[0], _gain_of(found[0]))
        return max(filter(None, map(self._judged, found)), key=lambda instance: instance.gain, default=None)
