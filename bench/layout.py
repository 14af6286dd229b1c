"""How long `layout` takes after rendering, and how that grows.

python -m bench.layout [CORPUS]

With a CORPUS that has timetables/, the first page of each PDF there is timed too.
"""

import sys
from itertools import product
from pathlib import Path

import fastwrap
from bench.inference import fastest
from fastwrap.layout.analysis import Analysis
from fastwrap.layout.chunker import Chunker
from fastwrap.layout.contents import Document
from fastwrap.layout.pdf import pdf_pages
from testbed import EXAMPLE_MODELS
from testbed.timetables import in_rows, pdf, schedule

MODEL = fastwrap.load_model(EXAMPLE_MODELS / "timetable.toml")
CHUNKER = Chunker(MODEL, fastwrap.Limits())
NAMES = [f"{a}{b}{c} Road".title() for a, b, c in product("bcdfgklmnp", "aeiou", "lmnrstvxzk")]


def after_rendering(document, pages=None):
    sheets = list(pdf_pages(document, pages))

    def analyse():
        return Analysis(Document(sheets, CHUNKER), MODEL, None, explains=False)

    return sum(mapping.records for mapping in analyse().used), fastest(analyse)


def made(stops, pages):
    height = 100 + 9 * stops
    table = schedule(NAMES[:stops], trips=20)
    return pdf(
        *[lambda page: in_rows(page, table, top=height - 50, first=80, step=24, size=6)] * pages, size=(620, height)
    )


def main():
    count, base = after_rendering(made(50, 1))
    print(f"{count:,} times on a page: {base:.2f} s")
    for name, document in (("on one page", made(500, 1)), ("on ten pages", made(50, 10))):
        count, seconds = after_rendering(document)
        print(f"{count:,} times {name}: {seconds / base:.1f} times as long")
    for path in sorted(Path(sys.argv[1], "timetables").glob("*.pdf")) if sys.argv[1:] else ():
        print("{:28}{:6,} times {:.2f} s".format(path.name, *after_rendering(path.read_bytes(), {1})))


if __name__ == "__main__":
    main()
