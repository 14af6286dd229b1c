"""The inputs whose pages a crawl reads again when a link needs them, each from its own record alone."""

from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import IO

from fastwrap._core import PageBatch
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Fault
from fastwrap.sources.compression import Codec
from fastwrap.sources.inputs import Input, read_fault
from fastwrap.sources.locations import is_remote
from fastwrap.sources.reader import Part, PartReader, in_batches
from fastwrap.sources.selection import Selection
from fastwrap.sources.splitting import split
from fastwrap.sources.stored import codec_of, read_stored

_MOST_OPEN_FILES = 64


def _can_be_read_again(source: Input, selection: Selection) -> bool:
    if source.size is None or not is_remote(source.location):
        return source.size is not None
    try:
        return split(source, selection, source.size or 1) is not None  # its server must honour ranges
    except (OSError, FastwrapError):
        return False  # its reader reports that


def shelved_inputs(inputs: Iterable[Input | Fault], selection: Selection) -> dict[str, Input]:
    return {
        source.name: source for source in inputs if isinstance(source, Input) and _can_be_read_again(source, selection)
    }


class PageStore:
    def __init__(self, inputs: Mapping[str, Input], selection: Selection):
        self._inputs, self._selection = inputs, selection._replace(url=None, for_links=False)
        self._open: dict[str, tuple[ExitStack, IO[bytes], Codec | None]] = {}  # the one used longest ago is first

    def __reduce__(self) -> tuple[type["PageStore"], tuple[Mapping[str, Input], Selection]]:
        return PageStore, (self._inputs, self._selection)

    def _opened(self, source: Input) -> tuple[ExitStack, IO[bytes], Codec | None]:
        if len(self._open) >= _MOST_OPEN_FILES:
            self._put_away(next(iter(self._open)))
        with ExitStack() as stack:
            file = stack.enter_context(source.opened())
            source.check_unchanged(file)
            codec = codec_of(file)
            return stack.pop_all(), file, codec

    def _put_away(self, name: str) -> None:
        with suppress(OSError):  # a change after its last page was read does no harm
            self._open.pop(name)[0].close()

    def _read(self, stored: Capture) -> Capture | Fault | None:
        source = self._inputs[stored.source]
        if stored.offset is None:
            events = [*PartReader(Part(source), self._selection).events()]
            failure = next((event for event in events if isinstance(event, Fault) and event.transient), None)
            return failure or next((event for event in events if isinstance(event, Capture)), None)
        opened = self._open.pop(source.name) if source.name in self._open else self._opened(source)
        _, file, codec = self._open[source.name] = opened
        file.seek(stored.offset)
        pages = PageBatch()
        found = read_stored(file.read(stored.stored_size), stored.offset, source.name, codec, pages, self._selection)
        page = next((batch[0] for batch in in_batches(found, pages) if batch), None)
        if not is_remote(source.location):
            source.check_unchanged(file)
        return page

    def read_again(self, stored: Capture) -> Capture | Fault:
        try:
            page = self._read(stored)
        except (OSError, FastwrapError) as error:
            return read_fault(stored.source, error)
        if isinstance(page, Fault):
            return page
        if page and (page.url, page.date) == (stored.url, stored.date):
            return page._replace(kept=stored.kept)
        return Fault(stored.source, stored.offset, "the page that was here can no longer be read", transient=True)

    def close(self) -> None:
        for name in list(self._open):
            self._put_away(name)
