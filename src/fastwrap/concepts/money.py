"""Which currency a sign or a word stands for."""

from functools import cache
from typing import TYPE_CHECKING

from fastwrap.concepts.locales import Lexicon, find_locale
from fastwrap.concepts.names import bare_sign, currencies

if TYPE_CHECKING:
    import babel

_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"
_OWN = {
    "EUR": "Euro Euros euro euros EURO", "USD": "US$ U$S u$s", "AUD": "AU$ Australian", "SGD": "S$",
    "DEM": "DM", "ATS": "öS",
    "CHF": "SFr. sFr", "MYR": "RM", "IDR": "Rp Rp.", "PLN": "zł", "CZK": "Kč", "HUF": "Ft", "BGN": "лв", "UAH": "грн ₴",
    "TRY": "TL ₺", "CNY": "RMB Yuan yuan", "JPY": "円 Yen yen", "KRW": "원", "PEN": "S/ S/.", "PAB": "B/.",
    "THB": "บาท ฿", "RUB": "₽", "NGN": "₦", "KZT": "₸", "BDT": "৳", "GEL": "₾", "AZN": "₼", "CRC": "₡",
    "PYG": "Gs. ₲", "VND": "đ", "CAD": "CDN$ Canadian", "MXN": "Mex$", "NZD": "NZ$",
}  # fmt: skip
_SHARED = {
    "$ \uff04": f"{_DOLLARS} ARS BRL CLP COP CUP DOP MXN UYU",
    "Dollar Dollars dollar dollars": _DOLLARS,
    "¥ ￥": "JPY CNY",
    "元": "CNY TWD HKD",
    "C$": "CAD NIO",
    "kr kr. Kr": "SEK NOK DKK ISK",
    "Rs Rs. ₨": "INR PKR LKR NPR MUR SCR",
    "Fr.": "CHF BIF CDF DJF GNF KMF RWF XAF XOF XPF",
    "lei": "RON MDL",
    "руб руб.": "RUB BYN",
}
_ALSO_WORDS = "ALL BOB CUP GEL MAD MOP PEN SOS TOP TRY".split()
_OTHER_POUNDS = {"EGP", "FKP", "GIP", "LBP", "SHP", "SSP", "SYP"}


def _in_use(locale: "babel.Locale") -> set[str]:
    """In its country or, if it names none, in all that have its language as an official one."""
    from babel.core import get_global

    official = (
        country
        for country, languages in get_global("territory_languages").items()
        for name, use in languages.items()
        if name.partition("_")[0] == locale.language and use["official_status"] in ("official", "de_facto_official")
    )
    histories = (
        get_global("territory_currencies").get(each, ())
        for each in ([locale.territory] if locale.territory else official)
    )
    return {code for history in histories for code, _, end, is_tender in history if is_tender and end is None}


@cache
def currency_codes(locale: "babel.Locale", *, is_known: bool) -> Lexicon:
    """The three letters of each code, as one number. It is 0 for a sign that could be several."""
    english, in_use = find_locale("en"), _in_use(locale) if is_known else set()
    assert english
    meanings: dict[str, set[str]] = {}
    for each in (english, locale) if is_known else (english,):
        for code, sign in each.currency_symbols.items():
            meanings.setdefault(bare_sign(sign), set()).add(code)
    meanings |= {sign: {code} for code, signs in _OWN.items() for sign in signs.split()}
    meanings |= {f"{country} $": {f"{country}D"} for country in ("US", "AU", "CA", "NZ", "HK")}
    meanings |= {sign: set(codes.split()) & in_use for signs, codes in _SHARED.items() for sign in signs.split()}
    meanings |= {"£": set() if locale.territory and in_use & _OTHER_POUNDS else {"GBP"}}
    meanings |= {code: {code} for code in english.currencies if code in currencies(locale)}
    meanings |= {word: {word} & in_use for word in _ALSO_WORDS}
    codes = {sign: int.from_bytes(min(each).encode()) for sign, each in meanings.items() if len(each) == 1}
    return dict.fromkeys(currencies(locale), 0) | codes
