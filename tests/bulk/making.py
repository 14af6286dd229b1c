"""Inputs for the tests, and a way to run the command."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile
from typing import NamedTuple

import lz4.frame

import fastwrap
from fastwrap.sources.compression import zstd

TITLE = "@one title\ntitle(S, X) <- document(_, S), subelem(S, *.title, X)."
PACKERS = {"": bytes, ".gz": gzip.compress, ".zst": zstd.compress, ".lz4": lz4.frame.compress}


def page(title, filler=0):
    noise = random.Random(title).randbytes(filler).hex()
    return f"<title>{title}</title><p>{noise}".encode()


def response(body, status=200, headers="Content-Type: text/html"):
    return f"HTTP/1.1 {status} X\r\n{headers}\r\n\r\n".encode() + body


def warc_record(url, block, kind="response", headers="Content-Type: application/http", length=None, year=2020):
    header = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: {year}-01-02T03:04:05Z\r\n"
    header += f"{headers}\r\n"
    return f"{header}Content-Length: {len(block) if length is None else length}\r\n\r\n".encode() + block + b"\r\n\r\n"


def records(count, filler=0):
    return [warc_record(f"http://x.example/{index}", response(page(str(index), filler))) for index in range(count)]


def arc_records(count, filler=0):
    about = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    blocks = [("filedesc://x.arc", "text/plain", about)]
    blocks += [(f"http://x.example/{index}", "text/html", response(page(str(index), filler))) for index in range(count)]
    return [
        f"{url} 0.0.0.0 20200102030405 {kind} {len(block)}\n".encode() + block + b"\n" for url, kind, block in blocks
    ]


def write_archive(path, members):
    path.write_bytes(b"".join(map(PACKERS.get(path.suffix, bytes), members)))
    return path


def numbered(count):
    return [str(index) for index in range(count)]


def read(*inputs, wrapper=None, **options):
    """The titles, the faults and the rows."""
    faults = []
    rows = list(fastwrap.stream(wrapper or fastwrap.compile(TITLE), inputs, on_fault=faults.append, **options))
    return [row["title"] for row in rows], faults, rows


def zipped(members, compression=zipfile.ZIP_STORED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


class Ran(NamedTuple):
    status: int
    out: bytes
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def titles(self):
        return [row["title"] for row in self.rows]


def command(*arguments):
    return [sys.executable, "-m", "fastwrap", *map(str, arguments)]


def cli(*arguments, **options):
    done = subprocess.run(command(*arguments), capture_output=True, timeout=120, **options)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return Ran(done.returncode, done.stdout, done.stderr.decode())


def run_titles(*arguments, **options):
    return cli("run", "-e", TITLE, *arguments, **options)
