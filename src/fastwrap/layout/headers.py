"""Finds the headers of tables: the places where an entity's labels stand side by side.

A label is a text that names an attribute (see labels.py). A piece is a part of a line between wide gaps (see
pieces.py), and an em is the font size.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from fastwrap.analysis.text import letters
from fastwrap.layout.boxes import Box, Word
from fastwrap.layout.labels import Label
from fastwrap.layout.pieces import Piece, Typeset, is_figure, piece_of
from fastwrap.model.description import Entity

_FEWEST_GUESSED_HEADS = 3
_LONGEST_UNIT = 3  # letters, as in "12 EUR"
_IN_LINE = 0.2  # points
_BAND_GAP = 0.4  # em; labels with more room between them are in different headers


class Header(NamedTuple):
    heads: list[Piece]  # of the columns that it is known to have
    place: Piece  # the words of all those heads
    labels: Sequence[Label] = ()  # a label for each head, from the left, or none if the header is only a guess

    def starts_column(self, word: Word, before: Word) -> bool:
        """Return whether a word starts a head, or follows a number and starts a text exactly under a head."""
        left, _, _, bottom = word.box
        if bottom < self.place.top or all(abs(left - head.left) > _IN_LINE for head in self.heads):
            return False
        return word in self.place.words or (before.text[-1].isdigit() and len(letters(word.text)) > _LONGEST_UNIT)

    def has_column_for(self, box: Box) -> bool:
        """Return whether a box meets a head, or lies below the header in the column of just one head."""
        left, top, right, bottom = box
        heads_met = sum(head.overlap(left, right) > 0 for head in self.heads)
        return bottom > self.place.top and (heads_met > 0 if top < self.place.bottom else heads_met == 1)


def _header_of(heads: list[Piece], labels: Sequence[Label] = ()) -> Header:
    return Header(heads, piece_of(word for head in heads for word in head.words), labels)


def _bands(labels: Sequence[Label]) -> list[list[Label]]:
    """Group the labels, which come from the top down, into those at about one height."""
    bands, reached = list[list[Label]](), -inf
    for label in labels:
        if label.place.top > reached + _BAND_GAP * label.place.style.size:
            bands.append([])
        bands[-1].append(label)
        reached = max(reached, label.place.bottom)
    return bands


def _side_by_side(band: list[Label]) -> Iterator[list[Label]]:
    """Yield the labels of each table in a band, since the same labels may be repeated over several tables."""
    band = sorted(band, key=lambda label: label.place.left)
    starts = [index for index, label in enumerate(band) if label.attributes == band[0].attributes]
    parts = [band[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]
    are_alike = len(parts[0]) > 1 and len({len(part) for part in parts}) == 1 and len(band[0].attributes) == 1
    yield from parts if are_alike else [band]


def _is_a_head(label: Label, typeset: Typeset, band: Sequence[Label]) -> bool:
    """Return whether the label can head a column.

    It cannot if it has a colon and a value beside it. Nor can a label that an owner has too, such as "Total", if a
    figure stands beside it.
    """
    following = [piece for piece in typeset.rows[label.row] if piece.left > label.place.right][:1]
    if label.attributes[-1].owner != label.attributes[0].owner and any(is_figure(piece.text) for piece in following):
        return False
    return not label.has_colon or all(any(piece.words[0] in label.place.words for label in band) for piece in following)


def headers_of(typeset: Typeset, labels: Sequence[Label], entity: Entity) -> Iterator[Header]:
    """Yield the entity's headers on a page. Each needs two labels, or one for an entity of up to two attributes."""
    candidates = [
        label
        for label in labels
        if label.is_alone and not label.is_in_a_form and label.attributes[0] in entity.attributes
    ]
    for band in _bands(candidates):
        heads = [label for label in band if _is_a_head(label, typeset, band)]
        for part in _side_by_side(heads) if heads else ():
            attribute_count = min(len(part), len({attribute.name for label in part for attribute in label.attributes}))
            if attribute_count >= (2 if len(entity.attributes) > 2 else 1):
                yield _header_of([label.place for label in part], part)


def guessed_headers(typeset: Typeset) -> list[Header]:
    """Return the lines that could be a header in any language: several pieces, and no figure among them."""
    bands: list[list[Piece]] = []
    for row in typeset.rows:
        if len(row) < _FEWEST_GUESSED_HEADS or any(is_figure(piece.text) for piece in row):
            continue
        if bands and row[0].top - bands[-1][-1].bottom < _BAND_GAP * row[0].style.size:
            bands[-1] += row
        else:
            bands.append(list(row))
    return [_header_of(heads) for heads in bands]
