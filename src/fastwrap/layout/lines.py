"""From words to lines, in the several ways in which a reader might group them."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from operator import itemgetter
from typing import NamedTuple

from fastwrap._pdf import Rules, are_alike
from fastwrap.layout.boxes import NO_BLOCK, Box, RenderedPage, Style, Word, around

# A value may be a whole connected line, a part of it in one colour and size, a part in one style, or a stack of lines.
VIEWS = ("phrases", "lines", "runs", "stacks")

_WIDE_GAP, _WIDE_GAP_IN_TEXT = 0.75, 1.5  # em
SMALLER = 0.9  # below this share of the size before it, a digit is a mark or cents
_SPACE = 0.1
_LEADING = 0.55  # the most room between two lines of one text
_PROSE = 32  # the width from which a line is no cell of a table
_TALLEST_STACK = 4
_CELL = 20  # points
_RAISED = re.compile(r"[0-9][0-9]|[0-9](?:,[0-9])*\)?|\([0-9]\)")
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
    """Where it starts and ends in its direction of writing, and its middle across that."""
    left, top, right, bottom = word.box
    if not word.angle:
        return left, right, (top + bottom) / 2
    cos, sin = math.cos(math.radians(word.angle)), math.sin(math.radians(word.angle))
    x, y = (left + right) / 2, (top + bottom) / 2
    length = (right - left + bottom - top) / (abs(cos) + abs(sin)) - word.style.size
    return x * cos - y * sin - length / 2, x * cos - y * sin + length / 2, x * sin + y * cos


def _connected_in_source(words: Sequence[Word]) -> Iterator[Line]:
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
    size = before.style.size
    is_beside = -0.2 < (word.box[0] - before.box[2]) / size < 0.3 and word.box[3] > before.box[1]
    return is_beside and word.style.size < SMALLER * size and word.box[3] < before.box[3] - 0.25 * size


def without_marks(words: Sequence[Word]) -> Sequence[Word]:
    """A footnote's number after a figure is no part of it. Two raised digits are cents, and are put right after it."""
    figures = [word for word in words if word.text[-1].isdigit()]
    largest, ends = max((word.style.size for word in figures), default=0), defaultdict(list)
    small = [word for word in words if word.style.size < SMALLER * largest and _RAISED.fullmatch(word.text)]
    for word in figures if small else ():
        ends[word.box[2] // _CELL, word.box[1] // _CELL].append(word)
    raised: dict[Box, Word] = {}
    for word in small:
        cells = {((word.box[0] + x) // _CELL, (word.box[1] + y) // _CELL) for x in (-6, 4) for y in (-4, 12)}
        raised |= {it.box: word for cell in cells for it in ends.get(cell, ()) if _is_raised_after(it, word)}
    moved, kept = {word.box for word in raised.values()}, []
    for word in (word for word in words if word.box not in moved):
        kept.append(word)
        if (cents := raised.get(word.box)) and len(cents.text) == 2 and cents.text.isdigit():
            kept.append(cents._replace(is_spaced=False))
    return kept


def _levels(words: Sequence[Word]) -> list[list[tuple[float, float, Word]]]:
    """Small text that is raised or lowered stays on the level of the word before it."""
    placed, before, across = [], None, 0.0
    for word in words:
        start, end, own = _along(word)
        size = before.style.size if before and before.angle == word.angle else 0
        is_index = word.style.size < SMALLER * size and abs(own - across) < 0.6 * size and not word.is_spaced
        before, across = (before, across) if is_index else (word, own)
        placed.append((word.angle, across, start, end, word))
    levels: list[list[tuple[float, float, Word]]] = []
    level, last_angle = math.inf, None
    for angle, across, start, end, word in sorted(placed, key=itemgetter(0, 1)):
        if angle != last_angle or across - level > 0.3 * word.style.size:
            levels.append([])
            level, last_angle = across, angle
        levels[-1].append((start, end, word))
    return levels


def _is_wide(gap: float, before: Word, word: Word) -> bool:
    """A typewriter's space is as wide as its letters."""
    size = min(before.style.size, word.style.size)
    if not _WIDE_GAP * size < gap < size:
        return gap >= size
    return gap > 1.3 * min((each.box[2] - each.box[0]) / len(each.text) for each in (before, word))


def rows_by_place(words: Sequence[Word], rules: Rules) -> Iterator[list[Line]]:
    """The connected lines on each level. A PDF may write its words in any order."""
    for level in _levels(words):
        lines, reached = list[list[Word]](), -math.inf
        for start, end, word in sorted(level, key=itemgetter(0)):
            size, gap, before = word.style.size, start - reached, lines[-1][-1] if lines else word
            if lines and word.text == before.text and end - reached < _SPACE * size:
                continue  # printed twice, to look bold
            is_apart = _is_wide(gap, before, word) or word.block != before.block
            middle = (word.box[1] + word.box[3]) / 2
            if is_apart or (
                not word.angle and rules.divide_across(reached - 0.2 * size, start + 0.2 * size, middle, size)
            ):
                lines.append([])
            is_spaced = gap > 2 * _SPACE * size or (word.is_spaced and (gap > _SPACE * size or word.text[0].isdigit()))
            lines[-1].append(word if is_spaced == word.is_spaced else word._replace(is_spaced=is_spaced))
            reached = end
        yield [*map(tuple, lines)]


def main_style(words: Sequence[Word]) -> Style:
    if len(words) == 1:
        return words[0].style
    lengths: dict[Style, int] = defaultdict(int)
    for word in words:
        lengths[word.style] += len(word.text)
    return max(lengths, key=lengths.__getitem__)


def _frame(line: Line) -> Box:
    """Its box as it would be if the text were level."""
    if not line[0].angle:
        return around([word.box for word in line])
    (start, _, across), (_, end, _), half = _along(line[0]), _along(line[-1]), line[0].style.size / 2
    return start, across - half, end, across + half


class _Stacker:
    """Finds, for each line, the one just below it in the same style and cell."""

    def __init__(self, lines: Sequence[Line], rules: Rules):
        self._rules = rules
        self.placed = sorted(
            (_Placed(line, _frame(line), main_style(line)) for line in lines), key=lambda placed: placed.middle
        )
        self._middles = [placed.middle for placed in self.placed]
        self._lettered = [
            index for index, placed in enumerate(self.placed) if any(_LETTER.search(w.text) for w in placed.line)
        ]
        self._tops = [self.placed[at].middle for at in self._lettered]

    def _near(self, low: float, high: float) -> Sequence[int]:
        return self._lettered[bisect_left(self._tops, low) : bisect_right(self._tops, high)][:200]

    def _continues(self, upper: _Placed, lower: _Placed) -> bool:
        size, (left, _, right, bottom), (other_left, top, other_right, _) = upper.style.size, upper.box, lower.box
        first, second = upper.line[0], lower.line[0]
        if upper.style[:4] != lower.style[:4] or (first.angle, first.block) != (second.angle, second.block):
            return False
        offsets = (other_left - left, other_right - right, (other_left + other_right - left - right) / 2)
        is_aligned = min(map(abs, offsets)) < 0.5 * size or (0 < offsets[0] < 2.5 * size and other_left < right)
        is_ruled = not first.angle and self._rules.divide_down(upper.middle, lower.middle, left, right, size)
        is_same_cell = not is_ruled and are_alike(upper.style.background, lower.style.background)
        return is_aligned and -0.3 * size < top - bottom < _LEADING * size and is_same_cell

    def _has_neighbours(self, each: _Placed) -> bool:
        reach = 0.25 * each.style.size
        return bisect_right(self._middles, each.middle + reach) - bisect_left(self._middles, each.middle - reach) > 1

    def is_wrapped(self, upper: _Placed, lower: _Placed) -> bool:
        """Whether the lower line's first word would not have fitted above, and they are not two rows of a table."""
        size, word = upper.style.size, lower.line[0]
        are_rows = (
            upper.box[2] - upper.box[0] < _PROSE * size and self._has_neighbours(upper) and self._has_neighbours(lower)
        )
        if word.block != NO_BLOCK or word.angle or are_rows:
            return False
        near = (self.placed[at] for at in self._near(upper.middle - 25 * size, upper.middle + 25 * size))
        margin = max(
            placed.box[2]
            for placed in (upper, *near)
            if abs(placed.box[0] - upper.box[0]) < size and placed.style[:3] == upper.style[:3]
        )
        return len(upper.line) > 1 and upper.box[2] + 0.3 * size + word.box[2] - word.box[0] > margin

    def _last_numbers(self) -> Iterator[tuple[int, int]]:
        """A head may end in a short number, in a line where no other figure stands. Each is after the line above it."""
        for index, placed in enumerate(self.placed):
            if len(placed.line) == 1 and len(placed.line[0].text) <= 2 and placed.line[0].text.isdigit():
                size = placed.style.size
                level = bisect_right(self._middles, placed.middle + size / 4) - bisect_left(
                    self._middles, placed.middle - size / 4
                )
                if level == len(self._near(placed.middle - size / 4, placed.middle + size / 4)) + 1:
                    above = self._near(placed.middle - 2 * size, placed.middle - size / 2)
                    yield from [(it, index) for it in above if self._continues(self.placed[it], placed)][:1]

    def stacks(self, joins: Callable[[_Placed, _Placed], bool], *, with_numbers: bool = False) -> Iterator[list[Line]]:
        below: dict[int, int] = {}
        taken: set[int] = set()
        for at in self._lettered:
            upper = self.placed[at]
            near = self._near(upper.middle + 0.5 * upper.style.size, upper.box[3] + 1.5 * upper.style.size)
            lower = next(
                (each for each in near if each not in taken and self._continues(upper, self.placed[each])), None
            )
            if lower is not None and joins(upper, self.placed[lower]):
                below[at] = lower
                taken.add(lower)
        for at, lower in self._last_numbers() if with_numbers else ():
            if at not in below:
                below[at] = lower
                taken.add(lower)
        for at in (index for index in range(len(self.placed)) if index not in taken):
            stack = [self.placed[at].line]
            while at in below:
                stack.append(self.placed[at := below[at]].line)
            yield stack


def joined(stack: Sequence[Line]) -> Line:
    words = list(stack[0])
    for line in stack[1:]:
        words += [line[0]._replace(is_spaced=not words[-1].text.endswith("-") or words[-1].text == "-"), *line[1:]]
    return tuple(words)


def _split(line: Line, look: Callable[[Style], object]) -> Iterator[Line]:
    """A word that touches the one before it, as an index or a comma does, stays with it if it is short."""
    start, current = 0, look(line[0].style)
    for index, word in enumerate(line):
        if (own := look(word.style)) != current and (word.is_spaced or len(word.text) > 2):
            yield line[start:index]
            start, current = index, own
    yield line[start:]


def views_of(page: RenderedPage) -> list[list[Line]]:
    """The page's lines for each of VIEWS."""
    rules, has_source = Rules(page.rules), any(word.line != NO_BLOCK for word in page.words[:1])
    connected = [*(_connected_in_source(page.words) if has_source else chain(*rows_by_place(page.words, rules)))]
    stacker = _Stacker(connected, rules)
    lines = [*map(joined, stacker.stacks(stacker.is_wrapped))]
    stacks = [
        each
        for stack in stacker.stacks(lambda *_: True, with_numbers=True)
        for each in ([joined(stack)] if len(stack) <= _TALLEST_STACK else stack)
    ]
    phrases = [part for line in lines for part in _split(line, lambda style: (style.size, style.colour))]
    return [phrases, lines, [part for line in lines for part in _split(line, lambda style: style[:4])], stacks]
