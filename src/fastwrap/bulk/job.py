"""The work on one shard, wherever it runs."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, groupby
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from fastwrap._core import PageBatch
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Event, Fault, Skipped
from fastwrap.base.schema import WRAPPER, Schema
from fastwrap.base.user_functions import UserFunction
from fastwrap.bulk import accounting
from fastwrap.bulk.extraction import Extraction, Repeatable
from fastwrap.bulk.report import FieldReport, Report, Share
from fastwrap.bulk.spool import Spool
from fastwrap.extractors.protocol import Extractor, Task
from fastwrap.sinks.files import OutputError, writing
from fastwrap.sinks.folders import staged_file
from fastwrap.sinks.formats import Encoder, Format
from fastwrap.sinks.memory import InMemory
from fastwrap.sinks.split import SplitEncoder
from fastwrap.sinks.staging import Placement
from fastwrap.sources.empty_inputs import watched
from fastwrap.sources.locations import is_remote, without_secrets
from fastwrap.sources.pointed import with_records
from fastwrap.sources.reader import Part, PartReader, in_batches, until_blocked
from fastwrap.sources.selection import Selection
from fastwrap.sources.table_rows import Pointer

Item = Part | Event | Pointer | Task

SET_ASIDE = "the page crashed a worker, and was set aside"


class Job(NamedTuple):
    items: tuple[Item, ...]
    connections: int  # its share of the run's, to each web server
    is_whole: bool = True  # it is a whole shard, not a piece of one that has crashed
    window: range | None = None  # only these pages; an empty one takes all that is no page, and counts the pages
    sets_aside: bool = False  # report the pages of the window, and do not extract from them


class Staged(NamedTuple):
    """A shard's file that its worker has written to the run's folder, under a hidden name."""

    output: str
    name: str
    size: int


class Outcome(NamedTuple):
    chunks: Iterable[Any]  # to be read once
    report: Report
    repeatable: Repeatable
    page_count: int = 0
    first_offset: int | None = None
    next_offset: int | None = None
    staged: tuple[Staged, ...] = ()  # in place of the chunks


class _Reading:
    """A job's items as batches and tasks."""

    def __init__(self, job: Job, selection: Selection, report: Report):
        self._job, self._selection, self._report = job, selection._replace(connections=job.connections), report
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
                listed, pages = (item for item in items if not isinstance(item, Part | Task)), PageBatch()
                yield from in_batches(with_records(listed, pages, self._selection), pages)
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
        for each in until_blocked(self._all()):
            yield each if window is None or isinstance(each, Task) else self._in_window(each, window)

    def outcome(self, chunks: Iterable[Any], report: Report, repeatable: Repeatable) -> Outcome:
        offsets = (self._first.first_offset, self._first.next_offset) if self._first else (None, None)
        return Outcome(chunks, report, repeatable, self._page_count, *offsets)


class Setup(NamedTuple):
    """What all jobs of a run share."""

    extractor: Extractor
    selection: Selection
    encoding: Format | InMemory
    post: UserFunction | None = None
    skips_empty: bool = False
    shared_folder: str | None = None  # the run's folder, if the workers are to write their shards there themselves
    staging_folder: str | None = None  # for the pieces of a single output file; see sinks/staging.py

    def schema(self, branch: str = "") -> Schema:
        own = self.extractor.branches[branch] if branch else self.extractor.schema()
        return own.with_kept((WRAPPER, *self.selection.kept) if self.extractor.branches else self.selection.kept)

    @property
    def is_split(self) -> bool:
        """Whether each wrapper has an output of its own. A chunk then comes with that one's name."""
        return not self.extractor.branches_agree and not self.encoding.mixes_schemas

    def _single_encoder(self) -> Encoder:
        if isinstance(self.encoding, Format):
            return self.encoding.encoder(self.schema(), self.staging_folder)
        return self.encoding.encoder(self.schema())

    def encoder(self) -> Encoder:
        if self.is_split:
            encoder: Encoder = SplitEncoder(self.encoding, self.schema)
        else:
            encoder = self._single_encoder()
            encoder.rows.branch_for = lambda name: (self.schema(name), None)
        encoder.rows.post = self.post.function if self.post else None
        encoder.rows.skips_empty = self.skips_empty
        encoder.rows.full_size = encoder.step_bytes
        return encoder

    def by_output(self, chunks: Iterable[Any]) -> Mapping[str, Iterable[Any]]:
        """The only output has no name."""
        if not self.is_split:
            return {"": chunks}
        outputs = defaultdict[str, list[Iterator[Any]]](list)
        spool = Spool()
        for name, chunk in chunks:
            outputs[name].append(spool.extend([chunk]))
        return {name: chain.from_iterable(parts) for name, parts in outputs.items()}

    def empty_report(self) -> Report:
        report = Extraction(self.extractor, self.encoder().rows).report_so_far()
        for name, schema in self.extractor.branches.items():
            report.wrappers[name] = Share(0, 0, dict.fromkeys(schema.tallied.values(), (0, 0)))
            report.fields |= dict.fromkeys(schema.tallied.values(), FieldReport())
        return report

    def _staged(self, folder: str, output: str, chunks: Iterable[Any]) -> Staged:
        assert isinstance(self.encoding, Format)
        if not is_remote(folder):
            with writing(f"to the folder {folder}"), staged_file(folder) as file:
                size = self.encoding.write_whole(file, self.schema(output), chunks)
                return Staged(output, os.path.basename(file.name), size)
        from fastwrap.sinks.store_files import StoreFiles

        try:
            with TemporaryFile() as content:
                size = self.encoding.write_whole(content, self.schema(output), chunks)
                return Staged(output, StoreFiles(folder).stage(content), size)
        except (OSError, FastwrapError) as error:
            raise OutputError(f"a worker of the cluster cannot write to {without_secrets(folder)}: {error}") from None

    def work(self, job: Job | Placement) -> Outcome | None:
        if isinstance(job, Job):
            return self._extract(job)
        job.carry_out()
        return None

    def _extract(self, job: Job) -> Outcome:
        encoder = self.encoder()
        extraction = Extraction(self.extractor, encoder.rows)
        reading = _Reading(job, self.selection, extraction.report)
        chunks = Spool()
        for work in reading:
            for _ in extraction.take_in(work):
                if encoder.rows.size() >= encoder.step_bytes:
                    chunks.extend(encoder.pack())
        chunks.extend([*encoder.pack(), *encoder.finish()])
        outcome = reading.outcome(chunks, extraction.report_so_far(), extraction.repeatable)
        if self.shared_folder and job.is_whole:
            staged = (self._staged(self.shared_folder, *each) for each in self.by_output(outcome.chunks).items())
            return outcome._replace(chunks=[], staged=tuple(staged))
        return outcome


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
                accounting.add_event(report, fault)
        return reading.outcome(chunks, report, {})
