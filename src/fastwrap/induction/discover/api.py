"""Holds `fastwrap.discover`. It sorts the pages into clusters, one for each template, and drafts a wrapper for each."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture, Fault, Notice, printed, warn
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.bulk.api import OnFault, select
from fastwrap.bulk.preparation import RunPreparation
from fastwrap.bulk.runner import WorkerOptions, find_inputs
from fastwrap.elog.printer import serialise_program
from fastwrap.elog.program import Directive
from fastwrap.engine.folder import WrapperFolder, wrapper_files
from fastwrap.engine.page import parsed
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.discover.drafting import program_of
from fastwrap.induction.discover.matches import Rivals, Signs, signs_of
from fastwrap.induction.discover.sorting import MOST_TEMPLATES, Cluster, Fingerprinter, Sorter
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.sinks.files import OVERWRITE, writing
from fastwrap.sources.listing import Inputs, Location
from fastwrap.sources.locations import without_secrets
from fastwrap.sources.selection import DEFAULT_CONNECTIONS, Statuses, Texts

MOST_WRAPPERS = 200

_MOST_RIVALS = 1000  # of one host, the largest


class Template(NamedTuple):
    """A group of pages that are built alike, with the wrapper that `discover` drafted for them.

    Attributes:
        name: The host and a number, such as `shop.example-1`. Pages with no URL get names such as `template-1`.
        pages: The number of pages in the group.
        host: The host of the pages, or an empty string if they have no URL.
        sample: The URL of one of the pages, or its file if it has no URL.
        wrapper: The drafted wrapper. It is `None` if no field was found, or if the template is not among the `most`
            largest.
    """

    name: str
    pages: int
    host: str  # empty for pages with no URL
    sample: str  # a page's URL, or else its file
    wrapper: Wrapper | None  # None if nothing varies on its pages, or it is not among the largest


class Discovered(NamedTuple):
    """The result of `discover`: the templates of a crawl, with their wrappers.

    Attributes:
        templates: The templates, starting with the one that has the most pages. Each has a `name`, a number of
            `pages`, a `host`, a `sample` and a `wrapper`.
        failed: The number of pages and inputs that could not be read.
    """

    templates: list[Template]  # the largest first
    failed: int  # pages and inputs

    def folder(self) -> WrapperFolder:
        """Return the wrappers as a `WrapperFolder` for `run`, `stream` or `check`, without writing any file.

        Raises:
            FastwrapError: No template has a wrapper.
        """
        wrappers = {template.name: template.wrapper for template in self.templates if template.wrapper}
        return WrapperFolder(wrappers, next(iter(wrappers.values())).limits if wrappers else DEFAULT_LIMITS)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write each wrapper to a file `NAME.elog` in a folder, where `NAME` is the name of its template.

        Args:
            folder: The folder, which is created if it does not exist.
            overwrite: Whether to replace the folder's wrappers. If true, every other wrapper in the folder is deleted.

        Raises:
            FastwrapError: The folder already has wrappers and `overwrite` is false, or the folder cannot be written.
        """
        earlier = refuse_taken(folder, overwrite=overwrite)
        files = {
            Path(folder, f"{template.name}.elog"): template.wrapper for template in self.templates if template.wrapper
        }
        with writing(os.fspath(folder)):
            Path(folder).mkdir(parents=True, exist_ok=True)
            for path, wrapper in files.items():
                wrapper.save(path, overwrite=overwrite)
            for path in {*earlier} - files.keys():
                path.unlink()


def refuse_taken(folder: str | os.PathLike[str], *, overwrite: bool) -> list[Path]:
    """Return the wrappers that a folder has. Raise an error if it has any, unless they may be replaced."""
    earlier = wrapper_files(folder) if os.path.lexists(folder) else []
    if earlier and not overwrite:
        raise FastwrapError(
            f"{os.fspath(folder)} has wrappers; choose another folder, or replace them all with {OVERWRITE}"
        )
    return earlier


def _samples(pages: Sequence[Capture], limits: Limits) -> list[SamplePage]:
    return [SamplePage(parsed(page, limits)) for page in pages]


# Workers run the next two functions. Each returns the cluster's `number` with its result.
def _signs(limits: Limits, number: int, pages: Sequence[Capture]) -> tuple[int, Signs]:
    return number, signs_of(_samples(pages, limits))


def _drafted(limits: Limits, number: int, pages: Sequence[Capture], lines: Sequence[Directive]) -> tuple[int, str]:
    """Return the text of a wrapper that starts with these @match lines, or an empty text if it would have no field."""
    with suppress(PageError):  # its rules would be too costly on these pages
        if (program := program_of(_samples(pages, limits))).rules:
            return number, serialise_program(program._replace(directives=(*lines, *program.directives)))
    return number, ""


def _names(clusters: Sequence[Cluster]) -> Iterator[str]:
    counts: dict[str, int] = defaultdict(int)
    for cluster in clusters:
        stem = re.sub(r"[^a-z0-9.-]+", "-", cluster.host).strip(".-")[:100] or "template"
        counts[stem] += 1
        yield f"{stem}-{counts[stem]}"


