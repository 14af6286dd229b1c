"""Defines a mapping, which says how a document lays out its records, and prints, saves and loads it.

A mapping is a list of links, one for each attribute. A link gives the attribute a look (a filter on style, see
looks.py) and a relation to an earlier attribute (see relations.py). For example: "time.hour starts a record;
time.minute is just right of time.hour; stop.name (bold) is the first in the line of time.hour".
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.layout.lines import VIEWS
from fastwrap.layout.looks import BESIDE, CELLS, Look
from fastwrap.layout.relations import RELATIONS
from fastwrap.model.description import Attribute, Entity, Model

FORMAT_VERSION = 1
OF_COVERAGE = 0.6  # the weight of coverage in a score; consistency has the rest

Chain = tuple[Entity, ...]  # an entity with no children, and then its owners, such as (time, stop)


# The views of attributes that were found by their labels, each with its description.
_LABELLED_VIEWS = {CELLS: "is a column of a table with its labels", BESIDE: "stands beside its label"}


class Link(NamedTuple):
    """Says that an attribute has this look, and stands in this relation to an earlier attribute of the mapping."""

    attribute: str  # such as "stop.name"
    look: Look
    relation: str | None = None  # a key of RELATIONS; None in the first link, which starts a record
    to: int = 0  # the index of the earlier attribute's link


class Mapping(NamedTuple):
    links: tuple[Link, ...]
    records: int = 0  # how many it finds
    coverage: float = 0.0  # how much of the text that looks like values the records use
    consistency: float = 0.0  # how regularly the records are laid out

    @property
    def score(self) -> float:
        """Return a weighted geometric mean, so that neither coverage nor consistency makes up for the other."""
        score: float = self.coverage**OF_COVERAGE * self.consistency ** (1 - OF_COVERAGE)
        return score

    @property
    def is_by_labels(self) -> bool:
        return self.links[0].look.view in _LABELLED_VIEWS

    def sentences(self) -> Iterator[str]:
        yield (
            f"score {self.score:.2f}: {self.records:,} records, "
            f"coverage {self.coverage:.2f}, consistency {self.consistency:.2f}"
        )
        for attribute, look, relation, to in self.links:
            place = f" is {RELATIONS[relation].phrase} {self.links[to].attribute}" if relation else " starts a record"
            yield f"  {attribute} {_LABELLED_VIEWS.get(look.view) or f'({look}){place}'}"

    def __str__(self) -> str:
        return "\n".join(self.sentences())


def full_name(attribute: Attribute) -> str:
    return f"{attribute.owner}.{attribute.name}"


def chains_of(entities: Sequence[Entity]) -> list[Chain]:
    """Return a chain for each childless entity among these entities and their descendants."""
    chains: list[Chain] = []
    for entity in entities:
        for below in chains_of(entity.children) or [()]:
            chains.append((*below, entity))
    return chains


def as_json(mappings: Sequence[Mapping]) -> str:
    def serialised(link: Link) -> dict[str, Any]:
        look = {key: value for key, value in link.look._asdict().items() if value != Look._field_defaults[key]}
        return link._asdict() | {"look": look}

    stored = [{"score": round(mapping.score, 3), "links": [*map(serialised, mapping.links)]} for mapping in mappings]
    return json.dumps({"format": FORMAT_VERSION, "mappings": stored}, indent=2) + "\n"


def _checked(links: tuple[Link, ...], score: float, model: Model) -> Mapping:
    """Return the mapping of links from a file. Raises FastwrapError for another model's, ValueError for a bad link."""
    for chain in chains_of(model.roots):
        names = {full_name(attribute) for entity in chain for attribute in entity.attributes}
        if all(link.attribute in names for link in links) and links[0].attribute in map(full_name, chain[0].attributes):
            break
    else:
        raise FastwrapError(f"it is for another model, which has {', '.join(link.attribute for link in links)}")
    for index, (_, look, relation, to) in enumerate(links):
        if look.view in _LABELLED_VIEWS:
            continue
        is_linked = not index or (relation in RELATIONS and type(to) is int and 0 <= to < index)
        has_numeric_filters = all(isinstance(value, int | float | None) for value in look[2:])  # from `size` on
        if not is_linked or look.view not in VIEWS or not has_numeric_filters:
            raise ValueError
    return Mapping(links, coverage=score, consistency=score)


def from_json(text: str, model: Model) -> list[Mapping]:
    try:
        stored = json.loads(text)
        if stored["format"] > FORMAT_VERSION:
            raise FastwrapError(f"it has format {stored['format']}, which needs a later fastwrap")
        mappings = []
        for saved in stored["mappings"]:
            links = tuple(Link(**link | {"look": Look(**link["look"])}) for link in saved["links"])
            mappings.append(_checked(links, abs(float(saved["score"])), model))
        return mappings
    except (ValueError, LookupError, TypeError, RecursionError):
        raise FastwrapError("this is not a mapping as --save-mapping writes it") from None
