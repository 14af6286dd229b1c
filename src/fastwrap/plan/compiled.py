"""A checked program with all that is planned for it."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from fastwrap._core import Engine
from fastwrap.base.errors import FastwrapError
from fastwrap.base.limits import Limits
from fastwrap.base.user_functions import UserFunction
from fastwrap.concepts.user_words import read_words
from fastwrap.elog.checker import check
from fastwrap.elog.page_programs import page_program
from fastwrap.elog.parser import parse
from fastwrap.elog.program import DOCUMENT, Program
from fastwrap.elog.shape import Shape
from fastwrap.elog.source import Mistake, Word
from fastwrap.plan.concepts import WordLists
from fastwrap.plan.matching import Match
from fastwrap.plan.planner import Plan

LONGEST_WRAPPER = 1 << 20

_MOST_RULES = 1000
_MOST_CONDITIONS = 64

Functions = Mapping[str, UserFunction]  # by the pattern whose values they change
NO_FUNCTIONS: Functions = MappingProxyType({})


class Planned(NamedTuple):
    plan: Plan
    engine: Engine


def load_word_lists(program: Program, folder: str) -> WordLists:
    lists = {}
    for name, kind, *values in (directive.values for directive in program.each("concept")):
        try:
            if kind != "regex":
                lists[str(name)] = read_words(kind, tuple(values), folder)
        except FastwrapError as error:
            raise Mistake(str(error), values[0]) from None
    return lists


class Compiled:
    def __init__(self, program: Program, word_lists: WordLists, limits: Limits, functions: Functions = NO_FUNCTIONS):
        for number, rule in enumerate(program.rules):
            if number == _MOST_RULES or len(rule.conditions) > _MOST_CONDITIONS:
                raise Mistake(
                    f"a wrapper has at most {_MOST_RULES} rules of {_MOST_CONDITIONS} conditions", rule.pattern
                )
        for pattern in program.marked("apply").keys() - functions.keys():
            raise Mistake("@apply needs its Python function, so run the .py file that builds this wrapper", pattern)
        self.program, self.word_lists, self.limits, self.functions = program, word_lists, limits, functions
        self.patterns = check(program)
        self.shape = Shape(program, self.patterns)
        self._planned: dict[str | None, Planned] = {}
        self._pages: dict[str, Compiled] = {}
        self.follows_links = bool(self.patterns.linked)
        self.follows_onward = DOCUMENT in self.patterns.linked
        if self.follows_links:
            for root in (DOCUMENT, *sorted(self.patterns.linked)):
                self.for_page(root)
        else:
            self.planned()

    def for_page(self, root: str) -> "Compiled":
        """The part of a crawl that runs on the pages of one pattern."""
        if root not in self._pages:
            program = page_program(self.program, self.patterns, self.shape, root)
            self._pages[root] = Compiled(program, self.word_lists, self.limits, self.functions)
        return self._pages[root]

    def first_page(self) -> "Compiled":
        return self.for_page(DOCUMENT) if self.follows_links else self

    def planned(self, rows: str | None = None) -> Planned:
        """For a row per page, or per instance of the pattern `rows`."""
        if rows not in self._planned:
            plan = Plan(self.program, self.patterns, self.shape, self.shape.schema(rows), self.word_lists)
            plan.add_functions({pattern: given.function for pattern, given in self.functions.items()})
            self._planned[rows] = Planned(plan, Engine(plan.tables, plan.schema, self.limits))
        return self._planned[rows]


def _check_text(text: str) -> None:
    if len(text) > LONGEST_WRAPPER:
        raise Mistake(f"a wrapper has at most {LONGEST_WRAPPER:,} characters")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Mistake("this is not a character", Word("", error.start)) from None


class CompiledText(Compiled):
    """A wrapper as its user wrote it. A pickle brings its `word_lists`, whose files may be elsewhere."""

    def __init__(
        self,
        text: str,
        file: str,
        limits: Limits,
        word_lists: WordLists | None = None,
        functions: Functions = NO_FUNCTIONS,
    ):
        self.text, self.file = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), file
        try:
            _check_text(self.text)
            program = parse(self.text)
            word_lists = word_lists or load_word_lists(program, os.path.dirname(file))
            super().__init__(program, word_lists, limits.checked(), functions)
            lines = [*program.each("match")]
            if lines and self.follows_links:
                raise Mistake("a wrapper that follows links has no @match; choose its pages with --url", lines[0].name)
            self.match = Match(lines) if lines else None
            tests = self.match and self.match.program
            self.page_tests = Compiled(tests, {}, self.limits).planned().engine if tests else None
        except Mistake as mistake:
            raise mistake.located(self.text, file) from None

    def __reduce__(self) -> tuple[type["CompiledText"], tuple[str, str, Limits, WordLists, Functions]]:
        return CompiledText, (self.text, self.file, self.limits, self.word_lists, dict(self.functions))

    def identity(self, rows: str | None) -> dict[str, object]:
        import hashlib
        import json

        words = hashlib.sha256(json.dumps(self.word_lists).encode()).hexdigest()
        functions = {f"the function of {pattern}": given.identity() for pattern, given in self.functions.items()}
        return {
            **functions,
            "the wrapper": self.text,
            "a concept's list of words": words,
            "--rows": rows,
            "--limit": list(self.limits),
        }
