"""A run sends a web server few requests at once, none that a filter can save, and no more once it is blocked."""

import gzip
import threading
import time

import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.sources import throttle
from testbed.file_server import FileServer, busy

from .making import TITLE, numbered, read, records, run_titles
from .test_indexes import archive_and_index, as_parquet

WRAPPER = fastwrap.compile(TITLE)
COUNT = 400
FILES, ROWS = {}, []
for number, record in enumerate(records(COUNT)):
    FILES[f"{number}.warc.gz"], [row] = archive_and_index(f"{number}.warc.gz", [gzip.compress(record)])
    ROWS.append(row)


@pytest.fixture
def index(tmp_path):
    (tmp_path / "index.parquet").write_bytes(as_parquet(ROWS))
    return tmp_path / "index.parquet"


@pytest.fixture
def short_pauses(monkeypatch):
    monkeypatch.setattr(throttle, "REFUSAL_PAUSES", (0.01, 0.02, 0.04, 0.08))


def test_a_blocked_run_stops_and_resumes(tmp_path, index):
    def rate_limit(request, _):
        return busy(status=403) if is_blocking and request.number >= 100 else None

    is_blocking, faults = True, []
    with FileServer(FILES, rate_limit).running() as server:
        options = {"base": server.url, "shard_bytes": 200_000, "jobs": 2, "on_fault": faults.append}
        fastwrap.run(WRAPPER, index, tmp_path / "out", **options)
        assert len(server.requests) < 200
        assert "the run stops here" in faults[-1].message
        assert not (tmp_path / "out/_SUCCESS").exists()
        is_blocking = False
        report = fastwrap.run(WRAPPER, index, tmp_path / "out", **options)
    assert (pq.read_table(tmp_path / "out")["title"].to_pylist(), report.failed) == (numbered(COUNT), 0)
    assert (report.resumed_pages > 0, (tmp_path / "out/_SUCCESS").exists()) == (True, True)


@pytest.mark.usefixtures("short_pauses")
@pytest.mark.parametrize("served", [0, 100])
def test_a_blocked_stream_stops(index, served):
    with FileServer(
        FILES, lambda request, _: busy(status=403) if request.number >= served else None
    ).running() as server:
        titles, faults, _ = read(index, base=server.url)
    assert (len(titles) <= served, len(server.requests) < served + 60) == (True, True)
    assert "the run stops here" in faults[-1].message


@pytest.mark.usefixtures("short_pauses")
@pytest.mark.parametrize("refusals", [1, 2, 3, 6])
def test_a_short_block_loses_nothing(index, refusals):
    def rate_limit(request, _):
        return busy(status=403) if 100 <= request.number < 100 + refusals else None

    with FileServer(FILES, rate_limit).running() as server:
        titles, faults, _ = read(index, base=server.url, connections=1)
    assert (titles, faults) == (numbered(COUNT), [])


def test_forbidden_files_are_no_block(index):
    def forbid(request, _):
        return busy(status=403) if 100 <= int(request.target[1:].partition(".")[0]) < 200 else None

    with FileServer(FILES, forbid).running() as server:
        titles, faults, _ = read(index, base=server.url)
    assert (titles, len(faults)) == (numbered(100) + numbered(COUNT)[200:], 100)


@pytest.mark.parametrize(
    ("options", "least", "most"), [([], 2, 10), (["--connections", 3], 1, 3), (["--connections", 40], 11, 40)]
)
def test_the_limit_of_requests_holds_for_all_workers_together(tmp_path, index, options, least, most):
    under_way, counts, lock = set(), [], threading.Lock()

    def count(request, _):
        with lock:
            under_way.add(request.number)
            counts.append(len(under_way))
        time.sleep(0.02 if most < 40 else 0.2)
        with lock:
            under_way.remove(request.number)

    with FileServer(FILES, count).running() as server:
        ran = run_titles(index, "--base", server.url, "-j", 4, "--shard-size", "2M", "-o", tmp_path / "out", *options)
    assert (ran.status, pq.read_table(tmp_path / "out").num_rows) == (0, COUNT), ran.err
    assert least <= max(counts) <= most


@pytest.mark.parametrize(
    ("column", "wanted", "unwanted", "options"),
    [
        ("url", "http://x.example/7", "http://y.example/", {"url": "x.example"}),
        ("fetch_status", 200, 404, {}),
        ("content_mime_detected", "text/html", "application/pdf", {}),
        ("content_mime_detected", "text/plain", "image/png", {}),
        ("content_mime_type", "text/html", "image/png", {}),
    ],
)
def test_a_row_that_a_filter_rules_out_costs_no_request(column, wanted, unwanted, options):
    rows = [row | {column: wanted if position == 7 else unwanted} for position, row in enumerate(ROWS)]
    with FileServer(FILES).running() as server:
        titles, faults, _ = read(as_parquet(rows), base=server.url, **options)
    assert (titles, faults, len(server.requests)) == (["7"], [], 1)
