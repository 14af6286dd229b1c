"""The members of zip, WACZ and tar files. Each is read as a file in a folder would be."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Self

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.sources.compression import Feed
from fastwrap.sources.inputs import is_transient
from fastwrap.sources.locations import printable
from fastwrap.sources.table_rows import Found

ReadMember = Callable[[Feed, str], Iterator[Found]]

_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    lzma.LZMAError,
    OSError,
    ValueError,
    FastwrapError,
)


def _is_hidden(name: str) -> bool:
    return any((step.startswith(".") and step.strip(".")) or step == "__MACOSX" for step in name.split("/"))


def _open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise FastwrapError("this zip file is damaged or cut short") from None


def zip_member_sizes(file: IO[bytes]) -> list[int]:
    return [member.compress_size for member in _open_zip(file).infolist()]


def read_zip(file: IO[bytes], name: str, members: slice, read_member: ReadMember) -> Iterator[Found]:
    archive = _open_zip(file)
    is_wacz = name.lower().endswith(".wacz")
    for member in archive.infolist()[members]:
        # Browsertrix hands out several crawls as one WACZ of WACZs.
        holds_pages = not is_wacz or member.filename.startswith("archive/") or member.filename.endswith(".wacz")
        if holds_pages and not member.is_dir() and not _is_hidden(member.filename):
            inner = f"{name}/{member.filename}"
            if member.compress_type == zipfile.ZIP_STORED and member.filename.endswith((".warc.gz", ".wacz")):
                del member.CRC  # it has finer checksums of its own, and zipfile drops good bytes when this one fails
            try:
                with archive.open(member) as stream:
                    yield from read_member(Feed(stream), inner)
            except _ZIP_ERRORS as error:
                if is_transient(error):
                    raise
                why = "it is encrypted" if member.flag_bits & 1 else str(error) or "it is cut short"
                yield Fault(inner, None, f"this member cannot be read: {why}")


def read_tar(stream: Feed, name: str, read_member: ReadMember) -> Iterator[Found]:
    """tarfile takes a damaged or missing header for the end, so it is told to go on, and is watched."""
    passed_over: set[str] = set()

    class Watched(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                passed_over.add(type(error).__name__)
                if type(error).__name__ == "SubsequentHeaderError":  # one that tarfile would stop at
                    raise tarfile.InvalidHeaderError from None  # type: ignore[attr-defined]
                raise

    inner = name
    try:
        with tarfile.open(fileobj=stream, mode="r|", ignore_zeros=True, tarinfo=Watched) as archive:  # type: ignore[call-overload]
            while True:
                member = archive.next()
                archive.members.clear()  # or it would remember every one
                if "InvalidHeaderError" in passed_over:
                    yield Fault(inner, None, "the tar file is damaged after this, and a member is lost")
                elif not member and "EOFHeaderError" not in passed_over:
                    raise tarfile.ReadError("its end is missing")
                if not member:
                    return
                passed_over.clear()
                if member.isfile() and not _is_hidden(member.name):
                    inner = f"{name}/{printable(member.name).removeprefix('./')}"
                    yield from read_member(Feed(archive.extractfile(member)), inner)
    except tarfile.TarError as error:
        yield Fault(inner, None, f"the tar file is damaged or cut short here: {error}")
