import random
from datetime import datetime, timedelta
from decimal import Decimal

import pytest

import fastwrap
from fastwrap import build, constant, css, label, many, one, regex
from fastwrap.elog.parser import parse
from fastwrap.elog.printer import serialise_program
from testbed.random_programs import random_wrapper

from ..conftest import ROOT

HTML = """<h1>Lamps</h1><p>Price (net): <b>1</b> Gross: <b>2</b> "3" EUR</p>
<li id=a><a href=/a>Arc</a> no. 17<li id=b class=ad><a href=/b>Bell</a> no. 4<li id=c><a href=/c>Cone</a> sold"""


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("h1", "Lamps"),
        (one("//li[2]/@id"), "b"),
        (one("b").after("Price  (net):").integer("en"), 1),
        (many("b").before(regex('"\\d"')), ["2"]),
        (many("b").after("Price", within=None), ["1", "2"]),
        (many("li").matching(r"no\. (\d+)"), ["17", "4"]),
        (many().matching(r"\d").before(" EUR", within=1), ["3"]),
        (many("li").containing(css("a")).without("sold").range(-1, -1).attribute("id"), ["b"]),
        (many("li").range(1, 2).without("Arc").attribute("id"), ["b"]),
        (many("li").range(2, -1).range(2, 2).matching(r"(?P<word>\w+)$"), ["sold"]),
        (one("li").fields({"contains": "a", "Link (URL)": one("a::attr(href)").url(), "v": one()}),
         {"contains": "Arc", "Link (URL)": "https://x.example/a", "v": "Arc no. 17"}),
    ],
)  # fmt: skip
def test_fields(field, expected):
    wrapper = build({"v": field})
    assert wrapper.extract(HTML, "https://x.example/") == {"v": expected}
    assert fastwrap.compile(str(wrapper)).extract(HTML, "https://x.example/") == {"v": expected}


def test_misuse_is_named():
    with pytest.raises(fastwrap.FastwrapError, match="comes last"):
        one("b").number("en").after("x")
    with pytest.raises(fastwrap.FastwrapError, match="2 groups"):
        one("b").matching("(a)(b)")


def test_a_printed_program_reads_back_the_same():
    rng = random.Random(2)
    texts = [random_wrapper(rng) for _ in range(300)] + [path.read_text() for path in ROOT.glob("examples/**/*.elog")]
    for program in map(parse, texts):
        assert repr(parse(serialise_program(program))) == repr(program)


def test_a_named_group_can_hold_pairs():
    entries = one().split(",").pairs(one().split("=").first(), one().split("=").range(2, 2).first())
    wrapper = build({"v": one("p").matching(r"(?P<name>\w+): (?P<specs>.*)", specs=entries)})
    assert wrapper.extract("<p>Arc: a=1")["v"] == {"name": "Arc", "specs": {"a": "1"}}


@pytest.mark.parametrize(
    "value",
    [
        2**63 - 1,
        2.0**70,
        -timedelta(hours=1),
        timedelta(days=9999, microseconds=1),
        datetime(2024, 1, 2),
        Decimal("-0.125"),
    ],
)
def test_a_constant_comes_back_as_it_is(value):
    assert build({"v": constant(value)}).extract("<p>")["v"] == value


@pytest.mark.parametrize("value", [2**70, float("nan"), float("inf")])
def test_a_constant_that_no_type_holds_is_refused(value):
    with pytest.raises(fastwrap.FastwrapError, match="64 bits"):
        constant(value)


def test_a_line_feed_in_an_xpath_literal():
    wrapper = build({"v": many("//p[@title =\n 'a\nb']")})
    assert fastwrap.compile(str(wrapper)).extract("<p title='a b'>1<p title='a\nb'>2") == {"v": ["2"]}


