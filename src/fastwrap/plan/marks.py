r"""Lets RE2 see what it cannot find itself: a concept's mentions, and word boundaries outside ASCII.

The kernels put marks into a copy of the text at those places, and the expression is rewritten to require them where
it has \var or \b, and to step over them anywhere else. They are Unicode noncharacters, which no text is meant to hold.
"""

from collections.abc import Sequence

from fastwrap.elog.regex import Token

_BOUNDARY = "\ufdef"
_ANY_MARK = "\ufdd0-\ufdef"
_SKIP = f"[{_ANY_MARK}]*"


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
