"""What a PDF page draws besides glyphs: the clips around its text, the boxes that cover text, and ruling lines."""

import ctypes
import math
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

from fastwrap.layout.boxes import Box, around

EVERYWHERE: Box = (-math.inf, -math.inf, math.inf, math.inf)

_THICKEST_RULE = 2.5
_MOST_SEGMENTS = 2000
_DEEPEST_FORM = 20


def address_of(handle: Any) -> int:
    return ctypes.cast(handle, ctypes.c_void_p).value or 0


def _matrix_of(handle: Any) -> PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    return PdfMatrix.from_raw(matrix) if pdfium.FPDFPageObj_GetMatrix(handle, matrix) else PdfMatrix()


def _points(count: int, segment_at: Callable[[int], Any], matrix: PdfMatrix) -> list[tuple[float, float, int]]:
    x, y, points = ctypes.c_float(), ctypes.c_float(), []
    for segment in map(segment_at, range(count)):
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((*matrix.on_point(x.value, y.value), pdfium.FPDFPathSegment_GetType(segment)))
    return points


def _clipped(handle: Any, matrix: PdfMatrix, box: Box) -> Box:
    """A clip of any shape counts as the box around it."""
    clip = pdfium.FPDFPageObj_GetClipPath(handle)
    for path in range(pdfium.FPDFClipPath_CountPaths(clip) if clip else 0):
        count = pdfium.FPDFClipPath_CountPathSegments(clip, path)
        if 0 < count <= _MOST_SEGMENTS:
            points = _points(count, lambda at: pdfium.FPDFClipPath_GetPathSegment(clip, path, at), matrix)  # noqa: B023
            box = _common(box, around([(x, y, x, y) for x, y, _ in points]))
    return box


def _common(first: Box, second: Box) -> Box:
    return max(first[0], second[0]), max(first[1], second[1]), min(first[2], second[2]), min(first[3], second[3])


class PageObjects:
    """All in the coordinates that `matrix` leads to from the page's own."""

    def __init__(self, page: Any, matrix: PdfMatrix):
        self.texts: dict[int, tuple[int, Box]] = {}  # for a text object, when it is painted, and its clip
        self.covers: list[tuple[int, Box]] = []
        self.rules: list[Box] = []
        self.has_image = False
        count = pdfium.FPDFPage_CountObjects(page)
        self._visit((pdfium.FPDFPage_GetObject(page, at) for at in range(count)), matrix, EVERYWHERE, 0, is_opaque=True)

    def _visit(self, handles: Iterator[Any], matrix: PdfMatrix, clip: Box, depth: int, *, is_opaque: bool) -> None:
        for handle in handles:
            kind = pdfium.FPDFPageObj_GetType(handle)
            if kind == pdfium.FPDF_PAGEOBJ_TEXT:
                self.texts[address_of(handle)] = len(self.texts), _clipped(handle, matrix, clip)
            elif kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._path(handle, matrix, clip, is_opaque=is_opaque)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.has_image = True
            elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                count = pdfium.FPDFFormObj_CountObjects(handle)
                self._visit(
                    iter([pdfium.FPDFFormObj_GetObject(handle, at) for at in range(count)]),
                    _matrix_of(handle).multiply(matrix),
                    _clipped(handle, matrix, clip),
                    depth + 1,
                    is_opaque=is_opaque and not pdfium.FPDFPageObj_HasTransparency(handle),
                )

    def _path(self, handle: Any, matrix: PdfMatrix, clip: Box, *, is_opaque: bool) -> None:
        count, fills, strokes = pdfium.FPDFPath_CountSegments(handle), ctypes.c_int(), ctypes.c_int()
        if not 1 < count <= _MOST_SEGMENTS or not pdfium.FPDFPath_GetDrawMode(handle, fills, strokes):
            return
        points = _points(
            count, lambda at: pdfium.FPDFPath_GetPathSegment(handle, at), _matrix_of(handle).multiply(matrix)
        )
        if any(kind == pdfium.FPDF_SEGMENT_BEZIERTO for *_, kind in points):
            return
        clip = _clipped(handle, matrix, clip)
        starts = [at for at, point in enumerate(points) if point[2] == pdfium.FPDF_SEGMENT_MOVETO]
        for start, stop in zip(starts, [*starts[1:], count], strict=False):
            corners = [(x, y, x, y) for x, y, _ in points[start:stop]]
            edges = [around(corners[at : at + 2]) for at in range(len(corners) - 1)]
            drawn = (_common(each, clip) for each in (edges if strokes.value else [around(corners)]))
            self.rules += [box for box in drawn if 0 <= min(box[2] - box[0], box[3] - box[1]) <= _THICKEST_RULE]
            is_rectangle = 3 <= len(edges) <= 4 and all(min(e[2] - e[0], e[3] - e[1]) < 0.1 for e in edges)
            if is_rectangle and len(starts) == 1 and fills.value and is_opaque and self.texts:
                box = _common(around(corners), clip)
                if min(box[2] - box[0], box[3] - box[1]) > _THICKEST_RULE and not pdfium.FPDFPageObj_HasTransparency(
                    handle
                ):
                    self.covers.append((len(self.texts), box))
