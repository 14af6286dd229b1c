"""Cuts chunks out of a document's lines, and measures them.

A chunk is a part of a line that could be a value of an attribute, such as "07" in "07:45" for an hour. Chunks may
overlap. A chunk's purity, from 0 to 1, is lower if a text is only a part of its line, or if the model doubts the match.
A notation is one way of writing the attribute: a group of the model's patterns. A view is one way of grouping words
into lines (see lines.py).
"""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fastwrap._core import Seam
from fastwrap.analysis.text import letters
from fastwrap.engine.passages import Passage
from fastwrap.layout.boxes import NO_BLOCK, Box, GridPlace, Style, Word, around
from fastwrap.layout.lines import SMALLER, VIEWS, Line, main_style
from fastwrap.layout.measures import Mask, Table
from fastwrap.model.description import Attribute
from fastwrap.model.tokens import Span
from fastwrap.model.values import ValueReader

# Between two items of a list, brackets aside: signs, a word for "and", or an item that the pattern does not know.
_JOINT = re.compile(r"[\W\d]*(?:(?:and|und|et|y|e|with)\b\W*)?|[^,;]{0,20}[,;].{0,40}")
_LEADING_DIGITS = re.compile(r"\d[\d.,:]*\Z")
_GROUP, _EARLIER_GROUPS = re.compile(r"\d{3}(?!\d)"), re.compile(r"\b\d{1,3}([.,'’])(?:\d{2,3}\1)*\Z")
_ONLY_A_RUN = 0.92  # the factor on the purity of a text that only bold or italic sets off from its line
_DOUBTFUL = 0.4  # the factor on the purity of a match that the model doubts
_PROSE = 12  # letters around a number, from which it stands in a sentence
_CONTEXT = 30  # characters on each side of the number in which those letters are counted
_LONGEST_SUFFIX = 2  # letters of a code that is attached to a word, such as the "a" of "7:45a"
_LEAST_SLANT, _MOST_SLANT = 20, 80  # degrees between which text is neither horizontal nor vertical
_FOOT_WIDTH = 1.5  # em


class Text(NamedTuple):
    """Holds a line's words and its string. A line that several views share has only one Text."""

    words: Line
    written: str
    starts: list[int]  # of each word in `written`
    views: int  # bit n is set if VIEWS[n] has this line
    page: int
    shift: float  # added to y, so that the pages lie one below another
    offsets: list[int]  # of each word among all the document's characters
    passage: Passage  # the string for the number parser, with its seams


def _passage(words: Line, written: str, starts: Sequence[int]) -> Passage:
    """Return the line with its seams: the places where the layout changes how a number is read, as raised cents do."""
    is_bracketed = written[0] == "(" and written.find(")") == len(written) - 1
    seams = [(0, Seam.CELL)] if is_bracketed and words[0].is_in_cell else []
    for (before, word), start in zip(pairwise(words), starts[1:], strict=True):
        if word.text[0].isdigit() and before.text[-1].isdigit():
            if word.style.size < SMALLER * before.style.size:
                seams.append((start, Seam.RAISED))
            elif not word.is_spaced and (word.style != before.style or word.block != NO_BLOCK):
                seams.append((start, Seam.JOINED))
    return Passage(written, tuple(seams))


def text_of(words: Line, views: int, page: int, shift: float, offsets: list[int]) -> Text:
    written, starts = words[0].text, [0]
    for word in words[1:]:
        if word.is_spaced:
            written += " "
        starts.append(len(written))
        written += word.text
    is_plain = len(words) == 1 and written[0] != "("
    passage = Passage(written) if is_plain else _passage(words, written, starts)
    return Text(words, written, starts, views, page, shift, offsets, passage)


class Chunk(NamedTuple):
    values: list[Any]  # several only if the attribute is a list
    text: str
    page: int
    outline: Box  # on its page

    @property
    def value(self) -> Any:
        return self.values[0]

    @property
    def start(self) -> int:
        """Return a number that sorts chunks in reading order: by page, then bottom edge, then left edge."""
        return round(self.page * 1e9 + self.outline[3]) * 10_000 + round(self.outline[0])

    def is_below(self, other: "Chunk") -> bool:
        _, top, _, bottom = self.outline
        return (self.page, (top + bottom) / 2) > (other.page, other.outline[3])


