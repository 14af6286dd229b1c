"""Plans types, and the locales that they and concepts read in."""

import re
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from fastwrap._core import DateOrder, Notations, ValueType
from fastwrap.concepts.locales import Lexicon, find_locale, notation
from fastwrap.concepts.names import currencies
from fastwrap.elog.program import Type
from fastwrap.elog.source import Mistake, within
from fastwrap.plan.tables import NONE, Locale, Reader, Tables, add

if TYPE_CHECKING:
    import babel

# Between them they have the usual marks and both orders of day and month. A text must read alike in all that read it.
_ANY_LOCALE = ("en", "en-IN", "de", "de-CH", "fr")
_DIRECTIVES = "YymdbBaAjHIMSfpzs%"


def locale_named(name: str) -> "babel.Locale":
    if not (locale := find_locale(name)):
        raise Mistake(
            f'there is no locale {name}; write a language such as "de", or one with a country such as "en-GB"', name
        )
    return locale


def _lexicon(tables: Tables, words: Lexicon) -> int:
    known = next((number for number, each in enumerate(tables.lexicons) if each is words), None)
    return add(tables.lexicons, words) if known is None else known


def _type_words(locale: "babel.Locale", kind: int, is_known: bool) -> Lexicon | None:
    if kind == ValueType.PRICE_VALUE:
        from fastwrap.concepts.money import currency_codes

        return currency_codes(locale, is_known=is_known)
    if kind in (ValueType.DATETIME_VALUE, ValueType.DURATION_VALUE):
        from fastwrap.concepts.times import clock_words, duration_units

        return clock_words(locale) if kind == ValueType.DATETIME_VALUE else duration_units(locale)
    return None


def plan_locale(tables: Tables, locale: "babel.Locale", kind: int = NONE, *, is_known: bool = True) -> int:
    own, words = notation(locale), _type_words(locale, kind, is_known)
    lexicons = [_lexicon(tables, each) for each in (currencies(locale), *own.magnitudes, own.months, own.date_words)]
    marks = ord(own.decimal), ord(own.group), own.inner_group_size
    numbers = (*marks, own.date_order, own.has_trailing_minus, *own.calendar)
    row = Locale._make([*numbers, *lexicons, NONE if words is None else _lexicon(tables, words)])
    return tables.locales.index(row) if row in tables.locales else add(tables.locales, row)


@cache  # the kernels keep pointers into these
def _notations(locale: "babel.Locale | None", kind: int) -> Notations:
    tables = Tables()
    for each in [locale] if locale else map(locale_named, _ANY_LOCALE):
        plan_locale(tables, each, kind, is_known=locale is not None)
    if locale and tables.locales[0].date_order == DateOrder.MONTH_FIRST:
        tables.locales[0] = tables.locales[0]._replace(date_order=DateOrder.MONTH_FIRST_UNLESS_DOTTED)
    return Notations(tables)


@lru_cache(1024)
def _notations_for(language: bytes, kind: int) -> Notations:
    """A page that names several languages has none."""
    tag = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,4}", language.decode("latin-1").strip().lower())
    is_language = tag and tag[1] not in ("und", "mul", "zxx")
    return _notations((find_locale(tag[0]) or find_locale(tag[1])) if tag and is_language else None, kind)


def _check_format(written: str, has_time: bool) -> None:
    letters = set()
    for found in re.finditer("%(.?)", written):
        if not found[1] or found[1] not in _DIRECTIVES:
            known = " ".join(f"%{letter}" for letter in _DIRECTIVES)
            raise Mistake(f"a format cannot have {found[0]}; it takes {known}", within(written, found.start()))
        letters.add(found[1])
    needs = ["Yy", "mbBj", "dj", *["HI"] * has_time, *["p"] * ("I" in letters)]
    if "s" not in letters and not all(letters & set(each) for each in needs):
        raise Mistake(
            f"the format must have a year, a month and a day{', an hour, and %p with %I' * has_time}", written
        )


def _with_zone(tables: Tables, row: Reader, name: str) -> Reader:
    from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

    from fastwrap.concepts.times import offset_in, zone_names

    try:
        zone = ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise Mistake(f'there is no time zone {name}; write one such as "Europe/Berlin" or "UTC"', name) from None
    number = add(tables.zones, partial(offset_in, zone)) if zone else NONE
    return row._replace(zone=number, zone_names=add(tables.lexicons, zone_names(zone)))


def plan_reader(tables: Tables, kind: Type, usual_locale: "babel.Locale | None") -> int:
    row = Reader(ValueType[f"{kind.kind.upper()}_VALUE"], slot=tables.new_slot())
    locale = locale_named(kind.locale) if kind.locale else usual_locale
    if row.type in (ValueType.URL_VALUE, ValueType.BOOLEAN_VALUE):
        return add(tables.readers, row)
    if locale:
        row = row._replace(locale=plan_locale(tables, locale, row.type))
    else:
        tables.notations_for = _notations_for
    if kind.format:
        _check_format(kind.format, row.type == ValueType.DATETIME_VALUE)
        row = row._replace(format=tables.string(" ".join(kind.format.split()).encode()))
    return add(tables.readers, _with_zone(tables, row, kind.zone) if row.type == ValueType.DATETIME_VALUE else row)
