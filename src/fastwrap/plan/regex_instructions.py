"""A regular expression as links, which the kernel matches in the order that RE2 prefers."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, reduce
from itertools import pairwise, takewhile
from operator import or_

from fastwrap._core import InstructionKind, Wide
from fastwrap.elog.regex import Token
from fastwrap.plan.matchers import compile_re2
from fastwrap.plan.tables import NONE, UNBOUNDED, Instruction, Tables, add

_LONGEST_CHAIN = 600
_MOST_MARKED = 16
_LAST_TABLED = 0x1FFFF
_ANY_BYTE = bytes([1] * 256)
_REPEATS = (InstructionKind.REPEAT, InstructionKind.LAZY_REPEAT)
_BRANCHES = (InstructionKind.FORK, InstructionKind.LAZY_FORK, InstructionKind.JUMP)


class _DeclinedError(Exception):
    pass


class _CharacterClass:
    """RE2 is asked about a block of characters when one of them turns up."""

    def __init__(self, spelled: str):
        self._find = compile_re2(spelled, spelled).findall
        self.ascii = frozenset(found[0] for found in self._find(bytes(range(128))))

    @cached_property
    def table(self) -> bytearray:
        return bytearray(_LAST_TABLED + 1)

    def learn(self, code: int) -> None:
        block = range(code & ~255, (code | 255) + 1)
        members = {ord(found.decode()) for found in self._find("".join(map(chr, block)).encode())}
        self.table[block.start : block.stop] = bytes(1 + (each in members) for each in block)


_character_class = cache(_CharacterClass)


def _with_flags(flags: frozenset[str], spelled: str) -> frozenset[str]:
    added, _, removed = spelled.strip("(?:)").partition("-")
    return (flags | set(added)) - set(removed)


def _next_without_a_character(links: Sequence[Instruction], at: int) -> list[int]:
    """Return the positions of the links that can follow the one at `at` before any character is taken."""
    link = links[at]
    if link.kind == InstructionKind.JUMP:
        return [at + link.least]
    if link.kind in _BRANCHES:
        return [at + 1, at + link.least]
    return [] if link.kind in _REPEATS and link.least else [at + 1]


def _openings(links: Sequence[Instruction], start: int = 0) -> list[int] | None:
    """Return the positions of the repeats that can take the first character of a match of the links from `start` on.

    Return None if these links can match an empty text.
    """
    seen, pending = set(), [start]
    while pending:
        if (at := pending.pop()) == len(links):
            return None
        if at not in seen:
            seen.add(at)
            pending += _next_without_a_character(links, at)
    return [at for at in seen if links[at].kind in _REPEATS]


def _members_of(tables: Tables, links: Sequence[Instruction], positions: Iterable[int]) -> bytes:
    """Return a table of 256 flags: the bytes that any of the repeats at these positions can take."""
    all_flags = (int.from_bytes(tables.strings[links[at].members], "big") for at in positions)
    return reduce(or_, all_flags, 0).to_bytes(256, "big")


def _with_first_bytes(tables: Tables, links: Sequence[Instruction]) -> list[Instruction]:
    """Return the links, each with the bytes at which a match from it on can start. The kernel tries no others."""
    informed = []
    for at, link in enumerate(links):
        if link.kind in _REPEATS and link.least:
            link = link._replace(first_bytes=link.members)
        elif link.kind != InstructionKind.JUMP and (openings := _openings(links, at)) is not None:
            link = link._replace(first_bytes=tables.string(_members_of(tables, links, openings)))
        informed.append(link)
    return informed


def _repeated(body: list[Instruction], least: int, most: int, *, is_lazy: bool) -> list[Instruction]:
    if len(body) == 1 and body[0].kind == InstructionKind.REPEAT and body[0].least == body[0].most == 1:
        return [
            body[0]._replace(
                kind=InstructionKind.LAZY_REPEAT if is_lazy else InstructionKind.REPEAT, least=least, most=most
            )
        ]
    # Engines differ on a loop whose body can be empty.
    if (most > 1 and _openings(body) is None) or len(body) * (
        least + 1 if most == UNBOUNDED else most
    ) > _LONGEST_CHAIN:
        raise _DeclinedError
    fork = InstructionKind.LAZY_FORK if is_lazy else InstructionKind.FORK
    if most == UNBOUNDED:
        return [
            *body * least,
            Instruction(fork, least=len(body) + 2),
            *body,
            Instruction(InstructionKind.JUMP, least=-len(body) - 1),
        ]
    optional: list[Instruction] = []
    for _ in range(most - least):
        optional = [Instruction(fork, least=len(body) + len(optional) + 1), *body, *optional]
    return body * least + optional


class _Assembler:
    def __init__(self, tables: Tables, tokens: Sequence[Token], marked: Sequence[str]):
        self._tables, self._marked = tables, marked
        self._pending = [*reversed(tokens)]
        self._word_edge = (
            InstructionKind.ASCII_WORD_EDGE if any(t.re2 == r"\B" for t in tokens) else InstructionKind.WORD_EDGE
        )

    def _class(self, token: Token, flags: frozenset[str]) -> Instruction:
        tables, wide_class = self._tables, NONE
        wide: int
        if token.kind == "dot":
            members, wide = frozenset(range(128)) - (set() if "s" in flags else {10}), Wide.ALL_WIDE
        elif token.kind == "char" and "i" not in flags:
            members, wide = (
                frozenset(token.name.encode()[:1]),
                Wide.NO_WIDE if token.name.isascii() else ord(token.name),
            )
        else:
            known = _character_class(f"(?i:{token.re2})" if "i" in flags else token.re2)
            members = known.ascii
            # Of the letters of ASCII, only k and s have a form outside it.
            may_fold = "i" in flags and any((ord(each) in members) != token.re2.startswith("[^") for each in "ks")
            if token.re2.isascii() and r"\p" not in token.re2.lower() and "[:^" not in token.re2 and not may_fold:
                wide = Wide.ALL_WIDE if token.re2.startswith("[^") else Wide.NO_WIDE
            else:
                wide = Wide.UNKNOWN_WIDE
                wide_class = (
                    tables.wide_classes.index(known)
                    if known in tables.wide_classes
                    else add(tables.wide_classes, known)
                )
        any_lead_byte = wide in (Wide.ALL_WIDE, Wide.UNKNOWN_WIDE)
        members_by_byte = bytes(byte in members or (any_lead_byte and byte >= 0xC0) for byte in range(256))
        return Instruction(InstructionKind.REPEAT, tables.string(members_by_byte), wide, 1, 1, wide_class)

    def _anchor(self, spelled: str, flags: frozenset[str]) -> Instruction:
        kinds = {r"\A": InstructionKind.TEXT_START, r"\z": InstructionKind.TEXT_END}
        kinds["^"] = InstructionKind.LINE_START if "m" in flags else InstructionKind.TEXT_START
        kinds["$"] = InstructionKind.LINE_END if "m" in flags else InstructionKind.TEXT_END
        return Instruction((kinds | {r"\b": self._word_edge, r"\B": InstructionKind.NO_ASCII_WORD_EDGE})[spelled])

    def group(self, name: str | None, flags: frozenset[str]) -> list[Instruction]:
        """Up to its closing bracket. The whole expression has the empty name."""
        choices: list[list[Instruction]] = [[]]
        while self._pending and (token := self._pending.pop()).kind != "close":
            if token.kind == "or":
                choices.append([])
            elif token.kind == "flags":
                flags = _with_flags(flags, token.re2)
            else:
                choices[-1] += self._item(token, flags)
        links = choices.pop()
        for choice in reversed(choices):
            links = [
                Instruction(InstructionKind.FORK, least=len(choice) + 2),
                *choice,
                Instruction(InstructionKind.JUMP, least=len(links) + 1),
                *links,
            ]
        for number in (number for number, each in enumerate(self._marked) if each == name):
            links = [
                Instruction(InstructionKind.MARK, least=2 * number),
                *links,
                Instruction(InstructionKind.MARK, least=2 * number + 1),
            ]
        if len(links) > _LONGEST_CHAIN:
            raise _DeclinedError
        return links

    def _item(self, token: Token, flags: frozenset[str]) -> list[Instruction]:
        if token.kind == "mention":
            raise _DeclinedError
        if token.kind == "open":
            links = self.group(token.name or None, _with_flags(flags, token.re2))
        else:
            links = [self._anchor(token.re2, flags) if token.kind == "anchor" else self._class(token, flags)]
        if not self._pending or self._pending[-1].kind != "repeat":
            return links
        repeat = self._pending.pop()
        return _repeated(links, repeat.least, repeat.most, is_lazy=repeat.re2.endswith("?") != ("U" in flags))


def instructions_for(
    tables: Tables, tokens: Sequence[Token], marked: Sequence[str], *, whole: bool
) -> list[Instruction]:
    """Empty if only RE2 can match it. `marked` are the groups whose places are wanted."""
    if len(marked) > _MOST_MARKED:
        return []
    try:
        links = _Assembler(tables, tokens, marked).group("", frozenset("s" if whole else ""))
    except (_DeclinedError, RecursionError):
        return []
    if whole:
        anchored = [Instruction(InstructionKind.TEXT_START), *links, Instruction(InstructionKind.TEXT_END)]
        return _with_first_bytes(tables, anchored)
    first = next((index for index, link in enumerate(links) if link.kind in (*_REPEATS, *_BRANCHES)), None)
    if first is not None and links[first].kind == InstructionKind.REPEAT and links[first].most == UNBOUNDED:
        links[first] = links[first]._replace(leads=True)
    return _with_first_bytes(tables, links)


def prefix_of(tables: Tables, links: Sequence[Instruction]) -> int:
    """The characters that every match starts with, if there are several."""
    prefix = bytearray()
    for link in takewhile(lambda instruction: instruction.kind not in _BRANCHES, links):
        if link.kind in _REPEATS:
            members = tables.strings[link.members]
            if link.wide != Wide.NO_WIDE or sum(members) != 1 or not link.least == link.most == 1:
                break
            prefix.append(members.index(1))
    return tables.string(bytes(prefix)) if len(prefix) > 1 else NONE


def openings_of(tables: Tables, links: Sequence[Instruction]) -> int:
    """The bytes that a match can start with. The two ranges leave out the widest gap between those of ASCII."""
    if not links or links[0].first_bytes == NONE:
        return NONE
    flags = tables.strings[links[0].first_bytes]
    members = [byte for byte in range(127) if flags[byte]] or [0]
    before, after = max(pairwise([*members, members[-1]]), key=lambda pair: pair[1] - pair[0])
    return tables.string(flags + bytes([members[0], before + 1, after, members[-1] + 1]))


def second_bytes_of(tables: Tables, links: Sequence[Instruction]) -> int:
    """Return the table of the bytes that can follow the first character of a match."""
    takers = []  # the positions of the repeats that can take the second character
    for at in _openings(links) or ():
        if links[at].most > 1:
            takers.append(at)
        if links[at].least <= 1:
            following = _openings(links, at + 1)
            if following is None:  # the match may end after one character
                return tables.string(_ANY_BYTE)
            takers += following
    return tables.string(_members_of(tables, links, takers))
