#!/usr/bin/env bash
# A wheel built from the sdist, and an install from the repository's last commit, each run the demo's job elsewhere.
set -euo pipefail
export FASTWRAP_QUICK=1  # what is tested is that the package is whole
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

job() { "$1" run "$root/examples/shop/products.elog" "$root/examples/shop/shop.warc.gz" --rows product --quiet; }

install_and_run() {
    .venv/bin/python -m venv "$work/$1"
    "$work/$1/bin/python" -m pip install --quiet "$2"
    (cd "$work" && job "$work/$1/bin/fastwrap") | cmp - "$work/expected"
    echo "$1: the demo's rows are the same"
}

job .venv/bin/fastwrap > "$work/expected"
test -s "$work/expected"
install_and_run git "git+file://$root" &
from_git=$!
.venv/bin/python -m build --outdir "$work/dist" . > "$work/build.log" 2>&1 || { cat "$work/build.log"; exit 1; }
install_and_run wheel "$(echo "$work"/dist/*.whl)"
wait $from_git
