"""Finds each attribute's chunks in a document's lines, by the model's patterns."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from fastwrap._infer import longest_matches
from fastwrap.base.limits import Limits
from fastwrap.engine.page import Page
from fastwrap.layout.chunks import Chunks, Cutter, Text
from fastwrap.layout.looks import labelled
from fastwrap.layout.measures import Indices, are_among
from fastwrap.layout.relations import NOBODY, heads_over
from fastwrap.model.description import CONTENT, MANY, NEVER, Attribute, Bounds, Evidence, Field, Model
from fastwrap.model.spotting import Spotter, stops
from fastwrap.model.token_patterns import Marks, Phrases, marks_in, measure
from fastwrap.model.tokens import Span, TokenText

SHORTENED = "without other values at its end"  # a notation for an attribute with no pattern

_CONTENT_KINDS = ("pattern", "regex", "words", "examples")
_LEAST_SURE = 0.1  # the precision below which a match is doubtful
_LIKE_ANOTHER = 0.5  # what the purity of such a chunk is multiplied by
_ITEM = re.compile(r"(?:(?!\s(?:and|&)\s)[^,;|])+")
_FILLER = " \t,;:|•·*#+=–—-"
_LEADERS = re.compile(r"(?:\s?\.){2,}")
_AFTER_A_CELL = re.compile(r"(?:\s?\.){3,}\s*$")
_NOTE_ON_A_FIGURE = re.compile(r"(?<=\d) ?\(\w\)$")
_MINUS_AFTER = re.compile(r"(?<=[.,]\d\d) ?(?:[-\u2212]|DR|Dr|OD)\.?$")  # as statements write it
_ENUMERATOR = re.compile(r"([0-9]{1,4})[.)] ")

Places = dict[int, list[Span]]  # by line


class Match(NamedTuple):
    chunks: Chunks
    labels: Chunks


def _content_of(attribute: Attribute) -> list[Evidence]:
    own = [evidence for evidence in attribute.evidence if evidence.kind in _CONTENT_KINDS]
    if any(not evidence.is_against for evidence in own) or (attribute.type == "text" and not attribute.units):
        return own
    pattern = measure(attribute.units) if attribute.units else Marks("date" if attribute.type == "date" else "number")
    return [*own, Evidence("pattern", (), 0.5, 0, CONTENT, pattern=pattern)]


def _labels_of(attribute: Attribute) -> list[Evidence]:
    name = Phrases((re.sub(r"[_-]+", " ", attribute.name).lower(),))
    return [Evidence("label", (), 0.5, 0, "", pattern=name), *(e for e in attribute.evidence if e.kind == "label")]


def _is_label(line: str, start: int, end: int) -> bool:
    """It is all of its line but for a note in brackets, or it has a colon."""
    return not start and re.fullmatch(r"\.?\s*(?:\(.*\))?\s*(?::.*)?", line[end:]) is not None


def _without_inner(spans: Iterable[Span]) -> Iterator[Span]:
    reached = 0
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if end > reached:
            yield start, (reached := end)


def _trimmed(line: str, start: int, end: int) -> Span:
    """Without bullets, separators and dot leaders."""
    text = line[start:end]
    if (leaders := _LEADERS.search(text)) and (len(leaders[0]) > 4 or not text[leaders.end() :].strip(_FILLER)):
        text = text[: leaders.start()]
    kept = text.lstrip(_FILLER).removeprefix("and ").removeprefix("& ")
    return start + len(text) - len(kept), start + len(text.rstrip(_FILLER + "(["))


class _Spotted:
    """A model's matches in some lines."""

    def __init__(self, texts: Sequence[Text], spotter: Spotter, limits: Limits):
        self.lines = [text.written for text in texts]
        self._tokens = TokenText(Page("<pre>" + "".join(text.passage.as_markup() for text in texts), limits=limits))
        self._starts = [0, *accumulate(len(line) + 1 for line in self._tokens.text.split("\n"))]
        self._matches, self._marks = spotter.spot(self._tokens)
        self._numbers = spotter.patterns

    def _spans(self, evidence: Evidence) -> Iterable[Span]:
        """A regex can match a part of a token, as the hour of 0745 is."""
        assert evidence.pattern
        if evidence.kind == "regex":
            return (span for mark in sorted(marks_in(evidence.pattern)) for span in self._marks[mark])
        matches = self._matches[self._numbers[evidence.pattern]]
        every = ((first, stop) for first, lengths in matches.items() for stop in stops(first, lengths))
        return (self._tokens.characters(*each) for each in (every if evidence.is_against else longest_matches(matches)))

    def places(self, evidence: Iterable[Evidence]) -> Places:
        places: Places = defaultdict(list)
        for start, end in (span for each in evidence for span in self._spans(each)):
            line = bisect_right(self._starts, start) - 1
            if start < end < self._starts[line + 1]:
                places[line].append((start - self._starts[line], end - self._starts[line]))
        return places

    def whole_lines(self, attribute: Attribute, others: Places) -> Places:
        """For an attribute with no pattern. A line loses its number in a numbered list, and `others` at its end."""
        numbers = {int(found[1]) for found in map(_ENUMERATOR.match, self.lines) if found}
        places: Places = {}
        for index, line in enumerate(self.lines):
            found = _ENUMERATOR.match(line)
            is_numbered = found and len(numbers) > 2 and not numbers.isdisjoint((int(found[1]) - 1, int(found[1]) + 1))
            start = found.end() if found and is_numbered else 0
            end = min((a for a, b in others.get(index, ()) if not line[b:].strip(_FILLER + ".)]")), default=len(line))
            parts = [each.span() for each in _ITEM.finditer(line, start, end)] if attribute.is_list else [(start, end)]
            places[index] = [
                (a, b) for a, b in (_trimmed(line, *part) for part in parts) if any(map(str.isalnum, line[a:b]))
            ]
        return places


