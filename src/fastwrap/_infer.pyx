"""The kernels of domain models: tokens, evidence and instances. They read the pages that `_core` has flattened."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8
from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, int8_t, uint32_t, uint64_t, uint8_t
from libc.stdlib cimport free, getenv, qsort, realloc
from libc.string cimport memchr, memcmp, memcpy, memset, strlen

from zlib import crc32

from fastwrap.base.errors import PageError
from fastwrap.base.limits import over_limit

from fastwrap._core cimport HTML_SYNTAX, Bytes, Ints, Names, Nodes, PageTree, Piece, Slice, Text, Tree

# These parts are also in `_core`. Each module compiles them, so that they are inlined.
include "kernels/base/simd.pyx"
include "kernels/base/memory.pyx"
include "kernels/base/limits.pyx"
include "kernels/base/names.pyx"
include "kernels/base/unicode.pyx"
include "kernels/base/views.pyx"
include "kernels/base/search.pyx"
include "kernels/html/tags.pyx"
include "kernels/html/characters.pyx"
include "kernels/html/attributes.pyx"
include "kernels/html/tree.pyx"
include "kernels/html/visibility.pyx"
include "kernels/html/grid.pyx"
include "kernels/html/table_rows.pyx"

# A page to tokens, and the patterns of a domain model in them.
include "kernels/words/tokens.pyx"
include "kernels/words/phrase_book.pyx"
include "kernels/words/phrases.pyx"
include "kernels/words/cells.pyx"

# Phrases to the candidates for a model's attributes.
include "kernels/evidence/element_names.pyx"
include "kernels/evidence/labels.pyx"
include "kernels/evidence/reaches.pyx"
include "kernels/evidence/mentions.pyx"
include "kernels/evidence/shapes.pyx"
include "kernels/evidence/odds.pyx"
include "kernels/evidence/candidates.pyx"

# Candidates to the instances of a model's entity.
include "kernels/instances/lattice.pyx"
include "kernels/instances/beam.pyx"
