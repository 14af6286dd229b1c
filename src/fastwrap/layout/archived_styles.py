"""Finds the style sheets that were archived in the same WARC or ARC file as a page, for the browser to use."""

import os
from collections.abc import Mapping
from functools import lru_cache

from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.media import bare_type
from fastwrap.bulk.api import read_events, select
from fastwrap.crawl.library import page_address

StyleSheets = Mapping[str | None, Capture]  # by address

_MOST_BYTES = 256 << 20  # of all the style sheets of one file


@lru_cache(1)
def _in_file(path: str, _changed: float, limits: Limits) -> StyleSheets:
    """Return an archive's style sheets. `_changed` only serves as a key of the cache.

    Faults in the archive are ignored here, since the run reports them.
    """
    found, size = dict[str | None, Capture](), 0
    only_assets = select(limits, url="^$")._replace(with_assets=True)  # no page has an empty URL
    for event in read_events([path], only_assets):
        if isinstance(event, Capture) and bare_type(event.content_type) == "text/css":
            if (size := size + len(event.body)) > _MOST_BYTES:
                break
            found.setdefault(page_address(event), event)
    return found


def style_sheets_beside(page: Capture, limits: Limits) -> StyleSheets:
    is_archived = page.offset is not None and (page.url or "").startswith("http") and os.path.isfile(page.source)
    is_warc = any(suffix in os.path.basename(page.source).lower() for suffix in (".warc", ".arc"))
    return _in_file(page.source, os.path.getmtime(page.source), limits) if is_archived and is_warc else {}
