"""Typed output, concepts, JSON, table cells and markup."""

import json
import pickle
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import fastwrap
from fastwrap import build, many, one
from testbed.random_programs import random_page

from .test_language import values


def test_types_in_parquet_json_and_the_report(tmp_path):
    wrapper = build(
        {"n": many("p").number("en"), "i": many("p").integer("en"), "d": one("i").date("en"), "u": one("b").url()}
    )
    (tmp_path / "a.html").write_text("<base href='//x.example/'><p>3<p>0.1<p>n/a<p><p><i>1 May 1969</i><b>/é</b>")
    report = fastwrap.run(wrapper, tmp_path / "a.html", tmp_path / "o.parquet")
    fastwrap.run(wrapper, tmp_path / "a.html", tmp_path / "o.jsonl")
    table = pq.read_table(tmp_path / "o.parquet").select(["n", "i", "d", "u"])
    assert table.schema.types == [pa.list_(pa.float64()), pa.list_(pa.int64()), pa.date32(), pa.string()]
    assert table.to_pylist() == [wrapper.extract((tmp_path / "a.html").read_text())]
    assert (
        '"n": [3.0, 0.1, null, null, null], "i": [3, null, null, null, null], "d": "1969-05-01", "u": "/é"}'
        in (tmp_path / "o.jsonl").read_text()
    )
    assert (report.fields["n"].mistyped, report.fields["i"].mistyped) == (2, 3)


@pytest.mark.parametrize(
    ("body", "html", "expected"),
    [
        (r'subtext(S, "\var[Y] ?(?P<X>\d+)", X), isCurrency(Y)', "ADM 1, DM 2, US$3, é€ 4, eur 5", ["2", "3", "4"]),
        (r'subtext(S, "\var[X]", X), isNumber(X, N), N < 10', "-1.5, 7 and 1,000 or 2,5", ["-1.5", "7"]),
        (r'subtext(S, "\var[A] to \var[B]", X), isDate(A, D), isDate(B, E), D < E',
         "1 May 2020 to 2020-06-01; 1 May 2020 to 2020-01-01", ["1 May 2020 to 2020-06-01"]),
        (r'subtext(S, "in .*?\var[X]", X), isCountry(X)', "Chad; in Nigerian or St. Lucia", ["St. Lucia"]),
        (r'subelem(S, *.p, X), not contains(X, "\var[Y]"), isCurrency(Y)', "<p>£1<p>free", ["free"]),
        (r'subtext(S, "\var[X]", X), isSize(X)', "XS, S-L, SALE, XXL", ["XS", "S-L", "XXL"]),
        (r'subtext(S, "\var[X] €", X), isNumber(X)', "1 299 € or 2021 5 €", ["5"]),
        ('subelem(S, *.p, X), isNumber(X)', "<p>3<p>3 bids<p>", ["3"]),
        ('subelem(S, *.p, X), "b" <= X, X != "c"', "<p>a<p>b<p>c<p>é", ["b", "é"]),
        ('subelem(S, *.p, X), firstsubtree(X, A), lastsubtree(X, B), A = B', "<p><b>a</b>a<p><b>a</b>b", ["aa"]),
        ("subelem(S, *.i, X), before(S, X, .b, 0, 9ch, _, P), P = 2", "<b>k</b>é<i>1</i><i>2</i>", ["2"]),
        (r'subtext(S, "\b\w+\b", X)', "café au 1é", ["café", "au", "1é"]),
        (r'subtext(S, "\b[a-z]+\b", X)', "naïve cat", ["cat"]),
    ],
)  # fmt: skip
def test_concepts_and_comparisons(body, html, expected):
    assert values(body, html, '@locale "en"\n@concept isSize regex "X*(S|L)|S-L"') == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (r'subtext(S, "\var[Y]", X)', "needs a concept on Y"),
        ("subelem(S, *.p, X), isNumber(X)", "needs a locale"),
        ("subelem(S, *.p, X), X < 3", "use isNumber"),
        ("subelem(S, *.p, X), isCountri(X)", "did you mean isCountry?"),
        ("subelem(S, *.p, X), N < 3", "nothing in this rule gives N"),
        ('subjson(S, "@type", X)', "not a JMESPath expression"),
        ('subjson(S, "lenght(a)", X)', "did you mean length?"),
        ("subcell(S, 1, X)", "table row"),
        ('subtext(S, "$5", X)', "a dollar sign is"),
        ('subelem(S, css("a"), X). @type v url\n%', "take its href"),
    ],
)
def test_mistakes(body, message):
    with pytest.raises(fastwrap.WrapperError, match=message):
        values(body, "")


@pytest.mark.parametrize("source", ['file "cities.txt"', 'sqlite "geo.db" "select name from city"'])
def test_word_lists_lie_beside_the_wrapper_and_travel_in_its_pickle(tmp_path, source):
    cities = ["São Paulo", "São", *(f"Town {index}" for index in range(100_000))]
    (tmp_path / "cities.txt").write_text(" \r\n".join(cities), "utf-8-sig", newline="")
    with closing(sqlite3.connect(tmp_path / "geo.db")) as database, database:
        database.execute("create table city (name)").executemany("insert into city values (?)", zip(cities))
    rule = r'v(S, X) <- document(_, S), subtext(S, "\var[X]", X), isCity(X)'
    (tmp_path / "w.elog").write_text(f"@concept isCity {source}\n{rule}")
    pickled = pickle.dumps(fastwrap.load(tmp_path / "w.elog"))
    for name in ("cities.txt", "geo.db"):
        (tmp_path / name).unlink()
    assert pickle.loads(pickled).extract("São Paulo, Town 99999, Towns 1") == {"v": ["São Paulo", "Town 99999"]}
    with pytest.raises(fastwrap.WrapperError, match="cannot read"):
        fastwrap.load(tmp_path / "w.elog")


