"""Describes what kind of text a value is, by its length and a few traits, so that values can be compared by kind."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import log
from statistics import fmean
from typing import NamedTuple

_MOST_SAMPLED, _MOST_COMPARED = 8, 24  # values
_DIGITS_OR_WORDS = re.compile(r"(\d+)|([^\W\d_]+(?: [^\W\d_]+)*)")
_LONGEST_OUTLINED, _COUNTED_START = 60, 80  # characters
_WIDEST_LENGTH_GAP = 2.0  # of log lengths


def log_length(text: str) -> float:
    return log(len(text) + 3)  # the 3 keeps very short texts from seeming far apart


def is_url(text: str) -> bool:
    return text.startswith(("http", "/"))


class TextTraits(NamedTuple):
    """Each is from 0 to 1."""

    digits: float
    capitalised_words: float
    starts_with_digit: float
    ends_a_sentence: float
    ends_with_colon: float
    has_several_lines: float
    is_url: float


class TextStyle(NamedTuple):
    """What some texts are like on average."""

    log_length: float
    length_spread: float  # the mean deviation of `log_length`
    traits: TextTraits
    outlines: frozenset[str]  # such as "9 a, 9" for "3 May, 2024"


def _traits_of(text: str) -> TextTraits:
    start = text[:_COUNTED_START]
    words = start.split() or [""]
    return TextTraits(
        digits=min(2 * sum(map(str.isdigit, start)) / len(start), 1),
        capitalised_words=sum(word[:1].isupper() for word in words) / len(words),
        starts_with_digit=text[0].isdigit(),
        ends_a_sentence=text[-1] in '.!?"\u201c\u201d\u3002',
        ends_with_colon=text[-1] == ":",
        has_several_lines="\n" in text,
        is_url=is_url(text),
    )


def style_of(texts: Sequence[str]) -> TextStyle:
    some, lengths = texts[:: len(texts) // _MOST_SAMPLED + 1], list(map(log_length, texts))
    mean_length = fmean(lengths)
    short = (text for text in some if len(text) < _LONGEST_OUTLINED)
    return TextStyle(
        mean_length,
        fmean([abs(length - mean_length) for length in lengths]),
        TextTraits(*map(fmean, zip(*map(_traits_of, some), strict=True))),
        frozenset(_DIGITS_OR_WORDS.sub(lambda found: "9" if found[1] else "a", text) for text in short),
    )


@lru_cache(4096)
def _kind_of(start: str) -> tuple[float, ...]:
    traits = _traits_of(start)
    return log_length(start) / _WIDEST_LENGTH_GAP, traits.digits, traits.is_url, traits.has_several_lines / 2


def unlikeness(examples: Sequence[str], values: Sequence[str]) -> float:
    """Return how far the values are from their nearest example on average, from 0 for the same kind of text to 1.

    A date is near another date, and far from a place name or a paragraph. Empty texts are left out.
    """

    def kinds(texts: Sequence[str]) -> list[tuple[float, ...]]:
        return [_kind_of(text[:_COUNTED_START]) for text in texts[:: len(texts) // _MOST_COMPARED + 1] if text]

    def distance(first: tuple[float, ...], second: tuple[float, ...]) -> float:
        return min(1.0, sum(abs(one - other) for one, other in zip(first, second, strict=True)))

    known, others = set(kinds(examples)), kinds(values)
    if not known or not others:
        return 0.0
    return fmean(min(distance(example, other) for example in known) for other in others)
