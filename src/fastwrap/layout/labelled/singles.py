"""Values that stand beside a label of their own, as an invoice's number and total do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple

from fastwrap.layout.boxes import Box
from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Document
from fastwrap.layout.labelled.labels import Label
from fastwrap.layout.labelled.pieces import Piece, Typeset, has_digit, is_figure, piece_of
from fastwrap.layout.lines import Line
from fastwrap.layout.relations import NOBODY
from fastwrap.model.description import Entity

_WIDEST_LEADING = 1.3  # em


class Single(NamedTuple):
    name: str
    chunk: Chunk
    boxes: set[Box]  # of its words and its label's


def _under(typeset: Typeset, row: int, piece: Piece) -> Iterator[tuple[int, Piece]]:
    for at, own in enumerate(typeset.rows[row + 1 : row + 6], row + 1):
        near = (each for each in own if each.top - piece.bottom < _WIDEST_LEADING * piece.style.size)
        yield from ((at, each) for each in near if each.overlap(piece.left, piece.right) > 0)


def _places(label: Label, typeset: Typeset, labels: Sequence[Label], *, in_titles: bool) -> Iterator[Line]:
    """With no colon, only a figure is taken, except in titles. One that others follow heads a row or a column."""
    starts, leads = {each.place.words[0] for each in labels}, label.has_colon or in_titles

    def is_value(piece: Piece) -> bool:
        return piece.words[0] not in starts and not piece.text.endswith(":")

    if label.rest and (leads or not label.is_alone or label.rest[0].text.isdigit()):
        ends = (at for at, word in enumerate(label.rest) if word in starts)
        if (rest := tuple(label.rest[: next(ends, None)])) and (leads or is_figure(piece_of(rest).text)):
            yield rest
        return
    beside = [each for each in typeset.rows[label.row] if each.left > label.place.right]
    if len(beside) > 1 and len(beside[0].text) == 1 and is_figure(beside[1].text):  # a currency's sign
        beside[:2] = [piece_of(beside[0].words + beside[1].words)]
    is_in_a_row = len(beside) > 1 and is_figure(beside[1].text)
    if beside and is_value(beside[0]) and not is_in_a_row and (leads or has_digit(beside[0].text)):
        yield beside[0].words
    elif under := next(_under(typeset, label.row, label.place), None):
        is_in_a_column = any(it.style == under[1].style and is_value(it) for _, it in _under(typeset, *under))
        stands_out = label.has_colon or has_digit(under[1].text) or label.place.style != under[1].style
        if is_value(under[1]) and stands_out and (label.has_colon or not is_in_a_column):
            yield under[1].words


def singles_of(entity: Entity, labels: dict[int, list[Label]], document: Document, *, in_titles: bool) -> list[Single]:
    """In reading order."""
    found = []
    for attribute in entity.attributes:
        places = [
            (sheet, label, words)
            for sheet, own in labels.items()
            for label in own
            if attribute in label.attributes
            for words in _places(label, document.typeset(sheet), own, in_titles=in_titles)
        ]
        if not places:
            continue
        chunks, indices = document.chunker.in_cells(
            attribute, [document.text_of(sheet, words) for sheet, _, words in places]
        )
        for (_, label, words), at in zip(places, indices.tolist(), strict=True):
            if at != NOBODY:
                found.append(Single(attribute.name, chunks.each[at], {it.box for it in (*label.place.words, *words)}))
    return sorted(found, key=lambda each: each.chunk.start)


def instances_of(singles: Sequence[Single]) -> list[dict[str, Chunk]]:
    """One starts wherever the first attribute has a new value. An attribute with two values in one is left out."""
    leaders = [each.chunk for each in singles if each.name == singles[0].name]
    starts = [
        it.start for before, it in pairwise([None, *leaders]) if it and not (before and before.values == it.values)
    ]
    instances, waiting = [], [*reversed(singles)]
    for end in [*starts[1:], inf]:
        chunks: dict[str, list[Chunk]] = defaultdict(list)
        while waiting and waiting[-1].chunk.start < end:
            chunks[waiting[-1].name].append(waiting.pop().chunk)
        instances.append(
            {name: own[0] for name, own in chunks.items() if all(it.values == own[0].values for it in own)}
        )
    return instances
