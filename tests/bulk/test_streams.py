"""Inputs in memory, rows as an Arrow stream, and the options that shape both."""

import io
import json
import subprocess
import sys

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap import build, many
from testbed.file_server import FileServer

from ..conftest import ROOT
from .making import TITLE, numbered, read, records, response, run_titles, warc_record, write_archive, zipped

WRAPPER = fastwrap.compile(TITLE)
SHOP = ROOT / "examples/shop/shop.warc.gz"


def test_bytes_and_open_files_are_inputs(tmp_path):
    path = write_archive(tmp_path / "a.warc.gz", records(3))
    with path.open("rb") as file:
        given = [path.read_bytes(), file, io.BytesIO(zipped({"a.warc": records(1)[0]})), memoryview(b"<title>x")]
        assert read(*given)[0] == [*numbered(3), *numbered(3), "0", "x"]
        assert not file.closed
    assert [page.url for page in fastwrap.read(path.read_bytes())] == [page.url for page in fastwrap.read(path)]
    assert fastwrap.run(WRAPPER, path.read_bytes(), tmp_path / "o.jsonl").rows == 3
    with pytest.raises(TypeError, match="binary mode"):
        next(fastwrap.read(io.StringIO("<p>")))


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("kind", ["wrapper", "crawl", "infer"])
def test_an_arrow_stream_has_the_rows_and_the_schema_of_a_run(tmp_path, kind, jobs):
    method = {
        "wrapper": lambda: fastwrap.load(ROOT / "examples/shop/products.elog"),
        "crawl": lambda: build({"lamp": many("li a::attr(href)").follow().fields(name="h1")}),
        "infer": lambda: fastwrap.Inferrer(ROOT / "examples/sites/lamp.toml"),
    }[kind]()
    report = fastwrap.run(method, SHOP, tmp_path / "o.parquet")
    written, rows = pq.read_table(tmp_path / "o.parquet"), fastwrap.stream(method, SHOP, jobs=jobs)
    assert (pa.table(rows), rows.report.fields) == (written, report.fields)
    assert [*rows] == written.to_pylist()
    assert pl.DataFrame(rows).equals(pl.from_arrow(written))
    assert duckdb.sql("select count(*), min(_url) from rows").fetchall() == [(len(written), "https://shop.example/")]


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_arrow_stream_comes_in_batches_and_tells_its_faults(tmp_path, jobs):
    path, faults = write_archive(tmp_path / "a.warc", [*records(300, 20_000), b"WARC/1.0 damaged"]), []
    rows = fastwrap.stream(build({"title": "title", "text": "p"}), path, jobs=jobs, on_fault=faults.append)
    batches = [*pa.RecordBatchReader.from_stream(rows)]
    assert (pa.Table.from_batches(batches)["title"].to_pylist(), len(faults)) == (numbered(300), 1)
    assert len(batches) > 2


def test_a_stream_that_was_read_is_not_passed_off_as_empty():
    rows = fastwrap.stream(WRAPPER, io.BytesIO(b"".join(records(3))))
    assert duckdb.sql("select title from rows").fetchall() == [("0",), ("1",), ("2",)]
    with pytest.raises(Exception, match="only once"):
        pa.table(rows)


def test_a_stream_that_is_left_does_not_hold_up_the_end_of_the_program():
    def stall(request, answer):
        if request.target == "/b.warc" and len(answer.body) > 70_000:
            answer.bytes_per_second = 100

    script = "import fastwrap as f, sys; rows = f.stream(f.build({'t': 'title'}), sys.argv[1:], jobs=2); next(rows)"
    with FileServer(dict.fromkeys(["a.warc", "b.warc"], b"".join(records(150, 20_000))), stall).running() as server:
        done = subprocess.run(
            [sys.executable, "-c", script, f"{server.url}/a.warc", f"{server.url}/b.warc"], timeout=50
        )
    assert done.returncode == 0


def test_an_inferrer_gives_arrow():
    inferrer = fastwrap.Inferrer(ROOT / "examples/sites/lamp.toml")
    page = (ROOT / "examples/sites/lumen/dome.html").read_text()
    table = inferrer.extract_arrow(pa.array([page, None, page]), rows="lamp")
    [lamp] = inferrer.extract(page)["lamp"]
    assert table.to_pylist() == [{"_page": at, **lamp, "_error": None} for at in (0, 2)]
    assert table.schema == inferrer.arrow_schema("lamp")
    assert "binary" in inferrer.extract_arrow([bytes(range(32)) * 50])["_error"][0].as_py()


def test_rows_with_no_value_are_left_out_and_still_count_for_the_fill_rate():
    wrapper = build({"title": "title", "item": many("li").fields(name="b")})
    pages = [b"<title></title><li>x", b"<li><b>y</b><li>", b"<p>", b"<title>z"]
    rows = fastwrap.stream(wrapper, pages, skip_empty=True, keep="_length")
    assert [(row["title"], len(row["item"])) for row in rows] == [(None, 2), ("z", 0)]
    assert (rows.report.skipped, rows.report.rows, rows.report.fields["title"].rate) == ({"empty row": 2}, 2, 0.25)
    assert [row["name"] for row in fastwrap.stream(wrapper, pages, rows="item", skip_empty=True)] == ["y"]


@pytest.mark.parametrize("name", ["windows-1251", "CP1251"])
def test_an_encoding_overrides_what_pages_declare_but_leaves_text_alone(tmp_path, name):
    text = "<html><meta charset=utf-8><title>Лампа</title>"
    (tmp_path / "a.html").write_bytes(body := text.encode("cp1251"))
    headers = ["Content-Type: text/html; charset=koi8-r", "X: y"]
    write_archive(tmp_path / "b.warc", [warc_record("http://x/", response(body, headers=header)) for header in headers])
    pq.write_table(pa.table({"html": [body]}), tmp_path / "c.parquet")
    (tmp_path / "d.jsonl").write_text(json.dumps({"html": text}))
    (tmp_path / "e.html").write_text(text, "utf-8-sig")
    assert run_titles(*sorted(tmp_path.iterdir()), "--encoding", name).titles == ["Лампа"] * 6
    assert "no encoding" in run_titles(tmp_path, "--encoding", "klingon").err
