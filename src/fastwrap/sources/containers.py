"""The members of zip, WACZ and tar files. Each is read as a file in a folder would be."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO

from fastwrap.errors import FastwrapError
from fastwrap.sources.compression import DamagedError, Feed
from fastwrap.sources.events import Event, Fault
from fastwrap.sources.inputs import printable

ReadMember = Callable[[Feed, str], Iterator[Event]]

_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, DamagedError, FastwrapError)


def _is_hidden(name: str) -> bool:
    return any((step.startswith(".") and step.strip(".")) or step == "__MACOSX" for step in name.split("/"))


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise FastwrapError("this zip file is damaged or cut short") from None


def zip_member_sizes(file: IO[bytes]) -> list[int]:
    return [member.compress_size for member in _open_zip(file).infolist()]


def read_zip(file: IO[bytes], name: str, members: slice, read_member: ReadMember) -> Iterator[Event]:
    archive = _open_zip(file)
    folder = "archive/" if name.lower().endswith(".wacz") else ""
    for member in archive.infolist()[members]:
        if member.filename.startswith(folder) and not member.is_dir() and not _is_hidden(member.filename):
            inner = f"{name}/{member.filename}"
            try:
                with archive.open(member) as stream:
                    yield from read_member(Feed(stream), inner)
            except _ZIP_ERRORS as error:
                why = "it is encrypted" if member.flag_bits & 1 else str(error) or "it is cut short"
                yield Fault(inner, None, f"this member cannot be read: {why}")


def read_tar(stream: Feed, name: str, read_member: ReadMember) -> Iterator[Event]:
    inner = name
    try:
        with tarfile.open(fileobj=stream, mode="r|") as archive:  # type: ignore[call-overload]
            while member := archive.next():
                archive.members.clear()  # or it would remember every one
                if member.isfile() and not _is_hidden(member.name):
                    inner = f"{name}/{printable(member.name).removeprefix('./')}"
                    yield from read_member(Feed(archive.extractfile(member)), inner)
            # tarfile takes a damaged or missing header for the end, which is in fact blocks of zeros.
            rest = iter(stream.read, b"")
            if any(block.strip(b"\0") for block in rest) or stream.offset < archive.offset + tarfile.BLOCKSIZE:
                raise tarfile.ReadError("the header after it is not valid")
    except tarfile.TarError as error:
        yield Fault(inner, None, f"the tar file is damaged or cut short here: {error}")
