import random
from datetime import datetime, timedelta

import pytest

import fastwrap
from fastwrap import build, constant, css, many, one, regex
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


@pytest.mark.parametrize("value", [2**63 - 1, 2.0**70, -timedelta(hours=1), timedelta(days=9999, microseconds=1)])
def test_a_constant_comes_back_as_it_is(value):
    assert build({"v": constant(value)}).extract("<p>")["v"] == value


@pytest.mark.parametrize("value", [2**70, float("nan"), float("inf"), datetime(2024, 1, 2)])
def test_a_constant_that_no_type_holds_is_refused(value):
    with pytest.raises(fastwrap.FastwrapError, match=r"64 bits|no zone"):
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
