"""Numbers and dates: right, or null."""

from datetime import date
from decimal import Decimal

import babel
import pytest
from babel.dates import format_date
from babel.numbers import format_compact_currency, format_compact_decimal, format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from fastwrap import build, many, one

from ..conftest import EFFORT
from .test_language import values

LOCALES = [
    "en",
    "en_GB",
    "en_IN",
    "de",
    "de_CH",
    "fr",
    "es",
    "it",
    "pt_BR",
    "pl",
    "ru",
    "sv",
    "hu",
    "ja",
    "ko",
    "zh",
    "tr",
]
READERS = {locale: build({"n": one("p").number(locale), "d": one("p").date(locale)}) for locale in LOCALES}


def typed(kind, locale, text):
    return build({"v": getattr(one("div"), kind)(locale)}).extract(f"<div>{text}")["v"]


# From a billion on, Babel loses some of the apostrophes of de_CH.
@given(st.sampled_from(LOCALES), st.integers(-(10**10), 10**10))
def test_numbers_as_babel_writes_them(locale, cents):
    number = Decimal(cents) / 100
    for text in (format_decimal(number, locale=locale), format_currency(abs(number), "EUR", locale=locale)):
        assert abs(READERS[locale].extract(f"<p>{text}")["n"]) == abs(float(number)), text
    assert READERS[locale].extract(f"<p>{format_decimal(number, locale=locale)}")["n"] == float(number)


@given(st.sampled_from(LOCALES), st.dates(date(1000, 1, 1)), st.sampled_from(["medium", "long", "full", "yyyy-MM-dd"]))
def test_dates_as_babel_writes_them(locale, day, form):
    text = format_date(day, form, locale)
    assert READERS[locale].extract(f"<p>{text}")["d"] == day, text


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("en", "only $.99!", 0.99),
        ("en", "No.5", 5),
        ("en", "−EUR 5", -5),
        ("en", "$-5", -5),
        ("en", "–5.2", -5.2),
        ("en", "SKU-5", 5),
        ("en", "2.00 m", 2),
        ("en", "12 kg.", 12),
        ("en", "0.1234567890123456789", 0.1234567890123456789),
        ("fr", "1 234,5 €", 1234.5),
        ("de-CH", "CHF 1'234.50", 1234.5),
        ("de", "12,- €", 12),
        ("ja", "１２３円", 123),
        *[("en", text, None) for text in ("0,500", "12,34", "1,2345", "1.2.3", "5-7", "1½", "1e5", "NaN", "1 ½")],
        *[("de", text, None) for text in ("12.50", "1 234", ".5", "-,99 €")],
        # Markup between digits.
        ("en", "<sup>$</sup>18<sup>49</sup>", 18.49),
        ("en", "$1,299.<sup>00</sup>", 1299),
        ("en", "$18<sup>.49</sup>", 18.49),
        ("fr", "12<sup>€99</sup>", 12.99),
        ("nl", "74 <sup>95</sup>", 74.95),
        ("en", "$10⁹⁹", 10.99),
        ("en", "<b>$12</b><b>.</b><b>99</b>", 12.99),
        ("en", "12<!-- -->34", 1234),
        ("en", "$12.50<sup>2</sup>", 12.5),
        ("en", "1,204<sup>[3]</sup>", 1204),
        ("en", "$12<sup><a href=#n>13</a></sup>", 12),
        ("en", "120 m<sup>2</sup>", 120),
        ("en", "1<sup>st</sup>", 1),
        *[
            ("en", text, None)
            for text in """$12<sup>1</sup> 10<sup>6</sup> 10<sup>12</sup> 2<sup>32</sup> 10⁶ 10⁻³ 10<sup>-3</sup>
            $3.45<sup>9</sup> 2019.<sup>12</sup> $12<b>99</b> 12<sub>2</sub> 12₂""".split()
        ],
        # Signs.
        ("de-CH", "CHF-1'234.50", -1234.5),
        ("de-CH", "CHF-5", -5),
        ("de-CH", "TOP-10", None),
        ("en", "($5.25)", -5.25),
        ("en", "$ (1,204)", -1204),
        ("de", "(5,25 €)", -5.25),
        ("en", "Shipping ($5.25)", 5.25),
        ("en", "($5.25) shipping", 5.25),
        ("en", "(12)", 12),
        ("en", "<table><td>(1,204)</table>", -1204),
        ("en", "<table><td>(12) reviews</table>", 12),
        ("en", "<table><td>(12 reviews)</table>", 12),
        ("en", "<table><td>(45%)</table>", None),
        ("en", "<table><td>(1,204<td></table>", None),
        ("en", "− 5", -5),
        ("en", "- $5.00", None),
        ("en", "- 5 eggs", 5),
        ("de", "1.234,50-", None),
        ("de", "5-Sterne", 5),
        ("es-PE", "S/.45", 45),
        ("es-PA", "B/.45", 45),
        # Magnitudes.
        ("en", "$62K", 62_000),
        ("en", "$5m", 5_000_000),
        ("en", "3 million", 3_000_000),
        ("en", "1.1 billion", 1_100_000_000),
        ("en", "1.5 lakh crore", 1.5e12),
        ("de", "2 Mio. €", 2_000_000),
        ("de", "2 Billionen", 2e12),
        ("de", "5 TEUR", 5000),
        ("sv", "5 MSEK", 5_000_000),
        ("ko", "4,500만원", 45_000_000),
        ("ja", "1.2万円", 12_000),
        ("sw", "bilioni 34", 34e9),
        ("sw", "elfu -3", -3000),
        ("en", "79¢", 0.79),
        ("en", "5 Kg", 5),
        ("en", "5 kr", 5),
        ("en", "80m²", 80),
        *[("en", text, None) for text in ("5m", "300 K", "$5 T-shirt", ".99¢", "79 cents", "4k7")],
        ("en-GB", "1.8m", None),
        ("ko", "3조각", None),
        ("ja", "1万2000円", None),
    ],
)
def test_numbers(locale, text, expected):
    assert typed("number", locale, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("007", 7), ("12.00", 12), ("1.000", None), (str(2**63 - 1), 2**63 - 1), (str(2**63), None)]
)
def test_integers(text, expected):
    assert typed("integer", "en", text) == expected


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("en", "03/04/2021", "2021-03-04"),
        ("en-GB", "03/04/2021", "2021-04-03"),
        ("en", "Posted on the 1st of SEPT. 2021 at 10:30", "2021-09-01"),
        ("de", "2021-03-05T23:00:00Z", "2021-03-05"),
        ("de", "05-Mar-2021", "2021-03-05"),
        ("fr", "1er février 2024", "2024-02-01"),
        *[
            ("en", text, None)
            for text in ("13/04/2021", "2021-02-29", "3/4/21", "March 2021", "3-5 March 2021", "1 2 2021")
        ],
        ("en", "1 May 2020 to 2 May 2020", None),
        ("en", "3 March - 5 April 2021", None),
        ("en", "March 3rd to April 5, 2021", None),
        ("de", "3. bis 5. März 2021", None),
        ("en", "10:30 - 5 April 2021", "2021-04-05"),
        ("en", "open until 5 April 2021", "2021-04-05"),
        ("ja", "03/04/2021", None),
        ("en", "Thu Jun 02 08:15:00 +0000 2022", "2022-06-02"),
        ("en", "Thu Jun 2 8:15:00 PM EDT 2022", "2022-06-02"),
        ("en", "the 2nd day of June, 2022", "2022-06-02"),
        ("en", "<b>3 March 2021</b><b>10:30</b>", "2021-03-03"),
        ("en", "3 March 2021<sup>1</sup>", "2021-03-03"),
        ("es", "mar, 2 mar 2021", "2021-03-02"),
        *[("en-GB", text, None) for text in ("3, 4 March 2021", "3/4 March 2021", "2021 March 3-5")],
        ("en-GB", "30 March, 4 April 2021", None),
        ("en", "March 3<sup>1</sup>, 2021", None),
        ("en", "<b>1</b><b>2 March 2021</b>", None),
        ("th", "9 มีนาคม 2564", "2021-03-09"),
        ("th", "29 ก.พ. พ.ศ. 2563", "2020-02-29"),
        ("th", "9 มีนาคม ค.ศ. 2021", "2021-03-09"),
        ("fa", "۱۴۰۰/۰۱/۱۵", None),
        ("ar", "25/07/1442", None),
    ],
)
def test_dates(locale, text, expected):
    assert typed("date", locale, text) == (expected and date.fromisoformat(expected))


