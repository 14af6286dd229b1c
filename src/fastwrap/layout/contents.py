"""Holds a document's pages (`Document`), and every attribute's chunks on them (`Contents`).

A chunk is a bit of text that could be a value (see chunks.py). The pages are laid one below another, so that a relation
such as "the last heading before" can cross a page break. All characters are numbered, so that two chunks share text
exactly if their ranges overlap. A view is one way of grouping words into lines (see lines.py).
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate

import numpy as np

from fastwrap.base.errors import PageError
from fastwrap.layout.boxes import MOST_WORDS, Box, RenderedPage, around
from fastwrap.layout.chunker import Chunker, Match
from fastwrap.layout.chunks import Chunks, Text, text_of
from fastwrap.layout.grids import with_cells_marked
from fastwrap.layout.lines import VIEWS, Line, main_style, views_of, without_marks
from fastwrap.layout.measures import Indices, Table, are_among
from fastwrap.layout.pieces import Typeset, without
from fastwrap.model.description import Attribute, Field

_BETWEEN_PAGES = 200.0  # points
_WHOLE_LINES = VIEWS.index("lines")
_PHRASE_BIT = 1 << VIEWS.index("phrases")  # in a Text's `views`


class Document:
    def __init__(self, pages: Iterable[RenderedPage], chunker: Chunker):
        self.pages: list[RenderedPage] = []
        self.chunker = chunker
        self._shifts = [0.0]  # where each page starts on the y axis
        self._typesets: dict[int, Typeset] = {}
        self._cell_characters = 1 << 40  # cells are numbered apart from the other text
        word_count = 0
        for page in pages:
            word_count += len(page.words)
            if word_count > MOST_WORDS:
                raise PageError(f"the document has over {MOST_WORDS:,} words; read it in parts, with --pages for a PDF")
            self.pages.append(page._replace(words=without_marks(page.words)))
            height = max([page.height, *(word.box[3] for word in page.words)])
            self._shifts.append(self._shifts[-1] + height + _BETWEEN_PAGES)

    def typeset(self, index: int) -> Typeset:
        if index not in self._typesets:
            self._typesets[index] = Typeset(self.pages[index], index)
        return self._typesets[index]

    def with_pages(self, changed: Mapping[int, RenderedPage]) -> "Document":
        """Return a copy in which the pages at these indices are replaced."""
        other = copy(self)
        other.__dict__.pop("texts", None)
        other.pages = [changed.get(index, page) for index, page in enumerate(self.pages)]
        other._typesets = {position: typeset for position, typeset in self._typesets.items() if position not in changed}
        return other

    def without(self, taken: Mapping[int, Container[Box]]) -> "Document":
        """Return a copy without the words whose boxes are in `taken`, by page."""
        return self.with_pages({index: without(self.pages[index], boxes) for index, boxes in taken.items()})

    def _text_of(self, page: int, cell: Line) -> Text:
        """Return a table's cell as a Text, with new numbers for its characters."""
        *offsets, self._cell_characters = accumulate((len(word.text) for word in cell), initial=self._cell_characters)
        return text_of(cell, _PHRASE_BIT, page, self._shifts[page], offsets)

    def values_in(self, attribute: Attribute, cells: Sequence[tuple[int, Line]]) -> tuple[Chunks, Indices]:
        """Return the attribute's chunks in these cells, given as (page, words), and each cell's chunk index."""
        numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}  # a tall cell is read once
        chunks, found = self.chunker.in_cells(attribute, [self._text_of(*cell) for cell in numbers])
        return chunks, found[[numbers[cell] for cell in cells]]

    @cached_property
    def texts(self) -> list[Text]:
        """Return each distinct line of any view, with a bit set for every view that has it."""
        texts, characters = [], 0
        # In a nested model, a merged cell may be the parent of several rows, so it is not repeated in each.
        has_owners = any(entity.children for entity in self.chunker.model.roots)
        for index, page in enumerate(with_cells_marked(self.pages, repeats_merged=not has_owners)):
            views = views_of(page)
            offsets, masks = dict[Box, int](), dict[Line, int]()
            for word in (word for line in views[_WHOLE_LINES] for word in line):
                offsets[word.box] = characters
                characters += len(word.text)
            for number, lines in enumerate(views):
                for line in lines:
                    masks[line] = masks.get(line, 0) | 1 << number
            for line, mask in masks.items():
                places = [offsets[word.box] for word in line]
                texts.append(text_of(line, mask, index, self._shifts[index], places))
        return texts


def _table_of(texts: Sequence[Text]) -> Table:
    boxes = np.array([around([word.box for word in text.words]) for text in texts]).reshape(-1, 4)
    shifts = np.array([text.shift for text in texts])
    sizes = np.array([main_style(text.words).size for text in texts], float)
    left, top, right, bottom = boxes.T
    place = {"left": left, "top": top + shifts, "right": right, "bottom": bottom + shifts}
    return Table(place | {"size": sizes, "page": np.array([text.page for text in texts])})


class Contents:
    """Gives each attribute's chunks and labels. Chunks that are not `given` are found when first asked for."""

    def __init__(self, document: Document, given: Mapping[Field, Chunks] | None = None):
        self.document = document
        self._given = {
            key: Match(chunks, chunks.only(np.zeros(len(chunks.each), bool))) for key, chunks in (given or {}).items()
        }

    @cached_property
    def _found(self) -> dict[Field, Match]:
        return self.document.chunker.chunks(self.document.texts)

    @cached_property
    def lines(self) -> Table:
        """Return the box and the font size of every phrase in the document, whatever it says."""
        return _table_of([text for text in self.document.texts if text.views & _PHRASE_BIT])

    def on(self, pages: Indices) -> "Contents":
        """Return a copy that has only the chunks on these pages."""
        part = copy(self)
        part._found = {
            key: match._replace(chunks=match.chunks.only(are_among(match.chunks.table["page"], pages)))
            for key, match in self._found.items()
        }
        return part

    def _match(self, attribute: Attribute) -> Match:
        return self._given.get(attribute.field) or self._found[attribute.field]

    def chunks(self, attribute: Attribute) -> Chunks:
        return self._match(attribute).chunks

    def labels(self, attribute: Attribute) -> Chunks:
        return self._match(attribute).labels
