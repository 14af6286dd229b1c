import codecs
import gzip
import json
import os
import pty
import signal
import subprocess
import time
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ..conftest import ROOT
from .making import (
    TITLE,
    arc_records,
    cli,
    command,
    numbered,
    page,
    records,
    response,
    run_titles,
    warc_record,
    write_archive,
)


def test_the_demo():
    ran = cli("run", "examples/shop/products.elog", "examples/shop/shop.warc.gz", "--rows", "product", cwd=ROOT)
    assert (ran.status, len(ran.rows), ran.rows[4]["name"], ran.rows[0]["price"]) == (
        0,
        5,
        "Ember & ash lantern",
        "1,249.00",
    )


def test_bad_inputs_get_a_line_each_and_the_rest_is_written(tmp_path):
    (tmp_path / "a.html").write_bytes(page("a"))
    (tmp_path / "photo.html").write_bytes(b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0\0\1\0\1\0\0")
    (tmp_path / "big.html").write_bytes(page("big", 1000))
    ran = run_titles("gone.html", "photo.html", "big.html", "a.html", "-q", "--limit", "page_bytes=1K", cwd=tmp_path)
    assert (ran.status, ran.titles) == (1, ["a"])
    gone, photo, big = ran.err.splitlines()
    assert gone == "fastwrap: gone.html: no such file or directory"
    assert "photo.html: this is binary data" in photo
    assert "big.html: the page is larger than 1,024 bytes; raise the limit with --limit page_bytes=N" in big


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.html"], "no such file"),
        ([], "name at least one input"),
        (["a.html", "--rows", "titel"], "did you mean title?"),
        (["a.html", "--require", "titel=1"], "did you mean title?"),
        (["a.html", "--require", "title=90"], "price=95%"),
        (["a.html", "-o", "a.parqet"], "did you mean parquet?"),
        (["a.html", "-o", "no/a.csv"], "there is no folder no"),
        (["a.html", "-o", "."], "holds other files"),
        (["a.html", "--limit", "deep=1"], "did you mean depth?"),
        (["a.html", "-o", "a.jsonl", "--report", "a.jsonl"], "different names"),
        (["a.html", "-o", "2026.12.31"], "end it with / for a folder"),
        (["a.html", "--url", "("], "not a regular expression"),
    ],
)
def test_mistakes_run_nothing(tmp_path, arguments, message):
    (tmp_path / "a.html").write_bytes(page("a"))
    ran = run_titles(*arguments, cwd=tmp_path)
    assert (ran.status, ran.out, os.listdir(tmp_path)) == (2, b"", ["a.html"])
    assert message in ran.err


def test_a_device_as_the_output():
    assert run_titles("-", "-o", "/dev/stdout", input=page("a")).titles == ["a"]


def test_standard_input():
    assert run_titles("-", input=page("a")).titles == ["a"]
    assert run_titles("-", input=b"".join(map(gzip.compress, records(3)))).titles == numbered(3)


def test_a_file_that_lists_inputs(tmp_path):
    (tmp_path / "é a.html").write_bytes(page("a"))
    (tmp_path / "list.txt").write_text('é a.html\r\n\r\n# comment\r\n"é a.html" \r\n', "utf-16", newline="")
    assert run_titles("--inputs-from", "list.txt", cwd=tmp_path).titles == ["a", "a"]


def test_an_existing_output_is_kept_unless_asked(tmp_path):
    (tmp_path / "a.html").write_bytes(page("a"))
    (tmp_path / "o.jsonl").write_text("precious")
    assert run_titles("a.html", "-o", "o.jsonl", cwd=tmp_path).status == 2
    assert run_titles("o.jsonl", "-o", "o.jsonl", "--overwrite", cwd=tmp_path).status == 2
    assert run_titles("a.html", "--report", "o.jsonl", cwd=tmp_path).status == 2
    assert (tmp_path / "o.jsonl").read_text() == "precious"
    assert run_titles("a.html", "-o", "o.jsonl", "--overwrite", cwd=tmp_path).status == 0
    assert json.loads((tmp_path / "o.jsonl").read_text())["title"] == "a"


def test_require_and_the_json_report(tmp_path):
    write_archive(tmp_path / "a.warc", [*records(3), warc_record("http://x/", response(b"<p>no title"))])
    assert run_titles("a.warc", "--require", "title=75%", cwd=tmp_path).status == 0
    ran = run_titles("a.warc", "--require", "title=0.8", "--report", "r.json", cwd=tmp_path)
    report = json.loads((tmp_path / "r.json").read_text())
    assert (ran.status, len(ran.rows), report["pages"], report["fields"]["title"]["rate"]) == (1, 4, 4, 0.75)
    assert "title is filled in 3 of 4, below the required 80%" in ran.err


