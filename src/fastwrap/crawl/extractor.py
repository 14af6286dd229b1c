"""A run that follows links. The main process finds which pages get a row, and the workers put their records together.

Where that cannot be told without the records, as on the live web, the main process makes those too.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastwrap._core import PageBatch, RowBuffers
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import OTHER_URL, Capture, Fault, Skipped
from fastwrap.base.schema import Schema
from fastwrap.base.scratch import scratch_folder
from fastwrap.crawl.crawler import Assembled, Crawler
from fastwrap.crawl.library import Library, Place, address_of, entries_of
from fastwrap.crawl.page_store import shelved_inputs
from fastwrap.elog.page_programs import link_key
from fastwrap.elog.program import DOCUMENT
from fastwrap.extractors.protocol import Extractor, Preparation, Source, Task
from fastwrap.plan.compiled import CompiledText
from fastwrap.sources.inputs import Input, is_web_page
from fastwrap.sources.listing import looked_at
from fastwrap.sources.locations import host_and_port, is_http, without_secrets

if TYPE_CHECKING:
    from fastwrap.sources.web import Web


def _start_url(start: str) -> str:
    address = Path(os.path.abspath(start)).as_uri() if os.path.exists(start) else address_of(start)
    if not address:
        raise FastwrapError(f"a crawl starts at an absolute URL or a saved page, and {start} is neither")
    return address


def _one_on_each_server(inputs: Iterable[Input | Fault]) -> tuple[str, ...]:
    urls = (source.location for source in inputs if isinstance(source, Input) and is_http(source.location))
    return tuple({host_and_port(url): url for url in urls}.values())


class _Walk:
    def __init__(self, compiled: CompiledText, run: Preparation, library: Library, web: "Web | None"):
        self._run, self._library, self._web = run, library, web
        self._notes: list[Task] = []
        self._crawler = Crawler(compiled, library, web.get if web else None, self._note)
        nested = (compiled.for_page(root) for root in compiled.patterns.linked if root != DOCUMENT)
        leads_on_from_below = any(link_key(DOCUMENT) in compiled.patterns.rules for compiled in nested)
        self.assembles = web is not None or leads_on_from_below or not run.shares_files

    def _note(self, event: Skipped | Fault, once: str | None) -> None:
        self._notes.append(Task("a link", str(once), 0, (event, once)))

    def _start_at(self, url: str) -> Place | Fault:
        found = self._library.locate(url)
        if isinstance(found, str) and self._web and not url.startswith("file:"):
            if isinstance(fetched := self._web.get(url, is_input=True), Capture):
                return self._library.add_page(url, fetched)
            self._library.add(url, found := fetched)
        if isinstance(found, Place | Fault):
            return found
        why = "it is not in the inputs; --web allows fetching it" if isinstance(found, str) else found.reason
        return Fault(without_secrets(url), None, f"the crawl cannot start here: {why}")

    def _starts(self) -> Iterator[Place | Skipped | Fault]:
        selection = self._run.selection
        live = [
            source.location for source in self._run.inputs if isinstance(source, Input) and is_web_page(source.location)
        ]
        yield from map(self._start_at, dict.fromkeys(map(_start_url, [*selection.starts, *live])))
        if not selection.starts:
            yield from (place if selection.wants_url(url) else OTHER_URL for place, url in self._library.input_pages())

    def sources(self, faults: Sequence[Fault]) -> Iterator[Source]:
        # A row hangs on all that its links can reach, so an input that comes back leaves no shard as it was.
        inputs = [
            (source.name, source.size, source.version) for source in self._run.inputs if isinstance(source, Input)
        ]
        version = hashlib.sha256(repr([inputs, faults]).encode()).hexdigest()[:16]
        locations = () if self.assembles else _one_on_each_server(self._run.inputs)
        yield from faults
        for start in self._starts():
            if not isinstance(start, Place):
                yield start
                continue
            if self._web and start.address and self._run.selection.may_fetch:
                self._web.start_at([start.address], named_by_user=False)
            for place, found in self._crawler.walk(start, assembles=self.assembles):
                yield from self._taken_notes()
                if found or not self.assembles:
                    name = without_secrets(place.address or "a page")
                    yield Task(name, f"{version} {place.number} {place.date}", place.size, found or place, locations)
            yield from self._taken_notes()

    def _taken_notes(self) -> list[Task]:
        taken, self._notes = self._notes, []
        return taken


class CrawlExtractor(Extractor):
    least_shard_bytes = 1 << 20

    def __init__(self, compiled: CompiledText, rows: str | None, library: Library | None = None):
        self._compiled, self._rows, self._library = compiled, rows, library

    def __reduce__(self) -> tuple[Any, ...]:
        return CrawlExtractor, (self._compiled, self._rows, self._library)

    def schema(self) -> Schema:
        return self._compiled.shape.schema(self._rows)

    def identity(self) -> dict[str, object]:
        return self._compiled.identity(self._rows)

    @cached_property
    def _crawler(self) -> Crawler:
        assert self._library
        return Crawler(self._compiled, self._library, None, lambda *_: None)

    @cached_property
    def _key_numbers(self) -> dict[object, int]:
        return {key.member.origin: number for number, key in enumerate(self.schema().keys)}

    def _add(self, found: Assembled, rows: RowBuffers) -> None:
        numbers = self._key_numbers
        remarks = [(numbers[key], extras, mistyped) for key, extras, mistyped in found.remarks if key in numbers]
        rows.add_record(found.page, found.record, remarks)

    def _assemble(self, page: Capture | Fault, rows: RowBuffers) -> None:
        self._crawler.note = rows.note
        if found := self._crawler.assembled(page):
            self._add(found, rows)

    def extract(self, pages: PageBatch, rows: RowBuffers, first: int) -> int:
        self._assemble(pages[first], rows)
        return first + 1

    def perform(self, task: Task, rows: RowBuffers) -> None:
        if isinstance(task.content, Assembled):
            self._add(task.content, rows)
        elif isinstance(task.content, Place):
            assert self._library
            self._assemble(self._library.load(task.content), rows)
        else:
            rows.note(*task.content)

    @contextmanager
    def prepared(self, run: Preparation) -> Iterator[tuple[Extractor, Iterable[Source]]]:
        selection, web = run.selection._replace(url=None, for_links=True), None
        files = [
            *looked_at(
                (each for each in run.inputs if isinstance(each, Fault) or not is_web_page(each.location)), run.budget
            )
        ]
        shelved = shelved_inputs(files, selection)
        with ExitStack() as stack:
            path = os.path.join(stack.enter_context(scratch_folder()), "pages.sqlite")
            library = stack.enter_context(closing(Library(selection, shelved, path)))
            if selection.may_fetch or not files or len(files) < len(run.inputs):
                from fastwrap.sources.web import Web

                web = stack.enter_context(closing(Web(run.selection, library.find)))
                web.start_at(selection.starts, named_by_user=True)
            faults, count = [], 0
            for found in run.scan(files, selection, partial(entries_of, frozenset(shelved))):
                if isinstance(found, Fault):
                    faults.append(found)
                else:
                    library.add_entries(found)
                    run.show(f"{(count := count + len(found)):,} addresses listed")
            library.share()
            walk = _Walk(self._compiled, run, library, web)
            yield CrawlExtractor(self._compiled, self._rows, None if walk.assembles else library), walk.sources(faults)
