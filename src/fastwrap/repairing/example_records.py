"""Puts the likeliest values of several fields together into records, which serve the learner as examples."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from fastwrap.analysis.text import has_digit
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.repairing.likeness import Verdict
from fastwrap.repairing.outputs import Scopes

_FEWEST_PER_RECORD, _MOST_PER_RECORD = 0.5, 4  # values; a field with more or fewer is of some other list

ExampleRecord = dict[str, Match | str]


def _nearest_anchor(sample: SamplePage, anchors: Sequence[int], node: int) -> int:
    """Return the index of the anchor before or after a node, whichever shares the innermost ancestor with it."""
    following = bisect_right(anchors, node)
    neighbours = [index for index in (following - 1, following) if 0 <= index < len(anchors)]
    return max(neighbours, key=lambda index: sample.common_ancestor(anchors[index], node))


def records_by_scope(
    sample: SamplePage, fields: Mapping[str, Verdict], scopes: Sequence[Match]
) -> Iterator[list[ExampleRecord]]:
    """Yield the records in each scope. Each value of the surest field anchors one, and takes the nearest others."""
    surest = max(fields, key=lambda name: fields[name].confidence)
    indexed_scopes = Scopes(scopes)
    values = {name: indexed_scopes.group(verdict.values.matches) for name, verdict in fields.items()}
    for scope in range(len(scopes)):
        anchors = [match.first for match in values[surest].get(scope, ())]
        records: list[ExampleRecord] = [{} for _ in anchors]
        for name in fields:
            matches = values[name].get(scope, [])
            if _FEWEST_PER_RECORD * len(anchors) <= len(matches) <= _MOST_PER_RECORD * len(anchors):
                for position, match in enumerate(matches):
                    index = position if len(matches) == len(anchors) else _nearest_anchor(sample, anchors, match.first)
                    records[index].setdefault(name, match.text if match.start is None else match)
        yield records


def without_heading(records: list[ExampleRecord], fields_with_figures: Sequence[str]) -> list[ExampleRecord]:
    """Drop a first record that is a table's header: unlike the second, it has only words where figures used to be."""

    def has_figures(record: ExampleRecord) -> bool:
        values = (record[name] for name in fields_with_figures if name in record)
        return all(has_digit(value.text if isinstance(value, Match) else value) for value in values)

    return records[1:] if len(records) > 2 and not has_figures(records[0]) and has_figures(records[1]) else records
