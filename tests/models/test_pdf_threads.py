"""PDFium serves one thread at a time, and no reader keeps the others out."""

from concurrent.futures import ThreadPoolExecutor

from fastwrap.layout.pdf import pdf_pages
from testbed.timetables import pdf

from .test_layout import TABLE, stops, under_headings


def test_a_pdf_that_was_left_half_read_does_not_hold_up_the_next():
    """A kept exception leaves the reader of a refused PDF in that state."""
    document = pdf(under_headings)
    abandoned = pdf_pages(document, None)
    next(abandoned)
    with ThreadPoolExecutor(1) as thread:
        try:
            assert thread.submit(stops, document).result(timeout=60) == TABLE
        finally:
            abandoned.close()
