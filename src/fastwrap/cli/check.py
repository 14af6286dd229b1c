"""fastwrap check"""

import json
import os
import sys
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.limits import Limits
from fastwrap.base.user_functions import Change
from fastwrap.cli.bulk import SOME_FAILED, tell
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.options import filter_options, limit_option, load_any

if TYPE_CHECKING:
    from fastwrap.base.events import Capture
    from fastwrap.engine.folder import WrapperFolder
    from fastwrap.engine.wrapper import Wrapper

_MOST_SHOWN = 20  # differences on a page
_MOST_RECORDED = 1000


def _pages_to_record(examples: Path, inputs: tuple[str, ...], limits: Limits, filters: Any) -> Iterator["Capture"]:
    from fastwrap.bulk.api import read
    from fastwrap.induction.example_files import page_of, read_rows

    def refuse(fault: object) -> None:
        raise FastwrapError(str(fault))

    if inputs:
        return read(inputs, limits=limits, on_fault=refuse, **filters)
    rows = (row if isinstance(row, dict) else {} for _, row in read_rows(os.fspath(examples)))
    return (page_of(row, os.fspath(examples.parent), limits) for row in rows)


def _record(
    wrapper: "Wrapper | WrapperFolder", post: Change | None, examples: Path, pages: Iterator["Capture"]
) -> None:
    from fastwrap.engine.page import parsed
    from fastwrap.induction.checking import printed_record
    from fastwrap.induction.example_files import LARGEST_FILE
    from fastwrap.induction.examples import WHOLE
    from fastwrap.sinks.files import whole_file

    lines: dict[tuple[str, str | None], str] = {}
    for number, page in enumerate(islice(pages, _MOST_RECORDED + 1)):
        if number == _MOST_RECORDED:
            raise FastwrapError(f"a file of examples is for at most {_MOST_RECORDED:,} pages; choose some with --url")
        if not os.path.isfile(page.source):
            raise FastwrapError(f"{page.source} is not a file of this machine, so it could not be checked again")
        place = {"_source": os.path.relpath(page.source, examples.parent)} | ({"_url": page.url} if page.url else {})
        try:
            record = printed_record(wrapper, parsed(page, wrapper.limits), page.source, post)
        except PageError as error:
            raise FastwrapError(f"{page.url or page.source}: {error}") from None
        lines.setdefault((page.source, page.url), json.dumps(place | {WHOLE: True} | record, ensure_ascii=False) + "\n")
    if not 0 < len(text := "".join(lines.values()).encode()) <= LARGEST_FILE:
        raise FastwrapError(f"there is no page to record, or their values have over {LARGEST_FILE:,} bytes")
    with whole_file(examples) as file:
        file.write(text)
    tell(f"{examples} now expects what the wrapper gives on {len(lines):,} page{'s' * (len(lines) != 1)}")


@click.command(cls=GroupedCommand, short_help="Test a wrapper against a file of examples.")
@click.argument("wrapper")
@click.argument("examples", type=Path)
@click.argument("inputs", nargs=-1, metavar="[INPUT]...")
@click.option("--record", is_flag=True, help="Write today's output as the expected one, for the inputs or its pages.")
@click.option("--overwrite", is_flag=True, help="With --record and inputs, replace an existing file.")
@limit_option
@filter_options
def check(
    *,
    wrapper: str,
    examples: Path,
    inputs: tuple[str, ...],
    record: bool,
    overwrite: bool,
    limits: Limits,
    **filters: Any,
) -> None:
    """Show where a wrapper, or a folder of them, no longer gives the values of a file of examples.

    The exit status is 1 if there is any difference.
    """
    from fastwrap.base.events import printed
    from fastwrap.induction import checking
    from fastwrap.sinks.files import refuse_existing

    loaded, post = load_any(wrapper, limits)
    if record:
        if examples.suffix.lower() in (".csv", ".tsv", ".elog"):
            raise click.UsageError("--record writes JSON Lines; name a .jsonl file")
        refuse_existing(examples, overwrite or not inputs)
        _record(loaded, post, examples, _pages_to_record(examples, inputs, limits, filters))
        return
    if inputs:
        raise click.UsageError("the file of examples names its pages; inputs go only with --record")
    problems = checking.check(loaded, examples, post=post)
    for page, group in groupby(problems, lambda problem: problem.page):
        lines = [f"  {problem.field}: {problem.message}" for problem in group]
        more = [f"  and {len(lines) - _MOST_SHOWN:,} more"] if len(lines) > _MOST_SHOWN else []
        for line in [page, *lines[:_MOST_SHOWN], *more]:
            click.echo(printed(line))
    tell(f"{len(problems):,} difference{'s' * (len(problems) != 1)}" if problems else "every example holds")
    sys.exit(SOME_FAILED * bool(problems))
