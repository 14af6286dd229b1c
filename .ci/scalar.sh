#!/usr/bin/env bash
# The engine's tests on a build with no SIMD.
set -euo pipefail
source .ci/variant.sh

FASTWRAP_SCALAR=1 build_variant scalar
.venv/bin/python -c 'from fastwrap._core import SIMD; assert SIMD == "scalar", SIMD'
.venv/bin/python -m pytest -q "${ENGINE_TESTS[@]}"
