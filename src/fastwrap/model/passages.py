"""A text together with what its markup or its look says about the numbers in it."""

import re
from bisect import bisect_left
from html import escape
from typing import NamedTuple

from fastwrap._core import Seam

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
        text = re.sub("[\r\0]", " ", self.text)
        starts = [offset for offset, _ in self.seams]
        parts = [escape(text[: starts[0]] if starts else text)]
        for (start, seam), end in zip(self.seams, [*starts[1:], len(text)], strict=False):
            parts += [_OPENINGS[seam], escape(text[start:end]), _CLOSINGS[seam]]
        is_cell = self.seams[:1] == ((0, Seam.CELL),)
        return f"<table><td>{''.join(parts)}</table>" if is_cell else f"<div>{''.join(parts)}</div>"
