"""Compares the matches of a rule for records with the example records.

The examples are the first records of their list, so a match before or between them is a stray. Beyond the examples,
a rule is better the more of its matches are built like them.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.base.scorer import Score
from fastwrap.induction.alignment import Window
from fastwrap.induction.costs import rule_cost
from fastwrap.induction.evaluator import Evaluator, Results
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.sample_pages import Match, SamplePage
from fastwrap.induction.text_index import Location
from fastwrap.induction.wanted_values import Wanted

_MOST_COMPARED = 300  # matches
_NODES_FOR_PATHS, _NODES_FOR_CLASSES = 81, 400  # the first of a record
_LEAST_SHARED_PATHS = 0.75  # of those that all examples have, for a match to be built like them
# What one match adds to the number of good records. A wrong record does more harm than a right one does good.
_FOR_LIKE_RECORD, _FOR_INCOMPLETE_RECORD, _FOR_UNLIKE_RECORD = 1.0, 0.5, -2.0
_STRAYS_PER_UNWANTED = 5
_FIRST_STRAYS, _MOST_COUNTED_STRAYS = 2, 20
_MOST_COUNTED_LOSS = 1.5

Path = tuple[str, ...]  # the tag names from a node up to the root


class RecordExpectation(NamedTuple):
    """What the examples say of the records in one parent instance."""

    parent: int  # its index in the evaluator's `parents`
    windows: tuple[Window, ...]  # of the first few records; none at all means that there are no records
    unwanted: tuple[Wanted, ...] = ()


class RecordFit(NamedTuple):
    proposal: Proposal
    results: Results
    positions: list[list[int | None]]  # for each expectation and window, the position of the match that holds it
    cost: Score
    is_clean: bool  # it has no stray and misses no example
    good_records: float

    @property
    def missed(self) -> list[tuple[int, int]]:
        """The index of the expectation and of the window, for each example that no match holds."""
        return [
            (expectation, window)
            for expectation, positions in enumerate(self.positions)
            for window, position in enumerate(positions)
            if position is None
        ]


def _holds_location(sample: SamplePage, match: Match, location: Location) -> bool:
    start, end = match.start or 0, match.end or 0
    if match.kind == SpanKind.TEXT and location.attribute is None:
        return start <= location.start and location.end <= end
    spans_siblings = match.kind == SpanKind.RUN and location.node == sample.parent[match.first]
    if not sample.holds(match, location.node) and not spans_siblings:
        return False
    return location.attribute is not None or start <= location.start < end


def holds_window(sample: SamplePage, match: Match, window: Window) -> bool:
    return all(_holds_location(sample, match, location) for location in window.locations)


def _mentions(match: Match, unwanted: Wanted) -> bool:
    if unwanted.span:
        return (match.start or 0) <= unwanted.span.start < (match.end or 0)
    return unwanted.key in without_spaces(match.text)


def _nodes_of(sample: SamplePage, match: Match) -> range:
    if match.kind == SpanKind.TEXT:
        return range(sample.leaf_at(match.start or 0), sample.leaf_at((match.end or 1) - 1) + 1)
    return range(match.first, match.last + 1)


def _paths_in(sample: SamplePage, match: Match) -> frozenset[Path]:
    paths: dict[int, Path] = {}
    for node in _nodes_of(sample, match)[:_NODES_FOR_PATHS]:
        above = paths.get(sample.parent[node])
        paths[node] = (sample.names[node], *above) if above else sample.path_of(node)
    return frozenset(paths.values())


def _classes_in(sample: SamplePage, match: Match) -> frozenset[Hashable]:
    nodes = _nodes_of(sample, match)[:_NODES_FOR_CLASSES]
    return frozenset((sample.names[node], sample.meaningful_class(node)) for node in nodes)


def _path_of_first_text(sample: SamplePage, match: Match) -> Path:
    return sample.path_of(sample.leaf_at(match.start or 0)) if match.text else ()


def _classes_of_values(sample: SamplePage, window: Window) -> frozenset[Hashable] | None:
    """Return the tag and class near each value. Return None unless every value has one, and they are several."""
    classes = set()
    for location in window.locations:
        element = next(filter(sample.meaningful_class, sample.elements_around(location.node, 3)), None)
        if element is None:
            return None
        classes.add((sample.names[element], sample.meaningful_class(element)))
    return frozenset(classes) if len(classes) > 1 else None


def _positions(sample: SamplePage, windows: Sequence[Window], matches: Sequence[Match]) -> list[int | None]:
    """Give each window in turn the smallest later match that holds it."""
    positions, first_free = list[int | None](), 0
    for window in windows:
        holders = (index for index in range(first_free, len(matches)) if holds_window(sample, matches[index], window))
        positions.append(position := min(holders, key=lambda index: len(matches[index].text), default=None))
        if position is not None:
            first_free = position + 1
    return positions


class RecordJudge:
    def __init__(self, evaluator: Evaluator, expectations: Sequence[RecordExpectation]):
        self._expectations = expectations
        self._samples = [parent.sample for parent in evaluator.parents]
        self._paths_in, self._classes_in = cache(_paths_in), cache(_classes_in)
        windows = ((self._samples[parent], window) for parent, windows, _ in expectations for window in windows)
        self._value_classes = set(filter(None, (_classes_of_values(sample, window) for sample, window in windows)))

    def _count_good_records(self, results: Results, examples: Sequence[tuple[SamplePage, Match]]) -> float:
        example_paths = [self._paths_in(sample, match) for sample, match in examples]
        shared_paths = frozenset.intersection(*example_paths) or example_paths[-1]
        first_text_paths = {_path_of_first_text(sample, match) for sample, match in examples}

        def worth(sample: SamplePage, match: Match) -> float:
            paths = self._paths_in(sample, match)
            if len(shared_paths & paths) >= _LEAST_SHARED_PATHS * len(shared_paths):
                return _FOR_LIKE_RECORD
            if any(classes <= self._classes_in(sample, match) for classes in self._value_classes):
                return _FOR_LIKE_RECORD
            # It may be a record that lacks fields. Among rows and lines, it is more often a heading or a divider.
            is_row = match.kind == SpanKind.TEXT or sample.names[match.first] == "tr"
            if paths <= shared_paths and not is_row and _path_of_first_text(sample, match) in first_text_paths:
                return _FOR_INCOMPLETE_RECORD
            return _FOR_UNLIKE_RECORD

        found = [(sample, match) for sample, matches in zip(self._samples, results, strict=True) for match in matches]
        stride = len(found) // _MOST_COMPARED + 1
        count = stride * sum(worth(sample, match) for sample, match in found[::stride])
        for matches in results:  # an element around a record would give its values again
            nested = sum(
                outer.kind == SpanKind.NODE and inner.first <= outer.last for outer, inner in pairwise(matches)
            )
            count += _FOR_UNLIKE_RECORD * nested
        return count

    def fit(self, proposal: Proposal, results: Results) -> RecordFit | None:
        """Return None if the rule gives none of the examples, or gives two of them as one match."""
        all_positions, examples, strays, missed = [], [], 0, 0
        for parent, windows, unwanted in self._expectations:
            sample, matches = self._samples[parent], results[parent]
            positions = _positions(sample, windows, matches)
            placed = [position for position in positions if position is not None]
            lost = [window for window, position in zip(windows, positions, strict=True) if position is None]
            if any(holds_window(sample, matches[position], window) for window in lost for position in placed):
                return None
            strays += max(placed[-1] + 1 - len(windows), 0) if placed else len(matches)
            for position, match in enumerate(matches if unwanted else ()):
                if position not in placed and any(_mentions(match, value) for value in unwanted):
                    strays += _STRAYS_PER_UNWANTED
            missed += len(lost)
            all_positions.append(positions)
            examples += [(sample, matches[position]) for position in placed]
        if not examples:
            return None
        cost = proposal.cost + rule_cost(
            first_strays=min(strays, _FIRST_STRAYS), strays=min(strays, _MOST_COUNTED_STRAYS), missed_examples=missed
        )
        cost += rule_cost(share_of_examples_missed=missed / (missed + len(examples)))
        good_records = self._count_good_records(results, examples)
        return RecordFit(proposal, results, all_positions, cost, not strays and not missed, good_records)


def ranked(fits: Sequence[RecordFit]) -> list[tuple[RecordFit, Score]]:
    """Return the fits, the cheapest first, each with a cost that includes having fewer good records than another."""
    clean = [fit for fit in fits if fit.is_clean] or fits
    most = max([1.0, *(fit.good_records for fit in clean)])

    def full_cost(fit: RecordFit) -> Score:
        loss = min(max(0.0, most - fit.good_records) / most, _MOST_COUNTED_LOSS)
        return fit.cost + rule_cost(has_fewer_good_records=loss > 0, share_of_good_records_lost=loss)

    return [(fit, full_cost(fit)) for fit in sorted(fits, key=lambda fit: full_cost(fit).total)]
