"""No page is lost in silence, however it was stored."""

import base64
import gzip
import hashlib
import io
import json
import re
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.sources.compression import zstd

from .making import TITLE, numbered, page, read, records, response, run_titles, warc_record, write_archive, zipped

WRAPPER = fastwrap.compile(TITLE)


def test_a_page_that_ends_in_a_meta_tag(tmp_path):
    pages = [b"<title>0</title><meta", b"<title>1</title><META", b"<title>2</title>"]
    path = write_archive(tmp_path / "a.warc", [warc_record("http://x/", response(each)) for each in pages])
    assert read(path)[:2] == (numbered(3), [])
    assert WRAPPER.extract_arrow(pages)["title"].to_pylist() == numbered(3)


def test_whatever_a_page_raises_costs_only_that_page(tmp_path, monkeypatch):
    class Panic(BaseException):
        pass

    def panic(*_, **__):
        raise Panic("out of bounds")

    monkeypatch.setattr("fastwrap.base.charsets.to_unicode", panic)
    pages = [page("0"), "<title>Lamp</title>".encode("utf-16"), page("1")]
    titles, [fault], _ = read(
        write_archive(tmp_path / "a.warc", [warc_record("http://x/", response(p)) for p in pages])
    )
    assert (titles, fault.message) == (numbered(2), "the page could not be read: Panic: out of bounds")
    assert WRAPPER.extract_arrow(pages)["_error"].to_pylist() == [None, fault.message, None]


def test_a_wacz_of_waczs(tmp_path):
    inner = zipped({"archive/data.warc.gz": b"".join(map(gzip.compress, records(2))), "pages/pages.jsonl": "{}"})
    (tmp_path / "all.wacz").write_bytes(zipped({"a.wacz": inner, "b.wacz": inner, "datapackage.json": "{}"}))
    assert read(tmp_path / "all.wacz")[:2] == (numbered(2) * 2, [])


@pytest.mark.parametrize("header", ["Server: x", "Content-Type:", "Content-Type: unknown/unknown", "Content-Type: */*"])
def test_a_response_of_no_known_type_is_told_by_its_body(tmp_path, header):
    bodies = [b"<!DOCTYPE html>" + page("0"), b"\x89PNG\r\n\x1a\n\0\0\0", b" <!-- x --> " + page("1"), b"plain words"]
    path = write_archive(tmp_path / "a.warc", [warc_record("http://x/", response(b, headers=header)) for b in bodies])
    assert read(path)[:2] == (numbered(2), [])


def test_a_saved_page_that_opens_with_a_long_comment(tmp_path):
    (tmp_path / "item.php?id=1").write_bytes(b"<!-- " + b"licence " * 5000 + b"-->\n<html>" + page("0"))
    assert read(tmp_path)[:2] == (["0"], [])


def test_folded_warc_headers(tmp_path):
    record = records(1)[0].replace(b": http://x.example/", b":\r\n http://x.example/\r\n\t")
    record = record.replace(b"Content-Length: ", b"Content-Length:\r\n  ").replace(
        b"Type: response", b"Type:\r\n response"
    )
    titles, faults, rows = read(write_archive(tmp_path / "a.warc", [record, record]))
    assert (titles, faults, rows[0]["_url"]) == (["0", "0"], [], "http://x.example/0")


@pytest.mark.parametrize(
    "types",
    [
        ["text/html; charset=koi8-r", "text/html"],
        ["text/html; charset=latin1", "text/html; charset=koi8-r"],
        ["text/html; charset=koi8-r", "*/*"],
        ["text/plain", "text/html; charset=koi8-r"],
    ],
)
def test_several_content_types(tmp_path, types):
    block = response("<title>Да</title>".encode("koi8-r"), headers="\r\n".join(f"Content-Type: {t}" for t in types))
    assert read(write_archive(tmp_path / "a.warc", [warc_record("http://x/", block)]))[0] == ["Да"]


