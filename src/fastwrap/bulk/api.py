"""Bulk extraction from Python."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

from fastwrap._core import PageBatch
from fastwrap.base.charsets import known_charset
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Event, Fault, Notice, warn
from fastwrap.base.headers import is_header_name
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.media import PAGE_TYPES
from fastwrap.base.schema import RECORD_LENGTH, Member
from fastwrap.bulk.job import Setup
from fastwrap.bulk.ledger import telling
from fastwrap.bulk.post import Change, Post
from fastwrap.bulk.report import Report
from fastwrap.bulk.runner import Run, WorkerOptions, find_inputs
from fastwrap.bulk.streaming import RowStream, batches_of
from fastwrap.extractors.protocol import Extractor, Method, Source
from fastwrap.sinks.memory import DICTS
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.fetching import with_web_pages
from fastwrap.sources.listing import Inputs, Location, with_listed
from fastwrap.sources.selection import DEFAULT_CONNECTIONS, Selection, WebRules, statuses_in

OnFault = Callable[[Fault], object]

MOST_CONNECTIONS = 1000


def select(
    limits: Limits,
    *,
    url: str | None = None,
    status: int | str | Iterable[int] = 200,
    column: str | None = None,
    url_column: str | None = None,
    types: str | Iterable[str] = "html",
    start: str | Sequence[str] = (),
    web: bool = False,
    base: Location | None = None,
    encoding: str | None = None,
    keep: str | Iterable[str] = (),
    connections: int = DEFAULT_CONNECTIONS,
    **web_rules: Any,
) -> Selection:
    """The options that say which pages are read, as `read`, `stream` and `run` take them."""
    if unknown := web_rules.keys() - set(WebRules._fields):
        raise TypeError(f"there is no option {unknown.pop()}")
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
    rules = WebRules(**web_rules).checked()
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


def prepare(wrapper: Method, rows: str | None, options: dict[str, Any]) -> tuple[Extractor, Selection]:
    if not isinstance(wrapper, Method):
        raise TypeError(f"expected a Wrapper, not {type(wrapper).__name__}; fastwrap.load reads one from a file")
    return wrapper.__fastwrap_extractor__(rows, select(wrapper.limits, **options))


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
    limits: Limits = DEFAULT_LIMITS,
    on_fault: OnFault = warn,
    **options: Any,
) -> Iterator[Capture]:
    """The pages of the inputs, one by one."""
    selection, on_notice = select(limits, **options), _on_notice(on_fault)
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
    inputs_from: Location | Iterable[Location] = (),
    rows: str | None = None,
    post: Change | None = None,
    skip_empty: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    on_fault: OnFault = warn,
    **options: Any,
) -> RowStream:
    """The rows that `run` would write, as dicts or for Arrow. With one job they are made in the thread that reads."""
    extractor, selection = prepare(wrapper, rows, options)
    on_notice = _on_notice(on_fault)
    listed, selection = find_inputs(with_listed(inputs, inputs_from, selection.base, on_notice), selection)
    worker_options = WorkerOptions(None if jobs == 1 else jobs, scheduler).checked() if jobs != 1 or scheduler else None
    change = None if post is None else Post(post).for_workers() if worker_options else Post(post)
    return RowStream(
        Setup(extractor, selection, DICTS, change, skip_empty), listed, worker_options, on_fault, on_notice
    )


def run(
    wrapper: Method,
    inputs: Inputs,
    output: Location,
    *,
    inputs_from: Location | Iterable[Location] = (),
    rows: str | None = None,
    post: Change | None = None,
    skip_empty: bool = False,
    format: str | None = None,  # noqa: A002
    jobs: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    shard_bytes: int | None = None,
    on_fault: OnFault = warn,
    **options: Any,
) -> Report:
    """Do what `fastwrap run` does, and return its report. `post` changes each row, or drops it by giving None."""
    extractor, selection = prepare(wrapper, rows, options)
    on_notice, change = _on_notice(on_fault), None if post is None else Post(post)
    inputs = with_listed(inputs, inputs_from, selection.base, on_notice)
    prepared = Run(extractor, inputs, output, selection, format, change, skip_empty=skip_empty)
    return prepared.execute(
        telling(on_fault, on_notice), jobs=jobs, scheduler=scheduler, overwrite=overwrite, shard_bytes=shard_bytes
    )
