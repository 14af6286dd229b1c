from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any, Literal, TypedDict, final

from typing_extensions import disjoint_base

from fastwrap.base.events import Capture, Event, Fault, Html, Missed, NoWrapper, Skipped
from fastwrap.base.limits import Limits
from fastwrap.base.schema import Schema

__test__: dict[str, str]

OUTERMOST_ITEMS: int
ANY_TYPED_ITEM: int
LONGEST_CONCEPT: int
MOST_MENTIONS: int
LONGEST_HEADER: int
OTHER_ZONE: int
OWN_ZONE: int
JOINS_UNITS: int
SIMD: str
USUAL_CURRENCY: int
HOME_CURRENCY: int
HAS_NO_FRACTIONS: int
HAS_THOUSANDTHS: int
WEIGHT_SCALE: int
ZONE_BIAS: int

class _Counts(TypedDict):
    tried: int
    passed: int
    minimal: int
    in_range: int
    unreadable: int
    nanoseconds: int

class AttributeKind(IntEnum):
    WRITTEN = 0
    INHERITED_OR_WRITTEN = 1
    ELEMENT_TEXT = 2
    OWN_TEXT = 3
    TAG_NAME = 4
    INNER_HTML = 5
    OUTER_HTML = 6
    NORMALISED = 7
    LOWER_CASED = 8
    MAIN_TEXT = 9
    MARKDOWN = 10
    MAIN_MARKDOWN = 11
    TABLE_DATA = 12
    PAGE_DATA = 13

class Axis(IntEnum):
    SELF_AXIS = 0
    CHILD_AXIS = 1
    DESCENDANT_AXIS = 2
    SUBTREE_AXIS = 3
    QUERY_AXIS = 4
    ROOT_AXIS = 5
    PARENT_AXIS = 6
    ANCESTOR_AXIS = 7
    ANCESTOR_OR_SELF_AXIS = 8
    LATER_SIBLING_AXIS = 9
    EARLIER_SIBLING_AXIS = 10
    COMPUTED_AXIS = 11
    FOLLOWING_AXIS = 12
    PRECEDING_AXIS = 13
    ATTRIBUTE_AXIS = 14
    WHOLE_SET = 15

class ConceptKind(IntEnum):
    WORDS_CONCEPT = 0
    REGEX_CONCEPT = 1
    NUMBER_CONCEPT = 2
    DATE_CONCEPT = 3

class DateOrder(IntEnum):
    DAY_FIRST = 0
    MONTH_FIRST = 1
    YEAR_FIRST = 2
    MONTH_FIRST_UNLESS_DOTTED = 3
    EITHER_ORDER = 4

class LocaleSource(IntEnum):
    STATED_BY_WRAPPER = 0
    STATED_BY_PAGE = 1
    ONE_OF_SEVERAL = 2

class DateWord(IntEnum):
    JOINS_PARTS = 0
    JOINS_RANGE = 1

class Extraction(IntEnum):
    SUBELEM = 0
    SUBSQ = 1
    SUBSPLIT = 2
    SUBTEXT = 3
    SUBATT = 4
    SUBJSON = 5
    SUBCELL = 6
    SUBVALUE = 7
    SUBHTML = 8
    SUBITEM = 9
    SPECIALISE = 10

class FieldKind(IntEnum):
    INSTANCES = 0
    OWN_VALUE = 1
    OWN_ATTRIBUTE = 2

class Folding(IntEnum):
    NEVER_FOLD = 0
    ALWAYS_FOLD = 1
    FOLD_IN_QUIRKS = 2

class GoalKind(IntEnum):
    BEFORE = 0
    AFTER = 1
    CONTAINS = 2
    FIRST_CHILD = 3
    LAST_CHILD = 4
    CAPTURE = 5
    IS_INSTANCE = 6
    EACH_INSTANCE = 7
    SAME = 8
    NOT = 9
    CONCEPT = 10
    COMPARE = 11

class InstructionKind(IntEnum):
    REPEAT = 0
    LAZY_REPEAT = 1
    MARK = 2
    FORK = 3
    LAZY_FORK = 4
    JUMP = 5
    TEXT_START = 6
    TEXT_END = 7
    LINE_START = 8
    LINE_END = 9
    WORD_EDGE = 10
    ASCII_WORD_EDGE = 11
    NO_ASCII_WORD_EDGE = 12

