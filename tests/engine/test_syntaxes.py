"""Bytes to a tree: charsets, XHTML, XML and JSON."""

import random
import xml.etree.ElementTree as ET

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastwrap
from fastwrap import build, many, one
from testbed.corpus import read_page

XHTML = "application/xhtml+xml"
FEED = """<?xml version="1.0"?><rss><channel><item><title><![CDATA[Thé & <b>cake</b>]]></title><pubDate>Today</pubDate>
    <link>https://a.example/1</link><dc:creator>Ann</dc:creator><style>Bold</style></item></channel></rss>"""
ITEMS = build({"v": many("/rss/channel/item").fields(t="title", l="link", d="pubDate", c=r"dc\:creator", s="style")})
ITEM = {"t": "Thé & <b>cake</b>", "l": "https://a.example/1", "d": "Today", "c": "Ann", "s": "Bold"}


@pytest.mark.parametrize("content_type", [None, "application/rss+xml", "text/xml", "text/html"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_a_feed(content_type, encoding):
    feed = FEED.replace('"1.0"', f'"1.0" encoding="{encoding.removesuffix("-sig")}"'.replace("latin-1", "iso-8859-1"))
    assert ITEMS.extract(feed.encode(encoding), content_type=content_type) == {"v": [ITEM]}


def test_a_feed_that_is_cut_or_careless_gives_what_it_has():
    assert ITEMS.extract(FEED.partition("</item>")[0]) == {"v": [ITEM]}
    assert ITEMS.extract(FEED.replace("Ann", "A & B < C</i>"))["v"][0]["c"] == "A & B < C"


def test_a_meta_inside_a_feed_or_json_names_no_charset():
    assert fastwrap.Page("<rss><a><![CDATA[<meta charset=koi8-r>é]]></a></rss>".encode()).text[-1] == "é"
    assert build({"v": one().json("a")}).extract('{"b": "<meta charset=koi8-r>", "a": "é"}'.encode()) == {"v": "é"}


def test_entities_that_a_document_declares():
    page = fastwrap.Page('<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e "a > b">]><r x="&e;">&e;</r>')
    assert (page.text, page.attributes(0)) == ("a > b", {"x": "a > b"})
    bomb = "".join(f'<!ENTITY e{index + 1} "{f"&e{index};" * 10}">' for index in range(12))
    with pytest.raises(fastwrap.PageError, match="entities"):
        fastwrap.Page(f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "ha">{bomb}]><r>&e12;</r>')


def random_element(rng, depth=0):
    element = ET.Element(
        rng.choice(["x", "link", "br", "script", "tr", "é-y"]), {"k": "a>&\"'"} if rng.random() < 0.3 else {}
    )
    for _ in range(rng.randrange(4) if depth < 4 else 0):
        element.append(random_element(rng, depth + 1))
        element[-1].tail = rng.choice(["", "t", "<&>"])
    element.text = rng.choice(["", "", "u", "]]>"])
    return element


@given(st.randoms())
def test_xml_gives_the_tree_that_expat_does(rng):
    source = ET.tostring(random_element(rng), "unicode", short_empty_elements=rng.random() < 0.5)
    root, page = ET.fromstring(source), fastwrap.Page(f"<!-- > --><?pi >?>{source}", content_type="text/xml")
    elements = [node for node in range(len(page)) if page.tag[node]]
    assert [
        (page.name(node), page.attributes(node), page.elementtext(node).replace("\n", "")) for node in elements
    ] == [(each.tag, each.attrib, "".join(each.itertext())) for each in root.iter()]


def test_damaged_xml_never_fails():
    rng, wrapper = random.Random(1), build({"v": many("*").fields(h=one().attribute("outerhtml"), c=many().cell(1))})
    for _ in range(2000):
        source = ET.tostring(random_element(rng, 2), "unicode")
        at = rng.randrange(len(source))
        source = source[:at] + rng.choice(["", "<", "</x>", "<![CDATA[", "<!", '"', "<html>"]) + source[at + 3 :]
        assert "v" in wrapper.extract(rng.choice(["", "<html>"]) + source, content_type="text/xml")


def test_xhtml_closes_its_own_tags_and_has_the_tables_of_html():
    html = """<!DOCTYPE html><html><head><script src="a.js"/><title/></head><body><h1>a&nbsp;<![CDATA[<b>]]></h1>
        <table><tr><th>A</th></tr><tr><td>1</td></tr><tfoot><tr><td>2</td></tr></tfoot></table></body></html>"""
    wrapper = build({"h": "h1", "cells": many("tbody > tr").cell("A"), "foot": "table > tfoot"})
    assert wrapper.extract(html, content_type=XHTML) == {"h": "a <b>", "cells": ["1"], "foot": "2"}
    assert wrapper.extract(f'<?xml version="1.0"?>{html}')["h"] == "a <b>"
    assert wrapper.extract(html, content_type="text/html")["h"] is None


@pytest.mark.parametrize(
    "flaw", ["<br>", "a & b", "<i x=1/>", "<i x/>", "1 < 2", "</i>", "</body></html>x<html><body>"]
)
def test_xhtml_that_is_not_well_formed_is_html(flaw):
    html = f"<html><body><p><div>{flaw}</div></p></body></html>"
    assert fastwrap.Page(html, content_type=XHTML).css("p div") == []


@pytest.mark.parametrize("content_type", [None, "application/json", "application/ld+json", "text/html"])
def test_a_json_body_is_not_markup(content_type):
    body = '{"name": "a  <b>b</b> &amp; c\xad"}'
    wrapper = build({"name": one().json("name"), "b": many("b")})
    assert wrapper.extract(body.encode(), content_type=content_type) == {"name": "a  <b>b</b> &amp; c\xad", "b": []}


@pytest.mark.parametrize("html", ["[1] <b>x</b> [2]", "{{ a }} <b>x</b> {}", '<?xml encoding="UTF-8"><div><br><b>x'])
def test_html_that_only_opens_like_something_else(html):
    assert fastwrap.Page(html).css("body b") == ["x"]


@pytest.mark.parametrize(
    ("charset", "query", "expected"),
    [("windows-1251", "да", "%E4%E0"), ("shift_jis", "表", "%95\\"), ("windows-1252", "&#1076;", "%26%231076%3B")],
)
def test_a_links_query_has_the_pages_charset(charset, query, expected):
    html = f'<meta charset={charset}><a href="/&#233;?q={query}#&#233;">'.encode(charset)
    wrapper = build({"v": one("a::attr(href)").url()})
    for page in (html, fastwrap.Page(html)):
        assert wrapper.extract(page, "https://a.example/")["v"] == f"https://a.example/%C3%A9?q={expected}#%C3%A9"


def test_every_cut_of_a_real_pages_head_gives_a_row(corpus):
    wrapper = build({"title": "title"})
    for path in [sorted((corpus / name).rglob("*.htm*"))[0] for name in ("pages/messy", "pages/tables", "products")]:
        html = read_page(path)
        cuts = [html[:size] for size in range(min(html.lower().index(b"</head"), 8000))]
        table = wrapper.extract_arrow(cuts)
        assert (table.num_rows, table["_error"].null_count) == (len(cuts), len(cuts))


@pytest.mark.parametrize("ending", [b"<meta", b"<META"])
def test_a_file_may_end_inside_meta(tmp_path, ending):
    (tmp_path / "w.elog").write_bytes(b"v(S, X) <- document(_, S), subelem(S, *.h1, X). % " + ending)
    assert fastwrap.load(tmp_path / "w.elog").extract(b"<h1>Hi</h1>" + ending) == {"v": ["Hi"]}


def test_every_element_of_xml_is_a_block():
    item = '<?xml version="1.0"?><item><name>Arc <![CDATA[lamp]]></name><price>12</price><b>5</b></item>'
    assert build({"v": one("/item")}).extract(item) == {"v": "Arc lamp\n12\n5"}


def test_html_inside_xml_keeps_its_inline_elements():
    item = '<?xml version="1.0"?><item><n>1</n><d><![CDATA[<p>a <b>b</b>c</p>]]></d></item>'
    found = build({"html": one("d").html(), "all": one("/item")}).extract(item)
    assert found == {"html": "a bc", "all": "1\n<p>a <b>b</b>c</p>"}
