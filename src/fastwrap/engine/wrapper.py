"""A compiled wrapper."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from fastwrap._core import FlatPage, looks_binary
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError, WrapperError
from fastwrap.base.events import Capture, Fault, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.elog.builder import Field, Fields, wrapper_text
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.instances import InstanceBase
from fastwrap.engine.page import Given, as_page, for_kernels
from fastwrap.engine.ready import ready_file, ready_files
from fastwrap.plan.compiled import LONGEST_WRAPPER, CompiledText, Planned
from fastwrap.plan.concepts import WordLists

if TYPE_CHECKING:
    import pyarrow as pa

    from fastwrap.extractors.protocol import Extractor
    from fastwrap.sources.selection import Selection

Record = dict[str, Any]


class Wrapper:
    """An Elog program, ready to run. It never changes, can be pickled, and can be shared by threads."""

    __slots__ = ("_compiled", "_record")

    def __init__(
        self, text: str, file: str = "<wrapper>", limits: Limits = DEFAULT_LIMITS, word_lists: WordLists | None = None
    ):
        if not isinstance(text, str):
            raise TypeError(f"a wrapper is text, not {type(text).__name__}; fastwrap.load reads a file")
        self.__setstate__(CompiledText(text, file, limits, word_lists))

    def __getstate__(self) -> CompiledText:
        return self._compiled

    def __setstate__(self, compiled: CompiledText) -> None:
        self._compiled = compiled
        self._record = self._record_without_links if compiled.follows_links else compiled.planned().engine.record

    def __repr__(self) -> str:
        names = [key.name for key in self._compiled.shape.keys[DOCUMENT]]
        return f"<Wrapper {self._compiled.file}: {', '.join(names[:8] + ['...'] * (len(names) > 8))}>"

    def __str__(self) -> str:
        return self._compiled.text

    @property
    def text(self) -> str:
        return self._compiled.text

    @property
    def limits(self) -> Limits:
        return self._compiled.limits

    @property
    def compiled(self) -> CompiledText:
        """The program and its plans, for fastwrap's own commands."""
        return self._compiled

    def __fastwrap_extractor__(self, rows: str | None, selection: "Selection") -> tuple["Extractor", "Selection"]:
        """For fastwrap's own bulk runs."""
        if self._compiled.follows_links or selection.starts:
            from fastwrap.crawl.extractor import CrawlExtractor

            return CrawlExtractor(self._compiled, rows), selection
        from fastwrap.engine.extractor import RoutedExtractor, WrapperExtractor

        selection = selection._replace(may_fetch=False)
        if self._compiled.match:
            extractor = RoutedExtractor({"": self._compiled}, rows, self.limits)
            return extractor, extractor.narrowed(selection)
        return WrapperExtractor(self._compiled, rows), selection

    def matches(self, page: Given, url: str | None = None, content_type: str | None = None) -> bool:
        """Whether its @match lines hold. A run asks this; `extract` does not."""
        from fastwrap.engine.routing import Router

        return Router({"": self._compiled}).choose_for(as_page(page, url, content_type, self.limits)) is not None

    def _record_without_links(
        self, page: Html | Capture | FlatPage, url: str | None, content_type: str | None, /
    ) -> Record:
        from fastwrap.crawl.nesting import record_without_links

        return record_without_links(self._compiled, page, url, content_type)

    def _planned(self, rows: str | None) -> Planned:
        if self._compiled.follows_links:
            raise FastwrapError(
                "this wrapper follows links; run it with Wrapper.crawl, fastwrap.stream or fastwrap.run"
            )
        return self._compiled.planned(rows)

    def extract(self, page: Given, url: str | None = None, content_type: str | None = None) -> Record:
        """The page's record. Bytes are decoded as a browser would, given the Content-Type header and the URL."""
        if type(page) is bytes or type(page) is str:
            return self._record(page, url, content_type)
        return self._record(*for_kernels(page, url, content_type))

    def extract_rows(
        self, page: Given, rows: str, url: str | None = None, content_type: str | None = None
    ) -> list[Record]:
        """A record for each instance of the pattern `rows`, with the single values of its ancestors."""
        return self._planned(rows).engine.rows(*for_kernels(page, url, content_type))

    def extract_arrow(
        self,
        pages: Iterable[Any],
        urls: Iterable[Any] | None = None,
        *,
        rows: str | None = None,
        content_type: str | None = None,
    ) -> "pa.Table":
        """A table for a list or a column of pages. A refused page gives a row of nulls with the reason in `_error`."""
        from fastwrap.engine.arrow_tables import extract_table

        planned = self._planned(rows)
        return extract_table(planned.plan.schema, planned.engine.add_numbered, pages, urls, content_type)

    def arrow_schema(self, rows: str | None = None) -> "pa.Schema":
        """The schema of `extract_arrow`."""
        from fastwrap.engine.arrow_tables import arrow_schema

        return arrow_schema(self._compiled.shape.schema(rows))

    def instances(self, page: Given, url: str | None = None, content_type: str | None = None) -> InstanceBase:
        """Everything that the wrapper finds on this page, written or not. No link is followed."""
        plan, engine = self._compiled.first_page().planned()
        return InstanceBase(plan, engine, *for_kernels(page, url, content_type))

    def crawl(
        self,
        start: str,
        fetch: Callable[[str], Any] | None = None,
        *,
        on_fault: Callable[[Fault], object] | None = None,
        **web_rules: Any,
    ) -> Iterator[Record]:
        """The record of the page at `start`, and of each further page that a `document` rule leads to.

        `fetch` takes a URL and returns the page as bytes, str or a response object, or None if there is none. Without
        it, pages come from the live web. `web_rules` are max_pages, hosts and delay.
        """
        from fastwrap.crawl.api import crawl

        return crawl(self._compiled, start, fetch, on_fault, web_rules)


def compile(text: str, *, limits: Limits = DEFAULT_LIMITS) -> Wrapper:  # noqa: A001
    """Compile the text of a wrapper."""
    return Wrapper(text, limits=limits)


def build(
    fields: Fields, *, next_page: Field | str | None = None, drop: str | None = None, limits: Limits = DEFAULT_LIMITS
) -> Wrapper:
    """A wrapper for a record with these keys. Printing it shows its Elog.

    `next_page` selects the URL of a further page, and `drop` the elements that are to be left out of every page.
    """
    return Wrapper(wrapper_text(fields, next_page, drop), limits=limits)


def read_wrapper(file: str) -> str:
    try:
        with open(ready_file(file, ".elog"), "rb") as stream:
            text = text_of(stream.read(4 * LONGEST_WRAPPER + 4))
    except OSError as error:
        hint = f"; the ready ones are {', '.join(ready_files('.elog'))}" if file.isalpha() else ""
        raise WrapperError(f"{file}: cannot read the wrapper: {error.strerror}{hint}", file) from None
    if text.lstrip().startswith(("<", "WARC/")) or looks_binary(text.encode()):
        raise WrapperError(f"{file}: this is not an Elog wrapper; the wrapper comes first, then the pages", file)
    return text


def load(path: str | os.PathLike[str], *, limits: Limits = DEFAULT_LIMITS) -> Wrapper:
    """Compile a wrapper file, or a ready wrapper such as "text"."""
    return Wrapper(read_wrapper(os.fspath(path)), os.fspath(path), limits)
