"""Keeps the workers busy and commits their shards in order."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from fastwrap.base.events import Fault
from fastwrap.bulk.destinations import Destination
from fastwrap.bulk.job import Outcome
from fastwrap.bulk.recovery import run_with_recovery
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import Shard
from fastwrap.bulk.workers import Workers
from fastwrap.sources.barren import is_worth_telling, no_page_in
from fastwrap.sources.inputs import Input

# Told of each shard as it is committed, with its bytes of input, its report, and whether an earlier run did it.
Listener = Callable[[int, Report, bool], None]


class Coordinator:
    def __init__(self, workers: Workers, destination: Destination, listener: Listener, report: Report):
        self._workers, self._destination, self._listener = workers, destination, listener
        self._threads = ThreadPoolExecutor(workers.slots)
        self._next_offset: int | None = None
        self._barren: tuple[Input, Counter[str] | None] | None = None  # what a large input has skipped, if that is all
        self.report = report

    def _submit(self, shard: Shard) -> Future[Outcome]:
        return self._threads.submit(run_with_recovery, self._workers.attempt, shard.items)

    def _tell(self, notice: Fault) -> None:
        self.report.add(told := Report(notices=[notice]))
        self._listener(0, told, False)

    def _watch(self, source: Input | None, report: Report) -> None:
        """Follow a large input through its shards, and say at its end if it had no page."""
        earlier, skipped = self._barren or (None, None)
        if source is not earlier:
            if earlier and skipped is not None and is_worth_telling(earlier, skipped):
                self._tell(no_page_in(earlier.name, skipped))
            skipped = Counter()
        is_barren = skipped is not None and not (report.pages or report.failed)
        self._barren = source and (source, (skipped or Counter()) + report.skipped if is_barren else None)

    def _commit(self, number: int, shard: Shard, work: Future[Outcome] | Outcome) -> None:
        is_earlier = isinstance(work, Outcome)
        outcome = work if isinstance(work, Outcome) else work.result()
        # A worker guesses where its stretch of an archive begins, and a page can hold what looks like a record. Only
        # the stretch before it knows for sure.
        stretch, start = shard.stretch, self._next_offset
        if stretch and not stretch.is_exact and start is not None and outcome.first_offset != start:
            exact = shard._replace(items=(stretch._replace(start=start, is_exact=True),))
            outcome, is_earlier = self._submit(exact).result(), False
        self._next_offset = outcome.next_offset
        if is_earlier:
            self.report.resumed_pages += outcome.report.pages
        else:
            self._destination.write(number, shard, outcome)
        self._watch(shard.piece_of, outcome.report)
        self.report.add(outcome.report)
        self._listener(shard.input_bytes, outcome.report, is_earlier)

    def run(self, shards: Iterable[Shard]) -> None:
        under_way: deque[tuple[int, Shard, Future[Outcome] | Outcome]] = deque()
        try:
            for number, shard in enumerate(shards):
                under_way.append((number, shard, self._destination.earlier(number, shard) or self._submit(shard)))
                # Enough lie ready to cover a slow shard, and few enough to bound the memory.
                if len(under_way) > 2 * self._workers.slots + 4:
                    self._commit(*under_way.popleft())
            while under_way:
                self._commit(*under_way.popleft())
            self._watch(None, Report())
            if notice := self.report.why_empty():
                self._tell(notice)
            self._destination.finish()
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)
            self._workers.close()
