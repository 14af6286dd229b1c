"""What a run read, skipped and lost, and how well each field was filled."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import Fault, Notice, Skipped
from fastwrap.sources.barren import ALL_INPUTS, no_page_in

MOST_LISTED_FAULTS = 10_000


class FieldReport(NamedTuple):
    seen: int = 0  # the objects that have this key
    filled: int = 0
    extras: int = 0  # instances that @one left out
    mistyped: int = 0

    @property
    def rate(self) -> float:
        return self.filled / self.seen if self.seen else 0.0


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
    resumed_pages: int = 0  # those of `pages` that an earlier run did
    seconds: float = 0.0

    def __repr__(self) -> str:
        return f"<Report: {self.pages:,} pages, {self.rows:,} rows, {self.failed:,} failed>"

    def add_counts(self, pages: int, page_bytes: int, rows: int, truncated: int) -> None:
        self.pages += pages
        self.page_bytes += page_bytes
        self.rows += rows
        self.truncated += truncated

    def add_event(self, event: Skipped | Fault) -> None:
        if isinstance(event, Notice):
            self.notices.append(event)
        elif isinstance(event, Fault):
            self.add_fault(event)
        else:
            self.skipped[event.reason] += 1

    def add_fault(self, fault: Fault) -> None:
        self.failed += 1
        if len(self.faults) < MOST_LISTED_FAULTS:
            self.faults.append(fault)
        elif fault.transient:  # it decides whether its shard is done again
            self.faults[-1] = fault

    def why_empty(self) -> Fault | None:
        """Once everything has been read: a notice, if there was no page and nothing else has said why."""
        return None if self.pages or self.failed or self.notices else no_page_in(ALL_INPUTS, self.skipped)

    def add_fields(self, fields: Iterable[tuple[str, Iterable[int]]]) -> None:
        for name, counts in fields:
            self.fields[name] = FieldReport(*map(sum, zip(self.fields.get(name, FieldReport()), counts, strict=True)))

    def add(self, other: "Report") -> None:
        self.add_counts(other.pages, other.page_bytes, other.rows, other.truncated)
        self.failed += other.failed
        self.skipped += other.skipped
        self.faults += other.faults[: MOST_LISTED_FAULTS - len(self.faults)]
        self.notices += other.notices[: MOST_LISTED_FAULTS - len(self.notices)]
        self.add_fields(other.fields.items())

    def copy(self) -> "Report":
        copied = Report()
        copied.add(self)
        return copied

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {
            "skipped": dict(self.skipped),
            "faults": [fault._asdict() for fault in self.faults],
            "notices": [notice._asdict() for notice in self.notices],
            "fields": {name: counts._asdict() | {"rate": counts.rate} for name, counts in self.fields.items()},
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Report":
        report = cls(**stored)
        report.skipped = Counter(stored["skipped"])
        report.faults = [Fault(**fault) for fault in stored["faults"]]
        report.notices = [Fault(**notice) for notice in stored.get("notices", ())]
        report.fields = {
            name: FieldReport(*map(each.get, FieldReport._fields)) for name, each in stored["fields"].items()
        }
        return report

    def shortfalls(self, required: Mapping[str, float]) -> list[str]:
        """A sentence for each field that is filled less often than required."""
        for name in required:
            if name not in self.fields:
                raise FastwrapError(f"the output has no field {name}{did_you_mean(name, self.fields)}")
        return [
            f"{name} is filled in {self.fields[name].filled:,} of {self.fields[name].seen:,}, "
            f"below the required {100 * rate:g}%"
            for name, rate in required.items()
            if self.fields[name].rate < rate
        ]
