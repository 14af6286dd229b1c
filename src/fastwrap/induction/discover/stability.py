"""Runs drafted fields on further pages of their template, and drops those that do not work there."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fastwrap.analysis.text_style import unlikeness
from fastwrap.base.limits import Limits
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.discover.draft_text import text_of_draft
from fastwrap.induction.discover.field_drafts import DraftField

_LEAST_FURTHER_ROWS = 2  # one page may lack a field by chance
_LEAST_FILL = 0.4  # on the further pages, as a share of the fill rate on the pages that the field was drafted from
_MOST_UNLIKENESS = 0.6

Row = dict[str, Any]


def _switched_on(fields: Iterable[DraftField]) -> tuple[DraftField, ...]:
    return tuple(field._replace(is_runner_up=False, fields=_switched_on(field.fields)) for field in fields)


def _values(rows: Sequence[Row], key: str) -> list[Any]:
    """Return the values under a key in all rows. A list gives its members."""
    found = (row[key] if isinstance(row[key], list) else [row[key]] for row in rows)
    return [value for values in found for value in values if value not in (None, "")]


def _fill_rate(rows: Sequence[Row], key: str) -> float:
    return sum(row[key] not in (None, "", []) for row in rows) / max(len(rows), 1)


def _is_stable(field: DraftField, own: Sequence[Row], further: Sequence[Row]) -> bool:
    if not (own_rate := _fill_rate(own, field.name)):
        return False
    if len(further) < _LEAST_FURTHER_ROWS:
        return True
    if _fill_rate(further, field.name) < _LEAST_FILL * own_rate:
        return False
    if field.fields or field.type:
        return True
    return unlikeness(_values(own, field.name), _values(further, field.name)) <= _MOST_UNLIKENESS


def _stable(fields: Iterable[DraftField], own: Sequence[Row], further: Sequence[Row]) -> Iterator[DraftField]:
    for field in fields:
        if not _is_stable(field, own, further):
            continue
        if not field.fields:
            yield field
            continue
        inner = tuple(_stable(field.fields, _values(own, field.name), _values(further, field.name)))
        if any(not inner_field.is_runner_up for inner_field in inner):
            yield field._replace(fields=inner)


def _with_all_authors(field: DraftField, counts: Sequence[int]) -> DraftField:
    """If only some pages give several authors, those are co-authors. On every page, they would be of teasers."""
    return field._replace(is_one=False) if field.name == "author" and 1 in counts and max(counts) > 1 else field


def stable_fields(
    fields: Sequence[DraftField], own: Sequence[Page], further: Sequence[Page], limits: Limits
) -> list[DraftField]:
    """Return the fields that give values on the pages they were drafted from, and like values on the further pages."""
    # The author is read as a list, to count the authors on each page.
    probes = [field._replace(is_one=False) if field.name == "author" else field for field in _switched_on(fields)]
    wrapper = Wrapper(text_of_draft(probes), "a draft", limits)
    own_rows, further_rows = [*map(wrapper.extract, own)], [*map(wrapper.extract, further)]
    author_counts = [len(set(row.get("author", ()))) for row in (*own_rows, *further_rows)]
    return [_with_all_authors(field, author_counts) for field in _stable(fields, own_rows, further_rows)]
