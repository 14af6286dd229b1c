"""Walks from page to page. Each is fetched at most once, and a `document` rule leads to each only once."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache

from fastwrap.base.charsets import decode
from fastwrap.base.errors import PageError, as_refusal
from fastwrap.base.events import Capture, Event, Fault, Skipped
from fastwrap.base.urls import join
from fastwrap.crawl.library import Library, Located, Place, address_of, page_address
from fastwrap.crawl.nesting import Assembler, Record, Visit, visit
from fastwrap.elog.program import DOCUMENT
from fastwrap.elog.shape import Key
from fastwrap.plan.compiled import Compiled

Fetch = Callable[[str], Event]
Sighting = tuple[str | None, datetime | None]  # an address, and the time of one capture of it

_VISITS_KEPT = 1024


class Crawler:
    def __init__(
        self, compiled: Compiled, library: Library, fetch: Fetch | None, note: Callable[[Skipped | Fault], object]
    ):
        self._compiled, self._library, self._fetch, self._note = compiled, library, fetch, note
        self._assembler = Assembler(compiled, self._follow)
        self._visit_place = lru_cache(_VISITS_KEPT)(self._visit_place_anew)
        self._seen: set[Sighting] = set()
        self._reached_by_link: set[Sighting] = set()
        self._dead_ends: set[str | Place] = set()

    @property
    def counts(self) -> dict[Key, list[int]]:
        return self._assembler.counts

    def _fetch_missing(self, address: str) -> Located:
        if self._fetch is None or address.startswith("file:"):
            return Skipped("link that is not in the inputs")
        if not isinstance(found := self._fetch(address), Capture):
            return found
        for each in {address, page_address(found)}:
            self._library.add(each, found)
        return self._library.locate(address)

    def _place_of(self, address: str, near: datetime | None) -> Place | None:
        if address in self._dead_ends:
            return None
        found = self._library.locate(address, near)
        if isinstance(found, str):
            found = self._fetch_missing(found)
        if isinstance(found, Place):
            return found
        self._dead_ends.add(address)
        assert not isinstance(found, str)
        if isinstance(found, Skipped) and not found.reason.startswith("link"):
            found = Skipped(f"link ({found.reason})")
        self._note(found)
        return None

    def _page_at(self, place: Place) -> Capture | None:
        if isinstance(page := self._library.load(place), Capture):
            return page
        self._note(page)
        return None

    def _visit(self, page: Capture, root: str) -> Visit | None:
        try:
            source = decode(page.body, page.url, page.content_type, self._compiled.limits)
            found = visit(self._compiled, root, source, page.url, page_address(page))
        except BaseException as error:
            self._note(Fault(page.source, page.offset, str(as_refusal(error))))
            return None
        return found._replace(truncated=page.truncated, date=page.date)

    def _visit_place_anew(self, place: Place, root: str) -> Visit | None:
        page = None if place in self._dead_ends else self._page_at(place)
        if not (found := page and self._visit(page, root)):
            self._dead_ends.add(place)
        return found or None

    def _address(self, page: Visit, link: str) -> str | None:
        base = (join(page.address, page.base_href) if page.base_href else None) or page.address
        if base and base.startswith("file:") and re.match(r"\s*/(?!/)", link):
            link = self._library.from_site_root(base, link.strip()) or link
        address = address_of(join(base, link, page.charset) or "")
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
        place = self._place_of(address, page.date) if address else None
        return self._visit_place(place, root) if place else None

    def _record(self, page: Capture) -> Record | None:
        try:
            return self._assembler.record(found) if (found := self._visit(page, DOCUMENT)) else None
        except PageError as error:
            self._note(Fault(page.source, page.offset, str(error)))
            return None

    def _next_page(self, pending: deque[tuple[Visit, str]], walked: set[str | None]) -> Capture | None:
        """One walk takes an address once, and all walks together take each of its captures once."""
        while pending:
            linking, link = pending.popleft()
            address = self._address(linking, link)
            if address is None or address in walked or not (place := self._place_of(address, linking.date)):
                continue
            is_new = place.address not in walked and (place.address, place.date) not in self._seen
            walked |= {address, place.address}
            if is_new and (page := self._page_at(place)):
                self._seen.add((place.address, place.date))
                self._reached_by_link.add((place.address, place.date))
                return page
        return None

    def results(self, start: Capture) -> Iterator[tuple[Capture, Record]]:
        """The start's record, unless a link has already led to it, and those of the further pages."""
        sighting = page_address(start), start.date
        if sighting in self._reached_by_link:
            self._reached_by_link.remove(sighting)
            return
        if self._compiled.follows_onward:
            self._seen.add(sighting)
        pending: deque[tuple[Visit, str]] = deque()
        walked = {page_address(start)}
        page: Capture | None = start
        while page:
            if (record := self._record(page)) is not None:
                yield page._replace(truncated=self._assembler.has_truncated_page), record
            pending += ((linking._replace(found=None), link) for linking, link in self._assembler.onward)
            self._assembler.onward = []
            page = self._next_page(pending, walked)
