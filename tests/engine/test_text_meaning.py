"""Text, Markdown and tables say what a reader of the page sees."""

import random
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

import fastwrap
from fastwrap import build, one

from ..conftest import EFFORT
from .test_markdown import OWN_TAGS, READERS, markdown_of, tables_in

PROSE = "<p>The lamp was made in a small workshop, and it has lit our kitchen for years, on every dark evening.</p>"
MAIN = build({"text": one().attribute("maintext"), "markdown": one().attribute("mainmarkdown")})
FRACTION = "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>"
ANNOTATED = '<math><semantics><mi>a</mi><annotation encoding="application/x-tex">a_1</annotation></semantics></math>'


def in_an_article(html):
    later = PROSE.replace("The lamp was", "Its shade was also")
    return MAIN.extract(f"<article><h1>Lamps</h1>{PROSE}{html}{later}</article>", url="https://a.example/")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("10<sup>6</sup>, 10<sup>−3</sup>, 2<sup>n + 1</sup>", "10^6, 10^−3, 2^(n + 1)"),
        ("$19<sup>99</sup>, $5.<sup>25</sup>, £7<sup>.10</sup>", "$19.99, $5.25, £7.10"),
        ("1.299<sup>45</sup> €, 19<sup>99</sup> zł, $1,200<sup>00</sup>", "1.299,45 €, 19.99 zł, $1,200.00"),
        ("$19.99<sup>12</sup>, 7<sup>12</sup>, 10<sup>99</sup>, $4<sup>1</sup>", "$19.99^12, 7^12, 10^99, $4^1"),
        ("2<sup>2<sup>n</sup></sup>, 101<sub>2</sub>", "2^(2^n), 101_2"),
        ("1<sup>st</sup>, M<sup>me</sup>, H<sub>2</sub>O, A<sup>®</sup>, b<sup>[4]</sup>", "1st, Mme, H2O, A®, b[4]"),
        ("<del>$8</del> $5, <span style='text-decoration: line-through'>9</span> 7", "~~$8~~ $5, ~~9~~ 7"),
        ("1<sup>1</sup>/<sub>2</sub>, 3<span class=sr-only>/</span>4", "1 1/2, 3/4"),
        ("log<sub>2</sub>8, a<sub>n+1</sub>, x<sub>i</sub>, 10<sup>6</sup>5", "log_(2)8, a_(n+1), x_i, 10^(6)5"),
        ("<b class='a line-through'>9</b> <b class=hover:line-through>4</b>", "~~9~~ 4"),
        ("a<i class=material-icons>done</i> <video>No video here</video>b", "a b"),
        ("<math><mover><mi>v</mi><mo>^</mo></mover><mtext> if </mtext></math>", r"$\hat{v}\text{ if }$"),
        ("e<sup>ix</sup>, 2<sup>a</sup>, 2<sup>(n+1)</sup>, 10<sup>.5</sup>", "e^ix, 2^a, 2^(n+1), 10^.5"),
        ("<span class=mathjax>a <math><mi>x</mi></math> b</span>", "a $x$ b"),
        ("<math><mfenced open=[ close=')'><mi>x</mi><mi>y</mi></mfenced></math>", "$[x,y)$"),
        ("<script type=math/tex>a % note\n+ 5\\%</script>", r"$a + 5\%$"),
        ("<span class=line-number>42</span> <span style='display:none;display:inline'>a</span>", "42 a"),
        ("<span style='text-decoration: underline line-through'>9</span>", "~~9~~"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字", "漢字"),
        ("a<span hidden>b</span><span role=tooltip>c</span><i class=sr-only>d</i> e", "a e"),
        ("a <span class='hidden md:inline'>b</span> <span class='d-none d-lg-block'>c</span>", "a b c"),
        (FRACTION, r"$\frac{1}{x^{2}}$"),
        (f"<span class=katex><span>{ANNOTATED}</span><span aria-hidden=true>a1</span></span>", "$a_1$"),
        (f"<span class=mwe-math-element><span hidden>{ANNOTATED}</span><img src=a alt=a></span>", "$a_1$"),
        (
            "<span class=MathJax_Preview>x2</span><span class=MathJax>x2</span><script type=math/tex>x^2</script>",
            "$x^2$",
        ),
        ("<img class=latex src=a alt='e^x'>", "$e^x$"),
        (r"\( x_1 \) or \[y\] or $z_{i} \le 2$", r"$x_1$ or $$y$$ or $z_{i} \le 2$"),
    ],
)
def test_inline_notation_is_the_same_in_text_markdown_and_tables(html, text):
    found = in_an_article(f"<p>In the end it came to {html} for each of the lamps that we made that year.</p>")
    assert f"came to {text} for each" in found["text"]
    assert f"came to {text} for each" in re.sub(r"\\([][_])|\*\*", r"\1", found["markdown"])
    assert tables_in(f"<table><tr><th>a<th>b<tr><td>{html}<td>1</table>")[0]["row"] == [{"cell": [text, "1"]}]


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<p>In 1988.<sup><a href=#n>2</a></sup>", "In 1988.[\\[2\\]](https://a.example/d/#n)"),
        ("<del><p>a <b>b</b><p>c</del>", "~~a~~ ~~b~~\n\n~~c~~"),
        ("x<s>8</s>5", "x ~~8~~ 5"),
        (r"<code>\(a\)</code>", r"`\(a\)`"),
        ("<ul><li><input type=checkbox checked>a<li><p><input type=checkbox> b</ul>", "- [x] a\n- [ ] b"),
        ("<p>a<dialog>b</dialog><div role=dialog><p>Much longer than the rest</div>", "a"),
        ("<p>Wait<div hidden><h1>Tea</h1><p>It is hot.</div>", "Wait\n\n# Tea\n\nIt is hot."),
        ("<pre data-lang=c><span class=ln>1</span>a<br><br><span class=ln>3</span>b</pre>", "```c\na\n\nb\n```"),
        ("<div class=language-sh><div><pre>ls</pre></div></div>", "```sh\nls\n```"),
        ("<table><tr><td><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
        ("<pre><span class=hljs-number>1</span></pre>", "```\n1\n```"),
        ("<pre><span style='user-select: none'>1</span>a</pre>", "```\na\n```"),
        (
            "<table><tr><th>a.py<tr><td class=linenos><pre>1\n2</pre><td class=code><pre>a\n  b</pre></table>",
            "a.py\n\n```\na\n  b\n```",
        ),
        (
            "<table>\n<tr>\n<td class=blob-num><td class=blob-code>a</td>\n</tr>\n<tr><td class=blob-num>2<td>  b",
            "```\na\n  b\n```",
        ),
        ("a<a class=footnote-anchor href=/n>1</a>", "a[\\[1\\]](https://a.example/n)"),
        (r"s/\(foo\)/\(\d+\)/", r"s/\\(foo\\)/\\(\\d+\\)/"),
        (r"<p>\begin{align} a &= b \\ c \end{align}", r"$$\begin{align} a &= b \\ c \end{align}$$"),
        ("<img data-src=/a.png><noscript><img src=/a.png></noscript>", "![](https://a.example/a.png)"),
        ("<h2><a class=headerlink>Tea</a><a class=headerlink>¶</a></h2>", "## Tea"),
        ("P=$A:~/bin:$B 10$~20$", "P=$A:\\~/bin:$B 10$\\~20$"),
        ("<del><p>10<sup>6</sup></del>", "~~10~~ ~~^6~~"),
        ("<del><p><b>10<sup>6</sup></b></del>", "~~10^6~~"),
        ("<img src=/blank.gif data-srcset='/a.png 800w'>", "![](https://a.example/a.png)"),
        ("<div><code>a\n  b</code></div>", "```\na\n  b\n```"),
        ("<img src='data:,' data-lazy-src=/a.png>", "![](https://a.example/a.png)"),
        ("<img src=/a.png data-src=false>", "![](https://a.example/a.png)"),
        ("<img srcset='/a,1.png 80w, /b.png 900w, /c.png 400w'>", "![](https://a.example/b.png)"),
        ("<picture><source srcset=/a.webp><img alt=A></picture>", "![A](https://a.example/a.webp)"),
        ("<iframe src=/embed/1 title='[A]'></iframe><iframe src=/ad></iframe>", "[\\[A\\]](https://a.example/embed/1)"),
        ("<video><source src=/a.mp4>No video here</video>", "[Video](https://a.example/a.mp4)"),
        (
            "<table><tr><th>a<th>b<tr><td>1<td><table><tr><td>2<td>3</table></table>",
            "| a | b |\n| --- | --- |\n| 1 | 2 3 |",
        ),
    ],
)
def test_markdown(html, markdown):
    assert markdown_of(html) == markdown


