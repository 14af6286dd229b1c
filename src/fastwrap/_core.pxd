# What passes between the kernels, in the order in which a page meets it.

cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

include "kernels/base/memory.pxd"
include "kernels/archives/batch.pxd"
include "kernels/html/flat_page.pxd"
include "kernels/text/text.pxd"
include "kernels/concepts/locale.pxd"
include "kernels/json/query.pxd"
include "kernels/content/page_model.pxd"
include "kernels/eval/plan.pxd"
include "kernels/output/tape.pxd"
