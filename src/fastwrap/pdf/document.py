"""Reads a whole PDF as a list of parts, and finds what depends on several pages.

That is the running headers and footers, the levels of the headings, and the tables that continue on the next page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fastwrap._pdf import Paragraph, Table, structure_of
from fastwrap.base.errors import PageError
from fastwrap.base.limits import over_limit
from fastwrap.pdf.order import Block, in_reading_order
from fastwrap.pdf.reading import OpenPage, no_text, read_pages
from fastwrap.pdf.scorers import Judge

Box = tuple[float, float, float, float]  # left, top, right, bottom
Role = Literal["paragraph", "turned", "item", "heading", "header", "footer"]  # a watermark is often turned

_MARGIN = 0.12  # the share of a page's height, at its top and its bottom, in which running texts stand
_LONGEST_HEADING = 200  # characters
_LARGER = 1.12  # times the body's font size makes a heading
_SAME_COLUMN = 25  # points between the middles of a column on two pages
_BYTES_PER_PART = 60  # of markup around a text
_LARGEST_RUNNING = 1.25  # times the body's font size; a larger text in the margin is a heading
_NUMBER = re.compile(r"(?<![0-9.,])[0-9]{1,4}(?![0-9]|[.,][0-9])")
_PAGE_NUMBER = re.compile(
    r"(?i)[-– ]*(?:[0-9]{1,3}|[ivx]{1,5})[-– ]*|(?:page|seite|p[aá]gina) [0-9]+(?:\D{1,5}[0-9]+)?"
)


@dataclass(slots=True)
class Text:
    text: str
    page: int
    box: Box
    size: float
    is_bold: bool
    is_italic: bool
    role: Role
    level: int = 0  # of a heading


class GridCell(NamedTuple):
    text: str
    first_column: int
    column_count: int
    row_count: int
    box: Box


class Row(NamedTuple):
    page: int
    cells: list[GridCell]

    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


class Grid(NamedTuple):
    """A table. Its `page` and its `box` are those of its first part."""

    page: int
    box: Box
    size: float  # of the font in its last cell
    middles: list[float]  # of its columns
    has_bold_start: bool
    header: list[Row]
    body: list[Row]


Part = Text | Grid


def _part_for(content: Paragraph | Table, page: int) -> Part:
    if isinstance(content, Paragraph):
        role: Role = "item" if content.has_marker else "paragraph" if content.is_upright else "turned"
        return Text(content.text, page, content.box, content.size, content.is_bold, content.is_italic, role)
    rows = [Row(page, []) for _ in range(content.row_count)]
    for cell in content.cells:
        spans = cell.last + 1 - cell.first, cell.bottom + 1 - cell.top
        rows[cell.top].cells.append(GridCell(cell.text, cell.first, *spans, cell.box))
    header, body = rows[: content.header_row_count], rows[content.header_row_count :]
    size = content.cells[-1].phrases[0].size
    return Grid(page, content.box, size, content.middles, content.has_bold_start, header, body)


def _size_of(part: Part) -> int:
    if isinstance(part, Text):
        return _BYTES_PER_PART + len(part.text)
    return sum(_BYTES_PER_PART + len(cell.text) for row in part.header + part.body for cell in row.cells)


def _body_font(parts: list[Part]) -> tuple[float, bool]:
    """Return the size of the font that most text has, and whether it is bold."""
    amounts = Counter[tuple[float, bool]]()
    for part in parts:
        if isinstance(part, Text):
            amounts[part.size, part.is_bold] += len(part.text)
        else:
            amounts[part.size, False] += sum(len(cell.text) for row in part.body for cell in row.cells)
    return max(amounts, key=amounts.__getitem__)


def _wordings(part: Text) -> Iterator[tuple[str, int]]:
    """Yield what a running text has in common on all pages: its text, or its text around the page's number.

    The printed number may differ from the page's place in the file, so each wording comes with that difference.
    """
    yield part.text, 0
    for number in _NUMBER.finditer(part.text):
        offset = int(number[0]) - part.page
        if not offset or ":" not in part.text:  # a labelled number, such as an invoice's, may also count up
            yield f"{part.text[: number.start()]}#{part.text[number.end() :]}", offset


def _mark_running_texts(parts: list[Part], heights: dict[int, float], body_size: float) -> None:
    """Mark the page numbers, and the small texts that stand at one place in the margin of several pages."""
    by_wording = defaultdict[object, list[Text]](list)
    for part in parts:
        if isinstance(part, Text) and len(part.text) < _LONGEST_HEADING and part.size <= _LARGEST_RUNNING * body_size:
            height = heights[part.page]
            if part.box[3] < _MARGIN * height or part.box[1] > (1 - _MARGIN) * height:
                for wording in _wordings(part):
                    by_wording[wording, round(part.box[1] / part.size)].append(part)
    for texts in by_wording.values():
        for part in texts:
            if texts[0].page != texts[-1].page or _PAGE_NUMBER.fullmatch(part.text):
                part.role = "header" if part.box[1] < heights[part.page] / 2 else "footer"


def _mark_headings(parts: list[Part], body_size: float, body_is_bold: bool) -> None:
    """A heading is short, and is larger than the body's text or bold. Each larger size is a higher level."""
    texts = [part for part in parts if isinstance(part, Text) and part.role in ("paragraph", "item")]
    headings = []
    for part in texts:
        is_emphasised = part.is_bold and not body_is_bold and part.size >= body_size and not part.text.endswith(".")
        is_short = len(part.text) <= _LONGEST_HEADING and part.text.count("\n") < 3
        is_bulleted = part.role == "item" and not part.text[0].isdigit()
        stands_out = is_emphasised or part.size >= _LARGER * body_size
        if is_short and stands_out and not is_bulleted and any(map(str.isalpha, part.text)):
            headings.append(part)
    sizes = sorted({part.size for part in headings}, reverse=True)
    for part in headings:
        part.role, part.level = "heading", min(sizes.index(part.size) + 1, 6)


