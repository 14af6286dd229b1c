"""A crawl of archived pages at two sizes: lists of twenty products, each with a page of its own."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fastwrap import build, many, one
from testbed.archives import warc_member

from .pages import UTF8, product

WRAPPER = build(
    {
        "item": many("li.item").fields(
            detail=one("a::attr(href)").follow().fields(title="h1", link=many("a::attr(href)"))
        )
    },
    next_page="a[rel=next]::attr(href)",
)


def write_shop(path, count):
    rng, pages = random.Random(count), {}
    for start in range(0, count, 20):
        items = "".join(f"<li class=item><a href=/p{index}>{index}</a>" for index in range(start, start + 20))
        pages[f"l{start}"] = f"<ul>{items}</ul>" + (f"<a rel=next href=/l{start + 20}>" if start + 20 < count else "")
    pages |= {
        f"p{index}": f"<h1>{index}</h1>" + "".join(product(rng, index) for _ in range(40)) for index in range(count)
    }
    members = [warc_member(f"https://shop.example/{name}", html.encode(), UTF8) for name, html in pages.items()]
    rng.shuffle(members)
    path.write_bytes(b"".join(members))


def seconds(archive, jobs):
    arguments = [archive, "--start", "https://shop.example/l0", "--rows", "item", "-j", str(jobs), "-q", "--overwrite"]
    started = time.perf_counter()
    command = [sys.executable, "-m", "fastwrap", "run", "-e", WRAPPER.text, "-o", archive.with_name("o.parquet")]
    subprocess.run([*command, *arguments], check=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for count in (3000, 30_000):
            write_shop(archive := Path(folder, "shop.warc.gz"), count)
            print(f"{count:,} pages: {seconds(archive, 1):.2f} s on one worker, {seconds(archive, 2):.2f} s on two")
