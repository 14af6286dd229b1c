"""Defines `fastwrap.Inferrer`, the public face of this package.

A domain model describes records, such as products, on any site. Most models are read by `Parse` (pages.py). A model
that names a schema.org type has a subject, the one thing that a page is about, and is read by `SubjectParse`.
"""

import os
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from fastwrap._core import RowBuffers
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Fault, Html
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
from fastwrap.infer.samples import Sample, Samples, read_samples
from fastwrap.infer.sites import Site, SiteLearner, site_evidence_on
from fastwrap.infer.subject_sites import subject_instances
from fastwrap.infer.subjects import SubjectParse, SubjectReader
from fastwrap.infer.taught_sites import SiteSample, site_samples_of
from fastwrap.model.description import Model, attributes_of, entities_of
from fastwrap.model.evidence import needs_locale
from fastwrap.model.extractor import also_reading
from fastwrap.model.reading import model_of
from fastwrap.model.records import Record
from fastwrap.model.tokens import plain_page
from fastwrap.model.trained import trained_text
from fastwrap.sinks.files import save_text
from fastwrap.sources.kinds import media_type
from fastwrap.sources.listing import Inputs
from fastwrap.sources.selection import Selection

if TYPE_CHECKING:
    import pyarrow as pa

AnyPage = Html | Page | Capture

_FEW_SITES = 5  # a model that is learned from fewer gets a warning


