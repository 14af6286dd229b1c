"""Samples: known values, perhaps with the pages that they are on."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.induction.example_files import page_of, read_rows
from fastwrap.induction.examples import as_list
from fastwrap.infer.document import Document, document_of
from fastwrap.infer.sites import site_of
from fastwrap.model.description import Field, Model
from fastwrap.model.tokens import IN_WORD, Span

MOST_PAGES = 2000

Samples = str | os.PathLike[str] | Iterable[Mapping[str, Any]]


class Sample(NamedTuple):
    values: dict[Field, list[str]]  # an empty list says that the page has none
    document: Document | None
    unit: str  # samples of one unit share a template, so they are no independent witnesses
    place: str
    row: Mapping[str, Any]
    page: Capture | None


def _fields(row: Mapping[str, Any], model: Model, within: str | None) -> Iterator[tuple[Field, list[str]]]:
    attributes = model.attributes()
    owners = {attribute.owner.lower(): attribute.owner for attribute in attributes}
    for key, value in row.items():
        items = as_list(value)
        if str(key).startswith("_"):
            continue
        owner, _, name = str(key).lower().rpartition(".")
        named = [
            attribute
            for attribute in attributes
            if attribute.name.lower() == name and owner in ("", attribute.owner.lower())
        ]
        named = [attribute for attribute in named if attribute.owner == within] or named
        if (
            (name in owners or name == "record")
            and all(isinstance(each, Mapping) for each in items)
            and (items or not named)
        ):
            for item in items:
                yield from _fields(item, model, owners.get(name, within))
            yield from (
                (attribute.field, []) for attribute in attributes if not items and attribute.owner.lower() == name
            )
        elif not named:
            raise FastwrapError(
                f"{key} takes a list of objects"
                if name in owners
                else f"the model has no attribute {key}{did_you_mean(name, [e.name for e in attributes])}"
            )
        elif len(named) > 1:
            raise FastwrapError(f"several entities have {key}; write {named[0].owner}.{named[0].name}")
        elif any(isinstance(each, Mapping | list) for each in items) or (
            named[0].type != "boolean" and any(isinstance(each, bool) for each in items)
        ):
            raise FastwrapError(f"{key} takes a text or a list of texts")
        else:
            yield named[0].field, [" ".join(str(each).split()) for each in items]


def read_samples(samples: Samples, model: Model, limits: Limits) -> list[Sample]:
    if isinstance(samples, str | os.PathLike):
        file = os.fspath(samples)
        keys = [attribute.name for attribute in model.attributes()]
        rows = [(f"{file}:{line}", row) for line, row in read_rows(file, keys)]
    else:
        file, rows = "", [(f"sample {number}", row) for number, row in enumerate(samples, 1)]
    if sum(isinstance(row, Mapping) and bool(row.get("_source")) for _, row in rows) > MOST_PAGES:
        raise FastwrapError(f"at most {MOST_PAGES:,} samples can have a page")
    read = []
    for place, row in rows:
        try:
            if not isinstance(row, Mapping):
                raise FastwrapError("expected an object of values")
            values: dict[Field, list[str]] = {}
            for field, texts in _fields(row, model, None):
                values.setdefault(field, []).extend(texts)
            page = page_of(row, os.path.dirname(file), limits) if row.get("_source") else None
            read.append(
                Sample(values, page and document_of(page, limits), (page and site_of(page)) or place, place, row, page)
            )
        except FastwrapError as error:
            raise FastwrapError(f"{place}: {error}") from None
    return read


def mentions_of(text: str, document: Document) -> Iterator[Span]:
    """Where the text stands as whole tokens, whatever its whitespace, without the separators at its ends."""
    words = text.split()
    for found in re.finditer(r"\s*".join(map(re.escape, words)), document.text) if words else ():
        span = document.exact_span(*found.span())
        if span and IN_WORD not in map(document.cut.__getitem__, span) and (span := document.trimmed(*span)):
            yield span
