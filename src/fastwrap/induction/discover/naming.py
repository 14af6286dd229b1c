"""Gives a column the name and the type that its field will have."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.analysis.page import HEADING_RANKS
from fastwrap.analysis.prices import is_price
from fastwrap.elog import program as elog
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.wanted_values import typed_value

_EMPTY_WORDS = frozenset("box col content data div field info inner item js link main span text value wrap".split())
_BY_TAG = dict.fromkeys(HEADING_RANKS, "title") | {
    "title": "page_title",
    "time": "date",
    "address": "address",
    "a": "name",
}
_INTEGER = re.compile("0|[1-9][0-9]{0,8}")
_DECIMAL = re.compile(r"-?\d[\d., ]*[.,]\d+")
_LONGEST_NAME = 4  # words
_LONGEST_TYPED = 40  # characters


class ColumnType(NamedTuple):
    type: elog.Type | None
    keeps_text: bool  # the typed value may say less than the text, as 12.5 says less than $12.50


def as_name(text: str) -> str:
    """Return `release_date` for `Release date:` or `releaseDate`. Return an empty string if it makes no name."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", text.replace("(s)", "")).lower())
    return "_".join(words) if 0 < len(words) <= _LONGEST_NAME and words[0][0].isalpha() else ""


def name_from_class(sample: SamplePage, node: int) -> str:
    """Return the last two telling words of a class or an id, such as `sale_price` for `card__sale-price-box`."""
    element_id = sample.attributes[node].get("id", "")
    written = sample.meaningful_class(node) or ("" if any(map(str.isdigit, element_id)) else element_id)
    _, _, last_part = written.rpartition("__")
    words = [word for word in as_name(last_part).split("_") if word not in _EMPTY_WORDS and len(word) > 1]
    return "_".join(words[-2:])


def _possible_names(column: Column, parent: ParentInstance, node: int) -> Iterator[str]:
    """Yield names, some of them empty, from the most reliable source to the least."""
    sample = parent.sample
    elements = [element for element in sample.elements_around(node, 3) if element > parent.scope.first]
    if column.attribute:
        kind = "image" if column.attribute == "src" else "link"
        _, _, word = name_from_class(sample, node).rpartition("_")
        yield f"{word}_{kind}" if word and word != kind else kind
    if column.has_colon:
        yield as_name(column.label)
    for element in elements[:2]:
        yield as_name(sample.attributes[element].get("itemprop", ""))
    if not parent.is_whole_page:
        yield as_name(sample.column_name(node))
    if any(sample.names[element] == "h1" for element in elements):
        yield "title"
    if column.label:
        yield as_name(column.label)
    elif all(is_price(text, sample.language) for text in column.texts):
        yield "price"
    for element in elements[:2]:
        yield name_from_class(sample, element)
    for element in elements:
        yield _BY_TAG.get(sample.names[element], "")
    yield "number" if all(map(_INTEGER.fullmatch, column.texts)) else "text"


def name_of(column: Column, parents: Sequence[ParentInstance]) -> str:
    parent, value = column.first
    return next(filter(None, _possible_names(column, parents[parent], value.first)))


def type_of(column: Column, parents: Sequence[ParentInstance]) -> ColumnType:
    """Return a type that every value has, if there is one."""
    texts, language = column.texts, parents[0].sample.language
    if column.attribute:
        return ColumnType(elog.Type("url"), keeps_text=False)
    if all(map(_INTEGER.fullmatch, texts)):
        return ColumnType(elog.Type("integer"), keeps_text=False)
    is_number = all(_DECIMAL.fullmatch(text) or _INTEGER.fullmatch(text) or is_price(text, language) for text in texts)
    value_type = elog.Type("number" if is_number else "date")
    values = (
        typed_value(parents[parent].sample, value_type, match)
        for parent, matches in column.values.items()
        for match in matches
    )
    if max(map(len, texts)) <= _LONGEST_TYPED and None not in values:
        return ColumnType(value_type, keeps_text=True)
    return ColumnType(None, keeps_text=False)
