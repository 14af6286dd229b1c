import gzip
import io
import json
import random
import tarfile
import zipfile
import zlib
from datetime import UTC, datetime
from urllib.parse import unquote

import brotli
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from warcio import ArchiveIterator

import fastwrap
from fastwrap.sources.compression import zstd

from .making import PACKERS, TITLE, arc_records, numbered, page, read, records, response, warc_record, write_archive

WRAPPER = fastwrap.compile(TITLE)
BODY = page("é", 3000)


def chunked(data, size=700):
    pieces = [data[index : index + size] for index in range(0, len(data), size)]
    return b"".join(b"%x;x=1\r\n%b\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n\r\n"


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize(("extension", "make"), [("warc", records), ("arc", arc_records)])
def test_archives_compressed_by_record_or_whole(tmp_path, extension, make, suffix):
    by_record = write_archive(tmp_path / f"a.{extension}{suffix}", make(5))
    whole = write_archive(tmp_path / f"b.{extension}{suffix}", [b"".join(make(5))])
    titles, faults, rows = read(by_record, whole)
    assert (titles, faults) == (numbered(5) * 2, [])
    assert (rows[4]["_url"], rows[4]["_date"]) == ("http://x.example/4", datetime(2020, 1, 2, 3, 4, 5, tzinfo=UTC))


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_offsets_are_those_of_warcio(tmp_path, name):
    path = write_archive(tmp_path / name, records(300, 4000))
    with path.open("rb") as file:
        archive = ArchiveIterator(file)
        assert [row["_offset"] for row in read(path)[2]] == [archive.get_record_offset() for _ in archive]


ENCODED = {
    "plain": BODY,
    "gzip": gzip.compress(BODY),
    "gzip twice": gzip.compress(gzip.compress(BODY)),
    "zlib": zlib.compress(BODY),
    "raw deflate": zlib.compress(BODY, wbits=-15),
    "brotli": brotli.compress(BODY),
    "zstd": zstd.compress(BODY),
}


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize("form", ENCODED)
def test_a_body_is_decoded_whatever_the_headers_claim(tmp_path, form, is_chunked):
    body = chunked(ENCODED[form]) if is_chunked else ENCODED[form]
    claims = [
        f"Content-Type: text/html\r\nContent-Encoding: {encoding}{transfer}"
        for encoding in ("identity", "gzip", "deflate", "br", "zstd")
        for transfer in ("", "\r\nTransfer-Encoding: chunked")
    ]
    path = write_archive(
        tmp_path / "a.warc", [warc_record("http://x/", response(body, headers=claim)) for claim in claims]
    )
    assert [(each.body, each.truncated) for each in fastwrap.read(path)] == [(BODY, False)] * len(claims)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Transfer-Encoding: chunked", chunked(BODY)[:-900]),
        ("Content-Encoding: gzip", gzip.compress(BODY)[:-900]),
        ("Content-Encoding: br", brotli.compress(BODY, quality=1, lgwin=10)[:-900]),
        (f"Content-Length: {len(BODY)}", BODY[:-900]),
    ],
    ids=["chunks", "gzip", "brotli", "length"],
)
def test_a_body_that_the_crawler_cut_is_marked(tmp_path, headers, body):
    record = warc_record("http://x/", response(body, headers=f"Content-Type: text/html\r\n{headers}"))
    titles, faults, rows = read(write_archive(tmp_path / "a.warc", [record]))
    assert (titles, faults, rows[0]["_truncated"]) == (["é"], [], True)


@pytest.mark.parametrize(
    "pack", [gzip.compress, zlib.compress, zstd.compress, lambda data: brotli.compress(data, quality=1)]
)
def test_a_bomb_meets_the_page_limit(tmp_path, pack):
    bomb = response(pack(b"<p>" + b" " * (20 << 20)), headers="Content-Type: text/html\r\nContent-Encoding: br")
    path = write_archive(tmp_path / "a.warc", [warc_record("http://x/", bomb), *records(1)])
    titles, [fault], _ = read(path, wrapper=fastwrap.compile(TITLE, limits=fastwrap.Limits(page_bytes=1 << 20)))
    assert titles == ["0"]
    assert "larger than 1,048,576 bytes" in fault.message


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_an_oversized_record_or_file_is_refused_and_reading_goes_on(tmp_path, suffix):
    huge = b"<p>" + b"x" * (3 << 20)
    archive = write_archive(tmp_path / f"a.warc{suffix}", [warc_record("http://x/", response(huge)), *records(2)])
    file = write_archive(tmp_path / f"a.html{suffix}", [huge])
    titles, faults, _ = read(file, archive, wrapper=fastwrap.compile(TITLE, limits=fastwrap.Limits(page_bytes=1000)))
    assert titles == numbered(2)
    assert ["--limit page_bytes" in fault.message for fault in faults] == [True, True]


