"""Workers on a Dask `distributed` cluster."""

import os
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.bulk import accounting
from fastwrap.bulk.job import Item, Job
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.bulk.report import Report
from fastwrap.sinks.files import OutputError
from fastwrap.sources.inputs import read_fault
from fastwrap.sources.locations import is_remote
from fastwrap.sources.reader import Part
from fastwrap.sources.table_rows import Pointer

_LOOK_SECONDS = 2
_MOST_IDLE_SECONDS = 600  # a cluster that scales by itself may take minutes to start a worker


def _run_remotely(work: Callable[[Any], Any], job: Any) -> tuple[Any, str] | None:
    """With the worker's address. None if it failed: Dask would wait for ever on an error that is no `Exception`."""
    from distributed import get_worker

    try:
        return work(job), get_worker().address
    except OutputError as error:
        return error, ""
    except BaseException:
        traceback.print_exc()
        return None


def _for_cluster(item: Item) -> Item:
    """A relative path means what it does here. A worker may have its own copy of the file, with another time."""
    if isinstance(item, Part) and not is_remote(item.input.location):
        return item._replace(input=item.input._replace(folder=os.getcwd(), version=""))
    if isinstance(item, Pointer) and not is_remote(item.location):
        return item._replace(folder=os.getcwd())
    return item


def _note_changes(job: Job, report: Report) -> None:
    for source in (item.input for item in job.items if isinstance(item, Part) and not is_remote(item.input.location)):
        try:
            source.check_unchanged()
        except OSError as error:
            if (fault := read_fault(source.name, error)) not in report.faults:
                accounting.add_fault(report, fault)


class DaskWorkers:
    def __init__(
        self, work: Callable[[Any], Any], address: str, slots: int | None, on_notice: Callable[[Fault], object]
    ):
        try:
            from distributed import Client
        except ImportError:
            raise FastwrapError("--scheduler needs Dask: pip install 'fastwrap[cluster]'") from None
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FastwrapError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self._work, self._address, self._on_notice = work, address, on_notice
        self._lock = threading.Lock()
        self._reading = threading.local()  # the worker that has the answer open which this thread's next job reads
        self._idle_since: float | None = None
        self.slots = slots or max(8, 2 * sum(self._client.nthreads().values()))

    def _look_for_workers(self) -> None:
        with self._lock:
            if self._client.nthreads():
                self._idle_since = None
            elif self._idle_since is None:
                self._idle_since = time.monotonic()
                waiting = f"the cluster has no worker; waiting up to {_MOST_IDLE_SECONDS} seconds for one"
                self._on_notice(Fault(self._address, None, waiting))
            elif time.monotonic() - self._idle_since > _MOST_IDLE_SECONDS:
                raise FastwrapError(f"the cluster has had no worker for {_MOST_IDLE_SECONDS} seconds")

    def _result(self, future: Any) -> Any:
        is_done = threading.Event()
        future.add_done_callback(lambda _: is_done.set())
        while not is_done.wait(_LOOK_SECONDS):
            self._look_for_workers()
        return future.result()

    def attempt(self, job: Any) -> Any:
        from distributed import KilledWorker

        sent = job._replace(items=tuple(map(_for_cluster, job.items))) if isinstance(job, Job) else job
        reader = vars(self._reading).pop("worker", None)
        place = {"workers": [reader], "allow_other_workers": True} if reader else {}
        try:
            answer = self._result(self._client.submit(_run_remotely, self._work, sent, pure=False, **place))
        except (KilledWorker, MemoryError):
            raise WorkerDiedError from None
        except ModuleNotFoundError as error:
            raise FastwrapError(f"the cluster's workers lack {error.name}; install fastwrap on each") from None
        except (CancelledError, OSError):
            raise FastwrapError("the connection to the Dask scheduler was lost") from None
        if answer is None:
            raise WorkerDiedError
        outcome, worker = answer
        if isinstance(outcome, OutputError):
            raise outcome
        if isinstance(job, Job):
            if any(isinstance(item, Part) and item.followed_to > (item.stop or 0) for item in job.items):
                self._reading.worker = worker
            _note_changes(job, outcome.report)
        return outcome

    def close(self) -> None:
        self._client.close()
