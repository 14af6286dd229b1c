"""Workers on a Dask `distributed` cluster."""

import os
from concurrent.futures import CancelledError

from fastwrap.bulk.job import Job, Outcome, Setup, run_job
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.errors import FastwrapError
from fastwrap.sources.reader import Part
from fastwrap.sources.remote import is_remote


def _run_from(folder: str, setup: Setup, job: Job) -> Outcome:
    """A relative path means what it does where the run was started."""
    items = [
        item._replace(input=item.input._replace(folder=folder))
        if isinstance(item, Part) and not is_remote(item.input.location)
        else item
        for item in job.items
    ]
    return run_job(setup, job._replace(items=tuple(items)))


class DaskWorkers:
    def __init__(self, setup: Setup, address: str, slots: int | None):
        try:
            from distributed import Client
        except ImportError:
            raise FastwrapError("--scheduler needs Dask: pip install 'fastwrap[cluster]'") from None
        try:
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise FastwrapError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self._setup = setup
        self.slots = slots or max(8, 2 * sum(self._client.nthreads().values()))

    def attempt(self, job: Job) -> Outcome:
        from distributed import KilledWorker

        try:
            outcome: Outcome = self._client.submit(_run_from, os.getcwd(), self._setup, job, pure=False).result()
        except (KilledWorker, MemoryError):
            raise WorkerDiedError from None
        except ModuleNotFoundError as error:
            raise FastwrapError(f"the cluster's workers lack {error.name}; install fastwrap on each") from None
        except (CancelledError, OSError):
            raise FastwrapError("the connection to the Dask scheduler was lost") from None
        return outcome

    def close(self) -> None:
        self._client.close()