def test_which_records_are_pages(tmp_path):
    path = write_archive(
        tmp_path / "a.warc",
        [
            warc_record("<http://x/ok>", b"HTTP/1.1 100 Continue\r\n\r\n" + response(page("ok"))),
            warc_record("http://x/gone", response(page("gone"), 404)),
            warc_record("http://x/png", response(page("png"), headers="Content-Type: image/png")),
            warc_record("http://x/res", page("res"), "resource", "Content-Type: application/xhtml+xml"),
            warc_record("http://x/req", page("req"), "request", "Content-Type: text/html"),
        ],
    )
    rows = fastwrap.stream(WRAPPER, path)
    assert [row["_url"] for row in rows] == ["http://x/ok", "http://x/res"]
    assert rows.report.skipped == {"status 404": 1, "not HTML": 1, "request record": 1}
    assert read(path, status=[200, 404], url="ok|gone")[0] == ["ok", "gone"]


@pytest.mark.parametrize("suffix", [".gz", ".zst", ".lz4"])
@pytest.mark.parametrize("victim", [0, 3, 5])
@pytest.mark.parametrize("harm", ["header", "cut"])
def test_reading_goes_on_after_a_damaged_member(tmp_path, suffix, victim, harm):
    members = [PACKERS[suffix](record) for record in records(6, 500)]
    members[victim] = (
        members[victim][:4] + b"\xff" * 12 + members[victim][16:] if harm == "header" else members[victim][:300]
    )
    path = tmp_path / f"a.warc{suffix}"
    path.write_bytes(b"".join(members))
    _, faults, rows = read(path)
    assert [row["title"] for row in rows if not row["_truncated"]] == [
        str(index) for index in range(6) if index != victim
    ]
    assert {fault.offset for fault in faults} == {sum(map(len, members[:victim]))}


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("error", [-5, -300, 300, 10**7, 10**12])
def test_a_wrong_length_loses_no_page(tmp_path, suffix, error):
    members, block = records(4, 500), response(page("1", 500))
    members[1] = warc_record("http://x/", block, length=len(block) + error)
    path = write_archive(tmp_path / f"a.warc{suffix}", members)
    assert [each.body for each in fastwrap.read(path, on_fault=str)] == [page(title, 500) for title in numbered(4)]


def test_garbage_between_records_is_reported(tmp_path):
    first, second = records(2)
    titles, faults, _ = read(write_archive(tmp_path / "a.warc", [first, b"WARC/1.0\r\nbroken: \0\0\0", second]))
    assert (titles, [fault.offset for fault in faults]) == (numbered(2), [len(first)])


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_file_cut_anywhere_gives_its_whole_pages_and_says_so(tmp_path, suffix):
    members = [PACKERS[suffix](record) for record in records(2, 40)]
    path = tmp_path / f"a.warc{suffix}"
    for size in range(1, len(members[1]) - 9):
        path.write_bytes(members[0] + members[1][:size])
        titles, faults, rows = read(path)
        assert titles[0] == "0"
        assert faults, size
        assert all(row["_truncated"] or row["title"] in "01" for row in rows)


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_damaged_signature_costs_only_the_first_record(tmp_path, suffix):
    path = tmp_path / f"a.warc{suffix}"
    path.write_bytes(b"?" + b"".join(map(PACKERS[suffix], records(4)))[1:])
    titles, faults, _ = read(path)
    assert (titles, [fault.offset for fault in faults]) == (numbered(4)[1:], [0])


@given(st.sampled_from(list(PACKERS)), st.integers(0, 10**6))
def test_random_damage_never_raises(tmp_path_factory, suffix, seed):
    rng, data = random.Random(seed), bytearray(b"".join(map(PACKERS[suffix], records(4, 30))))
    at = rng.randrange(len(data))
    data[at : at + rng.randrange(20)] = rng.randbytes(rng.randrange(20))
    path = tmp_path_factory.getbasetemp() / f"damaged.warc{suffix}"
    path.write_bytes(data)
    assert len(set(read(path)[0]) & set(numbered(4))) >= 2


MEMBERS = {
    "b/Pâge 1.HTM": page("1"),
    "c.html.gz": gzip.compress(page("2")),
    "d.warc": b"".join(records(1)),
    "index?id=7": b"<!DOCTYPE html>" + page("3"),
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0",
    ".hidden.html": page("no"),
}


