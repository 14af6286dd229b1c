"""Which pages can be trusted when many records share one compressed member, whose checksum comes only at its end."""

import base64
import hashlib

from fastwrap._core import warc_fields
from fastwrap.sources.framing import Record


def _holds(record: Record) -> bool | None:
    """None if there is nothing to go by."""
    label, _, written = warc_fields(record.header).get(b"warc-block-digest", b"").lower().partition(b":")
    algorithm = label.decode("latin-1").replace("-", "")
    if algorithm not in ("md5", "sha1", "sha256", "sha512") or record.is_oversized or record.is_cut:
        return None
    found = hashlib.new(algorithm, memoryview(record.data)[record.start : record.end], usedforsecurity=False).digest()
    return written.rstrip(b"=") in (base64.b32encode(found).lower().rstrip(b"="), found.hex().encode())


class Vouching:
    """Follows the records of the member in hand."""

    def __init__(self) -> None:
        self._has_right_digests = False
        self._doubted = 0
        self._first = self._last = 0  # offsets of the pages that are doubted

    def is_garbled(self, record: Record, *, is_page: bool) -> bool:
        """Whether it is a page that its digest shows to be so. Some writers get every digest wrong."""
        if record.is_addressable:
            self._doubted = 0
        if not is_page:
            return False
        holds = None if record.is_addressable else _holds(record)
        if holds is False and self._has_right_digests:
            return True
        if holds:
            self._has_right_digests = True
        else:
            self._first, self._last = self._first if self._doubted else record.offset, record.offset
            self._doubted += 1
        return False

    def doubts(self, member_offset: int) -> str:
        """What to add to the fault, once the member has turned out to be damaged."""
        count, self._doubted = self._doubted, 0
        if not count or self._last < member_offset:
            return ""
        pages = f"{count:,} page{'s' * (count != 1)} with an _offset from {self._first} to {self._last}"
        return f"; no checksum vouches for the rows of {pages}, and the later ones may be garbled"
