"""Turns a click into examples for the learner: what a pattern must give from now on, and what it must not."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from fastwrap._core import SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.elog.assembly import Stage
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_search import learn_field
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.repeated_nodes import kind_of
from fastwrap.induction.wanted_values import wanted_as
from fastwrap.studio.marks import Mark, node_mark

Verdicts = Mapping[Mark, bool]  # what the user has said of single matches


class Teacher:
    def __init__(self, evaluator: Evaluator, pages: Sequence[int], name: str, stages: Sequence[Stage], *, is_one: bool):
        """`pages` numbers the evaluator's samples, and `stages` are the pattern's rules so far."""
        self._evaluator, self._name, self._is_one = evaluator, name, is_one
        self._samples = dict(zip(pages, evaluator.samples, strict=True))
        self._pages = [pages[evaluator.samples.index(parent.sample)] for parent in evaluator.parents]
        self._known = [Proposal((stage,), rule_cost(is_present_rule=1)) for stage in stages]
        self._parents: dict[Mark, int] = {}  # of each match
        self._written: dict[int, Mark] = {}  # the first under each parent instance
        for parent, mark in self._found_by(self._known):
            self._parents[mark] = parent
            self._written.setdefault(parent, mark)

    def _found_by(self, rules: Sequence[Proposal]) -> list[tuple[int, Mark]]:
        tried = (pair for results in self._evaluator.try_all(rules) for pair in enumerate(results))
        return [(parent, Mark.of(self._pages[parent], match)) for parent, found in tried for match in found]

    def _parent(self, mark: Mark) -> int | None:
        if mark in self._parents:
            return self._parents[mark]
        sample = self._samples.get(mark.page)
        holders = (
            index
            for index, parent in enumerate(self._evaluator.parents)
            if parent.sample is sample and mark.lies_in(*parent[::-1])
        )
        return max(holders, default=None)

    def _learn(
        self, right: Iterable[Mark], wrong: Iterable[Mark], more: Iterable[Proposal], *, is_complete: bool
    ) -> list[Stage] | None:
        """None unless the rules give all that is right."""
        sides: dict[int, tuple[list[Mark], list[Mark]]] = defaultdict(lambda: ([], []))
        for side, marks in enumerate((right, wrong)):
            for mark in dict.fromkeys(marks):
                if (parent := self._parent(mark)) is not None:
                    sides[parent][side].append(mark)
        expectations = []
        for parent, (wanted, unwanted) in sides.items():
            sample = self._evaluator.parents[parent].sample
            own = (tuple(wanted_as(sample, mark.found_on(sample)) for mark in marks) for marks in (wanted, unwanted))
            expectations.append(Expectation(parent, next(own)[: 1 if self._is_one else None], next(own), is_complete))
        known = [*self._known, *more]
        examples = FieldExamples(self._evaluator, self._name, expectations, is_one=self._is_one)
        chosen, _ = learn_field(examples, known=known, most_stages=1)
        covered = frozenset().union(*(fit.covered for fit in chosen))
        if not chosen or len(covered) < sum(len(expectation.wanted) for expectation in expectations):
            return None
        stages, before = [fit.proposal.stages[0] for fit in chosen], [proposal.stages[0] for proposal in self._known]
        return sorted(
            stages, key=lambda stage: before.index(stage) if stage in before and not self._is_one else len(before)
        )

    def _held_back(self) -> set[Mark]:
        """What the rules' conditions leave out. A wider rule must not bring it back."""
        bare = [
            Proposal((Stage(proposal.stages[0].extraction),))
            for proposal in self._known
            if proposal.stages[0].conditions
        ]
        return {mark for _, mark in self._found_by(bare)} - self._parents.keys()

    def with_example(self, mark: Mark, verdicts: Verdicts, more: Iterable[Proposal] = ()) -> list[Stage]:
        if (parent := self._parent(mark)) is None:
            raise FastwrapError(f"{self._name} lies inside {self._evaluator.parent}, so point inside a match of that.")
        kept = [mark for mark, is_right in verdicts.items() if is_right and mark in self._parents]
        if not self._is_one:
            kept += self._parents
        elif parent not in self._written:  # otherwise this corrects the value, and the others may be as wrong
            kept += self._written.values()
        wrong = {mark for mark, is_right in verdicts.items() if not is_right} | self._held_back()
        wrong -= {mark, *kept}
        if not (stages := self._learn([mark, *kept], sorted(wrong), more, is_complete=False)):
            raise FastwrapError("No rule gives exactly this. Try its parent, or a smaller part.")
        return stages

    def _kind(self, mark: Mark) -> Hashable:
        return None if mark.kind == SpanKind.TEXT else kind_of(self._samples[mark.page], mark.first)

    def without(self, wrong: Mark, verdicts: Verdicts) -> list[Stage]:
        """Others go with it only if they are built like it, and unlike most matches and every example."""
        matches = [*self._written.values()] if self._is_one else [*self._parents]
        if not (others := [match for match in matches if match != wrong]):
            raise FastwrapError(f"That is the only match of {self._name}. Click the right one, or press Delete.")
        usual = {self._kind(mark) for mark in others if verdicts.get(mark)}
        usual |= {Counter(map(self._kind, others)).most_common(1)[0][0]}
        alike = {mark for mark in others if self._kind(mark) == self._kind(wrong) and self._kind(mark) not in usual}
        for dropped in dict.fromkeys((frozenset(alike), frozenset())):
            kept = sorted((mark for mark in others if mark not in dropped), key=lambda mark: not verdicts.get(mark))
            if stages := self._learn(kept, [wrong, *dropped], (), is_complete=not self._is_one):
                return stages
        raise FastwrapError("No rule tells this one from the others. Add a condition.")

    def meant_by(self, mark: Mark) -> Mark:
        """A click lands on the innermost element. It means the match around it, or what is built like the matches."""
        if mark.kind != SpanKind.NODE:
            return mark
        sample = self._samples[mark.page]
        nodes = [parent for parent in self._parents if parent.kind != SpanKind.TEXT]
        if around := [node for node in nodes if node.page == mark.page and node.first <= mark.first <= node.last]:
            return max(around, key=lambda mark: mark.first)
        names = {self._samples[node.page].names[node.first] for node in nodes if node.kind == SpanKind.NODE}
        for node in (mark.first, *sample.ancestors(mark.first)):
            if any(each.page == mark.page and node < each.first <= sample.last[node] for each in nodes):
                break
            if sample.names[node] in names:
                return node_mark(mark.page, sample, node)
        return mark

    def is_written(self, mark: Mark) -> bool:
        """Of a pattern with one value, only the first match is."""
        return mark in self._parents and (not self._is_one or self._written[self._parents[mark]] == mark)
