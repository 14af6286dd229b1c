"""From bytes to text, as a browser does it."""

import re
from functools import lru_cache

from w3lib.encoding import html_encoding, to_unicode

from fastwrap._core import Claim, Decoded, Syntax, looks_binary, syntax_of
from fastwrap.base.errors import PageError
from fastwrap.base.limits import Limits, over_limit

Html = bytes | bytearray | memoryview | str

_BOM = b"\xef\xbb\xbf"
_XML, _JSON = int(Syntax.XML_SYNTAX), int(Syntax.JSON_SYNTAX)
_OWN_ENTITIES = re.compile(rb"(?:\s*+<[?!][^>\[]*+>)*+\s*<!DOCTYPE[^>\[]*+\[[^\]]*<!ENTITY")


def bare_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip(' "').lower()


@lru_cache(256)
def claim_of(content_type: str | None) -> Claim:
    kind = bare_type(content_type)
    if kind.startswith("text/html"):
        return Claim.CLAIMS_HTML
    if kind.endswith(("/xml", "+xml")):
        return Claim.CLAIMS_XML
    return Claim.CLAIMS_JSON if kind.endswith(("/json", "+json")) else Claim.CLAIMS_NOTHING


def _charset(data: bytes, content_type: str | None, url: str | None = None) -> str:
    # w3lib 2.6 panics if its input ends there.
    return html_encoding(content_type, data + b" " if data[-5:].lower() == b"<meta" else data, url=url)


def text_of(data: bytes, content_type: str | None = None) -> str:
    return to_unicode(data, _charset(data, content_type)).removeprefix("\ufeff")


def _without_markup(data: bytes, syntax: int) -> bytes:
    """What may tell the charset of a feed or of JSON. A <meta> in one of their strings is about something else."""
    declaration = data[: data.find(b">") + 1] if syntax == _XML else b""
    return declaration if b"encoding" in declaration else data.replace(b"<", b" ")


def _with_entities_expanded(xml: bytes, limits: Limits) -> bytes:
    """The kernels know HTML's entities, and not those that a document declares for itself."""
    from xml.dom.minidom import parseString
    from xml.parsers.expat import ExpatError

    try:
        expanded = parseString(xml.decode(errors="replace")).toxml().encode()
    except (ExpatError, RecursionError) as error:
        raise PageError(f"the entities that this XML declares cannot be expanded: {error}") from None
    if len(expanded) > limits.page_bytes:
        raise over_limit("page_bytes", limits.page_bytes)
    return expanded


def decode(page: Html, url: str | None, content_type: str | None, limits: Limits) -> Decoded:
    if not isinstance(page, Html):
        raise TypeError(f"a page is bytes or str, not {type(page).__name__}")
    if len(page) > limits.page_bytes:
        raise over_limit("page_bytes", limits.page_bytes)
    data = page.encode("utf-8", "surrogatepass") if isinstance(page, str) else bytes(page)
    claim, charset = claim_of(content_type), "utf-8"
    syntax = syntax_of(data, claim)
    if not isinstance(page, str):
        telling = _without_markup(data, syntax) if syntax in (_XML, _JSON) else data
        if (charset := _charset(telling, content_type, url)) != "utf-8":
            data = to_unicode(data, charset).encode("utf-8", "surrogatepass")
            syntax = syntax_of(data, claim)
    if looks_binary(data):
        raise PageError("this is binary data, not an HTML page")
    data = data.removeprefix(_BOM)
    if syntax == _XML and _OWN_ENTITIES.match(data):
        data = _with_entities_expanded(data, limits)
    return Decoded(data, syntax, charset)
