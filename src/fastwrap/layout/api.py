"""Defines `fastwrap.LayoutReader`, which finds a domain model's records in a document by how the document looks.

A mapping describes one document's layout: the style and the position of each attribute (see mappings.py). `Layout`
holds the mappings that were found, and `LayoutExtractor` lets a bulk run use the reader.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits, over_limit
from fastwrap.base.media import PDF, PLAIN_TEXT, opens_as_pdf
from fastwrap.base.schema import Member, Schema
from fastwrap.layout.analysis import Analysis
from fastwrap.layout.boxes import RenderedPage
from fastwrap.layout.chunker import Chunker
from fastwrap.layout.contents import Document
from fastwrap.layout.mappings import Mapping, as_json, from_json, full_name
from fastwrap.layout.notation import locale_shown_by
from fastwrap.layout.placements import in_order
from fastwrap.layout.several_mappings import LEAST_SCORE
from fastwrap.model.description import Entity, Model, attributes_of
from fastwrap.model.extractor import ModelExtractor, also_reading
from fastwrap.model.reading import model_of
from fastwrap.model.records import Record, schema_of
from fastwrap.model.trained import digest_of
from fastwrap.sinks.files import save_text
from fastwrap.sources.kinds import media_type
from fastwrap.sources.selection import Selection

if TYPE_CHECKING:
    from PIL.Image import Image

AnyDocument = Html | Capture | os.PathLike[str]

_LARGEST_MAPPING = 1 << 20  # bytes of a file of saved mappings
_MOST_PICTURES = 50
_LAST_PAGE = 10**9  # where an open range such as 9- ends
_PAGE_RANGE = re.compile(r"\s*(?P<first>[0-9]{1,9})\s*(?:(?P<dash>[-–])\s*(?P<last>[0-9]{1,9})?\s*)?")


@dataclass(frozen=True)
class PageRanges:
    ranges: tuple[range, ...]

    def __contains__(self, number: object) -> bool:
        return any(number in pages for pages in self.ranges)


def _page_range(written: str) -> range:
    """Parse "3", "3-5" or "9-". Any other text gives an empty range."""
    found = _PAGE_RANGE.fullmatch(written)
    if not found:
        return range(0)
    last = found["last"] or (_LAST_PAGE if found["dash"] else found["first"])
    return range(int(found["first"]), int(last) + 1)


def _parse_pages(pages: str | int | Iterable[int]) -> PageRanges:
    if isinstance(pages, int):
        pages = [pages]
    written = pages if isinstance(pages, str) else ",".join(map(str, pages))
    ranges = tuple(_page_range(part) for part in written.split(","))
    if any(not numbers or numbers.start == 0 for numbers in ranges):
        raise FastwrapError(f"pages count from 1 and are written like 1,3-5,9-, not like {written}")
    return PageRanges(ranges)


def _saved_mappings(path: str | os.PathLike[str], model: Model) -> list[Mapping]:
    try:
        with open(path, "rb") as file:
            return from_json(text_of(file.read(_LARGEST_MAPPING)), model)
    except OSError as error:
        raise FastwrapError(f"{os.fspath(path)}: cannot read the mapping: {error.strerror}") from None
    except FastwrapError as error:
        raise FastwrapError(f"{os.fspath(path)}: {error}") from None


class Layout:
    """The result of `LayoutReader.analyse`, which holds the mappings and the records of one document.

    A mapping describes the style and position of each attribute. It has a `score`, a `coverage`, a `consistency` and a
    number of `records`, and `str(mapping)` describes it in words.

    Attributes:
        mappings: The mappings that produced the records. The list is empty if no mapping is good enough.
        candidates: The best mappings that were tried, whether or not they were used.

    Examples:
        >>> from pathlib import Path
        >>> layout = fastwrap.LayoutReader("examples/models/prices.toml").analyse(Path("examples/prices/nursery.pdf"))
        >>> layout.mappings[0].records, layout.record()["section"][0]["name"]
        (7, 'Fruit trees')
    """

    def __init__(self, analysis: Analysis, model: Model):
        self._analysis, self._model = analysis, model
        self.mappings, self.candidates = analysis.used, analysis.candidates

    def record(self) -> Record:
        """Return the document's records, in the same form as `LayoutReader.extract`.

        Raises:
            PageError: No mapping is good enough. The message gives the reason.
        """
        if self.mappings:
            return self._analysis.record()
        if unread := self._analysis.unread:
            advice = "check the locale and the types" if self._model.locale else "give the model a locale"
            raise PageError(f"no good mapping: {unread[0]}, and {len(unread):,} figures in all are not read; {advice}")
        if self._analysis.unsought and not self.candidates:
            raise PageError(f"no good mapping: {self._analysis.unsought}")
        contents = self._analysis.contents
        if missing := [
            attribute
            for attribute in attributes_of(self._model)
            if attribute.is_required and not contents.chunks(attribute).each
        ]:
            raise PageError(f"no good mapping: no text here looks like {' or '.join(map(full_name, missing))}")
        if self._analysis.is_saved:
            raise PageError(
                "no good mapping: the saved one does not fit this document; without --mapping, one is sought"
            )
        if not self.candidates:
            raise PageError("no good mapping: none that was tried gives a record")
        best = max(self.candidates, key=lambda mapping: mapping.score)
        if self._analysis.refusal:
            lack = self._analysis.refusal
        elif best.score < LEAST_SCORE:
            lack = f"scores {int(100 * best.score) / 100:.2f}, below {LEAST_SCORE}"
        else:
            lack = "gives only one record"
        raise PageError(f"no good mapping: the best {lack}; --explain shows it, and --mapping 1 takes it anyway")

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the mappings that were used to a JSON file.

        Give the file to `LayoutReader(mapping=...)` to read similar documents without a search.

        Args:
            path: The file to write.
            overwrite: Whether to replace an existing file.
        """
        save_text(path, as_json(self.mappings), overwrite=overwrite)

    def pictures(self) -> dict[int, "Image"]:
        """Draw each page with its records outlined.

        Returns:
            A Pillow image for each page, by page number.

        Raises:
            FastwrapError: The document was analysed without `with_pictures=True`.
        """
        from fastwrap.layout.picture import draw

        nodes = [node for root in self._analysis.roots.values() for node in in_order(root)]
        pages = self._analysis.document.pages
        if not all(page.image for page in pages):
            raise FastwrapError("pictures need analyse(document, with_pictures=True)")
        return {page.number: draw(page, index, nodes, self._model) for index, page in enumerate(pages)}


