"""Holds what `discover` says of one template."""

from typing import Any, NamedTuple

from fastwrap.engine.wrapper import Wrapper


class Template(NamedTuple):
    """A group of pages that are built alike, with the wrapper that `discover` drafted for them.

    Attributes:
        name: The host and a number, such as `shop.example-1`. Pages with no URL get names such as `template-1`.
        pages: The number of pages in the group.
        host: The host of the pages, or an empty string if they have no URL.
        sample: The URL of one of the pages, or its file if it has no URL.
        wrapper: The drafted wrapper. It is `None` if no field was found, or if the template is not among the `most`
            largest.
        rows: What the wrapper gives on a few of the pages. Each row names its page in `_url` or `_source`.
    """

    name: str
    pages: int
    host: str  # empty for pages with no URL
    sample: str  # a page's URL, or else its file
    wrapper: Wrapper | None  # None if nothing varies on its pages, or it is not among the largest
    rows: tuple[dict[str, Any], ...] = ()
