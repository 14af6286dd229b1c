"""Holds `fastwrap.discover`. It sorts the pages into clusters, one for each template, and drafts a wrapper for each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault, Notice, printed, warn
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.bulk.api import OnFault, select
from fastwrap.bulk.preparation import RunPreparation
from fastwrap.bulk.runner import WorkerOptions, find_inputs
from fastwrap.elog.program import Directive
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.discover.matches import Rivals, Signs
from fastwrap.induction.discover.results import Discovered
from fastwrap.induction.discover.sorting import MOST_TEMPLATES, Cluster, Fingerprinter, Sorter
from fastwrap.induction.discover.tasks import Draft, draft_wrapper, find_signs
from fastwrap.induction.discover.template import Template
from fastwrap.sources.listing import Inputs, Location
from fastwrap.sources.locations import without_secrets
from fastwrap.sources.selection import DEFAULT_CONNECTIONS, Statuses, Texts

MOST_WRAPPERS = 200

_MOST_RIVALS = 1000  # of one host, the largest
_LEAST_WORTH_WORKERS = 3  # wrappers; fewer are drafted in the time that workers take to start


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


def _host_line(host: str) -> list[Directive]:
    is_ipv6 = ":" in host
    return [Directive("match", values=("host", f"[{host}]" if is_ipv6 else host))] if host else []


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
                lines[number] = [*_host_line(clusters[number].host), *rivals.lines_for(index)]
        signs.clear()

    for number, of_cluster in run.map(partial(find_signs, limits), calls):
        if signs and clusters[number].host != clusters[next(iter(signs))].host:
            finish_host()
        signs[number] = of_cluster
        run.show(f"{len(lines):,} of {most:,} templates told apart")
    finish_host()
    return lines


def _with_draft(template: Template, draft: Draft, limits: Limits) -> Template:
    if not draft.text:
        return template
    pages = "1 page" if template.pages == 1 else f"{template.pages:,} pages"
    text = f"% For {pages}, such as {printed(template.sample)}\n{draft.text}"
    return template._replace(wrapper=Wrapper(text, f"{template.name}.elog", limits), rows=draft.rows)


def discover(
    inputs: Inputs,
    *,
    most: int = MOST_WRAPPERS,
    min_pages: int = 1,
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
    on_template: Callable[[Template], object] | None = None,
) -> Discovered:
    """Group the pages of a crawl by template, and draft a wrapper for each of the largest templates.

    Args:
        inputs: The files, folders, globs or URLs to read, as for `read`. The options from `url` to `encoding` are
            those of `read` too.
        most: The number of templates that get a wrapper, starting with the largest. With 0, pages are only grouped.
        min_pages: The number of pages that a template needs to get a wrapper.
        jobs: The number of worker processes, or `None` for one per core. With 1, the work is done in this process.
        limits: The page limits, which also apply to the drafted wrappers.
        on_fault: A function that is called with each `Fault`. The default issues a `FaultWarning`.
        on_progress: A function that is called with a line of text that describes the progress so far.
        on_template: A function that is called with each template that gets a wrapper, as soon as that is ready.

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
        clusters = sorted(sorter.clusters.found, key=lambda cluster: -cluster.pages)
        templates = [
            Template(name, cluster.pages, cluster.host, without_secrets(cluster.sample_name), None)
            for name, cluster in zip(_names(clusters), clusters, strict=True)
        ]
        wanted = sum(cluster.pages >= min_pages for cluster in clusters[:most])
        if wanted < _LEAST_WORTH_WORKERS:
            run.start_workers = None
        lines = _match_lines(run, sorter, clusters, wanted, limits)
        calls = ((number, sorter.samples_of(clusters[number]), lines[number]) for number in sorted(lines))
        unanswered = {number for number in range(wanted) if clusters[number].samples}
        for number, draft in run.map(partial(draft_wrapper, limits), calls):
            unanswered.remove(number)
            templates[number] = _with_draft(templates[number], draft, limits)
            if draft.failure:
                on_fault(Notice(templates[number].name, None, f"no wrapper was drafted: {draft.failure}"))
            if on_template and templates[number].wrapper:
                on_template(templates[number])
            run.show(f"{number + 1:,} of {wanted:,} templates drafted")
        for number in sorted(unanswered):
            on_fault(Notice(templates[number].name, None, "no wrapper was drafted: its worker died"))
        return Discovered(templates, failed)
