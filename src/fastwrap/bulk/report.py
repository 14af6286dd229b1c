"""What a run read, skipped and lost, and how well each field was filled."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import add, attrgetter
from typing import Any, NamedTuple

from fastwrap._core import MOST_HOSTS, RowBuffers
from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import Blocked, Fault, Missed, Notice, NoWrapper, Skipped
from fastwrap.sources.empty_inputs import ALL_INPUTS, no_page_in

MOST_LISTED_FAULTS = 10_000
MOST_UNMATCHED_GROUPS = 10_000
NO_WRAPPER = "with no wrapper"
KINDS = ("figures", "links", "short texts", "long texts")


class FieldReport(NamedTuple):
    seen: int = 0  # the objects that have this key
    filled: int = 0
    extras: int = 0  # instances that @one left out
    mistyped: int = 0

    @property
    def rate(self) -> float:
        return self.filled / self.seen if self.seen else 0.0


_NOT_SEEN = FieldReport()


class Share(NamedTuple):
    """The part of a run that one host or one wrapper had."""

    pages: int
    rows: int
    fields: dict[str, tuple[int, int]]  # how often each was seen, and filled

    def rate(self, name: str) -> float:
        return FieldReport(*self.fields.get(name, ())).rate

    def plus(self, other: "Share") -> "Share":
        fields = dict(self.fields)
        for name, (seen, filled) in other.fields.items():
            earlier = fields.get(name, (0, 0))
            fields[name] = earlier[0] + seen, earlier[1] + filled
        return Share(self.pages + other.pages, self.rows + other.rows, fields)

    def as_json(self) -> dict[str, Any]:
        fields = {name: {"seen": seen, "filled": filled} for name, (seen, filled) in self.fields.items()}
        return {"pages": self.pages, "rows": self.rows, "fields": fields}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Share":
        fields = {name: (int(each["seen"]), int(each["filled"])) for name, each in stored["fields"].items()}
        return cls(int(stored["pages"]), int(stored["rows"]), fields)


class Unmatched(NamedTuple):
    """Pages of one kind that no wrapper took."""

    pages: int
    sample: str


def _add_shares(shares: dict[str, Share], more: Iterable[tuple[str, Share]], most: float = math.inf) -> None:
    for name, share in more:
        if earlier := shares.get(name):
            shares[name] = earlier.plus(share)
        elif len(shares) < most:
            shares[name] = share


@dataclass
class Report:
    pages: int = 0
    page_bytes: int = 0
    rows: int = 0
    truncated: int = 0
    failed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)  # the first MOST_LISTED_FAULTS of `failed`
    notices: list[Fault] = field(default_factory=list)  # what is no fault, such as an input with no page
    fields: dict[str, FieldReport] = field(default_factory=dict)
    kinds: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of a sample of each field's texts, by KINDS
    hosts: dict[str, Share] = field(default_factory=dict)  # the first MOST_HOSTS, and one more if there are more
    wrappers: dict[str, Share] = field(default_factory=dict)
    unmatched: dict[str, Unmatched] = field(default_factory=dict)  # by the start of their URLs, or their folder
    # Pages that a wrapper could be for by their address, and that no @match took.
    missed_by_wrapper: Counter[str] = field(default_factory=Counter)
    missed_by_host: Counter[str] = field(default_factory=Counter)  # the first MOST_HOSTS, as in `hosts`
    resumed_pages: int = 0  # those of `pages` that an earlier run did
    seconds: float = 0.0

    def __repr__(self) -> str:
        return f"<Report: {self.pages:,} pages, {self.rows:,} rows, {self.failed:,} failed>"

    @property
    def whole(self) -> Share:
        return Share(
            self.pages,
            self.rows,
            {name: (field_report.seen, field_report.filled) for name, field_report in self.fields.items()},
        )

    @property
    def is_blocked(self) -> bool:
        """Whether the run has stopped because a server refuses every request."""
        return any(isinstance(fault, Blocked) for fault in self.faults)

    def add_counts(self, pages: int, page_bytes: int, rows: int, truncated: int) -> None:
        self.pages += pages
        self.page_bytes += page_bytes
        self.rows += rows
        self.truncated += truncated

    def add_event(self, event: Skipped | Fault | NoWrapper | Missed) -> None:
        if isinstance(event, Notice):
            self.notices.append(event)
        elif isinstance(event, Fault):
            self.add_fault(event)
        elif isinstance(event, NoWrapper):
            self.skipped[NO_WRAPPER] += 1
            self.add_unmatched(event.group, Unmatched(1, event.sample))
        elif isinstance(event, Missed):
            self._add_missed(event)
        else:
            self.skipped[event.reason] += 1

    def _add_missed(self, missed: Missed) -> None:
        self.missed_by_wrapper.update(missed.by_wrapper)
        for host, pages in missed.by_host.items():
            if host in self.missed_by_host or len(self.missed_by_host) <= MOST_HOSTS:
                self.missed_by_host[host] += pages

    def add_fault(self, fault: Fault) -> None:
        self.failed += 1
        if len(self.faults) < MOST_LISTED_FAULTS:
            self.faults.append(fault)
        elif fault.transient:  # it decides whether its shard is done again
            self.faults[-1] = fault

    def why_empty(self) -> Fault | None:
        """Once everything has been read: a notice, if there was no page and nothing else has said why."""
        return None if self.pages or self.failed or self.notices else no_page_in(ALL_INPUTS, self.skipped)

    def add_unmatched(self, group: str, more: Unmatched) -> None:
        if earlier := self.unmatched.get(group):
            self.unmatched[group] = earlier._replace(pages=earlier.pages + more.pages)
        elif len(self.unmatched) < MOST_UNMATCHED_GROUPS:
            self.unmatched[group] = more

    def _add_field(self, name: str, counts: Sequence[int], kinds: Sequence[int]) -> None:
        self.fields[name] = FieldReport._make(map(add, self.fields.get(name, _NOT_SEEN), counts))
        if any(kinds):
            self.kinds[name] = tuple(map(add, self.kinds.get(name, (0,) * len(KINDS)), kinds))

    def add_tallies(self, rows: RowBuffers) -> None:
        for wrapper, (pages, row_count, fields, hosts) in rows.tally(attrgetter("tallied")).items():
            for name, counts in fields.items():
                self._add_field(name, counts, counts[len(_NOT_SEEN) :])
            _add_shares(self.hosts, zip(hosts, map(Share._make, hosts.values()), strict=True), MOST_HOSTS + 1)
            if wrapper:
                self.wrappers[wrapper] = Share(pages, row_count, {name: (it[0], it[1]) for name, it in fields.items()})

    def add(self, other: "Report") -> None:
        self.add_counts(other.pages, other.page_bytes, other.rows, other.truncated)
        self.failed += other.failed
        self.skipped += other.skipped
        self.faults += other.faults[: MOST_LISTED_FAULTS - len(self.faults)]
        self.notices += other.notices[: MOST_LISTED_FAULTS - len(self.notices)]
        for name, counts in other.fields.items():
            self._add_field(name, counts, other.kinds.get(name, ()))
        _add_shares(self.hosts, other.hosts.items(), MOST_HOSTS + 1)
        _add_shares(self.wrappers, other.wrappers.items())
        for group, unmatched in other.unmatched.items():
            self.add_unmatched(group, unmatched)
        self._add_missed(Missed(other.missed_by_wrapper, other.missed_by_host))

    def copy(self) -> "Report":
        copied = Report()
        copied.add(self)
        return copied

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "skipped": dict(self.skipped),
            "missed_by_wrapper": dict(self.missed_by_wrapper),
            "missed_by_host": dict(self.missed_by_host),
            "faults": [fault._asdict() for fault in self.faults],
            "notices": [notice._asdict() for notice in self.notices],
            "fields": {name: counts._asdict() | {"rate": counts.rate} for name, counts in self.fields.items()},
            "kinds": {name: dict(zip(KINDS, counts, strict=True)) for name, counts in self.kinds.items()},
            "hosts": {name: share.as_json() for name, share in self.hosts.items()},
            "wrappers": {name: share.as_json() for name, share in self.wrappers.items()},
            "unmatched": {group: unmatched._asdict() for group, unmatched in self.unmatched.items()},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Report":
        report = cls(**{key: value for key, value in stored.items() if key in cls.__dataclass_fields__})
        report.skipped = Counter(stored["skipped"])
        report.missed_by_wrapper = Counter(stored.get("missed_by_wrapper", {}))
        report.missed_by_host = Counter(stored.get("missed_by_host", {}))
        report.faults = [Fault(**fault) for fault in stored["faults"]]
        report.notices = [Fault(**notice) for notice in stored.get("notices", ())]
        report.fields = {
            name: FieldReport(*map(each.get, FieldReport._fields)) for name, each in stored["fields"].items()
        }
        report.kinds = {name: tuple(own[kind] for kind in KINDS) for name, own in stored.get("kinds", {}).items()}
        report.hosts = {name: Share.from_json(each) for name, each in stored.get("hosts", {}).items()}
        report.wrappers = {name: Share.from_json(each) for name, each in stored.get("wrappers", {}).items()}
        report.unmatched = {group: Unmatched(**each) for group, each in stored.get("unmatched", {}).items()}
        return report

    def silent_wrappers(self) -> dict[str, int]:
        """Return the wrappers of a folder that give no row, each with the pages that it had or could be for."""
        silent = {
            name: share.pages + self.missed_by_wrapper[name] for name, share in self.wrappers.items() if not share.rows
        }
        return {name: pages for name, pages in silent.items() if pages}

    def silent_hosts(self) -> dict[str, int]:
        """Return the hosts that give no row, each with its pages that a wrapper had or could be for."""
        pages = Counter({host: share.pages for host, share in self.hosts.items()}) + self.missed_by_host
        return {host: count for host, count in pages.items() if host not in self.hosts or not self.hosts[host].rows}

    def _shortfalls_of_run(self, name: str, rate: float) -> Iterator[str]:
        """A silent host counts as unfilled, unless most hosts are silent, as they are in an open crawl."""
        silent_hosts = self.silent_hosts()
        silent_pages = sum(silent_hosts.values())
        fruitful = [share.pages for share in self.hosts.values() if share.rows]
        if self.whole.rate(name) < rate:
            yield _shortfall(name, self.whole, "", rate)
        elif 0 < len(silent_hosts) <= len(fruitful) and (
            self.whole.rate(name) * sum(fruitful) / (sum(fruitful) + silent_pages) < rate
        ):
            largest = max(silent_hosts, key=silent_hosts.__getitem__)
            yield (
                f"{name} is below the required {100 * rate:g}%, since {silent_pages:,} pages are on hosts "
                f"that give no row, such as {largest}"
            )

    def _shortfalls_of_hosts(self, name: str, rate: float) -> Iterator[str]:
        for host, share in self.hosts.items():
            if name in share.fields and share.rate(name) < rate:
                yield _shortfall(name, share, f" on {host}", rate)
        for host, pages in self.missed_by_host.items():
            if host not in self.hosts and rate > 0:
                yield f"{name} is required on {host}, and no wrapper took any of its {pages:,} pages"

    def shortfalls(self, required: Mapping[str, float], *, per_host: bool = False) -> list[str]:
        """Return a sentence for each field that is filled less often than required, overall or on some host."""
        found: list[str] = []
        for name, rate in required.items():
            if name not in self.fields:
                raise FastwrapError(f"the output has no field {name}{did_you_mean(name, self.fields)}")
            found += (
                self._shortfalls_of_hosts(name, rate)
                if per_host and self.hosts
                else self._shortfalls_of_run(name, rate)
            )
            for wrapper, pages in self.silent_wrappers().items():
                if name in self.wrappers[wrapper].fields and rate > 0:
                    found.append(
                        f"{name} is required, and the wrapper {wrapper} gives no row "
                        f"from the {pages:,} pages that it could be for"
                    )
        if required and per_host and max(len(self.hosts), len(self.missed_by_host)) > MOST_HOSTS:
            found.append(f"there are over {MOST_HOSTS:,} hosts, and the others could not be checked")
        return found


def _shortfall(name: str, share: Share, where: str, rate: float) -> str:
    seen, filled = share.fields[name]
    return f"{name} is filled in {filled:,} of {seen:,}{where}, below the required {100 * rate:g}%"
