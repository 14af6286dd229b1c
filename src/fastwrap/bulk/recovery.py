"""Finds the page that kills a worker, by halving, and does the rest of its shard."""

from collections.abc import Callable

from fastwrap.base.events import Event, Fault, Skipped
from fastwrap.bulk.job import Job, Outcome
from fastwrap.bulk.report import Report
from fastwrap.sources.reader import Part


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
        report.add(outcome.report)
    return outcomes[0]._replace(chunks=[chunk for outcome in outcomes for chunk in outcome.chunks], report=report)


def _unreadable(item: Part | Event) -> Outcome:
    report = Report()
    if isinstance(item, Part):
        report.add_fault(Fault(item.input.name, item.start or None, "reading from here crashed a worker", True))
    elif not isinstance(item, Skipped):
        report.add_fault(Fault(item.source, item.offset, "the page crashed a worker, and was set aside"))
    return Outcome([], report)


def _in_halves(attempt: Attempt, job: Job) -> Outcome:
    """Do a job that is known to have crashed."""
    items, window = job.items, job.window
    if len(items) > 1:
        halves = [job._replace(items=half) for half in (items[: len(items) // 2], items[len(items) // 2 :])]
    else:
        if window == Job._field_defaults["window"]:
            if not (counted := _survives(attempt, job._replace(window=range(0)), 2)):
                return _unreadable(items[0])
            window = range(counted.event_count)
        if len(window) <= 1:
            again = _survives(attempt, job._replace(window=window), 2)
            return again or _survives(attempt, job._replace(window=window, sets_aside=True), 2) or _unreadable(items[0])
        halves = [job._replace(window=half) for half in (window[: len(window) // 2], window[len(window) // 2 :])]
    return _joined([_survives(attempt, half, 1) or _in_halves(attempt, half) for half in halves])


def run_with_recovery(attempt: Attempt, items: tuple[Part | Event, ...]) -> Outcome:
    """A worker may also be killed from outside, so a page is blamed only after it has crashed several alone."""
    return _survives(attempt, Job(items), 2) or _in_halves(attempt, Job(items, is_whole=False))
