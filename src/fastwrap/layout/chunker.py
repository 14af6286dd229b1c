"""Runs the model's patterns over a document's lines, to find each attribute's chunks and labels.

A chunk is a part of a line that could be a value, and its purity, from 0 to 1, says how likely a whole one (see
chunks.py). Evidence is one of the model's patterns, which speaks for or against an attribute. A notation is a group of
patterns: one way of writing the attribute. An attribute is "described" if some pattern speaks for it; any other is free
text, and every line is a chunk of it.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from fastwrap._infer import longest_matches
from fastwrap.base.limits import Limits
from fastwrap.engine.page import Page
from fastwrap.layout.chunks import Chunks, Cutter, Text
from fastwrap.layout.looks import labelled
from fastwrap.layout.measures import Indices, are_among
from fastwrap.layout.relations import NOBODY, heads_over
from fastwrap.model.description import CONTENT, MANY, NEVER, Attribute, Bounds, Evidence, Field, Model, attributes_of
from fastwrap.model.spotting import Spotter, stops
from fastwrap.model.token_patterns import Marks, Phrases, marks_in, measure
from fastwrap.model.tokens import Span, TokenText

SHORTENED = "without other values at its end"  # a notation for an attribute with no pattern

_CONTENT_KINDS = ("pattern", "regex", "words", "examples")
_LEAST_SURE = 0.1  # the precision below which a match is doubtful
_DEFAULT_PRECISION = 0.5  # of the evidence that an attribute's type or name implies
_LIKE_ANOTHER = 0.5  # the factor on the purity of free text that is probably something else
_FEWEST_LETTERS = 3  # shorter free text is unlikely, unless it is at its label
_PURE = 0.9  # the purity above which a chunk is all of its line
_LONGEST_ELLIPSIS = 4  # characters; more dots than that are leaders, as in a table of contents
_ITEM = re.compile(r"(?:(?!\s(?:and|&)\s)[^,;|])+")  # one item of "a, b and c"
_FILLER = " \t,;:|•·*#+=–—-"
_LEADERS = re.compile(r"(?:\s?\.){2,}")
_AFTER_A_CELL = re.compile(r"(?:\s?\.){3,}\s*$")  # dot leaders
_NOTE_ON_A_FIGURE = re.compile(r"(?<=\d) ?\(\w\)$")  # the (a) of "12.50 (a)"
_TAX_CODE = re.compile(r"(?<=[.,]\d\d) ?[A-Z*]$")  # the T of "12.50T", in a column that a total adds up
_MINUS_AFTER = re.compile(r"(?<=[.,]\d\d) ?(?:[-\u2212]|DR|Dr|OD)\.?$")  # a minus, or a bank's mark for a debit
_ENUMERATOR = re.compile(r"([0-9]{1,4})[.)] ")  # the "12. " of a numbered list

Places = dict[int, list[Span]]  # by line


class Match(NamedTuple):
    chunks: Chunks
    labels: Chunks


def _content_of(attribute: Attribute) -> list[Evidence]:
    """Return the evidence about the attribute's own text. A number, date or measure with none gets its type's."""
    given = [evidence for evidence in attribute.evidence if evidence.kind in _CONTENT_KINDS]
    if any(not evidence.is_against for evidence in given) or (attribute.type == "text" and not attribute.units):
        return given
    pattern = measure(attribute.units) if attribute.units else Marks("date" if attribute.type == "date" else "number")
    return [*given, Evidence("pattern", (), _DEFAULT_PRECISION, 0, CONTENT, pattern=pattern)]


def _labels_of(attribute: Attribute) -> list[Evidence]:
    """Return the evidence about the attribute's labels. Its name is a label too."""
    name = Phrases((re.sub(r"[_-]+", " ", attribute.name).lower(),))
    given = [evidence for evidence in attribute.evidence if evidence.kind == "label"]
    return [Evidence("label", (), _DEFAULT_PRECISION, 0, "", pattern=name), *given]


