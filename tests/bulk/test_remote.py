import gzip
import itertools
import re

import pytest

from ..serving import serving
from .making import numbered, records, run_titles, write_archive

ARCHIVE = b"".join(map(gzip.compress, records(200, 300)))


def archive_server(*, ranges, troubles=()):
    turns = itertools.count()

    def answer(request):
        trouble = dict(troubles).get(next(turns))
        if trouble == "busy" or "gone" in request.path:
            return (503 if trouble else 404), {}, b""
        status, headers, body = 200, {}, ARCHIVE
        if ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d+)", request.headers.get("Range", ""))):
            body = ARCHIVE[int(wanted[1]) : int(wanted[2]) + 1]
            status, headers = (
                206,
                {"Content-Range": f"bytes {wanted[1]}-{int(wanted[1]) + len(body) - 1}/{len(ARCHIVE)}"},
            )
        return status, headers | {"Content-Length": len(body)}, body[: len(body) // 2] if trouble else body

    return serving(answer)


@pytest.mark.parametrize("shard_size", ["20K", "1M"])
@pytest.mark.parametrize("ranges", [True, False])
def test_a_remote_read_is_retried(ranges, shard_size):
    with archive_server(ranges=ranges, troubles={0: "busy", 1: "busy", 4: "cut", 5: "busy", 9: "cut"}) as url:
        ran = run_titles(f"{url}/a.warc.gz", "--shard-size", shard_size)
    assert (ran.status, ran.titles) == (0, numbered(200)), ran.err


def test_a_missing_remote_file_is_named_without_its_secrets():
    with archive_server(ranges=True) as url:
        ran = run_titles(f"{url}/gone.warc.gz?key=secret", url.replace("//", "//me:secret@") + "/a.warc.gz?key=secret")
    assert (ran.status, ran.rows[0]["_source"]) == (1, f"{url}/a.warc.gz")
    assert f"{url}/gone.warc.gz: the server answered 404" in ran.err
    assert "secret" not in ran.err


def test_folders_and_globs_of_another_file_system(tmp_path):
    write_archive(tmp_path / "a.warc.gz", records(2))
    assert run_titles(f"file://{tmp_path}", f"file://{tmp_path}/*.gz").titles == numbered(2) * 2
