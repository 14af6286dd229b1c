"""Pages by their address: those of the inputs, and those fetched so far. It lives in a temporary database."""

import os
import pickle
import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from fastwrap._core import PageBatch, join_url
from fastwrap.base.events import Capture, Event, Fault, Original, Skipped
from fastwrap.crawl.page_store import PageStore
from fastwrap.sources.inputs import Input
from fastwrap.sources.locations import is_remote
from fastwrap.sources.selection import Selection

_MOST_REDIRECTS = 10
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE pages (address TEXT, seconds REAL, is_input INT, size INT, own_address TEXT, url TEXT, entry BLOB);
    CREATE INDEX by_address ON pages (address);
    CREATE TABLE keys (key TEXT PRIMARY KEY, number INT) WITHOUT ROWID;
"""
_PLACES = "SELECT rowid, own_address, seconds, size, url FROM pages"
_BY_NEARNESS = f"{_PLACES} WHERE address = ? ORDER BY abs(seconds - ?) NULLS LAST, size IS NULL, rowid"
_HOST_FOLDER = re.compile(r"/([\w-]+(?:\.[\w-]+)+(?::[0-9]+)?)(?=/)")


def address_of(url: str) -> str | None:
    """One spelling for all the ways to write a URL."""
    normal = join_url(None, url)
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
    size: int
    is_revisit: bool = False


Located = Place | Skipped | Fault | str  # a text is the last address, of which nothing is known


class Entry(NamedTuple):
    """A row of the database, which a worker can make."""

    address: str | None
    seconds: float | None
    is_input: bool
    size: int | None  # None if it is no page
    own_address: str | None
    url: str | None
    stored: bytes
    keys: tuple[str, ...]


def _entry(address: str | None, found: Event, *, is_input: bool = False, is_on_shelf: bool = False) -> Entry:
    seconds = None if isinstance(found, Fault) or not found.date else found.date.timestamp()
    if not isinstance(found, Capture):
        return Entry(address and _key(address), seconds, False, None, None, None, pickle.dumps(found), ())
    own_address = address if is_input else page_address(found)
    stored = pickle.dumps(found._replace(body=b"") if is_on_shelf else found._replace(stored_size=0))
    return Entry(
        address and _key(address), seconds, is_input, len(found.body), own_address, found.url, stored, found.keys
    )


def entries_of(shelved: frozenset[str], pages: PageBatch) -> list[Entry]:
    """A page is copied only if it cannot be read again by itself from one of the `shelved` inputs."""
    entries = [_entry(address_of(signpost.url or ""), signpost) for signpost in pages.signposts]
    for page in pages:
        is_on_shelf = page.source in shelved and (page.offset is None or page.stored_size > 0) and bool(page.body)
        entries.append(_entry(page_address(page), page, is_input=True, is_on_shelf=is_on_shelf))
    return entries


def _place(number: int, address: str | None, seconds: float | None, size: int) -> Place:
    return Place(number, address, None if seconds is None else datetime.fromtimestamp(seconds, UTC), size)


class Library:
    """With a `path`, it can be pickled once it has been shared, and other processes can then read it."""

    def __init__(self, selection: Selection, shelved: Mapping[str, Input] | None = None, path: str = ""):
        self._shelf, self._path = PageStore(shelved or {}, selection), path
        self._site_folders: dict[str, str] = {}
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._database.executescript(_SCHEMA)

    def share(self) -> None:
        self._database.commit()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_database": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._database = sqlite3.connect(f"{Path(self._path).as_uri()}?immutable=1", uri=True)

    def _insert(self, entry: Entry) -> int:
        number = self._database.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", entry[:-1]).lastrowid or 0
        for key in entry.keys:
            self._database.execute("INSERT OR IGNORE INTO keys VALUES (?, ?)", (key, number))
        return number

    def add(self, address: str | None, found: Skipped | Fault) -> None:
        """Note a redirect, a revisit, or why there is no page."""
        self._insert(_entry(address, found))

    def add_page(self, address: str | None, page: Capture) -> Place:
        entry = _entry(address, page)
        return _place(self._insert(entry), entry.own_address, entry.seconds, len(page.body))

    def add_entries(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self._insert(entry)
            if entry.own_address and entry.own_address.startswith("file:"):
                # A tool such as wget saves a site in a folder that is named after its host.
                for folder in _HOST_FOLDER.finditer(entry.own_address):
                    self._site_folders.setdefault(folder[1].lower(), folder.string[: folder.end()])

    def _stored(self, number: int) -> Event:
        [stored] = self._database.execute("SELECT entry FROM pages WHERE rowid = ?", [number]).fetchone()
        event: Event = pickle.loads(stored)
        return event

    def load(self, place: Place) -> Capture | Fault:
        stored = self._stored(place.number)
        assert isinstance(stored, Capture)
        page = self._shelf.read_again(stored) if place.size and not stored.body else stored
        if place.is_revisit and isinstance(page, Capture):
            return page._replace(url=place.address, date=place.date)
        return page

    def input_pages(self) -> Iterator[tuple[Place, str | None]]:
        """Each with its URL as it was written."""
        rows = self._database.execute(f"{_PLACES} WHERE is_input ORDER BY rowid")
        return ((_place(*row[:-1]), row[-1]) for row in rows)

    def _spellings(self, address: str) -> Iterator[str]:
        """A saved page may lie in its site's folder, and have an ending that its link lacks."""
        host, _, path = address.partition("://")[2].partition("/")
        for place in [address, f"{self._site_folders[host]}/{path}"] if host in self._site_folders else [address]:
            endings = ("", "index.html", "/index.html", ".html") if place.startswith("file:") else ("",)
            yield from (_key(place) + ending for ending in endings)

    def _entries(self, address: str, near: datetime | None) -> Iterator[Place | Event]:
        """All that is known of an address, the nearest in time first."""
        for spelling in self._spellings(address):
            rows = self._database.execute(_BY_NEARNESS, [spelling, near and near.timestamp()])
            for number, own_address, seconds, size, _ in rows:
                yield self._stored(number) if size is None else _place(number, own_address, seconds, size)

    def from_site_root(self, page: str, link: str) -> str | None:
        """Where a link that starts with / leads from a saved page: into the outermost folder above it that has it."""
        folders = (page[: slash.start()] for slash in re.finditer("/", page) if slash.start() > len("file://"))
        places = (address_of(folder + link) or "" for folder in folders)
        return next((place for place in places if next(self._entries(place, None), None)), None)

    def _original(self, original: Original) -> Place | None:
        for key in original.keys:
            query = f"{_PLACES} WHERE rowid = (SELECT number FROM keys WHERE key = ?)"
            if row := self._database.execute(query, [key]).fetchone():
                return _place(*row[:-1])
        for entry in self._entries(address_of(original.url or "") or "", original.date):
            # Any other capture of that address may have another body.
            if isinstance(entry, Place) and (entry.date == original.date or not original.keys):
                return entry
        return None

    def _reached(self, entry: Place | Event, address: str, near: datetime | None, tried: set[str]) -> Located:
        if isinstance(entry, Skipped) and entry.original and (original := self._original(entry.original)):
            return original._replace(address=address, date=entry.date, is_revisit=True)
        if isinstance(entry, Skipped) and entry.location and (target := join_url(address, entry.location)):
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
        self._shelf.close()
