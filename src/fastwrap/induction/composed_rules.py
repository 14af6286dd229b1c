"""The ways to get a value that is no single node: a run of siblings, several joined, or a node's text respelled."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import product

from fastwrap.analysis.text import letters_and_digits, without_spaces
from fastwrap.elog import program as elog
from fastwrap.elog.assembly import Stage
from fastwrap.induction.evaluator import ParentInstance, Proposal, selecting
from fastwrap.induction.landmarks import by_kind, by_text
from fastwrap.induction.sample_pages import Location, SamplePage
from fastwrap.induction.selectors import ITSELF, css, holder_paths, own_selectors, tag_of

_NEXT_TO = elog.Distance(0), elog.Distance(0)
_MOST_REPLACEMENTS = 3

Priced = tuple[elog.Expression, float]


def _contexts(sample: SamplePage, side: str, nodes: Sequence[int]) -> list[tuple[tuple[elog.Condition, ...], float]]:
    landmarks = [(by_kind(sample, node), 0.6) for node in nodes]
    landmarks += [(landmark, 1.2) for node in nodes if (landmark := by_text(sample, node))]
    context = elog.Context("before" if side == "before" else "after", "X", ITSELF, *_NEXT_TO)
    return [((), 0.0), *(((context._replace(landmark=landmark),), cost) for landmark, cost in landmarks)]


def runs(parent: ParentInstance, first: int, last: int, name: str) -> Iterator[Proposal]:
    """For the siblings from `first` to the one that is, or holds, `last`."""
    sample = parent.sample
    siblings = [*sample.children(sample.parent[first])]
    earlier, later = (
        [sibling for sibling in siblings if sibling < first],
        [sibling for sibling in siblings if sibling > last],
    )
    opening, closing = by_kind(sample, first), by_kind(sample, max(sibling for sibling in siblings if sibling <= last))
    contexts = [*product(_contexts(sample, "before", earlier[-1:]), _contexts(sample, "after", later[:1]))]
    for holder, cost in holder_paths(parent, sample.parent[first], name)[:3]:
        yield Proposal((Stage(elog.SubSplit(holder, opening)),), cost + 0.5)
        for (left, left_cost), (right, right_cost) in contexts:
            stage = Stage(elog.SubSq(holder, opening, closing), (*left, *right))
            yield Proposal((stage,), cost + 0.7 + left_cost + right_cost)


def _joined(parts: elog.Selector, separator: str) -> elog.Call:
    return elog.Call("join", (parts, elog.Text(separator)))


def _joins(sample: SamplePage, taken: Sequence[int], left_out: Sequence[int]) -> Iterator[Priced]:
    """Of some children of an element."""
    names = sorted({tag_of(sample, each) for each in taken})
    kinds = [min(own_selectors(sample, each, ""), key=lambda it: it[1])[0] for each in left_out if sample.names[each]]
    others = ", ".join(dict.fromkeys(kinds))
    if all(sample.names[each] for each in taken):
        yield (
            _joined(css(f":scope > {names[0]}" if len(names) == 1 else f":scope > :is({', '.join(names)})"), "\n"),
            0.8,
        )
        if others:
            yield (_joined(css(f":scope > :not({others})"), "\n"), 0.7 + 0.2 * others.count(","))
    elif tags := sorted({tag_of(sample, each) for each in left_out if sample.names[each]} - {"*"}):
        excluded = " or ".join(f"self::{tag}" for tag in tags)
        yield _joined(elog.Selector("xpath", f"node()[not({excluded})]"), " "), 1.0 + 0.2 * len(tags)


def _separated(sample: SamplePage, node: int, text: str) -> Iterator[Priced]:
    """The node's items, with a separator of the example's own between them."""
    items = [child for child in sample.children(node) if sample.names[child] and sample.text_of(child)]
    pattern = r"(\W+?)".join(re.escape(sample.text_of(each)) for each in items[:2])
    if len(items) > 1 and (found := re.match(pattern, text)):
        yield _joined(css(f":scope > {tag_of(sample, items[0])}"), found[1]), 0.8


def _respellings(shown: str, text: str) -> Iterator[Priced]:
    for function, cased in (("", shown), ("lower", shown.lower()), ("upper", shown.upper())):
        edits = SequenceMatcher(None, cased, text, autojunk=False).get_opcodes()
        pairs = dict.fromkeys((cased[a:b], text[c:d]) for kind, a, b, c, d in edits if kind != "equal")
        changes = [(old, new) for old, new in pairs if without_spaces(old) != without_spaces(new)]
        if len(changes) <= _MOST_REPLACEMENTS and all(
            old and not letters_and_digits(old + new) for old, new in changes
        ):
            value: elog.Expression = elog.Call(function, (elog.Source(),)) if function else elog.Source()
            for old, new in sorted(changes, key=lambda change: bool(change[1])):  # 1.299,50 loses its point first
                value = elog.Call("replace", (value, elog.Text(old), elog.Text(new)))
            yield value, 0.6 + 0.4 * len(changes)
            return


def compositions(parent: ParentInstance, place: Location, text: str, name: str) -> Iterator[Proposal]:
    """For a place that is not a whole node, or that does not have the text as it is written."""
    sample, shown = parent.sample, parent.sample.text[place.start : place.end]
    if place.attribute is not None or not sample.names[place.node]:
        return
    children = [child for child in sample.children(place.node) if sample.text_of(child)]
    inside = [child for child in children if place.start <= sample.start[child] and sample.end[child] <= place.end]
    key = without_spaces(text)
    taken = [each for each in inside if without_spaces(sample.text_of(each)) in key]
    values: list[Priced] = []
    if letters_and_digits(shown) == letters_and_digits(text) and without_spaces(shown) != key:
        values += [*_separated(sample, place.node, text), *_respellings(shown, text)]
    elif taken and (sample.start[inside[0]], sample.end[inside[-1]]) == place[:2]:
        values += _joins(sample, taken, sorted({*children} - {*taken}))
        yield from runs(parent, inside[0], sample.last[inside[-1]], name) if taken == inside else ()
    for (path, cost), (value, extra) in product(holder_paths(parent, place.node, name)[:4], values):
        holder = Proposal((), cost) if path == ITSELF else selecting(path, cost)
        yield holder.then(elog.SubValue(value), extra)
