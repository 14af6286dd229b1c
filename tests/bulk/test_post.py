"""The values that `post` may return, and the changes to it that keep a folder from resuming."""

import enum
import json
import subprocess
import sys
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap import build, constant, many, one

from .making import records, write_archive

WRAPPER = build(
    {
        "title": one("title"),
        "number": constant(None).number(),
        "count": constant(None).integer(),
        "flag": constant(None).boolean(),
        "parts": many("p").fields(name="b", size=one("i").number()),
    }
)


class Colour(enum.StrEnum):
    RED = "red"


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "a.warc", records(3))


def test_nan_is_null_and_a_filtered_read_finds_every_row(tmp_path, archive):
    output = tmp_path / "o.parquet"
    numbers = {"0": float("nan"), "1": 1.0, "2": 2.0}
    fastwrap.run(WRAPPER, archive, output, post=lambda row: row | {"number": numbers[row["title"]]})
    assert pq.read_table(output)["number"].to_pylist() == [None, 1, 2]
    assert pq.read_table(output, filters=[("number", ">", 0)]).num_rows == 2
    assert duckdb.read_parquet(str(output)).filter("number < 9").count("*").fetchall() == [(2,)]


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("number", np.float32(1.5), 1.5),
        ("number", np.float64("nan"), None),
        ("number", Decimal("2.25"), 2.25),
        ("count", np.int64(7), 7),
        ("count", pd.NA, None),
        ("flag", np.bool_(True), True),
        ("title", np.str_("arc"), "arc"),
        ("title", Colour.RED, "red"),
        ("parts", [{"size": np.float64(2), "name": Colour.RED}], [{"name": "red", "size": 2}]),
    ],
)
def test_values_of_other_libraries(tmp_path, archive, name, value, expected):
    for output in ("o.parquet", "o.jsonl"):
        assert (
            fastwrap.run(WRAPPER, archive, tmp_path / output, post=lambda row: row | {name: value}, jobs=1).failed == 0
        )
    assert pq.read_table(tmp_path / "o.parquet")[name].to_pylist() == [expected] * 3
    assert json.loads((tmp_path / "o.jsonl").read_text().splitlines()[0])[name] == expected


def test_an_unknown_key_in_a_nested_record_is_a_fault(tmp_path, archive):
    faults, change = [], {"parts": [{"name": "a", "weight": 1}]}
    fastwrap.run(WRAPPER, archive, tmp_path / "o.parquet", post=lambda row: row | change, on_fault=faults.append)
    assert ["weight" in fault.message for fault in faults] == [True] * 3


PROGRAM = """
import functools, fastwrap, helpers
{definitions}
try:
    print(fastwrap.run(fastwrap.build({{"title": "title"}}), "a.warc", "out", post=post, jobs=1).resumed_pages)
except fastwrap.FastwrapError as error:
    print(error)
"""
DEFINITIONS = {
    "helper": "def tag(): return 'OLD'\ndef post(row): return row | {'title': tag()}",
    "comprehension": "TAGS = {'OLD', 'x', 'y'}\ndef post(row): return row | {'title': [min(TAGS) for _ in 'a'][0]}",
    "keyword": "def post(row, *, tag='OLD'): return row | {'title': tag}",
    "default": "TAG = 'OLD'\ndef post(row, *, tag=TAG): return row | {'title': tag}",
    "closure": "def make(tag): return lambda row: row | {'title': tag}\npost = make('OLD')",
    "partial": "post = functools.partial(dict, title='OLD')",
    "module": "def post(row): return row | {'title': helpers.tag()}",
    "cached": "@functools.cache\ndef tag(n): return tag(n - 1) if n else 'OLD'\n"
    "def post(row): return row | {'title': tag(2)}",
    "random": "from random import random\ndef post(row): return row | {'title': 'OLD' * (random() < 2)}",
    "method": "class Tagger:\n def __init__(self, tag): self.tag = tag\n"
    " def apply(self, row): return row | {'title': self.tag}\npost = Tagger('OLD').apply",
}


@pytest.mark.usefixtures("archive")
@pytest.mark.parametrize("kind", DEFINITIONS)
def test_a_folder_resumes_only_while_all_that_post_uses_is_unchanged(tmp_path, kind):
    def run_with(tag):
        (tmp_path / "helpers.py").write_text(f"def tag(): return {tag!r}")
        (tmp_path / "job.py").write_text(PROGRAM.format(definitions=DEFINITIONS[kind].replace("OLD", tag)))
        return subprocess.check_output([sys.executable, "-B", "job.py"], cwd=tmp_path, text=True).strip()

    assert [run_with("OLD"), run_with("OLD")] == ["0", "3"]
    assert "post has changed" in run_with("NEW")
