"""The kernels that a wrapper needs. They are one extension so that the compiler can inline across them.

A page passes through the parts in the order in which they are included. The `.pxd` files declare what passes between
them, and tests/test_structure.py says which folder may use which.
"""

cimport cython
from cpython.buffer cimport PyBUF_READ, PyBUF_WRITE, PyBuffer_FillInfo
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.ref cimport Py_INCREF
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_New
from libc.math cimport INFINITY, NAN, ceil, expf, fabs, floor, fmod, isfinite, logf, pow
from libc.stdint cimport INT32_MAX, INT64_MAX, int8_t, uint16_t
from libc.stdio cimport snprintf
from libc.stdlib cimport free, getenv, qsort, realloc, strtod
from libc.string cimport memchr, memcmp, memcpy, memmove, memset, strlen
from posix.time cimport CLOCK_MONOTONIC, CLOCK_THREAD_CPUTIME_ID, clock_gettime, timespec

from collections import Counter
from datetime import date, datetime, timedelta, timezone
from itertools import chain
from numbers import Integral, Number
from os import environ

from fastwrap.base import charsets, media, python_values, urls
from fastwrap.base.errors import PageError, as_refusal
from fastwrap.base.events import Capture, Fault, Skipped
from fastwrap.base.headers import NO_HEADERS, Headers
from fastwrap.base.limits import over_limit

include "kernels/base/simd.pyx"
include "kernels/base/search.pyx"
include "kernels/base/shortcuts.pyx"
include "kernels/base/memory.pyx"
include "kernels/base/limits.pyx"
include "kernels/base/names.pyx"
include "kernels/base/unicode.pyx"
include "kernels/base/views.pyx"
include "kernels/base/calendar.pyx"
include "kernels/base/escaping.pyx"
include "kernels/base/hosts.pyx"

# An archive to a batch of pages.
include "kernels/archives/batch.pyx"
include "kernels/archives/headers.pyx"
include "kernels/archives/sieve.pyx"
include "kernels/archives/members.pyx"

# UTF-8 to a tree.
include "kernels/html/tags.pyx"
include "kernels/html/characters.pyx"
include "kernels/html/attributes.pyx"
include "kernels/html/tree.pyx"
include "kernels/html/reorder.pyx"
include "kernels/html/stack.pyx"
include "kernels/html/tokenizer.pyx"
include "kernels/html/raw_text.pyx"
include "kernels/html/doctype.pyx"
include "kernels/html/formatting.pyx"
include "kernels/html/in_table.pyx"
include "kernels/html/in_body.pyx"
include "kernels/html/around_body.pyx"
include "kernels/html/foreign.pyx"
include "kernels/html/dispatch.pyx"
include "kernels/html/xml.pyx"
include "kernels/html/scanner.pyx"
include "kernels/html/repair.pyx"
include "kernels/html/visibility.pyx"
include "kernels/html/grid.pyx"
include "kernels/html/table_rows.pyx"

# What a body is, its charset and its links.
include "kernels/pages/sniffing.pyx"
include "kernels/pages/charsets.pyx"
include "kernels/pages/strings.pyx"
include "kernels/pages/decoding.pyx"
include "kernels/pages/links.pyx"

# A tree to its text, and the words, numbers and dates in that.
include "kernels/text/composing.pyx"
include "kernels/text/layout.pyx"
include "kernels/text/page_tree.pyx"
include "kernels/concepts/lexicon.pyx"
include "kernels/concepts/passage.pyx"
include "kernels/concepts/digits.pyx"
include "kernels/concepts/amounts.pyx"
include "kernels/concepts/money.pyx"
include "kernels/concepts/numbers.pyx"
include "kernels/concepts/dates.pyx"
include "kernels/concepts/date_order.pyx"
include "kernels/concepts/prices.pyx"
include "kernels/concepts/clocks.pyx"
include "kernels/concepts/formats.pyx"
include "kernels/concepts/durations.pyx"
include "kernels/concepts/fractions.pyx"

# JSON as scripts hold it, and JMESPath over that.
include "kernels/json/structure.pyx"
include "kernels/json/members.pyx"
include "kernels/json/texts.pyx"
include "kernels/json/queries.pyx"

