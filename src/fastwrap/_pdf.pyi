from collections.abc import Callable, Iterable, Sequence
from typing import Any, final

__test__: dict[str, str]

@final
class Rules:
    def __new__(cls, rules: Iterable[tuple[float, float, float, float]]) -> Rules: ...
    def divide_across(self, left: float, right: float, y: float, size: float) -> bool: ...
    def divide_down(self, top: float, bottom: float, left: float, right: float, size: float) -> bool: ...

@final
class Pdfium:
    def __new__(cls, address_of: Callable[[str], int]) -> Pdfium: ...

@final
class Drawings:
    def __new__(cls, library: Pdfium, page: int, matrix: Sequence[float]) -> Drawings: ...
    @property
    def rules(self) -> list[tuple[float, float, float, float]]: ...
    @property
    def picture_area(self) -> float: ...
    @property
    def has_colour(self) -> bool: ...

@final
class Pen: ...

@final
class Glyph: ...

@final
class PdfText:
    def __new__(cls, library: Pdfium, handle: int, matrix: Sequence[float]) -> PdfText: ...
    def angles(self) -> list[int]: ...

@final
class PdfWords:
    def __new__(
        cls,
        text: PdfText,
        drawings: Drawings,
        width: float,
        height: float,
        weight_and_slant: Callable[[bytes], tuple[bool, bool]],
    ) -> PdfWords: ...
    @property
    def is_scan(self) -> bool: ...
    def seen(
        self, pixels: Any, scale: float
    ) -> list[tuple[str, tuple[float, float, float, float], tuple[float, bool, bool, int, int], int, bool]]: ...

@final
class Strips:
    def __new__(cls, low: Any, high: Any, position: Any, width: float) -> Strips: ...
    def seek(
        self,
        probes: Iterable[tuple[Any, float]],
        start: Any,
        em: Any,
        least_gap: float,
        reach: float,
        takes_last: bool,
        found: Any,
        gaps: Any,
    ) -> None: ...

def are_alike(first: int, second: int) -> bool: ...
def count_company(edges: Any, order: Any, reach: float, company: Any) -> None: ...
def fail_allocation(number: int) -> None: ...
