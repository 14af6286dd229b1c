"""Walks from page to page. Each is fetched at most once, and a `document` rule leads to each only once."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache

from fastwrap.crawl.library import Library, address_of, page_address
from fastwrap.crawl.records import Assembler, Record, Visit, visit
from fastwrap.elog.program import DOCUMENT
from fastwrap.elog.shape import Key
from fastwrap.errors import PageError
from fastwrap.page import to_utf8
from fastwrap.plan.compiled import Compiled
from fastwrap.plan.urls import join
from fastwrap.sources.events import Capture, Event, Fault, Skipped

Fetch = Callable[[str], Event]

_VISITS_KEPT = 1024


class Crawler:
    def __init__(
        self, compiled: Compiled, library: Library, fetch: Fetch | None, note: Callable[[Skipped | Fault], object]
    ):
        self._compiled, self._library, self._fetch, self._note = compiled, library, fetch, note
        self._assembler = Assembler(compiled, self._follow)
        self._visit_address = lru_cache(_VISITS_KEPT)(self._visit_address_anew)
        self._seen: set[str | None] = set()
        self._reached_by_link: set[str | None] = set()
        self._dead_ends: set[str] = set()

    @property
    def counts(self) -> dict[Key, list[int]]:
        return self._assembler.counts

    def _fetch_missing(self, address: str) -> Event:
        if self._fetch is None or address.startswith("file:"):
            return Skipped("link that is not in the inputs")
        if isinstance(found := self._fetch(address), Capture):
            for each in {address, page_address(found)}:
                self._library.add(each, found)
        return found

    def page_at(self, address: str) -> Capture | None:
        if address in self._dead_ends:
            return None
        found = self._library.find(address)
        if isinstance(found, str):
            found = self._fetch_missing(found)
        if isinstance(found, Capture):
            return found
        self._dead_ends.add(address)
        if isinstance(found, Skipped) and not found.reason.startswith("link"):
            found = Skipped(f"link ({found.reason})")
        self._note(found)
        return None

    def _visit(self, page: Capture, root: str) -> Visit:
        source = to_utf8(page.body, page.url, page.content_type, self._compiled.limits)
        return visit(self._compiled, root, source, page.url, page_address(page))._replace(truncated=page.truncated)

    def _visit_address_anew(self, address: str, root: str) -> Visit | None:
        if not (page := self.page_at(address)):
            return None
        try:
            return self._visit(page, root)
        except PageError as error:
            self._dead_ends.add(address)
            self._note(Fault(page.source, page.offset, str(error)))
            return None

    def _address(self, page: Visit, link: str) -> str | None:
        base = (join(page.address, page.base_href) if page.base_href else None) or page.address
        if base and base.startswith("file:") and re.match(r"\s*/(?!/)", link):
            link = self._library.from_site_root(base, link.strip()) or link
        address = address_of(join(base, link) or "")
        # Only a saved page may lead to another file, and then only to one of the inputs.
        schemes = ("http:", "https:", "file:") if (page.address or "").startswith("file:") else ("http:", "https:")
        if address and (
            address.startswith(schemes) or address.partition(":")[0] == (page.address or "").partition(":")[0]
        ):
            return address
        self._note(Skipped("link that is not http"))
        return None

    def _follow(self, page: Visit, link: str, root: str) -> Visit | None:
        address = self._address(page, link)
        return self._visit_address(address, root) if address else None

    def _record(self, page: Capture) -> Record | None:
        try:
            return self._assembler.record(self._visit(page, DOCUMENT))
        except PageError as error:
            self._note(Fault(page.source, page.offset, str(error)))
            return None

    def _next_page(self, pending: deque[str]) -> Capture | None:
        while pending:
            address = pending.popleft()
            if address not in self._seen and (page := self.page_at(address)):
                is_new = page_address(page) not in self._seen
                self._seen |= {address, page_address(page)}
                if is_new:
                    self._reached_by_link.add(page_address(page))
                    return page
        return None

    def results(self, start: Capture) -> Iterator[tuple[Capture, Record]]:
        """The start's record, unless a link has already led to it, and those of the further pages."""
        if page_address(start) in self._reached_by_link:
            self._reached_by_link.remove(page_address(start))
            return
        if self._compiled.follows_onward:
            self._seen.add(page_address(start))
        pending: deque[str] = deque()
        page: Capture | None = start
        while page:
            if (record := self._record(page)) is not None:
                yield page._replace(truncated=self._assembler.has_truncated_page), record
            links, self._assembler.onward = self._assembler.onward, []
            pending += filter(None, (self._address(*link) for link in links))
            page = self._next_page(pending)
