#!/usr/bin/env bash
# The tests of the engine, the readers, the writers, `infer` and PDFs under AddressSanitizer and UBSan, with GCC.
set -euo pipefail
source .ci/variant.sh

use_variant sanitized
# Python itself is not instrumented, so the runtime is preloaded, with the C++ library whose exceptions it intercepts.
# tests/test_memory.py comes last, since it looks for what the other tests have leaked.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)" \
    ASAN_OPTIONS=detect_leaks=1:leak_check_at_exit=0:malloc_context_size=4 PYTHONMALLOC=malloc \
    .venv/bin/python -m pytest -q --capture=sys tests/engine tests/bulk/test_{sources,lost_pages,sinks,whole_records}.py \
    tests/models/test_{subjects,products,layout_labels}.py tests/test_memory.py \
    --deselect tests/models/test_layout_labels.py::test_a_headed_table_in_html \
    --deselect tests/models/test_layout_labels.py::test_merged_cells_and_cells_of_several_blocks_in_html
