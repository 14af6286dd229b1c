"""Runs the rules that are proposed for one field, and keeps those that fit its examples.

A rule that gives too much is also tried with ranges, such as "only the second match".
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import inf
from typing import NamedTuple

from fastwrap.base.scorer import Score
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Results
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import FieldJudge, Fit
from fastwrap.induction.proposals import Proposal, Stages, cheapest_first

MOST_TRIED = 70  # proposals in one call
RIVAL_MARGIN = 1.5  # a rule that costs this much more than the best is no rival to it

_DISCOUNT_PER_EXAMPLE = 0.5  # it only sets the order in which proposals are tried
_MOST_COUNTED_MATCHES, _MOST_COUNTED_OFFSET = 15, 10


class Trial(NamedTuple):
    proposal: Proposal
    results: Results

    def limited(self, low: int, high: int, cost: Score) -> "Trial":
        """Return the trial with an Elog range. Its results follow without running it."""
        kept = slice(low - 1 if low > 0 else low, high if high > 0 else high + 1 or None)
        return Trial(self.proposal.limited(low, high, cost), [matches[kept] for matches in self.results])


class Supported(NamedTuple):
    """Proposals by how many examples suggest them. Each list has the most promising first."""

    by_all: list[Proposal]
    by_some: list[Proposal]


def by_support(proposals_by_example: Iterable[Iterable[Proposal]]) -> Supported:
    groups = [cheapest_first(proposals) for proposals in proposals_by_example]
    support = Counter(proposal.stages for group in groups for proposal in group)
    ranked = cheapest_first(proposal for group in groups for proposal in group)
    ranked.sort(key=lambda proposal: proposal.cost.total - _DISCOUNT_PER_EXAMPLE * support[proposal.stages])
    return Supported(
        [proposal for proposal in ranked if support[proposal.stages] == len(groups)],
        [proposal for proposal in ranked if support[proposal.stages] < len(groups)],
    )


class _Stretch(NamedTuple):
    """Where the wanted values stand among the matches in one parent instance."""

    first: int
    last: int
    match_count: int


class FieldTrials:
    def __init__(self, examples: FieldExamples, *, most_stages: int, is_thorough: bool):
        """If it `is_thorough`, it also runs rules that cannot win, since training needs to see them."""
        self._examples, self._most_stages, self._is_thorough = examples, most_stages, is_thorough
        self.judge = FieldJudge(examples.evaluator, examples.expectations, is_one=examples.is_one)
        self.tried: dict[Stages, Trial] = {}
        self.fits: list[Fit] = []
        self._best_cost = inf

    @property
    def cost_to_beat(self) -> float:
        """The cost of the cheapest rule so far that gives exactly all the wanted values."""
        return inf if self._is_thorough else self._best_cost

    def _ranges(self, stretches: Sequence[_Stretch]) -> Iterator[tuple[int, int, Score]]:
        is_one = self._examples.is_one
        is_open = not is_one and not all(expectation.is_complete for expectation in self._examples.expectations)
        count_varies = len({stretch.match_count for stretch in stretches}) > 1

        def offset(matches: int) -> Score:
            return rule_cost(range_offset=min(matches, _MOST_COUNTED_OFFSET))

        for first, last, count in dict.fromkeys(stretches):
            after = count - 1 - last
            if not first and not after:
                continue
            # A position is safer among few matches, and where their number does not vary.
            cost = rule_cost(by_range=1, range_among=min(count, _MOST_COUNTED_MATCHES), range_count_varies=count_varies)
            fixed = cost + rule_cost(range_of_fixed_length=last > first)
            yield first + 1, last + 1, fixed + offset(first) + rule_cost(range_closes_open_list=is_open)
            yield first - count, last - count, fixed + offset(after) + rule_cost(range_from_end=1)
            if not is_one:
                yield first + 1, last - count, cost + offset(first + after)
            if is_open and first:
                yield first + 1, -1, cost + offset(first)

    def with_ranges(self, trial: Trial, hits_by_expectation: Iterable[Sequence[int]]) -> Iterator[Trial]:
        """Yield the trial with each range that keeps the matches at some positions, which are given as hits."""
        stretches = []
        for expectation, hits in zip(self._examples.expectations, hits_by_expectation, strict=True):
            if hits:
                last = hits[0] if self._examples.is_one else hits[-1]
                stretches.append(_Stretch(hits[0], last, len(trial.results[expectation.parent])))
        for low, high, cost in self._ranges(stretches):
            yield trial.limited(low, high, cost)

    def hits_in(self, trial: Trial) -> list[list[int]]:
        """Return for each expectation the positions of the trial's matches that are wanted values."""
        expectations = enumerate(self._examples.expectations)
        return [self.judge.hits(index, trial.results[expectation.parent]) for index, expectation in expectations]

    def _keep_if_it_fits(self, trial: Trial) -> bool:
        """Return whether the trial gives all the wanted values."""
        if not (fit := self.judge.fit(trial.proposal, trial.results)):
            return False
        self.fits.append(fit)
        if fit.covered == self.judge.targets and not fit.is_inexact:
            self._best_cost = min(self._best_cost, fit.cost.total)
        return fit.covered == self.judge.targets

    def run(self, proposals: Iterable[Proposal]) -> None:
        """Run the first proposals that are new, and that could beat or rival the best rule so far."""
        dearest = self.cost_to_beat + RIVAL_MARGIN
        promising = (
            proposal
            for proposal in proposals
            if proposal.cost.total <= dearest
            if len(proposal.stages) <= self._most_stages and proposal.stages not in self.tried
        )
        batch = list(islice(promising, MOST_TRIED))
        for trial in map(Trial, batch, self._examples.evaluator.try_all(batch)):
            stages = trial.proposal.stages
            self.tried[stages] = trial
            if not self._keep_if_it_fits(trial) and len(stages) == 1 and not stages[0].range:
                for limited in self.with_ranges(trial, self.hits_in(trial)):
                    self._keep_if_it_fits(limited)
