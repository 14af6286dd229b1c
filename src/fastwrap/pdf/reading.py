"""Opens a PDF, and reads the visible words of its pages.

pypdfium2 opens and renders the pages. The work for each glyph is done in kernels/pdf, which calls PDFium directly.
"""

import ctypes
import math
import os
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import pypdfium2
import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from fastwrap._pdf import Drawings, Pdfium, PdfText, PdfWords, Word
from fastwrap.base.errors import PageError

Result = TypeVar("Result")

_PIXELS_PER_POINT = 1.5
_MOST_LAYERS = 16  # of one page that are tested; each takes a rendering
_MOST_PIXELS = 16_000_000
_LONGEST_SIDE = 30_000  # pixels
_UNTURNED_WEIGHT = 4  # a page is turned only if over this many times more text is then upright
_MARKER_REACH = 1024  # bytes at the start and the end of a file in which %PDF- and %%EOF are sought
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|[-,]bd|cmbx")
_ITALIC = re.compile(rb"(?i)italic|oblique|[-,](?:bold|bd)?it\b|cmti")
_PRIVATE_BULLETS = frozenset("\uf0b7\uf0a7\uf0d8\uf076\uf0fc\uf06e\uf0a8")  # as Word draws them in Symbol and Wingdings
# PDFium is not safe for threads, even on different documents. The garbage collector may close an abandoned document
# in a thread that holds the lock, so the lock is reentrant.
_pdfium_lock = threading.RLock()
if hasattr(os, "register_at_fork"):  # a forked worker must not start while another thread is inside PDFium
    os.register_at_fork(
        before=_pdfium_lock.acquire, after_in_parent=_pdfium_lock.release, after_in_child=_pdfium_lock.release
    )


def _address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


_LIBRARY = Pdfium(lambda name: _address_of(getattr(pdfium, name)))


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


@lru_cache(4096)
def _normalised(text: str) -> str:
    """Return the text in NFC, with ligatures as letters, and without control, private or unassigned characters."""
    if text in _PRIVATE_BULLETS:
        return "•"
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    # The ligatures from ff to st.
    text = re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", "".join(char for char in text if unicodedata.category(char)[0] != "C"))


class OpenPage:
    """One page, turned so that most of its text is upright. Its methods work only while `read_pages` has it open."""

    def __init__(self, page: Any, number: int):
        self._page, self.number = page, number
        with closing(page.get_textpage()) as text:
            matrix, self.width, self.height = _upright(page, 0)
            angles = Counter(PdfText(_LIBRARY, _address_of(text.raw), matrix.get()).angles())
            self._turns = max(
                range(4), key=lambda turn: angles[(90 * turn + 180) % 360 - 180] * (1 if turn else _UNTURNED_WEIGHT)
            )
            if self._turns:
                matrix, self.width, self.height = _upright(page, self._turns)
            self.drawings = Drawings()
            self.drawings.read(_LIBRARY, _address_of(page.raw), matrix.get())
            self._words: PdfWords | None = None
            if angles and min(self.width, self.height) >= 1:
                self._hide_layers_that_are_off()
                glyphs = PdfText(_LIBRARY, _address_of(text.raw), matrix.get())
                self._words = PdfWords(glyphs, self.drawings, self.width, self.height, _weight_and_slant)

    def rendered(self, scale: float, **options: Any) -> tuple[Any, float]:
        """Return the page's bitmap, and its pixels to a point. That is `scale`, or less for a huge page."""
        width, height = max(self.width, 1), max(self.height, 1)
        scale = min(scale, math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height))
        return self._page.render(scale=scale, rotation=90 * self._turns, **options), scale

    def _pixels(self) -> tuple[memoryview, float]:
        """Return the page as an array of 0xRRGGBB values, and its pixels to a point."""
        bitmap, scale = self.rendered(_PIXELS_PER_POINT, force_bitmap_format=pdfium.FPDFBitmap_BGRx)
        return memoryview(bitmap.buffer).cast("B").cast("I", (bitmap.height, bitmap.width)), scale

    def _hide_layers_that_are_off(self) -> None:
        """PDFium does not say whether a layer is on. It is off if the page looks the same without its text."""
        layers = list(self.drawings.layers.values())[:_MOST_LAYERS]
        whole = self._pixels()[0].tobytes() if layers else b""
        for addresses in layers:
            objects = [ctypes.cast(address, pdfium.FPDF_PAGEOBJECT) for address in addresses]
            for text_object in objects:
                pdfium.FPDFPageObj_SetIsActive(text_object, False)
            if self._pixels()[0].tobytes() == whole and not all(map(_is_invisible, objects)):
                self.drawings.hide(addresses)
            for text_object in objects:
                pdfium.FPDFPageObj_SetIsActive(text_object, True)

    def visible_words(self, *, needs_exact_colours: bool = False) -> list[Word]:
        return self._words.visible(_normalised, self._pixels, needs_exact_colours) if self._words else []


def _is_invisible(text_object: Any) -> bool:
    """The text that OCR adds to a scan often has a layer of its own, and never shows."""
    return bool(pdfium.FPDFTextObj_GetTextRenderMode(text_object) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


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


def _with_form_fields(document: Any, index: int) -> Any:
    """Return a page on which the values of form fields are ordinary content."""
    page = document[index]
    if document.formenv and pdfium.FPDFPage_GetAnnotCount(page):
        pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
        page.close()
        return document[index]
    return page


def read_pages(data: bytes, pages: Container[int] | None, read: Callable[[OpenPage], Result]) -> Iterator[Result]:
    """Yield what `read` makes of each page whose number is in `pages`, or of all pages.

    The lock is not held while the caller has a result, since a caller that fails may never come back.
    """
    with _document_of(data) as document:
        with _pdfium_lock:
            if document.get_formtype() == pdfium.FORMTYPE_ACRO_FORM:
                document.init_forms()
            page_count = len(document)
        numbers = [number for number in range(1, page_count + 1) if pages is None or number in pages]
        if not numbers:
            raise PageError(f"the PDF has none of the chosen pages; its last is {page_count}")
        for number in numbers:
            try:
                with _pdfium_lock, closing(_with_form_fields(document, number - 1)) as page:
                    result = read(OpenPage(page, number))
            except pypdfium2.PdfiumError:
                raise PageError(f"page {number} of the PDF is damaged") from None
            yield result


def no_text(has_picture: bool) -> str:
    """Return the end of a sentence that says why a PDF gave no words."""
    if has_picture:
        return "is scanned: it has pictures and no text; OCR, as by ocrmypdf, adds it"
    return "has no visible text; it is blank, or its text is drawn as outlines"
