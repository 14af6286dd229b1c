"""Whole files and single records from a server on loopback, and the Arrow stream. Each is a whole process."""

import argparse
import csv
import itertools
import random
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq

from testbed.archives import warc_member
from testbed.file_server import FileServer

from .bulk import timed
from .jobs import LINKS
from .pages import generated, page_files

_STREAM = """
import fastwrap, pyarrow, sys
rows = fastwrap.stream(fastwrap.compile(sys.argv[1]), sys.argv[2], jobs=int(sys.argv[3]))
pyarrow.table(rows) if sys.argv[4] == "arrow" else pyarrow.Table.from_pylist([*rows])
"""


def members_of(pages, size):
    members, total = (
        [warc_member(f"https://site.example/{index}", page, "text/html") for index, page in enumerate(pages)],
        0,
    )
    for member in itertools.cycle(members):
        yield member
        if (total := total + len(member)) >= size:
            return


def write_index(path, members, count):
    """Of records that are spread over the archive, in no order. Returns their bytes."""
    rows = [*zip(itertools.accumulate(map(len, members), initial=0), map(len, members), strict=False)]
    chosen = random.Random(0).sample(rows[::2], count)
    with path.open("w") as file:
        csv.writer(file).writerows(
            [("warc_filename", "warc_record_offset", "warc_record_length"), *(("b.warc.gz", *row) for row in chosen)]
        )
    return sum(length for _, length in chosen)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="folders of HTML files; generated pages if none")
    pages = [path.read_bytes() for folder in parser.parse_args().folders for path in page_files(folder)]
    members = [*members_of(pages or generated(400), 100e6)]
    indexed = members * (4000 // len(members) + 1)
    files = {"a.warc.gz": b"".join(members), "b.warc.gz": b"".join(indexed)}
    with tempfile.TemporaryDirectory() as folder, FileServer(files).running() as server:
        archive, index, output = (Path(folder, name) for name in ("a.warc.gz", "index.csv", "out.parquet"))
        archive.write_bytes(files["a.warc.gz"])
        size, record_bytes = len(files["a.warc.gz"]), write_index(index, indexed, 2000)
        run = ["-m", "fastwrap", "run", "-e", LINKS, "-o", output, "--overwrite", "--quiet", "--base", server.url, "-j"]
        jobs = {
            "100 MB on disk, two workers": ([*run, 2, archive], 0, size, len(members)),
            "100 MB by HTTP, two workers": ([*run, 2, f"{server.url}/a.warc.gz"], 0, size, len(members)),
            "2,000 records, no delay, two workers": ([*run, 2, index], 0, record_bytes, 2000),
            "2,000 records, 50 ms, two workers": ([*run, 2, index], 0.05, record_bytes, 2000),
            "the same with 48 connections": ([*run, 2, index, "--connections", 48], 0.05, record_bytes, 2000),
        }
        for name, (command, server.delay, wanted, row_count) in jobs.items():
            server.requests.clear()
            server.sent_bytes = 0
            seconds = min(timed(command, 2) for _ in range(2))
            if pq.read_metadata(output).num_rows != row_count:
                sys.exit(f"{name}: rows are missing")
            asked = f"{len(server.requests) // 2:6} requests {server.sent_bytes / 2 / wanted:6.3f}x the bytes"
            print(f"{name:40}{seconds:6.2f} s {asked}")
        for name, workers, way in [("dicts", 1, "dicts"), ("Arrow", 1, "arrow"), ("Arrow, two workers", 2, "arrow")]:
            seconds = min(timed(["-c", _STREAM, LINKS, archive, workers, way], 2) for _ in range(2))
            print(f"{'100 MB to a table by ' + name:40}{seconds:6.2f} s")


if __name__ == "__main__":
    main()
