"""Reads and checks the samples that a model is trained on: known values, perhaps with the pages that they are on.

A sample is a row such as `{"_source": "arc.html", "name": "Arc lamp", "price": "$249"}`. Its values may also be nested
under their entity's name, as `infer` prints them. A field is an attribute's entity and name.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.induction.example_files import page_of, read_rows
from fastwrap.induction.examples import as_list
from fastwrap.infer.document import Document, document_of
from fastwrap.infer.sites import site_of
from fastwrap.model.description import Attribute, Field, Model, attributes_of

MOST_PAGES = 2000

Samples = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


class Sample(NamedTuple):
    values: dict[Field, list[str]]  # an empty list says that the page has none
    document: Document | None
    unit: str  # its site, or else its `place`; samples of one unit share a template, so they are not independent
    place: str  # where it was given, for messages, such as "samples.tsv:3"
    row: Mapping[str, Any]  # as it was given
    page: Capture | None
    is_circular: bool = False  # its values were read from the metadata that its page still has

    @property
    def has_values(self) -> bool:
        return any(self.values.values())


def _texts_of(key: str, items: list[Any], attribute: Attribute) -> list[str]:
    """Return the values that a sample gives for an attribute, as texts with plain spaces."""
    for item in items:
        if isinstance(item, Mapping | list) or (isinstance(item, bool) and attribute.type != "boolean"):
            raise FastwrapError(f"{key} takes a text or a list of texts")
    return [" ".join(str(item).split()) for item in items]


def _fields(row: Mapping[str, Any], model: Model, within: str | None) -> Iterator[tuple[Field, list[str]]]:
    """Yield each field of a row and of the records in it, with its texts. `within` is the entity that the row is of."""
    attributes = attributes_of(model)
    entities = {attribute.owner.lower(): attribute.owner for attribute in attributes}
    for key, value in row.items():
        if str(key).startswith("_"):
            continue
        items = as_list(value)
        owner, _, name = str(key).lower().rpartition(".")  # a key may be written as lamp.price
        named = [
            attribute
            for attribute in attributes
            if attribute.name.lower() == name and owner in ("", attribute.owner.lower())
        ]
        named = [attribute for attribute in named if attribute.owner == within] or named
        may_hold_records = name in entities or name == "record"
        if may_hold_records and items and all(isinstance(item, Mapping) for item in items):
            for item in items:
                yield from _fields(item, model, entities.get(name, within))
        elif may_hold_records and not items and not named:  # the page has no such records
            yield from ((attribute.field, []) for attribute in attributes if attribute.owner.lower() == name)
        elif len(named) == 1:
            yield named[0].field, _texts_of(key, items, named[0])
        elif named:
            raise FastwrapError(f"several entities have {key}; write {named[0].owner}.{named[0].name}")
        elif name in entities:
            raise FastwrapError(f"{key} takes a list of objects")
        else:
            hint = did_you_mean(name, [attribute.name for attribute in attributes])
            raise FastwrapError(f"the model has no attribute {key}{hint}")


def _sample_of(row: object, place: str, folder: str, model: Model, limits: Limits) -> Sample:
    if not isinstance(row, Mapping):
        raise FastwrapError("expected an object of values")
    values: dict[Field, list[str]] = {}
    for field, texts in _fields(row, model, None):
        values.setdefault(field, []).extend(texts)
    if not row.get("_source"):
        return Sample(values, document=None, unit=place, place=place, row=row, page=None)
    page = page_of(row, folder, limits)
    return Sample(values, document_of(page, limits), unit=site_of(page) or place, place=place, row=row, page=page)


def read_samples(samples: Samples, model: Model, limits: Limits) -> list[Sample]:
    """Return the samples of a file or a list, with their pages loaded. An error says which sample is at fault."""
    if isinstance(samples, str | os.PathLike):
        file = os.fspath(samples)
        keys = [attribute.name for attribute in attributes_of(model)]
        rows = [(f"{file}:{line}", row) for line, row in read_rows(file, keys)]
    else:
        file = ""
        rows = [(f"sample {number}", row) for number, row in enumerate(samples, 1)]
    if sum(isinstance(row, Mapping) and bool(row.get("_source")) for _, row in rows) > MOST_PAGES:
        raise FastwrapError(f"at most {MOST_PAGES:,} samples can have a page")
    loaded = []
    for place, row in rows:
        try:
            loaded.append(_sample_of(row, place, os.path.dirname(file), model, limits))
        except FastwrapError as error:
            raise FastwrapError(f"{place}: {error}") from None
    return loaded
