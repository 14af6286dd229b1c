"""Reads a model's concepts, and the evidence for an attribute."""

import os
import re
from collections.abc import Iterator

from fastwrap._core import page_kinds
from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.concepts.locales import find_locale
from fastwrap.concepts.names import countries, currencies
from fastwrap.concepts.user_words import read_words
from fastwrap.elog.program import Selector
from fastwrap.elog.regex import group_names, read_regex
from fastwrap.model.description import CONTENT, KINDS, NEVER, STATED, Evidence
from fastwrap.model.entries import Entry
from fastwrap.model.sources import check_field, sign_field, source_field
from fastwrap.model.token_patterns import CLASSES, Marks, Pattern, Phrases, choice, read_pattern, takes_a_token
from fastwrap.plan.matchers import compile_re2

_BUILT_IN = ("number", "date", "currency", "country")
_LISTS = ("words", "examples", "label", "under")
_SIGN_PRECISION = 0.5
_SETTINGS = ("precision", "recall", "weight", "group", "overrules")
_SOURCES = ("match", "file", "sqlite", "query")


def needs_locale(what: str) -> str:
    return f'{what} needs a locale, since 1.234 and 01/02/2024 differ by country; put locale = "en" on the first line'


def _listed(entry: Entry, members: dict[str, Entry]) -> tuple[str, ...]:
    """The words of a table: in it, in a file, or in a database."""
    if "match" in members:
        return members["match"].strings()
    if "file" not in members and not ("sqlite" in members and "query" in members):
        raise entry.error("this table needs match; a list of words can also have file, or sqlite and query")
    kind, keys = ("file", ["file"]) if "file" in members else ("sqlite", ["sqlite", "query"])
    with entry.blamed():
        return read_words(kind, tuple(members[key].string() for key in keys), os.path.dirname(entry.file))


def checked_regex(text: str) -> Marks:
    if re.search(r"(?<!\\)\(\?<?[=!]", text):
        raise FastwrapError("RE2 has no lookaround; use (?P<X>...) to narrow a match, or the keys left and right")
    tokens = read_regex(text)
    if set(group_names(tokens)) - {"X"} or any(token.kind == "mention" for token in tokens):
        raise FastwrapError(r"a model's regex has no \var, and no named group but (?P<X>...), which narrows the match")
    compile_re2("".join(token.re2 for token in tokens), text)
    return Marks("regex", text)


class Concepts:
    """What a pattern can name in angle brackets."""

    def __init__(self, defined: dict[str, Entry], locale: str | None):
        self._defined, self._locale = defined, locale
        self._known: dict[str, Pattern | None] = {}
        for name, entry in defined.items():
            if name in CLASSES or name in _BUILT_IN:
                raise entry.error(f"<{name}> is built in; choose another name")
            self.named(name)

    def _built_in(self, name: str) -> Pattern:
        if name in ("currency", "country"):
            locale = find_locale(self._locale) if self._locale else None
            return Phrases(tuple((currencies if name == "currency" else countries)(locale)))
        if not self._locale:
            raise FastwrapError(needs_locale(f"<{name}>"))
        return Marks(name)

    def _read(self, entry: Entry) -> Pattern:
        with entry.blamed():
            if isinstance(entry.value, list):
                return Phrases(entry.strings())
            if not isinstance(entry.value, dict):
                return read_pattern(entry.string(), self.named)
            members = entry.table(("regex", *_SOURCES))
            return checked_regex(members["regex"].string()) if "regex" in members else Phrases(_listed(entry, members))

    def named(self, name: str) -> Pattern:
        if name not in self._known:
            if name not in self._defined and name not in _BUILT_IN:
                raise FastwrapError(f"there is no <{name}>{did_you_mean(name, [*CLASSES, *_BUILT_IN, *self._defined])}")
            self._known[name] = None
            self._known[name] = self._read(self._defined[name]) if name in self._defined else self._built_in(name)
        if (pattern := self._known[name]) is None:
            raise FastwrapError(f"<{name}> is defined by itself")
        return pattern


def _check_source(kind: str, match: str) -> None:
    if kind == "url":
        checked_regex(match)
    elif kind in ("meta", "state") and not re.fullmatch(r"[\w:.-]+", match):
        raise FastwrapError(f"expected a plain name, such as {'og:title' if kind == 'meta' else 'price'}, not {match}")
    check_field(source_field(kind, (match,)))


def _check_markup(words: tuple[str, ...]) -> None:
    for word in words:
        if not re.fullmatch(r"[\w:. -]+", word):
            raise FastwrapError(
                f"expected a word of a class or an id, and not {word}; a selector goes under the key in"
            )


