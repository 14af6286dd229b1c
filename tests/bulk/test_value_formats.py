"""Decimals, local times, durations by a format, JSON values, lists in maps and fields' functions, in every output."""

import csv
import json
import random
import time
import unicodedata
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from xml.etree import ElementTree

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastwrap
from fastwrap import build, constant, items, many, one

HTML = """<html><b>-$1,249.5</b><time>2026-03-01T09:30:00+02:00</time><i>12:05</i>
<script>var data = {sizes: [1, null, {'a': "=x<"}],};</script>
<dl><dt>Tag<dd>1<dd>2<dt>None<dt>Tag<dd>3</dl>"""
FIELDS = {
    "price": one("b").decimal("en"),
    "shown": one("time").local_datetime(),
    "length": one("i").duration(format="%M:%S"),
    "sizes": one("script").json_value("sizes"),
    "facts": many("dl").sections("dt").pairs("dt", many("dd").integer()),
    "doubled": many("dd").integer().apply(lambda number: 2 * number if number < 3 else None),
    "parsed": one("i").apply(lambda text: {"parts": text.split(":")}, returns=dict),
}
WRAPPER = build(FIELDS)
RECORD = {
    "price": Decimal("-1249.50"),
    "shown": datetime(2026, 3, 1, 9, 30),
    "length": timedelta(minutes=12, seconds=5),
    "sizes": [1, None, {"a": "=x<"}],
    "facts": {"Tag": [1, 2, 3], "None": []},
    "doubled": [2, 4, None],
    "parsed": {"parts": ["12", "05"]},
}
AS_JSON = RECORD | {"price": -1249.5, "shown": "2026-03-01T09:30:00", "length": "PT12M5S"}
AS_ARROW = RECORD | {
    "sizes": json.dumps(RECORD["sizes"]),
    "parsed": json.dumps(RECORD["parsed"]),
    "facts": list(RECORD["facts"].items()),
}


def value(field, html):
    return build({"v": field}).extract(html)["v"]


def own(row):
    return {key: row[key] for key in RECORD}


@pytest.mark.parametrize("post", [None, dict], ids=["plain", "through post"])
def test_every_output_has_the_same_values(tmp_path, post):
    assert WRAPPER.extract(HTML) == RECORD
    assert own(WRAPPER.extract_arrow([HTML, None]).to_pylist()[0]) == AS_ARROW
    assert [own(row) for row in fastwrap.stream(WRAPPER, HTML.encode(), post=post, jobs=2)] == [RECORD]
    for suffix in ("jsonl", "parquet", "csv", "xml"):
        assert not fastwrap.run(WRAPPER, HTML.encode(), tmp_path / f"o.{suffix}", post=post).failed
    assert own(json.loads((tmp_path / "o.jsonl").read_text())) == AS_JSON
    assert own(pq.read_table(tmp_path / "o.parquet").to_pylist()[0]) == AS_ARROW
    read = duckdb.read_parquet(str(tmp_path / "o.parquet")).filter("price < -1249")
    assert read.select("price, shown, facts").fetchall() == [(RECORD["price"], RECORD["shown"], RECORD["facts"])]
    [row] = csv.DictReader((tmp_path / "o.csv").read_text().splitlines())
    assert (row["price"], row["shown"], json.loads(row["sizes"])) == ("-1249.50", AS_JSON["shown"], RECORD["sizes"])
    xml = ElementTree.parse(tmp_path / "o.xml")
    assert json.loads(xml.findtext(".//sizes")) == RECORD["sizes"]
    entries = [(entry.get("key"), entry.text) for entry in xml.iter("entry")]
    assert entries == [("Tag", "1"), ("Tag", "2"), ("Tag", "3"), ("None", None)]


def test_a_linked_page_has_the_same_values():
    wrapper = build({"detail": one("a::attr(href)").follow().fields(FIELDS)})
    pages = {"https://a.example/": "<a href=/1>", "https://a.example/1": HTML}
    assert list(wrapper.crawl("https://a.example/", pages.get)) == [{"detail": RECORD}]


def test_json_of_a_page_is_never_taken_for_a_link():
    data = {"link to document": ["https://a.example/2"], "_text": 1}
    pages = {"https://a.example/": f"<script>{json.dumps(data)}</script>", "https://a.example/2": "<p>"}
    wrapper = build({"data": one("script").json_value()}, next_page="a::attr(href)")
    assert list(wrapper.crawl("https://a.example/", pages.get)) == [{"data": data}]


def test_a_decimal_is_exact_or_null():
    rng, wrapper = random.Random(0), build({"v": one("p").decimal("en")})
    for _ in range(3000):
        whole, places = rng.randint(1, 13), rng.randint(0, 7)
        number = Decimal(rng.randrange(-(10 ** min(15, whole + places)), 10 ** min(15, whole + places))).scaleb(-places)
        fits = abs(number) < 10**12 and number == round(number, 6)
        assert wrapper.extract(f"<p>{number:,f}")["v"] == (number if fits else None)


