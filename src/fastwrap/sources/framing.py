"""Finds the records of a WARC or ARC file, trusting a declared length only if the next record starts where it says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fastwrap.sources.compression import Block, Bytes, Damage

_LONGEST_HEADER = 256 << 10
_HOLE = bytes(64)
_BLANK_LINES = re.compile(rb"[\r\n]*")
_HEADER_END = re.compile(rb"\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"(?i)\ncontent-length[ \t]*:(?:\r?\n(?=[ \t])|[ \t])*([0-9]{1,18})[ \t]*\r?\n")


class Dialect(NamedTuple):
    name: str
    opening: re.Pattern[bytes]  # how a record starts
    search: re.Pattern[bytes]  # the same, where it is not known that one starts


_WARC_OPENING = re.compile(rb"WARC/[01]\.[0-9]+\r?\n(?=[A-Za-z][A-Za-z-]*:)")
_ARC_LINE = (
    rb"(?P<url>[a-zA-Z][a-zA-Z0-9+.-]{1,15}:[^\n]{0,8192}?) \S{1,45} (?P<date>[0-9]{12,14}) (?P<type>[^\n]{0,1024}) "
    rb"(?P<length>[0-9]{1,18})\r?\n"
)
WARC = Dialect("WARC", _WARC_OPENING, _WARC_OPENING)
ARC = Dialect("ARC", re.compile(_ARC_LINE), re.compile(rb"(?<=\n)" + _ARC_LINE))


def detect_dialect(opening: Bytes) -> Dialect | None:
    opening = opening.lstrip(b"\r\n")
    return WARC if opening.startswith(b"WARC/") else ARC if ARC.opening.match(opening) else None


def _holds_several_records(data: Bytes, dialect: Dialect) -> bool:
    """Whether the first record ends where it says, and a second follows."""
    if not (opening := dialect.opening.match(data)):
        return False
    if dialect is ARC:
        end = opening.end() + int(opening["length"])
    elif (blank := _HEADER_END.search(data)) and (length := _CONTENT_LENGTH.search(data, 0, blank.end())):
        end = blank.end() + int(length[1])
    else:
        return False
    return dialect.search.search(data, min(end, len(data)), min(end + _LONGEST_HEADER, len(data))) is not None


def _with_records_salvaged(blocks: Iterator[Block | Damage], dialect: Dialect) -> Iterator[Block | Damage]:
    """A damaged member of one record is lost. In a member of many, those before the damage are as good as ever."""
    for block in blocks:
        if isinstance(block, Block):
            if block.data:
                yield block
        elif block.salvage and (not block.salvage.opens_member or _holds_several_records(block.salvage.data, dialect)):
            yield block.salvage
            yield block._replace(is_unchecked=True)
        else:
            yield block


class Record(NamedTuple):
    offset: int
    header: bytes
    data: Bytes  # the content is data[start:end]
    start: int
    end: int
    is_cut: bool = False
    is_overlong: bool = False  # it ran on past its declared length
    is_oversized: bool = False  # then only the start of the content is there
    is_addressable: bool = True  # its offset is a place in the file, not inside a compressed member


class RecordReader:
    """Reads records up to the first that starts at or after `stop`, and leaves that one's offset in `next_offset`."""

    def __init__(
        self, blocks: Iterator[Block | Damage], dialect: Dialect, *, is_plain: bool, largest: int, stop: int | None
    ):
        self._blocks = _with_records_salvaged(blocks, dialect)
        self._dialect = dialect
        self._is_plain = is_plain
        self._largest = largest
        self._stop = stop
        self._data: Bytes = b""
        self._at = 0
        self._base = 0  # the offset of data[0]
        self._held: Block | Damage | None = None  # what comes next, if it does not continue the data
        self.next_offset: int | None = None

    def _fill(self, size: int) -> bool:
        """Have `size` bytes at hand, unless the file ends, or damage or a new record comes first."""
        have = len(self._data) - self._at
        parts = []
        while have < size and self._held is None and (block := next(self._blocks, None)) is not None:
            if isinstance(block, Damage) or (block.opens_member and self._dialect.opening.match(block.data)):
                self._held = block
            else:
                if not have:
                    self._base = block.offset - self._at
                parts.append(block.data)
                have += len(block.data)
        if parts:
            self._data = b"".join([self._data[self._at :], *parts])
            self._base, self._at = self._base + self._at, 0
        return have >= size

    def _skip_blank_lines(self) -> bool:
        while self._fill(1):
            if blank := _BLANK_LINES.match(self._data, self._at):
                self._at = blank.end()
            if self._at < len(self._data):
                return True
        return False

    def synchronise(self) -> int | None:
        """Move to the next thing that looks like a record, and return its offset."""
        while True:
            more = self._fill(2 * _LONGEST_HEADER)
            if found := self._dialect.search.search(self._data, self._at):
                self._at = found.start()
                return self._base + self._at
            self._at = len(self._data) - (_LONGEST_HEADER if more else 0)
            if not more:
                return None

    def _read_header(self) -> tuple[int, int] | None:
        """The sizes of the header and of the content."""
        self._fill(_LONGEST_HEADER)
        if not (opening := self._dialect.opening.match(self._data, self._at)):
            return None
        if self._dialect is ARC:
            return opening.end() - self._at, int(opening["length"])
        end = _HEADER_END.search(self._data, self._at, self._at + _LONGEST_HEADER)
        if not end or self._dialect.search.search(self._data, self._at + 1, end.end()):
            return None
        length = _CONTENT_LENGTH.search(self._data, self._at, end.end())
        return (end.end() - self._at, int(length[1])) if length else None

    def _true_end(self, header_size: int, length: int) -> int:
        """Where the content ends, counted from the start of the record."""
        declared = header_size + length
        if self._fill(declared + _LONGEST_HEADER) or len(self._data) - self._at >= declared:
            blank = _BLANK_LINES.match(self._data, self._at + declared)
            after = blank.end() if blank else 0
            if after == len(self._data) or self._dialect.opening.match(self._data, after):
                return declared
            # What follows a proper closing is the next record's damage, not more of this one.
            is_closed = self._dialect is WARC and self._data.startswith(b"\r\n\r\n", self._at + declared)
            if is_closed and not WARC.search.search(self._data, self._at + header_size, self._at + declared):
                return declared
        start = self._at + header_size
        following = self._dialect.search.search(self._data, start)
        end = following.start() if following else len(self._data)
        # A hole of zeros, or the body of a record that has lost its header, is no part of this one.
        if (hole := self._data.find(_HOLE, start, end)) >= 0:
            return hole - self._at
        if self._data.find(b"\r\n\r\nHTTP/1", self._at + declared, end) >= 0:
            return declared
        return end - self._at - (4 if self._data.endswith(b"\r\n\r\n", start, end) else 0)

    def _skip_oversized(self, offset: int, header_size: int, length: int) -> Record:
        data = self._data[self._at : self._at + header_size + _LONGEST_HEADER]
        left = header_size + length
        while left and self._fill(1):
            step = min(left, len(self._data) - self._at)
            self._at += step
            left -= step
        return Record(
            offset, bytes(data[:header_size]), data, header_size, len(data), is_cut=left > 0, is_oversized=True
        )

    def _read_record(self, offset: int) -> Record | Damage:
        if not (sizes := self._read_header()):
            self._at += 1
            self.synchronise()
            return Damage(offset, f"there is no valid {self._dialect.name} record here")
        header_size, length = sizes
        if length > self._largest and self._fill(self._largest):
            return self._skip_oversized(offset, header_size, length)
        size = self._true_end(header_size, length)
        start, self._at = self._at + header_size, self._at + size
        header = bytes(self._data[start - header_size : start])
        # Some writers count the line ends that close a record.
        excess = size - header_size - length
        return Record(offset, header, self._data, start, self._at, is_cut=excess < -4, is_overlong=excess > 4)

    def __iter__(self) -> Iterator[Record | Damage]:
        member_offset = None
        while True:
            if self._skip_blank_lines():
                offset = self._base + self._at
                if self._is_plain and self._stop is not None and offset >= self._stop:
                    self.next_offset = offset
                    return
                record = self._read_record(offset)
                if not self._is_plain and offset != member_offset and isinstance(record, Record):
                    record = record._replace(is_addressable=False)
                yield record
                continue
            held, self._held = self._held, None
            if held is None:
                return
            if isinstance(held, Damage):
                yield held
            elif self._stop is not None and held.offset >= self._stop:
                self.next_offset = held.offset
                return
            else:
                self._data, self._at, self._base = held.data, 0, held.offset
                member_offset = held.offset
