"""Runs string paths on RE2."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from fastwrap.elog.regex import Token, group_names, is_word_character, read_regex, unusable
from fastwrap.errors import FastwrapError
from fastwrap.plan.marks import MOST_MENTIONS, MarkedText, spell_for_marks

Mentions = Sequence[Sequence[int]]  # for each \var, the starts and ends of its concept's mentions

_LONGEST_EXTENSION = 64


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


@cache
def _words() -> Any:
    return compile_re2(read_regex(r"\w")[0].re2 + "+", "")


class Re2Matcher:
    """Gives, for each match, the offsets of the target and then those of each variable's group."""

    def __init__(self, written: str, tokens: tuple[Token, ...], whole: bool, target: str, variables: Sequence[str]):
        names, spellings = group_names(tokens), [token.re2 for token in tokens]
        mentions = [token for token in tokens if token.kind == "mention"]
        if len(mentions) > MOST_MENTIONS or (mentions and r"\B" in spellings):
            raise unusable(written, mentions[0].at, rf"it can have at most {MOST_MENTIONS} \var, and with them no \B")
        self._groups = [names.index(name) + 1 if name in names else 0 for name in (target, *variables)]
        self._whole = whole
        self._has_boundaries = r"\b" in spellings and r"\B" not in spellings
        self._plain = None if mentions else self._compile("".join(spellings), written)
        self._marked = None
        if mentions or self._has_boundaries:
            ending = [Token("anchor", r"\z", 0)] * whole
            inner = [Token("open", "(?:", 0), *tokens, Token("close", ")", 0), *ending]
            self._marked = self._compile(spell_for_marks(inner, dot_is_all=whole), written)

    def _compile(self, spelled: str, written: str) -> Any:
        return compile_re2(rf"\A(?s:{spelled})\z" if self._whole else spelled, written)

    def _offsets(self, text: memoryview, mentions: Mentions) -> Iterator[list[int]]:
        if self._marked is None or (self._plain is not None and bytes(text).isascii()):
            assert self._plain is not None
            for found in self._plain.finditer(text):
                yield [offset for group in (0, *self._groups) for offset in found.span(group)]
            return
        words = _words().finditer(text) if self._has_boundaries else ()
        marked = MarkedText(text, mentions, (offset for word in words for offset in word.span()))
        for found in self._marked.finditer(marked.text):
            yield [marked.original(offset) for group in (0, *self._groups) for offset in found.span(group)]

    def find(self, text: memoryview, most: int, mentions: Mentions) -> Iterator[list[int]]:
        counting = (
            each[2:] for each in self._offsets(text, mentions) if (each[0] != each[1] or self._whole) and each[2] >= 0
        )
        return islice(counting, most)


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

    def find(self, text: memoryview, most: int, _mentions: Mentions) -> Iterator[tuple[int, int]]:
        at = 0
        while most and at < len(text) and (found := self._anywhere.search(text, at)):
            start, end = found.span()
            at = start + 1
            if self._is_edge(text, start):
                longest = min(end + _LONGEST_EXTENSION * self._has_choices, len(text))
                for stop in range(longest, max(start, end - _LONGEST_EXTENSION), -1):
                    if self._is_edge(text, stop) and (stop == end or self._whole.search(text[start:stop])):
                        yield start, stop
                        at, most = stop, most - 1
                        break
