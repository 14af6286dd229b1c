"""A Python file as the wrapper of a command."""

import json
import subprocess
import sys

import pytest

import fastwrap

JOB = """from __future__ import annotations
from dataclasses import dataclass
from functools import cache
from typing import Annotated
from fastwrap import build, many, one
from helper import shout

@cache
def doubled(number: int) -> int:
    return 2 * number

@dataclass
class Lamp:
    name: Annotated[str, one("h1").apply(shout)]
    count: Annotated[int, one("b").integer().apply(doubled)]

print("loading")
wrapper = build(Lamp)
other = build({"name": many("b").join()})

def post(row):
    return row | {"name": row["name"] + "!"}

if __name__ == "__main__":
    raise SystemExit("run as a script")
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jobs").mkdir()
    (tmp_path / "jobs/job.py").write_text(JOB)
    (tmp_path / "jobs/helper.py").write_text("def shout(text):\n    return text.upper()\n")
    (tmp_path / "a.html").write_text("<h1>Arc</h1><b>21</b>")


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "fastwrap", *arguments], capture_output=True, text=True)


def test_a_run_uses_the_wrapper_and_its_post():
    row = json.loads(command("run", "jobs/job.py", "a.html").stdout)
    assert (row["name"], row["count"]) == ("ARC!", 42)
    assert json.loads(command("run", "jobs/job.py:other", "a.html").stdout)["name"] == "21!"
    assert "larger than 10 bytes" in command("run", "jobs/job.py", "a.html", "--limit", "page_bytes=10").stderr


def test_a_folder_resumes_until_a_helper_changes(tmp_path):
    assert [command("run", "jobs/job.py", "a.html", "-o", "out").returncode for _ in range(2)] == [0, 0]
    (tmp_path / "jobs/helper.py").write_text("def shout(text):\n    return text.casefold()\n")
    assert "the function of name" in command("run", "jobs/job.py", "a.html", "-o", "out").stderr


def test_explain_bench_and_check_use_them_too(tmp_path):
    assert "result: {'name': 'ARC!', 'count': 42}" in command("explain", "jobs/job.py", "a.html").stdout
    assert json.loads(command("bench", "jobs/job.py", "a.html", "--json").stdout)["seconds"]["post"] > 0
    assert command("check", "jobs/job.py", "a.jsonl", "a.html", "--record").returncode == 0
    assert json.loads((tmp_path / "a.jsonl").read_text())["name"] == "ARC!"
    assert command("check", "jobs/job.py", "a.jsonl").returncode == 0
    (tmp_path / "a.html").write_text("<h1>Arc</h1><b>22</b>")
    assert "count: expected 42, got 44" in command("check", "jobs/job.py", "a.jsonl").stdout


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = (", "bad.py:1: '(' was never closed"),
        ("import fastwrap\n\nwrapper = fastwrap.build({'a': 'p:'})", "bad.py:3: field a: the CSS selector"),
        ("\n1 / 0", "bad.py:2: ZeroDivisionError"),
        ("import fastwrap\nshop = fastwrap.build({'a': 'p'})", "choose one, as in bad.py:shop"),
        ("wrapper = 'h1'", "has no wrapper named wrapper"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, code, message):
    (tmp_path / "bad.py").write_text(code)
    done = command("run", "bad.py", "a.html")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr


def test_only_a_file_that_is_named_as_the_wrapper_is_run(tmp_path):
    (tmp_path / "jobs/job.py").write_text("open('ran', 'w')")
    fastwrap.build({"name": "h1"}).save("jobs/a.elog")
    assert "Arc" in command("run", "jobs", "a.html").stdout
    command("run", "jobs/a.elog", "jobs/job.py")
    with pytest.raises(fastwrap.WrapperError, match="Python file"):
        fastwrap.load("jobs/job.py")
    assert not (tmp_path / "ran").exists()
