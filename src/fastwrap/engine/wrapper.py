"""`Wrapper`, and the functions that make one from Elog."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, cast

from fastwrap._core import FlatPage, looks_binary
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError, WrapperError
from fastwrap.base.events import Capture, Fault, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.elog.program import DOCUMENT
from fastwrap.engine.instances import InstanceBase
from fastwrap.engine.page import Given, as_page, for_kernels
from fastwrap.engine.ready import ready_file, ready_files
from fastwrap.plan.compiled import LONGEST_WRAPPER, CompiledText, Planned
from fastwrap.plan.concepts import WordLists

Record = dict[str, Any]

if TYPE_CHECKING:
    import duckdb
    import polars as pl
    import pyarrow as pa
    from typing_extensions import TypeVar

    from fastwrap.engine.arrow_tables import TableBuilder
    from fastwrap.extractors.protocol import Extractor
    from fastwrap.sources.selection import Selection

    Result = TypeVar("Result", default=Record, covariant=True)
else:
    from typing import TypeVar

    Result = TypeVar("Result", covariant=True)  # a default needs Python 3.13


class Wrapper(Generic[Result]):
    """A compiled wrapper, which extracts records from pages. Make one with `build`, `compile` or `load`.

    A wrapper never changes. It can be pickled, and threads can share it, since the kernels run without the GIL.
    `str(wrapper)` is its Elog source.
    """

    __slots__ = ("_compiled", "_make_result", "_record", "_record_type")

    def __init__(
        self, text: str, file: str = "<wrapper>", limits: Limits = DEFAULT_LIMITS, word_lists: WordLists | None = None
    ):
        if not isinstance(text, str):
            raise TypeError(f"a wrapper is text, not {type(text).__name__}; fastwrap.load reads a file")
        self.__setstate__((CompiledText(text, file, limits, word_lists), None))

    def __getstate__(self) -> tuple[CompiledText, type | None]:
        return self._compiled, self._record_type

    def __setstate__(self, state: tuple[CompiledText, type | None]) -> None:
        self._compiled, self._record_type = compiled, record_type = state
        self._record = self._record_without_links if compiled.follows_links else compiled.planned().engine.record
        self._make_result: Callable[[Record], Result] | None = None
        if record_type:
            from fastwrap.elog.builder.record_types import maker_for

            self._make_result = maker_for(record_type, {}).make

    def __repr__(self) -> str:
        names = [key.name for key in self._compiled.shape.keys[DOCUMENT]]
        return f"<Wrapper {self._compiled.file}: {', '.join(names[:8] + ['...'] * (len(names) > 8))}>"

    def __str__(self) -> str:
        return self._compiled.text

    def __fastwrap_extractor__(self, rows: str | None, selection: "Selection") -> tuple["Extractor", "Selection"]:
        if self._compiled.follows_links or selection.starts:
            from fastwrap.crawl.extractor import CrawlExtractor

            return CrawlExtractor(self._compiled, rows), selection
        from fastwrap.engine.extractor import RoutedExtractor, WrapperExtractor

        selection = selection._replace(may_fetch=False)
        if self._compiled.match:
            extractor = RoutedExtractor({"": self._compiled}, rows, self.limits)
            return extractor, extractor.narrowed(selection)
        return WrapperExtractor(self._compiled, rows), selection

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

    def _table_builder(self, rows: str | None, content_type: str | None) -> "TableBuilder":
        from fastwrap.engine.arrow_tables import TableBuilder

        planned = self._planned(rows)
        return TableBuilder(planned.plan.schema, planned.engine.add_numbered, content_type)

    def extract(self, page: Given, url: str | None = None, content_type: str | None = None) -> Result:
        """Return the record of one page: a dict, or an object of the class that `build` was given.

        Args:
            page: The page as `str` or `bytes`, a `Page`, a `Capture`, or a response of httpx, requests or Scrapy.
                A capture or a response brings its own URL and headers.
            url: The page's URL, which makes relative links absolute.
            content_type: The page's `Content-Type` header, which may name its charset.

        Raises:
            PageError: The page is binary or over a limit, it is only a path or a URL, or it lacks a value that the
                class requires.

        Examples:
            >>> build({"link": one("a::attr(href)").url()}).extract("<a href=/arc>", "https://shop.example/")
            {'link': 'https://shop.example/arc'}
        """
        record: Any
        if type(page) is bytes or type(page) is str:
            record = self._record(page, url, content_type)
        else:
            record = self._record(*for_kernels(page, url, content_type))
        return record if self._make_result is None else self._make_result(record)

    def extract_rows(
        self, page: Given, rows: str, url: str | None = None, content_type: str | None = None
    ) -> list[Record]:
        """Return a dict for each record of one list. Each also has the single values of the records around it.

        Args:
            page: As for `extract`.
            rows: The name of the field, or the pattern, whose records are the rows.
            url: As for `extract`.
            content_type: As for `extract`.

        Examples:
            >>> shop = build({"shop": "h1", "lamp": many("li").fields(name="b")})
            >>> shop.extract_rows("<h1>Lumen</h1><li><b>Arc</b><li><b>Bell</b>", "lamp")
            [{'shop': 'Lumen', 'name': 'Arc'}, {'shop': 'Lumen', 'name': 'Bell'}]
        """
        return self._planned(rows).engine.rows(*for_kernels(page, url, content_type))

    def extract_arrow(
        self,
        pages: Iterable[Any],
        urls: Iterable[Any] | None = None,
        *,
        rows: str | None = None,
        content_type: str | None = None,
    ) -> "pa.Table":
        """Return an Arrow table for many pages, without making Python objects for the values.

        The column `_page` is the index of a row's page. A refused page gives a row of nulls, with the reason in the
        column `_error`.

        Args:
            pages: A list of pages, or a column of Arrow, pandas or Polars.
            urls: The URL of each page.
            rows: As for `extract_rows`. By default each page is a row.
            content_type: One `Content-Type` header for all the pages.

        Examples:
            >>> build({"name": "h1"}).extract_arrow(["<h1>Arc", "<h1>Bell"]).to_pydict()
            {'_page': [0, 1], 'name': ['Arc', 'Bell'], '_error': [None, None]}
        """
        return self._table_builder(rows, content_type).add_all(pages, urls).table()

    def arrow_schema(self, rows: str | None = None) -> "pa.Schema":
        """Return the schema of the tables that `extract_arrow` gives.

        Args:
            rows: As for `extract_arrow`.
        """
        from fastwrap.engine.arrow_tables import arrow_schema

        return arrow_schema(self._compiled.shape.schema(rows))

    def polars(
        self, pages: "str | pl.Expr", urls: "str | pl.Expr | None" = None, *, content_type: str | None = None
    ) -> "pl.Expr":
        """Return a lazy Polars expression that gives a struct for each page.

        The struct has the wrapper's fields and `_error`, which is the reason if the page was refused.

        Args:
            pages: The name of a column of text or binary pages, or an expression.
            urls: The name of a column of their URLs, or an expression.
            content_type: As for `extract_arrow`.

        Examples:
            >>> import polars as pl
            >>> frame = pl.LazyFrame({"html": ["<h1>Arc", "<h1>Bell"]})
            >>> frame.select(build({"name": "h1"}).polars("html").struct.field("name")).collect().rows()
            [('Arc',), ('Bell',)]
        """
        from fastwrap.engine.polars_expression import expression_for

        return expression_for(partial(self._table_builder, None, content_type), pages, urls)

    def register_duckdb(
        self, connection: "duckdb.DuckDBPyConnection", name: str, *, content_type: str | None = None
    ) -> None:
        """Add the SQL function `name(page)` or `name(page, url := ...)` to a DuckDB connection.

        The function takes a `VARCHAR` or a `BLOB`, and gives the same struct as `polars`.

        Args:
            connection: The connection.
            name: The name of the function.
            content_type: As for `extract_arrow`.

        Examples:
            >>> import duckdb
            >>> connection = duckdb.connect()
            >>> build({"name": "h1"}).register_duckdb(connection, "lamp")
            >>> connection.sql("select lamp('<h1>Arc').name").fetchall()
            [('Arc',)]
        """
        from fastwrap.engine.duckdb_function import register

        register(partial(self._table_builder, None, content_type), connection, name)

    def crawl(
        self,
        start: str,
        fetch: Callable[[str], Any] | None = None,
        *,
        on_fault: Callable[[Fault], object] | None = None,
        max_pages: int | None = None,
        hosts: str | Iterable[str] | None = None,
        delay: float | None = None,
    ) -> Iterator[Result]:
        """Follow links from a URL, and yield the record of that page and of each next page.

        Args:
            start: The URL of the first page.
            fetch: A function that takes a URL, and returns the page as `bytes`, `str` or a response, or `None` if there
                is no page. By default, pages come from the live web.
            on_fault: A function that is called with each `Fault`. The default issues a `FaultWarning`.
            max_pages: The most pages to fetch from the live web. The default is 1,000.
            hosts: Hosts that may be fetched from, besides that of `start`. `"*"` is any public host.
            delay: The seconds between two requests to one site. The default is 0.5.
        """
        from fastwrap.crawl.api import crawl

        given = {"max_pages": max_pages, "hosts": hosts, "delay": delay}
        web_rules = {name: value for name, value in given.items() if value is not None}
        records = crawl(self._compiled, start, fetch, on_fault, web_rules)
        if self._make_result is None:
            return cast("Iterator[Result]", records)
        return map(self._make_result, records)

    def matches(self, page: Given, url: str | None = None, content_type: str | None = None) -> bool:
        """Return whether the wrapper's `@match` lines take a page. A run asks this, and `extract` does not.

        Args:
            page: As for `extract`.
            url: As for `extract`.
            content_type: As for `extract`.
        """
        from fastwrap.engine.routing import Router

        return Router({"": self._compiled}).choose_for(as_page(page, url, content_type, self.limits)) is not None

    def instances(self, page: Given, url: str | None = None, content_type: str | None = None) -> InstanceBase:
        """Return every match of every pattern on a page, with its place. No link is followed.

        Args:
            page: As for `extract`.
            url: As for `extract`.
            content_type: As for `extract`.

        Examples:
            >>> instances = build({"item": many("li")}).instances("<li>Arc<li>Bell")
            >>> [(found.text, found.start) for found in instances["item"]]
            [('Arc', 0), ('Bell', 4)]
        """
        plan, engine = self._compiled.first_page().planned()
        return InstanceBase(plan, engine, *for_kernels(page, url, content_type))

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the wrapper's Elog to a file, which `load` and the commands read.

        Args:
            path: The file to write.
            overwrite: Whether to replace an existing file.

        Raises:
            FastwrapError: The file exists and `overwrite` is false, or a field has a Python function.
        """
        from fastwrap.sinks.files import save_text

        if self._compiled.functions:
            raise FastwrapError("a wrapper with .apply() cannot be saved as Elog; run its .py file instead")
        save_text(path, self.text, overwrite=overwrite)

    @property
    def text(self) -> str:
        """The wrapper's Elog source."""
        return self._compiled.text

    @property
    def limits(self) -> Limits:
        """The limits that the wrapper holds each page to."""
        return self._compiled.limits

    @property
    def compiled(self) -> CompiledText:
        """The parsed program and its plans. They are internal, and change between releases."""
        return self._compiled


