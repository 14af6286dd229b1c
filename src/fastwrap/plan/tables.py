"""The tables of a plan. Rows refer to each other by index, -1 is "none", and kernels/eval/plan.pyx mirrors them.

A `slot` numbers the working storage that a row has while a page is evaluated.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from fastwrap._core import AttributeKind
from fastwrap.base.urls import resolver

NONE = -1
ANY_ELEMENT = -1
NO_ELEMENT = -2
THE_SOURCE = -3
UNBOUNDED = 2**31 - 1
SOURCE, TARGET, UNUSED = range(3)  # the variables that every rule has


class Step(NamedTuple):
    """One step of a path. The steps of a path are neighbours."""

    axis: int
    tag: int  # in `tags`, or ANY_ELEMENT or NO_ELEMENT
    leaves: bool
    test: int
    is_last: bool
    slot: int  # counts the nodes that had the name, and those that it kept
    first_filter: int = 0  # in `numbers`: tests that may ask for a node's position along the axis
    filter_count: int = 0
    farthest: int = UNBOUNDED  # the last position that the filters can keep
    raw_is_leaf: bool = False  # a script stands in for the leaf that its text would be
    scoped: bool = False  # its test depends on the source
    attribute: int = NONE  # on the first step: the path ends in this attribute
    alternative: int = NONE  # on the first step: the next branch of a union
    always_leads_on: bool = False  # each of its nodes gives the path a result, so a few nodes are enough for a few
    is_junction: bool = False  # many sources may reach the same one node here


class Test(NamedTuple):
    """A condition on one node."""

    kind: int
    left: int = NONE
    right: int = NONE
    attribute: int = NONE
    value: int = NONE  # in `strings`
    regex: int = NONE
    slot: int = NONE
    folding: int = 0  # when to use the test `folded` instead, which ignores case
    folded: int = NONE
    tag: int = NONE
    leaves: bool = False
    axis: int = NONE
    step: int = 0
    offset: int = 0
    from_end: bool = False
    path: int = NONE
    scoped: bool = False


class AttributeKey(NamedTuple):
    kind: int
    name: int  # in `strings`; for a value that is derived from another, that one's key
    slot: int


class Link(NamedTuple):
    """One item of a regular expression that is a plain chain."""

    kind: int
    members: int = NONE  # in `strings`: 256 flags, for the bytes that may start a member of the class
    wide: int = 0  # which characters outside ASCII belong: a Wide, or the one code point
    least: int = 0  # for a MARK, which offset of the match it notes
    most: int = 0


class Regex(NamedTuple):
    whole: bool
    literal: int  # in `strings`: bytes that every match holds
    first_link: int
    link_count: int  # 0 if it is no chain
    first_variable: int  # in `numbers`
    variable_count: int
    first_concept: int = 0  # in `numbers`: one for each \var
    concept_count: int = 0
    is_one_concept: bool = False
    has_boundaries: bool = False  # it has a \b that is to know all of Unicode's letters


class Concept(NamedTuple):
    kind: int
    lexicon: int = NONE
    locale: int = NONE
    regex: int = NONE  # tests a whole text
    finder: int = NONE  # the regex that finds its mentions


class Locale(NamedTuple):
    decimal: int
    group: int
    inner_group_size: int
    date_order: int
    has_trailing_minus: bool
    first_foreign_year: int
    last_foreign_year: int
    calendar_offset: int
    currencies: int  # this and the rest are in `lexicons`
    magnitudes: int
    leading_magnitudes: int
    months: int
    date_words: int


class Goal(NamedTuple):
    kind: int
    subject: int = TARGET
    other: int = NONE  # a second variable that it reads
    path: int = NONE
    regex: int = NONE
    attribute: int = NONE
    pattern: int = NONE
    edge: int = NONE  # for a reference to instances under the same parent
    found: int = UNUSED  # the variable that it binds
    distance: int = NONE
    measured: bool = False  # whether distances matter
    low: int = 0
    high: int = 0
    low_in_characters: bool = False
    high_in_characters: bool = False
    sieve: int = NONE  # goals about the landmark alone, solved once for each
    inner: int = NONE  # goals that are solved for each binding
    next: int = NONE
    slot: int = NONE
    concept: int = NONE
    orders: int = 0  # for a comparison: 1 less, 2 equal, 4 greater
    text: int = NONE  # the constant that it compares with, unless that is `number`
    number: float = 0


class Condition(NamedTuple):
    goal: int
    side: int  # which part of a `subsq` run it depends on
    slot: int  # counts the targets tried, and those that passed


class Rule(NamedTuple):
    extraction: int
    path: int = NONE
    first: int = NONE
    last: int = NONE
    regex: int = NONE
    attribute: int = NONE
    base: int = NONE  # the edge that it specialises
    first_condition: int = 0
    condition_count: int = 0
    low: int = 1
    high: int = -1
    slot: int = NONE  # counts targets: proposed, accepted, minimal, in range
    header: int = NONE  # for `subcell`, a test; its `first` and `last` are the keys of colspan and rowspan
    column: int = NONE
    query: int = NONE
    most: int = UNBOUNDED  # of its targets can reach the output
    rank: int = 0  # its place among the rules of its pattern


class Edge(NamedTuple):
    parent: int
    pattern: int
    first_rule: int
    rule_count: int
    fallbacks: bool
    skips_empty: bool  # as fallbacks, targets with no text do not count
    minimal: bool
    in_rule_order: bool
    recursive: bool
    ends_stratum: bool
    slot: int  # counts parents, merged targets, and instances


class Pattern(NamedTuple):
    first_field: int
    field_count: int  # 0 if an instance is written as its text
    type: int
    reader: int  # the concept that reads a number or a date
    slot: int


class Field(NamedTuple):
    """A key of the output."""

    kind: int
    key: int  # in `keys` and `json_keys`
    pattern: int
    attribute: int
    one: bool
    first_route: int  # in `numbers`: the edges that lead from the object's pattern to this one
    route_count: int
    needs_sorting: bool
    has_rivals: bool  # its pattern's rules are fallbacks, and have several parents
    level: int  # for a column, whose key it is: 0 is the document's, 1 that of the row's outermost ancestor


class Matcher(Protocol):
    def find(self, text: memoryview, is_marked: bool, /) -> Iterable[Sequence[int]]:
        """For each match, the start and end of the whole, of the target, and of each variable's group."""


