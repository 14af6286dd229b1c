"""The part of a chain's records that labels give away, so that no search is needed for it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container

import numpy as np

from fastwrap.layout.boxes import Box, RenderedPage
from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Contents, Document
from fastwrap.layout.hour_rows import may_have_hour_rows, with_whole_times
from fastwrap.layout.labelled.headers import Header, headers_of
from fastwrap.layout.labelled.labels import Label, Labels
from fastwrap.layout.labelled.singles import Single, instances_of, singles_of
from fastwrap.layout.labelled.tables import cells_under
from fastwrap.layout.looks import BESIDE, CELLS, Look
from fastwrap.layout.mappings import Chain, Link, Mapping, full_name
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.scoring import Scored, by_axioms
from fastwrap.layout.search import with_owners
from fastwrap.model.description import Entity

_PER_UNSOUND = 6  # the power of their share: a tenth of the records with a figure that was not read is a doubtful table


def _by_the_hour(document: Document) -> dict[int, RenderedPage]:
    likely = (index for index, page in enumerate(document.pages) if may_have_hour_rows(page))
    return {at: page for at in likely if (page := with_whole_times(document.typeset(at)))}


def _required(chain: Chain) -> set[str]:
    return {full_name(attribute) for entity in chain for attribute in entity.attributes if attribute.is_required}


def _all_optional(entity: Entity) -> Entity:
    """The rows of a table are records anyway, so their owner may be any heading."""
    optional = (
        attribute._replace(cardinality=attribute.cardinality._replace(least=0)) for attribute in entity.attributes
    )
    return entity._replace(attributes=tuple(optional))


class Labelled:
    """`chain` is without the owners' attributes that stand beside their labels, and `document` without their words.

    Those that are `linked` by a saved mapping are left to it.
    """

    def __init__(self, document: Document, chain: Chain, linked: Container[str]):
        by_the_hour = (
            _by_the_hour(document) if any(attribute.clock == "hour" for attribute in chain[0].attributes) else {}
        )
        self.document, self._entity = document.with_sheets(by_the_hour) if by_the_hour else document, chain[0]
        self._in_titles = bool(by_the_hour)  # such a table is of one stop, which a title names
        kinds = ("label", "left") if self._in_titles else ("label",)
        self._finder = Labels([attribute for entity in chain for attribute in entity.attributes], kinds)
        self._find_labels()
        self._owners: dict[int, list[dict[str, Chunk]]] = {}
        self.links: list[Link] = []
        self.unread: list[str] = []
        entities, taken = [chain[0]], defaultdict[int, set[Box]](set)
        for level, entity in enumerate(chain[1:], 1):
            free = entity._replace(
                attributes=tuple(attribute for attribute in entity.attributes if full_name(attribute) not in linked)
            )
            if singles := self._singles(free):
                self._owners[level] = instances_of(singles)
            for single in singles:
                taken[single.chunk.page] |= single.boxes
            names = {single.name for single in singles}
            self.links += [
                Link(full_name(attribute), Look(view=BESIDE))
                for attribute in entity.attributes
                if attribute.name in names
            ]
            entities.append(
                entity._replace(
                    attributes=tuple(attribute for attribute in entity.attributes if attribute.name not in names)
                )
            )
        self.chain: Chain = tuple(entities)
        self.has_required_owner = not by_the_hour and any(link.attribute in _required(chain) for link in self.links)
        self._starts = {
            level: [min(chunk.start for chunk in each.values()) for each in own] for level, own in self._owners.items()
        }
        if taken:
            self.document = self.document.without(taken)
            self._find_labels()

    def _find_labels(self) -> None:
        pages = (index for index, page in enumerate(self.document.pages) if self._finder.may_be_on(page))
        self._labels: dict[int, list[Label]] = {at: self._finder.on(self.document.typeset(at)) for at in pages}
        self._headers: dict[int, list[Header]] = {
            at: [*headers_of(self.document.typeset(at), own, self._entity)] for at, own in self._labels.items()
        }

    def _singles(self, entity: Entity) -> list[Single]:
        def is_in_a_header(page: int, label: Label) -> bool:
            return any(label.place.words[0] in header.place.words for header in self._headers[page])

        is_owner = entity is not self._entity
        labels = {
            at: [label for label in own if not (is_owner and is_in_a_header(at, label))]
            for at, own in self._labels.items()
        }
        return singles_of(entity, labels, self.document, in_titles=self._in_titles)

    def owner_of(self, level: int, chunk: Chunk, first: Chunk) -> dict[str, Chunk]:
        """If the `first` record comes before the first owner, each owner closes its records."""
        if level not in self._owners:
            return {}
        starts = self._starts[level]
        at = bisect_right(starts, chunk.start) - (first.start > starts[0])
        return self._owners[level][min(max(at, 0), len(starts) - 1)]

    def forms(self) -> tuple[Mapping, list[dict[str, Chunk]]] | None:
        """Records whose required attributes each stand beside their label. Of several, all attributes must."""
        singles, attributes = self._singles(self._entity), self._entity.attributes
        names, required = (
            {single.name for single in singles},
            {attribute.name for attribute in attributes if attribute.is_required},
        )
        for merges in (False, True) if singles else ():
            records = instances_of(singles, merges=merges)
            are_whole = all(required <= record.keys() and len(record) >= min(2, len(attributes)) for record in records)
            if are_whole and (len(records) == 1 or len(names) == len(attributes) > 1):
                links = tuple(
                    Link(full_name(attribute), Look(view=BESIDE)) for attribute in attributes if attribute.name in names
                )
                return Mapping(links, len(records), 1.0, 1.0), records
        return None

    def table(self) -> tuple[MappingReader, Scored] | None:
        """An owner that has no label is sought in the text around the table."""
        has_owner = any(entity.attributes for entity in self.chain[1:])
        cells = cells_under(self._headers, self.document, self._entity, has_owner=has_owner)
        if not cells:
            return None
        self.unread = cells.unread
        placed = [attribute for attribute in self._entity.attributes if attribute.name in cells.columns]
        placed.sort(key=lambda attribute: -len({*cells.columns[attribute.name][1].tolist()} - {NOBODY}))
        chain = (self._entity._replace(attributes=tuple(placed)), *map(_all_optional, self.chain[1:]))
        given = {attribute.field: cells.columns[attribute.name][0] for attribute in placed}
        reader = MappingReader(Contents(self.document.without(cells.taken), given), chain)
        links = tuple(Link(full_name(attribute), Look(view=CELLS)) for attribute in placed)
        found = tuple(cells.columns[attribute.name][1] for attribute in placed)
        reading = Reading(
            links, tuple(reader.slots[link.attribute] for link in links), found, (np.zeros(len(found[0])),) * len(found)
        )
        reading = reading.only(by_axioms(reader, reading) > 0.01)
        scored = Scored(Mapping(links, len(reading), cells.coverage, cells.soundness**_PER_UNSOUND), reading, 1)
        return reader, with_owners(reader, scored, _required(self.chain[1:])) if has_owner and len(reading) else scored
