"""What an example's value asks for: a text, a place, or a value of some type in whatever spelling the page has."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from fastwrap._core import SpanKind, as_page_text, join_url
from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.engine.passages import Passage, read_attribute, read_passage
from fastwrap.induction.examples import Node, Number, Span
from fastwrap.induction.sample_pages import MOST_PLACES, Location, Match, SamplePage

Value = str | Node | Span | Match | int | float | date

_LONGEST_TYPED = 80  # characters
_LOCALES = ("", "en", "de", "en-GB", "fr")  # the page's own, and then one for each common notation
_DIGITS = re.compile(r"\d(?:[\d.,'\u2019]*\d)?")
_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<time>[T ][0-9:.]+(?:Z|[+-][0-9:]+))?")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def typed_value(sample: SamplePage, kind: elog.Type, found: Match) -> Any:
    """What the type makes of an instance."""
    if kind.kind == "url":
        return join_url(sample.base, found.text) if found.text.strip() else None
    if len(found.text) > 4 * _LONGEST_TYPED:
        return None
    language = sample.language
    if found.start is None or found.end is None:
        return read_attribute(found.text, kind.kind, kind.locale, language)
    passage = sample.passage.part(found.start, found.end) if found.end > found.start else Passage(found.text)
    return read_passage(passage, kind.kind, kind.locale, language=language)


def as_string(text: str) -> Match:
    return Match(SpanKind.STRING, 0, 0, None, None, text)


class Wanted(NamedTuple):
    text: str
    key: str  # without_spaces
    span: Span | None = None  # if the user has pointed at it
    exact: tuple[int, ...] | None = None  # if only that very node or run will do: its kind, first and last
    type: elog.Type | None = None
    value: Any = None

    @property
    def way(self) -> Hashable:
        """How an instance is compared with it."""
        return self.type or ("exact" if self.exact else "span" if self.span else "key")

    @property
    def sought(self) -> Hashable:
        return self.value if self.type else self.exact or self.span or self.key

    def is_met_by(self, sample: SamplePage, found: Match) -> bool:
        return offered(sample, found, self.way) == self.sought

    def _typed_places(self, sample: SamplePage, scope: Match) -> Iterator[Location]:
        assert self.type
        is_url = self.type.kind == "url"
        for node in range(scope.first, scope.last + 1) if not is_url else ():
            start, end = sample.start[node], sample.end[node]
            if not sample.holds(scope, node) or (sample.names[node] and end - start > _LONGEST_TYPED):
                continue
            figures = [*_DIGITS.finditer(sample.text, start, end)]
            if figures and end - start <= _LONGEST_TYPED and self.is_met_by(sample, sample.found_at(node)):
                yield sample.location_of(start, end)._replace(is_whole=True)
            elif not sample.names[node] and self.type.kind in ("number", "integer"):
                parts = (Match(SpanKind.TEXT, node, node, *figure.span(), figure[0]) for figure in figures)
                yield from (
                    sample.location_of(part.start or 0, part.end or 0) for part in parts if self.is_met_by(sample, part)
                )
        for node, name, key in sample.attributes_in(scope):
            is_likely = is_url or (len(key) <= _LONGEST_TYPED and re.match("data-|content|datetime|value|title", name))
            if is_likely and self.is_met_by(sample, as_string(sample.attributes[node][name])):
                yield sample.attribute_location(node, name)

    def good_places(self, sample: SamplePage, scope: Match) -> list[Location]:
        if self.exact:
            return [Location(sample.start[self.exact[1]], sample.end[self.exact[1]], self.exact[1], True)]
        if self.span:
            return [sample.location_of(*self.span)] if self.key else []
        if self.type:
            return [*dict.fromkeys(self._typed_places(sample, scope))][:MOST_PLACES]
        return sample.places(self.key, scope)[0]

    def places(self, sample: SamplePage, scope: Match) -> list[Location]:
        """The better kinds first, and the worse only failing those."""
        if self.way != "key":
            return self.good_places(sample, scope)
        good, parts = sample.places(self.key, scope)
        return good or sample.respelled(self.text, scope) + parts or sample.spread(self.key, scope)


def offered(sample: SamplePage, found: Match, way: Hashable) -> Hashable:
    """What an instance has for a value that is compared in that way."""
    if way == "key":
        return without_spaces(found.text)
    if isinstance(way, elog.Type):
        value: Hashable = typed_value(sample, way, found)
        return value
    return found[3:5] if way == "span" else found[:3]


def _as_text(sample: SamplePage, value: str) -> Wanted:
    forms = () if value.isascii() else (value, as_page_text(value), unicodedata.normalize("NFD", value))
    text = next((form for form in forms if without_spaces(form) in sample.ink), value)
    return Wanted(text, without_spaces(text))


def _pointed_at(sample: SamplePage, value: Node | Span | Match) -> Wanted:
    if isinstance(value, Match) and value.kind in (SpanKind.NODE, SpanKind.RUN):
        return Wanted(value.text, without_spaces(value.text), Span(value.start or 0, value.end or 0), value[:3])
    found = sample.found_at(value.number) if isinstance(value, Node) else value
    start = found.start or 0
    text = sample.text[start : found.end]
    start += len(text) - len(text.lstrip())
    return Wanted(text.strip(), without_spaces(text), Span(start, start + len(text.strip())))


def _spelled(value: str | float | date) -> tuple[str, Any]:
    """The type that a run prints like this, if any does, and the value."""
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        if _PLAIN_NUMBER.fullmatch(text):
            return ("integer", int(text)) if text.lstrip("-").isdigit() else ("number", float(text))
        if moment := _MOMENT.fullmatch(text):
            if moment["time"]:
                return "datetime", datetime.fromisoformat(text).astimezone(UTC)
            return "date", date.fromisoformat(text)
    except (ValueError, OverflowError):
        return "", None
    return ("url", join_url(None, text)) if re.match(r"(?i)https?://\S+\Z", text) else ("", None)


def plainly(sample: SamplePage, value: Value) -> Wanted:
    """As a text or a place."""
    if isinstance(value, Node | Span | Match):
        return _pointed_at(sample, value)
    return _as_text(sample, value.isoformat() if isinstance(value, date) else str(value))


def wanted_as(sample: SamplePage, value: Value, kind: elog.Type | None) -> Wanted:
    plain = plainly(sample, value)
    if not kind or isinstance(value, Node | Span | Match):
        return plain
    return plain._replace(type=kind, value=_spelled(value)[1])


def types_for(values: Sequence[Value]) -> list[elog.Type | None]:
    """The ways to understand a field's values, the likeliest first. None is text."""
    kinds = {"" if isinstance(each, Node | Span | Match) else _spelled(each)[0] for each in values}
    kinds = {"number"} if kinds == {"integer", "number"} else kinds
    if len(kinds) != 1 or not (kind := kinds.pop()):
        return [None]
    typed = [elog.Type(kind, locale) for locale in (_LOCALES if kind != "url" else _LOCALES[:1])]
    is_said = all(isinstance(each, Number) or not isinstance(each, str) for each in values)
    return [*typed, None] if is_said else [None, *typed]


def same_value_key(sample: SamplePage, value: Value, *, is_typed: bool) -> Hashable:
    """Two values with one key are the same. Beside a value of some type, 12 is 12.0, and a text may spell either."""
    kind, typed = _spelled(value) if is_typed and not isinstance(value, Node | Span | Match) else ("", None)
    key: Hashable = typed if kind and kind != "url" else plainly(sample, value).key
    return key
