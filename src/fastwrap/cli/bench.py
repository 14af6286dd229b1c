"""fastwrap bench"""

import json
from typing import Any

import click

from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import tell
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.options import filter_options, job_and_inputs, rows_option, wrapper_options


@click.command(cls=GroupedCommand, short_help="Measure a wrapper's throughput, by stage and by rule.")
@click.argument("arguments", nargs=-1, metavar="WRAPPER INPUT...")
@wrapper_options
@rows_option
@filter_options
@click.option("--seconds", type=click.FloatRange(0), default=10.0, metavar="N", help="Stop after about this long [10].")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def bench(
    *,
    arguments: tuple[str, ...],
    inline: tuple[str, ...],
    limits: Limits,
    rows: str | None,
    seconds: float,
    as_json: bool,
    **filters: Any,
) -> None:
    """Measure how fast a wrapper runs on your pages, and where the time goes.

    The output stage makes Python objects. No link is followed.
    """
    from fastwrap.diagnostics import api

    (wrapper, post), inputs = job_and_inputs(arguments, inline, limits)
    result = api.bench(
        wrapper,
        inputs,
        seconds=seconds,
        rows=rows,
        post=post,
        on_fault=lambda fault: tell(f"fastwrap: {fault}"),
        **filters,
    )
    click.echo(json.dumps(result._asdict(), indent=2) if as_json else str(result))
