"""Turns a click into examples for the learner: what a pattern must give from now on, and what it must not."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice
from math import inf

from fastwrap._core import SpanKind
from fastwrap.analysis.text_style import unlikeness
from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator, Results
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation, Fit, Target
from fastwrap.induction.field_search import LearnedField, learn_field, learn_field_quickly
from fastwrap.induction.proposals import Proposal, Stages
from fastwrap.induction.repeated_nodes import kind_of
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.wanted_values import Wanted, wanted_as
from fastwrap.studio.marks import Mark, node_mark

Verdicts = Mapping[Mark, bool]  # what the user has said of single matches

_MOST_IMPLIED_EXAMPLES = 6  # values that the field has now, and that the user has not objected to
_WORTH_TWO_RULES = 3.0  # by how much one rule for all examples must cost more than a rule for the new one alone
_MOST_UNLIKENESS = 0.3  # between the clicked value and those of an old rule, for that rule to stay as a fallback
_RARE_SHARE = 0.25  # of a field's matches
_LEAST_LIKE_PARTS = 0.75  # the share of their tags that two elements must have in common to be records of one list
_MOST_COMPARED = 5  # matches
_THE_CLICK = Target(0, 0)  # the clicked mark is always the first value of the first expectation
_WHOLE_TEXT = elog.SubText(elog.Regex("(?s).+"))


def _of_one_kind(rules: Sequence[Proposal]) -> list[Stages]:
    """A pattern cannot mix elements and parts of a text, so beside such a part an element gives its whole text."""
    has_parts = any(not rule.gives_nodes for rule in rules)
    return list(
        dict.fromkeys((rule.then(_WHOLE_TEXT) if has_parts and rule.gives_nodes else rule).stages for rule in rules)
    )


def _tags_in(sample: SamplePage, node: int) -> set[str]:
    return set(filter(None, sample.names[node + 1 : sample.last[node] + 1]))


class Teacher:
    def __init__(
        self, evaluator: Evaluator, pages: Sequence[int], name: str, chains: Sequence[Stages], *, is_one: bool
    ):
        """`pages` numbers the evaluator's samples, and `chains` are the field's ways to its places so far."""
        self._evaluator, self._name, self._is_one = evaluator, name, is_one
        self._samples = dict(zip(pages, evaluator.samples, strict=True))
        self._page_of_parent = [pages[evaluator.samples.index(parent.sample)] for parent in evaluator.parents]
        self._known = [Proposal(stages, rule_cost(is_present_rule=1)) for stages in chains]
        self._parent_of_match: dict[Mark, int] = {}
        self._written: dict[int, Mark] = {}  # the first under each parent instance
        self._known_results = evaluator.try_all(self._known)
        # These may be for pages of another kind, so no click on these pages replaces them.
        self._unused = [rule for rule, found in zip(self._known, self._known_results, strict=True) if not any(found)]
        for parent, mark in self._marks_in(self._known_results):
            self._parent_of_match[mark] = parent
            self._written.setdefault(parent, mark)

    def _marks_in(self, results_by_rule: Sequence[Results]) -> list[tuple[int, Mark]]:
        """Return each match as a mark, with the number of its parent instance."""
        tried = (pair for results in results_by_rule for pair in enumerate(results))
        return [(parent, Mark.of(self._page_of_parent[parent], match)) for parent, found in tried for match in found]

    def parent_of(self, mark: Mark) -> int | None:
        if mark in self._parent_of_match:
            return self._parent_of_match[mark]
        sample = self._samples.get(mark.page)
        holders = (
            index
            for index, parent in enumerate(self._evaluator.parents)
            if parent.sample is sample and mark.lies_in(parent.scope, parent.sample)
        )
        return max(holders, default=None)

    def _search(
        self,
        right: Iterable[Mark],
        wrong: Iterable[Mark],
        more: Sequence[Proposal],
        *,
        is_complete: bool,
        is_quick: bool = False,
    ) -> tuple[LearnedField, bool]:
        """Return what the learner finds, and whether its chosen rules give all that is right."""
        wanted, unwanted = defaultdict[int, list[Wanted]](list), defaultdict[int, list[Wanted]](list)
        for side, marks in ((wanted, right), (unwanted, wrong)):
            for mark in dict.fromkeys(marks):
                if (parent := self.parent_of(mark)) is not None:
                    sample = self._samples[mark.page]
                    side[parent].append(wanted_as(sample, mark.found_on(sample)))
        expectations = []
        for parent in {**wanted, **unwanted}:
            values = wanted[parent][:1] if self._is_one else wanted[parent]
            # Where the user has only said what is wrong, a field with one value may have any other.
            is_all = is_complete and (bool(values) or not self._is_one)
            expectations.append(Expectation(parent, tuple(values), tuple(unwanted[parent]), is_all))
        has_parts = any(not value.nodes for expectation in expectations for value in expectation.wanted)
        most_stages = max([2 if has_parts else 1, *(len(rule.stages) for rule in self._known)])
        examples = FieldExamples(self._evaluator, self._name, expectations, is_one=self._is_one)
        if is_quick:
            learned = learn_field_quickly(examples, known=self._known)
        else:
            learned = learn_field(examples, known=[*self._known, *more], most_stages=most_stages)
        covered = frozenset().union(*(fit.covered for fit in learned.chosen))
        return learned, bool(covered) and len(covered) == sum(len(expectation.wanted) for expectation in expectations)

    def _in_their_old_order(self, fits: Sequence[Fit]) -> list[Stages]:
        positions = {rule.stages: position for position, rule in enumerate(self._known)}
        rules = [*(fit.proposal for fit in fits), *self._unused]
        return _of_one_kind(sorted(rules, key=lambda rule: positions.get(rule.stages, inf)))

    def _held_back(self) -> set[Mark]:
        """Return what the rules' conditions leave out. A wider rule must not bring it back."""
        bare = [
            Proposal((*rule.stages[:-1], Stage(rule.stages[-1].extraction)))
            for rule in self._known
            if rule.stages[-1].conditions
        ]
        return {mark for _, mark in self._marks_in(self._evaluator.try_all(bare))} - self._parent_of_match.keys()

    def _fallbacks(self, fits: Sequence[Fit], clicked: Mark, kept: Sequence[Mark], wrong: set[Mark]) -> list[Proposal]:
        """Return the old rules that are still needed where the new ones find nothing, as a price is without a sale."""
        needed, clicked_text = [], clicked.found_on(self._samples[clicked.page]).text
        unfilled = {parent for parent in self._written if not any(fit.results[parent] for fit in fits)}
        for rule, results in zip(self._known, self._known_results, strict=True):
            matches = {parent: results[parent][0] for parent in sorted(unfilled) if results[parent]}
            marks = {Mark.of(self._page_of_parent[parent], match) for parent, match in matches.items()}
            is_alike = unlikeness([clicked_text], [match.text for match in matches.values()]) <= _MOST_UNLIKENESS
            is_exact = all(len({match.text for match in results[parent]}) == 1 for parent in matches)
            if marks and (not marks.isdisjoint(kept) or (is_alike and is_exact and marks.isdisjoint(wrong))):
                needed.append(rule)
                unfilled -= matches.keys()
        return needed

    def _with_one_value(self, mark: Mark, kept: list[Mark], wrong: set[Mark], more: Sequence[Proposal]) -> list[Stages]:
        """No new rule gives a wrong value where the right one is known, so the new rules can safely come first."""
        learned, gives_all = self._search([mark, *kept], sorted(wrong), more, is_complete=True)
        for_the_click = [fit for fit in learned.fits if _THE_CLICK in fit.covered]
        if not for_the_click:
            return []
        if preferred := [fit.proposal for fit in for_the_click if fit.proposal in more]:
            return _of_one_kind([preferred[0], *self._unused])
        cheapest = min(for_the_click, key=lambda fit: fit.proposal.cost.total)
        dearest = max(fit.proposal.cost.total for fit in learned.chosen)
        fits = (
            learned.chosen if gives_all and dearest <= cheapest.proposal.cost.total + _WORTH_TWO_RULES else [cheapest]
        )
        return _of_one_kind([*(fit.proposal for fit in fits), *self._fallbacks(fits, mark, kept, wrong), *self._unused])

    def _with_one_more(self, mark: Mark, kept: list[Mark], wrong: set[Mark]) -> list[Stages]:
        """Widen a list: by rules for all its members if there are fair ones, or else by a rule for the new member."""
        for is_quick in (True, False) if kept and mark.kind == SpanKind.NODE else (False,):
            learned, gives_all = self._search([mark, *kept], sorted(wrong), (), is_complete=False, is_quick=is_quick)
            if gives_all:
                return self._in_their_old_order(learned.chosen)
            if for_the_click := [fit for fit in learned.fits if _THE_CLICK in fit.covered]:
                return _of_one_kind([*self._known, min(for_the_click, key=lambda fit: fit.cost.total).proposal])
        return []

    def with_example(self, mark: Mark, verdicts: Verdicts, more: Sequence[Proposal] = ()) -> list[Stages]:
        """Return the field's ways to its places, which now include the mark."""
        if (parent := self.parent_of(mark)) is None:
            raise FastwrapError(f"{self._name} lies inside {self._evaluator.parent}, so point inside a match of that.")
        kept = [example for example, is_right in verdicts.items() if is_right]
        if not self._is_one:
            kept = [*(example for example in kept if example in self._parent_of_match), *self._parent_of_match]
        elif parent not in self._written:  # otherwise this corrects the value, and the others may be as wrong
            kept += islice(self._written.values(), _MOST_IMPLIED_EXAMPLES)
        wrong = {example for example, is_right in verdicts.items() if not is_right} | self._held_back()
        wrong -= {mark, *kept}
        if self._is_one:
            chains = self._with_one_value(mark, kept, wrong, more)
        else:
            chains = self._with_one_more(mark, kept, wrong)
        if not chains:
            together = " together with your earlier examples" if kept else ""
            raise FastwrapError(f"No rule gives exactly this{together}. Try its parent, or a smaller part.")
        return chains

    def _kind(self, mark: Mark) -> Hashable:
        return None if mark.kind == SpanKind.TEXT else kind_of(self._samples[mark.page], mark.first)

    def _classes(self, mark: Mark) -> frozenset[str]:
        attributes = {} if mark.kind == SpanKind.TEXT else self._samples[mark.page].attributes[mark.first]
        return frozenset(attributes.get("class", "").split())

    def _with_rare_class_of(self, wrong: Mark, others: Sequence[Mark], verdicts: Verdicts) -> frozenset[Mark]:
        """Return the other matches that share a rare class with the wrong one, such as `sponsored` but not `odd`."""
        counts = Counter(name for mark in others for name in self._classes(mark))
        rare = {name for name in self._classes(wrong) if counts[name] <= _RARE_SHARE * len(others)}
        rare.difference_update(*(self._classes(mark) for mark in others if verdicts.get(mark)))
        return frozenset(mark for mark in others if rare & self._classes(mark))

    def without(self, wrong: Mark, verdicts: Verdicts) -> list[Stages]:
        """Others go with it only if they are built like it, and unlike most matches and every example."""
        matches = [*self._written.values()] if self._is_one else [*self._parent_of_match]
        if not (others := [match for match in matches if match != wrong]):
            raise FastwrapError(f"That is the only match of {self._name}. Click the right one, or press Delete.")
        usual = {self._kind(mark) for mark in others if verdicts.get(mark)}
        usual |= {Counter(map(self._kind, others)).most_common(1)[0][0]}
        alike = {mark for mark in others if self._kind(mark) == self._kind(wrong) and self._kind(mark) not in usual}
        with_rare_class = self._with_rare_class_of(wrong, others, verdicts)
        for dropped in dict.fromkeys((frozenset(alike) or with_rare_class, frozenset())):
            kept = sorted((mark for mark in others if mark not in dropped), key=lambda mark: not verdicts.get(mark))
            learned, gives_all = self._search(kept, [wrong, *dropped], (), is_complete=True)
            if gives_all:
                return self._in_their_old_order(learned.chosen)
        raise FastwrapError("No rule tells this one from the others. Add a condition under “How it is found”.")

    def meant_by(self, mark: Mark, *, may_narrow: bool) -> Mark:
        """A click lands on the innermost element. It means the match around it, or what is built like the matches.

        If it `may_narrow`, a click on a part of a match means that part, such as the new price in a box with two.
        """
        if mark.kind != SpanKind.NODE:
            return mark
        sample = self._samples[mark.page]
        matches = [match for match in self._parent_of_match if match.kind != SpanKind.TEXT]
        on_this_page = [match for match in matches if match.page == mark.page]
        if around := [match for match in on_this_page if match.first <= mark.first <= match.last]:
            innermost = max(around, key=lambda match: match.first)
            is_a_part = mark.found_on(sample).text not in ("", innermost.found_on(sample).text)
            return mark if may_narrow and is_a_part else innermost
        names = {self._samples[match.page].names[match.first] for match in matches if match.kind == SpanKind.NODE}
        free_nodes = [
            node
            for node in (mark.first, *sample.ancestors(mark.first))
            if not any(node < match.first <= sample.last[node] for match in on_this_page)
        ]
        with_same_tag = [node for node in free_nodes if sample.names[node] in names]
        # A thread's first post often has a tag of its own, but the same parts as the replies.
        with_same_parts = (
            [] if self._is_one else [node for node in free_nodes if self._has_parts_of(sample, node, matches)]
        )
        with_both = [node for node in with_same_tag if node in with_same_parts]
        if nodes := with_both or with_same_parts or with_same_tag:
            return node_mark(mark.page, sample, nodes[0])
        return mark

    def _has_parts_of(self, sample: SamplePage, node: int, matches: Sequence[Mark]) -> bool:
        """Return whether an element holds nearly the same tags as a match that holds several."""
        own = _tags_in(sample, node)
        of_matches = (_tags_in(self._samples[match.page], match.first) for match in matches[:_MOST_COMPARED])
        return any(len(tags) > 2 and len(tags & own) >= _LEAST_LIKE_PARTS * len(tags | own) for tags in of_matches)

    def is_written(self, mark: Mark) -> bool:
        """Of a pattern with one value, only the first match is."""
        return mark in self._parent_of_match and (
            not self._is_one or self._written[self._parent_of_match[mark]] == mark
        )