def wrapper_of(compiled: CompiledText, record_type: type | None = None) -> Wrapper[Any]:
    """Return the wrapper for a compiled program. With no `record_type`, its records are dicts."""
    wrapper = Wrapper.__new__(Wrapper)
    wrapper.__setstate__((compiled, record_type))
    return wrapper


def compile(text: str, *, limits: Limits = DEFAULT_LIMITS) -> Wrapper:  # noqa: A001
    """Compile a wrapper from Elog source.

    Args:
        text: The source.
        limits: The limits for each page.

    Raises:
        WrapperError: The source has a mistake.

    Examples:
        >>> fastwrap.compile("name(S, X) <- document(_, S), subelem(S, *.h1, X).").extract("<h1>Arc")
        {'name': ['Arc']}
    """
    return Wrapper(text, limits=limits)


def read_wrapper(file: str) -> str:
    if file.lower().endswith(".py"):
        advice = "import its wrapper, or name the file to fastwrap run, explain, bench or check"
        raise WrapperError(f"{file}: this is a Python file, and Elog is needed here; {advice}", file)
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
    """Compile a wrapper from an Elog file, or a ready wrapper. No Python file is ever run.

    Args:
        path: The file, or one of the names `text`, `markdown`, `links`, `items` and `tables`.
        limits: The limits for each page.

    Raises:
        WrapperError: The file cannot be read, or has a mistake.
    """
    return Wrapper(read_wrapper(os.fspath(path)), os.fspath(path), limits)
