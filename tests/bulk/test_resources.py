"""A run holds little in memory, and leaves no process or temporary file behind."""

import os
import subprocess
import sys
import time

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap import build, many, one

from .making import TITLE, command, records, response, warc_record, write_archive

MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert condition()


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ or sys.platform != "linux", reason="memory is counted otherwise")
@pytest.mark.parametrize(("output", "jobs"), [("o.jsonl.zst", 1), ("o.jsonl", 2), ("o.parquet", 2)])
def test_memory_does_not_grow_with_the_output_of_a_shard(tmp_path, output, jobs):
    """Each page of 14 kB gives 2 MB of rows, since every row repeats the page's long title."""
    (tmp_path / "w.elog").write_text(str(build({"title": one("h1"), "item": many("i").fields(name=one())})))
    html = f"<h1>{'lamp ' * 2000}</h1>{'<i>a long enough name</i>' * 200}".encode()
    archive = write_archive(tmp_path / "a.warc", [warc_record("http://x.example/", response(html))] * 200)
    run = command("run", tmp_path / "w.elog", archive, "--rows", "item", "-o", tmp_path / output, "-j", jobs)
    kilobytes = int(subprocess.check_output([sys.executable, "-c", MEASURED, *run]))
    (tmp_path / output).unlink()
    assert kilobytes < 200_000


def test_leaving_a_stream_ends_the_workers_of_its_arrow_reader(tmp_path):
    archive = write_archive(tmp_path / "a.warc", records(4000, 10_000))
    earlier = set(psutil.Process().children())
    with fastwrap.stream(fastwrap.compile(TITLE), archive, jobs=2) as rows:
        reader = pa.RecordBatchReader.from_stream(rows)
        assert reader.read_next_batch().num_rows
        assert set(psutil.Process().children()) - earlier
    assert set(psutil.Process().children()) <= earlier
    with pytest.raises(pa.ArrowException, match="closed before its last row"):
        reader.read_all()


def test_a_killed_crawl_leaves_no_index(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "w.elog").write_text(str(build({"next": one("a::attr(href)").follow().fields(title="title")})))
    run = command("run", tmp_path / "w.elog", "-", "-j", 1)
    with subprocess.Popen(run, stdin=subprocess.PIPE, env=os.environ | {"TMPDIR": str(scratch)}) as process:
        process.stdin.write(b"".join(records(200, 1000)))
        process.stdin.flush()
        wait_until(lambda: any(scratch.glob("fastwrap-*/*")))
        process.kill()
    wait_until(lambda: not any(scratch.iterdir()))


def nested_lists(levels):
    field = many("b")
    for _ in range(levels):
        field = many(".").fields(inner=field)
    return build({"outer": field})


def test_what_is_nested_within_the_limit_can_be_read_back(tmp_path):
    fastwrap.run(nested_lists(30), b"<b>deep</b>", tmp_path / "o.parquet", jobs=1)
    assert "deep" in str(pq.read_table(tmp_path / "o.parquet").to_pylist())
    assert "deep" in str(pa.table(fastwrap.stream(nested_lists(30), b"<b>deep</b>")).to_pylist())
    with pytest.raises(fastwrap.FastwrapError, match="nest over 62 levels"):
        fastwrap.run(nested_lists(31), b"<b>deep</b>", tmp_path / "deeper.parquet")
