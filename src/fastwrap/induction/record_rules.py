"""Chooses the rule for a pattern of records: elements, runs of siblings, or lines."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.alignment import Window
from fastwrap.induction.evaluator import Evaluator, ParentInstance, Proposal, Results, cheapest_first, selecting
from fastwrap.induction.sample_pages import Location, Match, SamplePage
from fastwrap.induction.selectors import (
    ITSELF,
    css,
    holder_paths,
    is_scope,
    landmark_for,
    own_selectors,
    plain_class,
    selectors,
    tag_of,
)
from fastwrap.induction.wanted_values import Wanted

_LINES = elog.SubText(elog.Regex("(?m)^.+$"))
_MOST_TRIED = 60
_MOST_REFINED = 5
_MOST_SAMPLED = 300
_MOST_UNITED = 4
_PER_MISSED = 6.0


class RecordExpectation(NamedTuple):
    parent: int
    windows: tuple[Window, ...]  # the first few records there; none at all means that there are none
    unwanted: tuple[Wanted, ...] = ()


class RecordFit(NamedTuple):
    candidate: Proposal
    results: Results
    positions: list[list[int | None]]  # for each expectation, which of the results its records are
    cost: float

    @property
    def missed(self) -> frozenset[tuple[int, int]]:
        return frozenset(
            (index, n) for index, position in enumerate(self.positions) for n, it in enumerate(position) if it is None
        )


def _holds(sample: SamplePage, found: Match, place: Location) -> bool:
    if place.attribute is not None or found.kind != SpanKind.TEXT:
        inside = sample.holds(found, place.node) or (
            found.kind == SpanKind.RUN and place.node == sample.parent[found.first]
        )
        return inside and (place.attribute is not None or (found.start or 0) <= place.start < (found.end or 0))
    return (found.start or 0) <= place.start and place.end <= (found.end or 0)


def _edges(sample: SamplePage, window: Window) -> tuple[int, int]:
    nodes = [
        node
        for place in window.places
        for node in ([place.node] if place.attribute else [sample.leaf_at(place.start), sample.leaf_at(place.end - 1)])
    ]
    return min(nodes), max(nodes)


def _enclosing(parent: ParentInstance, window: Window, others: Sequence[Window]) -> list[int]:
    """The elements that hold this record and no other, from the innermost."""
    sample = parent.sample
    top = sample.common_ancestor(*_edges(sample, window))
    foreign = [node for other in others for node in _edges(sample, other)]
    chain = ([top] if sample.names[top] else []) + [*sample.ancestors(top)]
    return [
        node
        for node in chain
        if sample.holds(parent.scope, node)
        and not is_scope(parent, node)
        and not any(node <= each <= sample.last[node] for each in foreign)
    ][:6]


def _starts(sample: SamplePage, start: int, name: str) -> Iterator[tuple[str, float]]:
    """A row that opens a record may be known only by what it holds."""
    yield from own_selectors(sample, start, name)
    inner = (node for node in range(start + 1, min(sample.last[start], start + 12) + 1) if sample.names[node])
    kinds = dict(min(own_selectors(sample, node, ""), key=lambda each: each[1]) for node in inner)
    for text, cost in sorted(kinds.items(), key=lambda each: each[1])[:4]:
        yield f"{tag_of(sample, start)}:has({text})", cost + 2.0


def _runs_and_lines(parent: ParentInstance, window: Window, name: str) -> Iterator[Proposal]:
    sample = parent.sample
    first, last = _edges(sample, window)
    holder = sample.element_of(sample.common_ancestor(first, last))
    children = [*sample.children(holder)]
    opening = max((index for index, child in enumerate(children) if child <= first), default=0)
    for path, cost in holder_paths(parent, holder, name):
        for back, start in enumerate(children[max(0, opening - 2) : opening + 1][::-1]):
            for text, extra in _starts(sample, start, name) if sample.names[start] else ():
                bound = landmark_for(text)
                yield Proposal((Stage(elog.SubSplit(path, bound)),), cost + extra / 3 + 0.4 * back)
        if "\n" not in sample.text[window.opening[0] : window.closing[0]]:
            is_preformatted = "pre" in sample.path_of(holder)
            lines = Proposal((Stage(_LINES),), cost) if path == ITSELF else selecting(path, cost).then(_LINES, 0)
            yield lines._replace(cost=lines.cost + (0.3 if is_preformatted else 1.6))


def _proposals(parent: ParentInstance, expectation: RecordExpectation, name: str) -> Iterator[Proposal]:
    for window in expectation.windows[:3]:
        enclosing = _enclosing(parent, window, [other for other in expectation.windows if other is not window])
        for height, node in enumerate(enclosing):
            # Between two examples, the outermost element is the one that repeats.
            distance = 0.15 * (len(enclosing) - 1 - height if len(expectation.windows) > 1 else height)
            yield from (selecting(css(text), cost + distance) for text, cost in selectors(parent, node, name))
        if not enclosing or len(expectation.windows) == 1:
            yield from _runs_and_lines(parent, window, name)


def _plain_selector(candidate: Proposal) -> str | None:
    match candidate.stages:
        case (Stage(elog.SubElem(elog.Selector("css", text)), (), None),):
            return text
    return None


def _mentions(found: Match, unwanted: Wanted) -> bool:
    if unwanted.span:
        return (found.start or 0) <= unwanted.span.start < (found.end or 0)
    return unwanted.key in without_spaces(found.text)


def _marking(sample: SamplePage, node: int) -> tuple[str, str] | None:
    """The name and class of the nearest element that has one."""
    near = [sample.element_of(node), *sample.ancestors(sample.element_of(node))][:3]
    return next(((sample.names[each], own) for each in near if (own := plain_class(sample, each))), None)


class RecordLearner:
    def __init__(self, evaluator: Evaluator, name: str, expectations: Sequence[RecordExpectation]):
        self._evaluator, self._name, self._expectations = evaluator, name, expectations
        self._profile, self._markings = cache(self._profile_of), cache(self._markings_of)
        windows = [
            (evaluator.parents[expectation.parent].sample, window)
            for expectation in expectations
            for window in expectation.windows
        ]
        marked = {frozenset(_marking(sample, place.node) for place in window.places) for sample, window in windows}
        self._marked = [each for each in marked if None not in each and len(each) > 1]

    def _nodes(self, parent: int, found: Match) -> range:
        sample = self._evaluator.parents[parent].sample
        if found.kind == SpanKind.TEXT:
            return range(sample.leaf_at(found.start or 0), sample.leaf_at((found.end or 1) - 1) + 1)
        return range(found.first, found.last + 1)

    def _profile_of(self, parent: int, found: Match) -> frozenset[Hashable]:
        """What a record is made of: where it stands, and the paths to its nodes."""
        sample, paths = self._evaluator.parents[parent].sample, dict[int, tuple[str, ...]]()
        for node in self._nodes(parent, found)[:81]:
            paths[node] = (
                (sample.names[node], *above) if (above := paths.get(sample.parent[node])) else sample.path_of(node)
            )
        return frozenset(paths.values())

    def _markings_of(self, parent: int, found: Match) -> frozenset[Hashable]:
        sample = self._evaluator.parents[parent].sample
        return frozenset((sample.names[node], plain_class(sample, node)) for node in self._nodes(parent, found)[:400])

    def _opening(self, parent: int, found: Match) -> tuple[str, ...]:
        sample = self._evaluator.parents[parent].sample
        return sample.path_of(sample.leaf_at(found.start or 0)) if found.text else ()

    def _likeness(
        self, common: frozenset[Hashable], openings: set[tuple[str, ...]], parent: int, found: Match
    ) -> float:
        profile = self._profile(parent, found)
        if len(common & profile) >= 0.75 * len(common) or any(
            it <= self._markings(parent, found) for it in self._marked
        ):
            return 1
        # It may be a record that lacks fields. Among rows and lines, it is more often a heading or a divider.
        is_row = found.kind == SpanKind.TEXT or self._evaluator.parents[parent].sample.names[found.first] == "tr"
        return 0.5 if profile <= common and not is_row and self._opening(parent, found) in openings else -2

    def _worth(self, fit: RecordFit) -> float:
        """Each instance that is built like the examples counts for the rule, and each other counts more against it."""
        examples = [
            (expectation.parent, fit.results[expectation.parent][at])
            for expectation, position in zip(self._expectations, fit.positions, strict=True)
            for at in position
            if at is not None
        ]
        shown, openings = (
            [self._profile(*example) for example in examples],
            {self._opening(*example) for example in examples},
        )
        common = frozenset.intersection(*shown) or shown[-1]
        instances = [(parent, match) for parent, found in enumerate(fit.results) for match in found]
        stride = len(instances) // _MOST_SAMPLED + 1
        worth = stride * sum(self._likeness(common, openings, *instance) for instance in instances[::stride])
        # An element around a record would give its values again.
        pairs = (pair for found in fit.results for pair in pairwise(found) if pair[0].kind == SpanKind.NODE)
        return worth - 2 * sum(inner.first <= outer.last for outer, inner in pairs)

    def _positions(self, expectation: RecordExpectation, found: list[Match]) -> list[int | None]:
        sample, positions, after = self._evaluator.parents[expectation.parent].sample, list[int | None](), 0
        for window in expectation.windows:
            holders = (
                index
                for index in range(after, len(found))
                if all(_holds(sample, found[index], place) for place in window.places)
            )
            positions.append(position := max(holders, key=lambda at: -len(found[at].text), default=None))
            after = after if position is None else position + 1
        return positions

    def _swallows(self, expectation: RecordExpectation, found: list[Match], positions: list[int | None]) -> bool:
        """Whether one example's instance has the values of another that has none."""
        sample = self._evaluator.parents[expectation.parent].sample
        homeless = [window for window, at in zip(expectation.windows, positions, strict=True) if at is None]
        homes = [found[at] for at in positions if at is not None]
        return any(all(_holds(sample, home, place) for place in window.places) for window in homeless for home in homes)

    def _judge(self, candidate: Proposal, results: Results) -> RecordFit | None:
        positions, strays, missed = [], 0, 0
        for expectation in self._expectations:
            found = results[expectation.parent]
            positions.append(own := self._positions(expectation, found))
            if self._swallows(expectation, found, own):
                return None
            placed = [at for at in own if at is not None]
            missed += len(own) - len(placed)
            strays += max(placed[-1] + 1 - len(own), 0) if placed else len(found)
            others = [match for index, match in enumerate(found) if index not in own] if expectation.unwanted else []
            strays += 5 * sum(any(_mentions(match, unwanted) for unwanted in expectation.unwanted) for match in others)
        if missed == sum(map(len, positions)):
            return None
        # The examples are the first records, so whatever comes before or between them is none.
        cost = candidate.cost + 4.0 * min(strays, 2) + 0.2 * min(strays, 20) + _PER_MISSED * missed
        return RecordFit(candidate, results, positions, cost)

    def _fits(self, candidates: Sequence[Proposal]) -> list[RecordFit]:
        tried = zip(candidates, self._evaluator.try_all(candidates), strict=True)
        return [fit for each in tried if (fit := self._judge(*each))]

    def _filters(self, fit: RecordFit) -> Iterator[Proposal]:
        """The same rule, for instances that hold what an example's values are in."""
        pairs = zip(self._expectations, fit.positions, strict=True)
        expectation, window, at = next(
            (record_expectation, w, at)
            for record_expectation, own in pairs
            for w, at in zip(record_expectation.windows, own, strict=True)
            if at is not None
        )
        sample = self._evaluator.parents[expectation.parent].sample
        record = ParentInstance(sample, fit.results[expectation.parent][at])
        for node in (sample.element_of(place.node) for place in window.places[:5]):
            if sample.holds(record.scope, node) and not is_scope(record, node):
                for text, cost in sorted(selectors(record, node, ""), key=lambda each: each[1])[:5]:
                    yield fit.candidate.where(elog.Contains("X", landmark_for(text)), 0.3 + cost / 4)
        yield fit.candidate.where(elog.Not(elog.Contains("X", elog.Path(("th",)))), 0.8)
        for unwanted in (wanted for expectation in self._expectations for wanted in expectation.unwanted[:2]):
            landmark = elog.Path(
                (), (elog.AttributeCondition("elementtext", " ".join(unwanted.text.split()), "substr"),)
            )
            yield fit.candidate.where(elog.Not(elog.Contains("X", landmark)), 2.5)
        if at and len(fit.candidate.stages) == 1 and not fit.candidate.stages[0].range:
            yield fit.candidate.limited(at + 1, -1, 2.0 + 0.2 * at)

    def _ranked(self, fits: list[RecordFit]) -> list[RecordFit]:
        worth = {id(fit): self._worth(fit) for fit in fits}
        clean = [fit for fit in fits if fit.cost == fit.candidate.cost] or fits
        best = max([1.0, *(worth[id(fit)] for fit in clean)])

        def total(fit: RecordFit) -> float:
            shortfall = max(0.0, best - worth[id(fit)])
            return fit.cost + 1.5 * (shortfall > 0) + 8 * min(1.5, shortfall / best)

        return sorted(fits, key=total)

    def _united(self, fits: list[RecordFit]) -> Iterator[Proposal]:
        """A thread's first post is often built unlike the replies, and its element may hold them."""
        for main in self._ranked([fit for fit in fits if fit.missed and _plain_selector(fit.candidate)])[:_MOST_UNITED]:
            at, number = min(main.missed)
            expectation, parent = self._expectations[at], self._evaluator.parents[self._expectations[at].parent]
            window = expectation.windows[number]
            innermost = parent.sample.element_of(parent.sample.common_ancestor(*_edges(parent.sample, window)))
            nodes = _enclosing(parent, window, [each for each in expectation.windows if each is not window]) or [
                innermost
            ]
            described = sorted(
                (selector for node in nodes[:3] for selector in selectors(parent, node, self._name)), key=itemgetter(1)
            )
            for text, cost in described[: 2 * _MOST_UNITED]:
                yield selecting(css(f"{text}, {_plain_selector(main.candidate)}"), main.candidate.cost + cost / 2 + 0.5)

    def learn(self) -> list[RecordFit]:
        """The best first."""
        proposed = (
            proposal
            for expectation in self._expectations[:3]
            for proposal in _proposals(self._evaluator.parents[expectation.parent], expectation, self._name)
        )
        ranked = cheapest_first(proposed)
        fits = self._fits(ranked[:_MOST_TRIED])
        if all(fit.missed for fit in fits):
            fits += self._fits(ranked[_MOST_TRIED : 4 * _MOST_TRIED])
        if not fits:
            return []
        fits += self._fits(cheapest_first(self._united(fits)))
        distinct = {
            tuple(match[:5] for found in fit.results for match in found): fit for fit in self._ranked(fits)[::-1]
        }
        cheapest = min(fits, key=lambda fit: (len(fit.missed), fit.candidate.cost))
        promising = [*self._ranked([*distinct.values()])[:_MOST_REFINED], cheapest]
        refined = {proposal.stages: proposal for fit in promising for proposal in self._filters(fit)}
        return self._ranked(fits + self._fits([*refined.values()]))
