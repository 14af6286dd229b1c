"""What a reader sees is the text, however it was stored; and labels, headers and fallbacks find it."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastwrap
from fastwrap import build, many, one
from fastwrap._infer import TableCells
from fastwrap.elog import program, selectors

from .test_language import values

NFD = "Dure\u0301e"


@given(
    st.text("ae \u0301\u0323\u0302\xad\u1112\u1161\u11ab\u0915\u093c\u0958\u2126\u304b\u3099\u0e48\u0e38", max_size=12)
)
def test_text_is_composed_and_has_no_soft_hyphen(text):
    expected = " ".join(unicodedata.normalize("NFC", text.replace("\xad", "")).split())
    assert fastwrap.Page(f"<p>{text}").text == expected


def test_attributes_data_and_the_ideographs_of_names_stay_as_written():
    wrapper = build({"a": "p::attr(title)", "j": one("script").json("a"), "t": "p"})
    found = wrapper.extract(f'<p title={NFD}>\ufa19</p><script>{{"a": "{NFD}\xad"}}</script>')
    assert found == {"a": NFD, "j": f"{NFD}\xad", "t": "\ufa19"}


@pytest.mark.parametrize("on_page", ["Durée", NFD, "Du&shy;rée"])
@pytest.mark.parametrize("typed", ["Durée", NFD, "Du\xadrée"])
def test_a_label_is_found_however_it_is_stored(on_page, typed):
    wrapper = build(
        {
            "label": one("td").after(typed),
            "cell": one("tr").cell(typed),
            "css": f"tr:contains('{typed}') + tr",
            "xpath": f"//tr[.='{typed}']/following-sibling::tr",
        }
    )
    html = f"<table><tr><th>{on_page}<tr><td>3 h</table>"
    assert set(wrapper.extract(html).values()) == {"3 h"}
    assert values(f'subelem(S, (*.th, [(elementtext, "{typed}", exact)]), X)', html) == ["Durée"]
    assert values(r'subtext(S, "\var[X]", X), isLabel(X)', html, f'@concept isLabel words "{typed}"') == ["Durée"]


@pytest.mark.parametrize("repair", [False, True])
def test_an_icon_keeps_its_title_to_itself(repair):
    page = fastwrap.Page("<a>Add to <svg><title>cart &amp; co</title><desc>d</desc></svg> basket</a>", repair=repair)
    assert (page.css("a"), page.css("svg title"), page.css("desc::text")) == (["Add to basket"], ["cart & co"], ["d"])


@pytest.mark.parametrize("repair", [False, True])
def test_a_shadow_root_is_part_of_the_page(repair):
    html = "<x-a><template shadowrootmode=open><h2>Robot</h2><template><h2>no</h2></template></template>5</x-a>"
    assert fastwrap.Page(html, repair=repair).text == "Robot\n5"


@pytest.mark.parametrize(
    ("dropped", "text"),
    [("<div class=ad>AD</div>", "12\n34"), ("<span class=ad><br></span>", "12\n34"), ("<i class=ad>AD</i>", "1234")],
)
def test_a_dropped_block_still_divides(dropped, text):
    wrapper = build({"text": "div", "html": one("div").attribute("innerhtml")}, drop=".ad")
    assert wrapper.extract(f"<div>12{dropped}34</div>") == {"text": text, "html": "1234"}


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ("<th>Item<th>Price <span>▲</span><th>Old", ["2"]),
        ("<th>Item<th>↕ Price*:<th>Old", ["2"]),
        ("<th>Item<th>Price<sup>[1]</sup><th>Old", ["2"]),
        ("<td>Item<td>Price \uf0dc<td>Old", ["2"]),
        ("<th>Item<th>Price*<th>Price", ["3"]),
        ("<th>Price<th>Price per kg<th>Price", ["1", "3"]),
        ("<th>Item<th>Price %<th>Price ($)", []),
    ],
)
def test_a_header_may_be_decorated_or_repeated(headers, expected):
    assert build({"v": many("tr").cell("Price")}).extract(f"<table><tr>{headers}<tr><td>1<td>2<td>3")["v"] == expected


FALLBACKS = """
    @first v
    @aux ld
    ld(S, X) <- document(_, S), subelem(S, css("script"), X).
    v(S, X) <- ld(_, S), subjson(S, "a", X).
    v(S, X) <- document(_, S), subelem(S, css("b::attr(t)"), X).
    v(S, X) <- ld(_, S), subjson(S, "c", X).
    v(S, X) <- document(_, S), subelem(S, css("i::attr(t)"), X)."""


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<b t=B></b><script>{"c": "C"}</script><script>{"a": "A"}</script>', ["A"]),
        ('<script>{"c": "C"}</script><b t=B></b>', ["B"]),
        ('<script>{"a": " ", "c": "C"}</script><b t></b><i t=I></i>', ["C"]),
        ("<b t></b><i t=I></i><i t></i>", ["I", ""]),
        ("<b t></b><i t></i><i t></i>", [""]),
    ],
)
def test_fallbacks_go_by_rule_under_any_parent_and_pass_over_empty_texts(html, expected):
    assert fastwrap.compile(FALLBACKS).extract(html) == {"v": expected}


def test_a_record_with_no_text_is_no_empty_fallback():
    wrapper = fastwrap.compile("""@first img
        @attr img src
        img(S, X) <- document(_, S), subelem(S, css("img"), X).
        img(S, X) <- document(_, S), subelem(S, css("p"), X).""")
    assert wrapper.extract("<img src=a><p>text") == {"img": [{"_text": "", "src": "a"}]}


@pytest.mark.parametrize(
    ("test", "matches"),
    [
        ('contains(text(), "Tel: ")', True),
        ('contains(text(), " Our Tel: ")', True),
        ('contains(., "Our\xa0Tel:  555")', True),
        ('starts-with(text(), " Our Tel: ")', True),
        ('ends-with(text(), "Tel: ")', True),
        ('text() = "\tOur  Tel: "', True),
        ('contains(text(), "Te ")', False),
        ('contains(text(), " ur")', False),
        ('contains(normalize-space(text()), "Tel: ")', False),
    ],
)
def test_xpath_literals_are_written_for_the_source(test, matches):
    assert bool(fastwrap.Page("<p> Our&nbsp;Tel: <a>555</a></p>").xpath(f"//p[{test}]/a")) == matches


def test_only_in_elog_has_a_leaf_the_attributes_around_it():
    html = "<a href=/x>one <b>two</b></a>"
    assert fastwrap.Page(html).xpath("//node()/@href") == ["/x"]
    assert values('subelem(S, (*.content, [(href, "/x", exact)]), X)', html) == ["one", "two"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (program.SubAtt("a"), program.SubJson("a")),
        (program.GetDocument(), program.Specialise()),
        (selectors.Both(()), selectors.Either(())),
        (program.Rule("v", "document", program.SubAtt("a")), program.Rule("v", "document", program.SubJson("a"))),
    ],
)
def test_syntax_nodes_of_different_kinds_differ(first, second):
    assert first != second
    assert len({first, second, first._replace()}) == 2


def test_a_rowspan_ends_with_its_section():
    page = fastwrap.Page("<table><thead><th rowspan=3>A<th>B<tbody><td rowspan=0>1<td colspan=' +2'>2<tr><td>3")
    cells = [
        TableCells(page.flat).cell_around(node) for node in range(len(page.flat)) if page.name(node) in ("td", "th")
    ]
    assert [(page.elementtext(node), row, column, height) for node, _, row, column, height in cells] == [
        ("A", 0, 0, 1),
        ("B", 0, 1, 1),
        ("1", 1, 0, 2),
        ("2", 1, 1, 1),
        ("3", 2, 1, 1),
    ]
