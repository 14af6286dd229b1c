"""What a Content-Type says a body is, and what the body's opening says where that is silent."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec

from fastwrap.base.errors import PageError

PLAIN_TEXT, PDF = "text/plain", "application/pdf"
PAGE_TYPES = ("html", "xml", "json", "pdf")

_ASSET_TYPE = re.compile(r"""(?ai)[ "]*(?:text/css|(?:image|font)/[\w.+-]+) *(?:;|"?$)""")
_NEVER_HTML = re.compile(
    r"(?:image|audio|video|font|model|multipart|message)/.+|text/(?:plain|css|csv|dns|calendar|markdown|vtt)"
    r"|.*/(?:x-)?(?:javascript|ecmascript|zip|gzip|msword|wasm|font-.*|vnd\..*)"
)
_ONE_TYPE = re.compile(r'(?:[^,"]|"[^"]*"?)+')
_CHARSET = re.compile(r"(?i);\s*charset=[^;]+")
_BEFORE_MARKUP = re.compile(rb"(?s)(?:\xef\xbb\xbf)?(?:\s++|<!--.*?-->|<\?xml[^>]*+>)*+")
# The tags by which the MIME Sniffing standard knows HTML, and two more that old pages open with.
_FIRST_TAG = re.compile(
    rb"(?i)<(?:!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p|meta|link)[\s/>]"
)
_PDF_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}%PDF-")
_URL = re.compile(r"(?i)[a-z][a-z0-9+.-]+://\S+|www\.\S+\.\S+")
_PAGE_FILE = re.compile(r"(?i)[^\n]*\.(?:[sxm]?html?|mht|xml|json|pdf|txt|w?arc|wacz|php|aspx?)(?:\.(?:gz|zst|lz4))?")


def refuse_location(text: str) -> None:
    """Raise an error if a text that was given as a page is only the path or the URL of one."""
    name = text.strip()
    if _URL.fullmatch(name):
        raise PageError("this is a URL, not a page; fetch the page first, or give the URL to fastwrap.stream")
    is_one_word = len(name.split()) == 1
    if (_PAGE_FILE.fullmatch(name) and is_one_word) or (("." in name or os.sep in name) and os.path.isfile(name)):
        raise PageError("this is a file's name, not a page; read the file first, or give the name to fastwrap.stream")


def pdf_as_html(data: bytes, most_bytes: int) -> bytes:
    """Convert a PDF for the kernels. The converter is loaded only now, since it needs an optional package."""
    if not find_spec("pypdfium2"):
        raise PageError("this is a PDF, and reading one needs a further package: pip install 'fastwrap[pdf]'")
    html: bytes = import_module("fastwrap.pdf.markup").as_html(data, most_bytes)
    return html


def identified_type(declared: str | None, identified: str) -> str:
    """Return the type that a crawler found a body to be, with the charset that its server declared."""
    charset = _CHARSET.search(declared or "")
    return bare_type(identified) + (charset[0] if charset else "")


def bare_type(content_type: str | None) -> str:
    return (content_type or "").partition(";")[0].strip(' "').lower()


def claim_of(content_type: str | None) -> str | None:
    """The syntax that it names: html, xml or json."""
    kind = bare_type(content_type)
    if kind.startswith("text/html"):
        return "html"
    if kind.endswith(("/xml", "+xml")):
        return "xml"
    return "json" if kind.endswith(("/json", "+json")) else None


@lru_cache(1024)
def page_type(content_type: str | None) -> str | None:
    """One of PAGE_TYPES, or the bare type. None if it tells nothing."""
    kind, claim = bare_type(content_type), claim_of(content_type)
    if kind.startswith("application/xhtml+xml"):
        return "html"
    if kind.endswith(("/pdf", "/x-pdf")):
        return "pdf"
    if _NEVER_HTML.fullmatch(kind) and (claim is None or kind.startswith("image/")):
        return kind
    return claim


def is_asset_type(content_type: str | None) -> bool:
    return content_type is not None and _ASSET_TYPE.match(content_type) is not None


def combined_type(headers: Iterable[str]) -> str | None:
    """As the Fetch standard has it: the last type counts, and keeps the charset of an earlier one of its kind."""
    values = [" ".join(value.split()) for header in headers for value in _ONE_TYPE.findall(header)]
    chosen = values[0] if values else None
    for value in (each for each in values[1:] if "/" in bare_type(each) and bare_type(each) != "*/*"):
        inherited = _CHARSET.search(chosen or "") if bare_type(chosen) == bare_type(value) else None
        chosen = value + inherited[0] if inherited and not _CHARSET.search(value) else value
    return chosen


def after_comments(data: bytes) -> int:
    skipped = _BEFORE_MARKUP.match(data)
    return skipped.end() if skipped else 0


def opens_as_pdf(body: bytes) -> bool:
    return _PDF_OPENING.match(body) is not None


def opens_as_html(body: bytes) -> bool:
    return _FIRST_TAG.match(body, after_comments(body)) is not None
