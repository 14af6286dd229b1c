import json
import os
import random
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.bulk.runner import Run
from fastwrap.engine.extractor import WrapperExtractor
from fastwrap.sources.selection import Selection

from ..conftest import ROOT
from .making import TITLE, command, numbered, records, run_titles, write_archive

COUNT = 3000


class Deadly(WrapperExtractor):
    """An extractor whose process dies on some pages: always, or only until `once` has been created."""

    def __init__(self, titles, once=None):
        super().__init__(fastwrap.compile(TITLE).compiled)
        self._marks, self._once = tuple(f"<title>{title}<".encode() for title in titles), once

    def extract(self, pages, rows, first):
        if any(page.body.startswith(self._marks) for page in pages) and not (self._once and self._once.exists()):
            if self._once:
                self._once.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().extract(pages, rows, first)


def titles_in(output):
    return pq.read_table(output)["title"].to_pylist()


def run_deadly(extractor, inputs, output, **options):
    return Run(extractor, inputs, output, Selection()).execute(**options)


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "a.warc.gz", records(COUNT, 100))


@pytest.mark.parametrize("output", ["out", "out.parquet"])
def test_a_page_that_kills_its_worker_is_set_aside(tmp_path, output):
    inputs = [
        write_archive(tmp_path / name, part) for name, part in [("a.warc", records(9)[:3]), ("b.warc", records(9)[3:])]
    ]
    report = run_deadly(Deadly([5]), inputs, tmp_path / output)
    assert titles_in(tmp_path / output) == [title for title in numbered(9) if title != "5"]
    [fault] = report.faults
    assert (fault.source, fault.offset, report.pages) == (str(inputs[1]), 2 * len(records(1)[0]), 8)
    assert "set aside" in fault.message


def test_a_worker_that_is_killed_once_loses_nothing(tmp_path, archive):
    report = run_deadly(Deadly([1500], tmp_path / "died"), archive, tmp_path / "out", shard_bytes=50_000)
    assert (tmp_path / "died").exists()
    assert (titles_in(tmp_path / "out"), report.failed) == (numbered(COUNT), 0)


@pytest.mark.parametrize("seed", range(3))
def test_a_run_killed_at_random_points_resumes(tmp_path, archive, seed):
    rng, out = random.Random(seed), tmp_path / "out"
    arguments = [archive, "-o", out, "--shard-size", "4K", "--report", tmp_path / "report.json"]
    for _ in range(4):
        target = len(list(out.glob("part-*"))) + rng.randint(0, 30)
        with subprocess.Popen(command("run", "-e", TITLE, *arguments), stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and not (out.exists() and len(list(out.glob("part-*"))) >= target):
                time.sleep(0.001)
            process.kill()
    assert not (out / "_SUCCESS").exists()
    assert run_titles(*arguments).status == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert (titles_in(out), report["pages"], report["fields"]["title"]["filled"]) == (numbered(COUNT), COUNT, COUNT)
    assert 0 < report["resumed_pages"] < COUNT
    assert (out / "_SUCCESS").exists()


def test_a_run_resumes_after_the_disk_was_full(tmp_path, archive):
    if subprocess.run(["sh", "-c", "unshare -rm true"], capture_output=True).returncode:
        pytest.skip("a small file system needs a mount namespace")
    (tmp_path / "disk").mkdir()
    run = shlex.join(command("run", "-e", TITLE, archive, "-o", "disk/out", "--shard-size", "20K"))
    script = f"""mount -t tmpfs -o size=80k none disk; {run}; echo $?; ls disk/out | grep -c _SUCCESS
        mount -o remount,size=10m disk; {run}; echo $?; cp -r disk/out copy"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["2", "0", "0"]
    assert "no space left on device" in done.stderr
    assert "Traceback" not in done.stderr
    assert titles_in(tmp_path / "copy") == numbered(COUNT)


@pytest.mark.parametrize("name", ["o.parquet", "o.jsonl"])
def test_a_file_that_cannot_be_finished_is_not_left(tmp_path, archive, name):
    ran = run_titles(
        archive, "-o", tmp_path / name, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
    )
    assert (ran.status, os.listdir(tmp_path)) == (2, [archive.name])
    assert "cannot write" in ran.err


def test_only_what_is_missing_is_done_again(tmp_path, archive):
    arguments = [archive, "-o", tmp_path / "out", "--shard-size", "100K"]
    run_titles(*arguments)
    first, second, *_ = sorted((tmp_path / "out").glob("part-*"))
    untouched = first.stat()
    second.unlink()
    assert run_titles(*arguments).status == 0
    assert (titles_in(tmp_path / "out"), first.stat().st_ino) == (numbered(COUNT), untouched.st_ino)


def test_a_changed_run_is_refused(tmp_path, archive):
    out = tmp_path / "out"
    fastwrap.run(fastwrap.compile(TITLE), archive, out)
    with pytest.raises(fastwrap.FastwrapError, match="the wrapper has changed"):
        fastwrap.run(fastwrap.compile(TITLE.replace("*.title", "*.p")), archive, out)
    write_archive(archive, records(2))
    with pytest.raises(fastwrap.FastwrapError, match=r"a\.warc\.gz has changed"):
        fastwrap.run(fastwrap.compile(TITLE), archive, out)
    assert titles_in(out) == numbered(COUNT)
    fastwrap.run(fastwrap.compile(TITLE), archive, out, overwrite=True)
    assert titles_in(out) == numbered(2)


def test_a_dask_cluster_that_loses_a_worker_gives_the_rows_of_a_local_run(tmp_path, archive, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
        deadly = Deadly([1500], tmp_path / "died")
        report = run_deadly(deadly, archive.name, "cluster", scheduler=cluster.scheduler_address, shard_bytes=50_000)
    fastwrap.run(fastwrap.compile(TITLE), archive.name, "local")
    assert (Path("died").exists(), report.failed) == (True, 0)
    assert pq.read_table("cluster").to_pylist() == pq.read_table("local").to_pylist()
