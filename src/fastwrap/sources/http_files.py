"""Portions of a file on a web server, asked for as Common Crawl wishes: patiently, and once a second if it is busy."""

import gzip
import re
import socket
import ssl
import threading
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPException

from fastwrap.base.retrying import LONGEST_WAIT, SetbackError, may_pass, retry_after
from fastwrap.sources.connections import Exchange, Server, get, server_of
from fastwrap.sources.portions import CLOSED_EARLY, GaveUpError, Portion, UnreachableError

BUSY_SECONDS = 100  # that a request waits for its turn, besides what Retry-After asks for

_BUSY = (429, 503)
_MOST_ASKED_WAITS = 10
_RANGE = re.compile(r"bytes[ =](?:([0-9]+)-([0-9]+)|\*)(?:/([0-9]+))?")


class _Gate:
    """While a server is busy, all threads wait here, and one a second goes to ask again."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._opens_at: float | None = None

    def wait(self) -> bool:
        """Whether this is the one that asks again."""
        with self._changed:
            while self._opens_at is not None:
                if (left := self._opens_at - time.monotonic()) <= 0:
                    self._opens_at = time.monotonic() + 1
                    return True
                self._changed.wait(left)
            return False

    def shut(self, seconds: float) -> None:
        with self._changed:
            self._opens_at = max(self._opens_at or 0, time.monotonic() + seconds)

    def open(self) -> None:
        with self._changed:
            self._opens_at = None
            self._changed.notify_all()


_gates: defaultdict[Server, _Gate] = defaultdict(_Gate)


@contextmanager
def _as_setbacks() -> Iterator[None]:
    """The library's own messages may quote the URL, with its signature."""
    try:
        yield
    except UnreachableError:
        raise
    except ssl.SSLCertVerificationError as error:
        raise UnreachableError(f"the server's certificate is not trusted: {error.verify_message}") from None
    except (OSError, HTTPException, EOFError, ValueError, zlib.error) as error:
        if isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME:
            raise SetbackError("the host cannot be found") from None
        raise SetbackError(f"the request failed: {getattr(error, 'strerror', None) or type(error).__name__}") from None


def _when_free(url: str, headers: dict[str, str]) -> Exchange:
    gate, started, asked_waits = _gates[server_of(url)], time.monotonic(), list[float]()
    while True:
        is_scout = gate.wait()
        with _as_setbacks():
            exchange = get(url, headers)
        if (status := exchange.response.status) not in _BUSY:
            if is_scout:
                gate.open()
            return exchange
        exchange.close()
        asked = retry_after(exchange.response.getheader("Retry-After")) or 0
        if asked > LONGEST_WAIT:
            raise GaveUpError(f"the server answered {status}, and asks for a wait of {asked:,.0f} seconds")
        gate.shut(max(1, asked))
        if (waited := time.monotonic() - started) > BUSY_SECONDS + sum(asked_waits[:_MOST_ASKED_WAITS]):
            raise GaveUpError(f"the server answered {status} for {waited:,.0f} seconds")
        asked_waits.append(asked)


def _portion_of(exchange: Exchange, encoding: str) -> Portion:
    response = exchange.response
    read = gzip.GzipFile(fileobj=response).read1 if encoding else response.read1

    def take(size: int) -> bytes:
        with _as_setbacks():
            data = read(size)
        if not data and response.length:
            raise SetbackError(CLOSED_EARLY)
        return data

    version = response.getheader("ETag") or response.getheader("Last-Modified") or ""
    portion = Portion(take, exchange.close, version=version)
    if response.status == 200:
        portion.is_range = False
        portion.stop = portion.file_size = None if encoding else response.length
        portion.has_end_mark = bool(response.chunked or response.length is not None)
        return portion
    stated = _RANGE.match(response.getheader("Content-Range") or "")
    portion.file_size = int(stated[3]) if stated and stated[3] else None
    if response.status == 416:  # there are no such bytes
        portion.stop = 0
    elif stated and stated[1]:
        portion.at, portion.stop = int(stated[1]), int(stated[2]) + 1
    else:
        raise UnreachableError("the server sent a part of the file, and did not say which")
    return portion


def ask_server(url: str, wanted: range | None) -> Portion:
    """None asks for the whole file. Raises SetbackError."""
    exchange = _when_free(url, {"Range": f"bytes={wanted.start}-{wanted.stop - 1}"} if wanted else {})
    status = exchange.response.status
    encoding = exchange.response.getheader("Content-Encoding", "").strip().lower().removeprefix("identity")
    try:
        if may_pass(status):
            asked = retry_after(exchange.response.getheader("Retry-After"))
            raise SetbackError(f"the server answered {status}", asked and min(asked, LONGEST_WAIT))
        if status not in ((200, 206, 416) if wanted else (200,)):
            raise UnreachableError(f"the server answered {status}")
        if status == 200 and encoding not in ("", "gzip", "x-gzip"):
            raise UnreachableError("the server encodes the file, although it was asked not to")
        if status != 206 or not encoding:
            return _portion_of(exchange, encoding)
    except BaseException:
        exchange.close()
        raise
    exchange.close()
    return ask_server(url, None)  # nothing tells whether a gzipped range was cut before or after the packing
