"""Bulk extraction from Python."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import cast

from fastwrap._core import PageBatch
from fastwrap.base.charsets import known_charset
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Event, Fault, Notice, warn
from fastwrap.base.headers import is_header_name
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.media import PAGE_TYPES
from fastwrap.base.schema import RECORD_LENGTH, Member
from fastwrap.base.user_functions import Change, UserFunction
from fastwrap.bulk.job import Setup
from fastwrap.bulk.ledger import telling
from fastwrap.bulk.report import Report
from fastwrap.bulk.runner import Run, WorkerOptions, find_inputs
from fastwrap.bulk.streaming import RowStream, batches_of
from fastwrap.extractors.protocol import Method, Source
from fastwrap.sinks.memory import DICTS
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.fetching import with_web_pages
from fastwrap.sources.listing import Inputs, Location, with_listed
from fastwrap.sources.selection import (
    DEFAULT_CONNECTIONS,
    DEFAULT_DELAY,
    DEFAULT_MAX_PAGES,
    Selection,
    Statuses,
    Texts,
    WebRules,
    statuses_in,
)

OnFault = Callable[[Fault], object]

MOST_CONNECTIONS = 1000


def select(
    limits: Limits,
    *,
    url: str | None = None,
    status: Statuses = 200,
    types: Texts = "html",
    column: str | None = None,
    url_column: str | None = None,
    keep: Texts = (),
    base: Location | None = None,
    connections: int = DEFAULT_CONNECTIONS,
    encoding: str | None = None,
    start: Texts = (),
    web: bool = False,
    hosts: Texts = (),
    max_pages: int = DEFAULT_MAX_PAGES,
    delay: float = DEFAULT_DELAY,
) -> Selection:
    """Check the options that say which pages are read, as `read`, `stream` and `run` take them."""
    try:
        pattern = None if url is None else re.compile(url)
    except re.error as error:
        raise FastwrapError(f"the URL filter {url} is not a regular expression: {error}") from None
    statuses = statuses_in(str(status)) if isinstance(status, int | str) else frozenset(map(int, status))
    starts = (start,) if isinstance(start, str) else tuple(start)
    kinds = frozenset(types.lower().replace(",", " ").split() if isinstance(types, str) else types)
    if not kinds or not kinds <= set(PAGE_TYPES):
        raise FastwrapError(f"the types of pages are {', '.join(PAGE_TYPES)}, and not {types!r}")
    if not isinstance(connections, int) or not 1 <= connections <= MOST_CONNECTIONS:
        raise FastwrapError(f"the number of connections must be from 1 to {MOST_CONNECTIONS:,}")
    rules = WebRules(max_pages, (hosts,) if isinstance(hosts, str) else tuple(hosts), delay).checked()
    names = dict.fromkeys([keep] if isinstance(keep, str) else keep)
    return Selection(
        pattern,
        statuses,
        column,
        url_column,
        limits.page_bytes,
        starts,
        web,
        rules,
        types=kinds,
        base=os.fspath(base) if base else None,
        encoding=known_charset(encoding) if encoding else None,
        kept=tuple(RECORD_LENGTH if name == RECORD_LENGTH.name else Member(name) for name in names),
        connections=connections,
    )


def _limits_of(wrapper: Method) -> Limits:
    if not isinstance(wrapper, Method):
        raise TypeError(f"expected a Wrapper, not {type(wrapper).__name__}; fastwrap.load reads one from a file")
    return wrapper.limits


def _ignore(_notice: Fault) -> None:
    pass


def _on_notice(on_fault: OnFault) -> OnFault:
    """A caller's own handler may well raise, and is for faults only."""
    return warn if on_fault is warn else _ignore


def events_of(sources: Iterable[Source], selection: Selection, on_notice: OnFault = _ignore) -> Iterator[Event]:
    for pages in batches_of(sources, selection, on_notice):
        assert isinstance(pages, PageBatch)
        yield from pages.events()


def read_batches(inputs: Inputs, selection: Selection, on_notice: OnFault = _ignore) -> Iterator[PageBatch]:
    listed, selection = find_inputs(inputs, selection)
    sources = with_web_pages(listed, selection, ConnectionBudget(selection.connections))
    return cast("Iterator[PageBatch]", batches_of(sources, selection, on_notice))  # there are no tasks among them


