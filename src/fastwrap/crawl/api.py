"""Wrapper.crawl."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Event, Fault, Skipped, warn
from fastwrap.base.responses import capture_of, status_of
from fastwrap.base.retrying import may_pass
from fastwrap.crawl.crawler import Crawler, Fetch
from fastwrap.crawl.library import Library, address_of
from fastwrap.crawl.nesting import Record
from fastwrap.plan.compiled import Compiled
from fastwrap.sources.selection import Selection, WebRules


def _fetch_with(fetch: Callable[[str], Any], url: str) -> Event:
    page = fetch(url)
    if page is None:
        return Skipped("no page")
    if isinstance(page, Capture):
        return page._replace(url=page.url or url)
    if isinstance(page, str):
        return Capture(page.encode("utf-8", "surrogatepass"), url, url, content_type="text/html; charset=utf-8")
    if isinstance(page, bytes | bytearray | memoryview):
        return Capture(bytes(page), url, url)
    if (status := status_of(page)) is None:
        raise TypeError(f"fetch must return bytes, str, a response or None, not {type(page).__name__}")
    if status in (401, 403) or may_pass(status):
        return Fault(url, None, f"the server answered {status}")
    if status != 200:
        return Skipped(f"status {status}")
    capture = capture_of(page)
    return capture._replace(source=url, url=capture.url or url)


def crawl(
    compiled: Compiled,
    start: str,
    fetch: Callable[[str], Any] | None,
    on_fault: Callable[[Fault], object] | None,
    web_rules: dict[str, Any],
) -> Iterator[Record]:
    selection = Selection(page_bytes=compiled.limits.page_bytes, web=WebRules(**web_rules).checked())
    if not address_of(start):
        raise FastwrapError(f"a crawl starts at an absolute URL, and {start} is none")
    if fetch and web_rules:
        raise FastwrapError(f"{', '.join(web_rules)} applies to fastwrap's own fetching, not to a fetch function")

    told: set[str | None] = set()

    def note(event: Skipped | Fault, once: str | None) -> None:
        if isinstance(event, Fault) and (once is None or once not in told):
            told.add(once)
            (on_fault or warn)(event)

    with ExitStack() as stack:
        library = stack.enter_context(closing(Library(selection)))
        get: Fetch
        if fetch:
            get = partial(_fetch_with, fetch)
            first = get(start)
        else:
            from fastwrap.sources.web import Web

            web = stack.enter_context(closing(Web(selection, library.find)))
            get, first = web.get, web.get(start, is_input=True)
        if not isinstance(first, Capture):
            raise FastwrapError(str(first) if isinstance(first, Fault) else f"{start}: {first.reason}")
        walk = Crawler(compiled, library, get, note).walk(library.add_page(address_of(start), first))
        yield from (found.record for _, found in walk if found)
