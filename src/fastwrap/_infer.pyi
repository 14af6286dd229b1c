from collections.abc import Callable, Container, Iterable, Sequence
from enum import IntEnum
from typing import Any, Final, Self, final

from typing_extensions import disjoint_base

from fastwrap._core import FlatPage

__test__: dict[str, str]
_Span = tuple[int, int]

_Matches = dict[int, int]
_Hits = Sequence[tuple[int, float]]

LONGEST_MATCH: int

class Cut(IntEnum):
    IN_WORD = 0
    TOUCHING = 1
    SPACE_CUT = 2
    SEPARATOR_CUT = 3
    EDGE_CUT = 4
    LINE_CUT = 5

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

def split_words(phrase: str) -> list[str]: ...

@final
class Tokens:
    def __new__(cls, page: FlatPage, joins_wrapped_lines: bool, most: int) -> Tokens: ...
    def __len__(self) -> int: ...
    def span_of(self, start: int, end: int) -> _Span: ...
    def exact_span(self, start: int, end: int) -> _Span | None: ...
    def columns(self) -> tuple[Sequence[int], Sequence[int], Sequence[int], Sequence[int], Sequence[int]]: ...

@final
class ElementNames:
    def __new__(cls, page: FlatPage) -> ElementNames: ...
    def holding(self, words: Iterable[str]) -> list[tuple[int, int]]: ...

@final
class PhraseBook:
    def add_phrases(self, phrases: Iterable[str]) -> tuple[int, set[int]]: ...
    def add_step(self, kind: StepKind, a: int = 0, b: int = 0, c: int = 0) -> int: ...
    def add_pattern(self, step: int, first_flags: int, first_words: Iterable[int]) -> int: ...
    def spot(self, tokens: Tokens, marks: list[list[tuple[int, int]]]) -> Spotted: ...

@final
class Spotted:
    def __len__(self) -> int: ...
    def __getitem__(self, pattern: int, /) -> dict[int, int]: ...

LONGEST_MARKED: int

class Cover(IntEnum):
    ALL_ALIKE = 0
    ONE_VALUE = 1
    SOME_VALUES = 2
    ONE_ITEM = 3

class Shape(IntEnum):
    FILLS_ELEMENT = 0
    SPLITS_WORD = 1
    SPLITS_AT_SIGN = 2
    OPENS_MID_PHRASE = 3
    CLOSES_MID_PHRASE = 4
    HAS_LINES = 5
    IS_IN_TITLE = 6
    IS_A_LABEL = 7
    HOLDS_SEVERAL = 8
    IS_IN_A_FIELD = 9
    AT_BASE_RATE = 10
    IS_NEAR_HEADLINE = 11
    IS_BEFORE_HEADLINE = 12
    IS_TEMPLATE = 13
    IS_PART_OF_A_MATCH = 14
    IS_REPEATED = 15
    IS_WRAPPED = 16
    IS_PASSED_OVER = 17

class Role(IntEnum):
    PROPOSES = 1
    SHAPES = 2
    VOUCHES = 4
    MARKS_ITEM = 8

def longest_matches(matches: _Matches) -> list[_Span]: ...
def fingerprint(text: str) -> int: ...

@final
class Phrasing:
    def __new__(cls, tokens: Tokens, is_plain: bool) -> Phrasing: ...
    @property
    def title(self) -> _Span: ...
    def is_colon(self, token: int) -> bool: ...
    def span_of_node(self, node: int) -> _Span: ...
    def holder(self, first: int, stop: int) -> int: ...
    def cut_after(self, token: int, level: int) -> int: ...
    def cut_before(self, token: int, level: int) -> int: ...
    def trimmed(self, first: int, stop: int) -> _Span | None: ...
    def trimmed_spans(self, characters: Iterable[_Span]) -> list[_Span]: ...
    def pieces(self, level: int, first: int = 0, stop: int = -1, keeps_signs: bool = False) -> list[_Span]: ...

@final
class TableCells:
    def __new__(cls, page: FlatPage) -> TableCells: ...
    def __bool__(self) -> bool: ...
    def cell_around(self, node: int) -> tuple[int, int, int, int, int] | None: ...
    def headers_over(self, node: int) -> list[int]: ...

