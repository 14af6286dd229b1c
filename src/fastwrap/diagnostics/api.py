"""Holds `fastwrap.explain` and `fastwrap.bench`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from fastwrap._core import PageBatch, is_skipping_allowed
from fastwrap.base.errors import FastwrapError, PageError, did_you_mean
from fastwrap.base.events import Notice, printed, warn
from fastwrap.base.user_functions import Change, after_post
from fastwrap.bulk.api import OnFault, read_batches, select
from fastwrap.diagnostics.explanation import Explanation
from fastwrap.diagnostics.throughput import Measurement
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.page import Given, Page, as_page, for_kernels
from fastwrap.engine.wrapper import Wrapper
from fastwrap.sources.listing import Inputs, Location
from fastwrap.sources.selection import DEFAULT_CONNECTIONS, Statuses, Texts

_MOST_RESULTS = 3  # rows that `explain` shows
_LONGEST_RESULT = 500  # characters
# For each shortcut: what its share counts, and what happens if the wrapper rules it out.
_SHORTCUTS = {
    "inflating": (
        "of the records were skipped before inflating, which needs a large, separately compressed, unwanted record",
        "",
    ),
    "parsing": ("of the pages were skipped before parsing", "every page is parsed"),
    "scanning": ("of the pages were scanned only in part", "every scan goes to the end"),
    "text": ("of the pages had only the text of the wanted tags stored", "all text is stored"),
}


def _result_lines(wrapper: Wrapper[Any], page: Page, rows: str | None, post: Change | None) -> Iterator[str]:
    results = wrapper.compiled.planned(rows).engine.rows(*for_kernels(page))
    for row in results[:_MOST_RESULTS]:
        try:
            text = str(after_post(post, row, page.url or "", page.url) if post else row)
        except PageError as error:
            text = str(error)
        yield f"result: {text[:_LONGEST_RESULT]}{'...' if len(text) > _LONGEST_RESULT else ''}"
    if not 0 < len(results) <= _MOST_RESULTS:
        yield f"result: {len(results):,} rows in all"


def explain(
    wrapper: Wrapper[Any],
    page: Given,
    url: str | None = None,
    content_type: str | None = None,
    *,
    rows: str | None = None,
    post: Change | None = None,
    linked_by: str | None = None,
) -> str:
    """Show a page's result, and how many candidates each step of each rule kept. This tells why a field is empty.

    Args:
        wrapper: The wrapper to explain.
        page: The page, as for `Wrapper.extract`.
        url: As for `Wrapper.extract`.
        content_type: As for `Wrapper.extract`.
        rows: As for `stream`. It changes only the result that is shown.
        post: As for `stream`. It changes only the result that is shown.
        linked_by: For a wrapper that follows links, the pattern whose link leads to this page.

    Returns:
        A text to print, which is the same as that of `fastwrap explain`.

    Examples:
        >>> wrapper = build({"stock": one("dd").after("In Stock")})
        >>> print(fastwrap.explain(wrapper, "<dt>In stock<dd>4"))
        result: {'stock': None}
        <BLANKLINE>
        stock(S, X): 0 under 1 of document
                1    descendant dd
                1  subelem(S, css("dd"), X)
                0  before(S, X, label("In Stock"), 0, 0)  -- dropped 1, first '4'
    """
    compiled, root = wrapper.compiled, linked_by or DOCUMENT
    if root not in (roots := {DOCUMENT, *compiled.patterns.linked}):
        raise FastwrapError(f"{root} is not a pattern that uses getDocument{did_you_mean(root, roots)}")
    part = compiled.first_page() if root == DOCUMENT else compiled.for_page(root)
    parsed = as_page(page, url, content_type, wrapper.limits)
    results = () if compiled.follows_links else _result_lines(wrapper, parsed, rows, post)
    return "\n".join(map(printed, [*results, "", *Explanation(part, parsed).lines()]))


class Benchmark(NamedTuple):
    """The result of `bench`. Print it for the report of `fastwrap bench`.

    Attributes:
        pages: The number of pages that were measured.
        bytes: The size of their HTML.
        refused: The number of pages that were refused.
        repaired_share: The share of the pages whose markup needed the slower parser.
        skipped_shares: For each stage that can be skipped, the share of the records or pages that skipped it.
        obstacles: For each stage that the wrapper cannot skip, the reason.
        pages_per_second: The rate on one core, reading included.
        megabytes_per_second: The same rate in megabytes of HTML.
        seconds: The time of each stage.
        rules: For each rule, a dict with the `rule` and its `seconds`.
    """

    pages: int
    bytes: int
    refused: int
    repaired_share: float
    skipped_shares: dict[str, float]
    obstacles: dict[str, str]
    pages_per_second: float
    megabytes_per_second: float
    seconds: dict[str, float]
    rules: list[dict[str, Any]]

    def __str__(self) -> str:
        return "\n".join(_lines(self))


def _lines(result: Benchmark) -> Iterator[str]:
    total = sum(result.seconds.values())
    yield f"{result.pages:,} pages, {result.bytes / 1e6:,.1f} MB of HTML, on one core"
    yield f"{result.pages_per_second:,.0f} pages/s, {result.megabytes_per_second:,.0f} MB/s"
    yield f"{result.repaired_share:.1%} of the pages needed repair; {result.refused:,} refused\n"
    for stage, seconds in result.seconds.items():
        yield f"{seconds / total:6.1%}  {stage}"
        if stage == "rules":
            yield from (f"  {rule['seconds'] / total:6.1%}  {rule['rule']}" for rule in result.rules)
    yield ""
    if not is_skipping_allowed():
        yield "Nothing is skipped, since FASTWRAP_NO_SKIPPING is set."
        return
    for stage, share in result.skipped_shares.items():
        counted, otherwise = _SHORTCUTS[stage]
        obstacle = result.obstacles.get(stage)
        yield f"{'':6}  {otherwise}, since {obstacle}" if obstacle else f"{share:6.1%}  {counted}"


def bench(
    wrapper: Wrapper[Any],
    inputs: Inputs,
    *,
    seconds: float = 10.0,
    rows: str | None = None,
    post: Change | None = None,
    url: str | None = None,
    status: Statuses = 200,
    types: Texts = "html",
    column: str | None = None,
    url_column: str | None = None,
    base: Location | None = None,
    connections: int = DEFAULT_CONNECTIONS,
    encoding: str | None = None,
    on_fault: OnFault = warn,
) -> Benchmark:
    """Measure how fast a wrapper runs on your pages on one core, and where the time goes. No link is followed.

    Args:
        wrapper: The wrapper to measure.
        inputs: The pages, as for `read`. The options from `url` on are those of `read` too.
        seconds: Stop after about this long.
        rows: As for `stream`.
        post: As for `stream`. Its time is a stage of its own.

    Examples:
        >>> fastwrap.bench(build({"name": "h1"}), "examples/shop/shop.warc.gz").pages
        7
    """
    selection = select(
        wrapper.limits,
        url=url,
        status=status,
        types=types,
        column=column,
        url_column=url_column,
        base=base,
        connections=connections,
        encoding=encoding,
    )
    _, selection = wrapper.__fastwrap_extractor__(rows, selection)

    def with_faults_told(pages: PageBatch) -> PageBatch:
        for fault in pages.faults:
            if not isinstance(fault, Notice):
                on_fault(fault)
        return pages

    measurement = Measurement(wrapper.compiled, selection.wants_host, rows, post)
    measurement.measure(map(with_faults_told, read_batches(inputs, selection)), seconds)
    return Benchmark(**measurement.figures())
