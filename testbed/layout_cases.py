"""Documents with a model each, on which `layout` may be right or wrong. They calibrate its score, and test it."""

import json
import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import fastwrap

from . import EXAMPLE_MODELS, documents
from .corpus import is_tuning_name
from .metrics import bag_f1
from .raw_pdfs import raw_pdf, rows_at, text_at

_GENERATED = 40  # documents of each kind
_LEAST_F1 = 0.9  # of a reading that counts as right


class Case(NamedTuple):
    model: object
    document: object
    pages: int | None
    is_right: Callable[[dict], bool]  # given the document's record


def _always(_record):
    return True


def _never(_record):
    return False


def _gives(wanted, record):
    return bag_f1(documents.flat(record), wanted) >= _LEAST_F1


def _gives_the_rest(wanted, record):
    """The attribute whose label is lost may be null throughout, but it must not have wrong values."""
    found = documents.flat(record)
    kept = [index for index, column in enumerate(zip(*found, strict=True)) if set(column) != {None}]
    return bag_f1(*([tuple(row[index] for index in kept) for row in rows] for rows in (found, wanted))) >= _LEAST_F1


def _has_amounts(wanted, record):
    return sorted(abs(line["amount"]) for owner in record["invoice"] for line in owner["line"]) == sorted(wanted)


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


def _with_a_label_lost(model, chance):
    """Return the model as if one attribute's label were not the one that the document has."""
    [entity] = model.roots
    lost = chance.choice(entity.attributes)
    attributes = (
        other._replace(name="unknown", evidence=()) if other is lost else other for other in entity.attributes
    )
    return model._replace(roots=(entity._replace(attributes=tuple(attributes)),))


def _generated(chance):
    for kind in (documents.table, documents.statement):
        case = kind(chance)
        other_locale = case.model._replace(locale="de" if case.model.locale == "en" else "en")
        for model in (case.model, other_locale):
            yield Case(model, case.document, None, partial(_gives, case.records))
        yield Case(_with_a_label_lost(case.model, chance), case.document, None, partial(_gives_the_rest, case.records))
        yield Case(EXAMPLE_MODELS / "invoice.toml", case.document, None, _never)
    case = documents.invoice(chance)
    for pages in (None, 2):  # the second page alone lacks some of the lines
        yield Case(case.model, case.document, pages, partial(_has_amounts, [record[-1] for record in case.records]))
    case = documents.timetable(chance)
    yield Case(case.model, case.document, None, partial(_gives, case.records))
    yield Case(EXAMPLE_MODELS / "timetable.toml", _amid_prose(_small_timetable(chance), chance), None, _always)
    yield Case(EXAMPLE_MODELS / "prices.toml", _amid_prose(_price_list(chance), chance), None, _always)


def _of_their_kind(corpus):
    """The search was tuned on all of these, so they belong to the tuning half."""
    for path in sorted(corpus.glob("ceur/*.html")):
        yield Case(EXAMPLE_MODELS / "proceedings.toml", path, None, _always)
    for path in sorted(corpus.glob("timetables/*.truth.json")):
        truth = json.loads(path.read_bytes())
        document = path.with_name(truth.get("document", path.name.replace(".truth.json", ".pdf")))
        yield Case(EXAMPLE_MODELS / "timetable.toml", document, truth["page"], _always)


def cases(corpus, is_tuning):
    first_seed = 0 if is_tuning else 10_000
    for seed in range(first_seed, first_seed + _GENERATED):
        yield from _generated(random.Random(seed))
    if is_tuning:
        yield from _of_their_kind(corpus)
    for folder, own_model in (("pdf_tables", None), ("invoices", "invoice"), ("timetables", "timetable")):
        for path in sorted(corpus.glob(f"{folder}/*.pdf")):
            if is_tuning_name(path.stem) != is_tuning:
                continue
            for model in ("proceedings", "timetable", "invoice"):
                if model != own_model:
                    yield Case(EXAMPLE_MODELS / f"{model}.toml", path, None, _never)
            if own_model == "invoice":
                amounts = json.loads(path.with_suffix(".truth.json").read_bytes())["amounts"]
                yield Case(EXAMPLE_MODELS / "invoice.toml", path, None, partial(_has_amounts, amounts))


def record_of(case):
    """Return what `layout` reads, or None if it refuses the document."""
    try:
        return fastwrap.LayoutReader(case.model, pages=case.pages).extract(case.document)
    except fastwrap.PageError:
        return None
