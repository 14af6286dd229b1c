"""Finds the page that kills a worker, by halving, and does the rest of its shard."""

from collections.abc import Callable

from fastwrap.base.events import Fault, Skipped
from fastwrap.bulk import accounting
from fastwrap.bulk.job import SET_ASIDE, Item, Job, Outcome
from fastwrap.bulk.report import Report
from fastwrap.bulk.spool import Spool
from fastwrap.extractors.protocol import Task
from fastwrap.sources.reader import Part
from fastwrap.sources.table_rows import Pointer


class WorkerDiedError(Exception):
    pass


Attempt = Callable[[Job], Outcome]


def _survives(attempt: Attempt, job: Job, tries: int) -> Outcome | None:
    for _ in range(tries):
        try:
            return attempt(job)
        except WorkerDiedError:
            continue
    return None


def _joined(outcomes: list[Outcome]) -> Outcome:
    report = Report()
    for outcome in outcomes:
        accounting.add_report(report, outcome.report)
    chunks = Spool(chunk for outcome in outcomes for chunk in outcome.chunks)
    repeatable = {key: event for outcome in outcomes for key, event in outcome.repeatable.items()}
    return outcomes[0]._replace(chunks=chunks, report=report, repeatable=repeatable)


def _unreadable(item: Item) -> Outcome:
    report = Report()
    if isinstance(item, Part):
        accounting.add_fault(
            report, Fault(item.input.name, item.start or None, "reading from here crashed a worker", True)
        )
    elif isinstance(item, Pointer):
        accounting.add_fault(report, Fault(item.name, item.offset, SET_ASIDE))
    elif not isinstance(item, Skipped):
        accounting.add_fault(report, Fault(item.source, None if isinstance(item, Task) else item.offset, SET_ASIDE))
    return Outcome([], report, {})


def _by_pages(attempt: Attempt, job: Job, window: range) -> Outcome:
    """Do some pages of one part, which are known to have crashed."""
    if len(window) <= 1:
        again = _survives(attempt, job._replace(window=window), 2)
        return again or _survives(attempt, job._replace(window=window, sets_aside=True), 2) or _unreadable(job.items[0])
    halves = window[: len(window) // 2], window[len(window) // 2 :]
    return _joined(
        [_survives(attempt, job._replace(window=half), 1) or _by_pages(attempt, job, half) for half in halves]
    )


def _in_halves(attempt: Attempt, job: Job) -> Outcome:
    """Do a job that is known to have crashed."""
    items = job.items
    if len(items) > 1:
        halves = [job._replace(items=half) for half in (items[: len(items) // 2], items[len(items) // 2 :])]
        return _joined([_survives(attempt, half, 1) or _in_halves(attempt, half) for half in halves])
    if not isinstance(items[0], Part):
        return _survives(attempt, job, 2) or _unreadable(items[0])
    if not (rest := _survives(attempt, job._replace(window=range(0)), 2)):
        return _unreadable(items[0])
    return _joined([rest, _by_pages(attempt, job, range(rest.page_count))]) if rest.page_count else rest


def run_with_recovery(attempt: Attempt, job: Job) -> Outcome:
    """A worker may also be killed from outside, so a page is blamed only after it has crashed several alone."""
    return _survives(attempt, job, 2) or _in_halves(attempt, job._replace(is_whole=False))
