import random
import re

import pytest
from lxml import etree
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

import fastwrap
from fastwrap.elog.printer import quoted
from testbed.random_programs import random_page
from testbed.random_selectors import Vocabulary

from ..conftest import EFFORT


def selected(page, language, selector):
    wrapper = fastwrap.compile(f"v(S, X) <- document(_, S), subelem(S, {language}({quoted(selector)}), X)")
    return [instance.nodes[0] for instance in wrapper.instances(page)["v"]]


def as_lxml(page):
    """The same tree, each element with its node's number."""
    elements = {}
    for node in filter(lambda node: page.tag[node], range(len(page))):
        name = re.sub(r"[^a-z0-9-]", "_", page.name(node))
        element = etree.SubElement(elements[page.parent[node]], name) if node else etree.Element(name)
        elements[node] = element
        for key, value in page.attributes(node).items():
            if re.fullmatch("(?!xml)[a-z][a-z0-9-]*", key):
                element.set(key, re.sub(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "?", value))
        element.set("_n", str(node))
    return elements[0]


def compare_on(html, rng, count):
    """Returns how many of the selectors matched something."""
    page, lexbor = fastwrap.Page(html), LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    elements = [node.mem_id for node in lexbor.root.traverse() if node.is_element_node]
    numbers = dict(zip(elements, (node for node in range(len(page)) if page.tag[node]), strict=True))
    vocabulary, tree, fruitful = Vocabulary(page, rng), as_lxml(page), 0
    for _ in range(count):
        css, xpath = vocabulary.css(), vocabulary.xpath()
        by_css, by_xpath = selected(page, "css", css), selected(page, "xpath", xpath)
        # selectolax counts the doctype as a sibling of the root, so the root is left out.
        expected = sorted({numbers[node.mem_id] for node in lexbor.css(css)} - {0})
        assert [node for node in by_css if node] == expected, (css, html[:2000])
        assert by_xpath == [int(element.get("_n")) for element in tree.xpath(xpath)], (xpath, html[:2000])
        fruitful += bool(by_css) + bool(by_xpath)
    return fruitful


@pytest.mark.parametrize("seed", range(3))
def test_generated_selectors_on_generated_pages(seed):
    rng = random.Random(seed)
    assert sum(compare_on(random_page(rng), rng, 10) for _ in range(30 * EFFORT)) > 150


def test_generated_selectors_on_real_pages(corpus):
    rng = random.Random(1)
    paths = rng.sample(sorted(path for path in (corpus / "pages").glob("*/*") if path.stat().st_size < 150_000), 40)
    assert sum(compare_on(html_to_unicode(None, path.read_bytes())[1], rng, 15 * EFFORT) for path in paths) > 500


PAGE = fastwrap.Page(
    """<html lang=fr><div id=a class="x Y">one <b>two</b> three<script>{"k": 1}</script></div>
    <table><tr><th>Size<br>in cm<td><a href=/1>12</a><td><img src=i.png></table><p class="a:b" title='say "hi"'>é</p>"""
)


@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ("div::text", ["one", "three"]),
        ("div ::text", ["one", "two", "three"]),
        ("div *::text", ["one", "two", "three"]),
        ("script::text", ['{"k": 1}']),
        ("html::attr(lang)", ["fr"]),
        ("img::attr(src), a::attr(href)", ["/1", "i.png"]),
        ("table ::attr(src)", ["i.png"]),
        ("th:contains('Size') + td", ["12"]),
        (":scope > body > p", ["é"]),
        ("b:not(div > *, p)", []),
        (r".a\:b", ["é"]),
        (r'[title="say \"hi\""]', ["é"]),
        ("tr > :nth-child(1 of td)", ["12"]),
        ("#A.y > B", ["two"]),
    ],
)
def test_css(selector, expected):
    assert PAGE.css(selector) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("//div/text()[2]", ["three"]),
        ("//div//text()", ["one", "two", "three"]),
        ("//b/following-sibling::text()", ["three"]),
        ("//script[contains(text(), 'k')]/text()", ['{"k": 1}']),
        ("//*[text()='two']", ["two"]),
        ("//div[contains(text(), 'three')]", []),
        ("//th[normalize-space()='Size in cm']/../td[last()]/img/@src", ["i.png"]),
        ("//td[not(normalize-space())]//@src", ["i.png"]),
        ("//tr[td='12']/th/text()[1]", ["Size"]),
        ("/html/@lang", ["fr"]),
        ("(//@id | //x/@y)", ["a"]),
    ],
)
def test_xpath(expression, expected):
    assert PAGE.xpath(expression) == expected


