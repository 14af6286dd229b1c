"""How a locale writes numbers and dates, from Unicode's CLDR. This is read when a wrapper compiles, never per value."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from fastwrap._core import DateOrder, DateWord
from fastwrap.concepts.magnitudes import COUNTED_WORDS, magnitudes

if TYPE_CHECKING:
    import babel

Lexicon = dict[str, int]

_DATE_WORDS = "st nd rd th day of er º ª ° de del 年 月 日 년 월 일 พ.ศ. ค.ศ.".split()
_RANGE_WORDS = "- \u2013 \u2014 ~ \u301c \uff5e & + to until through and bis und au et al".split()
# By language, the years that belong to another calendar, and what makes them Gregorian where only the year differs.
_BUDDHIST, _HIJRI = (2400, 2700, -543), (1200, 1599, 0)
_CALENDARS = dict.fromkeys(("th", "lo", "km"), _BUDDHIST) | {"ne": (2050, 2199, 0), "he": (5000, 5999, 0)}
_CALENDARS |= dict.fromkeys(("ar", "fa", "ps", "ur", "ckb", "mzn", "lrc"), _HIJRI)
_MORE_MONTHS = {"en": {"Sept": 9}, "de": {"Mrz": 3, "Sep": 9, "Jänner": 1}, "es": {"sep": 9, "setiembre": 9}}


class Notation(NamedTuple):
    decimal: str
    group: str
    inner_group_size: int  # 2 in India
    date_order: DateOrder
    has_trailing_minus: bool
    has_triangle_minus: bool
    calendar: tuple[int, int, int]
    magnitudes: tuple[Lexicon, Lexicon]
    months: Lexicon
    date_words: Lexicon  # what may stand between the parts of a date, or between two dates


@lru_cache(1024)
def find_locale(name: str) -> "babel.Locale | None":
    import babel

    try:
        return babel.Locale.parse(name.replace("-", "_"))
    except (babel.UnknownLocaleError, ValueError):
        return None


def in_any_case(lexicon: Lexicon) -> Lexicon:
    return {form: value for word, value in lexicon.items() for form in (word.lower(), word.title(), word.upper(), word)}


def _months(locale: "babel.Locale") -> Lexicon:
    names = {
        name.rstrip("."): number
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
        if not name[0].isdigit()
    }
    return in_any_case(names | _MORE_MONTHS.get(locale.language, {}))


@cache
def counted_words() -> Lexicon:
    return in_any_case(dict.fromkeys(COUNTED_WORDS, 0))


def date_order(locale: "babel.Locale") -> DateOrder:
    first_part = re.search("[dMy]", locale.date_formats["short"].pattern)
    orders = {"M": DateOrder.MONTH_FIRST, "y": DateOrder.YEAR_FIRST}
    return orders.get(first_part[0] if first_part else "", DateOrder.DAY_FIRST)


def home_country(locale: "babel.Locale") -> str | None:
    """Return the locale's country, or else the country that its language is most likely to mean."""
    from babel.core import get_global, parse_locale

    likely = get_global("likely_subtags").get(locale.language)
    return locale.territory or (parse_locale(likely)[1] if likely else None)


@cache
def notation(locale: "babel.Locale") -> Notation:
    english = find_locale("en")
    assert english
    symbols = locale.number_symbols["latn"]
    long_date = re.sub(r"'([^']*)'|[a-zA-Z]+", lambda part: f" {part[1] or ''} ", locale.date_formats["long"].pattern)
    joints = dict.fromkeys([*_DATE_WORDS, *re.findall(r"[^\s\d.,/-]+", long_date)], DateWord.JOINS_PARTS)
    return Notation(
        decimal=symbols["decimal"],
        group=symbols["group"],
        inner_group_size=locale.decimal_formats[None].grouping[1],
        date_order=date_order(locale),
        has_trailing_minus=locale.currency_formats["standard"].pattern.endswith("-"),
        has_triangle_minus=locale.language in ("ja", "ko"),
        calendar=_CALENDARS.get(locale.language, (0, 0, 0)),
        magnitudes=magnitudes(locale),
        months=_months(english) | _months(locale),
        date_words=in_any_case({**joints, **dict.fromkeys(_RANGE_WORDS, DateWord.JOINS_RANGE)}),
    )
