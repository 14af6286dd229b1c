"""A run that is not whole never looks it, and the same command finishes it."""

import gzip
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

import pyarrow.parquet as pq
import pytest

import fastwrap

from ..conftest import ROOT
from ..serving import serving
from .making import TITLE, command, numbered, records, run_titles, write_archive

WRAPPER = fastwrap.compile(TITLE)
ARCHIVE = b"".join(map(gzip.compress, records(200, 300)))


@contextmanager
def file_server(state):
    """Serves `state["data"]` by ranges, and refuses those that start at `state["refused_from"]` or later."""

    def answer(request):
        data, headers = state["data"], state.get("headers", {})
        if not (wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))):
            return 200, headers, data
        start = int(wanted[1])
        if start >= state.get("refused_from", len(data) + 1):
            return 403, {}, b""
        if start and "next" in state:
            state.update(state.pop("next"))
        body = data[start : int(wanted[2]) + 1]
        return 206, headers | {"Content-Range": f"bytes {start}-{start + len(body) - 1}/{len(data)}"}, body

    with serving(answer) as url:
        yield f"{url}/a.warc.gz"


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


@pytest.mark.parametrize("has_etag", [True, False])
def test_a_remote_file_that_is_replaced_during_the_run(tmp_path, has_etag):
    other = b"".join(map(gzip.compress, reversed(records(200, 300))))
    old, new = ({"ETag": tag} if has_etag else {} for tag in ('"1"', '"2"'))
    with file_server({"data": ARCHIVE, "headers": old, "next": {"data": other, "headers": new}}) as url:
        ran = run_titles(url, "-o", tmp_path / "out", "--shard-size", "20K")
    assert (ran.status, "changed during the run" in ran.err) == (1, True)
    assert not (tmp_path / "out/_SUCCESS").exists()


def test_a_refusal_midway_is_made_good_with_a_new_signature(tmp_path):
    state, options = {"data": ARCHIVE}, ["-o", tmp_path / "out", "--shard-size", "20K"]
    with file_server(state) as url:
        state["refused_from"] = len(ARCHIVE) // 2
        refused = run_titles(f"{url}?signature=1", *options)
        assert (refused.status, "403" in refused.err, (tmp_path / "out/_SUCCESS").exists()) == (1, True, False)
        del state["refused_from"]
        assert run_titles(f"{url}?signature=2", *options).status == 0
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


def test_a_folder_that_the_first_release_left_half_done_resumes(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/bulk/left_by_0.1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    os.utime("a.warc.gz", (1_700_000_000, 1_700_000_000))
    report = fastwrap.run(WRAPPER, "a.warc.gz", "out", shard_bytes=2000)
    assert (titles_in("out"), report.fields["title"].filled) == (numbered(40), 40)
    assert 0 < report.resumed_pages < 40
