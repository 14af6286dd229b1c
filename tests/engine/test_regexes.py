"""The kernel's matcher against RE2 itself."""

import random
import re

import pytest

import fastwrap
from fastwrap.plan import regexes

from ..conftest import EFFORT

ATOMS = r"a b k S é É 1 \x20 . \d \w \s \W \S [ab] [^a] [^k1] [a-cé] \pL [[:alpha:]] ab abc".split()
ANCHORS = r"^ $ \b \b \A \z \B".split()
REPEATS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{0,2}?", "{2,}"]
TEXTS = [*"aabbcksSKéÉ11٣ _-\n\u212a\u017f\U0001f600", "ab", "abc", " "]


def random_regex(rng, names, depth=0):
    def item():
        kind = rng.random()
        if kind < 0.12:
            return rng.choice(ANCHORS)
        if kind < 0.35 and depth < 2:
            opening = (
                f"(?P<{names.pop()}>" if names and rng.random() < 0.5 else rng.choice(["(", "(?:", "(?i:", "(?-i:"])
            )
            return f"{opening}{random_regex(rng, names, depth + 1)}){rng.choice(REPEATS)}"
        return rng.choice(ATOMS) + rng.choice(REPEATS)

    choices = ["".join(item() for _ in range(rng.randint(not depth, 3))) for _ in range(rng.choice([1, 1, 2, 3]))]
    return rng.choice(["", "", "", "", "(?i)", "(?s)", "(?m)", "(?U)"]) + "|".join(choices)


def test_chains_agree_with_re2(monkeypatch):
    rng, chained = random.Random(2), 0
    for _ in range(700 * EFFORT):
        regex = random_regex(rng, ["Y", "X"])
        text = f"""@nested v, w
            @aux t
            t(S, X) <- document(_, S), subelem(S, css("p::attr(t)"), X).
            v(S, X) <- t(_, S), subtext(S, "{regex}", X){', Y != "a"' * ("<Y>" in regex)}.
            w(S, X) <- document(_, S), subelem(S, (*.p, [(t, "{regex.replace("<X>", "<Z>")}", regvar)]), X)."""
        try:
            ours = fastwrap.compile(text)
        except fastwrap.WrapperError:
            continue
        with monkeypatch.context() as patch:
            patch.setattr(regexes, "instructions_for", lambda *_, **__: [])
            theirs = fastwrap.compile(text)
        planned = ours.compiled.planned().plan.tables.regexes[0]
        if planned.has_boundaries and planned.openings < 0:
            continue  # after an empty match RE2 steps over one of the marks for \b, and so tries that place again
        chained += bool(planned.link_count)
        for size in (1, 2, 3, 5, 9, 40):
            html = f'<p t="{"".join(rng.choices(TEXTS, k=size))}">'
            assert ours.extract(html) == theirs.extract(html), (regex, html)
    assert chained > 300


def test_what_would_backtrack_for_ever_goes_to_re2():
    wrapper = fastwrap.build({"v": fastwrap.many().matching(r"(?:a|aa)+(?:a+)+[bc]|z")})
    assert wrapper.extract("a" * 100_000 + "z") == {"v": ["z"]}


@pytest.mark.parametrize("regex", [r"\w+$\b", r"\w+\b$", r"\b^\w+", r"(?:\w+$)\b", r"\W$\b", r"(?m)\w$\b"])
def test_a_boundary_beside_an_anchor_on_re2(monkeypatch, regex):
    monkeypatch.setattr(regexes, "instructions_for", lambda *_, **__: [])
    wrapper = fastwrap.build({"v": fastwrap.many("pre").matching(regex)})
    for text in ("one two", "é é", "one two!", "!one", "a\nb!\nc"):
        assert wrapper.extract(f"<pre>{text}")["v"] == re.findall(regex, text), text
