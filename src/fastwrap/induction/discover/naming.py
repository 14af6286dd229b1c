"""Gives a column the name and the type that its field will have."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fastwrap.analysis.class_names import is_generated
from fastwrap.analysis.prices import is_price, mentions_price
from fastwrap.analysis.text import has_digit
from fastwrap.concepts.lists import read_lists
from fastwrap.elog import program as elog
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.wanted_values import typed_value

_FIELD_WORDS = read_lists("field_words.txt")
_STANDARD_WORDS = {
    word: key.removeprefix("same as ") for key, words in _FIELD_WORDS.items() if key != "words" for word in words
}
_KNOWN_WORDS = frozenset({*_FIELD_WORDS["words"], *_STANDARD_WORDS, *_STANDARD_WORDS.values()})
_BY_TAG = {"title": "page_title", "time": "date", "address": "address"}
_BY_FORM = {
    "email": re.compile(r"\S+@\S+\.\w+"),
    "website": re.compile(r"(?:https?://|www\.)\S+"),
    "phone": re.compile(r"\+?[\d (]{0,6}\d{3}\D\D?\d{3,4}[ .-]\d{3,4}"),
}
_VAGUE_WORDS = ("body", "content", "text")  # after another word, they add nothing
UNNAMED = "value"
_RECORD_WORDS = frozenset("article comment entry event job message offer post product result review thread".split())
_INTEGER = re.compile("0|[1-9][0-9]{0,8}")
_COUNT = re.compile("0|[1-9][0-9]{0,2}(?:,[0-9]{3})*")
_DECIMAL = re.compile(r"-?\d[\d., ]*[.,]\d+")
_PLAIN_NUMBER = re.compile(r"[0-9]+(?:\.[0-9][0-9]?)?")
_LABEL_OF_A_CODE = re.compile(r"(?i)\b(?:zip|code|id|sku|isbn|phone)\b|postcode")
_SHORTEST_CODE = 4  # digits
_LONGEST_NAME = 4  # words
_LONGEST_TYPED = 40  # characters


class ColumnType(NamedTuple):
    type: elog.Type | None
    keeps_text: bool  # the typed value may say less than the text, as 12.5 says less than $12.50


def as_name(text: str) -> str:
    """Return `release_date` for `Release date:` or `releaseDate`. Return an empty string if it makes no name."""
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", text.replace("(s)", "")).lower())
    return "_".join(words) if 0 < len(words) <= _LONGEST_NAME and words[0][0].isalpha() else ""


def _words_of_class(sample: SamplePage, node: int) -> list[str]:
    element_id = sample.attributes[node].get("id", "")
    written = sample.meaningful_class(node) or ("" if is_generated(element_id) else element_id)
    _, _, last_part = written.rpartition("__")
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", last_part).lower())


def name_from_class(sample: SamplePage, node: int) -> str:
    """Return the last words of a class or an id that say what a value is, such as `price` for `card__price-box`."""
    words = list(dict.fromkeys(word for word in _words_of_class(sample, node) if word in _KNOWN_WORDS))
    if len(words) > 1 and words[-1] in _VAGUE_WORDS:
        words.pop()
    return _STANDARD_WORDS.get(words[0], words[0]) if len(words) == 1 else "_".join(words[-2:])


def record_name(sample: SamplePage, node: int) -> str:
    """Return what a list's records are, by the class of one of them."""
    return next((word for word in reversed(_words_of_class(sample, node)) if word in _RECORD_WORDS), "record")


def _suits(name: str, column: Column) -> bool:
    """Return whether the values could be what a class says. An element of class `price` may hold `31 copies`."""
    if name == "date":
        return all(has_digit(text) and not _INTEGER.fullmatch(text) for text in column.texts)
    if name == "price":
        return all(map(_DECIMAL.fullmatch, column.texts))  # with a currency, they would have that role
    return name != "text"


def label_name(column: Column, parents: Sequence[ParentInstance]) -> str:
    """Return the name that the column's label or its table header gives it, or an empty string."""
    number, value = column.first
    if column.attribute:
        return ""
    if (column.has_colon or column.is_label_sure) and (name := as_name(column.label)):
        return name
    return "" if parents[number].is_whole_page else as_name(parents[number].sample.column_name(value.first))


