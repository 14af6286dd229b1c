"""Rates one link of a mapping by whether the chunks that it finds are aligned, close, level and varied.

A link places an attribute by another, as in "the stop is first in the line of the time". The times' chunks (bits of
text) are then the seekers, and the stops' chunks are their partners. A link is shared if it leads to an owner, which
serves many records. A reading holds each link's chunks (see readings.py), and `index` is a link's place in it.
"""

import numpy as np
from numpy.typing import NDArray

from fastwrap._pdf import count_company
from fastwrap.layout.measures import Indices, Lengths, Table, are_among, median
from fastwrap.layout.readings import Reading
from fastwrap.layout.relations import NOBODY, RELATIONS

# Alignment. An em is the font size.
ALIGNED = 0.35  # em between two edges that are in line
_OF_THE_LARGEST_GROUP = 0.2  # the share of the largest aligned group that another group needs to count fully
_SMALL_GROUP = 0.5  # what a smaller group counts
_UNALIGNED = 0.3  # the factor if no chunks are aligned
_UNALIGNED_HEADS = 0.1  # lower, since heads that are not side by side are no table's

# Links along a row.
_LEVEL = 0.3  # em between the middles of two chunks in one line
_SAME_OFFSET = 0.15  # scales ALIGNED down for comparing how far heads are off their rows
_MOST_BY_CHANCE = 3  # rows whose heads are off by the same amount
_NEARLY_LEVEL = 0.9  # what a record counts whose head is off like the others, or in the line above
_LEVELNESS_EXPONENT = 4  # high, since two tables side by side have some lines level by chance
_KEY_BASE = 100_000  # packs a partner and a height into one number

# Links between neighbours.
_PER_EM_OF_GAP, _WIDEST_GAP = 0.05, 2  # the cost of distance, and the em from which it stops growing
_IN_ANOTHER_BLOCK = 0.05  # the cost of being in another HTML element
_FARTHEST_ACROSS = 3.0  # em sideways to a partner in the line above or below

# Headings.
_LARGER = 1.05  # times the records' font size
_BOLDER = 0.5  # by which the share of bold headings must exceed the share of bold records
_PLAIN_HEADING = 0.2  # the factor for headings that do not stand out
_HEADING_FLOOR, _HEADING_VARIETY = 0.6, 0.4  # variety matters less, since one heading may serve all records
_CLOSEST_SECTION = RELATIONS["heading"].closeness

_SAMENESS_PENALTY, _SAMENESS_EXPONENT = 0.9, 1.2  # the cost of having one value only, and how fast it falls with more
_AGAINST_MODEL_ORDER = 0.985  # breaks ties in favour of the order in which the model lists the attributes
_PITCH_TOLERANCE = 1.2  # times the usual distance between records


def company_of(edges: list[Lengths], em: float) -> NDArray[np.int64]:
    """Return for each chunk the most chunks that share one of its edges, itself included."""
    company = np.zeros(len(edges[0]), np.int64)
    for edge in edges:
        count_company(edge, edge.argsort(), ALIGNED * em, company)
    return company


def _alignment(reading: Reading, index: int, kind: str) -> float:
    """Return the share of the records whose chunk is in line with the attribute's others, or at the usual distance."""
    is_found = reading.chunks[index] != NOBODY
    used, inverse = np.unique(reading.chunks[index][is_found], return_inverse=True)
    rows = reading.slots[index].table.take(used)
    if len(used) == 1:
        return float(kind != "column")
    low, high = (rows["top"], rows["bottom"]) if kind == "column" else (rows["left"], rows["right"])
    company = company_of([low, (low + high) / 2, high], median(rows["size"]))
    is_many = company >= (2 if kind == "column" else max(2, _OF_THE_LARGEST_GROUP * company.max()))
    aligned = float(np.maximum(is_many, _SMALL_GROUP * (company > 1))[inverse].mean())
    if kind != "adjacent" and reading.is_shared(index):
        return aligned
    gaps = reading.gaps[index][is_found]
    return max(aligned, float(company_of([gaps], 1).max() / len(gaps)))


