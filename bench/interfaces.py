"""Every feature through every interface, on small and large pages, with the worst ratio first.

A peer does the job of `features.py` and delivers it in the same shape, with FastWARC to read and pyarrow to write.
"""

import argparse
import compileall
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from fastwarc.warc import ArchiveIterator, WarcRecordType

import fastwrap
from testbed.archives import warc_member

from .compare import comparable
from .features import FEATURES, URL
from .pages import catalogue_pages

SIZES = {"small": (1, 1000), "large": (150, 20)}  # products on a page, and pages


def in_memory(feature, wrapper, pages, content_type):
    peer = feature.peer
    pairs = {
        "extract": (
            lambda: [wrapper.extract(page, URL, content_type) for page in pages],
            lambda: [{"v": peer(page)} for page in pages],
        ),
        "extract_rows": (
            lambda: [wrapper.extract_rows(page, "v", URL, content_type) for page in pages],
            lambda: [[{"v": value} for value in peer(page)] for page in pages],
        ),
        "extract_arrow": (
            lambda: wrapper.extract_arrow(pages, [URL] * len(pages), content_type=content_type),
            lambda: pa.table({"v": [peer(page) for page in pages]}),
        ),
    }
    if feature.selector:
        pairs["Page.css"] = (
            lambda: [fastwrap.Page(page, URL, content_type).css(feature.selector) for page in pages],
            lambda: [peer(page) for page in pages],
        )
    return pairs


def from_archive(feature, wrapper, archive):
    output = archive.with_name("rows.parquet")

    def peer_rows():
        with archive.open("rb") as file:
            records = ArchiveIterator(file, record_types=WarcRecordType.response)
            return [
                {"url": record.headers["WARC-Target-URI"], "v": feature.peer(record.reader.read())}
                for record in records
            ]

    return {
        "stream": (lambda: list(fastwrap.stream(wrapper, archive)), peer_rows),
        "run": (
            lambda: fastwrap.run(wrapper, archive, output, jobs=1, overwrite=True),
            lambda: pq.write_table(pa.Table.from_pylist(peer_rows()), output, compression="zstd"),
        ),
    }


def best_seconds(pair, rounds):
    """By the clock on the wall, since `run` has a process of its own."""
    best = [float("inf")] * 2
    for _ in range(rounds):
        for side, work in enumerate(pair):
            started = time.perf_counter()
            work()
            best[side] = min(best[side], time.perf_counter() - started)
    return best


def measure(name, size, archive, rounds):
    feature, (products, count) = FEATURES[name], SIZES[size]
    wrapper, content_type = fastwrap.build({"v": feature.field}), f"text/html; charset={feature.charset}"
    pages = catalogue_pages(products, count, feature.charset)
    ours, theirs = [wrapper.extract(page, URL, content_type)["v"] for page in pages], [*map(feature.peer, pages)]
    if not any(ours) or comparable(ours) != comparable(theirs):
        sys.exit(f"{name}: the values differ from the peer's on {size} pages")
    archive.write_bytes(10 * b"".join(warc_member(URL, page, content_type) for page in pages))
    for copies, pairs in (
        (1, in_memory(feature, wrapper, pages, content_type)),
        (10, from_archive(feature, wrapper, archive)),
    ):
        for interface, pair in pairs.items():
            seconds, peer_seconds = best_seconds(pair, rounds)
            yield peer_seconds / seconds, name, interface, size, copies * sum(map(len, pages)) / 1e6 / seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", nargs="+", choices=FEATURES, default=list(FEATURES))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    compileall.compile_dir(Path(fastwrap.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "pages.warc.gz")
        jobs = [(name, size) for name in arguments.features for size in SIZES]
        cells = sorted(cell for name, size in jobs for cell in measure(name, size, archive, arguments.rounds))
    by_interface = {}
    for ratio, name, interface, size, rate in cells:
        print(f"{ratio:6.2f}x  {name:19}{interface:15}{size:6}{rate:8.0f} MB/s")
        by_interface.setdefault((interface, size), []).append(ratio)
    print("Geometric means:")
    for (interface, size), ratios in sorted(by_interface.items()):
        print(f"{statistics.geometric_mean(ratios):6.2f}x  {interface:15}{size}")


if __name__ == "__main__":
    main()
