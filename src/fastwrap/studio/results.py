"""What the draft gives on the sample pages, from the real engine."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import cache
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
_MOST_GAPS = 1000


def _is_filled(value: object) -> bool:
    return value is not None and (not isinstance(value, str) or bool(value.strip()))


class Results:
    def __init__(self, draft: Draft, samples: Samples):
        self.draft, self._samples = draft, samples
        self.pages_of, self._record_of = cache(self._pages_of), cache(self._record)
        self._crawled = cache(self._crawl)  # for the preview and the table

    def instances(self, page: int, root: str) -> InstanceBase:
        capture = self._samples.captures[page]
        return InstanceBase(*self.draft.on_page(root).planned(), capture.body, capture.url, capture.content_type)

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

    def _tally(
        self, counts: dict[str, Any], shape: Shape, owner: str, record: dict[str, Any], page: int, seen: Counter[str]
    ) -> None:
        number = seen[owner]
        seen[owner] += 1
        for key in (pattern_key for pattern_key in shape.keys[owner] if pattern_key.holds == "instances"):
            values = value if isinstance(value := record.get(key.name), list) else [value]
            count = counts.setdefault(key.pattern, {"filled": 0, "parents": 0, "empty": []})
            count["parents"] += 1
            if any(map(_is_filled, values)):
                count["filled"] += 1
            elif len(count["empty"]) < _MOST_GAPS:
                count["empty"].append((page, number))
            for each in values if shape.keys[key.pattern] else ():
                if isinstance(each, dict):
                    self._tally(counts, shape, key.pattern, each, page, seen)

    def _record(self, page: int, root: str) -> dict[str, Any]:
        capture, engine = self._samples.captures[page], self.draft.on_page(root).planned().engine
        try:
            return engine.record(capture.body, capture.url, capture.content_type)
        except PageError:
            return {}

    def fill(self) -> dict[str, dict[str, Any]]:
        """For each written pattern, how many of its owners have a value, and where those are that have none."""
        counts: dict[str, dict[str, Any]] = {}
        for root in (roots := dict.fromkeys(map(self.draft.root_of, self.draft.parents))):
            for page in self.pages_of(root):
                self._tally(
                    counts, self.draft.on_page(root).shape, DOCUMENT, self._record_of(page, root), page, Counter()
                )
        return {name: count for name, count in counts.items() if name not in roots}

    def _crawl(self, wrapper: Wrapper, page: int) -> list[dict[str, Any]]:
        crawler = Crawler(wrapper.compiled, self._samples.library, None, lambda *_: None)
        return [
            found.record
            for _, found in islice(crawler.walk(self._samples.places[page]), _MOST_PREVIEWED_PAGES)
            if found
        ]

    def records(self, start: int) -> list[PageRecord]:
        """Of all pages, or of a crawl from that one."""
        captures, wrapper = self._samples.captures, self.draft.wrapper
        if wrapper and wrapper.compiled.follows_links:
            return [(start, captures[start], record) for record in self._crawled(wrapper, start)]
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
            rows = self._crawled(wrapper, page)
        else:
            rows = [wrapper.extract(capture.body, capture.url, capture.content_type)]
        xml = Format("xml").encoder(wrapper.compiled.shape.schema()).rows
        for row in rows:
            xml.add_record(None, row)
        return {
            "json": "\n".join(json.dumps(row, ensure_ascii=False, indent=2, default=str) for row in rows),
            "xml": xml.take().decode(),
        }
