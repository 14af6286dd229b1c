"""The rules that might give what was pointed at, and the conditions that might tell two matches apart."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

from fastwrap._core import SpanKind
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.learning.descriptions import own_selectors
from fastwrap.learning.labels import label_cost
from fastwrap.learning.proposals import css, landmark_for, proposals
from fastwrap.learning.record_rules import holder_paths
from fastwrap.learning.sample_pages import SamplePage, Spot
from fastwrap.learning.string_paths import paths_around
from fastwrap.learning.trials import ParentInstance, Proposal, selecting
from fastwrap.studio.marks import Mark

_LONGEST_LABEL = 60
_NEXT_TO = elog.Distance(0), elog.Distance(0)


def by_kind(sheet: SamplePage, node: int) -> elog.Epd:
    """A landmark for any node like this one."""
    if not sheet.names[node]:
        return elog.Path(("content",))
    text, _ = min(own_selectors(sheet, node, ""), key=lambda each: each[1])
    return landmark_for(text)


def by_text(sheet: SamplePage, node: int) -> elog.Path | None:
    """A landmark for a node with this one's name that holds its first words."""
    leaf = sheet.leaf_at(sheet.start[node])
    text = sheet.text_of(node if sheet.end[node] - sheet.start[node] <= _LONGEST_LABEL else leaf)
    words = re.match(r"[^\n\\]*", text[:_LONGEST_LABEL])
    if not words or not words[0].strip() or not re.fullmatch("[a-z0-9]*", sheet.names[node]):
        return None
    mode = "exact" if words[0] == sheet.text_of(node) else "substr"
    return elog.Path((sheet.names[node] or "content",), (elog.AttributeCondition("elementtext", words[0], mode),))


def _landmarks(sheet: SamplePage, nodes: Sequence[int]) -> Iterator[tuple[elog.Epd, float]]:
    for node in nodes:
        yield by_kind(sheet, node), 0.6
        if landmark := by_text(sheet, node):
            yield landmark, 1.2


def _for_run(site: ParentInstance, mark: Mark, name: str) -> Iterator[Proposal]:
    sheet = site.sheet
    siblings = [*sheet.children(sheet.parent[mark.first])]
    earlier, later = [s for s in siblings if s < mark.first], [s for s in siblings if s > mark.last]
    first, last = by_kind(sheet, mark.first), by_kind(sheet, max(s for s in siblings if s <= mark.last))
    before = [((elog.Context("before", "X", it, *_NEXT_TO),), cost) for it, cost in _landmarks(sheet, earlier[-1:])]
    after = [((elog.Context("after", "X", it, *_NEXT_TO),), cost) for it, cost in _landmarks(sheet, later[:1])]
    for holder, cost in holder_paths(site, sheet.parent[mark.first], name)[:3]:
        yield Proposal((Stage(elog.SubSplit(holder, first)),), cost)
        for (left, left_cost), (right, right_cost) in product([((), 0.0), *before], [((), 0.0), *after]):
            stage = Stage(elog.SubSq(holder, first, last), (*left, *right))
            yield Proposal((stage,), cost + 0.2 + left_cost + right_cost)


def for_mark(
    site: ParentInstance, mark: Mark, name: str, sheets: Sequence[SamplePage], *, is_one: bool
) -> Iterator[Proposal]:
    sheet, scope = site
    if mark.kind == SpanKind.RUN:
        yield from _for_run(site, mark, name)
    elif mark.kind == SpanKind.TEXT:
        start, context_cost = scope.start or 0, partial(label_cost, sheets=sheets)
        for regex, cost in paths_around(scope.text, mark.first - start, mark.last - start, context_cost):
            yield Proposal((Stage(elog.SubText(elog.Regex(regex))),), cost)
    else:
        place = Spot(sheet.start[mark.first], sheet.end[mark.first], mark.first, is_whole=True)
        yield from proposals(site, place, name, sheets, is_list=not is_one)


def for_link_text(sheet: SamplePage, node: int) -> Iterator[Proposal]:
    """A next link moves about among the page numbers, and keeps its words."""
    if (landmark := by_text(sheet, node)) and not sheet.text_of(node).isdigit():
        yield selecting(landmark._replace(steps=("*", *landmark.steps)), 1.9)


def _inner_kinds(sheet: SamplePage, mark: Mark) -> list[elog.Epd]:
    inner = range(mark.first + 1, mark.last + 1) if mark.kind != SpanKind.TEXT else ()
    return [*dict.fromkeys(by_kind(sheet, node) for node in islice(inner, 40) if sheet.names[node])]


def like_example(rule: Proposal, sheet: SamplePage, mark: Mark) -> Iterator[Proposal]:
    """For records that only what they hold tells from other rows, as on a page laid out with tables."""
    if mark.kind == SpanKind.NODE and sheet.names[mark.first] == "tr":
        cells = sum(sheet.names[each] == "td" for each in sheet.children(mark.first))
        yield selecting(css(f"tr:has(> td:nth-of-type({max(cells, 1)}))"), rule.cost + 0.8)
    yield from (rule.where(elog.Contains("X", each), 1.2) for each in _inner_kinds(sheet, mark)[:4])


def narrowed(rule: Proposal, right: tuple[SamplePage, Mark], wrong: tuple[SamplePage, Mark]) -> Iterator[Proposal]:
    has, lacks = _inner_kinds(*right), _inner_kinds(*wrong)
    yield from (rule.where(elog.Contains("X", each), 0.5) for each in has if each not in lacks)
    yield from (rule.where(elog.Not(elog.Contains("X", each)), 0.8) for each in lacks if each not in has)
    sheet, mark = wrong
    if mark.kind == SpanKind.TEXT:
        return
    path = rule.stages[0].extraction[0] if isinstance(rule.stages[0].extraction, elog.SubElem) else None
    if isinstance(path, elog.Selector) and path.language == "css" and sheet.names[mark.first]:
        for text, cost in own_selectors(sheet, mark.first, "")[:-1]:
            stage = rule.stages[0]._replace(extraction=elog.SubElem(css(f"{path.text}:not({text})")))
            yield Proposal((stage,), rule.cost + cost / 2)
    if landmark := by_text(sheet, sheet.leaf_at(sheet.start[mark.first])):
        yield rule.where(elog.Not(elog.Contains("X", landmark)), 2.5)
