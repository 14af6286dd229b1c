"""Rows one by one, made in the caller's thread."""

from collections.abc import Callable, Iterator

from fastwrap.base.events import Capture, Event, Fault, Skipped
from fastwrap.bulk.job import refusal
from fastwrap.bulk.report import Report
from fastwrap.sinks.encoders import Row, RowBatch
from fastwrap.sinks.provenance import origin_of

Tell = Callable[[Fault], object]


class RowStream:
    """An iterator over rows. Its `report` covers what has been read so far."""

    def __init__(self, batch: RowBatch, events: Iterator[Event], counts: Report, on_fault: Tell, on_notice: Tell):
        self._batch = batch
        self._counts = counts
        self._rows = self._generate(events, on_fault, on_notice)

    def _generate(self, events: Iterator[Event], on_fault: Tell, on_notice: Tell) -> Iterator[Row]:
        for event in events:
            if isinstance(event, Skipped):
                self._counts.skipped[event.reason] += 1
                continue
            if isinstance(event, Capture):
                try:
                    rows = self._batch.rows(event)
                except BaseException as error:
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
        if notice := self._counts.why_empty():
            on_notice(notice)

    def __iter__(self) -> "RowStream":
        return self

    def __next__(self) -> Row:
        return next(self._rows)

    @property
    def report(self) -> Report:
        report = Report()
        report.add(self._counts)
        report.add_fields(self._batch.tally())
        return report
