"""Finds the records that are not set like the others, or do not stand with them, such as a note under a table.

The functions take tables of chunks: bits of text with their boxes and styles (see chunks.py). A respect is one part of
a style, such as the size or the colour. An em is the font size.
"""

from collections.abc import Sequence

import numpy as np

from fastwrap.layout.consistency import ALIGNED, company_of
from fastwrap.layout.looks import same_size
from fastwrap.layout.measures import Indices, Lengths, Mask, Table, are_among, median

_USUAL_SHARE = 0.15  # of the records, from which one other style is no oddity
_MOST_ODDITIES = 2  # records; a style that no more have is odd, whatever their share
_WELL_ALIGNED = 5  # the usual size of an aligned group from which a chunk outside any is suspect
_BEYOND_THE_ENDS = 2  # em above the first usual record and below the last that count as among them
_ODD_RECORD = 0.5  # the worth of a record that is odd, but stands with the others
_PER_ODD_RESPECT = 0.9  # an owner's factor for each respect instead
_RESPECTS = ("size", "is_bold", "is_italic", "colour")  # backgrounds change freely, to stripe a table


def _differences(rows: Table) -> Mask:
    """Return for each respect and chunk whether the chunk differs from the commonest style."""
    # Pack each style into one number: the size in half points, bold and italic, over 24 bits of colour.
    keys = rows["colour"] + (np.round(rows["size"] * 2).astype(int) * 4 + rows["is_bold"] * 2 + rows["is_italic"] << 24)
    _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
    usual = firsts[counts.argmax()]
    differs = [
        ~same_size(rows["size"], rows["size"][usual]),
        *(rows[name] != rows[name][usual] for name in _RESPECTS[1:]),
    ]
    differences: Mask = np.array(differs) & (rows["letters"] > 0)
    return differences


def _is_alone(rows: Table) -> Mask:
    """Return which chunks are aligned with at most one other, if most chunks are well aligned."""
    left, right = rows["left"], rows["right"]
    company = company_of([left, (left + right) / 2, right, rows["bottom"]], median(rows["size"]))
    alone: Mask = (company <= 2) & (median(company) >= _WELL_ALIGNED)
    return alone


def is_lone_head(heads: Indices, table: Table) -> Mask:
    """Return which column heads have no other head beside them, if most have.

    Such a head is a title or a note that happens to be above the record.
    """
    used, inverse = np.unique(heads, return_inverse=True)
    rows = table.take(used)
    top, bottom = rows["top"], rows["bottom"]
    is_lone: Mask = (company_of([top, (top + bottom) / 2, bottom], 2 * median(rows["size"])) < 2)[inverse]
    return is_lone if is_lone.mean() < 0.5 else np.zeros_like(is_lone)


def _is_among(rows: Table, usual: Table) -> Mask:
    """Return for each chunk whether it lies between the usual chunks, or in a line with them."""
    tops = np.sort(usual["top"])
    among: Mask = (rows["left"] > usual["left"].min() - rows["size"]) & (rows["left"] < usual["right"].max())
    among &= (rows["top"] > tops[0] - _BEYOND_THE_ENDS * rows["size"]) & (
        rows["top"] < tops[-1] + _BEYOND_THE_ENDS * rows["size"]
    )
    among &= are_among(rows["page"], usual["page"])
    return among | _shares_edge(rows, usual, "bottom", "bottom", 1)


def _shares_edge(rows: Table, usual: Table, low: str, high: str, least: int) -> Mask:
    """Return for each chunk whether at least `least` usual chunks (all, if there are fewer) share an edge with it.

    The edge is halfway between the columns `low` and `high`, so "left" and "right" give the centre.
    """
    edges = np.sort(usual[low] + usual[high]) / 2
    edge = (rows[low] + rows[high]) / 2
    reach = ALIGNED * rows["size"]
    shares: Mask = np.searchsorted(edges, edge + reach) - np.searchsorted(edges, edge - reach) >= min(least, len(usual))
    return shares


def is_aligned(rows: Table, usual: Table, least: int = 3) -> Mask:
    """Return for each chunk whether `least` usual chunks share its left edge, its right edge or its centre."""
    sides = (("left", "left"), ("right", "right"), ("left", "right"))
    aligned: Mask = np.any([_shares_edge(rows, usual, *side, least) for side in sides], 0)
    return aligned


def conformity(texts: Sequence[Table], *, are_owners: bool) -> Lengths:
    """Return a factor from 0 to 1 for each record, given a table of chunks for each of its text attributes.

    A record may differ from the commonest style in one respect, if enough others do. Any other record must stand with
    the usual ones, or it gets 0.
    """
    differences = np.concatenate([_differences(rows) for rows in texts])
    respects, shares = differences.sum(0), differences.mean(1, keepdims=True)
    is_common = (shares >= _USUAL_SHARE) & (shares * len(respects) > _MOST_ODDITIES)
    is_usual = (respects == 0) | ((respects == 1) & (differences & is_common).any(0))
    is_usual &= are_owners or ~_is_alone(texts[0])
    if is_usual.all() or not is_usual.any():
        return np.ones(len(respects))
    usual = texts[0].take(is_usual)
    among, aligned = _is_among(texts[0], usual), is_aligned(texts[0], usual)
    is_kept = np.where((respects < 2) | are_owners, among | aligned, among & aligned)
    return np.where(is_usual, 1, is_kept * (_PER_ODD_RESPECT**respects if are_owners else _ODD_RECORD))
