"""Walks from page to page. Each is fetched at most once, and a `document` rule leads to each only once."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from fastwrap._core import join_url
from fastwrap.base.errors import PageError, as_refusal
from fastwrap.base.events import Capture, Event, Fault, Skipped
from fastwrap.crawl.library import Library, Located, Place, page_address
from fastwrap.crawl.nesting import Assembler, Record, Visit, onward_links, visit
from fastwrap.elog.program import DOCUMENT
from fastwrap.elog.shape import PatternKey
from fastwrap.plan.compiled import Compiled

Fetch = Callable[[str], Event]
Note = Callable[[Skipped | Fault, str | None], object]  # notes that come with the same text are one and the same
Sighting = tuple[str | None, datetime | None]  # an address, and the time of one capture of it

_VISITS_KEPT = 1024


class Assembled(NamedTuple):
    page: Capture
    record: Record
    remarks: list[tuple[PatternKey, int, int]]


class Crawler:
    def __init__(self, compiled: Compiled, library: Library, fetch: Fetch | None, note: Note):
        self._compiled, self._library, self._fetch = compiled, library, fetch
        self.note = note
        self._assembler = Assembler(compiled, self._follow)
        self._visit_place = lru_cache(_VISITS_KEPT)(self._visit_place_anew)
        self._seen: set[Sighting] = set()
        self._reached_by_link: set[Sighting] = set()
        self._failed_fetches: dict[str, Skipped | Fault] = {}

    def _fetch_missing(self, address: str) -> Located:
        if self._fetch is None or address.startswith("file:"):
            return Skipped("link that is not in the inputs")
        found = self._failed_fetches.get(address) or self._fetch(address)
        if not isinstance(found, Capture):
            return self._failed_fetches.setdefault(address, found)
        for each in {address, page_address(found)}:
            self._library.add_page(each, found)
        return self._library.locate(address)

    def _place_of(self, address: str, near: datetime | None) -> Place | None:
        found = self._library.locate(address, near)
        if isinstance(found, str):
            found = self._fetch_missing(found)
        if isinstance(found, Place):
            return found
        assert not isinstance(found, str)
        if isinstance(found, Skipped) and not found.reason.startswith("link"):
            found = Skipped(f"link ({found.reason})")
        self.note(found, address)
        return None

    def _visit(self, page: Capture | Fault, root: str) -> Visit | Fault:
        if isinstance(page, Fault):
            return page
        try:
            found = visit(self._compiled, root, page, page.url, page.content_type, page_address(page))
        except BaseException as error:
            return Fault(page.source, page.offset, str(as_refusal(error)))
        return found._replace(truncated=page.truncated, date=page.date)

    def _visit_place_anew(self, place: Place, root: str) -> Visit | Fault:
        return self._visit(self._library.load(place), root)

    def _address(self, page: Visit, link: str) -> str | None:
        if page.base and page.base.startswith("file:") and re.match(r"\s*/(?!/)", link):
            link = self._library.from_site_root(page.base, link.strip()) or link
        address = (join_url(page.base, link, page.charset) or "").partition("#")[0]
        # Only a saved page may lead to another file, and then only to one of the inputs.
        if address and address.partition(":")[0] in ("http", "https", (page.address or "").partition(":")[0]):
            return address
        self.note(Skipped("link that is not http"), None)
        return None

    def _follow(self, page: Visit, link: str, root: str) -> Visit | None:
        address = self._address(page, link)
        if not (place := self._place_of(address, page.date) if address else None):
            return None
        if isinstance(found := self._visit_place(place, root), Fault):
            self.note(found, f"page {place.number}")
            return None
        return found

    def assembled(self, page: Capture | Fault) -> Assembled | None:
        """The page's record, with all that it links to."""
        self._assembler.onward = []
        found = self._visit(page, DOCUMENT)
        if isinstance(page, Capture) and isinstance(found, Visit):
            try:
                record = self._assembler.record(found)
            except PageError as error:
                found = Fault(page.source, page.offset, str(error))
            else:
                page = page._replace(truncated=self._assembler.has_truncated_page)
                return Assembled(page, record, self._assembler.remarks)
        assert isinstance(found, Fault)
        self.note(found, None)
        return None

    def _own_onward_links(self, place: Place) -> list[tuple[Visit, str]]:
        """A page that is refused has none. Whoever assembles it reports that."""
        if self._compiled.follows_onward and isinstance(found := self._visit_place_anew(place, DOCUMENT), Visit):
            return [(found, link) for link in onward_links(found.found, self._assembler.parents)]
        return []

    def _next_place(self, pending: deque[tuple[Visit, str]], walked: set[str | None]) -> Place | None:
        """One walk takes an address once, and all walks together take each of its captures once."""
        while pending:
            linking, link = pending.popleft()
            address = self._address(linking, link)
            if address is None or address in walked or not (place := self._place_of(address, linking.date)):
                continue
            is_new = place.address not in walked and (place.address, place.date) not in self._seen
            walked |= {address, place.address}
            if is_new:
                self._seen.add((place.address, place.date))
                self._reached_by_link.add((place.address, place.date))
                return place
        return None

    def walk(self, start: Place, *, assembles: bool = True) -> Iterator[tuple[Place, Assembled | None]]:
        """The start, unless a link has already led to it, and the further pages that get a row.

        If it `assembles` no records, it follows only the `document` rules of those pages themselves.
        """
        sighting = start.address, start.date
        if sighting in self._reached_by_link:
            self._reached_by_link.remove(sighting)
            return
        if self._compiled.follows_onward:
            self._seen.add(sighting)
        pending: deque[tuple[Visit, str]] = deque()
        walked = {start.address}
        place: Place | None = start
        while place:
            yield place, self.assembled(self._library.load(place)) if assembles else None
            onward = self._assembler.onward if assembles else self._own_onward_links(place)
            pending += ((linking._replace(found=None), link) for linking, link in onward)
            place = self._next_place(pending, walked)
