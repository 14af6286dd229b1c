"""Chooses the rule for a pattern of records: elements, runs of siblings, or lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.learning.alignment import Window, path_of
from fastwrap.learning.descriptions import is_scope, own_selectors, selectors
from fastwrap.learning.proposals import ITSELF, css, landmark_for
from fastwrap.learning.sample_pages import Found, SamplePage, Spot, Wanted, squeezed
from fastwrap.learning.trials import Bench, ParentInstance, Proposal, Results, cheapest_first, selecting

_LINES = elog.SubText(elog.Regex("(?m)^.+$"))
_MOST_TRIED = 60
_MOST_REFINED = 5
_MOST_SAMPLED = 300


class RecordLesson(NamedTuple):
    site: int
    windows: tuple[Window, ...]  # the first few records there; none at all means that there are none
    unwanted: tuple[Wanted, ...] = ()


class RecordFit(NamedTuple):
    candidate: Proposal
    results: Results
    positions: list[list[int]]  # for each lesson, which of the results its records are
    cost: float


def _holds(sheet: SamplePage, found: Found, place: Spot) -> bool:
    if place.attribute is not None or found.kind != SpanKind.TEXT:
        inside = sheet.holds(found, place.node) or (
            found.kind == SpanKind.RUN and place.node == sheet.parent[found.first]
        )
        return inside and (place.attribute is not None or (found.start or 0) <= place.start < (found.end or 0))
    return (found.start or 0) <= place.start and place.end <= (found.end or 0)


def _edges(sheet: SamplePage, window: Window) -> tuple[int, int]:
    nodes = [
        node
        for place in window.places
        for node in ([place.node] if place.attribute else [sheet.leaf_at(place.start), sheet.leaf_at(place.end - 1)])
    ]
    return min(nodes), max(nodes)


def _enclosing(site: ParentInstance, window: Window, others: Sequence[Window]) -> list[int]:
    """The elements that hold this record and no other, from the innermost."""
    sheet = site.sheet
    top = sheet.common_ancestor(*_edges(sheet, window))
    foreign = [node for other in others for node in _edges(sheet, other)]
    chain = [top] * bool(sheet.names[top]) + [*sheet.ancestors(top)]
    return [
        node
        for node in chain
        if sheet.holds(site.scope, node)
        and not is_scope(site, node)
        and not any(node <= each <= sheet.last[node] for each in foreign)
    ][:6]


def holder_paths(site: ParentInstance, node: int, name: str) -> list[tuple[elog.Epd, float]]:
    if is_scope(site, node) or not site.sheet.holds(site.scope, node):
        return [(ITSELF, 0.5)]
    described = sorted(selectors(site, node, name), key=lambda each: each[1])
    return [(css(text), cost) for text, cost in described[:5] + described[-1:]]


def _runs_and_lines(site: ParentInstance, window: Window, name: str) -> Iterator[Proposal]:
    sheet = site.sheet
    first, last = _edges(sheet, window)
    holder = sheet.common_ancestor(first, last)
    holder = holder if sheet.names[holder] else sheet.parent[holder]
    children = [*sheet.children(holder)]
    opening = max((at for at, child in enumerate(children) if child <= first), default=0)
    for path, cost in holder_paths(site, holder, name):
        for back, start in enumerate(children[max(0, opening - 2) : opening + 1][::-1]):
            for text, extra in own_selectors(sheet, start, name) if sheet.names[start] else ():
                bound = landmark_for(text)
                yield Proposal((Stage(elog.SubSplit(path, bound)),), cost + extra / 3 + 0.4 * back)
        if "\n" not in sheet.text[window.opening[0] : window.closing[0]]:
            is_preformatted = "pre" in path_of(sheet, holder)
            lines = Proposal((Stage(_LINES),), cost) if path == ITSELF else selecting(path, cost).then(_LINES, 0)
            yield lines._replace(cost=lines.cost + (0.3 if is_preformatted else 1.6))


def _proposals(site: ParentInstance, lesson: RecordLesson, name: str) -> Iterator[Proposal]:
    for window in lesson.windows[:2]:
        enclosing = _enclosing(site, window, [other for other in lesson.windows if other is not window])
        for height, node in enumerate(enclosing):
            # Between two examples, the outermost element is the one that repeats.
            distance = 0.15 * (len(enclosing) - 1 - height if len(lesson.windows) > 1 else height)
            yield from (selecting(css(text), cost + distance) for text, cost in selectors(site, node, name))
        if not enclosing or len(lesson.windows) == 1:
            yield from _runs_and_lines(site, window, name)


class RecordLearner:
    def __init__(self, bench: Bench, name: str, lessons: Sequence[RecordLesson]):
        self._bench, self._name, self._lessons = bench, name, lessons
        self._profiles: dict[tuple[int, Found], frozenset[object]] = {}

    def _profile(self, site: int, found: Found) -> frozenset[object]:
        """What a record is made of: where it stands, and the paths to its nodes."""
        if (site, found) not in self._profiles:
            sheet, parts = self._bench.sites[site].sheet, set[object]()
            first = sheet.leaf_at(found.start or 0) if found.kind == SpanKind.TEXT else found.first
            last = sheet.leaf_at((found.end or 1) - 1) if found.kind == SpanKind.TEXT else found.last
            paths = {sheet.parent[first]: path_of(sheet, sheet.parent[first]) if first else ()}
            for node in range(first, min(last, first + 80) + 1):
                above = paths.get(sheet.parent[node]) or path_of(sheet, sheet.parent[node])
                paths[node] = (sheet.names[node], *above)
                parts.add(paths[node])
            self._profiles[site, found] = frozenset(parts)
        return self._profiles[site, found]

    def _worth(self, results: Results, positions: list[list[int]]) -> float:
        """Each instance that is built like the examples counts for the rule, and each other counts more against it."""
        examples = [
            (lesson.site, results[lesson.site][at])
            for lesson, each in zip(self._lessons, positions, strict=True)
            for at in each
        ]
        shown, openings = [self._profile(*each) for each in examples], {self._opening(*each) for each in examples}
        common = frozenset.intersection(*shown) or shown[0]
        instances = [(site, each) for site, found in enumerate(results) for each in found]
        stride = len(instances) // _MOST_SAMPLED + 1
        sample = instances if stride == 1 else instances[::stride]
        return stride * sum(self._likeness(common, openings, *each) for each in sample)

    def _opening(self, site: int, found: Found) -> tuple[str, ...]:
        sheet = self._bench.sites[site].sheet
        return path_of(sheet, sheet.leaf_at(found.start or 0)) if found.text else ()

    def _likeness(self, common: frozenset[object], openings: set[tuple[str, ...]], site: int, found: Found) -> float:
        profile = self._profile(site, found)
        if len(common & profile) >= 0.75 * len(common):
            return 1
        # It may be a record that lacks fields. Among rows and lines, it is more often a heading or a divider.
        is_row = found.kind == SpanKind.TEXT or self._bench.sites[site].sheet.names[found.first] == "tr"
        return 0.5 if profile <= common and not is_row and self._opening(site, found) in openings else -2

    def _positions(self, lesson: RecordLesson, found: list[Found]) -> list[int] | None:
        sheet, positions = self._bench.sites[lesson.site].sheet, list[int]()
        for window in lesson.windows:
            after = positions[-1] + 1 if positions else 0
            holders = (
                at for at in range(after, len(found)) if all(_holds(sheet, found[at], place) for place in window.places)
            )
            if (position := max(holders, key=lambda at: -len(found[at].text), default=None)) is None:
                return None
            positions.append(position)
        return positions

    def _judge(self, candidate: Proposal, results: Results) -> RecordFit | None:
        positions, strays = [], 0
        for lesson in self._lessons:
            found = results[lesson.site]
            if (own := self._positions(lesson, found)) is None:
                return None
            positions.append(own)
            strays += own[-1] + 1 - len(own) if own else len(found)
            others = [each for at, each in enumerate(found) if at not in own] if lesson.unwanted else []
            strays += 5 * sum(any(_mentions(each, unwanted) for unwanted in lesson.unwanted) for each in others)
        # The examples are the first records, so whatever comes before or between them is none.
        return RecordFit(candidate, results, positions, candidate.cost + 4.0 * min(strays, 2) + 0.2 * min(strays, 20))

    def _fits(self, candidates: Sequence[Proposal]) -> list[RecordFit]:
        tried = zip(candidates, self._bench.try_all(candidates), strict=True)
        return [fit for each in tried if (fit := self._judge(*each))]

    def _filters(self, fit: RecordFit) -> Iterator[Proposal]:
        """The same rule, for instances that hold what the first example's values are in."""
        lesson, own = next(each for each in zip(self._lessons, fit.positions, strict=True) if each[0].windows)
        sheet = self._bench.sites[lesson.site].sheet
        record = ParentInstance(sheet, fit.results[lesson.site][own[0]])
        for place in lesson.windows[0].places[:5]:
            node = place.node if sheet.names[place.node] else sheet.parent[place.node]
            if sheet.holds(record.scope, node) and not is_scope(record, node):
                for text, cost in sorted(selectors(record, node, ""), key=lambda each: each[1])[:5]:
                    yield fit.candidate.where(elog.Contains("X", landmark_for(text)), 0.3 + cost / 4)
        yield fit.candidate.where(elog.Not(elog.Contains("X", elog.Path(("th",)))), 0.8)
        for unwanted in (each for lesson in self._lessons for each in lesson.unwanted[:2]):
            landmark = elog.Path(
                (), (elog.AttributeCondition("elementtext", " ".join(unwanted.text.split()), "substr"),)
            )
            yield fit.candidate.where(elog.Not(elog.Contains("X", landmark)), 2.5)
        if own[0] and len(fit.candidate.stages) == 1 and not fit.candidate.stages[0].range:
            yield fit.candidate.limited(own[0] + 1, -1, 2.0 + 0.2 * own[0])

    def _ranked(self, fits: list[RecordFit]) -> list[RecordFit]:
        worth = {id(fit): self._worth(fit.results, fit.positions) for fit in fits}
        clean = [fit for fit in fits if fit.cost == fit.candidate.cost] or fits
        best = max(1.0, *(worth[id(fit)] for fit in clean))

        def total(fit: RecordFit) -> float:
            shortfall = max(0.0, best - worth[id(fit)])
            return fit.cost + 1.5 * (shortfall > 0) + 8 * min(1.5, shortfall / best)

        return sorted(fits, key=total)

    def learn(self) -> list[RecordFit]:
        """The best first."""
        proposed = (
            each
            for lesson in self._lessons[:3]
            for each in _proposals(self._bench.sites[lesson.site], lesson, self._name)
        )
        ranked = cheapest_first(proposed)
        fits = self._fits(ranked[:_MOST_TRIED]) or self._fits(ranked[_MOST_TRIED : 4 * _MOST_TRIED])
        if not fits:
            return []
        distinct = {
            repr([[each[:5] for each in found] for found in fit.results]): fit for fit in self._ranked(fits)[::-1]
        }
        promising = [*self._ranked([*distinct.values()])[:_MOST_REFINED], min(fits, key=lambda fit: fit.candidate.cost)]
        refined = {each.stages: each for fit in promising for each in self._filters(fit)}
        return self._ranked(fits + self._fits([*refined.values()]))


def _mentions(found: Found, unwanted: Wanted) -> bool:
    if unwanted.span:
        return (found.start or 0) <= unwanted.span.start < (found.end or 0)
    return unwanted.key in squeezed(found.text)
