"""A file as blocks of plain bytes, whether it is compressed whole, record by record, or not at all."""

import io
import re
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import NamedTuple, Protocol, cast

from isal import igzip_lib

from fastwrap._core import Block, GzipWindow, RecordSieve, read_after

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

Bytes = bytes | bytearray  # libdeflate gives the latter, and a copy of every page is a cost

GZIP_MAGIC = b"\x1f\x8b\x08"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_LZ4_MAGIC = b"\x04\x22\x4d\x18"
_ZSTD_DICTIONARY_MAGIC = b"\x5d\x2a\x4d\x18"
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")  # pzstd writes one before each frame

_READ_BYTES = 1 << 20
_FEED_BYTES = 32 << 10
_LONG_MEMBER_FEED_BYTES = 4 << 10  # an error takes along all that its call has decoded
_SALVAGE_FEED_BYTES = 16
_MEMBER_OPENING_FEED_BYTES = 256 << 10  # zstd gives nothing before it has a whole block
_STEP_BYTES = 128 << 10
# A member up to this size is passed on only after its checksum has held.
_BLOCK_BYTES = 16 << 20
_LARGEST_DICTIONARY = 32 << 20
_ZSTD_HEADER_BYTES = 18
_OPENING_BYTES = 8 << 10


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes | memoryview, max_length: int, /) -> bytes: ...


class Codec(NamedTuple):
    name: str
    magic: bytes
    begin: Callable[[], Decompressor]
    errors: tuple[type[Exception], ...]


ISAL_ERROR = cast("type[Exception]", igzip_lib.IsalError)  # its stub has it as an instance
GZIP = Codec("gzip", GZIP_MAGIC, partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_GZIP), (ISAL_ERROR,))
# By default the library refuses the windows of `zstd --long`. Memory is taken only as far as the data fills them.
_begin_zstd = partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31})
ZSTD = Codec("zstd", ZSTD_MAGIC, _begin_zstd, (zstd.ZstdError,))


class Damage(NamedTuple):
    offset: int
    message: str
    salvage: Block | None = None  # what its member gave before it failed; from the damage on, that is garbled
    is_unchecked: bool = False  # some of its member has been passed on


