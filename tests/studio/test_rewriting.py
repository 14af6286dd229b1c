import random

import pytest

from fastwrap.elog.parser import parse
from fastwrap.elog.program import Program
from fastwrap.elog.rewriting import rewrite

from ..conftest import ROOT

ODD = """% one
@one a % two
a(S, X) <- document(_, S), % three
   subtext(S, "50%", X) % four
% five
b(S, X) <- a(_, S), subtext(S, "5", X). c(S, X) <- a(_, S), subtext(S, "0", X) [1, 1] % six"""
TEXTS = [ODD, *(path.read_text() for path in sorted(ROOT.glob("examples/*/*.elog")))]


@pytest.mark.parametrize("text", TEXTS)
def test_any_change_gives_that_program_and_keeps_the_comments(text):
    rng, program = random.Random(0), parse(text)
    comments = [f"% {word}" for word in "one two three four five six".split()] if text is ODD else [text.split("\n")[0]]
    assert rewrite(text, program).strip() == text.strip()
    for _ in range(100):
        rules = [rule._replace(range=(2, 3)) if rng.random() < 0.3 else rule for rule in program.rules]
        rules.insert(rng.randint(0, len(rules)), rules[0]._replace(pattern="added"))
        directives = [directive for directive in program.directives if rng.random() < 0.7]
        directives.insert(rng.randint(0, len(directives)), parse("@nested added").directives[0])
        changed = Program(tuple(rules), tuple(directives))
        assert parse(rewritten := rewrite(text, changed)) == changed
        assert all(comment in rewritten for comment in comments if comment.startswith("%"))
