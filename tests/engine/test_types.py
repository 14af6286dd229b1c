"""Times, durations, truth values and prices, and types that take the page's locale."""

import random
from datetime import UTC, date, datetime, timedelta, timezone
from functools import partial
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_datetime
from babel.numbers import format_currency
from babel.units import format_unit

import fastwrap
from fastwrap import build, many

from ..conftest import EFFORT

P = many("p")


def read(field, *texts, head=""):
    return build({"v": field}).extract(head + "".join(f"<p>{text}" for text in texts))["v"]


def random_moments(rng, count=60):
    start = datetime(1970, 1, 2, tzinfo=UTC)
    return [start + timedelta(seconds=rng.randrange(3_000_000_000)) for _ in range(count * EFFORT)]


def test_instants_agree_with_fromisoformat():
    rng = random.Random(1)
    moments = [
        (moment + timedelta(microseconds=rng.choice([0, 123_456]))).astimezone(
            timezone(timedelta(minutes=15 * rng.randint(-48, 56)))
        )
        for moment in random_moments(rng)
    ]
    assert read(P.datetime(), *(moment.isoformat(rng.choice("T ")) for moment in moments)) == moments


@pytest.mark.parametrize("locale", ["en", "en-GB", "de", "fr", "es", "ja", "zh", "ko", "ru"])
def test_times_as_locales_write_them(locale):
    zone, moments = ZoneInfo("America/New_York"), random_moments(random.Random(2))
    texts = [format_datetime(moment, "medium", zone, locale.replace("-", "_")) for moment in moments]
    found = read(P.datetime(locale, zone="America/New_York"), *texts)
    assert [each for each, moment, text in zip(found, moments, texts, strict=True) if each not in (moment, None)] == []
    assert found.count(None) <= len(found) // 50, texts[found.index(None)]


@pytest.mark.parametrize(
    "pattern", ["%m/%d/%y %I:%M:%S %p %z", "%a, %d %b %Y %H:%M:%S %z", "%Y%m%d%H%M%S%z", "%Y-%j %H.%M.%S%z"]
)
def test_formats_agree_with_strptime(pattern):
    texts = [moment.strftime(pattern) for moment in random_moments(random.Random(3))]
    expected = [datetime.strptime(text, pattern) for text in texts]
    assert read(P.datetime("en", format=pattern), *(f"On {text}." for text in texts)) == expected
    assert read(P.date(format=pattern), *texts) == [each.date() for each in expected]


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2024-03-05 14:30", None, None),
        ("2024-03-05", "UTC", None),
        ("2024-03-05T14:30:00Z", "Asia/Tokyo", "2024-03-05T14:30"),
        ("Tue, 05 Mar 2024 14:30:00 GMT", None, "2024-03-05T14:30"),
        ("Tue Mar 5 14:30:00 +0100 2024", None, "2024-03-05T13:30"),
        ("March 5, 2024 at 2:30 p.m. EST", None, "2024-03-05T19:30"),
        ("12 am ET, July 5, 2024", "America/New_York", "2024-07-05T04:00"),
        ("2024-03-05 - 14:30 (UTC+5:30)", None, "2024-03-05T09:00"),
        ("2024-03-05 14h30", "UTC", "2024-03-05T14:30"),
        ("2024-03-05 14:30 IST", "UTC", None),
        ("2024-03-05 14:30 IST", "Asia/Kolkata", "2024-03-05T09:00"),
        ("2024-03-05 09:00-11:00", "UTC", None),
        ("March 5, 2024, 9-11 am", "UTC", None),
        ("2024-03-31 02:30", "Europe/Berlin", None),
        ("2024-10-27 02:30", "Europe/Berlin", None),
        ("March 5, 2024 2:30 p.m. (Pacific Time)", "UTC", None),
        ("March 5, 2024 2:30 pm London time", "UTC", None),
        ("2024-03-05 14:30 Europe/Paris", "UTC", None),
        ("北京时间 2024-03-05 14:30", "UTC", None),
        ("Time: March 5, 2024 7:30p", "UTC", "2024-03-05T19:30"),
        ("2024-03-05 24:30", "UTC", None),
    ],
)
def test_an_instant_is_right_or_null(text, zone, expected):
    assert read(P.datetime("en", zone=zone), text) == [expected and datetime.fromisoformat(f"{expected}Z")]