def test_folders_zips_and_tars_give_the_same_pages(tmp_path):
    with zipfile.ZipFile(tmp_path / "p.zip", "w") as archive, tarfile.open(tmp_path / "p.tar.gz", "w:gz") as tar:
        for name, data in MEMBERS.items():
            (tmp_path / "site" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "site" / name).write_bytes(data)
            archive.writestr(name, data)
            tar.add(tmp_path / "site" / name, name)
    for name in ("site", "p.zip", "p.tar.gz"):
        titles, faults, rows = read(tmp_path / name)
        assert (titles, faults, rows[0]["_source"]) == (["1", "2", "0", "3"], [], f"{tmp_path}/{name}/b/Pâge 1.HTM")
    assert read(f"{tmp_path}/site/**/*.HTM")[0] == ["1"]
    assert read(f"{tmp_path}/site/**")[0] == ["1", "2", "0", "3"]


@pytest.mark.parametrize("size", [700, 1024, 1100])
def test_a_cut_tar_is_reported(tmp_path, size):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w", format=tarfile.USTAR_FORMAT) as tar:
        for name in "ab":
            info = tarfile.TarInfo(f"{name}.html")
            info.size = len(page(name, 200))
            tar.addfile(info, io.BytesIO(page(name, 200)))
    (tmp_path / "a.tar").write_bytes(content.getvalue()[:size])
    assert "cut short" in read(tmp_path / "a.tar")[1][0].message


def test_wacz(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.wacz", "w") as archive:
        archive.writestr("archive/data.warc.gz", b"".join(map(gzip.compress, records(2))))
        archive.writestr("pages/pages.jsonl", '{"url": "x"}')
    assert read(tmp_path / "a.wacz")[:2] == (numbered(2), [])


def test_columns_of_html(tmp_path):
    rows = [{"u": "http://x/", "text": '<meta charset="koi8-r"><title>é</title>'}, {"u": None, "text": None}]
    (tmp_path / "a.jsonl").write_text("\ufeff" + "\r\n".join(map(json.dumps, rows)) + "\n\n{broken\n")
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    titles, faults, found = read(tmp_path, column="text", url_column="u")
    assert (titles, len(faults), found[1]["_url"]) == (["é", "é"], 1, "http://x/")
    assert "no column html among u, text" in read(tmp_path / "a.parquet")[1][0].message


def test_real_archives(corpus):
    for name, truth in json.loads((corpus / "archives/expected.json").read_text("utf-8")).items():
        urls = [unquote(row["_url"]) for row in read(corpus / "archives" / name)[2]]
        assert urls == [unquote(url) for url, _ in truth["pages"]], name


def test_zeros_in_a_plain_archive_are_damage(tmp_path):
    data = bytearray(b"".join(records(6, 500)))
    at = data.index(b"<title>2") + 100
    data[at : at + 1400] = bytes(1400)
    (tmp_path / "a.warc").write_bytes(data)
    titles, faults, rows = read(tmp_path / "a.warc")
    assert (titles, [row["title"] for row in rows if row["_truncated"]]) == (list("01245"), ["2"])
    assert faults


def test_reading_goes_on_after_a_damaged_member_of_a_tar_or_zip(tmp_path):
    with (
        tarfile.open(tmp_path / "a.tar", "w") as tar,
        zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_LZMA) as packed,
    ):
        for name in "abc":
            (tmp_path / "page").write_bytes(page(name))
            tar.add(tmp_path / "page", f"{name}.html")
            packed.write(tmp_path / "page", f"{name}.html")
    for name, offset in [("a.tar", 1), ("a.zip", 16)]:
        data = bytearray((tmp_path / name).read_bytes())
        data[data.index(b"b.html") + offset] ^= 0x55
        (tmp_path / name).write_bytes(data)
        titles, faults, _ = read(tmp_path / name)
        assert (titles, len(faults)) == (["a", "c"], 1)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.warc.gz", b"", "the file is empty"),
        ("a.parquet", b"<html>Log in", "no parquet file"),
        ("a.csv", b"url,html\nx,<p>", "CSV is read only as an index"),
        ("a.json", b'[{"html": "<p>"}]', "JSON array"),
        ("a.jsonl", '{"html": "<p>"}'.encode("utf-16"), "UTF-16"),
        ("list.txt", b"a.html\nb.html\n", "--inputs-from"),
        ("a.html.xz", b"\xfd7zXZ\0", "xz files are not read"),
    ],
)
def test_what_is_no_page_is_not_read_as_one(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    titles, [fault], _ = read(tmp_path / name)
    assert (titles, message in fault.message) == ([], True)


def test_a_page_saved_as_mhtml(tmp_path):
    (tmp_path / "a.mhtml").write_bytes(
        b'From: <Saved>\r\nContent-Type: multipart/related; boundary="B"\r\n\r\n--B\r\nContent-Type: text/html\r\n'
        b"Content-Transfer-Encoding: quoted-printable\r\nContent-Location: http://x/\r\n\r\n"
        b"<title>Caf=C3=A9 la=\r\nmp</title>\r\n--B--\r\n"
    )
    assert [(row["_url"], row["title"]) for row in read(tmp_path)[2]] == [("http://x/", "Café lamp")]
