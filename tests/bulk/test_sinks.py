import csv
import gzip
import io
import json
import random
import xml.etree.ElementTree as ET
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap import Capture, many, one
from fastwrap._core import csv_line
from fastwrap.base.schema import Member, Schema
from fastwrap.sinks.formats import Format
from fastwrap.sinks.staging import PieceWriter
from fastwrap.sources.compression import zstd
from testbed.random_programs import random_page, random_wrapper

from .making import TITLE, numbered, records, write_archive

SHOP = fastwrap.compile("""
@one shop, name, seller
@attr seller href
@rename tag "All tags"
shop(S, X)   <- document(_, S), subelem(S, *.h1, X).
item(S, X)   <- document(_, S), subelem(S, *.li, X).
name(S, X)   <- item(_, S), subelem(S, .b, X).
tag(S, X)    <- item(_, S), subelem(S, .i, X).
seller(S, X) <- item(_, S), subelem(S, .a, X).
""")
HTML = (
    '<h1>Lamps</h1><li><b>=1+1</b><i>"a"</i><i>&lt;\x01\\</i><a href="mailto:a&amp;b&#10;">Ann</a><li><b>-5</b><b>x</b>'
)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.html").write_text(HTML)
    (tmp_path / "in/b.html").write_text("<p>nothing")
    return tmp_path / "in"


@pytest.mark.parametrize("rows", [None, "item", "All tags"])
def test_json_and_parquet_hold_what_the_stream_gives(tmp_path, source, rows):
    expected = list(fastwrap.stream(SHOP, source, rows=rows))
    for name, unpack in [("o.jsonl", bytes), ("o.jsonl.gz", gzip.decompress), ("o.JSONL.zst", zstd.decompress)]:
        fastwrap.run(SHOP, source, tmp_path / name, rows=rows)
        assert [*map(json.loads, unpack((tmp_path / name).read_bytes()).splitlines())] == expected
    fastwrap.run(SHOP, source, tmp_path / "o.parquet", rows=rows)
    assert pq.read_table(tmp_path / "o.parquet").to_pylist() == expected


def test_a_row_has_the_single_values_of_its_ancestors():
    seller = {"_text": "Ann", "href": "mailto:a&b\n"}
    assert SHOP.extract_rows(HTML, "tag")[0] == {"shop": "Lamps", "name": "=1+1", "seller": seller, "All tags": '"a"'}


def test_csv_holds_no_formula(tmp_path, source):
    fastwrap.run(SHOP, source, tmp_path / "o.csv", rows="item")
    with (tmp_path / "o.csv").open(newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["name"], second["name"], first["seller.href"]) == ("'=1+1", "-5", "mailto:a&b\n")
    assert json.loads(first["All tags"]) == ['"a"', "<\x01\\"]


def test_xml_is_well_formed_and_shaped_like_lixtos(tmp_path, source):
    fastwrap.run(SHOP, source, tmp_path / "o.xml")
    document, empty = ET.parse(tmp_path / "o.xml").getroot()
    assert (document.tag, document.get("_source"), len(empty)) == ("document", str(source / "a.html"), 0)
    assert [(each.tag, each.text, each.attrib) for each in document.find("item")] == [
        ("name", "=1+1", {}),
        ("All_x0020_tags", '"a"', {}),
        ("All_x0020_tags", "<\ufffd\\", {}),
        ("seller", "Ann", {"href": "mailto:a&b\n"}),
    ]


def test_every_shard_has_the_same_schema(tmp_path, source):
    fastwrap.run(SHOP, source, tmp_path / "out", rows="item", shard_bytes=len(HTML))
    full, empty = map(pq.read_table, sorted((tmp_path / "out").glob("*.parquet")))
    assert (full.num_rows, empty.num_rows, full.schema) == (2, 0, empty.schema)


def test_the_report_counts_fields(tmp_path, source):
    (source / "c.html").write_text("<h1> </h1>")
    fields = fastwrap.run(SHOP, source, tmp_path / "o.jsonl").fields
    assert (fields["shop"][:2], fields["name"][:3], fields["All tags"].rate) == ((3, 1), (2, 2, 1), 0.5)


