"""Title and links from a .warc.gz to Parquet, whole process, beside pipelines built on FastWARC.

Unless its name says otherwise, a run is held to as many cores as it has workers, so
 fastwrap's coordinator gets no core of its own.
"""

import argparse
import compileall
import itertools
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
from w3lib.encoding import html_encoding

import fastwrap
from testbed.archives import warc_member

from .jobs import LINKS
from .pages import generated, page_files

_PEERS = Path(__file__).with_name("bulk_peers.py")


def write_archive(path, pages, html_bytes, with_charset):
    types = [f"text/html; charset={html_encoding(None, page)}" if with_charset else "text/html" for page in pages]
    members = [warc_member(f"https://site.example/{index}", page, types[index]) for index, page in enumerate(pages)]
    total = 0
    with path.open("wb") as file:
        for page, member in itertools.cycle(zip(pages, members, strict=True)):
            file.write(member)
            total += len(page)
            if total >= html_bytes:
                return total


def timed(command, cores):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *map(str, command)], check=True, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
    )
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="folders of HTML files; generated pages if none")
    parser.add_argument("--gigabytes", type=float, default=1, help="of HTML; the pages are repeated")
    parser.add_argument("--no-charset", action="store_true", help="leave the charset out of the HTTP headers")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pages = [path.read_bytes() for folder in arguments.folders for path in page_files(folder)] or generated(400)
    compileall.compile_dir(Path(fastwrap.__file__).parent, quiet=1)  # as installing does, for the peers too
    with tempfile.TemporaryDirectory() as folder:
        archive, ours, theirs = (Path(folder, name) for name in ("pages.warc.gz", "ours.parquet", "theirs.parquet"))
        size = write_archive(archive, pages, arguments.gigabytes * 1e9, not arguments.no_charset)
        command = ["-m", "fastwrap", "run", "-e", LINKS, archive, "-o", ours, "--overwrite", "--quiet", "-j"]
        runs = {
            "fastwrap, one worker": ([*command, 1], 1),
            "fastwrap, one worker, two cores": ([*command, 1], 2),
            "fastwrap, two workers": ([*command, 2], 2),
            "FastWARC, reading only": ([_PEERS, "read", archive], 1),
            "FastWARC + frostwork + pyarrow": ([_PEERS, "frostwork", archive, theirs], 1),
            "FastWARC + selectolax + pyarrow": ([_PEERS, "selectolax", archive, theirs], 1),
        }
        best = dict.fromkeys(runs, float("inf"))
        for _ in range(arguments.rounds):
            for name, (command, cores) in runs.items():
                best[name] = min(best[name], timed(command, cores))
        links = [pq.read_table(path)["link"].slice(0, len(pages)).to_pylist() for path in (ours, theirs)]
        same = sum(a == b for a, b in zip(*links, strict=True)) / len(links[0])
        if same < 0.98 or pq.read_metadata(ours).num_rows != pq.read_metadata(theirs).num_rows:
            sys.exit(f"the links agree with selectolax on only {same:.0%} of the pages")
    print(f"{size / 1e9:.2f} GB of HTML; the links agree with selectolax on {same:.1%} of the pages")
    for name, seconds in best.items():
        ratio = seconds / best["fastwrap, one worker"]
        print(f"{name:33}{seconds:6.2f} s {size / 1e6 / seconds:6.0f} MB/s   one worker is {ratio:.2f}x")
    print(f"two workers are {best['fastwrap, one worker'] / best['fastwrap, two workers']:.2f}x one")


if __name__ == "__main__":
    main()
