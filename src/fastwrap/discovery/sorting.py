"""Sorts pages into templates in one pass, and keeps a few of each on the disk."""

import os
import pickle
import re
import tempfile
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from zlib import crc32

from fastwrap._core import FingerprintIndex, PageBatch, fingerprints
from fastwrap.base.events import Capture, Fault
from fastwrap.base.limits import Limits
from fastwrap.engine.routing import host_of
from fastwrap.plan.matching import bare_host
from fastwrap.sinks.files import writing

SAMPLES = 6  # of each template
MOST_TEMPLATES = 100_000

# The resemblance from which two pages have one template: with no URL, and with URLs that are alike, or not.
_ALIKE, _WITH_LIKE_URLS, _WITH_UNLIKE_URLS = 0.45, 0.35, 0.7
_NEW_FORM, _MOST_FORMS = 0.75, 4  # a page that resembles its template less is kept as another form of it
_MOST_SHAPES = 16
_MOST_SPOOLED_BYTES = 4 << 30  # beyond that, a template keeps one sample
_PATH = re.compile(r"[^/]*//[^/?#]*/?([^?#]*)")


def shape_of(url: str) -> str:
    """The depth of its path, and its first step if more follow."""
    steps = [*filter(None, found[1].split("/"))] if (found := _PATH.match(url)) else []
    return f"{re.sub('[0-9]+', '', steps[0]) if len(steps) > 1 else ''}/{len(steps)}"


class Sighting(NamedTuple):
    fingerprint: bytes
    host: str
    shape: str
    page: Capture | None  # if it may be wanted as a sample


@dataclass(slots=True)
class Pile:
    host: str
    pages: int = 0
    forms: int = 0
    shapes: list[str] = field(default_factory=list)
    samples: dict[int, tuple[int, int]] = field(default_factory=dict)  # by checksum, where each is in the spool
    sample_name: str = ""


class Piles:
    """Pages of different hosts are never of one template."""

    def __init__(self) -> None:
        self.each: list[Pile] = []
        self._index, self._owners = FingerprintIndex(), list[Pile]()

    def _nearest(self, fingerprint: bytes, host: str, shape: str, group: int) -> tuple[Pile | None, float]:
        for resemblance, number in self._index.resembling(fingerprint, group, _WITH_LIKE_URLS if host else _ALIKE):
            pile = self._owners[number]
            if pile.host == host and (not host or shape in pile.shapes or resemblance >= _WITH_UNLIKE_URLS):
                return pile, resemblance
        return None, 0

    def add(self, fingerprint: bytes, host: str, shape: str) -> Pile | None:
        """None if it would start one too many."""
        group = crc32(host.encode(errors="replace")) >> 1
        pile, resemblance = self._nearest(fingerprint, host, shape, group)
        if not pile:
            if len(self.each) == MOST_TEMPLATES:
                return None
            self.each.append(pile := Pile(host))
        if resemblance < _NEW_FORM and pile.forms < _MOST_FORMS:
            self._index.add(fingerprint, group)
            self._owners.append(pile)
            pile.forms += 1
        if shape not in pile.shapes and len(pile.shapes) < _MOST_SHAPES:
            pile.shapes.append(shape)
        pile.pages += 1
        return pile


class Sighter:
    """In a worker. It sorts too, so as to send only the first pages of each template that it meets."""

    def __init__(self, limits: Limits):
        self._limits = limits

    @cached_property
    def _piles(self) -> Piles:
        return Piles()

    def __call__(self, pages: PageBatch) -> list[Sighting | Fault]:
        found: list[Sighting | Fault] = []
        for page, fingerprint in zip(pages, fingerprints(pages, self._limits), strict=True):
            if isinstance(fingerprint, Exception):
                found.append(Fault(page.source, page.offset, str(fingerprint)))
                continue
            host = bare_host(host_of(page.url))
            shape = shape_of(page.url or "") if host else ""
            pile = self._piles.add(fingerprint, host, shape)
            found.append(Sighting(fingerprint, host, shape, page if pile and pile.pages <= 2 * SAMPLES else None))
        return found


class Sorter:
    def __init__(self) -> None:
        self.piles, self.unsorted = Piles(), 0
        self._spool, self._size = tempfile.TemporaryFile(prefix="fastwrap-"), 0  # noqa: SIM115

    def add(self, sighting: Sighting) -> None:
        pile, page = self.piles.add(*sighting[:3]), sighting.page
        self.unsorted += pile is None
        if not pile or not page or len(pile.samples) >= (SAMPLES if self._size < _MOST_SPOOLED_BYTES else 1):
            return
        if (checksum := crc32(page.body)) not in pile.samples:
            with writing("a temporary file"):
                size = self._spool.write(pickle.dumps(page))
            pile.samples[checksum], self._size = (self._size, size), self._size + size
            pile.sample_name = pile.sample_name or page.url or page.source

    def samples_of(self, pile: Pile) -> list[Capture]:
        with writing("a temporary file"):
            self._spool.flush()
        return [pickle.loads(os.pread(self._spool.fileno(), size, at)) for at, size in pile.samples.values()]

    def close(self) -> None:
        self._spool.close()
