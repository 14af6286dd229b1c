"""Records that do not look like the others, or do not stand with them."""

from collections.abc import Sequence

import numpy as np

from fastwrap.layout.consistency import ALIGNED, company_of
from fastwrap.layout.looks import same_size
from fastwrap.layout.measures import Indices, Lengths, Mask, Table, are_among, median

_USUAL_SHARE = 0.15  # of the records, from which one other style is no oddity
_RESPECTS = ("size", "is_bold", "is_italic", "colour")  # backgrounds change freely, to stripe a table


def _differences(rows: Table) -> Mask:
    """For each respect and chunk, whether its style differs from the commonest."""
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
    """Where most chunks are aligned, those that are aligned with at most one other."""
    left, right = rows["left"], rows["right"]
    company = company_of([left, (left + right) / 2, right, rows["bottom"]], median(rows["size"]))
    alone: Mask = (company <= 2) & (median(company) >= 5)
    return alone


def is_lone_head(heads: Indices, table: Table) -> Mask:
    """Where most columns' heads are side by side, one that is not is a title or a note that happens to be above."""
    used, inverse = np.unique(heads, return_inverse=True)
    rows = table.take(used)
    top, bottom = rows["top"], rows["bottom"]
    is_lone: Mask = (company_of([top, (top + bottom) / 2, bottom], 2 * median(rows["size"])) < 2)[inverse]
    return is_lone if is_lone.mean() < 0.5 else np.zeros_like(is_lone)


def _is_among(rows: Table, usual: Table) -> Mask:
    """Whether each chunk lies between the usual ones, or in a line with them."""
    tops = np.sort(usual["top"])
    among: Mask = (rows["left"] > usual["left"].min() - rows["size"]) & (rows["left"] < usual["right"].max())
    among &= (rows["top"] > tops[0] - 2 * rows["size"]) & (rows["top"] < tops[-1] + 2 * rows["size"])
    among &= are_among(rows["page"], usual["page"])
    return among | _shares_edge(rows, usual, "bottom", "bottom", 1)


def _shares_edge(rows: Table, usual: Table, low: str, high: str, least: int) -> Mask:
    edges, own, reach = np.sort(usual[low] + usual[high]) / 2, (rows[low] + rows[high]) / 2, ALIGNED * rows["size"]
    shares: Mask = np.searchsorted(edges, own + reach) - np.searchsorted(edges, own - reach) >= min(least, len(usual))
    return shares


def is_aligned(rows: Table, usual: Table, least: int = 3) -> Mask:
    sides = (("left", "left"), ("right", "right"), ("left", "right"))
    aligned: Mask = np.any([_shares_edge(rows, usual, *side, least) for side in sides], 0)
    return aligned


def conformity(texts: Sequence[Table], *, are_owners: bool) -> Lengths:
    """For each record, from 0 to 1, given the chunks of its text attributes.

    One respect may differ, as in Burget's wildcard. A record that differs in more must stand among the usual ones.
    """
    differences = np.concatenate([_differences(rows) for rows in texts])
    respects, shares = differences.sum(0), differences.mean(1, keepdims=True)
    is_common = (shares >= _USUAL_SHARE) & (shares * len(respects) > 2)
    is_usual = (respects == 0) | ((respects == 1) & (differences & is_common).any(0))
    is_usual &= are_owners or ~_is_alone(texts[0])
    if is_usual.all() or not is_usual.any():
        return np.ones(len(respects))
    usual = texts[0].take(is_usual)
    among, aligned = _is_among(texts[0], usual), is_aligned(texts[0], usual)
    is_kept = np.where((respects < 2) | are_owners, among | aligned, among & aligned)
    return np.where(is_usual, 1, is_kept * (0.9**respects if are_owners else 0.5))
