r"""Lets RE2 see what it cannot find itself: a concept's mentions, and word boundaries outside ASCII.

Marks are put into a copy of the text at those places, and the expression is rewritten to require them where it has
\var or \b, and to step over them anywhere else. They are Unicode noncharacters, which no text is meant to hold.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from fastwrap.elog.regex import Token

MOST_MENTIONS = 15
_MARK_BYTES = 3
_BOUNDARY = "\ufdef"
_ANY_MARK = "\ufdd0-\ufdef"
_SKIP = f"[{_ANY_MARK}]*"
_STRAY_MARK = re.compile(rb"\xef\xb7[\x90-\xaf]")


def _opener(number: int) -> str:
    return chr(0xFDD0 + 2 * number)


def _closer(number: int) -> str:
    return chr(0xFDD1 + 2 * number)


def spell_for_marks(tokens: Sequence[Token], *, dot_is_all: bool) -> str:
    spelled, mentions, dot_modes = [], 0, [dot_is_all]
    for token in tokens:
        if token.kind in ("open", "flags"):
            added, _, removed = token.re2.partition("-")
            mode = "s" in added or (dot_modes[-1] and "s" not in removed)
            dot_modes[-1:] = [dot_modes[-1], mode] if token.kind == "open" else [mode]
        elif token.kind == "close":
            dot_modes.pop()
        if token.kind == "mention":
            spelled.append(f"(?:{_SKIP}{_opener(mentions)}([^{_closer(mentions)}]*){_closer(mentions)})")
            mentions += 1
        elif token.kind == "dot":
            spelled.append(f"(?:{_SKIP}[^{_ANY_MARK}{'' if dot_modes[-1] else chr(10)}])")
        elif token.kind in ("char", "class"):
            spelled.append(
                f"(?:{_SKIP}{token.re2.replace('[^', f'[^{_ANY_MARK}', 1) if token.re2[:2] == '[^' else token.re2})"
            )
        elif token.re2 == r"\b":
            spelled.append(f"(?:{_SKIP}?{_BOUNDARY})")
        else:
            spelled.append(f"(?:{_SKIP}{token.re2})" if token.re2 in ("$", r"\z") else token.re2)
    return "".join(spelled)


class MarkedText:
    def __init__(self, text: memoryview, mentions: Sequence[Sequence[int]], boundaries: Iterable[int]):
        plain = _STRAY_MARK.sub("\ufffd".encode(), text)
        # At one place, mentions close before a boundary and open after it. A boundary has a mark for each side.
        marks = [(offset, 1, _BOUNDARY) for offset in boundaries] * 2
        for number, offsets in enumerate(mentions):
            marks += [(offset, 2, _opener(number)) for offset in offsets[::2]]
            marks += [(offset, 0, _closer(number)) for offset in offsets[1::2]]
        parts, copied = [], 0
        self._mark_offsets: list[int] = []
        for offset, _, mark in sorted(marks):
            parts += [plain[copied:offset], mark.encode()]
            self._mark_offsets.append(offset + _MARK_BYTES * len(self._mark_offsets))
            copied = offset
        self.text = b"".join([*parts, plain[copied:]])

    def original(self, offset: int) -> int:
        return offset - _MARK_BYTES * bisect_left(self._mark_offsets, offset)
