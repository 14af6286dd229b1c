"""From batches of pages to rows, with an account of all that happens on the way. Every kind of run does it here."""

from collections.abc import Iterator
from hashlib import sha256

from fastwrap._core import PageBatch, RowBuffers
from fastwrap.base.events import Fault, Notice, Skipped
from fastwrap.bulk import accounting
from fastwrap.bulk.report import Report
from fastwrap.extractors.protocol import Extractor, Task

Repeatable = dict[str, Skipped | Fault]  # what many pages can run into, such as a dead link, by a digest of it


class Extraction:
    def __init__(self, extractor: Extractor, rows: RowBuffers):
        self._extractor, self.rows = extractor, rows
        self.report = Report()
        self.repeatable: Repeatable = {}

    def take_in(self, work: PageBatch | Task) -> Iterator[list[tuple[int, Fault]]]:
        """Pause whenever the buffers are full, and at the end. Yield the new faults, each with the rows before it."""
        if isinstance(work, Task):
            self._extractor.perform(work, self.rows)
        else:
            next_page = 0
            while next_page < len(work):
                if next_page:
                    yield self._settle_account()
                next_page = self._extractor.extract(work, self.rows, next_page)
            self.report.skipped.update(work.skipped)
            for fault in work.faults:
                self.rows.note(fault)
        yield self._settle_account()

    def _settle_account(self) -> list[tuple[int, Fault]]:
        *counts, empty_rows, notes = self.rows.take_account()
        accounting.add_counts(self.report, *counts)
        if empty_rows:
            self.report.skipped["empty row"] += empty_rows
        for _, event, once in notes:
            if once is None:
                accounting.add_event(self.report, event)
            else:
                self.repeatable.setdefault(sha256(once.encode(errors="replace")).hexdigest()[:16], event)
        faults = [(position, event) for position, event, once in notes if once is None and isinstance(event, Fault)]
        return [(position, fault) for position, fault in faults if not isinstance(fault, Notice)]

    def report_so_far(self) -> Report:
        report = accounting.copy_of(self.report)
        accounting.add_tallies(report, self.rows)
        return report


def settle(repeatable: Repeatable, told: set[str], report: Report) -> list[Fault]:
    """Move into the report what has not been told before, and return the faults among that.

    A fault that may pass is told each time, since it decides which shards are done again.
    """
    new = [each for key, each in repeatable.items() if key not in told or (isinstance(each, Fault) and each.transient)]
    told.update(repeatable)
    repeatable.clear()
    for event in new:
        accounting.add_event(report, event)
    return [event for event in new if isinstance(event, Fault)]
