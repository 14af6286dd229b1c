"""One run at a time on a store, which has no locks.

A run writes a file `.lease-TOKEN` and then lists the folder. If two do so at once, at least one sees the other. The
holder rewrites its file every few seconds, and one that stays as it is belongs to a run that has died. Each run also
locks a file of that name on its own machine, so that a run there knows at once whether it lives.
"""

import fcntl
import os
import random
import re
import secrets
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fastwrap.sinks.files import OutputError
from fastwrap.sinks.folders import taken_by_another
from fastwrap.sinks.store_files import StoreFiles

RENEWAL_SECONDS = 2
EXPIRY_SECONDS = 30
LEASE_NAME = re.compile(r"\.lease-[0-9a-f]{16}")

_LOOK_SECONDS = 0.5


def _local_twin(name: str) -> Path:
    return Path(tempfile.gettempdir(), f".fastwrap{name}")


def _has_died_here(name: str) -> bool:
    try:
        with _local_twin(name).open("rb") as twin:
            fcntl.flock(twin, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _local_twin(name).unlink()
    except OSError:
        return False
    return True


class Lease:
    def __init__(self, files: StoreFiles, on_waiting: Callable[[str], object]):
        self._files, self._name = files, f".lease-{secrets.token_hex(8)}"
        self._renewing = threading.Lock()
        self._renewed_at, self._is_lost = 0.0, False
        self._twin = _local_twin(self._name).open("xb")
        try:
            fcntl.flock(self._twin, fcntl.LOCK_EX)
            while others := self._claim():
                files.remove([self._name])
                for name in others:
                    self._outlast(name, on_waiting)
                time.sleep(random.uniform(0, _LOOK_SECONDS))  # or two that have both stepped back would meet again
        except BaseException:
            self.release()
            raise

    def _write(self) -> float:
        now = time.time()  # the monotonic clock stands still while a machine sleeps
        self._files.put(self._name, repr(now).encode())
        return now

    def _claim(self) -> list[str]:
        """Returns the leases of others that may be alive."""
        self._renewed_at = self._write()
        others = self._rivals()
        dead = [name for name in others if _has_died_here(name)]
        self._files.remove(dead)
        return [name for name in others if name not in dead]

    def _outlast(self, name: str, on_waiting: Callable[[str], object]) -> None:
        first, since, has_told = self._files.read(name), time.monotonic(), False
        while (waited := time.monotonic() - since) < EXPIRY_SECONDS:
            time.sleep(_LOOK_SECONDS)
            if not self._files.exists(name):
                return
            if self._files.read(name) not in (first, b""):
                raise taken_by_another(self._files.name)
            if waited > 2 * RENEWAL_SECONDS and not has_told:
                on_waiting(f"the run that holds it is silent; it is taken to be dead after {EXPIRY_SECONDS} seconds")
                has_told = True
        self._files.remove([name])

    def _rivals(self) -> list[str]:
        return [name for name in self._files.sizes() if LEASE_NAME.fullmatch(name) and name != self._name]

    def _is_in_doubt(self) -> bool:
        return time.time() - self._renewed_at > EXPIRY_SECONDS / 2

    def renew(self, *, if_older: float) -> None:
        if abs(time.time() - self._renewed_at) <= if_older:
            return
        with self._renewing:
            self._is_lost |= self._is_in_doubt() and not self._files.exists(self._name)
            if not self._is_lost:
                renewed_at = self._write()
                self._is_lost = self._is_in_doubt() and bool(self._rivals())
            if self._is_lost:
                raise OutputError(f"another run has taken over {self._files.name} while this one was silent")
            self._renewed_at = renewed_at

    def check(self) -> None:
        """Before anything is changed in the folder."""
        self.renew(if_older=EXPIRY_SECONDS / 2)

    def release(self) -> None:
        if self._renewed_at:
            try:
                self._files.remove([self._name])
            except OSError:
                self._twin.close()  # it stays, and tells the next run that this one has ended
                return
        with suppress(OSError):
            os.unlink(self._twin.name)
        self._twin.close()
