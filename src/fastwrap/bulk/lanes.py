"""Shards that one worker does in a row, so that it reads their part of a remote file in one request."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from fastwrap.base.events import Fault
from fastwrap.bulk.job import Item, Outcome
from fastwrap.bulk.shards import Shard
from fastwrap.bulk.spool import Spool
from fastwrap.sources.inputs import Input
from fastwrap.sources.listing import total_bytes
from fastwrap.sources.locations import is_http

_LONGEST_LANE = 2 << 30  # its rows wait for those of the lanes before it
_SHARDS_WORTH_A_REQUEST = 8


class LaneStep(NamedTuple):
    number: int
    shard: Shard
    outcome: Future[Outcome]
    is_earlier: bool  # an earlier run did it


def _lane_of(step: LaneStep, lane_bytes: int) -> tuple[str, int] | None:
    """A file is one lane, unless it is more than a worker's share of the run."""
    stretch = step.shard.stretch
    if step.is_earlier or not stretch or not is_http(stretch.input.location):
        return None
    size, stop = stretch.input.size or 1, stretch.stop or 0
    count = max(round(size / lane_bytes), math.ceil(size / _LONGEST_LANE))
    return stretch.input.location, (stretch.start + min(stop, size)) // 2 * count // size


class Lane:
    def __init__(self, steps: list[LaneStep]):
        self.steps = steps
        self._waiting = Spool() if len(steps) > 1 else None

    def items_of(self, step: LaneStep) -> tuple[Item, ...]:
        stretch, last = step.shard.stretch, self.steps[-1].shard.stretch
        return (stretch._replace(followed_to=last.stop or 0),) if stretch and last else step.shard.items

    def put_aside(self, outcome: Outcome) -> Outcome:
        """Move its rows to the lane's one spool, since many shards may wait for the lanes before theirs."""
        return outcome if self._waiting is None else outcome._replace(chunks=self._waiting.extend(outcome.chunks))


def lane_bytes_for(inputs: Sequence[Input | Fault], slots: int, least_shard_bytes: int) -> int:
    return max(total_bytes(inputs) // slots, _SHARDS_WORTH_A_REQUEST * least_shard_bytes)


def in_lanes(steps: Iterable[LaneStep], lane_bytes: int) -> Iterator[Lane]:
    lane: list[LaneStep] = []
    for step in steps:
        key, stretch = _lane_of(step, lane_bytes), step.shard.stretch
        if lane and key != _lane_of(lane[0], lane_bytes):
            yield Lane(lane)
            lane = []
        lane.append(step)
        if not (key and stretch) or (stretch.stop or 0) >= (stretch.input.size or 0):
            yield Lane(lane)
            lane = []
    if lane:
        yield Lane(lane)
