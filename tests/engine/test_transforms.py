"""Transforms against plain Python, and the parts of a record that they make."""

import json
import random
import re
from html import escape

import pytest

import fastwrap
from fastwrap import build, combine, constant, css, many, one, page_url, regex
from fastwrap.diagnostics.explanation import Explanation

from ..conftest import EFFORT

PIECES = [*'aAbB ,1\n\\"ßİé€\U0001f600', "ab", "  ", "\\n", "\\1"]
REGEXES = [r"[ab]+", r"(a)|(b)", r"(?P<x>\d)(,)?", r"(?i)a(.)", r"\s+", r"^(.)"]


def random_text(rng, least=0, most=3):
    return "".join(rng.choices(PIECES, k=rng.randint(least, most)))


def each(change):
    return lambda values: [change(value) for value in values]


def parts(split):
    return lambda values: [part.strip() for value in values for part in split(value) if part.strip()]


def random_transform(rng):
    """For a field, and for a list."""
    a, b, pattern = random_text(rng, 1, 2), random_text(rng), rng.choice(REGEXES)
    template = "".join(rng.choices(["x", r"\g<0>", r"\\", r"\n", *[r"\1"] * ("(" in pattern)], k=2))
    table = {random_text(rng, 0, 1): random_text(rng) for _ in range(4)}
    return rng.choice(
        [
            (lambda f: f.replace(a, b), each(lambda v: v.replace(a, b))),
            (lambda f: f.replace(regex(pattern), template), each(lambda v: re.sub(pattern, template, v))),
            (lambda f: f.strip(), each(str.strip)),
            (lambda f: f.strip(a), each(lambda v: v.strip(a))),
            (lambda f: f.upper(), each(str.upper)),
            (lambda f: f.lower(), each(lambda v: v.lower())),
            (lambda f: f.split(a), parts(lambda v: v.split(a))),
            (lambda f: f.split(), parts(str.split)),
            (lambda f: f.map(table), each(lambda v: table.get(v, v))),
            (lambda f: f.map(table, b), each(lambda v: table.get(v, b))),
            (lambda f: f.map(table, None), lambda values: [table[v] for v in values if v in table]),
            (lambda f: f.unique(), lambda values: list(dict.fromkeys(values))),
            (lambda f: f.join(b), lambda values: [b.join(filter(None, values))] * any(values)),
            (lambda f: f.range(1, 2).strip(), lambda values: [v.strip() for v in values[:2]]),
        ]
    )


def test_transforms_agree_with_python():
    rng = random.Random(1)
    for _ in range(500 * EFFORT):
        values = [random_text(rng, 0, rng.choice([1, 8])) for _ in range(rng.randrange(5))]
        field, html = rng.choice(
            [
                (many("p::attr(t)"), "".join(f'<p t="{escape(value)}">' for value in values)),
                (many("script").json("@"), f"<script>{json.dumps(values)}</script>"),
            ]
        )
        for _ in range(rng.randint(1, 4)):
            on_field, on_list = random_transform(rng)
            field, values = on_field(field), on_list(values)
        wrapper = build({"v": field})
        assert wrapper.extract(html)["v"] == (next(iter(values), None) if field._definition.is_one else values), (
            wrapper.text,
            html,
        )


SHOP = """<h1></h1><title>Shop</title><ul>
    <li><b>Arc</b> <i>new</i> <i>sale</i> <u>call us</u> <s>7</s> <a href=/a>a</a><a href="/a">a</a>
    <li><b>Bell</b> <u>$18<sup>49</sup></u></ul>"""


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (many("i").containing(regex("a")).matching(r"\w\w").join("+"), ["sa+le", None]),
        (one("i") | "b", ["new", "Bell"]),
        (many("i") | many("b"), [["new", "sale"], ["Bell"]]),
        (one("u").number("en") | one("s").number("de") | constant(0.0), [7, 18.49]),
        ((one("s") | one("u")).number("en"), [7, 18.49]),
        (one("s").integer().default(0), [7, 0]),
        (one("u").replace("$", "").upper().number("en"), [None, 18.49]),
        (one("i").map({"new": True}).default(False), [True, False]),
        (combine("{b}: {{{i}}}", b="b", i=many("i").join()), ["Arc: {new sale}", None]),
        (many("a::attr(href)").url().unique(), [["https://x.example/a"], []]),
        (one("a::attr(href)").url() | page_url(), ["https://x.example/a", "https://x.example/p"]),
        (one().lower().split().range(1, 1), ["arc", "bell"]),
        (constant(None).number(), [None, None]),
    ],
)
def test_each_record_has_its_own_values(field, expected):
    found = build({"item": many("li").fields(v=field)}).extract(SHOP, "https://x.example/p")
    assert [each["v"] for each in found["item"]] == expected


