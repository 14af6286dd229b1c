"""The HTTP client that remote files and the crawler share. It is httpx, which is slow to import."""

import os
import ssl
import string
from base64 import b64encode
from contextlib import suppress
from functools import cache, lru_cache
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from fastwrap.base.version import AGENT
from fastwrap.sources.archives import REDIRECTS
from fastwrap.sources.locations import is_http
from fastwrap.sources.portions import UnreachableError

MOST_REDIRECTS = 10

_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY")
_TIMEOUTS = httpx.Timeout(60).as_dict()  # seconds without progress
_POOL_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=15)
_WORTH_DRAINING = 64 << 10  # bytes of a body that nobody wants, in order to keep its connection


@cache
def _trusted_certificates() -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    context.load_default_certs()
    return context


def new_transport(*, is_secure: bool, proxy: str | None = None) -> httpx.HTTPTransport:
    """Return a pool of connections. Loading the certificates takes a while, so a pool for plain HTTP trusts none."""
    context = _trusted_certificates() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.HTTPTransport(verify=context, proxy=proxy, limits=_POOL_LIMITS)


@cache
def _shared_transport(is_secure: bool, proxy: str | None) -> httpx.HTTPTransport:
    try:
        return new_transport(is_secure=is_secure, proxy=proxy)
    except (ValueError, httpx.InvalidURL):  # the library's message would quote the proxy's user
        raise UnreachableError("the proxy of the environment is no http://, https:// or socks5:// URL") from None


os.register_at_fork(after_in_child=_shared_transport.cache_clear)


def _proxy_for(origin: httpx.URL) -> str | None:
    # `getproxies` decodes the whole environment, which takes a third as long as a request.
    if not any(name in os.environ for name in _PROXY_VARIABLES):
        return None
    proxies = getproxies()
    proxy = proxies.get(origin.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(f"{origin.host}:{origin.port or (443 if origin.scheme == 'https' else 80)}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


_parsed_origin = lru_cache(httpx.URL)


def _origin_of(url: str) -> httpx.URL:
    with suppress(ValueError, httpx.InvalidURL):
        parts = urlsplit(url)
        if parts.hostname:
            return _parsed_origin(scheme=parts.scheme, host=parts.hostname, port=parts.port)
    raise UnreachableError("this is no valid URL; in a password, write / as %2F, ? as %3F and # as %23")


class _VerbatimUrl(httpx.URL):
    """httpx would tidy the path and the query, and a signed URL holds only as it was written."""

    def __init__(self, origin: httpx.URL, parts: SplitResult):
        super().__init__(origin)
        target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        self._target = quote(target, string.punctuation, errors="surrogateescape").encode()

    @property
    def raw_path(self) -> bytes:
        return self._target


def _authorization(url: str) -> dict[str, str]:
    parts = urlsplit(url)
    pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    return {} if pair == ":" else {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}


class Response:
    """An answer whose body is read piece by piece, and is not decoded."""

    def __init__(self, response: httpx.Response):
        self.status, self.headers = response.status_code, response.headers
        self.is_chunked = "transfer-encoding" in self.headers
        stated_length = self.headers.get("content-length", "")
        self.length = int(stated_length) if stated_length.isdecimal() and not self.is_chunked else None
        self._response, self._pieces = response, response.iter_raw()
        self._unread, self._received = b"", 0

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes, and none only at the end."""
        if not self._unread:
            self._unread = next(self._pieces, b"")
            self._received += len(self._unread)
        data, self._unread = self._unread[:size], self._unread[size:]
        return data

    def close(self) -> None:
        if self.length is not None and self.length - self._received <= _WORTH_DRAINING:
            with suppress(httpx.HTTPError):
                for _ in self._pieces:
                    pass
        self._response.close()


def _send(url: str, headers: dict[str, str]) -> Response:
    """The transport is called directly, since an httpx client would log the URL with its signature."""
    origin = _origin_of(url)
    request = httpx.Request("GET", origin, headers=headers, extensions={"timeout": _TIMEOUTS})
    request.url = _VerbatimUrl(origin, urlsplit(url))
    return Response(_shared_transport(origin.scheme == "https", _proxy_for(origin)).handle_request(request))


def get(url: str, headers: dict[str, str]) -> Response:
    """Ask for a file, and follow redirects. A password goes only to the server that it was given for."""
    home, authorization = _origin_of(url), _authorization(url)
    headers = {"User-Agent": AGENT, "Accept-Encoding": "identity"} | headers
    for _ in range(MOST_REDIRECTS):
        response = _send(url, headers | authorization if authorization and _origin_of(url) == home else headers)
        if response.status not in REDIRECTS or not (location := response.headers.get("location")):
            return response
        response.close()
        location = location.encode(response.headers.encoding).decode(errors="surrogateescape")
        url = location if is_http(location) else urljoin(url, location)
        if not is_http(url):
            raise UnreachableError("it redirects to something that is no web address")
    raise UnreachableError(f"it redirects more than {MOST_REDIRECTS} times")
