"""Which phrases mention the same value."""

import re
from functools import lru_cache
from itertools import groupby

from fastwrap.model.description import Attribute

_WORD = re.compile(r"[^\W\d_]+|\d+")
_DOTTED = re.compile(r"(?<![^\W\d])([^\W\d])\.(?=[^\W\d](?![^\W\d]))")


@lru_cache(4096)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_DOTTED.sub(r"\1", text.casefold())))


def essence(text: str, attribute: Attribute) -> tuple[str, ...]:
    """Its words and numbers, without signs and final zeros, so that 3:00 P.M. is 3pm."""
    words = [same for word in _words(text) for same in _words(attribute.synonyms.get(word, word))]
    zeros = [index for index in range(1, len(words)) if words[index] == "00" and words[index - 1].isdigit()]
    return tuple(word for word, _ in groupby(word for index, word in enumerate(words) if index not in zeros)) or (text,)


def is_same(first: tuple[str, ...], second: tuple[str, ...], attribute: Attribute) -> bool:
    """One may leave out words, or letters beside a number, but no number. In a list, Mexican is not New Mexican."""
    if first == second:
        return True
    short, long = sorted((first, second), key=len)
    if [*filter(str.isdigit, short)] != [*filter(str.isdigit, long)]:
        return False
    if attribute.is_list:
        return len(short) > 1 and set(short) <= set(long)
    abbreviation, spelled = sorted(("".join(filter(str.isalpha, each)) for each in (first, second)), key=len)
    letters = iter(spelled)
    is_abbreviated = any(map(str.isdigit, short)) and all(letter in letters for letter in abbreviation)
    return is_abbreviated or set(short) <= set(long)
