"""Whether to accept what the search of `layout` finds, on documents of the model's kind and of other kinds."""

import json
import random
from contextlib import suppress
from unittest import mock

import fastwrap
from fastwrap.base.scorer import Score
from fastwrap.layout import analysis
from fastwrap.layout.acceptance import acceptance
from testbed import EXAMPLE_MODELS, documents
from testbed.corpus import CORPUS, is_tuning_name
from testbed.raw_pdfs import raw_pdf, rows_at, text_at

from .fitting import yes_or_no

_GENERATED = 40  # documents of each kind


def _amid_prose(rows, chance):
    prose = (text_at(50, 380 + 12 * line, documents.PROSE) for line in range(chance.randint(0, 36)))
    return raw_pdf(rows_at(100, (50, 250, 320, 390)[: len(rows[0])], rows, has_header=False) + "".join(prose))


def _price_list(chance):
    things = chance.choices(documents.THINGS, k=chance.randint(3, 16))
    return [(thing, f"{chance.uniform(1, 300):.2f}") for thing in things]


def _small_timetable(chance):
    starts, step = sorted(chance.sample(range(400, 600, 10), 3)), chance.randint(2, 9)
    stops = enumerate(chance.sample(documents.STOPS, chance.randint(4, 7)))
    return [(stop, *("{}:{:02}".format(*divmod(start + step * at, 60)) for start in starts)) for at, stop in stops]


def _cases():
    """Yield a model's name, a document, the pages to read, and whether the document is of the model's kind."""
    for path in sorted(CORPUS.glob("ceur/*.html")):
        yield "proceedings", path, None, True
    for path in sorted(CORPUS.glob("timetables/*.truth.json")):
        truth = json.loads(path.read_bytes())
        document = path.with_name(truth.get("document", path.name.replace(".truth.json", ".pdf")))
        yield "timetable", document, truth["page"], True
    for chance in map(random.Random, range(_GENERATED)):
        yield "timetable", documents.timetable(chance).document, None, True
        yield "timetable", _amid_prose(_small_timetable(chance), chance), None, True
        yield "prices", _amid_prose(_price_list(chance), chance), None, True
    for folder in ("pdf_tables", "invoices", "timetables"):
        for path in sorted(CORPUS.glob(f"{folder}/*.pdf")):
            if is_tuning_name(path.stem):
                yield "proceedings", path, None, False
                if folder != "timetables":
                    yield "timetable", path, None, False


def of_documents():
    choices, scores = [], []

    def noted(document, found):
        scores.append(acceptance(document, found))
        return Score(1.0)

    for model, document, pages, is_right in _cases():
        with mock.patch.object(analysis, "acceptance", noted), suppress(fastwrap.PageError):
            fastwrap.LayoutReader(EXAMPLE_MODELS / f"{model}.toml", pages=pages).extract(document)
        while scores:
            choices.append(yes_or_no(model, scores.pop().features(), is_right))
    return choices
