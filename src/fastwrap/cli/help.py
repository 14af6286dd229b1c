"""Options that are shared by commands, and shown under headings in `--help`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Function = TypeVar("Function", bound=Callable[..., Any])

_OTHER_OPTIONS = "Options"


def all_of(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def add_options(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return add_options


def group(heading: str, *options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    """Return one decorator for several options, which a `GroupedCommand` lists under a heading."""

    def add_options(function: Any) -> Any:
        all_of(*options)(function)
        for parameter in function.__click_params__[-len(options) :]:
            parameter.heading = heading
        return function

    return add_options


def help_by_heading(command: click.Command, context: click.Context) -> dict[str, list[tuple[str, str]]]:
    """Return the usage and the description of each option, under the headings in their order."""
    sections: dict[str, list[tuple[str, str]]] = {_OTHER_OPTIONS: []}
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Option) and (line := parameter.get_help_record(context)):
            sections.setdefault(getattr(parameter, "heading", _OTHER_OPTIONS), []).append(line)
    return sections


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, lines in help_by_heading(self, ctx).items():
            with formatter.section(heading):
                formatter.write_dl(lines)
