"""Decides which mention of each value belongs to which example record."""

from collections.abc import Sequence
from math import log1p
from typing import NamedTuple

from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.sample_pages import Location, SamplePage
from fastwrap.induction.wanted_values import Wanted

_MOST_ANCHORS = 60
_NEAREST = 8
_BEAM = 3


class Window(NamedTuple):
    """One record's values, each at one place, in the order of the example."""

    places: tuple[Location, ...]
    cost: float

    @property
    def opening(self) -> tuple[int, int]:
        return min((place.start, place.node) for place in self.places)

    @property
    def closing(self) -> tuple[int, int]:
        return max((place.end, place.node) for place in self.places)


def _nearest(places: Sequence[Location], anchor: Location) -> list[Location]:
    return sorted(places, key=lambda location: abs(location.node - anchor.node))[:_NEAREST]


def _place_cost(place: Location) -> float:
    return 0.7 * (not place.is_whole) + 0.3 * (place.attribute is not None)


def _windows(parent: ParentInstance, values: Sequence[Wanted]) -> list[Window]:
    """Around each mention of the rarest value, the nearest mentions of the others."""
    mentions = [*filter(None, (wanted.places(*parent) for wanted in values))]
    rarest_first = sorted(range(len(mentions)), key=lambda at: len(mentions[at]))
    windows = []
    for anchor in mentions[rarest_first[0]][:_MOST_ANCHORS] if mentions else ():
        beam = [Window((anchor,), _place_cost(anchor))]
        for at in rarest_first[1:]:
            near = _nearest(mentions[at], anchor)
            wider = (
                Window((*places, location), cost + _place_cost(location) + _remoteness(parent.sample, location, places))
                for places, cost in beam
                for location in near
            )
            beam = sorted(wider, key=lambda window: window.cost)[:_BEAM]
        in_order = [rarest_first.index(index) for index in range(len(mentions))]
        windows += [Window(tuple(places[at] for at in in_order), cost) for places, cost in beam]
    return windows


def _remoteness(sample: SamplePage, place: Location, chosen: Sequence[Location]) -> float:
    overlaps = any(place.start < other.end and other.start < place.end for other in chosen)
    top = sample.common_ancestor(place.node, chosen[0].node)
    gap = min(max(place.start - other.end, other.start - place.end, 0) for other in chosen)
    edges = sorted((place.start, chosen[0].start))
    return (
        3.0 * overlaps
        + 0.5 * (sample.text.find("\n", *edges) >= 0)
        + 0.5 * log1p(gap)
        + 0.5 * log1p(sample.last[top] - top)
    )


def _unlikeness(sample: SamplePage, first: Window, second: Window) -> float:
    paths = [{sample.path_of(place.node) for place in window.places} for window in (first, second)]
    orders = [sorted(range(len(window.places)), key=window.places.__getitem__) for window in (first, second)]
    is_reordered = len(orders[0]) == len(orders[1]) and orders[0] != orders[1]
    strange_paths = min(len(paths[0] - paths[1]), len(paths[1] - paths[0]))
    return 2.0 * strange_paths + 3.0 * is_reordered + log1p(second.opening[0] - first.closing[0])


def align(parent: ParentInstance, records: Sequence[Sequence[Wanted]]) -> list[Window | None]:
    """Records follow each other, lie close together, and look alike. None stands for one that is not on the page."""
    chains: list[tuple[float, list[Window | None], Window | None]] = [(0.0, [], None)]
    for values in records:
        extended = []
        for window in _windows(parent, values):
            options = [
                (
                    cost
                    + window.cost
                    + (_unlikeness(parent.sample, last, window) if last else 1e-6 * window.opening[0]),
                    chain,
                )
                for cost, chain, last in chains
                if last is None or last.closing <= window.opening
            ]
            if options:
                cost, chain = min(options, key=lambda option: option[0])
                extended.append((cost, [*chain, window], window))
        chains = [*extended] or [(cost, [*chain, None], last) for cost, chain, last in chains]
    return min(chains, key=lambda chain: chain[0])[1]
