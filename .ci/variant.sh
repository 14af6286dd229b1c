# Builds a copy of the package under build/$1, with whatever switches are set, and puts it first on the path.
build_variant() {
    rm -rf "build/$1"
    .venv/bin/python setup.py --quiet build --build-base "build/$1/work" --build-lib "build/$1/lib"
    export PYTHONPATH="$PWD/build/$1/lib"
}
