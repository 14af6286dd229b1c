"""A run's folder on an fsspec store."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from fastwrap.sinks.files import OutputError
from fastwrap.sinks.lease import LEASE_NAME, RENEWAL_SECONDS, Lease
from fastwrap.sinks.store_files import HELD_BYTES, StoreFiles

_PIECE_BYTES = 256 << 10
_FIRST_PAUSE_SECONDS = 0.1  # between two writes; it doubles, so that a short run loses little too
_REWRITE_SECONDS = 1.5  # Google Cloud Storage allows one write a second to an object


class StoreFolder:
    """An object cannot grow, so what is appended goes into numbered pieces. The last is rewritten every few seconds."""

    def __init__(self, location: str, on_waiting: Callable[[str], object]):
        self._files = StoreFiles(location)
        self.name = self._files.name
        self._files.make_folder()
        self._lease = Lease(self._files, on_waiting)
        self._appending, self._flushing = threading.Lock(), threading.Lock()
        self._appended_to = ""
        self._piece_number: int | None = None
        self._piece, self._unwritten = b"", bytearray()
        self._written_at = 0.0
        self._is_closing = threading.Event()
        self._keeper = threading.Thread(target=self._keep_up, daemon=True)
        self._keeper.start()

    def _keep_up(self) -> None:
        pause = _FIRST_PAUSE_SECONDS
        while not self._is_closing.wait(pause):
            pause = min(2 * pause, RENEWAL_SECONDS)
            with suppress(OSError, OutputError):  # the next write of the run itself says so
                self._lease.renew(if_older=_REWRITE_SECONDS)
                self.flush()

    def sizes(self, subfolder: str = "") -> dict[str, int]:
        return {name: size for name, size in self._files.sizes(subfolder).items() if not LEASE_NAME.fullmatch(name)}

    def read(self, name: str) -> bytes:
        return self._files.read(name)

    @contextmanager
    def whole_file(self, name: str) -> Iterator[IO[bytes]]:
        with SpooledTemporaryFile(HELD_BYTES) as content:
            yield content
            self.move(self._files.stage(content), name)

    def move(self, name: str, new_name: str) -> None:
        self._lease.check()
        if "/" in new_name:
            self._files.make_folder(new_name.partition("/")[0])
        self._files.move(name, new_name)

    def remove(self, names: Iterable[str]) -> None:
        self._lease.check()
        self._files.remove(names)

    def append(self, name: str, data: bytes) -> None:
        with self._appending:
            self._appended_to = name
            self._unwritten += data

    def _next_piece_number(self) -> int:
        endings = (name.removeprefix(f"{self._appended_to}-") for name in self.sizes())
        return 1 + max((int(ending) for ending in endings if ending.isdecimal()), default=0)

    def flush(self) -> None:
        with self._flushing:
            if not (news := bytes(self._unwritten)):
                return
            self._lease.check()
            self._piece_number = self._piece_number or self._next_piece_number()
            if len(self._piece) >= _PIECE_BYTES or (
                self._piece and time.monotonic() - self._written_at < _REWRITE_SECONDS
            ):
                self._piece, self._piece_number = b"", self._piece_number + 1
            self._files.put(f"{self._appended_to}-{self._piece_number:06}", self._piece + news)
            self._piece += news
            self._written_at = time.monotonic()
            with self._appending:
                del self._unwritten[: len(news)]

    def sync(self) -> None:
        self.flush()

    def close(self) -> None:
        self._is_closing.set()
        self._keeper.join()
        with suppress(OSError, OutputError):
            self.flush()
        self._lease.release()
