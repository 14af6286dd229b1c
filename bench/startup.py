"""Importing fastwrap and compiling a small wrapper, beside importing parsel. Each is timed inside a new interpreter."""

import compileall
import subprocess
import sys
from pathlib import Path

import fastwrap

_WRAPPER = Path(__file__).parent.parent / "examples/shop/products.elog"
CODE = {
    "import parsel": "import parsel",
    "a wrapper with paths and a regex": f"import fastwrap; fastwrap.load({str(_WRAPPER)!r})",
    "a wrapper built from CSS": "import fastwrap as f; f.build({'p': f.many('li.item').fields(link='a::attr(href)')})",
    "a wrapper with a typed number": "import fastwrap as f; f.build({'price': f.one('.price').number('en')})",
}


def seconds(code):
    timed = f"import time; started = time.perf_counter(); {code}; print(time.perf_counter() - started)"
    return float(subprocess.run([sys.executable, "-c", timed], capture_output=True, check=True).stdout)


if __name__ == "__main__":
    compileall.compile_dir(Path(fastwrap.__file__).parent, quiet=1)  # as installing does
    best = dict(
        zip(CODE, map(min, zip(*([*map(seconds, CODE.values())] for _ in range(15)), strict=True)), strict=True)
    )
    for name, spent in best.items():
        print(f"{name:34}{1e3 * spent:6.1f} ms {spent / best['import parsel']:5.2f}x")
