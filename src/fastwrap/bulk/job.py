"""The work on one shard, wherever it runs."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import IO, Any, NamedTuple

from fastwrap._core import PageBatch
from fastwrap.base.events import Event, Fault, Skipped
from fastwrap.bulk.extraction import Extraction, Repeatable
from fastwrap.bulk.post import Post
from fastwrap.bulk.report import Report
from fastwrap.extractors.protocol import Extractor, Task
from fastwrap.sinks.formats import Format, Writer
from fastwrap.sources.barren import watched
from fastwrap.sources.reader import Part, PartReader, in_batches
from fastwrap.sources.selection import Selection

Item = Part | Event | Task

SET_ASIDE = "the page crashed a worker, and was set aside"


class Job(NamedTuple):
    items: tuple[Item, ...]
    is_whole: bool = True  # it is a whole shard, not a piece of one that has crashed
    window: range | None = None  # only these pages; an empty one takes all that is no page, and counts the pages
    sets_aside: bool = False  # report the pages of the window, and do not extract from them


class Outcome(NamedTuple):
    chunks: list[Any]
    report: Report
    repeatable: Repeatable
    page_count: int = 0
    first_offset: int | None = None
    next_offset: int | None = None


class _Reading:
    """A job's items as batches and tasks."""

    def __init__(self, job: Job, selection: Selection, report: Report):
        self._job, self._selection, self._report = job, selection, report
        self._first: PartReader | None = None
        self._page_count = 0

    def _of_part(self, part: Part) -> Iterator[PageBatch]:
        reader = PartReader(part, self._selection)
        self._first = self._first or reader
        if self._job.is_whole and part.stop is None:
            return watched(reader, part.input, self._report.notices.append)
        return iter(reader)

    def _all(self) -> Iterator[PageBatch | Task]:
        for is_event, items in groupby(self._job.items, lambda item: not isinstance(item, Part | Task)):
            if is_event:
                yield from in_batches((item for item in items if not isinstance(item, Part | Task)), PageBatch())
                continue
            for item in items:
                if isinstance(item, Part):
                    yield from self._of_part(item)
                elif isinstance(item, Task):
                    yield item

    def _in_window(self, pages: PageBatch, window: range) -> PageBatch:
        chosen = PageBatch()
        for event in pages.events():
            if isinstance(event, Skipped | Fault):
                if not window:
                    chosen.add(event)
                continue
            if self._page_count in window:
                chosen.add(Fault(event.source, event.offset, SET_ASIDE) if self._job.sets_aside else event)
            self._page_count += 1
        return chosen

    def __iter__(self) -> Iterator[PageBatch | Task]:
        window = self._job.window
        for each in self._all():
            yield each if window is None or isinstance(each, Task) else self._in_window(each, window)

    def outcome(self, chunks: list[Any], repeatable: Repeatable) -> Outcome:
        offsets = (self._first.first_offset, self._first.next_offset) if self._first else (None, None)
        return Outcome(chunks, self._report, repeatable, self._page_count, *offsets)


class Setup(NamedTuple):
    """What all jobs of a run share."""

    extractor: Extractor
    selection: Selection
    format: Format
    post: Post | None = None

    def work(self, job: Job) -> Outcome:
        encoder = self.format.encoder(self.extractor.schema())
        encoder.rows.post = self.post.function if self.post else None
        extraction = Extraction(self.extractor, encoder.rows)
        reading = _Reading(job, self.selection, extraction.report)
        for each in reading:
            if encoder.rows.size() >= encoder.step_bytes:
                encoder.pack()
            extraction.take_in(each)
        encoder.pack()
        extraction.report.add_fields(extraction.fields())
        return reading.outcome(encoder.chunks, extraction.repeatable)

    def writer(self, file: IO[bytes]) -> Writer:
        return self.format.writer(file, self.extractor.schema())


class Scan(NamedTuple):
    """The same for a look at the inputs before a run. Its chunks are the digests of the batches."""

    digest: Callable[[PageBatch], Any]
    selection: Selection

    def work(self, job: Job) -> Outcome:
        report, chunks = Report(), []
        reading = _Reading(job, self.selection, report)
        for pages in reading:
            assert isinstance(pages, PageBatch)
            chunks.append(self.digest(pages))
            for fault in pages.faults:
                report.add_event(fault)
        return reading.outcome(chunks, {})
