"""The pages that the studio shows, and the styles and images that came with them."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from fastwrap._core import PageBatch, base_url, fingerprints
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture, Fault, Skipped, printed
from fastwrap.base.limits import Limits
from fastwrap.base.media import is_asset_type
from fastwrap.bulk.api import read_events
from fastwrap.crawl.library import Library, Place, address_of, page_address
from fastwrap.engine.page import parsed
from fastwrap.induction.discover.sorting import Cluster, Clusters
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.sources.assets import saved_asset
from fastwrap.sources.selection import Selection

MOST_PAGES = 200
_MOST_BYTES = 256 << 20


class Samples:
    def __init__(self, inputs: Sequence[str], selection: Selection, limits: Limits, on_fault: Callable[[Fault], None]):
        self.limits, self.captures, self.library = limits, list[Capture](), Library(selection)
        self.is_partial = False
        self.places: list[Place] = []
        self._assets: dict[str | None, Capture] = {}
        self._folders = [Path(each).resolve() for each in inputs if os.path.isdir(each)]
        self.sample = lru_cache(8)(self._sample)
        size = 0
        for event in read_events(inputs, selection._replace(with_assets=True, for_links=True)):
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
            self.places.append(self.library.add_page(page_address(capture), capture))

    def _sample(self, number: int) -> SamplePage:
        return SamplePage(parsed(self.captures[number], self.limits), self.name(number))

    @cached_property
    def _templates(self) -> list[Cluster | None]:
        """The template of each page, as `discover` would group them if they had no URLs."""
        batch, clusters = PageBatch(), Clusters()
        for capture in self.captures:
            batch.add(capture)
        found = fingerprints(batch, self.limits)
        return [clusters.add(it, host="", shape="") if isinstance(it, bytes) else None for it in found]

    def built_like(self, page: int) -> list[int]:
        """Return the other pages of the page's template, the nearest first."""
        others = (number for number, template in enumerate(self._templates) if template is self._templates[page])
        return sorted((number for number in others if number != page), key=lambda number: abs(number - page))

    def name(self, number: int) -> str:
        return printed(self.captures[number].url or self.captures[number].source)

    def base(self, number: int, declared: Sequence[str]) -> str | None:
        """What the page's links are relative to, given the href of each of its base elements."""
        address = self.places[number].address
        return base_url(address, declared[0]) if declared else address

    def number_at(self, address: str) -> int | None:
        found = self.library.locate(address.partition("#")[0])
        return [place.number for place in self.places].index(found.number) if isinstance(found, Place) else None

    def asset(self, number: int, address: str) -> tuple[bytes, str] | None:
        """A file is read only from an input folder, or from the folder of a saved page that asks for it."""
        if found := self._assets.get(address_of(address)):
            return found.body, (found.content_type or "").strip(' "')
        if not address.startswith("file:///"):
            return None
        page = self.captures[number]
        folders = self._folders if page.url else [*self._folders, Path(page.source).resolve().parent]
        return saved_asset(Path(url2pathname(urlsplit(address).path)), folders, self.limits.page_bytes)