@pytest.mark.parametrize("locale", ["en", "de", "fr", "es", "ru", "ja"])
def test_durations_as_locales_write_them(locale):
    rng = random.Random(4)
    cases = [(rng.randint(1, 23), rng.randint(1, 59), rng.choice(["long", "short"])) for _ in range(40 * EFFORT)]
    spell = partial(format_unit, locale=locale)
    texts = [f"{spell(h, 'duration-hour', width)} {spell(m, 'duration-minute', width)}" for h, m, width in cases]
    assert read(P.duration(locale), *texts) == [timedelta(hours=hours, minutes=minutes) for hours, minutes, _ in cases]


def test_a_duration_is_right_or_null():
    good = {
        "P0Y0M1DT0.5S": 86_400.5,
        "PT90M": 5400,
        "1:02:03": 3723,
        "Prep: 1.5 hours": 5400,
        "1h30m": 5400,
        "a 5-minute job": 300,
        "1 day, 2 hrs. and 5 mins": 93_900,
        "1 Hour And 5 Minutes": 3900,
        "1 h & 5 min or so": 3900,
        "Same day: 2 hours": 7200,
    }
    assert read(P.duration("en"), *good) == [timedelta(seconds=each) for each in good.values()]
    bad = [
        "P1M",
        "PT",
        "1:30",
        "Cook 1 hr Prep 10 min",
        "10-15 min",
        "1 hour and a half",
        "1½ hours",
        "1 1/2 hours",
        "5 min + 1 hour",
        "5",
        "an hour 5 min",
        "a day and 2 hours",
        "1 hour or 45 minutes",
        "1 hour to 90 min",
        "1 hour - 90 min",
        "1 hour (60 min)",
        "2 and 5 min",
        "P1D0Y2D",
    ]
    assert read(P.duration("en"), *bad) == [None] * len(bad)


@pytest.mark.parametrize(
    ("locale", "joined", "ranged"),
    [("de", "1 Std. und 5 Min.", "1 Std. bis 90 Min."), ("es", "1 hora y 5 minutos", "1 hora a 90 minutos")],
)
def test_only_the_locales_and_joins_the_parts_of_a_duration(locale, joined, ranged):
    assert read(P.duration(locale), joined, ranged) == [timedelta(minutes=65), None]


def test_booleans():
    assert read(P.boolean(), "True", "no", "1", "https://schema.org/False", "maybe", "not true") == [
        True,
        False,
        True,
        False,
        None,
        None,
    ]


@pytest.mark.parametrize(
    "locale", ["en-US", "en-CA", "de-DE", "fr-FR", "sv-SE", "ja-JP", "pt-BR", "es-AR", "de-CH", "pl-PL"]
)
def test_prices_as_locales_write_them(locale):
    rng = random.Random(5)
    cases = [
        (rng.randint(-9999, 999_999), rng.choice(["USD", "EUR", "GBP", "JPY", "CHF", "SEK", "BRL"]))
        for _ in range(60 * EFFORT)
    ]
    texts = [format_currency(amount, code, locale=locale.replace("-", "_")) for amount, code in cases]
    for text, (amount, code), found in zip(texts, cases, read(P.price(locale), *texts), strict=True):
        assert found in ({"amount": amount, "currency": code}, {"amount": amount, "currency": None}), text
        assert found["currency"] or code != "EUR", text


@pytest.mark.parametrize(
    ("locale", "text", "currency"),
    [
        ("en", "$5", None),
        ("en-US", "$5", "USD"),
        ("en-US", "$5 CAD", "CAD"),
        ("en-US", "CAD $5", "CAD"),
        ("en-CA", "US $5", "USD"),
        ("sv", "5 kr", "SEK"),
        ("de", "5,- €", "EUR"),
        ("de", "5 $", None),
        ("en", "5", None),
        ("en-US", "SG$ 5", None),
        ("en-US", "$5 (CAD)", "CAD"),
        ("en-US", "$5 Canadian", None),
        ("en-US", "TOP 5", None),
        ("de", "5,\u2013 €", "EUR"),
        ("en", "€5 £", None),
    ],
)
def test_a_sign_that_could_be_several_is_no_currency(locale, text, currency):
    assert read(P.price(locale), text) == [{"amount": 5, "currency": currency}]


