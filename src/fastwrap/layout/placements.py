"""Holds the tree of instances that `layout` has read, and puts them into reading order.

A chunk is a value with its place on a page (see chunks.py).
"""

from typing import NamedTuple

from fastwrap.layout.chunks import Chunk
from fastwrap.model.description import Entity
from fastwrap.model.records import Record, record_of

_TALLEST_LINE = 10  # points; a taller chunk counts as this high when records are put in order


class Placement(NamedTuple):
    """Holds one instance of an entity, and its children.

    An instance with no chunks only holds children whose parent the document does not show.
    """

    entity: Entity
    chunks: dict[str, Chunk]  # by attribute
    children: dict[str, dict[object, "Placement"]]  # by entity, and then by the place of the child's first chunk
    score: float  # the chance that it is right

    def first_chunk(self) -> Chunk:
        below = (child.first_chunk() for siblings in self.children.values() for child in siblings.values())
        return next(iter(self.chunks.values()), None) or min(below, key=lambda chunk: chunk.start)

    def record(self) -> Record:
        record = record_of(self.entity, {name: chunk.values for name, chunk in self.chunks.items()})
        return record | {
            name: [placement.record() for placement in in_order(siblings)] for name, siblings in self.children.items()
        }


def in_order(nodes: dict[object, Placement]) -> list[Placement]:
    """Return the instances in reading order: line by line, and from the left within a line."""
    firsts = [(node.first_chunk(), node) for node in nodes.values()]
    firsts.sort(key=lambda pair: (pair[0].page, pair[0].outline[3]))
    placed = []
    line, page, line_bottom = 0, -1, 0.0
    for chunk, node in firsts:
        left, top, _, bottom = chunk.outline
        # A chunk is in the current line if its upper third is.
        if chunk.page != page or top + min(bottom - top, _TALLEST_LINE) / 3 > line_bottom:
            line, page, line_bottom = line + 1, chunk.page, bottom
        placed.append((line, left, node))
    placed.sort(key=lambda entry: entry[:2])
    return [node for _, _, node in placed]
