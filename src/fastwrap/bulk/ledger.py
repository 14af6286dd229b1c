"""The account of a run, kept as its shards come in."""

from collections import Counter
from collections.abc import Callable

from fastwrap.base.events import Fault
from fastwrap.bulk import accounting
from fastwrap.bulk.coordinator import Done
from fastwrap.bulk.extraction import settle
from fastwrap.bulk.report import Report
from fastwrap.sources.empty_inputs import is_worth_telling, no_page_in
from fastwrap.sources.inputs import Input

# Told of each shard in turn, with its bytes of input, its report, and whether an earlier run did it.
Listener = Callable[[int, Report, bool], None]


def telling(on_fault: Callable[[Fault], object], on_notice: Callable[[Fault], object]) -> Listener:
    def listener(_input_bytes: int, report: Report, _is_earlier: bool) -> None:
        for fault in report.faults:
            on_fault(fault)
        for notice in report.notices:
            on_notice(notice)

    return listener


class Ledger:
    """Adds up the reports of a run's shards."""

    def __init__(self, report: Report, listener: Listener):
        self.report, self._listener = report, listener
        self._told: set[str] = set()
        self._empty_input: tuple[Input, Counter[str] | None] | None = (
            None  # what a large input has skipped, if that is all
        )

    def tell(self, notice: Fault) -> None:
        accounting.add_report(self.report, told := Report(notices=[notice]))
        self._listener(0, told, False)

    def _watch(self, source: Input | None, report: Report) -> None:
        """Follow a large input through its shards, and say at its end if it had no page."""
        earlier, skipped = self._empty_input or (None, None)
        if source is not earlier:
            if earlier and skipped is not None and is_worth_telling(earlier, skipped):
                self.tell(no_page_in(earlier.name, skipped))
            skipped = Counter()
        has_no_page = skipped is not None and not (report.pages or report.failed)
        self._empty_input = source and (source, (skipped or Counter()) + report.skipped if has_no_page else None)

    def enter(self, done: Done) -> None:
        report = done.outcome.report
        settle(done.outcome.repeatable, self._told, report)
        if done.is_earlier:
            self.report.resumed_pages += report.pages
        self._watch(done.shard.piece_of, report)
        accounting.add_report(self.report, report)
        self._listener(done.shard.input_bytes, report, done.is_earlier)

    def finish(self) -> None:
        self._watch(None, Report())
        if notice := accounting.why_empty(self.report):
            self.tell(notice)
