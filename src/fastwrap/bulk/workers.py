"""Worker processes on this machine. Each is a fresh interpreter that takes jobs on its standard input."""

import fcntl
import os
import pickle
import queue
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from typing import Protocol

from fastwrap.bulk.job import Job, Outcome, Setup, run_job
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.errors import FastwrapError

_BOOT = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import fastwrap.bulk.workers as w; w.serve()"
_PIPE_BYTES = 1 << 20


class Workers(Protocol):
    slots: int  # how many jobs to have under way

    def attempt(self, job: Job) -> Outcome:
        """Called from many threads. Raises WorkerDiedError."""

    def close(self) -> None: ...


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def serve() -> None:
    """The life of a worker. It ends when its input closes, so it never outlives the run."""
    jobs, results = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not mix with the results
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        setup = pickle.load(jobs)
        result: object = "ready"
        while True:
            pickle.dump(result, results, pickle.HIGHEST_PROTOCOL)
            results.flush()
            job = pickle.load(jobs)
            try:
                result = run_job(setup, job)
            except Exception:  # the run narrows it down to a page and goes on
                traceback.print_exc()
                break
    os._exit(0)


class _Worker:
    def __init__(self) -> None:
        # In a session of its own, it does not see the Ctrl-C that is meant for the run.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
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
    """Starts a worker only when a job finds none idle."""

    def __init__(self, setup: Setup, count: int):
        self.slots = count
        self._setup = setup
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
                worker.ask(sys.path, self._setup)
                return worker
        raise FastwrapError("a worker process ended as soon as it started")

    def attempt(self, job: Job) -> Outcome:
        try:
            worker = self._idle.get_nowait()
        except queue.Empty:
            worker = self._start()
        outcome = worker.ask(job)
        self._idle.put(worker)
        assert isinstance(outcome, Outcome)
        return outcome

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._started:
            worker.process.kill()
        for worker in self._started:
            worker.end()
