"""Remote files, through fsspec. A failed read is tried again from the same byte."""

import hashlib
import io
import re
from collections.abc import Callable
from typing import Any, TypeVar

from fastwrap.base.errors import FastwrapError
from fastwrap.base.retrying import SetbackError, may_pass, retried

Result = TypeVar("Result")

_PAUSES = (0.2, 0.5, 2, 5, 15)
_BLOCK_BYTES = 4 << 20
_STALL_SECONDS = 60
_OPENING_BYTES = 16 << 10
_VERSION_KEYS = ("ETag", "etag", "mtime", "LastModified", "Last-Modified")


class UnreachableError(OSError):
    """A read that failed, and may succeed later. Even a refusal can pass, as when a signature has run out."""


def is_remote(location: str) -> bool:
    return re.match(r"[a-zA-Z][a-zA-Z0-9+.-]+://", location) is not None


def without_secrets(location: str) -> str:
    """A remote file's name as it is written in rows and messages: no password, and no signed query."""
    return re.sub(r"(?<=://)[^/]*@|\?[^/]*=.*", "", location) if is_remote(location) else location


def _is_final(error: BaseException) -> bool:
    """fsspec's HTTP file system reports every failure as a missing file, with the real one as its cause."""
    cause = error.__cause__ or error
    if isinstance(status := getattr(cause, "status", None), int):
        return not may_pass(status)
    return isinstance(cause, FileNotFoundError | PermissionError | IsADirectoryError)


def _reason(error: BaseException) -> str:
    cause = error.__cause__ or error
    if isinstance(status := getattr(cause, "status", None), int):
        return f"the server answered {status}"
    return "no such file" if isinstance(cause, FileNotFoundError) else type(cause).__name__


def patiently(action: Callable[[], Result]) -> Result:
    def attempt() -> Result:
        try:
            return action()
        except Exception as error:  # each file system has errors of its own
            raise (UnreachableError if _is_final(error) else SetbackError)(_reason(error)) from None

    try:
        return retried(attempt, _PAUSES)
    except SetbackError as setback:
        raise UnreachableError(str(setback)) from None


def file_system(location: str) -> tuple[Any, str]:
    try:
        import fsspec

        options = {}
        if location.startswith(("http://", "https://")):
            from aiohttp import ClientTimeout

            timeout = ClientTimeout(sock_connect=_STALL_SECONDS, sock_read=_STALL_SECONDS)
            options = {"client_kwargs": {"timeout": timeout, "trust_env": True}}
        system, path = fsspec.url_to_fs(location, **options)
    except ImportError as error:
        remedy = "pip install 'fastwrap[remote]'" if error.name in ("fsspec", "aiohttp") else str(error)
        raise FastwrapError(f"reading {location.partition(':')[0]}:// needs another package: {remedy}") from None
    except ValueError as error:
        raise FastwrapError(str(error)) from None
    return system, path


class RemoteFile(io.RawIOBase):
    """If the server gives no size or no ranges, the file is read as a stream, and again from its start to seek."""

    def __init__(self, location: str, size: int | None):
        self._system, self._path = file_system(location)
        self._size = size
        self._at = 0
        self._file: Any = None
        self._file_at = 0
        self.has_ranges = size is not None
        self.failure: UnreachableError | None = None  # zipfile and pyarrow report it as damage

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

    def _read_ranged(self, size: int) -> bytes:
        self._file = self._file or self._system.open(self._path, block_size=_BLOCK_BYTES, cache_type="none")
        self._file.seek(self._at)
        return bytes(self._file.read(size))

    def _read_streamed(self, size: int) -> bytes:
        if self._file is None or self._file_at > self._at:
            self._drop()
            self._file, self._file_at = self._system.open(self._path, block_size=0), 0
        while self._file_at < self._at and (skipped := self._file.read(min(self._at - self._file_at, _BLOCK_BYTES))):
            self._file_at += len(skipped)
        data = bytes(self._file.read(size))
        self._file_at += len(data)
        return data

    def _attempt(self, size: int) -> bytes:
        try:
            try:
                data = self._read_ranged(size) if self.has_ranges else self._read_streamed(size)
            except ValueError:  # fsspec's way to say that the server ignores ranges
                self._drop()
                self.has_ranges = False
                data = self._read_streamed(size)
            if not data and self._size is not None and self._at < self._size:
                raise ConnectionResetError
        except Exception:
            self._drop()
            raise
        return data

    def readinto(self, buffer: Any) -> int:
        try:
            data = patiently(lambda: self._attempt(len(buffer)))
        except UnreachableError as error:
            self.failure = error
            raise
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def _drop(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def close(self) -> None:
        self._drop()
        super().close()


def version_of(location: str, info: dict[str, Any]) -> str:
    """Something that changes when the file does. With no word from the server, its opening must tell."""
    if stated := next((info[key] for key in _VERSION_KEYS if info.get(key)), None):
        return str(stated)
    if (size := info.get("size")) is None:
        return ""
    with io.BufferedReader(RemoteFile(location, size), _OPENING_BYTES) as file:
        return hashlib.sha256(file.read(_OPENING_BYTES)).hexdigest()


def fresh_info(location: str) -> dict[str, Any]:
    system, path = file_system(location)
    system.invalidate_cache(path)
    info: dict[str, Any] = patiently(lambda: system.info(path))
    return info
