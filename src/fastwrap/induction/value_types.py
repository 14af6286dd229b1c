"""Decides whether a field's example values are plain texts or have a type, by which of the two the pages have."""

from collections.abc import Sequence

from fastwrap.elog import program as elog
from fastwrap.induction.json_rules import json_rules
from fastwrap.induction.locations import clear_locations, locations_of
from fastwrap.induction.sample_pages import ParentInstance
from fastwrap.induction.wanted_values import Value, Wanted, possible_types, wanted_as

_MOST_LOOKED_FOR = 6  # values


def is_present(parent: ParentInstance, wanted: Wanted, *, clearly: bool = False) -> bool:
    """Return whether a page or a record has the value. It is there `clearly` if it is spelled just as it is given."""
    if parent.is_whole_page and wanted.comparison == "key" and wanted.key in parent.sample.leaf_keys:
        return True
    locations = clear_locations(parent, wanted) if clearly else locations_of(parent, wanted)
    return bool(locations) or any(json_rules(parent.sample, wanted))


def likeliest_type(values: Sequence[tuple[ParentInstance, Value]]) -> elog.Type | None:
    """Return the first type with which most of the values are found in their parent instances. None is plain text."""
    types = possible_types([value for _, value in values])
    if len(types) == 1:
        return types[0]
    some, best, most_found = values[:_MOST_LOOKED_FOR], None, 0
    for value_type in types:
        found = sum(
            is_present(parent, wanted_as(parent.sample, value, value_type), clearly=True) for parent, value in some
        )
        if found > most_found:
            best, most_found = value_type, found
        if most_found == len(some):
            break
    return best


def with_likeliest_type(parent: ParentInstance, value: Value) -> Wanted:
    return wanted_as(parent.sample, value, likeliest_type([(parent, value)]))