@final
class Labels:
    def __new__(cls, page: Phrasing, cells: TableCells, patterns: Iterable[_Matches]) -> Labels: ...

@disjoint_base
class Reach: ...

@disjoint_base
class PatternReach(Reach):
    def __new__(cls, page: Phrasing, spotted: Spotted, pattern: int) -> Self: ...

@final
class MatchReach(PatternReach): ...

@final
class NeighbourReach(PatternReach): ...

@final
class LeftReach(PatternReach): ...

@final
class RightReach(PatternReach): ...

@final
class LabelReach(PatternReach):
    def __new__(
        cls, page: Phrasing, spotted: Spotted, pattern: int, labels: Labels, void: dict[int, int], is_list: bool
    ) -> LabelReach: ...

@final
class ElementReach(Reach):
    def __new__(cls, page: Phrasing, spans: list[_Span], cover: Cover, longest: int = 0) -> ElementReach: ...

@final
class MentionReach(Reach):
    def __new__(cls, page: Phrasing, sources: list[_Span]) -> MentionReach: ...

@final
class Odds:
    def __new__(
        cls,
        prior: float,
        pulls: Sequence[float],
        groups: Sequence[int],
        absent: _Hits,
        mean: Callable[[_Hits], float] | None = None,
    ) -> Odds: ...
    def log_odds(self, hits: _Hits) -> float: ...
    def effects(self, hits: _Hits) -> list[tuple[int, float]]: ...

@final
class Candidate:
    def __new__(cls, start: int, stop: int, log_odds: float, text: str, value: Any, hits: _Hits) -> Candidate: ...
    start: Final[int]
    stop: Final[int]
    log_odds: Final[float]
    text: Final[str]
    value: Final[Any]
    @property
    def hits(self) -> _Hits: ...
    @property
    def span(self) -> _Span: ...
    def weighed(self, log_odds: float, hits: _Hits) -> Candidate: ...
    def overlaps(self, other: Candidate) -> bool: ...

@final
class Weigher:
    def __new__(
        cls,
        odds: Odds,
        roles: bytes,
        shapes: _Hits,
        *,
        longest: int,
        words: tuple[float, float],
        hopeless: float,
        floor: float,
        is_list: bool,
        is_text: bool,
        approximate: Callable[[str, _Hits], Iterable[tuple[int, float]]] | None,
    ) -> Weigher: ...
    def candidates(
        self,
        labels: Labels,
        found: list[tuple[int, Reach]],
        typed: Callable[[int, int, str], Any] | None,
        template: Container[int],
        wrapped: set[_Span],
        given: set[_Span] | None,
        headline: int,
        keeps_unlikely: bool,
    ) -> list[Candidate]: ...

@final
class Aggregate:
    attribute: Final[int]
    best: Final[Candidate]

def aggregated(attribute: int, candidates: Iterable[Candidate], floor: float) -> list[Aggregate]: ...
def in_reading_order(candidates: Iterable[Iterable[Candidate]], floor: float) -> list[Aggregate]: ...

@final
class Lattice:
    def __new__(
        cls, page: Phrasing, items: Iterable[Aggregate], places: list[tuple[int, Any, bool]] | None = None
    ) -> Lattice: ...
    items: Final[tuple[Aggregate, ...]]
    def bonds(self) -> list[float]: ...
    def distance(self, first: int, second: int) -> int: ...
    def windows(self, anchor: int, low_rival: int, high_rival: int) -> list[tuple[int, int, bool]]: ...

@final
class Choice:
    item: Final[int]
    candidate: Final[Candidate]
    gain: Final[float]

@final
class Vacancy:
    def __new__(
        cls, engagement: float, expectation: float, is_required: bool, is_list: bool, inside: int
    ) -> Vacancy: ...

@final
class Beam:
    def __new__(cls, lattice: Lattice, vacancies: Iterable[Vacancy], options: int, width: int) -> Beam: ...
    def search(
        self, anchor: int, low: int, high: int, choose_list: Callable[[int, Sequence[Choice]], Iterable[Choice]]
    ) -> list[tuple[tuple[Choice, ...], ...]]: ...

def fail_allocation(number: int) -> None: ...