def variety_of(rows: Table) -> float:
    """Return how varied the chunks' texts are, from 0.1 to 1. A label or a unit is the same in every record."""
    shares = np.unique(rows["identity"], return_counts=True)[1] / len(rows)
    sameness = np.exp((shares * np.log(shares)).sum())  # from the entropy: 1/n for n equally common texts
    return float(1 - _SAMENESS_PENALTY * sameness**_SAMENESS_EXPONENT)


def _spans_rows(reading: Reading, index: int) -> float:
    """Return the share of the records whose partner, a stack of lines, is really the heads of several rows."""
    partners, table = reading.chunks[index], reading.slots[index].table
    source = reading.links[index].to
    seekers = reading.slots[source].table.take(reading.chunks[source])
    middle = (seekers["top"] + seekers["bottom"]) / 2
    is_found = partners != NOBODY
    low, high = np.full(len(table), np.inf), np.full(len(table), -np.inf)
    np.minimum.at(low, partners[is_found], middle[is_found])
    np.maximum.at(high, partners[is_found], middle[is_found])
    rows = table.take(partners)
    has_several_lines = rows["tail_y"] != rows["head_y"]
    return float((has_several_lines & (high[partners] - low[partners] > rows["size"] / 2)).mean())


def _levelness(partners: Indices, rows: Table, seekers: Table) -> float:
    """Return the share of the records that are level with their partner, the head of their row.

    It counts nearly as much if many heads are off by the same amount, or if the row goes on in the next line.
    """
    reach, y = _LEVEL * rows["size"], (seekers["head_y"] + seekers["tail_y"]) / 2
    is_level = (rows["head_y"] - reach < seekers["tail_y"]) & (seekers["head_y"] < rows["tail_y"] + reach)
    _, first, inverse = np.unique(
        partners * _KEY_BASE + np.round(y) % _KEY_BASE, return_index=True, return_inverse=True
    )
    company = company_of([(rows["head_y"] - y)[first]], _SAME_OFFSET * median(rows["size"]))[inverse]
    goes_on = are_among(partners, partners[is_level]) & (y > rows["bottom"])
    return float(np.maximum(is_level, _NEARLY_LEVEL * ((company > _MOST_BY_CHANCE) | goes_on)).mean())


def _nearness(partners: Indices, rows: Table, seekers: Table) -> float:
    """Return the share of the records whose partner is, across the page, near at least one of its seekers."""
    apart = np.maximum(rows["left"] - seekers["right"], seekers["left"] - rows["right"]) / rows["size"]
    return float(are_among(partners, partners[apart < _FARTHEST_ACROSS]).mean())


def _stands_out(headings: Table, seekers: Table, colours: NDArray[np.int64]) -> bool:
    """Return whether the headings differ from their records in size, background, colour or weight."""
    is_larger = median(headings["size"]) > _LARGER * median(seekers["size"])
    is_shaded = not are_among(headings["background"], seekers["background"]).any()
    is_coloured = (
        median(headings["size"]) >= median(seekers["size"]) and not are_among(headings["colour"], colours).all()
    )
    return bool(
        is_larger or is_shaded or is_coloured or headings["is_bold"].mean() > seekers["is_bold"].mean() + _BOLDER
    )


