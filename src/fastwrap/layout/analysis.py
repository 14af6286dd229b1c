"""Chooses the mappings for a document, and builds its nested records from them.

A mapping says where each attribute stands (see mappings.py), and a chunk is a bit of text that could be a value. The
model is handled one chain at a time: an entity with no children, and then its owners, such as (time, stop). Labels are
tried first. If they give no records, the best mapping is searched for, and then further mappings for the chunks that
are left, since a document may have several tables. A mapping's score ranks it among the mappings. The `_score` of a
record is another figure: the chance that the record is right (see acceptance.py).
"""

from collections.abc import Sequence

from fastwrap.base.errors import PageError
from fastwrap.base.scorer import Score, probability_of
from fastwrap.layout.acceptance import labelled_odds, search_odds, share_of_text
from fastwrap.layout.chunks import Chunk
from fastwrap.layout.contents import Contents, Document
from fastwrap.layout.labelled import Labelled
from fastwrap.layout.looks import BESIDE
from fastwrap.layout.mappings import Chain, Mapping, chains_of, full_name
from fastwrap.layout.placements import Placement, in_order
from fastwrap.layout.readings import MappingReader
from fastwrap.layout.relations import NOBODY
from fastwrap.layout.scoring import Scored, rescaled
from fastwrap.layout.search import applied, best_mappings
from fastwrap.layout.several_mappings import LEAST_SCORE, unused_chunks, with_further_mappings, with_penalties
from fastwrap.model.description import Model
from fastwrap.model.records import Record

_SHOWN = 4  # candidates that are kept to explain the choice
_OF_THE_SAVED = 0.8  # the share of its saved score with which a mapping fits, even below LEAST_SCORE


def _amounts(labelled: Labelled, reader: MappingReader, found: Sequence[Scored]) -> list[Chunk]:
    """Return the records' values of the attribute that their owner's total adds up."""
    return [chunk for scored in found for chunk in reader.chunks_of(scored.reading, str(labelled.owners.summed))]


