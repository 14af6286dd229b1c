"""A run's folder on a store, against an S3 server on loopback."""

import io
import json
import os
import random
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from uuid import uuid4

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fastwrap
from fastwrap.sinks import lease
from fastwrap.sinks.store_files import StoreFiles
from fastwrap.sinks.store_folder import StoreFolder

from ..serving import serving
from .making import TITLE, command, numbered, records, run_titles, write_archive

WRAPPER = fastwrap.compile(TITLE)
COUNT = 1500
SECRET = "dummySecretKey123"


@pytest.fixture(scope="module")
def s3():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    arguments = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with pytest.MonkeyPatch.context() as patch, subprocess.Popen(arguments, stderr=subprocess.DEVNULL) as server:
        for name, value in settings.items():
            patch.setenv(name, value)
        try:
            while server.poll() is None:
                with socket.socket() as client:
                    if not client.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield fsspec.filesystem("s3", endpoint_url=settings["AWS_ENDPOINT_URL"], use_listings_cache=False)
        finally:
            server.kill()


@pytest.fixture
def bucket(s3):
    s3.mkdir(name := uuid4().hex)
    return f"s3://{name}"


@pytest.fixture
def archive(tmp_path):
    return write_archive(tmp_path / "a.warc.gz", records(COUNT, 100))


def names_in(store, folder):
    return sorted(path.rpartition("/")[2] for path in store.find(folder))


def parts_in(store, folder):
    return [name for name in names_in(store, folder) if name.startswith("part-")]


def titles_in(store, folder):
    tables = [pq.read_table(io.BytesIO(store.cat(f"{folder}/{name}"))) for name in parts_in(store, folder)]
    return pa.concat_tables(tables)["title"].to_pylist()


@contextmanager
def cluster(**settings):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, env=settings, **options) as running:
        yield ["--scheduler", running.scheduler_address]


@pytest.mark.parametrize("is_on_cluster", [False, True])
def test_a_run_that_is_killed_resumes_with_every_page_once(tmp_path, s3, bucket, archive, is_on_cluster):
    rng, out = random.Random(0), f"{bucket}/out"
    s3.put(str(archive), f"{bucket}/a.warc.gz")
    with cluster() if is_on_cluster else nullcontext([]) as worker_options:
        arguments = [
            f"{bucket}/",
            "-o",
            out,
            "--shard-size",
            "4K",
            "--report",
            tmp_path / "report.json",
            *worker_options,
        ]
        for awaited in ("part-", "_journal"):
            count = sum(name.startswith(awaited) for name in names_in(s3, out))
            with subprocess.Popen(command("run", "-e", TITLE, *arguments), stderr=subprocess.DEVNULL) as process:
                while process.poll() is None and sum(name.startswith(awaited) for name in names_in(s3, out)) <= count:
                    time.sleep(rng.uniform(0, 0.1))
                process.kill()
            assert "_SUCCESS" not in names_in(s3, out)
        ran = run_titles(*arguments)
    assert (ran.status, titles_in(s3, out)) == (0, numbered(COUNT)), ran.err
    assert 0 < json.loads((tmp_path / "report.json").read_text())["resumed_pages"] < COUNT
    others = [name for name in names_in(s3, out) if not name.startswith(("part-", "_journal-"))]
    assert others == ["_SUCCESS", "_manifest"]
    assert not any(SECRET.encode() in content for content in s3.cat(s3.find(out)).values())


def test_workers_of_a_cluster_write_their_own_shards(bucket, archive):
    """So a run fails if only their store refuses."""
    with serving(lambda _: (403, {}, b"")) as elsewhere, cluster(AWS_ENDPOINT_URL=elsewhere) as worker_options:
        ran = run_titles(archive, "-o", f"{bucket}/out", *worker_options)
    assert (ran.status, "a worker of the cluster cannot write to s3://" in ran.err) == (2, True), ran.err


