"""Chunks: the pieces of a document's lines that look like a value of an attribute. They may overlap."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, product
from typing import Any, NamedTuple

import numpy as np

from fastwrap.layout.boxes import Box, Style, Word, around
from fastwrap.layout.lines import VIEWS, Line, main_style
from fastwrap.layout.tables import Indices, Table
from fastwrap.limits import Limits
from fastwrap.model.description import CONTENT, Attribute, Evidence, Model
from fastwrap.model.spotting import Spotter, longest_matches, stops
from fastwrap.model.token_patterns import Marks, Pattern, Phrases, marks_in, measure
from fastwrap.model.tokens import Span, TokenText, plain_page
from fastwrap.model.values import ValueReader

_CONTENT_KINDS = ("pattern", "regex", "words", "examples")
# Between two items of a list, brackets aside: signs, a word for "and", or an item that the pattern does not know.
_JOINT = re.compile(r"[\W\d]*(?:(?:and|und|et|y|e|with)\b\W*)?|[^,;]{0,20}[,;].{0,40}")
_ONLY_A_RUN, _LIKE_ANOTHER = 0.85, 0.5  # what a chunk's purity is multiplied by
_ITEM = re.compile(r"(?:(?!\s(?:and|&)\s)[^,;|])+")
_TRIMMED = re.compile(r"(?s)^(?:[\s,;:|•·*#+=–—-]|and |& )*(.*?)(?:[\s,;:|•·*#+=–—-]|\s?\.(?:\s?\.)+)*$")
_NOT_LETTER = re.compile(r"[\W\d_]+")


class Text(NamedTuple):
    """A line, once, whichever views have it."""

    words: Line
    written: str
    starts: list[int]  # of each word in `written`
    views: int  # as bits
    sheet: int
    shift: float  # the sheets lie one below another
    offsets: list[int]  # of each word among all the document's characters


class Chunk(NamedTuple):
    values: list[Any]
    text: str
    sheet: int
    outline: Box  # on its sheet

    @property
    def value(self) -> Any:
        return self.values[0]

    @property
    def start(self) -> int:
        """Its place in reading order, for the axioms."""
        return round(self.sheet * 1e9 + self.outline[3]) * 10_000 + round(self.outline[0])


_COLUMNS = np.dtype(
    [
        *((name, float) for name in ("left", "top", "right", "bottom")),  # of its whole words
        *((name, float) for name in ("head_x", "head_y", "tail_x", "tail_y")),  # where it starts and ends
        *zip(Style._fields, (float, bool, bool, int, int), strict=True),
        *((name, int) for name in ("sheet", "block", "start", "end", "views", "notation", "letters", "identity")),
        ("purity", float),  # how much of its line it is
    ]
)


class Chunks(NamedTuple):
    """One attribute's. `table` has a row of measures for each."""

    each: Sequence[Chunk]
    table: Table
    notations: Sequence[str]

    def on(self, sheets: Indices) -> "Chunks":
        chosen = np.flatnonzero(np.isin(self.table["sheet"], sheets))
        return Chunks([self.each[at] for at in chosen.tolist()], self.table.take(chosen), self.notations)


def written_of(words: Line) -> tuple[str, list[int]]:
    parts = [" " * (word.is_spaced and at > 0) + word.text for at, word in enumerate(words)]
    return "".join(parts), [end - len(word.text) for end, word in zip(accumulate(map(len, parts)), words, strict=True)]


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


