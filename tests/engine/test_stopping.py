"""A scan that stops early gives what a whole one does. A `Page` is always scanned whole."""

import random

import pytest

import fastwrap
from fastwrap import Limits, Page, build, many, one
from testbed.tag_soup import random_soup

from ..conftest import EFFORT

URL = "https://x.example/a/"
FIELDS = [
    *map(one, "title h1 p b div td li span * body head select svg form .a [id] [class] template option".split()),
    *map(
        one, ["div p", "p > b", ".a div", "li, h1", "div + p", "p:first-child", "title::text", "p ::text", "//div/p[2]"]
    ),
    *map(one, ["meta[name=description]::attr(content)", "html::attr(lang)", "::attr(id)", "/html/head/title"]),
    *map(
        many, "title meta::attr(content) script::text h1 li link::attr(href) table option div:not(.a) h1::text".split()
    ),
    one("a::attr(href)").url(),
    many("link::attr(href)").url(),
    many("div").range(2, 3),
    many("li").range(-1, -1),
    one("div").attribute("outerhtml"),
    one("div").fields(inner=many("b, .a p"), own=one().attribute("owntext"), word=one().matching(r"\w+")),
    one("p").fields(markup=one().attribute("innerhtml")),
    many("script").json("name"),
]
EXTRAS = [
    *"<title>T</title> <h1>H</h1> <div> </div> <p>x <li>y <b> </b> <table> </table> <frameset> <svg><title>I".split(),
    *("<meta name=description content=D>", "<link href=l>", "<base href=/b/>", "<a href=h>", "<div id=i class=a>"),
    *("<body class=a id=b>", "<html lang=de id=h>", '<script>{"name": "<h1>"}</script>'),
]
PADDING = "<!--" + "x" * 1100 + "-->"


def wrappers(rng, count):
    made = [
        build({f"f{index}": each for index, each in enumerate(rng.sample(FIELDS, rng.choice([1, 1, 2, 3])))})
        for _ in range(count)
    ]
    return [wrapper for wrapper in made if wrapper.compiled.planned().plan.tables.watches]


def test_generated_soup():
    rng = random.Random(3)
    watched = wrappers(rng, 300)
    assert len(watched) > 200
    for _ in range(1500 * EFFORT):
        parts = [
            random_soup(rng) if rng.random() < 0.15 else rng.choice([*EXTRAS, PADDING, PADDING]) for _ in range(12)
        ]
        html = "".join(part + PADDING * rng.randrange(2) for part in parts) + PADDING * 2
        page = Page(html, URL)
        for wrapper in rng.sample(watched, 25):
            assert wrapper.extract(html, URL) == wrapper.extract(page), (wrapper.text, html.replace(PADDING, "…"))


def test_real_pages(corpus):
    watched = wrappers(random.Random(4), 60)
    for path in sorted([*corpus.glob("pages/*/*"), *corpus.glob("swde/*/pages/*")]):
        page = Page(html := path.read_bytes().decode(errors="replace"), URL)
        for wrapper in watched:
            assert wrapper.extract(html, URL) == wrapper.extract(page), (wrapper.text, path)


@pytest.mark.parametrize("field", [one("title"), one("meta::attr(content)"), many("h1"), one("link::attr(href)").url()])
def test_the_rest_of_the_page_is_not_scanned(field):
    """It is nested beyond the limit."""
    html = f"<title>T</title><h1>H</h1>{PADDING}<hr>{PADDING * 3}" + f"<div>{PADDING}" * 99
    assert build({"v": field}, limits=Limits(depth=50)).extract(html, URL) == build({"v": field}).extract(
        Page(html, URL)
    )


def test_a_run_still_counts_what_one_leaves_out(tmp_path):
    (tmp_path / "a.html").write_text(f"<h1>A</h1>{f'{PADDING}<hr>' * 20}<h1>B</h1>")
    rows = fastwrap.stream(build({"v": "h1"}), tmp_path)
    assert (next(rows)["v"], rows.report.fields["v"].extras) == ("A", 1)