def forms_in(locale):
    for currency in ("USD", "CHF", "JPY", "XOF"):
        for kind in ("standard", "accounting"):
            yield format_currency(-234, currency, locale=locale, format_type=kind), -234
    for value in (sign * Decimal("3.4") * 10**power for sign in (1, -1) for power in range(3, 15)):
        yield format_compact_currency(value, "EUR", locale=locale, fraction_digits=3), value
        for width in ("short", "long"):
            yield format_compact_decimal(value, format_type=width, locale=locale, fraction_digits=3), value


def test_the_negative_and_compact_forms_of_cldr():
    names = sorted({name.partition("_")[0] for name in babel.localedata.locale_identifiers()})
    # Babel counts the zeros of Swahili's patterns twice, and so writes other numbers.
    names = [name for name in names if name != "sw"][:: max(1, 4 // EFFORT)]
    read = unread = 0
    for name in [*names, "de_CH", "fy", "luy", "he", "ar", "fa", "my", "dz", "si", "nl", "ko", "en_IN"]:
        wrapper = build({"v": one("p").number(name)})
        for text, value in forms_in(name):
            found = wrapper.extract(f"<p>{text}")["v"]
            assert found in (None, float(value)), (name, text)
            if text.endswith(("34G", "34T")):  # such short forms are also a network and a clothing size
                continue
            read, unread = read + (found is not None), unread + (found is None)
    assert unread < 0.02 * read  # where the word is also a unit, or has two sizes


def test_a_number_is_the_same_from_wherever_it_is_reached():
    html = "<table><tr><td><b>(1,204)</b><td>18<sup>49</sup><td>1<i>2</i></table>"
    wrapper = build(
        {
            "cells": many("td").number("en"),
            "inner": many("b, sup").number("en"),
            "matched": many("tr").matching(r"\(?[\d,]+\)?").number("en"),
        }
    )
    assert wrapper.extract(html) == {
        "cells": [-1204, 18.49, None],
        "inner": [-1204, 49],
        "matched": [-1204, 18.49, None],
    }
    assert values(r'subtext(S, "\var[X]", X), isNumber(X, N), N < 20', html, '@locale "en"') == ["(1,204)", "1849"]


def test_a_range_has_no_minus():
    found = values(r'subtext(S, "\var[X]", X), isNumber(X)', "10€-20€, 5%-7%, 1 CHF-2 CHF", '@locale "en"')
    assert found == ["10", "20", "5", "7", "1", "2"]


def test_a_sign_is_known_without_its_marks_of_direction():
    assert values(r'subtext(S, "\var[X]", X), isCurrency(X)', "8,450.00 ر.س.", '@locale "ar-SA"') == ["ر.س."]


def test_a_number_that_jmespath_computes_has_no_locale():
    assert build({"v": one("script").json("sum(@)").number("de")}).extract("<script>[1.25, 0.125]") == {"v": 1.375}
