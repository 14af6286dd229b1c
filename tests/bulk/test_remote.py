"""Whole files from a web server: few requests, every row once, and no secret."""

import gzip
import json
import random
from base64 import b64encode
from itertools import pairwise

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.sources import http_files, listing
from fastwrap.sources.locations import under, without_secrets
from testbed.file_server import Answer, FileServer, busy

from .making import PACKERS, TITLE, numbered, read, records, run_titles, write_archive, zipped

WRAPPER = fastwrap.compile(TITLE)
MEMBERS = [*map(gzip.compress, records(200, 600))]
ARCHIVE = b"".join(MEMBERS)
LARGE_COUNT = 2000


@pytest.fixture(scope="module")
def large():
    """Of 100 MB."""
    return b"".join(gzip.compress(record, 0) for record in records(LARGE_COUNT, 25_000))


def titles_in(output):
    return pq.read_table(output)["title"].to_pylist()


@pytest.mark.parametrize(("output", "has_etags"), [("out", True), ("out.parquet", False)])
def test_a_large_archive_takes_few_requests_and_is_sent_once(tmp_path, large, output, has_etags):
    with FileServer({"a.warc.gz": large}, has_etags=has_etags).running() as server:
        ran = run_titles(f"{server.url}/a.warc.gz", "-j", 2, "-o", tmp_path / output)
    assert (ran.status, titles_in(tmp_path / output)) == (0, numbered(LARGE_COUNT)), ran.err
    assert 3 <= len(server.requests) <= 5
    assert server.sent_bytes < 1.01 * len(large)
    assert {request.headers["User-Agent"] for request in server.requests} == {f"fastwrap/{fastwrap.__version__}"}
    assert {request.headers["Accept-Encoding"] for request in server.requests} == {"identity"}


def test_a_server_that_throttles_drops_and_is_busy_gives_every_row_once(large):
    rng = random.Random(1)

    def meddle(request, answer):
        answer.bytes_per_second = 200e6
        answer.cut_at = rng.randrange(len(answer.body)) if request.number in (1, 3, 4, 6, 7, 8) else None
        return busy() if request.number in (0, 5) else None

    with FileServer({"a.warc.gz": large}, meddle).running() as server:
        ran = run_titles(f"{server.url}/a.warc.gz", "-j", 2)
    assert (ran.status, ran.titles) == (0, numbered(LARGE_COUNT)), ran.err
    assert server.sent_bytes < 1.05 * len(large)


@pytest.mark.parametrize("packing", PACKERS)
@pytest.mark.parametrize("has_etags", [True, False])
def test_with_files_enough_each_takes_a_look_and_one_request(packing, has_etags):
    members = records(600, 2000)
    files = {
        f"{index}.warc{packing}": b"".join(map(PACKERS[packing], members[200 * index :][:200])) for index in range(3)
    }
    with FileServer(files, has_etags=has_etags).running() as server:
        ran = run_titles(*(f"{server.url}/{name}" for name in files), "-j", 2, "--shard-size", "30K")
    assert (ran.titles, len(server.requests)) == (numbered(600), 6), ran.err


@pytest.mark.parametrize("shard_size", ["20K", "1M"])
@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_read_is_taken_up_where_it_broke_off(has_ranges, shard_size):
    def meddle(request, answer):
        answer.cut_at = len(answer.body) // 4 if request.number in (0, 2, 4) else None

    with FileServer({"a.warc.gz": ARCHIVE}, meddle, has_ranges=has_ranges).running() as server:
        ran = run_titles(f"{server.url}/a.warc.gz", "--shard-size", shard_size)
    assert (ran.status, ran.titles) == (0, numbered(200)), ran.err


def test_a_busy_server_is_asked_once_a_second_or_when_it_says():
    troubles = {0: busy(), 1: busy(2, 429)}
    with FileServer({"a.warc.gz": ARCHIVE}, lambda request, _: troubles.get(request.number)).running() as server:
        assert read(f"{server.url}/a.warc.gz")[:2] == (numbered(200), [])
    first, second = (after.time - before.time for before, after in pairwise(server.requests[:3]))
    assert (first >= 1, second >= 2) == (True, True)


@pytest.mark.parametrize(("answer", "message"), [(busy(), "503 for"), (busy(9000), "a wait of 9,000 seconds")])
def test_patience_has_an_end(monkeypatch, answer, message):
    monkeypatch.setattr(http_files, "BUSY_SECONDS", 0.5)
    with FileServer({}, lambda *_: answer).running() as server, pytest.raises(fastwrap.FastwrapError, match=message):
        read(f"{server.url}/a.warc.gz")


