"""Tells which nodes lie in a page's menus, sidebars, footers and adverts, as the page model sees them."""

from functools import cache

from fastwrap.concepts.page_model import hints, page_model
from fastwrap.engine.page import Page

_BOILERPLATE_HINTS = ("<nav>", "<footer>", "<aside>", "menu", "trail", "footer", "side", "related", "advert", "consent")


@cache
def _boilerplate_bits() -> int:
    names = list(hints())
    return sum(1 << names.index(name) for name in _BOILERPLATE_HINTS)


def boilerplate_elements(page: Page) -> list[int]:
    """Return the outermost such elements. The model must leave one out, and its markup must also hint at boilerplate.

    The model alone would not do, since it also leaves out much that users extract, such as prices and dates.
    """
    return page.flat.boilerplate_elements(page_model(), _boilerplate_bits())
