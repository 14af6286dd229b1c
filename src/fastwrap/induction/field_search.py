"""Chooses the rules for one field: the cheapest that give its examples and nothing else."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.induction.composed_rules import compositions, runs
from fastwrap.induction.evaluator import Evaluator, Proposal, Results, range_slice
from fastwrap.induction.field_judge import Expectation, Fit, Judge
from fastwrap.induction.json_rules import by_json
from fastwrap.induction.label_rules import label_cost
from fastwrap.induction.landmarks import narrowed
from fastwrap.induction.node_rules import is_in_own_element, proposals
from fastwrap.induction.regex_rules import after_label, paths_around, string_paths
from fastwrap.induction.sample_pages import Location
from fastwrap.induction.wanted_values import Wanted

MOST_RULES = 4

_MOST_PLACES = 8
_MOST_LESSONS_TO_PROPOSE_FROM = 4
_MOST_TRIED = 70
_MOST_HOLDERS = 4
_MOST_NARROWED = 3
_CUTS_AT_ONCE, _MOST_CUTS = 12, 48
_RIVAL_MARGIN = 1.5
_GOOD_ENOUGH, _POOR = 3, 6  # costs

_Trial = tuple[Proposal, Results]


def _by_support(groups: Sequence[Iterable[Proposal]]) -> list[list[Proposal]]:
    """What every example proposes, and what only some do; each with the cheapest first."""
    support: Counter[tuple[object, ...]] = Counter()
    cheapest: dict[tuple[object, ...], Proposal] = {}
    for group in groups:
        own = {proposal.stages: proposal for proposal in sorted(group, key=lambda proposal: -proposal.cost)}
        support.update(own.keys())
        cheapest = own | cheapest
    ranked = sorted(cheapest.values(), key=lambda proposal: proposal.cost - 0.5 * support[proposal.stages])
    return [
        [proposal for proposal in ranked if (support[proposal.stages] == len(groups)) == wanted]
        for wanted in (True, False)
    ]


def _limited(trial: _Trial, low: int, high: int, cost: float) -> _Trial:
    part = range_slice(low, high)
    return trial[0].limited(low, high, cost), [found[part] for found in trial[1]]


class FieldLearner:
    """`known` are rules to try beside those that the examples suggest, such as the ones that a pattern has."""

    def __init__(
        self,
        evaluator: Evaluator,
        name: str,
        expectations: Sequence[Expectation],
        *,
        is_one: bool,
        known: Sequence[Proposal] = (),
        most_stages: int = 3,
    ):
        self._evaluator, self._name, self._expectations, self._is_one, self._known = (
            evaluator,
            name,
            expectations,
            is_one,
            known,
        )
        self._most_stages = most_stages
        self._judge = Judge(evaluator, expectations, is_one=is_one)
        self._teaching = [expectation for expectation in expectations if expectation.wanted][
            :_MOST_LESSONS_TO_PROPOSE_FROM
        ]
        self._fits: list[Fit] = []
        self._tried: dict[tuple[object, ...], _Trial] = {}
        self._places = cache(self._places_of)

    def _places_of(self, expectation: Expectation, *, whole: bool) -> list[tuple[Wanted, Location]]:
        sample, scope = self._evaluator.parents[expectation.parent]
        found = []
        for wanted in dict.fromkeys([*expectation.wanted[:3], *expectation.wanted[-1:]]):
            places = [place for place in wanted.places(sample, scope) if place.is_whole == whole]
            places.sort(
                key=lambda location: (
                    location.attribute is not None and not whole,
                    sample.end[location.node] - sample.start[location.node],
                )
            )
            texts = [place for place in places if place.attribute is None][: _MOST_PLACES // 2]
            found += [(wanted, place) for place in dict.fromkeys([*texts, *places[: _MOST_PLACES // 2]])]
        return found

    def _spelled(self, expectation: Expectation) -> list[str]:
        """Some of its values, without_spaces, as the page has them."""
        text = self._evaluator.parents[expectation.parent].sample.text
        if not expectation.wanted or not expectation.wanted[0].type:
            return [wanted.key for wanted in dict.fromkeys([*expectation.wanted[:2], *expectation.wanted[-1:]])]
        locations = (place for _, place in self._places(expectation, whole=False) if place.end > place.start)
        return [*dict.fromkeys(without_spaces(text[location.start : location.end]) for location in locations)][:3]

    def _ranges(self, results: Results, *, as_part: bool = False) -> Iterator[tuple[int, int, float]]:
        """Ranges around where the wanted values stand among the results."""
        spans = []
        for index, expectation in enumerate(self._expectations):
            found, keys = results[expectation.parent], self._spelled(expectation) if as_part else ()
            hits = [n for n, match in enumerate(found[:200]) if any(key in without_spaces(match.text) for key in keys)]
            if hits := hits if as_part else self._judge.hits(index, found):
                spans.append((hits[0], hits[0] if self._is_one else hits[-1], len(found)))
        is_open = not self._is_one and not all(expectation.is_complete for expectation in self._expectations)
        for first, last, count in dict.fromkeys(spans):
            # A position is safer among few, and where their number does not vary.
            cost = 1.5 + 0.1 * min(count, 15) + 0.5 * (len({span[2] for span in spans}) > 1)
            if count > last - first + 1:
                yield first + 1, last + 1, cost + 0.3 * min(first, 10) + 1.5 * (last > first) + 3 * is_open
                yield first - count, last - count, cost + 0.4 + 0.3 * min(count - 1 - last, 10) + 1.5 * (last > first)
                if not self._is_one:
                    yield first + 1, last - count, cost + 0.3 * min(first + count - 1 - last, 10)
                if is_open and first > 0:
                    yield (first + 1, -1, cost + 0.3 * min(first, 10))

    def _consider(self, trial: _Trial) -> None:
        if fit := self._judge.fit(*trial):
            self._fits.append(fit)
        stages = trial[0].stages
        if len(stages) == 1 and not stages[0].range and (fit is None or fit.covered != self._judge.targets):
            limited = (_limited(trial, *limits) for limits in dict.fromkeys(self._ranges(trial[1])))
            self._fits += filter(None, (self._judge.fit(*each) for each in limited))

    def _try(self, candidates: Iterable[Proposal]) -> None:
        """What cannot beat the best so far, nor rival it, is not run."""
        most = self._best_complete() + _RIVAL_MARGIN
        simple = (
            candidate
            for candidate in candidates
            if candidate.cost <= most and len(candidate.stages) <= self._most_stages
        )
        new = [*islice((proposal for proposal in simple if proposal.stages not in self._tried), _MOST_TRIED)]
        for trial in zip(new, self._evaluator.try_all(new), strict=True):
            self._tried[trial[0].stages] = trial
            self._consider(trial)

    def _best_complete(self) -> float:
        return min((fit.cost for fit in self._fits if fit.covered == self._judge.targets), default=float("inf"))

    def _proposals(self, expectation: Expectation, *, whole: bool) -> Iterator[Proposal]:
        parent = self._evaluator.parents[expectation.parent]
        for wanted, place in self._places(expectation, whole=whole):
            if wanted.exact and wanted.exact[0] == SpanKind.RUN:
                yield from runs(parent, wanted.exact[1], wanted.exact[2], self._name)
            else:
                nodes = [place.node] if wanted.exact else None
                yield from proposals(
                    parent, place, self._name, self._evaluator.samples, is_list=not self._is_one, nodes=nodes
                )
        if whole and not parent.scope.first:
            yield from (
                proposal for wanted in expectation.wanted[:2] for proposal in by_json(parent.sample, wanted, self._name)
            )

    def _composed(self, expectation: Expectation) -> Iterator[Proposal]:
        for wanted, place in self._places(expectation, whole=False):
            if not wanted.type:
                yield from compositions(self._evaluator.parents[expectation.parent], place, wanted.text, self._name)

    def _narrowed(self) -> Iterator[Proposal]:
        """The cheapest rules that give an expectation's values and more, with what might tell those apart."""
        count = 0
        for candidate, results in sorted(self._tried.values(), key=lambda trial: trial[0].cost):
            own = [
                (self._evaluator.parents[expectation.parent].sample, results[expectation.parent])
                for expectation in self._expectations
            ]
            hits = [self._judge.hits(index, found) for index, (_, found) in enumerate(own)]
            right = next(((sample, found[at[0]]) for (sample, found), at in zip(own, hits, strict=True) if at), None)
            if right and sum(map(len, hits)) >= len(self._judge.targets):
                wrong = [
                    (sample, stray)
                    for index, (sample, found) in enumerate(own)
                    for stray in self._judge.strays(index, found)
                ]
                yield from (
                    rule
                    for mistake in dict.fromkeys(wrong[:1] + wrong[-1:])
                    for rule in narrowed(candidate, right, mistake)
                )
                if (count := count + bool(wrong)) == _MOST_NARROWED:
                    return

    def _labelled_lines(self) -> Iterator[_Trial]:
        """The rest of a line such as "Tags: new, sale", which holds a list."""
        if self._is_one:
            return
        for expectation in self._teaching[:1]:
            sample = self._evaluator.parents[expectation.parent].sample
            for _, place in self._places(expectation, whole=False)[:1]:
                if regex := after_label(sample.text[max(0, place.start - 80) : place.start]):
                    line = Proposal((), 0).then(elog.SubText(elog.Regex(regex)), 0.5)
                    yield line, self._evaluator.try_all([line])[0]

    def _holders(self, proposed: Sequence[Proposal]) -> Iterator[_Trial]:
        """Texts to cut the values from: the cheapest few nodes that hold them, and the parent's own."""
        options = []
        for trial in (self._tried[proposal.stages] for proposal in proposed if proposal.stages in self._tried):
            ranges = dict.fromkeys(self._ranges(trial[1], as_part=True)) if len(trial[0].stages) == 1 else {}
            options += [trial, *(_limited(trial, *each) for each in ranges)]
        keys = [self._spelled(expectation) for expectation in self._expectations]

        def rank(option: _Trial) -> tuple[int, float]:
            texts = [
                [without_spaces(match.text) for match in option[1][expectation.parent][:200]]
                for expectation in self._expectations
            ]
            held = sum(
                any(key in text for text in own) for wanted, own in zip(keys, texts, strict=True) for key in wanted
            )
            return -held, option[0].cost + min(3.0, 0.4 * max(map(len, texts)))

        distinct = {
            tuple(match[:5] for expectation in self._expectations for match in option[1][expectation.parent]): option
            for option in sorted(options, key=rank)[::-1]
        }
        yield from sorted(distinct.values(), key=rank)[:_MOST_HOLDERS]
        yield from self._labelled_lines()
        is_in_element = any(
            is_in_own_element(self._evaluator.parents[expectation.parent], place)
            for expectation in self._teaching
            for _, place in [*self._places(expectation, whole=False), *self._places(expectation, whole=True)]
        )
        scopes = [[scope._replace(start=scope.start or 0)] for _, scope in self._evaluator.parents]
        yield Proposal((), 2.4 if is_in_element else 0.6), scopes

    def _cut(self, holder: Proposal, results: Results) -> None:
        # What stands around a value in an attribute is not in the page's text.
        unseen = ["\n".join(match.text for match in found) for found in results if found and found[0].start is None]
        context_cost = cache(partial(label_cost, samples=self._evaluator.samples, texts=unseen))

        def paths(expectation: Expectation) -> Iterator[tuple[str, float]]:
            spans = [wanted.span for wanted in expectation.wanted[:3] if wanted.span]
            for found in results[expectation.parent][:20]:
                if not spans:
                    keys = (key for key in self._spelled(expectation) if key in without_spaces(found.text))
                    yield from (path for key in keys for path in string_paths(found.text, key, context_cost))
                for start, end in spans:
                    if found.start is not None and found.start <= start and end <= (found.end or 0):
                        yield from paths_around(found.text, start - found.start, end - found.start, context_cost)

        extra = 0.5 * bool(holder.stages)
        groups = [
            [holder.then(elog.SubText(elog.Regex(regex)), cost + extra) for regex, cost in paths(expectation)]
            for expectation in self._teaching
        ]
        shared, some = _by_support(groups)
        ranked = (shared + some)[:_MOST_CUTS]
        for index in range(0, len(ranked), _CUTS_AT_ONCE):
            best = self._best_complete()
            self._try(proposal for proposal in ranked[index : index + _CUTS_AT_ONCE] if proposal.cost < best)

    def _search_for_the_rest(self) -> None:
        missed = self._judge.targets - frozenset().union(*(fit.covered for fit in self._fits))
        for at in sorted({at for at, _ in missed})[:MOST_RULES]:
            expectation = self._expectations[at]
            expectation = expectation._replace(
                wanted=tuple(expectation.wanted[value] for each, value in sorted(missed) if each == at)
            )
            [own, _] = _by_support([[*self._proposals(expectation, whole=True)]])
            self._try(own[: _MOST_TRIED // 2] + own[::-1])

    def _search(self) -> None:
        shared, some = _by_support([[*self._proposals(expectation, whole=True)] for expectation in self._teaching])
        self._try([*self._known, *islice(shared, _CUTS_AT_ONCE)])
        self._try(shared)
        if self._best_complete() < _GOOD_ENOUGH:
            return
        self._try(self._narrowed())
        if self._most_stages == 1 and all(self._places(expectation, whole=True) for expectation in self._teaching):
            self._try(some)
            self._try(shared[::-1])
            self._search_for_the_rest()
            return
        both = (
            [*self._proposals(expectation, whole=False), *self._proposals(expectation, whole=True)]
            for expectation in self._teaching
        )
        inside, inside_some = _by_support([*both])
        self._try(inside or inside_some)
        self._try(
            proposal
            for own in _by_support([[*self._composed(expectation)] for expectation in self._teaching])
            for proposal in own
        )
        if self._best_complete() > _POOR:
            self._try(some)
            self._try(shared[::-1])
        for holder in self._holders(inside or inside_some):
            self._cut(*holder)
        self._search_for_the_rest()

    def learn(self) -> tuple[list[Fit], list[Fit]]:
        """The chosen rules, and the rivals that fit as well as the first and nearly as cheaply."""
        self._search()
        chosen: list[Fit] = []
        left = self._judge.targets
        while left and len(chosen) < MOST_RULES and (useful := [fit for fit in self._fits if fit.covered & left]):
            # A rule's cost is spread over the share of the remaining examples that it explains.
            best = min(useful, key=lambda fit: (fit.cost + 1) * (len(left) / len(fit.covered & left)) ** 1.5)
            if best.cost > _POOR and 4 * len(best.covered & left) < len(self._judge.targets) - 4:
                break  # it has met a few values by accident
            chosen.append(best)
            left -= best.covered
        rivals = [
            fit
            for fit in self._fits
            if chosen and fit.covered == chosen[0].covered and fit.cost < chosen[0].cost + _RIVAL_MARGIN
        ]
        return chosen, rivals
