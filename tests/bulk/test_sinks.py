import csv
import gzip
import json
import random
import xml.etree.ElementTree as ET

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.sources.compression import zstd

from ..engine.random_programs import random_page, random_wrapper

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
