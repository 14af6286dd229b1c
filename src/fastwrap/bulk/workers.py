"""Worker processes on this machine. Each is a fresh interpreter that takes jobs on its standard input."""

import fcntl
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from fastwrap.base.errors import FastwrapError
from fastwrap.bulk.recovery import WorkerDiedError

_BOOT = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import fastwrap.bulk.serve as s; s.serve()"
_PIPE_BYTES = 1 << 20
# Otherwise glibc gives every page's buffers back to the kernel, and faults them in again for the next.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(16 << 20), "MALLOC_TRIM_THRESHOLD_": str(32 << 20)}


class Workers(Protocol):
    slots: int  # how many jobs to have under way

    def attempt(self, job: Any) -> Any:
        """Called from many threads. Raises WorkerDiedError."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self) -> None:
        # In a session of its own, it does not see the Ctrl-C that is meant for the run.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            env=_ALLOCATOR | dict(os.environ),
        )
        if sys.platform == "linux" and self.process.stdout:
            with suppress(OSError):  # a user's pipes have a quota
                fcntl.fcntl(self.process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def ask(self, *messages: object) -> object:
        assert self.process.stdin
        assert self.process.stdout
        try:
            for message in messages:
                pickle.dump(message, self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.end()
            raise WorkerDiedError from None

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


class LocalWorkers:
    """Each calls `work` with its jobs. One is started only when a job finds none idle."""

    def __init__(self, work: Callable[[Any], Any], count: int):
        self.slots = count
        self._work = work
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        self._started: list[_Worker] = []
        self._lock = threading.Lock()
        self._is_closed = False

    def _start(self) -> _Worker:
        for _ in range(3):
            with self._lock:
                if self._is_closed:
                    break
                try:
                    worker = _Worker()
                except OSError as error:
                    raise FastwrapError(f"cannot start a worker process: {error.strerror}") from None
                self._started = [*(each for each in self._started if each.process.returncode is None), worker]
            with suppress(WorkerDiedError):
                worker.ask(sys.path, self._work)
                return worker
        raise FastwrapError("a worker process ended as soon as it started")

    def attempt(self, job: Any) -> Any:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = self._start()
        outcome = worker.ask(job)
        self._idle.put(worker)
        return outcome

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._started:
            worker.process.kill()
        for worker in self._started:
            worker.end()
