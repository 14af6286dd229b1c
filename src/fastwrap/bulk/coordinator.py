"""Keeps the workers busy, and hands on their shards in order."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from fastwrap.bulk.job import Outcome
from fastwrap.bulk.recovery import run_with_recovery
from fastwrap.bulk.shards import Shard
from fastwrap.bulk.workers import Workers

Label = TypeVar("Label")


class Done(NamedTuple):
    number: int
    shard: Shard
    outcome: Outcome
    is_earlier: bool  # an earlier run did it


@contextmanager
def threads_for(workers: Workers) -> Iterator[ThreadPoolExecutor]:
    """One to wait for each job under way. The workers end with them."""
    threads = ThreadPoolExecutor(workers.slots)
    try:
        yield threads
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()


def in_order(
    started: Iterable[tuple[Label, Future[Any] | None]], slots: int
) -> Iterator[tuple[Label, Future[Any] | None]]:
    """Enough lie ready to cover a slow job, and few enough to bound the memory."""
    under_way: deque[tuple[Label, Future[Any] | None]] = deque()
    for each in started:
        under_way.append(each)
        while under_way and (len(under_way) > 2 * slots + 4 or not (first := under_way[0][1]) or first.done()):
            yield under_way.popleft()
    while under_way:
        yield under_way.popleft()


def work_through(
    shards: Iterable[Shard], workers: Workers, earlier: Callable[[int, Shard], Outcome | None] = lambda *_: None
) -> Generator[Done, None, None]:
    next_offset = None
    with threads_for(workers) as threads:

        def start(number: int, shard: Shard) -> tuple[tuple[int, Shard, Outcome | None], Future[Outcome] | None]:
            kept = earlier(number, shard)
            return (number, shard, kept), None if kept else threads.submit(
                run_with_recovery, workers.attempt, shard.items
            )

        for (number, shard, kept), work in in_order((start(*each) for each in enumerate(shards)), workers.slots):
            outcome = work.result() if work else kept
            assert outcome
            # A worker guesses where its stretch of an archive begins, and a page can hold what looks like a record.
            # Only the stretch before it knows for sure.
            stretch = shard.stretch
            if stretch and not stretch.is_exact and next_offset is not None and outcome.first_offset != next_offset:
                exact = (stretch._replace(start=next_offset, is_exact=True),)
                outcome = threads.submit(run_with_recovery, workers.attempt, exact).result()
            next_offset = outcome.next_offset
            yield Done(number, shard, outcome, outcome is kept)
