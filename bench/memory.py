"""Memory over a million calls of `extract`, after one huge page, and in a bulk run of a million pages."""

import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import fastwrap
from testbed.archives import warc_member

from .jobs import LINKS
from .pages import UTF8, product, rows_page
from .products import WRAPPER
from .scaling import memory_field


def small_page(number):
    return f"<title>Page {number}</title><ul>{product(random.Random(number), number) * 3}</ul>".encode()


def calls():
    pages, readings = [*map(small_page, range(1000))], []
    for round_ in range(1, 1001):
        for page in pages:
            WRAPPER.extract(page, content_type=UTF8)
        readings += [memory_field("VmRSS") / 1e6] * (round_ in (10, 1000))
    print("extract: {:.1f} MB after 10,000 calls, {:.1f} MB after 1,000,000".format(*readings))
    huge = rows_page(750_000)
    size = len(huge)
    fastwrap.compile(LINKS).extract(huge, content_type=UTF8)
    del huge
    print(
        f"a page of {size / 1e6:.0f} MB: {memory_field('VmHWM') / 1e6:.0f} MB at the peak, "
        f"{memory_field('VmRSS') / 1e6:.1f} MB after"
    )


def bulk_run(folder, thousands):
    archive = Path(folder, f"{thousands}.warc.gz")
    members = b"".join(warc_member(f"https://site.example/{index}", small_page(index), UTF8) for index in range(1000))
    with archive.open("wb") as file:
        file.writelines([members] * thousands)
    peaks, started = {}, time.perf_counter()
    command = [
        sys.executable,
        "-m",
        "fastwrap",
        "run",
        "-e",
        LINKS,
        archive,
        "-o",
        f"{folder}/out{thousands}",
        "-q",
        "-j2",
    ]
    with subprocess.Popen(command) as run:
        while run.poll() is None:
            with suppress(OSError, StopIteration):
                children = [path.read_text() for path in Path(f"/proc/{run.pid}/task").glob("*/children")]
                for process in [run.pid, *map(int, " ".join(children).split())]:
                    peaks[process] = memory_field("VmHWM", process) / 1e6
            time.sleep(0.05)
    rate = 1000 * thousands / (time.perf_counter() - started)
    assert run.returncode == 0
    coordinator = peaks.pop(run.pid)
    print(
        f"{thousands * 1000:,} pages: {rate:,.0f} pages/s, {max(peaks.values()):.0f} MB a worker, "
        f"{coordinator:.0f} MB the main process"
    )


if __name__ == "__main__":
    calls()
    with tempfile.TemporaryDirectory() as scratch:
        bulk_run(scratch, 100)
        bulk_run(scratch, 1000)
