"""Defines a look, which is a filter on an attribute's chunks, and lists the looks that are worth trying.

A chunk is a bit of text that could be a value (see chunks.py). A look such as "9 pt, bold" picks the chunks that really
are values; these are its members. A look also fixes a notation (a group of the model's patterns) and a view (a way of
grouping words into lines, see lines.py).
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastwrap.layout.boxes import Style
from fastwrap.layout.chunks import Chunks
from fastwrap.layout.lines import VIEWS
from fastwrap.layout.measures import Mask, Table
from fastwrap.layout.relations import NOBODY, RELATIONS, heads_over
from fastwrap.model.description import CONTENT

CELLS, BESIDE = "cells", "beside its label"  # the `view` of an attribute that is found by its label

_ANY: Any = None
_MOST_STYLES = 8  # the commonest styles that are tried
_MOST_LARGE_STYLES = 3  # the largest are tried too, since headings are rare
_MOST_COLUMNS = 4
_FEWEST_IN_A_COLUMN = 3  # chunks
_FEWEST_LABELS_BESIDE = 3  # for the labels to be repeated in each record, and not the heads of columns
_SIZE_TOLERANCE = 0.06  # as a share of the font size


class Look(NamedTuple):
    """Selects chunks by their style and position. A field that is None matches anything."""

    notation: str = CONTENT
    view: str = VIEWS[0]
    size: float | None = None
    is_bold: bool | None = None
    is_italic: bool | None = None
    colour: int | None = None
    background: int | None = None
    left: float | None = None  # where it starts on the page
    with_doubtful: bool = False  # chunks that the model only half believes
    is_labelled: bool = False  # it stands under or beside the attribute's label

    def __str__(self) -> str:
        words = [
            self.notation != CONTENT and f"written {self.notation}",
            self.view != VIEWS[0]
            and {"lines": "whole lines", "runs": "runs of one style", "stacks": "stacked lines"}[self.view],
            self.size is not None and f"{self.size:g} pt",
            self.is_bold is not None and ("bold" if self.is_bold else "not bold"),
            self.is_italic is not None and ("italic" if self.is_italic else "upright"),
            self.colour is not None and f"in #{self.colour:06x}",
            self.background is not None and f"on #{self.background:06x}",
            self.left is not None and f"{self.left:g} pt from the left",
            self.with_doubtful and "doubtful ones too",
            self.is_labelled and "at its label",
        ]
        return ", ".join(filter(None, words)) or "any style"  # type: ignore[arg-type]


def same_size(sizes: NDArray[Any], size: float) -> Mask:
    alike: Mask = np.abs(sizes - size) <= _SIZE_TOLERANCE * size
    return alike


def labelled(table: Table, labels: Table) -> Mask:
    """Return which chunks stand under a label or, if the labels are repeated beside the chunks, to the right of one."""
    if not len(labels) or not len(table):
        return np.zeros(len(table), bool)
    under = heads_over(table, labels)
    beside: Mask = RELATIONS["before"].find(table, labels, False).chunk != NOBODY
    return beside if 2 * beside.sum() > under.sum() and len(labels) >= _FEWEST_LABELS_BESIDE else under


def members(look: Look, chunks: Chunks, labels: Chunks) -> Mask:
    """Return which of the chunks have the look."""
    table = chunks.table
    notation = chunks.notations.index(look.notation) if look.notation in chunks.notations else -1
    mask: Mask = (table["notation"] == notation) & (table["views"] >> VIEWS.index(look.view) & 1 == 1)
    mask &= look.with_doubtful | ~table["is_doubtful"]
    for name in Style._fields:
        if (wanted := getattr(look, name)) is not None:
            mask &= same_size(table[name], wanted) if name == "size" else table[name] == wanted
    if look.left is not None:
        mask &= np.abs(table["left"] - look.left) < table["size"] / 2
    return mask & labelled(table, labels.table) if look.is_labelled else mask


def _narrower(base: Look, table: Table) -> Iterator[Look]:
    """Yield narrower looks: the commonest and the largest styles, by size or with one wildcard, and common columns."""
    styles = Counter(zip(*(table[name].tolist() for name in Style._fields), strict=True))
    common = [style for style, _ in styles.most_common(_MOST_STYLES)]
    # The largest sizes, first of the styles that occur more than once.
    common += sorted(styles, key=lambda style: (-(styles[style] > 1), -style[0]))[:_MOST_LARGE_STYLES]
    yield from (base._replace(size=style[0]) for style in common)
    for style in common:
        exact: dict[str, Any] = dict(zip(Style._fields, style, strict=True))
        yield from (
            base._replace(**exact | {wildcard: _ANY})
            for wildcard in ("background", "colour", "is_bold", "is_italic", "size")
        )
    lefts = Counter(np.round(table["left"][table["letters"] > 0]).tolist())
    yield from (
        base._replace(left=left) for left, count in lefts.most_common(_MOST_COLUMNS) if count >= _FEWEST_IN_A_COLUMN
    )


def looks_of(chunks: Chunks, labels: Chunks) -> list[tuple[Look, Mask]]:
    """Return the looks to try, each with its members. Of two looks with the same members, the simpler is kept."""
    distinct: dict[tuple[bytes, bool], tuple[Look, Mask]] = {}

    def add(look: Look) -> Mask | None:
        mask = members(look, chunks, labels)
        key = np.packbits(mask).tobytes(), look.is_labelled
        if key in distinct or not mask.any():
            return None
        distinct[key] = look, mask
        return mask

    for notation, doubtful, view in product(chunks.notations, (False, True), VIEWS):
        base = Look(notation, view, with_doubtful=doubtful)
        if (mask := add(base)) is not None:
            for look in (base._replace(is_labelled=True), *_narrower(base, chunks.table.take(mask))):
                add(look)
    return list(distinct.values())
