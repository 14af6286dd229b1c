"""All of XPath 1.0, against lxml on the same tree."""

import math
import random

import pytest
from lxml import etree

import fastwrap
from fastwrap import build, many, one, xpath

from ..conftest import EFFORT

TAGS = ["span", "q", "abbr", "kbd"]
WORDS = ["a", "b", "ab", "1", "2", "1.5", "-3", "é", "a-b"]
AXES = """child child descendant descendant-or-self self parent ancestor ancestor-or-self following preceding
    following-sibling preceding-sibling""".split()


def random_markup(rng, depth=0):
    """With no whitespace and no two texts in a row, so that the page's text is the tree's."""
    pieces = []
    for _ in range(rng.randint(1, 4 if depth < 3 else 1)):
        names = rng.sample(["class", "n", "lang"], rng.randrange(3))
        tag, attributes = rng.choice(TAGS), "".join(f' {name}="{rng.choice(WORDS)}"' for name in names)
        inner = random_markup(rng, depth + 1) if depth < 3 and rng.random() < 0.6 else rng.choice(["", *WORDS])
        comment = f"<!--{rng.choice(WORDS)}-->" * (rng.random() < 0.2)
        pieces += [comment, f"<{tag}{attributes}>{inner}</{tag}>", rng.choice(["", rng.choice(WORDS)])]
    return "".join(pieces)


class Expressions:
    def __init__(self, rng):
        self.rng = rng

    def step(self, depth):
        axis = self.rng.choice(AXES)
        test = self.rng.choice([*TAGS, "*", "*", "text()", "comment()"])
        return f"{axis}::{test}" + "".join(self.predicate(depth) for _ in range(self.rng.choice([0, 0, 1, 2])))

    def predicate(self, depth):
        rng = self.rng
        simple = rng.choice(["1", "2", "last()", "last() - 1", "position() > 1", "position() = last() div 2", "@n"])
        return f"[{simple if depth > 1 or rng.random() < 0.4 else rng.choice([self.truth, self.figure])(depth + 1)}]"

    def on_attribute(self, depth):
        """libxml2 leaves an element's descendants out of what follows its attributes."""
        return self.predicate(depth).replace("following::", "preceding::")

    def nodes(self, depth):
        rng = self.rng
        path = rng.choice(["//*/", "//span/", "//comment()/"] if not depth else ["", "", "", "//q/"]) + self.step(depth)
        path += rng.choice(
            ["", "", f"/{self.step(depth)}", "/@n", "/@*", f"/@*{self.on_attribute(depth + 1)}", "/@n/parent::*"]
        )
        if depth < 2 and rng.random() < 0.2:
            path = f"({path} | {self.nodes(depth + 1) if depth else '//kbd/@class'}){self.on_attribute(depth + 1)}"
        return path

    def text(self, depth):
        rng = self.rng
        if depth > 2 or rng.random() < 0.3:
            return rng.choice([f"'{rng.choice(WORDS)}'", "string()" if depth else "''", f"string({self.nodes(depth)})"])
        a, b, figure = self.text(depth + 1), self.text(depth + 1), self.figure(depth + 1)
        return rng.choice(
            [
                f"concat({a}, {b}, '-')",
                f"substring-{rng.choice(['before', 'after'])}({a}, {b})",
                f"substring({a}, {figure}{rng.choice(['', ', 2', ', 1.5'])})",
                f"translate({a}, 'abé', {b})",
                f"normalize-space(concat(' ', {a}, '  ', {b}))",
                f"{rng.choice(['name', 'local-name'])}({self.nodes(depth)})",
                f"string({self.truth(depth + 1)})",
                f"string(round({figure}))",
            ]
        )

    def figure(self, depth):
        rng = self.rng
        if depth > 2 or rng.random() < 0.3:
            return rng.choice(["0", "1", "2", "2.5", "-1"])
        a, b = self.figure(depth + 1), self.figure(depth + 1)
        return rng.choice(
            [
                f"({a} {rng.choice(['+', '-', '*', 'div', 'mod'])} {b})",
                f"{rng.choice(['floor', 'ceiling', 'round', '-'])}({a})",
                f"{rng.choice(['count', 'count', 'number'])}({self.nodes(depth)})",
                f"sum({self.nodes(depth)}[number() = number()])",
                f"string-length({self.text(depth + 1)})",
            ]
        )

    def truth(self, depth):
        rng = self.rng
        if depth > 2:
            return rng.choice(["true()", "false()", "boolean(@n)"])
        kinds = [self.nodes, self.nodes, self.text, self.figure, self.truth]
        a, b = (f"({rng.choice(kinds)(depth + 1)})" for _ in range(2))
        return rng.choice(
            [
                f"{a} {rng.choice(['=', '=', '!=', '<', '>=', 'and', 'or'])} {b}",
                f"{rng.choice(['not', 'boolean'])}{a}",
                f"{rng.choice(['contains', 'starts-with'])}({a}, {self.text(depth + 1)})",
            ]
        )


