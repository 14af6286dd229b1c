"""Runs proposed rules with the real engine, many at a time."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from typing import Any, NamedTuple

from fastwrap.base.limits import Limits
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.elog.source import Mistake
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.plan.compiled import Compiled

_AT_ONCE = 40
_MOST_UNLABELLED_SITES = 60
_LIMITS = Limits(work=20_000_000_000, instances=100_000_000)


class Proposal(NamedTuple):
    """A way to get a pattern's instances. Every stage but the last is an auxiliary pattern."""

    stages: tuple[Stage, ...]
    cost: float  # a guess at how easily a change to the page breaks it

    def then(self, extraction: elog.Extraction, cost: float) -> "Proposal":
        return Proposal((*self.stages, Stage(extraction)), self.cost + cost)

    def where(self, condition: elog.Condition, cost: float) -> "Proposal":
        last = self.stages[-1]
        return Proposal((*self.stages[:-1], last._replace(conditions=(*last.conditions, condition))), self.cost + cost)

    def limited(self, low: int, high: int, cost: float) -> "Proposal":
        return Proposal((*self.stages[:-1], self.stages[-1]._replace(range=(low, high))), self.cost + cost)

    def rules(self, names: Sequence[str], parent: str) -> list[elog.Rule]:
        return [
            elog.Rule(name, above, *stage)
            for name, above, stage in zip(names, [parent, *names], self.stages, strict=False)
        ]


def selecting(path: elog.Epd, cost: float) -> Proposal:
    return Proposal((Stage(elog.SubElem(path)),), cost)


def cheapest_first(candidates: Iterable[Proposal]) -> list[Proposal]:
    """Each way once, at its lowest cost."""
    cheapest = {candidate.stages: candidate for candidate in sorted(candidates, key=lambda proposal: -proposal.cost)}
    return sorted(cheapest.values(), key=lambda proposal: proposal.cost)


def range_slice(low: int, high: int) -> slice:
    """What an Elog range keeps of a list."""
    return slice(low - 1 if low > 0 else low, high if high > 0 else high + 1 or None)


class ParentInstance(NamedTuple):
    """An instance of the parent pattern."""

    sample: SamplePage
    scope: Match


# For each parent instance, what a candidate gives there.
Results = list[list[Match]]


class Evaluator:
    """The pages, and the rules that lead to the parent pattern. `parents` are its instances on all of them."""

    def __init__(
        self,
        samples: Sequence[SamplePage],
        rules: Sequence[elog.Rule] = (),
        *,
        base: Compiled | None = None,
        parent: str = "",
    ):
        """In place of `rules`, it can take a whole program as its `base`, and a pattern of that as the parent."""
        self.samples, self.rules = samples, base.program.rules if base else tuple(rules)
        self.parent = parent or (rules[-1].pattern if rules else elog.DOCUMENT)
        self._directives, self._word_lists = (base.program.directives, base.word_lists) if base else ((), {})
        plan, engine = self._compile([elog.Rule("probe", elog.DOCUMENT, elog.SubAtt("lang"))]).planned()
        number = plan.pattern_numbers[self.parent]
        self.parents = [
            ParentInstance(sample, Match(*each))
            for sample in samples
            for each in engine.instances(sample.page.flat)[1][number]
        ]
        self._numbers: Sequence[int] = range(len(self.parents))

    def only(self, numbers: Sequence[int]) -> "Evaluator":
        focused = copy(self)
        focused._numbers, focused.parents = [self._numbers[at] for at in numbers], [self.parents[at] for at in numbers]
        return focused

    def around(self, labelled: Collection[int]) -> "Evaluator":
        """With those parents first, and only a sample of the others."""
        others = [index for index in range(len(self.parents)) if index not in labelled]
        return self.only([*labelled, *others[:: len(others) // _MOST_UNLABELLED_SITES + 1]])

    def below(self, candidate: Proposal) -> "Evaluator":
        names = [f"level{len(self.rules) + index}" for index in range(len(candidate.stages))]
        return Evaluator(self.samples, [*self.rules, *candidate.rules(names, self.parent)])

    def _compile(self, rules: Sequence[elog.Rule]) -> Compiled:
        return Compiled(elog.Program((*self.rules, *rules), self._directives), self._word_lists, _LIMITS)

    def _try_together(self, candidates: Sequence[Proposal]) -> list[Results]:
        chains = [
            [f"c{number}_{index}" for index in range(len(candidate.stages))]
            for number, candidate in enumerate(candidates)
        ]
        try:
            plan, engine = self._compile(
                [r for c, n in zip(candidates, chains, strict=True) for r in c.rules(n, self.parent)]
            ).planned()
        except Mistake:  # a page can hold names and texts that no rule can spell
            if len(candidates) == 1:
                return [[[] for _ in self.parents]]
            return self._try_together(candidates[: len(candidates) // 2]) + self._try_together(
                candidates[len(candidates) // 2 :]
            )
        edge_numbers = {edge.pattern: number for number, edge in enumerate(plan.edges)}
        results: list[list[tuple[Sequence[Any], int, int]]] = [[] for _ in candidates]
        for sample in self.samples:
            edges, patterns = engine.instances(sample.page.flat)
            for result, chain in zip(results, chains, strict=True):
                bounds = edges[edge_numbers[chain[0]]]
                for name in chain[1:]:
                    inner = edges[edge_numbers[name]]
                    bounds = [
                        (inner[start][0], inner[stop - 1][1]) if start < stop else (0, 0) for start, stop in bounds
                    ]
                result += [(patterns[plan.pattern_numbers[chain[-1]]], *bound) for bound in bounds]
        return [
            [[*map(Match._make, found[start:stop])] for found, start, stop in map(result.__getitem__, self._numbers)]
            for result in results
        ]

    def try_all(self, candidates: Sequence[Proposal]) -> list[Results]:
        return [
            each
            for index in range(0, len(candidates), _AT_ONCE)
            for each in self._try_together(candidates[index : index + _AT_ONCE])
        ]
