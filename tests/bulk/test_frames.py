"""Wrappers inside Polars and DuckDB, and tables and captures as the inputs of a run."""

import json
from datetime import date
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap import build, many, one

from .making import records, write_archive

WRAPPER = build(
    {
        "name": "h1",
        "link": one("a::attr(href)").url(),
        "price": one("b").decimal("en"),
        "parts": many("li").fields(added=one().date()),
    }
)
PAGES = ["<h1>Arc ü</h1><a href=/a></a><b>$12.50</b><li>2026-03-01", None, "\0" * 100]
ARC = {
    "name": "Arc ü",
    "link": "https://a.example/a",
    "price": Decimal("12.5"),
    "parts": [{"added": date(2026, 3, 1)}],
    "_error": None,
}
COLUMNS = {"id": [7, 8, 9], "html": PAGES, "url": ["https://a.example/", None, None]}


def check_records(found):
    assert found[:2] == [ARC, dict.fromkeys(ARC)]
    assert "binary" in found[2]["_error"]


@pytest.mark.parametrize("engine", ["in-memory", "streaming"])
@pytest.mark.parametrize("pages", ["html", pl.col("html").cast(pl.Binary)], ids=["text", "binary"])
def test_a_polars_expression_is_lazy_and_has_a_known_type(pages, engine):
    query = pl.LazyFrame(COLUMNS).select(WRAPPER.polars(pages, "url"))
    assert query.collect_schema()["html"].fields[2] == pl.Field("price", pl.Decimal(18, 6))
    check_records(query.collect(engine=engine)["html"].to_list())
    assert (
        query.head(0).collect().schema == pl.LazyFrame(COLUMNS).clear().select(WRAPPER.polars(pages)).collect().schema
    )


@pytest.mark.parametrize("page", ["html", "encode(html)"])
def test_a_duckdb_function_takes_text_or_bytes_and_a_url(page):
    connection = duckdb.connect()
    connection.register("pages", pa.table(COLUMNS))
    WRAPPER.register_duckdb(connection, "lamp")
    check_records([record for (record,) in connection.sql(f"select lamp({page}, url := url) from pages").fetchall()])
    assert connection.sql(f"select lamp({page}).link from pages limit 1").fetchall() == [("/a",)]
    many_rows = "select sum(lamp('<b>' || range).price) from range(5000)"
    assert connection.sql(many_rows).fetchall() == [(sum(range(5000)),)]


@pytest.mark.parametrize(
    "query",
    [
        "select lamp(html).name from pages",
        "select name from (select unnest(lamp(html)) from pages)",
        "select lamp('<h1>' || lamp(html).name).name from pages",
        "select case when id % 3 = 0 then lamp(html).name else lamp(html || ' ').name end from pages",
        "select case when lamp('<h1>x').name = 'x' then lamp(html).name end from pages where lamp(html).name <> 'x'",
    ],
)
def test_each_row_gets_its_own_record_however_duckdb_plans_the_query(tmp_path, query):
    names = [str(number % 7) for number in range(30_000)]  # so few that Parquet stores a dictionary
    table = pa.table({"id": range(len(names)), "html": [f"<h1>{name}" for name in names]})
    pq.write_table(table, tmp_path / "pages.parquet", row_group_size=5000)
    connection = duckdb.connect(config={"threads": 4})
    connection.execute(f"create view pages as from '{tmp_path}/pages.parquet'")
    WRAPPER.register_duckdb(connection, "lamp")
    assert [name for (name,) in connection.sql(query).fetchall()] == names


def test_maps_pass_through_both():
    wrapper, connection = build({"facts": many("li").pairs("b", many("i"))}), duckdb.connect()
    wrapper.register_duckdb(connection, 'my "facts"')
    assert connection.sql('''select "my ""facts"""('<li><b>a</b><i>1').facts''').fetchall() == [({"a": ["1"]},)]
    frame = pl.DataFrame({"html": ["<li><b>a</b><i>1"]}).select(wrapper.polars("html")).unnest("html")
    assert frame["facts"].equals(pl.from_arrow(wrapper.extract_arrow(["<li><b>a</b><i>1"]))["facts"])


