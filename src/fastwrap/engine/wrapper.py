"""A compiled wrapper."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from fastwrap._core import Decoded, FlatPage, looks_binary
from fastwrap.base.charsets import Html, decode, text_of
from fastwrap.base.errors import FastwrapError, WrapperError
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.elog.parser import parse
from fastwrap.elog.source import Mistake, Word
from fastwrap.engine.instances import InstanceBase
from fastwrap.engine.page import Page
from fastwrap.plan.compiled import Compiled, Planned, load_word_lists
from fastwrap.plan.concepts import WordLists

if TYPE_CHECKING:
    import pyarrow as pa

    from fastwrap.base.events import Fault

Record = dict[str, Any]

_LONGEST_WRAPPER = 1 << 20


def _check_text(text: str) -> None:
    if len(text) > _LONGEST_WRAPPER:
        raise Mistake(f"a wrapper has at most {_LONGEST_WRAPPER:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Mistake("this is not a character", Word("", error.start)) from None


class Wrapper:
    """An Elog program, ready to run. It never changes, can be pickled, and can be shared by threads."""

    __slots__ = ("_compiled", "_file", "_text")

    def __init__(
        self, text: str, file: str = "<wrapper>", limits: Limits = DEFAULT_LIMITS, word_lists: WordLists | None = None
    ):
        """A pickle brings its `word_lists`, since their files need not be where it is opened."""
        if not isinstance(text, str):
            raise TypeError(f"a wrapper is text, not {type(text).__name__}; fastwrap.load reads a file")
        self._text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._file = file
        try:
            _check_text(self._text)
            program = parse(self._text)
            word_lists = word_lists or load_word_lists(program, os.path.dirname(file))
            self._compiled = Compiled(program, word_lists, limits.checked())
        except Mistake as mistake:
            raise mistake.located(self._text, file) from None

    def __reduce__(self) -> tuple[type["Wrapper"], tuple[str, str, Limits, WordLists]]:
        return Wrapper, (self._text, self._file, self.limits, self._compiled.word_lists)

    def __repr__(self) -> str:
        return f"<Wrapper {self._file}: {', '.join(list(self._compiled.patterns.rules)[1:])}>"

    def __str__(self) -> str:
        return self._text

    @property
    def text(self) -> str:
        return self._text

    @property
    def limits(self) -> Limits:
        return self._compiled.limits

    @property
    def compiled(self) -> Compiled:
        """The program and its plans, for fastwrap's own commands."""
        return self._compiled

    def _source(
        self, page: Html | Page, url: str | None, content_type: str | None
    ) -> tuple[Decoded | FlatPage, str | None]:
        if isinstance(page, Page):
            return page.flat, url or page.url
        return decode(page, url, content_type, self._compiled.limits), url

    def _planned(self, rows: str | None) -> Planned:
        if self._compiled.follows_links:
            raise FastwrapError(
                "this wrapper follows links; run it with Wrapper.crawl, fastwrap.stream or fastwrap.run"
            )
        return self._compiled.planned(rows)

    def extract(self, page: Html | Page, url: str | None = None, content_type: str | None = None) -> Record:
        """The page's record. Bytes are decoded as a browser would, given the Content-Type header and the URL."""
        if self._compiled.follows_links:
            from fastwrap.crawl.nesting import record_without_links

            return record_without_links(self._compiled, *self._source(page, url, content_type))
        return self._compiled.planned().engine.rows(*self._source(page, url, content_type))[0]

    def extract_rows(
        self, page: Html | Page, rows: str, url: str | None = None, content_type: str | None = None
    ) -> list[Record]:
        """A record for each instance of the pattern `rows`, with the single values of its ancestors."""
        return self._planned(rows).engine.rows(*self._source(page, url, content_type))

    def extract_arrow(
        self, pages: Iterable[Any], urls: Iterable[Any] | None = None, *, rows: str | None = None
    ) -> "pa.Table":
        """A table for a list or a column of pages. A refused page gives a row of nulls with the reason in `_error`."""
        from fastwrap.base.schema import schema_of
        from fastwrap.engine.arrow_tables import extract_table

        plan, engine = self._planned(rows)
        schema = schema_of(self._compiled.shape, plan.layout)
        return extract_table(engine, schema, self.limits, pages, urls, per_page=rows is None)

    def arrow_schema(self, rows: str | None = None) -> "pa.Schema":
        """The schema of `extract_arrow`."""
        from fastwrap.base.schema import schema_of
        from fastwrap.engine.arrow_tables import arrow_schema

        return arrow_schema(schema_of(self._compiled.shape, self._compiled.shape.layout(rows)))

    def instances(self, page: Html | Page, url: str | None = None, content_type: str | None = None) -> InstanceBase:
        """Everything that the wrapper finds on this page, written or not. No link is followed."""
        return InstanceBase(*self._compiled.first_page().planned(), self._source(page, url, content_type)[0])

    def crawl(
        self,
        start: str,
        fetch: Callable[[str], Any] | None = None,
        *,
        on_fault: Callable[["Fault"], object] | None = None,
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


def read_wrapper(file: str) -> str:
    try:
        with open(file, "rb") as stream:
            text = text_of(stream.read(4 * _LONGEST_WRAPPER + 4))
    except OSError as error:
        raise WrapperError(f"{file}: cannot read the wrapper: {error.strerror}", file) from None
    if text.lstrip().startswith(("<", "WARC/")) or looks_binary(text.encode()):
        raise WrapperError(f"{file}: this is not an Elog wrapper; the wrapper comes first, then the pages", file)
    return text


def load(path: str | os.PathLike[str], *, limits: Limits = DEFAULT_LIMITS) -> Wrapper:
    """Compile a wrapper file."""
    return Wrapper(read_wrapper(os.fspath(path)), os.fspath(path), limits)
