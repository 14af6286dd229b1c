"""Chooses the rule for a list of records, from examples of its first few.

It finds each example on its page, proposes rules for those places, and then refines the best rules with conditions.

A parent instance is where a rule looks: a whole page, or one outer record. To align an example record is to find its
window, which is one place on the page for each of its values. An expectation holds the windows of one parent instance.
A proposal is a rule with a cost, and the cheaper one is preferred. A fit is a proposal with its matches, and says which
match holds each window.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from fastwrap.base.scorer import Score
from fastwrap.induction.alignment import Window, align
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.examples import COUNTER_EXAMPLES, Values, as_list, texts_of
from fastwrap.induction.proposals import Proposal, cheapest_first
from fastwrap.induction.record_judge import RecordExpectation, RecordFit, RecordJudge, ranked
from fastwrap.induction.record_rules import filtered, record_rules, unions, without_text
from fastwrap.induction.sample_pages import ParentInstance
from fastwrap.induction.value_types import with_likeliest_type
from fastwrap.induction.wanted_values import wanted_as

_MOST_ALIGNED = 10  # example records of one parent instance; the rule for them finds the others
_MOST_VALUES_OF_A_FIELD = 4
_MOST_LEFT_OUT = 12  # fields, one at a time
_MOST_SOURCES = 3  # expectations that rules are proposed from
_FIRST_BATCH, _MOST_TRIED = 60, 240  # proposals
_QUICK_FIRST_BATCH = 16
_MOST_REFINED, _MOST_UNITED, _MOST_UNWANTED = 5, 4, 2


class LearnedRecords(NamedTuple):
    rule: Proposal
    examples: dict[int, Values]  # each example record, by the number of its match among all of the rule's
    options: list[tuple[Proposal, Score]]  # all the rules that fit, with their full costs


def _find_examples(parent: ParentInstance, records: Sequence[Values]) -> list[Window | None]:
    """Align the records. If some are not found, try again without each field, since one may stand outside them."""
    wanted_by_record = [
        {
            key: [with_likeliest_type(parent, text) for text in islice(texts_of(value), _MOST_VALUES_OF_A_FIELD)]
            for key, value in record.items()
            if key != COUNTER_EXAMPLES
        }
        for record in records
    ]

    def align_without(left_out: str | None) -> list[Window | None]:
        kept = ([values for key, values in record.items() if key != left_out] for record in wanted_by_record)
        return align(parent, [[wanted for values in record for wanted in values] for record in kept])

    best = align_without(None)
    keys = list(dict.fromkeys(key for record in wanted_by_record for key in record))
    for key in keys[:_MOST_LEFT_OUT]:
        if None not in best or len(keys) == 1:
            break
        best = min(best, align_without(key), key=lambda windows: windows.count(None))
    return best


class _RecordSearch:
    def __init__(self, evaluator: Evaluator, name: str, expectations: Sequence[RecordExpectation]):
        self._evaluator, self._name, self._expectations = evaluator, name, expectations
        self._judge = RecordJudge(evaluator, expectations)

    def _fits(self, proposals: Sequence[Proposal]) -> list[RecordFit]:
        return list(filter(None, map(self._judge.fit, proposals, self._evaluator.try_all(proposals))))

    def _unions(self, fits: Sequence[RecordFit]) -> Iterator[Proposal]:
        """Yield the best CSS rules that miss an example, each with a second selector for that example."""
        for fit, _ in ranked([fit for fit in fits if fit.missed and fit.proposal.plain_css])[:_MOST_UNITED]:
            expectation_index, window_index = fit.missed[0]
            parent, windows, _ = self._expectations[expectation_index]
            yield from unions(fit.proposal, self._evaluator.parents[parent], windows[window_index], windows, self._name)

    def _refinements(self, fit: RecordFit) -> Iterator[Proposal]:
        """Yield narrower forms of a rule: with a condition, without an unwanted text, or from the first example on."""
        parent, window, position = next(
            (expectation.parent, window, position)
            for expectation, positions in zip(self._expectations, fit.positions, strict=True)
            for window, position in zip(expectation.windows, positions, strict=True)
            if position is not None
        )
        first_example = ParentInstance(self._evaluator.parents[parent].sample, fit.results[parent][position])
        yield from filtered(fit.proposal, first_example, window)
        for expectation in self._expectations:
            for unwanted in expectation.unwanted[:_MOST_UNWANTED]:
                yield without_text(fit.proposal, unwanted.text)
        if position and len(fit.proposal.stages) == 1 and not fit.proposal.stages[0].range:
            # Skip the matches before the first example. An Elog range counts from 1, and -1 is the last match.
            yield fit.proposal.limited(position + 1, -1, rule_cost(skips_first_records=1, skipped_records=position))

    def _worth_refining(self, fits: Sequence[RecordFit]) -> list[RecordFit]:
        """Return the best few that differ in their matches, and the simplest, which may only lack a condition."""
        distinct: dict[object, RecordFit] = {}
        for fit, _ in ranked(fits):
            distinct.setdefault(tuple(match.place for matches in fit.results for match in matches), fit)
        simplest = min(fits, key=lambda fit: (len(fit.missed), fit.proposal.cost.total))
        return [*islice(distinct.values(), _MOST_REFINED), simplest]

    def run(self, *, is_quick: bool) -> list[tuple[RecordFit, Score]]:
        proposals = cheapest_first(
            proposal
            for parent, windows, _ in self._expectations[:_MOST_SOURCES]
            for proposal in record_rules(self._evaluator.parents[parent], windows, self._name)
        )
        first_batch, most_tried = (_QUICK_FIRST_BATCH, _FIRST_BATCH) if is_quick else (_FIRST_BATCH, _MOST_TRIED)
        fits = self._fits(proposals[:first_batch])
        if all(fit.missed for fit in fits):
            fits += self._fits(proposals[first_batch:most_tried])
        if not fits:
            return []
        if is_quick:
            options = ranked(fits)
            best, _ = options[0]
            if best.is_clean and best.good_records >= sum(map(len, best.results)):
                return options  # all its matches are built like the examples, so no condition could improve it
        most_refined = first_batch if is_quick else None
        fits += self._fits(cheapest_first(self._unions(fits))[:most_refined])
        refinements = cheapest_first(rule for fit in self._worth_refining(fits) for rule in self._refinements(fit))
        fits += self._fits(refinements[:most_refined])
        return ranked(fits)


def learn_records(
    evaluator: Evaluator, key: str, given: Mapping[int, Values], *, is_quick: bool = False
) -> LearnedRecords | None:
    """`given` has the example's values for some of the evaluator's parent instances. The records are under `key`.

    If it `is_quick`, the search tries only a few rules.
    """
    expectations, found_records = [], []
    for number, values in given.items():
        parent, records = evaluator.parents[number], as_list(values.get(key))[:_MOST_ALIGNED]
        windows = _find_examples(parent, records)
        unwanted = texts_of(values.get(COUNTER_EXAMPLES, {}).get(key))
        if any(windows) or (key in values and not records):
            ruled_out = tuple(wanted_as(parent.sample, text) for text in unwanted)
            expectations.append(RecordExpectation(number, tuple(filter(None, windows)), ruled_out))
            found_records.append([record for record, window in zip(records, windows, strict=True) if window])
    if not any(found_records) or not (options := _RecordSearch(evaluator, key, expectations).run(is_quick=is_quick)):
        return None

    (best, _), examples = options[0], {}
    for expectation, positions, records in zip(expectations, best.positions, found_records, strict=True):
        matches_before = sum(map(len, best.results[: expectation.parent]))
        for position, record in zip(positions, records, strict=True):
            if position is not None:
                examples[matches_before + position] = record
    return LearnedRecords(best.proposal, examples, [(fit.proposal, cost) for fit, cost in options])