class _Cutter:
    """Makes one attribute's chunks from spans of lines."""

    def __init__(self, attribute: Attribute, locale: str | None):
        self._attribute, self._values = attribute, ValueReader(attribute, locale)
        self._identities: dict[object, int] = {}
        self._found: dict[tuple[int, int, int], tuple[Chunk, list[Any]]] = {}

    def _lists(self, line: str, spans: Sequence[Span]) -> Iterator[list[Span]]:
        items: list[Span] = []
        for span in spans:
            joint = re.sub(r"\([^()]*\)", "", line[items[-1][1] : span[0]]) if items else ""
            if items and (not self._attribute.is_list or not _JOINT.fullmatch(joint) or span[0] < items[-1][1]):
                yield items
                items = []
            items.append(span)
        yield from [items] * bool(items)

    def _measures(self, text: Text, items: list[Span], notation: int) -> tuple[Box, list[Any]]:
        start, end = items[0][0], items[-1][1]
        first, last = bisect_right(text.starts, start) - 1, bisect_right(text.starts, end - 1) - 1
        words, shift = text.words[first : last + 1], text.shift
        boxes = [_part_of(word, start - at, end - at) for word, at in zip(words, text.starts[first:], strict=False)]
        (left, top, right, bottom), head, tail, style = _footprint(words), boxes[0], boxes[-1], main_style(words)
        letters, purity, name = 0, 1.0, ""
        if self._attribute.type == "text":
            name = _NOT_LETTER.sub("", "".join(text.written[a:b] for a, b in items)).casefold()
            if letters := len(name):
                alike = sum(len(w.text) for w in words if (w.style.size, w.style.colour) == (style.size, style.colour))
                line = re.sub(r"\([^()]*\)|\band\b", "", text.written) if self._attribute.is_list else text.written
                purity = (
                    min(1, letters / max(len(_NOT_LETTER.sub("", line)), 1)) * alike / sum(len(w.text) for w in words)
                )
                purity = 1 if len(words) == 1 and len(words[0].text) > end - start + 1 and letters < 3 else purity
        purity *= _ONLY_A_RUN if letters and text.views == 1 << VIEWS.index("runs") else 1
        identity = self._identities.setdefault(name or text.written[start:end], len(self._identities))
        place = text.offsets[first] + start - text.starts[first]
        return around(boxes), [
            *(left, top + shift, right, bottom + shift),
            *(head[0], (head[1] + head[3]) / 2 + shift, tail[2], (tail[1] + tail[3]) / 2 + shift),
            *style,
            *(text.sheet, words[0].block, place, place + sum(min(len(w.text), end - start) for w in words)),
            *(text.views, notation, letters, identity, purity),
        ]

    def cut(self, text: Text, spans: Sequence[Span], notation: int) -> None:
        values = {span: self._values.value(text.written[slice(*span)]) for span in spans}
        for items in self._lists(text.written, [span for span in spans if values[span] is not None]):
            if self._attribute.is_list and not self._attribute.cardinality.hold(len(items)):
                continue
            outline, row = self._measures(text, items, notation)
            chunk = Chunk(
                [values[each] for each in items], text.written[items[0][0] : items[-1][1]], text.sheet, outline
            )
            _, known = self._found.setdefault((row[_START], len(chunk.text), notation), (chunk, row))
            known[_VIEWS] |= text.views
            known[-1] = max(known[-1], row[-1])

    def chunks(self, notations: Sequence[str]) -> Chunks:
        rows = np.array([tuple(row) for _, row in self._found.values()], _COLUMNS)
        table = Table({name: np.ascontiguousarray(rows[name]) for name in _COLUMNS.names or ()})
        return Chunks([chunk for chunk, _ in self._found.values()], table, notations)


_START, _VIEWS = (list(_COLUMNS.fields or ()).index(name) for name in ("start", "views"))


def _content_of(attribute: Attribute) -> list[Evidence]:
    own = [each for each in attribute.evidence if each.kind in _CONTENT_KINDS]
    if any(not each.is_against for each in own) or (attribute.type == "text" and not attribute.units):
        return own
    pattern = measure(attribute.units) if attribute.units else Marks("date" if attribute.type == "date" else "number")
    return [*own, Evidence("pattern", (), 0.5, 0, CONTENT, pattern=pattern)]


def _labels_of(attribute: Attribute) -> Pattern:
    given = [each for own in attribute.evidence if own.kind == "label" and not own.is_against for each in own.match]
    return Phrases(tuple(each.lower() for each in (*given, re.sub(r"[_-]+", " ", attribute.name))))


class _Spotted:
    """A model's matches in some lines, by line."""

    def __init__(self, texts: Sequence[Text], spotter: Spotter, limits: Limits):
        self._tokens = TokenText(plain_page("\n".join(text.written for text in texts), limits))
        self._starts = [0, *accumulate(len(text.written) + 1 for text in texts)]
        self._matches, self._marks = spotter.spot(self._tokens)
        self._numbers = spotter.patterns

    def spans(self, evidence: Evidence, *, only_longest: bool = True) -> Iterator[tuple[int, Span]]:
        """A regex can match a part of a token, as the hour of 0745 is."""
        assert evidence.pattern
        matches = self._matches[self._numbers[evidence.pattern]]
        if evidence.kind == "regex":
            found = [span for mark in sorted(marks_in(evidence.pattern)) for span in self._marks[mark]]
        else:
            every = ((first, stop) for first, lengths in matches.items() for stop in stops(first, lengths))
            found = [self._tokens.characters(*each) for each in (longest_matches(matches) if only_longest else every)]
        for start, end in found:
            line = bisect_right(self._starts, start) - 1
            if start < end < self._starts[line + 1]:
                yield line, (start - self._starts[line], end - self._starts[line])


