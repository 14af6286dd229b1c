"""fastwrap infer"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.cli.bulk import Bulk, explain_each, model_run_options, tell
from fastwrap.cli.help import GroupedCommand

if TYPE_CHECKING:
    from fastwrap.extractors.protocol import Extractor
    from fastwrap.infer.api import Inferrer
    from fastwrap.infer.sites import Site
    from fastwrap.sources.listing import Inputs
    from fastwrap.sources.selection import Selection

_MOST_NOTES = 10


def _is_folder(target: str) -> bool:
    return target.endswith(os.sep) or os.path.isdir(target) or not Path(target).suffix


def _save_wrappers(sites: Mapping[str, "Site"], target: str, bulk: Bulk) -> None:
    from fastwrap.infer.sites import file_name_of, texts_to_save
    from fastwrap.sinks.files import refuse_existing, whole_file, writing

    if _is_folder(target):
        with writing(target):
            Path(target).mkdir(parents=True, exist_ok=True)
    elif len(sites) > 1:
        shown = ", ".join([*sites][:3]) + (", ..." if len(sites) > 3 else "")
        raise FastwrapError(f"the pages are of {len(sites):,} sites ({shown}); give --save-wrapper a folder")
    texts = texts_to_save(sites)
    paths = {name: Path(target, *([file_name_of(name)] if _is_folder(target) else [])) for name in sites}
    for name, site in sites.items():
        if site.wrapper:
            refuse_existing(paths[name], bulk.overwrite)
    for name, site in sites.items():
        if not site.wrapper:
            tell(f"fastwrap: no wrapper is saved for {name}, since no instances were found in a regular place")
            continue
        with whole_file(paths[name], overwrite=bulk.overwrite) as file:
            file.write(texts[name].encode())
        if not bulk.quiet or site.reproduced < 0.95 * site.values:
            tell(
                f"{paths[name]} gives {site.reproduced:,} of the {site.values:,} values "
                "that infer found on the site's first pages"
            )
    if not sites:
        tell("fastwrap: no wrapper is saved, since there is no HTML page")


def _explain(inferrer: "Inferrer", extractor: "Extractor", inputs: "Inputs", selection: "Selection") -> None:
    from fastwrap.bulk.api import events_of
    from fastwrap.bulk.preparation import RunPreparation
    from fastwrap.bulk.runner import find_inputs
    from fastwrap.infer.explanation import explanation_lines
    from fastwrap.infer.extractor import PageExtractor

    with extractor.prepared(RunPreparation(*find_inputs(inputs, selection))) as (ready, sources):
        assert isinstance(ready, PageExtractor)
        events = events_of(sources, selection)
        explain_each(events, lambda page: explanation_lines(inferrer.explain(page, site=ready.site(page))))


@click.command(cls=GroupedCommand, short_help="Extract from sites never seen, by a domain model.")
@click.argument("model")
@click.argument("inputs", nargs=-1, metavar="INPUT...")
@click.option("--samples", metavar="FILE", help="Known values to learn from: JSON Lines, CSV or TSV.")
@click.option("--learn-from", metavar="INPUT", multiple=True, help="Train on pages that have schema.org items.")
@click.option("--save-model", metavar="FILE", help="Keep the model with what the samples taught it; needs no input.")
@click.option("--mentions", is_flag=True, help="Add every place where each value is mentioned.")
@click.option("--save-wrapper", metavar="PATH", help="Keep the site's wrapper; with a folder, one for each site.")
@click.option("--wrapper", metavar="PATH", help="Use a saved wrapper, or a folder of them, and learn no new one.")
@click.option("--no-joint", is_flag=True, help="Parse each page by itself.")
@click.option("--explain", is_flag=True, help="Show the evidence for each value, in place of rows.")
@model_run_options
def infer(
    *,
    model: str,
    inputs: tuple[str, ...],
    samples: str | None,
    learn_from: tuple[str, ...],
    save_model: str | None,
    mentions: bool,
    save_wrapper: str | None,
    wrapper: str | None,
    no_joint: bool,
    explain: bool,
    limits: Limits,
    rows: str | None,
    **options: Any,
) -> None:
    """Find the instances of a domain model on pages of any site, or in plain text.

    MODEL is product, article or recipe, or a file that describes the entities and their attributes. The inputs,
    outputs and exit status are those of run.
    Pages with one host, or files in one folder, are a site, and are parsed together.
    """
    from fastwrap.bulk.api import select
    from fastwrap.infer.api import Inferrer
    from fastwrap.infer.extractor import SiteExtractor
    from fastwrap.sinks.files import refuse_existing

    bulk = Bulk.taken_from(options)
    if save_model:
        refuse_existing(Path(save_model), bulk.overwrite)
    else:
        bulk.check_inputs(inputs, "model")
    if no_joint and (save_wrapper or wrapper):
        raise click.UsageError("a site's wrapper is part of the joint parse, so it does not go with --no-joint")
    if explain and (bulk.output or save_wrapper):
        raise click.UsageError("--explain only prints, so it does not go with -o or --save-wrapper")
    if save_wrapper and not _is_folder(save_wrapper):
        refuse_existing(Path(save_wrapper), bulk.overwrite)
    inferrer = Inferrer(
        model,
        samples,
        learn_from=learn_from or None,
        mentions=mentions,
        joint=not no_joint,
        wrappers=wrapper,
        limits=limits,
    )
    more = [f"and so on for {len(inferrer.notes) - _MOST_NOTES:,} more"] if len(inferrer.notes) > _MOST_NOTES else []
    for note in inferrer.notes[:_MOST_NOTES] + more:
        tell(f"fastwrap: {note}")
    if save_model:
        inferrer.save(save_model, overwrite=bulk.overwrite)
        if not inputs and not bulk.inputs_from:
            return
    extractor, selection = inferrer.__fastwrap_extractor__(rows, select(inferrer.limits, **options))
    if explain:
        _explain(inferrer, extractor, bulk.with_listed(inputs, selection), selection)
    if save_wrapper:
        extractor = SiteExtractor(inferrer, rows, lambda sites: _save_wrappers(sites, save_wrapper, bulk))
    bulk.execute(bulk.prepare(extractor, inputs, selection))
