"""Where a wrapper's time goes, on one core."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fastwrap._core import PageBatch, is_skipping_allowed
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture
from fastwrap.base.user_functions import Change, after_post
from fastwrap.elog.printer import serialise_extraction
from fastwrap.engine.routing import host_of
from fastwrap.plan.compiled import Compiled
from fastwrap.plan.tables import NONE

_WINDOW_BYTES = 32 << 20
_WINDOW_PAGES = 10_000


class Measurement:
    """Pages are taken a window at a time. Each window runs once plainly, for the rate, and once with clocks inside."""

    def __init__(
        self, compiled: Compiled, wants_host: Callable[[str], bool] | None, rows: str | None, post: Change | None
    ):
        self._wants_host, self._post = wants_host, post
        self._plan, self._engine = compiled.first_page().planned(None if compiled.follows_links else rows)
        self._seconds: dict[str, float] = dict.fromkeys(["reading", "extracting", "post"], 0.0)
        self._stage_nanoseconds = [0, 0, 0, 0, 0]
        self._rule_nanoseconds = [0] * len(self._plan.tables.rules)
        self._pages = Counter[str]()
        self._records = self._uninflated_records = 0

    def _measure_window(self, window: list[Capture], deadline: float) -> None:
        """The run with clocks takes about as long as the plain one, so the plain one gets half of the time."""
        halfway, done = (time.perf_counter() + deadline) / 2, []
        for page in window:
            started = time.perf_counter()
            if started > halfway and self._page_count():
                break
            try:
                rows = self._engine.rows(page, page.url, page.content_type)
            except PageError:
                self._pages["refused"] += 1
                continue
            self._seconds["extracting"] += time.perf_counter() - started
            if self._post:
                started = time.perf_counter()
                for row in rows:
                    after_post(self._post, row, page.source, page.url)
                self._seconds["post"] += time.perf_counter() - started
            self._pages.update(pages=1, bytes=len(page.body))
            done.append(page)
        for page in done:
            fate, stages, counts = self._engine.profile(page, page.url, page.content_type)
            self._pages[fate] += 1
            self._stage_nanoseconds = [*map(sum, zip(self._stage_nanoseconds, stages, strict=True))]
            for number, rule in enumerate(self._plan.tables.rules):
                self._rule_nanoseconds[number] += counts[rule.slot]["nanoseconds"]

    def _pages_in(self, batches: Iterable[PageBatch]) -> Iterator[Capture]:
        for batch in batches:
            self._records += len(batch) + sum(batch.skipped.values())
            self._uninflated_records += batch.uninflated_records
            yield from (page for page in batch if not self._wants_host or self._wants_host(host_of(page.url)))

    def measure(self, batches: Iterable[PageBatch], seconds: float) -> None:
        pages, deadline = self._pages_in(batches), time.perf_counter() + seconds
        while True:
            started, window, size = time.perf_counter(), list[Capture](), 0
            halfway = (started + deadline) / 2
            for page in pages:
                window.append(page)
                size += len(page.body)
                if size >= _WINDOW_BYTES or len(window) >= _WINDOW_PAGES or time.perf_counter() > halfway:
                    break
            reading_seconds, earlier_count = time.perf_counter() - started, self._page_count()
            self._measure_window(window, deadline)
            measured_share = (self._page_count() - earlier_count) / len(window) if window else 1
            self._seconds["reading"] += reading_seconds * measured_share
            if not window or measured_share < 1 or time.perf_counter() > deadline:
                return

    def _page_count(self) -> int:
        return self._pages["pages"] + self._pages["refused"]

    def figures(self) -> dict[str, Any]:
        pages, seconds = self._pages["pages"], self._seconds
        if not pages:
            raise FastwrapError(
                "there are no pages to measure; the inputs have none, or a filter or @match excludes them"
            )
        scanned_pages = self._pages["parsed"] + self._pages["stopped early"]
        leaves_out_text = is_skipping_allowed() and "text" not in self._plan.obstacles
        total = sum(seconds.values())
        # The clocks inside slow the run, so they only divide the time of the plain one.
        decoding, flattening, text, _, output = self._stage_nanoseconds
        scale = seconds["extracting"] / max(1, decoding + flattening + text + output + sum(self._rule_nanoseconds))
        labels = [f"{rule.pattern}: {serialise_extraction(rule)}" for edge in self._plan.edges for rule in edge.rules]
        return {
            "pages": pages,
            "bytes": self._pages["bytes"],
            "refused": self._pages["refused"],
            "repaired_share": self._pages["repaired"] / pages,
            "skipped_shares": {
                "inflating": self._uninflated_records / self._records,
                "parsing": self._pages["unparsed"] / pages,
                "scanning": self._pages["stopped early"] / pages,
                "text": scanned_pages / pages if leaves_out_text else 0.0,
            },
            "obstacles": {
                stage: reason if rule == NONE else f"{reason} ({labels[rule]})"
                for stage, (reason, rule) in self._plan.obstacles.items()
            },
            "pages_per_second": pages / total,
            "megabytes_per_second": self._pages["bytes"] / 1e6 / total,
            "seconds": {
                "reading": seconds["reading"],
                "decoding": decoding * scale,
                "flattening": (flattening + text) * scale,
                "rules": sum(self._rule_nanoseconds) * scale,
                "output": output * scale,
                **({"post": seconds["post"]} if self._post else {}),
            },
            "rules": [
                {"rule": label, "seconds": spent * scale}
                for label, spent in zip(labels, self._rule_nanoseconds, strict=True)
            ],
        }
