"""The bodies of responses. Crawlers often store one decoded and keep the headers, so the body has the last word."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from isal import isal_zlib

from fastwrap._core import looks_binary
from fastwrap.base.errors import PageError
from fastwrap.base.limits import over_limit
from fastwrap.sources.compression import GZIP_MAGIC, ISAL_ERROR, ZSTD, ZSTD_MAGIC, zstd

_MOST_ENCODINGS = 3
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]*)?\r?\n")
_CUT_CHUNK_SIZE = re.compile(rb"\r?\n?[0-9a-fA-F]{0,16}\r?")


class Body(NamedTuple):
    data: bytes
    is_complete: bool


def _unchunk(data: bytes) -> Body | None:
    """None if the body is not in chunks."""
    chunks, at = list[bytes](), 0
    while line := _CHUNK_SIZE.match(data, at):
        size = int(line[1], 16)
        if not size:
            return Body(b"".join(chunks), True) if chunks or not data[line.end() :].strip() else None
        at = line.end() + size
        chunks.append(data[line.end() : at])
        if at > len(data):
            break
    is_cut = at >= len(data) or _CUT_CHUNK_SIZE.fullmatch(data, at)
    if len(chunks) > 1 and not is_cut:
        raise PageError("the chunks of the page's body are damaged")
    return Body(b"".join(chunks), False) if chunks and is_cut else None


def _members(begin: Callable[[], Any], magic: bytes, data: bytes, most: int) -> Body:
    """A body can be several members, one after another."""
    parts, size = [], 0
    while True:
        decompressor = begin()
        parts.append(decompressor.decompress(data, most - size))
        size += len(parts[-1])
        data = decompressor.unused_data
        if size >= most or not data.startswith(magic) or len(parts) > 1000:
            return Body(b"".join(parts), decompressor.eof and not data.startswith(magic))


def _inflate(window: int, data: bytes, most: int) -> Body:
    return _members(partial(isal_zlib.decompressobj, window), GZIP_MAGIC, data, most)


def _unzstd(data: bytes, most: int) -> Body:
    return _members(ZSTD.begin, ZSTD_MAGIC, data, most)


def _unbrotli(data: bytes, most: int) -> Body:
    import brotli

    decompressor = brotli.Decompressor()
    try:
        parts = [decompressor.process(data, output_buffer_limit=most)]
        size = len(parts[0])
        while parts[-1] and size < most and not decompressor.is_finished():
            parts.append(decompressor.process(b"", output_buffer_limit=most))
            size += len(parts[-1])
    except brotli.error:
        raise ValueError from None
    return Body(b"".join(parts), decompressor.is_finished())


_UNMARKED: tuple[Callable[[bytes, int], Body], ...] = (partial(_inflate, 15), _unbrotli, partial(_inflate, -15))


def _decompress(data: bytes, declared: bool, most: int) -> Body | None:
    """Undo one layer; None if there is none."""
    if data.startswith((GZIP_MAGIC, ZSTD_MAGIC)):
        try:
            return _inflate(31, data, most) if data.startswith(GZIP_MAGIC) else _unzstd(data, most)
        except (ISAL_ERROR, zstd.ZstdError):
            raise PageError("the compressed body of the page is damaged") from None
    # Brotli and deflate have no signature, and plain text can pass for the start of either.
    is_binary = looks_binary(data)
    if not declared and not is_binary:
        return None
    for decoder in _UNMARKED:
        with suppress(ISAL_ERROR, ValueError):
            body = decoder(data, most)
            is_plausible = b"<" in body.data[:4096] and not looks_binary(body.data)
            if len(body.data) >= most or (body.is_complete and not body.data and len(data) < 9):
                return body
            if ((body.is_complete or is_binary) and is_plausible) or (body.is_complete and is_binary and declared):
                return body
    return None


def decode_body(body: Body, says_chunked: bool, declared: bool, page_bytes: int) -> Body:
    """The page as the server meant it. `declared` is whether its head names brotli or deflate."""
    if (unchunked := _unchunk(body.data)) and (unchunked.is_complete or says_chunked):
        body = unchunked
    for _ in range(_MOST_ENCODINGS):
        if not (inner := _decompress(body.data, declared, page_bytes + 1)):
            break
        if len(inner.data) > page_bytes:
            raise over_limit("page_bytes", page_bytes)
        body, declared = inner, False
    return body