class Analysis:
    """Finds a document's mappings and records. `choice` is a candidate's number, saved mappings, or None.

    `used` are the mappings that give the records. `candidates` are the best of the first search, used or not.
    """

    def __init__(self, document: Document, model: Model, choice: int | Sequence[Mapping] | None, *, explains: bool):
        self.document = document
        self.contents = Contents(document)
        self.is_saved = isinstance(choice, Sequence)
        self.used: list[Mapping] = []
        self.unread: list[str] = []  # why a table was refused
        self.refusal: str | None = None  # what is wrong with the best mapping, apart from its score
        self.unsought: str | None = None  # why no search was made
        self.candidates: list[Mapping] = []
        self.roots: dict[str, dict[object, Placement]] = {entity.name: {} for entity in model.roots}
        for chain in chains_of(model.roots):
            names = {full_name(attribute) for entity in chain for attribute in entity.attributes}
            if isinstance(choice, Sequence):
                self._apply(
                    chain, [mapping for mapping in choice if all(link.attribute in names for link in mapping.links)]
                )
            else:
                self._seek(chain, choice, explains)

    def _reader(self, labelled: Labelled) -> MappingReader:
        is_whole = labelled.document is self.document
        return MappingReader(self.contents if is_whole else Contents(labelled.document), labelled.chain)

    def _by_labels(self, chain: Chain, labelled: Labelled, *, is_forced: bool = False) -> bool:
        """Read the chain from a labelled table or a form, and return whether that makes a search needless.

        A table whose figures cannot be read or do not add up is refused. It gives True too, since a search would guess.
        """
        table, forms = labelled.table(), labelled.forms()
        # Two labels side by side, over their boxes in a form, look like the header of a table with fewer attributes.
        if table and not (forms and len(forms[0].links) > len(table.scored.mapping.links)):
            reader, scored, log_odds = table
            if scored.mapping.records and (is_forced or log_odds.total > 0):
                self._add_all(chain, labelled, reader, [scored], log_odds)
                self.candidates.append(self.used[-1])
                return True
            if len(labelled.unread) > 1 or (scored.mapping.records and labelled.owners.summed):
                self.candidates.append(scored.mapping)
                self.unread += labelled.unread
                self.refusal = "leaves rows unread, or has amounts that add up to no figure in the document"
                return True
        if forms:
            mapping, records = forms
            instances = [[record, *({} for _ in chain[1:])] for record in records]
            self._place(chain, labelled, mapping, instances, probability_of(labelled_odds(mapping, 0, None).total))
            self.candidates.append(self.used[-1])
            return True
        return False

    def _apply(self, chain: Chain, saved: Sequence[Mapping]) -> None:
        """Add the records of saved mappings. Whatever was found by its label is found by its label again."""
        sought = [
            mapping._replace(links=tuple(link for link in mapping.links if link.look.view != BESIDE))
            for mapping in saved
        ]
        sought = [mapping for mapping in sought if mapping.links and not mapping.is_by_labels]
        labelled = Labelled(self.contents, chain, {link.attribute for mapping in sought for link in mapping.links})
        if len(sought) < len(saved):
            self._by_labels(chain, labelled)
        elif sought:
            reader = self._reader(labelled)
            if found := self._applied(reader, sought):
                self._add_all(chain, labelled, reader, found, search_odds(reader.contents.document, found))

    def _seek(self, chain: Chain, number: int | None, explains: bool) -> None:
        """Add the chain's records by labels, or else by a search. `number` forces that candidate, from 1."""
        labelled = Labelled(self.contents, chain, ())
        if self._by_labels(chain, labelled, is_forced=bool(number)):
            if number and number > 1:
                raise PageError(f"there is no mapping {number} for this document; its labels give the only one")
            return
        if labelled.owners.total and not (labelled.links or number):
            self.unsought = f"the document has no label of {chain[1].name}"
            return
        if labelled.has_required_owner:
            # A labelled value above a table does not own it if each row names its own owner. So the first search
            # leaves the owners' labels unread.
            plain = Labelled(self.contents, chain, linked={link.attribute for link in labelled.links})
            count = len(self.candidates)
            if self._search(chain, plain, number, explains):
                return
            del self.candidates[count:]
        self._search(chain, labelled, number, explains)

    def _search(self, chain: Chain, labelled: Labelled, number: int | None, explains: bool) -> bool:
        """Search for mappings, add their records, and return whether there were any."""
        found = self._sought(reader := self._reader(labelled), number, explains)
        if not found:
            return False
        log_odds = search_odds(reader.contents.document, found)
        if log_odds.total < 0 and not number:
            share = share_of_text(reader.contents.document, found)
            self.refusal = f"takes {share:.0%} of the text, and seems to fit only by chance"
            return False
        if labelled.owners.summed and not number:
            amounts = _amounts(labelled, reader, found)
            if not labelled.owners.rating(amounts, may_be_a_report=not labelled.names_its_owner):
                self.refusal = "has amounts that add up to no figure in the document"
                return False
        self._add_all(chain, labelled, reader, found, log_odds)
        return True

    def _applied(self, reader: MappingReader, saved: Sequence[Mapping]) -> list[Scored]:
        """Apply the saved mappings in turn, and return the ones that fit this document."""
        found: list[Scored] = []
        for mapping in saved:
            scored = applied(
                reader, mapping, unused_chunks(reader, mapping.links[0].attribute, found) if found else None
            )
            [scored] = rescaled([scored])
            self.candidates.append(scored.mapping)
            # A mapping that was chosen despite a low score need not do better here.
            if scored.mapping.records > 0 and scored.mapping.score >= min(LEAST_SCORE, _OF_THE_SAVED * mapping.score):
                found.append(scored)
        return found

    def _sought(self, reader: MappingReader, number: int | None, explains: bool) -> list[Scored]:
        """Return the candidate with that number, or else the best mapping and those of further tables."""
        ranked = best_mappings(reader, count=max(number or 1, _SHOWN if explains else 0))
        ranked = [with_penalties(reader, scored) for scored in ranked]
        self.candidates += [scored.mapping for scored in ranked]
        if number:
            if 0 < len(ranked) < number:
                raise PageError(f"there is no mapping {number} for this document; the last is {len(ranked)}")
            return ranked[number - 1 : number]
        return with_further_mappings(reader, ranked[0]) if ranked else []

    def _add_all(
        self, chain: Chain, labelled: Labelled, reader: MappingReader, found: Sequence[Scored], log_odds: Score
    ) -> None:
        """Add the records that some mappings have read, with the total that their amounts lead to."""
        if labelled.owners.summed:
            labelled.owners.take_totals(_amounts(labelled, reader, found))
        for scored in found:
            self._add(chain, labelled, reader, scored, probability_of(log_odds.total))

    def _add(self, chain: Chain, labelled: Labelled, reader: MappingReader, found: Scored, score: float) -> None:
        chunks = [reader.contents.chunks(slot.attribute).each for slot in found.reading.slots]
        instances = []
        for indices in zip(*(chunk.tolist() for chunk in found.reading.chunks), strict=True):
            levels = [dict[str, Chunk]() for _ in chain]
            instances.append(levels)
            for slot, chunk, index in zip(found.reading.slots, chunks, indices, strict=True):
                if index != NOBODY:
                    levels[slot.level][slot.attribute.name] = chunk[index]
        self._place(chain, labelled, found.mapping, instances, score)

    def _place(
        self, chain: Chain, labelled: Labelled, mapping: Mapping, instances: list[list[dict[str, Chunk]]], score: float
    ) -> None:
        """Put the instances into the tree under `roots`, and the mapping, with its labelled owners' links, into `used`.

        An instance has a dict of chunks for each entity of the chain. Owners with the same first chunk are merged.
        """
        firsts = [next(iter(levels[0].values())) for levels in instances]
        earliest = min(firsts, key=lambda chunk: chunk.start)
        for chunk, levels in zip(firsts, instances, strict=True):
            nodes = self.roots[chain[-1].name]
            for level, entity in reversed([*enumerate(chain)]):
                chunks = levels[level] | labelled.owners.chunks_for(level, chunk, earliest)
                first = next(iter(chunks.values()), None)
                key = (first.page, first.outline) if first else None
                if key not in nodes:
                    nodes[key] = Placement(entity, chunks, {child.name: {} for child in entity.children}, score)
                nodes = nodes[key].children[chain[level - 1].name] if level else {}
        self.used.append(mapping._replace(links=(*mapping.links, *labelled.links)))

    def record(self) -> Record:
        return {
            name: [node.record() | {"_score": round(node.score, 3)} for node in in_order(nodes)]
            for name, nodes in self.roots.items()
        }
