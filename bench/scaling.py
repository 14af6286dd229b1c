"""How time and memory grow from 10,000 to 100,000 rows in one parent, and how work grows with a second thread."""

import gc
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import fastwrap

from .jobs import LINKS
from .kernels import KERNELS
from .pages import UTF8, generated, rows_page


def best_seconds(tasks, rounds):
    best = [float("inf")] * len(tasks)
    for _ in range(rounds):
        for index, task in enumerate(tasks):
            gc.collect()
            started = time.perf_counter()
            task()
            best[index] = min(best[index], time.perf_counter() - started)
    return best


def memory_field(name, process="self"):
    with open(f"/proc/{process}/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith(name))


def print_peak_growth(kernel):
    """Runs in a process of its own, which has not yet seen a large page."""
    wrapper, page = fastwrap.compile(KERNELS[kernel]), sys.stdin.buffer.read()
    with open("/proc/self/clear_refs", "w") as reset:
        reset.write("5")
    before = memory_field("VmRSS")
    wrapper.extract(page, content_type=UTF8)
    print(memory_field("VmHWM") - before)


def peak_growth(kernel, page):
    code = f"from bench.scaling import print_peak_growth; print_peak_growth({kernel!r})"
    return int(subprocess.run([sys.executable, "-c", code], input=page, capture_output=True, check=True).stdout)


def thread_gain():
    wrapper, pages = fastwrap.compile(LINKS), generated() * 100

    def work(_):
        for page in pages:
            wrapper.extract(page, content_type=UTF8)

    with ThreadPoolExecutor(2) as pool:
        one, two = best_seconds([lambda: list(pool.map(work, [0])), lambda: list(pool.map(work, [0, 1]))], 7)
    return 2 * one / two


def main():
    pages = rows_page(10_000), rows_page(100_000)
    for kernel, text in KERNELS.items():
        wrapper = fastwrap.compile(text)
        small, large = best_seconds([lambda p=page, w=wrapper: w.extract(p, content_type=UTF8) for page in pages], 9)
        less, more = (peak_growth(kernel, page) for page in pages)
        print(f"{kernel:22}{1e3 * small:6.1f} ms {1e3 * large:6.1f} ms {large / small:5.1f}x", end="   ")
        print(f"{less / 1e6:5.1f} MB {more / 1e6:5.1f} MB {more / less:5.1f}x")
    print(f"two threads do {thread_gain():.2f} times the work of one")


if __name__ == "__main__":
    main()
