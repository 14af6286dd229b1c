"""Chunks: the pieces of a document's lines that look like a value of an attribute. They may overlap."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from fastwrap._core import Seam
from fastwrap.analysis.text import letters
from fastwrap.engine.passages import Passage
from fastwrap.layout.boxes import NO_BLOCK, Box, Style, Word, around
from fastwrap.layout.lines import SMALLER, VIEWS, Line, main_style
from fastwrap.layout.measures import Mask, Table
from fastwrap.model.description import Attribute
from fastwrap.model.tokens import Span
from fastwrap.model.values import ValueReader

# Between two items of a list, brackets aside: signs, a word for "and", or an item that the pattern does not know.
_JOINT = re.compile(r"[\W\d]*(?:(?:and|und|et|y|e|with)\b\W*)?|[^,;]{0,20}[,;].{0,40}")
_LEADING_DIGITS = re.compile(r"\d[\d.,:]*\Z")
_ONLY_A_RUN, _DOUBTFUL = 0.92, 0.4  # what such a chunk's purity is multiplied by
_PROSE = 12  # letters in the line of a number, from which it stands in a sentence


class Text(NamedTuple):
    """A line, once, whichever views have it."""

    words: Line
    written: str
    starts: list[int]  # of each word in `written`
    views: int  # as bits
    page: int
    shift: float  # the pages lie one below another
    offsets: list[int]  # of each word among all the document's characters
    passage: Passage  # with what the look of its words says about its numbers


def _passage(words: Line, written: str, starts: Sequence[int]) -> Passage:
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
    return Text(
        words,
        written,
        starts,
        views,
        page,
        shift,
        offsets,
        Passage(written) if is_plain else _passage(words, written, starts),
    )


class Chunk(NamedTuple):
    values: list[Any]
    text: str
    page: int
    outline: Box  # on its page

    @property
    def value(self) -> Any:
        return self.values[0]

    @property
    def start(self) -> int:
        """Its place in reading order, for the axioms."""
        return round(self.page * 1e9 + self.outline[3]) * 10_000 + round(self.outline[0])


_COLUMNS = np.dtype(
    [
        *((name, float) for name in ("left", "top", "right", "bottom")),  # of its whole words
        *((name, float) for name in ("head_x", "head_y", "tail_x", "tail_y")),  # where it starts and ends
        *zip(Style._fields, (float, bool, bool, int, int), strict=True),
        *((name, int) for name in ("page", "block", "start", "end", "views", "notation", "letters", "identity")),
        ("figure_start", int),  # of the number in whose midst it starts, or else its own start
        ("is_in_prose", bool),
        ("is_mid_sentence", bool),
        ("is_doubtful", bool),
        ("purity", float),  # how much of its line it is
    ]
)


class Chunks(NamedTuple):
    """One attribute's. `table` has a row of measures for each."""

    each: Sequence[Chunk]
    table: Table
    notations: Sequence[str]

    def only(self, kept: Mask) -> "Chunks":
        chosen = np.flatnonzero(kept)
        return Chunks([self.each[at] for at in chosen.tolist()], self.table.take(chosen), self.notations)


def _part_of(word: Word, start: int, end: int) -> Box:
    """Its letters are taken to be equally wide."""
    left, top, right, bottom = word.box
    if word.angle or (start <= 0 and end >= len(word.text)):
        return word.box
    width = (right - left) / len(word.text)
    return left + width * max(start, 0), top, left + width * min(end, len(word.text)), bottom


def _footprint(words: Line) -> Box:
    """Slanting text heads the column at its foot."""
    box, angle, size = around([word.box for word in words]), words[0].angle, words[0].style.size
    if abs(angle) < 20 or abs(angle) > 80:
        return box
    return (box[0], box[1], box[0] + 1.5 * size, box[3]) if angle > 0 else (box[2] - 1.5 * size, box[1], *box[2:])


