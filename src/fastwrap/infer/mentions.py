"""Decides whether two phrases mention the same value, as "3:00 P.M." and "3pm" do."""

import re
from functools import lru_cache

from fastwrap.model.description import Attribute

_WORD = re.compile(r"[^\W\d_]+|\d+")
_DOTTED = re.compile(r"(?<![^\W\d])([^\W\d])\.(?=[^\W\d](?![^\W\d]))")  # the dot between two lone letters


@lru_cache(4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_DOTTED.sub(r"\1", text.casefold())))


def normalised_words(text: str, attribute: Attribute) -> tuple[str, ...]:
    """Return the text's words and numbers in lower case, with the attribute's synonyms put in.

    Signs and a 00 after a number are dropped, so "3:00 P.M." gives ("3", "pm"). So is a word that repeats the last, as
    the synonym 12 of "noon" does in "12 noon". A number that is written twice, as in "10:10", stays.
    """
    kept: list[str] = []
    previous = ""
    for written in _words(text):
        for word in _words(attribute.synonyms.get(written, written)):
            is_final_zeros = word == "00" and previous.isdigit()
            is_repeated = written.isalpha() and kept[-1:] == [word]
            if not is_final_zeros and not is_repeated:
                kept.append(word)
            previous = word
    return tuple(kept) or (text,)


def is_same(first: tuple[str, ...], second: tuple[str, ...], attribute: Attribute) -> bool:
    """Return whether two results of `normalised_words` are the same value.

    One may leave out words of the other, or letters beside a number, but no number. In a list, the shorter needs two
    words, since Mexican is not New Mexican.
    """
    if first == second:
        return True
    short, long = sorted((first, second), key=len)
    if [*filter(str.isdigit, short)] != [*filter(str.isdigit, long)]:
        return False
    if attribute.is_list:
        return len(short) > 1 and set(short) <= set(long)
    abbreviation, in_full = sorted(("".join(filter(str.isalpha, words)) for words in (first, second)), key=len)
    letters = iter(in_full)  # `in` consumes an iterator, so the abbreviation's letters must come in this order
    is_abbreviated = any(map(str.isdigit, short)) and all(letter in letters for letter in abbreviation)
    return is_abbreviated or set(short) <= set(long)
