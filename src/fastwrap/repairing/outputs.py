"""Tells what a wrapper writes on a page, and where on the page each value stands."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from fastwrap._core import Instance, SpanKind
from fastwrap.elog.program import DOCUMENT, Type
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.wanted_values import LONGEST_TYPED, typed_value

_KINDS = {"node": SpanKind.NODE, "run": SpanKind.RUN, "text": SpanKind.TEXT}


class Written(NamedTuple):
    """The values of one pattern in one parent instance, which is the page or a record."""

    scope: Match
    values: list[Match]


Output = Mapping[str, list[Written]]  # by pattern


def _as_match(sample: SamplePage, instance: Instance, source: Instance) -> Match:
    """A value that is computed has no nodes, so it is placed where its source is."""
    nodes = instance.nodes or source.nodes or [0]
    first = sample.leaf_at(instance.start) if instance.kind == "text" and instance.start is not None else nodes[0]
    kind = _KINDS.get(instance.kind, SpanKind.STRING)
    return Match(kind, first, sample.last[nodes[-1]], instance.start, instance.end, instance.text)


def _declared_types(wrapper: Wrapper) -> dict[str, Type]:
    """Return the type of each pattern that has a `@type`, with the wrapper's `@locale` where it names none."""
    program = wrapper.compiled.program
    locale = next((line.values[0] for line in program.each("locale")), "")
    types = {pattern: Type(*line.values) for line in program.each("type") for pattern in line.patterns}
    return {pattern: declared._replace(locale=declared.locale or locale) for pattern, declared in types.items()}


def _gives_a_value(sample: SamplePage, match: Match, value_type: Type | None) -> bool:
    """A text that its field's type cannot read is written as null, just as if it were missing."""
    if not value_type or len(match.text) > LONGEST_TYPED:
        return bool(match.text.strip())
    return typed_value(sample, value_type, match) is not None


def output_of(wrapper: Wrapper, sample: SamplePage) -> Output:
    keys, output = wrapper.compiled.shape.keys, defaultdict(list)
    types = _declared_types(wrapper)

    def written_children(instance: Instance) -> Iterator[tuple[Instance, Match]]:
        """Look through the auxiliary patterns, which are not written."""
        for child in instance.children:
            if child.pattern in keys:
                yield child, _as_match(sample, child, instance)
            else:
                yield from written_children(child)

    [document] = wrapper.instances(sample.page)[DOCUMENT]
    parents = [(document, sample.whole)]
    for instance, scope in parents:  # the list grows as records are met
        children = list(written_children(instance))
        for key in (key for key in keys[instance.pattern] if key.holds == "instances"):
            of_key = [(child, match) for child, match in children if child.pattern == key.pattern]
            if key.one:
                of_key = of_key[:1]
            values = [match for _, match in of_key if _gives_a_value(sample, match, types.get(key.pattern))]
            output[key.pattern].append(Written(scope, values))
            if keys[key.pattern]:
                parents += of_key
    return dict(output)


class Scopes:
    """The parts of a page that its records take up, in document order."""

    def __init__(self, scopes: Iterable[Match]):
        self._scopes = list(scopes)
        self._firsts = [scope.first for scope in self._scopes]

    def group(self, matches: Iterable[Match]) -> dict[int, list[Match]]:
        """Return the matches inside each scope that has any, by the scope's index."""
        inside: dict[int, list[Match]] = {}
        for match in matches:
            index = bisect_right(self._firsts, match.first) - 1
            if index >= 0 and match.first and match.first <= self._scopes[index].last:
                inside.setdefault(index, []).append(match)
        return dict(sorted(inside.items()))
