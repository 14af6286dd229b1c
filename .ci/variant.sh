# Builds a copy of the package under build/$1, in an environment of its own, so that it need not wait for .venv.
build_variant() (
    case $1 in
        scalar) export FASTWRAP_QUICK=1 FASTWRAP_SCALAR=1 ;;
        sanitized) export CC=gcc FASTWRAP_SANITIZE=1 ;;
    esac
    rm -rf "build/$1"
    mkdir -p "build/$1/tree"
    tar --create --exclude '*.so' --exclude '*.egg-info' src setup.py pyproject.toml MANIFEST.in README.md LICENSE |
        tar --extract --directory "build/$1/tree"
    "${PYTHON:-python3}" -m venv "build/$1/tools"
    "build/$1/tools/bin/python" -m pip install --quiet --no-deps --target "build/$1/lib" "./build/$1/tree"
)

# Puts it first on the path. .ci/run builds them ahead.
use_variant() {
    [ -n "${FASTWRAP_VARIANTS_ARE_BUILT:-}" ] || build_variant "$1"
    export PYTHONPATH="$PWD/build/$1/lib"
}