class Inferrer:
    """Extracts the instances of a domain model from pages of any site, with no wrapper.

    An inferrer can be pickled and shared by threads. `fastwrap.run` and `fastwrap.stream` accept it in place of a
    wrapper.

    Args:
        model: A `Model`, the path of a TOML file or of a trained model, or one of the built-in names "product",
            "article" and "recipe".
        samples: Known values to train the model on: the path of a CSV, TSV or JSON Lines file, or an iterable of dicts.
        learn_from: Pages to train a model with a schema.org type on, given as the inputs of `fastwrap.run` are. Their
            own schema.org items say which values are right, so they need no samples.
        mentions: Whether to add `_mentions` to each instance, with the start and end of every mention of its values.
        joint: Whether `fastwrap.run` and `fastwrap.stream` study the first pages of each site before they extract.
        wrappers: A saved wrapper, or a folder with one for each site. `fastwrap.run` and `fastwrap.stream` use its
            matches as evidence, and learn no new wrapper for that site.
        limits: The limits that apply to each page.

    Attributes:
        model: The model, including the built-in evidence and whatever the samples taught it.
        notes: Warnings about the samples, such as a value that is not on its page.

    Raises:
        ModelError: The model cannot be read.
        FastwrapError: A sample is invalid, a trained model with no schema.org type is given further samples, a model
            with a schema.org type is given `mentions`, or `learn_from` has no page to learn from.

    Examples:
        >>> lamps = fastwrap.Inferrer("examples/sites/lamp-full.toml")
        >>> [lamp] = lamps.extract("<h1>Arc lamp</h1><p>$249.00")["lamp"]
        >>> lamp["name"], lamp["price"]
        ('Arc lamp', 249.0)
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str],
        samples: Samples | None = None,
        *,
        learn_from: Inputs | None = None,
        mentions: bool = False,
        joint: bool = True,
        wrappers: str | os.PathLike[str] | None = None,
        limits: Limits = DEFAULT_LIMITS,
    ):
        self.mentions, self.wrappers, self.limits = mentions, wrappers, limits.checked()
        model = model_of(model)
        self.model = with_built_in(model)
        subject = model.roots[0].subject
        if subject and mentions:
            raise FastwrapError("a model with a schema type reads more than the text, so it has no mentions")
        if not subject and learn_from is not None:
            raise FastwrapError('only a model with a type, such as schema = "Product", can learn without samples')
        if not (subject or model.locale) and any(attribute.type != "text" for attribute in attributes_of(model)):
            raise FastwrapError(needs_locale("for infer, a model with numbers"))
        self.joint = joint and (not subject or subject.is_joint)
        self.notes: list[str] = []  # about samples that could be used only in part
        self.lessons: dict[str, list[SiteSample]] = {}  # by site: the samples from which its wrapper is learned
        self._compile()
        if samples is not None or learn_from is not None:
            if has_built_in(model) and not subject:  # only training stores the built-in evidence in a model
                raise FastwrapError("this model is trained already; train its TOML file on all the samples")
            self._train([] if samples is None else read_samples(samples, model, limits), learn_from)
            self._compile()

    def _compile(self) -> None:
        self._reader = ModelReader(self.model, self.limits)
        self._subject = SubjectReader(self.model, self._reader, self.limits) if self.model.roots[0].subject else None

    def _train(self, samples: list[Sample], learn_from: Inputs | None) -> None:
        from fastwrap.bulk.api import read
        from fastwrap.infer.self_labelling import self_labelled
        from fastwrap.infer.subject_training import train_subject
        from fastwrap.infer.training import train

        faults: list[Fault] = []
        warnings: list[str] = []
        if self._subject and learn_from is not None:
            pages = read(learn_from, limits=self.limits, on_fault=faults.append)
            found = [*self_labelled(pages, self._subject, self.limits)]
            if not any(sample.has_values for sample in found):
                why = f"no page has an item of the type {self._subject.subject.item_type} and shows its values"
                raise FastwrapError(f"there is nothing to learn from: {faults[0] if faults and not found else why}")
            samples = samples + found
            warnings = [
                f"no page both states and shows its {attribute.name}, so nothing is learned about it;"
                " check its path and its type"
                for attribute in attributes_of(self.model)
                if attribute.type != "url" and not any(sample.values.get(attribute.field) for sample in found)
            ]
            if (site_count := len({sample.unit for sample in found if sample.has_values})) < _FEW_SITES:
                warnings.append(f"too few sites label their pages ({site_count}), so others may be read badly")
        if self._subject:
            self.model, self.notes = train_subject(self.model, samples, self.limits)
        else:
            self.lessons = site_samples_of(samples, self.model)
            self.model, self.notes = train(self.model, samples, self.limits)
        self.notes += [*warnings, *map(str, faults)]
        if not samples:
            self.notes.append("there are no samples in what was given, so nothing is learned")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the model to a JSON file, together with everything that the samples taught it.

        The file can be given in place of a model. It includes the model's word lists, but no site's wrapper.

        Args:
            path: The file to write.
            overwrite: Whether to replace an existing file.

        Raises:
            FastwrapError: The file cannot be written, or it exists and `overwrite` is false.
        """
        save_text(path, trained_text(self.model), overwrite=overwrite)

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
        return Parse(self.model, self._reader, document, site_evidence, keeps_unlikely=is_explained or self.mentions)

    def _subject_parse(self, reader: SubjectReader, page: Page, site: Site | None) -> SubjectParse:
        if not site or not site.evidence_wrapper:
            return SubjectParse(reader, page, SiteEvidence(site.template) if site else SiteEvidence())
        document = Document(page)
        return SubjectParse(reader, page, site_evidence_on(site, document), document)

    def extract(
        self, page: AnyPage, url: str | None = None, content_type: str | None = None, *, site: Site | None = None
    ) -> Record:
        """Extract the model's instances from one page.

        Args:
            page: The page, as a string, bytes, a `Page` or a `Capture`.
            url: The URL of a page that is given as a string or bytes.
            content_type: The `Content-Type` of a page that is given as a string or bytes. Pass "text/plain" for plain
                text.
            site: The result of `study` for the page's site, to use as further evidence.

        Returns:
            A dict with a list of instances for each outermost entity. An instance is a dict with its attributes, its
            nested entities and a `_score`.

        Raises:
            PageError: The page is binary or exceeds a limit.
        """
        if self._subject:
            return self._subject_parse(self._subject, self._page(page, url, content_type), site).record()
        document = self._document(page, url, content_type)
        return self._parse(document, site_evidence_on(site or Site(), document)).record(with_mentions=self.mentions)

    def extract_arrow(
        self,
        pages: Iterable[Any],
        urls: Iterable[Any] | None = None,
        *,
        rows: str | None = None,
        site: Site | None = None,
        content_type: str | None = None,
    ) -> "pa.Table":
        """Extract the model's instances from many pages into an Arrow table.

        Args:
            pages: A list or a column of pages.
            urls: The URL of each page, in the same order.
            rows: The name of the entity whose instances are the rows. By default there is a row for each page.
            site: The result of `study`, to use as further evidence on all the pages.
            content_type: The `Content-Type` of all the pages.

        Returns:
            A table whose `_page` column is the index of each row's page. A page that is refused gives a row of nulls
            with the reason in `_error`.

        Raises:
            FastwrapError: `rows` is not an entity of the model.
            ValueError: `pages` and `urls` differ in length.

        Examples:
            >>> lamps = fastwrap.Inferrer("examples/sites/lamp-full.toml")
            >>> lamps.extract_arrow(["<h1>Arc lamp</h1><p>$249.00"], rows="lamp")["price"].to_pylist()
            [249.0]
        """
        from fastwrap.engine.arrow_tables import TableBuilder

        def add_rows(page: Any, url: str | None, own_type: str | None, number: int, buffers: RowBuffers) -> int:
            return buffers.add_numbered(self.extract(page, url, own_type, site=site), number)

        builder = TableBuilder(PageExtractor(self, rows, {}).schema(), add_rows, content_type)
        return builder.add_all(pages, urls).table()

    def arrow_schema(self, rows: str | None = None) -> "pa.Schema":
        """Return the schema of the tables that `extract_arrow` returns.

        Args:
            rows: The name of the entity whose instances are the rows. By default there is a row for each page.

        Raises:
            FastwrapError: `rows` is not an entity of the model.
        """
        from fastwrap.engine.arrow_tables import arrow_schema

        return arrow_schema(PageExtractor(self, rows, {}).schema())

    def explain(
        self, page: AnyPage, url: str | None = None, content_type: str | None = None, *, site: Site | None = None
    ) -> list[Explained]:
        """Return the evidence for each value on a page, and for the best candidates that were not taken.

        The arguments are the same as for `extract`.

        Returns:
            A named tuple for each value or candidate, with the fields `entity`, `instance`, `attribute`, `text`,
            `span`, `probability` and `reasons`. `instance` counts from 1, and is None for a candidate that was not
            taken. Each reason has the fields `evidence`, `origin`, `matched`, `precision`, `weight` and `effect`, which
            is the amount that it adds to the log odds.

        Raises:
            PageError: The page is binary or exceeds a limit.

        Examples:
            >>> [name] = fastwrap.Inferrer("examples/sites/lamp.toml").explain("<h1>Arc</h1>")
            >>> name.text, name.reasons[0].evidence
            ('Arc', 'in h1')
        """
        if self._subject:
            subject_parse = self._subject_parse(self._subject, self._page(page, url, content_type), site)
            return [*explain_subject(subject_parse, self._subject)]
        document = self._document(page, url, content_type)
        parse = self._parse(document, site_evidence_on(site or Site(), document), is_explained=True)
        return [*explain(parse, entities_of(self.model), self._reader)]

    def study(
        self,
        pages: Iterable[AnyPage],
        saved: Wrapper | None = None,
        *,
        with_wrapper: bool = True,
        are_all: bool = False,
    ) -> Site:
        """Parse several pages of one site together, to learn the site's template and a wrapper for it.

        Args:
            pages: The pages to study.
            saved: An existing wrapper to use as evidence, in place of a learned one.
            with_wrapper: Whether to fill in `Site.wrapper`. The study is faster without it.
            are_all: Whether the result will be used only on these pages, which also makes the study faster.

        Returns:
            A `Site`. Pass it to `extract` to improve the results on the site's pages.

        Raises:
            TypeError: `pages` is a single page.
            PageError: A page is binary or exceeds a limit.

        Examples:
            >>> from pathlib import Path
            >>> pages = [path.read_bytes() for path in sorted(Path("examples/sites/lumen").iterdir())]
            >>> site = fastwrap.Inferrer("examples/sites/lamp-full.toml").study(pages)
            >>> site.reproduced, site.values
            (12, 12)
        """
        if isinstance(pages, Html | Page | Capture):
            raise TypeError("expected a list of pages, not one page")
        parse = partial(subject_instances, self._subject) if self._subject else self._parse
        learner = SiteLearner(self.model, self.limits, parse)
        documents = [self._document(page) for page in pages]
        site = learner.study(documents, saved, are_all=are_all)
        return learner.with_wrapper(site, documents) if with_wrapper else site

    def __fastwrap_extractor__(self, rows: str | None, selection: Selection) -> tuple[PageExtractor, Selection]:
        """Return the extractor for fastwrap's own bulk runs, and `selection` widened to plain text."""
        extractor = SiteExtractor(self, rows) if self.joint or self.wrappers else PageExtractor(self, rows, {})
        return extractor, also_reading(PLAIN_TEXT, selection)
