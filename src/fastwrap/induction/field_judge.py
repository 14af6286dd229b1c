"""Whether a rule gives a field's examples, and how far it is to be trusted beyond them."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from itertools import compress
from math import sqrt
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.induction.evaluator import Evaluator, Proposal, Results
from fastwrap.induction.repeated_nodes import build_of, kin_of
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.wanted_values import Wanted, offered

_MOST_COMPARED = 150
_NEAR_MISS = 7.0  # for giving a long text with a little more or less


class Expectation(NamedTuple):
    """What an example says of one field under one parent instance."""

    parent: int
    wanted: tuple[Wanted, ...]
    unwanted: tuple[Wanted, ...] = ()
    is_complete: bool = True  # otherwise the parent may have more


Target = tuple[int, int]  # which expectation, and which of its values


class Fit(NamedTuple):
    candidate: Proposal
    results: Results
    covered: frozenset[Target]
    cost: float


class _Index:
    """Which of some values an instance is."""

    def __init__(self, sample: SamplePage, values: Sequence[Wanted]):
        self._sample = sample
        self._numbers: dict[Hashable, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, wanted in enumerate(values):
            self._numbers[wanted.way][wanted.sought].append(number)
        self.met_by = cache(self._met_by)

    def _met_by(self, found: Match) -> list[int]:
        return [at for way, own in self._numbers.items() for at in own.get(offered(self._sample, found, way), ())]


def _is_near(wanted: Wanted, found: Match) -> bool:
    short, long = sorted((wanted.key, without_spaces(found.text)), key=len)
    return wanted.way == "key" and len(short) > max(40, 0.7 * len(long)) and (short[:20] in long or short[-20:] in long)


class Judge:
    def __init__(self, evaluator: Evaluator, expectations: Sequence[Expectation], *, is_one: bool):
        self._evaluator, self._expectations, self._is_one = evaluator, expectations, is_one
        self.targets = frozenset(
            (index, value) for index, expectation in enumerate(expectations) for value in range(len(expectation.wanted))
        )
        self._unlabelled = sorted(
            set(range(len(evaluator.parents))) - {expectation.parent for expectation in expectations}
        )
        self._wanted = [
            _Index(evaluator.parents[expectation.parent].sample, expectation.wanted) for expectation in expectations
        ]
        self._unwanted = [
            _Index(evaluator.parents[expectation.parent].sample, expectation.unwanted) for expectation in expectations
        ]
        self._kin = cache(self._kin_of)

    def hits(self, at: int, found: Sequence[Match]) -> list[int]:
        """Where that expectation's values stand among these instances."""
        return [*compress(range(len(found)), map(self._wanted[at].met_by, found))]

    def strays(self, at: int, found: Sequence[Match]) -> list[Match]:
        """Those that the expectation rules out, or else those that are unlike its examples."""
        others = [match for match in found if not self._wanted[at].met_by(match)]
        ruled_out = [
            match for match in others if self._expectations[at].is_complete or self._unwanted[at].met_by(match)
        ]
        examples = self._examples(at, found)
        return ruled_out or [match for match in others if examples and match.first not in self._kin(at, examples)]

    def _examples(self, at: int, found: Sequence[Match]) -> tuple[int, ...]:
        """The nodes of some of the expectation's values."""
        hits = [found[number] for number in self.hits(at, found)[: len(self._expectations[at].wanted)]]
        return tuple(hit.first for hit in hits[:: len(hits) // 10 + 1] if hit.kind != SpanKind.TEXT and hit.first)

    def _doubt(self, results: Results) -> float:
        """How unlike the examples a candidate behaves where there are none."""
        if not self._unlabelled:
            return 0.0
        others = [results[parent] for parent in self._unlabelled]
        empty = sum(not found for found in others) / len(others)
        expected_empty = sum(not expectation.wanted for expectation in self._expectations) / len(self._expectations)
        several = self._is_one * sum(len({match.text for match in found}) > 1 for found in others) / len(others)
        texts = {found[0].text for found in results if found}
        is_template = len(texts) == 1 and len(others) > 1 and empty < 1 and not self._evaluator.rules and any(texts)
        return 3 * max(0.0, empty - expected_empty) + several + 3 * is_template

    def _kin_of(self, at: int, examples: tuple[int, ...]) -> set[int]:
        return kin_of(self._evaluator.parents[self._expectations[at].parent], examples)

    def _openness(self, at: int, found: Sequence[Match]) -> float:
        """Of a list that goes on. The examples are its first, and the rest is all that is built like them there."""
        expectation = self._expectations[at]
        sample_page, hits = (
            self._evaluator.parents[expectation.parent].sample,
            self.hits(at, found)[: len(expectation.wanted)],
        )
        if not hits:
            return 0
        cost = 0 if expectation.wanted[0].exact else 1.5 * min(2, hits[-1] + 1 - len(hits))
        if examples := self._examples(at, found):
            kin, nodes = self._kin(at, examples), {match.first for match in found}
            builds, sample = (
                {build_of(sample_page, example) for example in examples},
                found[:: len(found) // _MOST_COMPARED + 1],
            )
            strange = sum(
                match.first not in kin and build_of(sample_page, match.first) not in builds for match in sample
            )
            share = max(strange / len(sample), 0.5 * len(nodes - kin) / len(nodes))
            cost += (
                1.5 * (share > 0) + 5 * sqrt(share) + (0 if expectation.unwanted else 4 * len(kin - nodes) / len(kin))
            )
        return cost

    def _cost_at(self, at: int, found: Sequence[Match], count: int) -> float:
        expectation = self._expectations[at]
        if self._is_one and len(found) > 1:  # it is right only by coming first
            are_same = len({match.text for match in found}) == 1 and found[0].text
            return (0.3 if are_same else 1.6 + min(len(found), 20) / 20) / len(self._expectations)
        if not expectation.is_complete and not self._is_one:
            return self._openness(at, found) / len(self._expectations)
        return (expectation.is_complete and count > len(expectation.wanted)) / len(self._expectations)

    def _covered_at(self, at: int, counted: Sequence[Match]) -> tuple[set[int], float] | None:
        expectation, covered, cost = self._expectations[at], set[int](), 0.0
        for match in counted:
            if expectation.unwanted and self._unwanted[at].met_by(match):
                return None
            if met := self._wanted[at].met_by(match):
                covered.update(met)
            elif self._is_one and expectation.wanted and _is_near(expectation.wanted[0], match):
                covered, cost = {0}, _NEAR_MISS
            elif expectation.is_complete and (match.text or expectation.wanted):
                return None
        return covered, cost

    def fit(self, candidate: Proposal, results: Results) -> Fit | None:
        """None if it gives anything that is not wanted, or nothing that is."""
        covered, cost, every = set[Target](), candidate.cost, []
        for index, expectation in enumerate(self._expectations):
            keeps_empty = self._is_one or any(
                wanted.exact for wanted in expectation.wanted[:1] + expectation.unwanted[:1]
            )
            every.append(found := [match for match in results[expectation.parent] if match.text or keeps_empty])
            if not (own := self._covered_at(index, found[:1] if self._is_one else found)):
                return None
            covered.update((index, value) for value in own[0])
            cost += own[1]
        if not covered:
            return None
        cost += sum(
            self._cost_at(index, every[index], len(results[expectation.parent]))
            for index, expectation in enumerate(self._expectations)
        )
        return Fit(candidate, results, frozenset(covered), cost + self._doubt(results))
