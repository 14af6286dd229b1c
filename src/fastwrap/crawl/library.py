"""Pages by their address: those of the inputs, and those fetched so far. It lives in a temporary database."""

import os
import pickle
import re
import sqlite3
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Event, Fault, Original, Selection, Skipped
from fastwrap.base.urls import join
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part, PartReader
from fastwrap.sources.remote import is_remote
from fastwrap.sources.splitting import split

_MOST_REDIRECTS = 10
_SCHEMA = """
    CREATE TABLE pages (address TEXT, seconds REAL, is_input INT, is_page INT, own_address TEXT, entry BLOB);
    CREATE INDEX by_address ON pages (address);
    CREATE TABLE keys (key TEXT PRIMARY KEY, number INT) WITHOUT ROWID;
"""
_BY_NEARNESS = """
    SELECT rowid, is_page, own_address, seconds FROM pages WHERE address = ?
    ORDER BY abs(seconds - ?) NULLS LAST, is_page DESC, rowid
"""
_HOST_FOLDER = re.compile(r"/([\w-]+(?:\.[\w-]+)+(?::[0-9]+)?)(?=/)")


def address_of(url: str) -> str | None:
    """One spelling for all the ways to write a URL."""
    normal = join(None, url)
    return normal and normal.partition("#")[0]


def page_address(page: Capture) -> str | None:
    """A file has an address too, so that the links between saved pages work."""
    if page.url:
        return address_of(page.url)
    return address_of(page.source if is_remote(page.source) else Path(os.path.abspath(page.source)).as_uri())


def _key(address: str) -> str:
    return unquote(address) if address.startswith("file:") else address


class Place(NamedTuple):
    """Where a link leads: the entry that has the body, and the address and time at which that was seen."""

    number: int
    address: str | None
    date: datetime | None
    is_revisit: bool = False


Located = Place | Skipped | Fault | str  # a text is the last address, of which nothing is known


