import gzip
import random
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from w3lib.encoding import html_to_unicode

import fastwrap
from testbed.tag_soup import ATTRIBUTES, OTHERS, RARE, TAGS, random_soup

from ..conftest import EFFORT
from ..oracles.tree import Tree, describe

UTF8 = "text/html; charset=utf-8"


def assert_same_tree(html):
    """The scanner, the repair path and a plain reading of the manual all agree."""
    html = b"<!---->" + html if isinstance(html, bytes) else html  # so that no bytes are taken for a BOM
    scanned = fastwrap.Page(html, content_type=UTF8)
    expected = Tree(html.decode("utf-8", "replace") if isinstance(html, bytes) else html).describe()
    assert describe(scanned) == expected, html
    assert describe(fastwrap.Page(html, content_type=UTF8, repair=True)) == expected, html
    return scanned


def assert_same_soup(html):
    """Leaves out what test_where_selectolax_departs_from_the_standard covers."""
    html = "<!---->" + html
    reopened_in_textarea = any(n.parent.name == "textarea" for n in Tree(html).nodes[1:] if not n.is_leaf)
    if not reopened_in_textarea and not re.search("(?is)<col.*<!doctype", html):
        assert_same_tree(html)


@pytest.mark.parametrize(
    ("html", "names"),
    [
        ("<i><b><p><b><h4><x><b><y><p></i>z", "i b p b b h4 i b x b y b p i content"),
        ("<table><image>", "img table"),
        ("<p><b></p><textarea>x", "p b textarea content"),
        ("<table><col><!doctype html><col>", "table colgroup col col"),
    ],
)
def test_where_selectolax_departs_from_the_standard(html, names):
    page = fastwrap.Page(html)
    assert [page.name(node) for node in range(3, len(page))] == names.split()


fragments = st.one_of(
    st.builds("<{}{}>".format, st.sampled_from(TAGS), st.sampled_from(ATTRIBUTES)),
    st.builds("</{}>".format, st.sampled_from(TAGS)),
    st.sampled_from(OTHERS + RARE),
)


@given(st.lists(fragments, max_size=40).map("".join))
def test_tag_soup(html):
    assert_same_soup(html)


@pytest.mark.parametrize("seed", range(5))
def test_tag_soup_over_few_tags(seed):
    rng = random.Random(seed)
    for _ in range(1000 * EFFORT):
        assert_same_soup(random_soup(rng))


@given(st.text("ab=\"' />\n&", max_size=90))
def test_attribute_syntax(inside):
    assert_same_tree(f"<svg><g {inside}>x<i>" + "y" * 64)


@given(
    st.lists(st.sampled_from(["<!--", "-->", "<script>", "</script>", "</scriptx", "-", "<", ">", "x"]), max_size=12)
)
def test_script_escapes(parts):
    assert_same_tree(f"<script>{''.join(parts)}</script>y")


@given(st.lists(st.sampled_from([b"a", b"\xc3", b"\xa9", b"\xe2\x82", b"\xed\xa0\x80", b"\xf0\x9f", b"\xff", b"\xc2"])))
def test_broken_utf8(parts):
    broken = b"".join(parts)
    assert_same_tree(b"<p title='%b'>%b<x%b>" % (broken, broken, broken))


def test_a_page_cut_at_any_byte():
    html = "<!doctype html><title>t&amp;</title><p a=\"b\" c='d'>é<!-- c -->".encode()
    html += b'<script>"</p>"</script><svg><![CDATA[x]]>'
    for size in range(len(html)):
        assert_same_tree(html[:size])


def test_html5lib_documents(corpus):
    count = 0
    for path in sorted((corpus / "html5lib").glob("*.dat")):
        for case in path.read_bytes().decode().split("#data\n")[1:]:
            if "#document-fragment" not in case:
                assert_same_tree("<!---->" + re.split("\n?#errors", case)[0])
                count += 1
    assert count > 1500


def test_real_pages(corpus):
    sys.setrecursionlimit(10_000)
    paths = [path for path in corpus.rglob("*") if path.suffix in (".html", ".htm") or path.parent.name == "pages"]
    accepted = total = 0
    plain, packed = (
        [p for p in sorted(paths) if p.is_file() and (p.suffix == ".gz") == is_gz] for is_gz in (False, True)
    )
    for path in plain + packed[:: max(1, 10 // EFFORT)]:
        html = html_to_unicode(None, gzip.decompress(path.read_bytes()) if path in packed else path.read_bytes())[1]
        total += len(html)
        accepted += 0 if assert_same_tree(html).repaired else len(html)
    assert accepted >= 0.99 * total > 0


@pytest.mark.parametrize("html", ["<p><frameset><frame src=a></frameset>", "<table> </>x</table>", "<pre></>\nx"])
def test_declined_pages_are_repaired(html):
    assert assert_same_tree(html).repaired