class LayoutReader:
    """Extracts the records of a domain model from PDFs and rendered HTML, by the style and position of their text.

    A reader can be pickled. `fastwrap.run` and `fastwrap.stream` accept it in place of a wrapper.

    Args:
        model: A `Model`, or the path of a model's file.
        pages: The pages to read of each PDF, counted from 1: a number, an iterable of numbers, or a string such as
            "1,3-5,9-". By default all pages are read.
        mapping: The number of the candidate mapping to use whatever its score, counted from 1, or the path of a file of
            saved mappings. By default the best mapping is used.
        scripts: Whether an HTML page may run its scripts.
        network: Whether an HTML page may load resources, such as styles, fonts and images, from the network.
        limits: The limits that apply to each document.

    Attributes:
        model: The domain model.

    Raises:
        ModelError: The model cannot be read.
        FastwrapError: The `layout` extra is not installed, or `pages` or `mapping` is invalid.

    Examples:
        >>> from pathlib import Path
        >>> prices = fastwrap.LayoutReader("examples/models/prices.toml")
        >>> prices.extract(Path("examples/prices/nursery.pdf"))["section"][1]["item"][0]
        {'name': 'Rosemary', 'price': 4.25, 'code': 'HB-20'}
    """

    def __init__(
        self,
        model: Model | str | os.PathLike[str],
        *,
        pages: str | int | Iterable[int] | None = None,
        mapping: int | str | os.PathLike[str] | None = None,
        scripts: bool = False,
        network: bool = False,
        limits: Limits = DEFAULT_LIMITS,
    ):
        if not (find_spec("pypdfium2") and find_spec("PIL")):
            raise FastwrapError("layout needs further packages: pip install 'fastwrap[layout]'")
        if isinstance(mapping, int) and mapping < 1:
            raise FastwrapError("mappings are numbered from 1")
        self.model = model_of(model)
        self.limits = limits.checked()
        self.permissions = (scripts, network)
        self.pages = None if pages is None else _parse_pages(pages)
        self.choice = mapping if mapping is None or isinstance(mapping, int) else _saved_mappings(mapping, self.model)
        self._chunkers = {self.model.locale: Chunker(self.model, self.limits)}  # by locale

    def _capture(self, document: AnyDocument) -> Capture:
        """Return the document as a Capture, whichever way it was given, and check its size."""
        if isinstance(document, os.PathLike):
            path = os.fspath(document)
            try:
                with open(path, "rb") as file:
                    document = Capture(file.read(self.limits.page_bytes + 1), path)
            except OSError as error:
                raise PageError(f"cannot read {path}: {error.strerror}") from None
        elif not isinstance(document, Html | Capture):
            raise TypeError(f"a document is a Path, bytes or str, not {type(document).__name__}")
        elif isinstance(document, str):
            if "<" not in document:
                raise PageError("a string is taken as HTML, and this has no tag; give a file as a pathlib.Path")
            document = Capture(document.encode(errors="replace"), "", content_type="text/html; charset=utf-8")
        elif not isinstance(document, Capture):
            document = Capture(bytes(document), "")
        if len(document.body) > self.limits.page_bytes:
            raise over_limit("page_bytes", self.limits.page_bytes)
        return document

    def _pages(self, document: Capture, with_images: bool) -> Iterator[RenderedPage]:
        kind = PDF if opens_as_pdf(document.body) else media_type(document)
        if kind == PDF:
            from fastwrap.layout.pdf import pdf_pages

            for count, page in enumerate(pdf_pages(document.body, self.pages, with_images=with_images)):
                if with_images and count == _MOST_PICTURES:
                    raise PageError(f"pictures are made of at most {_MOST_PICTURES} pages; choose some with --pages")
                yield page
        elif kind == PLAIN_TEXT:
            raise PageError("this is neither a PDF nor HTML")
        else:
            from fastwrap.layout.html import Permissions, html_page

            yield html_page(document, Permissions(*self.permissions), self.limits, with_image=with_images)

    def analyse(self, document: AnyDocument, *, with_pictures: bool = False, with_runners_up: bool = True) -> Layout:
        """Find the mappings of one document, so that they can be inspected, drawn or saved.

        Args:
            document: A `Path`, the bytes of a PDF or of HTML, HTML as a string, or a `Capture`. A string is never taken
                as a file name.
            with_pictures: Whether to render the pages as images, which `Layout.pictures` needs.
            with_runners_up: Whether to keep the next best mappings in `Layout.candidates`.

        Returns:
            A `Layout`, even if no mapping is good enough.

        Raises:
            PageError: The document cannot be read, exceeds a limit, or has no mapping with the requested number.
        """
        pages = Document(self._pages(self._capture(document), with_pictures), self._chunkers[self.model.locale])
        if not self.model.locale and (locale := locale_shown_by(pages.pages)):
            if locale not in self._chunkers:
                self._chunkers[locale] = Chunker(self.model._replace(locale=locale), self.limits)
            pages.chunker = self._chunkers[locale]
        return Layout(Analysis(pages, self.model, self.choice, explains=with_runners_up), self.model)

    def extract(self, document: AnyDocument) -> Record:
        """Extract the model's records from one document.

        Args:
            document: A `Path`, the bytes of a PDF or of HTML, HTML as a string, or a `Capture`. A string is never taken
                as a file name.

        Returns:
            A dict with a list of records for each outermost entity. Each of these records has a `_score`.

        Raises:
            PageError: The document cannot be read or exceeds a limit, or no mapping is good enough.
        """
        return self.analyse(document, with_runners_up=False).record()

    def __fastwrap_extractor__(self, rows: str | None, selection: Selection) -> tuple["LayoutExtractor", Selection]:
        """Return the extractor for fastwrap's own bulk runs, and the selection widened to PDFs."""
        return LayoutExtractor(self, rows), also_reading(PDF, selection)