class Feed:
    """Reads a stream forward, keeping a window that can be looked at again."""

    def __init__(self, stream: Readable, offset: int = 0, read_bytes: int = _READ_BYTES):
        self._read: Callable[[int], bytes] = getattr(stream, "read_some", stream.read)
        self._stream, self._read_bytes = stream, read_bytes
        self._is_remote = hasattr(stream, "read_some")
        self._window = b""
        self._window_start = offset
        self.offset = offset
        self.keep_from: int | None = None
        self._has_ended = False
        self._members: GzipWindow | None = None  # of the present window

    def _followed_by_more(self, kept: bytes, size: int) -> bytes:
        if type(self._stream) is io.BufferedReader and size <= _BLOCK_BYTES:
            return read_after(kept, self._stream, size)
        return kept + self._read(size)

    def peek(self, size: int) -> memoryview:
        """The next `size` bytes; fewer only at the end."""
        while (missing := self.offset + size - self._window_start - len(self._window)) > 0:
            start = self.offset
            if self.keep_from is not None and self.offset - self.keep_from <= _BLOCK_BYTES:
                start = self.keep_from
            kept = self._window[start - self._window_start :]
            window = self._followed_by_more(kept, max(missing, self._read_bytes))
            self._members = None
            if len(window) == len(kept):
                self._has_ended = True
                break
            if start != self.keep_from:
                self.keep_from = None
            self._window, self._window_start = window, start
        at = self.offset - self._window_start
        return memoryview(self._window)[at : at + size]

    def read(self, size: int = _READ_BYTES) -> bytes:
        view = self.peek(size)
        data = self._window if len(view) == len(self._window) else bytes(view)
        self.offset += len(data)
        return data

    def at_hand(self) -> int:
        """How many bytes there are without asking the stream, which for a remote file may be another request."""
        return self._window_start + len(self._window) - self.offset

    def horizon(self, stop: int) -> int:
        """Return how far a reader that ends at `stop` may look ahead. In a remote file that could take a request."""
        return stop if self._is_remote else sys.maxsize

    def kept(self) -> memoryview | None:
        if self.keep_from is None:
            return None
        return memoryview(self._window)[self.keep_from - self._window_start : self.offset - self._window_start]

    def whole_gzip_members(self, stop: int, sieve: RecordSieve | None) -> list[Block]:
        """Some of those that come next. There are none if the first is damaged or very large."""
        self.keep_from, least = None, 0
        while True:
            self._members = self._members or GzipWindow(self._window, self._window_start, self._has_ended)
            blocks, needed = self._members.take(self.offset, stop, self.horizon(stop), _BLOCK_BYTES, sieve)
            # With no sieve it may be a file that is gzipped as a whole, whose end is not worth waiting for.
            if not 0 < needed <= (_BLOCK_BYTES if sieve else _READ_BYTES // 2):
                break
            self.peek(max(needed, least))  # at first no more than is needed, since more could take another request
            least = 2 * self.at_hand()
        self.offset += sum(block.stored_size for block in blocks)
        return blocks

    def skip_to(self, magic: bytes) -> bool:
        while len(view := bytes(self.peek(_FEED_BYTES))) >= len(magic):
            found = view.find(magic)
            self.offset += found if found >= 0 else len(view) - len(magic) + 1
            if found >= 0:
                return True
        self.offset += len(view)
        return False


def _lz4() -> Codec:
    from lz4.frame import LZ4FrameDecompressor

    return Codec("LZ4", _LZ4_MAGIC, LZ4FrameDecompressor, (RuntimeError,))


def codec_by_name(feed: Feed, name: str) -> Codec | None:
    """For an archive whose first bytes are damaged: what its name says, if a later member bears that out."""
    if not (found := re.search(r"\.w?arc\.(gz|zst|lz4)$", name.lower())):
        return None
    codec = GZIP if found[1] == "gz" else ZSTD if found[1] == "zst" else _lz4()
    return codec if codec.magic in bytes(feed.peek(_READ_BYTES)) else None


def detect_codec(feed: Feed) -> Codec | None:
    """Look at the start of a file. A zstd dictionary there is read and stepped over."""
    opening = bytes(feed.peek(8))
    if opening.startswith(_LZ4_MAGIC):
        return _lz4()
    if opening.startswith(_ZSTD_DICTIONARY_MAGIC):
        content = feed.read(8 + min(int.from_bytes(opening[4:], "little"), _LARGEST_DICTIONARY))[8:]
        try:
            if content.startswith(ZSTD_MAGIC):
                content = zstd.ZstdDecompressor().decompress(content, _LARGEST_DICTIONARY)
            return ZSTD._replace(begin=partial(_begin_zstd, zstd.ZstdDict(content)))
        except (zstd.ZstdError, ValueError):
            raise OSError("the zstd dictionary at the start of the file is damaged") from None
    if _SKIPPABLE_FRAME.match(opening):
        return ZSTD
    return next((codec for codec in (GZIP, ZSTD) if opening.startswith(codec.magic)), None)


def _salvaged(member: memoryview, codec: Codec) -> bytes:
    """All that a member gives before its error, which lies in the last piece that it was fed."""
    decompressor, parts, size = codec.begin(), [], 0
    careful_from = max(0, len(member) - _FEED_BYTES)
    with suppress(EOFError, *codec.errors):
        for start, end in pairwise([0, *range(careful_from, len(member), _SALVAGE_FEED_BYTES), len(member)]):
            parts.append(decompressor.decompress(member[start:end], _BLOCK_BYTES))
            if (size := size + len(parts[-1])) >= _BLOCK_BYTES:
                break
    return b"".join(parts)


def _member_blocks(feed: Feed, codec: Codec) -> Generator[Block | Damage, None, bool]:
    """Returns whether the member is damaged, so that the next one must be sought."""
    start = offset = feed.keep_from = feed.offset
    decompressor, parts, size = codec.begin(), [], 0
    damaged = Damage(start, f"a {codec.name} member is damaged")
    while not decompressor.eof:
        data: bytes | memoryview = b""
        if decompressor.needs_input:
            if not (data := feed.peek(_FEED_BYTES if offset == start else _LONG_MEMBER_FEED_BYTES)):
                break
            feed.offset += len(data)
        try:
            parts.append(decompressor.decompress(data, _STEP_BYTES))
        except codec.errors:
            kept = feed.kept() if offset == start else None
            salvage = _salvaged(kept, codec) if kept else b"".join(parts)
            yield damaged._replace(salvage=Block(salvage, offset, offset == start))
            return True
        size += len(parts[-1])
        if size >= _BLOCK_BYTES or (offset != start and size >= _READ_BYTES):
            yield Block(b"".join(parts), offset, offset == start)
            offset, parts, size = offset + size, [], 0
    rest = Block(b"".join(parts), offset, offset == start)
    if decompressor.eof:
        feed.offset -= len(decompressor.unused_data or b"")
        if offset == start and codec is not GZIP and _has_run_into_next_member(feed, codec):
            yield damaged._replace(salvage=rest)
            return True
        if offset == start:
            rest = Block(rest.data, start, True, feed.offset - start)
    elif offset == start and _holds_another_member(feed, codec):
        yield damaged._replace(salvage=rest)
        return True
    yield rest
    if not decompressor.eof:
        yield Damage(start, f"the file ends in the middle of a {codec.name} member", is_unchecked=True)
    return False


def _holds_another_member(feed: Feed, codec: Codec) -> bool:
    """Whether the member that has just been read was in fact cut short, and ran on into the ones after it."""
    if (kept := feed.kept()) is None:
        return False
    search = Feed(io.BytesIO(b"".join([kept[1:], feed.peek(_MEMBER_OPENING_FEED_BYTES)])), 1)
    is_found = seek_member(search, codec, lambda opening: opening.startswith((b"WARC/", b"http")))
    return is_found and search.offset < len(kept)


def _has_run_into_next_member(feed: Feed, codec: Codec) -> bool:
    """Return whether a frame that has ended was cut short. With no checksum, it takes any bytes for its last ones."""
    following = bytes(feed.peek(len(codec.magic)))
    if not following or following == codec.magic or _SKIPPABLE_FRAME.match(following):
        return False
    return _holds_another_member(feed, codec)


def member_opening(feed: Feed, codec: Codec, size: int = 4096) -> bytes:
    """The first plain bytes of the member at the feed's offset; nothing if there is no member."""
    try:
        return codec.begin().decompress(feed.peek(_MEMBER_OPENING_FEED_BYTES), size)
    except codec.errors:
        return b""


def seek_member(feed: Feed, codec: Codec, fits: Callable[[bytes], object]) -> bool:
    while feed.skip_to(codec.magic):
        if fits(member_opening(feed, codec)):
            return True
        feed.offset += 1
    return False


def _unwanted_frame(feed: Feed, codec: Codec, stop: int, sieve: RecordSieve) -> Block | None:
    """Step over the zstd frame at the feed's offset and return its opening, if the sieve does not want its record.

    A frame is decoded a block at a time, so this saves time only if it has several.
    """
    try:
        size = zstd.get_frame_info(feed.peek(_ZSTD_HEADER_BYTES)).decompressed_size or 0
        reach = size + size // 64 + _ZSTD_HEADER_BYTES
        is_in_reach = feed.offset + reach <= feed.horizon(stop)
        if not (2 * _STEP_BYTES < size <= _BLOCK_BYTES and sieve.may_skip(size) and is_in_reach):
            return None
        if not sieve.passes_over(opening := member_opening(feed, codec, _OPENING_BYTES), size):
            return None
        data = bytes(feed.peek(reach))
        stored_size = zstd.get_frame_size(data)
    except zstd.ZstdError:
        return None
    # The blocks of a frame that is cut short would run on into the next frames.
    following = data.find(ZSTD_MAGIC, 1)
    if stored_size != (following if following >= 0 else len(data)):
        return None
    feed.offset += stored_size
    return Block(opening, feed.offset - stored_size, True, stored_size, size)


def _streamed_member(feed: Feed, codec: Codec) -> Iterator[Block | Damage]:
    """Yield the blocks of one member, and leave the feed at the next member even if this one is damaged."""
    start = feed.offset
    if (yield from _member_blocks(feed, codec)):
        if feed.keep_from is not None:
            feed.offset, feed.keep_from = start + 1, None
        seek_member(feed, codec, bool)


class Blocks:
    """After a damaged member, reading goes on at the next one. From `stop` on, none is inflated ahead."""

    def __init__(self, feed: Feed, codec: Codec | None, stop: int = sys.maxsize):
        self.ready = deque[Block | Damage]()  # those that have been inflated ahead
        self.is_plain = codec is None
        self.sieve: RecordSieve | None = None  # once it is set, the members that it does not want come as openings
        self._feed, self._codec, self._stop = feed, codec, stop
        # It must not refer to this object: a cycle would keep megabytes alive until the next garbage collection.
        self._rest_of_member: Iterator[Block | Damage] = iter(())

    def _read_on(self) -> bool:
        """Read what comes next in the file. Return False at its end."""
        feed, codec, stop = self._feed, self._codec, self._stop
        if not (first := feed.peek(1)):
            return False
        start = feed.offset
        if codec is None:
            self.ready.append(Block(feed.read(feed.at_hand()), start))
        elif first[0] == 0:
            padding = bytes(feed.peek(_FEED_BYTES))
            feed.offset += len(padding) - len(padding.lstrip(b"\0"))
        elif codec is GZIP and (members := feed.whole_gzip_members(stop, self.sieve)):
            self.ready += members
        elif codec.name == ZSTD.name and self.sieve and (frame := _unwanted_frame(feed, codec, stop, self.sieve)):
            self.ready.append(frame)
        else:
            self._rest_of_member = _streamed_member(feed, codec)
        return True

    def take(self) -> Block | Damage | None:
        while not self.ready:
            if (block := next(self._rest_of_member, None)) is not None:
                return block
            if not self._read_on():
                return None
        return self.ready.popleft()

    def put_back(self, *blocks: Block | Damage) -> None:
        self.ready.extendleft(reversed(blocks))


class DamagedError(OSError):
    pass


class PlainStream:
    """The blocks as a stream, for formats that cannot go on after damage. It ends there, and `check` says so.

    With `salvages`, it first gives what the damaged member held.
    """

    def __init__(self, blocks: Blocks, *, salvages: bool = False):
        self._blocks, self._salvages = blocks, salvages
        self._damage: Damage | None = None

    def read(self, _size: int = -1) -> bytes:
        while self._damage is None and (block := self._blocks.take()) is not None:
            if isinstance(block, Damage):
                self._damage = block
                return bytes(block.salvage.data) if block.salvage and self._salvages else b""
            if block.data:
                return bytes(block.data)
        return b""

    @property
    def is_damaged(self) -> bool:
        return self._damage is not None

    def check(self) -> None:
        if self._damage:
            doubt = "; no checksum vouches for the rows of this file, and the later ones may be garbled"
            raise DamagedError(self._damage.message + doubt * self._salvages)