class Library:
    def __init__(self, selection: Selection):
        self._selection = selection._replace(url=None, for_links=True)
        self._site_folders: dict[str, str] = {}
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def add(self, address: str | None, found: Event, *, part: Part | None = None, is_input: bool = False) -> None:
        """Note a page, a redirect, a revisit, or why there is none. With a `part`, a page is read again from there."""
        date = None if isinstance(found, Fault) else found.date
        own_address = page_address(found) if isinstance(found, Capture) else None
        row = (address and _key(address), date and date.timestamp(), is_input, isinstance(found, Capture), own_address)
        added = self._database.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)", (*row, pickle.dumps(part or found))
        )
        for key in found.keys if isinstance(found, Capture) else ():
            self._database.execute("INSERT OR IGNORE INTO keys VALUES (?, ?)", (key, added.lastrowid))

    def _note_sites(self, address: str | None) -> None:
        """A tool such as wget saves a site in a folder that is named after its host."""
        for folder in _HOST_FOLDER.finditer(address if address and address.startswith("file:") else ""):
            self._site_folders.setdefault(folder[1].lower(), folder.string[: folder.end()])

    def add_input(self, source: Input) -> Iterator[Event]:
        """Yields what it reads. A page is copied only if it cannot be read again by itself."""
        has_stretches = None
        for event in PartReader(Part(source), self._selection):
            if isinstance(event, Capture):
                part = None
                if event.source == source.name and source.size is not None:
                    if event.offset is None:
                        part = Part(source)
                    elif event.is_addressable:
                        if has_stretches is None:
                            has_stretches = _has_stretches(source, self._selection)
                        part = Part(source, event.offset, event.offset + 1, is_stretch=True) if has_stretches else None
                self.add(address := page_address(event), event, part=part, is_input=True)
                self._note_sites(address)
            elif isinstance(event, Skipped) and event.url:
                self.add(address_of(event.url), event)
            yield event

    def _entry(self, number: int) -> Event:
        [stored] = self._database.execute("SELECT entry FROM pages WHERE rowid = ?", [number]).fetchone()
        entry: Event | Part = pickle.loads(stored)
        if not isinstance(entry, Part):
            return entry
        events = list(PartReader(entry, self._selection))
        failure = next((event for event in events if isinstance(event, Fault) and event.transient), None)
        gone = Fault(entry.input.name, entry.start, "the page that was here can no longer be read", transient=True)
        return failure or next((event for event in events if isinstance(event, Capture)), gone)

    def load(self, place: Place) -> Event:
        page = self._entry(place.number)
        if place.is_revisit and isinstance(page, Capture):
            return page._replace(url=place.address, date=place.date)
        return page

    def input_pages(self) -> Iterator[Event]:
        rows = self._database.execute("SELECT rowid FROM pages WHERE is_input ORDER BY rowid")
        return (self._entry(number) for (number,) in rows)

    def _spellings(self, address: str) -> Iterator[str]:
        """A saved page may lie in its site's folder, and have an ending that its link lacks."""
        host, _, path = address.partition("://")[2].partition("/")
        for place in [address, f"{self._site_folders[host]}/{path}"] if host in self._site_folders else [address]:
            endings = ("", "index.html", "/index.html", ".html") if place.startswith("file:") else ("",)
            yield from (_key(place) + ending for ending in endings)

    def _entries(self, address: str, near: datetime | None) -> Iterator[Place | Event]:
        """All that is known of an address, the nearest in time first."""
        for spelling in self._spellings(address):
            for number, is_page, own_address, seconds in self._database.execute(
                _BY_NEARNESS, [spelling, near and near.timestamp()]
            ):
                date = None if seconds is None else datetime.fromtimestamp(seconds, UTC)
                yield Place(number, own_address, date) if is_page else self._entry(number)

    def from_site_root(self, page: str, link: str) -> str | None:
        """Where a link that starts with / leads from a saved page: into the outermost folder above it that has it."""
        folders = (page[: slash.start()] for slash in re.finditer("/", page) if slash.start() > len("file://"))
        places = (address_of(folder + link) or "" for folder in folders)
        return next((place for place in places if next(self._entries(place, None), None)), None)

    def _original(self, original: Original) -> int | None:
        for key in original.keys:
            if row := self._database.execute("SELECT number FROM keys WHERE key = ?", [key]).fetchone():
                return int(row[0])
        for entry in self._entries(address_of(original.url or "") or "", original.date):
            # Any other capture of that address may have another body.
            if isinstance(entry, Place) and (entry.date == original.date or not original.keys):
                return entry.number
        return None

    def _reached(self, entry: Place | Event, address: str, near: datetime | None, tried: set[str]) -> Located:
        if isinstance(entry, Skipped) and entry.original and (number := self._original(entry.original)):
            return Place(number, address, entry.date, is_revisit=True)
        if isinstance(entry, Skipped) and entry.location and (target := join(address, entry.location)):
            return self._locate(target.partition("#")[0], near, tried)
        assert not isinstance(entry, Capture)
        return entry

    def _locate(self, address: str, near: datetime | None, tried: set[str]) -> Located:
        if address in tried or len(tried) > _MOST_REDIRECTS:
            return Skipped("link that redirects in a circle")
        tried.add(address)
        nearest: Located | None = None
        for entry in self._entries(address, near):
            if isinstance(found := self._reached(entry, address, near, tried), Place):
                return found
            nearest = nearest or found
        return nearest or address

    def locate(self, address: str, near: datetime | None = None) -> Located:
        """The page at an address that is nearest in time, after recorded redirects; or why there is none."""
        return self._locate(address, near, set())

    def find(self, address: str) -> Event | str:
        found = self.locate(address)
        return self.load(found) if isinstance(found, Place) else found

    def close(self) -> None:
        self._database.close()


def _has_stretches(source: Input, selection: Selection) -> bool:
    try:
        parts = split(source, selection, source.size or 1)
    except (OSError, FastwrapError):
        return False  # its reader reports that
    return parts is not None and parts[0].is_stretch
