"""Finds a model's labels on a page, also where a label is wrapped over several lines or is close beside the next.

A label is a text that names an attribute, such as "Unit price". Texts are compared by their key, as `label_key`
normalises them, so the keys of a label's words add up to the label's key. A page is rows of pieces, and a piece is the
words between two wide gaps (see pieces.py). A box is (left, top, right, bottom), and an em is the font size.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from fastwrap.analysis.text import label_key
from fastwrap.layout.boxes import RenderedPage, Word
from fastwrap.layout.pieces import Piece, Typeset, piece_of
from fastwrap.model.description import Attribute

# What may follow a label in its cell: punctuation, a remark in brackets, a code such as EUR, one digit, or "at 20%".
_NOTE = re.compile(r"\W*|[(\[].*|[A-Z]{3}|\d|(?:@ ?|at )?\d[\d.,]* ?%:?")
_IN_BRACKETS = re.compile(r"\(.*\)")
# In em: the gap between two words of a label, which is wide in a justified line, and the gap between two of its lines.
_WIDEST_SPACE, _WIDEST_LEADING = 3.0, 1.0
_REACH_OF_A_GROUP = 6  # em from a heading over several columns to the heading of one of them
_MOST_LINES = 8  # of one label
_NEIGHBOURS = 8  # labels before and after a label that may be in a form with it
_WIDEST_FORM_GAP = 3  # em between two labels of a form
_ALIGNED = 0.2  # em
_INTO_A_WORD = 0.2  # em by which a ruling line may overlap the words that it divides


class Label(NamedTuple):
    attributes: Sequence[Attribute]  # that it is a label of
    place: Piece  # its words and their box
    row: int  # the index of the page's row in which it ends
    rest: Sequence[Word]  # the words after it in its last piece
    is_alone: bool  # only another label or a note follows it in that piece
    key: str
    is_in_a_form: bool = False  # another label of its entity stands just over or under it

    @property
    def has_colon(self) -> bool:
        return self.place.words[-1].text.endswith(":")

    def precision_for(self, attribute: Attribute) -> float:
        """Return the precision that the model gives this label, or 0 if it is only the attribute's name."""
        given = (evidence for evidence in attribute.evidence if evidence.kind == "label")
        return max((each.precision for each in given if self.key in map(label_key, each.match)), default=0)


def _are_stacked(label: Label, other: Label) -> bool:
    """Return whether the labels of two attributes of one entity stand under each other, as in a form."""
    first, second = label.attributes[0], other.attributes[0]
    place = other.place
    gap = max(label.place.top - place.bottom, place.top - label.place.bottom) / place.style.size
    # The labels are aligned, and agree in the first three parts of their style: size, bold and italic.
    is_in_line = (
        label.place.is_aligned_with(place.left, place.right, _ALIGNED) and label.place.style[:3] == place.style[:3]
    )
    is_close = 0 < gap < _WIDEST_FORM_GAP
    return first != second and first.owner == second.owner and is_close and is_in_line and other.is_alone


class _Span(NamedTuple):
    """Names the words from `start` up to `stop` in one row."""

    row: int
    start: int
    stop: int


class _Finder:
    """Matches keys against a page's words. `words`, `keys` and `_pieces` have an entry for each word of each row."""

    def __init__(self, typeset: Typeset):
        self._rules = typeset.rules
        self.words = [[word for piece in row for word in piece.words] for row in typeset.rows]
        self._pieces = [[index for index, piece in enumerate(row) for _ in piece.words] for row in typeset.rows]
        self.keys = [[label_key(word.text) for word in row] for row in self.words]

    def _goes_on(self, row: int, index: int) -> bool:
        """Return whether a label can go on across the gap before this word."""
        before, word = self.words[row][index - 1 : index + 1]
        _, top, left, bottom = before.box  # `left` and `right` are the gap's
        right, size = word.box[0], word.style.size
        is_ruled = self._rules.divide_across(
            left - _INTO_A_WORD * size, right + _INTO_A_WORD * size, (top + bottom) / 2, size
        )
        return right - left < _WIDEST_SPACE * size and not is_ruled

    def in_its_piece(self, row: int, index: int, step: int) -> list[Word]:
        """Return the words of the same piece after this word (step 1) or before it (step -1), nearest first."""
        pieces, end = self._pieces[row], len(self.words[row]) if step > 0 else -1
        return [self.words[row][other] for other in range(index + step, end, step) if pieces[other] == pieces[index]]

    def _starts(self, row: int, start: int, key: str) -> list[tuple[_Span, str]]:
        """Return the spans from this word that match the start of the key, longest first, each with the key's rest."""
        keys, pieces = self.keys[row], self._pieces[row]
        found: list[tuple[_Span, str]] = []
        for index in range(start, len(keys)):
            is_cut = index > start and pieces[index] != pieces[index - 1] and not (key and self._goes_on(row, index))
            is_a_note = bool(found) and key and _IN_BRACKETS.fullmatch(self.words[row][index].text)
            if is_cut or not (key.startswith(keys[index]) or is_a_note):
                break
            if not key.startswith(keys[index]):  # as in "Invoice (copy) no."
                continue
            key = key[len(keys[index]) :]
            found.append((_Span(row, start, index + 1), key))
        return found[::-1]

    def _below(self, span: _Span, key: str) -> Iterator[tuple[_Span, str]]:
        """Yield the spans just under this span that match the start of the key, each with the key's rest."""
        first = self.words[span.row][span.start]
        for row in range(span.row + 1, min(span.row + _MOST_LINES, len(self.words))):
            words = self.words[row]
            if words[0].box[1] - first.box[3] > _WIDEST_LEADING * first.style.size:
                break
            for index, word_key in enumerate(self.keys[row]):
                if word_key and key.startswith(word_key):
                    starts = self._starts(row, index, key)
                    yield from ((lower, rest) for lower, rest in starts if self._is_under(lower, span))

    def _gap_between(self, span: _Span, other: _Span) -> float:
        """Return the horizontal gap between two spans, which is negative if one is over the other."""
        lefts = [self.words[row][start].box[0] for row, start, _ in (span, other)]
        rights = [self.words[row][stop - 1].box[2] for row, _, stop in (span, other)]
        return max(lefts) - min(rights)

    def _is_under(self, lower: _Span, upper: _Span) -> bool:
        """Return whether a span is under another, or is close to it and nearer than to anything else in its row.

        A heading that is centred over several columns may not reach any of them.
        """
        gap, words = self._gap_between(lower, upper), self.words[upper.row]
        if not 0 <= gap < _REACH_OF_A_GROUP * words[upper.start].style.size:
            return gap < 0
        beside = (index for index in (upper.start - 1, upper.stop) if 0 <= index < len(words))
        return all(self._gap_between(lower, _Span(upper.row, index, index + 1)) > gap for index in beside)

    def _completed(self, options: Iterable[tuple[_Span, str]], lines: int) -> list[_Span] | None:
        """Return the spans of the first option whose key can be completed within so many lines, or None."""
        for span, rest in options:
            if not rest:
                return [span]
            if lines > 1 and (further := self._completed(self._below(span, rest), lines - 1)):
                return [span, *further]
        return None

    def match(self, row: int, index: int, key: str) -> list[_Span] | None:
        """Return a span for each line of the label with this key, if it starts at this word."""
        spans = self._completed(self._starts(row, index, key), _MOST_LINES)
        if spans and len(spans) > 1:  # "Invoice #" over "Total payable" is not the label "Invoice total"
            following = self.in_its_piece(spans[-1].row, spans[-1].stop - 1, 1)
            if following and following[0].text.islower() and self.in_its_piece(row, spans[0].stop - 1, 1):
                return None
        return spans


