"""Collects the words of dates in many languages from Unicode's CLDR, so that a run need not load any locale."""

from collections import defaultdict
from functools import cache

from fastwrap._core import DateWord
from fastwrap.concepts.locales import find_locale, notation

LANGUAGES = """en de de-AT fr es pt it nl sv da nb fi pl cs sk sl hu ro bg ru uk sr sr-Latn el tr id ms ca gl et lv lt
    he ar hi bn ta th""".split()


@cache
def month_names():
    """Return the lower-case names of each month. A name that means different months in two languages is left out."""
    meanings = defaultdict(set)
    for language in LANGUAGES:
        for name, number in notation(find_locale(language)).months.items():
            meanings[name.lower()].add(number)
    names = [sorted(name for name, numbers in meanings.items() if numbers == {month}) for month in range(1, 13)]
    return [" ".join(name for name in listed if " " not in name and len(name) > 2) for listed in names]


def date_words():
    words = {}
    for language in ("en", "es", "pt", "fr", "ru"):
        words |= notation(find_locale(language)).date_words
    return {word: int(kind) for word, kind in sorted(words.items()) if kind == DateWord.JOINS_PARTS}
