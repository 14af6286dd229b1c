"""Groups a page's words into lines, in each of the ways in which a reader might group them.

A level is the words at one height. A connected line is a part of a level with no wide gap, ruling line or edge of a
table cell in it. Each of the four VIEWS regroups the connected lines. A box is (left, top, right, bottom). Lengths are
in em, the font size, unless a comment says otherwise.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from fastwrap._pdf import Rules, are_alike
from fastwrap.layout.boxes import NO_BLOCK, OUTSIDE_TABLES, Box, RenderedPage, Style, Word, around

# lines: connected lines, with wrapped text joined again. phrases: those lines, split where size or colour changes.
# runs: split at bold and italic too. stacks: a few connected lines under each other in one style, wrapped or not.
VIEWS = ("phrases", "lines", "runs", "stacks")

# Gaps along a line.
_WIDE_GAP = 0.75  # the least that can end a connected line
_WIDE_GAP_IN_TEXT = 1.5  # ends a line of HTML
_WIDEST_TYPED_SPACE = 1.3  # in widths of a letter
_SPACE = 0.1  # the least that can be a space
_USUAL_SPACE = 0.3
_INTO_A_WORD = 0.2  # a ruling line may overlap the words that it divides by this much

# Raised and lowered text.
SMALLER = 0.9  # below this share of the size before it, a digit is a footnote mark or cents
_LEAST_MARK_GAP, _MOST_MARK_GAP = -0.2, 0.3  # between a number and its mark
_LEAST_RAISE = 0.25
_MOST_SCRIPT_SHIFT = 0.6  # of a subscript or superscript from its level
_CELL = 20  # points: the side of a cell in the grid that finds the numbers near a mark
_PROBES_X, _PROBES_Y = (-6, 4), (-4, 12)  # points from a mark's top left to where its number's top right may be
_RAISED = re.compile(r"[0-9][0-9]|[0-9](?:,[0-9])*\)?|\([0-9]\)")  # such as 99 or 1,2 or (3)

# Lines under each other.
_LEVEL_HEIGHT = 0.3  # words whose middles are this close are on one level
_NEIGHBOUR_REACH = 0.25  # lines whose middles are this close are side by side
_LEAST_LEADING, _LEADING = -0.3, 0.55  # the least and the most room between two lines of one text
_LEAST_STEP = 0.5  # from a line's middle down to the next line's middle
_MOST_STEP = 1.5  # from a line's bottom down to the next line's middle
_ALIGNED = 0.5
_MOST_INDENT = 2.5
_PROSE = 32  # the width from which a line is no cell of a table
_MARGIN_REACH = 25  # how far up and down to look for a paragraph's right margin
_MOST_NEAR = 200  # lines that are compared with one line; bounds the work
_TALLEST_STACK = 4  # lines
_LETTER = re.compile(r"[^\W\d_]")

Line = tuple[Word, ...]


class _Placed(NamedTuple):
    line: Line
    box: Box
    style: Style

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2


def _along(word: Word) -> tuple[float, float, float]:
    """Return where a word starts and ends in its direction of writing, and its middle across that direction."""
    left, top, right, bottom = word.box
    if not word.angle:
        return left, right, (top + bottom) / 2
    cos, sin = math.cos(math.radians(word.angle)), math.sin(math.radians(word.angle))
    x, y = (left + right) / 2, (top + bottom) / 2
    length = (right - left + bottom - top) / (abs(cos) + abs(sin)) - word.style.size
    return x * cos - y * sin - length / 2, x * cos - y * sin + length / 2, x * sin + y * cos


def _connected_in_source(words: Sequence[Word]) -> Iterator[Line]:
    """Yield the connected lines of an HTML page, whose words are in order and know their line in the source."""
    line = list(words[:1])
    for before, word in pairwise(words):
        is_level = not word.angle and abs(word.box[1] - before.box[1]) < word.style.size / 2
        gap = max(word.box[0] - before.box[2], before.box[0] - word.box[2])
        if word.line != before.line or (is_level and gap > _WIDE_GAP_IN_TEXT * word.style.size):
            yield tuple(line)
            line = []
        is_mark = word.style.size < SMALLER * before.style.size and word.text[0].isdigit() and before.text[-1].isdigit()
        line.append(word._replace(is_spaced=True) if is_mark else word)
    if line:
        yield tuple(line)


def _is_raised_after(before: Word, word: Word) -> bool:
    """Return whether `word` is a superscript of `before`."""
    size = before.style.size
    is_beside = _LEAST_MARK_GAP < (word.box[0] - before.box[2]) / size < _MOST_MARK_GAP and word.box[3] > before.box[1]
    return is_beside and word.style.size < SMALLER * size and word.box[3] < before.box[3] - _LEAST_RAISE * size


def _raised_marks(words: Sequence[Word]) -> dict[Box, Word]:
    """Return the small raised digits that follow a number, by the box of that number."""
    numbers = [word for word in words if word.text[-1].isdigit()]
    largest = max((word.style.size for word in numbers), default=0)
    marks = [word for word in words if word.style.size < SMALLER * largest and _RAISED.fullmatch(word.text)]
    if not marks:
        return {}
    grid = defaultdict(list)
    for number in numbers:
        grid[number.box[2] // _CELL, number.box[1] // _CELL].append(number)
    raised = {}
    for mark in marks:
        cells = {((mark.box[0] + x) // _CELL, (mark.box[1] + y) // _CELL) for x in _PROBES_X for y in _PROBES_Y}
        for cell in cells:
            for number in grid.get(cell, ()):
                if _is_raised_after(number, mark):
                    raised[number.box] = mark
    return raised


def without_marks(words: Sequence[Word]) -> Sequence[Word]:
    """Return the words without the footnote marks after numbers. Two raised digits are cents, and join the number."""
    raised = _raised_marks(words)
    marks = {mark.box for mark in raised.values()}
    kept = []
    for word in words:
        if word.box in marks:
            continue
        kept.append(word)
        if (cents := raised.get(word.box)) and len(cents.text) == 2 and cents.text.isdigit():
            kept.append(cents._replace(is_spaced=False))
    return kept


def _levels(words: Sequence[Word]) -> list[list[tuple[float, float, Word]]]:
    """Return the words of each level, as (start, end, word). A subscript or superscript stays on its word's level."""
    placed, before, across = [], None, 0.0
    for word in words:
        start, end, middle = _along(word)
        size = before.style.size if before and before.angle == word.angle else 0
        is_script = (
            word.style.size < SMALLER * size and abs(middle - across) < _MOST_SCRIPT_SHIFT * size and not word.is_spaced
        )
        if not is_script:
            before, across = word, middle
        placed.append((word.angle, across, start, end, word))
    levels: list[list[tuple[float, float, Word]]] = []
    level, last_angle = math.inf, None
    for angle, across, start, end, word in sorted(placed, key=itemgetter(0, 1)):
        if angle != last_angle or across - level > _LEVEL_HEIGHT * word.style.size:
            levels.append([])
            level, last_angle = across, angle
        levels[-1].append((start, end, word))
    return levels