_COLUMNS = np.dtype(
    [
        *((name, float) for name in ("left", "top", "right", "bottom")),  # of its whole words
        *((name, float) for name in ("head_x", "head_y", "tail_x", "tail_y")),  # where it starts and ends
        *zip(Style._fields, (float, bool, bool, int, int), strict=True),
        ("page", int),
        ("block", int),  # the HTML element of its first word
        *((name, int) for name in GridPlace._fields),  # the table cell of its first word
        ("start", int),  # its range among all the document's characters
        ("end", int),
        ("views", int),  # as in Text
        ("notation", int),  # an index into Chunks.notations
        ("letters", int),  # how many it has; 0 unless the attribute is a text
        ("identity", int),  # the same for chunks that say the same
        ("figure_start", int),  # the start of the number that it is a later part of, or else its own start
        ("is_in_prose", bool),  # it has no letters itself, and many around it
        ("is_mid_sentence", bool),  # it has many letters on each side
        ("is_doubtful", bool),
        ("purity", float),
    ]
)


class Chunks(NamedTuple):
    """Holds all the chunks of one attribute. `table` has a row of measurements for each chunk in `each`."""

    each: Sequence[Chunk]
    table: Table
    notations: Sequence[str]

    def only(self, kept: Mask) -> "Chunks":
        chosen = np.flatnonzero(kept)
        return Chunks([self.each[index] for index in chosen.tolist()], self.table.take(chosen), self.notations)


def _part_of(word: Word, start: int, end: int) -> Box:
    """Return the box of the word's characters from start to end, which are taken to be equally wide."""
    left, top, right, bottom = word.box
    if word.angle or (start <= 0 and end >= len(word.text)):
        return word.box
    width = (right - left) / len(word.text)
    return left + width * max(start, 0), top, left + width * min(end, len(word.text)), bottom


def _footprint(words: Line) -> Box:
    """Return the box around the words. Slanting text heads the column at its foot, so its box is narrowed to that."""
    box, angle, size = around([word.box for word in words]), words[0].angle, words[0].style.size
    if abs(angle) < _LEAST_SLANT or abs(angle) > _MOST_SLANT:
        return box
    return (
        (box[0], box[1], box[0] + _FOOT_WIDTH * size, box[3])
        if angle > 0
        else (box[2] - _FOOT_WIDTH * size, box[1], *box[2:])
    )


def _with_its_thousands(line: str, start: int, end: int) -> Span:
    """Widen a match such as "249.00" in "1,249.00" to the whole number."""
    earlier = _GROUP.match(line, start) and _EARLIER_GROUPS.search(line, max(start - _CONTEXT, 0), start)
    return (earlier.start() if earlier else start), end


