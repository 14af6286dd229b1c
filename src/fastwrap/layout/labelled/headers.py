"""Finds the headers of tables: the places where an entity's labels stand side by side.

A label is a text that names an attribute (see labels.py). A header has a head for each column, also for the columns
that the model leaves out: "Item  Qty  Price" has three heads, even if the model knows no quantity. A piece is a part of
a line between wide gaps (see pieces.py), and an em is the font size.
"""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from fastwrap.layout.labelled.labels import Label
from fastwrap.layout.pieces import Piece, Typeset, piece_of
from fastwrap.model.description import Attribute, Entity

_PROSE = 7  # words, from which a line beside the labels is no head
_BAND_GAP = 0.4  # em; labels with more room between them are in different headers
_HIGHEST_RULE, _LOWEST_RULE = -0.3, 1.2  # em below a header, between which a ruling line underlines it
_WIDEST_RULE_GAP = 0.5  # em between two parts of one ruling line
_NEAR_THE_START = 3  # em; a ruling line that starts this near the labels may leave out a first column with no head


class Head(NamedTuple):
    left: float
    right: float
    attribute: Attribute | None = None  # None for a column that no label names
    is_written: bool = True  # False for a column with no text over it


class Header(NamedTuple):
    heads: list[Head]  # from the left
    place: Piece  # all its words
    row: int  # the index of the page's row in which its labels end
    left: float  # the table lies between these
    right: float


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
    """Return whether the label can head a column. It cannot if it has a colon and a value beside it."""
    following = [piece for piece in typeset.rows[label.row] if piece.left > label.place.right][:1]
    return not label.has_colon or all(any(piece.words[0] in label.place.words for label in band) for piece in following)


def _named(labels: Sequence[Label], others: Sequence[Piece]) -> list[Head]:
    """Return a head for each label.

    If a label stands in two places, its attribute goes to the place that has no more words over or under it. Of two
    labels of one attribute, the more precise counts.
    """
    heads, named = [], set[str]()

    def rank(label: Label) -> tuple[bool, float]:
        has_more_words = any(label.place.overlap(piece.left, piece.right) > 0 for piece in others)
        return has_more_words, -label.precision_for(label.attributes[0])

    for label in sorted(labels, key=rank):
        attribute = next((attribute for attribute in label.attributes if attribute.name not in named), None)
        if attribute:
            named.add(attribute.name)
        heads.append(Head(label.place.left, label.place.right, attribute))
    return heads


def _with_others(heads: list[Head], others: Sequence[Piece]) -> list[Head]:
    """Add the header's other pieces to the heads, and return the heads from the left.

    A piece becomes a new head, or widens the one head that it meets. A piece over several heads only names their group.
    """
    for piece in sorted(others, key=lambda piece: piece.right - piece.left):
        met = [index for index, head in enumerate(heads) if piece.overlap(head.left, head.right) > 0]
        if not met:
            heads.append(Head(piece.left, piece.right))
        elif len(met) == 1:
            head = heads[met[0]]
            heads[met[0]] = head._replace(left=min(head.left, piece.left), right=max(head.right, piece.right))
    return sorted(heads, key=lambda head: head.left)


def _rule_under(typeset: Typeset, place: Piece) -> tuple[float, float]:
    """Return the ends of a ruling line under all of the place, or infinities. It may be drawn cell by cell."""
    size = place.style.size
    near = (
        (left, top, right, bottom)
        for left, top, right, bottom in typeset.page.rules
        if right - left > bottom - top and _HIGHEST_RULE < (top - place.bottom) / size < _LOWEST_RULE
    )
    start = end = -inf
    for left, _, right, _ in sorted(near):
        if left > end + _WIDEST_RULE_GAP * size:
            if end >= place.right - size:
                break
            start = left
        end = max(end, right)
    return (start, end) if start <= place.left + size and end >= place.right - size else (-inf, inf)


def _with_notes(labels: Sequence[Label]) -> list[Label]:
    """Return the labels, each extended over the rest of its piece unless another label stands there."""
    label_words = {word for label in labels for word in label.place.words}
    extended = []
    for label in labels:
        if label_words.isdisjoint(label.rest):
            label = label._replace(place=piece_of([*label.place.words, *label.rest]))
        extended.append(label)
    return extended


def _others_beside(typeset: Typeset, place: Piece) -> list[Piece]:
    """Return the pieces at the height of the place, without the place's own words."""
    taken = set(place.words)
    level = [piece for row in typeset.rows for piece in row if place.top < piece.middle < place.bottom]
    return [piece_of(rest) for piece in level if (rest := [word for word in piece.words if word not in taken])]


def _header(typeset: Typeset, labels: Sequence[Label], entity: Entity, left: float, right: float) -> Header:
    """Return the header of these labels. A ruling line under them, or prose beside them, narrows left and right."""
    labels = _with_notes(labels)
    place = piece_of(word for label in labels for word in label.place.words)
    start, end = _rule_under(typeset, place)
    is_at_the_start = place.left - start < _NEAR_THE_START * place.style.size
    may_lack_its_first_head = len(labels) < len(entity.attributes) and is_at_the_start
    if not may_lack_its_first_head:
        left = max(left, start)
    right = min(right, end)
    others = _others_beside(typeset, place)
    for prose in (piece for piece in others if len(piece.words) >= _PROSE):
        if prose.right < place.left:
            left = max(left, prose.right)
        if prose.left > place.right:
            right = min(right, prose.left)
    others = [piece for piece in others if piece.overlap(left, right) > 0]
    whole = piece_of([*place.words, *(word for piece in others for word in piece.words)])
    return Header(_with_others(_named(labels, others), others), whole, max(label.row for label in labels), left, right)


def headers_of(typeset: Typeset, labels: Sequence[Label], entity: Entity) -> Iterator[Header]:
    """Yield the entity's headers on a page. Each needs two labels, or one for an entity of up to two attributes."""
    candidates = [
        label
        for label in labels
        if label.is_alone and not label.is_in_a_form and label.attributes[0] in entity.attributes
    ]
    for band in _bands(candidates):
        heads = [label for label in band if _is_a_head(label, typeset, band)]
        parts = [*_side_by_side(heads)] if heads else []
        edges = [-inf, *(part[0].place.left - part[0].place.style.size for part in parts[1:]), inf]
        for index, part in enumerate(parts):
            header = _header(typeset, part, entity, edges[index], edges[index + 1])
            if sum(bool(head.attribute) for head in header.heads) >= (2 if len(entity.attributes) > 2 else 1):
                yield header
