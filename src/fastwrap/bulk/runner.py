"""One run, from its arguments to its report."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Event, Fault, Selection
from fastwrap.bulk.coordinator import Coordinator, Listener
from fastwrap.bulk.destinations import Destination, choose_target, open_destination
from fastwrap.bulk.extractor import Extractor, Student, WrapperExtractor
from fastwrap.bulk.job import Outcome, Setup, take_event
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import Shard, plan_shards
from fastwrap.bulk.workers import LocalWorkers, Workers, usable_cores
from fastwrap.infer.survey import Survey
from fastwrap.sinks.encoders import RowBatch
from fastwrap.sources.fetching import with_web_pages
from fastwrap.sources.inputs import Input, list_inputs

if TYPE_CHECKING:
    from fastwrap.bulk.crawling import CrawlBatch

Location = str | os.PathLike[str]
Inputs = Location | Iterable[Location]

_FOLDER_SHARD_BYTES = 16 << 20
_FILE_SHARD_BYTES = 4 << 20
_SLOW_SHARD_BYTES = 1 << 20  # so that a small job by a domain model still uses every core
_CRAWL_FLUSH_SECONDS = 0.2


def find_inputs(inputs: Inputs, selection: Selection, output_folder: str | None = None) -> list[Input | Fault]:
    listed = list_inputs([inputs] if isinstance(inputs, str | os.PathLike) else inputs, output_folder)
    if not any(isinstance(each, Input) for each in listed) and (listed or not selection.starts):
        raise FastwrapError("\n".join(map(str, listed[:20])) or "no input was given")
    return listed


def crawl_of(extractor: Extractor, listed: list[Input | Fault], selection: Selection) -> "CrawlBatch | None":
    if not isinstance(extractor, WrapperExtractor) or not (
        extractor.wrapper.compiled.follows_links or selection.starts
    ):
        return None
    from fastwrap.bulk.crawling import CrawlBatch

    return CrawlBatch(extractor, listed, selection)


class Run:
    """Making one checks all that can be checked before anything is written."""

    def __init__(
        self,
        extractor: Extractor,
        inputs: Inputs,
        output: Location | None,
        selection: Selection,
        format_name: str | None = None,
    ):
        self._started = time.perf_counter()
        target = self._target = choose_target(output, format_name)
        self._setup = Setup(extractor, selection, target.format, target.is_folder)
        self.inputs = find_inputs(
            inputs, selection, os.fspath(target.path) if target.path and target.is_folder else None
        )
        self._crawl = crawl_of(extractor, self.inputs, selection)
        if self._crawl and target.is_folder:
            raise FastwrapError("a crawl cannot be resumed, so it is written to a single file and not to a folder")
        batch: RowBatch = self._crawl or extractor.batch(for_arrow=target.format.base in ("parquet", "csv"))
        self.report = Report()
        self.report.add_fields(batch.tally())
        # For an extractor that studies sites first: told how many are done, and then given what it has learned.
        self.on_study: Callable[[int], object] = lambda _: None
        self.on_studied: Callable[[dict[str, Any]], object] = lambda _: None

    def _walk(self, crawl: "CrawlBatch", destination: Destination, listener: Listener) -> None:
        encoder = self._setup.format.encoder(crawl, self._setup.extractor.schema())
        report, flushed = Report(), time.monotonic()

        def flush() -> None:
            destination.write(0, Shard((), 0), Outcome([self._setup.format.pack(encoder.take())], report))
            self.report.add(report)
            listener(0, report, False)

        for event in crawl.events():
            take_event(event, encoder, report)
            if time.monotonic() - flushed > _CRAWL_FLUSH_SECONDS:
                flush()
                report, flushed = Report(), time.monotonic()
        report.add_fields(crawl.tally())
        flush()
        if notice := self.report.why_empty():
            report = Report(notices=[notice])
            flush()
        destination.finish()

    def _workers(self, jobs: int | None, scheduler: str | None, listener: Listener) -> Workers:
        if not scheduler:
            return LocalWorkers(self._setup, jobs or usable_cores())
        from fastwrap.bulk.cluster import DaskWorkers

        return DaskWorkers(self._setup, scheduler, jobs, lambda notice: listener(0, Report(notices=[notice]), False))

    @cached_property
    def _survey(self) -> Survey:
        return Survey(with_web_pages(self.inputs, self._setup.selection), self._setup.selection)

    def peek(self) -> Iterator[Event]:
        """The first events of the inputs. The run will still have them, even from a stream."""
        return self._survey.events()

    def _after_survey(self, start_workers: Callable[[], Workers]) -> Iterable[Input | Event]:
        if isinstance(extractor := self._setup.extractor, Student):
            sites = self._survey.study(extractor, start_workers(), self.on_study)
            self.on_studied(sites)
            self._setup = self._setup._replace(extractor=extractor.knowing(sites))
        return self._survey.sources()

    def execute(
        self,
        listener: Listener = lambda *_: None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        overwrite: bool = False,
        shard_bytes: int | None = None,
    ) -> Report:
        if (jobs is not None and jobs < 1) or (shard_bytes is not None and shard_bytes < 1):
            raise FastwrapError("the number of workers and the size of a shard must be at least 1")
        if self._crawl and scheduler:
            raise FastwrapError("a crawl runs in one process, and not on a cluster")
        selection = self._setup.selection
        is_slow = not isinstance(self._setup.extractor, WrapperExtractor)
        file_shard_bytes = _SLOW_SHARD_BYTES if is_slow else _FILE_SHARD_BYTES
        shard_bytes = shard_bytes or (_FOLDER_SHARD_BYTES if self._target.is_folder else file_shard_bytes)
        with open_destination(self._target, self._setup, self.inputs, shard_bytes, overwrite) as destination:
            if self._crawl:
                self._walk(self._crawl, destination, listener)
            else:
                start_workers = partial(self._workers, jobs, scheduler, listener)
                sources = self._after_survey(start_workers)
                coordinator = Coordinator(start_workers(), destination, listener, self.report)
                coordinator.run(plan_shards(sources, selection, shard_bytes))
        self.report.seconds = round(time.perf_counter() - self._started, 3)
        return self.report
