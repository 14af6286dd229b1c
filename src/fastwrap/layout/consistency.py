"""How well one link of a mapping fits: whether its chunks are aligned, close, level and varied."""

import numpy as np
from numpy.typing import NDArray

from fastwrap._pdf import count_company
from fastwrap.layout.measures import Indices, Lengths, Table, are_among, median
from fastwrap.layout.readings import Reading
from fastwrap.layout.relations import NOBODY, RELATIONS

ALIGNED = 0.35  # em

_FARTHEST_ACROSS = 3.0
_AGAINST_MODEL_ORDER = 0.985
_CLOSEST_SECTION = RELATIONS["heading"].closeness


def company_of(edges: list[Lengths], em: float) -> NDArray[np.int64]:
    """For each chunk, the most chunks that share one of its edges, itself included."""
    company = np.zeros(len(edges[0]), np.int64)
    for edge in edges:
        count_company(edge, edge.argsort(), ALIGNED * em, company)
    return company


def _alignment(reading: Reading, at: int, kind: str) -> float:
    """The share of the records whose chunk stands in line with the attribute's others, or at the usual distance."""
    is_found = reading.chunks[at] != NOBODY
    used, inverse = np.unique(reading.chunks[at][is_found], return_inverse=True)
    rows = reading.slots[at].table.take(used)
    if len(used) == 1:
        return float(kind != "column")
    low, high = (rows["top"], rows["bottom"]) if kind == "column" else (rows["left"], rows["right"])
    company = company_of([low, (low + high) / 2, high], median(rows["size"]))
    is_many = company >= (2 if kind == "column" else max(2, 0.2 * company.max()))
    aligned = float(np.maximum(is_many, 0.5 * (company > 1))[inverse].mean())
    gaps = reading.gaps[at][is_found]
    return (
        max(aligned, float(company_of([gaps], 1).max() / len(gaps)))
        if kind == "adjacent" or not reading.is_shared(at)
        else aligned
    )


def variety_of(rows: Table) -> float:
    """A label, a unit or a lone title says the same for every record. This counts the values by their entropy."""
    shares = np.unique(rows["identity"], return_counts=True)[1] / len(rows)
    return float(1 - 0.9 * np.exp((shares * np.log(shares)).sum()) ** 1.2)


def _spans_rows(reading: Reading, at: int) -> float:
    """The share of the records whose stack of lines is really the heads of several rows."""
    own, seekers = (
        reading.chunks[at],
        reading.slots[reading.links[at].to].table.take(reading.chunks[reading.links[at].to]),
    )
    rows, middle = reading.slots[at].table.take(own), (seekers["top"] + seekers["bottom"]) / 2
    low, high = np.full(len(reading.slots[at].table), np.inf), np.full(len(reading.slots[at].table), -np.inf)
    np.minimum.at(low, own[own != NOBODY], middle[own != NOBODY])
    np.maximum.at(high, own[own != NOBODY], middle[own != NOBODY])
    return float(((rows["tail_y"] != rows["head_y"]) & (high[own] - low[own] > rows["size"] / 2)).mean())


def _levelness(partners: Indices, rows: Table, seekers: Table) -> float:
    """Two tables side by side have some lines level by chance. But a head may be off by the same amount throughout, and
    its row may go on in the next line."""
    reach, y = 0.3 * rows["size"], (seekers["head_y"] + seekers["tail_y"]) / 2
    is_level = (rows["head_y"] - reach < seekers["tail_y"]) & (seekers["head_y"] < rows["tail_y"] + reach)
    _, first, inverse = np.unique(partners * 100_000 + np.round(y) % 100_000, True, True)
    company = company_of([(rows["head_y"] - y)[first]], 0.15 * median(rows["size"]))[inverse]
    goes_on = are_among(partners, partners[is_level]) & (y > rows["bottom"])
    return float(np.maximum(is_level, 0.9 * ((company > 3) | goes_on)).mean())


def _nearness(partners: Indices, rows: Table, seekers: Table) -> float:
    """The share of the records whose partner is, across the page, near at least one of the chunks that it serves."""
    apart = np.maximum(rows["left"] - seekers["right"], seekers["left"] - rows["right"]) / rows["size"]
    return float(are_among(partners, partners[apart < _FARTHEST_ACROSS]).mean())


