"""From what the user names to the files that it stands for, in a fixed order."""

import errno
import glob
import io
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.sources.compression import Blocks, Feed, PlainStream, detect_codec
from fastwrap.sources.remote import (
    RemoteFile,
    UnreachableError,
    file_system,
    fresh_info,
    is_remote,
    patiently,
    version_of,
    without_secrets,
)

STDIN = "-"

_FILE_URL = re.compile(
    r"(?i)https?://[^/?#]*/[^?#]*\.(?:w?arc|wacz|zip|tar|tgz|parquet|jsonl|ndjson|gz|zst|lz4)(?:[?#]|$)"
)


class ChangedError(OSError):
    pass


class Input(NamedTuple):
    location: str
    size: int | None  # None for a stream, which can be read only once
    version: str = ""  # changes when the file does
    is_named: bool = True  # otherwise it was found in a folder, and is skipped if it holds no pages
    folder: str = ""  # where a relative path starts, if not in the working directory

    @property
    def name(self) -> str:
        return printable(without_secrets(self.location))

    def _open(self) -> IO[bytes]:
        if is_remote(self.location):
            return io.BufferedReader(RemoteFile(self.location, self.size), 64 << 10)
        if self.location == STDIN:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return open(os.path.join(self.folder, self.location), "rb")

    def check_unchanged(self, file: IO[bytes] | None = None) -> None:
        """`file` is the open one, which its name may since have left."""
        if self.size is None:
            return
        if is_remote(self.location):
            info = fresh_info(self.location)
            size, version = info.get("size"), version_of(self.location, info)
        else:
            status = os.stat(file.fileno() if file else self.location)
            size, version = status.st_size, str(status.st_mtime_ns)
        if size != self.size or (self.version and version != self.version):
            raise ChangedError("it changed during the run, so some of its rows are missing or are of the new file")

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
        if failure := getattr(getattr(file, "raw", None), "failure", None):
            raise failure from None
        self.check_unchanged(file)


def is_web_page(location: str) -> bool:
    """A URL is fetched as a page, unless it names an archive or a table."""
    return re.match(r"(?i)https?://", location) is not None and not _FILE_URL.match(location)


def printable(name: str) -> str:
    """A file name as valid Unicode."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def is_transient(error: Exception) -> bool:
    """Whether it is the reading that failed, and not the data that is wrong."""
    is_system_error = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)
    return is_system_error or isinstance(error, UnreachableError | ChangedError)


def read_fault(name: str, error: Exception) -> Fault:
    reason = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    return Fault(name, None, reason[:1].lower() + reason[1:], is_transient(error))


def _local(path: str, is_named: bool, left_out: str | None, above: tuple[object, ...] = ()) -> Iterator[Input | Fault]:
    try:
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            yield Input(path, status.st_size, str(status.st_mtime_ns), is_named)
        elif not stat.S_ISDIR(status.st_mode):
            yield from [Input(path, None)] * is_named
        elif (identity := (status.st_dev, status.st_ino)) not in above and os.path.realpath(path) != left_out:
            for name in sorted(os.listdir(path)):
                if not name.startswith("."):
                    yield from _local(os.path.join(path, name), False, left_out, (*above, identity))
    except OSError as error:
        yield read_fault(printable(path), error)


def _remote_input(location: str, info: dict[str, Any], is_named: bool) -> Input:
    return Input(location, info.get("size"), version_of(location, info), is_named)


def _remote(location: str) -> Iterator[Input]:
    system, path = file_system(location)
    is_web = location.startswith(("http://", "https://"))
    if is_web or not glob.has_magic(path):
        info = fresh_info(location)
        if is_web or info["type"] != "directory":
            yield _remote_input(location, info, True)
            return
    found = patiently(
        lambda: system.glob(path, detail=True) if glob.has_magic(path) else system.find(path, detail=True)
    )
    for name, info in sorted(found.items()):
        if info["type"] == "file" and not name.rpartition("/")[2].startswith("."):
            yield _remote_input(system.unstrip_protocol(name), info, False)


def _expand(location: str, left_out: str | None) -> Iterator[Input | Fault]:
    if location == STDIN or is_web_page(location):
        yield Input(location, None)
    elif is_remote(location):
        yield from _remote(location)
    elif os.path.lexists(location) or not glob.has_magic(location):
        yield from _local(location, True, left_out)
    else:
        folders: tuple[str, ...] = ()
        for path in sorted(glob.glob(location, recursive=True), key=lambda path: path.split(os.sep)):
            # `**` names a folder and then everything in it.
            if not path.startswith(folders):
                folders = (os.path.join(path, ""),) if os.path.isdir(path) else ()
                yield from _local(path, not location.endswith("*"), left_out)


def list_inputs(locations: Iterable[str | os.PathLike[str]], output_folder: str | None = None) -> list[Input | Fault]:
    """A fault stands in for what cannot be found."""
    listed: list[Input | Fault] = []
    left_out = output_folder and os.path.realpath(output_folder)
    for location in (os.fspath(each) for each in locations):
        name, before = printable(without_secrets(location)), len(listed)
        try:
            listed += _expand(location, left_out)
        except (OSError, FastwrapError, ValueError) as error:
            listed.append(read_fault(name, error))
        if len(listed) == before:
            listed.append(Fault(name, None, "there are no files here", transient=True))
    return listed


def read_listing(location: str) -> list[str]:
    """The inputs that a file names, one per line. Relative paths start from the working directory."""
    try:
        with Input(location, None).opened() as file:
            feed = Feed(file)
            stream = PlainStream(Blocks(feed, detect_codec(feed)))
            data = b"".join(iter(stream.read, b""))
            stream.check()
    except OSError as error:
        raise FastwrapError(f"cannot read the list of inputs {read_fault(without_secrets(location), error)}") from None
    lines = (line.strip() for line in re.split(r"\r\n?|\n", text_of(data)))
    names = [re.sub(r'^"(.*)"$', r"\1", line) for line in lines if line and not line.startswith("#")]
    if not names:
        raise FastwrapError(f"{without_secrets(location)} lists no inputs")
    return [os.fsdecode(name.encode()) for name in names]
