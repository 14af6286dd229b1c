"""A compiled wrapper."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from w3lib.encoding import html_to_unicode

from fastwrap._core import Engine, FlatPage, looks_binary
from fastwrap.batches import arrow_schema, extract_table
from fastwrap.elog.checker import check
from fastwrap.elog.parser import parse
from fastwrap.elog.shape import Shape
from fastwrap.elog.source import Mistake, Word
from fastwrap.errors import WrapperError
from fastwrap.instances import InstanceBase
from fastwrap.limits import DEFAULT_LIMITS, Limits
from fastwrap.page import Html, Page, to_utf8
from fastwrap.plan.planner import Plan
from fastwrap.schema import schema_of

if TYPE_CHECKING:
    import pyarrow as pa

Record = dict[str, Any]

_LONGEST_WRAPPER = 1 << 20
_MOST_RULES = 1000
_MOST_CONDITIONS = 64


class Wrapper:
    """An Elog program, ready to run. It never changes, can be pickled, and can be shared by threads."""

    __slots__ = ("_file", "_limits", "_patterns", "_planned", "_program", "_shape", "_text")

    def __init__(self, text: str, file: str = "<wrapper>", limits: Limits = DEFAULT_LIMITS):
        if not isinstance(text, str):
            raise TypeError(f"a wrapper is text, not {type(text).__name__}; fastwrap.load reads a file")
        self._text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self._file, self._limits = file, limits.checked()
        self._planned: dict[str | None, tuple[Plan, Engine]] = {}
        try:
            self._compile()
        except Mistake as mistake:
            raise mistake.located(self._text, file) from None

    def _compile(self) -> None:
        if len(self._text) > _LONGEST_WRAPPER:
            raise Mistake(f"a wrapper has at most {_LONGEST_WRAPPER:,} characters")
        try:
            self._text.encode()
        except UnicodeEncodeError as error:
            raise Mistake("this is not a character", Word("", error.start)) from None
        self._program = parse(self._text)
        for number, rule in enumerate(self._program.rules):
            if number == _MOST_RULES or len(rule.conditions) > _MOST_CONDITIONS:
                raise Mistake(
                    f"a wrapper has at most {_MOST_RULES} rules of {_MOST_CONDITIONS} conditions", rule.pattern
                )
        self._patterns = check(self._program)
        self._shape = Shape(self._program, self._patterns)
        self.planned()

    def __reduce__(self) -> tuple[type["Wrapper"], tuple[str, str, Limits]]:
        return Wrapper, (self._text, self._file, self._limits)

    def __repr__(self) -> str:
        return f"<Wrapper {self._file}: {', '.join(list(self._patterns.rules)[1:])}>"

    @property
    def text(self) -> str:
        return self._text

    @property
    def limits(self) -> Limits:
        return self._limits

    @property
    def shape(self) -> Shape:
        return self._shape

    def planned(self, rows: str | None = None) -> tuple[Plan, Engine]:
        """The plan and the engine for a row per page, or per instance of the pattern `rows`."""
        if rows not in self._planned:
            plan = Plan(self._program, self._patterns, self._shape, self._shape.layout(rows))
            self._planned[rows] = plan, Engine(plan.tables, self._limits)
        return self._planned[rows]

    def _source(self, page: Html | Page, url: str | None, content_type: str | None) -> bytes | FlatPage:
        return page.flat if isinstance(page, Page) else to_utf8(page, url, content_type, self._limits)

    def extract(self, page: Html | Page, url: str | None = None, content_type: str | None = None) -> Record:
        """The page's record. Bytes are decoded as a browser would, given the Content-Type header and the URL."""
        return self._planned[None][1].rows(self._source(page, url, content_type))[0]

    def extract_rows(
        self, page: Html | Page, rows: str, url: str | None = None, content_type: str | None = None
    ) -> list[Record]:
        """A record for each instance of the pattern `rows`, with the single values of its ancestors."""
        return self.planned(rows)[1].rows(self._source(page, url, content_type))

    def extract_arrow(
        self, pages: Iterable[Any], urls: Iterable[Any] | None = None, *, rows: str | None = None
    ) -> "pa.Table":
        """A table for a list or a column of pages. A refused page gives a row of nulls with the reason in `_error`."""
        plan, engine = self.planned(rows)
        schema = schema_of(self._shape, plan.layout)
        return extract_table(engine, schema, self._limits, pages, urls, per_page=rows is None)

    def arrow_schema(self, rows: str | None = None) -> "pa.Schema":
        """The schema of `extract_arrow`."""
        return arrow_schema(schema_of(self._shape, self._shape.layout(rows)))

    def instances(self, page: Html | Page, url: str | None = None, content_type: str | None = None) -> InstanceBase:
        return InstanceBase(*self.planned(), self._source(page, url, content_type))


def compile(text: str, *, limits: Limits = DEFAULT_LIMITS) -> Wrapper:  # noqa: A001
    """Compile the text of a wrapper."""
    return Wrapper(text, limits=limits)


def load(path: str | os.PathLike[str], *, limits: Limits = DEFAULT_LIMITS) -> Wrapper:
    """Compile a wrapper file."""
    file = os.fspath(path)
    try:
        with open(file, "rb") as stream:
            text = html_to_unicode(None, stream.read(4 * _LONGEST_WRAPPER + 4))[1]
    except OSError as error:
        raise WrapperError(f"{file}: cannot read the wrapper: {error.strerror}", file) from None
    if text.lstrip().startswith(("<", "WARC/")) or looks_binary(text.encode()):
        raise WrapperError(f"{file}: this is not an Elog wrapper; the wrapper comes first, then the pages", file)
    return Wrapper(text, file, limits)
