"""A folder of wrappers beside one wrapper, sorting beside a plain run, and sorting a million pages."""

import argparse
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import fastwrap
from testbed.archives import warc_member

from .pages import page_files

_RULES = """@one title
title(S, X) <- document(_, S), subelem(S, css("h1"), X).
link(S, X) <- document(_, S), subelem(S, css("a::attr(href)"), X).
"""
_TAGS = ("div", "span", "section", "b", "em", "nav", "article")
_WORDS = [a + b + c for a in ("re", "co", "na", "tu") for b in "lmprstvz" for c in ("ix", "on", "el", "ar", "um")]


def least_seconds(job):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        job()
        times.append(time.perf_counter() - started)
    return min(times)


def compare_with_one_wrapper(pages, folder, sites=1000):
    """The archive has each site three times. A run of a third of it takes the start-up out."""
    marked = [pages[index % len(pages)] + b'<i class="site-%d"></i>' % index for index in range(sites)]
    members = b"".join(
        warc_member(f"https://s{index}.example/p", page, "text/html") for index, page in enumerate(marked)
    )
    (folder / "small.warc.gz").write_bytes(members)
    (folder / "large.warc.gz").write_bytes(members * 3)

    def running(wrapper):
        return lambda archive: fastwrap.run(wrapper, archive, folder / "out.jsonl", jobs=1, overwrite=True)

    def matching(line):
        texts = {f"s{index}": f"@match {line.format(index)}\n{_RULES}" for index in range(sites)}
        return running(fastwrap.WrapperFolder({name: fastwrap.compile(text) for name, text in texts.items()}))

    def seconds(job):
        return least_seconds(lambda: job(folder / "large.warc.gz")) - least_seconds(
            lambda: job(folder / "small.warc.gz")
        )

    plain = seconds(running(fastwrap.compile(_RULES)))
    jobs = {
        f"{sites:,} wrappers by host": matching('host "s{}.example"'),
        f"{sites:,} wrappers by a class": matching('css("i.site-{}")'),
        "sorting": lambda archive: fastwrap.discover(archive, most=0),
    }
    for name, job in jobs.items():
        print(f"{name}: {seconds(job) / plain:.2f} times a plain run")


def page_of(template, number):
    chance = random.Random(template)
    boxes = [(chance.choice(_TAGS), "-".join(chance.choices(_WORDS, k=2))) for _ in range(30)]
    return "".join(f"<{tag} class={name}>{number}</{tag}>" for tag, name in boxes).encode()


def sort_archive(path):
    started = time.perf_counter()
    count = len(fastwrap.discover(path, most=0).templates)
    return time.perf_counter() - started, count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def sort_a_million(folder, templates=10_000):
    """All are of one host, so that URLs do not help."""
    tenth = (
        b"".join(
            warc_member(f"https://a.example/{index}", page_of(index, turn), "text/html") for index in range(templates)
        )
        for turn in range(10)
    )
    members = b"".join(tenth)
    for times in (1, 10):
        with (folder / "pile.warc.gz").open("wb") as file:
            file.writelines([members] * times)
        with ProcessPoolExecutor(1) as process:
            seconds, count, peak = process.submit(sort_archive, folder / "pile.warc.gz").result()
        print(f"{10 * templates * times:,} pages: {count:,} templates in {seconds:.1f} s, {peak:.0f} MB at the peak")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of real pages")
    pages = [path.read_bytes() for path in page_files(parser.parse_args().pages)]
    with tempfile.TemporaryDirectory() as folder:
        sort_a_million(Path(folder))
        compare_with_one_wrapper(pages, Path(folder))


if __name__ == "__main__":
    main()
