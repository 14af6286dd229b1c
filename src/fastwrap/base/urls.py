"""The links that the kernels leave to ada-url."""

import re
from functools import partial
from urllib.parse import quote_from_bytes

_PRINTABLE = bytes(byte for byte in range(0x21, 0x7F) if byte not in b"\"#<>'")
_QUERY = re.compile(r"^([^?#]*)([^#]*)")


def _escaped(charset: str, character: re.Match[str]) -> str:
    try:
        return quote_from_bytes(character[0].encode(charset), _PRINTABLE)
    except UnicodeEncodeError:
        return f"%26%23{ord(character[0])}%3B"


def _with_query_in(charset: str, link: str) -> str:
    return _QUERY.sub(lambda found: found[1] + re.sub(r"[^\0-\x7f]", partial(_escaped, charset), found[2]), link)


def joined_by_library(base: str | None, link: str, charset: str = "utf-8") -> str | None:
    """None if that gives no URL. The query of a web address is written in the charset of the page that links to it."""
    import ada_url

    try:
        url = ada_url.join_url(base, link) if base else ada_url.normalize_url(link)
    except ValueError:
        return None
    if link.isascii() or charset.startswith("utf-") or not url.startswith(("http:", "https:", "ftp:", "file:")):
        return url
    return joined_by_library(base, _with_query_in(charset, link))
