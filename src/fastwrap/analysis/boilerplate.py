"""Tells which nodes lie in a page's menus, sidebars, footers and adverts, as the page model sees them."""

from functools import cache

from fastwrap.concepts.page_model import hints, page_model
from fastwrap.engine.page import Page

_BOILERPLATE_HINTS = ("<nav>", "<footer>", "<aside>", "menu", "trail", "footer", "side", "related", "advert", "consent")
_CONTROLS = ("head", "select", "button", "noscript")


@cache
def _boilerplate_bits() -> int:
    names = list(hints())
    return sum(1 << names.index(name) for name in _BOILERPLATE_HINTS)


def boilerplate_nodes(page: Page) -> bytes:
    """Return a flag for each node. The model must leave an element out, and its markup must also hint at boilerplate.

    The model alone would not do, since it also leaves out much that users extract, such as prices and dates.
    """
    tag, last, start, end = (memoryview(page.flat.column(name)).cast("i") for name in ("tag", "last", "start", "end"))
    flags, wanted_bits, covered_to = bytearray(len(tag)), _boilerplate_bits(), 0
    for node, bits in enumerate(page.flat.hints_of_left_out(page_model())):
        is_hinted = bits & wanted_bits or page.tag_names[tag[node]] in _CONTROLS
        if is_hinted and node >= covered_to and 2 * (end[node] - start[node]) < len(page.text):
            covered_to = last[node] + 1
            flags[node:covered_to] = b"\1" * (covered_to - node)
    return bytes(flags)
