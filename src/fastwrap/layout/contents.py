"""The contents of a document: every attribute's chunks, with the sheets laid one below another."""

from collections.abc import Iterable, Sequence
from copy import copy

import numpy as np

from fastwrap.base.errors import PageError
from fastwrap.layout.boxes import MOST_WORDS, Sheet, around
from fastwrap.layout.chunker import Chunker
from fastwrap.layout.chunks import Chunks, Text, written_of
from fastwrap.layout.lines import Line, main_style, views_of
from fastwrap.layout.measures import Indices, Table
from fastwrap.model.description import Attribute, Model

_BETWEEN_SHEETS = 200.0  # points


def _table_of(texts: Sequence[Text]) -> Table:
    """Where there is text, whatever it says."""
    boxes = np.array([around([word.box for word in text.words]) for text in texts]).reshape(-1, 4)
    shifts = np.array([text.shift for text in texts])
    sizes = np.array([main_style(text.words).size for text in texts])
    left, top, right, bottom = boxes.T
    return Table({"left": left, "top": top + shifts, "right": right, "bottom": bottom + shifts, "size": sizes})


class Contents:
    def __init__(self, sheets: Iterable[Sheet], model: Model, chunker: Chunker):
        self.sheets: list[Sheet] = []
        self.word_count = 0
        self._texts: list[Text] = []
        self._shift, self._characters = 0.0, 0
        for sheet in sheets:
            self.word_count += len(sheet.words)
            if self.word_count > MOST_WORDS:
                raise PageError(f"the document has over {MOST_WORDS:,} words; read it in parts, with --pages for a PDF")
            self._add(sheet)
            self.sheets.append(sheet._replace(words=(), rules=()))
        keys = [each.field for each in model.attributes()]
        self._chunks = dict(zip(keys, chunker.chunks(self._texts), strict=True))
        self.lines = _table_of([text for text in self._texts if text.views & 1])

    def _add(self, sheet: Sheet) -> None:
        views = views_of(sheet)
        offsets: dict[object, int] = {}
        for word in (word for line in views[1] for word in line):
            offsets[word.box] = self._characters
            self._characters += len(word.text)
        masks: dict[Line, int] = {}
        for number, lines in enumerate(views):
            for line in lines:
                masks[line] = masks.get(line, 0) | 1 << number
        for line, mask in masks.items():
            places = [offsets[word.box] for word in line]
            self._texts.append(Text(line, *written_of(line), mask, len(self.sheets), self._shift, places))
        self._shift += max([sheet.height, *(word.box[3] for word in sheet.words)]) + _BETWEEN_SHEETS

    def on(self, sheets: Indices) -> "Contents":
        part = copy(self)
        part._chunks = {
            key: own._replace(chunks=own.chunks.only(np.isin(own.chunks.table["sheet"], sheets)))
            for key, own in self._chunks.items()
        }
        return part

    def chunks(self, attribute: Attribute) -> Chunks:
        return self._chunks[attribute.field].chunks

    def labels(self, attribute: Attribute) -> Chunks:
        return self._chunks[attribute.field].labels
