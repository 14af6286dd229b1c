"""The wrappers that ship with fastwrap."""

import os
from pathlib import Path

_FOLDER = Path(__file__).parent.parent / "ready"


def ready_wrappers() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.elog"))}


def wrapper_file(name: str) -> str | Path:
    """A file of that name wins. A folder or an empty file does not, since a run's output may well be called `text`."""
    is_file = os.path.isfile(name) and os.path.getsize(name) > 0
    return name if is_file or not name.isalpha() else ready_wrappers().get(name, name)
