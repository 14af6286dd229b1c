"""Keeps a shard's encoded rows until they are written: in memory while they are few, and then in a temporary file."""

import os
import pickle
import threading
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any

from fastwrap.sinks.files import writing

_HELD_BYTES = 8 << 20


class Spool:
    """A list of chunks that can be added to, and read in order. Threads can share it."""

    def __init__(self, chunks: Iterable[Any] = ()):
        self._pickles: list[bytes | range] = []  # a range is the place of one in the file
        self._held_bytes = 0
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()
        self.extend(chunks)

    def __del__(self) -> None:
        if self._file:
            self._file.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster sends it in one piece."""
        return Spool, (list(self),)

    def __iter__(self) -> Iterator[Any]:
        return self._chunks_of(self._pickles)

    def _store(self, pickled: bytes) -> bytes | range:
        with self._lock, writing("a temporary file"):
            stored: bytes | range = pickled
            if self._held_bytes + len(pickled) <= _HELD_BYTES:
                self._held_bytes += len(pickled)
            else:
                self._file = self._file or TemporaryFile()  # noqa: SIM115
                start = self._file.seek(0, os.SEEK_END)
                stored = range(start, start + self._file.write(pickled))
                self._file.flush()
            self._pickles.append(stored)
        return stored

    def _fetch(self, stored: bytes | range) -> bytes:
        if isinstance(stored, bytes):
            return stored
        assert self._file
        with self._lock:
            self._file.seek(stored.start)
            return self._file.read(len(stored))

    def _chunks_of(self, pickles: Iterable[bytes | range]) -> Iterator[Any]:
        return (pickle.loads(self._fetch(stored)) for stored in pickles)

    def extend(self, chunks: Iterable[Any]) -> Iterator[Any]:
        """Add chunks, and return an iterator that reads just those again."""
        return self._chunks_of([self._store(pickle.dumps(chunk, pickle.HIGHEST_PROTOCOL)) for chunk in chunks])

    @property
    def sizes(self) -> list[int]:
        return [len(stored) for stored in self._pickles]

    def send(self, pipe: IO[bytes]) -> None:
        pipe.writelines(map(self._fetch, self._pickles))

    def receive(self, pipe: IO[bytes], sizes: Iterable[int]) -> None:
        """Add what another spool with these `sizes` sends."""
        for size in sizes:
            if len(pickled := pipe.read(size)) < size:
                raise EOFError
            self._store(pickled)
