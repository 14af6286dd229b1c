import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastwrap


def values(body, html, before=""):
    return fastwrap.compile(f"{before}\nv(S, X) <- document(_, S), {body}.").extract(html)["v"]


@pytest.mark.parametrize(
    ("body", "html", "expected"),
    [
        ("subelem(S, *.p, X)", "<p> a&nbsp;\n<b>b</b>c<br>d<script>e</script>", ["a bc\nd"]),
        ("subelem(S, *.pre, X)", "<pre>\r\na  b\r\n\r\nc<br>d </pre>", ["a  b\n\nc\nd"]),
        ("subelem(S, *.p, X)", "<template><p>no</template><p>yes", ["yes"]),
        ("subelem(S, *.content, X)", "<content><i></i></content>", [""]),
        ('subelem(S, (*.content, [(href, "/b", exact)]), X)', "<a href=/a>x<span href=/b><b>y</b></span></a>", ["y"]),
        ("subelem(S, *.i, X), before(S, X, .b, 0, 1ch)", "<b>k</b> é <i>1</i>é<i>2</i>", ["1"]),
        (
            'subelem(S, *.p, X), contains(X, "<(?P<Y>.+)>"), contains(Y, "^a")',
            "<p>&lt;ab></p><p>a &lt;b></p>",
            ["<ab>"],
        ),
        ('subtext(S, "say \\"(?P<X>[^\\"]*)\\"", X)', 'say "hi"', ["hi"]),
        ("subatt(S, lang, X)", "<html class=a><p><html lang=fr><html lang=de>", ["fr"]),
    ],
)
def test_meaning(body, html, expected):
    assert values(body, html) == expected


def test_instances_that_come_by_two_routes_are_in_document_order():
    wrapper = """
        @aux a, b
        a(S, X) <- document(_, S), subelem(S, *.p, X).
        b(S, X) <- document(_, S), subelem(S, *.li, X).
        v(S, X) <- a(_, S), subelem(S, .i, X).
        v(S, X) ← b(_, S), subelem(S, .i, X)"""
    assert fastwrap.compile(wrapper).extract("<li><i>1</i></li><p><i>2</i><li><i>3</i>") == {"v": ["1", "2", "3"]}


@pytest.mark.parametrize(
    ("regex", "text", "expected"),
    [
        (r"\w+", "हिन्दी e\u0301té_1", ["हिन्दी", "été_1"]),
        (r"\d+", "٣4 ²", ["٣4"]),
        (r"[^\W\d]+", "añ1ő", ["añ", "ő"]),
        (r"[\S]+", "a\u2003b", ["a", "b"]),
        (r"[\w-.]+", "a-b.c/d", ["a-b.c", "d"]),
        (r"\u20ac|\x{e9}|\x41", "€éA", ["€", "é", "A"]),
        (r"a{,2}", "aaa", ["aa", "a"]),
        (r"[]a]+", "]a", ["]a"]),
        (r"\Qa.b\E", "axb a.b", ["a.b"]),
        (r"(?i)É", "é", ["é"]),
        (r"(?<X>a)b", "ab", ["a"]),
        (r"a*a*a*a*b", "a" * 300 + " ab", ["ab"]),
    ],
)
def test_regular_expressions(regex, text, expected):
    assert values(f'subtext(S, "{regex}", X)', text) == expected


_atoms = st.sampled_from(["a", "b", "é", ".", r"\d", r"\w", r"\s", "[ab]", "[^a]", "[^é]", r"\n"])
_items = st.builds("{}{}".format, _atoms, st.sampled_from(["", "", "*", "+", "?", "{2}", "{1,2}", "*?", "+?"]))


@given(
    st.sampled_from(["", "^", "(?m)^", "(?s)"]),
    st.lists(_items, min_size=1, max_size=4).map("".join),
    st.text("abé1 \n€", max_size=12),
)
def test_plain_chains_match_as_re2_does(opening, regex, text):
    html = f"<pre>\n{text}</pre>"
    on_re2 = values(f'subtext(S, "{opening}(?:{regex}|\\x00)", X)', html)
    assert values(f'subtext(S, "{opening}{regex}", X)', html) == on_re2
    if "?" not in regex and "*" not in regex:
        assert on_re2 == re.findall(opening + regex, text.strip())


