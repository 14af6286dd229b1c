"""Scores a column by how likely a user is to want it as a field."""

import re
from collections.abc import Sequence
from math import log2
from statistics import fmean

from fastwrap.analysis.page import HEADING_RANKS
from fastwrap.analysis.prices import mentions_price
from fastwrap.analysis.text import letters_and_digits
from fastwrap.base.scorer import LARGE, MEDIUM, SMALL, TINY, Score, Scorer
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.discover.naming import as_name, is_usual_name, name_from_class, names_of
from fastwrap.induction.discover.roles import has_fixed_link_text
from fastwrap.induction.sample_pages import ParentInstance, SamplePage

column_worth = Scorer(
    "column_worth",
    {
        "share_with_a_value": MEDIUM,
        "share_of_distinct_values": MEDIUM,
        "has_label": SMALL,
        "label_has_colon": MEDIUM,
        "is_list_with_no_colon": -SMALL,
        "values_are_telling": MEDIUM,  # prices, telephone numbers, addresses or times
        "is_url": -MEDIUM,
        "has_itemprop": MEDIUM,
        "class_names_a_usual_field": MEDIUM,
        "has_meaningful_class": SMALL,
        "is_in_heading": SMALL,
        "is_in_h1": LARGE,
        "has_a_name": MEDIUM,
        "label_is_a_usual_name": MEDIUM,
        "is_constant": -MEDIUM,  # times the log of the number of pages or records
        "is_made_of_parts": -SMALL,  # a short value in several nodes
        "is_link_to_author": SMALL,
        "is_link_with_fixed_text": -MEDIUM,  # such as Reply
        "is_title": MEDIUM,  # this and the next four are the column's role
        "is_author": MEDIUM,
        "is_date": MEDIUM,
        "is_price": SMALL,
        "is_text": SMALL,
        "is_hidden": -MEDIUM,
        # Of a field of the page.
        "is_of_page": -SMALL,
        "share_in_title": MEDIUM,
        "log_distance_from_headline": -SMALL,
        "is_boilerplate": -MEDIUM,
        "log_peers": -SMALL,
        "is_title_element": -LARGE,
        # Of a field of a record.
        "is_part_of_text": -SMALL,
        "log_length": TINY,
    },
)

_USUAL_FIELD = re.compile("(?i)title|name|author|user|date|time|price|phone|addr|brand|sku|rating|categor|descr|summ")
_PHONE_ADDRESS_OR_TIME = re.compile(r"\d{3}\D\D?\d{3,4}\D\d{3}|@|^http|^www|\d:\d\d")
_LONGEST_TELLING = 60  # characters
_NEAR_HEADLINE = 400  # characters; distances are counted in doublings of this
_FARTHEST, _FARTHEST_WITH_COLON = 5, 2  # doublings


def _is_telling(text: str) -> bool:
    return len(text) < _LONGEST_TELLING and bool(_PHONE_ADDRESS_OR_TIME.search(text) or mentions_price(text))


def _worth_of_markup(sample: SamplePage, node: int) -> Score:
    elements = sample.elements_around(node, 3)
    tags, nearest = (
        [sample.names[element] for element in elements],
        [sample.attributes[element] for element in elements[:2]],
    )
    names = " ".join(attributes.get(key, "") for attributes in nearest for key in ("class", "id"))
    return column_worth(
        has_itemprop=any("itemprop" in attributes for attributes in nearest),
        class_names_a_usual_field=bool(_USUAL_FIELD.search(names)) or tags[0] == "time",
        has_meaningful_class=bool(name_from_class(sample, elements[0])),
        is_in_heading=any(tag in HEADING_RANKS for tag in tags),
        is_in_h1="h1" in tags,
    )


def _worth_of_place(column: Column, pages: Sequence[ParentInstance]) -> Score:
    def is_in_title(page: int) -> bool:
        letters = letters_and_digits(column.values[page][0].text)
        return len(letters) > 2 and letters in letters_and_digits(pages[page].sample.title)

    page, value = column.first
    sample = pages[page].sample
    distance = log2(1 + abs(sample.start[value.first] - sample.headline_start) / _NEAR_HEADLINE)
    return column_worth(
        is_of_page=1,
        share_in_title=fmean(map(is_in_title, column.values)),
        log_distance_from_headline=min(distance, _FARTHEST_WITH_COLON if column.has_colon else _FARTHEST),
        is_boilerplate=sample.is_boilerplate[value.first],
        log_peers=log2(column.peers),
        is_title_element=sample.names[sample.element_of(value.first)] == "title",
    )


def worth_of(column: Column, parents: Sequence[ParentInstance]) -> Score:
    """Return the column's score. Below zero, it is not worth a field."""
    (parent, value), texts = column.first, column.texts
    worth = _worth_of_markup(parents[parent].sample, value.first) + column_worth(
        share_with_a_value=len(column.values) / len(parents),
        share_of_distinct_values=len(set(texts)) / len(texts),
        has_label=bool(column.label),
        label_has_colon=column.has_colon,
        is_list_with_no_colon=column.is_list and not column.has_colon,
        values_are_telling=not column.attribute and all(map(_is_telling, texts)),
        is_url=bool(column.attribute),
        has_a_name=not column.attribute and bool(names_of(column, parents)),
        label_is_a_usual_name=bool(column.label) and is_usual_name(as_name(column.label)),
        is_constant=log2(len(column.values)) if column.is_constant else 0,
        is_made_of_parts=value.last > value.first + 1
        and len(value.text) < _LONGEST_TELLING
        and column.role not in ("date", "price"),
        is_link_to_author=column.role == "author_url",
        is_link_with_fixed_text=column.attribute == "href" and has_fixed_link_text(column, parents),
        is_hidden=parents[parent].sample.is_hidden(value.first),
        is_title=column.role == "title",
        is_author=column.role == "author",
        is_date=column.role == "date",
        is_price=column.role == "price",
        is_text=column.role == "text",
    )
    if parents[parent].is_whole_page:
        return worth + _worth_of_place(column, parents)
    return worth + column_worth(is_part_of_text=column.is_part, log_length=log2(fmean(map(len, texts)) + 1))
