"""Writes the texts and tables of a PDF as HTML."""

import re
from collections.abc import Iterator
from itertools import groupby

from fastwrap.pdf.document import Box, Grid, Part, Row, Text, parts_of
from fastwrap.pdf.scorers import Judge

_BROKEN_WORD = re.compile(r"-\n(?=[^\W\d_])")
_MARKER = re.compile(r"\S+ ")
_NUMBERED = re.compile(r"([0-9]+)[.)] ")
_LAST_WORD, _FIRST_WORD = re.compile(r"[^\W\d_]{1,40}\Z"), re.compile(r"[^\W\d_]{1,40}")
_NEARBY = 20_000  # characters before and after a broken word in which it is looked up


def _escaped(text: str) -> str:
    """The kernels put the characters 1 and 2 around raised text."""
    if text.isalnum():
        return text
    return text.replace("&", "&amp;").replace("<", "&lt;").replace("\x01", "<sup>").replace("\x02", "</sup>")


def _box_attribute(box: Box) -> str:
    left, top, right, bottom = box
    return f'data-box="{round(left)} {round(top)} {round(right)} {round(bottom)}"'


def _element(tag: str, part: Text, text: str, more: str = "") -> str:
    style = f"font-size:{part.size:g}pt"
    if part.is_bold:
        style += ";font-weight:bold"
    if part.is_italic:
        style += ";font-style:italic"
    return f'<{tag}{more} data-page="{part.page}" {_box_attribute(part.box)} style="{style}">{_escaped(text)}</{tag}>'


def _kind_of_list(part: Part) -> str:
    if isinstance(part, Grid) or part.role != "item":
        return ""
    return "ol" if _NUMBERED.match(part.text) else "ul"


def _item(part: Text) -> str:
    """A bullet or a number is left to the list. Another marker, such as (a), stays in the text."""
    if number := _NUMBERED.match(part.text):
        return _element("li", part, part.text[number.end() :], f' value="{int(number[1])}"')
    marker = _MARKER.match(part.text)
    return _element("li", part, part.text[marker.end() :] if marker and marker.end() == 2 else part.text)


def _rows(rows: list[Row], tag: str, column_count: int) -> Iterator[str]:
    filled_to = [0] * column_count  # for each column, the first row that no cell from above reaches
    for number, row in enumerate(rows):
        cells, column = [f'<tr data-page="{row.page}">'], 0
        for text, first, width, height, box in row.cells:
            if column < first:
                cells += (f"<{tag}></{tag}>" for skipped in range(column, first) if filled_to[skipped] <= number)
            column, height = first + width, min(height, len(rows) - number)
            spans = f' colspan="{width}"' if width > 1 else ""
            if height > 1:
                spans += f' rowspan="{height}"'
                filled_to[first:column] = [number + height] * width
            cells.append(f"<{tag}{spans} {_box_attribute(box)}>{_escaped(text)}</{tag}>")
        cells += (f"<{tag}></{tag}>" for skipped in range(column, column_count) if filled_to[skipped] <= number)
        yield "".join(cells)


def _table(table: Grid) -> Iterator[str]:
    yield f'<table data-page="{table.page}" {_box_attribute(table.box)}>'
    if table.header:
        yield "<thead>"
        yield from _rows(table.header, "th", len(table.middles))
    yield "<tbody>"
    yield from _rows(table.body, "td", len(table.middles))
    yield "</table>"


def _elements(parts: list[Part]) -> Iterator[str]:
    for kind_of_list, run in groupby(parts, _kind_of_list):
        if kind_of_list:
            yield f"<{kind_of_list}>"
        for part in run:
            if isinstance(part, Grid):
                yield from _table(part)
            elif part.role == "item":
                yield _item(part)
            else:
                tag = {"heading": f"h{part.level}", "header": "header", "footer": "footer"}.get(part.role, "p")
                yield _element(tag, part, part.text)
        if kind_of_list:
            yield f"</{kind_of_list}>"


def _with_words_mended(markup: str) -> str:
    """Join each word that is broken at a line's end. Its hyphen goes only if the word stands nearby without one."""

    def joint(found: re.Match[str]) -> str:
        start = _LAST_WORD.search(markup, max(0, found.start() - 40), found.start())
        rest = _FIRST_WORD.match(markup, found.end())
        if not (start and rest):
            return "-" if markup[found.start() - 1].isalnum() else found[0]
        is_known = markup.find(start[0] + rest[0], max(0, found.start() - _NEARBY), found.end() + _NEARBY) >= 0
        return "" if is_known else "-"

    return _BROKEN_WORD.sub(joint, markup)


def as_html(data: bytes, most_bytes: int) -> bytes:
    """Return a PDF as HTML in UTF-8. Raises PageError if it cannot be read, or if its text is over the limit."""
    body = _with_words_mended("".join(_elements(parts_of(data, most_bytes, Judge()))))
    return f"<!doctype html><html data-from-pdf><body>{body}</body></html>".encode()