def sort_pages(run: RunPreparation, sorter: Sorter, limits: Limits, on_fault: OnFault) -> int:
    """Add every page of the inputs to the sorter, and return how many pages and inputs failed."""
    failed = count = 0
    for batch in run.scan(run.inputs, run.selection, Fingerprinter(limits)):
        for event in [batch] if isinstance(batch, Fault) else batch:
            if isinstance(event, Fault):
                failed += not isinstance(event, Notice)
                on_fault(event)
            else:
                sorter.add(event)
                count += 1
        run.show(f"{count:,} pages in {len(sorter.clusters.found):,} templates")
    if sorter.unsorted:
        on_fault(
            Notice(
                "the inputs", None, f"{sorter.unsorted:,} pages are of none of the first {MOST_TEMPLATES:,} templates"
            )
        )
    return failed


def _match_lines(
    run: RunPreparation, sorter: Sorter, clusters: Sequence[Cluster], most: int, limits: Limits
) -> dict[int, list[Directive]]:
    """Return the @match lines of the `most` first clusters, by their numbers. Smaller clusters count as rivals."""
    by_host: dict[str, list[int]] = {cluster.host: [] for cluster in clusters[:most]}
    for number, cluster in enumerate(clusters):
        if cluster.host in by_host and cluster.samples and (number < most or len(by_host[cluster.host]) < _MOST_RIVALS):
            by_host[cluster.host].append(number)
    calls = ((number, sorter.samples_of(clusters[number])) for numbers in by_host.values() for number in numbers)
    lines, signs = dict[int, list[Directive]](), dict[int, Signs]()

    def finish_host() -> None:
        rivals = Rivals([*signs.values()])
        for index, number in enumerate(signs):
            if number < most:
                host = clusters[number].host
                lines[number] = ([Directive("match", values=("host", host))] if host else []) + rivals.lines_for(index)
        signs.clear()

    for number, of_cluster in run.map(partial(_signs, limits), calls):
        if signs and clusters[number].host != clusters[next(iter(signs))].host:
            finish_host()
        signs[number] = of_cluster
    finish_host()
    return lines


def _templates(run: RunPreparation, sorter: Sorter, most: int, limits: Limits) -> list[Template]:
    clusters = sorted(sorter.clusters.found, key=lambda cluster: -cluster.pages)
    if len(clusters[:most]) < 3:  # starting workers would take longer
        run.start_workers = None
    lines, texts = _match_lines(run, sorter, clusters, most, limits), dict[int, str]()
    calls = ((number, sorter.samples_of(clusters[number]), match_lines) for number, match_lines in lines.items())
    for number, text in run.map(partial(_drafted, limits), calls):
        texts[number] = text
        run.show(f"{len(texts):,} of {len(lines):,} wrappers")
    templates = []
    for number, (name, cluster) in enumerate(zip(_names(clusters), clusters, strict=True)):
        sample = without_secrets(cluster.sample_name)
        heading = f"% For {cluster.pages:,} page{'' if cluster.pages == 1 else 's'}, such as {printed(sample)}\n"
        wrapper = Wrapper(heading + texts[number], f"{name}.elog", limits) if texts.get(number) else None
        templates.append(Template(name, cluster.pages, cluster.host, sample, wrapper))
    return templates


def discover(
    inputs: Inputs,
    *,
    most: int = MOST_WRAPPERS,
    jobs: int | None = 1,
    url: str | None = None,
    status: Statuses = 200,
    types: Texts = "html",
    column: str | None = None,
    url_column: str | None = None,
    base: Location | None = None,
    connections: int = DEFAULT_CONNECTIONS,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    on_fault: OnFault = warn,
    on_progress: Callable[[str], object] | None = None,
) -> Discovered:
    """Group the pages of a crawl by template, and draft a wrapper for each of the largest templates.

    Args:
        inputs: The files, folders, globs or URLs to read, as for `read`. The options from `url` to `encoding` are
            those of `read` too.
        most: The number of templates that get a wrapper, starting with the largest. With 0, pages are only grouped.
        jobs: The number of worker processes, or `None` for one per core. With 1, the work is done in this process.
        limits: The page limits, which also apply to the drafted wrappers.
        on_fault: A function that is called with each `Fault`. The default issues a `FaultWarning`.
        on_progress: A function that is called with a line of text that describes the progress so far.

    Returns:
        The templates and their wrappers. No wrapper is written to a file until you call `save`.

    Raises:
        FastwrapError: The inputs contain no page, or `most` is negative.

    Examples:
        >>> found = fastwrap.discover("examples/shop/shop.warc.gz")
        >>> [(template.name, template.pages) for template in found.templates]
        [('shop.example-1', 5), ('shop.example-2', 2)]
    """
    if most < 0:
        raise FastwrapError("the number of wrappers cannot be below 0")
    selection = select(
        limits,
        url=url,
        status=status,
        types=types,
        column=column,
        url_column=url_column,
        base=base,
        connections=connections,
        encoding=encoding,
    )
    run = RunPreparation(*find_inputs(inputs, selection))
    if on_progress:
        run.on_progress = on_progress
    if jobs != 1:
        run.start_workers = partial(WorkerOptions(jobs).checked().start, on_fault)
    with closing(Sorter()) as sorter:
        failed = sort_pages(run, sorter, limits, on_fault)
        if not sorter.clusters.found:
            raise FastwrapError("the inputs hold no page")
        return Discovered(_templates(run, sorter, most, limits), failed)
