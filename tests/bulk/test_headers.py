"""The headers of the archive and of HTTP, in a Capture and through --keep."""

import gzip
import json
import pickle

import pytest

import fastwrap

from .making import TITLE, cli, page, response, warc_record

HTTP = "Content-Type: text/html\r\nX-Robots-Tag: noai\r\nx-robots-tag: noindex,\r\n nofollow\r\nWARC-Record-ID: forged"


@pytest.fixture(params=[bytes, gzip.compress])
def archive(request, tmp_path):
    first = b"HTTP/1.1 100 Continue\r\nServer: early\r\n\r\n" + response(page("a"), headers=HTTP)
    records = [
        warc_record("http://x.example/a", first, headers="WARC-Record-ID: <urn:uuid:1>"),
        warc_record("http://x.example/b", response(page("b"))),
    ]
    (tmp_path / "a.warc").write_bytes(b"".join(map(request.param, records)))
    return tmp_path / "a.warc"


def test_a_capture_has_its_headers(archive):
    first, second = fastwrap.read(archive, keep="X-Robots-Tag")
    assert first.headers["warc-record-id"] == "<urn:uuid:1>"
    assert first.headers["X-ROBOTS-TAG"] == "noai, noindex, nofollow"
    assert "Server" not in first.headers
    assert second.kept == {"X-Robots-Tag": None}
    assert pickle.loads(pickle.dumps(first)) == first


@pytest.mark.parametrize("method", [("run", "text"), ("infer", "article")])
def test_keep_takes_headers(archive, method):
    rows = cli(*method, archive, "--keep", "WARC-Record-ID", "--keep", "X-Robots-Tag").rows
    kept = [(row["WARC-Record-ID"], row["X-Robots-Tag"]) for row in rows]
    assert kept == [("<urn:uuid:1>", "noai, noindex, nofollow"), (None, None)]


def test_an_index_keeps_its_columns_and_the_headers_of_its_records(archive, tmp_path):
    first = next(fastwrap.read(archive))
    entry = {"filename": str(archive), "offset": first.offset, "length": first.stored_size, "page-rank": 3}
    (tmp_path / "index.jsonl").write_text(json.dumps(entry))
    [row] = fastwrap.stream(fastwrap.compile(TITLE), tmp_path / "index.jsonl", keep=["page-rank", "WARC-Record-ID"])
    assert (row["page-rank"], row["WARC-Record-ID"]) == (3, "<urn:uuid:1>")


def test_a_name_that_is_no_header_is_refused(archive):
    assert "cannot keep rank: it is not the name of a header" in cli("run", "text", archive, "--keep", "rank").err
