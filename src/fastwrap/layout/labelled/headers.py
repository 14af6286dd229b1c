"""The header of a table: an entity's labels side by side, with the heads of the columns that the model leaves out."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from fastwrap.layout.labelled.labels import Label
from fastwrap.layout.pieces import Piece, Typeset, piece_of
from fastwrap.model.description import Attribute, Entity

_PROSE = 7  # words, from which a line beside the labels is no head


class Head(NamedTuple):
    left: float
    right: float
    attribute: Attribute | None = None
    is_written: bool = True


class Header(NamedTuple):
    heads: list[Head]  # from the left
    place: Piece  # all its words
    row: int  # its last
    left: float  # the table lies between these
    right: float


def _bands(labels: Sequence[Label]) -> list[list[Label]]:
    bands, reached = list[list[Label]](), -inf
    for label in labels:
        if label.place.top > reached + 0.4 * label.place.style.size:
            bands.append([])
        bands[-1].append(label)
        reached = max(reached, label.place.bottom)
    return bands


def _side_by_side(band: list[Label]) -> Iterator[list[Label]]:
    """The same labels may stand over several tables."""
    band = sorted(band, key=lambda label: label.place.left)
    starts = [index for index, label in enumerate(band) if label.attributes == band[0].attributes]
    parts = [band[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)]
    are_alike = len(parts[0]) > 1 and len({len(part) for part in parts}) == 1 and len(band[0].attributes) == 1
    yield from parts if are_alike else [band]


def _is_a_head(label: Label, typeset: Typeset, band: Sequence[Label]) -> bool:
    """One with a colon may have its value beside it."""
    following = [piece for piece in typeset.rows[label.row] if piece.left > label.place.right][:1]
    return not label.has_colon or all(any(piece.words[0] in label.place.words for label in band) for piece in following)


def _named(labels: Sequence[Label], others: Sequence[Piece]) -> list[Head]:
    """Of two places of one label, the one that has no more words over or under it is meant."""
    heads, named = [], set[str]()
    for label in sorted(
        labels, key=lambda label: any(label.place.overlap(piece.left, piece.right) > 0 for piece in others)
    ):
        attribute = next((attribute for attribute in label.attributes if attribute.name not in named), None)
        named |= {attribute.name} if attribute else set()
        heads.append(Head(label.place.left, label.place.right, attribute))
    return heads


def _with_others(heads: list[Head], others: Sequence[Piece]) -> list[Head]:
    """A piece over several heads names their group."""
    for piece in sorted(others, key=lambda piece: piece.right - piece.left):
        met = [index for index, head in enumerate(heads) if piece.overlap(head.left, head.right) > 0]
        if not met:
            heads.append(Head(piece.left, piece.right))
        elif len(met) == 1:
            head = heads[met[0]]
            heads[met[0]] = head._replace(left=min(head.left, piece.left), right=max(head.right, piece.right))
    return sorted(heads, key=lambda head: head.left)


def _rule_under(typeset: Typeset, place: Piece) -> tuple[float, float]:
    """The ends of a ruling line under all of the place. It may be drawn cell by cell."""
    size = place.style.size
    near = (
        rule
        for rule in typeset.page.rules
        if rule[2] - rule[0] > rule[3] - rule[1] and -0.3 < (rule[1] - place.bottom) / size < 1.2
    )
    start = end = -inf
    for left, _, right, _ in sorted(near):
        if left > end + 0.5 * size:
            if end >= place.right - size:
                break
            start = left
        end = max(end, right)
    return (start, end) if start <= place.left + size and end >= place.right - size else (-inf, inf)


def _header(typeset: Typeset, labels: Sequence[Label], entity: Entity, left: float, right: float) -> Header:
    spelled = {word for label in labels for word in label.place.words}
    labels = [
        label if spelled.intersection(label.rest) else label._replace(place=piece_of([*label.place.words, *label.rest]))
        for label in labels
    ]
    place = piece_of(word for label in labels for word in label.place.words)
    start, end = _rule_under(typeset, place)
    may_lack_its_first_head = len(labels) < len(entity.attributes) and place.left - start < 3 * place.style.size
    left, right, own = left if may_lack_its_first_head else max(left, start), min(right, end), {*place.words}
    level = [
        (index, piece)
        for index, row in enumerate(typeset.rows)
        for piece in row
        if place.top < piece.middle < place.bottom
    ]
    others = [piece_of(rest) for _, piece in level if (rest := [word for word in piece.words if word not in own])]
    for prose in (piece for piece in others if len(piece.words) >= _PROSE):
        left = max(left, prose.right) if prose.right < place.left else left
        right = min(right, prose.left) if prose.left > place.right else right
    others = [piece for piece in others if piece.overlap(left, right) > 0]
    whole = piece_of([*place.words, *(word for piece in others for word in piece.words)])
    return Header(_with_others(_named(labels, others), others), whole, max(label.row for label in labels), left, right)


def headers_of(typeset: Typeset, labels: Sequence[Label], entity: Entity) -> Iterator[Header]:
    """One label is enough if the entity has just one more attribute."""
    own = [
        label
        for label in labels
        if label.is_alone and not label.is_in_a_form and label.attributes[0] in entity.attributes
    ]
    for band in _bands(own):
        heads = [label for label in band if _is_a_head(label, typeset, band)]
        parts = [*_side_by_side(heads)] if heads else []
        edges = [-inf, *(part[0].place.left - part[0].place.style.size for part in parts[1:]), inf]
        for index, part in enumerate(parts):
            header = _header(typeset, part, entity, edges[index], edges[index + 1])
            if sum(bool(head.attribute) for head in header.heads) >= (2 if len(entity.attributes) > 2 else 1):
                yield header
