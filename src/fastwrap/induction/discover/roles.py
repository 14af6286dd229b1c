"""Recognises the columns that have a standard meaning: title, author, date, time, price, image, url or text.

A column (columns.py) is the values in one place of a template's pages, or of a list's records. For a page, the page
model says what its title, author, date and text are. A record's values are judged by their markup.
"""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from fastwrap.analysis.page import HEADING_RANKS
from fastwrap.analysis.prices import is_price
from fastwrap.analysis.text import has_digit, letters_and_digits, words_in
from fastwrap.elog import program as elog
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.sample_pages import Match, ParentInstance, SamplePage
from fastwrap.induction.wanted_values import typed_value

_MOST_JUDGED = 6  # values of a column
_LONGEST_DATE, _LONGEST_AUTHOR = 50, 40  # characters
_SHORTEST_TEXT = 70  # characters, as a mean
_LEAST_SHARED_WORDS = 0.4  # between a value and the page's main text
_DATE = elog.Type("date")
_PROFILE_LINK = re.compile(r"(?i)user|member|profil|author|/u/[^/]+/?$")
_MARKS_AUTHOR = re.compile(r"(?i)author|user-?_?name|poster|nick")
_TIME_OF_DAY_OR_AGO = re.compile(r"(?i)\d:\d\d|\bago\b")
_ONLY_A_TIME = re.compile(r"(?i)\d\d?:\d\d(?::\d\d)? ?(?:[ap]m)?")

Judge = Callable[[SamplePage, Match], bool]


def _is_pages_title(sample: SamplePage, value: Match) -> bool:
    is_visible = sample.names[sample.element_of(value.first)] != "title"
    shown, title = letters_and_digits(value.text), letters_and_digits(sample.page_data["title"] or "")
    is_part = len(shown) > 2 and (title.startswith(shown) or letters_and_digits(sample.title).startswith(shown))
    is_in_heading = any(sample.names[node] in HEADING_RANKS for node in sample.elements_around(value.first, 3))
    return is_visible and (shown == title != "" or (is_part and is_in_heading))


def _is_pages_author(sample: SamplePage, value: Match) -> bool:
    return value.text in sample.page_data["authors"]


def _date_in(sample: SamplePage, value: Match) -> object:
    return typed_value(sample, _DATE, value) if len(value.text) <= _LONGEST_DATE and has_digit(value.text) else None


def _is_pages_date(sample: SamplePage, value: Match) -> bool:
    return bool(sample.page_data["date"]) and str(_date_in(sample, value)) == sample.page_data["date"]


def _is_pages_text(sample: SamplePage, value: Match) -> bool:
    if len(value.text) < _SHORTEST_TEXT:
        return False
    words, main_words = set(words_in(value.text)), set(words_in(sample.main_text))
    return len(words & main_words) > _LEAST_SHARED_WORDS * len(words | main_words)


def _is_heading(sample: SamplePage, value: Match) -> bool:
    around = sample.elements_around(value.first, 3)
    return any(sample.names[node] in HEADING_RANKS and sample.text_of(node) == value.text for node in around)


def _is_records_author(sample: SamplePage, value: Match) -> bool:
    if len(value.text) > _LONGEST_AUTHOR:
        return False
    holders = [node for node in sample.elements_around(value.first, 3) if sample.text_of(node) == value.text]
    return any(
        _PROFILE_LINK.search(attributes.get("href", "")) or _MARKS_AUTHOR.search(attributes.get("class", ""))
        for attributes in (sample.attributes[node] for node in holders)
    )


def _is_records_date(sample: SamplePage, value: Match) -> bool:
    if len(value.text) > _LONGEST_DATE or "\n" in value.text:
        return False
    is_in_time = sample.names[sample.element_of(value.first)] == "time"
    return is_in_time or bool(_TIME_OF_DAY_OR_AGO.search(value.text)) or _date_in(sample, value) is not None


def _is_time(_sample: SamplePage, value: Match) -> bool:
    return bool(_ONLY_A_TIME.fullmatch(value.text))


def _is_old_price(sample: SamplePage, value: Match) -> bool:
    return sample.is_struck(value.first) and _is_price(sample, value)


def _is_price(sample: SamplePage, value: Match) -> bool:
    return is_price(value.text, sample.language)


# The first role that fits is taken.
_PRICES: dict[str, Judge] = {"old_price": _is_old_price, "price": _is_price}
_OF_A_PAGE: dict[str, Judge] = {
    **_PRICES,
    "title": _is_pages_title,
    "author": _is_pages_author,
    "date": _is_pages_date,
    "text": _is_pages_text,
}
_OF_A_RECORD: dict[str, Judge] = {
    **_PRICES,
    "time": _is_time,
    "date": _is_records_date,
    "author": _is_records_author,
    "title": _is_heading,
}


def has_fixed_link_text(column: Column, parents: Sequence[ParentInstance]) -> bool:
    """Return whether all links of a column have the same text, such as `Send a message`."""
    texts = {parents[parent].sample.text_of(matches[0].first) for parent, matches in column.values.items()}
    return len(texts) == 1 and "" not in texts


def role_of(column: Column, parents: Sequence[ParentInstance]) -> str:
    """Return the standard name that most of the column's values deserve, or an empty string."""
    if column.attribute == "src":
        return "image"
    if column.attribute:
        leads_to_profiles = all(map(_PROFILE_LINK.search, column.texts)) and not has_fixed_link_text(column, parents)
        return "author_url" if leads_to_profiles else "url"
    if column.is_list:
        return ""
    values = [(parents[parent].sample, matches[0]) for parent, matches in column.values.items()][:_MOST_JUDGED]
    judges = _OF_A_PAGE if parents[0].is_whole_page else _OF_A_RECORD
    for role, judge in judges.items():
        if 2 * sum(judge(sample, value) for sample, value in values) > len(values):
            return role
    is_long = fmean(map(len, column.texts)) >= _SHORTEST_TEXT
    return "text" if is_long and not parents[0].is_whole_page else ""
