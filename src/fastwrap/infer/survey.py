"""The first pages of each site, which are studied before a run."""

import zlib
from collections.abc import Iterable, Iterator

from fastwrap.base.events import Capture, Event
from fastwrap.infer.sites import site_of

SAMPLE_PAGES = 12
MOST_SITES = 20_000

_MOST_HELD_BYTES = 256 << 20  # compressed
_PER_PAGE = 500


def site_samples(events: Iterable[Event], least_pages: int) -> Iterator[tuple[str, tuple[Capture, ...]]]:
    """When memory is full, the site that was last seen longest ago makes do with fewer pages."""
    waiting: dict[str, list[Capture]] = {}
    done: set[str] = set()
    held = 0

    def release(site: str) -> Iterator[tuple[str, tuple[Capture, ...]]]:
        nonlocal held
        pages = waiting.pop(site)
        held -= sum(_PER_PAGE + len(page.body) for page in pages)
        if len(pages) >= least_pages and len(done) < MOST_SITES:
            done.add(site)
            yield site, tuple(page._replace(body=zlib.decompress(page.body)) for page in pages)

    for event in events:
        if not isinstance(event, Capture) or (site := site_of(event)) is None or site in done:
            continue
        waiting[site] = [*waiting.pop(site, ()), event._replace(body=zlib.compress(event.body, 1))]
        held += _PER_PAGE + len(waiting[site][-1].body)
        if len(waiting[site]) == SAMPLE_PAGES:
            yield from release(site)
        while held > _MOST_HELD_BYTES:
            yield from release(next(iter(waiting)))
    for site in list(waiting):
        yield from release(site)