def read_events(inputs: Inputs, selection: Selection, on_notice: OnFault = _ignore) -> Iterator[Event]:
    return (event for pages in read_batches(inputs, selection, on_notice) for event in pages.events())


def _with_kept_headers(page: Capture, names: list[str]) -> Capture:
    return page._replace(kept={name: page.headers.get(name) for name in names} | (page.kept or {}))


def read(
    inputs: Inputs = (),
    *,
    inputs_from: Location | Iterable[Location] = (),
    url: str | None = None,
    status: Statuses = 200,
    types: Texts = "html",
    column: str | None = None,
    url_column: str | None = None,
    keep: Texts = (),
    base: Location | None = None,
    connections: int = DEFAULT_CONNECTIONS,
    encoding: str | None = None,
    limits: Limits = DEFAULT_LIMITS,
    on_fault: OnFault = warn,
) -> Iterator[Capture]:
    """Yield the pages of files, archives, folders or tables, one by one.

    Args:
        inputs: One input or several. An input is a path, a glob, a URL, `bytes`, a binary file, an Arrow table, a data
            frame, or some `Capture` objects.
        inputs_from: Files that list further inputs, one on each line.
        url: Read only the pages whose URL has a match of this regular expression.
        status: The HTTP statuses to read, such as `200`, `[200, 404]`, `"2xx"` or `"any"`.
        types: Which of `"html"`, `"xml"`, `"json"` and `"pdf"` to read from archives and folders.
        column: The column of a table that holds the pages. The default is `html`.
        url_column: The column of a table that holds their URLs. The default is `url`.
        keep: Columns of a table or an index, or WARC and HTTP headers, to carry along with each page.
        base: The folder or URL at which the file names in an index or in `inputs_from` start.
        connections: The most requests at once to one web server.
        encoding: The charset of all pages, whatever they declare.
        limits: The limits for each page. Only `page_bytes` applies to reading.
        on_fault: A function that is called with each `Fault`, such as a damaged record. The default issues a
            `FaultWarning`. Reading continues unless the function raises an exception.

    Examples:
        >>> [page.url for page in fastwrap.read("examples/shop/shop.warc.gz", url="lamps/arc")]
        ['https://shop.example/lamps/arc']
    """
    selection = select(
        limits,
        url=url,
        status=status,
        types=types,
        column=column,
        url_column=url_column,
        keep=keep,
        base=base,
        connections=connections,
        encoding=encoding,
    )
    on_notice = _on_notice(on_fault)
    header_names = [member.name for member in selection.kept if is_header_name(member.name)]
    for event in read_events(with_listed(inputs, inputs_from, selection.base, on_notice), selection, on_notice):
        if isinstance(event, Capture):
            yield _with_kept_headers(event, header_names) if header_names else event
        elif isinstance(event, Fault):
            (on_notice if isinstance(event, Notice) else on_fault)(event)


