"""What kind of file something is, by its first plain bytes and, where those do not say, by its name."""

import re
from typing import Literal

from fastwrap.errors import FastwrapError
from fastwrap.sources.events import PDF, PLAIN_TEXT, Capture, bare_type

Kind = Literal["warc", "arc", "zip", "parquet", "tar", "json lines", "mhtml", "page", "other"]

_COMPRESSED = r"(?:\.(?:gz|zst|lz4))?$"
_PAGE_NAME = re.compile(r"(?i)\.[sx]?html?" + _COMPRESSED)
_TEXT_NAME = re.compile(r"(?i)\.(?:te?xt|md|eml)" + _COMPRESSED)
_PDF_NAME = re.compile(r"(?i)\.pdf" + _COMPRESSED)
_EXTENSION = re.compile(r"(?i)\.(warc|arc|zip|wacz|parquet|tar|tgz|jsonl|ndjson|json|csv|tsv)" + _COMPRESSED)
_MARKUP = re.compile(rb"(?is)(?:\xef\xbb\xbf)?\s*(?=<).*?<(?:!doctype\s+html|html|head|body)[\s>]")
_TAG = re.compile(rb"(?i)</[a-z][a-z0-9]*>|<(?:!doctype|html|body|br|p|li|td|h[1-6])[\s/>]")
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
_MHTML = re.compile(rb"(?is)[a-z-]+: .*?\ncontent-type:\s*multipart/related")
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


def other_type_of(name: str, opening: bytes) -> str | None:
    """The media type of a file that only some commands read."""
    if opening.startswith(b"%PDF-") or (_PDF_NAME.search(name) and not _MARKUP.match(opening)):
        return PDF
    return PLAIN_TEXT if _TEXT_NAME.search(name) else None


def media_type(page: Capture) -> str:
    """By its header; for a file, by its name, or failing that by whether it has any tag."""
    if known := bare_type(page.content_type) or other_type_of(page.source, page.body[:4096]):
        return known
    is_markup = _PAGE_NAME.search(page.source) or _TAG.search(page.body.replace(b"\0", b""))
    return "text/html" if is_markup else PLAIN_TEXT


def _json_lines(opening: bytes) -> Kind:
    if opening.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise FastwrapError("JSON Lines must be UTF-8, and this is UTF-16")
    if (json := _JSON.match(opening)) and json[1]:
        raise FastwrapError("this is a JSON array, and JSON Lines has an object on each line; jq -c '.[]' converts it")
    return "json lines"


def kind_of(name: str, opening: bytes, *, is_named: bool, reads_tables: bool) -> Kind:
    """For what does not start like an archive. A file that the user names must be one of the kinds that are read."""
    if kind := _by_signature(opening):
        return kind
    if _PAGE_NAME.search(name):
        return "page"
    extension = found[1].lower() if (found := _EXTENSION.search(name)) else ""
    if extension in ("warc", "arc") and opening:
        return "warc" if extension == "warc" else "arc"  # its start is damaged, but there may be records further on
    if extension in ("warc", "arc", "zip", "wacz", "parquet", "tar", "tgz"):
        raise FastwrapError(f"this is no {extension} file" if opening else "the file is empty")
    if "json" in extension or _JSON.match(opening):
        return _json_lines(opening) if is_named or reads_tables else "json lines"
    if is_named and extension:
        raise FastwrapError("CSV is not read; convert it to Parquet or JSON Lines with a column named html")
    if is_named and _LISTING.match(opening):
        raise FastwrapError("this looks like a list of inputs; give it with --inputs-from")
    return "page" if is_named or _MARKUP.match(opening) else "other"
