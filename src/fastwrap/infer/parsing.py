"""Groups an entity's candidate values into the best sequence of instances that do not overlap.

The lattice holds the page's candidates in reading order, and an item is a position in it. Each likely value is an
anchor. Its rivals are the anchors of the same attribute on either side, which belong to other instances. An instance is
built in each block around the anchor, up to the first that holds a rival; these are the options to choose from.
An item's slot is its attribute and its place in the page's template, which the prices of one listing share.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.infer.document import Document
from fastwrap.infer.instances import InstanceBuilder, Interpretation
from fastwrap.infer.lattice import lattice_of
from fastwrap.infer.mentions import normalised_words
from fastwrap.model.description import Entity

LEAST_SCORE = 0.35  # the `_score` below which an instance is dropped

# These are in log odds.
_COST_PER_INSTANCE = 2.5  # so that one instance beats two that share its values
_LEAST_WORTH = 0.1  # so that a weak instance is still better than none
_SHARED_BLOCK_COST = 0.5  # for reaching into a block that holds a rival
_MUCH_WEAKER = 3.0  # by how much an anchor must trail another not to be its strong rival
_GUESS = -1.0  # a value that is no likelier is a guess

_LEAST_ALIKE = 3  # instances with the same slots, for their guesses to be believed
_ANCHORS_OF_ONE = 3  # that are tried if a page has only one instance
_NEIGHBOURS = 2  # instances on either side that a lone value's place is compared with


class _Option(NamedTuple):
    """An instance that may be chosen."""

    low: int  # the first item that it occupies
    high: int  # the last
    worth: float
    instance: Interpretation
    is_shared: bool  # it reaches into a block that holds a rival


def _best_sequence(options: Sequence[_Option]) -> list[_Option]:
    """Return the options that do not overlap and are worth most together, by weighted interval scheduling."""
    ordered = sorted(options, key=attrgetter("high", "low"))
    highs = [option.high for option in ordered]
    totals = [0.0]  # totals[count] is the most that can be had from the first `count` options
    for option in ordered:
        totals.append(max(totals[-1], totals[bisect_left(highs, option.low)] + option.worth))
    chosen = []
    count = len(ordered)
    while count:
        if totals[count] == totals[count - 1]:
            count -= 1
        else:
            chosen.append(ordered[count - 1])
            count = bisect_left(highs, ordered[count - 1].low)
    return chosen[::-1]


def _strong_rivals(anchors: Sequence[int], odds: Sequence[float], default: int) -> list[int]:
    """Return for each anchor the nearest one earlier in the list that is not much weaker, or else `default`."""
    stack: list[int] = []  # indices of ever weaker anchors
    rivals = []
    for index, log_odds in enumerate(odds):
        strong_count = bisect_left(stack, True, key=lambda other: odds[other] < log_odds - _MUCH_WEAKER)
        rivals.append(anchors[stack[strong_count - 1]] if strong_count else default)
        while stack and odds[stack[-1]] <= log_odds:
            stack.pop()
        stack.append(index)
    return rivals


def _has_several_attributes(instance: Interpretation) -> bool:
    return sum(map(bool, instance.values)) > 1


def _is_inside_neighbour(chosen: list[_Option], index: int, bonds: Sequence[float]) -> bool:
    """Return whether an option is tied to a neighbour in a way that the other options nearby are not to theirs.

    `bonds` has a number for each item and the next, which is greater the smaller the block that holds both.
    """
    nearby = chosen[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
    ties = [min(bonds[left.high : right.low]) for left, right in pairwise(nearby)]
    position = min(index, _NEIGHBOURS)  # of the option in `nearby`
    closest_tie = max(ties[max(position - 1, 0) : position + 1])
    return ties.count(closest_tie) == 1 and len(ties) > 1 and closest_tie > min(ties)


class Parser:
    """Finds the instances of one entity on one page. An `attribute` is an index into the entity's attributes."""

    def __init__(self, entity: Entity, document: Document, candidates: Sequence[Sequence[Candidate]], beam: int):
        self._entity, self._document = entity, document
        self._lattice = lattice_of(document, candidates, needs_blocks=entity.per_page > 1)
        self._builder = InstanceBuilder(entity, document, self._lattice, beam)

    def _anchors(self, attribute: int) -> list[int]:
        """Return the attribute's likely items. Of several mentions of a value in a row, only the best is an anchor.

        But the same value in the same slot as the best is another instance's, and so is an anchor too.
        """
        items, builder = self._lattice.items, self._builder
        described = self._entity.attributes[attribute]
        likely = [
            index
            for index, item in enumerate(items)
            if item.attribute == attribute and builder.is_confident(attribute, item.best)
        ]
        anchors = []
        for _, run in groupby(likely, lambda index: normalised_words(items[index].best.text, described)):
            mentions = list(run)
            best = max(mentions, key=lambda index: items[index].best.log_odds)
            if len(mentions) > 1 and not self._document.is_plain:
                anchors += [index for index in mentions if builder.slot(index) == builder.slot(best)]
            else:
                anchors.append(best)
        return anchors

    def _only_instance(self) -> list[Interpretation]:
        """Return the best instance that can be built from the whole page, or an empty list."""
        items, builder = self._lattice.items, self._builder
        anchors = [index for index, item in enumerate(items) if builder.is_confident(item.attribute, item.best)]
        anchors.sort(key=lambda anchor: -items[anchor].best.log_odds)
        # The page's subject is described from its first attribute on, so distances count from there if they can.
        first_attribute = min((items[anchor].attribute for anchor in anchors), default=None)
        preferred = [anchor for anchor in anchors if items[anchor].attribute == first_attribute]
        for tried in (preferred, anchors):
            built = (builder.build(anchor, 0, len(items) - 1) for anchor in tried[:_ANCHORS_OF_ONE])
            if valid := [instance for instance in built if instance and instance.score >= LEAST_SCORE]:
                return [max(valid, key=lambda instance: instance.gain)]
        return []

    def _options_around(self, anchor: int, low_rival: int, high_rival: int, *, fills_block: bool) -> Iterator[_Option]:
        """Yield an option for each block around the anchor. It occupies the block, or only its values' range."""
        for low, high, is_shared in self._lattice.windows(anchor, low_rival, high_rival):
            instance = self._builder.build(anchor, low, high)
            if instance and instance.score >= LEAST_SCORE:
                if not fills_block:
                    used = [choice.item for choice in instance.choices]
                    low, high = min(used), max(used)
                worth = max(instance.gain - _COST_PER_INSTANCE, _LEAST_WORTH)
                if is_shared:
                    worth -= _SHARED_BLOCK_COST
                yield _Option(low, high, worth, instance, is_shared)

    def _options(self, attribute: int) -> Iterator[_Option]:
        """Yield the options around each anchor of one attribute. A missing rival is -1, or the number of items."""
        items, anchors = self._lattice.items, self._anchors(attribute)
        odds = [items[anchor].best.log_odds for anchor in anchors]
        strong_before = _strong_rivals(anchors, odds, default=-1)
        strong_after = _strong_rivals(anchors[::-1], odds[::-1], default=len(items))[::-1]
        for index, anchor in enumerate(anchors):
            before = anchors[index - 1] if index else -1
            after = anchors[index + 1] if index + 1 < len(anchors) else len(items)
            yield from self._options_around(anchor, before, after, fills_block=False)
            if (strong_before[index], strong_after[index]) != (before, after):
                # The anchor may stand for its whole block, if it is worth more than the weak rivals in there.
                yield from self._options_around(anchor, strong_before[index], strong_after[index], fills_block=True)

    def _without_guesses(self, chosen: list[_Option]) -> list[_Option]:
        """Drop each instance that needs an unlikely value, unless several instances have the same slots."""
        layouts = [
            tuple(self._builder.slot(choices[0].item) for choices in option.instance.values if choices)
            for option in chosen
        ]
        counts = Counter(layouts)
        kept = []
        for option, layout in zip(chosen, layouts, strict=True):
            is_regular = counts[layout] >= _LEAST_ALIKE
            if is_regular or all(choice.candidate.log_odds > _GUESS for choice in option.instance.choices):
                kept.append(option)
        return kept

    def _without_strays(self, chosen: list[_Option]) -> list[_Option]:
        """Drop each lone value that is not in a slot of the fuller instances, or that stands inside a neighbour."""
        full = [option.instance for option in chosen if _has_several_attributes(option.instance)]
        if not full or len(full) == len(chosen):
            return chosen
        slots = {self._builder.slot(choice.item) for instance in full for choice in instance.choices}
        bonds = self._lattice.bonds()
        kept = []
        for index, option in enumerate(chosen):
            if _has_several_attributes(option.instance):
                kept.append(option)
                continue
            is_in_usual_slot = self._builder.slot(option.instance.choices[0].item) in slots
            if is_in_usual_slot and not _is_inside_neighbour(chosen, index, bonds):
                kept.append(option)
        return kept

    def instances(self) -> list[Interpretation]:
        """Return the instances in the page's order. If there are more than `per_page`, the best stay."""
        single_valued = [index for index, attribute in enumerate(self._entity.attributes) if not attribute.is_list]
        if self._entity.per_page == 1 or not single_valued:  # lists alone do not say where an instance ends
            return self._only_instance()
        options = [option for attribute in single_valued for option in self._options(attribute)]
        chosen = _best_sequence(options)
        shared_count = sum(option.is_shared for option in chosen)
        if 0 < shared_count < len(chosen) / 2:  # most instances here have blocks of their own, so all should
            chosen = _best_sequence([option for option in options if not option.is_shared])
        if len(chosen) > 1:
            chosen = self._without_strays(self._without_guesses(chosen))
        best_first = sorted((option.instance for option in chosen), key=lambda instance: -instance.gain)
        kept = best_first[: self._entity.per_page]
        return sorted(kept, key=lambda instance: sorted(choice.candidate.start for choice in instance.choices))
