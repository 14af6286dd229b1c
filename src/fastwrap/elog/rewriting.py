"""Brings a wrapper's text in line with a changed program, and leaves its comments and other statements as typed."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from fastwrap.elog.parser import means_the_input, parse
from fastwrap.elog.printer import serialise_directive, serialise_rule
from fastwrap.elog.program import Program
from fastwrap.elog.syntax import Clause, DirectiveLine, placed_statements

_PIECE = re.compile(r'"(?:[^"\\\n]|\\.)*"|(?P<comment>%.*)|\S')
_REST_OF_LINE = re.compile(r"[^\S\n]*(?:%.*)?\n")


class _Change(NamedTuple):
    start: int
    end: int
    text: str


def _replacing(text: str, start: int, end: int, spelled: str) -> _Change:
    """A comment inside the statement moves above it."""
    pieces = [*_PIECE.finditer(text, start, end)]
    end = max(piece.end() for piece in pieces if not piece["comment"])
    comments = "".join(f"{piece[0]}\n" for piece in pieces if piece["comment"] and piece.start() < end)
    return _Change(start, end + (not spelled and text.startswith("\n", end)), comments + spelled)


def _after(text: str, span: tuple[int, int], spelled: str) -> _Change:
    end = _replacing(text, *span, " ").end
    if rest := _REST_OF_LINE.match(text, end):
        return _Change(rest.end(), rest.end(), f"{spelled}\n")
    return _Change(end, end, f"\n{spelled}\n")


def _changes(
    text: str, spans: Sequence[tuple[int, int]], old: list[str], new: list[str], top: int
) -> Iterator[_Change]:
    for kind, start, stop, new_start, new_stop in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        pairs = zip_longest(spans[start:stop], new[new_start:new_stop], fillvalue="") if kind != "equal" else ()
        for span, spelled in pairs:
            if isinstance(span, tuple):
                yield _replacing(text, *span, spelled)
            else:
                yield _after(text, spans[stop - 1], spelled) if stop else _Change(top, top, f"{spelled}\n")


def rewrite(text: str, program: Program) -> str:
    if bool(text) and not text.endswith("\n"):
        text += "\n"
    old, placed = parse(text), [*placed_statements(text)]
    rules = [span for each, span in placed if isinstance(each, Clause) and not means_the_input(each)]
    directives = [span for each, span in placed if isinstance(each, DirectiveLine)]
    top = placed[0][1][0] if placed else len(text)
    changes = [
        *_changes(
            text,
            directives,
            [*map(serialise_directive, old.directives)],
            [*map(serialise_directive, program.directives)],
            top,
        ),
        *_changes(
            text,
            rules,
            [*map(serialise_rule, old.rules)],
            [*map(serialise_rule, program.rules)],
            rules[0][0] if rules else len(text),
        ),
    ]
    pieces, at = [], 0
    for start, end, spelled in sorted(changes, key=lambda change: change[:2]):
        pieces += [text[at:start], spelled]
        at = max(at, end)
    return "".join([*pieces, text[at:]])
