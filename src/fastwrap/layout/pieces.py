"""Holds a page as rows of pieces, for the code that reads labelled tables and forms. lines.py divides the page.

A row is the words at one height. A piece is a part of a row between wide gaps or ruling lines, so it is usually one
line of one cell: the row "Blue mug      2      9.50" has three pieces.
"""

import re
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from fastwrap._pdf import Rules
from fastwrap.analysis.text import has_digit
from fastwrap.layout.boxes import Box, RenderedPage, Style, Word, around
from fastwrap.layout.lines import Line, main_style, rows_by_place

# Four letters in a row, or two words of at least two letters.
_WORDY = re.compile(r"[^\W\d_]{4}|[^\W\d_]{2}\W+[^\W\d_]{2}")


class Piece(NamedTuple):
    words: Line
    left: float
    top: float
    right: float
    bottom: float
    style: Style  # of most of its characters

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def overlap(self, left: float, right: float) -> float:
        """Return the width that the piece shares with the range from left to right; a gap is negative."""
        return min(self.right, right) - max(self.left, left)

    def is_aligned_with(self, left: float, right: float, tolerance: float) -> bool:
        """Return whether the left edges, the right edges or the centres are less than `tolerance` em apart."""
        offsets = (self.left - left, self.right - right, (self.left + self.right - left - right) / 2)
        return min(map(abs, offsets)) < tolerance * self.style.size


def piece_of(words: Iterable[Word]) -> Piece:
    line = tuple(words)
    return Piece(line, *around([word.box for word in line]), main_style(line))


def is_figure(text: str) -> bool:
    """Return whether the text is a number, a short date or a code, which no one wraps over two lines."""
    return has_digit(text) and (" " not in text or not _WORDY.search(text))


class Typeset:
    """Holds a page's horizontal text as rows of pieces. `index` is the page's place among the pages that are read."""

    def __init__(self, page: RenderedPage, index: int):
        self.page, self.index, self.rules = page, index, Rules(page.rules)
        horizontal = [word for word in page.words if not word.angle]
        self.rows: Sequence[list[Piece]] = [[*map(piece_of, row)] for row in rows_by_place(horizontal, self.rules)]


def without(page: RenderedPage, taken: Container[Box]) -> RenderedPage:
    """Return the page without the words whose boxes are in `taken`."""
    return page._replace(words=[word for word in page.words if word.box not in taken])
