"""Finds the records of a WARC or ARC file, trusting a declared length only if the next record starts where it says.

The sieve takes sound records by itself. This finds the ends of the others, and of those that lie across blocks.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fastwrap._core import LONGEST_HEADER, Block, RecordSieve, find_warc_record, opens_warc_record, warc_record_sizes
from fastwrap.sources.compression import Blocks, Bytes, Damage

_HOLE = bytes(64)
_CLOSING = b"\r\n\r\n"
_HOLDS_ARCHIVE = re.compile(rb"(?i)\nContent-Type: *application/(?:x-)?warc *\r?\n")
_BLANK_LINES = re.compile(rb"[\r\n]*")
_ARC_LINE = re.compile(
    rb"(?P<url>[a-zA-Z][a-zA-Z0-9+.-]{1,15}:[^\n]{0,8192}?) \S{1,45} (?P<day>[0-9]{8})(?P<time>[0-9]{4,6}) "
    rb"(?P<type>[^\n]{0,1024}) (?P<length>[0-9]{1,18})\r?\n"
)
_LATER_ARC_LINE = re.compile(rb"(?<=\n)" + _ARC_LINE.pattern)
_ARC_AS_WARC = (
    b"WARC/1.0\nWARC-Type: response\nWARC-Target-URI: %(url)b\nWARC-Date: %(day)bT%(time)b\nContent-Type: %(type)b\n\n"
)


class Dialect(NamedTuple):
    name: str
    opens: Callable[[Bytes, int], bool]  # whether a record starts there
    find: Callable[[Bytes, int, int], int]  # the first thing between two places that looks like a record, or -1
    sizes: Callable[[Bytes, int], tuple[int, int] | None]  # of the header there and of its content, if it is valid
    as_warc: Callable[[Bytes], bytes]  # a header


def _opens_arc_record(data: Bytes, start: int) -> bool:
    return _ARC_LINE.match(data, start) is not None


def _find_arc_record(data: Bytes, start: int, end: int) -> int:
    return found.start() if (found := _LATER_ARC_LINE.search(data, start, end)) else -1


def _arc_record_sizes(data: Bytes, start: int) -> tuple[int, int] | None:
    return (line.end() - start, int(line["length"])) if (line := _ARC_LINE.match(data, start)) else None


def _arc_as_warc(header: Bytes) -> bytes:
    line = _ARC_LINE.match(header)
    assert line
    return _ARC_AS_WARC % {name.encode(): value for name, value in line.groupdict().items()}


WARC = Dialect("WARC", opens_warc_record, find_warc_record, warc_record_sizes, bytes)
ARC = Dialect("ARC", _opens_arc_record, _find_arc_record, _arc_record_sizes, _arc_as_warc)


def detect_dialect(opening: Bytes) -> Dialect | None:
    opening = opening.lstrip(b"\r\n")
    return WARC if opening.startswith(b"WARC/") else ARC if ARC.opens(opening, 0) else None


class Record(NamedTuple):
    offset: int
    header: bytes  # as a WARC has it
    data: Bytes  # the content is data[start:end]
    start: int
    end: int
    is_cut: bool = False
    is_overlong: bool = False  # it ran on past its declared length
    is_oversized: bool = False  # then only the start of the content is there
    is_addressable: bool = True  # its offset is a place in the file, not inside a compressed member
    stored_size: int = 0  # as in a Capture


class RecordReader:
    """Reads records up to the first that starts at or after `stop`, and leaves that one's offset in `next_offset`."""

    def __init__(self, blocks: Blocks, dialect: Dialect, *, largest: int, stop: int):
        self._blocks, self._dialect, self._largest, self._stop = blocks, dialect, largest, stop
        self._data: Bytes = b""
        self._at = 0
        self._base = 0  # the offset of data[0]
        self._member_offset: int | None = None
        self._member_size = 0
        self.next_offset: int | None = None

    def _is_worth_salvaging(self, salvage: Block) -> bool:
        """A damaged member of one record is lost. In a member of many, those before the damage are as good as ever."""
        if not salvage.opens_member:
            return True
        sizes = self._dialect.sizes(salvage.data, 0)
        return sizes is not None and self._dialect.find(salvage.data, sum(sizes), sum(sizes) + LONGEST_HEADER) >= 0

    def _next_block(self) -> Block | Damage | None:
        while (block := self._blocks.take()) is not None:
            if isinstance(block, Block):
                if block.data:
                    break
            elif block.salvage and self._is_worth_salvaging(block.salvage):
                self._blocks.put_back(block.salvage, block._replace(salvage=None, is_unchecked=True))
            else:
                return block._replace(salvage=None)
        return block

    def _fill(self, size: int) -> bool:
        """Have `size` bytes at hand, unless the file ends, or damage or a new record comes first."""
        have = len(self._data) - self._at
        parts = []
        while have < size and (block := self._next_block()) is not None:
            if isinstance(block, Damage) or (block.opens_member and self._dialect.opens(block.data, 0)):
                self._blocks.put_back(block)
                break
            if not have:
                self._base = block.offset - self._at
            parts.append(block.data)
            have += len(block.data)
        if parts:
            self._data = b"".join([memoryview(self._data)[self._at :], *parts])
            self._base, self._at = self._base + self._at, 0
        return have >= size

    def _after_blank_lines(self, start: int) -> int:
        blank = _BLANK_LINES.match(self._data, start)
        return blank.end() if blank else start

    def _skip_blank_lines(self) -> bool:
        while self._fill(1):
            self._at = self._after_blank_lines(self._at)
            if self._at < len(self._data):
                return True
        return False

    def synchronise(self) -> int | None:
        """Move to the next thing that looks like a record, and return its offset."""
        while True:
            more = self._fill(2 * LONGEST_HEADER)
            if (found := self._dialect.find(self._data, self._at, len(self._data))) >= 0:
                self._at = found
                return self._base + self._at
            self._at = len(self._data) - (LONGEST_HEADER if more else 0)
            if not more:
                return None

    def _true_end(self, header_size: int, length: int) -> int:
        """Where the content ends, counted from the start of the record."""
        declared, dialect = header_size + length, self._dialect
        self._fill(declared + LONGEST_HEADER)
        data, start, declared_end = self._data, self._at + header_size, self._at + declared
        if declared_end <= len(data):
            after = self._after_blank_lines(declared_end)
            if after == len(data) or dialect.opens(data, after):
                return declared
            # What follows a proper closing is the next record's damage, not more of this one.
            is_closed = dialect is WARC and data.startswith(_CLOSING, declared_end)
            if is_closed and dialect.find(data, start, declared_end) < 0:
                return declared
        following = dialect.find(data, start, len(data))
        if declared_end > len(data) and _HOLDS_ARCHIVE.search(data, self._at, max(following, 0)):
            following = -1  # the file is cut inside a stored archive, whose records are not the file's own
        end = following if following >= 0 else len(data)
        # A hole of zeros, or the body of a record that has lost its header, is no part of this one.
        if (hole := data.find(_HOLE, start, end)) >= 0:
            return hole - self._at
        if data.find(b"\r\n\r\nHTTP/1", declared_end, end) >= 0:
            return declared
        return end - self._at - (len(_CLOSING) if data.endswith(_CLOSING, start, end) else 0)

    def _skip_oversized(self, offset: int, header: bytes, header_size: int, length: int) -> Record:
        data = self._data[self._at : self._at + header_size + LONGEST_HEADER]
        left = header_size + length
        while left and self._fill(1):
            step = min(left, len(self._data) - self._at)
            self._at += step
            left -= step
        return Record(offset, header, data, header_size, len(data), is_cut=left > 0, is_oversized=True)

    def _read_record(self, offset: int) -> Record | Damage:
        member = self._data
        self._fill(LONGEST_HEADER)
        if not (sizes := self._dialect.sizes(self._data, self._at)):
            self._at += 1
            self.synchronise()
            return Damage(offset, f"there is no valid {self._dialect.name} record here")
        header_size, length = sizes
        header = self._dialect.as_warc(self._data[self._at : self._at + header_size])
        if length > self._largest and self._fill(self._largest):
            record = self._skip_oversized(offset, header, header_size, length)
        else:
            size = self._true_end(header_size, length)
            start, self._at = self._at + header_size, self._at + size
            excess = size - header_size - length
            # Some writers count the line ends that close a record.
            tolerance = len(_CLOSING) if self._data.startswith(_CLOSING, self._at) else 0
            is_cut, is_overlong = excess < -tolerance, excess > len(_CLOSING)
            record = Record(offset, header, self._data, start, self._at, is_cut, is_overlong)
            if self._blocks.is_plain and not excess:
                record = record._replace(stored_size=size + self._after_blank_lines(self._at) - self._at)
            elif offset == self._member_offset and not excess and self._after_blank_lines(self._at) == len(self._data):
                record = record._replace(stored_size=self._member_size if self._data is member else 0)
        return record._replace(is_addressable=self._blocks.is_plain or offset == self._member_offset)

    def _offer(self, block: Block, sieve: RecordSieve) -> bool:
        """Return whether the sieve takes the block, as a member that holds one record."""
        return self._dialect is WARC and sieve.take_members(deque([block]), self._stop)

    def read(self, sieve: RecordSieve) -> Iterator[Record | Damage | None]:
        """The records that the sieve has not taken, and a None each time that it has taken some."""
        if self._dialect is WARC:
            self._blocks.sieve = sieve
        while True:
            if self._skip_blank_lines():
                offset = self._base + self._at
                if self._blocks.is_plain and offset >= self._stop:
                    self.next_offset = offset
                    return
                if self._blocks.is_plain and self._dialect is WARC:
                    self._at = sieve.take_records(self._data, self._at, self._base, self._stop)
                yield self._read_record(offset) if self._base + self._at == offset else None
            elif self._dialect is WARC and sieve.take_members(self._blocks.ready, self._stop):
                yield None
            elif not isinstance(block := self._next_block(), Block):
                if block is None:
                    return
                yield block
            elif block.offset >= self._stop:
                self.next_offset = block.offset
                return
            elif self._offer(block, sieve):
                yield None
            else:
                self._data, self._at, self._base, self._member_offset = block.data, 0, block.offset, block.offset
                self._member_size = block.stored_size
