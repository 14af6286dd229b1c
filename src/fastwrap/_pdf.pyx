"""The kernels of `layout`: they read the words and lines of a PDF from PDFium, and search among boxes."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8
from libc.math cimport INFINITY, M_PI, atan2, cos, fabs, floor, hypot, isfinite, lround, sin
from libc.stdint cimport INT32_MAX, int32_t, int64_t, int8_t, uint32_t, uint64_t, uint8_t
from libc.stdlib cimport free, getenv, realloc
from libc.string cimport memchr, memcmp, memcpy, memset, strlen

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