def large_inputs(folder):
    pages = [page(title, 300) for title in numbered(60)]
    for name in ("a.warc", "a.warc.gz", "a.warc.zst", "a.warc.lz4"):
        yield write_archive(folder / name, records(60, 300))
    for name in ("a.arc", "a.arc.gz"):
        yield write_archive(folder / name, arc_records(60, 300))
    yield write_archive(folder / "whole.warc.gz", [b"".join(records(60, 300))])
    yield write_archive(folder / "a.jsonl", [json.dumps({"html": each.decode()}).encode() + b"\n" for each in pages])
    pq.write_table(pa.table({"html": pages}), folder / "a.parquet", row_group_size=7)
    yield folder / "a.parquet"
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        for index, each in enumerate(pages):
            archive.writestr(f"{index}.html", each)
    yield folder / "a.zip"


@pytest.mark.parametrize("shard_size", [500, 3000])
def test_the_same_rows_for_any_workers_and_shards(tmp_path, shard_size):
    inputs = list(large_inputs(tmp_path))
    whole, split = run_titles(*inputs, "-j1"), run_titles(*inputs, "-j3", "--shard-size", shard_size)
    assert (whole.status, whole.titles) == (0, numbered(60) * len(inputs))
    assert (split.status, split.out) == (0, whole.out)


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_an_archive_inside_a_record_is_not_read_as_records(tmp_path, suffix):
    pack = (lambda data: gzip.compress(data, compresslevel=0)) if suffix else bytes
    download = response(b"".join(map(pack, records(30, 100))), headers="Content-Type: application/warc")
    first, second = records(2)
    (tmp_path / "a.warc").write_bytes(b"".join(map(pack, [first, warc_record("http://x/", download), second])))
    ran = run_titles(tmp_path / "a.warc", "--shard-size", 1000)
    assert (ran.status, ran.titles) == (0, numbered(2))


def test_damage_is_reported_once_wherever_the_shards_divide(tmp_path):
    members = [gzip.compress(record) for record in records(20, 300)]
    for victim in (4, 5, 11):
        members[victim] = b"\0\1" + members[victim][2:]
    (tmp_path / "a.warc.gz").write_bytes(b"".join(members))
    whole = run_titles(tmp_path / "a.warc.gz", "-q")
    assert (whole.status, len(whole.rows), len(whole.err.splitlines())) == (1, 17, 2)
    for shard_size in (400, 1100, 2300):
        assert run_titles(tmp_path / "a.warc.gz", "-q", "--shard-size", shard_size) == whole


@pytest.mark.parametrize(
    ("encoding", "mark"), [("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE), ("cp1252", b"")]
)
def test_files_as_people_save_them(tmp_path, encoding, mark):
    wrapper = "% Le prix, écrit après l’étiquette\n@one prix\n"
    wrapper += 'prix(S, X) <- document(_, S), subelem(S, *.B, X),\n before(S, X, "Côté", 0, 0).\n'
    html = "<HTML><BODY>\n<P>Crème brûlée <B>non</B> Côté\n<B>4,50 €\nà payer</B>"
    for name, text in [("été prix.ELOG", wrapper), ("Pâge un.HTM", html)]:
        (tmp_path / name).write_bytes(mark + text.replace("\n", "\r\n").encode(encoding))
    assert cli("run", tmp_path / "été prix.ELOG", tmp_path).rows[0]["prix"] == "4,50 € à payer"


@pytest.fixture
def long_run(tmp_path):
    return command("run", "-e", TITLE, write_archive(tmp_path / "a.warc", records(300) * 200), "--shard-size", "8K")


def test_a_closed_pipe_ends_the_run_quietly(long_run):
    with subprocess.Popen(long_run, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupt_leaves_nothing_behind(long_run, tmp_path, number):
    def default_signals():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)

    with subprocess.Popen(
        [*long_run, "-o", tmp_path / "o.csv"], stderr=subprocess.PIPE, preexec_fn=default_signals
    ) as process:
        while not any(path.is_file() and path.stat().st_size for path in tmp_path.glob(".*.partial")):
            time.sleep(0.005)
        process.send_signal(number)
        # The workers share this pipe, so it closes only when all of them have ended.
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, os.listdir(tmp_path)) == (128 + number, ["a.warc"])


def test_a_terminal_gets_a_progress_bar(long_run):
    screen, terminal = pty.openpty()
    with subprocess.Popen(long_run, stdout=subprocess.DEVNULL, stderr=terminal):
        shown = b""
        while b"filled" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"pages/s" in shown
    assert b" left" in shown