@pytest.mark.parametrize(
    ("head", "number", "day"),
    [
        ("<html lang=de-DE>", 3499, date(2024, 3, 2)),
        ("<html lang=DE_xx>", 3499, date(2024, 3, 2)),
        ("<html lang=en-US>", 3.499, date(2024, 2, 3)),
        ("<html lang=''><meta http-equiv=Content-Language content=es>", 3499, date(2024, 3, 2)),
        ("<html lang='de, en'>", None, None),
        ("<html lang={{lang}}>", None, None),
    ],
)
def test_a_type_takes_the_locale_of_the_page(head, number, day):
    assert read(P.number(), "3.499", head=head) + read(P.date(), "02/03/2024", head=head) == [number, day]


def test_the_nearest_lang_counts():
    html = "<html lang=en><p>1.299<div lang=de><p>1.299<p><b lang=en>from</b> 1.299</div><p>1.299"
    assert build({"v": P.number()}).extract(html)["v"] == [1.299, 1299, 1299, 1.299]


def test_english_pages_write_dotted_dates_either_way():
    assert read(P.date(), "02.03.2024", head="<html lang=en>") == [None]
    assert read(P.date(), "02.13.2024", head="<html lang=en>") == [date(2024, 2, 13)]


def test_a_point_that_the_page_did_not_write_divides_no_thousands():
    assert read(P.replace(",", ".").number(), "1,25 kg", "1,250 kg", head="<html lang=de>") == [1.25, None]
    assert read(P.replace("ab", "").number(), "ab 1.250", head="<html lang=de>") == [1250]
    assert read(
        many("script").matching("[0-9.]+").number(), "<script>52.520; 52.52</script>", head="<html lang=de>"
    ) == [None, 52.52]


def test_digits_of_two_elements_are_not_joined_into_one_number():
    assert read(many("p ::text").join("").number("en"), "$18<sup>49</sup>") is None


@pytest.mark.parametrize(
    ("locale", "text"),
    [("de", "49 ct"), ("vi", "5tr"), ("ru", "5 т.р."), ("en", "5 euro cents"), ("fr-CA", "5 Md€"), ("en", "20% off")],
)
def test_a_price_of_no_sure_size_is_null(locale, text):
    assert read(P.price(locale), text) == [None]


def test_with_no_locale_only_one_reading_counts():
    assert read(P.number(), "1.234,5", "1 234,5", "1'234.5", "12,34,567", "1,234") == [1234.5] * 3 + [1234567, None]
    assert read(P.date(), "13/02/2024", "02/13/2024", "2024-02-13") == [date(2024, 2, 13)] * 3


def test_machines_write_a_decimal_point():
    html = '<html lang=de><p content="1.299" data-a="1.299" data-b="19.99">19.99'
    html += '<script>{"a": ["1.299", "1.299,5"]}</script>'
    fields = {name: many(f"p::attr({name})").number() for name in ("content", "data-a", "data-b")}
    fields |= {
        "text": P.number(),
        "json": many("script").json("a").number(),
        "own": many("p::attr(content)").number("de"),
    }
    assert [*build(fields).extract(html).values()] == [[1.299], [1299], [19.99], [None], [1.299, 1299.5], [1299]]


def test_content_language_comes_after_lang(tmp_path):
    blocks = [b"HTTP/1.1 200 OK\r\nContent-Language: de\r\n\r\n<html%b><p>3.499" % each for each in (b"", b" lang=en")]
    head = b"WARC/1.0\r\nWARC-Type: response\r\nContent-Length: %d\r\n\r\n"
    (path := tmp_path / "a.warc").write_bytes(b"".join(head % len(block) + block + b"\r\n\r\n" for block in blocks))
    wrapper = build({"v": P.number()})
    assert [row["v"] for row in fastwrap.stream(wrapper, path)] == [[3499], [3.499]]
    assert [wrapper.extract(fastwrap.Page(page))["v"] for page in fastwrap.read(path)] == [[3499], [3.499]]