class Chunker:
    def __init__(self, model: Model, limits: Limits):
        self._model, self._limits, self._attributes = model, limits, model.attributes()
        self._content = [_content_of(attribute) for attribute in self._attributes]
        self._labels = [_labels_of(attribute) for attribute in self._attributes]
        self._is_described = [any(not evidence.is_against for evidence in own) for own in self._content]
        patterns = (evidence.pattern for own in (*self._content, *self._labels) for evidence in own)
        self._spotter = Spotter(filter(None, patterns), (), model.locale, limits)

    def __reduce__(self) -> tuple[type["Chunker"], tuple[Model, Limits]]:
        return Chunker, (self._model, self._limits)

    def _described_beside(self, number: int) -> list[int]:
        owner = self._attributes[number].owner
        return [
            index
            for index, attribute in enumerate(self._attributes)
            if self._is_described[index] and attribute.owner == owner
        ]

    def _notations(self, spotted: _Spotted, number: int) -> dict[str, Places]:
        wanted, attribute = (
            [evidence for evidence in self._content[number] if not evidence.is_against],
            self._attributes[number],
        )
        if wanted:
            return {
                group: spotted.places(e for e in wanted if e.group == group)
                for group in dict.fromkeys(e.group for e in wanted)
            }
        singles = [at for at in self._described_beside(number) if not self._attributes[at].is_list]
        others = spotted.places(evidence for at in singles for evidence in self._content[at] if not evidence.is_against)
        whole, shortened = spotted.whole_lines(attribute, {}), spotted.whole_lines(attribute, others)
        return {CONTENT: whole} | (
            {SHORTENED: shortened} if any(shortened[at] not in ([], whole[at]) for at in others) else {}
        )

    def _chunks(self, spotted: _Spotted, texts: Sequence[Text], number: int, label_lines: set[int]) -> Chunks:
        content, cutter = self._content[number], Cutter(self._attributes[number], self._model.locale)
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
        """The labels, and the lines that hold nothing else."""
        cutter, lines = Cutter(Attribute("label", ""), None), set()
        for line, spans in spotted.places(evidence).items():
            for start, end in [span for span in _without_inner(spans) if _is_label(texts[line].written, *span)]:
                cutter.cut(texts[line], [(start, end)], 0)
                lines |= {line} if not texts[line].written[end:].strip(" :.") else set()
        return cutter.chunks([CONTENT]), lines

    def _discount_free_text(self, chunks: list[Chunks], labels: list[Chunks]) -> None:
        """Any line will do for an attribute with no pattern, but hardly a bare number or another attribute's value."""
        for number in (index for index, is_described in enumerate(self._is_described) if not is_described):
            table = chunks[number].table
            is_unlikely = (table["letters"] < 3) & ~labelled(table, labels[number].table)
            table["purity"][is_unlikely & (table["letters"] == 0)] *= _LIKE_ANOTHER
            for rival in (chunks[at].table for at in self._described_beside(number)):
                is_unlikely |= are_among(
                    table["start"], rival["start"][(rival["purity"] > 0.9) & (rival["letters"] > 0)]
                )
            table["purity"][is_unlikely] *= _LIKE_ANOTHER

    def has_pattern(self, attribute: Attribute) -> bool:
        return any(evidence.kind in _CONTENT_KINDS and not evidence.is_against for evidence in attribute.evidence)

    def _spans_in_cells(self, number: int, texts: Sequence[Text]) -> Places:
        """A number is read from its whole cell, with its signs, if it is the only one there."""
        attribute, content = self._attributes[number], self._content[number]
        cells = {
            index: [(0, len(_AFTER_A_CELL.sub("", text.written)) or len(text.written))]
            for index, text in enumerate(texts)
        }
        if not content and not attribute.is_list:
            return cells
        spotted = _Spotted(texts, self._spotter, self._limits)
        refused = spotted.places(evidence for evidence in content if evidence.precision <= NEVER)
        wanted = [evidence for evidence in content if not evidence.is_against]
        places = (
            spotted.places(wanted) if wanted else spotted.whole_lines(attribute, {}) if attribute.is_list else cells
        )
        places = {at: [it for it in _without_inner(own) if it not in refused.get(at, ())] for at, own in places.items()}
        if not wanted or self.has_pattern(attribute) or attribute.is_list:
            return places
        ends = {at: len(_NOTE_ON_A_FIGURE.sub("", texts[at].written)) for at in places}
        return {at: [(0, ends[at])] for at, own in places.items() if sum(start < ends[at] for start, _ in own) == 1}

    def in_cells(self, attribute: Attribute, texts: Sequence[Text]) -> tuple[Chunks, Indices]:
        """With each text's chunk, if it has just one. A cell is as long as it is, unless the model has a `length`."""
        places = self._spans_in_cells([attribute.field for attribute in self._attributes].index(attribute.field), texts)
        is_unbounded = attribute.length == Attribute._field_defaults["length"]
        cutter = Cutter(attribute._replace(length=Bounds(1, MANY)) if is_unbounded else attribute, self._model.locale)
        found = np.full(len(texts), NOBODY)
        for index, text in enumerate(texts):
            count, sign = len(cutter), attribute.type in ("number", "integer") and _MINUS_AFTER.search(text.written)
            cutter.cut(text, [(0, sign.start())] if sign else places.get(index, ()), 0)
            if sign and len(cutter) == count + 1:
                cutter.make_last_negative()
            found[index] = count if len(cutter) == count + 1 else NOBODY
        return cutter.chunks([CONTENT]), found

    def chunks(self, texts: Sequence[Text]) -> dict[Field, Match]:
        spotted = _Spotted(texts, self._spotter, self._limits)
        labels = [self._label_chunks(spotted, texts, (e for e in label if not e.is_against)) for label in self._labels]
        label_lines = set().union(*(lines for _, lines in labels))
        chunks = [self._chunks(spotted, texts, number, label_lines) for number in range(len(labels))]
        self._discount_free_text(chunks, [chunks for chunks, _ in labels])
        for number, label in enumerate(self._labels):
            heads = self._label_chunks(spotted, texts, (evidence for evidence in label if evidence.is_against))[0].table
            if len(heads) and chunks[number].each:
                chunks[number] = chunks[number].only(~heads_over(chunks[number].table, heads))
        return {
            attribute.field: Match(chunks[index], labels[index][0]) for index, attribute in enumerate(self._attributes)
        }
