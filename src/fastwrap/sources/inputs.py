"""One file that a run reads, wherever it lies."""

import errno
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from typing import IO, Any, NamedTuple, cast

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Blocked, Fault, Notice
from fastwrap.sources.locations import is_http, is_remote, printable, without_secrets
from fastwrap.sources.portions import BlockedError, ChangedError, UnreachableError
from fastwrap.sources.remote import Known, RemoteFile, look_at
from fastwrap.sources.stores import fresh_info, stated_version

STDIN = "-"

_FILE_URL = re.compile(
    r"(?i)https?://[^?#]*/[^?#]*\.(?:w?arc|wacz|zip|tar|tgz|parquet|jsonl|ndjson|[ct]sv|cdxj?|gz|zst|lz4)(?:[?#]|$)"
)


class Input(NamedTuple):
    location: str
    size: int | None  # None for a stream, which can be read only once
    version: str = ""  # changes when the file does
    is_named: bool = True  # otherwise it was found in a folder, and is skipped if it holds no pages
    folder: str = ""  # where a relative path starts, if not in the working directory
    opening: bytes = b""  # of a remote file, so that no reader asks for it again
    has_ranges: bool = True
    is_unseen: bool = False  # it is remote, and a request has yet to tell its version, and its size if that is None
    stream: Any = None  # bytes, or a file that the caller has opened
    objects: Any = None  # in place of a file: an InMemory (memory.py)

    @property
    def name(self) -> str:
        return printable(without_secrets(self.location))

    @property
    def is_unlisted(self) -> bool:
        """Whether nothing is known of it yet, not even that it is a file."""
        return self.is_unseen and self.size is None

    @property
    def can_be_read_again(self) -> bool:
        if self.objects:
            return bool(self.objects.is_repeatable)
        return self.size is not None or is_remote(self.location) or isinstance(self.stream, bytes)

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self.stream is not None:
            return io.BytesIO(self.stream) if isinstance(self.stream, bytes) else nullcontext(self.stream)
        if is_remote(self.location):
            known = Known(self.size, self.version, self.opening, self.has_ranges and self.size is not None)
            return closing(cast("IO[bytes]", RemoteFile(self.location, known)))
        if self.location == STDIN:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return open(os.path.join(self.folder, self.location), "rb")

    def check_unchanged(self, file: IO[bytes] | None = None) -> None:
        """`file` is the open one, which its name may since have left. A web server tells with each answer."""
        if self.size is None or is_http(self.location):
            return
        if is_remote(self.location):
            info = fresh_info(self.location)
            size, version = info.get("size"), stated_version(info)
            if version != self.version:  # the store's listing may have stated none
                version = version_by_opening(self.location, self.size)
        else:
            status = os.stat(file.fileno() if file else self.location)
            size, version = status.st_size, str(status.st_mtime_ns)
        if size != self.size or (self.version and version != self.version):
            raise ChangedError

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """Raises an OSError in the end, if what was read may not be the whole of the file that was listed."""
        with self._open() as file:
            try:
                yield file
            except (OSError, FastwrapError, ValueError):
                self._check_reading(file)
                raise
            self._check_reading(file)

    def _check_reading(self, file: IO[bytes]) -> None:
        if isinstance(file, RemoteFile) and file.failure:
            raise file.failure from None
        self.check_unchanged(file)


def version_by_opening(location: str, size: int | None) -> str:
    """Return the version of a file whose store states none. That takes a request."""
    return look_at(location).version if size else ""


def doubt_about(file: object, name: str) -> Notice | None:
    """Once a file has been read to its end."""
    if not (isinstance(file, RemoteFile) and file.may_be_cut):
        return None
    why = f"the server stated no length and closed the connection after {file.tell():,} bytes"
    return Notice(name, None, f"{why}, so the file may be cut short")


def is_web_page(location: str) -> bool:
    """A URL is fetched as a page, unless it names an archive or a table."""
    return is_http(location) and not _FILE_URL.match(without_secrets(location))


def is_transient(error: Exception) -> bool:
    """Whether it is the reading that failed, and not the data that is wrong."""
    is_system_error = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)
    return is_system_error or isinstance(error, UnreachableError | ChangedError)


def read_fault(name: str, error: Exception) -> Fault:
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    kind = Blocked if isinstance(error, BlockedError) else Fault
    return kind(name, None, reason[:1].lower() + reason[1:], is_transient(error))
