"""Which lines of a table are one row, since cells wrap."""

from collections.abc import Sequence
from itertools import pairwise
from math import inf
from statistics import fmean

from fastwrap._pdf import are_alike
from fastwrap.layout.boxes import NO_BLOCK
from fastwrap.layout.labelled.bodies import Body
from fastwrap.layout.labelled.columns import Column
from fastwrap.layout.pieces import Typeset, is_figure

_SURE = 10.0
_NOTICEABLY = 0.12  # em, between the leading in a cell and the gap between rows


class _Lines:
    """A bond says how strongly a line goes on from the one above it, and is below zero if it does not."""

    def __init__(self, typeset: Typeset, body: Body, columns: Sequence[Column]):
        self._typeset, self._body, self._columns = typeset, body, [column for column in columns if column.cells]
        self._figures = [column for column in self._columns if column.holds_figures()]
        self._firsts = [line.pieces[0] for line in body.lines]
        self._gaps = [(lower.top - upper.bottom) / lower.style.size for upper, lower in pairwise(self._firsts)]
        self._ruled = [self._is_ruled_under(index) for index in range(len(self._gaps))]
        self._is_capitalised = {
            column: fmean(cell[0].text[0].islower() for cell in column.cells.values()) < 0.8 for column in self._columns
        }
        self._are_ruled = self._has_ruled_rows()
        self._widest_leading = self._find_widest_leading()

    def _is_ruled_under(self, line: int) -> bool:
        upper, lower = self._firsts[line : line + 2]
        middles = ((column.left + column.right) / 2 for column in self._columns)
        ruled = [self._typeset.rules.divide_down(upper.middle, lower.middle, x, x, lower.style.size) for x in middles]
        shared = [column for column in self._columns if line in column.cells and line + 1 in column.cells][:1]
        backgrounds = (
            (column.cells[line][0].style.background, column.cells[line + 1][0].style.background) for column in shared
        )
        return fmean(ruled) > 0.6 or not all(are_alike(*background) for background in backgrounds)

    def figures_at(self, line: int) -> set[Column]:
        """A figure in brackets under another is a note on it, if the row's rules say so."""
        own = (figure for figure in self._figures if line in figure.cells)
        return {column for column in own if not (self._are_ruled and column.text_at(line).startswith("("))}

    def claims_at(self, line: int) -> set[Column]:
        """The amounts after a row's text stand in one line, so a debit and a credit in two lines are two rows."""
        own = self.figures_at(line)
        texts = [column.left for column in self._columns if column not in self._figures]
        amounts = {figure for figure in self._figures if texts and figure.left > texts[0]}
        return own | amounts if own & amounts and not self._are_ruled else own

    def _is_a_note(self, line: int) -> bool:
        """Under the table, and much wider than its column."""
        own = next(column for column in self._columns if line in column.cells)
        widest = max((pieces[-1].right for at, pieces in own.cells.items() if at != line), default=inf)
        is_last = line == len(self._firsts) - 1 and len(self._body.lines[line].pieces) == 1
        return (
            is_last
            and not self._body.is_gridded
            and own.cells[line][-1].right > widest + 4 * self._firsts[line].style.size
        )

    def _has_ruled_rows(self) -> bool:
        starts = [0, *(index + 1 for index, is_ruled in enumerate(self._ruled) if is_ruled), len(self._firsts)]
        bands = [range(*each) for each in pairwise(starts)]
        several = [any(sum(line in figure.cells for line in band) > 1 for figure in self._figures) for band in bands]
        return fmean(several) < 0.3 and len(bands) > (1 if self._figures else 3)

    def _find_widest_leading(self) -> float | None:
        """If there is more room between rows than in cells."""
        between_rows = [
            gap for index, gap in enumerate(self._gaps) if self.figures_at(index) & self.figures_at(index + 1)
        ]
        level = sorted(gap for gap in self._gaps if gap > -0.2)
        if not level:
            return None
        least = min(between_rows) if between_rows else level[len(level) * 3 // 4]
        return (least + level[0]) / 2 if least > level[0] + _NOTICEABLY else None

    def _bond_in(self, column: Column, line: int) -> float:
        upper, lower = column.cells[line], column.cells[line + 1][0]
        word, size = lower.words[0], lower.style.size
        if word.block != NO_BLOCK:
            return _SURE if word.block == upper[-1].words[-1].block else -1
        if upper[0].style[:2] != lower.style[:2]:
            return -3
        is_full = upper[-1].right + 0.25 * size + word.box[2] - word.box[0] > column.right
        is_going_on = (word.text[0].islower() and self._is_capitalised[column]) or word.text[0] in "(&"
        is_open = upper[-1].text.endswith((",", ";", "-", "/", "&"))
        return 3 * (is_going_on or is_open) + (1 if is_full and len(column.text_at(line)) > 12 else -2)

    def bond_under(self, line: int) -> float:
        shared = [column for column in self._columns if line in column.cells and line + 1 in column.cells]
        if self._ruled[line] or self._body.lines[line + 1].is_after_break or self._is_a_note(line + 1):
            return -inf
        if self._are_ruled or (self._gaps[line] < -0.2 and not shared):
            return _SURE - self._gaps[line]
        bond = min((self._bond_in(column, line) for column in shared), default=1)
        if self._widest_leading is not None:
            return bond + (4 if self._gaps[line] < self._widest_leading else -_SURE)
        if self._columns[0] not in shared and line + 1 not in self._columns[0].cells and not self.figures_at(line + 1):
            return max(bond, 0.5)  # it could be no row by itself
        is_whole = len(shared) > 1 and self._columns[0] in shared and not self._figures
        return bond - 2 * (is_whole or any(is_figure(column.text_at(line + 1)) for column in shared))


def rows_of(typeset: Typeset, body: Body, columns: Sequence[Column]) -> list[range]:
    """No row has two figures in one column, so between such lines the weakest bond breaks."""
    lines = _Lines(typeset, body, columns)
    bonds = [lines.bond_under(index) for index in range(len(body.lines) - 1)]
    starts, last_figure = [0], dict[Column, int]()
    for line in range(len(body.lines)):
        own = lines.claims_at(line)
        rival = max((last_figure.get(column, -1) for column in own), default=-1)
        if line and bonds[line - 1] <= 0:
            starts.append(line)
        elif rival >= starts[-1]:
            starts.append(min(range(line, rival, -1), key=lambda at: bonds[at - 1]))
        last_figure |= dict.fromkeys(own, line)
    return [range(*each) for each in pairwise([*starts, len(body.lines)])]
