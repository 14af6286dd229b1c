"""Searches for rules of two stages: the first gives a holder, such as a paragraph, and a regex cuts the value out."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from fastwrap.analysis.labels import label_in_line
from fastwrap.analysis.text import without_spaces
from fastwrap.base.scorer import ZERO
from fastwrap.elog import program as elog
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_trials import FieldTrials, Trial, by_support
from fastwrap.induction.label_rules import words_cost
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.regex_rules import Regex, WordsCost, regex_after_label, regexes_for_key, regexes_for_span
from fastwrap.induction.sample_pages import Match, ParentInstance
from fastwrap.induction.text_index import Location

_MOST_HOLDERS = 4
_MOST_SEARCHED_MATCHES, _MOST_CUT_MATCHES, _MOST_SPANS = 200, 20, 3
_REGEXES_AT_ONCE, _MOST_REGEXES = 12, 48
_DELAY_PER_MATCH, _LONGEST_DELAY = 0.4, 3.0  # a holder that has many matches is tried later


def _is_in_own_element(parent: ParentInstance, location: Location) -> bool:
    """Return whether an element sets the location apart from the rest of the parent's text."""
    element = parent.sample.element_of(location.node)
    return parent.holds(element) and len(parent.sample.text_of(element)) < len(parent.scope.text)


class RegexSearch:
    def __init__(self, examples: FieldExamples, trials: FieldTrials):
        self._examples, self._trials = examples, trials
        self._spellings = {expectation: examples.spellings(expectation) for expectation in examples.expectations}

    def _texts(self, holder: Trial, expectation: Expectation) -> list[str]:
        return [without_spaces(match.text) for match in holder.results[expectation.parent][:_MOST_SEARCHED_MATCHES]]

    def _positions_with_values(self, holder: Trial, expectation: Expectation) -> list[int]:
        texts, keys = self._texts(holder, expectation), self._spellings[expectation]
        return [position for position, text in enumerate(texts) if any(key in text for key in keys)]

    def _rank(self, holder: Trial) -> tuple[int, float]:
        """Holders that have the most values come first, and then the cheapest."""
        values_held = most_matches = 0
        for expectation in self._examples.expectations:
            texts = self._texts(holder, expectation)
            values_held += sum(any(key in text for text in texts) for key in self._spellings[expectation])
            most_matches = max(most_matches, len(texts))
        return -values_held, holder.proposal.cost.total + min(_DELAY_PER_MATCH * most_matches, _LONGEST_DELAY)

    def _node_holders(self, proposals: Sequence[Proposal]) -> list[Trial]:
        """Return the best few of the proposals that have been run, each perhaps with a range."""
        expectations, holders = self._examples.expectations, []
        for trial in filter(None, (self._trials.tried.get(proposal.stages) for proposal in proposals)):
            holders.append(trial)
            if len(trial.proposal.stages) == 1:
                hits = [self._positions_with_values(trial, expectation) for expectation in expectations]
                holders += self._trials.with_ranges(trial, hits)
        distinct: dict[object, Trial] = {}
        for holder in sorted(holders, key=self._rank):
            places = tuple(match.place for expectation in expectations for match in holder.results[expectation.parent])
            distinct.setdefault(places, holder)
        return list(distinct.values())[:_MOST_HOLDERS]

    def _labelled_line(self) -> Trial | None:
        """Return the rest of a line such as `Tags: new, sale` as a holder for a list."""
        examples = self._examples
        if examples.is_one or not examples.sources:
            return None
        sample = examples.parent_of(examples.sources[0]).sample
        for _, location in examples.locations(examples.sources[0], whole=False)[:1]:
            if label := label_in_line(sample, location.start):
                regex = elog.Regex(regex_after_label(label))
                line = Proposal(()).then(elog.SubText(regex), rule_cost(by_labelled_line=1))
                [results] = examples.evaluator.try_all([line])
                return Trial(line, results)
        return None

    def _whole_parent(self) -> Trial:
        examples = self._examples
        ignores_element = any(
            _is_in_own_element(examples.parent_of(expectation), location)
            for expectation in examples.sources
            for whole in (False, True)
            for _, location in examples.locations(expectation, whole=whole)
        )
        scopes = [[scope._replace(start=scope.start or 0)] for _, scope in examples.evaluator.parents]
        is_in_record = not examples.evaluator.parents[0].is_whole_page
        cost = (
            rule_cost(regex_ignores_element=1, regex_ignores_element_of_record=is_in_record)
            if ignores_element
            else ZERO
        )
        return Trial(Proposal((), cost), scopes)

    def _regexes(self, expectation: Expectation, holder: Match, cost_of: WordsCost) -> Iterator[Regex]:
        spans = [wanted.span for wanted in expectation.wanted[:_MOST_SPANS] if wanted.span]
        for start, end in spans:
            if holder.start is not None and holder.start <= start and end <= (holder.end or 0):
                yield from regexes_for_span(holder.text, start - holder.start, end - holder.start, cost_of)
        for key in [] if spans else self._spellings[expectation]:
            if key in without_spaces(holder.text):
                yield from regexes_for_key(holder.text, key, cost_of)

    def _cut_from(self, holder: Trial) -> None:
        # The context of a value in an attribute is not in the page's text, so it is looked for in the attributes.
        in_attributes = [matches for matches in holder.results if matches and matches[0].start is None]
        texts = ["\n".join(match.text for match in matches) for matches in in_attributes]
        cost_of = cache(partial(words_cost, samples=self._examples.evaluator.samples, texts=texts))
        first_stage = holder.proposal.plus(rule_cost(by_regex=1))

        def proposals(expectation: Expectation) -> Iterator[Proposal]:
            for match in holder.results[expectation.parent][:_MOST_CUT_MATCHES]:
                for regex in self._regexes(expectation, match, cost_of):
                    yield first_stage.then(elog.SubText(elog.Regex(regex.text)), regex.cost)

        by_all, by_some = by_support(map(proposals, self._examples.sources))
        ranked = (by_all + by_some)[:_MOST_REGEXES]
        for first in range(0, len(ranked), _REGEXES_AT_ONCE):
            batch = ranked[first : first + _REGEXES_AT_ONCE]
            self._trials.run([proposal for proposal in batch if proposal.cost.total < self._trials.cost_to_beat])

    def run(self, holder_proposals: Sequence[Proposal]) -> None:
        for holder in filter(
            None, [*self._node_holders(holder_proposals), self._labelled_line(), self._whole_parent()]
        ):
            self._cut_from(holder)
