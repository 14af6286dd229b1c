"""Texts that look like one number, date or duration and mean another. Each is read rightly, or is null."""

from datetime import UTC, date, datetime, timedelta

import pytest

from fastwrap import build, many, one


def read(field, text, language="en", url=None):
    return build({"value": field}).extract(f"<html lang={language}><p>{text}", url)["value"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(name, None) for name in ("Apt 4B", "Seat 12B", "Room 5M", "18K gold", "24K", "4K TV", "a 10K run", "3T")],
        ("$4B", 4e9),
        ("18K followers", 18_000),
        ("Views: 24K", 24_000),
        ("1.2K", 1200),
        ("250K", 250_000),
        ("12 Mn", 12e6),
        ("₹5 Cr", 5e7),
        ("$2 Tn", 2e12),
        ("2,5 Milliarden", None),
        ("3 millones", None),
    ],
)
def test_a_letter_is_a_magnitude_only_where_it_must_be(text, expected):
    assert read(one("p").number(), text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Rp 150.000", 150_000),
        ("en", "Rp1.250.000", 1_250_000),
        ("en", "25.000 ₫", 25_000),
        ("en", "€ 49,99", 49.99),
        ("en", "1.299,50 €", 1299.5),
        ("de", "$49.99", 49.99),
        ("en", "19€99", 19.99),
        ("fr", "1 299€90", 1299.9),
        ("en-US", "$3.459", 3.459),
        ("en", "KWD 12.500", 12.5),
        ("en", "1.299 €", None),
        ("en", "49,99", None),
        ("en", "19€ 99 left", None),
        ("en", "₹1,50,000", 150_000),
        ("en", "Rs. 1,29,999.50", 129_999.5),
        ("en", "1.299,- €", 1299),
        ("en", "CHF 1'299.–", 1299),
        ("en", "a $3-million house", 3e6),
        ("en", "5mm", 5),
        ("tr", "-%5,2", -5.2),
        ("tr", "%-5,2", -5.2),
        ("zh", "5千克", 5),
        *[("en", text, None) for text in ("$(1.2) million", "($1.2)M", "(5.2)%", "(1,204)*", "$5mm", "Rp 15 jt")],
        ("en", "a loss of $(1.20) a share", None),
        ("fr", "2,5 Mds €", None),
        ("fr", "2 millions et demi", None),
        ("de", "$2 billion", None),
        ("ja", "▲500円", None),
        ("en", "▼ 3.2%", None),
    ],
)
def test_money_in_the_notation_of_another_country(language, text, expected):
    assert read(one("p").number(), text, language) == expected


@pytest.mark.parametrize(
    "key",
    [
        "<span style='display: none'>0000001204</span>",
        "<span hidden>7003</span>",
        "<span class='sortkey'>7003120400000000000♠</span>",
        "<i style='color:red;VISIBILITY:hidden'>00</i>",
    ],
)
def test_a_hidden_sort_key_is_no_part_of_a_value(key):
    html = f"<html lang=en><table><tr><td>{key}1,204<td>{key}9 March 2021</table>"
    fields = {"count": one("td").integer(), "day": one("td + td").date()}
    assert build(fields).extract(html) == {"count": 1204, "day": date(2021, 3, 9)}


def test_a_hidden_element_is_read_when_it_is_the_one_asked_for():
    assert read(one("b").number(), "<b hidden><i hidden>12</i></b>") == 12


@pytest.mark.parametrize(
    ("language", "url", "other_text", "expected"),
    [
        ("en", "https://a.example/", "", date(2024, 2, 3)),
        ("en", "https://shop.co.uk/", "", date(2024, 3, 2)),
        ("en", "https://shop.com.au:8443/", "", date(2024, 3, 2)),
        ("en", None, "25/03/2024", date(2024, 3, 2)),
        ("en", None, "03/25/2024", date(2024, 2, 3)),
        ("en", None, "25/03/2024 and 03/25/2024", None),
        ("en", None, "<script>'25/03/2024'</script>", date(2024, 2, 3)),
        ("en", None, "25-03-2024", None),
        ("en", None, "25/03/24", None),
        ("en-GB", None, "25.03.2024", date(2024, 3, 2)),
        ("en-GB", "https://a.example/", "", date(2024, 3, 2)),
    ],
)
def test_the_order_of_day_and_month_follows_the_page(language, url, other_text, expected):
    assert read(one("p").date(), f"02/03/2024<div>{other_text}", language, url) == expected


def test_a_locale_in_the_wrapper_is_not_overruled():
    assert read(one("p").date("en-US"), "02/03/2024<div>25/03/2024", url="https://a.co.uk/") == date(2024, 2, 3)


@pytest.mark.parametrize(("clock", "hour"), [("PM 4:25", 16), ("pm 12:25", 12), ("AM 12:25", 0), ("午後4:25", 16)])
def test_the_half_of_the_day_may_come_first(clock, hour):
    assert read(one("p").datetime(zone="UTC"), f"2024-03-02 {clock}") == datetime(2024, 3, 2, hour, 25, tzinfo=UTC)


def test_offsets_and_eras_are_not_passed_over():
    times = read(many("p").datetime(), "2 July 2024 14:30 UTC + 2<p>2 July 2024 14:30 UTC+5.5")
    assert times == [datetime(2024, 7, 2, 12, 30, tzinfo=UTC), None]
    assert read(one("p").date(), "1445/09/01 AH") is None


def test_durations_keep_their_fractions_and_signs():
    durations = read(many("p").duration(), "PT.5H<p>PT0,5H<p>-PT1H<p>-P1DT2H<p>-1:30:00")
    assert durations == [timedelta(hours=hours) for hours in (0.5, 0.5, -1, -26)] + [None]
