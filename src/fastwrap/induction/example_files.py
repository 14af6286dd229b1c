"""Reads a file of examples, which is JSON or CSV, and loads the pages that it names."""

import csv
import io
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.schema import PROVENANCE_NAMES
from fastwrap.engine.page import Page, as_page, parsed
from fastwrap.induction.examples import Example, Number, Values

LARGEST_FILE = 16 << 20

# The path of a file of examples, or pairs of a page and its values.
GivenExamples = str | os.PathLike[str] | Iterable[Example | tuple[Page | Html, Values]]

_PAGE_COLUMNS = ("_source", "page", "file", "path", "source")
_START_OF_VALUE = re.compile(r"[^\s,]")


class Row(NamedTuple):
    line: int  # at which it starts in the file
    content: Any


def _json_rows(text: str, file: str) -> Iterator[Row]:
    """Read objects that have a line each, spread over several lines, or stand in an array."""
    decoder = json.JSONDecoder(parse_float=Number, parse_int=Number, strict=False)
    position, line, counted_to = 0, 1, 0
    while start := _START_OF_VALUE.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            raise FastwrapError(f"{file}:{error.lineno}:{error.colno}: this is not valid JSON: {error.msg}") from None
        except RecursionError:
            raise FastwrapError(f"{file}: this is nested too deeply") from None
        line += text.count("\n", counted_to, start.start())
        counted_to = start.start()
        for content in value if isinstance(value, list) else [value]:
            yield Row(line, content)


def _cell_value(text: str) -> Any:
    """Undo what a run does to a CSV cell: it writes a list as JSON, and puts a ' before what looks like a formula."""
    if re.fullmatch(r'(?s)\[\s*(?:["{].*)?\]', text):
        try:
            return json.loads(text, parse_float=Number, parse_int=Number)
        except ValueError:
            return text
    return re.sub(r"^'(?=[=+@-])", "", text) or None


def _with_column_names(header: list[str], rows: list[Row], file: str) -> Iterator[Row]:
    if repeated := next((name for name in header if name and header.count(name) > 1), None):
        raise FastwrapError(f"{file}: two columns are named {repeated}")
    for line, cells in rows:
        if any(cell and (index >= len(header) or not header[index]) for index, cell in enumerate(cells)):
            raise FastwrapError(f"{file}:{line}: a value here has no column; one that holds the separator needs quotes")
        yield Row(line, {name: cell for name, cell in zip(header, cells + [""] * len(header), strict=False) if name})


def _one_row_for_each_page(rows: Iterator[Row], page_column: str) -> Iterator[Row]:
    """If any page has several rows, each row of the table is a record, under the key `record`."""
    pages: dict[tuple[str, str], Row] = {}
    for line, cells in rows:
        page = cells.pop(page_column), cells.get("_url", "")
        values = {name: _cell_value(cell) for name, cell in cells.items() if name not in PROVENANCE_NAMES}
        pages.setdefault(page, Row(line, [])).content.append(values)
    has_records = any(len(records) > 1 for _, records in pages.values())
    for (source, url), (line, records) in pages.items():
        yield Row(line, {"_source": source, "_url": url} | ({"record": records} if has_records else records[0]))


def _csv_rows(text: str, file: str, fields: Collection[str]) -> Iterator[Row]:
    """Read a table whose header is the first line that has a column for the page, or for one of the `fields`."""
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            rows = [Row(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(map(str.strip, row))]
        except csv.Error as error:
            raise FastwrapError(f"{file}:{reader.line_num}: {error}") from None
        for index, (_, header) in enumerate(rows):
            names = [name.lower() for name in header]
            page_column = next((header[names.index(name)] for name in _PAGE_COLUMNS if name in names), None)
            if len(header) > 1 and page_column:
                return _one_row_for_each_page(_with_column_names(header, rows[index + 1 :], file), page_column)
            if (len(header) > 1 or delimiter == "\t") and any(field.lower() in names for field in fields):
                named = _with_column_names(header, rows[index + 1 :], file)
                return (Row(line, {name: _cell_value(cell) for name, cell in cells.items()}) for line, cells in named)
    columns = " or ".join(list(fields)[:3] or ["page", "_source"])
    raise FastwrapError(f"{file}: expected JSON Lines, or a CSV whose header has a column named {columns}")


def read_rows(file: str, fields: Collection[str] = ()) -> Iterator[Row]:
    """Yield each example as it is written. A CSV that has a column for one of the `fields` needs none for the page."""
    try:
        with open(file, "rb") as stream:
            data = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise FastwrapError(f"{file}: cannot read the examples: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise FastwrapError(f"{file}: a file of examples has at most {LARGEST_FILE:,} bytes")
    text = re.sub(r"\r\n?", "\n", text_of(data))
    return _json_rows(text, file) if text.lstrip()[:1] in "{[" else _csv_rows(text, file, fields)


def page_of(row: Mapping[str, Any], folder: str, limits: Limits) -> Capture:
    """Load the page that an example names with `_source` and `_url`. `folder` is that of the file of examples."""
    from fastwrap.bulk.api import read

    source, url, faults = row.get("_source"), row.get("_url"), list[object]()
    if not isinstance(source, str) or not source:
        raise FastwrapError("_source must name the page")
    # The last is for a line that a run printed, whose path starts at the working directory.
    paths = [os.path.join(folder, source), os.path.join(folder, source.replace("\\", "/")), source]
    if not (path := next(filter(os.path.exists, paths), None)):
        raise FastwrapError(f"there is no page {paths[0]}")
    pages = read(path, limits=limits, on_fault=faults.append)
    if not (page := next((page for page in pages if not url or page.url in (url, None)), None)):
        if faults:
            raise FastwrapError(str(faults[0]))
        raise FastwrapError(f"{path} has no page with the URL {url}" if url else f"{path} has no page")
    if not url and next(pages, None):
        raise FastwrapError(f"{path} has several pages; say which with _url")
    return page


def read_examples(path: str | os.PathLike[str], limits: Limits = DEFAULT_LIMITS) -> list[Example]:
    file, examples = os.fspath(path), []
    for line, row in read_rows(file):
        try:
            if not isinstance(row, dict):
                raise FastwrapError("expected an object with _source and the wanted values")
            values = {key: value for key, value in row.items() if key not in PROVENANCE_NAMES}
            page = parsed(page_of(row, os.path.dirname(file), limits), limits)
            examples.append(Example(page, values, row.get("_url") or row["_source"]))
        except FastwrapError as error:
            raise FastwrapError(f"{file}:{line}: {error}") from None
    return examples


def examples_of(given: GivenExamples, limits: Limits) -> list[Example]:
    """Return the examples, each with a parsed `Page` and a name."""
    if isinstance(given, str | os.PathLike):
        return read_examples(given, limits)
    examples = []
    for number, pair in enumerate(given, 1):
        if not isinstance(pair, tuple | list):
            raise TypeError("the examples are a list of pairs, as in [(html, values)]")
        page, values, name = Example(*pair)
        examples.append(Example(as_page(page, None, None, limits), values, name or f"example {number}"))
    return examples