def test_a_batch_keeps_its_order_around_missing_and_refused_pages():
    table = SHOP.extract_arrow(pa.array([HTML, None, "<div>" * 5000, "<h1>é"]))
    assert table.schema == SHOP.arrow_schema()
    assert table["shop"].to_pylist() == ["Lamps", None, None, "é"]
    assert [bool(error) for error in table["_error"].to_pylist()] == [False, False, True, False]
    assert SHOP.extract_arrow(["", HTML], rows="item")["_page"].to_pylist() == [1, 1]


def with_json_read(value, expected):
    if isinstance(value, str) and not isinstance(expected, str):
        return json.loads(value)
    if isinstance(value, dict):
        return {key: with_json_read(value[key], expected[key]) for key in expected}
    return [*map(with_json_read, value, expected)] if isinstance(value, list) else value


def test_arrow_agrees_with_python_objects_on_random_programs():
    rng, compared = random.Random(5), 0
    while compared < 300:
        try:
            wrapper = fastwrap.compile(random_wrapper(rng))
        except fastwrap.WrapperError:
            continue
        pages = [random_page(rng) for _ in range(9)]
        table, expected = wrapper.extract_arrow(pages), [*map(wrapper.extract, pages)]
        table.validate(full=True)
        assert with_json_read(table.to_pylist(), expected) == expected
        compared += 1


def as_element(name, value):
    """What XML should hold, for records with no attributes and no text of their own."""
    if not isinstance(value, dict):
        return name, value or "", []
    items = [(key, each if isinstance(each, list) else [each] * (each is not None)) for key, each in value.items()]
    return name, "", [as_element(key, item) for key, each in items for item in each]


def parsed_element(element):
    return element.tag, "" if len(element) else element.text or "", [*map(parsed_element, element)]


def test_the_text_formats_agree_with_python_objects_on_random_programs():
    rng, compared = random.Random(6), 0
    while compared < 200:
        try:
            wrapper = fastwrap.compile(random_wrapper(rng))
        except fastwrap.WrapperError:
            continue
        page, schema = Capture(random_page(rng).encode(), "a"), wrapper.compiled.shape.schema()
        record, texts = wrapper.extract(page.body), {}
        for name in ("jsonl", "csv", "xml"):
            rows = Format(name).encoder(schema).rows
            rows.add_record(page if name == "csv" else None, record)
            texts[name] = rows.take().decode()
        assert texts["jsonl"] == json.dumps(record, ensure_ascii=False) + "\n"
        if all(member.role == "instances" for members in schema.objects.values() for member in members):
            assert parsed_element(ET.fromstring(texts["xml"])) == as_element("document", record)
        if all(isinstance(value, list) for value in record.values()):
            assert [*map(json.loads, next(csv.reader([texts["csv"]]))[5:])] == [*record.values()]
        compared += 1


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        *[(text, text) for text in ("-", "-5", "-1,234.50", "a=b", 'say "hi",\n then', "é" * 40)],
        *[(text, f"'{text}") for text in ("=1", "+1", "-1+1", "-5.", "@a", " \u3000=1", "\uff1d1", "\ta", '="a,b"')],
    ],
)
def test_what_a_spreadsheet_would_run_is_quoted(text, cell):
    assert next(csv.reader(io.StringIO(csv_line([text, ""]).decode(), newline=""))) == [cell, ""]


def test_numbers_and_times_are_spelled_as_python_does():
    schema, rng = Schema({"page": [Member("n", "number")]}, "page"), random.Random(7)
    for number in [
        0.0,
        -0.5,
        0.1 + 0.7,
        12.05,
        1e11 + 0.25,
        *(round(rng.uniform(0, 999), rng.randrange(5)) for _ in range(999)),
    ]:
        moment = datetime(1, 1, 1, tzinfo=UTC) + timedelta(
            rng.randrange(3_600_000), 0, rng.choice([0, rng.randrange(10**11)])
        )
        rows = Format("jsonl").encoder(schema).rows
        rows.add_record(Capture(b"", "a", date=moment), {"n": number})
        row = json.loads(rows.take(), parse_float=str)
        assert (row["n"], row["_date"]) == (repr(number), moment.isoformat().replace("+00:00", "Z"))


