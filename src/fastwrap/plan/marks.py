r"""Lets RE2 see what it cannot find itself: a concept's mentions, and word boundaries outside ASCII.

The kernels put marks into a copy of the text at those places, and the expression is rewritten to require them where
it has \var or \b, and to step over them anywhere else. They are Unicode noncharacters, which no text is meant to hold.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from fastwrap.elog.regex import Token

_BOUNDARY = "\ufdef"
_ANY_MARK = "\ufdd0-\ufdef"
_SKIP = f"[{_ANY_MARK}]*"
_ANCHOR_ORDER = {"^": -1, r"\A": -1, "$": 1, r"\z": 1}


def _opener(number: int) -> str:
    return chr(0xFDD0 + 2 * number)


def _closer(number: int) -> str:
    return chr(0xFDD1 + 2 * number)


class WordEnds(NamedTuple):
    """Whether a text starts, and whether it ends, with a word."""

    at_start: bool = False
    at_end: bool = False

    @classmethod
    def of(cls, marked: memoryview) -> "WordEnds":
        mark = _BOUNDARY.encode()
        return cls(marked[: len(mark)] == mark, marked[-len(mark) :] == mark)


def _in_order_of_marks(tokens: Sequence[Token]) -> Iterator[Token]:
    r"""Anchors at one place commute. \b takes a mark, so it must come after ^, and before $, which passes all marks."""
    for is_anchor, run in groupby(tokens, lambda token: token.kind == "anchor"):
        anchors = list(run)
        if is_anchor:
            anchors = list({token.re2: token for token in anchors}.values())
            anchors.sort(key=lambda token: _ANCHOR_ORDER.get(token.re2, 0))
        yield from anchors


def spell_for_marks(tokens: Sequence[Token], word_ends: WordEnds, *, dot_is_all: bool) -> str:
    # At an end of the text, another anchor in another group may have taken the boundary's marks, or may need them left.
    boundary = f"{_SKIP}?{_BOUNDARY}"
    if word_ends.at_start:
        boundary += r"|\A"
    if word_ends.at_end:
        boundary += r"|\z"
    spelled, mentions, dot_modes = [], 0, [dot_is_all]
    for token in _in_order_of_marks(tokens):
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
            spelled.append(f"(?:{boundary})")
        else:
            spelled.append(f"(?:{_SKIP}{token.re2})" if token.re2 in ("$", r"\z") else token.re2)
    return "".join(spelled)
