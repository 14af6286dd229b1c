"""Whole runs on a .warc.gz with and without skipping, beside the time that inflating all of it takes.

A figure is libdeflate's CPU time for the file over that of the run, with one worker. Only a run that skips records
can exceed 1. The last lines give the main process's share of the CPU time, without its start-up.
"""

import argparse
import compileall
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import deflate

import fastwrap
from fastwrap import build, items, many, one
from testbed.archives import warc_member

from .pages import UTF8, from_folder, generated

LINKS = build({"title": "title", "link": many("a::attr(href)").url()})
JOBS = {
    "one host in fifty": (LINKS, "--url", r"//site7\."),
    "a rare class": (build({"card": many("li.wprm-recipe-ingredient")}), "--rows", "card"),
    "a rare item": (build({"event": items("Event").json("name")}), "--rows", "event"),
    "a tag of the head": (build({"image": one("meta[property='og:image']::attr(content)")}),),
    "title and absolute links": (LINKS,),
}


def cpu_seconds(whose):
    usage = resource.getrusage(whose)
    return usage.ru_utime + usage.ru_stime


def inflating_seconds(members):
    started = time.process_time()
    for member in members:
        deflate.gzip_decompress(member)
    return time.process_time() - started


def run_seconds(arguments, **variables):
    started = cpu_seconds(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "fastwrap", "run", *arguments, "-j", "1", "--overwrite", "--quiet"]
    subprocess.run(command, check=True, env=os.environ | variables)
    return cpu_seconds(resource.RUSAGE_CHILDREN) - started


def main_process_share(archives, output):
    own, workers = cpu_seconds(resource.RUSAGE_SELF), cpu_seconds(resource.RUSAGE_CHILDREN)
    fastwrap.run(LINKS, archives, output, overwrite=True)
    own, workers = cpu_seconds(resource.RUSAGE_SELF) - own, cpu_seconds(resource.RUSAGE_CHILDREN) - workers
    return own / (own + workers)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", help="folders of HTML files; generated pages if none")
    parser.add_argument("--gigabytes", type=float, default=2, help="of HTML; the pages are repeated")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    pages = [page for folder in arguments.folders for page in from_folder(folder)] or generated(400)
    members = [warc_member(f"https://site{at % 50}.example/{at}", page, UTF8) for at, page in enumerate(pages)]
    members *= max(1, round(arguments.gigabytes * 1e9 / sum(map(len, pages))))
    compileall.compile_dir(Path(fastwrap.__file__).parent, quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        archive, output = Path(folder, "pages.warc.gz"), Path(folder, "rows.parquet")
        with archive.open("wb") as file:
            file.writelines(members)
        for name, (wrapper, *options) in JOBS.items():
            command = ["-e", wrapper.text, archive, *options, "-o", output]
            rounds = [
                (inflating_seconds(members), run_seconds(command), run_seconds(command, FASTWRAP_NO_SKIPPING="1"))
                for _ in range(arguments.rounds)
            ]
            inflating, skipping, plain = map(min, zip(*rounds, strict=True))
            print(f"{name:26}{inflating / skipping:5.2f}, and without skipping {inflating / plain:.2f}")
        copies = [Path(folder, f"copy{number}.warc.gz") for number in range(6)]
        for copy in copies:
            copy.hardlink_to(archive)
        for name in ("rows.jsonl", "rows.parquet", "shards"):
            print(f"the main process, writing {name:14}{main_process_share(copies, Path(folder, name)):.1%}")


if __name__ == "__main__":
    main()
