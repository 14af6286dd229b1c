"""Reads whatever the model's labels point out in a document, so that no search is needed for it.

A label is a text that names an attribute, such as "Total". It may head a column of a table, or stand beside one value,
which is then called a single. A chain is an entity and then its owners, such as (item, invoice): the items may be a
table's rows, and the invoice's number a single. A chunk is a value with its place.
"""

from collections import defaultdict
from collections.abc import Container, Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from fastwrap.base.scorer import Score
from fastwrap.layout.acceptance import labelled_odds
from fastwrap.layout.boxes import Box
from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Contents
from fastwrap.layout.headers import Header, guessed_headers, headers_of
from fastwrap.layout.labels import Label, Labels
from fastwrap.layout.looks import BESIDE, CELLS, Look
from fastwrap.layout.mappings import Chain, Link, Mapping, full_name
from fastwrap.layout.owners import Owners, Rating
from fastwrap.layout.readings import MappingReader, Reading
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.scoring import Scored, by_axioms
from fastwrap.layout.search import with_owners
from fastwrap.layout.singles import Single, instances_of, singles_of
from fastwrap.layout.table_records import Cells, cells_in, figure_columns
from fastwrap.layout.tables import Table, tables_in
from fastwrap.layout.timetables import pages_by_the_hour
from fastwrap.model.description import Entity

_MOST_COLUMNS_TRIED = 30  # for the amounts that a total adds up
# The power of the share of sound rows. If a tenth of the rows have a figure that was not read, the table is doubtful.
_PER_UNSOUND = 6
_RULED_OUT = 0.01  # a row to which the model's axioms give no greater factor is dropped


def _required(chain: Chain) -> set[str]:
    return {full_name(attribute) for entity in chain for attribute in entity.attributes if attribute.is_required}


def _all_optional(entity: Entity) -> Entity:
    """Return the entity with no required attribute. A table's rows are records anyway, so any heading may own them."""
    optional = (
        attribute._replace(cardinality=attribute.cardinality._replace(least=0)) for attribute in entity.attributes
    )
    return entity._replace(attributes=tuple(optional))


class LabelledTable(NamedTuple):
    reader: MappingReader
    scored: Scored
    log_odds: Score  # that its records are right


