"""Decides where on a page each example record stands.

A value such as `$5` may occur many times. A window chooses one occurrence for each value of a record. The best windows
have their values close together, follow each other on the page, and look alike.
"""

from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

from fastwrap.base.scorer import LARGE, MEDIUM, SMALL, ZERO, Score, Scorer
from fastwrap.induction.locations import locations_of
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.text_index import Location
from fastwrap.induction.wanted_values import Wanted

window_cost = Scorer(
    "window_cost",
    {
        # Of each value in a window.
        "is_part_of_node": SMALL,
        "is_attribute": SMALL,
        "overlaps_another_value": LARGE,
        "is_on_another_line": SMALL,
        "log_gap_to_nearest_value": SMALL,
        "log_nodes_around_values": SMALL,
        # Of a window, beside that of the record before it.
        "paths_that_differ": MEDIUM,
        "order_differs": LARGE,
        "log_distance_to_previous_record": MEDIUM,
    },
    is_cost=True,
)

_MOST_ANCHORS = 60
_NEAREST = 8  # occurrences of a value that are tried around an anchor
_BEAM = 3


class Window(NamedTuple):
    locations: tuple[Location, ...]  # in the order of the example's values
    cost: Score

    @property
    def opening(self) -> tuple[int, int]:
        """The offset and the node at which the window starts. The node orders attributes, which have no text."""
        return min((location.start, location.node) for location in self.locations)

    @property
    def closing(self) -> tuple[int, int]:
        return max((location.end, location.node) for location in self.locations)


def _location_cost(sample: SamplePage, location: Location, chosen: Sequence[Location]) -> Score:
    """Return the cost of adding a location to those that a window has. The first of those is its anchor."""
    cost = window_cost(is_part_of_node=not location.is_whole, is_attribute=location.attribute is not None)
    if not chosen:
        return cost
    anchor = chosen[0]
    top = sample.common_ancestor(location.node, anchor.node)
    gap = min(max(location.start - other.end, other.start - location.end, 0) for other in chosen)
    return cost + window_cost(
        overlaps_another_value=any(location.start < other.end and other.start < location.end for other in chosen),
        is_on_another_line=sample.text.find("\n", *sorted((location.start, anchor.start))) >= 0,
        log_gap_to_nearest_value=log1p(gap),
        log_nodes_around_values=log1p(sample.last[top] - top),
    )


def windows_for(parent: ParentInstance, values: Sequence[Wanted]) -> list[Window]:
    """Return the best few windows around each occurrence of the rarest value, which is their anchor."""
    sample = parent.sample
    occurrences = list(filter(None, (locations_of(parent, wanted) for wanted in values)))
    if not occurrences:
        return []
    rarest_first = sorted(range(len(occurrences)), key=lambda value: len(occurrences[value]))
    example_order = [rarest_first.index(value) for value in range(len(occurrences))]
    windows = []
    for anchor in occurrences[rarest_first[0]][:_MOST_ANCHORS]:
        beam = [Window((anchor,), _location_cost(sample, anchor, ()))]
        for value in rarest_first[1:]:
            nearest = sorted(occurrences[value], key=lambda location: abs(location.node - anchor.node))[:_NEAREST]
            wider = (
                Window((*chosen, location), cost + _location_cost(sample, location, chosen))
                for chosen, cost in beam
                for location in nearest
            )
            beam = sorted(wider, key=lambda window: window.cost.total)[:_BEAM]
        windows += [Window(tuple(chosen[index] for index in example_order), cost) for chosen, cost in beam]
    return windows


def succession_cost(sample: SamplePage, previous: Window, window: Window) -> Score:
    """Return the cost of taking two windows for records that follow each other."""

    def paths(record: Window) -> set[tuple[str, ...]]:
        return {sample.path_of(location.node) for location in record.locations}

    def page_order(record: Window) -> list[int]:
        return sorted(range(len(record.locations)), key=lambda value: record.locations[value][:3])

    paths_before, paths_now = paths(previous), paths(window)
    has_same_values = len(previous.locations) == len(window.locations)
    # From start to start: a gap from the end would favour windows that reach into the next record.
    (start, _), (previous_start, _) = window.opening, previous.opening
    return window_cost(
        paths_that_differ=min(len(paths_before - paths_now), len(paths_now - paths_before)),
        order_differs=has_same_values and page_order(previous) != page_order(window),
        log_distance_to_previous_record=log1p(start - previous_start),
    )


class _Alignment(NamedTuple):
    """The windows of the first few records."""

    cost: float
    windows: list[Window | None]
    last: Window | None  # that is not None

    def extended(self, sample: SamplePage, window: Window) -> "_Alignment":
        succession = succession_cost(sample, self.last, window) if self.last else ZERO
        return _Alignment(self.cost + window.cost.total + succession.total, [*self.windows, window], window)

    def rank(self) -> tuple[float, tuple[int, int]]:
        """Of two that cost the same, the earlier on the page is better."""
        return round(self.cost, 6), self.last.opening if self.last else (0, 0)


def align(parent: ParentInstance, records: Sequence[Sequence[Wanted]]) -> list[Window | None]:
    """Return a window for each record, or None for a record that is not on the page."""
    alignments = [_Alignment(0.0, [], None)]  # the best for each window that the last record may have
    for values in records:
        longer = []
        for window in windows_for(parent, values):
            before = (earlier for earlier in alignments if not earlier.last or earlier.last.closing <= window.opening)
            if options := [earlier.extended(parent.sample, window) for earlier in before]:
                longer.append(min(options, key=_Alignment.rank))
        alignments = longer or [earlier._replace(windows=[*earlier.windows, None]) for earlier in alignments]
    return min(alignments, key=_Alignment.rank).windows
