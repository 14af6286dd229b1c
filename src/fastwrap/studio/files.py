"""The wrapper's file, and a copy of unsaved work that outlives the terminal."""

import codecs
import hashlib
import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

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

    def write(self, text: str, *, expected: str) -> None:
        """It keeps its mode, its line ends and its byte order mark."""
        if self.read() not in (expected, ""):
            raise FastwrapError(f"{self.path} was changed by something else. Copy your text from the Elog tab.")
        line_end = next((each for each in ("\r\n", "\r") if each in self._as_written()), "\n")
        with whole_file(self.path.resolve()) as file:
            if self.path.exists():
                os.fchmod(file.fileno(), self.path.stat().st_mode & 0o7777)
                file.write(codecs.BOM_UTF8 * self.path.read_bytes().startswith(codecs.BOM_UTF8))
            file.write(text.replace("\n", line_end).encode())


class Recovery:
    """Each studio has a copy of its own, so that new work never overwrites what an earlier one left."""

    def __init__(self, subjects: Sequence[str]):
        """`subjects` are the wrapper's path, or else the inputs."""
        folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "fastwrap")
        stem = hashlib.sha256(b"\0".join(os.fsencode(os.path.realpath(subject)) for subject in subjects)).hexdigest()[
            :16
        ]
        self._own = folder / f"{stem}-{secrets.token_hex(4)}.elog"
        self._earlier = sorted(folder.glob(f"{stem}-*.elog"), key=os.path.getmtime)

    def keep(self, text: str | None) -> None:
        """None if all is saved."""
        with writing(self._own):
            if text is None:
                self._own.unlink(missing_ok=True)
                return
            self._own.parent.mkdir(0o700, parents=True, exist_ok=True)
        with whole_file(self._own) as file:
            file.write(text.encode())

    def offered(self) -> str | None:
        """The latest that an earlier studio left."""
        while self._earlier:
            with suppress(FileNotFoundError):
                return self._earlier[-1].read_text("utf-8", "replace")
            self._earlier.pop()
        return None

    def forget_offered(self) -> None:
        if self._earlier:
            self._earlier.pop().unlink(missing_ok=True)
