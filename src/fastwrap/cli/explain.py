"""fastwrap explain"""

from typing import Any

import click

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.limits import Limits
from fastwrap.cli.options import filter_options, wrapper_and_inputs, wrapper_options
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.page import parsed


@click.command(short_help="Show what each step of each rule keeps and drops.")
@click.argument("arguments", nargs=-1, metavar="WRAPPER PAGE")
@wrapper_options
@filter_options
@click.option("--as", "root", metavar="PATTERN", default=DOCUMENT, help="Read it as a page that this pattern links to.")
def explain(*, arguments: tuple[str, ...], inline: tuple[str, ...], limits: Limits, root: str, **filters: Any) -> None:
    """Show, for each rule, how many candidates each step kept on a page.

    Of an archive or a folder, the first page is taken; --url chooses another.
    """
    from fastwrap.base.events import printed
    from fastwrap.bulk.api import read
    from fastwrap.engine.explanation import Explanation

    wrapper, inputs = wrapper_and_inputs(arguments, inline, limits)
    if len(inputs) != 1:
        raise click.UsageError("name one page after the wrapper")
    compiled, roots = wrapper.compiled, {DOCUMENT, *wrapper.compiled.patterns.linked}
    if root not in roots:
        raise FastwrapError(f"{root} is not a pattern that uses getDocument{did_you_mean(root, roots)}")
    pages = read(inputs, limits=limits, on_fault=lambda fault: click.echo(f"fastwrap: {fault}", err=True), **filters)
    if (page := next(pages, None)) is None:
        raise FastwrapError(f"{inputs[0]}: there is no page to explain")
    part = compiled.first_page() if root == DOCUMENT else compiled.for_page(root)
    explanation = Explanation(part, parsed(page, limits))
    click.echo(f"page: {printed(page.url or page.source)}\n")
    for line in explanation.lines():
        click.echo(printed(line))
