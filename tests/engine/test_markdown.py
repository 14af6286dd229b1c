"""Markdown, against two readers of it, and tables as data."""

import json
import random
import re
from collections import Counter
from urllib.parse import unquote

import cmarkgfm
import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

import fastwrap
from fastwrap import build, many, one
from testbed.random_markup import random_markup

from ..conftest import EFFORT, pages_in

URL = "https://a.example/d/"
PARTS = build(
    {
        "markdown": one().attribute("markdown"),
        "main": one().attribute("mainmarkdown"),
        "main_text": one().attribute("maintext"),
        "text": one(),
        "link": many("a[href]").fields(url=one().attribute("href").url(), is_in_code=one("ancestor::pre")),
        "description": many("img").attribute("alt"),
        "table": many("table").fields(
            data=one().attribute("tabledata"), outer=one("ancestor::table").attribute("tagname")
        ),
    }
)
READERS = [
    MarkdownIt("commonmark", {"maxNesting": 40}).enable(["table", "strikethrough"]).render,
    lambda text: cmarkgfm.markdown_to_html_with_extensions(text, 1 << 17, ["table", "strikethrough"]),  # with raw HTML
]
OWN_TAGS = set("html head body p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code em strong a img br hr".split())
OWN_TAGS |= set("table thead tbody tr th td".split())


def markdown_of(html, url=URL):
    return PARTS.extract(html, url=url)["markdown"]


def bare(url):
    """Readers write a host and an escape each in their own way."""
    return re.sub(r"^(\w+://)[^/]*", r"\1", unquote(url)).strip()


def check_round_trip(html):
    found = PARTS.extract(html, url=URL)
    for render in READERS:
        rendered = render(found["markdown"])
        tree = LexborHTMLParser(rendered)
        assert {node.tag for node in tree.css("*")} <= OWN_TAGS
        assert Counter(fastwrap.Page(f"<body>{rendered}").text.split()) == Counter(found["text"].split())
        main = fastwrap.Page(f"<body>{render(found['main'])}").text
        assert Counter(main.split()) == Counter(found["main_text"].split())
        links = Counter(bare(node.attributes["href"] or "") for node in tree.css("a"))
        wanted = [each for each in found["link"] if each["url"] and not re.match("javascript|data|file", each["url"])]
        assert Counter(bare(each["url"]) for each in wanted if each["is_in_code"] is None) <= links
        assert links <= Counter(bare(each["url"]) for each in wanted)
        cells = {"".join(node.text().split()) for node in tree.css("td, th")}
        cells |= {"".join(description.split()) for description in found["description"]}
        for table in found["table"]:
            rows = json.loads(table["data"])["rows"] if table["data"] else []
            for text in {"".join(cell.split()) for row in rows for cell in row} - cells - {""}:
                assert table["outer"], text  # only a table inside a cell is flattened into that cell
                assert any(text in cell for cell in cells)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<h2>Tea #</h2><p>Very <b>hot</b>, see <a href=/t>this</a>.",
            "## Tea \\#\n\nVery **hot**, see [this](https://a.example/t).",
        ),
        ("<ol start=3><li>a<ul><li>b<li><p>c<p>d</ul><li>e</ol>f", "3. a\n   - b\n   - c\n\n     d\n4. e\n\nf"),
        ("<blockquote><p>a<br>b<p>c</blockquote><hr>d", "> a  \n> b\n>\n> c\n\n---\n\nd"),
        ("<pre><code class='x language-py'>  a = ```\n\nb</code></pre>", "````py\n  a = ```\n\nb\n````"),
        ("<pre>def <a href=f>f</a>():\n  x</pre>", "`def` [`f`](https://a.example/d/f)`():`  \n\xa0\xa0`x`"),
        ("<code>a`b</code> <code>*</code>", "`` a`b `` `*`"),
        (
            "a * [b] &lt;script> &amp;amp; AT&T snake_case _x_",
            "a \\* \\[b\\] \\<script> \\&amp; AT&T snake_case \\_x\\_",
        ),
        ("<p>1. a<p>- b<p>3.5 c<p># d", "1\\. a\n\n\\- b\n\n3.5 c\n\n\\# d"),
        ("<b> a </b>b<i>(c)</i> <b><i>d</i></b>", "**a** b(c) ***d***"),
        ("Hi!<a href='a (1)'>b</a> <a href='javascript:x()'>c</a>", "Hi\\![b](https://a.example/d/a%20\\(1\\)) c"),
        ("<a href=/a><img src=i.png alt='[x]'></a>", "[![\\[x\\]](https://a.example/d/i.png)](https://a.example/a)"),
        ("Press <img src=/k> to a<img src=/k>b", "Press ![](https://a.example/k) to a![](https://a.example/k)b"),
        ("<ol><li>a</li><ol><li>b</ol><li>c<li value=7>d</ol>", "1. a\n   1. b\n2. c\n7. d"),
        ("<ol><div><li>a</div><div><li>b</div></ol>", "1. a\n2. b"),
        ("<a href=/a><h3>T</h3><p>more</p></a>", "### [T](https://a.example/a)\n\nmore"),
        ("<base href=/e/><b>see <a href=a>b</a></b>", "**see [b](https://a.example/e/a)**"),
        (
            "<table><caption>C<tr><th>a<th>b|c<tr><td rowspan=2>1<td><p>2<p>3<tr><td><code>|</code></table>",
            "C\n\n| a | b\\|c |\n| --- | --- |\n| 1 | 2 3 |\n| | `\\|` |",
        ),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "| | |\n| --- | --- |\n| a | b |\n| c | d |"),
        ("<table><tr><td><h1>a</h1><td>b<tr><td>c<td>d</table>", "# a\n\nb\n\nc\n\nd"),
    ],
)
def test_markdown(html, expected):
    assert markdown_of(html) == expected
    check_round_trip(html)


