"""What a run needs of the folder that it writes to, and a folder on a disk."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Protocol

from fastwrap.base.errors import FastwrapError
from fastwrap.sinks.files import start_flushing, whole_file


class Folder(Protocol):
    """Making one takes it for this run alone. Its methods raise OSError, and may be called from many threads."""

    name: str  # fit to be shown

    def sizes(self, subfolder: str = "") -> dict[str, int]:
        """Of all that is in it, by name. A name that is written to may have a subfolder in front."""

    def read(self, name: str) -> bytes: ...

    def whole_file(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """It appears under its name only when it is whole."""

    def move(self, name: str, new_name: str) -> None: ...
    def remove(self, names: Iterable[str]) -> None: ...

    def append(self, name: str, data: bytes) -> None:
        """To one file for the whole run, or to files whose names start with its name and sort after it."""

    def flush(self) -> None:
        """Until then, a crash may lose the last things that were appended."""

    def sync(self) -> None:
        """Until then, so may a power cut."""

    def close(self) -> None: ...


def taken_by_another(name: object) -> FastwrapError:
    return FastwrapError(f"another run is writing to {name}")


@contextmanager
def staged_file(folder: str) -> Iterator[IO[bytes]]:
    """Open a new hidden file, for a worker to write a shard to. The run gives it its name with `DiskFolder.move`."""
    with open(os.path.join(folder, f".{os.urandom(8).hex()}.partial"), "xb") as file:
        yield file
        start_flushing(file, 0, file.tell())


class DiskFolder:
    def __init__(self, path: Path):
        self._path, self.name = path, str(path)
        self._appended: IO[bytes] | None = None
        path.mkdir(parents=True, exist_ok=True)
        self._lock = os.open(path, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._lock)
            raise taken_by_another(path) from None

    def sizes(self, subfolder: str = "") -> dict[str, int]:
        with os.scandir(self._path / subfolder) as entries:
            return {entry.name: entry.stat(follow_symlinks=entry.is_file()).st_size for entry in entries}

    def read(self, name: str) -> bytes:
        return (self._path / name).read_bytes()

    def _new_path(self, name: str) -> Path:
        if "/" in name:
            (self._path / name).parent.mkdir(exist_ok=True)
        return self._path / name

    def whole_file(self, name: str) -> AbstractContextManager[IO[bytes]]:
        return whole_file(self._new_path(name))

    def move(self, name: str, new_name: str) -> None:
        with open(self._path / name, "rb") as file:
            os.fsync(file.fileno())  # a staged file may not be on the disk yet
        os.replace(self._path / name, self._new_path(new_name))

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            (self._path / name).unlink(missing_ok=True)

    def append(self, name: str, data: bytes) -> None:
        if not self._appended:
            self._appended = open(self._path / name, "ab", buffering=0)  # noqa: SIM115
            if self._appended.tell():
                data = b"\n" + data  # a crash can leave a line unfinished
        while data:
            data = data[self._appended.write(data) :]

    def flush(self) -> None:
        pass

    def sync(self) -> None:
        if self._appended:
            os.fsync(self._appended.fileno())
        os.fsync(self._lock)

    def close(self) -> None:
        if self._appended:
            self._appended.close()
        os.close(self._lock)
