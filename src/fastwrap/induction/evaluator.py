"""Runs proposed rules on the sample pages with the real engine. Many proposals are compiled into one program."""

from collections.abc import Collection, Sequence
from copy import copy
from typing import Any

from fastwrap.base.limits import Limits
from fastwrap.elog import program as elog
from fastwrap.elog.source import Mistake
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.sample_pages import Match, ParentInstance, SamplePage
from fastwrap.plan.compiled import Compiled

_PROPOSALS_AT_ONCE = 40
_MOST_UNLABELLED_PARENTS = 60
_LIMITS = Limits(work=20_000_000_000, instances=100_000_000)

Results = list[list[Match]]  # for each parent instance, what a proposal gives there
_Range = tuple[int, int]  # a start and a stop among the instances of a pattern


def _through_stages(edges: Sequence[Sequence[_Range]]) -> Sequence[_Range]:
    """Return for each parent the range of its last stage's instances. Each edge has a range for each of its parents."""
    ranges = edges[0]
    for inner in edges[1:]:
        ranges = [(inner[start][0], inner[stop - 1][1]) if start < stop else (0, 0) for start, stop in ranges]
    return ranges


class Evaluator:
    """Runs proposals below one parent pattern. `parents` are the instances of that pattern on all the pages."""

    def __init__(
        self,
        samples: Sequence[SamplePage],
        rules: Sequence[elog.Rule] = (),
        *,
        base: Compiled | None = None,
        parent: str = "",
    ):
        """The last of the `rules` gives the parent pattern; with none, the parent is the page.

        In place of `rules`, give a whole program as the `base`, and name one of its patterns as the `parent`.
        """
        self.samples = samples
        self.rules = base.program.rules if base else tuple(rules)
        self.parent = parent or (rules[-1].pattern if rules else elog.DOCUMENT)
        self._directives = base.program.directives if base else ()
        self._word_lists = base.word_lists if base else {}
        any_rule = elog.Rule("probe", elog.DOCUMENT, elog.SubAtt("lang"))  # a program needs at least one
        plan, engine = self._compile([any_rule]).planned()
        self.parents: list[ParentInstance] = []
        for sample in samples:
            _, instances = engine.instances(sample.page.flat)
            scopes = instances[plan.pattern_numbers[self.parent]]
            self.parents += [ParentInstance(sample, Match(*scope)) for scope in scopes]
        self._parent_numbers: Sequence[int] = range(len(self.parents))  # among all, since `only` leaves some out

    def only(self, numbers: Sequence[int]) -> "Evaluator":
        """Return an evaluator that has only these of the parent instances, in this order."""
        focused = copy(self)
        focused._parent_numbers = [self._parent_numbers[number] for number in numbers]
        focused.parents = [self.parents[number] for number in numbers]
        return focused

    def labelled_first(self, labelled: Collection[int]) -> list[int]:
        """Return the numbers of the `labelled` parent instances, and then those of a sample of the others."""
        others = [number for number in range(len(self.parents)) if number not in labelled]
        return [*labelled, *others[:: len(others) // _MOST_UNLABELLED_PARENTS + 1]]

    def below(self, proposal: Proposal) -> "Evaluator":
        """Return an evaluator whose parent instances are the results of a proposal."""
        patterns = [f"level{len(self.rules) + index}" for index in range(len(proposal.stages))]
        return Evaluator(self.samples, [*self.rules, *proposal.rules(patterns, self.parent)])

    def _compile(self, rules: Sequence[elog.Rule]) -> Compiled:
        return Compiled(elog.Program((*self.rules, *rules), self._directives), self._word_lists, _LIMITS)

    def _try_together(self, proposals: Sequence[Proposal]) -> list[Results]:
        rules, stage_patterns = [], []
        for number, proposal in enumerate(proposals):
            stage_patterns.append([f"c{number}_{index}" for index in range(len(proposal.stages))])
            rules += proposal.rules(stage_patterns[-1], self.parent)
        try:
            plan, engine = self._compile(rules).planned()
        except Mistake:  # a page can hold names and texts that no rule can spell
            if len(proposals) == 1:
                return [[[] for _ in self.parents]]
            half = len(proposals) // 2
            return self._try_together(proposals[:half]) + self._try_together(proposals[half:])

        # For each proposal and parent, the page's instances and a range of them. Only some parents need a Match.
        found: list[list[tuple[Sequence[Any], int, int]]] = [[] for _ in proposals]
        edge_numbers = {edge.pattern: number for number, edge in enumerate(plan.edges)}
        for sample in self.samples:
            edges, instances = engine.instances(sample.page.flat)
            for by_parent, patterns in zip(found, stage_patterns, strict=True):
                targets = instances[plan.pattern_numbers[patterns[-1]]]
                ranges = _through_stages([edges[edge_numbers[pattern]] for pattern in patterns])
                by_parent += [(targets, start, stop) for start, stop in ranges]
        results = []
        for by_parent in found:
            kept = (by_parent[number] for number in self._parent_numbers)
            results.append([list(map(Match._make, targets[start:stop])) for targets, start, stop in kept])
        return results

    def try_all(self, proposals: Sequence[Proposal]) -> list[Results]:
        results = []
        for first in range(0, len(proposals), _PROPOSALS_AT_ONCE):
            results += self._try_together(proposals[first : first + _PROPOSALS_AT_ONCE])
        return results
