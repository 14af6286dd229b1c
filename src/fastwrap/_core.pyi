from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, final

from fastwrap.base.limits import Limits
from fastwrap.plan.tables import Tables

LONGEST_CONCEPT: int
LONGEST_MATCH: int
MOST_MENTIONS: int
SIMD: str
USUAL_CURRENCY: int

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

class Axis(IntEnum):
    SELF_AXIS = 0
    CHILD_AXIS = 1
    DESCENDANT_AXIS = 2
    SUBTREE_AXIS = 3
    QUERY_AXIS = 4
    ROOT_AXIS = 5
    PARENT_AXIS = 6
    ANCESTOR_AXIS = 7
    LINEAGE_AXIS = 8
    FOLLOWING_AXIS = 9
    PRECEDING_AXIS = 10

class Claim(IntEnum):
    CLAIMS_NOTHING = 0
    CLAIMS_HTML = 1
    CLAIMS_XML = 2
    CLAIMS_JSON = 3

class ColumnKind(IntEnum):
    STRING_COLUMN = 0
    LIST_COLUMN = 1
    STRUCT_COLUMN = 2
    JSON_COLUMN = 3
    INTEGER_COLUMN = 4
    NUMBER_COLUMN = 5
    DATE_COLUMN = 6

class ConceptKind(IntEnum):
    WORDS_CONCEPT = 0
    REGEX_CONCEPT = 1
    NUMBER_CONCEPT = 2
    DATE_CONCEPT = 3

class Cut(IntEnum):
    IN_WORD = 0
    TOUCHING = 1
    SPACE_CUT = 2
    SEPARATOR_CUT = 3
    EDGE_CUT = 4
    LINE_CUT = 5

class DateOrder(IntEnum):
    DAY_FIRST = 0
    MONTH_FIRST = 1
    YEAR_FIRST = 2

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
    SPECIALISE = 7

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

class LinkKind(IntEnum):
    REPEAT = 0
    LAZY_REPEAT = 1
    MARK = 2
    TEXT_START = 3
    TEXT_END = 4
    LINE_START = 5
    LINE_END = 6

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

class StepKind(IntEnum):
    FLAG_STEP = 0
    NUMBER_STEP = 1
    PHRASE_STEP = 2
    MARK_STEP = 3
    SEQUENCE_STEP = 4
    CHOICE_STEP = 5
    REPEAT_STEP = 6
    CUT_STEP = 7
    TOUCH_STEP = 8
    UNLESS_STEP = 9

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

class TokenFlag(IntEnum):
    LOWER_WORD = 1
    CAPITAL_WORD = 2
    UPPER_WORD = 4
    MIXED_WORD = 8
    CASELESS_WORD = 16
    ONE_CAPITAL = 32
    ANY_WORD = 63
    DIGITS = 64
    SIGN = 128
    LINE_BREAK = 256
    SPACED = 512
    AT_EDGE = 1024
    SEPARATOR = 2048

class Trust(IntEnum):
    ALWAYS_SCALES = 0
    SCALES_MONEY = 1
    SCALES_BEFORE_CURRENCY = 2
    UNIT_OR_SCALE = 3
    NEVER_SCALES = 4

class ValueType(IntEnum):
    TEXT_VALUE = 0
    INTEGER_VALUE = 1
    NUMBER_VALUE = 2
    DATE_VALUE = 3
    URL_VALUE = 4

class Wide(IntEnum):
    NO_WIDE = 0
    ALL_WIDE = 1
    UNKNOWN_WIDE = 2

_Instance = tuple[int, int, int, int | None, int | None, str]

def as_page_text(text: str) -> str: ...
def find_gzip_header(data: bytes, start: int) -> int: ...
def json_string(text: str) -> bytes: ...
def looks_binary(data: bytes) -> bool: ...
def is_html_tag(name: str) -> bool: ...
def magnitude_entry(exponent: int, touching: Trust, apart: Trust) -> int: ...
def pieces_made_of(tokens: Tokens, sources: list[tuple[int, int]], least_cut: int) -> list[tuple[int, int]]: ...
def split_words(phrase: str) -> list[str]: ...
def syntax_of(body: bytes, claim: Claim) -> int: ...

@final
class Decoded:
    def __new__(cls, utf8: bytes, syntax: int = ..., charset: str = ...) -> Decoded: ...
    @property
    def utf8(self) -> bytes: ...
    @property
    def syntax(self) -> int: ...
    @property
    def charset(self) -> str: ...

@final
class FlatPage:
    def __new__(cls, page: Decoded, limits: Limits, always_repair: bool) -> FlatPage: ...
    def __len__(self) -> int: ...
    @property
    def repaired(self) -> bool: ...
    @property
    def syntax(self) -> int: ...
    @property
    def charset(self) -> str: ...
    def seams(self) -> dict[int, int]: ...
    def tag_names(self) -> list[str]: ...
    def text(self) -> str: ...
    def column(self, name: str) -> memoryview: ...
    def attributes(self, node: int) -> dict[str, str]: ...
    def raw_content(self, node: int) -> str | None: ...

@final
class Engine:
    def __new__(cls, tables: Tables, limits: Limits) -> Engine: ...
    def rows(self, page: Decoded | FlatPage, url: str | None) -> list[dict[str, Any]]: ...
    def instances(self, page: Decoded | FlatPage) -> tuple[list[list[tuple[int, int]]], list[list[_Instance]]]: ...
    def explain(self, page: Decoded | FlatPage, slots: Sequence[int]) -> tuple[list[list[int]], dict[int, str]]: ...
    def profile(self, page: Decoded, url: str | None) -> tuple[bool, list[int], list[list[int]]]: ...

@final
class Batch:
    def __new__(cls, engine: Engine, columns: Sequence[tuple[int, int]] = ()) -> Batch: ...
    def rows(self, page: Decoded | FlatPage, url: str | None) -> list[dict[str, Any]]: ...
    def add_json(self, page: Decoded | FlatPage, url: str | None, opening: bytes) -> int: ...
    def add_arrow(self, page: Decoded | FlatPage, url: str | None) -> int: ...
    def add_null_row(self) -> None: ...
    def size(self) -> int: ...
    def take_json(self) -> bytes: ...
    def take_arrow(self) -> list[tuple[int, bytes, bytes, bytes]]: ...
    def tally(self) -> list[tuple[int, ...]]: ...

@final
class Tokens:
    def __new__(cls, page: FlatPage, joins_wrapped_lines: bool, most: int) -> Tokens: ...
    def __len__(self) -> int: ...
    def columns(self) -> tuple[Sequence[int], Sequence[int], Sequence[int], Sequence[int], Sequence[int]]: ...
    def cuts(self, least: int) -> list[int]: ...

@final
class PhraseBook:
    def add_phrases(self, phrases: Iterable[str]) -> tuple[int, set[int]]: ...
    def add_step(self, kind: StepKind, a: int = 0, b: int = 0, c: int = 0) -> int: ...
    def add_pattern(self, step: int, first_flags: int, first_words: Iterable[int]) -> int: ...
    def spot(self, tokens: Tokens, marks: list[list[tuple[int, int]]]) -> list[dict[int, int]]: ...
