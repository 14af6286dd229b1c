"""A glob or a folder stands for the same files on a disk and on a store, and listing them costs few requests."""

import time
from collections import defaultdict
from itertools import pairwise
from uuid import uuid4

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import fastwrap
from fastwrap.sinks.store_folder import StoreFolder

from .making import page, read

NAMES = (
    "a.html x[1].html x1.html .hidden.html .git/h.html sub/b.html sub/deep/c.html sub.html zed/.cache/d.html".split()
)


class LoggingStore(MemoryFileSystem):
    """It drops the account from a path, as Azure's does, and has a `blob_id` for a version, as Hugging Face's does."""

    protocol = ("abfs", "hf")
    opened, written = [], defaultdict(list)

    @classmethod
    def _strip_protocol(cls, path):
        container, _, rest = path.rpartition("://")[2].lstrip("/").partition("/")
        return f"/{container.partition('@')[0]}/{rest}".rstrip("/")

    @staticmethod
    def _with_version(info):
        return info | {"blob_id": f"version-{info['size']}"}

    def info(self, path, **options):
        return self._with_version(super().info(path, **options))

    def ls(self, path, detail=True, **options):
        return [self._with_version(info) if detail else info for info in super().ls(path, detail, **options)]

    def cat_file(self, path, *arguments, **options):
        self.opened.append(path)
        return super().cat_file(path, *arguments, **options)

    def pipe_file(self, path, *arguments, **options):
        self.written[path].append(time.monotonic())
        return super().pipe_file(path, *arguments, **options)


@pytest.fixture
def store():
    for protocol in LoggingStore.protocol:
        fsspec.register_implementation(protocol, LoggingStore, clobber=True)
    yield LoggingStore()
    LoggingStore.opened.clear()
    LoggingStore.written.clear()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("", "a sub/b sub/deep/c sub x1 x[1]"),
        ("*", "a sub/b sub/deep/c sub x1 x[1]"),
        ("*.html", "a sub x1 x[1]"),
        ("**/*.html", "a sub/b sub/deep/c sub x1 x[1]"),
        ("s*/*", "sub/b sub/deep/c"),
        ("x[1].html", "x[1]"),
        ("x[0-9].html", "x1"),
        (".git", ".git/h"),
        (".h*", ".hidden"),
    ],
)
def test_a_disk_and_a_store_give_the_same_files(tmp_path, store, pattern, expected):
    container = uuid4().hex
    for name in NAMES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content := page(name.removesuffix(".html")))
        store.pipe_file(f"/{container}/{name}", content)
    for root in (str(tmp_path), f"abfs://{container}@account.example"):
        titles, faults, rows = read(f"{root}/{pattern}")
        assert (titles, faults) == (expected.split(), [])
        assert [row["_source"] for row in rows] == [f"{root}/{title}.html" for title in titles]


@pytest.mark.parametrize("pattern", ["", "*", "**/*.jsonl", "*/*"])
def test_the_output_folder_is_no_input(tmp_path, pattern):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.jsonl").write_text('{"html": "<title>a</title>"}\n')
    options = {"format": "jsonl", "column": "html", "jobs": 1}
    reports = [
        fastwrap.run(fastwrap.build({"t": "title"}), f"{tmp_path}/{pattern}", tmp_path / "out", **options) for _ in "12"
    ]
    assert [(report.pages, report.resumed_pages, report.failed) for report in reports] == [(1, 0, 0), (1, 1, 0)]


def test_the_first_row_does_not_wait_for_a_download_of_every_file(store):
    folder = uuid4().hex
    for number in range(200):
        store.pipe_file(f"/{folder}/{number:03}.html", page(str(number)))
    with fastwrap.stream(fastwrap.build({"title": "title"}), f"hf://{folder}/*") as rows:
        assert store.opened == []
        assert next(rows)["title"] == "0"


def test_no_object_is_rewritten_within_a_second(store):
    folder = StoreFolder(f"abfs://{uuid4().hex}/out", print)
    for number in range(30):
        folder.append("_journal", b"%d\n" % number)
        folder.flush()
        time.sleep(0.02)
    folder.close()
    journal = sorted(path for path in store.written if "_journal" in path)
    assert b"".join(map(store.cat_file, journal)).split() == [b"%d" % number for number in range(30)]
    assert all(later - earlier > 1 for path in journal for earlier, later in pairwise(store.written[path]))
