"""A run that follows links. It is one walk in one process, since each page decides which come next."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import OTHER_URL, Capture, Event, Fault, Selection
from fastwrap.bulk.extractor import WrapperExtractor, field_names
from fastwrap.crawl.crawler import Crawler
from fastwrap.crawl.library import Library, address_of
from fastwrap.crawl.nesting import Record
from fastwrap.elog.shape import Key
from fastwrap.sinks.encoders import Counts, Row
from fastwrap.sinks.python_rows import PythonBatch
from fastwrap.sources.inputs import Input, is_web_page
from fastwrap.sources.remote import without_secrets


class CrawlBatch(PythonBatch):
    """Yields a crawl's events, and is the batch for them: it holds the record of the page that it last yielded."""

    def __init__(self, extractor: WrapperExtractor, inputs: Sequence[Input | Fault], selection: Selection):
        super().__init__(extractor.schema())
        self._inputs, self._selection = inputs, selection
        self._compiled = extractor.wrapper.compiled
        self._layout = self._compiled.shape.layout(extractor.rows)
        self._record: Record = {}
        self._counts: dict[Key, list[int]] = {}

    def _starts(self, library: Library, fetch: Callable[..., Event] | None) -> Iterator[Event]:
        selection = self._selection
        live = [each.location for each in self._inputs if isinstance(each, Input) and is_web_page(each.location)]
        for url in dict.fromkeys(map(_start_url, [*selection.starts, *live])):
            found = library.find(url)
            if isinstance(found, str) and fetch and not url.startswith("file:"):
                found = fetch(url, is_input=True)
                library.add(url, found)
            if not isinstance(found, Capture | Fault):
                why = "it is not in the inputs; --web allows fetching it" if isinstance(found, str) else found.reason
                found = Fault(without_secrets(url), None, f"the crawl cannot start here: {why}")
            yield found
        if not selection.starts:
            for event in library.input_pages():
                yield OTHER_URL if isinstance(event, Capture) and not selection.wants_url(event.url) else event

    def events(self) -> Iterator[Event]:
        selection, web = self._selection, None
        files = [each for each in self._inputs if isinstance(each, Fault) or not is_web_page(each.location)]
        with ExitStack() as stack:
            library = stack.enter_context(closing(Library(selection)))
            if selection.may_fetch or not files or len(files) < len(self._inputs):
                from fastwrap.sources.web import Web

                web = stack.enter_context(closing(Web(selection, library.find)))
                web.start_at(selection.starts, named_by_user=True)
            for each in files:
                events = [each] if isinstance(each, Fault) else library.add_input(each)
                yield from (event for event in events if isinstance(event, Fault))
            notes: list[Event] = []
            crawler = Crawler(self._compiled, library, web.get if web else None, notes.append)
            self._counts = crawler.counts
            for start in self._starts(library, web.get if web else None):
                if not isinstance(start, Capture):
                    yield start
                    continue
                if web and start.url and selection.may_fetch:
                    web.start_at([start.url], named_by_user=False)
                for page, self._record in crawler.results(start):
                    yield from _drained(notes)
                    yield page
                yield from _drained(notes)

    def _rows_below(self, values: list[Any]) -> Iterator[Row]:
        levels, keys = self._layout.levels, self._compiled.shape.keys
        if len(values) <= len(levels):
            found = values[-1][levels[len(values) - 1].name]
            for value in [found] * (found is not None) if levels[len(values) - 1].one else found:
                yield from self._rows_below([*values, value])
        else:
            yield {
                str(key.name): values[level][name] if keys[key.owner] else values[level]
                for key, level, name in self._layout.columns
            }

    def rows(self, _page: Capture) -> list[Row]:
        return list(self._rows_below([self._record]))

    def tally(self) -> dict[str, Counts]:
        keys = [key for keys in self._compiled.shape.keys.values() for key in keys]
        return {
            name: tuple(self._counts.get(key, (0, 0, 0, 0))) for name, key in zip(field_names(keys), keys, strict=True)
        }


def _drained(notes: list[Event]) -> list[Event]:
    taken, notes[:] = notes[:], []
    return taken


def _start_url(start: str) -> str:
    address = Path(os.path.abspath(start)).as_uri() if os.path.exists(start) else address_of(start)
    if not address:
        raise FastwrapError(f"a crawl starts at an absolute URL or a saved page, and {start} is neither")
    return address