@pytest.mark.parametrize(
    "line", [r'@match url "a\"\d"', r'@concept isCode regex "a\"\\"', r'@rename v "\u001b\u005cu001b"']
)
def test_a_directive_is_printed_as_it_was_read(line):
    program = parse(f"{line}\nv(S, X) <- document(_, S), subelem(S, *.p, X).")
    assert parse(serialise_program(program)) == program


ARTICLE = """<article><p>lead<div><h2>A</h2><p>1<aside><h2>Note</h2><p>x</aside><p>2<h2>B</h2><p>3</div>
<section><h2>C</h2><p>4</section></article>"""


def test_sections_are_found_at_any_depth_and_a_nested_one_costs_none():
    sections = many("article").sections("h2").fields(heading="h2", text=many("p"))
    found = [(part["heading"], part["text"]) for part in build({"part": sections}).extract(ARTICLE)["part"]]
    assert found == [("A", ["1", "x", "2"]), ("Note", ["x"]), ("B", ["3"]), ("C", ["4"])]


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (many("a") + many("b") + one("h1"), ["Lamps", "1", "2", "Arc", "Bell", "Cone"]),
        ((many("b") + many("li").matching(r"\d+")).integer(), [1, 2, 17, 4]),
        ((many("a") + many("h1")).without("Bell").range(1, 3).upper(), ["LAMPS", "ARC", "CONE"]),
        (many("b").not_after("Gross"), ["1"]),
        (many("a").not_before("sold", within=None), []),
        (many("li").where(r'contains(X, "\var[Y]"), isNumber(Y, N), N > 5').attribute("id"), ["a"]),
        (many("a").where("isShape(X)"), ["Bell", "Cone"]),
        (many("a").where("not first(_, X)"), ["Bell", "Cone"]),
        (many("li").containing(label(".NET")), []),
    ],
)
def test_the_rest_of_elog(field, expected):
    wrapper = build({"v": field, "first": one("#a a")}, locale="en", concepts={"isShape": ["Bell", "Cone"]})
    assert wrapper.extract(HTML)["v"] == expected
    assert fastwrap.compile(wrapper.text).extract(HTML)["v"] == expected


def test_sections_can_be_divided_and_filtered_further():
    html = "<article><h2>A</h2><h3>a</h3><p>1<h3>b</h3><p>2<h2>B</h2><h3>c</h3><p>3</article>"
    outline = many("article").sections("h2").fields(sub=many().sections("h3").select("p"), runs=many().runs("h3", "p"))
    assert build({"v": outline}).extract(html)["v"] == [
        {"sub": ["1", "2"], "runs": ["a\n1", "b\n2"]},
        {"sub": ["3"], "runs": ["c\n3"]},
    ]
    later = many("article").sections("h2").without("4").range(1, 2).select("h2")
    assert build({"v": later}).extract(ARTICLE)["v"] == ["A", "Note", "Note"]


@pytest.mark.parametrize("field", [one("p").default(None), one("p") | constant(None)])
def test_an_empty_text_can_be_none(field):
    assert [build({"v": field}).extract(html)["v"] for html in ("<p>&nbsp;", "<p>a<br>b")] == [None, "a\nb"]
    assert build({"v": field}).extract("<p><p>the next")["v"] is None


def test_a_default_of_none_keeps_the_places_in_a_list():
    assert build({"v": many("p").default(None)}).extract("<p>a<p><p>b")["v"] == ["a", "", "b"]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("<s>x</s><span hidden>7</span> n/a", None), ("<s>x</s><span hidden>7</span> 3", 3), ("(5)<sup>a</sup>", -5)],
)
def test_a_number_is_read_alike_after_dropping_in_the_field_or_in_the_page(cell, number):
    html = f"<table><tr><td>{cell}</table>"
    assert build({"v": one("td").drop("s, sup").number("en")}).extract(html)["v"] == number
    assert build({"v": one("td").number("en")}, drop="s, sup").extract(html)["v"] == number


