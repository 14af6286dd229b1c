"""What kind of file something is, by its first plain bytes and, where those do not say, by its name."""

import json
import re
from contextlib import suppress
from typing import Literal

from fastwrap._core import looks_like_xml
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture
from fastwrap.base.media import PDF, PLAIN_TEXT, after_comments, bare_type, opens_as_pdf, page_type
from fastwrap.sources.selection import Selection
from fastwrap.sources.table_rows import place_columns

Kind = Literal[
    "warc", "arc", "zip", "parquet", "tar", "json lines", "csv index", "cdx", "no captures", "mhtml", "page", "other"
]

OPENING_BYTES = 4096
CSV_INDEX = re.compile(
    r"(?i)\bwarc[_ ]filename\b|\bfilename\b.*\boffset\b|\boffset\b.*\bfilename\b|\b_source\b.*\b_length\b"
)

_LONGEST_ROW = 1 << 20
_COMPRESSED = r"(?:\.(?:gz|zst|lz4))?$"
_PAGE_NAME = re.compile(r"(?i)\.[sx]?html?" + _COMPRESSED)
_TEXT_NAME = re.compile(r"(?i)\.(?:te?xt|md|eml)" + _COMPRESSED)
_PDF_NAME = re.compile(r"(?i)\.pdf" + _COMPRESSED)
_ARCHIVE_NAME = re.compile(r"(?i)\.(?:w?arc|wacz)" + _COMPRESSED)
_EXTENSION = re.compile(r"(?i)\.(warc|arc|zip|wacz|parquet|tar|tgz|jsonl|ndjson|json|csv|tsv)" + _COMPRESSED)
_MARKUP = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?=<).*?<(?:!doctype\s+html|html|head|body)[\s>]")
_TAG = re.compile(rb"(?i)</[a-z][a-z0-9]*>|<(?:!doctype|html|body|br|p|li|td|h[1-6])[\s/>]")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_MHTML = re.compile(rb"(?is)(?:[a-z-]+: .*?\n)?content-type:\s*multipart/related")
_INDEX = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:CDX [A-Za-z] |[!@](?:meta|context|OpenWayback-CDXJ)\b|[^\s<]+ [0-9]{12,17} [^\s<])"
)
# What a CDX server sends in place of an index, as JSON, as text, or on its error page.
_NO_CAPTURES = re.compile(
    rb"""(?isx) (?:\xef\xbb\xbf)? \s*
    (?: \{ \s* "(?:message|error)" \s* : \s* " | <.*? (?:index\ server|pywb) \ error .*? )? no\ captures\ found\ for"""
)
_HTML_KEY = re.compile(rb'(?i)"html"\s*:')
_TYPED_NAME = re.compile(r"(?i)\.(xhtml|xht|xml|rss|atom|json)" + _COMPRESSED)
_TYPES = {"xhtml": "application/xhtml+xml", "xht": "application/xhtml+xml", "json": "application/json"}
_LISTING = re.compile(rb"(?i)(?:https?://[^<\s]+|[^<\n]+\.(?:html?|w?arc|gz))\s*\n[^<]*\Z")
_OTHER_PACKING = {b"BZh": "bzip2", b"\xfd7zXZ\0": "xz", b"7z\xbc\xaf": "7z", b"Rar!\x1a": "RAR"}


def indexed_kind(opening: bytes) -> Kind | None:
    """The kinds that have an index at their end."""
    return (
        "zip" if opening.startswith((b"PK\x03\x04", b"PK\x05\x06")) else "parquet" if opening[:4] == b"PAR1" else None
    )


def _by_signature(opening: bytes) -> Kind | None:
    if kind := indexed_kind(opening):
        return kind
    if opening[257:262] == b"ustar":
        return "tar"
    if packing := next((kind for magic, kind in _OTHER_PACKING.items() if opening.startswith(magic)), None):
        raise FastwrapError(f"{packing} files are not read; unpack it, or pipe it in with - as the input")
    return "mhtml" if _MHTML.match(opening) else None


def may_be_table(name: str) -> bool:
    return not (_PAGE_NAME.search(name) or _PDF_NAME.search(name) or _ARCHIVE_NAME.search(name))


def _is_csv_index(opening: bytes) -> bool:
    """A title may stand above its header."""
    text = opening.replace(b"\0", b"").decode("ascii", "ignore")
    return "<" not in text[:100] and any(map(CSV_INDEX.search, text.splitlines()[:10]))