def test_with_no_url_a_link_stays_as_written_unless_it_runs_a_script():
    assert markdown_of("<a href=' a b'>x</a> <a href=' java\nscript:y'>z</a>", None) == "[x](a%20b) z"


def test_a_run_of_siblings_and_a_base_that_comes_late():
    wrapper = fastwrap.compile(
        """@aux part
        part(S, X) <- document(_, S), subsplit(S, *.body, .h2, X) [1, 1].
        text(S, X) <- part(_, S), subatt(S, markdown, X)."""
    )
    assert wrapper.extract("<h2>A</h2><i>b</i> <b>c</b><h2>D</h2>") == {"text": ["## A\n\n*b* **c**"]}
    page = f"<h1><a href=a>b</a></h1>{'<p>filler' * 5000}<base href=/e/>"
    assert build({"v": one("h1").attribute("markdown")}).extract(page, url=URL) == {"v": "# [b](https://a.example/e/a)"}


def test_no_text_becomes_markup():
    rng = random.Random(0)
    for _ in range(1500 * EFFORT):
        html = random_markup(rng)
        try:
            check_round_trip(html)
        except AssertionError as error:
            error.add_note(f"{html!r}\n{markdown_of(html)!r}")
            raise


def without_notation(page):
    """Take out all that Markdown does not give as the page's plain text; test_text_meaning.py tests that."""
    tree = LexborHTMLParser(fastwrap.Page(page).flat.utf8().decode(errors="replace").replace("$", "").replace("\\", ""))
    tree.strip_tags(["math", "script", "rt", "rp", "dialog", "iframe", "video", "audio", "input", "figcaption"])
    tree.unwrap_tags(["sup", "sub", "s", "strike", "del", "figure"], delete_empty=True)
    for node in tree.css("td > pre, td > * > pre"):
        node.unwrap()
    for node in tree.css("[class], [style], [hidden], [role], [alt]"):
        for name in node.attributes.keys() & {"class", "style", "hidden", "role", "alt"}:
            del node.attrs[name]
    return tree.html


