"""Runs string paths on RE2."""

from collections.abc import Iterator, Sequence
from typing import Any

from fastwrap.elog.regex import Token, group_names, unusable
from fastwrap.errors import FastwrapError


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


def spell(tokens: Sequence[Token], whole: bool) -> str:
    spelled = "".join(token.re2 for token in tokens)
    return rf"\A(?s:{spelled})\z" if whole else spelled


class Re2Matcher:
    """Gives, for each match, the offsets of the target and then those of each variable's group."""

    def __init__(self, written: str, tokens: tuple[Token, ...], whole: bool, target: str, variables: Sequence[str]):
        names = group_names(tokens)
        self._groups = [names.index(name) + 1 if name in names else 0 for name in (target, *variables)]
        self._whole = whole
        self._compiled = compile_re2(spell(tokens, whole), written)

    def find(self, text: memoryview, most: int) -> Iterator[list[int]]:
        for found in self._compiled.finditer(text):
            start, end = found.span()
            if start != end or self._whole:
                offsets = [offset for group in self._groups for offset in found.span(group)]
                if offsets[0] >= 0:
                    yield offsets
                    most -= 1
                    if not most:
                        return
