"""What the kernels ask the libraries about a body's charset. The answers are a browser's."""

import codecs
from contextlib import suppress

from w3lib.encoding import html_encoding, http_content_type_encoding, to_unicode

from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.limits import over_limit

_PROBE = bytes(range(0x80)) + b"\x1b$B"


def stated_charset(content_type: str | None) -> str | None:
    return http_content_type_encoding(content_type)


def known_charset(name: str) -> str:
    """A label that browsers know, for one of theirs or a name of Python's."""
    labels = [name]
    with suppress(LookupError, ValueError):
        labels.append(codecs.lookup(name).name.replace("_", "-"))
    for label in labels:
        if stated_charset(f"text/html; charset={label}"):
            return label
    raise FastwrapError(f"{name} is no encoding of the web; give a name such as utf-8, windows-1251 or shift_jis")


def charset_of(body: bytes, content_type: str | None = None, url: str | None = None, kind: str = "html") -> str:
    if kind != "html":  # a <meta> in one of its strings is about something else
        declaration = body[: body.find(b">") + 1] if kind == "xml" else b""
        body = declaration if b"encoding" in declaration else body.replace(b"<", b" ")
    # w3lib 2.6 panics if its input ends there.
    return html_encoding(content_type, body + b" " if body[-5:].lower() == b"<meta" else body, url=url)


def decoded(data: bytes, charset: str) -> str:
    return to_unicode(data, charset)


def keeps_ascii(charset: str) -> bool:
    return decoded(_PROBE, charset) == _PROBE.decode()


def text_of(data: bytes, content_type: str | None = None) -> str:
    return decoded(data, charset_of(data, content_type)).removeprefix("\ufeff")


def with_entities_expanded(xml: bytes, most_bytes: int) -> bytes:
    """The kernels know HTML's entities, and not those that a document declares for itself."""
    from xml.dom.minidom import parseString
    from xml.parsers.expat import ExpatError

    try:
        expanded = parseString(xml.decode(errors="replace")).toxml().encode()
    except (ExpatError, RecursionError) as error:
        raise PageError(f"the entities that this XML declares cannot be expanded: {error}") from None
    if len(expanded) > most_bytes:
        raise over_limit("page_bytes", most_bytes)
    return expanded
