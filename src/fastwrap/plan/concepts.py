"""Plans concepts, types and the locales that they read in."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from fastwrap._core import ConceptKind, ValueType
from fastwrap.concepts.locales import find_locale, notation
from fastwrap.concepts.names import countries, currencies
from fastwrap.elog.program import Program
from fastwrap.elog.regex import read_regex, unusable
from fastwrap.elog.source import Mistake
from fastwrap.plan.matchers import MentionFinder
from fastwrap.plan.regexes import plan_matcher, plan_regex
from fastwrap.plan.tables import NONE, Concept, Locale, Tables, add

if TYPE_CHECKING:
    import babel

WordLists = Mapping[str, tuple[str, ...]]

_TYPES = {"integer": ValueType.INTEGER_VALUE, "number": ValueType.NUMBER_VALUE, "date": ValueType.DATE_VALUE}


def _locale_named(name: str) -> "babel.Locale":
    if not (locale := find_locale(name)):
        raise Mistake(
            f'there is no locale {name}; write a language such as "de", or one with a country such as "en-GB"', name
        )
    return locale


class ConceptPlanner:
    def __init__(self, tables: Tables, program: Program, word_lists: WordLists):
        self._tables, self._word_lists = tables, word_lists
        self._regexes = {
            line.values[0]: line.values[2] for line in program.each("concept") if line.values[1] == "regex"
        }
        self._types = program.types()
        self._locale = next((_locale_named(line.values[0]) for line in program.each("locale")), None)
        self._concepts: dict[str, int] = {}
        self._locales: dict[babel.Locale, int] = {}

    def _reader(self, kind: ConceptKind, locale: "babel.Locale | None", user: str) -> int:
        if locale is None:
            raise Mistake(
                f'{user} needs a locale, since 1.234 and 01/02/2024 differ by country; add @locale "en"', user
            )
        tables = self._tables
        if locale not in self._locales:
            own = notation(locale)
            lexicons = (currencies(locale), *own.magnitudes, own.months, own.date_words)
            marks = ord(own.decimal), ord(own.group), own.inner_group_size
            numbers = (*marks, own.date_order, own.has_trailing_minus, *own.calendar)
            row = Locale._make([*numbers, *(add(tables.lexicons, each) for each in lexicons)])
            self._locales[locale] = add(tables.locales, row)
        return add(tables.concepts, Concept(kind, locale=self._locales[locale]))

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

    def value_type(self, pattern: str) -> tuple[ValueType, int]:
        """A pattern's type, and the concept that reads it."""
        kind, *locale = self._types.get(pattern, ("text",))
        if kind not in _TYPES:
            return ValueType.URL_VALUE if kind == "url" else ValueType.TEXT_VALUE, NONE
        reader = ConceptKind.DATE_CONCEPT if kind == "date" else ConceptKind.NUMBER_CONCEPT
        return _TYPES[kind], self._reader(reader, _locale_named(locale[0]) if locale else self._locale, kind)
