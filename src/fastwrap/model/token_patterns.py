"""The language of patterns over tokens."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from fastwrap._infer import LONGEST_MATCH, Cut, StepKind, TokenFlag
from fastwrap.base.errors import FastwrapError
from fastwrap.base.nodes import node


@node
class Phrases(NamedTuple):
    phrases: tuple[str, ...]


@node
class Marks(NamedTuple):
    """What the engine finds: `number`, `date`, or a `regex`."""

    concept: str
    regex: str = ""


@node
class Step(NamedTuple):
    kind: StepKind
    parts: tuple["Pattern", ...] = ()
    numbers: tuple[int, ...] = ()


Pattern = Phrases | Marks | Step

_LARGEST_NUMBER = 2**31 - 1
_MOST_STEPS = 5000
_DEEPEST = 30
_LIKE_A_REGEX = re.compile(r"\\[dwsbDWS]|\[\^?\w-\w|\.[*+]")
_LEXEME = re.compile(
    r"""\s*(?:"(?P<quoted>[^"]+)" | \\(?P<escaped>.) | <(?P<name>[^<>]*)> | ~(?P<lemma>\w+)
    | (?P<repeat>[?*+]|\{[0-9]{1,2}(?:,[0-9]{0,2})?\}) | (?P<sign>[()|^$!_])
    | (?P<word>[^\s"\\<>~?*+{}()|^$!_]+))""",
    re.VERBOSE,
)


def flagged(flags: int) -> Step:
    return Step(StepKind.FLAG_STEP, numbers=(flags,))


def sequence(*parts: Pattern) -> Pattern:
    return parts[0] if len(parts) == 1 else Step(StepKind.SEQUENCE_STEP, parts)


def choice(*parts: Pattern) -> Pattern:
    """Phrases go into one trie."""
    phrases = tuple(phrase for part in parts if isinstance(part, Phrases) for phrase in part.phrases)
    merged: list[Pattern] = [
        *([Phrases(phrases)] if phrases else []),
        *(p for p in parts if not isinstance(p, Phrases)),
    ]
    return merged[0] if len(merged) == 1 else Step(StepKind.CHOICE_STEP, tuple(merged))


def repeated(part: Pattern, least: int, most: int = LONGEST_MATCH) -> Step:
    return Step(StepKind.REPEAT_STEP, (part,), (least, most))


def _digits(least: int = 0, most: int = _LARGEST_NUMBER, count: int = 0) -> Step:
    return Step(StepKind.NUMBER_STEP, numbers=(least, most, count))


_TOUCH = Step(StepKind.TOUCH_STEP)
_LINE_EDGE = Step(StepKind.CUT_STEP, numbers=(Cut.LINE_CUT,))
_WORD, _DIGITS = flagged(TokenFlag.ANY_WORD), flagged(TokenFlag.DIGITS)
_MORE_CODE = repeated(sequence(_TOUCH, flagged(TokenFlag.ANY_WORD | TokenFlag.DIGITS)), 0)

CLASSES: dict[str, Pattern] = {
    "word": _WORD,
    "lower": flagged(TokenFlag.LOWER_WORD),
    "Cap": flagged(TokenFlag.CAPITAL_WORD | TokenFlag.MIXED_WORD),
    "UPPER": flagged(TokenFlag.UPPER_WORD),
    "MiXed": flagged(TokenFlag.MIXED_WORD),
    "initial": flagged(TokenFlag.ONE_CAPITAL),
    "digits": _DIGITS,
    "code": sequence(choice(sequence(_WORD, _TOUCH, _DIGITS), sequence(_DIGITS, _TOUCH, _WORD)), _MORE_CODE),
    "sign": flagged(TokenFlag.SIGN),
    "any": flagged(TokenFlag.ANY_WORD | TokenFlag.DIGITS | TokenFlag.SIGN),
    "br": flagged(TokenFlag.LINE_BREAK),
    "edge": Step(StepKind.CUT_STEP, numbers=(Cut.EDGE_CUT,)),
    "cut": Step(StepKind.CUT_STEP, numbers=(Cut.SEPARATOR_CUT,)),
}


def inflections(lemma: str) -> Phrases:
    """The regular forms of an English word. Some are not words, and so never match."""
    stems = {lemma, lemma.removesuffix("e"), lemma + lemma[-1], re.sub("y$", "i", lemma)}
    return Phrases((lemma, f"{lemma}s", *sorted(stem + ending for stem in stems for ending in ("es", "ed", "ing"))))


def measure(units: Mapping[str, float]) -> Pattern:
    """With units of several sizes, it may have several parts, as 1 h 30 min has."""
    number, unit = Marks("number"), Phrases(tuple(units))
    return choice(repeated(sequence(number, unit), 1, min(len(set(units.values())), 3)), sequence(unit, number))


def size_of(pattern: Pattern) -> int:
    return 1 + sum(map(size_of, pattern.parts)) if isinstance(pattern, Step) else 1


def takes_a_token(pattern: Pattern) -> bool:
    if not isinstance(pattern, Step) or pattern.kind in (StepKind.FLAG_STEP, StepKind.NUMBER_STEP):
        return True
    return pattern.kind != StepKind.UNLESS_STEP and any(map(takes_a_token, pattern.parts))


def marks_in(pattern: Pattern) -> set[Marks]:
    if isinstance(pattern, Step):
        return set().union(*map(marks_in, pattern.parts))
    return {pattern} if isinstance(pattern, Marks) else set()


class _Reader:
    def __init__(self, text: str, concept: Callable[[str], Pattern]):
        self._concept = concept
        self._lexemes: list[tuple[str, str]] = []
        if _LIKE_A_REGEX.search(re.sub('"[^"]*"', "", text)):
            raise FastwrapError("it looks like a regular expression, which goes under the key regex")
        at = 0
        while text[at:].strip():
            if not (found := _LEXEME.match(text, at)):
                sign = text[at:].lstrip()[0]
                raise FastwrapError(f"this {sign} is not finished; the sign itself is written \\{sign}")
            self._lexemes.append((str(found.lastgroup), found[str(found.lastgroup)]))
            at = found.end()
        self._lexemes.reverse()

    def _takes(self, sign: str) -> bool:
        return self._lexemes[-1:] == [("sign", sign)] and bool(self._lexemes.pop())

    def _named(self, name: str) -> Pattern:
        if found := re.fullmatch(r"([0-9]{1,9})\.\.([0-9]{1,9})", name):
            return _digits(int(found[1]), int(found[2]))
        if found := re.fullmatch(r"([1-9][0-9]?) digits?", name):
            return _digits(count=int(found[1]))
        return CLASSES.get(name) or self._concept(name)

    def _atom(self, depth: int) -> Pattern:
        if depth > _DEEPEST or not self._lexemes:
            raise FastwrapError("it is nested too deeply" if self._lexemes else "it ends too soon")
        match self._lexemes.pop():
            case "name", name:
                return self._named(" ".join(name.split()))
            case "lemma", lemma:
                return inflections(lemma)
            case "sign", "(":
                inner = self.alternatives(depth + 1)
                if not self._takes(")"):
                    raise FastwrapError("a ( is never closed; the sign itself is written \\(")
                return inner
            case "sign", "!":
                return Step(StepKind.UNLESS_STEP, (self._atom(depth + 1),))
            case "sign", "_":
                return _TOUCH
            case "sign", "^":
                return _LINE_EDGE
            case "sign", "$":
                if self._lexemes and self._lexemes[-1] not in (("sign", ")"), ("sign", "|"), ("name", "br")):
                    raise FastwrapError("nothing can follow the end of a line, which $ means; a dollar sign is \\$")
                return _LINE_EDGE
            case "repeat" | "sign", sign:
                raise FastwrapError(f"{sign} needs something before it; the sign itself is written \\{sign[0]}")
            case _, words:
                return Phrases((words,))
        raise AssertionError

    def _item(self, depth: int) -> Pattern:
        atom = self._atom(depth)
        if not self._lexemes or self._lexemes[-1][0] != "repeat":
            return atom
        written = self._lexemes.pop()[1]
        least, comma, most = {"?": "0,1", "*": "0,", "+": "1,"}.get(written, written.strip("{}")).partition(",")
        bounds = int(least), int(most or (LONGEST_MATCH if comma else least))
        if bounds[0] > bounds[1]:
            raise FastwrapError(f"in {written}, the smaller count comes first")
        return repeated(atom, *bounds)

    def alternatives(self, depth: int) -> Pattern:
        branches = [[self._item(depth)]]
        while self._lexemes and self._lexemes[-1] != ("sign", ")"):
            if self._takes("|"):
                branches.append([])
            branches[-1].append(self._item(depth))
        if not depth and self._lexemes:
            raise FastwrapError("a ) closes nothing; the sign itself is written \\)")
        return choice(*(sequence(*branch) for branch in branches))


def read_pattern(text: str, concept: Callable[[str], Pattern]) -> Pattern:
    try:
        pattern = _Reader(text, concept).alternatives(0)
    except FastwrapError as error:
        if type(error) is not FastwrapError:  # it already names its place
            raise
        raise FastwrapError(f"the pattern '{text}' cannot be used: {error}") from None
    if size_of(pattern) > _MOST_STEPS:
        raise FastwrapError(f"with its concepts spelled out, a pattern has at most {_MOST_STEPS:,} parts")
    return pattern
