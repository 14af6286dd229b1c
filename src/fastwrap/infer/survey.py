"""Collects the first few pages of each site from a run's inputs, so that the sites can be studied before the run.

The pages of many sites may come mixed, so they wait in memory, compressed, until their site has enough.
"""

import zlib
from collections.abc import Iterable, Iterator

from fastwrap.base.events import Capture, Event
from fastwrap.infer.sites import site_of

SAMPLE_PAGES = 12
MOST_SITES = 20_000

_MOST_HELD_BYTES = 256 << 20  # compressed
_PAGE_OVERHEAD = 500  # bytes that a waiting page is taken to need besides its body
_FASTEST_COMPRESSION = 1


def site_samples(events: Iterable[Event], least_pages: int) -> Iterator[tuple[str, tuple[Capture, ...]]]:
    """Yield each site that has `least_pages` or more, with its first pages.

    When memory is full, the site that was last seen longest ago makes do with the pages that it has so far.
    """
    waiting: dict[str, list[Capture]] = {}  # the site that was seen last comes last
    done: set[str] = set()
    held_bytes = 0

    def release(site: str) -> Iterator[tuple[str, tuple[Capture, ...]]]:
        nonlocal held_bytes
        pages = waiting.pop(site)
        held_bytes -= sum(_PAGE_OVERHEAD + len(page.body) for page in pages)
        if len(pages) >= least_pages and len(done) < MOST_SITES:
            done.add(site)
            yield site, tuple(page._replace(body=zlib.decompress(page.body)) for page in pages)

    for event in events:
        if not isinstance(event, Capture) or (site := site_of(event)) is None or site in done:
            continue
        compressed = event._replace(body=zlib.compress(event.body, _FASTEST_COMPRESSION))
        waiting[site] = [*waiting.pop(site, ()), compressed]
        held_bytes += _PAGE_OVERHEAD + len(compressed.body)
        if len(waiting[site]) == SAMPLE_PAGES:
            yield from release(site)
        while held_bytes > _MOST_HELD_BYTES:
            yield from release(next(iter(waiting)))
    for site in list(waiting):
        yield from release(site)
