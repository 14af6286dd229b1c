"""Plans types, and the locales that they and concepts read in."""

import re
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

from fastwrap._core import DateOrder, LocaleSource, Notations, ValueType
from fastwrap.concepts.locales import Lexicon, counted_words, date_order, find_locale, notation
from fastwrap.concepts.names import currencies
from fastwrap.elog.program import Type
from fastwrap.elog.source import Mistake, within
from fastwrap.plan.tables import NONE, Locale, Reader, Tables, add

if TYPE_CHECKING:
    import babel

# Between them they have the usual marks and both orders of day and month. A text must read alike in all that read it.
_ANY_LOCALE = ("en", "en-IN", "de", "de-CH", "fr")
# Country domains that are sold to all the world, and so say nothing of how a site writes its dates.
_GENERIC_DOMAINS = frozenset(b"ai cc co fm gg io la ly me nu sh so to tv ws".split())
_DIRECTIVES = "YymdbBaAjHIMSfpzs%"
_TYPES_WITH_TIME = (ValueType.DATETIME_VALUE, ValueType.LOCAL_DATETIME_VALUE)


def locale_named(name: str) -> "babel.Locale":
    if not (locale := find_locale(name)):
        raise Mistake(
            f'there is no locale {name}; write a language such as "de", or one with a country such as "en-GB"', name
        )
    return locale


def _lexicon(tables: Tables, words: Lexicon) -> int:
    known = next((number for number, lexicon in enumerate(tables.lexicons) if lexicon is words), None)
    return add(tables.lexicons, words) if known is None else known


def _type_words(locale: "babel.Locale", kind: int, *, is_known: bool) -> Lexicon | None:
    if kind == ValueType.PRICE_VALUE:
        from fastwrap.concepts.money import currency_codes

        return currency_codes(locale, is_known=is_known)
    if kind in (*_TYPES_WITH_TIME, ValueType.DURATION_VALUE):
        from fastwrap.concepts.times import clock_words, duration_units

        return clock_words(locale) if kind in _TYPES_WITH_TIME else duration_units(locale)
    return None


def plan_locale(
    tables: Tables, locale: "babel.Locale", kind: int = NONE, source: LocaleSource = LocaleSource.STATED_BY_WRAPPER
) -> int:
    written = notation(locale)
    type_words = _type_words(locale, kind, is_known=source != LocaleSource.ONE_OF_SEVERAL)
    magnitudes, leading_magnitudes = written.magnitudes
    first_foreign_year, last_foreign_year, calendar_offset = written.calendar
    row = Locale(
        decimal=ord(written.decimal),
        group=ord(written.group),
        inner_group_size=written.inner_group_size,
        date_order=written.date_order,
        source=source,
        has_trailing_minus=written.has_trailing_minus,
        has_triangle_minus=written.has_triangle_minus,
        first_foreign_year=first_foreign_year,
        last_foreign_year=last_foreign_year,
        calendar_offset=calendar_offset,
        currencies=_lexicon(tables, currencies(locale)),
        magnitudes=_lexicon(tables, magnitudes),
        leading_magnitudes=_lexicon(tables, leading_magnitudes),
        counted_words=_lexicon(tables, counted_words()),
        months=_lexicon(tables, written.months),
        date_words=_lexicon(tables, written.date_words),
        type_words=NONE if type_words is None else _lexicon(tables, type_words),
    )
    return tables.locales.index(row) if row in tables.locales else add(tables.locales, row)


@cache  # the kernels keep pointers into these
def _notations(locale: "babel.Locale | None", kind: int, order: DateOrder | None) -> Notations:
    """`order` is the page's order of dates, if it has a locale."""
    tables = Tables()
    if locale is None:
        for name in _ANY_LOCALE:
            plan_locale(tables, locale_named(name), kind, LocaleSource.ONE_OF_SEVERAL)
    else:
        plan_locale(tables, locale, kind, LocaleSource.STATED_BY_PAGE)
    if order is not None:
        tables.locales[0] = tables.locales[0]._replace(date_order=order)
    return Notations(tables)


def _order_of_dates(locale: "babel.Locale", domain: bytes) -> DateOrder:
    """Sites all over the world say `en` or `en-US` by default, so the country of their domain counts too."""
    if date_order(locale) != DateOrder.MONTH_FIRST:
        return date_order(locale)
    if len(domain) != 2 or not domain.isalpha() or domain in _GENERIC_DOMAINS:
        return DateOrder.MONTH_FIRST_UNLESS_DOTTED
    country = "GB" if domain == b"uk" else domain.decode().upper()
    there = find_locale(f"{locale.language}-{country}")
    if there is None or there.territory != country:
        return DateOrder.EITHER_ORDER
    if date_order(there) == DateOrder.MONTH_FIRST:
        return DateOrder.MONTH_FIRST_UNLESS_DOTTED
    is_day_first = date_order(there) == DateOrder.DAY_FIRST and not locale.territory
    return DateOrder.DAY_FIRST if is_day_first else DateOrder.EITHER_ORDER


@lru_cache(4096)
def _notations_for(language: bytes, kind: int, domain: bytes) -> Notations:
    """A page that names several languages has none. `domain` is the top-level domain of its URL."""
    tag = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]{1,8}){0,4}", language.decode("latin-1").strip().lower())
    if not tag or tag[1] in ("und", "mul", "zxx") or not (locale := find_locale(tag[0]) or find_locale(tag[1])):
        return _notations(None, kind, None)
    has_dates = kind in (ValueType.DATE_VALUE, *_TYPES_WITH_TIME)
    return _notations(locale, kind, _order_of_dates(locale, domain.lower()) if has_dates else None)


def _check_format(written: str, has_time: bool) -> None:
    letters = set()
    for found in re.finditer("%(.?)", written):
        if not found[1] or found[1] not in _DIRECTIVES:
            known = " ".join(f"%{letter}" for letter in _DIRECTIVES)
            raise Mistake(f"a format cannot have {found[0]}; it takes {known}", within(written, found.start()))
        letters.add(found[1])
    needs = ["Yy", "mbBj", "dj", *(["HI"] if has_time else []), *(["p"] if "I" in letters else [])]
    if "s" not in letters and not all(letters & set(each) for each in needs):
        raise Mistake(
            f"the format must have a year, a month and a day{', an hour, and %p with %I' * has_time}", written
        )


def _check_duration_format(written: str) -> None:
    letters = "".join(letter or "?" for letter in re.findall("%(.?)", written))
    if not letters or letters == "f" or letters not in "HMSf":
        message = (
            'the format of a duration has one or more of %H %M %S %f, in that order and with no gap, as in "%M:%S"'
        )
        raise Mistake(message, written)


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
    if row.type in (ValueType.URL_VALUE, ValueType.BOOLEAN_VALUE, ValueType.JSON_VALUE):
        return add(tables.readers, row)
    if locale:
        row = row._replace(locale=plan_locale(tables, locale, row.type))
    else:
        tables.notations_for = _notations_for
    if kind.format:
        if row.type == ValueType.DURATION_VALUE:
            _check_duration_format(kind.format)
        else:
            _check_format(kind.format, row.type in _TYPES_WITH_TIME)
        row = row._replace(format=tables.string(" ".join(kind.format.split()).encode()))
    return add(tables.readers, _with_zone(tables, row, kind.zone) if row.type in _TYPES_WITH_TIME else row)
