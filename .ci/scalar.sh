#!/usr/bin/env bash
# The tests of what scans bytes, without AVX2, and on a build with no SIMD at all.
set -euo pipefail
source .ci/variant.sh

FASTWRAP_NO_AVX2=1 .venv/bin/python -m pytest -q tests/engine/test_scanner.py
use_variant scalar
.venv/bin/python -c 'from fastwrap._core import SIMD; assert SIMD == "scalar", SIMD'
# That build is not optimised, so real pages would take minutes.
FASTWRAP_CORPUS=none .venv/bin/python -m pytest -q \
    tests/engine/test_{scanner,text,charsets,json,selectors,stopping,regexes,syntaxes,token_patterns}.py \
    tests/bulk/test_sources.py
