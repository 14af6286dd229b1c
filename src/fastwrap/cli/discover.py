"""fastwrap discover"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import SOME_FAILED, tell
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.options import filter_options, limit_option

if TYPE_CHECKING:
    from fastwrap.induction.discover.template import Template

_REPORT = "discover-report.html"
_MOST_FIELDS_SHOWN = 5
_MOST_LISTED_BEYOND = 20


def _fields(template: "Template") -> str:
    if not template.wrapper:
        return "(no wrapper)"
    keys = template.wrapper.compiled.shape.keys
    names = [f"{key.name}[]" if keys[key.pattern] else key.name for key in keys["document"]]
    return ", ".join(names[:_MOST_FIELDS_SHOWN]) + (", ..." if len(names) > _MOST_FIELDS_SHOWN else "")


def _table(templates: Sequence["Template"]) -> Iterator[str]:
    rows = [("template", "pages", "host", "sample", "fields")]
    rows += [
        (template.name, f"{template.pages:,}", template.host or "-", template.sample, _fields(template))
        for template in templates
    ]
    widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
    for name, pages, host, sample, fields in rows:
        yield f"{name:{widths[0]}}  {pages:>{widths[1]}}  {host:{widths[2]}}  {sample:{widths[3]}}  {fields}"


@click.command(cls=GroupedCommand, short_help="Sort pages into templates, and write a wrapper for each.")
@click.argument("inputs", nargs=-1, required=True, metavar="INPUT...")
@click.option(
    "-o", "--output", metavar="FOLDER", help="For the wrappers and a report; without it, pages are only sorted."
)
@click.option(
    "--most", type=click.IntRange(0), default=200, metavar="N", help="Wrappers, for the largest templates [200]."
)
@click.option(
    "--min-pages", type=click.IntRange(1), default=1, metavar="N", help="Pages that a template needs for a wrapper [1]."
)
@click.option("--overwrite", is_flag=True, help="Replace all the wrappers of that folder.")
@click.option("-j", "--jobs", type=click.IntRange(1, 4096), metavar="N", help="Worker processes [one per core].")
@limit_option
@filter_options
def discover(
    *,
    inputs: tuple[str, ...],
    output: str | None,
    most: int,
    min_pages: int,
    overwrite: bool,
    jobs: int | None,
    limits: Limits,
    **filters: Any,
) -> None:
    """Find the templates of a crawl, with no labels. `fastwrap run FOLDER` then runs each wrapper on its pages.

    The inputs and the exit status are those of run.
    """
    from fastwrap.base.events import printed
    from fastwrap.cli.progress import Progress, counted
    from fastwrap.induction.discover import api
    from fastwrap.induction.discover.results import FolderWriter

    writer = FolderWriter(output, overwrite=overwrite) if output else None
    progress = Progress((), draws_bar=sys.stderr.isatty(), keeps_log=True)
    try:
        found = api.discover(
            inputs,
            most=most if writer else 0,
            min_pages=min_pages,
            jobs=jobs,
            limits=limits,
            on_fault=progress.tell,
            on_progress=progress.show,
            on_template=writer.write if writer else None,
            **filters,
        )
    finally:
        progress.clear()
    report = Path(output or "", _REPORT)
    if writer:
        writer.finish()
        found.save_report(report, overwrite=True)
    shown = most + _MOST_LISTED_BEYOND
    for line in _table(found.templates[:shown]):
        click.echo(printed(line if output else line.rpartition("  ")[0].rstrip()))
    if rest := found.templates[shown:]:
        pages = counted(sum(template.pages for template in rest), "page")
        tell(f"and {counted(len(rest), 'smaller template')} with {pages}; --most takes more")
    if output:
        tell(f"{counted(sum(bool(template.wrapper) for template in found.templates), 'wrapper')} written to {output}")
        tell(f"{report} shows what they give")
    sys.exit(SOME_FAILED if found.failed else 0)
