"""fastwrap run"""

from typing import Any

import click

from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import Bulk, output_options, work_options
from fastwrap.cli.help import GroupedCommand, group
from fastwrap.cli.options import crawl_options, filter_options, job_and_inputs, load_any, rows_option, wrapper_options


@click.command(cls=GroupedCommand, short_help="Extract records from pages and archives.")
@click.argument("arguments", nargs=-1, metavar="WRAPPER INPUT...")
@wrapper_options
@output_options
@group("Output", rows_option)
@filter_options
@crawl_options
@work_options
def run(
    *, arguments: tuple[str, ...], inline: tuple[str, ...], limits: Limits, rows: str | None, **options: Any
) -> None:
    """Extract records from pages.

    WRAPPER is an Elog file, a Python file (job.py or job.py:name), or a ready wrapper: text, markdown, links, items or
    tables. A Python file's function `post` is applied to each row. With a folder of Elog files, each page goes to the
    wrapper whose @match fits.

    An input is a page, an archive (WARC, ARC, WACZ, zip, tar), a table (Parquet, JSON Lines), an index of records
    (Parquet, JSON Lines, CSV, CDX, CDXJ), a folder, a glob, a URL, or - for standard input. Without -o, JSON Lines go
    to standard output. A run into a folder can be resumed by giving the same command again.

    The exit status is 0 if all went well, 1 if some input was damaged or refused or a --require failed, and 2 if the
    run could not be done.
    """
    from fastwrap.bulk.api import select

    bulk = Bulk.taken_from(options)
    if arguments and not inline:
        (wrapper, post), inputs = load_any(arguments[0], limits), [*arguments[1:]]
    else:
        (wrapper, post), inputs = job_and_inputs(arguments, inline, limits)
    bulk.check_inputs(inputs or options["start"], "wrapper")
    extractor, selection = wrapper.__fastwrap_extractor__(rows, select(wrapper.limits, **options))
    bulk.execute(bulk.prepare(extractor, inputs, selection, post))
