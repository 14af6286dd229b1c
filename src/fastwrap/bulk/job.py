"""The work on one shard, wherever it runs."""

import io
import sys
from itertools import chain
from typing import Any, NamedTuple, TypeGuard

from fastwrap.base.errors import as_refusal
from fastwrap.base.events import Capture, Event, Fault, Selection, Skipped
from fastwrap.bulk.extractor import Extractor, Student
from fastwrap.bulk.report import Report
from fastwrap.engine.arrow_tables import CHUNK_BYTES
from fastwrap.sinks.encoders import Encoder
from fastwrap.sinks.formats import Format
from fastwrap.sources.barren import watched
from fastwrap.sources.reader import Part, PartReader


class Setup(NamedTuple):
    """What all jobs of a run share."""

    extractor: Extractor
    selection: Selection
    format: Format
    writes_files: bool = False  # a job returns its shard as a finished file


class Job(NamedTuple):
    items: tuple[Part | Event, ...]
    window: range = range(sys.maxsize)  # which events to take; the others are only counted
    sets_aside: bool = False  # report the pages of the window, and do not extract from them
    is_whole: bool = True  # it is a whole shard, not a piece of one that has crashed
    site: str | None = None  # the items are pages of this site, to be studied and not extracted from


class Outcome(NamedTuple):
    chunks: list[Any]
    report: Report
    event_count: int = 0
    first_offset: int | None = None
    next_offset: int | None = None
    file: bytes | None = None


def refusal(page: Capture, error: BaseException) -> Fault:
    return Fault(page.source, page.offset, str(as_refusal(error)))


def take_event(event: Event, encoder: Encoder, report: Report) -> None:
    if isinstance(event, Skipped):
        report.skipped[event.reason] += 1
    elif isinstance(event, Fault):
        report.add_fault(event)
    else:
        try:
            report.add_page(event, encoder.add(event))
        except BaseException as error:
            report.add_fault(refusal(event, error))


def as_file(setup: Setup, chunks: list[Any]) -> bytes:
    file = io.BytesIO()
    writer = setup.format.writer(file, setup.extractor.schema())
    for chunk in chunks:
        writer.write(chunk)
    writer.close()
    return file.getvalue()


def _is_whole_input(item: Part | Event) -> TypeGuard[Part]:
    return isinstance(item, Part) and item.stop is None


def run_job(setup: Setup, job: Job) -> Outcome:
    if job.site is not None and isinstance(setup.extractor, Student):
        return Outcome([setup.extractor.study(job.site, [e for e in job.items if isinstance(e, Capture)])], Report())
    batch = setup.extractor.batch(for_arrow=setup.format.base == "parquet")
    encoder = setup.format.encoder(batch, setup.extractor.schema())
    readers = [PartReader(item, setup.selection) if isinstance(item, Part) else [item] for item in job.items]
    chunks, report, count = [], Report(), 0
    events = chain.from_iterable(
        watched(reader, item.input, report.notices.append) if job.is_whole and _is_whole_input(item) else reader
        for item, reader in zip(job.items, readers, strict=True)
    )
    for count, event in enumerate(events, 1):
        if count - 1 not in job.window:
            continue
        if job.sets_aside and isinstance(event, Capture):
            report.add_fault(Fault(event.source, event.offset, "the page crashed a worker, and was set aside"))
        else:
            take_event(event, encoder, report)
        if encoder.size() >= CHUNK_BYTES:
            chunks.append(setup.format.pack(encoder.take()))
    chunks.append(setup.format.pack(encoder.take()))
    report.add_fields(batch.tally())
    outcome = Outcome(chunks, report, count)
    if isinstance(reader := readers[0], PartReader):
        outcome = outcome._replace(first_offset=reader.first_offset, next_offset=reader.next_offset)
    return outcome._replace(chunks=[], file=as_file(setup, chunks)) if setup.writes_files and job.is_whole else outcome
