"""Worker processes on this machine. Each takes jobs on its standard input."""

import fcntl
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, Protocol

from fastwrap.base.errors import FastwrapError
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.bulk.serve import receive, serve

_BOOT = (
    "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
    "from fastwrap.bulk.serve import serve; serve(sys.stdin.buffer)"
)
_PIPE_BYTES = 1 << 20


class Workers(Protocol):
    slots: int  # how many jobs to have under way

    def attempt(self, job: Any) -> Any:
        """Called from many threads. The jobs of one go to the same worker where they can. Raises WorkerDiedError."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def has_one_thread() -> bool:
    """Only Linux also tells of the threads that libraries have started."""
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) == 1


def has_one_python_thread() -> bool:
    return os.path.isdir("/proc/self/fd") and threading.active_count() == 1


class _Process(Protocol):
    def kill(self) -> None: ...
    def wait(self) -> object: ...


class _Copy:
    """A fork of this process, which saves the time to start an interpreter and load fastwrap again."""

    def __init__(self, work: Callable[[Any], Any], jobs: int, results: int):
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the threads of libraries
            self._id = os.fork()
        if not self._id:
            try:
                gc.freeze()  # the garbage is the parent's, whose finalizers must not run twice
                os.setsid()
                signal.signal(signal.SIGTERM, signal.SIG_DFL)
                os.dup2(jobs, 0)
                os.dup2(results, 1)
                # Locks and pipes must end with the run. The numbers stay taken, since objects here still own them.
                nothing = os.open(os.devnull, os.O_RDWR)
                for number in {*map(int, os.listdir("/proc/self/fd"))} - {0, 1, 2, nothing}:
                    os.dup2(nothing, number, inheritable=False)
                serve(os.fdopen(0, "rb"), pickle.loads(pickle.dumps(work)))
            finally:
                os._exit(1)

    def kill(self) -> None:
        if self._id:
            with suppress(ProcessLookupError):
                os.kill(self._id, signal.SIGKILL)

    def wait(self) -> None:
        process, self._id = self._id, 0
        if process:
            with suppress(ChildProcessError):  # the program may ignore SIGCHLD
                os.waitpid(process, 0)


class _Worker:
    """In a session of its own, it does not see the Ctrl-C that is meant for the run."""

    def __init__(self, work: Callable[[Any], Any], *, is_copy: bool):
        (their_jobs, jobs), (results, their_results) = os.pipe(), os.pipe()
        self._jobs: IO[bytes] = os.fdopen(jobs, "wb")
        self._results: IO[bytes] = os.fdopen(results, "rb")
        self._greeting = () if is_copy else (sys.path, work)
        self._ending = threading.Lock()
        self.process: _Process
        try:
            if is_copy:
                self.process = _Copy(work, their_jobs, their_results)
            else:
                command = [sys.executable, "-P", "-c", _BOOT]
                self.process = subprocess.Popen(command, stdin=their_jobs, stdout=their_results, start_new_session=True)
        finally:
            os.close(their_jobs)
            os.close(their_results)
        if sys.platform == "linux":
            with suppress(OSError):  # a user's pipes have a quota
                fcntl.fcntl(results, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def greet(self) -> None:
        self.ask(*self._greeting)

    def ask(self, *messages: object) -> object:
        try:
            for message in messages:
                pickle.dump(message, self._jobs, pickle.HIGHEST_PROTOCOL)
            self._jobs.flush()
            return receive(self._results)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.end()
            raise WorkerDiedError from None

    def end(self) -> None:
        with self._ending:
            self.process.kill()
            self.process.wait()
        for pipe in (self._jobs, self._results):
            with suppress(OSError):
                pipe.close()


class LocalWorkers:
    """Each calls `work` with its jobs. A thread keeps to one, which is started when it has a job for it.

    With `may_copy`, the first are forks of this process.
    """

    def __init__(self, work: Callable[[Any], Any], count: int, *, may_copy: bool = False):
        self.slots = count
        self._work = work
        self._own = threading.local()
        self._started: list[_Worker] = []
        self._lock = threading.Lock()
        self._is_closed = False
        if may_copy:
            with suppress(OSError):
                for _ in range(min(count, usable_cores())):
                    self._started.append(_Worker(work, is_copy=True))
        self._ungreeted = self._started.copy()

    def _start(self) -> _Worker:
        for _ in range(3):
            with self._lock:
                if self._is_closed:
                    break
                if self._ungreeted:
                    worker = self._ungreeted.pop()
                else:
                    try:
                        self._started.append(worker := _Worker(self._work, is_copy=False))
                    except OSError as error:
                        raise FastwrapError(f"cannot start a worker process: {error.strerror}") from None
            with suppress(WorkerDiedError):
                worker.greet()
                return worker
        raise FastwrapError("a worker process ended as soon as it started")

    def attempt(self, job: Any) -> Any:
        worker: _Worker = vars(self._own).pop("worker", None) or self._start()
        outcome = worker.ask(job)
        self._own.worker = worker
        return outcome

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._started:
            worker.end()
