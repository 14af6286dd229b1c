"""fastwrap repair"""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import Any

import click

from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import SOME_FAILED, tell
from fastwrap.cli.help import GroupedCommand
from fastwrap.cli.learn import readable_pages, write_wrapper
from fastwrap.cli.options import filter_options, limit_option
from fastwrap.engine.wrapper import load

_LONGEST_SHOWN = 60


class _TakingMany(GroupedCommand):
    """So that a shell's glob can follow --old and --new."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled, option = list[str](), None
        for argument in args:
            if argument.startswith("-") and argument != "-":
                option = argument if argument in ("--old", "--new") else None
            elif option and spelled[-1] != option:
                spelled.append(option)
            spelled.append(argument)
        return super().parse_args(ctx, spelled)


@click.command(cls=_TakingMany, short_help="Repair a wrapper after its site was redesigned.")
@click.argument("wrapper")
@click.option("--old", metavar="PAGES...", multiple=True, required=True, help="Inputs on which it works.")
@click.option("--new", metavar="PAGES...", multiple=True, required=True, help="Inputs from after the redesign.")
@click.option("-o", "--output", type=Path, metavar="FILE", help="Where to write the wrapper [standard output].")
@click.option("--overwrite", is_flag=True, help="Replace an existing file.")
@click.option("-q", "--quiet", is_flag=True, help="Show only the fields that are left broken.")
@limit_option
@filter_options
def repair(
    *,
    wrapper: str,
    old: tuple[str, ...],
    new: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    quiet: bool,
    limits: Limits,
    **filters: Any,
) -> None:
    """Find each broken field again by what it gave on the old pages, and add rules for it. No labels are needed.

    The old pages give what they gave. The exit status is 1 if the wrapper is written but a field is left broken.
    """
    from fastwrap.repairing import api
    from fastwrap.sinks.files import refuse_existing

    if output:
        refuse_existing(output, overwrite)
    loaded = load(wrapper, limits=limits)
    pages = ([page for _, page in islice(readable_pages(each, limits, filters), api.MOST_PAGES)] for each in (old, new))
    repaired = api.repair(loaded, *pages)
    for line in [] if quiet else repaired.change.splitlines()[2:]:
        tell(line)
    width = max(len(field.name) for field in repaired.fields)
    for name, state, confidence, remark in repaired.fields:
        if state == "broken":
            tell(f"{name:{width}}  left broken: {remark}")
        elif not quiet:
            sure = "" if confidence is None else f", confidence {confidence:.2f}"
            shown = remark if len(remark) <= _LONGEST_SHOWN else f"{remark[: _LONGEST_SHOWN - 3]}..."
            tell(f"{name:{width}}  {state}{sure}: {json.dumps(shown, ensure_ascii=False) if shown else 'empty here'}")
    write_wrapper(repaired.wrapper, output, overwrite=overwrite)
    sys.exit(SOME_FAILED * bool(repaired.broken))
