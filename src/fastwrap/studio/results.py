"""What the draft gives on the sample pages, from the real engine."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

from fastwrap._core import Instance, join_url
from fastwrap.base.errors import PageError
from fastwrap.crawl.crawler import Crawler
from fastwrap.elog.page_programs import BASE, link_key
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.instances import InstanceBase
from fastwrap.sinks.formats import Format
from fastwrap.studio.drafts import Draft
from fastwrap.studio.samples import Samples

_MOST_PREVIEWED_PAGES = 20


class Results:
    def __init__(self, draft: Draft, samples: Samples):
        self.draft, self._samples = draft, samples
        self.pages_of = cache(self._pages_of)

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
            base = self._samples.base(page, [each.text for each in found.get(BASE, ())])
            addresses = filter(None, (join_url(base, link.text) for link in found.get(link_key(root), ())))
            numbers += map(self._samples.number_at, addresses)
        return [number for number in dict.fromkeys(numbers) if number is not None]

    def fill(self) -> dict[str, dict[str, Any]]:
        """For each pattern, the share of its parents that have it, and the pages on which one does not."""
        counts: dict[str, dict[str, Any]] = {}
        for root in dict.fromkeys(map(self.draft.root_of, self.draft.parents)):
            own = [name for name in self.draft.parents if self.draft.root_of(name) == root != name]
            for page, found in self._on_pages(root):
                for name in own:
                    parents = found.get(self.draft.parents[name], [])
                    filled = len({id(each.parent) for each in found.get(name, ())} & {*map(id, parents)})
                    count = counts.setdefault(name, {"filled": 0, "parents": 0, "empty": []})
                    count["filled"] += filled
                    count["parents"] += len(parents)
                    count["empty"] += [page] * (filled < len(parents) or not found)
        return counts

    def preview(self, page: int) -> dict[str, Any]:
        """The rows of a run that starts at this page."""
        if not (wrapper := self.draft.wrapper):
            return {"rows": [], "json": "", "xml": ""}
        capture = self._samples.captures[page]
        if wrapper.compiled.follows_links:
            crawled = Crawler(wrapper.compiled, self._samples.library, None, lambda *_: None).walk(
                self._samples.places[page]
            )
            rows = [found.record for _, found in islice(crawled, _MOST_PREVIEWED_PAGES) if found]
        else:
            rows = [wrapper.extract(capture.body, capture.url, capture.content_type)]
        xml = Format("xml").encoder(wrapper.compiled.shape.schema()).rows
        for row in rows:
            xml.add_record(None, row)
        return {
            "rows": json.loads(json.dumps(rows, default=str), parse_int=str, parse_float=str),
            "json": "\n".join(json.dumps(row, ensure_ascii=False, indent=2, default=str) for row in rows),
            "xml": xml.take().decode(),
        }
