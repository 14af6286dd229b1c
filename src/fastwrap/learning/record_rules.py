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
from fastwrap.learning.alignment import Window
from fastwrap.learning.descriptions import (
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
from fastwrap.learning.sample_pages import Found, SamplePage, Spot
from fastwrap.learning.trials import Bench, ParentInstance, Proposal, Results, cheapest_first, selecting
from fastwrap.learning.wanted import Wanted

_LINES = elog.SubText(elog.Regex("(?m)^.+$"))
_MOST_TRIED = 60
_MOST_REFINED = 5
_MOST_SAMPLED = 300
_MOST_UNITED = 4
_PER_MISSED = 6.0


class RecordLesson(NamedTuple):
    site: int
    windows: tuple[Window, ...]  # the first few records there; none at all means that there are none
    unwanted: tuple[Wanted, ...] = ()


class RecordFit(NamedTuple):
    candidate: Proposal
    results: Results
    positions: list[list[int | None]]  # for each lesson, which of the results its records are
    cost: float

    @property
    def missed(self) -> frozenset[tuple[int, int]]:
        return frozenset((at, n) for at, own in enumerate(self.positions) for n, it in enumerate(own) if it is None)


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


def _starts(sheet: SamplePage, start: int, name: str) -> Iterator[tuple[str, float]]:
    """A row that opens a record may be known only by what it holds."""
    yield from own_selectors(sheet, start, name)
    inner = (node for node in range(start + 1, min(sheet.last[start], start + 12) + 1) if sheet.names[node])
    kinds = dict(min(own_selectors(sheet, node, ""), key=lambda each: each[1]) for node in inner)
    for text, cost in sorted(kinds.items(), key=lambda each: each[1])[:4]:
        yield f"{tag_of(sheet, start)}:has({text})", cost + 2.0


def _runs_and_lines(site: ParentInstance, window: Window, name: str) -> Iterator[Proposal]:
    sheet = site.sheet
    first, last = _edges(sheet, window)
    holder = sheet.element_of(sheet.common_ancestor(first, last))
    children = [*sheet.children(holder)]
    opening = max((at for at, child in enumerate(children) if child <= first), default=0)
    for path, cost in holder_paths(site, holder, name):
        for back, start in enumerate(children[max(0, opening - 2) : opening + 1][::-1]):
            for text, extra in _starts(sheet, start, name) if sheet.names[start] else ():
                bound = landmark_for(text)
                yield Proposal((Stage(elog.SubSplit(path, bound)),), cost + extra / 3 + 0.4 * back)
        if "\n" not in sheet.text[window.opening[0] : window.closing[0]]:
            is_preformatted = "pre" in sheet.path_of(holder)
            lines = Proposal((Stage(_LINES),), cost) if path == ITSELF else selecting(path, cost).then(_LINES, 0)
            yield lines._replace(cost=lines.cost + (0.3 if is_preformatted else 1.6))


def _proposals(site: ParentInstance, lesson: RecordLesson, name: str) -> Iterator[Proposal]:
    for window in lesson.windows[:3]:
        enclosing = _enclosing(site, window, [other for other in lesson.windows if other is not window])
        for height, node in enumerate(enclosing):
            # Between two examples, the outermost element is the one that repeats.
            distance = 0.15 * (len(enclosing) - 1 - height if len(lesson.windows) > 1 else height)
            yield from (selecting(css(text), cost + distance) for text, cost in selectors(site, node, name))
        if not enclosing or len(lesson.windows) == 1:
            yield from _runs_and_lines(site, window, name)


def _plain_selector(candidate: Proposal) -> str | None:
    match candidate.stages:
        case (Stage(elog.SubElem(elog.Selector("css", text)), (), None),):
            return text
    return None


def _mentions(found: Found, unwanted: Wanted) -> bool:
    if unwanted.span:
        return (found.start or 0) <= unwanted.span.start < (found.end or 0)
    return unwanted.key in without_spaces(found.text)


def _marking(sheet: SamplePage, node: int) -> tuple[str, str] | None:
    """The name and class of the nearest element that has one."""
    near = [sheet.element_of(node), *sheet.ancestors(sheet.element_of(node))][:3]
    return next(((sheet.names[each], own) for each in near if (own := plain_class(sheet, each))), None)


class RecordLearner:
    def __init__(self, bench: Bench, name: str, lessons: Sequence[RecordLesson]):
        self._bench, self._name, self._lessons = bench, name, lessons
        self._profile, self._markings = cache(self._profile_of), cache(self._markings_of)
        windows = [(bench.sites[each.site].sheet, window) for each in lessons for window in each.windows]
        marked = {frozenset(_marking(sheet, place.node) for place in window.places) for sheet, window in windows}
        self._marked = [each for each in marked if None not in each and len(each) > 1]

    def _nodes(self, site: int, found: Found) -> range:
        sheet = self._bench.sites[site].sheet
        if found.kind == SpanKind.TEXT:
            return range(sheet.leaf_at(found.start or 0), sheet.leaf_at((found.end or 1) - 1) + 1)
        return range(found.first, found.last + 1)

    def _profile_of(self, site: int, found: Found) -> frozenset[Hashable]:
        """What a record is made of: where it stands, and the paths to its nodes."""
        sheet, paths = self._bench.sites[site].sheet, dict[int, tuple[str, ...]]()
        for node in self._nodes(site, found)[:81]:
            paths[node] = (
                (sheet.names[node], *above) if (above := paths.get(sheet.parent[node])) else sheet.path_of(node)
            )
        return frozenset(paths.values())

    def _markings_of(self, site: int, found: Found) -> frozenset[Hashable]:
        sheet = self._bench.sites[site].sheet
        return frozenset((sheet.names[node], plain_class(sheet, node)) for node in self._nodes(site, found)[:400])

    def _opening(self, site: int, found: Found) -> tuple[str, ...]:
        sheet = self._bench.sites[site].sheet
        return sheet.path_of(sheet.leaf_at(found.start or 0)) if found.text else ()

    def _likeness(self, common: frozenset[Hashable], openings: set[tuple[str, ...]], site: int, found: Found) -> float:
        profile = self._profile(site, found)
        if len(common & profile) >= 0.75 * len(common) or any(it <= self._markings(site, found) for it in self._marked):
            return 1
        # It may be a record that lacks fields. Among rows and lines, it is more often a heading or a divider.
        is_row = found.kind == SpanKind.TEXT or self._bench.sites[site].sheet.names[found.first] == "tr"
        return 0.5 if profile <= common and not is_row and self._opening(site, found) in openings else -2

    def _worth(self, fit: RecordFit) -> float:
        """Each instance that is built like the examples counts for the rule, and each other counts more against it."""
        examples = [
            (lesson.site, fit.results[lesson.site][at])
            for lesson, each in zip(self._lessons, fit.positions, strict=True)
            for at in each
            if at is not None
        ]
        shown, openings = [self._profile(*each) for each in examples], {self._opening(*each) for each in examples}
        common = frozenset.intersection(*shown) or shown[-1]
        instances = [(site, each) for site, found in enumerate(fit.results) for each in found]
        stride = len(instances) // _MOST_SAMPLED + 1
        worth = stride * sum(self._likeness(common, openings, *each) for each in instances[::stride])
        # An element around a record would give its values again.
        pairs = (pair for found in fit.results for pair in pairwise(found) if pair[0].kind == SpanKind.NODE)
        return worth - 2 * sum(inner.first <= outer.last for outer, inner in pairs)

    def _positions(self, lesson: RecordLesson, found: list[Found]) -> list[int | None]:
        sheet, positions, after = self._bench.sites[lesson.site].sheet, list[int | None](), 0
        for window in lesson.windows:
            holders = (
                at for at in range(after, len(found)) if all(_holds(sheet, found[at], place) for place in window.places)
            )
            positions.append(position := max(holders, key=lambda at: -len(found[at].text), default=None))
            after = after if position is None else position + 1
        return positions

    def _swallows(self, lesson: RecordLesson, found: list[Found], positions: list[int | None]) -> bool:
        """Whether one example's instance has the values of another that has none."""
        sheet = self._bench.sites[lesson.site].sheet
        homeless = [window for window, at in zip(lesson.windows, positions, strict=True) if at is None]
        homes = [found[at] for at in positions if at is not None]
        return any(all(_holds(sheet, home, place) for place in each.places) for each in homeless for home in homes)

    def _judge(self, candidate: Proposal, results: Results) -> RecordFit | None:
        positions, strays, missed = [], 0, 0
        for lesson in self._lessons:
            found = results[lesson.site]
            positions.append(own := self._positions(lesson, found))
            if self._swallows(lesson, found, own):
                return None
            placed = [at for at in own if at is not None]
            missed += len(own) - len(placed)
            strays += max(placed[-1] + 1 - len(own), 0) if placed else len(found)
            others = [each for at, each in enumerate(found) if at not in own] if lesson.unwanted else []
            strays += 5 * sum(any(_mentions(each, unwanted) for unwanted in lesson.unwanted) for each in others)
        if missed == sum(map(len, positions)):
            return None
        # The examples are the first records, so whatever comes before or between them is none.
        cost = candidate.cost + 4.0 * min(strays, 2) + 0.2 * min(strays, 20) + _PER_MISSED * missed
        return RecordFit(candidate, results, positions, cost)

    def _fits(self, candidates: Sequence[Proposal]) -> list[RecordFit]:
        tried = zip(candidates, self._bench.try_all(candidates), strict=True)
        return [fit for each in tried if (fit := self._judge(*each))]

    def _filters(self, fit: RecordFit) -> Iterator[Proposal]:
        """The same rule, for instances that hold what an example's values are in."""
        pairs = zip(self._lessons, fit.positions, strict=True)
        lesson, window, at = next(
            (it, w, at) for it, own in pairs for w, at in zip(it.windows, own, strict=True) if at is not None
        )
        sheet = self._bench.sites[lesson.site].sheet
        record = ParentInstance(sheet, fit.results[lesson.site][at])
        for node in (sheet.element_of(place.node) for place in window.places[:5]):
            if sheet.holds(record.scope, node) and not is_scope(record, node):
                for text, cost in sorted(selectors(record, node, ""), key=lambda each: each[1])[:5]:
                    yield fit.candidate.where(elog.Contains("X", landmark_for(text)), 0.3 + cost / 4)
        yield fit.candidate.where(elog.Not(elog.Contains("X", elog.Path(("th",)))), 0.8)
        for unwanted in (each for lesson in self._lessons for each in lesson.unwanted[:2]):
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
            lesson, site = self._lessons[at], self._bench.sites[self._lessons[at].site]
            window = lesson.windows[number]
            innermost = site.sheet.element_of(site.sheet.common_ancestor(*_edges(site.sheet, window)))
            nodes = _enclosing(site, window, [each for each in lesson.windows if each is not window]) or [innermost]
            described = sorted(
                (it for node in nodes[:3] for it in selectors(site, node, self._name)), key=itemgetter(1)
            )
            for text, cost in described[: 2 * _MOST_UNITED]:
                yield selecting(css(f"{text}, {_plain_selector(main.candidate)}"), main.candidate.cost + cost / 2 + 0.5)

    def learn(self) -> list[RecordFit]:
        """The best first."""
        proposed = (
            each
            for lesson in self._lessons[:3]
            for each in _proposals(self._bench.sites[lesson.site], lesson, self._name)
        )
        ranked = cheapest_first(proposed)
        fits = self._fits(ranked[:_MOST_TRIED])
        if all(fit.missed for fit in fits):
            fits += self._fits(ranked[_MOST_TRIED : 4 * _MOST_TRIED])
        if not fits:
            return []
        fits += self._fits(cheapest_first(self._united(fits)))
        distinct = {tuple(each[:5] for found in fit.results for each in found): fit for fit in self._ranked(fits)[::-1]}
        cheapest = min(fits, key=lambda fit: (len(fit.missed), fit.candidate.cost))
        promising = [*self._ranked([*distinct.values()])[:_MOST_REFINED], cheapest]
        refined = {each.stages: each for fit in promising for each in self._filters(fit)}
        return self._ranked(fits + self._fits([*refined.values()]))
