"""The tables of a plan, with the usual values of their rows. kernels/eval/plan.pxd explains them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from fastwrap._core import AttributeKind, FieldKind, PageModel
from fastwrap.base.schema import Key

NONE = -1
ANY_ELEMENT = -1
NO_ELEMENT = -2
THE_SOURCE = -3
UNBOUNDED = 2**31 - 1
SOURCE, TARGET, UNUSED = range(3)  # the variables that every rule has


class Step(NamedTuple):
    axis: int
    tag: int
    leaves: bool
    test: int
    is_last: bool
    slot: int
    first_filter: int = 0
    filter_count: int = 0
    farthest: int = UNBOUNDED
    raw_is_leaf: bool = False
    scoped: bool = False
    attribute: int = NONE
    alternative: int = NONE
    always_leads_on: bool = False
    is_junction: bool = False
    first_tag: int = 0
    tag_count: int = 0
    asks_only_tags: bool = False
    candidates: int = NONE
    asks_only_word: bool = False
    holders: int = NONE
    expression: int = NONE


class IndexKey(NamedTuple):
    attribute: int
    word: int
    slot: int
    is_part: bool


class Watch(NamedTuple):
    first_tag: int
    tag_count: int
    path: int = NONE
    needed: int = 0
    hides_extras: bool = False
    may_be_open: bool = False
    attribute: int = NONE
    word: int = NONE


class Prefilter(NamedTuple):
    """A page can give an instance only if it has one of `literals` or `words`, or an item of one of the types."""

    literals: tuple[bytes, ...]  # in its markup, in any case
    words: tuple[bytes, ...]  # in its text, where markup may divide them
    item_types: tuple[int, ...]  # lexicons
    characters: bytes  # those of the literals that a page may write as numeric references


class Obstacle(NamedTuple):
    """What in a wrapper rules out a shortcut, in words for the user."""

    reason: str
    rule: int = NONE


class Query(NamedTuple):
    root: int
    is_partial: bool


class QueryNode(NamedTuple):
    kind: int
    left: int = NONE
    right: int = NONE
    condition: int = NONE
    text: int = NONE
    first: int = 0
    stop: int = 0
    number: float = 0


class Test(NamedTuple):
    kind: int
    left: int = NONE
    right: int = NONE
    attribute: int = NONE
    value: int = NONE
    regex: int = NONE
    slot: int = NONE
    folding: int = 0
    folded: int = NONE
    tag: int = NONE
    leaves: bool = False
    axis: int = NONE
    step: int = 0
    offset: int = 0
    from_end: bool = False
    path: int = NONE
    scoped: bool = False
    expression: int = NONE


class AttributeKey(NamedTuple):
    kind: int
    name: int
    slot: int


class Instruction(NamedTuple):
    kind: int
    members: int = NONE
    wide: int = 0
    least: int = 0
    most: int = 0
    wide_class: int = NONE
    leads: bool = False
    first_bytes: int = NONE


class Regex(NamedTuple):
    whole: bool
    literal: int
    first_link: int
    link_count: int
    first_variable: int
    variable_count: int
    first_concept: int = 0
    concept_count: int = 0
    is_one_concept: bool = False
    has_boundaries: bool = False
    prefix: int = NONE
    openings: int = NONE
    second_bytes: int = NONE
    is_label: bool = False


class Concept(NamedTuple):
    kind: int
    lexicon: int = NONE
    locale: int = NONE
    regex: int = NONE
    finder: int = NONE


class Locale(NamedTuple):
    decimal: int
    group: int
    inner_group_size: int
    date_order: int
    source: int
    has_trailing_minus: bool
    has_triangle_minus: bool
    first_foreign_year: int
    last_foreign_year: int
    calendar_offset: int
    currencies: int
    magnitudes: int
    leading_magnitudes: int
    counted_words: int
    months: int
    date_words: int
    type_words: int


class Goal(NamedTuple):
    kind: int
    subject: int = TARGET
    other: int = NONE
    path: int = NONE
    regex: int = NONE
    attribute: int = NONE
    pattern: int = NONE
    edge: int = NONE
    found: int = UNUSED
    distance: int = NONE
    measured: bool = False
    low: int = 0
    high: int = 0
    low_in_characters: bool = False
    high_in_characters: bool = False
    sieve: int = NONE
    inner: int = NONE
    next: int = NONE
    slot: int = NONE
    concept: int = NONE
    orders: int = 0
    text: int = NONE
    number: float = 0
    prefers_exact_label: bool = False
    needs_label_element: bool = False


class Condition(NamedTuple):
    goal: int
    side: int
    slot: int


class Rule(NamedTuple):
    extraction: int
    path: int = NONE
    first: int = NONE
    last: int = NONE
    regex: int = NONE
    attribute: int = NONE
    base: int = NONE
    first_condition: int = 0
    condition_count: int = 0
    low: int = 1
    high: int = -1
    slot: int = NONE
    header: int = NONE
    column: int = NONE
    query: int = NONE
    item_types: int = NONE
    scripts: int = NONE
    keeps_source: bool = False
    key: int = NONE
    most: int = UNBOUNDED
    rank: int = 0
    expression: int = NONE
    prefers_exact_labels: bool = False


class Edge(NamedTuple):
    parent: int
    pattern: int
    first_rule: int
    rule_count: int
    fallbacks: bool
    skips_empty: bool
    minimal: bool
    in_rule_order: bool
    recursive: bool
    ends_stratum: bool
    slot: int


class Expression(NamedTuple):
    operator: int
    first_argument: int = 0
    argument_count: int = 0
    first_item: int = 0
    item_count: int = 0
    table_row: int = NONE
    name: int = NONE
    number: float = 0
    slot: int = NONE


class Reader(NamedTuple):
    type: int
    locale: int = NONE
    format: int = NONE
    zone: int = NONE
    zone_names: int = NONE
    slot: int = NONE


class Pattern(NamedTuple):
    reader: int
    slot: int


class Field(NamedTuple):
    kind: int = FieldKind.INSTANCES
    pattern: int = 0
    attribute: int = NONE
    one: bool = True
    first_member: int = 0
    member_count: int = 0
    first_route: int = 0
    route_count: int = 0
    needs_sorting: bool = False
    has_rivals: bool = False
    is_map: bool = False


class Matcher(Protocol):
    def find(self, text: memoryview, is_marked: bool, /) -> Iterable[Sequence[int]]:
        """For each match, the start and end of the whole, of the target, and of each variable's group."""