def stream(
    wrapper: Method,
    inputs: Inputs = (),
    *,
    rows: str | None = None,
    post: Change | None = None,
    skip_empty: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    start: Texts = (),
    web: bool = False,
    hosts: Texts = (),
    max_pages: int = DEFAULT_MAX_PAGES,
    delay: float = DEFAULT_DELAY,
    inputs_from: Location | Iterable[Location] = (),
    url: str | None = None,
    status: Statuses = 200,
    types: Texts = "html",
    column: str | None = None,
    url_column: str | None = None,
    keep: Texts = (),
    base: Location | None = None,
    connections: int = DEFAULT_CONNECTIONS,
    encoding: str | None = None,
    on_fault: OnFault = warn,
) -> RowStream:
    """Run a wrapper on many pages, and give its rows as dicts or as an Arrow stream.

    Each row starts with `_source`, `_url`, `_date`, `_offset` and `_truncated`, which say where its page came from.

    Args:
        wrapper: A `Wrapper`, a `WrapperFolder`, an `Inferrer` or a `LayoutReader`.
        inputs: The pages, as for `read`. The options from `inputs_from` on are those of `read` too.
        rows: The name of the field, or the pattern, whose records are the rows. By default each page is a row.
        post: A function that takes each row as a dict, and returns a row, or `None` to drop it.
        skip_empty: Whether to drop the rows that have no value.
        jobs: The number of worker processes, or `None` for one per core. With 1, the reading thread does the work.
        scheduler: The address of a Dask cluster to run on.
        start: For a wrapper that follows links, the URLs to start at. The inputs then serve only to resolve links.
        web: Whether to fetch the links that are not in the inputs from the live web.
        hosts: Hosts that may be fetched from, besides those of the first pages. `"*"` is any public host.
        max_pages: The most pages to fetch from the live web.
        delay: The seconds between two requests to one site.

    Examples:
        >>> import pyarrow as pa
        >>> pages = pa.table({"id": [7, 8], "html": ["<h1>Arc", "<h1>Bell"]})
        >>> [(row["id"], row["name"]) for row in fastwrap.stream(build({"name": "h1"}), pages, keep="id")]
        [(7, 'Arc'), (8, 'Bell')]
    """
    selection = select(
        _limits_of(wrapper),
        url=url,
        status=status,
        types=types,
        column=column,
        url_column=url_column,
        keep=keep,
        base=base,
        connections=connections,
        encoding=encoding,
        start=start,
        web=web,
        hosts=hosts,
        max_pages=max_pages,
        delay=delay,
    )
    extractor, selection = wrapper.__fastwrap_extractor__(rows, selection)
    on_notice = _on_notice(on_fault)
    listed, selection = find_inputs(with_listed(inputs, inputs_from, selection.base, on_notice), selection)
    worker_options = WorkerOptions(None if jobs == 1 else jobs, scheduler).checked() if jobs != 1 or scheduler else None
    change = None if post is None else UserFunction(post)
    if change and worker_options:
        change = change.for_workers()
    return RowStream(
        Setup(extractor, selection, DICTS, change, skip_empty), listed, worker_options, on_fault, on_notice
    )


def run(
    wrapper: Method,
    inputs: Inputs,
    output: Location,
    *,
    format: str | None = None,  # noqa: A002
    overwrite: bool = False,
    shard_bytes: int | None = None,
    jobs: int | None = None,
    rows: str | None = None,
    post: Change | None = None,
    skip_empty: bool = False,
    scheduler: str | None = None,
    start: Texts = (),
    web: bool = False,
    hosts: Texts = (),
    max_pages: int = DEFAULT_MAX_PAGES,
    delay: float = DEFAULT_DELAY,
    inputs_from: Location | Iterable[Location] = (),
    url: str | None = None,
    status: Statuses = 200,
    types: Texts = "html",
    column: str | None = None,
    url_column: str | None = None,
    keep: Texts = (),
    base: Location | None = None,
    connections: int = DEFAULT_CONNECTIONS,
    encoding: str | None = None,
    on_fault: OnFault = warn,
) -> Report:
    """Run a wrapper on many pages on all cores, and write its rows to a file or a folder, as `fastwrap run` does.

    Args:
        wrapper: As for `stream`. The options from `rows` on are those of `stream` too.
        inputs: The pages, as for `read`.
        output: A `.jsonl`, `.parquet`, `.csv` or `.xml` file. A name with no extension is a folder of shards, which
            the same call resumes. Either may be on a store, such as `s3://bucket/out/`.
        format: The format, if the name of the output does not say it.
        overwrite: Whether to replace an existing output.
        shard_bytes: How many bytes of input go into one shard. The default for a folder is 16 MiB.
        jobs: The number of worker processes. The default is one per core.

    Returns:
        What the run read, skipped and lost, and how often each field was filled.

    Examples:
        >>> shop = build({"product": many("li.product").fields(name="a")})
        >>> fastwrap.run(shop, "examples/shop/shop.warc.gz", "products.parquet", rows="product")
        <Report: 7 pages, 5 rows, 0 failed>
    """
    selection = select(
        _limits_of(wrapper),
        url=url,
        status=status,
        types=types,
        column=column,
        url_column=url_column,
        keep=keep,
        base=base,
        connections=connections,
        encoding=encoding,
        start=start,
        web=web,
        hosts=hosts,
        max_pages=max_pages,
        delay=delay,
    )
    extractor, selection = wrapper.__fastwrap_extractor__(rows, selection)
    on_notice, change = _on_notice(on_fault), None if post is None else UserFunction(post)
    inputs = with_listed(inputs, inputs_from, selection.base, on_notice)
    prepared = Run(extractor, inputs, output, selection, format, change, skip_empty=skip_empty)
    return prepared.execute(
        telling(on_fault, on_notice), jobs=jobs, scheduler=scheduler, overwrite=overwrite, shard_bytes=shard_bytes
    )