class QueryKind(IntEnum):
    CURRENT_QUERY = 0
    FIELD_QUERY = 1
    INDEX_QUERY = 2
    SLICE_QUERY = 3
    CHAIN_QUERY = 4
    PROJECTION_QUERY = 5
    VALUES_QUERY = 6
    FLATTEN_QUERY = 7
    LIST_QUERY = 8
    TEXT_QUERY = 9
    NUMBER_QUERY = 10
    TRUE_QUERY = 11
    FALSE_QUERY = 12
    NULL_QUERY = 13
    COMPARISON_QUERY = 14
    OR_QUERY = 15
    AND_QUERY = 16
    NOT_QUERY = 17
    NOT_NULL_QUERY = 18
    CONTAINS_QUERY = 19
    STARTS_WITH_QUERY = 20
    ENDS_WITH_QUERY = 21
    LENGTH_QUERY = 22
    TO_ARRAY_QUERY = 23

class Seam(IntEnum):
    NO_SEAM = 0
    JOINED = 1
    RAISED = 2
    NOTE = 3
    CELL = 4

class Side(IntEnum):
    WHOLE_RUN = 0
    RUN_START = 1
    RUN_END = 2

class SpanKind(IntEnum):
    NODE = 0
    RUN = 1
    TEXT = 2
    STRING = 3
    VALUE = 4
    TOP_NODE = 5
    ATTRIBUTE_NODE = 6
    COMMENT_NODE = 7
    ROUTED_INSTANCE = 8

class Syntax(IntEnum):
    HTML_SYNTAX = 0
    XHTML_SYNTAX = 1
    XML_SYNTAX = 2
    JSON_SYNTAX = 3

class TestKind(IntEnum):
    HAS_ATTRIBUTE = 0
    EQUALS = 1
    INCLUDES = 2
    HAS_WORD = 3
    STARTS_WITH = 4
    ENDS_WITH = 5
    MATCHES = 6
    BOTH = 7
    EITHER = 8
    NEGATED = 9
    IS_NAMED = 10
    NEIGHBOUR = 11
    SOME_NEIGHBOUR = 12
    NTH = 13
    AT_POSITION = 14
    REACHES = 15
    IS_EMPTY = 16
    IS_SCOPE = 17
    IS_ROOT = 18
    IS_SO = 19

class Trust(IntEnum):
    ALWAYS_SCALES = 0
    SCALES_MONEY = 1
    SCALES_BEFORE_CURRENCY = 2
    UNIT_OR_SCALE = 3
    NEVER_SCALES = 4
    SCALES_COUNTS = 5

class ValueType(IntEnum):
    INTEGER_VALUE = 0
    NUMBER_VALUE = 1
    PRICE_VALUE = 2
    DATE_VALUE = 3
    DATETIME_VALUE = 4
    DURATION_VALUE = 5
    BOOLEAN_VALUE = 6
    URL_VALUE = 7
    DECIMAL_VALUE = 8
    LOCAL_DATETIME_VALUE = 9
    JSON_VALUE = 10
    FRACTION_VALUE = 11

class ClockWord(IntEnum):
    BEFORE_NOON = 0
    AFTER_NOON = 1
    UNCLEAR_PERIOD = 2
    HOUR_MARK = 3
    MINUTE_MARK = 4

class NodeTest(IntEnum):
    ONE_NAME = 0
    ANY_NAME = 1
    ANY_KIND = 2
    ONLY_LEAVES = 3
    ONLY_COMMENTS = 4