def _is_wide(gap: float, before: Word, word: Word) -> bool:
    """Return whether a gap, in points, ends a connected line. A typewriter's space is as wide as its letters."""
    size = min(before.style.size, word.style.size)
    if not _WIDE_GAP * size < gap < size:
        return gap >= size
    letter_width = min((side.box[2] - side.box[0]) / len(side.text) for side in (before, word))
    return gap > _WIDEST_TYPED_SPACE * letter_width


def _is_edge_between(before: Word, word: Word) -> bool:
    """Return whether two words are in different blocks or cells. The finder may part one number, such as 7 45."""
    may_be_one_number = before.text.isdigit() and len(before.text) <= 3 and word.text[0].isdigit()
    return word.block != before.block or (word.cell != before.cell and not may_be_one_number)


def rows_by_place(words: Sequence[Word], rules: Rules) -> Iterator[list[Line]]:
    """Yield the connected lines of each level. Only positions count, since a PDF may write its words in any order."""
    for level in _levels(words):
        lines, reached = list[list[Word]](), -math.inf
        for start, end, word in sorted(level, key=itemgetter(0)):
            size, gap = word.style.size, start - reached
            before = lines[-1][-1] if lines else word
            if lines and word.text == before.text and end - reached < _SPACE * size:
                continue  # printed twice, to look bold
            is_apart = _is_wide(gap, before, word) or _is_edge_between(before, word)
            middle = (word.box[1] + word.box[3]) / 2
            if is_apart or (
                not word.angle
                and rules.divide_across(reached - _INTO_A_WORD * size, start + _INTO_A_WORD * size, middle, size)
            ):
                lines.append([])
            is_spaced = gap > 2 * _SPACE * size or (word.is_spaced and (gap > _SPACE * size or word.text[0].isdigit()))
            lines[-1].append(word if is_spaced == word.is_spaced else word._replace(is_spaced=is_spaced))
            reached = end
        yield [*map(tuple, lines)]


