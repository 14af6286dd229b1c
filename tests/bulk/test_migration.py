"""Folders that earlier releases left unfinished, in format 1, resume with every row once."""

import json
import os
import shutil

import pyarrow.parquet as pq
import pytest

import fastwrap

from ..conftest import ROOT
from .making import TITLE, numbered

WRAPPER = fastwrap.compile(TITLE)
MODEL = "[page.title]\ncount = 1\npattern = '<digits>'"


def exclaim(row):
    return row | {"title": row["title"] + "!"}


@pytest.fixture
def resume(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/bulk/format_1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    os.utime("a.warc.gz", (1_700_000_000, 1_700_000_000))
    return lambda folder, method, **options: fastwrap.run(method, "a.warc.gz", folder, shard_bytes=2000, **options)


def test_a_folder_of_the_first_release(resume):
    report = resume("first_release", WRAPPER)
    assert (pq.read_table("first_release")["title"].to_pylist(), report.fields["title"].filled) == (numbered(40), 40)
    assert 0 < report.resumed_pages < 40


def test_a_shard_that_a_server_refused_is_done_again(resume, tmp_path):
    journal = tmp_path / "first_release/_journal"
    entries = [json.loads(line) for line in journal.read_text().splitlines()]
    for entry in entries:
        fault = {"source": "a.warc.gz", "offset": 0, "message": "the server answered 403", "transient": False}
        entry["report"]["faults"].append(fault)
    journal.write_text("".join(f"{json.dumps(entry)}\n" for entry in entries))
    report = resume("first_release", WRAPPER)
    assert (report.resumed_pages, report.failed, report.pages) == (0, 0, 40)


def test_a_folder_resumes_only_with_its_own_post(resume):
    with pytest.raises(fastwrap.FastwrapError, match="post has changed"):
        resume("with_post", WRAPPER, post=dict)
    assert 0 < resume("with_post", WRAPPER, post=exclaim).resumed_pages < 40
    assert resume("with_post", WRAPPER, post=exclaim).resumed_pages == 40
    assert pq.read_table("with_post")["title"].to_pylist() == [f"{title}!" for title in numbered(40)]


def test_a_folder_resumes_only_with_its_own_model(resume):
    def inferrer(text):
        return fastwrap.Inferrer(fastwrap.parse_model(text), joint=False)

    with pytest.raises(fastwrap.FastwrapError, match="a sample has changed"):
        resume("with_model", inferrer(MODEL.replace("count = 1", "")))
    assert 0 < resume("with_model", inferrer(MODEL)).resumed_pages < 40
    assert resume("with_model", inferrer(MODEL)).resumed_pages == pq.read_table("with_model").num_rows == 40
