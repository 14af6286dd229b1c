"""Declares what pdf.py and html.py make of a document: each page's visible words, with their place and style.

Lengths are in points, and y grows downward. An em is the font size of the text in question.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_WORDS = 500_000  # in one document
NO_BLOCK = -1  # the `block` and the `line` of a word from a PDF

Box = tuple[float, float, float, float]  # left, top, right, bottom


class Style(NamedTuple):
    size: float
    is_bold: bool
    is_italic: bool
    colour: int  # 0xRRGGBB
    background: int

    @property
    def font(self) -> tuple[float, bool, bool, int]:
        """The style without its background, which changes from row to row of a striped table."""
        return self.size, self.is_bold, self.is_italic, self.colour


class GridPlace(NamedTuple):
    """Says where a table's cell is. Rows and columns are numbered through the whole document."""

    first_row: int
    last_row: int
    first_column: int
    last_column: int


OUTSIDE_TABLES = GridPlace(-1, -1, -1, -1)


class Word(NamedTuple):
    text: str
    box: Box  # one em high; for turned text, the upright box around it
    style: Style
    angle: int = 0  # degrees counterclockwise
    is_spaced: bool = True  # from the word before it, if that is on its line
    block: int = NO_BLOCK  # the number of the HTML block element that holds the word
    line: int = NO_BLOCK  # its line as the markup breaks it, before the renderer wraps it
    is_in_cell: bool = True  # whether the word is in a table's cell; always true in a PDF, which cannot tell
    cell: GridPlace = OUTSIDE_TABLES  # as the table finder sees it; set only when a model is mapped onto the page


class RenderedPage(NamedTuple):
    number: int  # from 1
    width: float
    height: float
    words: Sequence[Word]
    rules: Sequence[Box] = ()  # ruling lines, such as a table's borders
    image: "Image | None" = None  # of the whole page, if it was asked for


def around(boxes: Sequence[Box]) -> Box:
    """Return the smallest box that contains all the boxes."""
    if len(boxes) == 1:
        return boxes[0]
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def moved_down(box: Box, distance: float) -> Box:
    left, top, right, bottom = box
    return left, top + distance, right, bottom + distance
