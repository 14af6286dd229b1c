"""One run, from its arguments to its report."""

import math
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.base.user_functions import UserFunction
from fastwrap.bulk.coordinator import Keeper, work_through
from fastwrap.bulk.destinations import choose_target, open_destination
from fastwrap.bulk.job import Outcome, Setup
from fastwrap.bulk.lanes import lane_bytes_for
from fastwrap.bulk.ledger import Ledger, Listener
from fastwrap.bulk.preparation import RunPreparation
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import plan_shards
from fastwrap.bulk.workers import LocalWorkers, Workers, has_one_python_thread, has_one_thread, usable_cores
from fastwrap.extractors.protocol import Extractor
from fastwrap.sinks.staging import staging_folder_for
from fastwrap.sources.inputs import Input
from fastwrap.sources.kinds import may_be_table
from fastwrap.sources.listing import Inputs, Location, list_inputs, total_bytes
from fastwrap.sources.locations import is_remote
from fastwrap.sources.selection import Selection

_FOLDER_SHARD_BYTES = 16 << 20
_SHARDS_OF_LEAST_SIZE = 16  # the shards of a larger run grow
_LARGEST_TEXT_FACTOR = 4
_LARGEST_PARQUET_FACTOR = 16  # a shard is a row group, and readers prefer large ones
_SMALL_RUN_BYTES = 256 << 20
_PATIENCE_SECONDS = 0.5


def find_inputs(
    inputs: Inputs, selection: Selection, output_folder: str | None = None
) -> tuple[Sequence[Input | Fault], Selection]:
    """The selection then knows the types of the columns that it keeps."""
    listed = list_inputs(inputs, selection.connections, output_folder)
    if not any(isinstance(each, Input) for each in listed) and (listed or not selection.starts):
        raise FastwrapError("\n".join(map(str, listed[:20])) or "no input was given")
    if not selection.kept:
        return listed, selection
    from fastwrap.sources.kept import with_kept_types

    return with_kept_types(listed, selection)


class WorkerOptions(NamedTuple):
    jobs: int | None = None
    scheduler: str | None = None
    owns_process: bool = False  # it is the command line's
    is_small_and_plain: bool = False  # see Run._is_small_and_plain

    def checked(self) -> "WorkerOptions":
        if self.jobs is not None and self.jobs < 1:
            raise FastwrapError("the number of workers must be at least 1")
        return self

    def start(self, tell: Callable[[Fault], object], work: Callable[[Any], Any]) -> Workers:
        if not self.scheduler:
            may_copy = (self.owns_process and has_one_thread()) or (self.is_small_and_plain and has_one_python_thread())
            return LocalWorkers(work, self.jobs or usable_cores(), may_copy=may_copy)
        from fastwrap.bulk.cluster import DaskWorkers

        return DaskWorkers(work, self.scheduler, self.jobs, tell)


def outcomes_of(
    setup: Setup,
    preparation: RunPreparation,
    ledger: Ledger,
    worker_options: WorkerOptions,
    shard_bytes: int,
    *,
    is_watched: bool,
    keeper: Keeper | None = None,
) -> Generator[Outcome, None, None]:
    """Of each shard in turn. If the rows are `watched` as they come, slow sources do not wait to fill a shard."""
    start_workers = preparation.start_workers = partial(worker_options.start, ledger.tell)
    preparation.shares_files = not worker_options.scheduler
    with setup.extractor.prepared(preparation) as (extractor, sources):
        shards = plan_shards(sources, setup.selection, shard_bytes, _PATIENCE_SECONDS if is_watched else math.inf)
        workers = start_workers(setup._replace(extractor=extractor).work)
        lane_bytes = lane_bytes_for(preparation.inputs, workers.slots, extractor.least_shard_bytes)
        with closing(work_through(shards, workers, preparation.budget, lane_bytes, keeper)) as all_done:
            for done in all_done:
                yield done.outcome
                ledger.enter(done)
    ledger.finish()


class Run:
    """Making one checks all that can be checked before anything is written."""

    def __init__(
        self,
        extractor: Extractor,
        inputs: Inputs,
        output: Location | None,
        selection: Selection,
        format_name: str | None = None,
        post: UserFunction | None = None,
        *,
        skip_empty: bool = False,
    ):
        self._started = time.perf_counter()
        target = self._target = choose_target(output, format_name)
        self.preparation = RunPreparation(
            *find_inputs(inputs, selection, target.location if target.is_folder else None)
        )
        self._setup = Setup(
            extractor, self.preparation.selection, target.format, post and post.for_workers(), skip_empty
        )
        self.report = self._setup.empty_report()

    def _usual_shard_bytes(self) -> int:
        if self._target.is_folder:
            return _FOLDER_SHARD_BYTES
        least, total = self._setup.extractor.least_shard_bytes, total_bytes(self.preparation.inputs)
        # Each shard costs a millisecond or two, and the last ones leave workers idle. The square root balances the two.
        size = math.isqrt(total * least // _SHARDS_OF_LEAST_SIZE)
        factor = _LARGEST_PARQUET_FACTOR if self._target.format.base == "parquet" else _LARGEST_TEXT_FACTOR
        return min(max(least, size), least * factor)

    def _is_small_and_plain(self) -> bool:
        """Return whether starting new interpreters would take much of the run's time, and forks are safe for it.

        A fork lacks the threads and the open files of its parent. A user's function or a store's client may need them.
        """
        setup, inputs = self._setup, self.preparation.inputs
        locations = [source.location for source in inputs if isinstance(source, Input)]
        return (
            setup.extractor.runs_only_kernels
            and not (setup.post or setup.selection.may_fetch or self._target.is_on_store)
            and not any(is_remote(location) or may_be_table(location) for location in locations)
            and total_bytes(inputs) <= _SMALL_RUN_BYTES
        )

    @contextmanager
    def _setup_for_workers(self, *, is_cluster: bool) -> Iterator[Setup]:
        """Let the workers write the output themselves, if they can reach it."""
        target, setup = self._target, self._setup
        if target.location is None or target.is_device or is_cluster != target.is_on_store:
            yield setup
        elif target.is_folder:
            yield setup._replace(shared_folder=target.location if is_cluster else os.path.realpath(target.location))
        elif is_cluster or setup.is_split:
            yield setup
        else:
            with staging_folder_for(target.location) as folder:
                yield setup._replace(staging_folder=folder)

    def execute(
        self,
        listener: Listener = lambda *_: None,
        *,
        jobs: int | None = None,
        scheduler: str | None = None,
        overwrite: bool = False,
        shard_bytes: int | None = None,
        owns_process: bool = False,
    ) -> Report:
        if shard_bytes is not None and shard_bytes < 1:
            raise FastwrapError("the size of a shard must be at least 1")
        worker_options, shard_bytes = (
            WorkerOptions(jobs, scheduler, owns_process, self._is_small_and_plain()).checked(),
            shard_bytes or self._usual_shard_bytes(),
        )
        target, setup, ledger = self._target, self._setup, Ledger(self.report, listener)
        is_watched = target.location is None or target.is_device
        with (
            open_destination(target, setup, self.preparation.inputs, shard_bytes, overwrite, ledger.tell) as output,
            self._setup_for_workers(is_cluster=bool(scheduler)) as setup,
        ):
            with closing(
                outcomes_of(
                    setup, self.preparation, ledger, worker_options, shard_bytes, is_watched=is_watched, keeper=output
                )
            ) as outcomes:
                for outcome in outcomes:
                    output.write(outcome)
            output.finish()
        self.report.seconds = round(time.perf_counter() - self._started, 3)
        return self.report
