"""fastwrap learn"""

import json
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

from fastwrap.base.errors import PageError
from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import tell
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.options import filter_options, limit_option
from fastwrap.engine.page import Page, parsed
from fastwrap.engine.wrapper import Wrapper

_PAGES_SHOWN = 5
_ITEMS_SHOWN = 3
_LINE_WIDTH = 110


def _preview(record: dict[str, Any]) -> Iterator[str]:
    for key, value in record.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"  {key}: {len(value):,} records"
            shown = [*value[:_ITEMS_SHOWN], *value[_ITEMS_SHOWN:][-1:]]
            yield from (f"    {json.dumps(each, ensure_ascii=False)}" for each in shown)
        else:
            yield f"  {key}: {json.dumps(value, ensure_ascii=False)}"


def readable_pages(inputs: Sequence[str], limits: Limits, filters: dict[str, Any]) -> Iterator[tuple[str, Page]]:
    """Each with its name. What is lost is told."""
    from fastwrap.bulk.api import read

    for page in read(inputs, limits=limits, on_fault=lambda fault: tell(f"fastwrap: {fault}"), **filters):
        try:
            yield page.url or page.source, parsed(page, limits)
        except PageError as error:
            tell(f"fastwrap: {page.source}: {error}")


def write_wrapper(wrapper: Wrapper, output: Path | None, *, overwrite: bool) -> None:
    if output:
        wrapper.save(output, overwrite=overwrite)
    else:
        sys.stdout.buffer.write(wrapper.text.encode())


@click.command(cls=GroupedCommand, short_help="Learn a wrapper from a few examples.")
@click.argument("examples", type=Path)
@click.argument("inputs", nargs=-1, metavar="[UNLABELLED]...")
@click.option("-o", "--output", type=Path, metavar="FILE", help="Where to write the wrapper [standard output].")
@click.option("--overwrite", is_flag=True, help="Replace an existing file.")
@click.option("-q", "--quiet", is_flag=True, help="Show problems only, and no preview.")
@limit_option
@filter_options
def learn(
    *,
    examples: Path,
    inputs: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    quiet: bool,
    limits: Limits,
    **filters: Any,
) -> None:
    """Learn a wrapper from the values that you want from one to three pages.

    EXAMPLES has a line of JSON for each page, such as {"_source": "a.html", "title": "Arc lamp"}, or is a CSV with a
    column named page. Further pages of the site help to tell its template from its data.

    The exit status is 1 if the wrapper is written but does not give every example.
    """
    from fastwrap.induction import api
    from fastwrap.sinks.files import refuse_existing

    if output:
        refuse_existing(output, overwrite)
    unlabelled = dict(islice(readable_pages(inputs, limits, filters), api.MOST_UNLABELLED + 1)) if inputs else {}
    learned = api.learn(examples, unlabelled, limits=limits, on_fault=lambda notice: tell(f"fastwrap: {notice}"))
    for name, record in islice(learned.preview.items(), 0 if quiet else _PAGES_SHOWN):
        for line in (name, *_preview(record)):
            tell(line if len(line) <= _LINE_WIDTH or line is name else f"{line[: _LINE_WIDTH - 3]}...")
    for problem in learned.problems:
        tell(f"fastwrap: {problem}")
    if learned.label_next and not quiet:
        name, fields = learned.label_next
        tell(f"the page that would teach it most is {name}, for {', '.join(fields)}")
    write_wrapper(learned.wrapper, output, overwrite=overwrite)
    sys.exit(bool(learned.problems))
