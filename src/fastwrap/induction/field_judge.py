"""Compares what a rule gives with a field's examples, and adds to its cost whatever makes the results doubtful."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from math import sqrt
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.analysis.text_style import unlikeness
from fastwrap.base.scorer import ZERO, Score
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator, Results
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.repeated_nodes import kind_of, list_members
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.wanted_values import Wanted, compared_part

_MOST_COMPARED, _MOST_EXAMPLE_NODES = 150, 10
_MOST_COUNTED_VALUES, _MOST_COUNTED_BEFORE = 20, 2
# A long text is nearly given if the two share their start or their end, and the shorter is most of the longer.
_SHORTEST_NEAR_TEXT, _SHARED_EDGE, _LEAST_LENGTH_RATIO = 40, 20, 0.7


class Expectation(NamedTuple):
    """What the examples say of one field in one parent instance, which is a page or a record."""

    parent: int  # its index in the evaluator's `parents`
    wanted: tuple[Wanted, ...]
    unwanted: tuple[Wanted, ...] = ()
    is_complete: bool = True  # otherwise the wanted values are only the first of a list


class Target(NamedTuple):
    """One wanted value, by its indices."""

    expectation: int
    value: int


class Fit(NamedTuple):
    """A rule that gives some of the wanted values, and none that the examples rule out."""

    proposal: Proposal
    results: Results
    covered: frozenset[Target]
    cost: Score  # of the proposal and of its results
    is_inexact: bool  # it gives some long text with a little more or less


class _ValueIndex:
    """Looks up which of some wanted values a match is."""

    def __init__(self, sample: SamplePage, values: Sequence[Wanted]):
        self._sample = sample
        self._numbers: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, wanted in enumerate(values):
            self._numbers[wanted.comparison][wanted.expected].append(number)
        self.met_by = cache(self._met_by)

    def _met_by(self, match: Match) -> list[int]:
        met: list[int] = []
        for comparison, numbers in self._numbers.items():
            met += numbers.get(compared_part(self._sample, match, comparison), ())
        return met


def _is_near(wanted: Wanted, match: Match) -> bool:
    short, long = sorted((wanted.key, without_spaces(match.text)), key=len)
    if wanted.comparison != "key" or len(short) <= max(_SHORTEST_NEAR_TEXT, _LEAST_LENGTH_RATIO * len(long)):
        return False
    return short[:_SHARED_EDGE] in long or short[-_SHARED_EDGE:] in long


def _is_unseen(sample: SamplePage, match: Match) -> bool:
    """Return whether a match is text that the page does not show as such. A forum keeps a post's source like that."""
    if match.start is None or not match.text:
        return False
    leaf = sample.leaf_at(match.start)
    return sample.is_hidden(leaf) or sample.names[sample.parent[leaf]] == "textarea"


