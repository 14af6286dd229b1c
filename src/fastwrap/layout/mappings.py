"""A mapping: how a document shows a chain of entities. It can be said in words, and saved."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.layout.lines import VIEWS
from fastwrap.layout.looks import BESIDE, CELLS, Look
from fastwrap.layout.relations import RELATIONS
from fastwrap.model.description import Attribute, Entity, Model

FORMAT_VERSION = 1
OF_COVERAGE = 0.6  # its weight in a score

Chain = tuple[Entity, ...]  # an entity that has no 1:N relationship, and then its owners


_OUTRIGHT = {CELLS: "is a column of a table with its labels", BESIDE: "stands beside its label"}


class Link(NamedTuple):
    """An attribute has this look, and stands in this relation to the one at the place `to` of the mapping."""

    attribute: str  # with its entity in front
    look: Look
    relation: str | None = None  # None for the first, from which a record is found
    to: int = 0


class Mapping(NamedTuple):
    links: tuple[Link, ...]
    records: int = 0
    coverage: float = 0.0
    consistency: float = 0.0

    @property
    def score(self) -> float:
        """A geometric mean, so that neither can make up for the lack of the other."""
        score: float = self.coverage**OF_COVERAGE * self.consistency ** (1 - OF_COVERAGE)
        return score

    @property
    def is_by_labels(self) -> bool:
        return self.links[0].look.view in _OUTRIGHT

    def sentences(self) -> Iterator[str]:
        yield (
            f"score {self.score:.2f}: {self.records:,} records, "
            f"coverage {self.coverage:.2f}, consistency {self.consistency:.2f}"
        )
        for attribute, look, relation, to in self.links:
            place = f" is {RELATIONS[relation].phrase} {self.links[to].attribute}" if relation else " starts a record"
            yield f"  {attribute} {_OUTRIGHT.get(look.view) or f'({look}){place}'}"

    def __str__(self) -> str:
        return "\n".join(self.sentences())


def full_name(attribute: Attribute) -> str:
    return f"{attribute.owner}.{attribute.name}"


def chains_of(entities: Sequence[Entity]) -> list[Chain]:
    return [(*chain, entity) for entity in entities for chain in chains_of(entity.children) or [()]]


def as_json(mappings: Sequence[Mapping]) -> str:
    def spelled(link: Link) -> dict[str, Any]:
        look = {key: value for key, value in link.look._asdict().items() if value != Look._field_defaults[key]}
        return link._asdict() | {"look": look}

    return (
        json.dumps(
            {
                "format": FORMAT_VERSION,
                "mappings": [
                    {"score": round(mapping.score, 3), "links": [*map(spelled, mapping.links)]} for mapping in mappings
                ],
            },
            indent=2,
        )
        + "\n"
    )


def _checked(links: tuple[Link, ...], score: float, model: Model) -> Mapping:
    for chain in chains_of(model.roots):
        names = {full_name(attribute) for entity in chain for attribute in entity.attributes}
        if all(link.attribute in names for link in links) and links[0].attribute in map(full_name, chain[0].attributes):
            break
    else:
        raise FastwrapError(f"it is for another model, which has {', '.join(link.attribute for link in links)}")
    for index, (_, look, relation, to) in enumerate(links):
        if look.view in _OUTRIGHT:
            continue
        is_linked = not index or (relation in RELATIONS and type(to) is int and 0 <= to < index)
        if (
            not is_linked
            or look.view not in VIEWS
            or not all(isinstance(each, int | float | None) for each in look[2:])
        ):
            raise ValueError
    return Mapping(links, coverage=score, consistency=score)


def from_json(text: str, model: Model) -> list[Mapping]:
    try:
        stored = json.loads(text)
        if stored["format"] > FORMAT_VERSION:
            raise FastwrapError(f"it has format {stored['format']}, which needs a later fastwrap")
        return [
            _checked(
                tuple(Link(**link | {"look": Look(**link["look"])}) for link in each["links"]),
                abs(float(each["score"])),
                model,
            )
            for each in stored["mappings"]
        ]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise FastwrapError("this is not a mapping as --save-mapping writes it") from None