def _start_alike(table: Grid, other: Grid) -> bool:
    """Return whether two tables have the same first row of headings."""
    return bool(table.header and other.header) and table.header[0].texts() == other.header[0].texts()


def _continues(table: Grid, earlier: Grid, heights: dict[int, float]) -> bool:
    """Return whether a table at the top of a page is the rest of one at the bottom of the page before."""
    last_row = (earlier.body or earlier.header)[-1]
    if table.page != last_row.page + 1 or len(table.middles) != len(earlier.middles):
        return False
    if max(cell.box[3] for cell in last_row.cells) < 0.7 * heights[last_row.page]:
        return False
    if _start_alike(table, earlier):
        return [row.texts() for row in table.header] == [row.texts() for row in earlier.header]
    are_aligned = all(abs(a - b) < _SAME_COLUMN for a, b in zip(table.middles, earlier.middles, strict=True))
    return are_aligned and len(table.header) <= 1 and not (table.header and table.has_bold_start)


def _with_tables_joined(parts: list[Part], heights: dict[int, float]) -> Iterator[Part]:
    earlier: Grid | None = None  # a table that only running texts have followed
    for part in parts:
        if isinstance(part, Text):
            if part.role not in ("header", "footer"):
                earlier = None
        elif earlier and _continues(part, earlier, heights):
            earlier.body.extend(part.body if _start_alike(part, earlier) else part.header + part.body)
            continue
        else:
            earlier = part
        yield part


def parts_of(data: bytes, most_bytes: int, judge: Judge) -> list[Part]:
    """Return the texts and tables of a PDF in reading order. Raises PageError if it cannot be read."""
    parts: list[Part] = []
    heights: dict[int, float] = {}
    size, has_picture = 0, False

    def structure(page: OpenPage) -> tuple[OpenPage, tuple[list[Table], list[Paragraph]]]:
        return page, structure_of(page.visible_words(), page.drawings, judge)

    for page, (tables, paragraphs) in read_pages(data, None, structure):
        contents: list[Table | Paragraph] = [*tables, *paragraphs]
        blocks = [Block(*content.box, content) for content in contents]
        on_page = [_part_for(block.content, page.number) for block in in_reading_order(blocks)]
        parts += on_page
        heights[page.number], has_picture = page.height, has_picture or page.drawings.picture_area > 0
        if (size := size + sum(map(_size_of, on_page))) > most_bytes:
            raise PageError(f"once the PDF is converted, {over_limit('page_bytes', most_bytes)}")
    if not parts:
        raise PageError(f"the PDF {no_text(has_picture)}")
    body_size, body_is_bold = _body_font(parts)
    _mark_running_texts(parts, heights, body_size)
    _mark_headings(parts, body_size, body_is_bold)
    return list(_with_tables_joined(parts, heights))
