"""Chooses the rules for one field: the cheapest that give its examples and nothing else."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple, cast

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.learning.json_paths import by_json
from fastwrap.learning.labels import label_cost
from fastwrap.learning.proposals import is_in_own_element, proposals
from fastwrap.learning.sample_pages import Found, Spot, Wanted, squeezed
from fastwrap.learning.string_paths import after_label, string_paths
from fastwrap.learning.trials import Bench, Proposal, Results, range_slice

_MOST_PLACES = 8
_MOST_LESSONS_TO_PROPOSE_FROM = 4
_MOST_TRIED = 70
_MOST_HOLDERS = 4
_MOST_STRING_PATHS = 150
_MOST_RULES = 4
_RIVAL_MARGIN = 1.5


class Lesson(NamedTuple):
    """What an example says of one field at one site."""

    site: int
    wanted: tuple[Wanted, ...]
    unwanted: tuple[Wanted, ...] = ()
    is_complete: bool = True  # otherwise the site may have more


class Fit(NamedTuple):
    candidate: Proposal
    results: Results
    covered: frozenset[tuple[int, int]]  # which lesson, and which of its values
    cost: float


def _by_support(groups: Sequence[Iterable[Proposal]]) -> list[list[Proposal]]:
    """What every example proposes, and what only some do; each with the cheapest first."""
    support: Counter[tuple[object, ...]] = Counter()
    cheapest: dict[tuple[object, ...], Proposal] = {}
    for group in groups:
        own = {each.stages: each for each in sorted(group, key=lambda each: -each.cost)}
        support.update(own.keys())
        cheapest = own | cheapest
    ranked = sorted(cheapest.values(), key=lambda each: each.cost - 0.5 * support[each.stages])
    return [[each for each in ranked if (support[each.stages] == len(groups)) == wanted] for wanted in (True, False)]


class FieldLearner:
    def __init__(self, bench: Bench, name: str, lessons: Sequence[Lesson], *, is_one: bool):
        self._bench, self._name, self._lessons, self._is_one = bench, name, lessons, is_one
        self._targets = frozenset(
            (at, value) for at, lesson in enumerate(lessons) for value in range(len(lesson.wanted))
        )
        self._unlabelled = sorted(set(range(len(bench.sites))) - {lesson.site for lesson in lessons})
        self._fits: list[Fit] = []
        self._tried: dict[tuple[object, ...], tuple[Proposal, Results]] = {}

    def _doubt(self, results: Results) -> float:
        """How unlike the examples a candidate behaves where there are none."""
        if not self._unlabelled:
            return 0.0
        others = [results[site] for site in self._unlabelled]
        empty = sum(not found for found in others) / len(others)
        expected_empty = sum(not lesson.wanted for lesson in self._lessons) / len(self._lessons)
        several = self._is_one * sum(len({each.text for each in found}) > 1 for found in others) / len(others)
        texts = {found[0].text for found in results if found}
        is_template = len(texts) == 1 and len(others) > 1 and empty < 1 and not self._bench.rules
        return 3 * max(0.0, empty - expected_empty) + several + 3 * is_template

    def _judge(self, candidate: Proposal, results: Results) -> Fit | None:
        """None if it gives anything that is not wanted."""
        covered, cost = set(), candidate.cost
        for at, lesson in enumerate(self._lessons):
            found = [each for each in results[lesson.site] if each.text or self._is_one]
            counted = found[:1] if self._is_one else found
            if any(unwanted.is_met_by(each) for unwanted in lesson.unwanted for each in counted):
                return None
            for each in counted:
                met = {(at, value) for value, wanted in enumerate(lesson.wanted) if wanted.is_met_by(each)}
                if not met and lesson.is_complete and (each.text or lesson.wanted):
                    return None
                covered |= met
            if self._is_one and len(found) > 1:  # it is right only by coming first
                cost += (0.3 if len({each.text for each in found}) == 1 else 1.6 + min(len(found), 20) / 20) / len(
                    self._lessons
                )
            elif not lesson.is_complete and not self._is_one:  # the examples are the first of the list
                hits = [at for at, each in enumerate(found) if any(w.is_met_by(each) for w in lesson.wanted)]
                cost += 1.5 * min(2, max(0, hits[: len(lesson.wanted)][-1] + 1 - len(hits))) if hits else 0
            elif lesson.is_complete and len(results[lesson.site]) > len(lesson.wanted):
                cost += 1.0 / len(self._lessons)
        return Fit(candidate, results, frozenset(covered), cost + self._doubt(results)) if covered else None

    def _ranges(self, results: Results, *, as_part: bool = False) -> Iterator[tuple[int, int, float]]:
        """Ranges around where the wanted values stand among the results."""
        spans = []
        for lesson in self._lessons:
            found = results[lesson.site][:200]
            hits = [
                at
                for at, each in enumerate(found)
                if any(w.key in squeezed(each.text) if as_part else w.is_met_by(each) for w in lesson.wanted)
            ]
            spans += [(hits[0], hits[0] if self._is_one else hits[-1], len(results[lesson.site]))] if hits else []
        for first, last, count in dict.fromkeys(spans):
            # A position is safer among few, and where their number does not vary.
            cost = 1.5 + 0.1 * min(count, 15) + 0.5 * (len({each[2] for each in spans}) > 1)
            if count > last - first + 1:
                yield first + 1, last + 1, cost + 0.3 * min(first, 10) + 1.5 * (last > first)
                yield first - count, last - count, cost + 0.4 + 0.3 * min(count - 1 - last, 10) + 1.5 * (last > first)
                if not self._is_one:
                    yield first + 1, last - count, cost + 0.3 * min(first + count - 1 - last, 10)

    @staticmethod
    def _limited(candidate: Proposal, results: Results, low: int, high: int, cost: float) -> tuple[Proposal, Results]:
        part = range_slice(low, high)
        return candidate.limited(low, high, cost), [found[part] for found in results]

    def _consider(self, candidate: Proposal, results: Results) -> None:
        if fit := self._judge(candidate, results):
            self._fits.append(fit)
        if len(candidate.stages) == 1 and (fit is None or fit.covered != self._targets):
            limited = (self._limited(candidate, results, *each) for each in dict.fromkeys(self._ranges(results)))
            self._fits += filter(None, (self._judge(*each) for each in limited))

    def _try(self, candidates: Sequence[Proposal]) -> None:
        new = [each for each in candidates if each.stages not in self._tried][:_MOST_TRIED]
        for candidate, results in zip(new, self._bench.try_all(new), strict=True):
            self._tried[candidate.stages] = candidate, results
            self._consider(candidate, results)

    def _best_complete(self) -> float:
        return min((fit.cost for fit in self._fits if fit.covered == self._targets), default=float("inf"))

    def _places(self, lesson: Lesson, *, whole: bool) -> Iterator[Spot]:
        sheet, scope = self._bench.sites[lesson.site]
        for wanted in dict.fromkeys([*lesson.wanted[:3], *lesson.wanted[-1:]]):
            places = [place for place in sheet.places(wanted, scope) if place.is_whole == whole]
            yield from sorted(places, key=lambda place: sheet.end[place.node] - sheet.start[place.node])[
                : _MOST_PLACES // (1 if whole else 2)
            ]

    def _proposals(self, lesson: Lesson, *, whole: bool) -> Iterator[Proposal]:
        site = self._bench.sites[lesson.site]
        for place in self._places(lesson, whole=whole):
            yield from proposals(site, place, self._name, self._bench.sheets, is_list=not self._is_one)
        if whole and not site.scope.first:
            yield from (
                each for wanted in lesson.wanted[:2] if not wanted.span for each in by_json(site.sheet, wanted.key)
            )

    def _labelled_lines(self) -> Iterator[tuple[Proposal, Results]]:
        """The rest of a line such as "Tags: new, sale", which holds a list."""
        for lesson in self._teaching()[: not self._is_one]:
            sheet = self._bench.sites[lesson.site].sheet
            for place in islice(self._places(lesson, whole=False), 1):
                if regex := after_label(sheet.text[max(0, place.start - 80) : place.start]):
                    line = Proposal((), 0).then(elog.SubText(elog.Regex(regex)), 0.5)
                    yield line, self._bench.try_all([line])[0]

    def _holders(self, proposed: Sequence[Proposal]) -> Iterator[tuple[Proposal, Results]]:
        """Texts to cut the values from: the parent's own, and the cheapest few nodes that hold them."""
        is_in_element = any(
            is_in_own_element(self._bench.sites[lesson.site], place)
            for lesson in self._teaching()
            for place in [*self._places(lesson, whole=False), *self._places(lesson, whole=True)]
        )
        own_cost = 2.4 if is_in_element else 0.6
        yield Proposal((), own_cost), [[scope._replace(start=scope.start or 0)] for _, scope in self._bench.sites]
        yield from self._labelled_lines()
        options = []
        for candidate, results in (self._tried[each.stages] for each in proposed if each.stages in self._tried):
            ranges = dict.fromkeys(self._ranges(results, as_part=True)) if len(candidate.stages) == 1 else {}
            options += [(candidate, results), *(self._limited(candidate, results, *each) for each in ranges)]

        def rank(option: tuple[Proposal, Results]) -> tuple[int, float]:
            texts = [[squeezed(each.text) for each in option[1][lesson.site]] for lesson in self._lessons]
            held = sum(
                any(self._lessons[at].wanted[value].key in text for text in texts[at]) for at, value in self._targets
            )
            return -held, option[0].cost + min(3.0, 0.4 * max(map(len, texts)))

        distinct = {
            tuple(each[:5] for lesson in self._lessons for each in option[1][lesson.site]): option
            for option in sorted(options, key=rank)[::-1]
        }
        yield from sorted(distinct.values(), key=rank)[:_MOST_HOLDERS]

    def _cut(self, holder: Proposal, results: Results) -> None:
        # What stands around a value in an attribute is not in the page's text.
        unseen = ["\n".join(each.text for each in found) for found in results if found and found[0].start is None]
        context_cost = cache(partial(label_cost, sheets=self._bench.sheets, texts=unseen))
        groups = [
            [
                holder.then(elog.SubText(elog.Regex(regex)), cost + 0.5 * bool(holder.stages))
                for wanted in dict.fromkeys([*lesson.wanted[:2], *lesson.wanted[-1:]])
                for found in results[lesson.site][:20]
                if wanted.key in squeezed(found.text)
                for regex, cost in string_paths(found.text, wanted.key, context_cost)
            ]
            for lesson in self._teaching()
        ]
        shared, partial_ones = _by_support(groups)
        for candidate in (shared + partial_ones)[:_MOST_STRING_PATHS]:
            if candidate.cost > self._best_complete() + _RIVAL_MARGIN:
                continue
            [regex] = cast("tuple[elog.Regex]", candidate.stages[-1].extraction)
            cut = partial(_matches, re.compile(regex.text))
            # Most paths fail on an example, and for a single value, on their first match.
            most = {lesson.site: 1 if self._is_one else None for lesson in self._lessons}
            first = [[*islice(cut(found), most.get(site, 0))] for site, found in enumerate(results)]
            if self._judge(candidate, first):
                self._consider(candidate, [[*cut(found)] for found in results])

    def _teaching(self) -> list[Lesson]:
        return [lesson for lesson in self._lessons if lesson.wanted][:_MOST_LESSONS_TO_PROPOSE_FROM]

    def _search(self) -> None:
        shared, some = _by_support([[*self._proposals(lesson, whole=True)] for lesson in self._teaching()])
        self._try(shared)
        if self._best_complete() < 3:
            return
        inside, inside_some = _by_support(
            [
                [*self._proposals(lesson, whole=False), *self._proposals(lesson, whole=True)]
                for lesson in self._teaching()
            ]
        )
        self._try(inside)
        if self._best_complete() > 6:
            self._try(some)
            self._try(shared[::-1])
        if not inside:
            self._try(inside_some)
        for holder in self._holders(inside or inside_some):
            self._cut(*holder)
        missed = self._targets - frozenset().union(*(fit.covered for fit in self._fits))
        for at in sorted({at for at, _ in missed})[:_MOST_RULES]:
            lesson = self._lessons[at]
            lesson = lesson._replace(wanted=tuple(lesson.wanted[value] for each, value in sorted(missed) if each == at))
            [own, _] = _by_support([[*self._proposals(lesson, whole=True)]])
            self._try(own[: _MOST_TRIED // 2] + own[::-1])

    def learn(self) -> tuple[list[Fit], list[Fit]]:
        """The chosen rules, and the rivals that fit as well as the first and nearly as cheaply."""
        self._search()
        chosen: list[Fit] = []
        left = self._targets
        while left and len(chosen) < _MOST_RULES and (useful := [fit for fit in self._fits if fit.covered & left]):
            # A rule's cost is spread over the share of the remaining examples that it explains.
            chosen.append(min(useful, key=lambda fit: (fit.cost + 1) * (len(left) / len(fit.covered & left)) ** 1.5))
            left -= chosen[-1].covered
        rivals = [
            fit
            for fit in self._fits
            if chosen and fit.covered == chosen[0].covered and fit.cost < chosen[0].cost + _RIVAL_MARGIN
        ]
        return chosen, rivals


def _matches(regex: re.Pattern[str], holders: list[Found]) -> Iterator[Found]:
    for holder in holders:
        for found in regex.finditer(holder.text):
            start, end = found.span("X" if regex.groupindex else 0)
            offset, text = holder.start, holder.text[start:end]
            first, last = (None, None) if offset is None else (offset + start, offset + end)
            yield Found(SpanKind.TEXT, holder.first, holder.last, first, last, text)
