"""How a locale writes numbers and dates, from Unicode's CLDR. This is read when a wrapper compiles, never per value."""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from fastwrap._core import DateOrder

if TYPE_CHECKING:
    import babel

Lexicon = dict[str, int]

# The value 1 marks a magnitude that counts only when it touches its number.
_MAGNITUDES = dict.fromkeys(
    "k K M B bn mn thousand million millions billion billions trillion 千 万 萬 亿 億".split(), 0
)
_MAGNITUDES |= dict.fromkeys("mil mln bln Mio Mrd Tsd TEUR T€ lakh lakhs crore crores".split(), 0)
_MAGNITUDES |= {"m": 1, "b": 1, "MM": 1}
_DATE_WORDS = "st nd rd th of er º ª ° de del 年 月 日 년 월 일".split()
_RANGE_WORDS = dict.fromkeys("- \u2013 & to until through and bis und au et al".split(), 1)
_MORE_MONTHS = {"en": {"Sept": 9}, "de": {"Mrz": 3, "Sep": 9, "Jänner": 1}, "es": {"sep": 9, "setiembre": 9}}


class Notation(NamedTuple):
    decimal: str
    group: str
    inner_group_size: int  # 2 in India
    date_order: DateOrder
    magnitudes: Lexicon
    months: Lexicon
    date_words: Lexicon  # what may stand between the parts of a date, or with the value 1, between two dates


@cache
def find_locale(name: str) -> "babel.Locale | None":
    import babel

    try:
        return babel.Locale.parse(name.replace("-", "_"))
    except (babel.UnknownLocaleError, ValueError):
        return None


def _in_any_case(lexicon: Lexicon) -> Lexicon:
    return {form: value for word, value in lexicon.items() for form in (word.lower(), word.title(), word.upper(), word)}


def _months(locale: "babel.Locale") -> Lexicon:
    names = {
        name.rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
        if not name[0].isdigit()
    }
    return _in_any_case(names | _MORE_MONTHS.get(locale.language, {}))


def _magnitudes(locale: "babel.Locale") -> Iterable[str]:
    for forms in locale.compact_decimal_formats.values():
        for patterns in forms.values():
            for pattern in patterns.values():
                if word := re.sub(r"^0+\s*|'?\.'?$|;.*", "", pattern.pattern):
                    yield word


@cache
def notation(locale: "babel.Locale") -> Notation:
    english = find_locale("en")
    assert english
    symbols = locale.number_symbols["latn"]
    order = re.search("[dMy]", locale.date_formats["short"].pattern)
    long_date = re.sub(r"'([^']*)'|[a-zA-Z]+", lambda part: f" {part[1] or ''} ", locale.date_formats["long"].pattern)
    magnitudes = _MAGNITUDES | dict.fromkeys(_magnitudes(locale), 0)
    return Notation(
        decimal=symbols["decimal"],
        group=symbols["group"],
        inner_group_size=locale.decimal_formats[None].grouping[1],
        date_order={"M": DateOrder.MONTH_FIRST, "y": DateOrder.YEAR_FIRST}.get(
            order[0] if order else "", DateOrder.DAY_FIRST
        ),
        magnitudes=_in_any_case({word: 0 for word in magnitudes if len(word) > 2}) | magnitudes,
        months=_months(english) | _months(locale),
        date_words=_in_any_case(dict.fromkeys([*_DATE_WORDS, *re.findall(r"[^\W\d]+", long_date)], 0) | _RANGE_WORDS),
    )
