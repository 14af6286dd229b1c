"""A text together with what its markup or its look says about the numbers in it, and its value as a type."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from html import escape
from typing import Any, NamedTuple

from fastwrap._core import Seam
from fastwrap.engine.wrapper import Wrapper

WHOLE_TEXT = "value(S, X) <- document(_, S), subelem(S, ., X)."
FIRST_NUMBER = r'value(S, X) <- document(_, S), subtext(S, "\var[Y]", X), isNumber(Y).'
_CONTENT = 'value(S, X) <- document(_, S), subelem(S, css("meta::attr(content)"), X).'

_OPENINGS: dict[int, str] = {Seam.JOINED: "<span>", Seam.RAISED: "<sup>", Seam.NOTE: "<sup><a>", Seam.CELL: ""}
_CLOSINGS: dict[int, str] = {Seam.JOINED: "</span>", Seam.RAISED: "</sup>", Seam.NOTE: "</a></sup>", Seam.CELL: ""}
_SIGNS_BEFORE = re.compile(r"(?m)^[^\w\n]{0,4}\Z")
_SIGNS_AFTER = re.compile(r"(?m)[^\w\n]{0,4}$")
_NEGATING = re.compile("[-\u2212(](?! )")
_DIGIT_BEFORE = re.compile(r"\d[ .,]?\Z")


class Passage(NamedTuple):
    text: str
    seams: tuple[tuple[int, int], ...] = ()  # offsets in order, each with its Seam

    def _seams_in(self, start: int, end: int) -> tuple[tuple[int, int], ...]:
        return self.seams[bisect_left(self.seams, (start,)) : bisect_left(self.seams, (end,))]

    def part(self, start: int, end: int) -> "Passage":
        inside = self._seams_in(start, end)
        return Passage(self.text[start:end], inside and tuple((offset - start, seam) for offset, seam in inside))

    def with_its_signs(self, start: int, end: int) -> "Passage":
        """The part, or its whole line if that only adds signs, which may be a minus or brackets."""
        before = _SIGNS_BEFORE.search(self.text, max(start - 4, 0), start)
        if before and _NEGATING.search(before[0]) and (after := _SIGNS_AFTER.match(self.text, end)):
            return self.part(before.start(), after.end())
        return self.part(start, end)

    def cuts_a_number(self, start: int, end: int) -> bool:
        """Whether one of these places divides digits from the raised or adjoining digits that belong to them."""
        for offset, seam in self._seams_in(start - 2, end + 2):
            is_outside = seam in (Seam.JOINED, Seam.RAISED) and not start < offset < end
            if (
                is_outside
                and _DIGIT_BEFORE.search(self.text, max(offset - 2, 0), offset)
                and self.text[offset].isdigit()
            ):
                return True
        return False

    def as_markup(self) -> str:
        """One block, for use inside a `pre`, in which the engine finds the same text and the same seams."""
        text = self.text.replace("\r", " ").replace("\0", " ")
        if not self.seams:
            return f"<div>{escape(text)}</div>"
        starts = [offset for offset, _ in self.seams]
        parts = [escape(text[: starts[0]])]
        for (start, seam), end in zip(self.seams, [*starts[1:], len(text)], strict=False):
            parts += [_OPENINGS[seam], escape(text[start:end]), _CLOSINGS[seam]]
        is_cell = self.seams[:1] == ((0, Seam.CELL),)
        return f"<table><td>{''.join(parts)}</table>" if is_cell else f"<div>{''.join(parts)}</div>"


@cache
def _reader(kind: str, locale: str, rule: str) -> Wrapper:
    return Wrapper(f"{rule}\n@one value\n@type value {kind}\n" + (f'@locale "{locale}"' if locale else ""))


@lru_cache(4096)
def read_passage(passage: Passage, kind: str, locale: str, rule: str = WHOLE_TEXT, language: str = "") -> Any:
    text = passage.text
    is_bare = not passage.seams and text.isascii() and text.isdigit() and len(text) < 16
    if is_bare and kind in ("integer", "number") and rule in (WHOLE_TEXT, FIRST_NUMBER):
        return int(text) if kind == "integer" else float(text)
    return _reader(kind, locale, rule).extract(f'<html lang="{escape(language)}"><pre>{passage.as_markup()}')["value"]


@lru_cache(4096)
def read_attribute(text: str, kind: str, locale: str, language: str) -> Any:
    """Of what is written for machines."""
    return _reader(kind, locale, _CONTENT).extract(f'<html lang="{escape(language)}"><meta content="{escape(text)}">')[
        "value"
    ]
