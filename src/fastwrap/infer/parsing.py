"""From an entity's candidates to the best sequence of instances that do not overlap."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.infer.document import Document
from fastwrap.infer.instances import InstanceBuilder, Interpretation
from fastwrap.infer.lattice import lattice_of
from fastwrap.infer.mentions import essence
from fastwrap.model.description import Entity

LEAST_SCORE = 0.35

_PER_INSTANCE = 2.5  # in log odds, so that one instance beats two that share its values
_SHARED_BLOCK = 0.5
_WEAKER = 3.0  # by how much an anchor must trail another not to be its rival
_ANCHORS_OF_ONE = 3
_GUESS = -1.0
_LEAST_ALIKE = 3


class _Option(NamedTuple):
    high: int
    low: int
    worth: float
    instance: Interpretation
    is_shared: bool  # it reaches into a block that holds a rival


def _best_sequence(options: Sequence[_Option]) -> list[_Option]:
    """Weighted interval scheduling."""
    ordered = sorted(options, key=lambda option: option[:2])
    highs, totals = [option.high for option in ordered], [0.0]
    for option in ordered:
        totals.append(max(totals[-1], totals[bisect_left(highs, option.low)] + option.worth))
    chosen, at = [], len(ordered)
    while at:
        if totals[at] == totals[at - 1]:
            at -= 1
        else:
            chosen.append(ordered[at - 1])
            at = bisect_left(highs, ordered[at - 1].low)
    return chosen[::-1]


def _nearest_rivals(odds: Sequence[float]) -> list[int]:
    """For each, the nearest one before it that is not much weaker, or -1."""
    stack: list[int] = []  # ever weaker
    rivals = []
    for index, own in enumerate(odds):
        above = bisect_left(stack, True, key=lambda other: odds[other] < own - _WEAKER)
        rivals.append(stack[above - 1] if above else -1)
        while stack and odds[stack[-1]] <= own:
            stack.pop()
        stack.append(index)
    return rivals


class Parser:
    def __init__(self, entity: Entity, document: Document, candidates: Sequence[Sequence[Candidate]], beam: int):
        self._entity, self._document = entity, document
        self._lattice = lattice_of(document, candidates, needs_blocks=entity.per_page > 1)
        self._builder = InstanceBuilder(entity, document, self._lattice, beam)

    def _anchors(self, attribute: int) -> list[int]:
        """Of several mentions of a value in a row, the best. The same value in the same slot is another instance's."""
        items, described = self._lattice.items, self._entity.attributes[attribute]
        own = (
            index
            for index, item in enumerate(items)
            if item.attribute == attribute
            if self._builder.is_confident(attribute, item.best)
        )
        anchors = []
        for _, run in groupby(own, lambda at: essence(items[at].best.text, described)):
            mentions = list(run)
            best = max(mentions, key=lambda at: items[at].best.log_odds)
            is_listed = len(mentions) > 1 and not self._document.is_plain
            anchors += (
                [at for at in mentions if self._builder.slot(at) == self._builder.slot(best)] if is_listed else [best]
            )
        return anchors

    def _only_instance(self) -> list[Interpretation]:
        items, builder = self._lattice.items, self._builder
        anchors = [index for index, item in enumerate(items) if builder.is_confident(item.attribute, item.best)]
        anchors.sort(key=lambda at: -items[at].best.log_odds)
        earliest = min((items[at].attribute for at in anchors), default=None)
        # The page's subject is described from its first attribute on, so distances count from there if they can.
        first = [at for at in anchors if items[at].attribute == earliest][:_ANCHORS_OF_ONE]
        for tried in (first, anchors[:_ANCHORS_OF_ONE]):
            built = (builder.build(at, 0, len(items) - 1) for at in tried)
            if valid := [
                interpretation for interpretation in built if interpretation and interpretation.score >= LEAST_SCORE
            ]:
                return [max(valid, key=lambda instance: instance.gain)]
        return []

    def _options_around(self, anchor: int, low_rival: int, high_rival: int, *, fills_block: bool) -> Iterator[_Option]:
        for low, high, is_shared in self._lattice.windows(anchor, low_rival, high_rival):
            if (instance := self._builder.build(anchor, low, high)) and instance.score >= LEAST_SCORE:
                if not fills_block:
                    low, high = (end(choice.item for choice in instance.choices) for end in (min, max))
                yield _Option(
                    high, low, max(instance.gain - _PER_INSTANCE, 0.1) - _SHARED_BLOCK * is_shared, instance, is_shared
                )

    def _options(self, attribute: int) -> Iterator[_Option]:
        items, anchors = self._lattice.items, self._anchors(attribute)
        odds = [items[at].best.log_odds for at in anchors]
        before, after = _nearest_rivals(odds), _nearest_rivals(odds[::-1])[::-1]
        for number, anchor in enumerate(anchors):
            nearest = anchors[number - 1] if number else -1, (anchors[number + 1 : number + 2] or [len(items)])[0]
            yield from self._options_around(anchor, *nearest, fills_block=False)
            strong = (
                anchors[before[number]] if before[number] >= 0 else -1,
                anchors[-1 - after[number]] if after[number] >= 0 else len(items),
            )
            if strong != nearest:  # it may stand for its whole block, if it is worth more than all that is in there
                yield from self._options_around(anchor, *strong, fills_block=True)

    def _is_stray(self, chosen: list[_Option], at: int, slots: set[tuple[int, int]], bonds: Sequence[float]) -> bool:
        """A lone value is an instance only if it stands where others' values do, and not inside one of theirs."""
        option = chosen[at]
        if sum(map(bool, option.instance.values)) > 1:
            return False
        if self._builder.slot(option.instance.choices[0].item) not in slots:
            return True
        near = chosen[max(at - 2, 0) : at + 3]
        between = [min(bonds[left.high : right.low]) for left, right in zip(near, near[1:], strict=False)]  # noqa: RUF007
        beside = between[max(min(at, 2) - 1, 0) : min(at, 2) + 1]
        return between.count(max(beside)) == 1 and len(between) > 1 and max(beside) > min(between)

    def _without_guesses(self, chosen: list[_Option]) -> list[_Option]:
        """An instance that needs an unlikely value is believed only if several are built like it."""
        builds = [tuple(self._builder.slot(own[0].item) for own in option.instance.values if own) for option in chosen]
        counts = Counter(builds)
        return [
            option
            for option, build in zip(chosen, builds, strict=True)
            if counts[build] >= _LEAST_ALIKE
            or all(choice.candidate.log_odds > _GUESS for choice in option.instance.choices)
        ]

    def instances(self) -> list[Interpretation]:
        keys = [index for index, attribute in enumerate(self._entity.attributes) if not attribute.is_list]
        if self._entity.per_page == 1 or not keys:  # lists alone do not say where an instance ends
            return self._only_instance()
        options = [option for attribute in keys for option in self._options(attribute)]
        chosen = _best_sequence(options)
        if 0 < 2 * sum(option.is_shared for option in chosen) < len(chosen):  # instances here have blocks of their own
            chosen = _best_sequence([option for option in options if not option.is_shared])
        chosen = self._without_guesses(chosen) if len(chosen) > 1 else chosen
        full = [option.instance for option in chosen if sum(map(bool, option.instance.values)) > 1]
        if full and len(full) < len(chosen):
            slots = {self._builder.slot(choice.item) for instance in full for choice in instance.choices}
            bonds = self._lattice.bonds()
            chosen = [option for index, option in enumerate(chosen) if not self._is_stray(chosen, index, slots, bonds)]
        best = sorted((option.instance for option in chosen), key=lambda interpretation: -interpretation.gain)[
            : self._entity.per_page
        ]
        return sorted(best, key=lambda instance: sorted(choice.candidate.start for choice in instance.choices))
