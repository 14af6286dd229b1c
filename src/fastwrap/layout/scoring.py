"""How well a mapping reads a document: how much it covers, and how consistent its records are."""

from itertools import combinations
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastwrap.layout.looks import Mask, same_size
from fastwrap.layout.mappings import Mapping
from fastwrap.layout.readings import Reader, Reading, overlapping
from fastwrap.layout.relations import NOBODY, RELATIONS, Indices, Lengths, Table
from fastwrap.model.axioms import holds

_USUAL_SHARE = 0.15  # of an attribute's chunks, from which a style is no oddity
_WORTH_BY_ODDITIES = np.array([1.0, 0.5, 0.0])
_LEAST_PURITY = 0.3
_ALIGNED, _FARTHEST_ACROSS = 0.35, 3.0  # em
_AGAINST_MODEL_ORDER, _UNLABELLED = 0.985, 0.9


def _shares(values: NDArray[Any]) -> Lengths:
    """For each value, how often it occurs relative to the commonest."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    shares: Lengths = (counts[inverse] - 2 * (counts.max() > 4)) / counts.max()  # two alike may be chance
    return shares


def _oddities(rows: Table) -> NDArray[np.int64]:
    """In how many respects each chunk's style is rare. Backgrounds change freely, to stripe a table."""
    is_odd = [_shares(rows[name]) < _USUAL_SHARE for name in ("is_bold", "is_italic")]
    is_odd.append(_shares(rows["colour"]) < 2 * _USUAL_SHARE)
    is_odd.append(~same_size(rows["size"], float(np.median(rows["size"]))) & (_shares(rows["size"]) < _USUAL_SHARE))
    oddities: NDArray[np.int64] = np.sum(is_odd, 0)
    return oddities


def _company(edges: list[Lengths], em: float) -> NDArray[np.int64]:
    """For each chunk, the most chunks that share one of its edges, itself included."""
    counts = []
    for edge in edges:
        ordered = np.sort(edge)
        counts.append(np.searchsorted(ordered, edge + _ALIGNED * em) - np.searchsorted(ordered, edge - _ALIGNED * em))
    company: NDArray[np.int64] = np.max(counts, 0)
    return company


def _is_alone(rows: Table) -> Mask:
    """Where most chunks are aligned, those that are aligned with at most one other."""
    left, right = rows["left"], rows["right"]
    company = _company([left, (left + right) / 2, right, rows["bottom"]], float(np.median(rows["size"])))
    alone: Mask = (company <= 2) & (np.median(company) >= 5)
    return alone


def _is_in_line(rows: Table, is_usual: Mask) -> Mask:
    """Whether each chunk shares an edge or its middle with a usual one, or lies within their common extent."""
    usual, reach = rows[is_usual], _ALIGNED * rows["size"]
    if not len(usual):
        return np.ones(len(rows), bool)
    in_line: Mask = (
        (rows["left"] >= usual["left"].min()) & (rows["top"] > usual["top"].min()) & (rows["top"] < usual["top"].max())
    )
    for low, high in (("left", "left"), ("right", "right"), ("left", "right"), ("bottom", "bottom")):
        edges, own = np.sort(usual[low] + usual[high]) / 2, (rows[low] + rows[high]) / 2
        in_line |= np.searchsorted(edges, own + reach) - np.searchsorted(edges, own - reach) > min(
            len(usual) // 4, 2
        ) * (low != "bottom")
    return in_line


def _alignment(reading: Reading, at: int, kind: str) -> float:
    """The share of the records whose chunk stands in line with the attribute's others, or at the usual distance."""
    is_found = reading.chunks[at] != NOBODY
    used, inverse = np.unique(reading.chunks[at][is_found], return_inverse=True)
    rows = reading.slots[at].table[used]
    if len(used) == 1:
        return float(kind != "column")
    low, high = (rows["top"], rows["bottom"]) if kind == "column" else (rows["left"], rows["right"])
    company = _company([low, (low + high) / 2, high], float(np.median(rows["size"])))
    aligned = float((company >= max(2, (0 if kind == "column" else 0.2) * company.max()))[inverse].mean())
    gaps = reading.gaps[at][is_found]
    return max(aligned, float(_company([gaps], 1).max() / len(gaps))) if kind == "adjacent" else aligned


def _variety(rows: Table) -> float:
    """A label, a unit or a lone title says the same for every record. This counts the values by their entropy."""
    shares = np.unique(rows["identity"], return_counts=True)[1] / len(rows)
    return float(1 - 0.9 * np.exp((shares * np.log(shares)).sum()) ** 0.9)