def pattern_of(kind: str, match: tuple[str, ...], concepts: Concepts) -> Pattern | None:
    if kind == "label" and any("|" in each for each in match):
        raise FastwrapError('a label is plain words; several go in a list, as in ["price", "cost"]')
    if kind in _LISTS:
        return Phrases(match if kind == "words" else tuple(each.lower().rstrip(": ") or each for each in match))
    if kind == "regex":
        return choice(*map(checked_regex, match))
    if kind in ("pattern", "left", "right"):
        patterns = [read_pattern(each, concepts.named) for each in match]
        if not all(map(takes_a_token, patterns)):
            raise FastwrapError("a pattern must match at least one token; a line break is <br>")
        return choice(*patterns)
    if kind in STATED:
        for each in match:
            _check_source(kind, each)
        return None
    if kind == "markup":
        _check_markup(match)
        return None
    for each in match:
        if each.startswith(("/", "./")):
            raise FastwrapError("a model takes CSS selectors, not XPath")
        if Selector("css", each).gives_strings():
            raise FastwrapError("this selector must give elements, not attributes")
    return None


def _precision(entry: Entry) -> float:
    return min(max(entry.number(0, 1), NEVER), 1 - NEVER)


def _selector_and_regex(table: Entry, members: dict[str, Entry]) -> tuple[str, ...]:
    if "in" not in members:
        raise table.error('a sign needs a selector, as in { in = "button", regex = "Add to cart" }')
    match = tuple(members[key].string() for key in ("in", "regex") if key in members)
    with table.blamed():
        check_field(sign_field(*match))
    return match


def read_needs(entry: Entry) -> tuple[tuple[str, ...], ...]:
    if not all(isinstance(table.value, dict) for table in entry.items()):
        raise entry.error('expected a list of tables, as in needs = [{ in = "button", regex = "Buy" }]')
    return tuple(_selector_and_regex(table, table.table(("in", "regex"))) for table in entry.items())


def read_signs(entry: Entry) -> Iterator[Evidence]:
    for table in entry.items():
        members = table.table(("in", "regex", "markup", "page", "precision", "group"))
        if len(members.keys() & {"in", "markup", "page"}) > 1 or (
            "regex" in members and members.keys() & {"markup", "page"}
        ):
            raise table.error("a sign has only one of in, markup and page, and regex goes only with in")
        if "page" in members:
            kind, match = "page", tuple(kind.string(page_kinds()) for kind in members["page"].items())
        elif "markup" in members:
            kind, match = "markup", members["markup"].strings()
            with table.blamed():
                _check_markup(match)
        else:
            kind, match = "sign", _selector_and_regex(table, members)
        precision = _precision(members["precision"]) if "precision" in members else _SIGN_PRECISION
        yield Evidence(kind, match, precision, 0, members["group"].string() if "group" in members else str(match))


def _of_kind(kind: str, entry: Entry, concepts: Concepts, *, has_recall: bool) -> Iterator[Evidence]:
    """The strings of a list are alternatives of one piece of evidence, and each table in it is a piece of its own."""
    default = KINDS[kind]._replace(recall=0) if has_recall else KINDS[kind]
    plain = [each.value for each in entry.items() if not isinstance(each.value, dict)]
    tables = [each for each in entry.items() if isinstance(each.value, dict)]
    if plain or not tables:
        match = entry._replace(value=plain).strings()
        with entry.blamed():
            yield Evidence(kind, match, *default, pattern=pattern_of(kind, match, concepts))
    for table in tables:
        members = table.table((*(_SOURCES if kind in _LISTS else ["match"]), *_SETTINGS))
        match = _listed(table, members)
        with table.blamed():
            found = Evidence(kind, match, *default, pattern=pattern_of(kind, match, concepts))
        if "precision" in members:
            found = found._replace(precision=_precision(members["precision"]))
        recall = members["recall"].number(0, 1) if "recall" in members else found.recall * (not found.is_against)
        yield found._replace(
            recall=min(recall, 1 - NEVER),
            weight=members["weight"].number(0, 10) if "weight" in members else 1.0,
            group=members["group"].string() if "group" in members else found.group,
            overrules="overrules" in members and members["overrules"].boolean(),
        )


def read_evidence(members: dict[str, Entry], concepts: Concepts) -> tuple[Evidence, ...]:
    """An attribute's. A recall that is stated for its content is not overruled by the default of another pattern."""
    entries = {kind: entry for kind, entry in members.items() if kind in KINDS}
    content = (each.value for kind, entry in entries.items() if KINDS[kind].group == CONTENT for each in entry.items())
    has_recall = any(isinstance(each, dict) and "recall" in each for each in content)
    return tuple(e for kind, entry in entries.items() for e in _of_kind(kind, entry, concepts, has_recall=has_recall))
