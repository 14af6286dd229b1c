"""From what the user names to the files that it stands for, in a fixed order."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from typing import IO, Any, Protocol

from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Fault
from fastwrap.base.threads import side_by_side
from fastwrap.sources.compression import Blocks, Feed, PlainStream, detect_codec
from fastwrap.sources.connections import ConnectionBudget
from fastwrap.sources.file_trees import files_for
from fastwrap.sources.inputs import STDIN, Input, doubt_about, is_web_page, read_fault, version_by_opening
from fastwrap.sources.locations import is_http, is_remote, printable, under, without_secrets
from fastwrap.sources.memory import ArrowInput, CaptureInput
from fastwrap.sources.remote import look_at
from fastwrap.sources.throttle import forget_servers


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Location = str | os.PathLike[str]
Given = Location | bytes | bytearray | memoryview | IO[bytes] | ArrowStream | Capture
Inputs = Given | Iterable[Given]

_FIRST_LOOKS = 64  # a whole crawl has 100,000 files, and its first row should not wait for a look at each
_LOOKS_AT_ONCE = 8


def _no_files(location: str) -> Fault:
    return Fault(printable(without_secrets(location)), None, "there are no files here", transient=True)


def _look(source: Input, output_folder: str | None, budget: ConnectionBudget) -> list[Input | Fault]:
    """Return what is found at a location. The files of a store that states no versions stay unseen."""
    location = source.location
    try:
        if is_http(location):
            with budget.reserved([location]):
                known = look_at(location)
            return [Input(location, known.size, known.version, opening=known.opening, has_ranges=known.has_ranges)]
        if source.size is not None:
            return [source._replace(version=version_by_opening(location, source.size), is_unseen=False)]
        return [*files_for(location, output_folder)] or [_no_files(location)]
    except (OSError, FastwrapError, ValueError) as error:
        return [read_fault(source.name, error)]


def _in_memory(given: Any) -> Input:
    if isinstance(given, bytes | bytearray | memoryview):
        return Input("<bytes>", None, stream=bytes(given))
    if isinstance(given, CaptureInput):
        return Input("<captures>", None, objects=given)
    if _is_table(given):
        return Input("<table>", None, objects=ArrowInput(given))
    if not hasattr(given, "read"):
        advice = "; call its collect() first" if hasattr(given, "collect") else ""
        kinds = "a path, a URL, bytes, a binary file, a table or a Capture"
        raise TypeError(f"an input is {kinds}, not {type(given).__name__}{advice}")
    if isinstance(given.read(0), str):
        raise TypeError('a file must be opened in binary mode, as in open(path, "rb")')
    name = getattr(given, "name", None)
    return Input(name if isinstance(name, str) and name and not is_remote(name) else "<file>", None, stream=given)


def _with_looks(
    inputs: Iterable[Input | Fault],
    needs_look: Callable[[Input], bool],
    output_folder: str | None,
    budget: ConnectionBudget,
) -> Iterator[Input | Fault]:
    """Replace some inputs by what a look finds there, a few ahead of the caller."""
    look = partial(_look, output_folder=output_folder, budget=budget)
    for is_looked_at, run in groupby(inputs, lambda source: isinstance(source, Input) and needs_look(source)):
        if not is_looked_at:
            yield from run
            continue
        sources = (source for source in run if isinstance(source, Input))
        for found in side_by_side(look, sources, at_once=_LOOKS_AT_ONCE, ahead=2 * _LOOKS_AT_ONCE):
            yield from found


def looked_at(inputs: Iterable[Input | Fault], budget: ConnectionBudget) -> Iterator[Input | Fault]:
    """Replace the inputs that are unseen by what is found there."""
    listed = _with_looks(inputs, lambda source: source.is_unlisted, None, budget)
    return _with_looks(listed, lambda source: source.is_unseen, None, budget)


def list_inputs(inputs: Inputs, connections: int, output_folder: str | None = None) -> list[Input | Fault]:
    """A fault stands in for what cannot be found. Of many remote files, the later ones stay unseen."""
    forget_servers()
    listed: list[Input | Fault] = []
    budget = ConnectionBudget(connections)
    for given in _each(inputs):
        if not isinstance(given, str | os.PathLike):
            listed.append(_in_memory(given))
        elif (location := os.fspath(given)) == STDIN or is_web_page(location):
            listed.append(Input(location, None))
        elif is_remote(location):
            listed.append(Input(location, None, is_unseen=True))
        else:
            listed += _look(Input(location, None), output_folder, budget)
    unseen = [index for index, source in enumerate(listed) if isinstance(source, Input) and source.is_unseen]
    later = unseen[_FIRST_LOOKS] if len(unseen) > _FIRST_LOOKS else len(listed)
    return [*_with_looks(listed[:later], lambda source: source.is_unlisted, output_folder, budget), *listed[later:]]


def _is_table(given: object) -> bool:
    return hasattr(type(given), "__arrow_c_stream__")


def _each(inputs: Any) -> Iterator[Any]:
    """Yield the single inputs. Captures that follow each other are one input, and an iterator of them stays unread."""
    is_one = isinstance(inputs, str | os.PathLike | bytes | bytearray | memoryview | Capture) or _is_table(inputs)
    if is_one or hasattr(inputs, "read") or not isinstance(inputs, Iterable):
        inputs = [inputs]
    if isinstance(inputs, Iterator):
        first = list(islice(inputs, 1))
        inputs = chain(first, inputs)
        if first and isinstance(first[0], Capture):
            yield CaptureInput(inputs)
            return
    for are_captures, run in groupby(inputs, lambda given: isinstance(given, Capture)):
        members = list(run)
        yield from [CaptureInput(members)] if are_captures else members


def total_bytes(inputs: Sequence[Input | Fault]) -> int:
    """The unseen are taken to be like the others."""
    sizes = [source.size or 0 for source in inputs if isinstance(source, Input) and not source.is_unlisted]
    return sum(sizes) * sum(isinstance(each, Input) for each in inputs) // max(1, len(sizes))


def _read_listing(location: str, base: str | None, on_notice: Callable[[Fault], object]) -> list[str]:
    """The inputs that a file names, one per line."""
    source = Input(location, None)
    if is_remote(location):
        forget_servers()
        found, *others = _look(source, None, ConnectionBudget(1))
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
