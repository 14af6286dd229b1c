"""Portions of a file on a web server, asked for as Common Crawl wishes: patiently, and once a second if it is busy."""

import gzip
import re
import socket
import ssl
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO, cast

import httpx
import socksio

from fastwrap.base.retrying import LONGEST_WAIT, RetryableError, may_pass, retry_after
from fastwrap.sources.http_client import Response, get
from fastwrap.sources.portions import CLOSED_EARLY, ForbiddenError, GaveUpError, Portion, UnreachableError
from fastwrap.sources.throttle import Gate, gate_for

BUSY_SECONDS = 100  # that a request waits for its turn, besides what Retry-After asks for

_BUSY = (429, 503)
_FORBIDDEN = 403
_MOST_ASKED_WAITS = 10
_RANGE = re.compile(r"bytes[ =](?:([0-9]+)-([0-9]+)|\*)(?:/([0-9]+))?")


def _first_cause(error: BaseException) -> BaseException:
    """httpx and httpcore each wrap the error of the socket in one of their own."""
    while type(error).__module__.startswith(("httpx", "httpcore")) and error.__context__:
        error = error.__context__
    return error


@contextmanager
def _as_retryable() -> Iterator[None]:
    """The library's own messages may quote the URL, with its signature."""
    try:
        yield
    except UnreachableError:
        raise
    except httpx.ProxyError as error:
        raise RetryableError(f"the proxy refused the request: {error}") from None
    except (OSError, httpx.HTTPError, socksio.SOCKSError, EOFError, ValueError, zlib.error) as error:
        cause = _first_cause(error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise UnreachableError(f"the server's certificate is not trusted: {cause.verify_message}") from None
        if isinstance(cause, socket.gaierror) and cause.errno == socket.EAI_NONAME:
            raise RetryableError("the host cannot be found") from None
        if isinstance(error, httpx.RemoteProtocolError) and "complete message body" in str(error):
            raise RetryableError(CLOSED_EARLY) from None
        raise RetryableError(
            f"the request failed: {getattr(cause, 'strerror', None) or type(error).__name__}"
        ) from None


def _is_still_served(url: str) -> bool:
    with _as_retryable(), closing(get(url, {"Range": "bytes=0-0"})) as response:
        return response.status != _FORBIDDEN and response.status not in _BUSY


def _is_file_refused(gate: Gate, url: str, *, is_scout: bool) -> bool:
    """Return whether a 403 is about the one file. It is a block if a file that was served before is refused too."""
    served_url = gate.served_url
    if served_url is not None and served_url != url and _is_still_served(served_url):
        gate.note_answer(None, is_scout=is_scout)
        return True
    gate.note_refusal(url, is_scout=is_scout)
    if served_url is None:
        raise ForbiddenError
    return False


def _when_free(url: str, headers: dict[str, str]) -> Response:
    gate, started, asked_waits = gate_for(url), time.monotonic(), list[float]()
    file_refusals = 0
    while True:
        is_scout = gate.wait()
        with _as_retryable():
            response = get(url, headers)
        status = response.status
        if status != _FORBIDDEN and status not in _BUSY:
            gate.note_answer(url if status < 300 else None, is_scout=is_scout)
            return response
        response.close()
        if status == _FORBIDDEN:
            file_refusals += _is_file_refused(gate, url, is_scout=is_scout)
            if file_refusals == 2:  # the first time, a block may have ended just before the other file was asked for
                raise ForbiddenError
            continue
        asked = retry_after(response.headers.get("retry-after")) or 0
        if asked > LONGEST_WAIT:
            raise GaveUpError(f"the server answered {status}, and asks for a wait of {asked:,.0f} seconds")
        gate.shut(max(1, asked))
        if (waited := time.monotonic() - started) > BUSY_SECONDS + sum(asked_waits[:_MOST_ASKED_WAITS]):
            raise GaveUpError(f"the server answered {status} for {waited:,.0f} seconds")
        asked_waits.append(asked)


def _portion_of(response: Response, encoding: str) -> Portion:
    read = gzip.GzipFile(fileobj=cast("IO[bytes]", response), mode="rb").read1 if encoding else response.read

    def take(size: int) -> bytes:
        with _as_retryable():
            return read(size)

    version = response.headers.get("etag") or response.headers.get("last-modified") or ""
    portion = Portion(take, response.close, version=version)
    if response.status == 200:
        portion.is_range = False
        portion.stop = portion.file_size = None if encoding else response.length
        portion.has_end_mark = response.is_chunked or response.length is not None
        return portion
    stated = _RANGE.match(response.headers.get("content-range", ""))
    portion.file_size = int(stated[3]) if stated and stated[3] else None
    if response.status == 416:  # there are no such bytes
        portion.stop = 0
    elif stated and stated[1]:
        portion.at, portion.stop = int(stated[1]), int(stated[2]) + 1
    else:
        raise UnreachableError("the server sent a part of the file, and did not say which")
    return portion


def ask_server(url: str, wanted: range | None) -> Portion:
    """None asks for the whole file. Raises RetryableError."""
    response = _when_free(url, {"Range": f"bytes={wanted.start}-{wanted.stop - 1}"} if wanted else {})
    status = response.status
    encoding = response.headers.get("content-encoding", "").strip().lower().removeprefix("identity")
    try:
        if may_pass(status):
            asked = retry_after(response.headers.get("retry-after"))
            raise RetryableError(f"the server answered {status}", asked and min(asked, LONGEST_WAIT))
        if status not in ((200, 206, 416) if wanted else (200,)):
            raise UnreachableError(f"the server answered {status}")
        if status == 200 and encoding not in ("", "gzip", "x-gzip"):
            raise UnreachableError("the server encodes the file, although it was asked not to")
        if status != 206 or not encoding:
            return _portion_of(response, encoding)
    except BaseException:
        response.close()
        raise
    response.close()
    return ask_server(url, None)  # nothing tells whether a gzipped range was cut before or after the packing
