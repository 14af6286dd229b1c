"""Workers write the large pieces of an output file themselves."""

import os
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.bulk.recovery import WorkerDiedError
from fastwrap.bulk.workers import LocalWorkers
from fastwrap.sinks.files import OutputError
from fastwrap.sinks.staging import Placement

from .making import cli, command, records, write_archive

WRAPPER = fastwrap.build({"title": "title", "text": "p"})


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "a.warc.gz", records(150, 20_000))


def before_placing(monkeypatch, action):
    """Return the list of the placements that are sent to workers. `action` is called with each."""
    attempt, placements = LocalWorkers.attempt, []

    def watched(workers, job):
        if isinstance(job, Placement):
            placements.append(job)
            action(job)
        return attempt(workers, job)

    monkeypatch.setattr(LocalWorkers, "attempt", watched)
    return placements


@pytest.mark.parametrize("name", ["jsonl", "csv", "xml", "jsonl.zst", "parquet"])
def test_a_file_is_the_same_as_standard_output(tmp_path, archive, name):
    arguments = ["run", "-e", WRAPPER.text, archive, "--shard-size", "300000", "-j", "2"]
    piped = subprocess.run(command(*arguments, "--format", name), capture_output=True, check=True).stdout
    cli(*arguments, "-o", tmp_path / f"out.{name}")
    assert (tmp_path / f"out.{name}").read_bytes() == piped
    assert sorted(os.listdir(tmp_path)) == ["a.warc.gz", f"out.{name}"]


def test_the_main_process_stands_in_for_a_worker_that_dies(tmp_path, archive, monkeypatch):
    def die(_placement):
        raise WorkerDiedError

    placements = before_placing(monkeypatch, die)
    fastwrap.run(WRAPPER, archive, tmp_path / "out.parquet", jobs=2, shard_bytes=300_000)
    assert len(placements) > 5
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == list(fastwrap.stream(WRAPPER, archive))


@pytest.mark.parametrize("damage", [os.unlink, lambda path: os.truncate(path, 10)])
def test_a_lost_piece_fails_the_run_and_leaves_no_file(tmp_path, archive, monkeypatch, damage):
    before_placing(monkeypatch, lambda placement: damage(next(iter(placement.pieces.values())).path))
    with pytest.raises(OutputError, match="cannot write"):
        fastwrap.run(WRAPPER, archive, tmp_path / "out.jsonl", jobs=2, shard_bytes=300_000)
    assert os.listdir(tmp_path) == ["a.warc.gz"]


@pytest.mark.usefixtures("archive")
def test_a_forked_worker_leaves_the_callers_files_and_exit_handlers_alone(tmp_path):
    program = (
        "import atexit, signal, fastwrap; signal.signal(signal.SIGCHLD, signal.SIG_IGN); atexit.register(print, 'end');"
        "log = open('log', 'w'); log.write('once'); print('start');"
        "print(fastwrap.run(fastwrap.build({'title': 'title'}), 'a.warc.gz', 'out.csv', jobs=2).rows); log.close()"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr, (tmp_path / "log").read_text()) == ("start\n150\nend\n", "", "once")


@pytest.mark.parametrize("name", ["out.jsonl", "out"])
def test_a_path_through_a_link_and_up_again(tmp_path, archive, name):
    (tmp_path / "far/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far/inner")
    assert fastwrap.run(WRAPPER, archive, f"{tmp_path}/link/../{name}").rows == 150
    assert sorted(os.listdir(tmp_path / "far")) == ["inner", name]
