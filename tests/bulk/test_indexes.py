"""An index as input, and the columns that rows carry along."""

import csv
import gzip
import io
import json
import random
from datetime import UTC, datetime
from decimal import Decimal
from itertools import accumulate

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.sources.compression import zstd
from testbed.file_server import FileServer, busy

from ..conftest import ROOT
from .making import PACKERS, TITLE, arc_records, cli, numbered, read, records, response, run_titles, warc_record, zipped

WRAPPER = fastwrap.compile(TITLE)
PLACE = ["warc_filename", "warc_record_offset", "warc_record_length"]


def archive_and_index(name, members):
    offsets = accumulate(map(len, members), initial=0)
    rows = [
        dict(zip(PLACE, (name, offset, len(member)), strict=True))
        for offset, member in zip(offsets, members, strict=False)
    ]
    return b"".join(members), [row | {"n": index} for index, row in enumerate(rows)]


ARCHIVE, ROWS = archive_and_index("a.warc.gz", [*map(gzip.compress, records(300, 500))])
CHOSEN = random.Random(0).sample(ROWS, 40)


def titles_of(rows):
    return [str(row["n"]) for row in rows]


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO(), row_group_size=7)
    return file.getvalue()


def as_csv(rows, **options):
    writer = csv.DictWriter(file := io.StringIO(), rows[0], **options)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue().encode()


def as_lines(form, rows):
    return "".join(form % row + "\n" for row in rows).encode()


def as_json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


CDX = "example,x)/%(n)s 20200102030405 http://x.example/%(n)s text/html 200 DIGEST - "
JSON_PLACE = '"filename": "%(warc_filename)s", "offset": "%(warc_record_offset)s", "length": "%(warc_record_length)s"'
CDX_11 = CDX + "- %(warc_record_length)s %(warc_record_offset)s %(warc_filename)s"
FORMS = {
    "i.parquet": as_parquet,
    "no-extension": as_parquet,
    "i.csv": as_csv,
    "i.csv.gz": lambda rows: gzip.compress(as_csv(rows, quoting=csv.QUOTE_ALL)),
    "excel.csv": lambda rows: b"\xef\xbb\xbfMy query\r\n\r\n" + as_csv(rows, delimiter=";"),
    "i.tsv": lambda rows: as_csv(rows, delimiter="\t").decode().encode("utf-16"),
    "i.jsonl": as_json_lines,
    "i.txt": as_csv,
    "nested.json": lambda rows: as_json_lines({"more": {"a": 1}} | row for row in rows),
    "server.json": lambda rows: as_lines("{" + JSON_PLACE + "}", rows),
    "i.cdx": lambda rows: b" CDX N b a m s k r M S V g\n" + as_lines(CDX_11, rows),
    "bare.cdx": lambda rows: as_lines(CDX_11, rows),
    "old.cdx": lambda rows: (
        b" CDX N b a m s k r V g\n" + as_lines(CDX + "%(warc_record_offset)s %(warc_filename)s", rows)
    ),
    "cdx-00000.gz": lambda rows: gzip.compress(as_lines("example,x)/ 20200102030405 {" + JSON_PLACE + "}", rows)),
}


@pytest.fixture(autouse=True)
def beside_an_archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.warc.gz").write_bytes(ARCHIVE)


@pytest.mark.parametrize("name", FORMS)
def test_each_kind_of_index_gives_its_records_in_its_order(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name](CHOSEN))
    _, _, whole = read("a.warc.gz")
    assert read(name)[1:] == ([], [whole[row["n"]] for row in CHOSEN])
    with FileServer({"a.warc.gz": ARCHIVE, "i.gz": FORMS[name](CHOSEN)}).running() as server:
        ran = run_titles(name, f"{server.url}/i.gz", "--base", server.url, "--shard-size", "40K")
    assert (ran.status, ran.titles) == (0, 2 * titles_of(CHOSEN)), ran.err
    assert ran.rows[0]["_source"] == f"{server.url}/a.warc.gz"


def with_dictionary(members):
    trained = zstd.train_dict(members, 2000)
    opening = b"\x5d\x2a\x4d\x18" + len(trained.dict_content).to_bytes(4, "little") + trained.dict_content
    return [opening, *(zstd.compress(member, zstd_dict=trained) for member in members)]


@pytest.mark.parametrize("has_lengths", [True, False])
@pytest.mark.parametrize("packing", [*PACKERS, "dictionary", "arc"])
def test_records_of_every_packing(tmp_path, packing, has_lengths):
    plain = [
        *records(60, 20),
        warc_record(
            "http://x.example/", response(b"<title>60</title>" + random.Random(0).randbytes(99_000).hex().encode())
        ),
    ]
    packed = {"dictionary": with_dictionary(plain), "arc": arc_records(61)}.get(packing)
    data, rows = archive_and_index("b", packed or [*map(PACKERS[packing], plain)])
    (tmp_path / "b").write_bytes(data)
    rows = [row | ({} if has_lengths else {PLACE[2]: None}) for row in rows[-61:]]
    (tmp_path / "i.jsonl").write_bytes(as_json_lines(rows[::-3]))
    assert read("i.jsonl")[:2] == (numbered(61)[::-3], [])


