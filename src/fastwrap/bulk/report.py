"""What a run read, skipped and lost, and how well each field was filled."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fastwrap._core import MOST_HOSTS
from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import Fault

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


@dataclass
class Report:
    """What a run read, skipped and lost, and how often each field was filled.

    Attributes:
        pages: The number of pages that were read.
        page_bytes: Their size after decompression.
        rows: The number of rows that were written.
        truncated: The number of pages that are known to be incomplete.
        failed: The number of faults.
        skipped: The number of records that gave no page or no row, by the reason.
        faults: The first 10,000 faults.
        notices: Remarks that are no fault, such as an input that has no page.
        fields: For each field, how often it was `seen` and `filled`, and their `rate`. `mistyped` counts the values
            that failed their type, and `extras` the further matches of a field that takes one.
        hosts: The `pages`, the `rows` and the `rate(field)` of each host.
        wrappers: The same for each wrapper of a folder.
        unmatched: The pages that no wrapper of a folder took, in groups by the start of their URL.
        resumed_pages: The number of `pages` that an earlier run into the same folder has done.
        seconds: How long the run took.
    """

    pages: int = 0
    page_bytes: int = 0
    rows: int = 0
    truncated: int = 0
    failed: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    faults: list[Fault] = field(default_factory=list)
    notices: list[Fault] = field(default_factory=list)
    fields: dict[str, FieldReport] = field(default_factory=dict)
    kinds: dict[str, tuple[int, ...]] = field(default_factory=dict)  # of a sample of each field's texts, by KINDS
    hosts: dict[str, Share] = field(default_factory=dict)  # the first MOST_HOSTS, and one more if there are more
    wrappers: dict[str, Share] = field(default_factory=dict)
    unmatched: dict[str, Unmatched] = field(default_factory=dict)
    # Pages that a wrapper could be for by their address, and that no @match took.
    missed_by_wrapper: Counter[str] = field(default_factory=Counter)
    missed_by_host: Counter[str] = field(default_factory=Counter)  # the first MOST_HOSTS, as in `hosts`
    resumed_pages: int = 0
    seconds: float = 0.0

    def __repr__(self) -> str:
        return f"<Report: {self.pages:,} pages, {self.rows:,} rows, {self.failed:,} failed>"

    @property
    def whole(self) -> Share:
        """The counts of the whole run, in the same form as those of one host."""
        return Share(
            self.pages,
            self.rows,
            {name: (field_report.seen, field_report.filled) for name, field_report in self.fields.items()},
        )

    def as_json(self) -> dict[str, Any]:
        """Return the report as the dict that `--report` writes, ready for `json.dump`."""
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
        """Return the report that `as_json` gave or that `--report` wrote.

        Args:
            stored: The parsed JSON.
        """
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
        """Return a sentence for each field that is filled less often than required, overall or on some host.

        Args:
            required: The lowest allowed rate of each field, from 0 to 1.
            per_host: Whether each host must reach the rates by itself.
        """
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
