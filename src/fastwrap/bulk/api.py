"""Bulk extraction from Python."""

import os
import re
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fastwrap.bulk.coordinator import Coordinator, Listener
from fastwrap.bulk.destinations import choose_target, open_destination
from fastwrap.bulk.extractor import Extractor, WrapperExtractor
from fastwrap.bulk.job import Setup, refusal
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import plan_shards
from fastwrap.bulk.workers import LocalWorkers, Workers, usable_cores
from fastwrap.errors import FastwrapError, PageError
from fastwrap.limits import DEFAULT_LIMITS, Limits
from fastwrap.sinks.provenance import origin_of
from fastwrap.sources.events import Capture, Event, Fault, Selection, Skipped
from fastwrap.sources.inputs import Input, list_inputs
from fastwrap.sources.reader import Part, PartReader
from fastwrap.wrapper import Record, Wrapper

Location = str | os.PathLike[str]
Inputs = Location | Iterable[Location]

FOLDER_SHARD_BYTES = 16 << 20
_FILE_SHARD_BYTES = 4 << 20


class FaultWarning(UserWarning):
    """An input was damaged or a page refused, and reading went on."""


def warn(fault: Fault) -> None:
    warnings.warn(str(fault), FaultWarning, stacklevel=3)


def select(
    limits: Limits,
    *,
    url: str | None = None,
    status: Iterable[int] = (200,),
    column: str | None = None,
    url_column: str | None = None,
) -> Selection:
    try:
        pattern = None if url is None else re.compile(url)
    except re.error as error:
        raise FastwrapError(f"the URL filter {url} is not a regular expression: {error}") from None
    return Selection(pattern, frozenset(status), column, url_column, limits.page_bytes)


def find_inputs(inputs: Inputs, output_folder: str | None = None) -> list[Input | Fault]:
    listed = list_inputs([inputs] if isinstance(inputs, str | os.PathLike) else inputs, output_folder)
    if not any(isinstance(each, Input) for each in listed):
        raise FastwrapError("\n".join(map(str, listed[:20])) or "no input was given")
    return listed


def _events(listed: list[Input | Fault], selection: Selection) -> Iterator[Event]:
    for each in listed:
        yield from [each] if isinstance(each, Fault) else PartReader(Part(each), selection)


def read(
    inputs: Inputs, *, limits: Limits = DEFAULT_LIMITS, on_fault: Callable[[Fault], object] = warn, **filters: Any
) -> Iterator[Capture]:
    """The pages of the inputs, one by one. `filters` are url, status, column and url_column."""
    for event in _events(find_inputs(inputs), select(limits, **filters)):
        if isinstance(event, Capture):
            yield event
        elif isinstance(event, Fault):
            on_fault(event)


class RowStream:
    """An iterator over rows. Its `report` covers what has been read so far."""

    def __init__(self, extractor: Extractor, events: Iterator[Event], on_fault: Callable[[Fault], object]):
        self._batch = extractor.batch()
        self._counts = Report()
        self._rows = self._generate(events, on_fault)

    def _generate(self, events: Iterator[Event], on_fault: Callable[[Fault], object]) -> Iterator[Record]:
        for event in events:
            if isinstance(event, Skipped):
                self._counts.skipped[event.reason] += 1
                continue
            if isinstance(event, Capture):
                try:
                    rows = self._batch.rows(event)
                except PageError as error:
                    fault = refusal(event, error)
                else:
                    self._counts.add_page(event, len(rows))
                    origin = origin_of(event).as_objects()
                    yield from (origin | row for row in rows)
                    continue
            else:
                fault = event
            self._counts.add_fault(fault)
            on_fault(fault)

    def __iter__(self) -> "RowStream":
        return self

    def __next__(self) -> Record:
        return next(self._rows)

    @property
    def report(self) -> Report:
        report = Report()
        report.add(self._counts)
        report.add_fields(self._batch.tally())
        return report


def stream(
    wrapper: Wrapper,
    inputs: Inputs,
    *,
    rows: str | None = None,
    on_fault: Callable[[Fault], object] = warn,
    **filters: Any,
) -> RowStream:
    """The rows that `run` would write, as dicts, made in this thread."""
    events = _events(find_inputs(inputs), select(wrapper.limits, **filters))
    return RowStream(WrapperExtractor(wrapper, rows), events, on_fault)


def run_extractor(
    extractor: Extractor,
    inputs: Inputs,
    output: Location | None,
    selection: Selection,
    *,
    listen: Callable[[list[Input | Fault]], Listener],
    format: str | None = None,  # noqa: A002
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    shard_bytes: int | None = None,
) -> Report:
    started = time.perf_counter()
    if (jobs is not None and jobs < 1) or (shard_bytes is not None and shard_bytes < 1):
        raise FastwrapError("the number of workers and the size of a shard must be at least 1")
    target = choose_target(output, format)
    setup = Setup(extractor, selection, target.format, target.is_folder)
    extractor.batch(for_arrow=target.format.base in ("parquet", "csv"))  # refuses a layout before anything is written
    listed = find_inputs(inputs, os.fspath(target.path) if target.path and target.is_folder else None)
    shard_bytes = shard_bytes or (FOLDER_SHARD_BYTES if target.is_folder else _FILE_SHARD_BYTES)
    with open_destination(target, setup, listed, shard_bytes, overwrite) as destination:
        workers: Workers
        if scheduler:
            from fastwrap.bulk.cluster import DaskWorkers

            workers = DaskWorkers(setup, scheduler, jobs)
        else:
            workers = LocalWorkers(setup, jobs or usable_cores())
        coordinator = Coordinator(workers, destination, listen(listed))
        coordinator.run(plan_shards(listed, selection, shard_bytes))
    coordinator.report.add_fields(extractor.batch().tally())
    coordinator.report.seconds = round(time.perf_counter() - started, 3)
    return coordinator.report


def run(
    wrapper: Wrapper,
    inputs: Inputs,
    output: Location,
    *,
    rows: str | None = None,
    format: str | None = None,  # noqa: A002
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    shard_bytes: int | None = None,
    on_fault: Callable[[Fault], object] = warn,
    **filters: Any,
) -> Report:
    """Do what `fastwrap run` does, and return its report."""

    def tell_faults(_shard: object, report: Report, _is_earlier: bool) -> None:
        for fault in report.faults:
            on_fault(fault)

    return run_extractor(
        WrapperExtractor(wrapper, rows),
        inputs,
        output,
        select(wrapper.limits, **filters),
        listen=lambda _: tell_faults,
        format=format,
        jobs=jobs,
        scheduler=scheduler,
        overwrite=overwrite,
        shard_bytes=shard_bytes,
    )
