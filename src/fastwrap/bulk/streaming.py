"""The rows of a run as they come: as dicts, or as an Arrow stream."""

import atexit
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakSet

from fastwrap._core import PageBatch
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.base.user_functions import Row
from fastwrap.bulk import accounting
from fastwrap.bulk.extraction import Extraction, settle
from fastwrap.bulk.job import Outcome, Setup
from fastwrap.bulk.ledger import Ledger, telling
from fastwrap.bulk.preparation import RunPreparation
from fastwrap.bulk.report import Report
from fastwrap.bulk.runner import WorkerOptions, outcomes_of
from fastwrap.extractors.protocol import Source, Task
from fastwrap.sinks.columns import row_column
from fastwrap.sinks.memory import ARROW, DICTS
from fastwrap.sources.empty_inputs import watched
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part, PartReader, in_batches, until_blocked
from fastwrap.sources.selection import Selection

if TYPE_CHECKING:
    import pyarrow as pa

Tell = Callable[[Fault], object]

_BATCH_PAGE_BYTES = 16 << 20  # so that a query with a LIMIT ends soon


class _WorkerPass:
    """One reading of the inputs by workers, which another thread may end."""

    def __init__(self, outcomes: Generator[Outcome, None, None]):
        self._outcomes = outcomes
        self._is_ended = False

    def chunks(self) -> Iterator[Any]:
        for outcome in self._outcomes:
            if self._is_ended:
                break
            yield from outcome.chunks
        if self._is_ended:  # or its reader would take the rows so far for all
            raise FastwrapError("the stream was closed before its last row was read")

    def end(self) -> None:
        self._is_ended = True
        with suppress(ValueError):  # another thread is waiting for a shard, and ends the workers when it has that
            self._outcomes.close()


_worker_passes = WeakSet[_WorkerPass]()


@atexit.register
def _end_workers() -> None:
    """Of the streams that are left unfinished. Later, the threads that wait for them can no longer let go."""
    for reading in [*_worker_passes]:
        reading.end()


def batches_of(sources: Iterable[Source], selection: Selection, on_notice: Tell) -> Iterator[PageBatch | Task]:
    return until_blocked(_all_batches(sources, selection, on_notice))


def _all_batches(sources: Iterable[Source], selection: Selection, on_notice: Tell) -> Iterator[PageBatch | Task]:
    for source in sources:
        if isinstance(source, Input):
            yield from watched(PartReader(Part(source), selection), source, on_notice)
        elif isinstance(source, Task):
            yield source
        else:
            yield from in_batches([source], PageBatch())


