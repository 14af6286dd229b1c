"""The proxies of the environment, all on loopback."""

import gzip
import ipaddress
import os
import socket
import socketserver
import ssl
import threading
from base64 import b64encode
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from testbed.file_server import FileServer

from .making import numbered, records, run_titles

ARCHIVE = b"".join(map(gzip.compress, records(5)))
SIGNED_TARGET = "/a.warc.gz?X-Amz-Signature=a%2fb%2B+c&k=%7e~&empty=&brace={1}|"
PASSWORD = b64encode(b"user:secret")


@pytest.fixture
def certificate(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "loopback")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    signed = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, path = serialization.Encoding.PEM, tmp_path / "loopback.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)
    return path


@contextmanager
def proxy_server(certificate=None):
    """Answers every request with the archive. Yields its port, the first byte of each connection, and the requests."""
    first_bytes, requests = [], []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connection = self.request
            first_bytes.append(connection.recv(1, socket.MSG_PEEK))
            if certificate:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(certificate)
                connection = context.wrap_socket(connection, server_side=True)
            with connection, connection.makefile("rb") as lines:
                requests.append(b"".join(iter(lines.readline, b"\r\n")))
                head = b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % len(ARCHIVE)
                connection.sendall(head + ARCHIVE)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.server_address[1], first_bytes, requests
        finally:
            server.shutdown()


def environment(**settings):
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | settings


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
def test_a_proxy_gets_a_signed_url_as_it_was_written(variable):
    with FileServer({}).running() as origin, proxy_server() as (port, _, requests):
        ran = run_titles(origin.url + SIGNED_TARGET, env=environment(**{variable: f"http://127.0.0.1:{port}"}))
    assert (ran.titles, origin.requests) == (numbered(5), []), ran.err
    assert requests[0].startswith(f"GET {origin.url}{SIGNED_TARGET} HTTP/1.1".encode())


def test_no_proxy_is_honoured_and_the_server_gets_the_url_as_it_was_written():
    with FileServer({"a.warc.gz": ARCHIVE}).running() as origin, proxy_server() as (port, first_bytes, _):
        settings = environment(ALL_PROXY=f"http://127.0.0.1:{port}", NO_PROXY="127.0.0.1")
        assert run_titles(origin.url + SIGNED_TARGET, env=settings).titles == numbered(5)
    assert (first_bytes, origin.requests[0].target) == ([], SIGNED_TARGET)


@pytest.mark.parametrize("is_trusted", [True, False])
def test_an_https_proxy_gets_its_password_only_over_tls(certificate, is_trusted):
    with FileServer({}).running() as origin, proxy_server(certificate) as (port, first_bytes, requests):
        settings = environment(http_proxy=f"https://user:secret@127.0.0.1:{port}")
        trust = {"SSL_CERT_FILE": str(certificate)} if is_trusted else {}
        ran = run_titles(f"{origin.url}/a.warc.gz", env=settings | trust)
    assert (set(first_bytes), "secret" in ran.err) == ({b"\x16"}, False)  # the type of a TLS handshake
    if is_trusted:
        assert (ran.titles, PASSWORD in requests[0]) == (numbered(5), True), ran.err
    else:
        assert (requests, "certificate is not trusted" in ran.err) == ([], True), ran.err
