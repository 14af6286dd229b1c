"""A proposal is a rule that the learner might write, with its cost."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fastwrap.base.scorer import ZERO, Score
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Merged, Stage

ITSELF = elog.Path(())  # Elog's `.`, which selects the parent instance

Stages = tuple[Stage, ...]


class Proposal(NamedTuple):
    """Each stage extracts from the results of the stage before it, as in "this element, then this regex in it"."""

    stages: Stages
    cost: Score = ZERO

    def plus(self, cost: Score) -> "Proposal":
        return Proposal(self.stages, self.cost + cost)

    def then(self, extraction: elog.Extraction, cost: Score = ZERO) -> "Proposal":
        return Proposal((*self.stages, Stage(extraction)), self.cost + cost)

    def where(self, condition: elog.Condition, cost: Score) -> "Proposal":
        last = self.stages[-1]
        return Proposal((*self.stages[:-1], last._replace(conditions=(*last.conditions, condition))), self.cost + cost)

    def limited(self, low: int, high: int, cost: Score) -> "Proposal":
        """Return the proposal with an Elog range, which counts from 1, or from -1 at the end."""
        return Proposal((*self.stages[:-1], self.stages[-1]._replace(range=(low, high))), self.cost + cost)

    def rules(self, patterns: Sequence[str], parent: str) -> list[elog.Rule]:
        """Return a rule for each stage. `patterns` are the names for their results."""
        parents = [parent, *patterns]
        return [stage.as_rule(patterns[index], parents[index]) for index, stage in enumerate(self.stages)]

    @property
    def plain_css(self) -> str | None:
        """The CSS selector, if the proposal is nothing more than one."""
        match self.stages:
            case (Stage(elog.SubElem(elog.Selector("css", text)), (), None),):
                return text
        return None

    @property
    def gives_nodes(self) -> bool:
        extraction = self.stages[-1].extraction
        return not isinstance(extraction, elog.SubText | Merged) and not elog.gives_values(extraction)

    def as_strings(self) -> "Proposal":
        """Return a proposal that gives the same texts as strings. All rules of a pattern must give one kind."""
        if not self.gives_nodes:
            return self
        match self.stages[-1]:
            case Stage(elog.SubElem(elog.Selector() as selector), (), None):
                return self._replace(stages=(*self.stages[:-1], Stage(elog.SubValue(selector))))
        return self.then(elog.SubAtt("elementtext"))


def css(selector: str) -> elog.Selector:
    return elog.Selector("css", selector)


def selecting(path: elog.Epd, cost: Score = ZERO) -> Proposal:
    return Proposal((Stage(elog.SubElem(path)),), cost)


def starting_at(path: elog.Epd, cost: Score) -> Proposal:
    """Return the stages that come before an extraction from the elements at `path`. The parent itself needs none."""
    return Proposal((), cost) if path == ITSELF else selecting(path, cost)


def cheapest_first(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Return each distinct proposal once, at its lowest cost."""
    cheapest: dict[Stages, Proposal] = {}
    for proposal in sorted(proposals, key=lambda proposal: proposal.cost.total):
        cheapest.setdefault(proposal.stages, proposal)
    return list(cheapest.values())
