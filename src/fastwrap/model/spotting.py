"""Finds a model's patterns on a page. The engine finds selectors, regexes, numbers and dates first."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from unicodedata import normalize

from fastwrap._core import as_page_text
from fastwrap._infer import PhraseBook, Spotted, StepKind, TokenFlag
from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.elog import program as elog
from fastwrap.elog.source import Mistake
from fastwrap.model.token_patterns import Marks, Pattern, Phrases, Step, marks_in
from fastwrap.model.tokens import Span, TokenText
from fastwrap.plan.compiled import Compiled

Matches = dict[int, int]  # for a first token, the lengths of the matches there as bits

_ANY_TOKEN = TokenFlag.ANY_WORD | TokenFlag.DIGITS | TokenFlag.SIGN


class _Built(NamedTuple):
    step: int
    first_flags: int = 0  # a match starts with a token that has one of these flags
    first_words: frozenset[int] = frozenset()  # or is one of these words
    may_be_empty: bool = False


def stops(first: int, lengths: int) -> Iterator[int]:
    while lengths:
        length = lengths.bit_length() - 1
        lengths ^= 1 << length
        yield first + length


def _in_every_form(phrases: Iterable[str]) -> Iterator[str]:
    """A page's text is composed, but plain text stays as it is, so that its offsets do."""
    for phrase in phrases:
        yield from (phrase,) if phrase.isascii() else dict.fromkeys((as_page_text(phrase), normalize("NFD", phrase)))


def _rule(name: str, wanted: Marks | str) -> elog.Rule:
    if isinstance(wanted, str):
        return elog.Rule(name, elog.DOCUMENT, elog.SubElem(elog.Selector("css", wanted)))
    if wanted.regex:
        return elog.Rule(name, elog.DOCUMENT, elog.SubText(elog.Regex(wanted.regex)))
    is_concept = elog.ConceptTest(f"is{wanted.concept.title()}", "Y")
    return elog.Rule(name, elog.DOCUMENT, elog.SubText(elog.Regex(r"\var[Y]")), (is_concept,))


class Spotter:
    def __init__(self, patterns: Iterable[Pattern], selectors: Iterable[str], locale: str | None, limits: Limits):
        self._book = PhraseBook()
        self._built: dict[Pattern, _Built] = {}
        self.patterns = {pattern: number for number, pattern in enumerate(dict.fromkeys(patterns))}
        self._marks = sorted(set().union(*map(marks_in, self.patterns)))
        for pattern in self.patterns:
            self._book.add_pattern(*self._build(pattern)[:3])
        self._built.clear()
        self._wanted: list[Marks | str] = [*self._marks, *dict.fromkeys(selectors)]
        rules = tuple(_rule(f"p{number}", wanted) for number, wanted in enumerate(self._wanted))
        program = elog.Program(rules, (elog.Directive("locale", values=(locale or "en",)),))
        try:
            self._planned = Compiled(program, {}, limits).planned() if rules else None
        except Mistake as mistake:
            raise FastwrapError(f"the model cannot be compiled: {mistake}") from None

    def _joined(self, kind: StepKind, parts: list[_Built]) -> _Built:
        if len(parts) == 1:
            return parts[0]
        first, second = self._joined(kind, parts[: len(parts) // 2]), self._joined(kind, parts[len(parts) // 2 :])
        step = self._book.add_step(kind, first.step, second.step)
        if kind == StepKind.SEQUENCE_STEP and not first.may_be_empty:
            return first._replace(step=step)
        may_be_empty = second.may_be_empty or (kind == StepKind.CHOICE_STEP and first.may_be_empty)
        return _Built(
            step, first.first_flags | second.first_flags, first.first_words | second.first_words, may_be_empty
        )

    def _build_step(self, kind: StepKind, parts: list[_Built], numbers: tuple[int, ...]) -> _Built:
        if kind in (StepKind.SEQUENCE_STEP, StepKind.CHOICE_STEP):
            return self._joined(kind, parts)
        step = self._book.add_step(kind, *(part.step for part in parts), *numbers)
        if kind == StepKind.REPEAT_STEP:
            return parts[0]._replace(step=step, may_be_empty=parts[0].may_be_empty or not numbers[0])
        if kind in (StepKind.FLAG_STEP, StepKind.NUMBER_STEP):
            return _Built(step, numbers[0] if kind == StepKind.FLAG_STEP else TokenFlag.DIGITS)
        return _Built(step, may_be_empty=True)

    def _build(self, pattern: Pattern) -> _Built:
        if pattern not in self._built:
            match pattern:
                case Phrases(phrases):
                    root, first_words = self._book.add_phrases(_in_every_form(phrases))
                    built = _Built(self._book.add_step(StepKind.PHRASE_STEP, root), 0, frozenset(first_words))
                case Marks():
                    built = _Built(self._book.add_step(StepKind.MARK_STEP, self._marks.index(pattern)), _ANY_TOKEN)
                case Step(kind, parts, numbers):
                    built = self._build_step(kind, [*map(self._build, parts)], numbers)
            self._built[pattern] = built
        return self._built[pattern]

    def spot(self, text: TokenText) -> tuple[Spotted, dict[Marks | str, list[Span]]]:
        """The matches of each pattern by its number, and the characters of each mark and each selector's elements."""
        found: dict[Marks | str, list[Span]] = {}
        if self._planned:
            places, numbers = self._planned.engine.places(text.page.flat), self._planned.plan.pattern_numbers
            found = {wanted: places[numbers[f"p{number}"]] for number, wanted in enumerate(self._wanted)}
        return self._book.spot(text.tokens, [found[mark] for mark in self._marks]), found
