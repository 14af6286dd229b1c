"""Chooses the rules for one field: the cheapest that give its example values and nothing else.

The search tries simple rules first, and goes on to conditions, joins and regexes only while no cheap rule fits.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.induction.composed_rules import composed_rules, rules_for_run
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation, Fit, Target
from fastwrap.induction.field_trials import MOST_TRIED, RIVAL_MARGIN, FieldTrials, Supported, by_support
from fastwrap.induction.json_rules import json_rules
from fastwrap.induction.landmarks import PageMatch, narrowed
from fastwrap.induction.node_rules import rules_for
from fastwrap.induction.proposals import Proposal, cheapest_first
from fastwrap.induction.regex_search import RegexSearch

MOST_RULES = 4  # for one field

_FIRST_BATCH = 12  # proposals
_QUICK_SELECTORS, _QUICK_BATCH, _MOST_TRIED_QUICKLY = 6, 4, 28
_MOST_NARROWED = 3  # rules
_VALUES_SOUGHT_IN_JSON = 2
_GOOD_ENOUGH, _POOR = 3.0, 6.0  # costs at which the search stops, and at which it tries everything
_COVERAGE_EXPONENT = 1.5  # above 1, so that one rule for all values beats two that are a little cheaper


class LearnedField(NamedTuple):
    chosen: list[Fit]  # together they give the wanted values; empty if no rule fits
    fits: list[Fit]  # all the rules that were tried and fit

    @property
    def rivals(self) -> list[Fit]:
        """The rules that give the same example values as the first chosen rule, and cost about as little."""
        best = self.chosen[0]
        dearest = best.cost.total + RIVAL_MARGIN
        return [fit for fit in self.fits if fit.covered == best.covered and fit.cost.total < dearest]


class _FieldSearch:
    def __init__(self, examples: FieldExamples, trials: FieldTrials):
        self._examples, self._trials = examples, trials

    def _simple_rules(
        self, expectation: Expectation, *, whole: bool, most_selectors: int | None = None
    ) -> Iterator[Proposal]:
        """Yield rules for the nodes that are the values, if `whole`, or else for the nodes that hold them."""
        examples, parent = self._examples, self._examples.parent_of(expectation)
        samples, is_list = examples.evaluator.samples, not examples.is_one
        for wanted, location in examples.locations(expectation, whole=whole):
            if wanted.nodes and wanted.nodes.kind == SpanKind.RUN:
                yield from rules_for_run(parent, wanted.nodes.first, wanted.nodes.last, examples.name)
            else:
                is_wide = whole and bool(wanted.type) and examples.adds_words(expectation, location)
                cost = rule_cost(takes_words_around_typed_value=is_wide)
                rules = rules_for(
                    parent,
                    location,
                    examples.name,
                    samples,
                    is_list=is_list,
                    is_exact=bool(wanted.nodes),
                    most_selectors=most_selectors,
                )
                yield from (rule.plus(cost) for rule in rules)
        if whole and parent.is_whole_page:
            for wanted in expectation.wanted[:_VALUES_SOUGHT_IN_JSON]:
                yield from json_rules(parent.sample, wanted, examples.name)

    def _composed_rules(self, expectation: Expectation) -> Iterator[Proposal]:
        parent = self._examples.parent_of(expectation)
        for wanted, location in self._examples.locations(expectation, whole=False):
            if not wanted.type:
                yield from composed_rules(parent, location, wanted.text, self._examples.name)

    def _narrowed_rules(self) -> Iterator[Proposal]:
        """Take the cheapest rules that give all wanted values and more, and add conditions that may drop the rest."""
        judge, narrowed_count = self._trials.judge, 0
        for trial in sorted(self._trials.tried.values(), key=lambda trial: trial.proposal.cost.total):
            hits = self._trials.hits_in(trial)
            if sum(map(len, hits)) < max(len(judge.targets), 1):
                continue
            right, wrong = list[PageMatch](), list[PageMatch]()
            for index, expectation in enumerate(self._examples.expectations):
                sample, matches = self._examples.parent_of(expectation).sample, trial.results[expectation.parent]
                right += [PageMatch(sample, matches[position]) for position in hits[index]]
                wrong += [PageMatch(sample, match) for match in judge.wrong_matches(index, matches)]
            for mistake in dict.fromkeys(wrong[:1] + wrong[-1:]):
                yield from narrowed(trial.proposal, right[0], mistake)
            narrowed_count += bool(wrong)
            if narrowed_count == _MOST_NARROWED:
                return

    def _try_the_rest_of(self, rules: Supported) -> None:
        """Try the rules that only some examples suggest, and the dearest, which are the most exact."""
        self._trials.run(rules.by_some)
        self._trials.run(reversed(rules.by_all))

    def _search_in_parts_of_nodes(self, whole_rules: Supported) -> None:
        sources, trials = self._examples.sources, self._trials
        holders = by_support(
            [*self._simple_rules(source, whole=False), *self._simple_rules(source, whole=True)] for source in sources
        )
        trials.run(holders.by_all or holders.by_some)
        composed = by_support(map(self._composed_rules, sources))
        trials.run(composed.by_all + composed.by_some)
        if trials.cost_to_beat > _POOR:
            self._try_the_rest_of(whole_rules)
        RegexSearch(self._examples, trials).run(holders.by_all or holders.by_some)

    def _search_for_missed_values(self) -> None:
        """Propose rules from the very values that no rule gives yet, since they may need a rule of their own."""
        missed = sorted(self._trials.judge.targets.difference(*(fit.covered for fit in self._trials.fits)))
        for index in sorted({target.expectation for target in missed})[:MOST_RULES]:
            expectation = self._examples.expectations[index]
            values = tuple(expectation.wanted[target.value] for target in missed if target.expectation == index)
            rules = cheapest_first(self._simple_rules(expectation._replace(wanted=values), whole=True))
            self._trials.run(cheapest_first(rules[: MOST_TRIED // 2] + rules[-MOST_TRIED // 2 :]))

    def run_quickly(self, known: Sequence[Proposal]) -> None:
        """Try the rules of the first value, a few at a time, and stop at the first batch in which one is not poor."""
        first, trials = self._examples.sources[0], self._trials
        source = first._replace(wanted=first.wanted[:1])
        plainest = cheapest_first(self._simple_rules(source, whole=True, most_selectors=_QUICK_SELECTORS))
        trials.run([*known, *plainest[:_QUICK_BATCH]])
        if trials.cost_to_beat < _POOR:
            return
        rules = cheapest_first(self._simple_rules(source, whole=True))
        # The dearest rules are the most exact.
        for batch in (rules[:_FIRST_BATCH], rules[_FIRST_BATCH:_MOST_TRIED_QUICKLY], rules[-_QUICK_BATCH:]):
            if trials.cost_to_beat >= _POOR:
                trials.run(batch)

    def run(self, known: Sequence[Proposal], most_stages: int) -> None:
        examples, trials = self._examples, self._trials
        rules = by_support(self._simple_rules(source, whole=True) for source in examples.sources)
        trials.run([*known, *rules.by_all[:_FIRST_BATCH]])  # a cheap fit among these spares most of the others
        trials.run(rules.by_all)
        if trials.cost_to_beat < _GOOD_ENOUGH:
            return
        trials.run(self._narrowed_rules())
        if most_stages == 1 and all(examples.locations(source, whole=True) for source in examples.sources):
            self._try_the_rest_of(rules)
        else:
            self._search_in_parts_of_nodes(rules)
        self._search_for_missed_values()


def _choose(fits: Sequence[Fit], targets: frozenset[Target]) -> list[Fit]:
    """Choose rules one by one, each time the cheapest for the share of the remaining values that it gives."""
    chosen, remaining = list[Fit](), targets

    def cost_for_its_share(fit: Fit) -> float:
        share = len(fit.covered & remaining) / len(remaining)
        return float((fit.cost.total + 1) / share**_COVERAGE_EXPONENT)

    while len(chosen) < MOST_RULES and (useful := [fit for fit in fits if fit.covered & remaining]):
        best = min(useful, key=cost_for_its_share)
        if best.cost.total > _POOR and len(best.covered & remaining) + 1 < len(targets) / 4:
            break  # a poor rule has met a few values of many by accident
        chosen.append(best)
        remaining -= best.covered
    return chosen


def learn_field(
    examples: FieldExamples, *, known: Sequence[Proposal] = (), most_stages: int = 3, is_thorough: bool = False
) -> LearnedField:
    """`known` are rules to try beside those that the examples suggest, such as the rules that the field has now."""
    trials = FieldTrials(examples, most_stages=most_stages, is_thorough=is_thorough)
    _FieldSearch(examples, trials).run(known, most_stages)
    return LearnedField(_choose(trials.fits, trials.judge.targets), trials.fits)


def learn_field_quickly(examples: FieldExamples, *, known: Sequence[Proposal] = ()) -> LearnedField:
    """Like `learn_field` for values that are whole nodes or attributes, but settle for the first fair rule."""
    trials = FieldTrials(examples, most_stages=1, is_thorough=False)
    _FieldSearch(examples, trials).run_quickly(known)
    return LearnedField(_choose(trials.fits, trials.judge.targets), trials.fits)
