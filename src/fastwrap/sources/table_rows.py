"""What a row of a table stands for: a page in one of its columns, or a record that lies in an archive."""

import json
import math
import os
import re
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import NOT_HTML, OTHER_URL, Capture, Event, Fault, Skipped
from fastwrap.base.media import PLAIN_TEXT, page_type
from fastwrap.base.schema import RECORD_LENGTH
from fastwrap.sources.locations import is_http, is_remote, printable, under, without_secrets
from fastwrap.sources.selection import Selection

# The names of a record's file, offset and length: in Common Crawl's tables, in CDX, and in fastwrap's own rows.
PLACE_NAMES = (
    ("warc_filename", "warc_record_offset", "warc_record_length"),
    ("filename", "offset", "length"),
    ("_source", "_offset", "_length"),
)


class Filters(NamedTuple):
    """The columns of an index that tell, without a request, that a record is not wanted."""

    url: str | None = None
    status: str | None = None
    declared_type: str | None = None
    identified_type: str | None = None


# For each of PLACE_NAMES.
_FILTER_NAMES = (
    Filters("url", "fetch_status", "content_mime_type", "content_mime_detected"),
    Filters("url", "status", "mime", "mime-detected"),
    Filters("_url"),
)
_BINARY_TYPE = re.compile(r"(?i)(?:image|audio|video|font)/|application/(?:pdf|g?zip|msword|vnd\.(?:ms-|open))")
_UTF8 = "text/html; charset=utf-8"
_NO_PAGE = Skipped("no HTML in the row")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,18}(?:\.0)?|[0-9]{1,3}([,.' \xa0\u202f])[0-9]{3}(?:\1[0-9]{3}){0,4}")
_TYPES = {bool: "boolean", int: "integer", float: "number", datetime: "datetime", date: "date"}


class Pointer(NamedTuple):
    """A record that an index lists."""

    location: str
    offset: int
    length: int | None  # old CDX files state none
    kept: dict[str, Any] | None = None
    folder: str = ""  # as an Input's

    @property
    def path(self) -> str:
        return os.path.join(self.folder, self.location) if self.folder else self.location

    @property
    def name(self) -> str:
        return _name_of(self.location)


@lru_cache(4096)
def _name_of(location: str) -> str:
    return printable(without_secrets(location))


class OutOfRange(NamedTuple):
    """Stands for a date or a time of a table that lies outside the years 1 to 9999."""

    type: str

    def __str__(self) -> str:
        return "a year outside 1 to 9999"


Found = Event | Pointer | None  # None stands for what has gone straight into a batch


class Columns(NamedTuple):
    """What a table calls those that are read."""

    html: str | None
    url: str | None
    place: tuple[str, ...]  # the file, the offset, and perhaps the length; none if it holds pages
    kept: dict[str, str]  # by their names in the output
    filters: Filters = Filters()

    def names(self) -> list[str]:
        return [*dict.fromkeys(filter(None, (self.html, self.url, *self.place, *self.kept.values(), *self.filters)))]


def no_column(name: str, columns: Collection[str], remedy: str = "") -> str:
    return f"there is no column {name} among {', '.join(list(columns)[:40])}{did_you_mean(name, columns) or remedy}"


def column_named(name: str, columns: Collection[str]) -> str | None:
    """Case, and a space for an underscore, count only where they tell two columns apart."""
    alike = (column for column in columns if "_".join(column.lower().split()) == name.lower().replace(" ", "_"))
    return name if name in columns else next(alike, None)


def place_columns(columns: Collection[str]) -> tuple[str, ...]:
    for names in PLACE_NAMES:
        file, offset, length = (column_named(name, columns) for name in names)
        if file and offset and (length or names is not PLACE_NAMES[-1]):
            return (file, offset, length) if length else (file, offset)
    return ()


def _filter_columns(file_column: str, columns: Collection[str]) -> Filters:
    for (file, _, _), filters in zip(PLACE_NAMES, _FILTER_NAMES, strict=True):
        if column_named(file, [file_column]):
            return Filters._make(name and column_named(name, columns) for name in filters)
    return Filters()


def type_of(value: object) -> str:
    """Of the output's column that can hold it."""
    if isinstance(value, OutOfRange):
        return value.type
    return "text" if type(value) is int and abs(value) >= 1 << 63 else _TYPES.get(_plain_type(value), "text")


def _plain_type(value: object) -> type:
    return datetime if isinstance(value, datetime) else type(value)  # pyarrow gives pandas' own for nanoseconds


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, bytes):
        return value.hex()
    is_json = isinstance(value, list | tuple | dict | int | float)
    return _as_text(json.dumps(value, ensure_ascii=False, default=_as_text) if is_json else str(value))


def _fitted(value: Any, wanted: str) -> Any:
    """Raises ValueError if the column cannot hold it."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, OutOfRange):
        raise ValueError
    if wanted == "text":
        return _as_text(value)
    if wanted == "integer" and isinstance(value, float) and value.is_integer():
        value = int(value)
    if (found := type_of(value)) == wanted:
        if found != "datetime":
            return value
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)
    if (found, wanted) == ("integer", "number") and float(value) == value:
        return float(value)
    raise ValueError


def _whole_number(value: object) -> int | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return int(value) if 0 <= value < 1 << 62 and value == int(value) else None
    found = _WHOLE_NUMBER.fullmatch(str(value).strip())
    return int(found[0].replace(found[1], "") if found[1] else found[0].removesuffix(".0")) if found else None


class Table:
    def __init__(self, source: str, selection: Selection):
        self.source, self.selection = source, selection
        self._types = {member.name: member.type for member in selection.kept}
        self._location_of = lru_cache(4096)(self._locate)
        self.columns = lru_cache(16)(self._columns)

    def kept_columns(self, names: Collection[str]) -> dict[str, str]:
        found = {name: column_named(name, names) for name in self._types if name != RECORD_LENGTH.name}
        if self.selection.is_sampling and None in found.values():
            return {name: name for name in names}  # for the message
        return {name: column for name, column in found.items() if column}

    def _columns(self, names: tuple[str, ...]) -> Columns:
        selection, kept = self.selection, self.kept_columns(names)
        html, url = selection.html_column or "html", selection.url_column or "url"
        html_column, place = column_named(html, names), place_columns(names)
        is_own_output = RECORD_LENGTH.name in place and not selection.html_column  # its `html` is just a field
        if place and (html_column is None or is_own_output):
            return Columns(None, None, place, kept, _filter_columns(place[0], names))
        if html_column is None:
            if column_named(PLACE_NAMES[0][0], names):
                raise FastwrapError(no_column(PLACE_NAMES[0][1], names))
            if column_named(PLACE_NAMES[-1][0], names):
                raise FastwrapError(f"these rows are no index; write them with --keep {RECORD_LENGTH.name}")
            raise FastwrapError(no_column(html, names, "; name it with --column"))
        if (url_column := column_named(url, names)) is None and selection.url_column:
            raise FastwrapError(no_column(url, names, "; name it with --url-column"))
        return Columns(html_column, url_column, (), kept)

    def _locate(self, name: str) -> str:
        """With no base, a file that is not in the working directory may lie beside the index."""
        base = self.selection.base
        if not base and not is_remote(name) and not os.path.exists(name):
            beside = under(os.path.dirname(self.source), name)
            return beside if is_remote(self.source) or os.path.exists(beside) else name
        if base and is_http(base) and not is_remote(name):
            name = name.replace("#", "%23").replace("?", "%3F")
        return under(base, name)

    def _unwanted(self, row: Mapping[str, Any], filters: Filters) -> Skipped | None:
        """Return why a record would be skipped, where its row in the index already tells."""
        url, status, declared_type, identified_type = (row.get(column) if column else None for column in filters)
        if url and isinstance(url, str) and not self.selection.wants_url(url):
            return OTHER_URL
        status = _whole_number(status)
        if status is not None and 100 <= status < 600 and status not in self.selection.statuses:
            return Skipped(f"status {status}")
        declared_type, identified_type = (
            kind if isinstance(kind, str) else "" for kind in (declared_type, identified_type)
        )
        return None if self.selection.with_assets or self._may_be_page(declared_type, identified_type) else NOT_HTML

    def _may_be_page(self, declared_type: str, identified_type: str) -> bool:
        """A type is empty where the index does not give it."""
        selection = self.selection
        if page_type(identified_type) in selection.types:
            return True
        if not declared_type:
            # A crawler takes many a page for XML, plain text or a script, so only these verdicts are trusted.
            is_sure = page_type(identified_type) == "html" or _BINARY_TYPE.match(identified_type)
            return not is_sure or selection.may_want(identified_type)
        # Plain text is often HTML, which only the record's own header then says.
        return selection.may_want(declared_type) or (page_type(declared_type) == PLAIN_TEXT and not identified_type)

    def _pointer(self, row: Mapping[str, Any], columns: Columns, at: int) -> Pointer | Fault | Skipped:
        place = columns.place
        if skipped := self._unwanted(row, columns.filters):
            return skipped
        name, *written = (row.get(column) for column in place)
        if isinstance(name, bytes):
            name = name.decode(errors="replace")
        if not isinstance(name, str) or not name.strip() or "\0" in name:
            return Fault(self.source, at, f"this row names no file in {place[0]}")
        if RECORD_LENGTH.name in place and written[1] is None:
            return Fault(self.source, at, f"this page of {without_secrets(name)} cannot be read by itself")
        offset, length = _whole_number(written[0]), None
        if offset is None:
            return Fault(self.source, at, f"{place[1]} is no whole number: {str(written[0])[:40]}")
        if written[1:] and written[1] not in (None, "", "-") and not (length := _whole_number(written[1])):
            return Fault(self.source, at, f"{place[2]} is no number of bytes: {str(written[1])[:40]}")
        return Pointer(self._location_of(name.strip()), offset, length)

    def _page(self, html: object, url: object, at: int, stored_size: int) -> Event:
        url = url.decode(errors="replace") if isinstance(url, bytes) else url if isinstance(url, str) else None
        if html is None:
            return _NO_PAGE
        if not self.selection.wants_url(url):
            return OTHER_URL
        if not isinstance(html, str | bytes):
            return Fault(self.source, at, f"the HTML column holds {type(html).__name__}, not text")
        body = html.encode("utf-8", "surrogatepass") if isinstance(html, str) else html
        content_type = _UTF8 if isinstance(html, str) else self.selection.retyped(None)
        return Capture(body, self.source, url, offset=at, content_type=content_type, stored_size=stored_size)

    def read(self, row: Mapping[str, Any], columns: Columns, at: int, stored_size: int = 0) -> list[Event | Pointer]:
        """What the row stands for, and then a fault for each of its values that cannot be kept."""
        found: Event | Pointer
        if columns.html:
            found = self._page(row[columns.html], row.get(columns.url or ""), at, stored_size)
        else:
            found = self._pointer(row, columns, at)
        return self.with_kept(found, row, columns, at)

    def with_kept(
        self, found: Event | Pointer, row: Mapping[str, Any], columns: Columns, at: int
    ) -> list[Event | Pointer]:
        """Give a page or a pointer the values that it carries along from its row, with a fault for each that fails."""
        if not columns.kept or isinstance(found, Fault | Skipped):
            return [found]
        kept, faults = {name: row.get(column) for name, column in columns.kept.items()}, []
        for name, value in () if self.selection.is_sampling else kept.items():
            try:
                if isinstance(value, str) and columns.kept[name] in columns.place:
                    value = without_secrets(value)
                kept[name] = _fitted(value, self._types[name])
            except (ValueError, OverflowError):
                kept[name] = None
                why = f"{name} has the type {self._types[name]} in the first rows, and cannot hold {str(value)[:40]}"
                faults.append(Fault(self.source, at, why))
        return [found._replace(kept=kept), *faults]