class _Passes:
    """Each reads the inputs from their start."""

    def __init__(
        self,
        setup: Setup,
        inputs: Iterable[Input | Fault],
        worker_options: WorkerOptions | None,
        on_fault: Tell,
        on_notice: Tell,
    ):
        self._setup, self._inputs, self._worker_options = setup, [*inputs], worker_options
        self._on_fault, self._on_notice = on_fault, on_notice
        self._has_begun = False
        self._worker_passes = WeakSet[_WorkerPass]()
        self.report: Callable[[], Report] = setup.empty_report  # of the last one

    def _begin(self) -> RunPreparation:
        for each in self._inputs if self._has_begun else ():
            if isinstance(each, Input) and not each.can_be_read_again:
                raise FastwrapError(f"{each.name} can be read only once, and some of it has been read")
        self._has_begun = True
        return RunPreparation(self._inputs, self._setup.selection)

    def _by_workers(self, setup: Setup, worker_options: WorkerOptions) -> Iterator[Any]:
        ledger = Ledger(setup.empty_report(), telling(self._on_fault, self._on_notice))
        self.report = partial(accounting.copy_of, ledger.report)
        shard_bytes = setup.extractor.least_shard_bytes
        with closing(
            outcomes_of(setup, self._begin(), ledger, worker_options, shard_bytes, is_watched=True)
        ) as outcomes:
            reading = _WorkerPass(outcomes)
            _worker_passes.add(reading)
            self._worker_passes.add(reading)
            yield from reading.chunks()

    def end_workers(self) -> None:
        for reading in [*self._worker_passes]:
            reading.end()

    def _in_this_thread(self, setup: Setup) -> Iterator[tuple[Extraction, list[tuple[int, Fault]]]]:
        """Stops after each batch of pages, or sooner if it gives many rows, with its faults."""
        told: set[str] = set()
        with setup.extractor.prepared(self._begin()) as (ready, sources):
            extraction = Extraction(ready, setup.encoder().rows)
            self.report = extraction.report_so_far
            notices, count = extraction.report.notices, 0
            for work in batches_of(sources, setup.selection, notices.append):
                for faults in extraction.take_in(work):
                    if extraction.repeatable:
                        faults[:0] = [(0, fault) for fault in settle(extraction.repeatable, told, extraction.report)]
                    yield extraction, faults
                while count < len(notices):
                    self._on_notice(notices[count])
                    count += 1
        notices += filter(None, [accounting.why_empty(extraction.report)])
        for notice in notices[count:]:
            self._on_notice(notice)

    def dicts(self) -> Generator[Row, None, None]:
        setup = self._setup._replace(encoding=DICTS)
        if self._worker_options:
            for rows in self._by_workers(setup, self._worker_options):
                yield from rows
            return
        for extraction, faults in self._in_this_thread(setup):
            rows, start = extraction.rows.take(), 0
            for position, fault in faults:
                yield from rows[start:position]
                self._on_fault(fault)
                start = position
            yield from rows[start:]

    def arrow_buffers(self) -> Iterator[Any]:
        setup, extraction = self._setup._replace(encoding=ARROW), None
        if self._worker_options:
            yield from self._by_workers(setup, self._worker_options)
            return
        step_bytes, read_bytes = setup.encoder().step_bytes, 0
        for extraction, faults in self._in_this_thread(setup):
            for _, fault in faults:
                self._on_fault(fault)
            if extraction.rows.size() >= step_bytes or extraction.report.page_bytes >= read_bytes + _BATCH_PAGE_BYTES:
                read_bytes = extraction.report.page_bytes
                yield extraction.rows.take()
        if extraction:
            yield extraction.rows.take()


class RowStream:
    """The result of `stream`: an iterator over the rows as dicts, which is also an Arrow stream of them.

    `pyarrow.table(rows)`, `polars.DataFrame(rows)` and a DuckDB query read it in batches. Each of those readers reads
    the inputs from their start, since DuckDB asks for several. As a context manager, it calls `close`.
    """

    def __init__(
        self,
        setup: Setup,
        inputs: Iterable[Input | Fault],
        worker_options: WorkerOptions | None,
        on_fault: Tell,
        on_notice: Tell,
    ):
        self._schema, self._passes = setup.schema(), _Passes(setup, inputs, worker_options, on_fault, on_notice)
        self._rows, self._has_one_schema = self._passes.dicts(), setup.extractor.branches_agree

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def __next__(self) -> Row:
        return next(self._rows)

    def close(self) -> None:
        """Stop reading, and end any worker processes, also those of Arrow readers."""
        self._rows.close()
        self._passes.end_workers()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def schema(self) -> "pa.Schema":
        """The Arrow schema of the rows."""
        import pyarrow as pa

        if not self._has_one_schema:
            raise FastwrapError("these wrappers have different schemas; read dicts, or run them into a folder")
        return pa.schema(list(row_column(self._schema, self._schema.leading).arrow_type()))

    def _batches(self) -> "Iterator[pa.RecordBatch]":
        try:
            yield from map(row_column(self._schema, self._schema.leading).record_batch, self._passes.arrow_buffers())
        except KeyboardInterrupt:
            raise KeyboardInterrupt("interrupted by Ctrl-C") from None  # Arrow passes on only the text of an error

    def __arrow_c_schema__(self) -> object:
        return self.schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        import pyarrow as pa

        reader = pa.RecordBatchReader.from_batches(self.schema, filter(len, self._batches()))
        return reader.__arrow_c_stream__(requested_schema)

    @property
    def report(self) -> Report:
        """The `Report` on what has been read so far."""
        return self._passes.report()