def test_mhtml_gives_the_part_that_it_starts_with(tmp_path):
    parts = (
        f"--B\r\nContent-Type: text/html\r\nContent-ID: <{n}>\r\n\r\n<title>{n}</title>\r\n" for n in ("ad", "main")
    )
    head = 'Content-Type: multipart/related; boundary="B"; start="<main>"\r\n\r\n'
    (tmp_path / "a.mhtml").write_text(head + "".join(parts) + "--B--\r\n")
    assert read(tmp_path / "a.mhtml")[0] == ["main"]


@pytest.mark.parametrize(
    "index", ['example,x)/ 20200102030405 {"url": "http://x.example/"}\n', " CDX N b a\nx)/ 20200102030405 http://x/\n"]
)
def test_an_index_is_no_page(tmp_path, index):
    (tmp_path / "index.cdxj").write_text(index)
    titles, [fault], _ = read(tmp_path / "index.cdxj")
    assert (titles, "CDX file lacks" in fault.message or "no file name" in fault.message) == ([], True)


@pytest.mark.parametrize("row", [{"URL": "http://x/"}, {"url": b"http://x/"}, {"Url": "other", "url": "http://x/"}])
def test_the_url_column_in_any_case_and_as_bytes(tmp_path, row):
    pq.write_table(pa.Table.from_pylist([row | {"html": "<p>"}]), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")[2][0]["_url"] == "http://x/"


@pytest.mark.parametrize("shard_size", ["1K", "1M"])
def test_an_input_with_no_page_says_why(tmp_path, shard_size):
    barren = write_archive(tmp_path / "a.warc.gz", [warc_record("http://x/", response(page("0", 99), 404))] * 30)
    ran = run_titles(barren, write_archive(tmp_path / "b.warc", records(1)), "--shard-size", shard_size)
    assert (ran.status, ran.titles) == (0, ["0"])
    assert ran.err.count(f"{barren}: no page was found; skipped: 30 status 404") == 1


def test_a_folder_with_no_page_says_why(tmp_path):
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    assert "no page was found; skipped: 1 not HTML" in run_titles(tmp_path).err
    with pytest.warns(fastwrap.FaultWarning, match="no page was found"):
        assert not list(fastwrap.stream(WRAPPER, tmp_path))


def test_feeds_and_json_are_pages_if_asked_for(tmp_path):
    bodies = {"text/html": page("0"), "application/rss+xml": b"<rss><title><![CDATA[<1>]]></title></rss>"}
    members = [warc_record("http://x/", response(body, headers=f"Content-Type: {t}")) for t, body in bodies.items()]
    path = write_archive(tmp_path / "a.warc", members)
    assert (run_titles(path).titles, run_titles(path, "--type", "html,xml").titles) == (["0"], ["0", "<1>"])
    (tmp_path / "feed.xml").write_bytes(bodies["application/rss+xml"])
    assert run_titles(tmp_path / "feed.xml").titles == ["<1>"]


def with_digest(number, filler):
    block = response(page(str(number), filler))
    digest = base64.b32encode(hashlib.sha1(block).digest()).decode()
    return warc_record(f"http://x.example/{number}", block, headers=f"WARC-Block-Digest: sha1:{digest}")


def damaged(data):
    packed = bytearray(gzip.compress(data, 1))
    packed[len(packed) * 3 // 4] ^= 0x10
    return packed


@pytest.mark.parametrize(("count", "filler"), [(40, 500), (300, 50_000)], ids=["small", "large"])
def test_an_archive_gzipped_whole_keeps_what_precedes_the_damage(tmp_path, count, filler):
    (tmp_path / "a.warc.gz").write_bytes(damaged(b"".join(records(count, filler))))
    titles, faults, rows = read(tmp_path / "a.warc.gz")
    assert titles[: count * 2 // 3] == numbered(count * 2 // 3)
    first, last = re.search(r"no checksum vouches .* from (\d+) to (\d+)", faults[-1].message).groups()
    assert (int(first), int(last)) == (rows[0]["_offset"], rows[-1]["_offset"])


def test_digests_vouch_for_the_records_of_a_damaged_member(tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(damaged(b"".join(with_digest(index, 500) for index in range(40))))
    faults = []
    bodies = [each.body for each in fastwrap.read(tmp_path / "a.warc.gz", on_fault=faults.append) if not each.truncated]
    assert len(bodies) > 25
    assert set(bodies) <= {page(str(index), 500) for index in range(40)}
    assert faults


def test_other_files_gzipped_whole_keep_what_precedes_the_damage(tmp_path):
    lines = "".join(json.dumps({"html": page(title, 500).decode()}) + "\n" for title in numbered(40))
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as tar:
        for title in numbered(40):
            info = tarfile.TarInfo(f"{title}.html")
            info.size = len(page(title, 500))
            tar.addfile(info, io.BytesIO(page(title, 500)))
    for name, data in {"a.jsonl.gz": lines.encode(), "a.tar.gz": content.getvalue()}.items():
        (tmp_path / name).write_bytes(damaged(data))
        titles, faults, _ = read(tmp_path / name)
        assert (titles[:25], "no checksum vouches" in faults[-1].message) == (numbered(25), True)


def test_a_damaged_byte_in_a_wacz_costs_one_record(tmp_path):
    data = bytearray(zipped({"archive/a.warc.gz": b"".join(map(gzip.compress, records(9, 500)))}))
    data[len(data) // 2] ^= 0x10
    (tmp_path / "a.wacz").write_bytes(data)
    titles, faults, _ = read(tmp_path / "a.wacz")
    assert (len(titles), len(faults)) == (8, 1)


def test_the_type_that_the_crawler_identified_counts():
    body = response("<title>crème</title>".encode("latin-1"), headers="Content-Type: text/plain; charset=latin-1")
    identified = "Content-Type: application/http\r\nWARC-Identified-Payload-Type: "
    members = [
        warc_record("http://x.example/", body, headers=identified + kind) for kind in ("text/html", "text/plain")
    ]
    assert read(b"".join(members))[0] == ["crème"]


@pytest.mark.parametrize(
    "answer",
    [
        '{"message": "No Captures found for: shop.example/*"}',
        "No Captures found for: shop.example",
        "<html><h2>Common Crawl Index Server Error</h2><b>No Captures found for: shop.example</b>",
    ],
)
def test_the_answer_of_a_cdx_server_with_no_captures_is_no_page(answer):
    ran = run_titles("-", input=answer.encode())
    assert (ran.rows, "no captures" in ran.err) == ([], True)


def test_files_of_pzstd_and_of_a_long_window():
    content = b"".join(records(20))
    frame = zstd.compress(content)
    skippable = b"\x50\x2a\x4d\x18\x04\0\0\0" + len(frame).to_bytes(4, "little")
    assert read((skippable + frame) * 2)[:2] == (numbered(20) * 2, [])

    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert read(packer.compress(content) + packer.flush())[:2] == (numbered(20), [])


@pytest.mark.parametrize("missing", range(1, 7))
def test_a_file_that_lacks_only_the_last_few_bytes_of_a_page(missing):
    _, faults, rows = read(b"".join(records(2))[: -len(b"\r\n\r\n") - missing])
    assert (len(faults), [row["_truncated"] for row in rows]) == (1, [False, True])


def test_a_file_that_is_cut_inside_a_stored_archive_adds_no_page():
    stored = warc_record(
        "http://y.example/a.warc", response(b"".join(records(3)), headers="Content-Type: application/warc")
    )
    titles, faults, _ = read(records(1)[0] + stored[:-20])
    assert (titles, len(faults)) == (["0"], 1)


def test_a_second_url_filter_is_not_ignored():
    ran = run_titles("-", "--url", "/0", "--url", "/1", input=b"".join(records(2)))
    assert (ran.rows, "/0|/1" in ran.err) == ([], True)