def test_the_row_groups_of_all_workers_are_one_file_to_every_reader(tmp_path):
    import duckdb
    import polars

    archive, output = write_archive(tmp_path / "a.warc.gz", records(400, 50)), tmp_path / "o.parquet"
    fastwrap.run(fastwrap.compile(TITLE), archive, output, jobs=2, shard_bytes=4000)
    assert pq.read_metadata(output).num_row_groups > 15
    assert pq.read_table(output).to_pylist() == list(fastwrap.stream(fastwrap.compile(TITLE), archive))
    assert polars.read_parquet(output)["title"].to_list() == numbered(400)
    assert duckdb.sql(f"select title from '{output}' where _url like '%/399'").fetchall() == [("399",)]


def as_parquet(wrapper, pages):
    schema, file = wrapper.compiled.shape.schema(), io.BytesIO()
    encoder, writer = Format("parquet").encoder(schema), Format("parquet").writer(PieceWriter(file), schema)
    for page in pages:
        encoder.rows.add_record(Capture(b"", "a"), wrapper.extract(page))
        encoder.pack()
    writer.write(*encoder.finish())
    writer.close()
    return io.BytesIO(file.getvalue())


def test_parquet_agrees_with_arrow_on_random_programs():
    import polars

    rng, compared = random.Random(8), 0
    while compared < 150:
        try:
            wrapper = fastwrap.compile(random_wrapper(rng))
        except fastwrap.WrapperError:
            continue
        pages = [random_page(rng) for _ in range(9)]
        expected = wrapper.extract_arrow(pages).drop_columns(["_page", "_error"])
        assert pq.read_table(as_parquet(wrapper, pages), columns=expected.column_names) == expected
        assert (
            polars.read_parquet(as_parquet(wrapper, pages)).select(expected.column_names).to_dicts()
            == expected.to_pylist()
        )
        compared += 1


def test_parquet_has_types_and_statistics():
    fields = {"n": one("b").number("en"), "i": many("i").integer("en"), "d": one("u").date("en")}
    pages = ["<b>2.5</b><i>7</i><i>x</i><u>2021-03-04</u>", "", "<b>-1</b><i>-9007199254740993</i><u>1960-01-02"]
    file = pq.ParquetFile(as_parquet(fastwrap.build(fields), pages))
    assert file.read(["n", "i", "d"]).to_pylist() == [*map(fastwrap.build(fields).extract, pages)]
    statistics = [file.metadata.row_group(0).column(at).statistics for at in (5, 6, 7)]
    assert [(statistic.min, statistic.max, statistic.null_count) for statistic in statistics] == [
        (-1, 2.5, 1),
        (-9007199254740993, 7, 2),
        (date(1960, 1, 2), date(2021, 3, 4), 1),
    ]


@pytest.mark.parametrize("longest", [5, 127, 129, 400])
def test_the_statistics_of_a_text_bound_all_its_values(longest):
    rng, wrapper = random.Random(longest), fastwrap.build({"text": one("p")})
    for _ in range(20):
        texts = ["".join(rng.choices("azé\uffee😀", k=rng.randint(longest - 2, longest))) for _ in range(6)]
        file = pq.ParquetFile(as_parquet(wrapper, [f"<p>{text}" for text in texts]))
        statistics = file.metadata.row_group(0).column(5).statistics
        if longest == 5:
            assert (statistics.min, statistics.max) == (min(texts), max(texts))
        elif statistics.has_min_max:
            assert statistics.min <= min(texts) <= max(texts) <= statistics.max


def test_a_batch_can_be_told_its_charset():
    pages = ["<h1>Лампы".encode("koi8-r"), "<h1>Лампы"]
    assert SHOP.extract_arrow(pages, content_type="text/html; charset=koi8-r")["shop"].to_pylist() == ["Лампы"] * 2
    with pytest.raises(TypeError, match="one str"):
        SHOP.extract_arrow(pages, content_type=["text/html"] * 2)
