"""The pages of a WARC or ARC file. The sieve decides about each record, and asks here for what is not plain."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from fastwrap._core import Interest, PageBatch, RecordSieve
from fastwrap.base.errors import PageError
from fastwrap.base.events import Fault, Original, Skipped
from fastwrap.base.limits import over_limit
from fastwrap.base.media import combined_type, identified_type, is_asset_type, page_type
from fastwrap.sources.bodies import Body, decode_body
from fastwrap.sources.compression import Damage
from fastwrap.sources.digests import Vouching
from fastwrap.sources.framing import RecordReader
from fastwrap.sources.selection import Selection

Fields = dict[bytes, bytes]  # by lower-case name

REDIRECTS = (301, 302, 303, 307, 308)

_FOLD = re.compile(rb"\s*\n\s*")
_SNIFFED_BYTES = 64 << 10


class RecordRules:
    def __init__(self, selection: Selection):
        self.selection = selection

    def type_and_interest(self, written: bytes) -> tuple[str | None, Interest]:
        """`written` is the record's Content-Type. A NUL and the type that the crawler identified may follow."""
        declared, _, identified = written.decode("latin-1").partition("\0")
        content_type, selection = combined_type([declared]), self.selection
        if page_type(identified) in selection.types:
            content_type = identified_type(content_type, identified)
        if selection.with_assets and is_asset_type(content_type):
            return content_type, Interest.WANTED_ASSET
        content_type = selection.retyped(content_type)
        if page_type(content_type) is None and selection.types & {"html", "pdf"}:
            return content_type, Interest.WANTED_IF_PAGE
        return content_type, Interest.WANTED if selection.wants(content_type, b"") else Interest.UNWANTED

    def uri(self, written: bytes) -> str | None:
        uri = (_FOLD.sub(b"", written) if b"\n" in written else written).decode(errors="replace")
        return (uri[1:-1] if uri.startswith("<") and uri.endswith(">") else uri) or None

    def date(self, written: bytes) -> datetime | None:
        try:
            date = datetime.fromisoformat(written.decode())
            return date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            return None

    def body(
        self,
        stored: bytes,
        is_complete: bool,
        packing: tuple[bool, bool] | None,
        is_oversized: bool,
        interest: Interest,
    ) -> Body | None:
        """None if it turns out to be no page. `packing` is what its HTTP head says, as `decode_body` takes it."""
        needs_look = interest == Interest.WANTED_IF_PAGE
        body = Body(stored, is_complete)
        try:
            if is_oversized:
                raise over_limit("page_bytes", self.selection.page_bytes)
            if packing:
                body = decode_body(body, *packing, self.selection.page_bytes)
        except PageError:
            if needs_look and not self.selection.wants_untyped(stored[:_SNIFFED_BYTES]):
                return None  # a download of no stated type is no lost page
            raise
        return None if needs_look and not self.selection.wants_untyped(body.data) else body

    def keys(self, fields: Fields, id_name: bytes = b"warc-record-id") -> tuple[str, ...]:
        return tuple(key for name in (id_name, b"warc-payload-digest") if (key := self.uri(fields.get(name, b""))))

    def _signpost(self, reason: str, fields: Fields) -> Skipped:
        return Skipped(
            reason, self.uri(fields.get(b"warc-target-uri", b"")), date=self.date(fields.get(b"warc-date", b""))
        )

    def other_status(self, status: int, location: bytes, fields: Fields) -> Skipped:
        target = location.decode(errors="replace") if status in REDIRECTS else None
        return self._signpost(f"status {status}", fields)._replace(location=target)

    def revisit(self, fields: Fields) -> Skipped:
        revisit = self._signpost("revisit whose original is not in the inputs", fields)
        original = Original(
            self.keys(fields, b"warc-refers-to"),
            self.uri(fields.get(b"warc-refers-to-target-uri", b"")) or revisit.url,
            self.date(fields.get(b"warc-refers-to-date", b"")) or revisit.date,
        )
        return revisit._replace(original=original)


def read_archive(
    records: RecordReader, pages: PageBatch, source: str, selection: Selection, *, is_file: bool = True
) -> Iterator[Fault | None]:
    """Adds to `pages`, and yields a None whenever it may have. Unless it `is_file`, it lies in another."""
    sieve, vouching, cut_at = RecordSieve(pages, source, RecordRules(selection), is_file), Vouching(), None
    for record in records.read(sieve):
        if isinstance(record, Damage):
            if record.offset != cut_at:
                doubts = vouching.doubts(record.offset) if record.is_unchecked else ""
                yield Fault(source, record.offset, record.message + doubts)
            continue
        if record is not None:
            if record.is_cut:
                cut_at = record.offset
                yield Fault(source, record.offset, "the record is cut short")
            elif record.is_overlong:
                yield Fault(source, record.offset, "the record is longer than it declares, and was read up to the next")
            count = len(pages)
            sieve.take_record(record)
            if vouching.is_garbled(record, is_page=len(pages) > count):
                pages.drop_last()
                yield Fault(source, record.offset, "the record does not match its digest")
        yield None