def test_a_table_in_plain_text_keeps_its_rows_and_empty_cells():
    table = """<table><tr><th><th>Width<th>Height<tr><td rowspan=2>Arc<td><td>4<br>cm<tr><td>2<td><img alt=No>
        <tr hidden><td>x<td>x<td>x</table>"""
    assert "\n\tWidth\tHeight\nArc\t\t4 cm\n\t2\tNo\nIts shade" in in_an_article(table)["text"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><th>a<th hidden>id<th>b<tr><td>1<td hidden>7<td>2<tr class=d-none><td>x<td>y", [["a", "b"], ["1", "2"]]),
        ("<tr><th>a<th>b<tr><td style='visibility: hidden'>1<td>2", [["a", "b"], ["", "2"]]),
        ("<tr><th class=sr-only>a<th>b<tr><td><i class=sr-only>Yes</i><td>2", [["a", "b"], ["Yes", "2"]]),
        ("<thead hidden><tr><th>a<th>b<tbody><tr><td>1<td>2", [["a", "b"], ["1", "2"]]),
        ("<tr><th>a<th>b<tbody hidden><tr><td>one<td>two", [["a", "b"], ["one", "two"]]),
    ],
)
def test_hidden_parts_of_a_table(rows, expected):
    (table,) = tables_in(f"<table>{rows}</table>")
    assert [table["header"], *(row["cell"] for row in table["row"])] == expected