def _spans_rows(reading: Reading, at: int) -> float:
    """The share of the records whose stack of lines is really the heads of several rows."""
    own, seekers = reading.chunks[at], reading.slots[reading.links[at].to].table[reading.chunks[reading.links[at].to]]
    rows, middle = reading.slots[at].table[own], (seekers["top"] + seekers["bottom"]) / 2
    low, high = np.full(len(reading.slots[at].table), np.inf), np.full(len(reading.slots[at].table), -np.inf)
    np.minimum.at(low, own[own != NOBODY], middle[own != NOBODY])
    np.maximum.at(high, own[own != NOBODY], middle[own != NOBODY])
    return float(((rows["tail_y"] != rows["head_y"]) & (high[own] - low[own] > rows["size"] / 2)).mean())


def _levelness(rows: Table, seekers: Table) -> float:
    """Two tables side by side have some lines level by chance. A head may also be off by the same amount throughout."""
    offset = np.min(
        [np.abs(rows[own] - seekers[other]) for own in ("head_y", "tail_y") for other in ("head_y", "tail_y")], 0
    )
    is_level = (offset < 0.2 * rows["size"]) | (
        (rows["head_y"] < seekers["head_y"]) & (seekers["head_y"] < rows["tail_y"])
    )
    is_usual = _company([rows["head_y"] - seekers["head_y"]], 0.3 * float(np.median(rows["size"]))) > 0.3 * len(rows)
    return float(np.maximum(is_level, 0.9 * is_usual).mean())


def _nearness(partners: Indices, rows: Table, seekers: Table) -> float:
    """The share of the records whose partner is, across the page, near at least one of the chunks that it serves."""
    apart = np.maximum(rows["left"] - seekers["right"], seekers["left"] - rows["right"]) / rows["size"]
    return float(np.isin(partners, partners[apart < _FARTHEST_ACROSS]).mean())


def _stands_out(headings: Table, seekers: Table, colours: NDArray[np.int64]) -> bool:
    is_larger = np.median(headings["size"]) > 1.05 * np.median(seekers["size"])
    is_shaded = not np.isin(headings["background"], seekers["background"]).any()
    is_coloured = (
        np.median(headings["size"]) >= np.median(seekers["size"]) and not np.isin(headings["colour"], colours).all()
    )
    return bool(is_larger or is_shaded or is_coloured or headings["is_bold"].mean() > seekers["is_bold"].mean() + 0.5)


def link_quality(reading: Reading, at: int, names: list[str]) -> float:
    link, slot, rows = reading.links[at], reading.slots[at], reading.rows(at)
    if not len(rows):
        return 0.0
    relation, is_found = RELATIONS[str(link.relation)], reading.chunks[at] != NOBODY
    seekers = reading.slots[link.to].table[reading.chunks[link.to][is_found]]
    floor = 0.1 if relation.kind == "column" else 0.3  # heads that are not side by side are no table's
    quality = relation.closeness * (floor + (1 - floor) * _alignment(reading, at, relation.kind))
    if relation.kind == "row":
        quality *= _levelness(rows, seekers) ** 2
    if relation.kind == "adjacent":
        gap = float(np.clip(np.median(reading.gaps[at][is_found]), 0, 2))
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
    variety = _variety(rows)
    return quality * (variety if slot.attribute.is_required else 0.6 + 0.4 * variety)