class WideClass(Protocol):
    """Which characters outside ASCII a class of a regular expression has."""

    @property
    def table(self) -> bytearray: ...
    def learn(self, code: int) -> None: ...


_COMPUTED = {
    "elementtext": AttributeKind.ELEMENT_TEXT,
    "owntext": AttributeKind.OWN_TEXT,
    "tagname": AttributeKind.TAG_NAME,
    "innerhtml": AttributeKind.INNER_HTML,
    "outerhtml": AttributeKind.OUTER_HTML,
    "maintext": AttributeKind.MAIN_TEXT,
    "markdown": AttributeKind.MARKDOWN,
    "mainmarkdown": AttributeKind.MAIN_MARKDOWN,
    "tabledata": AttributeKind.TABLE_DATA,
    "pagedata": AttributeKind.PAGE_DATA,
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
        self.links: list[Instruction] = []
        self.regexes: list[Regex] = []
        self.matchers: list[Matcher] = []  # one for each regex
        self.concepts: list[Concept] = []
        self.locales: list[Locale] = []
        self.lexicons: list[dict[str, int]] = []
        self.wide_classes: list[WideClass] = []
        self.index_keys: list[IndexKey] = []
        self.index_names: list[bytes] = []
        self.watches: list[Watch] = []
        self.prefilter: Prefilter | None = None
        self.text_tags: list[int] | None = None  # in `tags`; only the text inside these is needed. None for all text
        self.queries: list[Query] = []
        self.query_nodes: list[QueryNode] = []
        self.library_queries: list[object] = []  # one for each query
        self.dropped = range(0)  # in `numbers`: the paths of @drop
        self.expressions: list[Expression] = []
        self.readers: list[Reader] = []
        self.zones: list[object] = []  # functions from a local time to its offset, in seconds
        # It takes a page's language, a ValueType and the page's top-level domain.
        self.notations_for: Callable[[bytes, int, bytes], object] | None = None
        self.page_model: PageModel | None = None
        self.goals: list[Goal] = []
        self.conditions: list[Condition] = []
        self.rules: list[Rule] = []
        self.edges: list[Edge] = []
        self.patterns: list[Pattern] = []  # the first is `document`
        self.fields: list[Field] = []
        self.functions: dict[int, Callable[[object], object]] = {}  # by the key whose values they change
        self.keys: list[Key] = []  # the schema's, which say what types those functions must give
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
        if kind in (AttributeKind.MAIN_TEXT, AttributeKind.MAIN_MARKDOWN, AttributeKind.PAGE_DATA):
            from fastwrap.concepts.page_model import page_model

            self.page_model = page_model()
        return self.derived_attribute(kind, self.string(name.encode()))

    def derived_attribute(self, kind: AttributeKind, base: int) -> int:
        """All rules share one key for an attribute, and so each node's value is read once."""
        known = next((index for index, key in enumerate(self.attributes) if key[:2] == (kind, base)), None)
        return add(self.attributes, AttributeKey(kind, base, self.new_slot())) if known is None else known

    def expression(self, operator: int, *arguments: int, items: Sequence[int] = (), **more: Any) -> int:
        lists = self.add_numbers(arguments), len(arguments), self.add_numbers(items), len(items)
        return add(self.expressions, Expression(operator, *lists, slot=self.new_slot(), **more))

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