RULE = "v(S, X) <- document(_, S), "


@pytest.mark.parametrize(
    ("wrapper", "message"),
    [
        ("", "has no rules"),
        (RULE + "^subelm(S, *.p, X)", "did you mean subelem?"),
        (RULE + "subelem^(S, *.p, X", "never closed"),
        (RULE + "^subelem(S, X)", "is written subelem(S, path, X)"),
        (RULE + "subelem(S, *.p, ^Y)", "expected X here"),
        (RULE + "subelem(S, ^td, X)", "as in *.td"),
        (RULE + "subelem(S, .^div, X)", "write *.div"),
        (RULE + "subelem(S, .^html.body, X)", "the html element itself"),
        (RULE + "subelem(S, *.table.^td, X)", "tbody.tr"),
        (RULE + "subelem(S, (*.p, [(id, a, ^exakt)]), X)", "did you mean exact?"),
        (RULE + "subelem(S, (*.p, [(id, ^'a', exact)]), X)", "straight double quotes"),
        (RULE + "subelem(S, (*.p, [(id, ^“a”, exact)]), X)", "straight double quotes"),
        (RULE + 'subelem(S, (*.p, [(class, "^a b", word)]), X)', "one word"),
        (RULE + "subelem(S, *.p, X) [^0, 1]", "counts from 1"),
        (RULE + "subelem(S, *.p, X), before(S, X, .b, 0, ^200)", "write 200ch"),
        (RULE + "subelem(S, *.p, X), contains(^Y, .b)", "nothing in this rule gives Y a value"),
        (RULE + "subelem(S, *.p, X), ^subtext(S, a, X)", "one extraction atom"),
        (RULE + "subatt(S, id, X), before(S, ^X, .b, 0, 0)", "no place in the text"),
        (RULE + 'subtext(S, ^"a, X)', "does not end"),
        (RULE + 'subtext(S, "a^(?=b)", X)', "no lookaround"),
        (RULE + 'subtext(S, "a^(b", X)', "never closed"),
        (RULE + 'subtext(S, "^[z-a]", X)', "cannot be used"),
        (RULE + r'subtext(S, "café^\b", X)', "ASCII"),
        ("^v(S, X) <- subelem(S, *.p, X)", "names no parent"),
        ("^v(S, X) <- v(_, S), subelem(S, *.p, X)", "no chain of parents"),
        (RULE + "subelem(S, *.p, X).\n^" + RULE + "subatt(S, id, X)", "all give nodes or all give strings"),
        ("@^onw v\n" + RULE + "subelem(S, *.p, X)", "did you mean one?"),
        ("@aux v\n@one ^v\n" + RULE + "subelem(S, *.p, X)", "is @aux"),
        ('@rename v "^_url"\n' + RULE + "subelem(S, *.p, X)", "is taken"),
        ("t(S, X) <- document(_, S), subelem(S, *.table, X).\r\n\tv(S, X) <- t(_, S), subelem(S, .^tr, X)", "tbody"),
    ],
)
def test_a_mistake_is_shown_where_it_is(wrapper, message):
    """The ^ in each wrapper marks the place, and is taken out."""
    before = wrapper.partition("^")[0]
    line, column = before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1
    with pytest.raises(fastwrap.WrapperError) as caught:
        fastwrap.compile(wrapper.replace("^", "", 1))
    first, _excerpt, caret = str(caught.value).split("\n")
    assert first.startswith(f"<wrapper>:{line}:{column}: ")
    assert message in first
    assert caret == "  " + " " * (column - 1) + "^"


@pytest.mark.parametrize("name", ["subitem", "subelem", "contains", "before", "isNumber"])
def test_a_wrappers_own_pattern_shadows_a_built_in(name):
    wrapper = fastwrap.compile(f"""
        {name}(S, X) <- document(_, S), subelem(S, *.p, X), before(S, X, "one", 0, 100).
        word(S, X) <- {name}(_, S), subelem(S, .b, X).""")
    assert wrapper.extract("<p><b>one</b><p><b>two</b>") == {name: [{"word": ["two"]}]}
