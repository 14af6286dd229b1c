"""Files that appear under their name only when they are whole."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fastwrap.base.errors import FastwrapError

OVERWRITE = "--overwrite, which is overwrite=True in Python"


class OutputError(FastwrapError):
    """Writing failed after the run had begun."""


def _reason(error: OSError) -> str:
    words = error.strerror or str(error)
    return words[:1].lower() + words[1:] if words[1:2].islower() else words


@contextmanager
def writing(name: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"cannot write {name}: {_reason(error)}") from None


def refuse_existing(path: Path, overwrite: bool) -> None:
    if os.path.lexists(path) and not overwrite:
        raise FastwrapError(f"{path} exists; choose another name, or replace it with {OVERWRITE}")
    if path.exists() and not path.is_file():
        raise FastwrapError(f"{path} is not a regular file")
    if not path.parent.is_dir():
        raise FastwrapError(f"cannot write {path}: there is no folder {path.parent}")


def start_flushing(file: IO[bytes], start: int, end: int) -> None:
    """Have the system begin to write these bytes to the disk, which leaves little for a later `fsync` to do."""
    file.flush()
    if sys.platform == "linux":
        os.posix_fadvise(file.fileno(), start, end - start, os.POSIX_FADV_DONTNEED)


@contextmanager
def whole_file(path: Path, *, overwrite: bool = True) -> Iterator[IO[bytes]]:
    partial = path.with_name(f".{path.name[:200]}.{os.getpid()}.partial")
    try:
        with writing(path):
            with open(partial, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if not overwrite and os.path.lexists(path):
                raise OutputError(f"{path} was created by something else during the run, and is left as it is")
            os.replace(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()


def save_text(path: str | os.PathLike[str], text: str, *, overwrite: bool) -> None:
    """Write a file that a user has asked to save. Every `save` and every command does it here."""
    refuse_existing(Path(path), overwrite)
    with whole_file(Path(path), overwrite=overwrite) as file:
        file.write(text.encode())
