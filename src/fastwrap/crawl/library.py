"""Pages by their address: those of the inputs, and those fetched so far. It lives in a temporary database."""

import os
import pickle
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from fastwrap.plan.urls import join
from fastwrap.sources.events import Capture, Event, Fault, Selection, Skipped
from fastwrap.sources.inputs import Input
from fastwrap.sources.reader import Part, PartReader
from fastwrap.sources.remote import is_remote
from fastwrap.sources.splitting import split

_MOST_REDIRECTS = 10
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


class Library:
    def __init__(self, selection: Selection):
        self._selection = selection._replace(url=None)
        self._site_folders: dict[str, str] = {}
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE pages (address TEXT, is_input INT, is_page INT, entry BLOB)")
        self._database.execute("CREATE INDEX by_address ON pages (address)")

    def add(self, address: str | None, entry: Event | Part, *, is_input: bool = False) -> None:
        """An entry is a page, where to read one again, a redirect, or why there is none."""
        row = (address and _key(address), is_input, isinstance(entry, Capture | Part), pickle.dumps(entry))
        self._database.execute("INSERT INTO pages VALUES (?, ?, ?, ?)", row)

    def _note_sites(self, address: str | None) -> None:
        """A tool such as wget saves a site in a folder that is named after its host."""
        for folder in _HOST_FOLDER.finditer(address if address and address.startswith("file:") else ""):
            self._site_folders.setdefault(folder[1].lower(), folder.string[: folder.end()])

    def add_input(self, source: Input) -> Iterator[Event]:
        """Yields what it reads. A page is copied only if it cannot be read again by itself."""
        has_stretches = None
        for event in PartReader(Part(source), self._selection):
            if isinstance(event, Capture):
                entry: Capture | Part = event
                if event.source == source.name and source.size is not None:
                    if event.offset is None:
                        entry = Part(source)
                    else:
                        if has_stretches is None:
                            has_stretches = _has_stretches(source)
                        part = Part(source, event.offset, event.offset + 1, is_stretch=True)
                        entry = part if has_stretches and event.is_addressable else event
                self.add(address := page_address(event), entry, is_input=True)
                self._note_sites(address)
            elif isinstance(event, Skipped) and event.url:
                self.add(address_of(event.url), event)
            yield event

    def _load(self, stored: bytes) -> Event:
        entry: Event | Part = pickle.loads(stored)
        if not isinstance(entry, Part):
            return entry
        events = (event for event in PartReader(entry, self._selection) if isinstance(event, Capture))
        return next(events, Fault(entry.input.name, entry.start, "the page that was here can no longer be read"))

    def input_pages(self) -> Iterator[Event]:
        rows = self._database.execute("SELECT entry FROM pages WHERE is_input ORDER BY rowid")
        return (self._load(entry) for (entry,) in rows)

    def _look_up(self, address: str) -> Event | None:
        host, _, path = address.partition("://")[2].partition("/")
        for place in [address] + [f"{self._site_folders.get(host)}/{path}"] * (host in self._site_folders):
            endings = ("", "index.html", "/index.html", ".html") if place.startswith("file:") else ("",)
            for ending in endings:
                query = "SELECT entry FROM pages WHERE address = ? ORDER BY is_page DESC, rowid LIMIT 1"
                if row := self._database.execute(query, [_key(place) + ending]).fetchone():
                    return self._load(row[0])
        return None

    def from_site_root(self, page: str, link: str) -> str | None:
        """Where a link that starts with / leads from a saved page: into the outermost folder above it that has it."""
        folders = (page[: slash.start()] for slash in re.finditer("/", page) if slash.start() > len("file://"))
        places = (address_of(folder + link) or "" for folder in folders)
        return next((place for place in places if self._look_up(place)), None)

    def find(self, address: str) -> Event | str:
        """What is at an address, after recorded redirects; or the last address, if nothing is known of it."""
        for _ in range(_MOST_REDIRECTS):
            found = self._look_up(address)
            target = join(address, found.location) if isinstance(found, Skipped) and found.location else None
            if target is None:
                return found or address
            address = target.partition("#")[0]
        return Skipped("link that redirects in a circle")

    def close(self) -> None:
        self._database.close()


def _has_stretches(source: Input) -> bool:
    parts = split(source, source.size or 1)
    return parts is not None and parts[0].is_stretch
