"""fastwrap explain"""

from typing import Any

import click

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import tell
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.options import filter_options, job_and_inputs, rows_option, wrapper_options


@click.command(cls=GroupedCommand, short_help="Show what each step of each rule keeps and drops.")
@click.argument("arguments", nargs=-1, metavar="WRAPPER PAGE")
@wrapper_options
@rows_option
@filter_options
@click.option("--as", "root", metavar="PATTERN", help="Read it as a page that this pattern links to.")
def explain(
    *,
    arguments: tuple[str, ...],
    inline: tuple[str, ...],
    limits: Limits,
    rows: str | None,
    root: str | None,
    **filters: Any,
) -> None:
    """Show the result for a page, and how many candidates each step of each rule kept.

    From an archive or a folder, the first page is taken; --url chooses another.
    """
    from fastwrap.base.events import printed
    from fastwrap.bulk.api import read
    from fastwrap.diagnostics import api

    (wrapper, post), inputs = job_and_inputs(arguments, inline, limits)
    if len(inputs) != 1:
        raise click.UsageError("name one page after the wrapper")
    pages = read(inputs, limits=wrapper.limits, on_fault=lambda fault: tell(f"fastwrap: {fault}"), **filters)
    if (page := next(pages, None)) is None:
        raise FastwrapError(f"{inputs[0]}: there is no page to explain")
    explanation = api.explain(wrapper, page, rows=rows, post=post, linked_by=root)
    click.echo(f"page: {printed(page.url or page.source)}\n{explanation}")
