"""Which records of a WARC or ARC file are pages."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from fastwrap.errors import PageError
from fastwrap.limits import over_limit
from fastwrap.sources.compression import Damage
from fastwrap.sources.events import (
    NOT_HTML,
    OTHER_URL,
    Capture,
    Event,
    Fault,
    Selection,
    Skipped,
    is_asset_type,
)
from fastwrap.sources.http import REDIRECTS, Body, decode_body, read_head
from fastwrap.sources.records import ARC, Dialect, Record

_WARC_FIELD = re.compile(rb"(?i)\n(warc-(?:type|target-uri|date|truncated|segment-number)|content-type)[ \t]*:([^\n]*)")
_RECORD_TYPES = ("warcinfo", "request", "metadata", "revisit", "conversion", "continuation")


class _Fields(NamedTuple):
    kind: str
    url: str | None
    date: bytes
    content_type: str
    is_partial: bool


def _fields(header: bytes, dialect: Dialect) -> _Fields:
    if dialect is ARC and (line := ARC.opening.match(header)):
        date = line["date"][:8] + b"T" + line["date"][8:]
        return _Fields("response", line["url"].decode(errors="replace"), date, line["type"].decode("latin-1"), False)
    found = {name.lower(): value.strip() for name, value in _WARC_FIELD.findall(header)}
    url = found.get(b"warc-target-uri", b"").decode(errors="replace")
    return _Fields(
        found.get(b"warc-type", b"").decode("latin-1").lower(),
        (url[1:-1] if url.startswith("<") and url.endswith(">") else url) or None,
        found.get(b"warc-date", b""),
        found.get(b"content-type", b"").decode("latin-1"),
        b"warc-truncated" in found or b"warc-segment-number" in found,
    )


def _date(written: bytes) -> datetime | None:
    try:
        date = datetime.fromisoformat(written.decode())
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _page(record: Record, dialect: Dialect, source: str, selection: Selection) -> Capture | Skipped:
    fields = _fields(record.header, dialect)
    if fields.kind not in ("response", "resource"):
        return Skipped(f"{fields.kind if fields.kind in _RECORD_TYPES else 'unknown'} record")
    head = read_head(record.data, record.start, record.end) if fields.kind == "response" else None
    content_type = head.content_type if head else fields.content_type
    is_asset = selection.with_assets and is_asset_type(content_type)
    if not is_asset and not selection.wants_url(fields.url):
        return OTHER_URL
    if head and head.status not in selection.statuses:
        location = head.fields.get(b"location", b"").decode(errors="replace")
        return Skipped(f"status {head.status}", fields.url, location if head.status in REDIRECTS else None)
    if not is_asset and not selection.wants_type(content_type):
        return NOT_HTML
    if record.is_oversized:
        raise over_limit("page_bytes", selection.page_bytes)
    data = bytes(memoryview(record.data)[head.end if head else record.start : record.end])
    body = decode_body(head, data, selection.page_bytes) if head else Body(data, True)
    truncated = record.is_cut or fields.is_partial or not body.is_complete
    return Capture(
        body.data, source, fields.url, _date(fields.date), record.offset, truncated, content_type, record.is_addressable
    )


def read_archive(
    records: Iterable[Record | Damage], dialect: Dialect, source: str, selection: Selection
) -> Iterator[Event]:
    cut_at = None
    for record in records:
        if isinstance(record, Damage):
            if record.offset != cut_at:
                yield Fault(source, record.offset, record.message)
            continue
        if record.is_cut:
            cut_at = record.offset
            yield Fault(source, record.offset, "the record is cut short")
        elif record.is_overlong:
            yield Fault(source, record.offset, "the record is longer than it declares, and was read up to the next")
        try:
            yield _page(record, dialect, source, selection)
        except PageError as error:
            yield Fault(source, record.offset, str(error))
