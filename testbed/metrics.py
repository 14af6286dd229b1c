"""Compares extracted values with labelled ones. Every score runs from 0 to 1."""

import re
import unicodedata
from collections import Counter

import fastwrap


def as_list(value):
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def without_spaces(value):
    return unicodedata.normalize("NFC", "".join(str(value).replace("\xad", "").split()))


def words_of(text):
    return tuple(re.findall(r"\w+", (text or "").lower()))


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def bag_f1(found, wanted):
    """Return the F1 of two collections, in which a repeated member counts each time. Two empty ones agree."""
    found, wanted = Counter(found), Counter(wanted)
    return 2 * (found & wanted).total() / (found.total() + wanted.total()) if found or wanted else 1.0


def values_f1(found, wanted):
    return bag_f1(map(without_spaces, as_list(found)), map(without_spaces, wanted))


def word_f1(found, wanted):
    return bag_f1(words_of(found), words_of(wanted))


def field_f1(name, found, wanted, html):
    """Return the F1 of one field on a page. The first `h1` is as good a title as the labelled one."""
    headings = fastwrap.Page(html).css("h1")[:1] if name == "title" else []
    return max(values_f1(found, accepted) for accepted in [wanted, headings] if accepted or accepted is wanted)