def _possible_names(column: Column, parents: Sequence[ParentInstance]) -> Iterator[str]:
    """Yield names, some of them empty, from the most reliable source to the least."""
    number, value = column.first
    parent, node = parents[number], value.first
    sample = parent.sample
    elements = [element for element in sample.elements_around(node, 3) if element > parent.scope.first]
    class_names = [name_from_class(sample, element) for element in elements[:2]]
    if column.attribute:
        yield column.role
        return
    # A label says which price or date this is. The page model says what the page's own title, author and date are.
    label = label_name(column, parents)
    if column.role == "author" and is_usual_name(label) and label not in _STANDARD_WORDS:  # such as `Seller:`
        yield label
    if parent.is_whole_page and column.role in ("title", "author", "date"):
        yield column.role
    if (
        column.role in ("author", "date", "text")
        and column.has_colon
        and not parent.is_whole_page
        and not is_usual_name(label)
    ):  # such as `says:`
        yield column.role
    yield label
    if column.role == "author":
        yield column.role
    yield from (as_name(sample.attributes[element].get("itemprop", "")) for element in elements[:2])
    if column.role == "text" and class_names and class_names[0] in ("description", "summary", "signature"):
        yield class_names[0]
    yield column.role
    yield "title" if any(sample.names[element] == "h1" for element in elements) else ""
    yield from (name for name, form in _BY_FORM.items() if all(map(form.fullmatch, column.texts)))
    yield from (name for name in class_names if _suits(name, column))
    if all(len(text) <= _LONGEST_TYPED and mentions_price(text) for text in column.texts):
        yield "offer"
    if not parent.is_whole_page and elements and sample.names[elements[0]] == "a":
        yield "title"
    yield from (_BY_TAG.get(sample.names[element], "") for element in elements)


def names_of(column: Column, parents: Sequence[ParentInstance]) -> list[str]:
    """Return the names that would suit the column, the best first. There are none if nothing says what it is."""
    return list(dict.fromkeys(filter(None, _possible_names(column, parents))))


def is_usual_name(name: str) -> bool:
    """Return whether a name ends in a word that many sites use for a field, as `listed_height` does."""
    words = [word for word in name.split("_") if not word.isdigit()]
    return bool(words) and (words[-1] in _KNOWN_WORDS or words[-1].removesuffix("s") in _KNOWN_WORDS)


def _is_a_code(column: Column, texts: Sequence[str]) -> bool:
    """Return whether digits may be a postcode or the like. As a number, another page's code could lose its first 0."""
    lengths = set(map(len, texts))
    return (len(lengths) == 1 and min(lengths) >= _SHORTEST_CODE) or bool(_LABEL_OF_A_CODE.search(column.label))


def type_of(column: Column, parents: Sequence[ParentInstance]) -> ColumnType:
    """Return a type that every value has, if there is one."""
    texts, language = column.bare_texts, parents[0].sample.language
    if column.attribute:
        return ColumnType(elog.Type("url"), keeps_text=False)
    if all(map(str.isdigit, texts)) and _is_a_code(column, texts):
        return ColumnType(None, keeps_text=False)
    if all(map(_INTEGER.fullmatch, texts)):
        return ColumnType(elog.Type("integer"), keeps_text=False)
    is_number = all(_DECIMAL.fullmatch(text) or _INTEGER.fullmatch(text) or is_price(text, language) for text in texts)
    is_count = all(map(_COUNT.fullmatch, texts))
    value_type = elog.Type("integer" if is_count else "number" if is_number else "date")
    values = (
        typed_value(parents[parent].sample, value_type, match)
        for parent, matches in column.values.items()
        for match in matches
    )
    may_be_typed = is_number or column.label or column.role or not parents[0].is_whole_page
    if may_be_typed and max(map(len, texts)) <= _LONGEST_TYPED and None not in values:
        return ColumnType(value_type, keeps_text=not is_count and not all(map(_PLAIN_NUMBER.fullmatch, texts)))
    return ColumnType(None, keeps_text=False)
