"""Runs the examples in the README and the manual."""

import doctest
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fastwrap

from .conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(path, language):
    return re.findall(rf"(?ms)^```{language}\b *(.*?)\n(.*?)^```", path.read_text())


def pages_with(language):
    return pytest.mark.parametrize(
        "path", [path for path in PAGES if blocks(path, language)], ids=lambda path: path.name
    )


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")


@pages_with("pycon")
def test_sessions(path):
    session = doctest.DocTestParser().get_doctest("".join(code for _, code in blocks(path, "pycon")), {}, "", None, 0)
    failed, tried = doctest.DocTestRunner().run(session)
    assert tried > failed == 0


@pages_with("elog")
def test_wrappers(path):
    assert all(fastwrap.compile(code).extract("") for _, code in blocks(path, "elog"))


@pages_with("console")
def test_commands(path):
    for note, code in blocks(path, "elog"):
        if note:
            Path(note.removeprefix("file=")).write_text(code)
    for _, session in blocks(path, "console"):
        for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
            done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            assert done.returncode == 0, done.stdout
            assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), done.stdout


@pytest.mark.parametrize(
    ("path", "number"),
    [(path, at) for path in PAGES for at in range(len(blocks(path, "python")))],
    ids=lambda each: getattr(each, "name", each),
)
def test_recipes(path, number):
    """Each runs after the first block of its page, and checks its own result."""
    (_, beginning), (note, code) = blocks(path, "python")[0], blocks(path, "python")[number]
    if note and not (importlib.util.find_spec(note.removeprefix("needs=")) and shutil.which("java")):
        pytest.skip(f"this recipe {note}, and Java")
    done = subprocess.run([sys.executable, "-c", beginning + code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_links_between_pages():
    for path in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
            linked = path.parent / target if target else path
            assert linked.is_file(), (path, target)
            heading = rf"(?im)^#+ {anchor.replace('-', ' ')}$"
            assert not anchor or re.search(heading, linked.read_text()), (path, anchor)