def test_dropping_in_one_field_gives_the_words_of_dropping_in_the_page():
    rng, parts = random.Random(0), ["<b>", "</b>", "<i>", "</i>", "<p>", "<br>", " ", " é ", " two words ", "<b></b>"]
    in_field = build({"v": many("div").drop("b"), "all": many("div")})
    in_page, plain = build({"v": many("div")}, drop="div b"), build({"v": many("div")})
    for _ in range(500):
        html = f"<div>{''.join(rng.choices(parts, k=12))}</div>"
        found = in_field.extract(html)
        assert found["v"][0].split() == in_page.extract(html)["v"][0].split(), html
        assert found["all"] == plain.extract(html)["v"]
    assert in_field.extract("<div>re<b>x</b>ply<p><b>y</b></p>next</div>")["v"] == ["reply\nnext"]
    assert build({"v": one("p").drop("b").integer("en")}).extract("<p>1<b>x</b>2")["v"] is None


def test_a_built_wrapper_can_choose_its_pages():
    wrapper = build({"v": "h1"}, match_host="a.example", match_url=r"/p/\d", match_selector="li.ad")
    assert wrapper.matches(HTML, "https://a.example/p/1")
    assert not wrapper.matches(HTML, "https://b.example/p/1")
    assert not wrapper.matches(HTML, "https://a.example/q/1")
    assert not wrapper.matches("<h1>Lamps", "https://a.example/p/1")


@pytest.mark.parametrize(
    ("fields", "options", "start"),
    [
        ({"a": "h1", "b c": many("li").fields(x="a", y=one("b:"))}, {}, 'field b c.y: the CSS selector "b:"'),
        ({"a": many("li:").fields(x="a")}, {}, "field a: the CSS selector"),
        ({"a": many("li").pairs("a", one("b").number("zz"))}, {}, "field a.value: there is no locale zz"),
        ({"a": many("li").pairs(many("a"), "b")}, {}, "field a: "),
        ({"a": many("li").where("isNumbr(X)")}, {}, "field a: there is no pattern or predicate named isNumbr"),
        ({"a": many("li").where("contains(X, ")}, {}, "field a: "),
        ({"a": one("p").duration(format="%S:%M")}, {}, "field a: the format of a duration"),
        ({"a": "h1"}, {"drop": "p:"}, "drop: the CSS selector"),
        ({"a": "h1"}, {"next_page": "p:"}, "next_page: the CSS selector"),
    ],
)
def test_an_error_names_the_field(fields, options, start):
    with pytest.raises(fastwrap.WrapperError) as caught:
        build(fields, **options)
    assert str(caught.value).startswith(start)
    assert "(S, X)" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        ".price",
        ".Price",
        "[hidden]",
        "a[href]",
        "./a",
        "span.x",
        "table td",
        "#top",
        "h2",
        "div > a",
        "span.label",
        "a[rel=next]",
        "//dt",
        "li:first-child",
    ],
)
def test_a_selector_is_not_taken_for_words(text):
    with pytest.raises(fastwrap.FastwrapError, match=r"looks like a selector.*(css|xpath)\("):
        one("p").after(text)


@pytest.mark.parametrize(
    "text", ["time", "a", "No.", "p.m.", "#1", ".5", "[sic]", "shop.example", "a table", "Price:", "in > out"]
)
def test_words_are_not_taken_for_a_selector(text):
    page = f"<p>{text.replace('>', '&gt;')}</p><p>x</p>"
    assert build({"v": one("p").after(text)}).extract(page) == {"v": "x"}


def test_saving_replaces_no_file_unless_asked(tmp_path):
    build({"a": "h1"}).save(tmp_path / "a.elog")
    with pytest.raises(fastwrap.FastwrapError, match="overwrite=True"):
        build({"b": "h1"}).save(tmp_path / "a.elog")
    assert fastwrap.load(tmp_path / "a.elog").extract(HTML) == {"a": "Lamps"}
    build({"b": "h1"}).save(tmp_path / "a.elog", overwrite=True)
    assert fastwrap.load(tmp_path / "a.elog").extract(HTML) == {"b": "Lamps"}
