"""From what the user names to the files that it stands for, in a fixed order."""

import glob
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import IO, Any

from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault
from fastwrap.base.threads import side_by_side
from fastwrap.sources.compression import Blocks, Feed, PlainStream, detect_codec
from fastwrap.sources.inputs import STDIN, Input, doubt_about, is_web_page, read_fault, version_on_store
from fastwrap.sources.locations import is_http, is_remote, printable, under, without_secrets
from fastwrap.sources.remote import look_at
from fastwrap.sources.stores import file_system, fresh_info, on_store

Location = str | os.PathLike[str]
Given = Location | bytes | bytearray | memoryview | IO[bytes]
Inputs = Given | Iterable[Given]

_FIRST_LOOKS = 64  # a whole crawl has 100,000 files, and its first row should not wait for a look at each
_LOOKS_AT_ONCE = 8


def _local(path: str, is_named: bool, left_out: str | None, above: tuple[object, ...] = ()) -> Iterator[Input | Fault]:
    try:
        status = os.stat(path)
        if stat.S_ISREG(status.st_mode):
            yield Input(path, status.st_size, str(status.st_mtime_ns), is_named)
        elif not stat.S_ISDIR(status.st_mode):
            if is_named:
                yield Input(path, None)
        elif (identity := (status.st_dev, status.st_ino)) not in above and os.path.realpath(path) != left_out:
            for name in sorted(os.listdir(path)):
                if not name.startswith("."):
                    yield from _local(os.path.join(path, name), False, left_out, (*above, identity))
    except OSError as error:
        yield read_fault(printable(without_secrets(path)), error)


def _stored(location: str, info: dict[str, Any], is_named: bool) -> Input:
    return Input(location, info.get("size"), version_on_store(location, info), is_named)


def _on_store(location: str, left_out: str | None) -> Iterator[Input]:
    system, path = file_system(location)
    is_glob = glob.has_magic(path)
    system.invalidate_cache()
    found = on_store(lambda: system.glob(path, detail=True) if is_glob else system.find(path, detail=True))
    output = file_system(left_out)[1].rstrip("/") + "/" if left_out and is_remote(left_out) else None
    address = location.removesuffix("/").removesuffix(path.removesuffix("/"))  # its host, user and password
    for name, info in sorted(found.items()):
        is_output = output is not None and name.startswith(output)
        if info["type"] == "file" and not name.rpartition("/")[2].startswith(".") and not is_output:
            whole_name = address + name if "://" in address and address != location else system.unstrip_protocol(name)
            yield _stored(whole_name, info, is_glob and not location.endswith("*"))


def _remote(source: Input, left_out: str | None) -> list[Input | Fault]:
    location = source.location
    try:
        if is_http(location):
            known = look_at(location)
            return [Input(location, known.size, known.version, opening=known.opening, has_ranges=known.has_ranges)]
        if not glob.has_magic(file_system(location)[1]) and (info := fresh_info(location))["type"] != "directory":
            return [_stored(location, info, True)]
        return [*_on_store(location, left_out)] or [_no_files(location)]
    except (OSError, FastwrapError, ValueError) as error:
        return [read_fault(source.name, error)]


def _no_files(location: str) -> Fault:
    return Fault(printable(without_secrets(location)), None, "there are no files here", transient=True)


def _expand(location: str, left_out: str | None) -> Iterator[Input | Fault]:
    if location == STDIN or is_web_page(location):
        yield Input(location, None)
    elif is_remote(location):
        yield Input(location, None, is_unseen=True)
    elif os.path.lexists(location) or not glob.has_magic(location):
        yield from _local(location, True, left_out)
    else:
        folders: tuple[str, ...] = ()
        for path in sorted(glob.glob(location, recursive=True), key=lambda path: path.split(os.sep)):
            # `**` names a folder and then everything in it.
            if not path.startswith(folders):
                folders = (os.path.join(path, ""),) if os.path.isdir(path) else ()
                yield from _local(path, not location.endswith("*"), left_out)


