import gc
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastwrap

ITEMS = fastwrap.compile("""
@aux a
item(S, X) <- document(_, S), subsplit(S, *.dl, .dt, X).
a(S, X)    <- item(_, S), subelem(S, *.a, X).
link(S, X) <- a(_, S), subatt(S, href, X).
word(S, X) <- item(_, S), subtext(S, "\\d|z", X).
""")
HTML = "<dl><dt>é 1<dd><a href=/x>y</a></dl>"
RECORD = {"item": [{"link": ["/x"], "word": ["1"]}]}


@pytest.mark.parametrize(
    "page", [HTML, HTML.encode(), bytearray(HTML.encode()), HTML.encode("utf-16"), fastwrap.Page(HTML)]
)
def test_a_page_in_any_form(page):
    assert ITEMS.extract(page) == RECORD


def test_the_charset_comes_from_the_bom_then_the_header_then_the_page():
    html = '<meta charset="koi8-r"><p>я'
    assert fastwrap.Page(html.encode("koi8-r")).text == "я"
    assert fastwrap.Page(html.encode("cp1251"), content_type="text/html; charset=windows-1251").text == "я"
    assert fastwrap.Page(html.encode("utf-8-sig"), content_type="text/html; charset=windows-1251").text == "я"
    assert fastwrap.Page(html).text == "я"


def test_pickling_keeps_the_limits():
    wrapper = pickle.loads(pickle.dumps(fastwrap.compile(ITEMS.text, limits=fastwrap.Limits(depth=9))))
    assert (wrapper.extract(HTML), wrapper.limits.depth) == (RECORD, 9)


def test_errors_can_be_pickled():
    with pytest.raises(fastwrap.WrapperError) as caught:
        fastwrap.compile("\n x")
    assert pickle.loads(pickle.dumps(caught.value)).line == 2


def test_threads_share_a_wrapper():
    pages = [HTML.replace("/x", f"/{index}") * (index % 50 + 1) for index in range(2000)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ITEMS.extract, pages)) == [*map(ITEMS.extract, pages)]


def test_the_instance_base():
    base, page = ITEMS.instances(HTML), fastwrap.Page(HTML)
    [item], [a], [link], [word] = (base[name] for name in ("item", "a", "link", "word"))
    assert [each.kind for each in (item, a, link, word)] == ["run", "node", "string", "text"]
    assert (link.parent, a.parent, item.parent, set(item.children)) == (a, item, base["document"][0], {a, word})
    assert (page.text[word.start : word.end], link.text, link.start) == ("1", "/x", None)
    assert [page.name(node) for node in item.nodes] == ["dt", "content", "dd", "a", "content"]


def test_the_arrays_are_read_only_views_that_outlive_their_page():
    parent = fastwrap.Page("<p>a").parent
    gc.collect()
    fastwrap.Page("<div>" * 100)
    assert (parent.tolist(), parent.dtype, parent.flags.writeable) == ([-1, 0, 0, 2, 3], np.int32, False)


def test_importing_loads_only_the_engine():
    heavy = "{'numpy', 'pyarrow', 'selectolax', 'click', 'httpx', 'babel'}"
    code = f"import fastwrap, sys; fastwrap.compile({ITEMS.text!r}).extract('x'); print({heavy} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_google_re2_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "re2", type(sys)("re2"))
    with pytest.raises(fastwrap.FastwrapError, match="google-re2"):
        fastwrap.compile(ITEMS.text)


EVERYTHING = "@nested v\nv(S, X) <- document(_, S), subelem(S, *, X)"


@pytest.mark.parametrize(
    ("limit", "fits", "too_much"),
    [
        ("page_bytes", "x" * 50, "x" * 51),
        ("depth", "<i>" * 48, "<i>" * 49),
        ("attributes", "<i" + " a" * 50 + ">" + " " * 99, "<i" + " a" * 51 + ">" + " " * 99),
        ("instances", "<br>" * 48, "<br>" * 49),
    ],
)
def test_limits_are_exact(limit, fits, too_much):
    wrapper = fastwrap.compile(EVERYTHING, limits=fastwrap.Limits(**{limit: 50}))
    with pytest.raises(fastwrap.PageError, match=f" 50 .*--limit {limit}=N"):
        wrapper.extract(too_much)
    assert wrapper.extract(fits)["v"]


def test_a_search_over_all_pairs_meets_the_work_budget():
    wrapper = 'v(S, X) <- document(_, S), subsq(S, .body, .p, .p, X), contains(X, "never")'
    with pytest.raises(fastwrap.PageError, match="steps of work"):
        fastwrap.compile(wrapper, limits=fastwrap.Limits(work=10**6)).extract("<p>x" * 1000 + "<h1>never")


@pytest.mark.parametrize(
    "rules",
    [
        "v(S, X) <- d(_, S), subelem(S, *.p, X) [1, 1]",
        "v(S, X) <- d(S, X), contains(X, .p)",
        "v(S, X) <- document(_, S), subelem(S, (*, [(elementtext, last, substr)]), X)",
    ],
)
def test_nested_parents_cost_one_pass(rules):
    wrapper = f"@nested d\n@aux d\n@one v\nd(S, X) <- document(_, S), subelem(S, *.div, X).\n{rules}"
    page = "<div>" * 2000 + "<i>text</i>" * 20_000 + "<p>last"
    assert fastwrap.compile(wrapper, limits=fastwrap.Limits(work=10**6)).extract(page)["v"].endswith("last")


@pytest.mark.parametrize("text", ["page.html", "pages/a.htm.gz\n", "https://shop.example/p/1", "www.shop.example/a"])
def test_the_name_of_a_page_is_not_taken_for_a_page(text):
    with pytest.raises(fastwrap.PageError, match="not a page"):
        fastwrap.build({"title": "h1"}).extract(text)


@pytest.mark.parametrize("text", ["hello", "see page.html", "12.50", "<a>https://shop.example/</a>"])
def test_a_short_text_is_still_a_page(text):
    assert fastwrap.build({"text": "body"}).extract(text)["text"]