def _trimmed(text: str, start: int, end: int) -> Span:
    found = _TRIMMED.match(text[start:end])
    assert found
    return start + found.start(1), start + found.end(1)


def _without_inner(spans: Iterator[Span]) -> Iterator[Span]:
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reached:
            yield start, (reached := end)


class Chunker:
    def __init__(self, model: Model, limits: Limits):
        self._model, self._limits = model, limits
        self._content = [_content_of(each) for each in model.attributes()]
        self._labels = [Evidence("label", (), 0.5, 0, "", pattern=_labels_of(each)) for each in model.attributes()]
        patterns = (each.pattern for own in (*self._content, self._labels) for each in own)
        self._spotter = Spotter(filter(None, patterns), (), model.locale, limits)

    def _proposed(self, attribute: Attribute, texts: Sequence[Text]) -> Iterator[tuple[int, Span]]:
        """With no pattern, any line will do."""
        for line, text in enumerate(texts):
            parts = (
                (each.span() for each in _ITEM.finditer(text.written))
                if attribute.is_list
                else [(0, len(text.written))]
            )
            spans = (_trimmed(text.written, *each) for each in parts)
            yield from ((line, span) for span in spans if any(map(str.isalnum, text.written[slice(*span)])))

    def chunks(self, texts: Sequence[Text]) -> list[tuple[Chunks, Chunks]]:
        """For each of the model's attributes: its chunks, and the lines that are its label."""
        found, attributes = [*self._chunks(texts)], self._model.attributes()
        is_described = [any(not each.is_against for each in own) for own in self._content]
        for free, other in product(range(len(found)), repeat=2):
            if not is_described[free] and is_described[other] and attributes[free].owner == attributes[other].owner:
                # A line that is wholly one attribute by its pattern is seldom another for which any line will do.
                table, rival = found[free][0].table, found[other][0].table
                rival = rival.take((rival["purity"] > 0.9) & (rival["letters"] > 0))
                table["purity"][np.isin(table["start"], rival["start"])] *= _LIKE_ANOTHER
        for (chunks, _), described in zip(found, is_described, strict=True):
            chunks.table["purity"][(chunks.table["letters"] == 0) & (not described)] *= _LIKE_ANOTHER
        return found

    def _chunks(self, texts: Sequence[Text]) -> Iterator[tuple[Chunks, Chunks]]:
        spotted = _Spotted(texts, self._spotter, self._limits)
        labels = [
            [(line, span) for line, span in spotted.spans(own) if _is_label(texts[line].written, *span)]
            for own in self._labels
        ]
        label_lines = {line for own in labels for line, (_, end) in own if not texts[line].written[end:].strip(" :.")}
        for attribute, content, own_labels in zip(self._model.attributes(), self._content, labels, strict=True):
            refused = {each for own in content if own.is_against for each in spotted.spans(own, only_longest=False)}
            notations = [*dict.fromkeys(each.group for each in content if not each.is_against)]
            cutter = _Cutter(attribute, self._model.locale)
            for number, notation in enumerate(notations or [CONTENT]):
                wanted = [each for each in content if each.group == notation and not each.is_against]
                found = (
                    [each for own in wanted for each in spotted.spans(own)]
                    if wanted
                    else self._proposed(attribute, texts)
                )
                for line, group in groupby(sorted(found), lambda each: each[0]):
                    spans = [span for span in _without_inner(span for _, span in group) if (line, span) not in refused]
                    cutter.cut(texts[line], spans * (line not in label_lines), number)
            label_cutter = _Cutter(Attribute("label", ""), None)
            for line, span in own_labels:
                label_cutter.cut(texts[line], [span], 0)
            yield cutter.chunks(notations or [CONTENT]), label_cutter.chunks([CONTENT])


def _is_label(line: str, start: int, end: int) -> bool:
    """It is all of its line but for a note in brackets, or it has a colon."""
    return not start and re.fullmatch(r"\.?\s*(?:\(.*\))?\s*(?::.*)?", line[end:]) is not None