class Labels:
    """Finds the labels of some attributes. `kinds` are the kinds of the model's evidence that count as labels.

    An attribute's name is a label too, unless another attribute of its entity has that label.
    """

    def __init__(self, attributes: Sequence[Attribute], kinds: Container[str]):
        self._owners: dict[str, list[Attribute]] = defaultdict(list)
        for attribute in attributes:
            given = (
                text
                for evidence in attribute.evidence
                if evidence.kind in kinds and not evidence.is_against
                for text in evidence.match
            )
            for key in dict.fromkeys(filter(None, map(label_key, given))):
                self._owners[key].append(attribute)
        for attribute in attributes:
            sharing = self._owners[label_key(attribute.name)]
            if all(other.owner != attribute.owner for other in sharing):
                sharing.append(attribute)
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for key in self._owners:
            for length in range(1, len(key) + 1):
                self._by_start[key[:length]].append(key)

    def may_be_on(self, page: RenderedPage) -> bool:
        """Return whether the page has words that start and end some label, as a quick test."""
        keys = {label_key(word.text) for word in page.words}
        started = {key for start in keys & self._by_start.keys() for key in self._by_start[start]}
        return any(key[index:] in keys for key in started for index in range(len(key)))

    def _matches(self, finder: _Finder) -> list[tuple[str, list[_Span]]]:
        """Return every match of a key on the page: the longest keys first, and then those in the fewest lines."""
        matches = []
        for row, word_keys in enumerate(finder.keys):
            for index, word_key in enumerate(word_keys):
                for key in self._by_start.get(word_key, ()):
                    if spans := finder.match(row, index, key):
                        matches.append((key, spans))
        # A heading that starts several labels names a group of columns, and is a part of none of them.
        pairs = {(spans[0], spans[1].row, spans[1].start) for _, spans in matches if len(spans) > 1}
        uses = Counter(upper for upper, _, _ in pairs)
        matches.sort(key=lambda match: (-len(match[0]), len(match[1])))
        return [(key, spans[1:] if len(spans) > 1 and uses[spans[0]] > 1 else spans) for key, spans in matches]

    def on(self, typeset: Typeset) -> list[Label]:
        """Return the page's labels from the top down.

        A label is left out if it overlaps a longer label, or follows a word in its piece that belongs to no label.
        """
        finder = _Finder(typeset)
        taken, found = set[Word](), []
        for key, spans in self._matches(finder):
            words = [word for row, start, stop in spans for word in finder.words[row][start:stop]]
            if taken.isdisjoint(words):
                taken.update(words)
                found.append((key, spans, words))
        labels = []
        for key, spans, words in found:
            before = [word for span in spans for word in finder.in_its_piece(span.row, span.start, -1)[:1]]
            if all(word in taken or not label_key(word.text) for word in before):
                last = spans[-1]
                rest = finder.in_its_piece(last.row, last.stop - 1, 1)
                is_alone = taken.issuperset(rest[:1]) or bool(_NOTE.fullmatch(" ".join(word.text for word in rest)))
                labels.append(Label(self._owners[key], piece_of(words), last.row, rest, is_alone, key))
        labels.sort(key=lambda label: (label.place.top, label.place.left))
        marked = []
        for index, label in enumerate(labels):
            near = labels[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS]
            marked.append(label._replace(is_in_a_form=any(_are_stacked(label, other) for other in near)))
        return marked