def _is_label(line: str, start: int, end: int) -> bool:
    """Return whether the span starts its line, and is followed only by a note in brackets or by a colon and text."""
    return not start and re.fullmatch(r"\.?\s*(?:\(.*\))?\s*(?::.*)?", line[end:]) is not None


def _without_inner(spans: Iterable[Span]) -> Iterator[Span]:
    """Yield the spans that do not lie inside another, from the left."""
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reached:
            reached = end
            yield start, end


def _trimmed(line: str, start: int, end: int) -> Span:
    """Return the span without bullets, separators and dot leaders."""
    text = line[start:end]
    if (leaders := _LEADERS.search(text)) and (
        len(leaders[0]) > _LONGEST_ELLIPSIS or not text[leaders.end() :].strip(_FILLER)
    ):
        text = text[: leaders.start()]
    kept = text.lstrip(_FILLER).removeprefix("and ").removeprefix("& ")
    return start + len(text) - len(kept), start + len(text.rstrip(_FILLER + "(["))


class _Spotted:
    """Matches all of a model's patterns in some lines at once, and gives the matches line by line."""

    def __init__(self, texts: Sequence[Text], spotter: Spotter, limits: Limits):
        self.lines = [text.written for text in texts]
        self._tokens = TokenText(Page("<pre>" + "".join(text.passage.as_markup() for text in texts), limits=limits))
        self._starts = [0, *accumulate(len(line) + 1 for line in self._tokens.text.split("\n"))]
        self._matches, self._marks = spotter.spot(self._tokens)
        self._numbers = spotter.patterns

    def _spans(self, evidence: Evidence) -> Iterable[Span]:
        """Return the evidence's matches in the joined lines. A regex can match inside a token, as 07 is in 0745."""
        assert evidence.pattern
        if evidence.kind == "regex":
            return (span for mark in sorted(marks_in(evidence.pattern)) for span in self._marks[mark])
        matches = self._matches[self._numbers[evidence.pattern]]
        every = ((first, stop) for first, lengths in matches.items() for stop in stops(first, lengths))
        return (
            self._tokens.characters(*tokens) for tokens in (every if evidence.is_against else longest_matches(matches))
        )

    def places(self, evidence: Iterable[Evidence]) -> Places:
        places: Places = defaultdict(list)
        for start, end in chain.from_iterable(map(self._spans, evidence)):
            line = bisect_right(self._starts, start) - 1
            if start < end < self._starts[line + 1]:
                places[line].append((start - self._starts[line], end - self._starts[line]))
        return places

    def whole_lines(self, attribute: Attribute, others: Places) -> Places:
        """Return each line as a value of free text, or as the items of a list.

        A line loses its number in a numbered list, and any of the spans in `others` that ends it.
        """
        numbers = {int(found[1]) for found in map(_ENUMERATOR.match, self.lines) if found}
        places: Places = {}
        for index, line in enumerate(self.lines):
            found = _ENUMERATOR.match(line)
            is_numbered = found and len(numbers) > 2 and not numbers.isdisjoint((int(found[1]) - 1, int(found[1]) + 1))
            start = found.end() if found and is_numbered else 0
            end = len(line)
            for other_start, other_end in others.get(index, ()):
                if not line[other_end:].strip(_FILLER + ".)]"):
                    end = min(end, other_start)
            parts = [item.span() for item in _ITEM.finditer(line, start, end)] if attribute.is_list else [(start, end)]
            trimmed = (_trimmed(line, *part) for part in parts)
            places[index] = [(first, stop) for first, stop in trimmed if any(map(str.isalnum, line[first:stop]))]
        return places


