"""Keeps a shard's encoded rows until they are written: in memory while they are few, and then in a temporary file."""

import pickle
import threading
from collections.abc import Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from fastwrap.sinks.files import writing

_HELD_BYTES = 8 << 20
_COPIED_BYTES = 1 << 20


class Spool:
    """A list of chunks that can be added to, and read in order. Threads can share it."""

    def __init__(self, chunks: Iterable[Any] = ()):
        self._file = SpooledTemporaryFile(_HELD_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        self.extend(chunks)

    def __del__(self) -> None:
        self._file.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster sends it in one piece."""
        return Spool, (list(self),)

    def __iter__(self) -> Iterator[Any]:
        return self._read(0, self.size)

    def _read(self, start: int, stop: int) -> Iterator[Any]:
        while start < stop:
            with self._lock:
                self._file.seek(start)
                chunk = pickle.load(self._file)
                start = self._file.tell()
            yield chunk

    def extend(self, chunks: Iterable[Any]) -> Iterator[Any]:
        """Add chunks, and return an iterator that reads just those again."""
        with self._lock, writing("a temporary file"):
            start = self._file.seek(self.size)
            for chunk in chunks:
                pickle.dump(chunk, self._file, pickle.HIGHEST_PROTOCOL)
            self.size = self._file.tell()
        return self._read(start, self.size)

    def send(self, pipe: IO[bytes]) -> None:
        self._file.seek(0)
        while data := self._file.read(_COPIED_BYTES):
            pipe.write(data)

    def receive(self, pipe: IO[bytes], size: int) -> None:
        """Fill an empty spool with what another of that `size` sends."""
        while self.size < size:
            if not (data := pipe.read(min(size - self.size, _COPIED_BYTES))):
                raise EOFError
            with writing("a temporary file"):
                self.size += self._file.write(data)
