"""A server of files on loopback, which counts what it is asked for and can be made to misbehave."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

_STEP = 64 << 10


class Request(NamedTuple):
    number: int
    time: float
    target: str
    headers: dict[str, str]


@dataclass
class Answer:
    status: int
    headers: dict[str, object]
    body: bytes | memoryview
    cut_at: int | None = None  # the connection is closed after so many bytes
    bytes_per_second: float | None = None


@dataclass
class FileServer:
    files: Mapping[str, bytes]
    meddle: Callable[[Request, Answer], Answer | None] = lambda _request, _answer: None
    delay: float = 0
    has_ranges: bool = True
    has_etags: bool = True
    url: str = ""
    requests: list[Request] = field(default_factory=list)
    sent_bytes: int = 0

    def _answer(self, request: Request) -> Answer:
        if (data := self.files.get(unquote(request.target.partition("?")[0][1:]))) is None:
            return Answer(404, {"Content-Length": 0}, b"")
        answer = Answer(200, {"ETag": f'"{crc32(data[:_STEP])}"'} if self.has_etags else {}, memoryview(data))
        if self.has_ranges and (wanted := re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))):
            start = int(wanted[1])
            answer.body = answer.body[start : int(wanted[2] or len(data)) + 1]
            span = f"{start}-{start + len(answer.body) - 1}" if answer.body else "*"
            answer.status = 206 if answer.body else 416
            answer.headers["Content-Range"] = f"bytes {span}/{len(data)}"
        answer.headers["Content-Length"] = len(answer.body)
        return answer

    @contextmanager
    def running(self) -> Iterator["FileServer"]:
        outer, lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                with lock:
                    request = Request(len(outer.requests), time.monotonic(), self.path, dict(self.headers))
                    outer.requests.append(request)
                time.sleep(outer.delay)
                answer = outer._answer(request)
                answer = outer.meddle(request, answer) or answer
                self.send_response(answer.status)
                for name, value in answer.headers.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.close_connection = answer.cut_at is not None or "Content-Length" not in answer.headers
                body = answer.body[: answer.cut_at]
                for start in range(0, len(body), _STEP):
                    with lock:
                        outer.sent_bytes += len(piece := body[start : start + _STEP])
                    self.wfile.write(piece)
                    if answer.bytes_per_second:
                        time.sleep(len(piece) / answer.bytes_per_second)

            def log_message(self, *_: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

            def handle_error(self, *_: object) -> None:
                pass

        with Server(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            self.url = f"http://127.0.0.1:{server.server_port}"
            try:
                yield self
            finally:
                server.shutdown()


def busy(retry_after: object = None, status: int = 503) -> Answer:
    return Answer(status, {"Content-Length": 0} | ({"Retry-After": retry_after} if retry_after else {}), b"")