class Chunker:
    """Finds the chunks of a model's attributes. In its methods, `number` is an attribute's index in the model."""

    def __init__(self, model: Model, limits: Limits):
        self.model, self._limits, self._attributes = model, limits, attributes_of(model)
        self._content = [_content_of(attribute) for attribute in self._attributes]
        self._labels = [_labels_of(attribute) for attribute in self._attributes]
        self._is_described = [any(not evidence.is_against for evidence in group) for group in self._content]
        patterns = (evidence.pattern for group in (*self._content, *self._labels) for evidence in group)
        self._spotter = Spotter(filter(None, patterns), (), model.locale, limits)

    def __reduce__(self) -> tuple[type["Chunker"], tuple[Model, Limits]]:
        return Chunker, (self.model, self._limits)

    def _described_beside(self, number: int) -> list[int]:
        """Return the numbers of the described attributes in this attribute's entity."""
        owner = self._attributes[number].owner
        return [
            index
            for index, attribute in enumerate(self._attributes)
            if self._is_described[index] and attribute.owner == owner
        ]

    def _evidence_for(self, number: int) -> list[Evidence]:
        return [evidence for evidence in self._content[number] if not evidence.is_against]

    def _notations(self, spotted: _Spotted, number: int) -> dict[str, Places]:
        """Return the attribute's matches, by the name of their notation."""
        if wanted := self._evidence_for(number):
            groups = dict.fromkeys(evidence.group for evidence in wanted)
            return {
                group: spotted.places(evidence for evidence in wanted if evidence.group == group) for group in groups
            }
        attribute = self._attributes[number]
        singles = [other for other in self._described_beside(number) if not self._attributes[other].is_list]
        others = spotted.places(evidence for other in singles for evidence in self._evidence_for(other))
        whole, shortened = spotted.whole_lines(attribute, {}), spotted.whole_lines(attribute, others)
        notations = {CONTENT: whole}
        if any(shortened[line] not in ([], whole[line]) for line in others):
            notations[SHORTENED] = shortened
        return notations

    def _chunks(self, spotted: _Spotted, texts: Sequence[Text], number: int, label_lines: set[int]) -> Chunks:
        """Return one attribute's chunks. Evidence against a match drops it if certain, and else makes it doubtful."""
        content, cutter = self._content[number], Cutter(self._attributes[number], self.model.locale)
        refused = spotted.places(evidence for evidence in content if evidence.precision <= NEVER)
        suspect = spotted.places(evidence for evidence in content if evidence.precision > NEVER and evidence.is_against)
        has_weak = any(not evidence.is_against and evidence.precision < _LEAST_SURE for evidence in content)
        sure = (
            spotted.places(evidence for evidence in content if evidence.precision >= _LEAST_SURE) if has_weak else None
        )
        notations = self._notations(spotted, number)
        for notation, places in enumerate(notations.values()):
            for line in sorted(places.keys() - label_lines):
                spans, doubtful = places[line], suspect.get(line, [])
                if len(spans) > 1 or line in refused:
                    spans = [span for span in _without_inner(spans) if span not in refused.get(line, ())]
                if sure is not None:
                    doubtful = [*doubtful, *(span for span in spans if span not in sure.get(line, ()))]
                cutter.cut(texts[line], spans, notation, doubtful)
        return cutter.chunks(list(notations))

    @staticmethod
    def _label_chunks(
        spotted: _Spotted, texts: Sequence[Text], evidence: Iterable[Evidence]
    ) -> tuple[Chunks, set[int]]:
        """Return the labels as chunks, and the lines that hold nothing but a label."""
        cutter, lines = Cutter(Attribute("label", ""), None), set()
        for line, spans in spotted.places(evidence).items():
            for start, end in [span for span in _without_inner(spans) if _is_label(texts[line].written, *span)]:
                cutter.cut(texts[line], [(start, end)], 0)
                if not texts[line].written[end:].strip(" :."):
                    lines.add(line)
        return cutter.chunks([CONTENT]), lines

    def _discount_free_text(self, chunks: list[Chunks], labels: list[Chunks]) -> None:
        """Lower the purity of free text that is very short, has no letters, or is another attribute's value."""
        for number in (index for index, is_described in enumerate(self._is_described) if not is_described):
            table = chunks[number].table
            is_unlikely = (table["letters"] < _FEWEST_LETTERS) & ~labelled(table, labels[number].table)
            table["purity"][is_unlikely & (table["letters"] == 0)] *= _LIKE_ANOTHER
            for rival in (chunks[other].table for other in self._described_beside(number)):
                is_unlikely |= are_among(
                    table["start"], rival["start"][(rival["purity"] > _PURE) & (rival["letters"] > 0)]
                )
            table["purity"][is_unlikely] *= _LIKE_ANOTHER

    def has_pattern(self, attribute: Attribute) -> bool:
        return any(evidence.kind in _CONTENT_KINDS and not evidence.is_against for evidence in attribute.evidence)

    def _spans_in_cells(self, number: int, texts: Sequence[Text]) -> Places:
        """Return the spans of the attribute's values in each cell.

        A number is read from its whole cell, with its signs, if it is the only number there.
        """
        attribute, content = self._attributes[number], self._content[number]
        cells = {
            index: [(0, len(_AFTER_A_CELL.sub("", text.written)) or len(text.written))]
            for index, text in enumerate(texts)
        }
        if not content and not attribute.is_list:
            return cells
        spotted = _Spotted(texts, self._spotter, self._limits)
        refused = spotted.places(evidence for evidence in content if evidence.precision <= NEVER)
        wanted = self._evidence_for(number)
        if wanted:
            matches = spotted.places(wanted)
        else:
            matches = spotted.whole_lines(attribute, {}) if attribute.is_list else cells
        places = {}
        for cell, spans in matches.items():
            places[cell] = [span for span in _without_inner(spans) if span not in refused.get(cell, ())]
        if not wanted or self.has_pattern(attribute) or attribute.is_list:
            return places
        whole_cells = {}
        for cell, spans in places.items():
            end = len(_NOTE_ON_A_FIGURE.sub("", texts[cell].written))
            if sum(start < end for start, _ in spans) == 1:
                whole_cells[cell] = [(0, end)]
        return whole_cells

    def in_cells(self, attribute: Attribute, texts: Sequence[Text]) -> tuple[Chunks, Indices]:
        """Return the attribute's chunks in these cells, and each cell's chunk index (NOBODY unless it has just one).

        A value may be of any length here, unless the model gives a `length`.
        """
        places = self._spans_in_cells([attribute.field for attribute in self._attributes].index(attribute.field), texts)
        is_unbounded = attribute.length == Attribute._field_defaults["length"]
        cutter = Cutter(attribute._replace(length=Bounds(1, MANY)) if is_unbounded else attribute, self.model.locale)
        found = np.full(len(texts), NOBODY)
        is_summed = any(other.sum_of == attribute.field for other in self._attributes)
        for index, text in enumerate(texts):
            count = len(cutter)
            sign = attribute.type in ("number", "integer") and _MINUS_AFTER.search(text.written)
            suffix = sign or (is_summed and _TAX_CODE.search(text.written))
            cutter.cut(text, [(0, suffix.start())] if suffix else places.get(index, ()), 0)
            if sign and len(cutter) == count + 1:
                cutter.make_last_negative()
            found[index] = count if len(cutter) == count + 1 else NOBODY
        return cutter.chunks([CONTENT]), found

    def chunks(self, texts: Sequence[Text]) -> dict[Field, Match]:
        """Return every attribute's chunks and labels. A chunk under a label that speaks against it is dropped."""
        spotted = _Spotted(texts, self._spotter, self._limits)
        labels, label_lines = [], set[int]()
        for group in self._labels:
            found, lines = self._label_chunks(spotted, texts, (label for label in group if not label.is_against))
            labels.append(found)
            label_lines |= lines
        chunks = [self._chunks(spotted, texts, number, label_lines) for number in range(len(labels))]
        self._discount_free_text(chunks, labels)
        for number, group in enumerate(self._labels):
            against, _ = self._label_chunks(spotted, texts, (label for label in group if label.is_against))
            if against.each and chunks[number].each:
                chunks[number] = chunks[number].only(~heads_over(chunks[number].table, against.table))
        return {
            attribute.field: Match(chunks[index], labels[index]) for index, attribute in enumerate(self._attributes)
        }
