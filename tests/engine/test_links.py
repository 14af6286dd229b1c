"""The kernel's links against ada-url's."""

import random

import pytest

from fastwrap import Page, build, many
from fastwrap._core import base_url, join_url
from fastwrap.base.urls import joined_by_library

from ..conftest import EFFORT

BASES = [
    "https://x.example/a/b/c?q=/1#f",
    "http://u:p@X.example:8080",
    "http://10.0.0.1/a//",
    "file:///a/b",
    "data:a",
    "",
]
STARTS = [
    "",
    "",
    "",
    "/",
    "//",
    "http://",
    "HTTPS://",
    "https:",
    "mailto:",
    "javascript:",
    "ftp://",
    "?",
    "#",
    " ",
    "a:/",
]
PIECES = [
    *"./\\?#:@%&=+-_~!'\"<>^`{}|[] \t\n\0\x7f",
    *"a B x.example www.Y.example xn--bcher-kva xn-- 1 0x1 256 é 日本 \U0001f600".split(),
    *".. ../ ./ /. // %2e %2E %41 %zz".split(),
    *":80 :443 :8080 :08 :65536 a-long-segment-that-fills-a-chunk /one/two/three/".split(),
]


@pytest.mark.parametrize("charset", ["utf-8", "cp1251"])
def test_generated_links(charset):
    rng = random.Random(charset)
    for _ in range(60_000 * EFFORT):
        base, link = rng.choice(BASES), rng.choice(STARTS) + "".join(rng.choices(PIECES, k=rng.randrange(7)))
        assert join_url(base, link, charset) == joined_by_library(base, link, charset), (base, link)


def test_the_links_of_real_pages(corpus):
    wrapper = build({"link": many("[href]::attr(href), [src]::attr(src)").url()})
    for path in sorted(corpus.glob("pages/*/*"))[::3]:
        page = Page(path.read_bytes(), BASES[0])
        charset, written = page.flat.charset, page.css("[href]::attr(href), [src]::attr(src)")
        base = joined_by_library(BASES[0], next(iter(page.css("base::attr(href)")), ""), charset) or BASES[0]
        assert wrapper.extract(page)["link"] == [joined_by_library(base, link, charset) for link in written], path


def test_a_base_that_is_no_url_is_passed_over():
    assert base_url("http://x.example/a/", "http://[") == "http://x.example/a/"
    assert base_url(None, "b/") is None
