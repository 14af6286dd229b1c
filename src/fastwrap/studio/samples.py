"""The pages that the studio shows, and the styles and images that came with them."""

import mimetypes
import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture, Fault, Selection, Skipped, printed
from fastwrap.base.limits import Limits
from fastwrap.base.media import is_asset_type
from fastwrap.base.urls import join
from fastwrap.bulk.api import read_events
from fastwrap.crawl.library import Library, address_of, page_address
from fastwrap.engine.page import parsed
from fastwrap.learning.sample_pages import SamplePage

MOST_PAGES = 200
_MOST_BYTES = 256 << 20


class Samples:
    def __init__(self, inputs: Sequence[str], selection: Selection, limits: Limits, on_fault: Callable[[Fault], None]):
        self.limits, self.captures, self.library = limits, list[Capture](), Library(selection)
        self.is_partial = False
        self._assets: dict[str | None, Capture] = {}
        self._folders = [Path(each).resolve() for each in inputs if os.path.isdir(each)]
        self.sheet = lru_cache(8)(self._sheet)
        size = 0
        for event in read_events(inputs, selection._replace(with_assets=True)):
            if len(self.captures) == MOST_PAGES or size > _MOST_BYTES:
                self.is_partial = True
                break
            if isinstance(event, Capture):
                size += len(event.body)
                self._add(event, on_fault)
            elif isinstance(event, Skipped) and event.url:
                self.library.add(address_of(event.url), event)
            elif isinstance(event, Fault):
                on_fault(event)
        if not self.captures:
            raise FastwrapError("the inputs hold no page to show")

    def _add(self, capture: Capture, on_fault: Callable[[Fault], None]) -> None:
        if is_asset_type(capture.content_type):
            self._assets.setdefault(page_address(capture), capture)
            return
        try:
            parsed(capture, self.limits)
        except PageError as error:
            on_fault(Fault(capture.source, capture.offset, str(error)))
        else:
            self.captures.append(capture)
            self.library.add(page_address(capture), capture)

    def _sheet(self, number: int) -> SamplePage:
        return SamplePage(parsed(self.captures[number], self.limits), self.name(number))

    def name(self, number: int) -> str:
        return printed(self.captures[number].url or self.captures[number].source)

    def base(self, number: int, declared: Sequence[str]) -> str | None:
        """What the page's links are relative to, given the href of each of its base elements."""
        address = page_address(self.captures[number])
        return (join(address, declared[0]) if declared else None) or address

    def number_at(self, address: str) -> int | None:
        found = self.library.find(address.partition("#")[0])
        return self.captures.index(found) if isinstance(found, Capture) else None

    def asset(self, number: int, address: str) -> tuple[bytes, str] | None:
        """A file is read only from an input folder, or from the folder of a saved page that asks for it."""
        if found := self._assets.get(address_of(address)):
            return found.body, (found.content_type or "").strip(' "')
        if not address.startswith("file:///"):
            return None
        page = self.captures[number]
        try:
            path = Path(url2pathname(urlsplit(address).path)).resolve()
            kind = mimetypes.guess_type(path.name)[0] or ""
            folders = self._folders + [Path(page.source).resolve().parent] * (not page.url)
            is_given = any(map(path.is_relative_to, folders)) and is_asset_type(kind) and path.is_file()
            return (path.read_bytes(), kind) if is_given and path.stat().st_size <= self.limits.page_bytes else None
        except (OSError, ValueError):
            return None
