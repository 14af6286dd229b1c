"""Holds the instances that were found on one page, as a tree in which an instance has its children."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap._infer import Candidate
from fastwrap.infer.document import Document
from fastwrap.infer.instances import Interpretation
from fastwrap.model.description import Attribute, Entity


class Nested(NamedTuple):
    """A node in the tree of a page's instances: an instance with the instances that belong to it."""

    entity: Entity
    taken: Sequence[list[Candidate]]  # the values of each attribute; empty if the node only holds orphaned children
    children: dict[str, list["Nested"]]  # by the name of their entity
    instance: Interpretation | None = None  # if the parser has built it

    def family(self) -> Iterator["Nested"]:
        """Yield this node and all its descendants."""
        yield self
        for nodes in self.children.values():
            for node in nodes:
                yield from node.family()

    def values(self) -> Iterator[tuple[Attribute, list[Candidate]]]:
        """Yield each attribute of the instance with its values, which may be none."""
        return zip(self.entity.attributes, self.taken, strict=False)

    @property
    def start(self) -> int:
        return self.instance.start if self.instance else 0


class PageInstances:
    """The instances of one page. `roots` has the outermost ones, by the name of their entity."""

    def __init__(self, document: Document, roots: dict[str, list[Nested]]):
        self.document, self.roots = document, roots

    def nodes(self) -> Iterator[Nested]:
        """Yield the nodes at every depth."""
        return (nested for nodes in self.roots.values() for node in nodes for nested in node.family())

    def instance_count(self) -> int:
        return sum(1 for _ in self.nodes())

    def values(self) -> Iterator[tuple[Attribute, list[Candidate]]]:
        """Yield each attribute of each instance with its values, which may be none."""
        for node in self.nodes():
            yield from node.values()

    def shares_values(self) -> bool:
        """Return whether two instances have a value in common, as the rows beside a cell that spans them do."""
        places = [
            (attribute.field, value.start) for attribute, values in self.values() for value in values if value.stop
        ]
        return len(set(places)) < len(places)