def _placement(reading: Reading, index: int, rows: Table) -> float:
    """Return how well the link's chunks, which are `rows`, stand for its relation, from 0 to 1."""
    link = reading.links[index]
    relation = RELATIONS[str(link.relation)]
    is_found = reading.chunks[index] != NOBODY
    partners = reading.chunks[index][is_found]
    seekers = reading.slots[link.to].table.take(reading.chunks[link.to][is_found])
    kind = relation.kind
    if kind == "column" and not reading.is_shared(index):
        kind = "row"  # the chunks are no heads, so they are aligned by their sides
    floor = _UNALIGNED_HEADS if kind == "column" else _UNALIGNED
    quality = relation.closeness * (floor + (1 - floor) * _alignment(reading, index, kind))
    if relation.kind == "row" and not relation.is_in_table:
        quality *= _levelness(partners, rows, seekers) ** _LEVELNESS_EXPONENT
        if link.look.view == "stacks":
            quality *= 1 - _spans_rows(reading, index)
    elif relation.kind == "adjacent":
        gap = float(np.clip(median(reading.gaps[index][is_found]), 0, _WIDEST_GAP))
        in_other_blocks = float((rows["block"] != seekers["block"]).mean())
        quality *= (1 - _PER_EM_OF_GAP * gap) * (1 - _IN_ANOTHER_BLOCK * in_other_blocks)
        if link.relation in ("lineAbove", "lineBelow"):
            quality *= _nearness(partners, rows, seekers)
    elif relation.kind == "section":
        colours = np.concatenate([reading.rows(earlier)["colour"] for earlier in range(index)])
        if not _stands_out(rows, seekers, colours):
            quality *= _PLAIN_HEADING
    return quality


def link_quality(reading: Reading, index: int, names: list[str]) -> float:
    """Return how well one link fits, from 0 to 1. `names` are the attributes in the model's order."""
    link, rows = reading.links[index], reading.rows(index)
    if not len(rows):
        return 0.0
    relation = RELATIONS[str(link.relation)]
    quality = _placement(reading, index, rows)
    if not reading.is_shared(index):
        is_listed_first = names.index(link.attribute) < names.index(reading.links[link.to].attribute)
        return quality * (1 if relation.comes_first == is_listed_first else _AGAINST_MODEL_ORDER)
    variety = variety_of(rows)
    if reading.slots[index].attribute.is_required:
        return quality * variety
    # An owner that may be absent is most likely a heading, and is no owner if each record has one to itself.
    if relation.kind == "section":
        return quality / _CLOSEST_SECTION * (_HEADING_FLOOR + _HEADING_VARIETY * variety)
    owners = np.unique(reading.chunks[index][reading.chunks[index] != NOBODY])
    return quality * variety * (1 - len(owners) / len(rows))


def are_swapped(reading: Reading, first: int, second: int, names: list[str]) -> bool:
    """Return whether two attributes that the model describes alike mostly stand against the model's order."""
    first, second = sorted((first, second), key=lambda index: names.index(reading.links[index].attribute))
    if reading.slots[first].attribute._replace(name="") != reading.slots[second].attribute._replace(name=""):
        return False
    one, other = reading.rows(first), reading.rows(second)
    is_level = (one["top"] < other["bottom"] - other["size"] / 2) & (other["top"] < one["bottom"] - one["size"] / 2)
    return bool(np.where(is_level, one["left"] > other["left"], one["top"] > other["top"]).mean() > 0.5)


def is_off_by_one(reading: Reading, index: int, alike: dict[int, Table]) -> bool:
    """Return whether the link seems to pair the end of each record in a list with the start of the next.

    That leaves two chunks over: a lower part just before the first record, and an upper part just after the last.
    `alike` has, for each link, all the chunks that are set like that link's.
    """
    pair = sorted((index, reading.links[index].to), key=lambda link: float(reading.rows(link)["top"].mean()))
    upper, lower = (reading.rows(link)["top"] for link in pair)
    if len(upper) < 2 or median(lower - upper) < 0.5 * median(reading.rows(index)["size"]):
        return False
    pitch = _PITCH_TOLERANCE * float(median(np.diff(np.sort(upper))))
    before, after = upper.min() - alike[pair[1]]["top"], alike[pair[0]]["top"] - lower.max()
    return bool(((before > 0) & (before < pitch)).any() and ((after > 0) & (after < pitch)).any())
