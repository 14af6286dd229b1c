"""The table finder's decisions on labelled PDFs."""

import random
from functools import cache
from itertools import product

from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.pdf.document import parts_of
from fastwrap.pdf.scorers import Judge
from testbed import documents
from testbed.corpus import CORPUS
from testbed.printed_pages import LabelledPdf, competition_pdfs, letters, printed_pdfs

from .fitting import yes_or_no

_SEEDS = range(1000, 1060)  # apart from those of the tests and of bench.documents
_MOST_QUESTIONS = 30  # of one document that count in full, so that a long table does not outweigh many short ones


class _Teacher(Judge):
    """Gives the right answer where the labels tell it, and notes each such question."""

    def __init__(self, document):
        tables = document.answers[0]
        self._rows = [
            [letters(text) for top, bottom, _, _, text in cells if top <= row <= bottom]
            for cells in tables
            for row in {cell[0] for cell in cells}
        ]
        self._cells = {text for row in self._rows for text in row}
        self.about_prose, self.about_rows, self.about_tables = [], [], []

    def _share_a_row(self, phrases):
        texts = [letters(phrase.text) for phrase in phrases]
        return any(
            sum(map(len, texts)) <= sum(map(len, row)) and all(any(text in cell for cell in row) for text in texts)
            for row in self._rows
        )

    def is_prose(self, features, paragraph):
        lines = [letters(line) for line in paragraph.text.split("\n")]
        in_tables = sum(len(line) for line in lines if any(line in "".join(row) for row in self._rows))
        self.about_prose.append((features, 2 * in_tables <= sum(map(len, lines))))
        return self.about_prose[-1][1]

    def continues_row(self, features, row, line):
        above = [phrase for cell in row for phrase in cell.phrases]
        has_text = any(letters(phrase.text) for phrase in line.phrases)
        if not (has_text and self._share_a_row(above) and self._share_a_row(line.phrases)):
            return super().continues_row(features, row, line)
        self.about_rows.append((features, self._share_a_row(above + line.phrases)))
        return self.about_rows[-1][1]

    def is_table(self, features, table):
        texts = [text for cell in table.cells if (text := letters(cell.text))]
        self.about_tables.append((features, 2 * sum(text in self._cells for text in texts) > len(texts)))
        return self.about_tables[-1][1]


def _generated_pdfs():
    """Yield price lists and statements, whose wrapped cells are aligned at the top, in the middle or at the bottom."""
    for seed, kind in product(_SEEDS, (documents.table, documents.statement)):
        case = kind(random.Random(seed))
        cells = [
            (row, row, number, number, text)
            for number, column in enumerate(case.columns)
            for row, text in enumerate([column.head, *column.cells])
        ]
        yield LabelledPdf(f"{kind.__name__}-{seed}", case.document, [[cells]])


@cache
def _documents():
    return [*competition_pdfs(CORPUS, True), *printed_pdfs(CORPUS, True, copies=2), *_generated_pdfs()]


def _choices(questions_of, weight_of_no=1):
    for document in _documents():
        parts_of(document.data, DEFAULT_LIMITS.page_bytes, teacher := _Teacher(document))
        questions = questions_of(teacher)
        for features, answer in questions:
            weight = min(1, _MOST_QUESTIONS / len(questions)) * (1 if answer else weight_of_no)
            yield yes_or_no(document.name, features, answer, weight)


def of_prose():
    """A cell that is taken for prose breaks its table, but prose that is taken for cells is still judged as a table."""
    return list(_choices(lambda teacher: teacher.about_prose, weight_of_no=4))


def of_rows():
    return list(_choices(lambda teacher: teacher.about_rows))


def of_tables():
    return list(_choices(lambda teacher: teacher.about_tables))