_COMPUTED = {
    "elementtext": AttributeKind.ELEMENT_TEXT,
    "owntext": AttributeKind.OWN_TEXT,
    "tagname": AttributeKind.TAG_NAME,
    "innerhtml": AttributeKind.INNER_HTML,
    "outerhtml": AttributeKind.OUTER_HTML,
}

Row = TypeVar("Row")


def add(table: list[Row], row: Row) -> int:
    table.append(row)
    return len(table) - 1


class Tables:
    def __init__(self) -> None:
        self.strings: list[bytes] = []
        self.numbers: list[int] = []
        self.tags: list[int] = []  # in `strings`
        self.steps: list[Step] = []
        self.tests: list[Test] = []
        self.attributes: list[AttributeKey] = []
        self.links: list[Link] = []
        self.regexes: list[Regex] = []
        self.matchers: list[Matcher] = []  # one for each regex
        self.concepts: list[Concept] = []
        self.locales: list[Locale] = []
        self.lexicons: list[dict[str, int]] = []
        self.queries: list[object] = []
        self.url_resolver = resolver
        self.dropped = range(0)  # in `numbers`: the paths of @drop
        self.goals: list[Goal] = []
        self.conditions: list[Condition] = []
        self.rules: list[Rule] = []
        self.edges: list[Edge] = []
        self.patterns: list[Pattern] = []  # the first is `document`
        self.fields: list[Field] = []
        self.keys: list[str] = []
        self.json_keys: list[bytes] = []
        self.levels = range(0)  # the fields that lead to the pattern that has a row for each instance
        self.columns = range(0)  # the fields of a row
        self.slot_count = 0
        self.variable_count = UNUSED + 1
        self.whole_text = False  # otherwise a node's text is laid out only when it is asked for
        self._string_numbers: dict[bytes, int] = {}

    def string(self, text: bytes) -> int:
        if text not in self._string_numbers:
            self._string_numbers[text] = add(self.strings, text)
        return self._string_numbers[text]

    def tag(self, name: str) -> int:
        string = self.string(name.encode())
        return self.tags.index(string) if string in self.tags else add(self.tags, string)

    def attribute(self, name: str, *, may_be_computed: bool = True) -> int:
        kind = _COMPUTED.get(name, AttributeKind.INHERITED_OR_WRITTEN) if may_be_computed else AttributeKind.WRITTEN
        return self.derived_attribute(kind, self.string(name.encode()))

    def derived_attribute(self, kind: AttributeKind, base: int) -> int:
        """All rules share one key for an attribute, and so each node's value is read once."""
        known = next((index for index, key in enumerate(self.attributes) if key[:2] == (kind, base)), None)
        return add(self.attributes, AttributeKey(kind, base, self.new_slot())) if known is None else known

    def new_slot(self) -> int:
        self.slot_count += 1
        return self.slot_count - 1

    def new_variable(self) -> int:
        self.variable_count += 1
        return self.variable_count - 1

    def add_numbers(self, numbers: Iterable[int]) -> int:
        first = len(self.numbers)
        self.numbers += numbers
        return first
