"""The wrapper's file, and a copy of unsaved work that outlives the terminal."""

import codecs
import fcntl
import hashlib
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import IO

from fastwrap.base.errors import FastwrapError
from fastwrap.engine.wrapper import read_wrapper
from fastwrap.sinks.files import whole_file, writing


class WrapperFile:
    def __init__(self, path: Path):
        self.path = path

    def _as_written(self) -> str:
        return read_wrapper(str(self.path)) if self.path.exists() else ""

    def read(self) -> str:
        return self._as_written().replace("\r\n", "\n").replace("\r", "\n")

    def has_other_text_than(self, expected: str) -> bool:
        """Return whether a write would lose something. So it would if the file can no longer be read."""
        try:
            return self.read() not in (expected, "")
        except FastwrapError:
            return True

    def write(self, text: str) -> None:
        """It keeps its mode, its line ends and its byte order mark."""
        line_end = next((each for each in ("\r\n", "\r") if each in self._as_written()), "\n")
        with whole_file(self.path.resolve()) as file:
            if self.path.exists():
                os.fchmod(file.fileno(), self.path.stat().st_mode & 0o7777)
                file.write(codecs.BOM_UTF8 * self.path.read_bytes().startswith(codecs.BOM_UTF8))
            file.write(text.replace("\n", line_end).encode())


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).hexdigest().encode()


def _is_in_use(copy: Path) -> bool:
    """Return whether the studio that keeps this copy is still running."""
    try:
        with open(copy.with_suffix(".base"), "rb") as base:
            fcntl.flock(base, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _remove(copy: Path) -> None:
    copy.unlink(missing_ok=True)
    copy.with_suffix(".base").unlink(missing_ok=True)


class Recovery:
    """Each studio has a copy of its own, so that new work never overwrites what an earlier one left.

    Beside the copy, a `.base` file has the digest of the saved text that the work began from. A running studio holds a
    lock on that file.
    """

    def __init__(self, subjects: Sequence[str]):
        """`subjects` are the wrapper's path, or else the inputs."""
        folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "fastwrap")
        paths = b"\0".join(os.fsencode(os.path.realpath(subject)) for subject in subjects)
        stem = hashlib.sha256(paths).hexdigest()[:16]
        self._own = folder / f"{stem}-{secrets.token_hex(4)}.elog"
        self._base_file: IO[bytes] | None = None
        self._earlier = sorted(filterfalse(_is_in_use, folder.glob(f"{stem}-*.elog")), key=os.path.getmtime)

    def keep(self, text: str | None, base: str | None) -> None:
        """The `text` is None if all is saved. The `base` is None if the work began from a text that is gone."""
        with writing(self._own):
            if text is None:
                _remove(self._own)
                if self._base_file:
                    self._base_file.close()
                self._base_file = None
                return
            if not self._base_file:
                self._own.parent.mkdir(0o700, parents=True, exist_ok=True)
                self._base_file = self._own.with_suffix(".base").open("wb")
                fcntl.flock(self._base_file, fcntl.LOCK_EX)
            self._base_file.truncate(0)
            os.pwrite(self._base_file.fileno(), b"" if base is None else _digest(base), 0)
        with whole_file(self._own) as file:
            file.write(text.encode())

    def offered(self) -> str | None:
        """Return the latest work that an earlier studio left."""
        while self._earlier:
            with suppress(FileNotFoundError):
                return self._earlier[-1].read_text("utf-8", "replace")
            self._earlier.pop()
        return None

    def is_outdated_by(self, path: Path, saved: str) -> bool:
        """Return whether a wrapper's file, whose text is `saved`, has changed since the offered work began."""
        if not saved or self.offered() is None:
            return False
        with suppress(FileNotFoundError):
            return self._earlier[-1].with_suffix(".base").read_bytes() != _digest(saved)
        with suppress(FileNotFoundError):  # the copy is that of a release that wrote no `.base` file
            return path.stat().st_mtime > self._earlier[-1].stat().st_mtime
        return False

    def forget_offered(self) -> None:
        if self._earlier:
            _remove(self._earlier.pop())