@pytest.mark.parametrize(
    ("rows", "request_count"), [(ROWS[:100] + ROWS[101:200][::-1] + ROWS[:1], 1), (ROWS[::3], 100)]
)
def test_neighbours_share_a_request_and_little_else_is_fetched(tmp_path, rows, request_count):
    (tmp_path / "i.csv").write_bytes(as_csv(rows))
    with FileServer({"a.warc.gz": ARCHIVE}).running() as server:
        assert read("i.csv", base=server.url)[0] == titles_of(rows)
    assert 0.9 * request_count <= len(server.requests) <= request_count
    assert server.sent_bytes <= 1.1 * sum(row[PLACE[2]] for row in rows)


def test_a_cdx_file_spares_the_requests_for_what_is_no_page(tmp_path):
    lines = as_lines(CDX_11, ROWS[:8:2]).splitlines(keepends=True)
    lines[0], lines[1] = lines[0].replace(b" 200 ", b" 404 "), lines[1].replace(b"text/html", b"image/png")
    (tmp_path / "i.cdx").write_bytes(b"".join(lines))
    with FileServer({"a.warc.gz": ARCHIVE}).running() as server:
        rows = fastwrap.stream(WRAPPER, "i.cdx", base=server.url, url="/[026]$")
        assert [row["title"] for row in rows] == ["6"]
    assert (len(server.requests), rows.report.skipped) == (1, {"status 404": 1, "not HTML": 1, "URL filter": 1})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({PLACE[0]: "gone.warc.gz"}, "--base"),
        ({PLACE[0]: None}, "names no file"),
        ({PLACE[1]: 5}, "no record starts here"),
        ({PLACE[1]: 10**9}, "ends before"),
        ({PLACE[1]: "1.2E+08"}, "no whole number"),
        ({PLACE[1]: -1}, "no whole number"),
        ({PLACE[2]: 30}, "cut short"),
        ({PLACE[2]: 10**12}, "page_bytes"),
    ],
)
def test_a_wrong_row_is_a_fault_and_costs_no_other(tmp_path, change, message):
    (tmp_path / "i.jsonl").write_bytes(as_json_lines([ROWS[0], ROWS[1] | change, ROWS[2]]))
    titles, [fault], _ = read("i.jsonl")
    assert (titles, message in fault.message) == (["0", "2"], True), fault


def test_a_server_without_ranges_is_not_asked_for_whole_files(tmp_path):
    (tmp_path / "i.csv").write_bytes(as_csv(ROWS[200:201]))
    with FileServer({"a.warc.gz": ARCHIVE}, has_ranges=False).running() as server:
        assert "needs a range" in read("i.csv", base=server.url)[1][0].message


def test_a_run_by_index_outlasts_trouble_and_resumes_after_a_refusal(tmp_path):
    (tmp_path / "i.parquet").write_bytes(as_parquet(ROWS[::2]))
    refused = {f"bytes={ROWS[100][PLACE[1]]}"}

    def meddle(request, answer):
        answer.cut_at = 100 if request.number % 10 == 3 else None
        if request.headers["Range"].partition("-")[0] in refused:
            return busy(status=403)
        return busy() if request.number == 20 else None

    with FileServer({"a.warc.gz": ARCHIVE}, meddle).running() as server:
        arguments = ["i.parquet", "--base", server.url, "-o", "out", "--shard-size", "100K", "--keep", "n"]
        assert (run_titles(*arguments).status, (tmp_path / "out/_SUCCESS").exists()) == (1, False)
        refused.clear()
        before = len(server.requests)
        assert run_titles(*arguments).status == 0
    table = pq.read_table("out")
    assert (table["title"].to_pylist(), table["n"].to_pylist()) == (numbered(300)[::2], [*range(0, 300, 2)])
    assert len(server.requests) - before < 35


@pytest.mark.parametrize("output", ["o.parquet", "o.csv", "o.jsonl"])
def test_rows_with_their_length_are_an_index(tmp_path, output):
    (tmp_path / "t.jsonl").write_bytes(as_json_lines([{"html": "<title>a"}, {"html": "<title>b"}]))
    assert run_titles("a.warc.gz", "t.jsonl", "--keep", "_length", "-o", output).status == 0
    assert read(output)[2] == read("a.warc.gz", "t.jsonl")[2]


def test_a_record_that_cannot_be_read_by_itself_has_no_length(tmp_path):
    (tmp_path / "z.zip").write_bytes(zipped({"a.warc.gz": ARCHIVE}))
    (tmp_path / "whole.warc.gz").write_bytes(gzip.compress(b"".join(records(3))))
    assert {row["_length"] for row in read("z.zip", "whole.warc.gz", keep="_length")[2]} == {None}
    fastwrap.run(WRAPPER, "whole.warc.gz", "o.parquet", keep="_length")
    assert ["by itself" in fault.message for fault in read("o.parquet")[1]] == [True] * 3