def _is_json_index(opening: bytes) -> bool:
    """By the keys of its first object; those of any inside that do not count."""
    found = _JSON.match(opening)
    with suppress(ValueError, RecursionError):
        start = opening.index(b"{") if found else len(opening)
        first, _ = json.JSONDecoder().raw_decode(opening[start:].decode(errors="replace"))
        return bool(place_columns(first))
    return False


def type_by_name(name: str) -> str | None:
    """For the files that are not to be read as HTML."""
    return _TYPES.get(found[1].lower(), "application/xml") if (found := _TYPED_NAME.search(name)) else None


def other_type_of(name: str, opening: bytes) -> str | None:
    """The media type of a file that only some commands read."""
    if opens_as_pdf(opening) or (_PDF_NAME.search(name) and not _MARKUP.match(opening)):
        return PDF
    return PLAIN_TEXT if _TEXT_NAME.search(name) else None


def media_type(page: Capture) -> str:
    """By its header; for a file, by its name, or failing that by whether it has any tag."""
    if page_type(page.content_type):
        return bare_type(page.content_type)
    if known := other_type_of(page.source, page.body[:OPENING_BYTES]):
        return known
    is_markup = _PAGE_NAME.search(page.source) or _TAG.search(page.body.replace(b"\0", b""))
    return "text/html" if is_markup else PLAIN_TEXT


def _json_lines(opening: bytes) -> Kind:
    if opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise FastwrapError("JSON Lines must be UTF-8, and this is UTF-16")
    if (json := _JSON.match(opening)) and json[1]:
        raise FastwrapError("this is a JSON array, and JSON Lines has an object on each line; jq -c '.[]' converts it")
    return "json lines"


def _is_markup(data: bytes) -> bool:
    start = after_comments(data)
    is_feed = looks_like_xml(data[: start + OPENING_BYTES])
    return not is_feed and (data.startswith(b"<!--", start) or bool(_MARKUP.match(data, start, start + OPENING_BYTES)))


def kind_of(name: str, data: bytes, selection: Selection, *, is_named: bool) -> Kind:
    """For what does not start like an archive. A file that the user names must be one of the kinds that are read.

    `data` is as much of its start as is at hand.
    """
    opening, reads_tables = data[:OPENING_BYTES], bool(selection.html_column)
    other_type, takes_html = other_type_of(name, opening), is_named or "html" in selection.types
    if other_type and other_type == selection.other_type:
        return "page"
    if other_type == PDF and (is_named or "pdf" in selection.types):
        if not opens_as_pdf(opening):
            raise FastwrapError("this is no PDF" if opening else "the file is empty")
        return "page"
    if kind := _by_signature(opening):
        return kind
    if len(data) < OPENING_BYTES and b"aptures found" in opening and _NO_CAPTURES.match(opening):
        return "no captures"
    if _PAGE_NAME.search(name):
        return "page" if takes_html else "other"
    extension = found[1].lower() if (found := _EXTENSION.search(name)) else ""
    if extension in ("warc", "arc") and opening:
        return "warc" if extension == "warc" else "arc"  # its start is damaged, but there may be records further on
    if extension in ("warc", "arc", "zip", "wacz", "parquet", "tar", "tgz"):
        raise FastwrapError(f"this is no {extension} file" if opening else "the file is empty")
    is_table = extension == "json" and (
        reads_tables or _HTML_KEY.search(data) or (is_named and _is_json_index(data[:_LONGEST_ROW]))
    )
    if (typed := page_type(type_by_name(name))) and not is_table and (is_named or typed in selection.types):
        return "page"
    if "json" in extension or _JSON.match(opening):
        return _json_lines(opening) if is_named or reads_tables else "json lines"
    if is_named and _INDEX.match(opening):
        return "cdx"
    if is_named and _is_csv_index(opening) and (b"warc_record_offset" in opening or not _TEXT_NAME.search(name)):
        return "csv index"
    if is_named and extension:
        raise FastwrapError(
            "CSV is read only as an index, with a header that names warc_filename, warc_record_offset and "
            "warc_record_length; for pages in a column, convert it to Parquet or JSON Lines"
        )
    if is_named and _LISTING.match(opening):
        raise FastwrapError("this looks like a list of inputs; give it with --inputs-from")
    return "page" if is_named or (takes_html and _is_markup(data)) else "other"