class FieldJudge:
    """`index` is always that of an expectation, and `matches` are a rule's results in its parent instance."""

    def __init__(self, evaluator: Evaluator, expectations: Sequence[Expectation], *, is_one: bool):
        """If the field `is_one`, only a rule's first match in each parent instance is written."""
        self._evaluator, self._expectations, self._is_one = evaluator, expectations, is_one
        self._parents = [evaluator.parents[expectation.parent] for expectation in expectations]
        labelled = {expectation.parent for expectation in expectations}
        self._unlabelled = [number for number in range(len(evaluator.parents)) if number not in labelled]
        self._wanted, self._unwanted, targets = list[_ValueIndex](), list[_ValueIndex](), list[Target]()
        for index, expectation in enumerate(expectations):
            self._wanted.append(_ValueIndex(self._parents[index].sample, expectation.wanted))
            self._unwanted.append(_ValueIndex(self._parents[index].sample, expectation.unwanted))
            targets += [Target(index, value) for value in range(len(expectation.wanted))]
        self.targets = frozenset(targets)
        self._kind_of = cache(kind_of)
        self._list_members = cache(lambda index, examples: list_members(self._parents[index], examples))

    def hits(self, index: int, matches: Sequence[Match]) -> list[int]:
        """Return the positions of the matches that are wanted values."""
        is_wanted = self._wanted[index].met_by
        return [position for position, match in enumerate(matches) if is_wanted(match)]

    def _example_nodes(self, index: int, matches: Sequence[Match]) -> tuple[int, ...]:
        """Return the nodes of a few matches that are wanted values."""
        hits = [matches[position] for position in self.hits(index, matches)[: len(self._expectations[index].wanted)]]
        some = hits[:: len(hits) // _MOST_EXAMPLE_NODES + 1]
        return tuple(hit.first for hit in some if hit.kind != SpanKind.TEXT and hit.first)

    def wrong_matches(self, index: int, matches: Sequence[Match]) -> list[Match]:
        """Return the matches that the examples rule out, or else those that are unlike the examples."""
        others = [match for match in matches if not self._wanted[index].met_by(match)]
        if self._expectations[index].is_complete:
            return others
        if ruled_out := [match for match in others if self._unwanted[index].met_by(match)]:
            return ruled_out
        examples = self._example_nodes(index, matches)
        return [match for match in others if examples and match.first not in self._list_members(index, examples)]

    def _open_list_cost(self, index: int, matches: Sequence[Match]) -> Score:
        """The examples are the first values of the list, and the rest should be all nodes that are like them."""
        expectation, sample = self._expectations[index], self._parents[index].sample
        if not (hits := self.hits(index, matches)[: len(expectation.wanted)]):
            return ZERO
        values_before = 0 if expectation.wanted[0].nodes else hits[-1] + 1 - len(hits)  # a click need not be the first
        cost = rule_cost(values_before_examples=min(values_before, _MOST_COUNTED_BEFORE))
        if not (examples := self._example_nodes(index, matches)):
            return cost
        members, nodes = self._list_members(index, examples), {match.first for match in matches}
        kinds = {self._kind_of(sample, example) for example in examples}
        compared = matches[:: len(matches) // _MOST_COMPARED + 1]
        unlike = sum(
            match.first not in members and self._kind_of(sample, match.first) not in kinds for match in compared
        )
        # A node of the right kind under another heading counts half.
        share_unlike = max(unlike / len(compared), len(nodes - members) / len(nodes) / 2)
        return cost + rule_cost(
            gives_unlike_values=share_unlike > 0,
            share_of_unlike_values=sqrt(share_unlike),
            share_of_like_values_missed=0 if expectation.unwanted else len(members - nodes) / len(members),
        )

    def _labelled_cost(self, index: int, matches: Sequence[Match], count_with_empty: int) -> Score:
        expectation = self._expectations[index]
        if self._is_one and len(matches) > 1:  # the value is right only because it comes first
            if len({match.text for match in matches}) == 1 and matches[0].text:
                return rule_cost(is_first_of_equal_values=1)
            further = min(len(matches), _MOST_COUNTED_VALUES) / _MOST_COUNTED_VALUES
            return rule_cost(is_first_of_different_values=1, further_values=further)
        if not expectation.is_complete and not self._is_one:
            return self._open_list_cost(index, matches)
        return rule_cost(gives_empty_values=expectation.is_complete and count_with_empty > len(expectation.wanted))

    def _unlabelled_cost(self, results: Results) -> Score:
        """A right rule behaves in the unlabelled parent instances much as it does in the labelled ones."""
        if not self._unlabelled:
            return ZERO
        others = [results[parent] for parent in self._unlabelled]
        share_empty = sum(not matches for matches in others) / (len(others) + 1)  # one alone proves little
        expected_empty = sum(not expectation.wanted for expectation in self._expectations) / len(self._expectations)
        share_several = sum(len({match.text for match in matches}) > 1 for matches in others) / len(others)
        first_texts = {matches[0].text for matches in results if matches}
        is_constant = len(first_texts) == 1 and any(first_texts) and len(others) > 1 and any(others)
        is_in_records = bool(self._evaluator.rules)
        labelled_texts = [match.text for expectation in self._expectations for match in results[expectation.parent][:1]]
        other_texts = [matches[0].text for matches in others if matches]
        return rule_cost(
            unlike_where_unlabelled=unlikeness(labelled_texts, other_texts) if self._is_one else 0,
            empty_where_unlabelled=max(0.0, share_empty - expected_empty),
            is_empty_in_some_record=is_in_records and share_empty > 0 and not expected_empty,
            several_where_unlabelled=share_several if self._is_one else 0,
            same_on_all_pages=is_constant and not is_in_records,  # the records of a list may well agree
        )

    def _matches_that_count(self, expectation: Expectation, results: Results) -> list[Match]:
        """A list drops its empty values, unless the user has pointed at nodes, which may be images."""
        matches = results[expectation.parent]
        if self._is_one or any(value.nodes for value in expectation.wanted[:1] + expectation.unwanted[:1]):
            return matches
        return [match for match in matches if match.text]

    def fit(self, proposal: Proposal, results: Results) -> Fit | None:
        """Return None if the rule gives anything that the examples rule out, or gives none of their values."""
        covered, near_misses = set[Target](), 0
        counted = [self._matches_that_count(expectation, results) for expectation in self._expectations]
        for index, expectation in enumerate(self._expectations):
            for match in counted[index][:1] if self._is_one else counted[index]:
                if expectation.unwanted and self._unwanted[index].met_by(match):
                    return None
                if values := self._wanted[index].met_by(match):
                    covered.update(Target(index, value) for value in values)
                elif self._is_one and expectation.wanted and _is_near(expectation.wanted[0], match):
                    covered.add(Target(index, 0))
                    near_misses += 1
                elif expectation.is_complete and (match.text or expectation.wanted):
                    return None
        if not covered:
            return None
        labelled_cost = ZERO
        for index, expectation in enumerate(self._expectations):
            labelled_cost += self._labelled_cost(index, counted[index], len(results[expectation.parent]))
            if counted[index] and _is_unseen(self._parents[index].sample, counted[index][0]):
                labelled_cost += rule_cost(gives_unseen_text=1)
        cost = proposal.cost + labelled_cost * (1 / len(self._expectations)) + self._unlabelled_cost(results)
        cost += rule_cost(gives_nearly_the_text=near_misses)
        return Fit(proposal, results, frozenset(covered), cost, is_inexact=near_misses > 0)
