"""The text files that list records: CSV, CDX and CDXJ. A row's offset is the number of its line."""

import codecs
import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from fastwrap.base.charsets import charset_of
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Event, Fault
from fastwrap.sources.compression import Feed
from fastwrap.sources.kinds import CSV_INDEX
from fastwrap.sources.table_rows import Pointer, Table

_GUESSED_BYTES = 64 << 10
_LONGEST_LINE = 1 << 20
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")
_CDX_FIELDS = {
    "N": "urlkey",
    "b": "timestamp",
    "a": "url",
    "m": "mime",
    "s": "status",
    "k": "digest",
    "r": "redirect",
    "S": "length",
    "V": "offset",
    "g": "filename",
}
_USUAL_CDX = {9: "NbamskrVg", 10: "NbamskrMVg", 11: "NbamskrMSVg"}  # by how many fields a line has


def _lines(feed: Feed) -> Iterator[str]:
    opening = bytes(feed.peek(_GUESSED_BYTES)).rpartition(b"\n")[0]
    charset = "utf-8" if opening.isascii() else charset_of(opening, kind="text")
    decoder = codecs.getincrementaldecoder(charset)("replace")
    text = decoder.decode(feed.read()).removeprefix("\ufeff")
    while True:
        data = feed.read()
        whole = max(text.rfind("\n"), text.rfind("\r", 0, -1)) + 1
        yield from _LINE.findall(text, 0, whole)
        if len(text) - whole > _LONGEST_LINE:
            raise FastwrapError(f"a line of this index has over {_LONGEST_LINE:,} characters")
        text = text[whole:] + decoder.decode(data, not data)
        if not data:
            break
    if text:
        yield text


def _rows_under(header: str, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """The header first."""
    reader = csv.reader(chain([header], lines), delimiter=max(",;\t|", key=header.count), skipinitialspace=True)
    try:
        yield from ((reader.line_num, cells) for cells in reader if any(cell.strip() for cell in cells))
    except csv.Error as error:
        raise FastwrapError(f"the rest of this CSV file cannot be read: {error}") from None


def read_csv_index(feed: Feed, table: Table) -> Iterator[Event | Pointer]:
    lines = _lines(feed)
    above, header = next(((index, line) for index, line in enumerate(lines) if CSV_INDEX.search(line)), (0, ""))
    rows = _rows_under(header, lines)
    names = tuple(name.strip() for name in next(rows, (0, []))[1])
    columns = table.columns(names)
    for number, cells in rows:
        if any(cells[len(names) :]):
            yield Fault(table.source, above + number, f"this line has {len(cells)} values for {len(names)} columns")
        else:
            row = {name: cell or None for name, cell in zip(names, cells, strict=False)}
            yield from table.read(row, columns, above + number)


def _cdx_row(line: str, letters: str | None) -> dict[str, Any]:
    """Raises ValueError."""
    keys, brace, block = line.partition(" {")
    if brace and not letters:
        return dict(zip(("urlkey", "timestamp"), keys.split(), strict=False), **json.loads("{" + block))
    cells = line.split()
    letters = letters or _USUAL_CDX.get(len(cells), "")
    if letters.endswith("g"):  # a file's name may have spaces
        cells = line.split(None, len(letters) - 1)
    pairs = zip(letters, cells, strict=True)
    return {"urlkey": None} | {_CDX_FIELDS.get(letter, letter): None if cell == "-" else cell for letter, cell in pairs}


def read_cdx(feed: Feed, table: Table) -> Iterator[Event | Pointer]:
    letters = None
    for number, line in enumerate(map(str.strip, _lines(feed)), 1):
        if line.startswith("CDX "):
            letters = "".join(line.split()[1:])
            if not {"V", "g"} <= set(letters):
                raise FastwrapError("this CDX file lacks the fields V and g, which say where a record lies")
        elif line and line[0] not in "!@":
            try:
                row = _cdx_row(line, letters)
                yield from table.read(row, table.columns(tuple(row)), number)
            except (ValueError, RecursionError, FastwrapError):
                yield Fault(table.source, number, "this line of the index gives no file name and offset")
