"""The kernels for PDFs: they read words and lines from PDFium, find tables and paragraphs, and search among boxes."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8
from libc.math cimport INFINITY, M_PI, atan2, cos, fabs, floor, hypot, isfinite, log, lround, rint, sin
from libc.stdint cimport INT32_MAX, int32_t, int64_t, int8_t, uint32_t, uint64_t, uint8_t
from libc.stdlib cimport free, getenv, realloc
from libc.string cimport memchr, memcmp, memcpy, memset, strlen

from bisect import bisect_right

include "kernels/base/memory.pxd"
include "kernels/base/simd.pyx"
include "kernels/base/memory.pyx"

include "kernels/pdf/pdfium.pyx"
include "kernels/pdf/geometry.pyx"
include "kernels/pdf/rules.pyx"
include "kernels/pdf/drawings.pyx"
include "kernels/pdf/glyphs.pyx"
include "kernels/pdf/words.pyx"
include "kernels/pdf/strips.pyx"

include "kernels/pdf_structure/phrases.pyx"
include "kernels/pdf_structure/rulings.pyx"
include "kernels/pdf_structure/paragraphs.pyx"
include "kernels/pdf_structure/prose.pyx"
include "kernels/pdf_structure/columns.pyx"
include "kernels/pdf_structure/rows.pyx"
include "kernels/pdf_structure/groups.pyx"
include "kernels/pdf_structure/tables.pyx"
include "kernels/pdf_structure/close_cells.pyx"
include "kernels/pdf_structure/regions.pyx"
include "kernels/pdf_structure/page.pyx"
