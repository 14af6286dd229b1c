"""Adds the counts and the events of a run to its report."""

import math
from collections.abc import Iterable, Sequence
from operator import add, attrgetter

from fastwrap._core import MOST_HOSTS, RowBuffers
from fastwrap.base.events import Blocked, Fault, Missed, Notice, NoWrapper, Skipped
from fastwrap.bulk.report import (
    KINDS,
    MOST_LISTED_FAULTS,
    MOST_UNMATCHED_GROUPS,
    NO_WRAPPER,
    FieldReport,
    Report,
    Share,
    Unmatched,
)
from fastwrap.sources.empty_inputs import ALL_INPUTS, no_page_in

_NOT_SEEN = FieldReport()


def _add_shares(shares: dict[str, Share], more: Iterable[tuple[str, Share]], most: float = math.inf) -> None:
    for name, share in more:
        if earlier := shares.get(name):
            shares[name] = earlier.plus(share)
        elif len(shares) < most:
            shares[name] = share


def add_counts(report: Report, pages: int, page_bytes: int, rows: int, truncated: int) -> None:
    report.pages += pages
    report.page_bytes += page_bytes
    report.rows += rows
    report.truncated += truncated


def add_event(report: Report, event: Skipped | Fault | NoWrapper | Missed) -> None:
    if isinstance(event, Notice):
        report.notices.append(event)
    elif isinstance(event, Fault):
        add_fault(report, event)
    elif isinstance(event, NoWrapper):
        report.skipped[NO_WRAPPER] += 1
        add_unmatched(report, event.group, Unmatched(1, event.sample))
    elif isinstance(event, Missed):
        _add_missed(report, event)
    else:
        report.skipped[event.reason] += 1


def _add_missed(report: Report, missed: Missed) -> None:
    report.missed_by_wrapper.update(missed.by_wrapper)
    for host, pages in missed.by_host.items():
        if host in report.missed_by_host or len(report.missed_by_host) <= MOST_HOSTS:
            report.missed_by_host[host] += pages


def add_fault(report: Report, fault: Fault) -> None:
    report.failed += 1
    if len(report.faults) < MOST_LISTED_FAULTS:
        report.faults.append(fault)
    elif fault.transient:  # it decides whether its shard is done again
        report.faults[-1] = fault


def why_empty(report: Report) -> Fault | None:
    """Once everything has been read: a notice, if there was no page and nothing else has said why."""
    return None if report.pages or report.failed or report.notices else no_page_in(ALL_INPUTS, report.skipped)


def add_unmatched(report: Report, group: str, more: Unmatched) -> None:
    if earlier := report.unmatched.get(group):
        report.unmatched[group] = earlier._replace(pages=earlier.pages + more.pages)
    elif len(report.unmatched) < MOST_UNMATCHED_GROUPS:
        report.unmatched[group] = more


def _add_field(report: Report, name: str, counts: Sequence[int], kinds: Sequence[int]) -> None:
    report.fields[name] = FieldReport._make(map(add, report.fields.get(name, _NOT_SEEN), counts))
    if any(kinds):
        report.kinds[name] = tuple(map(add, report.kinds.get(name, (0,) * len(KINDS)), kinds))


def add_tallies(report: Report, rows: RowBuffers) -> None:
    for wrapper, (pages, row_count, fields, hosts) in rows.tally(attrgetter("tallied")).items():
        for name, counts in fields.items():
            _add_field(report, name, counts, counts[len(_NOT_SEEN) :])
        _add_shares(report.hosts, zip(hosts, map(Share._make, hosts.values()), strict=True), MOST_HOSTS + 1)
        if wrapper:
            report.wrappers[wrapper] = Share(
                pages, row_count, {name: (counts[0], counts[1]) for name, counts in fields.items()}
            )


def add_report(report: Report, other: Report) -> None:
    add_counts(report, other.pages, other.page_bytes, other.rows, other.truncated)
    report.failed += other.failed
    report.skipped += other.skipped
    report.faults += other.faults[: MOST_LISTED_FAULTS - len(report.faults)]
    report.notices += other.notices[: MOST_LISTED_FAULTS - len(report.notices)]
    for name, counts in other.fields.items():
        _add_field(report, name, counts, other.kinds.get(name, ()))
    _add_shares(report.hosts, other.hosts.items(), MOST_HOSTS + 1)
    _add_shares(report.wrappers, other.wrappers.items())
    for group, unmatched in other.unmatched.items():
        add_unmatched(report, group, unmatched)
    _add_missed(report, Missed(other.missed_by_wrapper, other.missed_by_host))


def copy_of(report: Report) -> Report:
    copied = Report()
    add_report(copied, report)
    return copied


def is_blocked(report: Report) -> bool:
    """Return whether the run has stopped because a server refuses every request."""
    return any(isinstance(fault, Blocked) for fault in report.faults)