class Operator(IntEnum):
    CONSTANT_TEXT = 0
    CONSTANT_NUMBER = 1
    CONTEXT = 2
    TOP = 3
    PAGE_URL = 4
    INSTANCES_BELOW = 5
    SELECTED = 6
    FIRST = 7
    FALLBACK = 8
    COMBINE = 9
    UNIQUE = 10
    JOIN = 11
    STRIP = 12
    LOWER = 13
    UPPER = 14
    REPLACE = 15
    SPLIT = 16
    MAP = 17
    MEASURE = 18
    TYPED = 19
    ABSOLUTE = 20
    STEP = 21
    UNION = 22
    WITH_ID = 23
    COMPARED = 24
    HAS_MATCH = 25
    FIRST_TEXT = 26
    NUMBER_TEXT = 27
    TRUTH_TEXT = 28
    FIGURES = 29
    EXISTS = 30
    IS_TRUE = 31
    NOT_TRUE = 32
    ANY_TRUE = 33
    ALL_TRUE = 34
    POSITION = 35
    SIZE = 36
    COUNT = 37
    SUM = 38
    ADD = 39
    SUBTRACT = 40
    MULTIPLY = 41
    DIVIDE = 42
    REMAINDER = 43
    FLOOR = 44
    CEILING = 45
    ROUND = 46
    NAME = 47
    LOCAL_NAME = 48
    LENGTH = 49
    NORMALISE = 50
    TRANSLATE = 51
    SUBSTRING = 52
    TEXT_BEFORE = 53
    TEXT_AFTER = 54
    HAS_TEXT = 55
    HAS_START = 56
    HAS_END = 57
    TEXT_WITHOUT = 58

class Wide(IntEnum):
    NO_WIDE = 0
    ALL_WIDE = 1
    UNKNOWN_WIDE = 2

class ColumnKind(IntEnum):
    STRING_COLUMN = 0
    LIST_COLUMN = 1
    STRUCT_COLUMN = 2
    JSON_COLUMN = 3
    MAP_COLUMN = 4
    INTEGER_COLUMN = 5
    NUMBER_COLUMN = 6
    DATE_COLUMN = 7
    TIME_COLUMN = 8
    DURATION_COLUMN = 9
    BOOLEAN_COLUMN = 10
    DECIMAL_COLUMN = 11
    LOCAL_TIME_COLUMN = 12

class Encoding(IntEnum):
    AS_OBJECTS = 0
    AS_JSON_LINES = 1
    AS_CSV = 2
    AS_XML = 3
    AS_ARROW = 4
    AS_PARQUET = 5

class Interest(IntEnum):
    UNWANTED = 0
    WANTED = 1
    WANTED_IF_PAGE = 2
    WANTED_ASSET = 3

class XmlRole(IntEnum):
    XML_ELEMENT = 0
    XML_TEXT = 1
    XML_ATTRIBUTE = 2
    XML_FLAG = 3

_Instance = tuple[int, int, int, int | None, int | None, str]
_Bytes = bytes | bytearray

def allow_skipping(is_allowed: bool) -> None: ...
def is_skipping_allowed() -> bool: ...
def as_page_text(text: str) -> str: ...
def base_url(page_url: str | None, base_href: str, charset: str = "utf-8") -> str | None: ...
def csv_line(texts: list[str]) -> bytes: ...
def find_warc_record(data: _Bytes, start: int, end: int) -> int: ...
def is_html_tag(name: str) -> bool: ...
def join_url(base: str | None, link: str, charset: str = "utf-8") -> str | None: ...
def keep_freed_memory() -> None: ...
def looks_binary(data: bytes) -> bool: ...
def looks_like_xml(body: bytes) -> bool: ...
def magnitude_entry(exponent: int, touching: Trust, apart: Trust) -> int: ...
def opens_warc_record(data: _Bytes, start: int) -> bool: ...
def warc_fields(header: bytes) -> dict[bytes, bytes]: ...
def warc_record_sizes(data: _Bytes, start: int) -> tuple[int, int] | None: ...

@final
class Block:
    def __init__(
        self, data: _Bytes, offset: int, opens_member: bool = False, stored_size: int = 0, whole_size: int = 0
    ) -> None: ...
    @property
    def is_opening(self) -> bool: ...
    @property
    def data(self) -> _Bytes: ...
    @property
    def offset(self) -> int: ...
    @property
    def opens_member(self) -> bool: ...
    @property
    def stored_size(self) -> int: ...

@final
class PageBatch:
    def __len__(self) -> int: ...
    def __getitem__(self, number: int, /) -> Capture: ...
    def __iter__(self) -> Iterator[Capture]: ...
    @property
    def skipped(self) -> dict[str, int]: ...
    @property
    def uninflated_records(self) -> int: ...
    @property
    def signposts(self) -> list[Skipped]: ...
    @property
    def faults(self) -> list[Fault]: ...
    @property
    def is_full(self) -> bool: ...
    @property
    def is_empty(self) -> bool: ...
    def add(self, event: Event) -> None: ...
    def keep_with_last(self, values: dict[str, Any]) -> None: ...
    def drop_last(self) -> None: ...
    def take(self) -> PageBatch: ...
    def events(self) -> Iterator[Event]: ...

