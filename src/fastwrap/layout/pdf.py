"""The visible words of a PDF's pages."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from fastwrap.base.errors import PageError
from fastwrap.layout.boxes import Box, Sheet, Style, Word, are_alike, around
from fastwrap.layout.pdf_objects import EVERYWHERE, PageObjects, address_of
from fastwrap.layout.rules import Rules

_PIXELS_PER_POINT = 2.0
_MOST_PIXELS = 16_000_000
_ASCENT, _DESCENT = 0.8, 0.2
_WORD_GAP, _NUMBER_GAP = 0.17, 0.07  # in em; digits are never spaced out, so a small gap already divides numbers
_BOLD = re.compile(r"(?i)bold|black|heavy|demi|[-,]bd|cmbx")
_ITALIC = re.compile(r"(?i)italic|oblique|[-,](?:bold|bd)?it\b|cmti")
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18
_pdfium_lock = threading.Lock()  # PDFium is not safe for threads, even on different documents


class _Run(NamedTuple):
    """What the characters of one text object share."""

    style: Style
    angle: int
    order: int
    clip: Box
    is_painted: bool


class _Glyph(NamedTuple):
    text: str
    run: _Run
    along: tuple[float, float]  # where it starts and ends in the direction of writing
    baseline: float


def _upright(page: Any, turns: int) -> tuple[PdfMatrix, float, float]:
    """From the page's coordinates to those of its picture after so many further quarter turns clockwise."""
    left, bottom, right, top = page.get_bbox()
    matrix, width, height = PdfMatrix(1, 0, 0, -1, -left, top), right - left, top - bottom
    for _ in range((page.get_rotation() // 90 + turns) % 4):
        matrix, width, height = matrix.multiply(PdfMatrix(0, 1, -1, 0, height, 0)), height, width
    return matrix, width, height


class _Characters:
    def __init__(self, text: Any, matrix: PdfMatrix):
        self._text, self._matrix = text, matrix

    def frame(self, at: int) -> tuple[int, float, bool]:
        """A character's angle, its size, and whether it is slanted by the matrix."""
        raw = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._text, at, raw)
        a, b, c, d, _, _ = PdfMatrix.from_raw(raw).multiply(self._matrix).get()
        width, size = math.hypot(a, b) or 1, pdfium.FPDFText_GetFontSize(self._text, at)
        height = abs(a * d - b * c) / width
        angle = round(math.degrees(math.atan2(-b, a))) + 180 * (size < 0)
        return (angle + 180) % 360 - 180, abs(size) * height, abs(a * c + b * d) / width > 0.1 * height

    def _run(self, at: int, handle: Any, objects: PageObjects) -> _Run:
        angle, size, is_slanted = self.frame(at)
        name, flags = ctypes.create_string_buffer(200), ctypes.c_int()
        pdfium.FPDFText_GetFontInfo(self._text, at, name, len(name), flags)
        font, mode = name.value.decode("latin-1"), pdfium.FPDFTextObj_GetTextRenderMode(handle)
        red, green, blue, alpha = (ctypes.c_uint(each) for each in (0, 0, 0, 255))
        get_colour = (
            pdfium.FPDFText_GetStrokeColor
            if mode == pdfium.FPDF_TEXTRENDERMODE_STROKE
            else pdfium.FPDFText_GetFillColor
        )
        get_colour(self._text, at, red, green, blue, alpha)
        style = Style(
            round(size * 2) / 2,
            bool(_BOLD.search(font) or flags.value & _BOLD_FLAG or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE),
            bool(is_slanted or _ITALIC.search(font) or flags.value & _ITALIC_FLAG),
            red.value << 16 | green.value << 8 | blue.value,
            0,
        )
        is_painted = mode not in (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
        return _Run(
            style,
            angle,
            *objects.texts.get(address_of(handle), (0, EVERYWHERE)),
            is_painted and alpha.value > 0 and size >= 1,
        )

    def glyphs(self, objects: PageObjects) -> Iterator[_Glyph | None]:
        """None stands for a space."""
        text, runs, box = self._text, dict[int, _Run](), pdfium.FS_RECTF()
        x, y = ctypes.c_double(), ctypes.c_double()
        for at in range(pdfium.FPDFText_CountChars(text)):
            character = chr(min(pdfium.FPDFText_GetUnicode(text, at), 0x10FFFF))
            character = "-" if character in "\x02\ufffe\xad" else character  # how PDFium gives a hyphen at a line's end
            if character.isspace() or not (handle := pdfium.FPDFText_GetTextObject(text, at)):
                yield from [None] * (not pdfium.FPDFText_IsGenerated(text, at))
                continue
            if (address := address_of(handle)) not in runs:
                runs[address] = self._run(at, handle, objects)
            run = runs[address]
            pdfium.FPDFText_GetCharOrigin(text, at, x, y)
            pdfium.FPDFText_GetLooseCharBox(text, at, box)
            cos, sin = math.cos(math.radians(run.angle)), math.sin(math.radians(run.angle))
            origin = self._matrix.on_point(x.value, y.value)
            middle = self._matrix.on_point((box.left + box.right) / 2, (box.top + box.bottom) / 2)
            start = origin[0] * cos - origin[1] * sin
            end = max(start, 2 * (middle[0] * cos - middle[1] * sin) - start)
            yield _Glyph(character, run, (start, end), origin[0] * sin + origin[1] * cos)


def _box_of(start: float, end: float, baseline: float, run: _Run) -> Box:
    top, bottom = baseline - _ASCENT * run.style.size, baseline + _DESCENT * run.style.size
    if not run.angle:
        return start, top, end, bottom
    cos, sin = math.cos(math.radians(run.angle)), math.sin(math.radians(run.angle))
    corners = [(a * cos + b * sin, b * cos - a * sin) for a in (start, end) for b in (top, bottom)]
    return around([(x, y, x, y) for x, y in corners])


def _gap(before: _Glyph, glyph: _Glyph, rules: Rules) -> float:
    """In em, and infinite if they are not on one line in one cell."""
    size = max(glyph.run.style.size, before.run.style.size, 1)
    if glyph.run.angle != before.run.angle or abs(glyph.baseline - before.baseline) > 0.6 * size:
        return math.inf
    if glyph.along[0] < before.along[0] - 0.1 * size:
        return math.inf
    gap = (glyph.along[0] - before.along[1]) / size
    is_apart = gap > 0.02 or glyph.run is not before.run
    if (
        is_apart
        and not glyph.run.angle
        and rules.divide_across(sum(before.along) / 2, sum(glyph.along) / 2, glyph.baseline - size / 3, size)
    ):
        return math.inf
    return gap


def _words(glyphs: Iterator[_Glyph | None], rules: Rules) -> Iterator[tuple[list[_Glyph], bool]]:
    """Each with whether it is spaced from the one before. A change of style ends a word, too."""
    word: list[_Glyph] = []
    is_spaced = has_space = True
    for glyph in glyphs:
        if glyph is None or not glyph.run.is_painted:
            has_space = True
            continue
        if word:
            widest = _NUMBER_GAP if glyph.text.isdigit() and word[-1].text.isdigit() else _WORD_GAP
            has_space = has_space or _gap(word[-1], glyph, rules) > widest
            if has_space or glyph.run.style != word[-1].run.style:
                yield word, is_spaced
                word, is_spaced = [], has_space
        word.append(glyph)
        has_space = False
    if word:
        yield word, is_spaced


class _Canvas:
    """The rendered page, which shows what is really behind a word and whether the word can be seen."""

    def __init__(self, page: Any, turns: int, width: float, height: float, objects: PageObjects):
        self._scale = min(_PIXELS_PER_POINT, math.sqrt(_MOST_PIXELS / (width * height)), 30_000 / max(width, height))
        self.image = page.render(scale=self._scale, rotation=90 * turns).to_pil().convert("RGB")
        channels = np.asarray(self.image).astype(np.uint32)
        self._pixels = channels[..., 0] << 16 | channels[..., 1] << 8 | channels[..., 2]
        self._covers = np.array([(order, *box) for order, box in objects.covers]).reshape(-1, 5).T

    def background(self, box: Box, run: _Run) -> int | None:
        """None if the word cannot be seen."""
        x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        if not (run.clip[0] <= x <= run.clip[2] and run.clip[1] <= y <= run.clip[3]) or x < 0 or y < 0:
            return None
        order, left, top, right, bottom = self._covers
        margin = 0.25 * run.style.size
        if (
            (order > run.order)
            & (left <= box[0] + margin)
            & (right >= box[2] - margin)
            & (top <= y - margin)
            & (bottom >= y + margin)
        ).any():
            return None
        x0, y0, x1, y1 = (max(0, round(each * self._scale)) for each in box)
        if y * self._scale >= self._pixels.shape[0] or x * self._scale >= self._pixels.shape[1]:
            return None
        counts = Counter(
            self._pixels[y0 : y1 + 1 : (y1 - y0) // 24 + 1, x0 : x1 + 1 : (x1 - x0) // 48 + 1].ravel().tolist()
        )
        colours = [colour for colour, _ in counts.most_common(2)]
        behind = next((each for each in colours if not are_alike(each, run.style.colour)), None)
        is_plain = len(counts) < 2 or (
            are_alike(colours[0], run.style.colour) and counts[colours[0]] > 0.8 * counts.total()
        )
        return None if is_plain or behind is None else behind


def _text_of(word: list[_Glyph]) -> str:
    """Ligatures become their letters. Symbols that have no character are left out."""
    text = "".join(glyph.text for glyph in word)
    if text.isascii() and text.isprintable():
        return text
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = re.sub("[\ufb00-\ufb06]", lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", "".join(each for each in text if unicodedata.category(each)[0] != "C"))


def _sheet(page: Any, number: int, *, with_image: bool) -> tuple[Sheet, bool]:
    """The page turned so that most of its text is upright, and whether it has an image."""
    with closing(page.get_textpage()) as text:
        characters, count = _Characters(text.raw, _upright(page, 0)[0]), text.count_chars()
        sampled = (at for at in range(0, count, count // 200 + 1) if not pdfium.FPDFText_IsGenerated(text.raw, at))
        angles = Counter(characters.frame(at)[0] for at in sampled)
        turns = max(range(4), key=lambda turn: angles[(90 * turn + 180) % 360 - 180] * (1 if turn else 4))
        matrix, width, height = _upright(page, turns)
        objects = PageObjects(page.raw, matrix)
        if not (count or with_image) or min(width, height) < 1:
            return Sheet(number, width, height, []), objects.has_image
        canvas, words = _Canvas(page, turns, width, height, objects), []
        for word, is_spaced in _words(_Characters(text.raw, matrix).glyphs(objects), Rules(objects.rules)):
            run = word[0].run
            box = _box_of(word[0].along[0], word[-1].along[1], word[0].baseline, run)
            if (written := _text_of(word)) and (background := canvas.background(box, run)) is not None:
                words.append(Word(written, box, run.style._replace(background=background), run.angle, is_spaced))
    return Sheet(number, width, height, words, objects.rules, canvas.image if with_image else None), objects.has_image


def _opened(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise PageError("the PDF is encrypted; save a copy without its password, as qpdf --decrypt does") from None
        if b"%PDF-" not in data[:1024]:
            raise PageError("this is no PDF" if data else "the file is empty") from None
        raise PageError(
            f"the PDF is {'damaged' if b'%%EOF' in data[-1024:] else 'cut short'} and cannot be opened"
        ) from None


def pdf_sheets(data: bytes, pages: Container[int] | None, *, with_images: bool = False) -> Iterator[Sheet]:
    has_text = has_image = False
    with _pdfium_lock, closing(_opened(data)) as document:
        numbers = [number for number in range(1, len(document) + 1) if pages is None or number in pages]
        if not numbers:
            raise PageError(f"the PDF has none of the chosen pages; its last is {len(document)}")
        for number in numbers:
            try:
                with closing(document[number - 1]) as page:
                    sheet, is_pictured = _sheet(page, number, with_image=with_images)
            except pypdfium2.PdfiumError:
                raise PageError(f"page {number} of the PDF is damaged; --pages can leave it out") from None
            has_text, has_image = has_text or bool(sheet.words), has_image or is_pictured
            yield sheet
    if not has_text:
        cause = (
            "is scanned: it has pictures and no visible text"
            if has_image
            else "has no visible text; it may be drawn as outlines"
        )
        raise PageError(f"the PDF{', in the chosen pages,' * (pages is not None)} {cause}")
