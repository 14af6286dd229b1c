"""Runs string paths on RE2."""

from collections.abc import Iterator, Sequence
from itertools import product, starmap
from typing import Any

from fastwrap._core import MOST_MENTIONS
from fastwrap.base.errors import FastwrapError
from fastwrap.elog.regex import Token, group_names, is_word_character, read_regex, unusable
from fastwrap.plan.marks import WordEnds, spell_for_marks

_LONGEST_EXTENSION = 64
_NO_WORD_ENDS = WordEnds()


def compile_re2(spelled: str, written: str) -> Any:
    import re2

    if not hasattr(re2, "FallbackPattern"):
        raise FastwrapError(
            "the module re2 is google-re2, but fastwrap needs pyre2, which installs under the same name; "
            "run: pip uninstall google-re2 && pip install --force-reinstall pyre2"
        )
    try:
        compiled = re2.compile(spelled.encode(), re2.UNICODE)
    except (re2.error, ValueError) as error:
        # A ValueError comes from `re`, to which pyre2 hands what RE2 refuses.
        why = str(error).partition(":")[0] if isinstance(error, re2.error) else ""
        raise unusable(written, 0, why if why and "UNICODE" not in why else "RE2 cannot run it") from None
    if not isinstance(compiled, re2.Pattern):
        raise unusable(written, 0, "RE2 cannot run it")
    return compiled


class Re2Matcher:
    def __init__(self, written: str, tokens: tuple[Token, ...], whole: bool, target: str, variables: Sequence[str]):
        names, spellings = group_names(tokens), [token.re2 for token in tokens]
        mentions = [token for token in tokens if token.kind == "mention"]
        if len(mentions) > MOST_MENTIONS or (mentions and r"\B" in spellings):
            raise unusable(written, mentions[0].at, rf"it can have at most {MOST_MENTIONS} \var, and with them no \B")
        self._groups = [0, *(names.index(name) + 1 if name in names else 0 for name in (target, *variables))]
        self._whole = whole
        self.has_boundaries = r"\b" in spellings and r"\B" not in spellings
        self._plain = None if mentions else self._compile("".join(spellings), written)
        self._marked: dict[WordEnds, Any] = {}
        self._needs_word_ends = self.has_boundaries and not {"^", "$", r"\A", r"\z"}.isdisjoint(spellings)
        if mentions or self.has_boundaries:
            ending = [Token("anchor", r"\z", 0)] if whole else []
            inner = [Token("open", "(?:", 0), *tokens, Token("close", ")", 0), *ending]
            cases = starmap(WordEnds, product((False, True), repeat=2)) if self._needs_word_ends else [WordEnds()]
            for word_ends in cases:
                self._marked[word_ends] = self._compile(spell_for_marks(inner, word_ends, dot_is_all=whole), written)

    def _compile(self, spelled: str, written: str) -> Any:
        return compile_re2(rf"\A(?s:{spelled})\z" if self._whole else spelled, written)

    def find(self, text: memoryview, is_marked: bool) -> Iterator[list[int]]:
        word_ends = WordEnds.of(text) if is_marked and self._needs_word_ends else _NO_WORD_ENDS
        expression: Any = self._marked[word_ends] if is_marked else self._plain
        for found in expression.finditer(text):
            yield [offset for group in self._groups for offset in found.span(group)]


class MentionFinder:
    """The mentions of a concept that is a regular expression: leftmost, longest, and never part of a word."""

    def __init__(self, written: str):
        tokens = read_regex(written)
        spelled = "".join(token.re2 for token in tokens)
        self._anywhere = compile_re2(spelled, written)
        self._whole = compile_re2(rf"\A(?:{spelled})\z", written)
        # RE2 takes the first alternative that fits, not the longest.
        self._has_choices = any(token.kind == "or" or token.re2.endswith("}?") for token in tokens)

    @staticmethod
    def _is_edge(text: memoryview, offset: int) -> bool:
        if offset < len(text) and text[offset] & 0xC0 == 0x80:
            return False
        before, after = (
            str(text[max(offset - 4, 0) : offset], "utf-8", "ignore"),
            str(text[offset : offset + 4], "utf-8", "ignore"),
        )
        pair = before[-1:] + after[:1]
        return len(pair) < 2 or not all(
            is_word_character(c) and not c.isdigit() and c != "_" and c < "\u2e80" for c in pair
        )

    def _end_of_mention(self, text: memoryview, start: int, end: int) -> int:
        """`start` if there is none here."""
        if self._is_edge(text, start):
            longest = min(end + _LONGEST_EXTENSION * self._has_choices, len(text))
            for stop in range(longest, max(start, end - _LONGEST_EXTENSION), -1):
                if self._is_edge(text, stop) and (stop == end or self._whole.search(text[start:stop])):
                    return stop
        return start

    def find(self, text: memoryview, _is_marked: bool) -> Iterator[tuple[int, int, int, int]]:
        """A search that fails gives an empty match, so that the kernel can charge for it."""
        at = 0
        while at < len(text) and (found := self._anywhere.search(text, at)):
            start, stop = found.start(), self._end_of_mention(text, *found.span())
            yield start, stop, start, stop
            at = max(stop, start + 1)
