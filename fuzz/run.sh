#!/usr/bin/env bash
# bash fuzz/run.sh scanner|elog|records|links|scripts|content|pdf SECONDS. Findings are saved under build/fuzz-findings.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/variant.sh

if [ -z "${FASTWRAP_FUZZ_BUILT:-}" ]; then
    .venv/bin/python -m pip install --quiet atheris
    CC=clang LDSHARED="clang -shared" CFLAGS=-fsanitize=fuzzer-no-link FASTWRAP_SANITIZE=1 build_variant fuzz
fi
mkdir -p build/fuzz-findings
PYTHONPATH="$PWD/build/fuzz/lib" ASAN_OPTIONS=detect_leaks=0 \
    LD_PRELOAD="$(.venv/bin/python -c 'import atheris; print(atheris.path())')/asan_with_fuzzer.so" \
    .venv/bin/python -m fuzz "$1" "build/fuzz-corpus/$1" -max_total_time="$2" -max_len=1500 -timeout=20 \
    -artifact_prefix="build/fuzz-findings/$1-"
