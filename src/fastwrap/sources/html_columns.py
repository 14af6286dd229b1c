"""Pages in a column of a JSON Lines or Parquet file."""

import json
import sys
from collections.abc import Collection, Iterator
from typing import IO

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import OTHER_URL, Capture, Event, Fault, Skipped
from fastwrap.base.limits import over_limit
from fastwrap.sources.compression import Feed
from fastwrap.sources.inputs import is_transient
from fastwrap.sources.selection import Selection

_UTF8 = "text/html; charset=utf-8"
_NO_PAGE = Skipped("no HTML in the row")
_ROWS_AT_ONCE = 32
_LINE_STEP = 64 << 10


def _no_column(name: str, columns: Collection[str], option: str) -> str:
    listed = ", ".join(list(columns)[:20])
    return f"there is no column {name} among {listed}{did_you_mean(name, columns) or f'; name it with {option}'}"


def _column(name: str, columns: Collection[str]) -> str | None:
    """The case of a name counts only where it tells two columns apart."""
    return name if name in columns else next((each for each in columns if each.lower() == name.lower()), None)


def _columns(columns: Collection[str], selection: Selection) -> tuple[str, str | None]:
    """The one with the pages, and the one with their URLs."""
    html, url = selection.html_column or "html", selection.url_column or "url"
    if (html_column := _column(html, columns)) is None:
        raise FastwrapError(_no_column(html, columns, "--column"))
    if (url_column := _column(url, columns)) is None and selection.url_column:
        raise FastwrapError(_no_column(url, columns, "--url-column"))
    return html_column, url_column


def _row(html: object, url: object, source: str, offset: int, selection: Selection) -> Event:
    url = url.decode(errors="replace") if isinstance(url, bytes) else url if isinstance(url, str) else None
    if html is None:
        return _NO_PAGE
    if not selection.wants_url(url):
        return OTHER_URL
    if isinstance(html, str):
        return Capture(html.encode("utf-8", "surrogatepass"), source, url, offset=offset, content_type=_UTF8)
    if isinstance(html, bytes):
        return Capture(html, source, url, offset=offset)
    return Fault(source, offset, f"the HTML column holds {type(html).__name__}, not text")


def read_line(feed: Feed, longest: int) -> bytes | None:
    """The next line with its end; None, after stepping over it, if it is too long."""
    parts, size = list[bytes](), 0
    while view := bytes(feed.peek(_LINE_STEP if parts else 4096)):
        part = view[: view.find(b"\n") + 1 or None]
        feed.offset += len(part)
        size += len(part)
        if size <= longest:
            parts.append(part)
        if part.endswith(b"\n"):
            break
    return b"".join(parts) if size <= longest else None


def read_json_lines(
    feed: Feed, source: str, selection: Selection, *, is_plain: bool, stop: int = sys.maxsize
) -> Iterator[Event]:
    while feed.offset < stop and feed.peek(1):
        offset = feed.offset
        if (line := read_line(feed, 2 * selection.page_bytes + _LINE_STEP)) is None:
            yield Fault(source, offset, str(over_limit("page_bytes", selection.page_bytes)))
        elif line.strip():
            try:
                row = json.loads(line)
            except (ValueError, RecursionError) as error:
                why = (
                    "it is not UTF-8"
                    if isinstance(error, UnicodeError)
                    else f"it is not valid JSON ({getattr(error, 'msg', 'too deep')})"
                )
                yield Fault(source, offset, f"this line cannot be read: {why}")
                continue
            if not isinstance(row, dict):
                yield Fault(source, offset, "this line is not a JSON object")
                continue
            try:
                html, url = _columns(row, selection)
            except FastwrapError as error:
                yield Fault(source, offset, str(error))
            else:
                found = _row(row[html], row.get(url), source, offset, selection)
                yield found._replace(stored_size=len(line)) if is_plain and isinstance(found, Capture) else found


def row_group_sizes(file: IO[bytes]) -> list[int]:
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return [sum(group.column(at).total_compressed_size for at in range(group.num_columns)) for group in groups]


def read_parquet(file: IO[bytes], source: str, selection: Selection, groups: slice) -> Iterator[Event]:
    """A row's offset is its number."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except pa.ArrowException as error:
        raise FastwrapError(f"this Parquet file cannot be read: {error}") from None
    html, url = _columns(table.schema_arrow.names, selection)
    columns = [html, url] if url else [html]
    for group in range(table.num_row_groups)[groups]:
        number = sum(table.metadata.row_group(earlier).num_rows for earlier in range(group))
        try:
            for batch in table.iter_batches(_ROWS_AT_ONCE, [group], columns, use_threads=False):
                for row in batch.to_pylist():
                    yield _row(row[html], row.get(url), source, number, selection)
                    number += 1
        except (pa.ArrowException, OSError, UnicodeError) as error:
            if is_transient(error):
                raise
            yield Fault(source, number, f"the rest of this row group cannot be read: {error}")