@pytest.mark.parametrize("key", ["<div hidden>007</div>", "<div class=hidden>007</div>", "<div role=tooltip>007</div>"])
def test_a_hidden_block_in_a_cell_is_not_in_the_main_text(key):
    table = f"<table><tr><th>Name<th>Count<tr><td>Arc<td>{key}7</table>"
    assert "\nName\tCount\nArc\t7\n" in in_an_article(table)["text"]


def test_a_column_is_found_by_its_name_in_tables_and_by_its_plain_text():
    html = "<table><tr><th colspan=2>Area<tr><th>km<sup>2</sup><th>ha<tr><td>1<td>100</table>"
    assert tables_in(html)[0]["header"][0] == "Area km^2"
    for name in ("Area km^2", "Area km2"):
        assert build({"area": fastwrap.many("tr").cell(name)}).extract(html) == {"area": ["1"]}


def test_a_figure_keeps_its_caption_in_markdown():
    found = in_an_article("<figure><img src=/a.png><figcaption class=credit>Photo: Arc</figcaption></figure>")
    assert "![](https://a.example/a.png)\n\nPhoto: Arc" in found["markdown"]


@pytest.mark.parametrize("body", ["{0} 1 < 2\\n{0}", "<p>{0} 1 &lt; 2</p><p>{0}</p>"])
def test_a_body_that_is_only_in_json_ld(body):
    sentence = "The *lamp* was made in a small workshop, and it has lit our kitchen for years. " * 2
    item = f'{{"@type": "NewsArticle", "articleBody": "{body.format(sentence)}"}}'
    script = f'<script type="application/ld+json">{item}</script>'
    found = MAIN.extract(f"{script}<h1>Lamps</h1><div id=root></div>")
    assert found["text"] == f"{sentence}1 < 2\n{sentence.strip()}"
    assert found["markdown"].startswith("The \\*lamp\\* was")
    assert "*lamp*" not in MAIN.extract(f"{script}<h1>Lamps</h1>{PROSE * 3}")["text"]


def test_no_formula_becomes_markup():
    rng = random.Random(0)
    parts = [*"$$*_`[]()!<>&|~\\{}a1 #", "](/x)", "&lt;b>", "&amp;lt;", "}_", "\\(", "\\)", "<b>", "</b>", "<sup>"]
    frames = ["{}", "$a{}a$", "<script type=math/tex>{}</script>", "<math><mi>{}</mi></math>", "<p>", "<td>", " "]
    for _ in range(2000 * EFFORT):
        texts = (
            "".join(rng.choices(parts, k=rng.randint(1, 6))).replace("<", "<" if rng.random() < 0.1 else "&lt;")
            for _ in range(5)
        )
        html = rng.choice(["", "<h2>", "<table><tr><th>h<th>i<tr><td>"]) + "".join(
            rng.choice(frames).format(text) for text in texts
        )
        allowed = {"html", "head", "body", "p", "h2", "table", "thead", "tbody", "tr", "th", "td"}
        if any(tag in html for tag in ("<b", "<a")):
            allowed = OWN_TAGS - {"a", "img", "code", "del"}
        for render in READERS:
            assert {node.tag for node in LexborHTMLParser(render(markdown_of(html))).css("*")} <= allowed, html


def test_an_emoji_picture_is_its_emoji_once():
    found = in_an_article("<p>I <img alt=❤️ src=/e.png> this <img alt=lamp src=/l.png> town, and will go back again.")
    assert "I ❤️ this town" in found["text"]
    assert found["markdown"].count("❤️") == 1


def test_a_folded_answer_keeps_its_question():
    answers = {
        "Can I return a lamp?": "Yes, within thirty days of delivery, as long as you still have the box.",
        "Do you ship abroad?": "No, we do not do that at present, but we hope to start next year.",
    }
    folded = "".join(f"<details><summary>{asked}</summary><p>{answer}</details>" for asked, answer in answers.items())
    lines = MAIN.extract(f"<main><h1>FAQ</h1>{folded}</main>")["text"].splitlines()
    assert lines == ["FAQ", *(line for pair in answers.items() for line in pair)]


def test_code_with_a_column_of_line_numbers_keeps_its_language():
    cells = "<td class=linenos><div class=linenodiv><pre>1</pre></div><td class=code><div class=highlight><pre>x = 1"
    html = f'<div class="highlight-python notranslate"><table class=highlighttable><tr>{cells}</table></div>'
    assert "```python\nx = 1\n```" in in_an_article(html)["markdown"]
