"""Plans concepts, types and the locales that they read in."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from fastwrap._core import ConceptKind
from fastwrap.concepts.names import countries, currencies
from fastwrap.elog.program import Program, Type
from fastwrap.elog.regex import read_regex, unusable
from fastwrap.elog.source import Mistake
from fastwrap.plan.matchers import MentionFinder
from fastwrap.plan.readers import locale_named, plan_locale, plan_reader
from fastwrap.plan.regexes import plan_matcher, plan_regex
from fastwrap.plan.tables import NONE, Concept, Tables, add

if TYPE_CHECKING:
    import babel

WordLists = Mapping[str, tuple[str, ...]]


class ConceptPlanner:
    def __init__(self, tables: Tables, program: Program, word_lists: WordLists):
        self._tables, self._word_lists = tables, word_lists
        self._regexes = {
            line.values[0]: line.values[2] for line in program.each("concept") if line.values[1] == "regex"
        }
        self._types = program.types()
        self._locale = next((locale_named(line.values[0]) for line in program.each("locale")), None)
        self._concepts: dict[str, int] = {}
        self._readers: dict[Type, int] = {}

    def _reader(self, kind: ConceptKind, locale: "babel.Locale | None", user: str) -> int:
        if locale is None:
            raise Mistake(
                f'{user} needs a locale, since 1.234 and 01/02/2024 differ by country; add @locale "en", '
                'which is locale="en" in build',
                user,
            )
        return add(self._tables.concepts, Concept(kind, locale=plan_locale(self._tables, locale)))

    def _plan(self, name: str) -> int:
        tables = self._tables
        if name in ("isNumber", "isDate"):
            return self._reader(
                ConceptKind.DATE_CONCEPT if name == "isDate" else ConceptKind.NUMBER_CONCEPT, self._locale, name
            )
        if name in self._regexes:
            text = self._regexes[name]
            if mention := next((token for token in read_regex(text) if token.kind == "mention"), None):
                raise unusable(text, mention.at, r"a concept cannot hold \var")
            whole, finder = plan_regex(tables, text, whole=True), plan_matcher(tables, MentionFinder(text))
            return add(tables.concepts, Concept(ConceptKind.REGEX_CONCEPT, regex=whole, finder=finder))
        if name in self._word_lists:
            lexicon = dict.fromkeys(self._word_lists[name], 0)
        else:
            lexicon = currencies(self._locale) if name == "isCurrency" else countries(self._locale)
        return add(tables.concepts, Concept(ConceptKind.WORDS_CONCEPT, add(tables.lexicons, lexicon)))

    def concept(self, name: str) -> int:
        if name not in self._concepts:
            self._concepts[name] = self._plan(name)
        return self._concepts[name]

    def reader(self, kind: Type) -> int:
        if kind not in self._readers:
            self._readers[kind] = plan_reader(self._tables, kind, self._locale)
        return self._readers[kind]

    def reader_of(self, pattern: str) -> int:
        return self.reader(self._types[pattern]) if pattern in self._types else NONE
