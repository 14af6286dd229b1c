"""Finds the places in a page or a record where an example's value stands."""

import re
from collections.abc import Iterator
from itertools import islice

from fastwrap._core import SpanKind
from fastwrap.induction.sample_pages import Match, ParentInstance, as_string
from fastwrap.induction.text_index import AttributeKey, Location, is_inside_a_word
from fastwrap.induction.wanted_values import LONGEST_TYPED, Wanted

_MOST_LOCATIONS = 400
_MOST_OCCURRENCES = 4000
_FIGURE = re.compile(r"\d(?:[\d.,'\u2019]*\d)?")
_MAY_HOLD_A_VALUE = re.compile("data-|content|datetime|value|title")  # the start of an attribute's name


def _attributes_in(parent: ParentInstance) -> list[AttributeKey]:
    sample, scope = parent
    attributes = sample.index.attributes_of(scope.first, scope.last)
    if scope.kind == SpanKind.TEXT:
        return [attribute for attribute in attributes if parent.holds(attribute.node)]
    return attributes


def _typed_in_text(parent: ParentInstance, wanted: Wanted, *, is_number: bool) -> Iterator[Location]:
    """Yield the nodes that the type reads as the value. A number may also be one of several figures in a leaf."""
    sample, scope = parent
    for node in range(scope.first, scope.last + 1):
        start, end = sample.start[node], sample.end[node]
        is_short, is_leaf = end - start <= LONGEST_TYPED, not sample.names[node]
        if not parent.holds(node) or not (is_short or is_leaf):
            continue
        figures = list(_FIGURE.finditer(sample.text, start, end))
        if figures and is_short and wanted.is_met_by(sample, sample.match_at(node)):
            yield sample.index.location_of(start, end)._replace(is_whole=True)
        elif is_leaf and is_number:
            for figure in figures:
                if wanted.is_met_by(sample, Match(SpanKind.TEXT, node, node, *figure.span(), figure[0])):
                    yield sample.index.location_of(*figure.span())


def _typed_locations(parent: ParentInstance, wanted: Wanted, kind: str) -> Iterator[Location]:
    sample = parent.sample
    if kind != "url":
        yield from _typed_in_text(parent, wanted, is_number=kind in ("number", "integer"))
    for node, name, key in _attributes_in(parent):
        is_likely = kind == "url" or (len(key) <= LONGEST_TYPED and _MAY_HOLD_A_VALUE.match(name))
        if is_likely and wanted.is_met_by(sample, as_string(sample.attributes[node][name])):
            yield sample.index.location_of_attribute(node, name)


def _occurrences(parent: ParentInstance, key: str) -> tuple[list[Location], list[Location]]:
    """Return where a key is a whole node, a whole attribute or whole words; and where it is a part of a word."""
    sample, scope = parent
    whole, words, parts = list[Location](), list[Location](), list[Location]()
    for location in islice(sample.index.find(key, scope.start or 0, scope.end or 0), _MOST_OCCURRENCES):
        if location.is_whole:
            whole.append(location)
        elif is_inside_a_word(sample.text, location.start, location.end):
            parts.append(location)
        else:
            words.append(location)
    for node, name, value in _attributes_in(parent):
        if (start := value.find(key)) < 0:
            continue
        location = sample.index.location_of_attribute(node, name, is_whole=value == key)
        if location.is_whole:
            whole.append(location)
        elif is_inside_a_word(value, start, start + len(key)) or name in ("class", "style"):
            parts.append(location)
        else:
            words.append(location)
    return (whole + words)[:_MOST_LOCATIONS], parts[:_MOST_LOCATIONS]


def clear_locations(parent: ParentInstance, wanted: Wanted) -> list[Location]:
    """Return the places that have the value just as it is given, the whole nodes and attributes first."""
    index = parent.sample.index
    if wanted.nodes:
        return [index.location_of_node(wanted.nodes.first)]
    if wanted.span:
        return [index.location_of(*wanted.span)] if wanted.key else []
    if wanted.type:
        return list(dict.fromkeys(_typed_locations(parent, wanted, wanted.type.kind)))[:_MOST_LOCATIONS]
    clear, _ = _occurrences(parent, wanted.key)
    return clear


def locations_of(parent: ParentInstance, wanted: Wanted) -> list[Location]:
    """Return the clear locations. If a text has none, return where it is spelled differently, cut or interrupted."""
    if wanted.comparison != "key":
        return clear_locations(parent, wanted)
    clear, parts_of_words = _occurrences(parent, wanted.key)
    if clear:
        return clear
    index, scope = parent.sample.index, parent.scope
    elements = filter(parent.holds, index.elements_spelled_like(wanted.text))
    respelled = [index.location_of_node(node, is_whole=False) for node in elements]
    return respelled + parts_of_words or list(index.find_by_its_ends(wanted.key, scope.start or 0, scope.end or 0))
