"""The responses of httpx, requests and Scrapy, known by their attributes so that none of them is imported."""

from typing import Any

from fastwrap.base.events import Capture


def status_of(response: Any) -> int | None:
    """None for anything that is no response."""
    status = getattr(response, "status_code", None) or getattr(response, "status", None)
    has_body = hasattr(response, "content" if hasattr(response, "status_code") else "body")
    return status if has_body and hasattr(response, "headers") else None


def _header(response: Any, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if isinstance(value, bytes) else value


def _url(response: Any) -> str | None:
    try:
        return str(response.url or "") or None
    except RuntimeError:  # httpx, for a response that was made by hand
        return None


def capture_of(response: Any) -> Capture:
    content_type = _header(response, "content-type")
    if hasattr(response, "status_code"):
        body = response.content
    else:
        body = response.body
        if encoding := getattr(response, "_encoding", None):  # a browser's middleware has given Scrapy a text
            content_type = f"{(content_type or 'text/html').partition(';')[0]}; charset={encoding}"
    url = _url(response)
    return Capture(body, url or "", url, content_type=content_type, language=_header(response, "content-language"))