class Labelled:
    """Finds a chain's labels in a document, and reads the owners' attributes that stand beside theirs.

    Afterwards `chain` lacks those attributes, `document` lacks their words, and `links` lists them. Attributes that are
    named in `linked` are not read here, but left to a mapping.
    """

    def __init__(self, contents: Contents, chain: Chain, linked: Container[str]):
        self._entity, document = chain[0], contents.document
        # A timetable with a row of minutes for each hour is of one stop. A title such as "Departures from Mill Lane"
        # names that stop, so the words that the model expects to the `left` of a value count as labels too.
        by_the_hour = pages_by_the_hour(document, self._entity)
        self.document = document.with_pages(by_the_hour) if by_the_hour else document
        self._in_titles = bool(by_the_hour)
        kinds = ("label", "left") if self._in_titles else ("label",)
        self._finder = Labels([attribute for entity in chain for attribute in entity.attributes], kinds)
        self._find_labels()
        self.owners = Owners(contents, chain)
        self.links: list[Link] = []
        self.unread: list[str] = []  # a sentence for each figure of the table that gave no value
        taken = defaultdict[int, set[Box]](set)
        owners = [self._read_owner(level, entity, linked, taken) for level, entity in enumerate(chain[1:], 1)]
        self.chain: Chain = (self._entity, *owners)
        self.has_required_owner = not by_the_hour and any(link.attribute in _required(chain) for link in self.links)
        if taken:
            self.document = self.document.without(taken)
            self._find_labels()

    def _read_owner(self, level: int, entity: Entity, linked: Container[str], taken: dict[int, set[Box]]) -> Entity:
        """Read an owner's singles, add their words to `taken`, and return the entity with its other attributes."""
        free = tuple(attribute for attribute in entity.attributes if full_name(attribute) not in linked)
        singles = self._singles(entity._replace(attributes=free))
        if singles:
            self.owners.add(level, singles)
        for single in singles:
            taken[single.chunk.page] |= single.boxes
        names = {single.name for single in singles}
        remaining = []
        for attribute in entity.attributes:
            if attribute.name in names:
                self.links.append(Link(full_name(attribute), Look(view=BESIDE)))
            elif attribute != self.owners.total:  # which only a label or the arithmetic can give
                remaining.append(attribute)
        return entity._replace(attributes=tuple(remaining))

    @property
    def names_its_owner(self) -> bool:
        """Whether a label other than the total's was found for an owner. Reports have a "Total" too."""
        return any(link.attribute != self.owners.total_name for link in self.links)

    def _find_labels(self) -> None:
        self._labels: dict[int, list[Label]] = {}  # by page, as the headers are
        self._headers: dict[int, list[Header]] = {}
        for index, page in enumerate(self.document.pages):
            if self._finder.may_be_on(page):
                typeset = self.document.typeset(index)
                self._labels[index] = self._finder.on(typeset)
                self._headers[index] = list(headers_of(typeset, self._labels[index], self._entity))

    def _singles(self, entity: Entity) -> list[Single]:
        def is_in_a_header(page: int, label: Label) -> bool:
            return any(header.place.top < label.place.middle < header.place.bottom for header in self._headers[page])

        is_owner = entity is not self._entity
        labels = {
            index: [label for label in on_page if not (is_owner and is_in_a_header(index, label))]
            for index, on_page in self._labels.items()
        }
        return singles_of(entity, labels, self.document, in_titles=self._in_titles)

    def forms(self) -> tuple[Mapping, list[dict[str, Chunk]]] | None:
        """Return the mapping and the records of a form, in which each required attribute is beside its label.

        Several records are accepted only if every attribute is found by its label somewhere.
        """
        singles, attributes = self._singles(self._entity), self._entity.attributes
        if not singles:
            return None
        names = {single.name for single in singles}
        required = {attribute.name for attribute in attributes if attribute.is_required}
        for merges in (False, True):  # whether a first value that is repeated belongs to the same form
            records = instances_of(singles, merges=merges)
            are_whole = all(required <= record.keys() and len(record) >= min(2, len(attributes)) for record in records)
            if are_whole and (len(records) == 1 or len(names) == len(attributes) > 1):
                links = tuple(
                    Link(full_name(attribute), Look(view=BESIDE)) for attribute in attributes if attribute.name in names
                )
                return Mapping(links, len(records), 1.0, 1.0), records
        return None

    def _rated_amounts(self, summed: str, labelled: list[Table]) -> Iterator[tuple[Rating, Cells]]:
        """Try each column of figures as the amounts, and yield the records that the document's own sums confirm.

        Tables with no label are tried only if the document has some label of the owner. If that is just the total's,
        the document may as well be a report.
        """
        document = self.document
        pages = range(len(document.pages)) if self.links else ()
        guessed = tables_in(document, {index: guessed_headers(document.typeset(index)) for index in pages})
        for same_heads, column in (*figure_columns(labelled), *figure_columns(guessed))[:_MOST_COLUMNS_TRIED]:
            cells = cells_in(same_heads, document, self._entity, {summed: column}, has_owner=True)
            if not cells or cells.unread:
                continue
            may_be_a_report = same_heads[0] in guessed and not self.names_its_owner
            if rating := self.owners.rating(cells.chunks_of(summed), may_be_a_report=may_be_a_report):
                yield rating, cells

    def _cells(self, *, has_owner: bool) -> Cells | None:
        """Return the records under the labels, or else those whose amounts the document's own sums confirm best."""
        tables = tables_in(self.document, self._headers)
        cells = cells_in(tables, self.document, self._entity, {}, has_owner=has_owner)
        summed = self.owners.summed
        if not summed or (cells and self.owners.confirm(cells.chunks_of(summed))):
            return cells
        return max(self._rated_amounts(summed, tables), key=itemgetter(0), default=(None, cells))[1]

    def _reading_of(self, cells: Cells) -> tuple[MappingReader, Reading]:
        """Return a table's records in the form that the search gives, without those that break the model's axioms."""
        columns = cells.columns
        placed = [attribute for attribute in self._entity.attributes if attribute.name in columns]
        # The first attribute tells the records apart, so it is the one with the most different cells.
        placed.sort(key=lambda attribute: -len(set(columns[attribute.name].of_rows.tolist()) - {NOBODY}))
        chain = (self._entity._replace(attributes=tuple(placed)), *map(_all_optional, self.chain[1:]))
        given = {attribute.field: columns[attribute.name].chunks for attribute in placed}
        reader = MappingReader(Contents(self.document.without(cells.taken), given), chain)
        links = tuple(Link(full_name(attribute), Look(view=CELLS)) for attribute in placed)
        chunks = tuple(columns[attribute.name].of_rows for attribute in placed)
        slots = tuple(reader.slots[link.attribute] for link in links)
        reading = Reading(links, slots, chunks, gaps=tuple(np.zeros(len(column)) for column in chunks))
        return reader, reading.only(by_axioms(reader, reading) > _RULED_OUT)

    def table(self) -> LabelledTable | None:
        """Return the rows of the entity's tables, or None.

        An owner that has no label is sought in the text around the table.
        """
        has_owner = any(entity.attributes for entity in self.chain[1:])
        cells = self._cells(has_owner=has_owner or bool(self.owners.total))
        if not cells:
            return None
        self.unread = cells.unread
        reader, reading = self._reading_of(cells)
        mapping = Mapping(reading.links, len(reading), cells.coverage, cells.soundness**_PER_UNSOUND)
        scored = Scored(mapping, reading, of_its_kind=1)
        if has_owner and len(reading):
            scored = with_owners(reader, scored, _required(self.chain[1:]))
        summed = self.owners.summed
        sums_agree = self.owners.confirm(cells.chunks_of(summed)) if summed else None
        return LabelledTable(reader, scored, labelled_odds(scored.mapping, cells.unlabelled_share, sums_agree))
