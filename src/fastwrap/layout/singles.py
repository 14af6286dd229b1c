"""Finds singles: values that stand beside a label of their own, as an invoice's number and total do.

A label is a text that names an attribute (see labels.py). A page is typeset as rows of pieces. A piece is the words
between two wide gaps, and a figure is a number, date or code (see pieces.py). An em is the font size.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise, takewhile
from math import inf
from typing import NamedTuple

from fastwrap.analysis.text import has_digit
from fastwrap.layout.boxes import Box, Word
from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Document
from fastwrap.layout.labels import Label
from fastwrap.layout.lines import Line, joined
from fastwrap.layout.pieces import Piece, Typeset, is_figure, piece_of
from fastwrap.layout.relations import NOBODY
from fastwrap.model.description import Entity

_WIDEST_LEADING = 2.0  # em between a piece and the piece under it
_WRAPPED_LEADING, _ALIGNED = 0.6, 0.2  # em between two lines of one value, and between their left edges
_SHORTEST_CODE = 5  # characters of a value between a one-word label and more text, as in "Invoice 47110 of 5 March"
_MOST_ROWS_DOWN = 5  # in which to look for the piece under another


class Single(NamedTuple):
    name: str  # of its attribute
    chunk: Chunk
    boxes: set[Box]  # of its words and its label's
    precision: float  # of its label


def _under(typeset: Typeset, row: int, piece: Piece) -> Iterator[tuple[int, Piece]]:
    """Yield the pieces just under this piece, each after the index of its row."""
    for index, pieces in enumerate(typeset.rows[row + 1 : row + 1 + _MOST_ROWS_DOWN], row + 1):
        for lower in pieces:
            is_near = lower.top - piece.bottom < _WIDEST_LEADING * piece.style.size
            if is_near and lower.overlap(piece.left, piece.right) > 0:
                yield index, lower


def _with_its_wrapped_lines(typeset: Typeset, label: Label, piece: Piece) -> Line:
    stack, row = [piece], label.row
    while not is_figure(piece.text) and (under := next(_under(typeset, row, stack[-1]), None)):
        (row, lower), size = under, piece.style.size
        has_own_label = any(other.overlap(label.place.left, label.place.right) > 0 for other in typeset.rows[row])
        is_close = (
            abs(lower.left - piece.left) < _ALIGNED * size and lower.top - stack[-1].bottom < _WRAPPED_LEADING * size
        )
        if has_own_label or not is_close or lower.style != piece.style:
            break
        stack.append(lower)
    return joined([piece.words for piece in stack])


def _after(label: Label, starts: Container[Word]) -> Line:
    """Return the words after the label in its own piece, up to the next label."""
    words = [*takewhile(lambda word: word not in starts, label.rest)]
    if words and words[0].text in ("#", "№"):
        words.pop(0)
    while words and words[-1].text in "|•·;,/-–":
        words.pop()
    return tuple(words)


def _place(label: Label, typeset: Typeset, starts: Container[Word], *, in_titles: bool) -> Line:
    """Return the words of a label's value: after it in its own piece, or else beside it, or else under it.

    Outside titles and forms, only a figure may follow a label that has no colon. A label that several figures follow is
    the head of a table's row or column, and has no value here.
    """

    def is_value(piece: Piece) -> bool:
        return piece.words[0] not in starts and not piece.text.endswith(":")

    leads = label.has_colon or in_titles or label.is_in_a_form  # any text may follow, and not only a figure
    rest = _after(label, starts)
    if rest and (label.has_colon or in_titles or not label.is_alone or (rest[0].text.isdigit() and len(rest) == 1)):
        is_code = has_digit(rest[0].text) and (len(rest[0].text) >= _SHORTEST_CODE or len(label.place.words) > 1)
        if is_code and not leads and label.attributes[0].type == "text":
            return tuple(takewhile(lambda word: word is rest[0] or word.text.isdigit(), rest))
        return rest if leads or is_figure(piece_of(rest).text) else ()
    beside = [piece for piece in typeset.rows[label.row] if piece.left > label.place.right]
    if len(beside) > 1 and len(beside[0].text) == 1 and is_figure(beside[1].text):  # a currency's sign
        beside[:2] = [piece_of(beside[0].words + beside[1].words)]
    is_in_a_row = len(beside) > 1 and is_figure(beside[1].text)
    if beside and is_value(beside[0]) and not is_in_a_row and (leads or has_digit(beside[0].text)):
        return _with_its_wrapped_lines(typeset, label, beside[0])
    if under := next(_under(typeset, label.row, label.place), None):
        row, lower = under
        is_in_a_column = any(
            piece.style == lower.style and is_value(piece) and is_figure(piece.text) == is_figure(lower.text)
            for _, piece in _under(typeset, row, lower)
        )
        stands_out = label.has_colon or has_digit(lower.text) or label.place.style != lower.style
        if is_value(lower) and stands_out and (label.has_colon or not is_in_a_column):
            return lower.words
    return ()


def _agreed_chunk(singles: Sequence[Single]) -> Chunk | None:
    """Return the value that the most precise labels give, or None if they differ."""
    highest = max(single.precision for single in singles)
    chunks = [single.chunk for single in singles if single.precision == highest]
    return chunks[0] if all(chunk.values == chunks[0].values for chunk in chunks) else None


def singles_of(entity: Entity, labels: dict[int, list[Label]], document: Document, *, in_titles: bool) -> list[Single]:
    """Return the labelled values that fit their attribute, in reading order."""
    starts = {page: {label.place.words[0] for label in on_page} for page, on_page in labels.items()}
    found = []
    for attribute in entity.attributes:
        places = []
        for page, on_page in labels.items():
            for label in on_page:
                if attribute not in label.attributes:
                    continue
                if words := _place(label, document.typeset(page), starts[page], in_titles=in_titles):
                    places.append((page, label, words))
        if not places:
            continue
        chunks, indices = document.values_in(attribute, [(page, words) for page, _, words in places])
        for (_, label, words), index in zip(places, indices.tolist(), strict=True):
            if index != NOBODY:
                boxes = {word.box for word in (*label.place.words, *words)}
                found.append(Single(attribute.name, chunks.each[index], boxes, label.precision_for(attribute)))
    return _without_weaker_starts(sorted(found, key=lambda single: single.chunk.start))


def _without_weaker_starts(singles: list[Single]) -> list[Single]:
    """Keep only the most precise labels of the first attribute, since each of its values starts a record."""
    firsts = [single for single in singles if single.name == singles[0].name]
    highest = max((single.precision for single in firsts), default=0)
    return [single for single in singles if single.name != singles[0].name or single.precision == highest]


def instances_of(singles: Sequence[Single], *, merges: bool = True) -> list[dict[str, Chunk]]:
    """Group the values into records. Each value of the first attribute starts a record.

    With `merges`, a value that repeats the one before it starts none. An attribute that has two different values in one
    record is left out of that record.
    """
    leaders = [single.chunk for single in singles if single.name == singles[0].name]
    starts = [
        chunk.start
        for before, chunk in pairwise([None, *leaders])
        if chunk and not (merges and before and before.values == chunk.values)
    ]
    instances, waiting = [], [*reversed(singles)]
    for end in [*starts[1:], inf]:
        by_name: dict[str, list[Single]] = defaultdict(list)
        while waiting and waiting[-1].chunk.start < end:
            by_name[waiting[-1].name].append(waiting.pop())
        instances.append({name: chunk for name, found in by_name.items() if (chunk := _agreed_chunk(found))})
    return instances
