"""The wrappers and the models that ship with fastwrap."""

import os
from pathlib import Path

_FOLDER = Path(__file__).parent.parent / "ready"


def ready_files(suffix: str) -> dict[str, Path]:
    return {path.name.removesuffix(suffix): path for path in sorted(_FOLDER.glob(f"*{suffix}"))}


def ready_file(name: str, suffix: str) -> str | Path:
    """A file of that name wins. A folder or an empty file does not, since a run's output may well be called `text`."""
    is_file = os.path.isfile(name) and os.path.getsize(name) > 0
    return name if is_file or not name.isalpha() else ready_files(suffix).get(name, name)
