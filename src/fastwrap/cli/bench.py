"""fastwrap bench"""

import json
from collections.abc import Iterator
from typing import Any

import click

from fastwrap._core import PageBatch, is_skipping_allowed
from fastwrap.base.events import Notice
from fastwrap.base.limits import Limits
from fastwrap.cli.options import filter_options, wrapper_and_inputs, wrapper_options

# For each shortcut: what its share counts, and what happens if the wrapper rules it out.
_SHORTCUTS = {
    "inflating": ("of the records were skipped before inflating", ""),
    "parsing": ("of the pages were skipped before parsing", "every page is parsed"),
    "scanning": ("of the pages were scanned only in part", "every scan goes to the end"),
    "text": ("of the pages had only the text of the wanted tags stored", "all text is stored"),
}


def _lines(figures: dict[str, Any]) -> Iterator[str]:
    total = sum(figures["seconds"].values())
    yield f"{figures['pages']:,} pages, {figures['bytes'] / 1e6:,.1f} MB of HTML, on one core"
    yield f"{figures['pages_per_second']:,.0f} pages/s, {figures['megabytes_per_second']:,.0f} MB/s"
    yield f"{figures['repaired_share']:.1%} of the pages needed repair; {figures['refused']:,} refused\n"
    for stage, seconds in figures["seconds"].items():
        yield f"{seconds / total:6.1%}  {stage}"
        if stage == "rules":
            yield from (f"  {rule['seconds'] / total:6.1%}  {rule['rule']}" for rule in figures["rules"])
    yield ""
    if not is_skipping_allowed():
        yield "Nothing is skipped, since FASTWRAP_NO_SKIPPING is set."
        return
    for stage, share in figures["skipped_shares"].items():
        counted, otherwise = _SHORTCUTS[stage]
        obstacle = figures["obstacles"].get(stage)
        yield f"{'':6}  {otherwise}, since {obstacle}" if obstacle else f"{share:6.1%}  {counted}"


def _with_faults_told(pages: PageBatch) -> PageBatch:
    for fault in pages.faults:
        if not isinstance(fault, Notice):
            click.echo(f"fastwrap: {fault}", err=True)
    return pages


@click.command(short_help="Measure a wrapper's throughput, by stage and by rule.")
@click.argument("arguments", nargs=-1, metavar="WRAPPER INPUT...")
@wrapper_options
@filter_options
@click.option("--seconds", type=click.FloatRange(0), default=10.0, metavar="N", help="Stop after about this long [10].")
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
def bench(
    *,
    arguments: tuple[str, ...],
    inline: tuple[str, ...],
    limits: Limits,
    seconds: float,
    as_json: bool,
    **filters: Any,
) -> None:
    """Measure how fast a wrapper runs on your pages, and where the time goes.

    The output stage makes Python objects. No link is followed.
    """
    from fastwrap.bulk.api import prepare, read_batches
    from fastwrap.engine.throughput import Measurement
    from fastwrap.sources.listing import with_listed

    wrapper, inputs = wrapper_and_inputs(arguments, inline, limits)
    inputs_from = filters.pop("inputs_from", ())
    _, selection = prepare(wrapper, None, filters)
    measurement = Measurement(wrapper.compiled, selection.wants_host)
    batches = read_batches(with_listed(inputs, inputs_from, selection.base, lambda _notice: None), selection)
    measurement.measure(map(_with_faults_told, batches), seconds)
    figures = measurement.figures()
    click.echo(json.dumps(figures, indent=2) if as_json else "\n".join(_lines(figures)))
