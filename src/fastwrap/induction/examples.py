"""Examples: the values that a user wants from a page, in the shape that a run prints them."""

import csv
import io
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Any, NamedTuple

from fastwrap._core import spelled_for_json
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.schema import PROVENANCE_NAMES
from fastwrap.engine.page import Page, as_page, parsed

COUNTER_EXAMPLES = "_not"
WHOLE = "_whole"  # if true, an example's lists of records are all that its page has, in order
MORE = "..."  # as the last item of a list: the page has more like these

_PAGE_COLUMNS = ("_source", "page", "file", "path", "source")
LARGEST_FILE = 16 << 20


class Node(NamedTuple):
    """In place of a value's text: this node of the page."""

    number: int


class Span(NamedTuple):
    """In place of a value's text: this part of the page's text."""

    start: int
    end: int


class Number(str):
    """A number of JSON, as it is spelled."""


class Example(NamedTuple):
    page: Page | Html
    values: Mapping[str, Any]
    name: str = ""  # how messages refer to it


def _json_rows(text: str, file: str) -> Iterator[tuple[int, Any]]:
    """Objects on a line each, spread over several lines, or in an array. Numbers keep their spelling."""
    decoder, at = json.JSONDecoder(parse_float=Number, parse_int=Number, strict=False), 0
    line, counted = 1, 0
    while start := re.compile(r"[^\s,]").search(text, at):
        try:
            row, at = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise FastwrapError(f"{file}:{error.lineno}:{error.colno}: this is not valid JSON: {error.msg}") from None
        except RecursionError:
            raise FastwrapError(f"{file}: this is nested too deeply") from None
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        yield from ((line, each) for each in (row if isinstance(row, list) else [row]))


def _csv_rows(text: str, file: str, keys: Collection[str]) -> Iterator[tuple[int, Any]]:
    """A line for each page. If a page has several lines, each line is one of its records.

    A table that has one of `keys` as a column needs none for the page.
    """
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(map(str.strip, row))]
        except csv.Error as error:
            raise FastwrapError(f"{file}:{reader.line_num}: {error}") from None
        for index, (_, header) in enumerate(lines):
            names = [name.lower() for name in header]
            if (
                len(header) > 1
                and (column := next((names.index(c) for c in _PAGE_COLUMNS if c in names), None)) is not None
            ):
                return _pages_of_table(_named_cells(header, lines[index + 1 :], file), header[column])
            if (len(header) > 1 or delimiter == "\t") and any(key.lower() in names for key in keys):
                rows = _named_cells(header, lines[index + 1 :], file)
                return ((number, {name: _cell(cell) for name, cell in row.items()}) for number, row in rows)
    columns = " or ".join([*keys][:3] or ["page", "_source"])
    raise FastwrapError(f"{file}: expected JSON Lines, or a CSV whose header has a column named {columns}")


def _cell(text: str) -> Any:
    """A run writes a list as JSON, and puts a ' before what a spreadsheet would take for a formula."""
    if re.fullmatch(r'(?s)\[\s*(?:["{].*)?\]', text):
        try:
            return json.loads(text, parse_float=Number, parse_int=Number)
        except ValueError:
            return text
    return re.sub(r"^'(?=[=+@-])", "", text) or None


def _named_cells(header: list[str], lines: list[tuple[int, list[str]]], file: str) -> Iterator[tuple[int, Any]]:
    if repeated := next((name for name in header if name and header.count(name) > 1), None):
        raise FastwrapError(f"{file}: two columns are named {repeated}")
    for number, cells in lines:
        if any(cell and (index >= len(header) or not header[index]) for index, cell in enumerate(cells)):
            raise FastwrapError(
                f"{file}:{number}: a value here has no column; one that holds the separator needs quotes"
            )
        yield number, {name: cell for name, cell in zip(header, cells + [""] * len(header), strict=False) if name}


def _pages_of_table(lines: Iterator[tuple[int, Any]], column: str) -> Iterator[tuple[int, Any]]:
    pages: dict[tuple[str, str], tuple[int, list[dict[str, Any]]]] = {}
    for number, row in lines:
        place = row.pop(column), row.get("_url", "")
        pages.setdefault(place, (number, []))[1].append(
            {k: _cell(v) for k, v in row.items() if k not in PROVENANCE_NAMES}
        )
    has_records = any(len(rows) > 1 for _, rows in pages.values())
    for (source, url), (number, rows) in pages.items():
        yield number, {"_source": source, "_url": url} | ({"record": rows} if has_records else rows[0])


def page_of(row: Mapping[str, Any], folder: str, limits: Limits) -> Capture:
    from fastwrap.bulk.api import read

    source, url, faults = row.get("_source"), row.get("_url"), list[object]()
    if not isinstance(source, str) or not source:
        raise FastwrapError("_source must name the page")
    # A line that a run printed has its path from the working directory.
    paths = [os.path.join(folder, each) for each in (source, source.replace("\\", "/"))] + [source]
    if not (path := next(filter(os.path.exists, paths), None)):
        raise FastwrapError(f"there is no page {paths[0]}")
    pages = read(path, limits=limits, on_fault=faults.append)
    if not (page := next((page for page in pages if not url or page.url in (url, None)), None)):
        raise FastwrapError(str(faults[0]) if faults else f"{path} has no page{f' with the URL {url}' * bool(url)}")
    if not url and next(pages, None):
        raise FastwrapError(f"{path} has several pages; say which with _url")
    return page


def read_rows(file: str, keys: Collection[str] = ()) -> Iterator[tuple[int, Any]]:
    """Each example as it is written, with its line."""
    try:
        with open(file, "rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise FastwrapError(f"{file}: cannot read the examples: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise FastwrapError(f"{file}: a file of examples has at most {LARGEST_FILE:,} bytes")
    text = re.sub(r"\r\n?", "\n", text_of(data))
    return _json_rows(text, file) if text.lstrip()[:1] in "{[" else _csv_rows(text, file, keys)


def read_examples(path: str | os.PathLike[str], limits: Limits = DEFAULT_LIMITS) -> list[Example]:
    file, examples = os.fspath(path), []
    for line, row in read_rows(file):
        try:
            if not isinstance(row, dict):
                raise FastwrapError("expected an object with _source and the wanted values")
            values = {key: value for key, value in row.items() if key not in PROVENANCE_NAMES}
            found = page_of(row, os.path.dirname(file), limits)
            page = parsed(found, limits)
            examples.append(Example(page, values, row.get("_url") or row["_source"]))
        except FastwrapError as error:
            raise FastwrapError(f"{file}:{line}: {error}") from None
    return examples


def examples_of(
    given: str | os.PathLike[str] | Iterable[Example | tuple[Page | Html, Mapping[str, Any]]], limits: Limits
) -> list[Example]:
    """Each with a `Page` and a name."""
    if isinstance(given, str | os.PathLike):
        return read_examples(given, limits)
    examples = []
    for number, each in enumerate(given, 1):
        if not isinstance(each, tuple | list):
            raise TypeError("the examples are a list of pairs, as in [(html, values)]")
        page, values, name = Example(*each)
        examples.append(Example(as_page(page, None, None, limits), values, name or f"example {number}"))
    return examples


def as_printed(value: Any) -> Any:
    """With dates, times and durations as a run's JSON spells them."""
    if isinstance(value, Mapping):
        return {key: as_printed(member) for key, member in value.items()}
    if isinstance(value, list):
        return [*map(as_printed, value)]
    return spelled_for_json(value) if isinstance(value, date | timedelta) else value