def main_style(words: Sequence[Word]) -> Style:
    """Return the style that has the most characters."""
    if len(words) == 1:
        return words[0].style
    lengths: dict[Style, int] = defaultdict(int)
    for word in words:
        lengths[word.style] += len(word.text)
    return max(lengths, key=lengths.__getitem__)


def _frame(line: Line) -> Box:
    """Return the line's box as it would be if the text were horizontal."""
    if not line[0].angle:
        return around([word.box for word in line])
    start, _, across = _along(line[0])
    _, end, _ = _along(line[-1])
    half = line[0].style.size / 2
    return start, across - half, end, across + half


def _share_a_cell(line: Line, other: Line) -> bool:
    return line[0].cell == other[0].cell != OUTSIDE_TABLES


class _Stacker:
    """Finds, for each line, the line just below it in the same style and cell."""

    def __init__(self, lines: Sequence[Line], rules: Rules):
        self._rules = rules
        self.placed = sorted(
            (_Placed(line, _frame(line), main_style(line)) for line in lines), key=lambda placed: placed.middle
        )
        self._middles = [placed.middle for placed in self.placed]
        self._lettered = [  # the indices of the lines that have a letter
            index for index, placed in enumerate(self.placed) if any(_LETTER.search(word.text) for word in placed.line)
        ]
        self._lettered_middles = [self.placed[index].middle for index in self._lettered]

    def _near(self, low: float, high: float) -> Sequence[int]:
        """Return the indices of the lines that have a letter, and whose middle is between low and high."""
        middles = self._lettered_middles
        return self._lettered[bisect_left(middles, low) : bisect_right(middles, high)][:_MOST_NEAR]

    def _continues(self, upper: _Placed, lower: _Placed) -> bool:
        """Return whether the lower line is just under the upper, aligned with it, and in the same style and cell."""
        size = upper.style.size
        left, _, right, bottom = upper.box
        other_left, top, other_right, _ = lower.box
        first, second = upper.line[0], lower.line[0]
        if upper.style.font != lower.style.font or (first.angle, first.block) != (second.angle, second.block):
            return False
        offsets = (other_left - left, other_right - right, (other_left + other_right - left - right) / 2)
        is_aligned = min(map(abs, offsets)) < _ALIGNED * size or (
            0 < offsets[0] < _MOST_INDENT * size and other_left < right
        )
        is_ruled = not first.angle and self._rules.divide_down(upper.middle, lower.middle, left, right, size)
        is_same_cell = not is_ruled and are_alike(upper.style.background, lower.style.background)
        return is_aligned and _LEAST_LEADING * size < top - bottom < _LEADING * size and is_same_cell

    def _count_beside(self, placed: _Placed) -> int:
        """Return how many lines are at this line's height, itself included."""
        reach = _NEIGHBOUR_REACH * placed.style.size
        return bisect_right(self._middles, placed.middle + reach) - bisect_left(self._middles, placed.middle - reach)

    def is_wrapped(self, upper: _Placed, lower: _Placed) -> bool:
        """Return whether the lower line's first word would not have fitted above, and the two are no table rows."""
        size, word = upper.style.size, lower.line[0]
        if word.block == NO_BLOCK and word.cell != OUTSIDE_TABLES:
            return _share_a_cell(upper.line, lower.line)
        are_rows = (
            upper.box[2] - upper.box[0] < _PROSE * size
            and self._count_beside(upper) > 1
            and self._count_beside(lower) > 1
        )
        if word.block != NO_BLOCK or word.angle or are_rows:
            return False
        near = (
            self.placed[index]
            for index in self._near(upper.middle - _MARGIN_REACH * size, upper.middle + _MARGIN_REACH * size)
        )
        margin = max(
            placed.box[2]
            for placed in (upper, *near)
            if abs(placed.box[0] - upper.box[0]) < size and placed.style[:3] == upper.style[:3]
        )
        return len(upper.line) > 1 and upper.box[2] + _USUAL_SPACE * size + word.box[2] - word.box[0] > margin

    def _last_numbers(self) -> Iterator[tuple[int, int]]:
        """Yield the indices (upper, lower) where the lower line is a short number that ends the text above it.

        An example is "Platform" over "2". All other lines at the number's height must have letters.
        """
        for lower, placed in enumerate(self.placed):
            if len(placed.line) == 1 and len(placed.line[0].text) <= 2 and placed.line[0].text.isdigit():
                size, middle = placed.style.size, placed.middle
                lettered = self._near(middle - _NEIGHBOUR_REACH * size, middle + _NEIGHBOUR_REACH * size)
                if self._count_beside(placed) != len(lettered) + 1:
                    continue
                for upper in self._near(middle - 2 * size, middle - size / 2):
                    if self._continues(self.placed[upper], placed):
                        yield upper, lower
                        break

    def stacks(self, joins: Callable[[_Placed, _Placed], bool], *, with_numbers: bool = False) -> Iterator[list[Line]]:
        """Yield every line once, in stacks of lines that continue each other and that `joins` accepts."""
        below: dict[int, int] = {}
        taken: set[int] = set()
        for index in self._lettered:
            upper = self.placed[index]
            near = self._near(
                upper.middle + _LEAST_STEP * upper.style.size, upper.box[3] + _MOST_STEP * upper.style.size
            )
            lower = next(
                (other for other in near if other not in taken and self._continues(upper, self.placed[other])), None
            )
            if lower is not None and joins(upper, self.placed[lower]):
                below[index] = lower
                taken.add(lower)
        for index, lower in self._last_numbers():
            if index not in below and (with_numbers or _share_a_cell(self.placed[index].line, self.placed[lower].line)):
                below[index] = lower
                taken.add(lower)
        for top in range(len(self.placed)):
            if top in taken:
                continue
            stack, index = [self.placed[top].line], top
            while index in below:
                index = below[index]
                stack.append(self.placed[index].line)
            yield stack