class Scorer:
    def __init__(self, reader: Reader):
        self._reader, self.names = reader, list(reader.slots)
        self._labelled = {name for name, slot in reader.slots.items() if len(reader.contents.labels(slot.attribute))}
        # How many values of each attribute the document seems to hold, in the view and notation that has the most.
        self._supply = {
            name: max(
                (
                    float(
                        slot.table["purity"][
                            (slot.table["notation"] == n) & (slot.table["views"] >> view & 1 == 1)
                        ].sum()
                    )
                    for n in np.unique(slot.table["notation"])
                    for view in (0, 1)
                ),
                default=0.0,
            )
            for name, slot in reader.slots.items()
        }

    def _core(self, reading: Reading) -> list[int]:
        """The links without which there is no record."""
        return [at for at, slot in enumerate(reading.slots) if not at or slot.attribute.is_required]

    def _by_axioms(self, reading: Reading) -> Lengths:
        factors = np.ones(len(reading))
        for level, entity in enumerate(self._reader.chain):
            own = [
                (slot.attribute, reading.chunks[at].tolist())
                for at, slot in enumerate(reading.slots)
                if slot.level == level
            ]
            if not entity.axioms or any(
                a.is_required and a not in (each for each, _ in own) for a in entity.attributes
            ):
                continue
            for record in range(len(reading)):
                values = {
                    a.name: [self._reader.contents.chunks(a).each[at[record]]] for a, at in own if at[record] != NOBODY
                }
                for rule, probability in entity.axioms:
                    if (outcome := holds(rule, values)) is not None:
                        factors[record] *= (probability if outcome else 1 - probability) / max(
                            probability, 1 - probability
                        )
        return factors

    def worth(self, reading: Reading) -> Lengths:
        """Of each record, from 0 to 1: less if its chunks are only parts of their lines, or have rare styles."""
        worth, oddities, core = np.ones(len(reading)), np.zeros(len(reading), int), self._core(reading)
        for at in core:
            rows = reading.rows(at)
            is_text = rows["letters"] > 0
            odd = _oddities(rows) * is_text
            is_usual = (odd == 0) & (~_is_alone(rows) if is_text.all() and not reading.slots[at].level else True)
            if not is_usual.all():
                worth *= is_usual | _is_in_line(rows, is_usual)
            if reading.slots[at].level:
                worth *= 0.9**odd * (0.5 + 0.5 * rows["purity"])
            else:
                worth *= np.where(rows["purity"] < _LEAST_PURITY, 0, rows["purity"])
                oddities += odd
        worth *= _WORTH_BY_ODDITIES[np.minimum(oddities, 2)]
        worth *= self._by_axioms(reading)
        own = [at for at in core if not reading.slots[at].level and not reading.slots[at].attribute.inside]
        for first, second in combinations(own, 2):
            rival = overlapping(reading.rows(first), reading.rows(second))
            claims = np.flatnonzero((rival != NOBODY) & (worth > 0) & (worth[rival] > 0))
            for record, other in zip(claims.tolist(), rival[claims].tolist(), strict=True):
                if worth[record] and worth[other]:
                    worth[record if worth[record] <= worth[other] else other] = 0
        return worth

    def _look_alikes(self, reading: Reading, at: int) -> float:
        table, rows = reading.slots[at].table, reading.rows(at)
        alike: Mask = (table["views"] & np.bitwise_and.reduce(rows["views"]) > 0) & (
            table["notation"] == rows["notation"][0]
        )
        for name in ("size", "is_bold", "is_italic", "colour"):
            alike &= np.isin(table[name], rows[name])
        starts = np.unique(table["start"][alike], return_index=True)[1]
        return float(table["purity"][alike][starts].sum())

    def _fullness(self, reading: Reading) -> float:
        """Small preferences between mappings that find the same records."""
        factors = [
            _UNLABELLED for link in reading.links if link.attribute in self._labelled and not link.look.is_labelled
        ]
        for at in range(len(reading.links)):
            if len(rows := reading.rows(at)) and (letters := float(rows["letters"].mean())) > 2:
                factors.append(1 - 0.1 / np.sqrt(letters))
                factors += [0.85 + 0.15 * _variety(rows)] * (not reading.slots[at].level)
        return float(prod(factors)) ** (1 / len(reading.links))

    def judge(self, reading: Reading, supply: float | None = None) -> tuple[Mapping, Reading]:
        """The mapping with its scores, and the reading without its worthless records."""
        worth = self.worth(reading) if len(reading) else np.zeros(0)
        reading, total = reading.only(worth > 0), float(worth.sum())
        if not len(reading):
            return Mapping(reading.links), reading
        core = self._core(reading)
        own = [at for at in core if not reading.slots[at].level]
        everything = supply or min(self._supply[reading.links[at].attribute] for at in own)
        alike = min(everything, *(self._look_alikes(reading, at) for at in own))
        coverage = total / np.sqrt(max(everything, total) * max(alike, total))
        # The links inside an entity are averaged, so that a model with many attributes is not punished for them.
        qualities = {at: link_quality(reading, at, self.names) for at in core[1:]}
        consistency = prod(
            each ** (1 if reading.is_shared(at) else 1 / max(len(own) - 1, 1)) for at, each in qualities.items()
        )
        return Mapping(
            reading.links, len(reading), float(coverage), float(consistency * self._fullness(reading))
        ), reading
