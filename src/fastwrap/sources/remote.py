"""A remote file, read in few and long requests. A read that fails is taken up at the same byte."""

import hashlib
import io
import os
import sys
import time
from contextlib import closing
from typing import Any, NamedTuple

from fastwrap.base.retrying import RetryableError
from fastwrap.sources.locations import is_http
from fastwrap.sources.portions import CLOSED_EARLY, ChangedError, Portion, UnreachableError, with_retries
from fastwrap.sources.stores import ask_store

OPENING_BYTES = 64 << 10

_VERSION_BYTES = 16 << 10
_SKIP_BYTES = 1 << 20
_LARGEST_GUESS = 64 << 20
_PARKING_SECONDS = 120


class Known(NamedTuple):
    """What a first look at a file has shown."""

    size: int | None = None
    version: str = ""
    opening: bytes = b""
    has_ranges: bool = True


class _Parked(NamedTuple):
    portion: Portion
    held: bytes  # what it has given already, of the bytes that the next reader wants
    since: float


_parked: dict[tuple[str, str, int], _Parked] = {}  # by location, version, and the first of those bytes
os.register_at_fork(after_in_child=_parked.clear)


def _ask(location: str, wanted: range, *, has_ranges: bool = True) -> Portion:
    if not is_http(location):
        return ask_store(location, wanted)
    from fastwrap.sources.http_files import ask_server

    return ask_server(location, wanted if has_ranges else None)


def version_by_content(opening: bytes) -> str:
    return hashlib.sha256(opening[:_VERSION_BYTES]).hexdigest()


def look_at(location: str, size: int = OPENING_BYTES) -> Known:
    """With one request. A HEAD would not do, since a URL is signed for GET alone."""

    def attempt() -> Known:
        with closing(_ask(location, range(size))) as portion:
            expected, opening = min(size, sys.maxsize if portion.stop is None else portion.stop), portion.read(size)
            if portion.stop is not None and len(opening) < expected:
                raise RetryableError(CLOSED_EARLY)
            version = portion.version or version_by_content(opening)
            return Known(portion.file_size, version, opening, portion.is_range and portion.file_size is not None)

    return with_retries(attempt)


class RemoteFile(io.RawIOBase):
    """If the server gives no ranges, the file is read as a stream, and again from its start to seek."""

    def __init__(self, location: str, known: Known, *, needs_ranges: bool = False):
        self._location, self._needs_ranges = location, needs_ranges
        self._size, self._version, self._held, self._has_ranges = known
        self._is_known_by_content = self._version == version_by_content(known.opening)
        self._at = self._held_at = 0
        self._portion: Portion | None = None
        self._expected = range(0)
        self._guess = OPENING_BYTES
        self._hand_over_at: int | None = None
        self._for_next: list[bytes] = []
        self.failure: OSError | None = None  # zipfile and pyarrow report it as damage
        self.may_be_cut = False

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END and self._size is None:
            raise OSError("this kind of file is read from its end, and the server does not tell its size")
        self._at = offset + (0, self._at, self._size or 0)[whence]
        return self._at

    def expect(self, wanted: range, hand_over_at: int | None = None) -> None:
        """These bytes will be read. From `hand_over_at` on, that is by the next file that this process opens there."""
        self._expected, self._hand_over_at, self._at = wanted, hand_over_at, wanted.start
        if parked := _parked.pop((self._location, self._version, wanted.start), None):
            self._portion, self._held, self._held_at = parked.portion, parked.held, wanted.start

    def _next_request(self, size: int) -> range:
        """Where nothing is expected, requests grow for as long as one follows on from another."""
        follows_on = self._portion is not None and self._portion.at == self._at
        self._guess = min(4 * self._guess, _LARGEST_GUESS) if follows_on else OPENING_BYTES
        stop = self._expected.stop if self._at in self._expected else self._at + max(size, self._guess)
        # The opening is all that tells the version of some files, and here it comes at no cost.
        start = 0 if self._is_known_by_content and self._at <= OPENING_BYTES else self._at
        return range(start, min(stop, self._size or sys.maxsize))

    def _check_version(self, portion: Portion) -> None:
        if self._size is not None and portion.file_size not in (None, self._size):
            raise ChangedError
        version = portion.version
        if self._is_known_by_content and portion.at == 0:
            if len(opening := portion.read(_VERSION_BYTES)) < min(_VERSION_BYTES, self._at):
                raise RetryableError(CLOSED_EARLY)
            version = version_by_content(opening)
        elif self._is_known_by_content and is_http(self._location):
            version = look_at(self._location, _VERSION_BYTES).version
        if version and self._version and version.removeprefix("W/") != self._version.removeprefix("W/"):
            raise ChangedError
        self._version = self._version or version
        self._size = self._size or portion.file_size

    def _open_portion(self, size: int) -> Portion:
        wanted = self._next_request(size)
        self._drop()
        portion = self._portion = _ask(self._location, wanted, has_ranges=self._has_ranges)
        if self._needs_ranges and not portion.is_range:
            raise UnreachableError("the server sends only whole files, and one record needs a range")
        if portion.at > self._at:
            raise UnreachableError("the server sent other bytes than it was asked for")
        self._check_version(portion)
        return portion

    def _is_on_its_way(self, portion: Portion) -> bool:
        is_near = portion.at <= self._at and (self._at - portion.at <= _SKIP_BYTES or not portion.is_range)
        return is_near and (portion.stop is None or self._at < portion.stop)

    def _attempt(self, size: int) -> bytes:
        try:
            portion = (
                self._portion if self._portion and self._is_on_its_way(self._portion) else self._open_portion(size)
            )
            promised = portion.stop
            while portion.at < self._at and portion.read(min(self._at - portion.at, _SKIP_BYTES)):
                pass
            data = portion.read(size) if portion.at == self._at else b""
            if not data and (portion.stop != promised or self._at < (self._size or 0)):
                raise RetryableError(CLOSED_EARLY)
        except BaseException:
            self._drop()
            raise
        self.may_be_cut = not data and not portion.has_end_mark
        return data

    def read_some(self, size: int) -> bytes:
        """No more than one request gives, so that reading ahead does not make another."""
        if not size or (self._size is not None and self._at >= self._size):
            return b""
        if 0 <= (start := self._at - self._held_at) < len(self._held):
            data = self._held[start : start + size]
        else:
            try:
                data = with_retries(lambda: self._attempt(size))
            except OSError as error:
                self.failure = error
                raise
        if self._hand_over_at is not None and self._at + len(data) > self._hand_over_at:
            self._for_next.append(data[max(0, self._hand_over_at - self._at) :])
        self._at += len(data)
        return data

    def read(self, size: int = -1) -> bytes:
        parts, left = [], sys.maxsize if size < 0 else size
        while part := self.read_some(min(left, _LARGEST_GUESS)):
            parts.append(part)
            left -= len(part)
        return b"".join(parts)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _drop(self) -> None:
        portion, self._portion = self._portion, None
        if portion:
            portion.close()

    def _park(self, portion: Portion, start: int) -> None:
        for key, parked in list(_parked.items()):
            if time.monotonic() - parked.since > _PARKING_SECONDS and _parked.pop(key, None) is not None:
                parked.portion.close()
        unread = self._held[max(start, self._at) - self._held_at :] if self._at >= self._held_at else b""
        _parked[self._location, self._version, start] = _Parked(
            portion, b"".join([*self._for_next, unread]), time.monotonic()
        )

    def close(self) -> None:
        if self._portion and self._hand_over_at is not None:
            self._park(self._portion, self._hand_over_at)
            self._portion = None
        self._drop()
        super().close()
