"""What a run shows on standard error: faults as they come, a bar on a terminal, and the closing report."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence

from fastwrap.base.events import Fault
from fastwrap.bulk.comparison import outliers
from fastwrap.bulk.report import Report, Share
from fastwrap.sources.inputs import Input
from fastwrap.sources.listing import total_bytes

_BAR_WIDTH = 20
_REDRAW_SECONDS, _LOG_SECONDS = 0.1, 5
_MOST_SHOWN_FAULTS = 100
_MOST_GROUPS = 5


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Progress:
    def __init__(self, inputs: Sequence[Input | Fault], *, draws_bar: bool, keeps_log: bool = False):
        """If it `keeps_log` and draws no bar, `show` writes a plain line every few seconds."""
        self._draws_bar, self._keeps_log = draws_bar, keeps_log
        self._started = self._drawn = time.monotonic()
        self._pages = self._new_pages = self._bytes = self._new_bytes = self._faults = 0
        has_stream = any(isinstance(each, Input) and each.size is None and not each.is_unseen for each in inputs)
        self._total = 0 if has_stream else total_bytes(inputs)

    def __call__(self, input_bytes: int, report: Report, is_earlier: bool) -> None:
        self._pages += report.pages
        self._bytes += input_bytes
        if not is_earlier:
            self._new_pages += report.pages
            self._new_bytes += input_bytes
        for fault in (*report.faults, *report.notices):
            self.tell(fault)
        if self._draws_bar and time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            line = self._line(self._drawn - self._started)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def tell(self, fault: Fault) -> None:
        self._faults += 1
        if self._faults <= _MOST_SHOWN_FAULTS + 1:
            self.clear()
            more = "further faults are not shown; a run's --report lists them"
            print(f"fastwrap: {fault if self._faults <= _MOST_SHOWN_FAULTS else more}", file=sys.stderr)

    def show(self, preparation: str) -> None:
        self._started = time.monotonic()
        if self._draws_bar:
            print(f"\r{preparation}\x1b[K\r", end="", file=sys.stderr, flush=True)
        elif self._keeps_log and self._started - self._drawn >= _LOG_SECONDS:
            self._drawn = self._started
            print(f"fastwrap: {preparation}", file=sys.stderr, flush=True)

    def _line(self, seconds: float) -> str:
        rate = f"{counted(self._pages, 'page')}  {self._new_pages / seconds:,.0f} pages/s"
        if not self._total or not self._new_bytes:
            return rate
        share = min(1.0, self._bytes / self._total)
        minutes, rest = divmod(round(seconds * max(0, self._total - self._bytes) / self._new_bytes), 60)
        bar = ("#" * int(share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
        return f"[{bar}] {share:4.0%}  {rate}  {minutes // 60}:{minutes % 60:02}:{rest:02} left"

    def clear(self) -> None:
        if self._draws_bar:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def first_of(lines: Iterable[str], most: int = 20) -> list[str]:
    every = [*lines]
    return every[:most] + ([f"  and {len(every) - most:,} more; --report lists them"] if len(every) > most else [])


def _percent(seen: int, filled: int) -> float:
    """Rounded down, so that 100% means every one."""
    return 1000 * filled // max(seen, 1) / 10


def _field_lines(report: Report) -> Iterator[str]:
    width = max(map(len, report.fields), default=0)
    for name, field in report.fields.items():
        notes = [f"{field.mistyped:,} could not be converted"] if field.mistyped else []
        if field.extras:
            notes.append(f"{field.extras:,} further matches were not used")
        rate = f"{_percent(field.seen, field.filled):5.1f}% filled ({field.filled:,} of {field.seen:,})"
        yield "; ".join([f"  {name:{width}}  {rate}", *notes])


def _wrapper_lines(report: Report) -> list[str]:
    def line(name: str, share: Share) -> str:
        gaps = sorted((_percent(*own), field) for field, own in share.fields.items() if own[1] < own[0])
        filled = ", ".join(f"{field} {percent:g}%" for percent, field in gaps[:3]) + (", ..." if len(gaps) > 3 else "")
        return f"  {name}: {counted(share.pages, 'page')}, {counted(share.rows, 'row')}; {filled or 'all filled'}"

    mistyped = [
        f"{field_report.mistyped:,} of {name}" for name, field_report in report.fields.items() if field_report.mistyped
    ]
    largest = sorted(report.wrappers.items(), key=lambda pair: -pair[1].pages)
    return first_of(line(*each) for each in largest) + (
        [f"failed their type: {', '.join(mistyped)}"] if mistyped else []
    )


def report_lines(report: Report) -> Iterator[str]:
    line = f"{counted(report.pages, 'page')} read, {counted(report.rows, 'row')} written in {report.seconds:.1f} s"
    yield line + (f" ({report.resumed_pages:,} pages were done by an earlier run)" if report.resumed_pages else "")
    if report.skipped:
        yield "skipped: " + ", ".join(f"{count:,} {reason}" for reason, count in report.skipped.most_common())
    if report.truncated:
        yield f"truncated: {counted(report.truncated, 'page')}, written and marked with _truncated"
    if report.failed:
        yield f"failed: {report.failed:,}"
    yield from _wrapper_lines(report) if report.wrappers else _field_lines(report)
    yield from first_of((f"stands out: {outlier}" for outlier in outliers(report)), _MOST_GROUPS)
    largest = sorted(report.unmatched.items(), key=lambda pair: -pair[1].pages)
    lines = (
        f"no wrapper took {counted(unmatched.pages, 'page')} of {group}, such as {unmatched.sample}"
        for group, unmatched in largest
    )
    yield from first_of(lines, _MOST_GROUPS)
