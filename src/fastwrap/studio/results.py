"""What the draft gives on the sample pages, from the real engine."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import Any

from fastwrap._core import Instance, join_url
from fastwrap.base.errors import PageError
from fastwrap.crawl.crawler import Crawler
from fastwrap.elog.page_programs import BASE, link_key
from fastwrap.elog.program import DOCUMENT
from fastwrap.elog.shape import Shape
from fastwrap.engine.instances import InstanceBase
from fastwrap.engine.wrapper import Wrapper
from fastwrap.sinks.formats import Format
from fastwrap.studio.drafts import Draft
from fastwrap.studio.samples import Samples
from fastwrap.studio.table import PageRecord

_MOST_PREVIEWED_PAGES = 20
_PAGES_KEPT = 4
_MOST_GAPS = 1000


Owner = tuple[int, int]  # a page, and the number of a record on it
ValuesByPattern = dict[str, dict[Owner, Any]]


def is_filled(value: object) -> bool:
    if isinstance(value, list):
        return any(map(is_filled, value))
    return value is not None and (not isinstance(value, str) or bool(value.strip()))


def _ancestor(instance: Instance, pattern: str) -> Instance | None:
    """Return the nearest instance of `pattern` that holds this one."""
    holder = instance.parent
    while holder and holder.pattern != pattern:
        holder = holder.parent
    return holder


class Results:
    def __init__(self, draft: Draft, samples: Samples):
        self.draft, self._samples = draft, samples
        self.pages_of, self._record_of = cache(self._pages_of), cache(self._record)
        self.instances = lru_cache(_PAGES_KEPT)(self._instances)
        self._crawled = cache(self._crawl)  # for the preview and the table

    def _instances(self, page: int, root: str) -> InstanceBase:
        capture = self._samples.captures[page]
        return InstanceBase(*self.draft.on_page(root).planned(), capture.body, capture.url, capture.content_type)

    def places_of(self, pattern: str, page: int) -> Iterator[tuple[Instance, bool]]:
        """Yield a field's places on a page, each with whether it is spare: a field with one value writes its first."""
        draft, previous_owner = self.draft, None
        if pattern not in draft.places:
            return
        parent, is_one = draft.shown_parent(pattern), pattern in draft.program.marked("one")
        for number, instance in enumerate(self.instances(page, draft.root_of(pattern)).get(draft.places[pattern], ())):
            owner = _ancestor(instance, parent)
            yield instance, is_one and number > 0 and owner is previous_owner
            previous_owner = owner

    def _on_pages(self, root: str) -> Iterator[tuple[int, dict[str, list[Instance]]]]:
        """A page that is refused has no instances."""
        for page in self.pages_of(root):
            try:
                yield page, self.instances(page, root)
            except PageError:
                yield page, {}

    def _pages_of(self, root: str) -> list[int]:
        if root == DOCUMENT:
            return [*range(len(self._samples.captures))]
        numbers: list[int | None] = []
        for page, found in self._on_pages(self.draft.root_of(self.draft.parents[root])):
            base = self._samples.base(page, [instance.text for instance in found.get(BASE, ())])
            addresses = filter(None, (join_url(base, link.text) for link in found.get(link_key(root), ())))
            numbers += map(self._samples.number_at, addresses)
        return [number for number in dict.fromkeys(numbers) if number is not None]

    def _collect(
        self, values: ValuesByPattern, shape: Shape, pattern: str, record: dict[str, Any], page: int, seen: Counter[str]
    ) -> None:
        """Add the values of a record and of the records inside it. `seen` counts the page's records of each pattern."""
        number = seen[pattern]
        seen[pattern] += 1
        for key in (key for key in shape.keys[pattern] if key.holds == "instances"):
            value = values.setdefault(key.pattern, {})[page, number] = record.get(key.name)
            for inner in value if isinstance(value, list) else [value]:
                if shape.keys[key.pattern] and isinstance(inner, dict):
                    self._collect(values, shape, key.pattern, inner, page, seen)

    def _record(self, page: int, root: str) -> dict[str, Any]:
        capture, engine = self._samples.captures[page], self.draft.on_page(root).planned().engine
        try:
            return engine.record(capture.body, capture.url, capture.content_type)
        except PageError:
            return {}

    @cached_property
    def values(self) -> ValuesByPattern:
        """The value of each written pattern, in each page or record that could have one."""
        values: ValuesByPattern = {}
        for root in (roots := dict.fromkeys(map(self.draft.root_of, self.draft.parents))):
            shape = self.draft.on_page(root).shape
            for page in self.pages_of(root):
                self._collect(values, shape, DOCUMENT, self._record_of(page, root), page, Counter())
        return {pattern: by_owner for pattern, by_owner in values.items() if pattern not in roots}

    def value_at(self, pattern: str, page: int, place: Instance) -> Any:
        """Return what is written for a field in the record that holds one of its places."""
        parent, root = self.draft.shown_parent(pattern), self.draft.root_of(pattern)
        owner = _ancestor(place, parent)
        records = [] if parent == root else [found for found, is_spare in self.places_of(parent, page) if not is_spare]
        number = next((number for number, record in enumerate(records) if record is owner), 0)
        shape, values = self.draft.on_page(root).shape, ValuesByPattern()
        self._collect(values, shape, DOCUMENT, self._record_of(page, root), page, Counter())
        return values.get(pattern, {}).get((page, number), place.text)

    def fill(self) -> dict[str, dict[str, Any]]:
        """For each written pattern, how many of its owners have a value, and where those are that have none."""
        counts = {}
        for pattern, by_owner in self.values.items():
            empty = [owner for owner, value in by_owner.items() if not is_filled(value)]
            counts[pattern] = {
                "filled": len(by_owner) - len(empty),
                "parents": len(by_owner),
                "empty": empty[:_MOST_GAPS],
            }
        return counts

    def _crawl(self, wrapper: Wrapper, page: int) -> list[PageRecord]:
        crawler = Crawler(wrapper.compiled, self._samples.library, None, lambda *_: None)
        numbers = {place.number: number for number, place in enumerate(self._samples.places)}
        visits = islice(crawler.walk(self._samples.places[page]), _MOST_PREVIEWED_PAGES)
        return [(numbers.get(place.number, page), found.page, found.record) for place, found in visits if found]

    def records(self, start: int) -> list[PageRecord]:
        """Of all pages, or of a crawl from that one."""
        captures, wrapper = self._samples.captures, self.draft.wrapper
        if wrapper and wrapper.compiled.follows_links:
            return self._crawled(wrapper, start)
        return [
            (index, capture, record)
            for index, capture in enumerate(captures)
            if (record := self._record_of(index, DOCUMENT))
        ]

    def preview(self, page: int) -> dict[str, Any]:
        """The rows of a run that starts at this page."""
        if not (wrapper := self.draft.wrapper):
            return {"json": "", "xml": ""}
        capture = self._samples.captures[page]
        if wrapper.compiled.follows_links:
            rows = [record for _, _, record in self._crawled(wrapper, page)]
        else:
            rows = [wrapper.extract(capture.body, capture.url, capture.content_type)]
        xml = Format("xml").encoder(wrapper.compiled.shape.schema()).rows
        for row in rows:
            xml.add_record(None, row)
        return {
            "json": "\n".join(json.dumps(row, ensure_ascii=False, indent=2, default=str) for row in rows),
            "xml": xml.take().decode(),
        }
