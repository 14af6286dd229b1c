from collections.abc import Sequence
from enum import IntEnum
from typing import Any, final

from fastwrap.limits import Limits
from fastwrap.plan.tables import Tables

SIMD: str

class AttributeKind(IntEnum):
    WRITTEN = 0
    ELEMENT_TEXT = 1
    OWN_TEXT = 2
    TAG_NAME = 3

class Axis(IntEnum):
    SELF_AXIS = 0
    CHILD_AXIS = 1
    DESCENDANT_AXIS = 2

class ColumnKind(IntEnum):
    STRING_COLUMN = 0
    LIST_COLUMN = 1
    STRUCT_COLUMN = 2
    JSON_COLUMN = 3

class Extraction(IntEnum):
    SUBELEM = 0
    SUBSQ = 1
    SUBSPLIT = 2
    SUBTEXT = 3
    SUBATT = 4
    SPECIALISE = 5

class FieldKind(IntEnum):
    INSTANCES = 0
    OWN_VALUE = 1
    OWN_ATTRIBUTE = 2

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

class LinkKind(IntEnum):
    REPEAT = 0
    LAZY_REPEAT = 1
    MARK = 2
    TEXT_START = 3
    TEXT_END = 4
    LINE_START = 5
    LINE_END = 6

class Side(IntEnum):
    WHOLE_RUN = 0
    RUN_START = 1
    RUN_END = 2

class SpanKind(IntEnum):
    NODE = 0
    RUN = 1
    TEXT = 2
    STRING = 3

class TestKind(IntEnum):
    BOTH = 0
    HAS_ATTRIBUTE = 1
    EQUALS = 2
    INCLUDES = 3
    HAS_WORD = 4
    MATCHES = 5

class Wide(IntEnum):
    NO_WIDE = 0
    ALL_WIDE = 1
    UNKNOWN_WIDE = 2

_Instance = tuple[int, int, int, int | None, int | None, str]

def find_gzip_header(data: bytes, start: int) -> int: ...
def looks_binary(data: bytes) -> bool: ...

@final
class FlatPage:
    def __new__(cls, source: bytes, limits: Limits, always_repair: bool) -> FlatPage: ...
    def __len__(self) -> int: ...
    @property
    def repaired(self) -> bool: ...
    def tag_names(self) -> list[str]: ...
    def text(self) -> str: ...
    def column(self, name: str) -> memoryview: ...
    def attributes(self, node: int) -> dict[str, str]: ...
    def raw_content(self, node: int) -> str: ...

@final
class Engine:
    def __new__(cls, tables: Tables, limits: Limits) -> Engine: ...
    def rows(self, page: bytes | FlatPage) -> list[dict[str, Any]]: ...
    def instances(self, page: bytes | FlatPage) -> tuple[list[list[tuple[int, int]]], list[list[_Instance]]]: ...

@final
class Batch:
    def __new__(cls, engine: Engine, columns: Sequence[tuple[int, int]] = ()) -> Batch: ...
    def rows(self, page: bytes | FlatPage) -> list[dict[str, Any]]: ...
    def add_json(self, page: bytes | FlatPage, opening: bytes) -> int: ...
    def add_arrow(self, page: bytes | FlatPage) -> int: ...
    def add_null_row(self) -> None: ...
    def size(self) -> int: ...
    def take_json(self) -> bytes: ...
    def take_arrow(self) -> list[tuple[int, bytes, bytes, bytes]]: ...
    def tally(self) -> list[tuple[int, ...]]: ...
