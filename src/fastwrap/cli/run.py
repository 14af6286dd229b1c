"""fastwrap run"""

from typing import Any

import click

from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import Bulk, output_options, work_options
from fastwrap.cli.options import crawl_options, filter_options, load_any, wrapper_and_inputs, wrapper_options


@click.command(short_help="Extract records from pages and archives.")
@click.argument("arguments", nargs=-1, metavar="WRAPPER INPUT...")
@wrapper_options
@output_options
@click.option("--rows", metavar="PATTERN", help="Write a row for each instance of this pattern, not for each page.")
@filter_options
@crawl_options
@work_options
def run(
    *, arguments: tuple[str, ...], inline: tuple[str, ...], limits: Limits, rows: str | None, **options: Any
) -> None:
    """Extract records from pages.

    WRAPPER is a file, or a ready one: text, markdown, links, items or tables. With a folder of wrappers, each page
    goes to the one whose @match fits.

    An input is a page, an archive (WARC, ARC, WACZ, zip, tar), a table (Parquet, JSON Lines), an index of records
    (those two, CSV, CDX, CDXJ), a folder, a glob, a URL, or - for standard input. Without -o, JSON Lines go to standard
    output. A run into a folder can be resumed by giving the same command again.

    The exit status is 0 if all went well, 1 if some input was damaged or refused or a --require failed, and 2 if the
    run could not be done.
    """
    from fastwrap.bulk.api import prepare

    bulk = Bulk.taken_from(options)
    if arguments and not inline:
        wrapper, inputs = load_any(arguments[0], limits), [*arguments[1:]]
    else:
        wrapper, inputs = wrapper_and_inputs(arguments, inline, limits)
    bulk.check_inputs(inputs or options["start"], "wrapper")
    extractor, selection = prepare(wrapper, rows, options)
    bulk.execute(bulk.prepare(extractor, inputs, selection))
