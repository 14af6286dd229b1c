"""Finds a model's labels on a page, also where one is set in several lines or close beside the next."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from fastwrap.analysis.text import label_key
from fastwrap.layout.boxes import RenderedPage, Word
from fastwrap.layout.pieces import Piece, Typeset, piece_of
from fastwrap.model.description import Attribute

_NOTE = re.compile(r"\W*|[(\[].*|[A-Z]{3}|\d|(?:@ ?|at )?\d[\d.,]* ?%:?")  # what may follow a label in its cell
_WIDEST_SPACE, _WIDEST_LEADING = 3.0, 1.0  # em; the first is that of a justified line
_MOST_LINES = 8


class Label(NamedTuple):
    attributes: Sequence[Attribute]  # that it is a label of
    place: Piece
    row: int  # that it ends in
    rest: Sequence[Word]  # of its last piece
    is_alone: bool  # in its pieces, but for other labels and a note
    is_in_a_form: bool = False  # another of its entity stands just over or under it

    @property
    def has_colon(self) -> bool:
        return self.place.words[-1].text.endswith(":")


def _are_stacked(label: Label, other: Label) -> bool:
    (first, *_), (second, *_), place = label.attributes, other.attributes, other.place
    gap = max(label.place.top - place.bottom, place.top - label.place.bottom) / place.style.size
    is_in_line = label.place.is_aligned_with(place.left, place.right, 0.2) and label.place.style[:3] == place.style[:3]
    return first != second and first.owner == second.owner and 0 < gap < 3 and is_in_line and other.is_alone


class _Span(NamedTuple):
    row: int
    start: int
    stop: int


class _Finder:
    def __init__(self, typeset: Typeset):
        self._rules = typeset.rules
        self.words = [[word for piece in row for word in piece.words] for row in typeset.rows]
        self._pieces = [[index for index, piece in enumerate(row) for _ in piece.words] for row in typeset.rows]
        self.keys = [[label_key(word.text) for word in row] for row in self.words]

    def _goes_on(self, row: int, at: int) -> bool:
        before, word = self.words[row][at - 1 : at + 1]
        (_, top, left, bottom), right, size = before.box, word.box[0], word.style.size
        is_ruled = self._rules.divide_across(left - 0.2 * size, right + 0.2 * size, (top + bottom) / 2, size)
        return right - left < _WIDEST_SPACE * size and not is_ruled

    def in_its_piece(self, row: int, at: int, step: int) -> list[Word]:
        """The words after that one, or before it, nearest first."""
        pieces, end = self._pieces[row], len(self.words[row]) if step > 0 else -1
        return [self.words[row][it] for it in range(at + step, end, step) if pieces[it] == pieces[at]]

    def _starts(self, row: int, start: int, key: str) -> list[tuple[_Span, str]]:
        """The spans from there that spell the start of the key, longest first, each with what is left of it."""
        found, keys, pieces = list[tuple[_Span, str]](), self.keys[row], self._pieces[row]
        for index in range(start, len(keys)):
            is_cut = index > start and pieces[index] != pieces[index - 1] and not (key and self._goes_on(row, index))
            if is_cut or not key.startswith(keys[index]):
                break
            key = key[len(keys[index]) :]
            found.append((_Span(row, start, index + 1), key))
        return found[::-1]

    def _below(self, span: _Span, key: str) -> Iterator[tuple[_Span, str]]:
        first, last = self.words[span.row][span.start], self.words[span.row][span.stop - 1]
        for row in range(span.row + 1, min(span.row + 8, len(self.words))):
            words = self.words[row]
            if words[0].box[1] - first.box[3] > _WIDEST_LEADING * first.style.size:
                break
            for at in (index for index, own in enumerate(self.keys[row]) if own and key.startswith(own)):
                under = (
                    start for start in self._starts(row, at, key) if words[start[0].stop - 1].box[2] > first.box[0]
                )
                yield from under if words[at].box[0] < last.box[2] else ()

    def _completed(self, options: Iterable[tuple[_Span, str]], lines: int) -> list[_Span] | None:
        for span, rest in options:
            if not rest:
                return [span]
            if lines > 1 and (further := self._completed(self._below(span, rest), lines - 1)):
                return [span, *further]
        return None

    def spelling(self, row: int, at: int, key: str) -> list[_Span] | None:
        return self._completed(self._starts(row, at, key), _MOST_LINES)


class Labels:
    """An attribute's name is a label too, unless another attribute has it as one. `kinds` are those of evidence."""

    def __init__(self, attributes: Sequence[Attribute], kinds: Container[str]):
        self._owners: dict[str, list[Attribute]] = defaultdict(list)
        for attribute in attributes:
            given = (
                it
                for evidence in attribute.evidence
                if evidence.kind in kinds and not evidence.is_against
                for it in evidence.match
            )
            for key in dict.fromkeys(filter(None, map(label_key, given))):
                self._owners[key].append(attribute)
        for attribute in attributes:
            self._owners.setdefault(label_key(attribute.name), [attribute])
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for key in self._owners:
            for length in range(1, len(key) + 1):
                self._by_start[key[:length]].append(key)

    def may_be_on(self, page: RenderedPage) -> bool:
        """A quick test: whether the page has words that start and end one."""
        keys = {label_key(word.text) for word in page.words}
        started = {key for start in keys & self._by_start.keys() for key in self._by_start[start]}
        return any(key[index:] in keys for key in started for index in range(len(key)))

    def on(self, typeset: Typeset) -> list[Label]:
        """One that lies inside a longer one is left out."""
        finder = _Finder(typeset)
        starts = ((row, index, own) for row, keys in enumerate(finder.keys) for index, own in enumerate(keys))
        spelled = (
            (key, finder.spelling(row, at, key)) for row, at, own in starts for key in self._by_start.get(own, ())
        )
        taken, found = set[Word](), []
        for key, spans in sorted(
            ((key, spans) for key, spans in spelled if spans), key=lambda it: (-len(it[0]), len(it[1]))
        ):
            words = [word for row, start, stop in spans for word in finder.words[row][start:stop]]
            before = [
                word
                for row, start, _ in spans
                for word in finder.in_its_piece(row, start, -1)[:1]
                if label_key(word.text)
            ]
            if taken.isdisjoint(words):
                taken.update(words)
                found.append((key, spans[-1], words, before))
        labels = []
        for key, last, words, before in found:
            if taken.issuperset(before):
                rest = finder.in_its_piece(last.row, last.stop - 1, 1)
                is_alone = taken.issuperset(rest[:1]) or bool(_NOTE.fullmatch(" ".join(word.text for word in rest)))
                labels.append(Label(self._owners[key], piece_of(words), last.row, rest, is_alone))
        labels.sort(key=lambda label: (label.place.top, label.place.left))
        near = (labels[max(index - _MOST_LINES, 0) : index + _MOST_LINES] for index in range(len(labels)))
        return [
            label._replace(is_in_a_form=any(_are_stacked(label, each) for each in own))
            for label, own in zip(labels, near, strict=True)
        ]