def as_texts(result):
    if isinstance(result, list):
        return [
            each if isinstance(each, str) else each.text if callable(each.tag) else each.xpath("string()")
            for each in result
        ]
    return [str(result).lower() if isinstance(result, bool) else result]


@pytest.mark.parametrize("seed", range(3))
def test_generated_expressions_agree_with_lxml(seed):
    rng, fruitful = random.Random(seed), 0
    expressions = Expressions(rng)
    for _ in range(15 * EFFORT):
        markup = f"<html><head></head><body>{random_markup(rng)}</body></html>"
        page, tree = fastwrap.Page(markup), etree.fromstring(markup)
        for _ in range(20):
            expression = rng.choice(
                [expressions.nodes] * 3 + [expressions.text, expressions.figure, expressions.truth]
            )(0)
            if len(expression) > 3000:
                continue
            expected, found = as_texts(tree.xpath(expression)), page.xpath(expression)
            if expected and isinstance(expected[0], float):
                assert float(found[0]) == expected[0] or math.isnan(expected[0] + float(found[0])), (expression, markup)
            else:
                assert found == expected, (expression, markup)
            fruitful += any(expected)
    assert fruitful > 80


PAGE = fastwrap.Page(
    """<!--top--><html lang=en-GB><body><ul><li id=a class="x y">Tel: 12 <!-- old --><li id=b>Fax
    <li><a href=/A1>c</a></ul><!-- mark --><p>after<script>1</script>"""
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("//li[has-class('y', 'x')]/@id", ["a"]),
        ("//a[re:test(@href, '^/a\\d$', 'i')]", ["c"]),
        ("//li[re:test(@id, '^$')]", ["c"]),
        ("id('b a')/@id", ["a", "b"]),
        ("count(//li[lang('en')]) + count(//li[lang('e')])", ["3"]),
        ("//comment()", ["top", " old ", " mark "]),
        ("//comment()[contains(., 'mark')]/following-sibling::*[1]", ["after"]),
        ("//@*[name() = 'href']/../..", ["c"]),
        ("//li[contains(text(), 'Tel: ') and position() * 2 = 2]/@id", ["a"]),
        (
            "concat(1 div 4, ' ', 1 div 0, ' ', 0 div 0, ' ', 100000 * 100000 * 100000 * 100000)",
            ["0.25 Infinity NaN 100000000000000000000"],
        ),
        ("//li[1] | //li/@id", ["Tel: 12", "a", "b"]),
        ("//processing-instruction() | //li/namespace::*", []),
        ("string(//nothing)", [""]),
    ],
)
def test_what_the_generator_leaves_out(expression, expected):
    assert PAGE.xpath(expression) == expected


def test_a_computed_path_serves_wherever_a_path_does():
    html = "<dl><dt>a<dd>1<dt>b<dd>2</dl><p>x<p>y"
    wrapper = build(
        {"v": many("dd").after(xpath("//dd[1]/following::dt")), "p": many("p")}, drop="//dl/following::p[1]"
    )
    assert wrapper.extract(html) == {"v": ["2"], "p": ["y"]}
    runs = fastwrap.compile("""
        r(S, X) <- document(_, S), subsplit(S, *.dl, .dt, X).
        v(S, X) <- r(_, S), subelem(S, xpath("concat(dt, '=', *[position() = 1 + 1], following::*[1])"), X).""")
    assert runs.extract(html) == {"r": [{"v": ["a=1b"]}, {"v": ["b=2x"]}]}


def test_comments_change_nothing_else():
    html = "<head></head><!--a--><meta><p><!--b--></p><div>x<!--c-->y<table><!--d-->z</table></div>"
    wrapper = build({"empty": many("p:empty"), "text": many("div::text"), "html": one("div").attribute("innerhtml")})
    assert wrapper.extract(html) == {"empty": [""], "text": ["xyz"], "html": "xyz<table></table>"}
    assert (
        fastwrap.Page(html).xpath("//comment()") == fastwrap.Page(html, repair=True).xpath("//comment()") == [*"abcd"]
    )
