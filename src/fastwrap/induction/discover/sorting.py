"""Clusters pages by their template in one pass, and keeps a few samples of each cluster in a temporary file, the spool.

A fingerprint is a short sketch of a page's markup, from which the kernels estimate how much two pages resemble each
other. A cluster keeps the fingerprints of a few forms of its template, and the shapes of its URLs.
"""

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

SAMPLES = 12  # of each template: some to draft its wrapper from, and the rest to check it on
MOST_TEMPLATES = 100_000

# The resemblance of their markup, from 0 to 1, from which two pages have one template.
_ALIKE = 0.45  # if they have no URL
_WITH_LIKE_URLS = 0.35
_WITH_UNLIKE_URLS = 0.7
# An optional block, such as reviews, may be most of a page's markup. The page without it is then contained in it.
_WITH_OPTIONAL_BLOCKS, _CONTAINED = 0.2, 0.9

_NEW_FORM = 0.75  # a page that resembles its cluster less adds its fingerprint, as another form of the template
_MOST_SENT = SAMPLES + 4  # pages of a cluster, from a worker; some may be copies
_MOST_FORMS = 4
_MOST_SHAPES = 16
_MOST_SPOOLED_BYTES = 4 << 30  # beyond that, a template keeps one sample
_TITLE_IN_A_PATH = re.compile(r"[-_+][^-_+]+[-_+]")
_PATH = re.compile(r"[^/]*//[^/?#]*/?([^?#]*)")


def shape_of(url: str) -> str:
    """Return the path's first step without digits, and its depth: `/item/12` gives `item/2`, and `/about` `/1`.

    A first step of several words is the page's own title, so `/arc-floor-lamp/12` gives `*/2`.
    """
    steps = [*filter(None, found[1].split("/"))] if (found := _PATH.match(url)) else []
    first = re.sub("[0-9]+", "", steps[0]) if len(steps) > 1 else ""
    return f"{'*' if _TITLE_IN_A_PATH.search(first) else first}/{len(steps)}"


class PagePrint(NamedTuple):
    fingerprint: bytes
    host: str
    shape: str
    page: Capture | None  # if it may be wanted as a sample


@dataclass(slots=True)
class Cluster:
    host: str
    pages: int = 0
    forms: int = 0
    shapes: list[str] = field(default_factory=list)
    samples: dict[int, tuple[int, int]] = field(default_factory=dict)  # by checksum, where each is in the spool
    sample_name: str = ""


class Clusters:
    """Pages of different hosts are never of one template."""

    def __init__(self) -> None:
        self.found: list[Cluster] = []
        self._index, self._cluster_of_fingerprint = FingerprintIndex(), list[Cluster]()

    def _nearest(self, fingerprint: bytes, host: str, shape: str, group: int) -> tuple[Cluster | None, float]:
        for resemblance, containment, number in self._index.resembling(fingerprint, group, _WITH_OPTIONAL_BLOCKS):
            cluster = self._cluster_of_fingerprint[number]
            if not host or shape in cluster.shapes:
                is_alike = resemblance >= (_WITH_LIKE_URLS if host else _ALIKE) or containment >= _CONTAINED
            else:
                is_alike = resemblance >= _WITH_UNLIKE_URLS
            if is_alike and cluster.host == host:
                return cluster, resemblance
        return None, 0

    def add(self, fingerprint: bytes, host: str, shape: str) -> Cluster | None:
        """Add a page, and return its cluster. Return None if it would start one cluster too many."""
        group = crc32(host.encode(errors="replace")) >> 1  # so that it fits a signed 32-bit integer
        cluster, resemblance = self._nearest(fingerprint, host, shape, group)
        if not cluster:
            if len(self.found) == MOST_TEMPLATES:
                return None
            self.found.append(cluster := Cluster(host))
        if resemblance < _NEW_FORM and cluster.forms < _MOST_FORMS:
            self._index.add(fingerprint, group)
            self._cluster_of_fingerprint.append(cluster)
            cluster.forms += 1
        if shape not in cluster.shapes and len(cluster.shapes) < _MOST_SHAPES:
            cluster.shapes.append(shape)
        cluster.pages += 1
        return cluster


class Fingerprinter:
    """Fingerprints pages in a worker. It clusters them too, so as to send back only each cluster's first pages."""

    def __init__(self, limits: Limits):
        self._limits = limits

    @cached_property
    def _clusters(self) -> Clusters:
        return Clusters()

    def __call__(self, pages: PageBatch) -> list[PagePrint | Fault]:
        found: list[PagePrint | Fault] = []
        for page, fingerprint in zip(pages, fingerprints(pages, self._limits), strict=True):
            if isinstance(fingerprint, Exception):
                found.append(Fault(page.source, page.offset, str(fingerprint)))
                continue
            host = bare_host(host_of(page.url))
            shape = shape_of(page.url or "") if host else ""
            cluster = self._clusters.add(fingerprint, host, shape)
            found.append(PagePrint(fingerprint, host, shape, page if cluster and cluster.pages <= _MOST_SENT else None))
        return found


class Sorter:
    def __init__(self) -> None:
        self.clusters, self.unsorted = Clusters(), 0
        self._spool, self._size = tempfile.TemporaryFile(prefix="fastwrap-"), 0  # noqa: SIM115

    def add(self, page_print: PagePrint) -> None:
        cluster, page = self.clusters.add(page_print.fingerprint, page_print.host, page_print.shape), page_print.page
        self.unsorted += cluster is None
        if not cluster or not page or len(cluster.samples) >= (SAMPLES if self._size < _MOST_SPOOLED_BYTES else 1):
            return
        if (checksum := crc32(page.body)) not in cluster.samples:
            with writing("a temporary file"):
                size = self._spool.write(pickle.dumps(page))
            cluster.samples[checksum], self._size = (self._size, size), self._size + size
            cluster.sample_name = cluster.sample_name or page.url or page.source

    def samples_of(self, cluster: Cluster) -> list[Capture]:
        with writing("a temporary file"):
            self._spool.flush()
        return [pickle.loads(os.pread(self._spool.fileno(), size, offset)) for offset, size in cluster.samples.values()]

    def close(self) -> None:
        self._spool.close()
