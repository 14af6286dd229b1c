"""One run, from its arguments to its report."""

import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.bulk.coordinator import Done, work_through
from fastwrap.bulk.destinations import Destination, choose_target, open_destination
from fastwrap.bulk.extraction import Extraction, settle
from fastwrap.bulk.job import Setup
from fastwrap.bulk.post import Post
from fastwrap.bulk.preparation import RunPreparation
from fastwrap.bulk.report import Report
from fastwrap.bulk.shards import plan_shards
from fastwrap.bulk.workers import LocalWorkers, Workers, usable_cores
from fastwrap.extractors.protocol import Extractor
from fastwrap.sources.barren import is_worth_telling, no_page_in
from fastwrap.sources.inputs import Input, list_inputs
from fastwrap.sources.selection import Selection

Location = str | os.PathLike[str]
Inputs = Location | Iterable[Location]
# Told of each shard as it is committed, with its bytes of input, its report, and whether an earlier run did it.
Listener = Callable[[int, Report, bool], None]

_FOLDER_SHARD_BYTES = 16 << 20
_SHARDS_OF_A_LARGE_FILE = 512  # beyond that they grow, for the sake of Parquet's row groups
_LARGEST_SHARD_FACTOR = 16
_PATIENCE_SECONDS = 0.5


def find_inputs(inputs: Inputs, selection: Selection, output_folder: str | None = None) -> list[Input | Fault]:
    listed = list_inputs([inputs] if isinstance(inputs, str | os.PathLike) else inputs, output_folder)
    if not any(isinstance(each, Input) for each in listed) and (listed or not selection.starts):
        raise FastwrapError("\n".join(map(str, listed[:20])) or "no input was given")
    return listed


class _Ledger:
    """Commits the shards of a run, and adds up their reports."""

    def __init__(self, destination: Destination, report: Report, listener: Listener):
        self._destination, self._report, self._listener = destination, report, listener
        self._told: set[str] = set()
        self._barren: tuple[Input, Counter[str] | None] | None = None  # what a large input has skipped, if that is all

    def tell(self, notice: Fault) -> None:
        self._report.add(told := Report(notices=[notice]))
        self._listener(0, told, False)

    def _watch(self, source: Input | None, report: Report) -> None:
        """Follow a large input through its shards, and say at its end if it had no page."""
        earlier, skipped = self._barren or (None, None)
        if source is not earlier:
            if earlier and skipped is not None and is_worth_telling(earlier, skipped):
                self.tell(no_page_in(earlier.name, skipped))
            skipped = Counter()
        is_barren = skipped is not None and not (report.pages or report.failed)
        self._barren = source and (source, (skipped or Counter()) + report.skipped if is_barren else None)

    def commit(self, done: Done) -> None:
        report = done.outcome.report
        settle(done.outcome.repeatable, self._told, report)
        if done.is_earlier:
            self._report.resumed_pages += report.pages
        else:
            self._destination.write(done.number, done.shard, done.outcome)
        self._watch(done.shard.piece_of, report)
        self._report.add(report)
        self._listener(done.shard.input_bytes, report, done.is_earlier)

    def finish(self) -> None:
        self._watch(None, Report())
        if notice := self._report.why_empty():
            self.tell(notice)
        self._destination.finish()


def _start_workers(
    jobs: int | None,
    scheduler: str | None,
    owns_process: bool,
    tell: Callable[[Fault], None],
    work: Callable[[Any], Any],
) -> Workers:
    if not scheduler:
        return LocalWorkers(work, jobs or usable_cores(), may_copy=owns_process)
    from fastwrap.bulk.cluster import DaskWorkers

    return DaskWorkers(work, scheduler, jobs, tell)


class Run:
    """Making one checks all that can be checked before anything is written."""

    def __init__(
        self,
        extractor: Extractor,
        inputs: Inputs,
        output: Location | None,
        selection: Selection,
        format_name: str | None = None,
        post: Post | None = None,
    ):
        self._started = time.perf_counter()
        target = self._target = choose_target(output, format_name)
        self._setup = Setup(extractor, selection, target.format, post)
        folder = os.fspath(target.path) if target.path and target.is_folder else None
        self.preparation = RunPreparation(find_inputs(inputs, selection, folder), selection)
        self.report = Report()
        self.report.add_fields(Extraction(extractor, target.format.encoder(extractor.schema()).rows).fields())

    def _usual_shard_bytes(self) -> int:
        if self._target.is_folder:
            return _FOLDER_SHARD_BYTES
        least = self._setup.extractor.least_shard_bytes
        if self._target.format.base != "parquet":
            return least
        total = sum(each.size or 0 for each in self.preparation.inputs if isinstance(each, Input))
        return min(max(least, total // _SHARDS_OF_A_LARGE_FILE), least * _LARGEST_SHARD_FACTOR)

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
        if (jobs is not None and jobs < 1) or (shard_bytes is not None and shard_bytes < 1):
            raise FastwrapError("the number of workers and the size of a shard must be at least 1")
        setup, preparation = self._setup, self.preparation
        shard_bytes = shard_bytes or self._usual_shard_bytes()
        patience = _PATIENCE_SECONDS if self._target.path is None or self._target.is_device else math.inf
        with open_destination(self._target, setup, preparation.inputs, shard_bytes, overwrite) as destination:
            ledger = _Ledger(destination, self.report, listener)
            start_workers = preparation.start_workers = partial(
                _start_workers, jobs, scheduler, owns_process, ledger.tell
            )
            preparation.shares_files = not scheduler
            with setup.extractor.prepared(preparation) as (extractor, sources):
                shards = plan_shards(sources, setup.selection, shard_bytes, patience)
                workers = start_workers(setup._replace(extractor=extractor).work)
                with closing(work_through(shards, workers, destination.earlier)) as outcomes:
                    for done in outcomes:
                        ledger.commit(done)
            ledger.finish()
        self.report.seconds = round(time.perf_counter() - self._started, 3)
        return self.report
