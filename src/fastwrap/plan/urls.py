"""Makes links absolute as a browser does."""

from collections.abc import Callable


def join(base: str | None, link: str) -> str | None:
    """None if that gives no URL."""
    import ada_url

    try:
        return ada_url.join_url(base, link) if base else ada_url.normalize_url(link)
    except ValueError:
        return None


def resolver(page_url: str | None, base_href: str) -> Callable[[str], str | None]:
    page = join(None, page_url) if page_url else None
    base = (join(page, base_href) if base_href else None) or page
    return (lambda link: join(base, link)) if base else str
