"""Keeps the workers busy, and hands on their shards in order."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import starmap
from typing import Any, NamedTuple, TypeVar

from fastwrap.base.threads import Threads, fulfil, result_of
from fastwrap.bulk import accounting
from fastwrap.bulk.job import Item, Job, Outcome
from fastwrap.bulk.lanes import Lane, LaneStep, in_lanes
from fastwrap.bulk.recovery import WorkerDiedError, run_with_recovery
from fastwrap.bulk.shards import Shard
from fastwrap.bulk.workers import Workers
from fastwrap.extractors.protocol import Task
from fastwrap.sinks.staging import Placement
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.reader import Part
from fastwrap.sources.table_rows import Pointer

Label = TypeVar("Label")


class Done(NamedTuple):
    shard: Shard
    outcome: Outcome
    is_earlier: bool  # an earlier run did it


@contextmanager
def threads_for(workers: Workers) -> Iterator[Threads]:
    """One to wait for each job under way. The workers end with them."""
    threads = Threads(workers.slots)
    try:
        yield threads
    finally:
        threads.close()
        workers.close()


def in_order(started: Iterable[tuple[Label, Future[Any]]], slots: int) -> Iterator[tuple[Label, Future[Any]]]:
    """Enough lie ready to cover a slow job, and few enough to bound the memory."""
    under_way: deque[tuple[Label, Future[Any]]] = deque()
    for each in started:
        under_way.append(each)
        while under_way and (len(under_way) > 2 * slots + 4 or under_way[0][1].done()):
            yield under_way.popleft()
    while under_way:
        yield under_way.popleft()


class Keeper:
    """Where outcomes go as soon as they are there. This one keeps none."""

    def earlier(self, number: int, shard: Shard) -> Outcome | None:  # noqa: ARG002
        """What an earlier run did of this shard, if that can stand. It is asked in the order of the shards."""
        return None

    def save(self, number: int, shard: Shard, outcome: Outcome) -> Outcome:  # noqa: ARG002
        """Called from many threads, in any order, and again if a shard is done again. Returns what is left to write."""
        return outcome

    def take_placement(self) -> Placement | None:
        """Return what a worker has yet to write of the outcomes that have been handed on."""
        return None


def _locations_read_for(item: Item) -> Iterable[str]:
    if isinstance(item, Part):
        is_at_hand = len(item.input.opening) == item.input.size
        return () if is_at_hand else (item.input.location,)
    if isinstance(item, Task):
        return item.locations
    return (item.location,) if isinstance(item, Pointer) else ()


class _Coordinator:
    def __init__(self, workers: Workers, budget: ConnectionBudget, keeper: Keeper, savers: Threads):
        self._workers, self._budget, self._keeper, self._savers = workers, budget, keeper, savers

    def _connections_for(self, items: Sequence[Item]) -> AbstractContextManager[int]:
        """A file is read on one connection, and the records of an index on many."""
        locations = (location for item in items for location in _locations_read_for(item))
        return self._budget.reserved(locations, wants_many=any(isinstance(item, Pointer) for item in items))

    def do_again(self, items: tuple[Item, ...]) -> Outcome:
        with self._connections_for(items) as connections:
            return run_with_recovery(self._workers.attempt, Job(items, connections))

    def place(self, placement: Placement) -> None:
        try:
            self._workers.attempt(placement)
        except WorkerDiedError:
            placement.carry_out()

    def _save(self, lane: Lane, step: LaneStep, outcome: Outcome) -> Outcome:
        return lane.put_aside(self._keeper.save(step.number, step.shard, outcome))

    def drive(self, lane: Lane) -> None:
        """The worker goes on with the next shard while this one is saved."""
        saving = None
        with self._connections_for(lane.steps[0].shard.items) as connections:
            for index, step in enumerate(lane.steps):
                try:
                    outcome = run_with_recovery(self._workers.attempt, Job(lane.items_of(step), connections))
                    if saving:
                        saving.result()
                    saving = self._savers.submit(fulfil, step.outcome, self._save, lane, step, outcome)
                except BaseException as error:
                    for undone in lane.steps[index:]:
                        undone.outcome.set_exception(error)
                    return


def work_through(
    shards: Iterable[Shard], workers: Workers, budget: ConnectionBudget, lane_bytes: int, keeper: Keeper | None = None
) -> Generator[Done, None, None]:
    keeper = keeper or Keeper()
    savers = Threads(workers.slots)
    coordinator = _Coordinator(workers, budget, keeper, savers)

    def step_for(number: int, shard: Shard) -> LaneStep:
        outcome = Future[Outcome]()
        if kept := keeper.earlier(number, shard):
            outcome.set_result(kept)
        return LaneStep(number, shard, outcome, kept is not None)

    def start(lane: Lane) -> tuple[Lane, Future[Outcome]]:
        if not lane.steps[0].is_earlier:
            threads.submit(coordinator.drive, lane)
        return lane, lane.steps[-1].outcome

    def all_done() -> Iterator[Done]:
        next_offset = None
        for lane, _ in in_order(map(start, in_lanes(starmap(step_for, enumerate(shards)), lane_bytes)), workers.slots):
            for number, shard, work, is_earlier in lane.steps:
                outcome, stretch = result_of(work), shard.stretch
                # A worker guesses where its stretch of an archive begins, and a page can hold what looks like a record.
                # Only the stretch before it knows for sure.
                if (
                    stretch
                    and not stretch.is_exact
                    and not accounting.is_blocked(outcome.report)
                    and next_offset not in (None, outcome.first_offset)
                ):
                    exact = (stretch._replace(start=next_offset or 0, is_exact=True),)
                    outcome = result_of(threads.submit(coordinator.do_again, exact))
                    outcome, is_earlier = keeper.save(number, shard, outcome), False
                next_offset = outcome.next_offset
                yield Done(shard, outcome, is_earlier)
                if accounting.is_blocked(outcome.report):
                    return

    with ExitStack() as stack:
        stack.callback(savers.join)  # nothing may be written once the run has ended
        threads = stack.enter_context(threads_for(workers))
        placing: deque[Future[None]] = deque()
        for done in all_done():
            yield done
            if placement := keeper.take_placement():
                placing.append(threads.submit(coordinator.place, placement))
            while placing and placing[0].done():
                placing.popleft().result()
        for future in placing:
            result_of(future)