@final
class RecordSieve:
    def __new__(cls, pages: PageBatch, source: str, rules: object, is_file: bool) -> RecordSieve: ...
    def take_members(self, ready: deque[Any], stop: int) -> bool: ...
    def take_records(self, buffer: _Bytes, at: int, base: int, stop: int) -> int: ...
    def take_record(self, framed: object) -> None: ...
    def may_skip(self, size: int) -> bool: ...
    def passes_over(self, opening: bytes, size: int) -> bool: ...

def read_after(kept: bytes, file: Any, size: int) -> bytes: ...

@final
class GzipWindow:
    def __new__(cls, data: bytes, offset: int, ends_file: bool) -> GzipWindow: ...
    def take(
        self, offset: int, stop: int, horizon: int, largest: int, sieve: RecordSieve | None
    ) -> tuple[list[Block], int]: ...

class NetworkName(IntEnum):
    REGION_NETWORK = 0
    CONTEXT_NETWORK = 1
    KIND_NETWORK = 2
    TITLE_NETWORK = 3
    AUTHOR_NETWORK = 4
    DATE_NETWORK = 5

class WordGroup(IntEnum):
    FLAG_WORD = 0
    HINT_WORD = 1
    INNER_HINT_WORD = 2
    OUTER_HINT_WORD = 3
    CLASS_WORD = 4
    INNER_CLASS_WORD = 5
    INNER_TAG_WORD = 6
    LINK_WORD = 7
    TEXT_WORD = 8
    FIRST_SIGN_WORD = 9
    LAST_SIGN_WORD = 10
    PRECEDING_WORD = 11
    FOLLOWING_WORD = 12
    TYPE_WORD = 13
    NAME_WORD = 14
    AGREEING_WORD = 15

class ModelLexicon(IntEnum):
    MONTH_LEXICON = 0
    DATE_WORD_LEXICON = 1
    BYLINE_LEXICON = 2

class BylineWord(IntEnum):
    NAME_PART = 0
    JOINING_WORD = 1
    DIVIDING_WORD = 2
    LEADING_WORD = 3
    SUFFIX_WORD = 4
    TITLE_WORD = 5

def page_kinds() -> list[str]: ...

@final
class PageModel:
    def __new__(cls, hints: dict[str, list[str]], lexicons: list[dict[str, int]], given_names: bytes) -> PageModel: ...
    def load(self, name: NetworkName, words: list[tuple[int, bytes]], packed: bytes) -> None: ...
    def record(self, name: NetworkName, examples: list[Any] | None) -> None: ...

@disjoint_base
class PageTree: ...

@final
class FlatPage(PageTree):
    def __new__(
        cls,
        page: Html | Capture,
        url: str | None,
        content_type: str | None,
        limits: Limits,
        always_repair: bool = False,
    ) -> FlatPage: ...
    def __len__(self) -> int: ...
    @property
    def repaired(self) -> bool: ...
    @property
    def syntax(self) -> int: ...
    @property
    def charset(self) -> str: ...
    def utf8(self) -> bytes: ...
    def seams(self) -> dict[int, int]: ...
    def tag_names(self) -> list[str]: ...
    def text(self) -> str: ...
    def column(self, name: str) -> memoryview: ...
    def attributes(self, node: int) -> dict[str, str]: ...
    def raw_content(self, node: int) -> str | None: ...
    def hidden_and_struck(self) -> tuple[list[int], list[int]]: ...
    def boilerplate_elements(self, model: PageModel, hints: int) -> list[int]: ...

_Page = Html | Capture | FlatPage

MOST_HOSTS: int
_Tallied = tuple[int, int, dict[str, tuple[int, ...]], dict[str, tuple[int, int, dict[str, tuple[int, int]]]]]

