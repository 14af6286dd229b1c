"""Defines `fastwrap.Inferrer`, the public face of this package.

A domain model describes records, such as products, on any site. Most models are read by `Parse` (pages.py). A model
that names a schema.org type has a subject, the one thing that a page is about, and is read by `SubjectParse`.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastwrap._core import RowBuffers
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.media import PLAIN_TEXT, bare_type
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Wrapper
from fastwrap.infer.built_in import has_built_in, with_built_in
from fastwrap.infer.candidates import ModelReader, SiteEvidence
from fastwrap.infer.document import Document, document_of
from fastwrap.infer.explanation import Explained, explain, explain_subject
from fastwrap.infer.extractor import PageExtractor, SiteExtractor
from fastwrap.infer.pages import Parse
from fastwrap.infer.samples import Samples, read_samples
from fastwrap.infer.sites import Site, SiteLearner
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.infer.taught_sites import SiteSample, site_samples_of
from fastwrap.model.description import Model
from fastwrap.model.extractor import also_reading
from fastwrap.model.reading import model_of
from fastwrap.model.records import Record
from fastwrap.model.tokens import plain_page
from fastwrap.model.trained import trained_text
from fastwrap.sinks.files import whole_file
from fastwrap.sources.kinds import media_type
from fastwrap.sources.selection import Selection

if TYPE_CHECKING:
    import pyarrow as pa

AnyPage = Html | Page | Capture

NOT_FOR_A_SUBJECT = "a model with a schema type reads more than the text, so it has no mentions and no site's wrapper"


class Inferrer:
    """Finds a domain model's instances on pages of any site. It can be pickled, and shared by threads.

    `mentions` adds `_mentions` to each instance. `joint` and `wrappers` are for `fastwrap.run` and `fastwrap.stream`:
    whether to study each site first, and a saved wrapper, or a folder with one for each site, to use for that.
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str],
        samples: Samples | None = None,
        *,
        mentions: bool = False,
        joint: bool = True,
        wrappers: str | os.PathLike[str] | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ):
        self.mentions, self.wrappers, self.limits = mentions, wrappers, limits.checked()
        model = model_of(model)
        self.model = with_built_in(model)
        has_subject = bool(model.roots[0].subject)
        if has_subject and (mentions or wrappers):
            raise FastwrapError(NOT_FOR_A_SUBJECT)
        self.joint = joint and not has_subject
        self.notes: list[str] = []  # about samples that could be used only in part
        self.lessons: dict[str, list[SiteSample]] = {}  # by site: the samples from which its wrapper is learned
        if samples is not None:
            from fastwrap.infer.subject_training import train_subject
            from fastwrap.infer.training import train

            if has_built_in(model) and not has_subject:
                raise FastwrapError("this model is trained already; train its TOML file on all the samples")
            loaded = read_samples(samples, model, limits)
            if has_subject:
                self.model, self.notes = train_subject(self.model, loaded, limits)
            else:
                self.lessons = site_samples_of(loaded, model)
                self.model, self.notes = train(self.model, loaded, limits)
            if not loaded:
                self.notes.append("there are no samples in what was given, so nothing is learned")
        self._reader = ModelReader(self.model, self.limits)
        self._subject = SubjectReader(self.model, self._reader, self.limits) if has_subject else None

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = True) -> None:
        """Write the model with all that samples taught it. The file can be given in place of a model."""
        with whole_file(Path(path), overwrite=overwrite) as file:
            file.write(trained_text(self.model).encode())

    def _page(self, page: AnyPage, url: str | None, content_type: str | None) -> Page:
        """Return the parsed page. HTML is not yet cut into tokens, which a subject may not need."""
        if isinstance(page, Page):
            return page
        kind = media_type(page) if isinstance(page, Capture) else bare_type(content_type)
        if kind == PLAIN_TEXT:
            return self._document(page, url, content_type).page
        return Page(page, url, content_type, limits=self.limits)

    def _document(self, page: AnyPage, url: str | None = None, content_type: str | None = None) -> Document:
        if isinstance(page, Capture):
            return document_of(page, self.limits)
        if isinstance(page, Page):
            return Document(page)
        if bare_type(content_type) != PLAIN_TEXT:
            return Document(Page(page, url, content_type, limits=self.limits))
        if isinstance(page, str):
            return Document(plain_page(page, self.limits), is_plain=True)
        return document_of(Capture(bytes(page), "", content_type=content_type), self.limits)

    def _parse(self, document: Document, site_evidence: SiteEvidence, *, is_explained: bool = False) -> Parse:
        return Parse(self.model, self._reader, document, site_evidence, keeps_hopeless=is_explained or self.mentions)

    def extract(
        self, page: AnyPage, url: str | None = None, content_type: str | None = None, *, site: Site | None = None
    ) -> Record:
        """Return the page's instances. The page is HTML unless `content_type` is text/plain."""
        if self._subject:
            return SubjectParse(self._subject, self._page(page, url, content_type)).record()
        document = self._document(page, url, content_type)
        return self._parse(document, (site or Site()).evidence_on(document)).record(with_mentions=self.mentions)

    def extract_arrow(
        self,
        pages: Iterable[Any],
        urls: Iterable[Any] | None = None,
        *,
        rows: str | None = None,
        site: Site | None = None,
        content_type: str | None = None,
    ) -> "pa.Table":
        """Return what `extract` gives for a list or a column of pages, as a table like a wrapper's `extract_arrow`."""
        from fastwrap.engine.arrow_tables import extract_table

        def add_rows(page: Any, url: str | None, own_type: str | None, number: int, buffers: RowBuffers) -> int:
            return buffers.add_numbered(self.extract(page, url, own_type, site=site), number)

        return extract_table(PageExtractor(self, rows, {}).schema(), add_rows, pages, urls, content_type)

    def arrow_schema(self, rows: str | None = None) -> "pa.Schema":
        """Return the schema of the tables that `extract_arrow` gives."""
        from fastwrap.engine.arrow_tables import arrow_schema

        return arrow_schema(PageExtractor(self, rows, {}).schema())

    def explain(
        self, page: AnyPage, url: str | None = None, content_type: str | None = None, *, site: Site | None = None
    ) -> list[Explained]:
        """Return the evidence for each value, and for the best candidates that were not taken."""
        if self._subject:
            return [*explain_subject(SubjectParse(self._subject, self._page(page, url, content_type)), self._subject)]
        document = self._document(page, url, content_type)
        parse = self._parse(document, (site or Site()).evidence_on(document), is_explained=True)
        return [*explain(parse, self.model.entities(), self._reader)]

    def study(
        self,
        pages: Iterable[AnyPage],
        saved: Wrapper | None = None,
        *,
        with_wrapper: bool = True,
        are_all: bool = False,
    ) -> Site:
        """Parse some pages of one site together. The result improves `extract`, and has a wrapper for the site.

        A `saved` wrapper is used as evidence in place of a learned one. The study is quicker with `with_wrapper=False`,
        and with `are_all=True`, which says that the result will be used only on these pages.
        """
        if isinstance(pages, Html | Page | Capture):
            raise TypeError("expected a list of pages, not one page")
        if self._subject:
            raise FastwrapError(NOT_FOR_A_SUBJECT)
        learner = SiteLearner(self.model, self.limits, self._parse)
        documents = [self._document(page) for page in pages]
        site = learner.study(documents, saved, are_all=are_all)
        return learner.with_wrapper(site, documents) if with_wrapper else site

    def __fastwrap_extractor__(self, rows: str | None, selection: Selection) -> tuple[PageExtractor, Selection]:
        """Return the extractor for fastwrap's own bulk runs, and `selection` widened to plain text."""
        extractor = SiteExtractor(self, rows) if self.joint or self.wrappers else PageExtractor(self, rows, {})
        return extractor, also_reading(PLAIN_TEXT, selection)