def joined(stack: Sequence[Line]) -> Line:
    """Return the lines as one line. No space follows a word that is hyphenated at the end of a line."""
    words = list(stack[0])
    for line in stack[1:]:
        words += [line[0]._replace(is_spaced=not words[-1].text.endswith("-") or words[-1].text == "-"), *line[1:]]
    return tuple(words)


def _split(line: Line, look: Callable[[Style], object]) -> Iterator[Line]:
    """Split the line where `look` of the style changes. A short attached word, such as a comma, stays where it is."""
    start, current = 0, look(line[0].style)
    for index, word in enumerate(line):
        if (following := look(word.style)) != current and (word.is_spaced or len(word.text) > 2):
            yield line[start:index]
            start, current = index, following
    yield line[start:]


def views_of(page: RenderedPage) -> list[list[Line]]:
    """Return the page's lines for each of VIEWS."""
    rules = Rules(page.rules)
    is_html = any(word.line != NO_BLOCK for word in page.words[:1])
    connected = list(_connected_in_source(page.words) if is_html else chain(*rows_by_place(page.words, rules)))
    stacker = _Stacker(connected, rules)
    lines = [*map(joined, stacker.stacks(stacker.is_wrapped))]
    stacks = []
    for stack in stacker.stacks(lambda *_: True, with_numbers=True):
        stacks += [joined(stack)] if len(stack) <= _TALLEST_STACK else stack
    phrases = [part for line in lines for part in _split(line, lambda style: (style.size, style.colour))]
    runs = [part for line in lines for part in _split(line, lambda style: style.font)]
    return [phrases, lines, runs, stacks]
