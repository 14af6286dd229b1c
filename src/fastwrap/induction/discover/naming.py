"""What a column is: its name, its type, and how telling it is."""

import re
from collections.abc import Iterator, Sequence
from math import log2
from statistics import fmean

from fastwrap.analysis.prices import is_price, mentions_price
from fastwrap.analysis.text import letters_and_digits
from fastwrap.elog import program as elog
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.sample_pages import HEADINGS, SamplePage
from fastwrap.induction.selectors import plain_class
from fastwrap.induction.wanted_values import typed_value

_TELLING_NAME = re.compile("(?i)title|name|author|user|date|time|price|phone|addr|brand|sku|rating|categor|descr|summ")
_TELLING_VALUE = re.compile(r"\d{3}\D\D?\d{3,4}\D\d{3}|@|^http|^www|\d:\d\d")
_EMPTY_WORDS = frozenset("box col content data div field info inner item js link main span text value wrap".split())
_BY_TAG = dict.fromkeys(HEADINGS, "title") | {"title": "page_title", "time": "date", "address": "address", "a": "name"}
_INTEGER = re.compile("0|[1-9][0-9]{0,8}")
_DECIMAL = re.compile(r"-?\d[\d., ]*[.,]\d+")
_LONGEST_NAME = 4  # words


def as_name(text: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", text.replace("(s)", "")).lower())
    return "_".join(words) if 0 < len(words) <= _LONGEST_NAME and words[0][0].isalpha() else ""


def name_of_class(sample: SamplePage, node: int) -> str:
    written = plain_class(sample, node) or re.sub(r".*\d.*", "", sample.attributes[node].get("id", ""))
    words = as_name(written.rpartition("__")[2]).split("_")
    return "_".join([word for word in words if word not in _EMPTY_WORDS and len(word) > 1][-2:])


def _header(sample: SamplePage, node: int) -> str:
    return " ".join(map(sample.text_of, sample.cells.headers_over(node)))


def _names(column: Column, parent: ParentInstance, node: int) -> Iterator[str]:
    sample = parent.sample
    around = [
        it
        for it in [sample.element_of(node), *sample.ancestors(sample.element_of(node))][:3]
        if it > parent.scope.first
    ]
    if column.attribute:
        kind = "image" if column.attribute == "src" else "link"
        yield "_".join(dict.fromkeys(filter(None, [*name_of_class(sample, node).split("_")[-1:], kind])))
    yield as_name(column.label) if column.label.endswith(":") else ""
    yield from (as_name(sample.attributes[each].get("itemprop", "")) for each in around[:2])
    yield as_name(_header(sample, node)) if parent.scope.first else ""
    yield ("title" if any(sample.names[each] == "h1" for each in around) else "")
    if column.label:
        yield as_name(column.label)
    elif all(is_price(text, sample.language) for text in column.texts):
        yield "price"
    yield from (name_of_class(sample, each) for each in around[:2])
    yield from (_BY_TAG.get(sample.names[each], "") for each in around)
    yield "number" if all(map(_INTEGER.fullmatch, column.texts)) else "text"


def name_of(column: Column, parents: Sequence[ParentInstance]) -> str:
    at, found = next(iter(column.values.items()))
    return next(filter(None, _names(column, parents[at], found[0].first)))


def type_of(column: Column, parents: Sequence[ParentInstance]) -> tuple[elog.Type, bool] | None:
    """One that every value has, and whether it says all that the text does."""
    if column.attribute:
        return elog.Type("url"), True
    texts = column.texts
    if all(map(_INTEGER.fullmatch, texts)):
        return elog.Type("integer"), True
    language = parents[0].sample.language
    is_number = all(_DECIMAL.fullmatch(text) or _INTEGER.fullmatch(text) or is_price(text, language) for text in texts)
    kind = elog.Type("number" if is_number else "date")
    values = (typed_value(parents[at].sample, kind, match) for at, own in column.values.items() for match in own)
    return (kind, False) if max(map(len, texts)) <= 40 and None not in values else None


def _title_of(sample: SamplePage) -> str:
    return letters_and_digits(sample.text_of(sample.names.index("title"))) if "title" in sample.names else ""


def _of_markup(sample: SamplePage, node: int) -> float:
    around = [sample.element_of(node), *sample.ancestors(sample.element_of(node))][:3]
    names = [sample.names[each] for each in around]
    said = " ".join(sample.attributes[each].get(key, "") for each in around[:2] for key in ("class", "id"))
    worth = 1.0 * any("itemprop" in sample.attributes[each] for each in around[:2])
    worth += 1.2 * bool(_TELLING_NAME.search(said) or names[0] == "time") + 0.3 * bool(name_of_class(sample, around[0]))
    return worth + 3.0 * ("h1" in names) + 0.8 * (not HEADINGS.keys().isdisjoint(names))


def _of_place_on_page(column: Column, parents: Sequence[ParentInstance]) -> float:
    at, found = next(iter(column.values.items()))
    sample, node = parents[at].sample, found[0].first
    bare = {at: letters_and_digits(own[0].text) for at, own in column.values.items()}
    in_title = fmean([len(text) > 2 and text in _title_of(parents[at].sample) for at, text in bare.items()])
    headline = next((sample.start[heading] for heading in sample.headings if sample.names[heading] == "h1"), 0)
    distance = min(log2(1 + abs(sample.start[node] - headline) / 400), 2 if column.label.endswith(":") else 5)
    return 2.5 * in_title - 0.4 * distance - 2.0 * sample.is_boilerplate[node] - 2.0 * bool(column.attribute) - 0.5


def _is_telling(text: str) -> bool:
    """Return whether a text looks like what users extract: a price, a telephone number, an address or a time."""
    return len(text) < 60 and bool(_TELLING_VALUE.search(text) or mentions_price(text))


def worth_of(column: Column, parents: Sequence[ParentInstance]) -> float:
    """Below zero it is not worth a field."""
    at, found = next(iter(column.values.items()))
    (sample, scope), node, texts = parents[at], found[0].first, column.texts
    worth = 2 * len(column.values) / len(parents) + len(set(texts)) / len(texts) + _of_markup(sample, node)
    worth += 3.0 if column.label.endswith(":") else 0.7 * bool(column.label) - 0.3 * column.is_list
    worth += 1.3 * (not column.attribute and all(map(_is_telling, texts)))
    if not scope.first:
        return worth + _of_place_on_page(column, parents) - 0.4 * log2(column.peers)
    worth -= 0.5 * column.is_part
    return worth + 0.2 * log2(fmean(map(len, texts)) + 1) - 1.0 * bool(column.attribute)