def test_a_concept_query_cannot_write(tmp_path):
    sqlite3.connect(tmp_path / "a.db").close()
    with pytest.raises(fastwrap.WrapperError, match="authoriz"):
        values("subelem(S, *, X)", "", f"""@concept c sqlite "{tmp_path}/a.db" "vacuum into '{tmp_path}/b.db'" """)
    assert not (tmp_path / "b.db").exists()


def test_a_json_number_has_one_value_in_every_locale():
    wrapper = build({"n": many("script").json("@").number("de"), "i": many("script").json("@").integer("de")})
    found = wrapper.extract('<script>[1.234, "1.234", 1e3, 9007199254740993, 1e999]</script>')
    assert found == {"n": [1.234, 1234, 1000, 2**53, None], "i": [None, 1234, 1000, 2**53 + 1, None]}


def test_json():
    data = '{"a": [{"p": 12.50, "ok": true}, {"p": 1e3, "t": "x\n\\ud83d"}, null], "n": 1}'
    wrapper = build(
        {
            "all": many("script").json("a").fields(p=one().json("p"), ok=one().json("ok"), t=one().json("t")),
            "cheap": many("script").json("a[?p < `100`]"),
            "odd": many("script").json("max(a)"),
        }
    )
    found = wrapper.extract(f"<script>{data}</script><script>[NaN]</script>")
    assert found["all"] == [{"p": "12.50", "ok": "true", "t": None}, {"p": "1e3", "ok": None, "t": "x\n\ufffd"}]
    assert (found["cheap"], found["odd"]) == (['{"p": 12.50, "ok": true}'], [])
    assert json.loads(found["cheap"][0])


@pytest.mark.parametrize(
    ("table", "column", "expected"),
    [
        ("<tr><th>A<th>B<tr><td rowspan=2>1<td>2<tr><td>3", "A", [[], ["1"], ["1"]]),
        ("<tr><th>A<th>B<tr><td rowspan=2>1<td>2<tr><td>3", "B", [[], ["2"], ["3"]]),
        ("<tr><th>A<th>B<tr><td rowspan=2>1<td>2<tr><td>3", 2, [["B"], ["2"], ["3"]]),
        ("<tr><th rowspan=2>A<th colspan=2>B<tr><th>C<th>D<br>E<tr><th>1<td>2<td>3", "D E", [[], [], ["3"]]),
        ("<tr><th rowspan=2>A<th colspan=2>B<tr><th>C<th>D<tr><th>1<td>2<td>3", "B", [[], [], ["2", "3"]]),
        ("<tr><td colspan=2>Title<tr><td>A<td>B<tr><td>1<td>2<tr><td>B", "B", [[], [], ["2"], []]),
        ("<tr><th>A<th>B<tr><td>1<td>2<tr><th>B<th>A<tr><td>3<td>4", "A", [[], ["1"], [], ["4"]]),
        ("<tbody><tr><td rowspan=0>1<td>2<tr><td>3<tbody><tr><td>4", 1, [["1"], ["1"], ["4"]]),
        ("<tr><th>A<tr><td>B<tr><td>1", "B", [[], [], []]),
        ("<tr><th>A<th>B<tr><th>a<td><tr><th>b<td>x", "A", [[], ["a"], ["b"]]),
        ("<tr><td>T<td>U<tr><td>A<td>B<tr><td>B<td>1<tr><td>A<td>B<tr><td>2<td>3", "B", [[], [], ["1"], [], ["3"]]),
    ],
)
def test_cells(table, column, expected):
    rows = build({"row": many("tr").fields(v=many().cell(column))}).extract(f"<table>{table}")["row"]
    assert [row["v"] for row in rows] == expected


@given(st.randoms())
def test_markup_is_what_selectolax_writes(rng):
    html = random_page(rng).replace("<!--c-->", "<a HREF='\"&lt;' href=2>&amp;\xa0<img><style>a>b&c</style></a>")
    wrapper = build({name: many("body *").attribute(f"{name}html") for name in ("inner", "outer")})
    nodes = LexborHTMLParser(f"<body>{html}").css("body *")
    assert wrapper.extract(f"<body>{html}") == {
        "inner": [n.inner_html for n in nodes],
        "outer": [n.html for n in nodes],
    }


def test_dropped_elements_leave_one_text_behind():
    wrapper = build({"v": many("p::text"), "html": one("p").attribute("innerhtml")}, drop="sup, .ad")
    assert wrapper.extract("<p>12<sup>[1]</sup>.5 <i class=ad>x</i></p>") == {"v": ["12.5"], "html": "12.5 "}
    assert build({"v": many("p")}, drop="html").extract("<p>a") == {"v": []}
