"""Splits a wrapper's text into clauses, atoms and terms, knowing nothing of what they mean."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fastwrap.elog.source import Mistake, Word

# \u0000 to \u001f, \u007f to \u009f, and \u005c for a backslash that would otherwise start an escape.
CONTROL_ESCAPE = r"\\u00(?:[0189][0-9a-f]|7f|5c)"


def _unescaped(escape: re.Match[str]) -> str:
    if len(escape[0]) > 2:
        return chr(int(escape[0][2:], 16))
    return '"' if escape[0] == '\\"' else escape[0]


class Quoted(Word):
    """The inside of a string, as typed."""

    def unescaped(self) -> Word:
        """Replace the escapes of quotes and of control characters. Every other backslash stays."""
        return Word(re.sub(rf"{CONTROL_ESCAPE}|\\.", _unescaped, self), self.at)

    def with_quotes(self) -> Word:
        """Replace only the escapes of quotes, for a language that reads the others itself."""
        return Word(re.sub(r"\\.", _unescaped, self), self.at)


class Group(NamedTuple):
    """`name(...)`; a bare `(...)` or `[...]` has its bracket as its name."""

    name: Word
    items: tuple["Term", ...]


Term = Word | Group


class Literal(NamedTuple):
    atom: Group
    negated: bool


class Clause(NamedTuple):
    head: Group
    body: tuple[Literal, ...]
    range: Group | None


class DirectiveLine(NamedTuple):
    name: Word
    items: tuple[Term, ...]


_BLANK = re.compile(r"(?:[\s\ufeff]+|%.*)*")
_BLANK_IN_LINE = re.compile(r"(?:[^\S\n]+|%.*)*")
_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
_WORD = re.compile(r'[^\s,()\[\]"%]+')
_NAME = re.compile(r'[^\s,()\[\]"%<>=!.@←:]+')
_ARROW = re.compile("<-|:-|←")
_NOT = re.compile(r"not\s+(?=\S)")
_OPERAND = re.compile(r"[+-]?[0-9]+(?:[-/][0-9]+)*(?:\.[0-9]+)?|\w+")
_OPERATOR = re.compile("<=|>=|=<|!=|<>|==|[<>=]")
_COMPARISON = re.compile(rf"(?:{_OPERAND.pattern}|{_STRING.pattern})\s*(?:{_OPERATOR.pattern})")
_WRONG_QUOTES = "'`\u2018\u2019\u201c\u201d\u201e"
_CLOSERS = {"(": ")", "[": "]"}
_DEEPEST = 60


class _Reader:
    def __init__(self, text: str):
        self.text = text
        self.at = 0

    def peek(self, blank: re.Pattern[str] = _BLANK) -> str:
        if skipped := blank.match(self.text, self.at):
            self.at = skipped.end()
        return self.text[self.at : self.at + 1]

    def take(self, token: re.Pattern[str]) -> Word | None:
        self.peek()
        if not (found := token.match(self.text, self.at)):
            return None
        self.at = found.end()
        return Word(found[0], found.start())

    def skip(self, symbol: str) -> bool:
        found = self.peek() == symbol
        self.at += found
        return found

    def expected(self, what: str) -> Mistake:
        if not (found := self.peek()):
            return Mistake(f"expected {what}, but the wrapper ends here", Word("", len(self.text.rstrip())))
        return Mistake(f"expected {what}, not {found!r}", Word("", self.at))

    def term(self, depth: int = 0) -> Term:
        first = self.peek()
        here = Word(first, self.at)
        if first in _CLOSERS:
            return self.group(here, depth)
        if first == '"':
            if not (string := self.take(_STRING)):
                raise Mistake("this string does not end on its line", here)
            return Quoted(string[1:-1], string.at + 1)
        if first and first in _WRONG_QUOTES:
            raise Mistake('strings are written in straight double quotes: "..."', here)
        word = self.take(_WORD)
        if word and self.text.startswith("(", self.at):
            return self.group(word, depth)
        return word or Word("", self.at)

    def group(self, name: Word, depth: int = 0) -> Group:
        if depth > _DEEPEST:
            raise Mistake("brackets are nested too deeply", name)
        opening = Word(self.peek(), self.at)
        closer = _CLOSERS[opening]
        self.at += 1
        items: list[Term] = []
        while not self.skip(closer):
            if items and not self.skip(","):
                if re.match(r"[^\n%]*[0-9]%", self.text[opening.at :]):
                    raise Mistake("% starts a comment; a percentage is a bare number", opening)
                if not self.peek():
                    raise Mistake(f"this {opening!r} is never closed", opening)
                raise self.expected(f"',' or {closer!r}")
            items.append(self.term(depth + 1))
        return Group(name, tuple(items))

    def atom(self, what: str) -> Group:
        if not (name := self.take(_NAME)):
            raise self.expected(what)
        if name.startswith(("#", "//")):
            raise Mistake("a comment starts with %", name)
        if name.isdigit():
            raise Mistake("a number is written without separators, as in 3000.5", name)
        if self.peek() != "(":
            raise self.expected(f"'(' after {name}")
        return self.group(name)

    def literal(self) -> Literal:
        negated = self.take(_NOT) is not None
        if not (self.peek() and _COMPARISON.match(self.text, self.at)):
            return Literal(self.atom("a condition"), negated)
        left, operator = self.operand(), self.take(_OPERATOR)
        assert operator
        return Literal(Group(operator, (left, self.operand())), negated)

    def operand(self) -> Term:
        if self.peek() in ('"', *_WRONG_QUOTES):
            return self.term()
        if not (operand := self.take(_OPERAND)):
            raise self.expected("a variable, a number or a string")
        return operand

    def clause(self) -> Clause:
        head = self.atom("a rule, such as name(S, X) <- document(_, S), subelem(S, *.h1, X)")
        if not self.take(_ARROW):
            raise self.expected("'<-' after the head of the rule (or a comma before this atom)")
        body = [self.literal()]
        while self.skip(",") and self.peek() != "[":
            body.append(self.literal())
        span = self.group(Word("[", self.at)) if self.peek() == "[" else None
        self.skip(".")
        return Clause(head, tuple(body), span)

    def directive(self) -> DirectiveLine:
        if self.peek(_BLANK_IN_LINE) in ("", "\n") or not (name := self.take(_NAME)):
            raise Mistake("expected the name of a directive after '@'", Word("", self.at))
        items: list[Term] = []
        while (first := self.peek(_BLANK_IN_LINE)) not in ("", "\n"):
            if first in ")]":
                raise self.expected("the end of the line")
            if not self.skip(","):
                items.append(self.term())
        return DirectiveLine(name, tuple(items))


def placed_statements(text: str) -> Iterator[tuple[Clause | DirectiveLine, tuple[int, int]]]:
    """Each with where it starts and ends. Comments after it may be included."""
    reader = _Reader(text)
    while reader.peek():
        start = reader.at
        yield reader.directive() if reader.skip("@") else reader.clause(), (start, reader.at)