# What a page says of itself, as a graph.
include "kernels/items/graph.pyx"
include "kernels/items/spelling.pyx"

# A page's main content.
include "kernels/content/view.pyx"
include "kernels/content/tables.pyx"
include "kernels/content/word_table.pyx"
include "kernels/content/network.pyx"
include "kernels/content/words.pyx"
include "kernels/content/page_clues.pyx"
include "kernels/content/regions.pyx"
include "kernels/content/region_scores.pyx"
include "kernels/content/context_scores.pyx"
include "kernels/content/selection.pyx"
include "kernels/content/boilerplate.pyx"

# Any part of a page as text that keeps its meaning, and as Markdown.
include "kernels/content/formulas.pyx"
include "kernels/content/marks.pyx"
include "kernels/content/view_text.pyx"
include "kernels/content/markdown_lines.pyx"
include "kernels/content/markdown_inline.pyx"
include "kernels/content/markdown_formulas.pyx"
include "kernels/content/markdown_media.pyx"
include "kernels/content/markdown.pyx"

# A page's title, authors, date and kind.
include "kernels/metadata/mentions.pyx"
include "kernels/metadata/stated.pyx"
include "kernels/metadata/titles.pyx"
include "kernels/metadata/bylines.pyx"
include "kernels/metadata/authors.pyx"
include "kernels/metadata/dates.pyx"
include "kernels/metadata/page_data.pyx"

# A tree to instances.
include "kernels/eval/plan.pyx"
include "kernels/eval/spans.pyx"
include "kernels/eval/slots.pyx"
include "kernels/eval/run.pyx"
include "kernels/eval/values.pyx"
include "kernels/eval/markup.pyx"
include "kernels/eval/content.pyx"
include "kernels/eval/marks.pyx"
include "kernels/eval/regex_instructions.pyx"
include "kernels/eval/label_matches.pyx"
include "kernels/eval/regexes.pyx"
include "kernels/eval/index_keys.pyx"
include "kernels/eval/axis_walks.pyx"
include "kernels/eval/paths.pyx"
include "kernels/eval/axes.pyx"
include "kernels/eval/node_tests.pyx"
include "kernels/eval/structure.pyx"
include "kernels/eval/concepts.pyx"
include "kernels/eval/context.pyx"
include "kernels/eval/goals.pyx"
include "kernels/eval/rules.pyx"
include "kernels/eval/cells.pyx"
include "kernels/eval/scripts.pyx"
include "kernels/eval/fragments.pyx"
include "kernels/eval/visible_text.pyx"
include "kernels/eval/types.pyx"
include "kernels/eval/json_ld_context.pyx"
include "kernels/eval/json_ld.pyx"
include "kernels/eval/microdata.pyx"
include "kernels/eval/rdfa.pyx"
include "kernels/eval/items.pyx"
include "kernels/eval/expressions.pyx"
include "kernels/eval/measures.pyx"
include "kernels/eval/transforms.pyx"
include "kernels/eval/xpath_steps.pyx"
include "kernels/eval/xpath_functions.pyx"
include "kernels/eval/patterns.pyx"
include "kernels/eval/settling.pyx"
include "kernels/eval/prefilter.pyx"

# Instances to a tape, and a tape to rows.
include "kernels/output/tape.pyx"
include "kernels/output/records.pyx"
include "kernels/output/typed.pyx"
include "kernels/output/objects.pyx"
include "kernels/output/functions.pyx"
include "kernels/output/record_maker.pyx"
include "kernels/output/spelling.pyx"
include "kernels/output/json.pyx"
include "kernels/output/columns.pyx"
include "kernels/output/arrow.pyx"
include "kernels/output/parquet.pyx"
include "kernels/output/csv.pyx"
include "kernels/output/xml.pyx"
include "kernels/output/tallies.pyx"

# What Python holds.
include "kernels/api/workspace.pyx"
include "kernels/api/flat_page.pyx"
include "kernels/api/row_buffers.pyx"
include "kernels/api/instances.pyx"
include "kernels/api/engine.pyx"
include "kernels/api/routing.pyx"
include "kernels/api/templates.pyx"

SIMD = "avx2" if WIDE else SIMD_NAME.decode()
