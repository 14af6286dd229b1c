"""Decides which lines of a table form one row, since the text of a cell may wrap.

Each two neighbouring lines get a join score from the ruling lines, the spacing and the text: above zero, the lower line
continues the row. A figure is a number, date or code, which never wraps. A piece is a part of a line between wide gaps
(see pieces.py), and an em is the font size.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from statistics import fmean

from fastwrap._pdf import are_alike
from fastwrap.layout.boxes import NO_BLOCK
from fastwrap.layout.labelled.bodies import Body
from fastwrap.layout.labelled.columns import Column
from fastwrap.layout.pieces import Typeset, is_figure

# The parts of a join score.
_SURE = 10.0
_OTHER_ELEMENT = -1  # the lines are in different HTML elements
_OTHER_STYLE = -3  # they differ in size or weight
_UNFINISHED = 3  # the text reads on, as after a comma or before a lower-case letter
_FULL, _NOT_FULL = 1, -2  # whether the upper line had no room for the lower line's first word
_NO_SHARED_COLUMN = 1
_TIGHT = 4  # the gap is that inside a cell, in a table that has more room between rows
_FRAGMENT = 0.5  # the least score of a line that could be no row by itself
_LIKE_A_ROW = -2  # the lower line could well be a row by itself

# In em.
_NOTICEABLY = 0.12  # between the leading in a cell and the gap between rows
_OVERLAPPING = -0.2  # lines with a smaller gap are cells of one row, set at different heights
_SPACE = 0.25
_NOTE_OVERHANG = 4  # by which a note under the table is wider than its column

_SHORTEST_WRAPPED = 12  # characters; a line must be longer to count as full
_MOSTLY_LOWER_CASE = 0.8  # from this share of a column's lines, a lower-case start means nothing
_MOSTLY_RULED = 0.6  # the share of the columns that a ruling line must cross
_MOST_CROWDED = 0.3  # the share of the ruled bands with two figures in a column from which the bands are no rows
_FEWEST_TEXT_BANDS = 4  # for the ruled bands of a table with no figures to be rows


class _Lines:
    """Scores how strongly each line of a table continues the line above it."""

    def __init__(self, typeset: Typeset, body: Body, columns: Sequence[Column]):
        self._typeset, self._body = typeset, body
        self._columns = [column for column in columns if column.cells]
        self._figures = [column for column in self._columns if column.holds_figures()]
        self._firsts = [line.pieces[0] for line in body.lines]
        self._gaps = [(lower.top - upper.bottom) / lower.style.size for upper, lower in pairwise(self._firsts)]
        self._ruled = [self._is_ruled_under(index) for index in range(len(self._gaps))]
        self._is_capitalised = {
            column: fmean(cell[0].text[0].islower() for cell in column.cells.values()) < _MOSTLY_LOWER_CASE
            for column in self._columns
        }
        self._are_ruled = self._has_ruled_rows()
        self._widest_leading = self._find_widest_leading()

    def _is_ruled_under(self, line: int) -> bool:
        """Return whether a ruling line or a change of background divides this line from the next."""
        upper, lower = self._firsts[line : line + 2]
        middles = ((column.left + column.right) / 2 for column in self._columns)
        ruled = [self._typeset.rules.divide_down(upper.middle, lower.middle, x, x, lower.style.size) for x in middles]
        shared = [column for column in self._columns if line in column.cells and line + 1 in column.cells][:1]
        backgrounds = (
            (column.cells[line][0].style.background, column.cells[line + 1][0].style.background) for column in shared
        )
        return fmean(ruled) > _MOSTLY_RULED or not all(are_alike(*background) for background in backgrounds)

    def figures_at(self, line: int) -> set[Column]:
        """Return the columns of figures that have a cell in this line. In ruled rows, one in brackets is a note."""
        filled = (figure for figure in self._figures if line in figure.cells)
        return {column for column in filled if not (self._are_ruled and column.text_at(line).startswith("("))}

    def claims_at(self, line: int) -> set[Column]:
        """Return the columns that no other line of this line's row can fill.

        The amounts after a row's text stand in one line, so a debit and a credit in two lines are two rows.
        """
        filled = self.figures_at(line)
        texts = [column.left for column in self._columns if column not in self._figures]
        amounts = {figure for figure in self._figures if texts and figure.left > texts[0]}
        return filled | amounts if filled & amounts and not self._are_ruled else filled

    def _is_a_note(self, line: int) -> bool:
        """Return whether the line is a note: the last, in one piece, and much wider than its column."""
        column = next(other for other in self._columns if line in other.cells)
        widest = max((pieces[-1].right for index, pieces in column.cells.items() if index != line), default=inf)
        is_last = line == len(self._firsts) - 1 and len(self._body.lines[line].pieces) == 1
        return (
            is_last
            and not self._body.is_gridded
            and column.cells[line][-1].right > widest + _NOTE_OVERHANG * self._firsts[line].style.size
        )

    def _has_ruled_rows(self) -> bool:
        """Return whether the bands between the ruling lines are the table's rows."""
        starts = [0, *(index + 1 for index, is_ruled in enumerate(self._ruled) if is_ruled), len(self._firsts)]
        bands = [range(*ends) for ends in pairwise(starts)]
        several = [any(sum(line in figure.cells for line in band) > 1 for figure in self._figures) for band in bands]
        return fmean(several) < _MOST_CROWDED and len(bands) >= (2 if self._figures else _FEWEST_TEXT_BANDS)

    def _find_widest_leading(self) -> float | None:
        """Return the gap, in em, that tells lines of one cell from rows, or None if rows are no further apart."""
        between_rows = [
            gap for index, gap in enumerate(self._gaps) if self.figures_at(index) & self.figures_at(index + 1)
        ]
        level = sorted(gap for gap in self._gaps if gap > _OVERLAPPING)
        if not level:
            return None
        least = min(between_rows) if between_rows else level[len(level) * 3 // 4]  # or the upper quartile
        return (least + level[0]) / 2 if least > level[0] + _NOTICEABLY else None

    def _join_score_in(self, column: Column, line: int) -> float:
        """Return how strongly this column's text goes on from this line to the next."""
        upper, lower = column.cells[line], column.cells[line + 1][0]
        word, size = lower.words[0], lower.style.size
        if word.block != NO_BLOCK:
            return _SURE if word.block == upper[-1].words[-1].block else _OTHER_ELEMENT
        if upper[0].style[:2] != lower.style[:2]:
            return _OTHER_STYLE
        is_full = upper[-1].right + _SPACE * size + word.box[2] - word.box[0] > column.right
        is_going_on = (word.text[0].islower() and self._is_capitalised[column]) or word.text[0] in "(&"
        is_open = upper[-1].text.endswith((",", ";", "-", "/", "&"))
        score = _FULL if is_full and len(column.text_at(line)) > _SHORTEST_WRAPPED else _NOT_FULL
        if is_going_on or is_open:
            score += _UNFINISHED
        return score

    def join_score_under(self, line: int) -> float:
        """Return the join score of this line and the next."""
        shared = [column for column in self._columns if line in column.cells and line + 1 in column.cells]
        if self._ruled[line] or self._body.lines[line + 1].is_after_break or self._is_a_note(line + 1):
            return -inf
        if self._are_ruled or (self._gaps[line] < _OVERLAPPING and not shared):
            return _SURE - self._gaps[line]
        score = min((self._join_score_in(column, line) for column in shared), default=_NO_SHARED_COLUMN)
        if self._widest_leading is not None:
            return score + (_TIGHT if self._gaps[line] < self._widest_leading else -_SURE)
        if self._columns[0] not in shared and line + 1 not in self._columns[0].cells and not self.figures_at(line + 1):
            return max(score, _FRAGMENT)
        is_whole = len(shared) > 1 and self._columns[0] in shared and not self._figures
        if is_whole or any(is_figure(column.text_at(line + 1)) for column in shared):
            score += _LIKE_A_ROW
        return score


def rows_of(typeset: Typeset, body: Body, columns: Sequence[Column]) -> list[range]:
    """Return the range of lines of each row.

    No row has two figures in one column, so between two such lines a row ends at the lowest join score.
    """
    lines = _Lines(typeset, body, columns)
    scores = [lines.join_score_under(index) for index in range(len(body.lines) - 1)]
    starts, last_figure = [0], dict[Column, int]()
    for line in range(len(body.lines)):
        claimed = lines.claims_at(line)
        rival = max((last_figure.get(column, -1) for column in claimed), default=-1)
        if line and scores[line - 1] <= 0:
            starts.append(line)
        elif rival >= starts[-1]:
            starts.append(min(range(line, rival, -1), key=lambda start: scores[start - 1]))
        last_figure |= dict.fromkeys(claimed, line)
    return [range(*ends) for ends in pairwise([*starts, len(body.lines)])]
