"""An Elog program as frozen data. Any string in it may be a `Word`, which lets a mistake point at the text."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from fastwrap.base.nodes import node
from fastwrap.elog.xpath_tree import Source as Source
from fastwrap.elog.xpath_tree import Text as Text

if TYPE_CHECKING:
    from fastwrap.elog.selectors import Branch

DOCUMENT = "document"
ANONYMOUS = "_"


@node
class Regex(NamedTuple):
    text: str
    label: str = ""  # for the landmark label("..."): the words that `text` matches


def label_landmark(words: str) -> Regex:
    """Return the landmark for those words as they are written, with any whitespace between them."""
    escaped = (re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", word) for word in words.split())
    pattern = re.sub("['’]", "['’]", r"\s+".join(escaped))
    return Regex(re.sub(r"(?<=.)(?:\\s\+)?:$", r"\\s*:", pattern), " ".join(words.split()))


@node
class AttributeCondition(NamedTuple):
    name: str
    value: str
    mode: str  # exact, substr, word or regvar


@node
class Path(NamedTuple):
    """An element path definition. No steps at all is `.`, the source itself."""

    steps: tuple[str, ...]  # lower-case names, and "*"
    conditions: tuple[AttributeCondition, ...] = ()


@node
class Selector(NamedTuple):
    language: Literal["css", "xpath"]
    text: str

    def branches(self) -> "tuple[Branch, ...]":
        from fastwrap.elog.css import read_css
        from fastwrap.elog.xpath import read_xpath

        return read_css(self.text) if self.language == "css" else read_xpath(self.text)

    def gives_strings(self) -> bool:
        return self.branches()[0].gives_strings

    def leaves_source(self) -> bool:
        from fastwrap.elog.selectors import INWARD_AXES

        return any(move.axis not in INWARD_AXES for branch in self.branches() for move in branch.moves)


Epd = Path | Selector
Landmark = Epd | Regex


@node
class Instances(NamedTuple):
    """Those of a pattern that lie below the source."""

    pattern: str


@node
class Call(NamedTuple):
    function: str
    arguments: tuple["Expression", ...] = ()


@node
class Type(NamedTuple):
    kind: str
    locale: str = ""
    format: str = ""
    zone: str = ""


@node
class Typed(NamedTuple):
    subject: "Expression"
    type: Type


Expression = Text | Source | Instances | Selector | Regex | Call | Typed


@node
class SubValue(NamedTuple):
    expression: Expression


@node
class SubHtml(NamedTuple):
    """The parent's text, parsed as a page."""


@node
class SubElem(NamedTuple):
    path: Epd


@node
class SubSq(NamedTuple):
    path: Epd
    first: Epd
    last: Epd


@node
class SubSplit(NamedTuple):
    path: Epd
    first: Epd


@node
class SubText(NamedTuple):
    regex: Regex


@node
class SubAtt(NamedTuple):
    name: str


@node
class SubJson(NamedTuple):
    expression: str


@node
class SubItem(NamedTuple):
    type: str | None  # None takes the outermost items of any


@node
class SubCell(NamedTuple):
    column: str | int  # a header's text, or a number from 1


@node
class GetDocument(NamedTuple):
    """The page at the URL that the parent is."""


@node
class Specialise(NamedTuple):
    """In place of an extraction atom: the instances of the rule's `parent`, under their own parents."""


Extraction = (
    SubElem
    | SubSq
    | SubSplit
    | SubText
    | SubAtt
    | SubJson
    | SubItem
    | SubCell
    | SubValue
    | SubHtml
    | GetDocument
    | Specialise
)


@node
class Distance(NamedTuple):
    millionths: int
    in_characters: bool = False


@node
class Context(NamedTuple):
    side: Literal["before", "after"]
    subject: str
    landmark: Landmark
    low: Distance
    high: Distance
    found: str = ANONYMOUS
    distance: str = ANONYMOUS


@node
class Contains(NamedTuple):
    subject: str
    landmark: Landmark
    found: str = ANONYMOUS


@node
class Child(NamedTuple):
    which: Literal["firstsubtree", "lastsubtree"]
    subject: str
    found: str


@node
class Reference(NamedTuple):
    pattern: str
    subject: str
    same_parent: bool = False


@node
class ConceptTest(NamedTuple):
    concept: str
    subject: str
    value: str = ANONYMOUS


@node
class Constant(NamedTuple):
    text: str
    is_quoted: bool


@node
class Comparison(NamedTuple):
    subject: str
    operator: str
    other: str | Constant


Positive = Context | Contains | Child | Reference | ConceptTest | Comparison


@node
class Not(NamedTuple):
    condition: Positive


Condition = Positive | Not


@node
class Rule(NamedTuple):
    pattern: str
    parent: str
    extraction: Extraction
    conditions: tuple[Condition, ...] = ()
    range: tuple[int, int] | None = None
    source: str = "S"
    target: str = "X"


@node
class Directive(NamedTuple):
    name: str
    patterns: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    path: Epd | None = None


@node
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

    def types(self) -> dict[str, Type]:
        """Of each pattern that has a @type, or whose rule gives a typed value."""
        computed = {rule.pattern: kind for rule in self.rules if (kind := type_of(rule.extraction))}
        return computed | {pattern: Type(*line.values) for line in self.each("type") for pattern in line.patterns}


def parts_of(expression: Expression | Extraction) -> Iterator[Expression]:
    """The expression and all that are inside it. An extraction that has none gives nothing."""
    match expression:
        case SubValue(inner):
            yield from parts_of(inner)
        case Typed(inner, _):
            yield from (expression, *parts_of(inner))
        case Call(_, arguments):
            yield from (expression, *(part for argument in arguments for part in parts_of(argument)))
        case Text() | Source() | Instances() | Selector() | Regex():
            yield expression


def type_of(expression: Expression | Extraction) -> Type | None:
    """A link is a text that can be worked on further, so it has no type here."""
    typed = (part.type for part in parts_of(expression) if isinstance(part, Typed) and part.type.kind != "url")
    return next((Type(kind.kind) for kind in typed), None)


def gives_values(extraction: Extraction) -> bool:
    """Whether its targets are strings with no place in the parent's text."""
    if isinstance(extraction, SubElem):
        return isinstance(extraction.path, Selector) and extraction.path.gives_strings()
    return isinstance(extraction, SubAtt | SubJson | SubItem | SubValue)


def positive(condition: Condition) -> Positive:
    return condition.condition if isinstance(condition, Not) else condition
