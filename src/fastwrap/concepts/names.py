"""The built-in word lists: currencies and countries, in English and in the wrapper's locale."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from fastwrap._core import HAS_NO_FRACTIONS, HAS_THOUSANDTHS, HOME_CURRENCY, USUAL_CURRENCY
from fastwrap.concepts.locales import Lexicon, find_locale, home_country

if TYPE_CHECKING:
    import babel

# What people write and CLDR's English data does not have.
_MORE_CURRENCIES = """DM öS FF Fr. SFr. sFr Pta Ptas Lit. hfl mk Esc. US$ C$ S$ AU$ Rs Rs. RM Rp Rp. kr kr. Kr
    zł Kč Ft lei лв руб руб. грн TL RMB 円 元 원 Euro Euros euro euros EURO Dollar Dollars dollar dollars Yen
    yen Yuan yuan S/ S/. B/. Bs. Gs. บาท đ""".split()
_MORE_COUNTRIES = """USA, U.S.A., U.S., UK, U.K., UAE, United States of America, Great Britain, Czech
    Republic, Turkey, Ivory Coast, Burma, Myanmar, Swaziland, Macedonia, East Timor, Cabo Verde, Hong Kong,
    Macao, Macau, Palestine, Congo, Republic of the Congo, Democratic Republic of the Congo, Russian
    Federation, Republic of Korea, Viet Nam, Holland, England, Scotland, Wales, Northern Ireland"""
_USUAL_CODES = "USD EUR GBP CHF JPY CNY INR KRW CAD AUD SEK NOK DKK PLN CZK HUF BRL MXN ZAR CLP PYG".split()
# Codes, and signs that CLDR's English data lacks. ¥ is also the yuan, whose prices have no third decimal either.
_WITHOUT_FRACTIONS = "IDR VND JPY KRW CLP COP PYG HUF ISK IRR UZS XAF XOF Rp Rp. đ ￥ 円 Yen yen 원 Ft Gs. ₲".split()
_WITH_THOUSANDTHS = "BHD IQD JOD KWD LYD OMR TND ₿".split()
_NOT_COUNTRIES = {"EU", "EZ", "UN", "QO", "XA", "XB", "ZZ"}
_NOT_CURRENCIES = {"XXX", "XTS"}
_LAST_CURRENCY_SIGN = 0xFFE6


def _with_english(locale: "babel.Locale | None") -> list["babel.Locale"]:
    return [each for each in (find_locale("en"), locale) if each]


def bare_sign(sign: str) -> str:
    """CLDR puts marks of direction round some, which pages leave out."""
    return " ".join(re.sub("[\u200e\u200f\u061c]", "", sign).split())


def _with_signs(names: Iterable[str], locale: "babel.Locale | None") -> Iterator[str]:
    """Yield the names, and after each code the signs that stand for it in the locale or else in English."""
    symbols: dict[str, str] = {}
    for source in _with_english(locale):
        symbols |= source.currency_symbols
    for name in names:
        yield name
        yield bare_sign(symbols.get(name, name))


def _home_currencies(locale: "babel.Locale | None") -> list[str]:
    from babel.core import get_global

    country = home_country(locale) if locale else None
    history = get_global("territory_currencies").get(country, ()) if country else ()
    return [code for code, _, end, is_tender in history if is_tender and end is None]


@cache
def currencies(locale: "babel.Locale | None") -> Lexicon:
    signs = [chr(code) for code in range(_LAST_CURRENCY_SIGN + 1) if unicodedata.category(chr(code)) == "Sc"]
    names = [*signs, *_MORE_CURRENCIES]
    for each in _with_english(locale):
        names += [str(code) for code in each.currencies if code not in _NOT_CURRENCIES]
        names += [bare_sign(sign) for code, sign in each.currency_symbols.items() if code not in _NOT_CURRENCIES]
    names += [name.replace(" ", "\u202f") for name in names if " " in name]
    flags = dict.fromkeys(names, 0) | dict.fromkeys([*_MORE_CURRENCIES, *_USUAL_CODES], USUAL_CURRENCY)
    for flag, flagged in (
        (HOME_CURRENCY, _home_currencies(locale)),
        (HAS_NO_FRACTIONS, _WITHOUT_FRACTIONS),
        (HAS_THOUSANDTHS, _WITH_THOUSANDTHS),
    ):
        for name in flags.keys() & _with_signs(flagged, locale):
            flags[name] |= flag
    return flags


def _spellings(name: str) -> Iterator[str]:
    for joined in {name, name.replace(" & ", " and ")}:
        for full in {joined, re.sub(r"^St\. ", "Saint ", joined)}:
            for plain in {full, full.replace("\u2019", "'")}:
                yield from (plain, plain.upper())


@cache
def countries(locale: "babel.Locale | None") -> Lexicon:
    names = re.split(r",\s+", _MORE_COUNTRIES)
    for each in _with_english(locale):
        names += [name for code, name in each.territories.items() if code.isalpha() and code not in _NOT_COUNTRIES]
    return {spelling: 0 for name in names for spelling in _spellings(" ".join(name.split()))}
