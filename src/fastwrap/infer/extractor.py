"""Adapts an `Inferrer` to bulk runs, which know it only as an `Extractor` (extractors/protocol.py).

`PageExtractor` makes the record of each page. `SiteExtractor` first has the workers study some pages of each site
(sites.py), and then hands what they learned to a `PageExtractor`.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.schema import Member, Schema
from fastwrap.engine.page import Page, parsed
from fastwrap.engine.wrapper import Wrapper, load
from fastwrap.extractors.protocol import Extractor, Preparation, Source
from fastwrap.infer.sites import Site, file_name_of, site_of
from fastwrap.infer.survey import SAMPLE_PAGES, site_samples
from fastwrap.infer.taught_sites import SiteSample, site_key, taught_wrapper
from fastwrap.model.description import Entity, Model, attributes_of, entities_of
from fastwrap.model.extractor import ModelExtractor
from fastwrap.model.records import Record, schema_of
from fastwrap.model.trained import digest_of

_EVERY_SITE = ""  # in place of a file name, for the one wrapper that is used on all sites


class _Inferrer(Protocol):
    """What this file needs of `Inferrer`, which it cannot import, since api.py imports this file."""

    model: Model
    limits: Limits
    mentions: bool
    joint: bool
    wrappers: str | os.PathLike[str] | None
    lessons: dict[str, list[SiteSample]]

    def extract(self, page: Capture, *, site: Site | None = None) -> Record: ...
    def study(self, pages: Iterable[Page], saved: Wrapper | None, *, with_wrapper: bool, are_all: bool) -> Site: ...


def _saved_wrappers(inferrer: _Inferrer) -> dict[str, Wrapper]:
    """Load the wrappers that the user gave, and return them by their file names."""
    if inferrer.wrappers is None:
        return {}
    path = Path(inferrer.wrappers)
    files = {file.name: file for file in sorted(path.glob("*.elog"))} if path.is_dir() else {_EVERY_SITE: path}
    wrappers = {name: load(file, limits=inferrer.limits) for name, file in files.items()}
    entity_names = {attribute.owner for attribute in attributes_of(inferrer.model)}
    for name, wrapper in wrappers.items():
        if not any(key.name in entity_names for key in wrapper.compiled.shape.keys["document"]):
            raise FastwrapError(
                f"{os.fspath(files[name])} has no key {' or '.join(sorted(entity_names))}; it is for another model"
            )
    return wrappers


class PageExtractor(ModelExtractor):
    def __init__(self, inferrer: _Inferrer, rows: str | None, sites: Mapping[str, Site]):
        self._inferrer, self._rows, self.sites = inferrer, rows, sites
        self._schema = schema_of(inferrer.model, rows, self._extras)

    def _extras(self, entity: Entity) -> dict[str, tuple[Member, ...]]:
        """Return the members that `infer` adds to the schema of an entity, by the name of their object."""
        if not self._inferrer.mentions:
            return {entity.name: (Member("_score", "number"),)}
        return {
            entity.name: (Member("_score", "number"), Member("_mentions", "object", object=f"_{entity.name}")),
            f"_{entity.name}": tuple(Member(attribute.name, "span", True) for attribute in entity.attributes),
        }

    def schema(self) -> Schema:
        return self._schema

    @property
    def model(self) -> Model:
        return self._inferrer.model

    def identity(self) -> dict[str, object]:
        return {
            "the model, or a sample": digest_of(self.model),
            "--rows": self._rows,
            "--mentions": self._inferrer.mentions,
            "--no-joint": not self._inferrer.joint,
            "--limit": list(self._inferrer.limits),
        }

    def site(self, page: Capture) -> Site | None:
        return self.sites.get(site_of(page) or "") if self.sites else None

    def record(self, page: Capture) -> Record:
        return self._inferrer.extract(page, site=self.site(page))


class _StudyJob:
    """The function that a worker calls to study one site."""

    def __init__(self, inferrer: _Inferrer, *, keeps_wrappers: bool):
        self._inferrer, self._keeps_wrappers = inferrer, keeps_wrappers
        self.saved = _saved_wrappers(inferrer)

    def __call__(self, site: str, pages: Sequence[Capture]) -> tuple[str, Site]:
        """Return the site's name and what was learned. A page that is refused is left out, and the run reports it."""
        readable = []
        for page in pages:
            with suppress(PageError):
                readable.append(parsed(page, self._inferrer.limits))
        saved = self.saved.get(file_name_of(site)) or self.saved.get(_EVERY_SITE)
        with suppress(PageError):
            if not saved and (samples := self._inferrer.lessons.get(site_key(site))):
                saved = taught_wrapper(samples, readable, self._inferrer.limits)
            are_all = len(pages) < SAMPLE_PAGES
            return site, self._inferrer.study(readable, saved, with_wrapper=self._keeps_wrappers, are_all=are_all)
        return site, Site()


class SiteExtractor(PageExtractor):
    """Studies the first pages of each site before the run.

    If `on_studied` is given, a wrapper to save is learned for each site, and `on_studied` is called with the sites.
    A site whose study crashes is parsed page by page, and the run then finds the page that is to blame.
    """

    def __init__(
        self, inferrer: _Inferrer, rows: str | None, on_studied: Callable[[Mapping[str, Site]], object] | None = None
    ):
        super().__init__(inferrer, rows, {})
        self._study_job = _StudyJob(inferrer, keeps_wrappers=on_studied is not None)
        self._on_studied = on_studied
        has_lists = any(entity.per_page > 1 and not entity.subject for entity in entities_of(inferrer.model))
        is_one_page_useful = has_lists or self._study_job.saved or inferrer.lessons or on_studied
        self._least_pages = 1 if is_one_page_useful else 2  # that a site must have to be studied

    def identity(self) -> dict[str, object]:
        texts = repr([(name, wrapper.text) for name, wrapper in self._study_job.saved.items()])
        return super().identity() | {"a saved wrapper": hashlib.sha256(texts.encode()).hexdigest()}

    @contextmanager
    def prepared(self, run: Preparation) -> Iterator[tuple[Extractor, Iterable[Source]]]:
        sites = {}
        for name, site in run.map(self._study_job, site_samples(run.peek(), self._least_pages)):
            sites[name] = site
            run.show(f"{len(sites):,} site{'' if len(sites) == 1 else 's'} studied")
        if self._on_studied:
            self._on_studied(sites)
        yield PageExtractor(self._inferrer, self._rows, sites), run.sources()
