"""The options and the steps that the bulk commands share."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import click

from fastwrap.base.errors import PageError
from fastwrap.base.user_functions import Change, UserFunction
from fastwrap.cli.help import all_of, group
from fastwrap.cli.options import filter_options, limit_option, size

if TYPE_CHECKING:
    from fastwrap.base.events import Capture, Event
    from fastwrap.bulk.report import Report
    from fastwrap.bulk.runner import Run
    from fastwrap.extractors.protocol import Extractor
    from fastwrap.sources.listing import Inputs
    from fastwrap.sources.selection import Selection

SOME_FAILED = 1


def _requirements(_context: click.Context, _parameter: click.Parameter, settings: Sequence[str]) -> dict[str, float]:
    required = {}
    for setting in settings:
        found = re.fullmatch(r"(.+)=([0-9]*\.?[0-9]+)(%?)", setting)
        if not found or (rate := float(found[2]) / (100 if found[3] else 1)) > 1:
            raise click.BadParameter(f"expected a field and a rate, such as price=0.95 or price=95%, not {setting!r}")
        required[found[1]] = rate
    return required


def _baseline(_context: click.Context, _parameter: click.Parameter, path: str | None) -> "Report | None":
    if path is None:
        return None
    from fastwrap.bulk.comparison import read_report

    return read_report(path)


output_options = all_of(
    group(
        "Output",
        click.option(
            "-o",
            "--output",
            metavar="PATH",
            help="A .jsonl, .parquet, .csv or .xml file, or a folder of shards, also on a store.",
        ),
        click.option(
            "--format", "format_name", metavar="NAME", help="The format, if the name after -o does not say it."
        ),
        click.option("--overwrite", is_flag=True, help="Replace an existing output."),
        click.option(
            "--keep",
            metavar="NAME",
            multiple=True,
            help="Carry a column of a table or index, or a WARC or HTTP header, into the rows.",
        ),
        click.option("--skip-empty", is_flag=True, help="Leave out the rows that have no value."),
    ),
    group(
        "Reading",
        click.option("--inputs-from", metavar="FILE", multiple=True, help="A file that lists inputs, one per line."),
    ),
)
work_options = all_of(
    group(
        "Workers",
        click.option(
            "-j", "--jobs", type=click.IntRange(1, 4096), metavar="N", help="Worker processes [one per core]."
        ),
        click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
        click.option("--shard-size", type=size, metavar="SIZE", help="Bytes of input in a shard [16M for a folder]."),
    ),
    group(
        "Reports and checks",
        click.option("--report", "report_path", type=Path, metavar="FILE", help="Also write the report as JSON."),
        click.option(
            "--require",
            metavar="FIELD=RATE",
            multiple=True,
            callback=_requirements,
            help="Fail if the field is filled less often, as in price=95%.",
        ),
        click.option(
            "--require-per-host",
            metavar="FIELD=RATE",
            multiple=True,
            callback=_requirements,
            help="Fail if the field is filled less often on any host.",
        ),
        click.option(
            "--baseline",
            metavar="REPORT",
            callback=_baseline,
            help="Fail if the results differ much from those in an earlier --report.",
        ),
        click.option("-q", "--quiet", is_flag=True, help="Show faults only: no progress and no report."),
    ),
)
model_run_options = all_of(
    limit_option,
    output_options,
    group("Output", click.option("--rows", metavar="ENTITY", help="Write a row for each instance of this entity.")),
    filter_options,
    work_options,
)


def tell(line: object) -> None:
    from fastwrap.base.events import printed

    click.echo(printed(str(line)), err=True)


def explain_each(events: Iterable["Event"], lines_for: Callable[["Capture"], Iterable[str]]) -> NoReturn:
    from fastwrap.base.events import Capture, Fault, Notice, printed

    has_failed = False
    for event in events:
        if isinstance(event, Capture):
            try:
                for line in chain([event.url or event.source], lines_for(event)):
                    click.echo(printed(line))
            except PageError as error:
                event = Fault(event.source, event.offset, str(error))
        if isinstance(event, Fault):
            has_failed |= not isinstance(event, Notice)
            tell(f"fastwrap: {event}")
    sys.exit(SOME_FAILED * has_failed)


class Bulk(NamedTuple):
    output: str | None
    format_name: str | None
    overwrite: bool
    inputs_from: tuple[str, ...]
    skip_empty: bool
    jobs: int | None
    scheduler: str | None
    shard_size: int | None
    report_path: Path | None
    require: dict[str, float]
    require_per_host: dict[str, float]
    baseline: "Report | None"
    quiet: bool

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Bulk":
        """What stays in `options` says which pages are read."""
        return cls(*map(options.pop, cls._fields))

    def check_inputs(self, inputs: Sequence[str], first_argument: str) -> None:
        if not inputs and not self.inputs_from:
            raise click.UsageError(f"name at least one input after the {first_argument}, or - for standard input")

    def with_listed(self, inputs: Sequence[str], selection: "Selection") -> "Inputs":
        from fastwrap.sources.listing import with_listed

        return with_listed(inputs, self.inputs_from, selection.base, lambda notice: tell(f"fastwrap: {notice}"))

    def prepare(
        self, extractor: "Extractor", inputs: Sequence[str], selection: "Selection", post: Change | None = None
    ) -> "Run":
        from fastwrap.bulk.runner import Run

        listed = self.with_listed(inputs, selection)
        change = None if post is None else UserFunction(post)
        prepared = Run(extractor, listed, self.output, selection, self.format_name, change, skip_empty=self.skip_empty)
        prepared.report.shortfalls(self.require | self.require_per_host)  # refuses an unknown field before the run
        if self.report_path:
            _make_way_for_report(self.report_path, prepared, self.output, self.overwrite)
        return prepared

    def execute(self, prepared: "Run") -> None:
        from fastwrap.bulk.comparison import outliers, shifts
        from fastwrap.cli.progress import Progress, first_of, report_lines
        from fastwrap.sinks.files import whole_file

        has_screen = sys.stderr.isatty() and (self.output is not None or not sys.stdout.isatty())
        progress = Progress(prepared.preparation.inputs, draws_bar=has_screen and not self.quiet)
        prepared.preparation.on_progress = progress.show
        try:
            report = prepared.execute(
                progress,
                jobs=self.jobs,
                scheduler=self.scheduler,
                overwrite=self.overwrite,
                shard_bytes=self.shard_size,
                owns_process=True,
            )
        finally:
            progress.clear()
        shortfalls = report.shortfalls(self.require) + report.shortfalls(self.require_per_host, per_host=True)
        shortfalls += shifts(self.baseline, report) if self.baseline else []
        for line in [
            *([] if self.quiet else report_lines(report)),
            *first_of(f"fastwrap: {shortfall}" for shortfall in shortfalls),
        ]:
            tell(line)
        if self.report_path:
            with whole_file(self.report_path) as file:
                file.write(
                    json.dumps(
                        report.as_json() | {"shortfalls": shortfalls, "outliers": outliers(report)}, indent=2
                    ).encode()
                    + b"\n"
                )
        if report.failed or shortfalls:
            sys.exit(SOME_FAILED)


def _make_way_for_report(path: Path, prepared: "Run", output: str | None, overwrite: bool) -> None:
    from fastwrap.sinks.files import refuse_existing
    from fastwrap.sources.inputs import Input

    place, output_place = path.resolve(), output and Path(output).resolve()
    if place == output_place:
        raise click.UsageError("the report and the output need different names")
    if place.parent != output_place or place.exists():
        refuse_existing(path, overwrite or _is_report(path))
    if _is_report(path):  # the last run's may lie in a folder of inputs
        prepared.preparation.inputs = [
            each
            for each in prepared.preparation.inputs
            if not (isinstance(each, Input) and Path(each.location).resolve() == place)
        ]


def _is_report(path: Path) -> bool:
    """The same command can be given again to resume, so it may replace its own kind of file."""
    try:
        with path.open("rb") as file:
            return re.match(rb'\{\n  "pages": [0-9]+,\n  "page_bytes":', file.read(100)) is not None
    except OSError:
        return False