@pytest.mark.parametrize(
    ("text", "pattern", "seconds"),
    [
        ("0:19", "%M:%S", 19),
        ("0:19", "%H:%M", 19 * 60),
        ("Length: 125:30.", "%M:%S", 7530),
        ("(1:02.5)", "%M:%S.%f", 62.5),
        ("T1h05", "T%Hh%M", 3900),
        ("90", "%M", 5400),
        ("1:02:03", "%M:%S", None),
        ("1:60", "%M:%S", None),
        ("-1:30", "%M:%S", None),
        ("1:30 to 2:00", "%M:%S", None),
        ("1:305", "%M:%S", None),
        ("none", "%M", None),
    ],
)
def test_a_duration_by_its_format(text, pattern, seconds):
    assert value(one("p").duration(format=pattern), f"<p>{text}") == (seconds and timedelta(seconds=seconds))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-03-01 09:30", datetime(2026, 3, 1, 9, 30)),
        ("March 1, 2026 at 2:30 pm EST", datetime(2026, 3, 1, 14, 30)),
        ("2026-03-01T23:30:00Z", datetime(2026, 3, 1, 23, 30)),
        ("2026-03-01", None),
    ],
)
def test_a_local_time_is_what_the_page_shows(text, expected):
    assert value(one("p").local_datetime("en"), f"<p>{text}") == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[(text, 1.5) for text in ("1 1/2 cups", "1½", "1 ½ tsp", "1-1/2", "1 1⁄2", "1.5")],
        *[(sign, unicodedata.numeric(sign)) for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"],
        ("3/16 in", 0.1875),
        ("1 and a half cups", None),
        ("2 and three quarters", None),
        ("2 and more", 2),
        *[
            (text, None)
            for text in ("2-3", "1/2 to 3/4", "11/2", "1/2/2026", "1/0", "-1/2", "2 x ½", "½ or 1", "1.1/2")
        ],
    ],
)
def test_a_fraction(text, expected):
    assert value(one("p").fraction("en"), f"<p>{text}") == expected


def test_a_decimal_from_a_function_loses_no_digit():
    with pytest.raises(fastwrap.PageError, match="at most 6 places"):
        value(one("p").apply(Decimal), "<p>0.00000012")


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=4),
)
JSON_WRAPPER = build({"v": one("script").json_value("a")})


@given(JSON_VALUES.filter(lambda data: not isinstance(data, str)))
def test_a_json_value_is_what_python_reads(data):
    script = json.dumps({"a": data}).replace("<", "\\u003c")
    assert JSON_WRAPPER.extract(f"<script>{script}</script>")["v"] == (data if isinstance(data, dict | list) else None)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('"[1] and more"', None),
        ('"{"', None),
        ('"[1, null]"', [1, None]),
        ("[0x10, .5, undefined, !0]", [16, 0.5, None, True]),
    ],
)
def test_a_json_value_is_always_strict_json(source, expected):
    assert JSON_WRAPPER.extract(f"<script>x = {{a: {source}}}</script>")["v"] == expected


def test_items_and_fallbacks_can_be_json_values():
    html = '<p itemscope itemtype="https://schema.org/Product"><b itemprop=name>Arc</b><i>{"a": [null]}</i>'
    assert value(items("Product").json_value(), html) == [{"@type": "Product", "name": "Arc"}]
    assert value(one("b").json_value() | one("i").json_value("a"), html) == [None]


def test_a_function_that_fails_costs_only_its_page():
    wrapper = build({"v": many("p").apply(int)})
    with pytest.raises(fastwrap.PageError, match="the function of v failed on 'x': ValueError"):
        wrapper.extract("<p>x")
    faults = []
    rows = fastwrap.stream(wrapper, [b"<html><p>x", b"<html><p>4"], rows="v", on_fault=faults.append)
    assert ([row["v"] for row in rows], len(faults)) == ([4], 1)


@pytest.mark.parametrize(
    ("function", "advice"), [(len, "returns=int"), (lambda _: datetime(2026, 1, 1), 'returns="local_datetime"')]
)
def test_a_result_of_another_type_says_how_to_declare_it(function, advice):
    with pytest.raises(fastwrap.PageError, match=advice):
        value(one("p").apply(function), "<p>x")


def test_a_folder_does_not_resume_with_another_function(tmp_path):
    (tmp_path / "a.html").write_text(HTML)
    fastwrap.run(build({"v": one("i").apply(lambda text: text + "a")}), tmp_path / "a.html", tmp_path / "out")
    again = fastwrap.run(build({"v": one("i").apply(lambda text: text + "a")}), tmp_path / "a.html", tmp_path / "out")
    assert again.resumed_pages == 1
    with pytest.raises(fastwrap.FastwrapError, match="the function of v"):
        fastwrap.run(build({"v": one("i").apply(lambda text: text + "b")}), tmp_path / "a.html", tmp_path / "out")


def test_the_text_of_a_wrapper_does_not_run_without_its_functions():
    with pytest.raises(fastwrap.WrapperError, match="needs its Python function"):
        fastwrap.compile(WRAPPER.text)


def test_a_time_with_no_zone_from_post_is_utc_on_any_machine(monkeypatch):
    wrapper = build({"v": constant(None).datetime()})
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        table = pa.table(fastwrap.stream(wrapper, HTML.encode(), post=lambda row: row | {"v": datetime(2020, 1, 1)}))
    time.tzset()
    assert table["v"].to_pylist() == [datetime(2020, 1, 1, tzinfo=UTC)]
