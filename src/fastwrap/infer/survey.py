"""A look at the inputs before a run, for an extractor that learns from the first pages of each site."""

import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain
from typing import Any

from fastwrap.base.events import Capture, Event, Selection
from fastwrap.bulk.extractor import Student
from fastwrap.bulk.job import Job
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.bulk.workers import Workers
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part, PartReader

SAMPLE_PAGES = 12
MOST_SITES = 20_000

_MOST_HELD_BYTES = 256 << 20  # of sample pages, compressed; and as much again of what cannot be read twice
_PER_EVENT = 500


class Survey:
    def __init__(self, sources: Iterable[Input | Event], selection: Selection):
        self._unread, self._selection = iter(sources), selection
        self._read: list[Input | Event] = []

    def sources(self) -> Iterator[Input | Event]:
        """For the run. What the survey took from a stream comes as its events."""
        return chain(self._read, self._unread)

    def events(self) -> Iterator[Event]:
        held = 0
        while (source := next(self._unread, None)) is not None:
            if isinstance(source, Input) and source.size is not None:
                self._read.append(source)
                yield from PartReader(Part(source), self._selection)
                continue
            events = iter(PartReader(Part(source), self._selection) if isinstance(source, Input) else [source])
            rest, self._unread = self._unread, chain(events, self._unread)  # the survey may end in mid-stream
            for event in events:
                self._read.append(event)
                yield event
                held += _PER_EVENT + (len(event.body) if isinstance(event, Capture) else 0)
                if held > _MOST_HELD_BYTES:
                    return
            self._unread = rest

    def samples(self, student: Student) -> Iterator[tuple[str, tuple[Capture, ...]]]:
        """Each site's first pages. When memory is full, the site that was last seen longest ago makes do with fewer."""
        waiting: dict[str, list[Capture]] = {}
        done: set[str] = set()
        held = 0

        def release(site: str) -> Iterator[tuple[str, tuple[Capture, ...]]]:
            nonlocal held
            pages = waiting.pop(site)
            held -= sum(_PER_EVENT + len(page.body) for page in pages)
            if len(pages) >= student.least_pages and len(done) < MOST_SITES:
                done.add(site)
                yield site, tuple(page._replace(body=zlib.decompress(page.body)) for page in pages)

        for event in self.events():
            if not isinstance(event, Capture) or (site := student.site_of(event)) is None or site in done:
                continue
            waiting[site] = [*waiting.pop(site, ()), event._replace(body=zlib.compress(event.body, 1))]
            held += _PER_EVENT + len(waiting[site][-1].body)
            if len(waiting[site]) == SAMPLE_PAGES:
                yield from release(site)
            while held > _MOST_HELD_BYTES:
                yield from release(next(iter(waiting)))
        for site in list(waiting):
            yield from release(site)

    def study(self, student: Student, workers: Workers, tell: Callable[[int], object]) -> dict[str, Any]:
        """A site whose study crashes is parsed page by page, and the run then finds the page that is to blame."""
        known: dict[str, Any] = {}
        under_way: deque[tuple[str, Future[Any]]] = deque()

        def collect() -> None:
            site, work = under_way.popleft()
            with suppress(WorkerDiedError):
                [known[site]] = work.result().chunks
            tell(len(known))

        threads = ThreadPoolExecutor(workers.slots)
        try:
            for site, pages in self.samples(student):
                under_way.append((site, threads.submit(workers.attempt, Job(pages, site=site))))
                if len(under_way) > 2 * workers.slots:
                    collect()
            while under_way:
                collect()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            workers.close()
        return known
