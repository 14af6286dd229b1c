"""What a wrapper writes on a page, by parent, and values put together into records."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fastwrap._core import Instance, SpanKind
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.repairing.field_profiles import has_figure
from fastwrap.repairing.likeness import Verdict

Output = Mapping[str, list[tuple[Match, list[Match]]]]  # for a pattern, each parent with the instances that are written

_KINDS = {"node": SpanKind.NODE, "run": SpanKind.RUN, "text": SpanKind.TEXT}


def _found(sample: SamplePage, instance: Instance, above: Instance) -> Match:
    """A value that is computed stands where its source does."""
    nodes = instance.nodes or above.nodes or [0]
    first = sample.leaf_at(instance.start) if instance.kind == "text" and instance.start is not None else nodes[0]
    kind = _KINDS.get(instance.kind, SpanKind.STRING)
    return Match(kind, first, sample.last[nodes[-1]], instance.start, instance.end, instance.text)


def output_of(wrapper: Wrapper, sample: SamplePage) -> Output:
    keys, output = wrapper.compiled.shape.keys, defaultdict(list)

    def written(instance: Instance) -> Iterator[tuple[str, Instance, Match]]:
        for child in instance.children:
            yield from (
                [(child.pattern, child, _found(sample, child, instance))] if child.pattern in keys else written(child)
            )

    waiting = [(wrapper.instances(sample.page)[DOCUMENT][0], sample.whole)]
    for instance, scope in waiting:
        children = [*written(instance)]
        for key in (pattern_key for pattern_key in keys[instance.pattern] if pattern_key.holds == "instances"):
            own = [(child, found) for name, child, found in children if name == key.pattern][: 1 if key.one else None]
            output[key.pattern].append((scope, [found for _, found in own if found.text.strip()]))
            waiting += own if keys[key.pattern] else ()
    return dict(output)


def by_site(found: Sequence[Match], scopes: Sequence[Match]) -> list[list[Match]]:
    """Those inside each of the scopes, which are in order."""
    parts, firsts = [list[Match]() for _ in scopes], [scope.first for scope in scopes]
    for match in found:
        at = bisect_right(firsts, match.first) - 1
        if at >= 0 and match.first and match.first <= scopes[at].last:
            parts[at].append(match)
    return parts


def zipped(
    sample: SamplePage, fields: Mapping[str, Verdict], scopes: Sequence[Match]
) -> Iterator[list[dict[str, object]]]:
    """For each scope, a record for each value of the surest field, with the nearest value of each other."""
    surest = max(fields, key=lambda name: fields[name].confidence)
    parts = {name: by_site(verdict.values.found, scopes) for name, verdict in fields.items()}
    for index, anchors in enumerate(parts[surest]):
        records: list[dict[str, object]] = [{} for _ in anchors]
        firsts = [anchor.first for anchor in anchors]
        for name, own in parts.items() if anchors else ():
            if not len(anchors) / 2 <= len(own[index]) <= 4 * len(anchors):
                continue  # it is of something else
            for number, match in enumerate(own[index]):
                after = bisect_right(firsts, match.first)
                near = [it for it in (after - 1, after) if 0 <= it < len(anchors)]
                nearest = max(near, key=lambda it: sample.common_ancestor(firsts[it], match.first))
                records[number if len(own[index]) == len(anchors) else nearest].setdefault(
                    name, match.text if match.start is None else match
                )
        yield records


def without_heading(records: list[dict[str, object]], figures: Sequence[str]) -> list[dict[str, object]]:
    """A first row is a heading if it alone has words in a field that held `figures`."""

    def has_words(record: dict[str, object]) -> bool:
        values = (record[name] for name in figures if name in record)
        return not all(has_figure(it.text if isinstance(it, Match) else str(it)) for it in values)

    return records[1:] if len(records) > 2 and has_words(records[0]) and not has_words(records[1]) else records
