"""`infer` in a bulk run."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture
from fastwrap.base.schema import Member, Schema
from fastwrap.engine.page import parsed
from fastwrap.engine.wrapper import Wrapper, load
from fastwrap.infer.api import Inferrer
from fastwrap.infer.sites import Site, file_name_of, site_of
from fastwrap.infer.survey import SAMPLE_PAGES
from fastwrap.infer.taught_sites import site_key, taught_wrapper
from fastwrap.model.batch import ModelBatch
from fastwrap.model.description import Entity
from fastwrap.model.records import Record, Records
from fastwrap.sinks.encoders import RowBatch

_EVERY_SITE = ""


def _saved_wrappers(inferrer: Inferrer) -> dict[str, Wrapper]:
    if inferrer.wrappers is None:
        return {}
    path = Path(inferrer.wrappers)
    files = {each.name: each for each in sorted(path.glob("*.elog"))} if path.is_dir() else {_EVERY_SITE: path}
    wrappers = {name: load(file, limits=inferrer.limits) for name, file in files.items()}
    names = {each.owner for each in inferrer.model.attributes()}
    for name, wrapper in wrappers.items():
        if not any(key.name in names for key in wrapper.compiled.shape.keys["document"]):
            raise FastwrapError(
                f"{os.fspath(files[name])} has no key {' or '.join(sorted(names))}; it is for another model"
            )
    return wrappers


class PageExtractor:
    def __init__(self, inferrer: Inferrer, rows: str | None, sites: Mapping[str, Site]):
        self._inferrer, self._rows, self.sites = inferrer, rows, sites
        self._records = Records(inferrer.model, rows, self._extras)

    def _extras(self, entity: Entity) -> dict[str, tuple[Member, ...]]:
        if not self._inferrer.mentions:
            return {entity.name: (Member("_score", "number"),)}
        return {
            entity.name: (Member("_score", "number"), Member("_mentions", "object", object=f"_{entity.name}")),
            f"_{entity.name}": tuple(Member(each.name, "span", True) for each in entity.attributes),
        }

    def schema(self) -> Schema:
        return self._records.schema

    def identity(self) -> dict[str, object]:
        return {
            "the model, or a sample": hashlib.sha256(repr(self._inferrer.model).encode()).hexdigest(),
            "--rows": self._rows,
            "--mentions": self._inferrer.mentions,
            "--no-joint": not self._inferrer.joint,
            "--limit": list(self._inferrer.limits),
        }

    def site(self, page: Capture) -> Site | None:
        return self.sites.get(site_of(page) or "") if self.sites else None

    def _record(self, page: Capture) -> Record:
        return self._inferrer.extract(page, site=self.site(page))

    def batch(self, *, for_arrow: bool = False) -> RowBatch:  # noqa: ARG002
        return ModelBatch(self._records, self._record)


class SiteExtractor(PageExtractor):
    def __init__(self, inferrer: Inferrer, rows: str | None, *, keeps_wrappers: bool = False):
        super().__init__(inferrer, rows, {})
        self._saved, self._keeps_wrappers = _saved_wrappers(inferrer), keeps_wrappers
        has_lists = any(entity.per_page > 1 for entity in inferrer.model.entities())
        self.least_pages = 1 if has_lists or self._saved or inferrer.lessons or keeps_wrappers else 2

    def identity(self) -> dict[str, object]:
        texts = repr([(name, wrapper.text) for name, wrapper in self._saved.items()])
        return super().identity() | {"a saved wrapper": hashlib.sha256(texts.encode()).hexdigest()}

    def site_of(self, page: Capture) -> str | None:
        return site_of(page)

    def study(self, site: str, pages: Sequence[Capture]) -> Site:
        """A page that is refused is left out here, and reported by the run."""
        readable = []
        for page in pages:
            with suppress(PageError):
                readable.append(parsed(page, self._inferrer.limits))
        saved = self._saved.get(file_name_of(site)) or self._saved.get(_EVERY_SITE)
        with suppress(PageError):
            if not saved and (lessons := self._inferrer.lessons.get(site_key(site))):
                saved = taught_wrapper(lessons, readable, self._inferrer.limits)
            return self._inferrer.study(
                readable, saved, with_wrapper=self._keeps_wrappers, are_all=len(pages) < SAMPLE_PAGES
            )
        return Site()

    def knowing(self, sites: Mapping[str, Site]) -> PageExtractor:
        return PageExtractor(self._inferrer, self._rows, sites)


def extractor_for(inferrer: Inferrer, rows: str | None) -> PageExtractor:
    return SiteExtractor(inferrer, rows) if inferrer.joint or inferrer.wrappers else PageExtractor(inferrer, rows, {})