def _stands_out(headings: Table, seekers: Table, colours: NDArray[np.int64]) -> bool:
    is_larger = median(headings["size"]) > 1.05 * median(seekers["size"])
    is_shaded = not are_among(headings["background"], seekers["background"]).any()
    is_coloured = (
        median(headings["size"]) >= median(seekers["size"]) and not are_among(headings["colour"], colours).all()
    )
    return bool(is_larger or is_shaded or is_coloured or headings["is_bold"].mean() > seekers["is_bold"].mean() + 0.5)


def link_quality(reading: Reading, at: int, names: list[str]) -> float:
    link, slot, rows = reading.links[at], reading.slots[at], reading.rows(at)
    if not len(rows):
        return 0.0
    relation, is_found = RELATIONS[str(link.relation)], reading.chunks[at] != NOBODY
    seekers = reading.slots[link.to].table.take(reading.chunks[link.to][is_found])
    kind = "row" if relation.kind == "column" and not reading.is_shared(at) else relation.kind  # aligned by their sides
    floor = 0.1 if kind == "column" else 0.3  # heads that are not side by side are no table's
    quality = relation.closeness * (floor + (1 - floor) * _alignment(reading, at, kind))
    if relation.kind == "row":
        quality *= _levelness(reading.chunks[at][is_found], rows, seekers) ** 4
    if relation.kind == "adjacent":
        gap = float(np.clip(median(reading.gaps[at][is_found]), 0, 2))
        quality *= (1 - 0.05 * gap) * (1 - 0.05 * float((rows["block"] != seekers["block"]).mean()))
    if link.relation in ("lineAbove", "lineBelow"):
        quality *= _nearness(reading.chunks[at][is_found], rows, seekers)
    if relation.kind == "section" and not _stands_out(
        rows, seekers, np.concatenate([reading.rows(each)["colour"] for each in range(at)])
    ):
        quality *= 0.2
    if relation.kind == "row" and link.look.view == "stacks":
        quality *= 1 - _spans_rows(reading, at)
    if not reading.is_shared(at):
        is_in_order = relation.comes_first == (
            names.index(link.attribute) < names.index(reading.links[link.to].attribute)
        )
        return quality * (1 if is_in_order else _AGAINST_MODEL_ORDER)
    variety = variety_of(rows)
    if slot.attribute.is_required:
        return quality * variety
    # An owner that may be absent is most likely a heading, and is no owner if each record has one to itself.
    if relation.kind == "section":
        return quality / _CLOSEST_SECTION * (0.6 + 0.4 * variety)
    return quality * variety * (1 - len(np.unique(reading.chunks[at][is_found])) / len(rows))


def are_swapped(reading: Reading, first: int, second: int, names: list[str]) -> bool:
    """Two attributes that are described alike can be told apart only by their order in the model."""
    first, second = sorted((first, second), key=lambda at: names.index(reading.links[at].attribute))
    if reading.slots[first].attribute._replace(name="") != reading.slots[second].attribute._replace(name=""):
        return False
    one, other = reading.rows(first), reading.rows(second)
    is_level = (one["top"] < other["bottom"] - other["size"] / 2) & (other["top"] < one["bottom"] - one["size"] / 2)
    return bool(np.where(is_level, one["left"] > other["left"], one["top"] > other["top"]).mean() > 0.5)


def is_off_by_one(reading: Reading, at: int, alike: dict[int, Table]) -> bool:
    """In a list, the end of each record is next to the start of the following one. A mapping that pairs those leaves
    one of each over: a lower part just before its first record, and an upper part just after its last."""
    pair = sorted((at, reading.links[at].to), key=lambda each: float(reading.rows(each)["top"].mean()))
    upper, lower = (reading.rows(each)["top"] for each in pair)
    if len(upper) < 2 or median(lower - upper) < 0.5 * median(reading.rows(at)["size"]):
        return False
    pitch = 1.2 * float(median(np.diff(np.sort(upper))))
    before, after = upper.min() - alike[pair[1]]["top"], alike[pair[0]]["top"] - lower.max()
    return bool(((before > 0) & (before < pitch)).any() and ((after > 0) & (after < pitch)).any())