class Cutter:
    """Makes one attribute's chunks from spans of lines."""

    def __init__(self, attribute: Attribute, locale: str | None):
        self._attribute, self._values = attribute, ValueReader(attribute, locale)
        self._identities: dict[object, int] = {}
        self._known_values: dict[str, Any] = {}
        self._found: dict[tuple[int, int, int], tuple[Chunk, list[Any]]] = {}

    def __len__(self) -> int:
        return len(self._found)

    def _lists(self, line: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
        lists: list[list[Span]] = []
        for span in spans:
            reached = lists[-1][-1][1] if lists else len(line)
            if span[0] < reached or not _JOINT.fullmatch(re.sub(r"\([^()]*\)", "", line[reached : span[0]])):
                lists.append([])
            lists[-1].append(span)
        return (each for each in lists if self._attribute.cardinality.hold(len(each)))

    def _letters(self, text: Text, items: list[Span], words: Line, style: Style) -> tuple[str, float]:
        """Those of a text, and how much of its line they are."""
        name = letters("".join(text.written[a:b] for a, b in items))
        if not name:
            return name, 1.0
        alike = sum(len(w.text) for w in words if (w.style.size, w.style.colour) == (style.size, style.colour))
        line = re.sub(r"\([^()]*\)|\band\b", "", text.written) if self._attribute.is_list else text.written
        purity = min(1, len(name) / max(len(letters(line)), 1)) * alike / sum(len(w.text) for w in words)
        is_a_suffix = len(words) == 1 and len(words[0].text) > items[-1][1] - items[0][0] + 1 and len(name) < 3
        return name, (1 if is_a_suffix else purity) * (_ONLY_A_RUN if text.views == 1 << VIEWS.index("runs") else 1)

    def _measures(self, text: Text, items: list[Span], notation: int, is_doubtful: bool) -> tuple[Box, list[Any]]:
        (_, written, starts, views, page, shift, offsets, _), start, end = text, items[0][0], items[-1][1]
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
        words, place = text.words[first : last + 1], offsets[first] + start - starts[first]
        head = tail = outline = _part_of(words[0], start - starts[first], end - starts[first])
        (left, top, right, bottom), style, length = words[0].box, words[0].style, min(len(words[0].text), end - start)
        if last > first or words[0].angle:
            boxes = [_part_of(word, start - at, end - at) for word, at in zip(words, starts[first:], strict=False)]
            (left, top, right, bottom), tail, outline, style = (
                _footprint(words),
                boxes[-1],
                around(boxes),
                main_style(words),
            )
            length = sum(min(len(word.text), end - start) for word in words)
        name, purity = self._letters(text, items, words, style) if self._attribute.type == "text" else ("", 1.0)
        before = after = 0
        if not name and len(written) > _PROSE:
            before = len(letters(written[max(start - 30, 0) : start]))
            after = len(letters(written[end : end + 30]))
        lead = None if name else _LEADING_DIGITS.search(written, starts[first], start)
        identity = self._identities.setdefault(name or written[start:end], len(self._identities))
        # fmt: off
        return outline, [
            left, top + shift, right, bottom + shift,
            head[0], (head[1] + head[3]) / 2 + shift, tail[2], (tail[1] + tail[3]) / 2 + shift,
            *style,
            page, words[0].block, place, place + length, views, notation, len(name), identity,
            place - len(lead[0]) if lead else place,
            before + after >= _PROSE, before >= _PROSE <= after,
            is_doubtful, purity * (_DOUBTFUL if is_doubtful else 1),
        ]
        # fmt: on

    def _value(self, text: Text, start: int, end: int) -> Any:
        """Only seams, and signs at the start of the line, make a value depend on more than its own text."""
        if text.passage.seams or not text.written[0].isalnum():
            return self._values.value_in(text.passage, start, end)
        if (own := text.written[start:end]) not in self._known_values:
            self._known_values[own] = self._values.value(own)
        return self._known_values[own]

    def cut(self, text: Text, spans: Sequence[Span], notation: int, doubtful: Container[Span] = ()) -> None:
        values = {span: value for span in spans if (value := self._value(text, *span)) is not None}
        for items in self._lists(text.written, [*values]) if self._attribute.is_list else ([it] for it in values):
            outline, row = self._measures(text, items, notation, bool(doubtful) and all(it in doubtful for it in items))
            chunk = Chunk([values[it] for it in items], text.written[items[0][0] : items[-1][1]], text.page, outline)
            _, known = self._found.setdefault((row[_START], len(chunk.text), notation), (chunk, row))
            if known is not row:
                known[_VIEWS] |= text.views
                known[-1] = max(known[-1], row[-1])

    def make_last_negative(self) -> None:
        chunk, _ = next(reversed(self._found.values()))
        chunk.values[:] = [-abs(each) for each in chunk.values]

    def chunks(self, notations: Sequence[str]) -> Chunks:
        rows = np.array([tuple(row) for _, row in self._found.values()], _COLUMNS)
        table = Table({name: np.ascontiguousarray(rows[name]) for name in _COLUMNS.names or ()})
        return Chunks([chunk for chunk, _ in self._found.values()], table, notations)


_START, _VIEWS = (list(_COLUMNS.fields or ()).index(name) for name in ("start", "views"))