def _in_memory(given: Any) -> Input:
    if isinstance(given, bytes | bytearray | memoryview):
        return Input("<bytes>", None, stream=bytes(given))
    if not hasattr(given, "read"):
        raise TypeError(f"an input is a path, a URL, bytes or a binary file, not {type(given).__name__}")
    if isinstance(given.read(0), str):
        raise TypeError('a file must be opened in binary mode, as in open(path, "rb")')
    name = getattr(given, "name", None)
    return Input(name if isinstance(name, str) and name and not is_remote(name) else "<file>", None, stream=given)


def looked_at(inputs: Iterable[Input | Fault], output_folder: str | None = None) -> Iterator[Input | Fault]:
    """With those that are unseen replaced by what is found there, a few ahead of the caller."""
    for is_unseen, run in groupby(inputs, lambda each: isinstance(each, Input) and each.is_unseen):
        if not is_unseen:
            yield from run
            continue
        unseen = (each for each in run if isinstance(each, Input))
        for found in side_by_side(
            lambda source: _remote(source, output_folder), unseen, at_once=_LOOKS_AT_ONCE, ahead=2 * _LOOKS_AT_ONCE
        ):
            yield from found


def list_inputs(inputs: Inputs, output_folder: str | None = None) -> list[Input | Fault]:
    """A fault stands in for what cannot be found. Of many remote files, the later ones stay unseen."""
    listed: list[Input | Fault] = []
    left_out = output_folder and (output_folder if is_remote(output_folder) else os.path.realpath(output_folder))
    for given in _each(inputs):
        if not isinstance(given, str | os.PathLike):
            listed.append(_in_memory(given))
            continue
        location = os.fspath(given)
        try:
            listed += [*_expand(location, left_out)] or [_no_files(location)]
        except ValueError as error:
            listed.append(read_fault(printable(location), error))
    unseen = [at for at, each in enumerate(listed) if isinstance(each, Input) and each.is_unseen]
    later = unseen[_FIRST_LOOKS] if len(unseen) > _FIRST_LOOKS else len(listed)
    return [*looked_at(listed[:later], left_out), *listed[later:]]


def _each(inputs: Any) -> Iterable[Any]:
    is_one = isinstance(inputs, str | os.PathLike | bytes | bytearray | memoryview) or hasattr(inputs, "read")
    return [inputs] if is_one else inputs


def total_bytes(inputs: Sequence[Input | Fault]) -> int:
    """The unseen are taken to be like the others."""
    sizes = [each.size or 0 for each in inputs if isinstance(each, Input) and not each.is_unseen]
    return sum(sizes) * sum(isinstance(each, Input) for each in inputs) // max(1, len(sizes))


def _read_listing(location: str, base: str | None, on_notice: Callable[[Fault], object]) -> list[str]:
    """The inputs that a file names, one per line."""
    source = Input(location, None)
    if is_remote(location):
        found, *others = _remote(source, None)
        if isinstance(found, Fault) or others:
            raise FastwrapError(
                f"cannot read the list of inputs {f'{source.name}: it is a folder' if others else found}"
            )
        source = found
    try:
        with source.opened() as file:
            feed = Feed(file)
            stream = PlainStream(Blocks(feed, detect_codec(feed)))
            data = b"".join(iter(stream.read, b""))
            stream.check()
            if notice := doubt_about(file, source.name):
                on_notice(notice)
    except OSError as error:
        raise FastwrapError(f"cannot read the list of inputs {read_fault(source.name, error)}") from None
    lines = (line.strip() for line in re.split(r"\r\n?|\n", text_of(data)))
    names = [re.sub(r'^"(.*)"$', r"\1", line) for line in lines if line and not line.startswith("#")]
    if not names:
        raise FastwrapError(f"{source.name} lists no inputs")
    return [under(base, os.fsdecode(name.encode())) for name in names]


def with_listed(
    inputs: Inputs, listings: Location | Iterable[Location], base: str | None, on_notice: Callable[[Fault], object]
) -> list[Given]:
    listed = (_read_listing(os.fspath(each), base, on_notice) for each in _each(listings))
    return [*_each(inputs), *chain.from_iterable(listed)]
