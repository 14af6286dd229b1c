"""Which records of a WARC or ARC file are pages."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from fastwrap.base.errors import PageError, as_refusal
from fastwrap.base.events import NOT_HTML, OTHER_URL, Capture, Event, Fault, Original, Selection, Skipped
from fastwrap.base.limits import over_limit
from fastwrap.base.media import is_asset_type, opens_as_html, page_type
from fastwrap.sources.compression import Damage
from fastwrap.sources.digests import Vouching
from fastwrap.sources.framing import ARC, Dialect, Record
from fastwrap.sources.http import REDIRECTS, Body, Head, decode_body, read_head

Fields = dict[bytes, bytes]  # by lower-case name

_FIELD = re.compile(rb"\n([A-Za-z-]+)[ \t]*:([^\n]*(?:\n[ \t][^\n]*)*)")
_FOLD = re.compile(rb"\s*\n\s*")
_RECORD_TYPES = (b"warcinfo", b"request", b"metadata", b"revisit", b"conversion", b"continuation")
_SNIFFED_BYTES = 64 << 10


def _fields(header: bytes, dialect: Dialect) -> Fields:
    if dialect is ARC and (line := ARC.opening.match(header)):
        return {
            b"warc-type": b"response",
            b"warc-target-uri": line["url"],
            b"warc-date": line["date"][:8] + b"T" + line["date"][8:],
            b"content-type": line["type"],
        }
    return {name.lower(): value.strip() for name, value in _FIELD.findall(header)}


def _uri(fields: Fields, name: bytes) -> str | None:
    uri = _FOLD.sub(b"", fields.get(name, b"")).decode(errors="replace")
    return (uri[1:-1] if uri.startswith("<") and uri.endswith(">") else uri) or None


def _date(fields: Fields, name: bytes = b"warc-date") -> datetime | None:
    try:
        date = datetime.fromisoformat(fields.get(name, b"").decode())
        return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _keys(fields: Fields, id_name: bytes) -> tuple[str, ...]:
    return tuple(filter(None, (_uri(fields, id_name), _uri(fields, b"warc-payload-digest"))))


def _other_status(head: Head, fields: Fields) -> Skipped:
    location = head.fields.get(b"location", b"").decode(errors="replace") if head.status in REDIRECTS else None
    return Skipped(f"status {head.status}", _uri(fields, b"warc-target-uri"), location, _date(fields))


def _revisit(record: Record, fields: Fields, selection: Selection) -> Skipped:
    head = read_head(record.data, record.start, record.end)
    if head and head.status != 304 and head.status not in selection.statuses:
        return _other_status(head, fields)
    url = _uri(fields, b"warc-target-uri")
    original = Original(
        _keys(fields, b"warc-refers-to"),
        _uri(fields, b"warc-refers-to-target-uri") or url,
        _date(fields, b"warc-refers-to-date") or _date(fields),
    )
    return Skipped("revisit whose original is not in the inputs", url, None, _date(fields), original)


def _body(record: Record, head: Head | None, selection: Selection) -> Body:
    if record.is_oversized:
        raise over_limit("page_bytes", selection.page_bytes)
    data = bytes(memoryview(record.data)[head.end if head else record.start : record.end])
    return decode_body(head, data, selection.page_bytes) if head else Body(data, True)


def _page(record: Record, fields: Fields, source: str, selection: Selection) -> Capture | Skipped:
    kind = fields.get(b"warc-type", b"").lower()
    if kind == b"revisit" and selection.for_links:
        return _revisit(record, fields, selection)
    if kind not in (b"response", b"resource"):
        return Skipped(f"{kind.decode() if kind in _RECORD_TYPES else 'unknown'} record")
    head = read_head(record.data, record.start, record.end) if kind == b"response" else None
    content_type = head.content_type if head else " ".join(fields.get(b"content-type", b"").decode("latin-1").split())
    url, is_asset = _uri(fields, b"warc-target-uri"), selection.with_assets and is_asset_type(content_type)
    if not is_asset and not selection.wants_url(url):
        return OTHER_URL
    if head and head.status not in selection.statuses:
        return _other_status(head, fields)
    if not is_asset and not selection.may_want(content_type):
        return NOT_HTML
    try:
        body = _body(record, head, selection)
    except PageError:
        start = head.end if head else record.start
        if page_type(content_type) or opens_as_html(bytes(record.data[start : start + _SNIFFED_BYTES])):
            raise
        return NOT_HTML  # a download of no stated type is no lost page
    if not is_asset and not selection.wants(content_type, body.data):
        return NOT_HTML
    is_partial = b"warc-truncated" in fields or b"warc-segment-number" in fields
    truncated = record.is_cut or is_partial or not body.is_complete
    keys = _keys(fields, b"warc-record-id") if selection.for_links else ()
    return Capture(
        body.data, source, url, _date(fields), record.offset, truncated, content_type, record.is_addressable, keys
    )


def read_archive(
    records: Iterable[Record | Damage], dialect: Dialect, source: str, selection: Selection
) -> Iterator[Event]:
    cut_at, vouching = None, Vouching()
    for record in records:
        if isinstance(record, Damage):
            if record.offset != cut_at:
                doubts = vouching.doubts(record.offset) if record.is_unchecked else ""
                yield Fault(source, record.offset, record.message + doubts)
            continue
        if record.is_cut:
            cut_at = record.offset
            yield Fault(source, record.offset, "the record is cut short")
        elif record.is_overlong:
            yield Fault(source, record.offset, "the record is longer than it declares, and was read up to the next")
        try:
            fields = _fields(record.header, dialect)
            found = _page(record, fields, source, selection)
            vouching.note(record, fields.get(b"warc-block-digest"), is_page=isinstance(found, Capture))
        except BaseException as error:
            yield Fault(source, record.offset, str(as_refusal(error)))
        else:
            yield found
