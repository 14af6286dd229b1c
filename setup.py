"""Builds the three extension modules, side by side.

FASTWRAP_SCALAR=1 leaves SIMD out, FASTWRAP_SANITIZE=1 adds ASan and UBSan, and FASTWRAP_QUICK=1 does not optimise.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/fastwrap/kernels")

# `cdef inline` marks the hot path, and the compiler's own limits would cut it into calls.
macros = [("CYTHON_INLINE", "inline __attribute__((always_inline))")]
macros += [("FASTWRAP_SCALAR", "1")] if os.environ.get("FASTWRAP_SCALAR") else []

compile_flags, link_flags = ["-O3", "-g0"], []
if os.environ.get("FASTWRAP_QUICK"):
    macros, compile_flags = macros[1:], ["-O0", "-g0"]
elif os.environ.get("FASTWRAP_SANITIZE"):
    # Buffers get no spare room, so that a write past what was asked for is seen.
    macros = [*macros[1:], ("FASTWRAP_EXACT_BUFFERS", "1")]
    link_flags = ["-fsanitize=address,undefined"]
    compile_flags = ["-O1", "-g1", "-fno-omit-frame-pointer", "-fno-wrapv", "-fno-sanitize-recover=all", *link_flags]
    compile_flags.append("-fno-sanitize=pointer-overflow")  # an empty buffer is NULL, and its end is NULL + 0

modules = [
    Extension(
        f"fastwrap.{name}",
        [f"src/fastwrap/{name}.pyx"],
        include_dirs=[str(KERNELS)],
        depends=[str(KERNELS / "simd.h")],
        define_macros=macros,
        extra_compile_args=compile_flags,
        extra_link_args=link_flags,
    )
    for name in ("_core", "_infer", "_pdf")
]

setup(
    options={"build_ext": {"parallel": len(modules)}},
    ext_modules=cythonize(
        modules,
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
)
