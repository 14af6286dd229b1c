"""What CSS and XPath both come down to: moves along axes, and tests of one node."""

import re
from typing import Literal, NamedTuple

from fastwrap.elog.source import Mistake, within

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
]
ANY_ELEMENT, LEAF, ANY_NODE = "*", "text()", "node()"
_LONGEST = 10_000
_DEEPEST = 16
MOST_STEPS = 64


class Operand(NamedTuple):
    attribute: str | None  # None is the elementtext
    normalised: bool = False


class Compare(NamedTuple):
    operand: Operand
    how: Literal["present", "=", "word", "contains", "starts-with", "ends-with"]
    value: str = ""
    folding: Literal["never", "always", "in quirks mode"] = "never"


class Named(NamedTuple):
    name: str


class Both(NamedTuple):
    tests: tuple["Test", ...]


class Either(NamedTuple):
    tests: tuple["Test", ...]


class Negated(NamedTuple):
    test: "Test"


class Neighbour(NamedTuple):
    """The nearest element along an axis passes the test; or, if `any_further`, one of them does."""

    axis: Axis
    any_further: bool
    test: "Test"


class Position(NamedTuple):
    """The position is `step` times n plus `offset`, for some n from 0."""

    step: int
    offset: int
    from_end: bool = False


class Nth(NamedTuple):
    position: Position
    among: "Test | None"  # which siblings count; None is those of the same type


class Reaches(NamedTuple):
    branches: tuple["Branch", ...]


class Is(NamedTuple):
    what: Literal["empty", "scope", "root"]


Test = Compare | Named | Both | Either | Negated | Neighbour | Position | Nth | Reaches | Is


class Move(NamedTuple):
    axis: Axis
    name: str = ANY_ELEMENT
    tests: tuple[Test, ...] = ()
    filters: tuple[Test, ...] = ()  # the predicates from the first that counts positions along the axis


class Branch(NamedTuple):
    moves: tuple[Move, ...]
    attribute: str | None = None  # it ends in this attribute's value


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