def test_real_pages_give_back_their_words_links_and_cells(corpus):
    for page in pages_in(corpus, "articles", "pages", "products", "recipes", "forums", "swde", "listings"):
        for render in READERS:
            tags = {node.tag for node in LexborHTMLParser(render(markdown_of(page))).css("*")}
            assert tags <= OWN_TAGS | {"del", "s"}
        check_round_trip(without_notation(page))


def tables_in(html):
    return fastwrap.load("tables").extract(html)["table"]


def test_a_table_is_its_header_and_its_rows():
    html = """<table><caption>Sizes</caption>
        <thead><tr><td rowspan=2>Name<th colspan=2>Size<tr><th>w<th>h</thead>
        <tr><th rowspan=2>Arc<td>1<td><tr><td colspan=2>"2"<tr><td><td></table>"""
    rows = [{"cell": ["Arc", "1", ""]}, {"cell": ["Arc", '"2"', '"2"']}]
    assert tables_in(html) == [{"caption": "Sizes", "header": ["Name", "Size w", "Size h"], "row": rows}]


@pytest.mark.parametrize(
    ("html", "headers"),
    [
        ("<table><tr><th>Weight<td>1<tr><th>Height<td>2</table>", [[]]),
        ("<table><tr><td><b>a</b><td><strong>b</strong><tr><td>1<td>2</table>", [["a", "b"]]),
        ("<table><tr><td>menu<td><table><tr><th>a<tr><td>1</table><tr><td>x<td>y</table>", [["a"]]),
        ("<table role=presentation><tr><td>a<td>b<tr><td>c<td>d</table>", []),
        ("<table><tr><td>Home<td>About</table><table><tr><td>a<tr><td>b</table><table></table>", []),
    ],
)
def test_only_tables_of_data_count(html, headers):
    assert [table["header"] for table in tables_in(html)] == headers


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th>F<th>Pro<tr><th>SSO<td><img alt=yes><tr><th>n<td>9", [["F", "Pro"], ["SSO", "yes"], ["n", "9"]]),
        ("<tr><th>Name<td><tr><th>Age<td>3", [[], ["Name", ""], ["Age", "3"]]),
        ("<tr><td><th>a<tr><th>b<td>3", [["", "a"], ["b", "3"]]),
        ("<tr><th>a<th>b<tr><th colspan=2>All<tr><td>1<td>2", [["a", "b"], ["All", "All"], ["1", "2"]]),
        ("<thead><tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4", [["a", "b"], ["1", "2"], ["3", "4"]]),
        ("<thead><tr><th>a<th>b<tr><td>cm<td>kg</thead><tr><td>3<td>4", [["a cm", "b kg"], ["3", "4"]]),
        ("<tr><th>a<th>b<tr><th>1<th>2", [["a", "b"], ["1", "2"]]),
        ("<tr><th colspan=2>T<tr><th>a<th>b<tr><th>1<th>2", [["T a", "T b"], ["1", "2"]]),
        ("<tfoot><tr><th>Sum<th>9<thead><tr><th>a<th>b<tbody><tr><td>1<td>2", [["a", "b"], ["1", "2"], ["Sum", "9"]]),
    ],
)
def test_no_row_of_data_is_taken_into_the_header(rows, expected):
    (table,) = tables_in(f"<table><colgroup></colgroup><caption>C</caption>{rows}</table>")
    assert [table["header"], *(row["cell"] for row in table["row"])] == expected
    assert table["caption"] == "C"


@pytest.mark.parametrize("text", ["See https://x.example/~bob/a_(b) ok", "(www.x.example/*a*) http://b.example/~"])
def test_a_url_in_the_text_keeps_its_signs_where_a_reader_links_it(text):
    assert fastwrap.Page(cmarkgfm.github_flavored_markdown_to_html(markdown_of(text))).text == text
