"""Reads the visible words of a PDF's pages, with their boxes and styles.

pypdfium2 opens and renders the pages. The work for each glyph is done in kernels/pdf, which calls PDFium directly.
"""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from fastwrap._pdf import Drawings, Pdfium, PdfText, PdfWords
from fastwrap.base.errors import PageError
from fastwrap.layout.boxes import RenderedPage, Style, Word

_PIXELS_PER_POINT, _PIXELS_PER_POINT_OF_A_PICTURE = 1.5, 2.0
_MOST_PIXELS = 16_000_000
_LONGEST_SIDE = 30_000  # pixels
_UNTURNED_WEIGHT = 4  # a page is turned only if over this many times more text is then upright
_MARKER_REACH = 1024  # bytes at the start and the end of a file in which %PDF- and %%EOF are sought
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|[-,]bd|cmbx")
_ITALIC = re.compile(rb"(?i)italic|oblique|[-,](?:bold|bd)?it\b|cmti")
# PDFium is not safe for threads, even on different documents. The garbage collector may close an abandoned document
# in a thread that holds the lock, so the lock is reentrant.
_pdfium_lock = threading.RLock()


def _address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


_LIBRARY = Pdfium(lambda name: _address_of(getattr(pdfium, name)))
_style_of = lru_cache(1024)(Style._make)


@lru_cache(256)
def _weight_and_slant(font: bytes) -> tuple[bool, bool]:
    return bool(_BOLD.search(font)), bool(_ITALIC.search(font))


def _upright(page: Any, turns: int) -> tuple[PdfMatrix, float, float]:
    """Return the matrix from the page's coordinates to its picture's, and the picture's width and height.

    The picture is turned clockwise by the page's own rotation, and by `turns` further quarter turns.
    """
    left, bottom, right, top = page.get_bbox()
    matrix, width, height = PdfMatrix(1, 0, 0, -1, -left, top), right - left, top - bottom
    for _ in range((page.get_rotation() // 90 + turns) % 4):
        matrix, width, height = matrix.multiply(PdfMatrix(0, 1, -1, 0, height, 0)), height, width
    return matrix, width, height


def _normalised(text: str) -> str:
    """Return the text in NFC, with ligatures as letters, and without control, private or unassigned characters."""
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    # The ligatures from ff to st.
    text = re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", "".join(char for char in text if unicodedata.category(char)[0] != "C"))


def _page(page: Any, number: int, *, with_image: bool) -> tuple[RenderedPage, bool]:
    """Return the page, turned so that most of its text is upright, and whether it has an image."""
    with closing(page.get_textpage()) as text:
        angles = Counter(PdfText(_LIBRARY, _address_of(text.raw), _upright(page, 0)[0].get()).angles())
        turns = max(
            range(4), key=lambda turn: angles[(90 * turn + 180) % 360 - 180] * (1 if turn else _UNTURNED_WEIGHT)
        )
        matrix, width, height = _upright(page, turns)
        drawings = Drawings(_LIBRARY, _address_of(page.raw), matrix.get())
        if not (angles or with_image) or min(width, height) < 1:
            return RenderedPage(number, width, height, []), drawings.picture_area > 0
        glyphs = PdfText(_LIBRARY, _address_of(text.raw), matrix.get())
        written = PdfWords(glyphs, drawings, width, height, _weight_and_slant)
    largest = min(math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
    scale = min(_PIXELS_PER_POINT, largest)
    pixels = image = None
    if drawings.has_colour and not written.is_scan:  # only the rendered page shows what is really behind a word
        bitmap = page.render(scale=scale, rotation=90 * turns, force_bitmap_format=pdfium.FPDFBitmap_BGRx)
        pixels = bitmap.to_numpy().view(np.uint32)[..., 0]
    if with_image:
        bitmap = page.render(scale=min(_PIXELS_PER_POINT_OF_A_PICTURE, largest), rotation=90 * turns)
        image = bitmap.to_pil().convert("RGB")
    words = [
        Word(normalised, box, _style_of(style), angle, is_spaced)
        for text, box, style, angle, is_spaced in written.seen(pixels, scale)
        if (normalised := _normalised(text))
    ]
    return RenderedPage(number, width, height, words, drawings.rules, image), drawings.picture_area > 0


def _opened(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise PageError("the PDF is encrypted; save a copy without its password, as qpdf --decrypt does") from None
        if b"%PDF-" not in data[:_MARKER_REACH]:
            raise PageError("this is no PDF" if data else "the file is empty") from None
        fault = "damaged" if b"%%EOF" in data[-_MARKER_REACH:] else "cut short"
        raise PageError(f"the PDF is {fault} and cannot be opened") from None


@contextmanager
def _document_of(data: bytes) -> Iterator[Any]:
    with _pdfium_lock:
        document = _opened(data)
    try:
        yield document
    finally:
        with _pdfium_lock:
            document.close()


def pdf_pages(data: bytes, pages: Container[int] | None, *, with_images: bool = False) -> Iterator[RenderedPage]:
    """Yield the pages whose numbers are in `pages`, or all. Raises PageError at the end if none had text.

    The lock is not held while the caller has a page, since a caller that fails may never come back.
    """
    has_text = has_image = False
    with _document_of(data) as document:
        with _pdfium_lock:
            page_count = len(document)
        numbers = [number for number in range(1, page_count + 1) if pages is None or number in pages]
        if not numbers:
            raise PageError(f"the PDF has none of the chosen pages; its last is {page_count}")
        for number in numbers:
            try:
                with _pdfium_lock, closing(document[number - 1]) as page:
                    rendered_page, is_pictured = _page(page, number, with_image=with_images)
            except pypdfium2.PdfiumError:
                raise PageError(f"page {number} of the PDF is damaged; --pages can leave it out") from None
            has_text, has_image = has_text or bool(rendered_page.words), has_image or is_pictured
            yield rendered_page
    if not has_text:
        cause = (
            "is scanned: it has pictures and no text; OCR, as by ocrmypdf, adds it"
            if has_image
            else "has no visible text; it may be drawn as outlines"
        )
        where = "" if pages is None else ", in the chosen pages,"
        raise PageError(f"the PDF{where} {cause}")