class Cutter:
    """Makes one attribute's chunks from spans of lines."""

    def __init__(self, attribute: Attribute, locale: str | None):
        self._attribute, self._values = attribute, ValueReader(attribute, locale)
        self._identities: dict[object, int] = {}
        self._known_values: dict[str, Any] = {}
        # Each chunk and its row of _COLUMNS, by (start, length, notation).
        self._found: dict[tuple[int, int, int], tuple[Chunk, list[Any]]] = {}

    def __len__(self) -> int:
        return len(self._found)

    def _lists(self, line: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
        """Group neighbouring spans into lists, and keep the lists whose length the attribute allows."""
        lists: list[list[Span]] = []
        for span in spans:
            reached = lists[-1][-1][1] if lists else len(line)
            if span[0] < reached or not _JOINT.fullmatch(re.sub(r"\([^()]*\)", "", line[reached : span[0]])):
                lists.append([])
            lists[-1].append(span)
        return (items for items in lists if self._attribute.cardinality.hold(len(items)))

    def _letters(self, text: Text, items: list[Span], words: Line, style: Style) -> tuple[str, float]:
        """Return the letters of a text chunk, and its purity."""
        name = letters("".join(text.written[start:end] for start, end in items))
        if not name:
            return name, 1.0
        alike = sum(
            len(word.text) for word in words if (word.style.size, word.style.colour) == (style.size, style.colour)
        )
        line = re.sub(r"\([^()]*\)|\band\b", "", text.written) if self._attribute.is_list else text.written
        share_of_line = min(1, len(name) / max(len(letters(line)), 1))
        purity = share_of_line * alike / sum(len(word.text) for word in words)
        is_inside_a_word = len(words) == 1 and len(words[0].text) > items[-1][1] - items[0][0] + 1
        if is_inside_a_word and len(name) <= _LONGEST_SUFFIX:
            purity = 1
        if text.views == 1 << VIEWS.index("runs"):
            purity *= _ONLY_A_RUN
        return name, purity

    def _measures(self, text: Text, items: list[Span], notation: int, is_doubtful: bool) -> tuple[Box, list[Any]]:
        """Return a chunk's outline on its page, and its row of _COLUMNS."""
        _, written, starts, views, page, shift, offsets, _ = text
        start, end = items[0][0], items[-1][1]
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
        words = text.words[first : last + 1]
        place = offsets[first] + start - starts[first]
        head = tail = outline = _part_of(words[0], start - starts[first], end - starts[first])
        if last > first or words[0].angle:
            placed = zip(words, starts[first:], strict=False)
            boxes = [_part_of(word, start - offset, end - offset) for word, offset in placed]
            left, top, right, bottom = _footprint(words)
            tail, outline = boxes[-1], around(boxes)
            style = main_style(words)
            cut_off = start - starts[first] + starts[last] + len(words[-1].text) - end
            length = sum(len(word.text) for word in words) - cut_off
        else:
            left, top, right, bottom = words[0].box
            style = words[0].style
            length = min(len(words[0].text), end - start)
        name, purity = self._letters(text, items, words, style) if self._attribute.type == "text" else ("", 1.0)
        before = after = 0
        if not name and len(written) > _PROSE:
            before = len(letters(written[max(start - _CONTEXT, 0) : start]))
            after = len(letters(written[end : end + _CONTEXT]))
        lead = None if name else _LEADING_DIGITS.search(written, starts[first], start)
        identity = self._identities.setdefault(name or written[start:end], len(self._identities))
        # fmt: off
        return outline, [
            left, top + shift, right, bottom + shift,
            head[0], (head[1] + head[3]) / 2 + shift, tail[2], (tail[1] + tail[3]) / 2 + shift,
            *style,
            page, words[0].block, *words[0].cell, place, place + length, views, notation, len(name), identity,
            place - len(lead[0]) if lead else place,
            before + after >= _PROSE, before >= _PROSE <= after,
            is_doubtful, purity * (_DOUBTFUL if is_doubtful else 1),
        ]
        # fmt: on

    def _value(self, text: Text, start: int, end: int) -> Any:
        """Return the typed value of a span, or None if it has none.

        Values are cached by their text, unless a seam or a sign at the start of the line can change them.
        """
        if text.passage.seams or not text.written[0].isalnum():
            return self._values.value_in(text.passage, start, end)
        if (written := text.written[start:end]) not in self._known_values:
            self._known_values[written] = self._values.value(written)
        return self._known_values[written]

    def cut(self, text: Text, spans: Sequence[Span], notation: int, doubtful: Container[Span] = ()) -> None:
        """Add a chunk for each span that has a value, or for each list of such spans."""
        if self._attribute.type == "number":
            spans = [_with_its_thousands(text.written, *span) for span in spans]
        values = {span: value for span in spans if (value := self._value(text, *span)) is not None}
        groups = self._lists(text.written, [*values]) if self._attribute.is_list else ([span] for span in values)
        for items in groups:
            is_doubtful = bool(doubtful) and all(span in doubtful for span in items)
            outline, row = self._measures(text, items, notation, is_doubtful)
            chunk = Chunk(
                [values[span] for span in items], text.written[items[0][0] : items[-1][1]], text.page, outline
            )
            _, known = self._found.setdefault((row[_START], len(chunk.text), notation), (chunk, row))
            if known is not row:  # the same chunk was found in another view
                known[_VIEWS] |= text.views
                known[_PURITY] = max(known[_PURITY], row[_PURITY])

    def make_last_negative(self) -> None:
        chunk, _ = next(reversed(self._found.values()))
        chunk.values[:] = [-abs(value) for value in chunk.values]

    def chunks(self, notations: Sequence[str]) -> Chunks:
        rows = np.array([tuple(row) for _, row in self._found.values()], _COLUMNS)
        table = Table({name: np.ascontiguousarray(rows[name]) for name in _COLUMNS.names or ()})
        return Chunks([chunk for chunk, _ in self._found.values()], table, notations)


_START, _VIEWS, _PURITY = (list(_COLUMNS.fields or ()).index(name) for name in ("start", "views", "purity"))
