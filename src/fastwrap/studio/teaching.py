"""Turns a click into a pattern's rules: a first one, a wider one, one more, or a narrower one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import sqrt
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.elog.assembly import Stage
from fastwrap.learning.alignment import path_of
from fastwrap.learning.sample_pages import SamplePage
from fastwrap.learning.trials import Bench, ParentInstance, Proposal, Results, cheapest_first, range_slice
from fastwrap.studio import candidates
from fastwrap.studio.marks import Mark, node_mark

Verdicts = Mapping[Mark, bool]  # what the user has said of single matches

_MOST_TRIED = 36
_MOST_COMPARED = 150
_KEPT_COST = 2.0  # of a rule as it stands


class _Trial(NamedTuple):
    candidate: Proposal
    sites: list[list[Mark]]

    @property
    def marks(self) -> set[Mark]:
        return {mark for site in self.sites for mark in site}


class Teacher:
    def __init__(self, bench: Bench, pages: Sequence[int], name: str, stages: Sequence[Stage], *, is_one: bool):
        """`pages` numbers the bench's sheets, and `stages` are the pattern's rules so far."""
        self._bench, self._name, self._is_one = bench, name, is_one
        self._sheets: dict[int, SamplePage] = dict(zip(pages, bench.sheets, strict=True))
        self._pages = [pages[bench.sheets.index(site.sheet)] for site in bench.sites]
        self._rules = self._try(Proposal((stage,), _KEPT_COST) for stage in stages)
        self._matches = {mark for rule in self._rules for mark in rule.marks}

    def _marks(self, results: Results) -> list[list[Mark]]:
        return [[Mark.of(page, each) for each in found] for page, found in zip(self._pages, results, strict=True)]

    def _try(self, proposed: Iterable[Proposal]) -> list[_Trial]:
        listed = [*proposed]
        return [
            _Trial(each, self._marks(results))
            for each, results in zip(listed, self._bench.try_all(listed), strict=True)
        ]

    def _site(self, mark: Mark) -> ParentInstance:
        sheet = self._sheets[mark.page]
        sites = [site for site in self._bench.sites if site.sheet is sheet and mark.lies_in(site.scope, sheet)]
        if not sites:
            raise FastwrapError(f"{self._name} lies inside {self._bench.parent}, so point inside a match of that.")
        return sites[-1]

    def _proposed(self, mark: Mark, like: Stage | None = None, more: Iterable[Proposal] = ()) -> list[Proposal]:
        """With `like`, they keep that rule's conditions."""
        own = candidates.for_mark(self._site(mark), mark, self._name, self._bench.sheets, is_one=self._is_one)
        ranked = [each for each in cheapest_first([*own, *more]) if len(each.stages) == 1]
        chosen = ranked[: _MOST_TRIED - 2] + ranked[_MOST_TRIED - 2 :][-2:]  # the dearest are the most specific
        for condition in like.conditions if like else ():
            chosen = [each if condition in each.stages[0].conditions else each.where(condition, 0) for each in chosen]
        return chosen

    def _with_ranges(self, trials: Sequence[_Trial], mark: Mark, *, keeps: bool) -> Iterator[_Trial]:
        """Each, and its ranges that keep only that match, or that leave it out."""
        for trial in trials:
            yield trial
            site = next((site for site in trial.sites if mark in site), [])
            if len(site) > 1 and not trial.candidate.stages[0].range:
                at, count = site.index(mark), len(site)
                ranges = (
                    [(at + 1, at + 1)]
                    if keeps
                    else [(at + 2, -1)] * (at + 1 < count) + [(1, at - count - 1)] * (at > 0)
                )
                for low, high in ranges:
                    part = range_slice(low, high)
                    limited = trial.candidate.limited(low, high, 1.9 + 0.2 * min(at, 10) * keeps)
                    yield _Trial(limited, [each[part] for each in trial.sites])

    def _doubt(self, trial: _Trial) -> float:
        """A pattern is expected under most parents: once if it is single, and otherwise again and again."""
        counts = [*map(len, trial.sites)]
        empty, several = counts.count(0) / len(counts), sum(count > 1 for count in counts) / len(counts)
        return trial.candidate.cost + 3 * empty + (6 * several if self._is_one else 2.0 * (not several))

    def _build(self, mark: Mark) -> object:
        """Matches are alike if they stand at the same kind of place, and link to the same kind of page."""
        if mark.kind == SpanKind.TEXT:
            return None
        sheet = self._sheets[mark.page]
        link = re.match(r"(?:https?://[^/]*)?/[^/?]*/", sheet.attributes[mark.first].get("href", ""))
        cells = sheet.names[mark.first] == "tr" and tuple(sheet.names[each] for each in sheet.children(mark.first))
        return path_of(sheet, mark.first), link and link[0], cells

    def _strangeness(self, trial: _Trial, example: Mark) -> float:
        sample = sorted(marks := trial.marks)[:: len(marks) // _MOST_COMPARED + 1]
        build = self._build(example)
        share = sum(self._build(each) != build for each in sample) / len(sample)
        return 1.5 * (share > 0) + 5 * sqrt(share)

    def _twins(self, mark: Mark) -> set[Mark]:
        """The example, and its siblings that are built like it and have its class."""
        sheet = self._sheets[mark.page]
        if mark.kind != SpanKind.NODE or not mark.first:
            return {mark}
        build, classes = self._build(mark), sheet.attributes[mark.first].get("class")
        siblings = (node_mark(mark.page, sheet, each) for each in sheet.children(sheet.parent[mark.first]))
        return {
            it for it in siblings if sheet.attributes[it.first].get("class") == classes and self._build(it) == build
        }

    def _new_rule(self, mark: Mark, rejected: set[Mark], more: Iterable[Proposal]) -> Stage:
        proposed = self._proposed(mark, more=more)
        filtered = (
            () if self._is_one or not proposed else candidates.like_example(proposed[0], self._sheets[mark.page], mark)
        )
        trials = self._try([*proposed, *filtered])
        options = [*self._with_ranges(trials, mark, keeps=True)]
        fitting = [each for each in options if mark in each.marks and not each.marks & rejected]
        if not fitting:
            raise FastwrapError("No rule gives exactly this. Try its parent, or a smaller part.")
        twins = {mark} if self._is_one else self._twins(mark)

        def cost(trial: _Trial) -> float:
            return self._doubt(trial) + self._strangeness(trial, mark) + 4 * len(twins - trial.marks) / len(twins)

        return min(fitting, key=cost).candidate.stages[0]

    def _widen(self, mark: Mark, rejected: set[Mark], more: Iterable[Proposal]) -> list[Stage]:
        stages = [rule.candidate.stages[0] for rule in self._rules]
        for at, rule in reversed([*enumerate(self._rules)]):
            wanted = rule.marks | {mark}
            trials = self._try(self._proposed(mark, stages[at])) if rule.marks else []
            fitting = [each for each in trials if wanted <= each.marks and not each.marks & rejected]
            fitting = [each for each in fitting if not self._is_one or max(map(len, each.sites)) == 1]
            if fitting:
                best = min(fitting, key=lambda each: each.candidate.cost + 3 * (1 - len(wanted) / len(each.marks)))
                return [*stages[:at], best.candidate.stages[0], *stages[at + 1 :]]
        return [*stages, self._new_rule(mark, rejected, more)]

    def _narrow(self, rule: _Trial, wrong: Mark, verdicts: Verdicts) -> Stage | None:
        """None if nothing else is left of it."""
        if not (others := rule.marks - {wrong}):
            return None
        approved = {mark for mark in others if verdicts.get(mark)}
        rejected = {mark for mark, is_right in verdicts.items() if not is_right} | {wrong}
        right = min(approved or others)
        sides = (self._sheets[right.page], right), (self._sheets[wrong.page], wrong)
        proposed = [*self._proposed(right, rule.candidate.stages[0]), *candidates.narrowed(rule.candidate, *sides)]
        options = [*self._try(proposed), *self._with_ranges([rule], wrong, keeps=False)]
        fitting = [each for each in options if approved | {right} <= each.marks and not each.marks & rejected]
        if not fitting:
            raise FastwrapError("No rule tells this one from the others. Add a condition.")

        builds = {*map(self._build, approved | {right})}
        alike = {each for each in others if self._build(each) in builds}

        def cost(trial: _Trial) -> float:
            marks = trial.marks
            lost = 6 * len(alike - marks) / len(alike) + 3 * (len(marks) == 1 < len(alike))
            return trial.candidate.cost + lost + 5 * bool(marks - others) + self._strangeness(trial, right)

        return min(fitting, key=cost).candidate.stages[0]

    def meant_by(self, mark: Mark) -> Mark:
        """A click lands on the innermost element. It means the match around it, or what is built like the matches."""
        if mark.kind != SpanKind.NODE:
            return mark
        sheet = self._sheets[mark.page]
        nodes = [each for each in self._matches if each.kind != SpanKind.TEXT]
        if around := [each for each in nodes if each.page == mark.page and each.first <= mark.first <= each.last]:
            return max(around, key=lambda each: each.first)
        names = {self._sheets[each.page].names[each.first] for each in nodes if each.kind == SpanKind.NODE}
        for node in (mark.first, *sheet.ancestors(mark.first)):
            if any(each.page == mark.page and node < each.first <= sheet.last[node] for each in nodes):
                break
            if sheet.names[node] in names:
                return node_mark(mark.page, sheet, node)
        return mark

    def is_match(self, mark: Mark) -> bool:
        return mark in self._matches

    def rules_after(self, mark: Mark, verdicts: Verdicts, more: Iterable[Proposal] = ()) -> list[Stage | None]:
        """For each rule, what it becomes; then perhaps a new one."""
        if not self.is_match(mark):
            rejected = {each for each, is_right in verdicts.items() if not is_right} - self._matches - {mark}
            return [*self._widen(mark, rejected, more)]
        return [
            self._narrow(rule, mark, verdicts) if mark in rule.marks else rule.candidate.stages[0]
            for rule in self._rules
        ]
