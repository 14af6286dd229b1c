"""Arguments and options that several commands take."""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.cli.help import all_of, group
from fastwrap.cli.python_jobs import Job, is_python_job, run_python_job
from fastwrap.engine.questions import KEY, asking
from fastwrap.engine.ready import ready_files
from fastwrap.engine.wrapper import Wrapper, load, wrapper_of
from fastwrap.plan.compiled import CompiledText
from fastwrap.sources.selection import DEFAULT_CONNECTIONS, DEFAULT_DELAY, DEFAULT_MAX_PAGES, statuses_in

if TYPE_CHECKING:
    from fastwrap.engine.folder import WrapperFolder


def size(text: str) -> int:
    if not (found := re.fullmatch(r"(?i)([0-9][0-9_,]*) ?(?:([kmg])i?b?)?", text)):
        raise click.BadParameter(f"{text!r} is not a size such as 5000, 512K or 64M")
    return int(re.sub("[_,]", "", found[1])) << 10 * " kmg".index((found[2] or " ").lower())


def _limits(_context: click.Context, _parameter: click.Parameter, settings: Sequence[str]) -> Limits:
    chosen = {}
    for name, _, value in (setting.partition("=") for setting in settings):
        if name not in Limits._fields:
            hint = did_you_mean(name, Limits._fields) or f"; the limits are {', '.join(Limits._fields)}"
            raise click.BadParameter(f"there is no limit {name}{hint}")
        chosen[name] = size(value)
    return Limits(**chosen).checked()


def _statuses(_context: click.Context, _parameter: click.Parameter, text: str) -> frozenset[int]:
    try:
        return statuses_in(text)
    except FastwrapError as error:
        raise click.BadParameter(str(error)) from None


def _only_url(_context: click.Context, _parameter: click.Parameter, regexes: Sequence[str]) -> str | None:
    if len(regexes) > 1:
        raise click.BadParameter(f"give it once, with | between the alternatives: {'|'.join(regexes)}")
    return regexes[0] if regexes else None


limit_option = click.option(
    "--limit",
    "limits",
    metavar="NAME=N",
    multiple=True,
    callback=_limits,
    help="Change a page limit, such as page_bytes=128M.",
)
rows_option = click.option(
    "--rows", metavar="PATTERN", help="Make a row of each record of this pattern or field, not of each page."
)
wrapper_options = all_of(
    click.option("-e", "inline", metavar="TEXT", multiple=True, help="In place of a file: Elog, or [KEY=]SELECTOR."),
    limit_option,
)
filter_options = group(
    "Reading",
    click.option(
        "--url", metavar="REGEX", multiple=True, callback=_only_url, help="Read only the pages whose URL holds a match."
    ),
    click.option("--status", metavar="CODES", default="200", callback=_statuses, help="HTTP statuses to read [200]."),
    click.option("--type", "types", metavar="KINDS", default="html", help="Which of html,xml,json,pdf to read [html]."),
    click.option("--column", metavar="NAME", help="The HTML column of Parquet or JSON Lines input [html]."),
    click.option("--url-column", metavar="NAME", help="The URL column of such a table [url]."),
    click.option(
        "--base", metavar="URL", help="The folder or URL at which the names in an index or a list of inputs start."
    ),
    click.option(
        "--connections",
        type=int,
        default=DEFAULT_CONNECTIONS,
        metavar="N",
        help=f"Requests at once to one web server [{DEFAULT_CONNECTIONS}].",
    ),
    click.option("--encoding", metavar="NAME", help="Read pages in this encoding, whatever they declare."),
)
crawl_options = group(
    "Following links",
    click.option("--start", metavar="URL", multiple=True, help="Begin here; the inputs serve only to resolve links."),
    click.option("--web", is_flag=True, help="Fetch the links that are not in the inputs from the live web."),
    click.option(
        "--host", "hosts", metavar="NAME", multiple=True, help="Also fetch from this host; * is any public one."
    ),
    click.option(
        "--max-pages",
        type=click.IntRange(1),
        default=DEFAULT_MAX_PAGES,
        metavar="N",
        help=f"Live pages to fetch [{DEFAULT_MAX_PAGES}].",
    ),
    click.option(
        "--delay",
        type=float,
        default=DEFAULT_DELAY,
        metavar="SECONDS",
        help=f"Wait between requests to one site [{DEFAULT_DELAY}].",
    ),
)


def _inline_wrapper(texts: Sequence[str], limits: Limits) -> Wrapper:
    """Each text is Elog, or each is a selector with an optional `key=` before it."""
    if any(re.search(r"\)\s*(?:<-|:-|←)|\(S, ?X\)", text) for text in texts):
        return Wrapper("\n".join(texts), "-e", limits)
    selectors = {}
    for text in texts:
        named = re.match(r"([\w-]+)=", text)
        key = named[1] if named else KEY
        if key in selectors:
            raise FastwrapError(
                f"two selectors have the key {key}; name each, as in -e title=h1 -e 'link=a::attr(href)'"
            )
        selectors[key] = text[named.end() :] if named else text
    return Wrapper(asking(selectors, limits).text, limits=limits)


def load_job(path: str, limits: Limits) -> Job:
    """Load an Elog file, a ready wrapper or a Python file. `--limit` changes only the limits that it names."""
    if not is_python_job(path):
        return Job(load(path, limits=limits))
    wrapper, post = run_python_job(path)
    changed = {name: value for name, value in limits._asdict().items() if value != getattr(DEFAULT_LIMITS, name)}
    built = wrapper.compiled
    compiled = CompiledText(built.text, path, built.limits._replace(**changed), built.word_lists, built.functions)
    return Job(wrapper_of(compiled), post)


def load_any(path: str, limits: Limits) -> "Job | tuple[WrapperFolder, None]":
    """Load a folder of wrappers too. A ready wrapper's name wins over a folder that has no wrapper."""
    if not os.path.isdir(path):
        return load_job(path, limits)
    from fastwrap.engine.folder import load_folder, wrapper_files

    is_ready = path in ready_files(".elog") and not wrapper_files(path)
    return load_job(path, limits) if is_ready else (load_folder(path, limits=limits), None)


def job_and_inputs(arguments: Sequence[str], inline: Sequence[str], limits: Limits) -> tuple[Job, list[str]]:
    if inline:
        if file := next((name for name in arguments if name.lower().endswith(".elog") or is_python_job(name)), None):
            raise click.UsageError(f"give either {file} or -e, not both")
        return Job(_inline_wrapper(inline, limits)), list(arguments)
    if not arguments:
        raise click.UsageError("name a wrapper file, or give one with -e")
    return load_job(arguments[0], limits), list(arguments[1:])