def test_an_expression_in_elog():
    wrapper = fastwrap.compile(r"""
        @one tags, value
        @aux tag
        tag(S, X)   <- document(_, S), subelem(S, *.i, X).
        tags(S, X)  <- document(_, S), subvalue(S, join(upper(tag), "\n\u00e9"), X).
        value(S, X) <- document(_, S), subvalue(S, either(integer(css("h1")), integer(css("s"), "de")), X).""")
    assert wrapper.extract(SHOP) == {"tags": "NEW\néSALE", "value": 7}
    lines = "\n".join(Explanation(wrapper.compiled, fastwrap.Page(SHOP)).lines())
    assert "upper: 'new' -> 'NEW'" in lines
    assert "either: '', '7' -> '7'" in lines


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("uper(S)", "did you mean upper"),
        ("replace(S, a)", "replace is written"),
        ('upper(number(S, "en"))', "works on text"),
        ("either(number(S), S)", "one type"),
        ('replace(S, regex("a"), "\\2")', "no such group"),
        ('replace(S, regex("^"), "a")', "empty matches"),
        ("v", "depends on itself"),
        ('date(S, format("%d.%m"))', "must have a year"),
        ('datetime(S, zone("Mars/Base"))', "no time zone"),
    ],
)
def test_mistakes_are_named(expression, message):
    with pytest.raises(fastwrap.WrapperError, match=message):
        fastwrap.compile(f"v(S, X) <- document(_, S), subvalue(S, {expression}, X).")


def test_a_value_that_would_blow_up_meets_the_work_limit():
    field = one("p")
    for _ in range(12):
        field = field.replace("a", "a" * 100)
    with pytest.raises(fastwrap.PageError, match="work"):
        build({"v": field}, limits=fastwrap.Limits(work=10_000_000)).extract("<p>aaa")


def test_pairs():
    html = "<table><tr><th>a<td>1<tr><th><td>2<tr><th>a<td>3<tr><th>b:<tr><th>c<td>x</table>"
    wrapper = build(
        {"v": many("tr").pairs(one("th").strip(":"), one("td").integer()), "none": many("q").pairs("a", "b")}
    )
    assert wrapper.extract(html) == {"v": {"a": 1, "b": None, "c": None}, "none": {}}
    assert wrapper.extract_rows(html, "v")[0] == {"none": {}, "key": "a", "value": 1}


def test_named_groups_are_a_record():
    size = many("p").matching(r"(?P<w>\d+) x (?P<h>\d+)(?: (?P<unit>cm))?", w=one().integer())
    assert build({"v": size}).extract("<p>4 x 6 cm, 1 x 2")["v"] == [
        {"w": 4, "h": "6", "unit": "cm"},
        {"w": 1, "h": "2", "unit": None},
    ]


def test_markup_in_strings_and_comments_is_a_page_of_its_own():
    inner = json.dumps({"rows": "<tr><td>1<td><x-a href=/b>2</x-a><!-- <i>deep</i> -->"})
    html = f"<p>own</p><script>{inner}</script><!-- <table><tr><th>N<tr><td>5</table><p>a</p><p>b</p><pre></></pre> -->"
    rows, comment = many("script").json("rows").html(), many("//comment()").html()
    wrapper = build(
        {
            "row": rows.select("tr").fields(first="td", link=one("x-a::attr(href)").url()),
            "deep": rows.select("//comment()").html().select("//i"),
            "cell": comment.select("tr").cell("N").integer(),
            "after": comment.select("p").after(css("p")),
            "p": many("p"),
        }
    )
    assert wrapper.extract(html, "https://x.example/") == {
        "row": [{"first": "1", "link": "https://x.example/b"}],
        "deep": ["deep"],
        "cell": [5],
        "after": ["b"],
        "p": ["own"],
    }
    assert [(each.text, each.kind) for each in wrapper.instances(html)["deep"]] == [("deep", "string")]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("1 h 30 min", 90), ("1,5H", 90), ("45min.", 45), ("2 m", 2), ("0,1 h", 6), ("1.000 h", 60000)]
    + [(each, None) for each in ("30 min 1 h", "1 h 1 h", "90", "1 h 30", "2 days 1 h", "h", "", "1-2 h")],
)
def test_a_measure_is_the_sum_of_its_parts_or_nothing(text, minutes):
    wrapper = build({"time": one("p").measure({"h": 60, "min": 1, "m": 1}).number()})
    assert wrapper.extract(f"<html lang=de><p>{text}") == {"time": minutes}


@pytest.mark.parametrize("factor", [0, -1, "x", float("inf")])
def test_a_factor_is_a_number_above_zero(factor):
    with pytest.raises(fastwrap.FastwrapError, match="a number above 0"):
        build({"time": one("p").measure({"h": factor})})
