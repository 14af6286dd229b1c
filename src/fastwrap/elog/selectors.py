"""What CSS and XPath both come down to: moves along axes, and tests of one node."""

import re
from itertools import product
from typing import Literal, NamedTuple

from fastwrap._core import as_page_text
from fastwrap.base.nodes import node
from fastwrap.elog.source import Mistake, within
from fastwrap.elog.xpath_tree import XPath

Axis = Literal[
    "self",
    "child",
    "descendant",
    "descendant-or-self",
    "query",
    "root",
    "parent",
    "ancestor",
    "ancestor-or-self",
    "following-sibling",
    "preceding-sibling",
    "computed",
]
Comparison = Literal["present", "=", "word", "contains", "starts-with", "ends-with"]
ANY_ELEMENT, LEAF, ANY_NODE = "*", "text()", "node()"
INWARD_AXES = ("self", "child", "descendant", "descendant-or-self", "query")
UPWARD_AXES = ("root", "parent", "ancestor", "ancestor-or-self")
SIBLING_AXES = ("following-sibling", "preceding-sibling")
_LONGEST = 10_000
_DEEPEST = 16
MOST_STEPS = 64


@node
class Operand(NamedTuple):
    attribute: str | None  # None is the elementtext
    normalised: bool = False


@node
class Compare(NamedTuple):
    operand: Operand
    how: Comparison
    value: str = ""
    folding: Literal["never", "always", "in quirks mode"] = "never"


_ANCHORED: dict[tuple[bool, bool], Comparison] = {  # by whether it is at the start, and at the end
    (False, False): "contains",
    (True, False): "starts-with",
    (False, True): "ends-with",
    (True, True): "=",
}


@node
class Named(NamedTuple):
    name: str


@node
class Both(NamedTuple):
    tests: tuple["Test", ...]


@node
class Either(NamedTuple):
    tests: tuple["Test", ...]


@node
class Negated(NamedTuple):
    test: "Test"


@node
class Neighbour(NamedTuple):
    """The nearest element along an axis passes the test; or, if `any_further`, one of them does."""

    axis: Axis
    any_further: bool
    test: "Test"


@node
class Position(NamedTuple):
    """The position is `step` times n plus `offset`, for some n from 0."""

    step: int
    offset: int
    from_end: bool = False


@node
class Nth(NamedTuple):
    position: Position
    among: "Test | None"  # which siblings count; None is those of the same type


@node
class Reaches(NamedTuple):
    branches: tuple["Branch", ...]


@node
class Is(NamedTuple):
    what: Literal["empty", "scope", "root"]


@node
class Holds(NamedTuple):
    condition: XPath


Test = Holds | Compare | Named | Both | Either | Negated | Neighbour | Position | Nth | Reaches | Is


@node
class Move(NamedTuple):
    axis: Axis
    name: str = ANY_ELEMENT
    tests: tuple[Test, ...] = ()
    filters: tuple[Test, ...] = ()  # the predicates from the first that counts positions along the axis
    expression: XPath | None = None  # of the axis "computed"


@node
class Branch(NamedTuple):
    moves: tuple[Move, ...]
    attribute: str | None = None  # it ends in this attribute's value
    is_computed_text: bool = False

    @property
    def gives_strings(self) -> bool:
        return self.attribute is not None or self.is_computed_text


def as_text_is_laid_out(literal: str) -> str:
    """With one space for each run of whitespace, as an elementtext has it once it is normalised."""
    return re.sub("[ \t\n\r\f\xa0]+", " ", as_page_text(literal))


def text_search(how: Literal["contains", "starts-with", "ends-with"], literal: str, *, is_trimmed: bool) -> Test:
    """A selector is written for the text in the source. An elementtext has lost the whitespace at its ends, so there
    a space at the end of the literal also matches the end of the text, unless the selector asked to have it trimmed."""
    literal = as_text_is_laid_out(literal)
    if not (words := literal.strip(" ")):
        return Compare(Operand(None, normalised=True), how, literal) if literal else Both(())
    # For each end: what stands there, and whether that is the end of the text.
    leads = [(" " if literal[0] == " " else "", how == "starts-with")]
    tails = [(" " if literal[-1] == " " else "", how == "ends-with")]
    for ends in (leads, tails):
        if ends[0][0] and not is_trimmed:
            ends.append(("", True))
    operand = Operand(None, normalised=" " in literal)
    tests = [
        Compare(operand, _ANCHORED[at_start, at_end], lead + words + tail)
        for (lead, at_start), (tail, at_end) in product(leads, tails)
    ]
    return Either(tuple(tests)) if len(tests) > 1 else tests[0]


def leaves_below(moves: tuple[Move, ...]) -> Move:
    """All text below. A script's is in no leaf, so there it is asked for as the script's own."""
    return Move("child" if moves and moves[-1].name in ("script", "style") else "descendant", LEAF)


class SelectorReader:
    """A cursor over a selector, with errors that point into it."""

    language = ""

    def __init__(self, text: str):
        self.text = text
        self.at = 0
        self._depth = 0
        if len(text) > _LONGEST:
            raise Mistake(f"a selector has at most {_LONGEST:,} characters", text)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def sees(self, pattern: str) -> bool:
        return re.compile(pattern).match(self.text, self.at) is not None

    def need(self, pattern: str, what: str) -> re.Match[str]:
        if not (found := self.take(pattern)):
            raise self.expected(what)
        return found

    def refuse(self, why: str, at: int | None = None) -> Mistake:
        return Mistake(
            f'the {self.language} "{self.text}" cannot be used: {why}', within(self.text, self.at if at is None else at)
        )

    def expected(self, what: str) -> Mistake:
        self.take(r"\s*")
        return self.refuse(
            f"expected {what}" + (f", not {self.text[self.at]!r}" if self.at < len(self.text) else " at its end")
        )

    def enter(self) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self.refuse("it is nested too deeply")

    def leave(self, closer: str) -> None:
        self.need(r"\s*" + re.escape(closer), repr(closer))
        self._depth -= 1

    def finish(self, branches: list[Branch]) -> tuple[Branch, ...]:
        self.need(r"\s*\Z", "the end of the selector")
        if len({branch.attribute is None for branch in branches}) > 1:
            raise self.refuse("it mixes elements and attributes; make them two patterns", 0)
        return tuple(branches)