def test_a_length_is_the_same_however_the_file_is_divided(tmp_path):
    (tmp_path / "b.warc").write_bytes(b"".join(members := records(100, 9000)))
    fastwrap.run(fastwrap.build({"html": "p"}), "b.warc", "out", keep="_length", shard_bytes=30_000)
    assert pq.read_table("out")["_length"].to_pylist() == [*map(len, members)]
    assert read("out/*.parquet")[0] == numbered(100)


def test_a_status_column_filters_only_in_cdx(tmp_path):
    rows = [{"filename": "a.warc.gz", "offset": row[PLACE[1]], "status": 1} for row in ROWS[:3]]
    (tmp_path / "i.csv").write_bytes(as_csv(rows))
    assert read("i.csv", keep="status")[0] == numbered(3)


def test_kept_columns_have_their_types_in_every_output(tmp_path):
    moment = datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC)
    values = {"id": 7, "share": 0.5, "seen": moment, "day": moment.date(), "ok": True, "note": "=1+1"}
    others = {"tags": ["a", "é"], "cost": Decimal("1.10")}
    rows = [{"html": "<title>a"} | dict.fromkeys(values | others), {"html": "<title>b"} | values | others]
    (tmp_path / "t.parquet").write_bytes(as_parquet(rows))
    keep, expected = [*values, *others], values | {"tags": '["a", "é"]', "cost": "1.10"}
    fastwrap.run(WRAPPER, ["t.parquet", "a.warc.gz"], "o.parquet", keep=keep, post=dict)
    written = pq.read_table("o.parquet").to_pylist()
    assert [{name: row[name] for name in keep} for row in written[:3]] == [
        dict.fromkeys(keep),
        expected,
        dict.fromkeys(keep),
    ]
    assert written == read("t.parquet", "a.warc.gz", keep=keep)[2]
    assert [*fastwrap.read("t.parquet", keep=keep)][1].kept == expected
    assert b",'=1+1,b" in run_titles("t.parquet", "--keep", "note", "--format", "csv").out
    assert b' id="7"' in run_titles("t.parquet", "--keep", "id", "--format", "xml").out


def test_an_index_on_standard_input_keeps_its_columns():
    ran = run_titles("-", "--keep", "n", input=as_json_lines(CHOSEN))
    assert [(row["title"], row["n"]) for row in ran.rows] == [(str(row["n"]), row["n"]) for row in CHOSEN]


def test_a_value_that_its_column_cannot_hold_is_reported(tmp_path):
    (tmp_path / "t.jsonl").write_bytes(as_json_lines([{"html": "<p>", "id": at} for at in [*range(3000), "x"]]))
    _, [fault], rows = read("t.jsonl", keep="id")
    assert (len(rows), rows[-1]["id"], "cannot hold x" in fault.message) == (3001, None, True)


@pytest.mark.parametrize(
    ("name", "column", "message"),
    [
        ("i.jsonl", "titel", "did you mean"),
        ("i.jsonl", "title", "their own"),
        ("a.warc.gz", "n", "no input is a table"),
    ],
)
def test_a_column_that_cannot_be_kept_is_refused_at_once(tmp_path, name, column, message):
    (tmp_path / "i.jsonl").write_bytes(as_json_lines([ROWS[0] | {"title": "t"}]))
    ran = run_titles(name, "--keep", column)
    assert (ran.status, message in ran.err.lower()) == (2, True), ran.err


def test_a_crawl_and_infer_keep_columns_too(tmp_path):
    pages = [
        {"url": f"http://x.example/{at}", "html": f"<h1>Lamp {at}</h1><a href=/1>$5</a>", "id": at} for at in (0, 1)
    ]
    (tmp_path / "t.jsonl").write_bytes(as_json_lines(pages))
    crawler = fastwrap.build({"next": fastwrap.one("a::attr(href)").follow().fields(name="h1")})
    rows = [*fastwrap.stream(crawler, "t.jsonl", keep="id")]
    assert [(row["id"], row["next"]["name"]) for row in rows] == [(0, "Lamp 1"), (1, "Lamp 1")]
    assert [row["id"] for row in cli("infer", ROOT / "examples/sites/lamp.toml", "t.jsonl", "--keep", "id").rows] == [
        0,
        1,
    ]


@pytest.mark.parametrize(("kind", "far"), [(pa.date32(), 10**8), (pa.timestamp("ms", "UTC"), 10**16)])
def test_a_kept_date_out_of_range_is_a_fault_and_the_run_goes_on(tmp_path, kind, far):
    pages = [f"<title>{title}</title>" for title in "abc"]
    pq.write_table(pa.table({"html": pages, "seen": pa.array([0, far, 0], kind)}), tmp_path / "t.parquet")
    titles, faults, rows = read(tmp_path / "t.parquet", keep="seen")
    assert (titles, [row["seen"] is None for row in rows]) == (["a", "b", "c"], [False, True, False])
    assert ["outside 1 to 9999" in fault.message for fault in faults] == [True]


def test_a_kept_false_is_in_xml(tmp_path):
    (tmp_path / "t.jsonl").write_bytes(as_json_lines([{"html": "<title>a</title>", "sold": False}]))
    assert b'sold="false"' in run_titles(tmp_path / "t.jsonl", "--keep", "sold", "--format", "xml").out
