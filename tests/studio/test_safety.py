"""Pages are untrusted, and so is whatever else can reach the port."""

import select
import socket
from urllib.parse import quote

import httpx
import pytest

from testbed.archives import warc_member
from testbed.browser import studio

HOSTILE = """<meta http-equiv=refresh content="0;url=THERE/refresh"><base href="THERE/base/">
<link rel=preconnect href=THERE><link rel=prefetch href=THERE/prefetch><link rel=stylesheet href=THERE/a.css>
<style>@import "THERE/b.css"; p { background: url(THERE/c.png), image-set("THERE/d.png" 1x) }
h1 { background: \\75rl(THERE/escaped.png) }</style>
<body onload="top.ran = 1"><script>top.ran = 1; fetch("THERE/script")</script><script src=THERE/e.js></script>
<h1 onclick="top.ran = 1" onmouseover="top.ran = 1">&lt;img src=x onerror="top.ran = 1"&gt;</h1>
<p><a href="THERE/link" ping=THERE/ping>Away</a> <a href="javascript:top.ran = 1">Run</a>
<img src=THERE/f.png srcset="THERE/g.png 1x" onerror="top.ran = 1"><img src=relative.png>
<iframe src=THERE/frame></iframe><iframe srcdoc="<script>top.ran = 1</script>"></iframe><object data=THERE/o></object>
<video src=THERE/v poster=THERE/p></video><form action=THERE/form><button>Send</button></form>
<svg><script>top.ran = 1</script><image href="THERE/h.png"/><use href="THERE/i.svg#a"/></svg>"""


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


@pytest.mark.parametrize("options", [[], ["--remote"]])
def test_a_page_runs_nothing_and_loads_only_if_allowed(browser, tmp_path, listener, options):
    (tmp_path / "a.html").write_text(HOSTILE.replace("THERE", f"http://127.0.0.1:{listener.getsockname()[1]}"))
    with studio(browser, tmp_path / "a.html", *options) as user:
        user.add("thing", how_many="many")
        for text in ('<img src=x onerror="top.ran = 1">', "Away", "Run", "Send"):
            user.click(text)
        assert "<img src=x" in user.shown("Table")
        assert user.tab.evaluate("window.ran") is None
        assert bool(select.select([listener], [], [], 0.5)[0]) == bool(options)


def test_requests_need_the_token_the_host_and_the_origin(browser, tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("site/a.css", "site/notes.txt", "outside.css"):
        (tmp_path / name).write_text("h1 { color: rgb(1, 2, 3) }")
    (tmp_path / "site/link.css").symlink_to(tmp_path / "outside.css")
    (tmp_path / "site/a.html").write_text("<link rel=stylesheet href=a.css><h1>Arc</h1>")
    with studio(browser, tmp_path / "site/a.html") as user, httpx.Client(trust_env=False) as client:
        origin, look = user.url.rsplit("/", 2)[0], {"do": "look", "page": 0, "pattern": "document", "version": 0}
        assets = origin + client.get(f"{user.url}page/0").json()["frame"].removesuffix("frame")
        assert client.post(f"{user.url}act", json=look).status_code == 200
        for url, headers in [
            (f"{origin}/", {}),
            (f"{origin}/wrong/", {}),
            (assets, {}),
            (user.url, {"Host": "other.example"}),
            (user.url, {"Origin": "http://other.example"}),
        ]:
            assert client.post(f"{url}act", json=look, headers=headers).status_code == (404 if url == assets else 403)
        names = ["site/a.css", "site/notes.txt", "outside.css", "site/../outside.css", "site/link.css"]
        answers = [client.get(f"{assets}0?address={quote(f'{tmp_path.as_uri()}/{name}')}") for name in names]
        assert [answer.status_code for answer in answers] == [200, 404, 404, 404, 404]
        text = f'@concept isSecret file "{tmp_path}/outside.css"\na(S, X) <- document(_, S), subelem(S, *.h1, X).'
        assert "reads only" in client.post(f"{user.url}act", json=look | {"do": "text", "text": text}).json()["error"]


def test_styles_come_from_the_archive(browser, tmp_path):
    (tmp_path / "a.warc.gz").write_bytes(
        warc_member("https://a.example/", b"<link rel=stylesheet href=/css/a.css><h1>Arc</h1>", "text/html")
        + warc_member("https://a.example/css/a.css", b"@import 'b.css';", "text/css")
        + warc_member("https://a.example/css/b.css", b"h1 { color: rgb(1, 2, 3) }", "text/css; charset=utf-8")
    )
    with studio(browser, tmp_path / "a.warc.gz") as user:
        assert any(
            user.tab.wait_for_timeout(50) or user.on_page("h1", "getComputedStyle(element).color") == ["rgb(1, 2, 3)"]
            for _ in range(200)
        )
        assert user.tab.locator("#pages option").count() == 1
