"""GET requests for files, on connections that are kept. http.client sends a signed URL as it is, and costs least."""

import os
import ssl
import string
import threading
from base64 import b64encode
from collections import defaultdict
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection, HTTPResponse, HTTPSConnection
from typing import NamedTuple
from urllib.parse import SplitResult, quote, unquote, urljoin, urlsplit

from fastwrap.base.version import AGENT
from fastwrap.sources.archives import REDIRECTS
from fastwrap.sources.locations import is_http
from fastwrap.sources.portions import UnreachableError

_STALL_SECONDS = 60
_MOST_REDIRECTS = 10
_MOST_IDLE = 32  # for one server
_MOST_SERVERS = 8
_WORTH_DRAINING = 64 << 10  # of a body that nobody wants, in order to keep its connection


class Server(NamedTuple):
    is_secure: bool
    host: str
    port: int


_idle: defaultdict[Server, list[HTTPConnection]] = defaultdict(list)
_lock = threading.Lock()
os.register_at_fork(after_in_child=_idle.clear)


def server_of(url: str) -> Server:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.hostname:
            is_secure = parts.scheme == "https"
            return Server(is_secure, parts.hostname.encode("idna").decode(), parts.port or (443 if is_secure else 80))
    raise UnreachableError("this is no valid URL; in a password, write / as %2F, ? as %3F and # as %23")


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _proxy_for(server: Server) -> SplitResult | None:
    from urllib.request import getproxies, proxy_bypass

    proxy = getproxies().get("https" if server.is_secure else "http")
    if not proxy or proxy_bypass(f"{server.host}:{server.port}"):
        return None
    return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


def _credentials(header: str, url: SplitResult) -> dict[str, str]:
    pair = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
    return {} if pair == ":" else {header: f"Basic {b64encode(pair.encode()).decode()}"}


class _ToProxy(HTTPConnection):
    """For plain HTTP, a proxy is asked for the whole URL."""

    def __init__(self, proxy: SplitResult, server: Server):
        super().__init__(proxy.hostname or "", proxy.port, _STALL_SECONDS)
        host = f"[{server.host}]" if ":" in server.host else server.host
        self._origin = f"http://{host}" if server.port == 80 else f"http://{host}:{server.port}"
        self._credentials = _credentials("Proxy-Authorization", proxy)

    def putrequest(self, method: str, url: str, skip_host: bool = False, skip_accept_encoding: bool = False) -> None:
        super().putrequest(method, self._origin + url, skip_host, skip_accept_encoding)
        for name, value in self._credentials.items():
            self.putheader(name, value)


def _connect(server: Server) -> HTTPConnection:
    proxy = _proxy_for(server)
    if not server.is_secure:
        return _ToProxy(proxy, server) if proxy else HTTPConnection(server.host, server.port, _STALL_SECONDS)
    if not proxy:
        return HTTPSConnection(server.host, server.port, timeout=_STALL_SECONDS, context=_tls())
    tunnel = HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=_STALL_SECONDS, context=_tls())
    tunnel.set_tunnel(server.host, server.port, _credentials("Proxy-Authorization", proxy))
    return tunnel


class Exchange(NamedTuple):
    server: Server
    connection: HTTPConnection
    response: HTTPResponse

    def close(self) -> None:
        left = 0 if self.response.isclosed() else self.response.length
        if left is not None and left <= _WORTH_DRAINING and not self.response.will_close:
            with suppress(Exception):
                self.response.read()
                with _lock:
                    if len(_idle) > _MOST_SERVERS:
                        for connection in _idle.pop(next(iter(_idle))):
                            connection.close()
                    if len(_idle[self.server]) < _MOST_IDLE:
                        _idle[self.server].append(self.connection)
                        return
        self.response.close()
        self.connection.close()


def _send(server: Server, connection: HTTPConnection, target: str, headers: dict[str, str]) -> Exchange:
    try:
        connection.request("GET", target, headers=headers)
        return Exchange(server, connection, connection.getresponse())
    except BaseException:
        connection.close()
        raise


def _exchange(url: str, headers: dict[str, str]) -> Exchange:
    server, parts = server_of(url), urlsplit(url)
    target = quote(
        (parts.path or "/") + (parts.query and f"?{parts.query}"), string.punctuation, errors="surrogateescape"
    )
    with _lock:
        kept = _idle[server].pop() if _idle.get(server) else None
    if kept:
        with suppress(ConnectionError, ssl.SSLError):  # the server has closed it in the meantime
            return _send(server, kept, target, headers)
    return _send(server, _connect(server), target, headers)


def get(url: str, headers: dict[str, str]) -> Exchange:
    """Follows redirects. A password goes only to the server that it was given for."""
    home, password = server_of(url), _credentials("Authorization", urlsplit(url))
    headers = {"User-Agent": AGENT, "Accept-Encoding": "identity"} | headers
    for _ in range(_MOST_REDIRECTS):
        exchange = _exchange(url, headers | password if password and server_of(url) == home else headers)
        location = exchange.response.getheader("Location")
        if exchange.response.status not in REDIRECTS or not location:
            return exchange
        exchange.close()
        location = location.encode("latin-1").decode(errors="surrogateescape")
        if not is_http(url := location if is_http(location) else urljoin(url, location)):
            raise UnreachableError("it redirects to something that is no web address")
    raise UnreachableError(f"it redirects more than {_MOST_REDIRECTS} times")