def test_a_signed_url_is_sent_as_it_is():
    target = "/a/../b%2fc%7E.warc.gz?X-Credential=k%2F2027%2fs3&sig=a%2Bb+c/d%3D&empty=&[x]=|~"
    with FileServer({"a/../b/c~.warc.gz": ARCHIVE}).running() as server:
        assert read(server.url + target)[0] == numbered(200)
    assert {request.target for request in server.requests} == {target}


@pytest.mark.parametrize("from_request", [0, 1])
def test_a_gzipped_range_is_not_accepted(from_request):
    def meddle(request, answer):
        if request.number >= from_request:
            answer.body = gzip.compress(answer.body)
            answer.headers |= {"Content-Encoding": "gzip", "Content-Length": len(answer.body)}

    with FileServer({"a.warc.gz": ARCHIVE}, meddle).running() as server:
        ran = run_titles(f"{server.url}/a.warc.gz", "--shard-size", "20K")
    assert (ran.status, ran.titles) == (0, numbered(200)), ran.err


def test_a_closed_connection_is_not_taken_for_the_end_in_silence():
    def meddle(_request, answer):
        del answer.headers["Content-Length"]
        answer.cut_at = sum(map(len, MEMBERS[:150]))

    with FileServer({"a.warc.gz": ARCHIVE}, meddle, has_ranges=False).running() as server:
        ran = run_titles(f"{server.url}/a.warc.gz")
        with pytest.warns(fastwrap.FaultWarning, match="may be cut short"):
            assert len([*fastwrap.stream(WRAPPER, f"{server.url}/a.warc.gz")]) == 150
    assert (ran.titles, "may be cut short" in ran.err) == (numbered(150), True)


@pytest.mark.parametrize("cut_at", [0, sum(map(len, MEMBERS[:150]))])
def test_a_file_that_is_served_as_gzip_is_not_cut_short_between_members(cut_at):
    def meddle(request, answer):
        answer.headers["Content-Encoding"] = "gzip"
        answer.cut_at = cut_at if request.number == 1 else None

    with FileServer({"a.warc.gz": ARCHIVE}, meddle, has_ranges=False).running() as server:
        assert read(f"{server.url}/a.warc.gz")[:2] == (numbered(200), [])


def test_a_signed_page_is_written_without_its_signature():
    with FileServer({"p.html": b"<html><title>a", "file": ARCHIVE}).running() as server:
        inputs = [
            f"{server.url}/{name}" for name in ("p.html?X-Amz-Signature=SECRET", "file?a=b&sig=SECRET", "p.html?q=1")
        ]
        _, faults, rows = read(*inputs, delay=0)
    assert [row["_url"] for row in rows] == [f"{server.url}/p.html", inputs[2]]
    assert ("SECRET" in repr([faults, rows]), "ends like an archive" in faults[0].message) == (False, True)


def test_files_that_are_read_from_their_end(tmp_path):
    import pyarrow as pa

    pq.write_table(
        pa.table({"html": [record.decode() for record in records(300, 500)]}), tmp_path / "t", row_group_size=50
    )
    files = {
        "t.parquet": (tmp_path / "t").read_bytes(),
        "z.zip": zipped({f"{index}.warc.gz": member for index, member in enumerate(MEMBERS)}),
    }
    with FileServer(files).running() as server:
        ran = run_titles(f"{server.url}/t.parquet", f"{server.url}/z.zip", "--shard-size", "60K")
    assert (ran.status, ran.titles) == (0, numbered(300) + numbered(200)), ran.err


def test_a_password_does_not_follow_a_redirect_to_another_server():
    with FileServer({"b": ARCHIVE}).running() as other:
        moved = Answer(302, {"Location": f"{other.url}/b", "Content-Length": 0}, b"")
        with FileServer({}, lambda *_: moved).running() as server:
            assert read(server.url.replace("//", "//me:p%2Fw@") + "/a.warc.gz")[0] == numbered(200)
    assert server.requests[0].headers["Authorization"] == f"Basic {b64encode(b'me:p/w').decode()}"
    assert not any("Authorization" in request.headers for request in other.requests)


def test_a_proxy_is_used(monkeypatch):
    whole = Answer(200, {"Content-Length": len(ARCHIVE)}, ARCHIVE)
    with FileServer({}).running() as server, FileServer({}, lambda *_: whole).running() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "nothing.example")
        assert read(f"{server.url}/a.warc.gz?k=%2f")[0] == numbered(200)
    assert (proxy.requests[0].target, server.requests) == (f"{server.url}/a.warc.gz?k=%2f", [])


