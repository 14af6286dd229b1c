"""Runs the examples in the README and the manual."""

import doctest
import gzip
import importlib.util
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from testbed.file_server import FileServer

from .conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COMMON_CRAWL = ROOT / "docs/guides/common-crawl.md"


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


def save_files(path):
    """Write the blocks that a page tells its reader to save."""
    for note, code in blocks(path, "elog") + blocks(path, "python"):
        if note.startswith("file="):
            Path(note.removeprefix("file=")).write_text(code)


@pages_with("pycon")
def test_sessions(path, monkeypatch):
    save_files(path)
    monkeypatch.syspath_prepend(Path.cwd())
    session = doctest.DocTestParser().get_doctest("".join(code for _, code in blocks(path, "pycon")), {}, "", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(session)
    assert tried > failed == 0


@pages_with("elog")
def test_wrappers(path):
    assert all(fastwrap.compile(code).extract("") for _, code in blocks(path, "elog"))


@pages_with("console")
def test_commands(path):
    save_files(path)
    for _, session in blocks(path, "console"):
        for command, expected in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
            done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            assert done.returncode == 0, done.stdout
            assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), done.stdout


@pytest.mark.parametrize(
    ("path", "number"),
    [(path, index) for path in PAGES if path != COMMON_CRAWL for index in range(len(blocks(path, "python")))],
    ids=lambda each: getattr(each, "name", each),
)
def test_recipes(path, number):
    """Each runs after the first block of its page, and checks its own result."""
    (_, beginning), (note, code) = blocks(path, "python")[0], blocks(path, "python")[number]
    if note.startswith("needs=") and not (
        importlib.util.find_spec(note.removeprefix("needs=")) and shutil.which("java")
    ):
        pytest.skip(f"this recipe {note}, and Java")
    done = subprocess.run([sys.executable, "-c", beginning + code if number else code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def small_crawl():
    """Returns the files of its server, and writes its index."""
    archive, folder = "examples/shop/shop.warc.gz", "crawl-data/CC-MAIN-2026-12"
    name = f"{folder}/segments/1/warc/0.warc.gz"
    rows = [
        {
            "url_host_name": "shop.example",
            "url_host_registered_domain": "shop.example",
            "url_path": urlsplit(page.url).path,
            "fetch_time": page.date,
            "fetch_status": 200,
            "warc_filename": name,
            "warc_record_offset": page.offset,
            "warc_record_length": page.stored_size,
        }
        for page in fastwrap.read(archive)
    ]
    pq.write_to_dataset(pa.Table.from_pylist(rows), "cc-index/crawl=CC-MAIN-2026-12/subset=warc")
    return {name: Path(archive).read_bytes(), f"{folder}/warc.paths.gz": gzip.compress(f"{name}\n".encode())}


def test_the_way_through_common_crawl():
    names = {}
    with FileServer(small_crawl()).running() as server:
        text = COMMON_CRAWL.read_text().replace("https://data.commoncrawl.org", server.url)
        for language, code in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text):
            assert "https://" not in code
            if language == "sh":
                subprocess.run(code, shell=True, check=True)
            else:
                exec(code, names)
    assert (len(names["lamps"]), pq.read_table("titles").num_rows) == (5, 7)


def test_the_generated_references_are_current():
    folder = ROOT / "docs/reference"
    for name, text in runpy.run_path(str(folder / "generate.py"))["pages"]().items():
        assert (folder / name).read_text() == text, "run `make docs`"


def test_links_between_pages():
    for path in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text()):
            linked = path.parent / target if target else path
            assert linked.is_file(), (path, target)
            heading = rf"(?im)^#+ {anchor.replace('-', ' ')}$"
            assert not anchor or re.search(heading, linked.read_text()), (path, anchor)
