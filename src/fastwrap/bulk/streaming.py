"""Rows one by one, made in the caller's thread."""

from collections.abc import Callable, Iterable, Iterator

from fastwrap._core import Encoding, PageBatch, RowBuffers
from fastwrap.base.events import Fault
from fastwrap.bulk.extraction import Extraction, settle
from fastwrap.bulk.post import Change, Row
from fastwrap.bulk.report import Report
from fastwrap.extractors.protocol import Extractor, Preparation, Source, Task
from fastwrap.sources.barren import watched
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part, PartReader, in_batches
from fastwrap.sources.selection import Selection

Tell = Callable[[Fault], object]


def batches_of(sources: Iterable[Source], selection: Selection, on_notice: Tell) -> Iterator[PageBatch | Task]:
    for each in sources:
        if isinstance(each, Input):
            yield from watched(PartReader(Part(each), selection), each, on_notice)
        elif isinstance(each, Task):
            yield each
        else:
            yield from in_batches([each], PageBatch())


class RowStream:
    """An iterator over rows. Its `report` covers what has been read so far."""

    def __init__(
        self, extractor: Extractor, run: Preparation, on_fault: Tell, on_notice: Tell, post: Change | None = None
    ):
        self._extraction = Extraction(extractor, RowBuffers(extractor.schema(), Encoding.AS_OBJECTS))
        self._extraction.rows.post = post
        self._on_fault, self._on_notice = on_fault, on_notice
        self._rows = self._generate(extractor, run)

    def _notice(self, notice: Fault) -> None:
        self._extraction.report.notices.append(notice)
        self._on_notice(notice)

    def _generate(self, extractor: Extractor, run: Preparation) -> Iterator[Row]:
        told: set[str] = set()
        with extractor.prepared(run) as (ready, sources):
            extraction = self._extraction = Extraction(ready, self._extraction.rows)
            for work in batches_of(sources, run.selection, self._notice):
                faults = extraction.take_in(work)
                if extraction.repeatable:
                    faults[:0] = [(0, fault) for fault in settle(extraction.repeatable, told, extraction.report)]
                rows, start = extraction.rows.take(), 0
                for position, fault in faults:
                    yield from rows[start:position]
                    self._on_fault(fault)
                    start = position
                yield from rows[start:]
        if notice := extraction.report.why_empty():
            self._notice(notice)

    def __iter__(self) -> Iterator[Row]:
        return self._rows

    def __next__(self) -> Row:
        return next(self._rows)

    @property
    def report(self) -> Report:
        report = Report()
        report.add(self._extraction.report)
        report.add_fields(self._extraction.fields())
        return report