def test_no_secret_is_written_or_shown(tmp_path):
    (tmp_path / "paths").write_text("a.warc.gz\ngone.warc.gz\n")
    (tmp_path / "i.csv").write_text("warc_filename,warc_record_offset\na.warc.gz,0\na.warc.gz,7\ngone.warc.gz,0\n")
    with FileServer({"a.warc.gz": ARCHIVE}).running() as server:
        signed = server.url.replace("//", "//me:SECRET@")
        inputs = [f"{signed}/a.warc.gz?SECRET", f"{signed.replace('SECRET', 'SECRET/SECRET')}/a.warc.gz", "i.csv"]
        options = ["--inputs-from", "paths", "--base", f"{signed}/?sig=SECRET", "--report", "report.json"]
        ran = run_titles(*inputs, *options, "-o", "out", "--format", "jsonl", "--shard-size", "50K", cwd=tmp_path)
    written = b"".join(path.read_bytes() for path in [tmp_path / "report.json", *(tmp_path / "out").iterdir()])
    assert (ran.status, "SECRET" in ran.err, b"SECRET" in written) == (1, False, False)
    assert f"{server.url}/gone.warc.gz: the server answered 404" in ran.err
    assert json.loads((tmp_path / "report.json").read_text())["pages"] == 401
    assert all(request.target.endswith("SECRET") for request in server.requests)


@pytest.mark.parametrize(
    ("location", "shown"),
    [
        ("https://u:p@h:8/a@b.gz?x", "https://h:8/a@b.gz"),
        ("https://h:8/a@b.gz?to=c@d", "https://h:8/a@b.gz"),
        ("s3://key:a/b+c@bucket/a?.gz", "s3://bucket/a?.gz"),
        ("simplecache::ftp://u:p@q@h/a", "simplecache::ftp://h/a"),
        ("http://[::1]:80/a@b.gz", "http://[::1]:80/a@b.gz"),
        ("a?b=c@d.html", "a?b=c@d.html"),
    ],
)
def test_names_without_secrets(location, shown):
    assert without_secrets(location) == shown


@pytest.mark.parametrize(
    ("base", "name", "joined"),
    [
        ("https://h/x", "a/b.gz", "https://h/x/a/b.gz"),
        ("https://u:p@h/?sig=1", "https://h/a.gz", "https://u:p@h/a.gz?sig=1"),
        ("https://u:p@h/?sig=1", "https://h.example/a.gz", "https://h.example/a.gz"),
        ("s3://bucket/", "/a.gz", "s3://bucket/a.gz"),
        ("data", "/a.gz", "/a.gz"),
    ],
)
def test_names_under_a_base(base, name, joined):
    assert under(base, name) == joined


def test_a_long_list_is_looked_at_as_the_run_goes_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "_FIRST_LOOKS", 4)
    files = {f"crawl/{index}.warc.gz": member for index, member in enumerate(MEMBERS[:60])}
    files["warc.paths.gz"] = gzip.compress("\n".join(files).encode())
    with FileServer(files).running() as server:
        options = {"inputs_from": f"{server.url}/warc.paths.gz", "base": server.url}
        assert next(fastwrap.stream(WRAPPER, **options))["title"] == "0"
        assert len(server.requests) == 5
        missing = files.pop("crawl/30.warc.gz")
        options |= {"shard_bytes": 5000, "on_fault": str}
        assert fastwrap.run(WRAPPER, [], tmp_path / "out", **options).failed == 1
        files["crawl/30.warc.gz"], files["crawl/50.warc.gz"] = missing, MEMBERS[99]
        assert fastwrap.run(WRAPPER, [], tmp_path / "out", **options).resumed_pages > 20
    assert titles_in(tmp_path / "out") == [*numbered(50), "99", *numbered(60)[51:]]


def test_an_outage_during_a_resume_costs_no_finished_shard(tmp_path, monkeypatch):
    monkeypatch.setattr(listing, "_FIRST_LOOKS", 2)
    files = {f"{index}.warc.gz": member for index, member in enumerate(MEMBERS[:12])}
    with FileServer(files).running() as server:
        arguments = WRAPPER, [f"{server.url}/{name}" for name in files], tmp_path / "out"
        fastwrap.run(*arguments, shard_bytes=1000)
        server.files = {name: files[name] for name in [*files][:4] + [*files][9:10]}
        assert fastwrap.run(*arguments, shard_bytes=1000, on_fault=str).failed == 7
        server.files = files
        assert fastwrap.run(*arguments, shard_bytes=1000).resumed_pages >= 10
    assert titles_in(tmp_path / "out") == numbered(12)


def test_folders_and_globs_of_another_file_system(tmp_path):
    write_archive(tmp_path / "a.warc.gz", records(2))
    assert run_titles(f"file://{tmp_path}", f"file://{tmp_path}/*.gz").titles == numbered(2) * 2
