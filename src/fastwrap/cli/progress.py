"""What a run shows on standard error: faults as they come, a bar on a terminal, and the closing report."""

import shutil
import sys
import time
from collections.abc import Iterator, Sequence

from fastwrap.base.events import Fault
from fastwrap.bulk.report import Report
from fastwrap.sources.inputs import Input
from fastwrap.sources.listing import total_bytes

_BAR_WIDTH = 20
_REDRAW_SECONDS = 0.1
_MOST_SHOWN_FAULTS = 100


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


class Progress:
    def __init__(self, inputs: Sequence[Input | Fault], *, draws_bar: bool):
        self._draws_bar = draws_bar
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
            self._faults += 1
            if self._faults <= _MOST_SHOWN_FAULTS + 1:
                self.clear()
                more = "further faults are not shown; --report lists them"
                print(f"fastwrap: {fault if self._faults <= _MOST_SHOWN_FAULTS else more}", file=sys.stderr)
        if self._draws_bar and time.monotonic() - self._drawn > _REDRAW_SECONDS:
            self._drawn = time.monotonic()
            line = self._line(self._drawn - self._started)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    def show(self, preparation: str) -> None:
        self._started = time.monotonic()
        if self._draws_bar:
            print(f"\r{preparation}\x1b[K\r", end="", file=sys.stderr, flush=True)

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


def report_lines(report: Report) -> Iterator[str]:
    line = f"{counted(report.pages, 'page')} read, {counted(report.rows, 'row')} written in {report.seconds:.1f} s"
    yield line + (f" ({report.resumed_pages:,} pages were done by an earlier run)" if report.resumed_pages else "")
    if report.skipped:
        yield "skipped: " + ", ".join(f"{count:,} {reason}" for reason, count in report.skipped.most_common())
    if report.truncated:
        yield f"truncated: {counted(report.truncated, 'page')}, written and marked with _truncated"
    if report.failed:
        yield f"failed: {report.failed:,}"
    width = max(map(len, report.fields), default=0)
    for name, field in report.fields.items():
        # Rounded down, so that 100% means every one.
        percent = 1000 * field.filled // max(field.seen, 1) / 10
        notes = [f"{field.mistyped:,} failed their type or were no JSON"] * bool(field.mistyped)
        notes += [f"{field.extras:,} more left out by @one"] * bool(field.extras)
        yield "; ".join([f"  {name:{width}}  {percent:5.1f}% filled ({field.filled:,} of {field.seen:,})", *notes])
