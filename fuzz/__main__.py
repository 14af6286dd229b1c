"""python -m fuzz TARGET FOLDER [libFuzzer's options]. run.sh builds what it needs."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["fastwrap"]):
    from testbed import fuzz_targets as targets

name, folder, *options = sys.argv[1:]
Path(folder).mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(targets.seeds(name)):
    Path(folder, f"seed-{number}").write_bytes(seed)
atheris.Setup([sys.argv[0], folder, *options], getattr(targets, name))
atheris.Fuzz()