@final
class RowBuffers:
    skips_empty: bool
    full_size: int
    post: Callable[[dict[str, Any]], dict[str, Any] | None] | None
    def __new__(
        cls,
        schema: Schema,
        encoding: Encoding,
        columns: Sequence[tuple[int, int, int]] = (),
        xml_keys: Sequence[tuple[bytes, XmlRole]] = (),
    ) -> RowBuffers: ...
    def add_record(
        self, page: Capture | None, record: dict[str, Any], remarks: Iterable[tuple[int, int, int]] = ()
    ) -> None: ...
    def add_numbered(self, record: dict[str, Any], page_number: int) -> int: ...
    def add_empty_row(self, page_number: int) -> None: ...
    def note(self, event: Skipped | Fault | NoWrapper | Missed, once: str | None = None) -> None: ...
    def refuse(self, page: Capture, error: BaseException) -> None: ...
    def size(self) -> int: ...
    def take(self) -> Any: ...
    def take_account(self) -> tuple[int, int, int, int, int, list[tuple[int, Skipped | Fault, str | None]]]: ...
    branch_for: Callable[[str], tuple[Any, RowBuffers | None]] | None
    def tally(self, names_for: Callable[[Any], dict[int, str]]) -> dict[str, _Tallied]: ...

@final
class Instance:
    @property
    def pattern(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def kind(self) -> Literal["node", "run", "text", "string"]: ...
    @property
    def nodes(self) -> range: ...
    @property
    def start(self) -> int | None: ...
    @property
    def end(self) -> int | None: ...
    @property
    def parent(self) -> Instance | None: ...
    @property
    def children(self) -> list[Instance]: ...

@final
class Notations:
    def __new__(cls, tables: object) -> Notations: ...

@final
class RecordMaker:
    def __new__(cls, constructor: Callable[..., Any], takes_in_order: bool) -> RecordMaker: ...
    def add(self, key: str, convert: Callable[[Any], Any] | None, has_default: bool, complaint: str | None) -> None: ...
    def make(self, record: dict[str, Any]) -> Any: ...

@final
class Engine:
    def __new__(cls, tables: object, schema: Schema, limits: Limits) -> Engine: ...
    def record(self, page: _Page, url: str | None, content_type: str | None) -> dict[str, Any]: ...
    def visit(
        self, page: _Page, url: str | None, content_type: str | None
    ) -> tuple[dict[str, Any], str, list[int]]: ...
    def places(self, page: FlatPage) -> list[list[tuple[int, int]]]: ...
    def linked_instances(
        self, page: _Page, url: str | None, content_type: str | None, names: list[str]
    ) -> list[list[Instance]]: ...
    def rows(self, page: _Page, url: str | None, content_type: str | None) -> list[dict[str, Any]]: ...
    def add_numbered(
        self, page: _Page, url: str | None, content_type: str | None, number: int, rows: RowBuffers
    ) -> int: ...
    def extract(self, pages: PageBatch, rows: RowBuffers, first: int = 0) -> int: ...
    def instances(self, page: _Page) -> tuple[list[list[tuple[int, int]]], list[list[_Instance]]]: ...
    def explain(self, page: _Page, slots: Sequence[int]) -> tuple[list[_Counts], dict[int, str]]: ...
    def profile(
        self, page: _Page, url: str | None, content_type: str | None
    ) -> tuple[str, list[int], list[_Counts]]: ...

SHORTEST_PART: int
_Span = tuple[int, int]

_Matches = dict[int, int]
_Hits = Sequence[tuple[int, float]]

@final
class Anchors:
    def __new__(cls, anchors: Iterable[tuple[bytes, bytes, int]]) -> Anchors: ...
    def owners(self, page: FlatPage) -> set[int]: ...

@final
class ScannedPage:
    def owners(self, anchors: Anchors) -> set[int]: ...
    def record(self, engine: Engine) -> dict[str, Any]: ...

def extract_routed(
    pages: PageBatch,
    rows: RowBuffers,
    first: int,
    limits: Limits,
    choose: Callable[[str, str, ScannedPage], tuple[str, Engine] | None],
) -> tuple[int, list[int]]: ...

FINGERPRINT_BYTES: int

def fingerprints(pages: PageBatch, limits: Limits) -> list[bytes | Exception]: ...

@final
class FingerprintIndex:
    def add(self, fingerprint: bytes, group: int) -> int: ...
    def resembling(self, fingerprint: bytes, group: int, least: float) -> list[tuple[float, float, int]]: ...

def spelled_for_json(value: object) -> str: ...
def free_idle_workspaces() -> None: ...
def fail_allocation(number: int) -> None: ...
