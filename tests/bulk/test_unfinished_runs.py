"""A run that is not whole never looks it, and the same command finishes it."""

import gzip
import os
import subprocess

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.bulk.folder import part_name
from fastwrap.sinks.formats import format_named
from testbed.file_server import FileServer, busy

from .making import TITLE, command, numbered, records, run_titles, write_archive

WRAPPER = fastwrap.compile(TITLE)
ARCHIVE = b"".join(map(gzip.compress, records(200, 300)))


def titles_in(output):
    return pq.read_table(output)["title"].to_pylist()


def test_a_file_that_is_replaced_during_the_run(tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(ARCHIVE)
    faults = []

    def replace(fault):
        if not faults:
            os.replace(write_archive(tmp_path / "new.warc.gz", records(50, 300)), tmp_path / "a.warc.gz")
        faults.append(fault)

    (tmp_path / "first.warc").write_bytes(b"WARC/1.0 damaged")
    inputs = [tmp_path / "first.warc", tmp_path / "a.warc.gz"]
    fastwrap.run(WRAPPER, inputs, tmp_path / "out", jobs=1, shard_bytes=2000, on_fault=replace)
    assert any("changed during the run" in fault.message for fault in faults)
    assert not (tmp_path / "out/_SUCCESS").exists()


@pytest.mark.parametrize("has_etags", [True, False])
@pytest.mark.parametrize("after", [0, 1])
def test_a_remote_file_that_is_replaced_during_the_run(tmp_path, has_etags, after):
    files = {"a.warc.gz": ARCHIVE}

    def replace(request, answer):
        if request.number == after:
            files["a.warc.gz"] = b"".join(map(gzip.compress, reversed(records(200, 300))))
            answer.cut_at = len(answer.body) * 9 // 10 if after else None

    with FileServer(files, replace, has_etags=has_etags).running() as server:
        ran = run_titles(f"{server.url}/a.warc.gz", "-o", tmp_path / "out", "--shard-size", "20K")
    assert (ran.status, "changed during the run" in ran.err) == (1, True)
    assert not (tmp_path / "out/_SUCCESS").exists()


def test_a_refusal_midway_is_made_good_with_a_new_signature(tmp_path):
    def run_out(request, answer):
        answer.cut_at = len(answer.body) // 2 if request.number == 1 else None
        return busy(status=403) if request.number > 1 and request.target.endswith("=1") else None

    options = ["-o", tmp_path / "out", "--shard-size", "20K"]
    with FileServer({"a.warc.gz": ARCHIVE}, run_out).running() as server:
        refused = run_titles(f"{server.url}/a.warc.gz?signature=1", *options)
        assert (refused.status, "403" in refused.err, (tmp_path / "out/_SUCCESS").exists()) == (1, True, False)
        assert run_titles(f"{server.url}/a.warc.gz?signature=2", *options).status == 0
    assert (titles_in(tmp_path / "out"), (tmp_path / "out/_SUCCESS").exists()) == (numbered(200), True)


@pytest.mark.parametrize("shard_bytes", [5000, 1 << 20])
def test_an_input_that_was_unavailable_is_taken_in_once_it_is_back(tmp_path, shard_bytes):
    members = records(300, 100)
    inputs = [tmp_path / f"{name}.warc.gz" for name in "abc"]
    write_archive(inputs[0], members[:100])
    write_archive(inputs[2], members[200:])
    options = {"shard_bytes": shard_bytes, "on_fault": str}
    assert fastwrap.run(WRAPPER, inputs, tmp_path / "out", **options).failed == 1
    assert not (tmp_path / "out/_SUCCESS").exists()
    write_archive(inputs[1], members[100:200])
    report = fastwrap.run(WRAPPER, inputs, tmp_path / "out", **options)
    assert (titles_in(tmp_path / "out"), report.failed) == (numbered(300), 0)
    assert report.resumed_pages == (200 if shard_bytes == 5000 else 0)
    assert (tmp_path / "out/_SUCCESS").exists()


def test_a_cluster_with_no_worker_says_so_and_goes_on_when_one_comes(tmp_path):
    from distributed import LocalCluster

    archive = write_archive(tmp_path / "a.warc", records(3))
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, processes=False, protocol="tcp", silence_logs=50, **options) as cluster:
        arguments = ["run", "-e", TITLE, archive, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command(*arguments), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            notice = run.stderr.readline()
            cluster.scale(1)
            rows, _ = run.communicate(timeout=60)
    assert ("the cluster has no worker" in notice, len(rows.splitlines()), run.returncode) == (True, 3, 0)


def test_the_names_of_shards_sort_as_their_numbers():
    names = [part_name(number, format_named("parquet")) for number in (0, 999_999, 10**6, 2 * 10**6, 10**7, 10**9)]
    assert (names[0], names) == ("part-000000.parquet", sorted(names))
