"""fastwrap layout"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import SOME_FAILED, Bulk, explain_each, model_run_options, tell
from fastwrap.cli.help import GroupedCommand

if TYPE_CHECKING:
    from fastwrap.base.events import Capture, Event
    from fastwrap.layout.api import Layout, LayoutReader


def _explanation(reader: "LayoutReader", page: "Capture") -> Iterator[str]:
    found = reader.analyse(page)
    others = [*found.mappings]
    for number, mapping in enumerate(found.candidates, 1):
        used = next((each for each in others if each.links[: len(mapping.links)] == mapping.links), None)
        others = [mapping for mapping in others if mapping is not used]
        first, *rest = mapping._replace(links=(used or mapping).links).sentences()
        yield from (f"mapping {number}{', used' * bool(used)}; {first}", *rest)
    for mapping in others:
        first, *rest = mapping.sentences()
        yield from (f"also used; {first}", *rest)
    found.record()  # says why, if nothing is used


def _only_document(events: Iterator["Event"]) -> "Capture":
    from fastwrap.base.events import Capture, Fault

    found = (event for event in events if isinstance(event, Capture | Fault))
    first, second = next(found, None), next(found, None)
    if isinstance(first, Fault):
        raise FastwrapError(str(first))
    if first is None or second is not None:
        raise FastwrapError(
            f"--picture and --save-mapping take one document, and there are {'several' if first else 'none'}"
        )
    return first


def _keep(found: "Layout", picture: Path | None, mapping: Path | None, overwrite: bool) -> None:
    from fastwrap.sinks.files import refuse_existing, whole_file

    if picture:
        images = found.pictures()
        for number, image in images.items():
            path = picture.with_stem(f"{picture.stem}-{number}") if len(images) > 1 else picture
            refuse_existing(path, overwrite)
            with whole_file(path, overwrite=overwrite) as file:
                image.save(file, "PNG")
    if mapping and found.mappings:
        found.save(mapping, overwrite=overwrite)


@click.command(cls=GroupedCommand, short_help="Extract from PDFs and pages by how they look.")
@click.argument("model")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--pages", metavar="LIST", help="The pages of each PDF, as in 1,3-5 [all].")
@click.option("--picture", type=Path, metavar="FILE.png", help="Draw one document with its records outlined.")
@click.option("--explain", is_flag=True, help="Show the best mappings and their scores, in place of rows.")
@click.option("--mapping", metavar="N|FILE", help="Use the mapping with this number in --explain, or a saved one.")
@click.option("--save-mapping", type=Path, metavar="FILE", help="Keep one document's mapping, for others like it.")
@click.option("--scripts", is_flag=True, help="Let HTML pages run their scripts.")
@click.option("--network", is_flag=True, help="Let HTML pages load the styles, fonts and images that they name.")
@model_run_options
def layout(
    *,
    model: str,
    inputs: tuple[str, ...],
    pages: str | None,
    picture: Path | None,
    explain: bool,
    mapping: str | None,
    save_mapping: Path | None,
    scripts: bool,
    network: bool,
    limits: Limits,
    rows: str | None,
    **options: Any,
) -> None:
    """Find the records of a domain model in PDFs and rendered HTML, by their styles and positions.

    MODEL is a TOML file that describes the entities and their attributes. The inputs, outputs and exit status are
    those of run. A document with no good mapping is reported, and gives no row.
    """
    from fastwrap.bulk.api import read_events, select
    from fastwrap.layout.api import LayoutExtractor, LayoutReader
    from fastwrap.sinks.files import refuse_existing

    bulk = Bulk.taken_from(options)
    bulk.check_inputs(inputs, "model")
    if explain and (bulk.output or picture or save_mapping):
        raise click.UsageError("--explain only prints, so it does not go with -o, --picture or --save-mapping")
    if picture and picture.suffix.lower() != ".png":
        raise click.UsageError("the picture's name must end in .png")
    for path in filter(None, (picture, save_mapping)):
        refuse_existing(path, bulk.overwrite)
    choice = int(mapping) if mapping and mapping.isascii() and mapping.isdigit() else mapping
    reader = LayoutReader(model, pages=pages, mapping=choice, scripts=scripts, network=network, limits=limits)
    extractor, selection = reader.__fastwrap_extractor__(rows, select(reader.limits, **options))
    assert isinstance(extractor, LayoutExtractor)
    if explain:
        explain_each(
            read_events(bulk.with_listed(inputs, selection), selection), lambda page: _explanation(reader, page)
        )
    prepared = bulk.prepare(extractor, inputs, selection)
    if picture or save_mapping:
        document = _only_document(prepared.preparation.peek())
        try:
            found = reader.analyse(document, with_pictures=bool(picture), with_runners_up=False)
            _keep(found, picture, save_mapping, bulk.overwrite)
            extractor.remember(document, found)
        except PageError as error:
            tell(f"fastwrap: {document.source}: {error}")
            sys.exit(SOME_FAILED)
    bulk.execute(prepared)