class LayoutExtractor(ModelExtractor):
    """Adapts a LayoutReader to a bulk run."""

    def __init__(self, reader: LayoutReader, rows: str | None):
        self._reader, self._rows = reader, rows
        self._schema = schema_of(reader.model, rows, self._extras)
        self._known: dict[bytes, Record] = {}

    def remember(self, document: Capture, found: Layout) -> None:
        """Keep the records of a document that is already analysed, so that the run does not analyse it again."""
        if found.mappings:
            self._known[document.body] = found.record()

    def _extras(self, entity: Entity) -> dict[str, tuple[Member, ...]]:
        """Return the columns that are added to the model's: a top-level entity gets `_score`."""
        if entity not in self._reader.model.roots:
            return {}
        return {entity.name: (Member("_score", "number", is_inherited=True),)}

    def schema(self) -> Schema:
        return self._schema

    @property
    def model(self) -> Model:
        return self._reader.model

    def identity(self) -> dict[str, object]:
        reader = self._reader
        return {
            "the model": digest_of(reader.model),
            "--rows": self._rows,
            "--pages": repr(reader.pages),
            "--mapping": as_json(reader.choice) if isinstance(reader.choice, Sequence) else reader.choice,
            "--scripts or --network": list(reader.permissions),
            "--limit": list(reader.limits),
        }

    def record(self, page: Capture) -> Record:
        return (self._known and self._known.get(page.body)) or self._reader.extract(page)
