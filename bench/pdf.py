"""Measures the reading of PDFs as pages: the accuracy of the tables, the speed, and how time and memory grow.

python -m bench.pdf

It needs the corpus and Chromium.
"""

import tracemalloc

import pypdfium2

import fastwrap
from bench.accuracy.pdf import table_f1
from bench.inference import fastest
from testbed.corpus import CORPUS
from testbed.printed_pages import competition_pdfs, printed_pdfs
from testbed.raw_pdfs import raw_pdf, rows_at

TABLES = fastwrap.load("tables")


def plain_text(data):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def report_speed(documents):
    page_count = sum(len(plain_text(data)) for data in documents)
    plain = fastest(lambda: [plain_text(data) for data in documents])
    own = fastest(lambda: [TABLES.extract(data) for data in documents])
    print(f"{page_count / own:.0f} pages per second, which is {plain / own:.2f} of PDFium's plain text")


def report_growth():
    rows = [("Item", "Count", "Price"), *((f"Part {number}", str(number), "1.50") for number in range(40))]
    for page_count in (100, 1000):
        data = raw_pdf(*[rows_at(110, (60, 220, 320), rows)] * page_count)
        seconds = fastest(lambda data=data: TABLES.extract(data))
        tracemalloc.start()
        TABLES.extract(data)
        print(f"{page_count} pages: {seconds:.2f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB in Python")
        tracemalloc.stop()


if __name__ == "__main__":
    for name, source in {"ICDAR 2013": competition_pdfs, "printed by Chromium": printed_pdfs}.items():
        held_out = list(source(CORPUS, False))
        print(f"{name}: F1 {table_f1(held_out):.3f} on {len(held_out)} held-out documents")
    report_speed([document.data for half in (True, False) for document in competition_pdfs(CORPUS, half)])
    report_growth()