@pytest.mark.parametrize("seed", range(5))
def test_parts_of_attributes_are_found_as_lexbor_finds_them(seed):
    rng = random.Random(seed)
    pieces = ["price", "Price", "pric", "-old", " ", "prod", "uct", "&#112;rice", "é", "e"]
    names = ("".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(300))
    html = "<!doctype html>" + "".join(
        f'<p {rng.choice(["class", "id"])}="{name}">{index}' for index, name in enumerate(names)
    )
    for _ in range(30):
        parts = ("".join(rng.choices(pieces[:7], k=rng.randint(1, 2))) for _ in range(3))
        tests = (
            f'[{rng.choice(["class", "id"])}{rng.choice("*^$")}="{part}"{rng.choice(["", " i"])}]' for part in parts
        )
        selector = ", ".join(tests)
        wanted = sorted({each.text() for each in LexborHTMLParser(html).css(selector)}, key=int)
        assert fastwrap.Page(html).css(selector) == wanted, selector


def test_class_names_keep_their_case_outside_quirks_mode():
    assert fastwrap.Page("<!doctype html><p class=Y>a").css(".y") == []


@pytest.mark.parametrize(
    ("ask", "selector", "message"),
    [
        (PAGE.css, "a:hover", ":hover is not supported"),
        (PAGE.css, "a:frist-child", "did you mean first-child?"),
        (PAGE.css, "a::before", "::before is not supported"),
        (PAGE.css, "svg|a", "namespaces"),
        (PAGE.css, "a[href=/x]", "a value in quotes"),
        (PAGE.css, "> a", ":scope"),
        (PAGE.css, "//a", "xpath"),
        (PAGE.css, "a, b::attr(id)", "mixes"),
        (PAGE.xpath, "//a/folowing::b", "did you mean following?"),
        (PAGE.xpath, "lower-case(//a)", r"no function lower-case\(\)"),
        (PAGE.xpath, "//a/string()", "no step"),
        (PAGE.xpath, "count('a')", "needs a path"),
        (PAGE.xpath, "substring(.)", "cannot take 1"),
        (PAGE.xpath, "//a[@n = $n]", "no variables"),
        (PAGE.xpath, "/div", "write //div"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(ask, selector, message):
    with pytest.raises(fastwrap.WrapperError, match=message):
        ask(selector)


def test_selectors_from_a_run():
    wrapper = fastwrap.compile("""
        r(S, X) <- document(_, S), subsplit(S, css("dl"), css("dt.k"), X).
        own(S, X) <- r(_, S), subelem(S, css(":scope > dd"), X).
        second(S, X) <- r(_, S), subelem(S, xpath("descendant::i[2]"), X).""")
    found = wrapper.extract("<dl><dt class=k>a<dd><i>1</i><dt>b<dd><i>2</i><dt class=k>c<dd><i>3</i></dl>")["r"]
    assert found == [{"own": ["1", "2"], "second": ["2"]}, {"own": ["3"], "second": []}]


@pytest.mark.parametrize(
    "selector",
    [
        "x ~ i",
        "i:has(~ x)",
        "i:nth-last-of-type(2)",
        "x i",
        "div:has(x)",
        "//i/following-sibling::x",
        "//i/ancestor::x",
    ],
)
def test_long_chains_of_siblings_and_ancestors_cost_one_pass(selector):
    wrapper = fastwrap.build({"v": fastwrap.many(selector)}, limits=fastwrap.Limits(work=10**6))
    assert len(wrapper.extract("<div>" * 2000 + "<i></i>" * 20_000)["v"]) <= 1
