"""What an extractor may do with the inputs before its run."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from fastwrap._core import PageBatch
from fastwrap.base.events import Capture, Event, Fault
from fastwrap.base.threads import result_of
from fastwrap.bulk.coordinator import in_order, threads_for, work_through
from fastwrap.bulk.job import Scan
from fastwrap.bulk.lanes import lane_bytes_for
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.bulk.shards import plan_shards
from fastwrap.bulk.workers import Workers
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.fetching import with_web_pages
from fastwrap.sources.inputs import Input
from fastwrap.sources.listing import total_bytes
from fastwrap.sources.reader import Part, PartReader
from fastwrap.sources.selection import Selection

Result = TypeVar("Result")

_MOST_HELD_BYTES = 256 << 20  # of what cannot be read twice
_PER_EVENT = 500
_SCAN_SHARD_BYTES = 4 << 20
_WORTH_WORKERS = 32 << 20  # less is read in the time that they take to start


def _called(function: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    return function(*arguments)


class RunPreparation:
    """Until it is told how to `start_workers`, it does all in the caller's thread."""

    def __init__(self, inputs: Sequence[Input | Fault], selection: Selection):
        self.inputs, self.selection, self.shares_files = inputs, selection, True
        self.budget = ConnectionBudget(selection.connections)
        self.start_workers: Callable[[Callable[[Any], Any]], Workers] | None = None
        self.on_progress: Callable[[str], object] = lambda _: None
        self._unread: Iterator[Input | Event] = self._with_web_pages()
        self._read: list[Input | Event] = []

    def _with_web_pages(self) -> Iterator[Input | Event]:
        yield from with_web_pages(self.inputs, self.selection, self.budget)

    def show(self, progress: str) -> None:
        self.on_progress(progress)

    def sources(self) -> Iterator[Input | Event]:
        return chain(self._read, self._unread)

    def peek(self) -> Iterator[Event]:
        held = 0
        while (source := next(self._unread, None)) is not None:
            events = PartReader(Part(source), self.selection).events() if isinstance(source, Input) else iter([source])
            if isinstance(source, Input) and source.size is not None:
                self._read.append(source)
                yield from events
                continue
            rest, self._unread = self._unread, chain(events, self._unread)  # the look may end in mid-stream
            for event in events:
                self._read.append(event)
                yield event
                held += _PER_EVENT + (len(event.body) if isinstance(event, Capture) else 0)
                if held > _MOST_HELD_BYTES:
                    return
            self._unread = rest

    def scan(
        self, inputs: Sequence[Input | Fault], selection: Selection, digest: Callable[[PageBatch], Result]
    ) -> Iterator[Result | Fault]:
        if self.start_workers and total_bytes(inputs) > _WORTH_WORKERS:
            shards = plan_shards(inputs, selection, _SCAN_SHARD_BYTES)
            workers = self.start_workers(Scan(digest, selection).work)
            lane_bytes = lane_bytes_for(inputs, workers.slots, _SCAN_SHARD_BYTES)
            with closing(work_through(shards, workers, self.budget, lane_bytes)) as outcomes:
                for done in outcomes:
                    yield from (*done.outcome.chunks, *done.outcome.report.faults)
            return
        for source in inputs:
            if isinstance(source, Fault):
                yield source
                continue
            for pages in PartReader(Part(source), selection):
                yield digest(pages)
                yield from pages.faults

    def map(self, function: Callable[..., Result], calls: Iterable[tuple[Any, ...]]) -> Iterator[Result]:
        if not self.start_workers:
            yield from (function(*arguments) for arguments in calls)
            return
        workers = self.start_workers(partial(_called, function))
        with threads_for(workers) as threads:
            for _, work in in_order(((None, threads.submit(workers.attempt, call)) for call in calls), workers.slots):
                with suppress(WorkerDiedError):
                    yield result_of(work)