def test_one_run_at_a_time(s3, bucket, archive):
    folder = StoreFolder(f"{bucket}/out", print)
    try:
        ran = run_titles(archive, "-o", f"{bucket}/out")
    finally:
        folder.close()
    assert (ran.status, "another run is writing" in ran.err, names_in(s3, bucket)) == (2, True, [])


def test_a_silent_run_loses_its_folder_and_writes_no_more(tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "EXPIRY_SECONDS", 1)
    silent = StoreFolder(f"file://{tmp_path}/out", print)
    silent._is_closing.set()  # as if its machine slept
    successor = StoreFolder(f"file://{tmp_path}/out", print)
    with pytest.raises(fastwrap.FastwrapError, match="taken over"), silent.whole_file("part") as file:
        file.write(b"late")
    silent.close()
    successor.close()
    assert "part" not in os.listdir(tmp_path / "out")


def test_a_folder_keeps_its_promises(s3, bucket, archive):
    out = f"{bucket}/out"
    fastwrap.run(WRAPPER, archive, f"{bucket}/run[1]?/")
    assert [path.partition("/")[2] for path in s3.find(bucket) if "part" in path] == ["run[1]?/part-000000.parquet"]
    assert fastwrap.run(WRAPPER, archive, out, shard_bytes=100_000).pages == COUNT
    s3.rm(f"{out}/part-000001.parquet")
    assert 0 < fastwrap.run(WRAPPER, archive, out, shard_bytes=100_000).resumed_pages < COUNT
    assert titles_in(s3, out) == numbered(COUNT)
    with pytest.raises(fastwrap.FastwrapError, match="--shard-size has changed"):
        fastwrap.run(WRAPPER, archive, out)
    fastwrap.run(WRAPPER, archive, out, overwrite=True)
    assert (parts_in(s3, out), titles_in(s3, out)) == (["part-000000.parquet"], numbered(COUNT))
    with pytest.raises(fastwrap.FastwrapError, match="holds other files"):
        fastwrap.run(WRAPPER, archive, bucket)
    with pytest.raises(fastwrap.FastwrapError, match="no such bucket"):
        fastwrap.run(WRAPPER, archive, "s3://mistyped/out")
    assert not s3.exists("mistyped")


def test_a_single_file_and_an_index_on_a_store(s3, bucket, archive):
    s3.put(str(archive), f"{bucket}/a.warc.gz")
    fastwrap.run(WRAPPER, f"{bucket}/a.warc.gz", f"{bucket}/i.parquet", keep="_length")
    with pytest.raises(fastwrap.FastwrapError, match="exists"):
        fastwrap.run(WRAPPER, archive, f"{bucket}/i.parquet")
    assert [row["title"] for row in fastwrap.stream(WRAPPER, f"{bucket}/i.parquet")] == numbered(COUNT)
    assert names_in(s3, bucket) == ["a.warc.gz", "i.parquet"]
    last = [*fastwrap.read(archive)][-1]
    index = f"warc_filename,warc_record_offset\na.warc.gz,{last.offset}\n".encode()
    assert [page.url for page in fastwrap.read(index, base=bucket)] == [last.url]


def test_a_folder_on_a_store_that_has_real_folders(tmp_path, archive):
    fastwrap.run(WRAPPER, archive, f"file://{tmp_path}/a/b", shard_bytes=100_000)
    assert pq.read_table(tmp_path / "a/b")["title"].to_pylist() == numbered(COUNT)
    assert fastwrap.run(WRAPPER, archive, f"file://{tmp_path}/a/b", shard_bytes=100_000).resumed_pages == COUNT


def test_a_shard_that_a_worker_stages_after_a_listing_is_found(s3, bucket):
    files = StoreFiles(f"{bucket}/out")
    files.put("_manifest", b"{}")
    assert files.sizes() == {"_manifest": 2}
    type(s3)(**{**s3.storage_options, "skip_instance_cache": True}).pipe_file(f"{bucket}/out/.a.partial", b"rows")
    files.move(".a.partial", "part")
    assert files.read("part") == b"rows"
