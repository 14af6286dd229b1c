"""Files in a folder of an fsspec store. Each is first written under a hidden name, as some stores show it at once."""

import secrets
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO

from fastwrap.base.errors import FastwrapError
from fastwrap.base.threads import side_by_side
from fastwrap.sinks.files import OutputError, writing
from fastwrap.sources.locations import is_http, without_secrets
from fastwrap.sources.stores import file_system, on_store

HELD_BYTES = 8 << 20  # a larger file waits on the disk, and is uploaded in parts


class StoreFiles:
    """Its methods raise OSError, after several tries where that may help."""

    def __init__(self, location: str):
        self.name = without_secrets(location).rstrip("/")
        if is_http(location):
            raise FastwrapError(f"{self.name} is a web address; write to a path, or to a store such as s3://")
        self._system, path = file_system(location)
        if not path or "//" in path or without_secrets(f"store://{path}") != f"store://{path}":
            raise FastwrapError(
                f"{self.name} names no folder; write one as s3://bucket/folder/, and set any keys in the environment"
            )
        self._folder = path.rstrip("/") + "/"
        self._listing = threading.Lock()

    def make_folder(self, subfolder: str = "") -> None:
        """Only where folders are real. For a path that starts with a bucket, fsspec would make the bucket."""
        if self._folder.startswith("/"):
            on_store(lambda: self._system.makedirs(self._folder + subfolder, exist_ok=True))

    def sizes(self, subfolder: str = "") -> dict[str, int]:
        folder = f"{self._folder}{subfolder}/" if subfolder else self._folder

        def listed() -> dict[str, int]:
            self._system.invalidate_cache(folder)
            with suppress(FileNotFoundError):
                found = {each["name"].strip("/"): each["size"] for each in self._system.ls(folder, detail=True)}
                found.pop(folder.strip("/"), None)  # the empty object that a console makes for a folder
                return {path.rpartition("/")[2]: size for path, size in found.items()}
            return {}

        with self._listing:
            return on_store(listed)

    def read(self, name: str) -> bytes:
        """Nothing if there is no such file."""

        def content() -> bytes:
            with suppress(FileNotFoundError):
                return bytes(self._system.cat_file(self._folder + name))
            return b""

        return on_store(content)

    def put(self, name: str, data: bytes) -> None:
        on_store(lambda: self._system.pipe_file(self._folder + name, data))

    def stage(self, content: IO[bytes]) -> str:
        """Upload a file that has just been written, and return the hidden name that it got."""
        name, size = _hidden_name(), content.tell()

        def upload() -> None:
            content.seek(0)
            if size <= HELD_BYTES:
                self._system.pipe_file(self._folder + name, content.read())
                return
            with self._system.open(self._folder + name, "wb") as file:
                shutil.copyfileobj(content, file, 1 << 20)

        try:
            on_store(upload)
        except BaseException:
            self._discard(name)
            raise
        return name

    def _discard(self, name: str) -> None:
        with suppress(Exception):
            self._system.rm_file(self._folder + name)

    def move(self, name: str, new_name: str) -> None:
        """Where fsspec would copy, it would also take the folder's name for a glob."""
        from fsspec import AbstractFileSystem

        if type(self._system).mv is not AbstractFileSystem.mv:
            on_store(lambda: self._system.mv(self._folder + name, self._folder + new_name))
            return

        def copy() -> None:
            try:
                self._system.cp_file(self._folder + name, self._folder + new_name)
            except FileNotFoundError:  # fsspec believes its last listing, which lacks what a worker has written since
                with self._listing:
                    self._system.invalidate_cache(self._folder)
                    self._system.cp_file(self._folder + name, self._folder + new_name)

        on_store(copy)
        on_store(lambda: self._system.rm_file(self._folder + name))

    def remove(self, names: Iterable[str]) -> None:
        def gone(name: str) -> None:
            with suppress(FileNotFoundError):
                self._system.rm_file(self._folder + name)

        for _ in side_by_side(lambda name: on_store(lambda: gone(name)), names, at_once=8, ahead=64):
            pass

    def exists(self, name: str) -> bool:
        self._system.invalidate_cache(self._folder)
        return bool(on_store(lambda: self._system.exists(self._folder + name)))

    @contextmanager
    def streamed_file(self, name: str, *, overwrite: bool) -> Iterator[IO[bytes]]:
        """For one of any size. It waits on the disk, so that its upload can be tried again."""
        shown = f"{self.name}/{name}"
        with writing(shown), TemporaryFile() as file:
            if not overwrite and self.exists(name):
                raise FastwrapError(f"{shown} exists; choose another name, or replace it with --overwrite")
            self.make_folder()
            self._discard(self.stage(file))  # so that a refusal comes before the work
            yield file
            hidden = self.stage(file)
            try:
                if not overwrite and self.exists(name):
                    raise OutputError(f"{shown} was created by something else during the run, and is left as it is")
                self.move(hidden, name)
            except BaseException:
                self._discard(hidden)
                raise


def _hidden_name() -> str:
    return f".{secrets.token_hex(8)}.partial"
