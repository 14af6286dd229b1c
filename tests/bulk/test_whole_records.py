"""Maps and the later types in every output, `post`, and the objects that stand for a page."""

import csv
import json
import pickle
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import duckdb
import httpx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scrapy.http import HtmlResponse

import fastwrap
from fastwrap import build, constant, many, one

FIELDS = {
    "specs": many("tr").pairs("th", one("td").integer()),
    "price": many("b").price("en"),
    "at": one("time").datetime(),
    "takes": one("i").duration("en"),
    "sold": one("u").boolean(),
}
HTML = (
    "<table><tr><th>a&lt;<td>1<tr><th>b</table><b>€5</b><b>-</b><time>2024-03-05T10:00Z</time><i>61.5 min</i><u>no</u>"
)
RECORD = {
    "specs": {"a<": 1, "b": None},
    "price": [{"amount": 5, "currency": "EUR"}, None],
    "at": datetime(2024, 3, 5, 10, tzinfo=UTC),
    "takes": timedelta(minutes=61.5),
    "sold": False,
}
EMPTY = dict.fromkeys(FIELDS) | {"specs": {}, "price": []}


@pytest.fixture
def pages(tmp_path):
    (folder := tmp_path / "pages").mkdir()
    for name, html in {"a": HTML, "b": "<p>", "c": HTML}.items():
        (folder / f"{name}.html").write_text(html, "utf-8")
    return folder


def as_records(table):
    return [row | {"specs": dict(row["specs"])} for row in table.select(list(FIELDS)).to_pylist()]


@pytest.mark.parametrize("post", [None, lambda row: row])
def test_every_output_has_them(pages, tmp_path, post):
    wrapper = build(FIELDS)
    for name in ("parquet", "jsonl", "csv", "xml"):
        fastwrap.run(wrapper, pages, tmp_path / f"o.{name}", post=post)
    table = pq.read_table(tmp_path / "o.parquet")
    assert as_records(table) == as_records(wrapper.extract_arrow([HTML, "<p>", HTML])) == [RECORD, EMPTY, RECORD]
    assert (table["takes"].type, table["specs"].type) == (pa.duration("us"), pa.map_(pa.string(), pa.int64()))
    assert duckdb.sql(f"select specs['a<'] from '{tmp_path}/o.parquet'").fetchall() == [(1,), (None,), (1,)]
    line = json.loads((tmp_path / "o.jsonl").read_text().splitlines()[0])
    assert {name: line[name] for name in FIELDS} == RECORD | {"at": "2024-03-05T10:00:00Z", "takes": "PT1H1M30S"}
    assert json.loads(next(csv.DictReader((tmp_path / "o.csv").read_text().splitlines()))["specs"]) == RECORD["specs"]
    entries = ElementTree.parse(tmp_path / "o.xml").findall("document[1]/specs/entry")
    assert [(entry.get("key"), entry.text) for entry in entries] == [("a<", "1"), ("b", None)]


def test_prices_as_rows():
    assert build({"price": FIELDS["price"]}).extract_rows(HTML, "price") == [
        {"price": each} for each in RECORD["price"]
    ]


def test_a_crawl_has_them(pages):
    (pages / "list.html").write_text("<a href=a.html></a>")
    wrapper = build({"page": one("a::attr(href)").follow().fields(FIELDS | {"kind": constant("x").upper()})})
    assert [row["page"] for row in fastwrap.stream(wrapper, pages, start=str(pages / "list.html"))] == [
        RECORD | {"kind": "X"}
    ]


def test_post_changes_and_drops_rows_and_its_exception_is_the_fault_of_the_page(pages, tmp_path):
    def post(row):
        if row["_source"].endswith("c.html"):
            raise KeyError("x")
        return row | {"minutes": row["takes"].seconds / 60} if row["takes"] else None

    faults, wrapper = [], build({"takes": FIELDS["takes"], "minutes": constant(None).number()})
    report = fastwrap.run(wrapper, pages, tmp_path / "o.parquet", post=post, on_fault=faults.append, jobs=2)
    assert pq.read_table(tmp_path / "o.parquet")["minutes"].to_pylist() == [61.5]
    assert (report.rows, [(fault.source[-6:], fault.message) for fault in faults]) == (
        1,
        [("c.html", "post failed: KeyError: 'x'")],
    )
    assert [row["minutes"] for row in fastwrap.stream(wrapper, pages, post=post, on_fault=faults.append)] == [61.5]


@pytest.mark.parametrize(
    ("change", "message"), [({"new": 1}, "no column new"), ({"sold": "no"}, "sold must be of the type boolean")]
)
def test_only_json_lines_takes_any_row(pages, tmp_path, change, message):
    faults = []
    for name in ("o.jsonl", "o.csv"):
        fastwrap.run(build(FIELDS), pages, tmp_path / name, post=lambda row: row | change, on_fault=faults.append)
    assert json.loads((tmp_path / "o.jsonl").read_text().splitlines()[0]).items() >= change.items()
    assert [message in fault.message for fault in faults] == [True] * 3


def test_a_response_brings_its_url_charset_and_language():
    url, body = "https://x.example/a/", "<a href=b>Цена 1.299</a>".encode("koi8-r")
    headers = {"Content-Type": "text/html; charset=koi8-r", "Content-Language": "de"}
    wrapper = build({"text": "a", "link": one("a::attr(href)").url(), "n": one("a").number()})
    by_httpx = httpx.Response(200, headers=headers, content=body, request=httpx.Request("GET", url))
    for page in (
        by_httpx,
        HtmlResponse(url, headers=headers, body=body),
        pickle.loads(pickle.dumps(fastwrap.Page(by_httpx))),
    ):
        assert wrapper.extract(page) == {"text": "Цена 1.299", "link": f"{url}b", "n": 1299}


def test_names_are_listed_and_reprs_are_short():
    assert set(dir(fastwrap)) >= set(fastwrap.__all__)
    wrapper = build({f"field{number}": "b" for number in range(100)})
    things = [
        wrapper,
        fastwrap.Page(HTML),
        fastwrap.Capture(b"x" * 9999, "a"),
        FIELDS["specs"],
        build(FIELDS).instances(HTML),
    ]
    assert max(len(repr(thing)) for thing in things) < 200
