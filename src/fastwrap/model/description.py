"""A domain model as frozen data."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from fastwrap.base.scorer import probability_of
from fastwrap.model.token_patterns import Pattern

MANY = sys.maxsize
PRIOR = 0.02  # that a phrase is a given attribute, before any evidence
NEVER = 0.0001  # what a precision of 0 becomes, since certainty would leave no room for other evidence

CONTENT = "content"

Field = tuple[str, str]  # an attribute's owner and name


class Kind(NamedTuple):
    """What a kind of evidence is worth unless the model says otherwise."""

    precision: float
    recall: float
    group: str  # evidence in one group is dependent, so only its strongest counts


KINDS = {
    "pattern": Kind(0.6, 0.9, CONTENT),
    "regex": Kind(0.6, 0.9, CONTENT),
    "words": Kind(0.6, 0.5, CONTENT),
    "examples": Kind(0.6, 0.0, CONTENT),
    "label": Kind(0.7, 0.0, "left"),
    "left": Kind(0.4, 0.0, "left"),
    "right": Kind(0.4, 0.0, "right"),
    "in": Kind(0.5, 0.0, "element"),
    "markup": Kind(0.3, 0.0, "markup"),
    "mentioned_in": Kind(0.3, 0.0, "mention"),
    "under": Kind(0.3, 0.0, "section"),
    "schema": Kind(0.9, 0.0, "item"),
    "meta": Kind(0.7, 0.0, "meta"),
    "at": Kind(0.5, 0.0, "at"),
    "state": Kind(0.1, 0.0, "state"),
    "url": Kind(0.3, 0.0, "url"),
    "page": Kind(0.9, 0.0, "page"),
    "card": Kind(0.8, 0.0, "card"),
}
# The kinds that give whole values, which need not be in the text.
STATED = ("schema", "meta", "at", "state", "url", "page", "card")


class Evidence(NamedTuple):
    kind: str
    match: tuple[str, ...]  # alternatives, as they were written
    precision: float  # how often a match is the attribute
    recall: float  # how often the attribute has a match
    group: str
    weight: float = 1.0
    pattern: Pattern | None = None  # for the kinds that are spotted in tokens
    origin: str = "model"  # or built in, samples, site
    band: tuple[float, float] = (0, 0)  # the distances at which an approximate match counts
    overrules: bool = False  # a plain match in the text beats a stated value that the text does not show

    @property
    def is_against(self) -> bool:
        return self.precision < PRIOR

    def __str__(self) -> str:
        shown = ", ".join(self.match[:4]) + (", ..." if len(self.match) > 4 else "")
        return f"{self.kind} {shown}".strip()


class Bounds(NamedTuple):
    least: float
    most: float

    def hold(self, number: float) -> bool:
        return self.least <= number <= self.most


class Distribution(NamedTuple):
    mean: float
    deviation: float


class Attribute(NamedTuple):
    name: str
    owner: str  # the entity whose object it is written in
    type: str = "text"
    cardinality: Bounds = Bounds(0, 1)
    length: Bounds = Bounds(1, 60)  # in words
    range: Bounds | None = None
    distribution: Distribution | None = None
    units: Mapping[str, float] = {}
    synonyms: Mapping[str, str] = {}
    inside: str | None = None
    alone: float = 0.0  # how often it stands outside any instance
    filled: float = 0.5  # how often an instance has it
    evidence: tuple[Evidence, ...] = ()
    map: Mapping[str, str] = {}  # from a spelling in lower case
    only: str | None = None  # a regex that a value must fit
    clock: str | None = None  # the part of a time of day that it is
    sum_of: Field | None = None  # the attribute of a child entity whose values it adds up, with any tax or discount
    usual_count: int = 0  # of a list; metadata with fewer items may be cut short or run together
    differs_from: str | None = None  # the name of an attribute whose value is never this one's

    @property
    def field(self) -> Field:
        return self.owner, self.name

    @property
    def is_list(self) -> bool:
        return self.cardinality.most > 1

    @property
    def is_required(self) -> bool:
        return self.cardinality.least > 0


class Axiom(NamedTuple):
    rule: str
    probability: float

    def chance(self, is_true: bool) -> float:
        return self.probability if is_true else 1 - self.probability

    def factor(self, is_true: bool) -> float:
        """The chance of an outcome beside that of the likelier one."""
        return self.chance(is_true) / max(self.probability, 1 - self.probability)


class Subject(NamedTuple):
    """Of an entity that a whole page may be about."""

    item_type: str
    signs: tuple[Evidence, ...] = ()  # that a page is about one; each matches a selector, and perhaps a regex in it
    doubt: float = 1.0  # what a value's log odds are divided by, for its probability on a site that was not trained on
    ceiling: float = 1.0  # the most that this can be
    variants: tuple[str, ...] = ()  # the keys of an item's lists, of which a page's URL may name one member
    needs: tuple[tuple[str, ...], ...] = ()  # selectors with perhaps a regex; a page needs one of them, or an item
    card_attributes: tuple[str, ...] = ()  # sought in the text of a listing's cards; every card has the first
    is_joint: bool = False  # a run studies each site first; not with a model that an earlier release trained

    def chance(self, log_odds: float) -> float:
        return self.ceiling * probability_of(log_odds / self.doubt)


class Entity(NamedTuple):
    """An entity and those that it has one of: Ex's class, and Burget's property group."""

    name: str
    attributes: tuple[Attribute, ...]
    parts: tuple[tuple[str, str], ...] = ()  # each 1:1 relationship, as its owner and its part
    children: tuple["Entity", ...] = ()  # those that it has many of
    axioms: tuple[Axiom, ...] = ()
    per_page: int = MANY
    subject: Subject | None = None

    def family(self) -> Iterator["Entity"]:
        yield self
        for child in self.children:
            yield from child.family()


class Model(NamedTuple):
    """A domain model, which describes the entities and attributes that `Inferrer` and `LayoutReader` look for.

    Get a model from `load_model` or `parse_model`. A model is immutable.

    Attributes:
        roots: The outermost entities. Each has a `name`, its `attributes`, and its `has_many` entities as `children`.
        locale: How numbers and dates are written, such as "en" or "de", or None if the model does not say.
        combine: How evidence is combined: "odds", "matched mean" or "full mean".
        beam: How many partial instances `Inferrer` keeps while it builds an instance.
    """

    roots: tuple[Entity, ...]
    locale: str | None = None
    combine: str = "odds"
    beam: int = 6

    def with_evidence(self, evidence_for: Callable[[Attribute, Entity], Iterable[Evidence]]) -> "Model":
        """Return a copy of the model in which the evidence of every attribute is replaced.

        Args:
            evidence_for: A function that is given an attribute and its entity, and returns the new evidence.
        """

        def changed(entity: Entity) -> Entity:
            attributes = tuple(
                attribute._replace(evidence=tuple(evidence_for(attribute, entity))) for attribute in entity.attributes
            )
            return entity._replace(attributes=attributes, children=tuple(map(changed, entity.children)))

        return self._replace(roots=tuple(map(changed, self.roots)))


def entities_of(model: Model) -> list[Entity]:
    """Return the model's entities at every depth, each before its children."""
    return [entity for root in model.roots for entity in root.family()]


def attributes_of(model: Model) -> list[Attribute]:
    """Return the attributes of all the model's entities."""
    return [attribute for entity in entities_of(model) for attribute in entity.attributes]
