r"""Reads a regular expression into tokens, and spells them as RE2 will run them.

RE2's own \w, \d and \s are ASCII, and pyre2 hands some valid expressions to `re`, so every class is spelled out here.
"""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

from fastwrap._core import as_page_text
from fastwrap.elog.source import Mistake, within

UNBOUNDED = 2**31 - 1


class Token(NamedTuple):
    kind: Literal["char", "class", "dot", "open", "close", "flags", "or", "repeat", "anchor", "mention"]
    re2: str
    at: int
    name: str = ""  # of a group; for a char, the character
    least: int = 1
    most: int = 1


_SPACES = "\\x09-\\x0d\\x20\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
_SHORTHANDS = {"d": r"\p{Nd}", "w": r"_\p{L}\p{M}\p{Nd}", "s": _SPACES}
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "v": "\v", "a": "\a"}
_ANCHORS = {"^": "^", "$": "$", r"\A": r"\A", r"\z": r"\z", r"\Z": r"\z", r"\b": r"\b", r"\B": r"\B"}

_ESCAPE = r"\\(?:x\{\w*\}|x\w\w|u\w{4}|U\w{8}|0[0-7]{0,2}|[pP]\{[^}]*\}|[pP].|.)"
_TOKEN = re.compile(
    rf"""\\var\[(?P<mention>\w*)\] | (?P<quoted>\\Q.*?(?:\\E|\Z)) | (?P<anchor>[$^]|\\[AzZbB]) | (?P<escape>{_ESCAPE})
    | (?P<set>\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\])
    | (?P<look>\(\?<?[=!]) | \(\?P?<(?P<named>\w*)> | (?P<flags>\(\?[a-zA-Z-]+\)) | (?P<open>\((?:\?[a-zA-Z-]*:)?)
    | (?P<repeat>(?:[*+?]|\{{(?:[0-9]+,?[0-9]*|,[0-9]+)\}})\??) | (?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_MEMBER = re.compile(rf"\[:\^?\w+:\]|{_ESCAPE}|.", re.DOTALL)


def unusable(text: str, offset: int, why: str) -> Mistake:
    return Mistake(f'the regular expression "{text}" cannot be used: {why}', within(text, offset))


def spell_character(character: str) -> str:
    return character if character.isalnum() or not character.isascii() else f"\\x{ord(character):02x}"


def is_word_character(character: str) -> bool:
    category = unicodedata.category(character)
    return character == "_" or category[0] in "LM" or category == "Nd"


@cache
def _complement(shorthand: str) -> str:
    r"""The ranges outside \w or \s, for use inside a class, where RE2 cannot negate a union."""
    inside: Callable[[str], object] = is_word_character if shorthand == "w" else re.compile(f"[{_SPACES}]").match
    last = sys.maxunicode if shorthand == "w" else 0x3001
    ranges = []
    for excluded, run in groupby(map(chr, range(last + 1)), lambda character: bool(inside(character))):
        if not excluded:
            first, *rest = run
            final = rest[-1] if rest else first
            ranges.append(
                f"{spell_character(first)}-{spell_character(chr(sys.maxunicode) if ord(final) == last else final)}"
            )
    return "".join(ranges)


def _escaped_character(text: str, at: int, escape: str) -> str:
    letter = escape[1]
    if letter in "xuU0":
        try:
            character = chr(int(escape[1:], 8) if letter == "0" else int(escape[2:].strip("{}"), 16))
            character.encode()
        except (ValueError, OverflowError):
            raise unusable(text, at, f"{escape} is not a character") from None
        return character
    if letter.isdigit() or letter == "k":
        raise unusable(text, at, "RE2 has no backreferences")
    if letter.isascii() and letter.isalpha() and letter not in _CONTROLS:
        raise unusable(text, at, f"RE2 has no {escape}")
    return _CONTROLS.get(letter, letter)


def _member(text: str, at: int, member: str) -> str:
    if not member.startswith("\\"):
        return member if member == "-" or len(member) > 1 else spell_character(member)
    letter = member[1]
    if letter in "pP":
        return member
    if letter in "WS":
        return _complement(letter.lower())
    special = _SHORTHANDS | {"D": r"\P{Nd}", "b": r"\x08"}
    return special.get(letter) or spell_character(_escaped_character(text, at, member))


def _set(text: str, at: int, written: str) -> Token:
    opening = "[^" if written.startswith("[^") else "["
    members = _MEMBER.findall(written[len(opening) : -1])
    for index, member in enumerate(members):
        beside = members[max(index - 1, 0) : index + 2]
        if member == "-" and any(re.fullmatch(r"\\[dws]|\\p.*", other, re.IGNORECASE) for other in beside):
            members[index] = r"\-"  # next to a class it cannot make a range
    return Token("class", opening + "".join(_member(text, at, member) for member in members) + "]", at)


def _character(character: str, at: int) -> Token:
    return Token("char", spell_character(character), at, character)


def _escape(text: str, at: int, escape: str) -> Token:
    if escape[1].lower() in _SHORTHANDS:
        return Token("class", ("[^" if escape[1].isupper() else "[") + _SHORTHANDS[escape[1].lower()] + "]", at)
    if escape[1] in "pP":
        return Token("class", f"[{escape}]", at)
    return _character(_escaped_character(text, at, escape), at)


def _repeat(text: str, at: int, written: str) -> Token:
    lazy = "?" if len(written) > 1 and written.endswith("?") else ""
    bounds = {"*": "0,", "+": "1,", "?": "0,1"}.get(written[0]) or written.strip("{}?")
    low, comma, high = bounds.partition(",")
    if max(len(low), len(high)) > 4 or max(int(low or 0), int(high or 0)) > 1000:
        raise unusable(text, at, "RE2 repeats at most 1000 times")
    least = int(low or 0)
    most = int(high) if high else UNBOUNDED if comma else least
    if least > most:
        raise unusable(text, at, "the smaller count comes first")
    return Token("repeat", f"{{{least},{'' if most == UNBOUNDED else most}}}{lazy}", at, "", least, most)


def _tokens(text: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(text):
        written, at = found[0], found.start()
        match found.lastgroup, written:
            case "quoted", _:
                yield from (_character(character, at) for character in written[2:].removesuffix(r"\E"))
            case "anchor", _:
                yield Token("anchor", _ANCHORS[written], at)
            case "escape", _:
                yield _escape(text, at, written)
            case "set", _:
                yield _set(text, at, written)
            case "repeat", _:
                yield _repeat(text, at, written)
            case "look", _:
                raise unusable(text, at, "RE2 has no lookaround; use (?P<X>...) to narrow a match, or before and after")
            case "named" | "mention" as kind, _:
                name = within(text, found.start(kind), found[kind])
                if not name[:1].isupper():
                    raise unusable(text, at, "a group is named after a variable, which starts with a capital letter")
                yield Token("open", "(", at, name) if kind == "named" else Token("mention", "", at, name)
            case "open", _:
                yield Token("open", "(?:" if written == "(" else written, at)
            case "flags", _:
                if set(written[2:-1]) - set("imsU-"):
                    raise unusable(text, at, "RE2's flags are i, m, s and U")
                yield Token("flags", written, at)
            case _, "[" | "\\":
                raise unusable(text, at, f"this {written} is not finished")
            case _, ")" | "|" | ".":
                yield Token("close" if written == ")" else "or" if written == "|" else "dot", written, at)
            case _:
                yield _character(written, at)


def _check_structure(text: str, tokens: tuple[Token, ...]) -> None:
    unclosed, names = [], set()
    for index, token in enumerate(tokens):
        if token.kind == "repeat" and (not index or tokens[index - 1].kind in ("open", "or", "repeat", "flags")):
            raise unusable(text, token.at, "there is nothing here to repeat")
        if token.kind in ("open", "mention"):
            if token.kind == "open":
                unclosed.append(token)
            if token.name and token.name in names:
                raise unusable(text, token.at, f"two groups are named {token.name}")
            names.add(token.name)
        elif token.kind == "close" and not (unclosed and unclosed.pop()):
            raise unusable(text, token.at, "this ) closes nothing")
        elif token.re2 == "$" and not any(token.kind == "flags" or token.re2.startswith("(?m") for token in tokens):
            following = tokens[index + 1 : index + 3]
            if following and following[0].kind in ("char", "class", "mention") and following[-1].least:
                raise unusable(text, token.at, r"nothing can follow the end, which $ means; a dollar sign is \$")
        elif token.re2 in (r"\b", r"\B"):
            beside = tokens[max(index - 1, 0) : index + 2]
            if any(near.kind == "char" and near.name.isalpha() and not near.name.isascii() for near in beside):
                raise unusable(text, token.at, rf"RE2's {token.re2} knows only ASCII letters; use (?:^|\W) or (?:\W|$)")
    if unclosed:
        raise unusable(text, unclosed[-1].at, "this ( is never closed")


def _in_both_forms(tokens: tuple[Token, ...]) -> Iterator[Token]:
    """A page's text is composed and has no soft hyphens, but an attribute is as it was written."""
    repeated = {index - 1 for index, token in enumerate(tokens) if token.kind == "repeat"}
    for is_literal, run in groupby(enumerate(tokens), lambda each: each[1].kind == "char" and each[0] not in repeated):
        own = [token for _, token in run]
        written, at = "".join(token.name for token in own), own[0].at
        if is_literal and as_page_text(written) not in (written, ""):
            composed = [_character(character, at) for character in as_page_text(written)]
            own = [Token("open", "(?:", at), *own, Token("or", "|", at), *composed, Token("close", ")", at)]
        yield from own


def read_regex(text: str) -> tuple[Token, ...]:
    tokens = tuple(_tokens(text))
    _check_structure(text, tokens)
    return tokens if as_page_text(text) == text else tuple(_in_both_forms(tokens))


def group_names(tokens: tuple[Token, ...]) -> list[str]:
    return [token.name for token in tokens if token.kind in ("open", "mention") and token.name]


def with_named_groups(text: str, names: Mapping[int, str]) -> tuple[str, list[str]]:
    """Give the groups of these numbers these names, and the others none. Also returns the names that they had."""
    written: list[str] = []

    def renamed(found: re.Match[str]) -> str:
        if found["named"] is None and found["open"] != "(":
            return found[0]
        written.append(found["named"] or "")
        return f"(?P<{names[len(written)]}>" if len(written) in names else "("

    return within(text, 0, _TOKEN.sub(renamed, text)), written
