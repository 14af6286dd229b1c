"""An Elog program as frozen data. Any string in it may be a `Word`, which lets a mistake point at the text."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

DOCUMENT = "document"
ANONYMOUS = "_"


class Regex(NamedTuple):
    text: str


class AttributeCondition(NamedTuple):
    name: str
    value: str
    mode: str  # exact, substr, word or regvar


class Path(NamedTuple):
    """An element path definition. No steps at all is `.`, the source itself."""

    steps: tuple[str, ...]  # lower-case names, and "*"
    conditions: tuple[AttributeCondition, ...] = ()


Epd = Path
Landmark = Epd | Regex


class SubElem(NamedTuple):
    path: Epd


class SubSq(NamedTuple):
    path: Epd
    first: Epd
    last: Epd


class SubSplit(NamedTuple):
    path: Epd
    first: Epd


class SubText(NamedTuple):
    regex: Regex


class SubAtt(NamedTuple):
    name: str


class Specialise(NamedTuple):
    """In place of an extraction atom: the instances of the rule's `parent`, under their own parents."""


Extraction = SubElem | SubSq | SubSplit | SubText | SubAtt | Specialise


class Distance(NamedTuple):
    millionths: int
    in_characters: bool = False


class Context(NamedTuple):
    side: Literal["before", "after"]
    subject: str
    landmark: Landmark
    low: Distance
    high: Distance
    found: str = ANONYMOUS
    distance: str = ANONYMOUS


class Contains(NamedTuple):
    subject: str
    landmark: Landmark
    found: str = ANONYMOUS


class Child(NamedTuple):
    which: Literal["firstsubtree", "lastsubtree"]
    subject: str
    found: str


class Reference(NamedTuple):
    pattern: str
    subject: str
    same_parent: bool = False


Positive = Context | Contains | Child | Reference


class Not(NamedTuple):
    condition: Positive


Condition = Positive | Not


class Rule(NamedTuple):
    pattern: str
    parent: str
    extraction: Extraction
    conditions: tuple[Condition, ...] = ()
    range: tuple[int, int] | None = None
    source: str = "S"
    target: str = "X"


class Directive(NamedTuple):
    name: str
    patterns: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


class Program(NamedTuple):
    rules: tuple[Rule, ...]
    directives: tuple[Directive, ...] = ()

    def each(self, name: str) -> Iterator[Directive]:
        return (directive for directive in self.directives if directive.name == name)

    def marked(self, name: str) -> dict[str, tuple[str, ...]]:
        """The patterns that a kind of directive names, each with all the values given for it."""
        found: dict[str, tuple[str, ...]] = {}
        for directive in self.each(name):
            for pattern in directive.patterns:
                found[pattern] = tuple(dict.fromkeys(found.get(pattern, ()) + directive.values))
        return found


def positive(condition: Condition) -> Positive:
    return condition.condition if isinstance(condition, Not) else condition