def as_reader(columns):
    return pa.table(columns).to_reader(max_chunksize=7)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("make", [pa.table, pl.DataFrame, pd.DataFrame, as_reader])
def test_a_table_is_an_input(make, jobs):
    table = make({"id": list(range(100)), "page": [f"<h1>{number}" for number in range(100)]})
    rows = fastwrap.stream(WRAPPER, table, column="page", keep="id", jobs=jobs)
    assert [(row["id"], row["_offset"], row["name"]) for row in rows] == [(n, n, str(n)) for n in range(100)]


def test_a_table_can_be_read_again_and_a_reader_cannot():
    columns = {"html": ["<h1>a"]}
    rows = fastwrap.stream(WRAPPER, pl.DataFrame(columns))
    assert pa.table(rows).num_rows == pa.table(rows).num_rows == 1
    once = fastwrap.stream(WRAPPER, as_reader(columns))
    assert len(list(once)) == 1
    with pytest.raises(Exception, match="only once"):
        pa.table(once)


def test_a_wrong_table_says_why():
    with pytest.raises(TypeError, match="collect"):
        fastwrap.stream(WRAPPER, pl.LazyFrame(COLUMNS))
    with pytest.raises(TypeError, match="extract_arrow"):
        fastwrap.stream(WRAPPER, pl.Series(["a"]))
    with pytest.raises(fastwrap.FastwrapError, match="month has a type of pandas"):
        fastwrap.stream(
            WRAPPER, pd.DataFrame({"html": "a", "month": pd.period_range("2026-01", periods=2, freq="M")}), keep="month"
        )
    faults = []
    assert list(fastwrap.stream(WRAPPER, pa.table({"htlm": ["a"]}), on_fault=faults.append)) == []
    assert "did you mean htlm" in faults[0].message


def test_a_frame_may_have_an_index_and_columns_that_arrow_refuses():
    frame = pd.DataFrame({"id": [1, 2], "html": ["<h1>a", "<h1>b"], "note": [1, "x"], 0: 0}).set_index("id")
    assert [(row["id"], row["name"]) for row in fastwrap.stream(WRAPPER, frame, keep="id")] == [(1, "a"), (2, "b")]


def test_a_duckdb_function_can_be_registered_again_and_on_a_cursor():
    connection = duckdb.connect()
    for target, selector in ((connection, "h1"), (connection, "h2"), (connection.cursor(), "h1")):
        build({"name": selector}).register_duckdb(target, "lamp")
        assert target.sql("select lamp('<h1>h1</h1><h2>h2').name").fetchall() == [(selector,)]


def test_captures_give_the_rows_of_their_archive(tmp_path):
    archive, titles = write_archive(tmp_path / "a.warc.gz", records(5)), build({"title": "title"})
    expected = list(fastwrap.stream(titles, archive, keep="WARC-Type", url="[1-3]$"))
    assert len(expected) == 3
    for pages in (fastwrap.read(archive), list(fastwrap.read(archive))):
        assert list(fastwrap.stream(titles, pages, keep="WARC-Type", url="[1-3]$")) == expected
    fastwrap.run(titles, fastwrap.read(archive), tmp_path / "o.jsonl")
    assert [json.loads(line)["title"] for line in (tmp_path / "o.jsonl").read_text().splitlines()] == list("01234")


def test_captures_bring_their_kept_values_and_are_read_lazily():
    pages = fastwrap.read(pa.table({"id": [7, 8], "html": ["<h1>a", "<h1>b"]}), keep="id")
    assert [(row["id"], row["name"]) for row in fastwrap.stream(WRAPPER, pages, keep="id")] == [(7, "a"), (8, "b")]
    endless = iter(lambda: fastwrap.Capture(b"<h1>a", "made up"), None)
    assert next(fastwrap.stream(WRAPPER, endless))["name"] == "a"


def test_links_are_followed_among_captures():
    pages = [
        fastwrap.Capture(b"<a href=/1>", "a", "https://a.example/"),
        fastwrap.Capture(b"<h1>Arc", "a", "https://a.example/1"),
    ]
    wrapper = build({"name": one("a::attr(href)").follow().select("h1")})
    assert [row["name"] for row in fastwrap.stream(wrapper, iter(pages), start="https://a.example/")] == ["Arc"]
