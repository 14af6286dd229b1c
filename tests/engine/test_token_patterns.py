"""The token kernels against Python's `re`, on texts whose tokens each stand for one character."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastwrap.base.limits import DEFAULT_LIMITS
from fastwrap.engine.page import Page
from fastwrap.model.spotting import Spotter, stops
from fastwrap.model.token_patterns import read_pattern
from fastwrap.model.tokens import BREAK, TokenText, plain_page

TOKENS = {"a": "été", "A": "Été", "U": "ÉTÉ", "b": "bee", "7": "7", "9": "2024", ",": ","}
ATOMS = {
    "été": "[aAU]",
    "Été": "A",
    '"été bee"': "[aAU]b",
    "<lower>": "[ab]",
    "<Cap>": "A",
    "<UPPER>": "U",
    "<digits>": "[79]",
    "<1..12>": "7",
    "<4 digits>": "9",
    "<sign>": ",",
    "<any>": ".",
}
patterns = st.recursive(
    st.sampled_from(sorted(ATOMS.items())),
    lambda inner: st.one_of(
        st.builds(lambda a, b: (f"{a[0]} {b[0]}", a[1] + b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]} | {b[0]})", f"(?:{a[1]}|{b[1]})"), inner, inner),
        st.builds(lambda a, b: (f"!({a[0]}) {b[0]}", f"(?!{a[1]}){b[1]}"), inner, inner),
        st.builds(
            lambda a, times: (f"({a[0]}){times}", f"(?:{a[1]}){times}"),
            inner,
            st.sampled_from(["?", "*", "+", "{2}", "{1,3}", "{2,}"]),
        ),
    ),
    max_leaves=6,
)


def spotted(pattern, text):
    [matches], _ = Spotter([read_pattern(pattern, None)], [], None, DEFAULT_LIMITS).spot(text)
    return {(first, stop) for first, lengths in matches.items() for stop in stops(first, lengths)}


@given(patterns, st.text(sorted(TOKENS), max_size=8))
def test_every_match_is_found(pattern, letters):
    expected = {
        (first + 1, stop + 1)
        for first in range(len(letters))
        for stop in range(first + 1, len(letters) + 1)
        if re.match(f"(?:{pattern[1]})(?=.{{{len(letters) - stop}}}$)", letters[first:])
    }
    assert spotted(pattern[0], TokenText(plain_page(" ".join(map(TOKENS.get, letters))))) == expected


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"], include_characters="\n\r\t\0")), st.booleans())
def test_tokens_cover_the_text_at_its_own_offsets(text, joins):
    tokens = TokenText(plain_page("." + text), joins_wrapped_lines=joins)
    words = [
        ("." + text)[a:b]
        for a, b, flags in zip(tokens.start, tokens.end, tokens.flags, strict=True)
        if not flags & BREAK
    ]
    assert "".join(words) == "." + re.sub("[\\s\0\u200b\u200e\u200f\ufeff]", "", text)


@pytest.mark.parametrize(
    ("pattern", "html", "expected"),
    [
        ("<code>", "VP201s x 12", {"VP201", "VP201s", "201s"}),
        ("<digits> _ kg", "1kg 2 kg", {"1kg"}),
        ("<edge> <word> <edge>", "<b>one</b> two three", {"one"}),
        ("<cut> <word> <cut>", "1,000 a, b; c d", {"b"}),
        ("^ <word> $", "<p>one<p>two three", {"one"}),
        ("<word> <word>", "<p>one<p>two", set()),
        ("<word> <br> <word>", "<p>one<p>two", {"one\ntwo"}),
        ("~study", "studies studying student", {"studies", "studying"}),
        ("o'clock", "O’Clock", {"O’Clock"}),
        ("東京", "は東京です", {"東京"}),
    ],
)
def test_classes_and_boundaries(pattern, html, expected):
    text = TokenText(Page(html))
    assert {text.text_of(*span) for span in spotted(pattern, text)} == expected


def test_a_match_ends_at_its_limit():
    assert max(stop - first for first, stop in spotted("(<any>+)+", TokenText(plain_page("a " * 200)))) == 63
