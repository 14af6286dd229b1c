"""Turns an example's value into what a rule must give: a text, a certain place, or a value of some type.

The example `"12.5"` asks for that text. `Node(7)` asks for that node. The number `12.5` asks for any text that the
type `number` reads as 12.5, such as `12,50 €`.
"""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from fastwrap._core import SpanKind, as_page_text, join_url
from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.engine.passages import Passage, read_attribute, read_passage
from fastwrap.induction.examples import Node, Number, Span
from fastwrap.induction.sample_pages import Match, SamplePage

Value = str | Node | Span | Match | int | float | date

LONGEST_TYPED = 80  # characters of a text in which a number or a date is looked for

_LOCALES = ("", "en", "de", "en-GB", "fr")  # the page's own, and then one for each common notation
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?P<time>[T ][0-9:.]+(?:Z|[+-][0-9:]+))?")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def typed_value(sample: SamplePage, value_type: elog.Type, match: Match) -> Any:
    """Return what the engine's reader of a type makes of a match, or None."""
    if value_type.kind == "url":
        return join_url(sample.base_url, match.text) if match.text.strip() else None
    if len(match.text) > 4 * LONGEST_TYPED:
        return None
    if match.start is None or match.end is None:
        return read_attribute(match.text, value_type.kind, value_type.locale, sample.language)
    passage = sample.passage.part(match.start, match.end) if match.end > match.start else Passage(match.text)
    return read_passage(passage, value_type.kind, value_type.locale, language=sample.language)


class Wanted(NamedTuple):
    """One value of an example."""

    text: str
    key: str  # the text without its whitespace
    span: Span | None = None  # set if the user has pointed at a place in the text
    nodes: Match | None = None  # set if only this very node, or this run of siblings, will do
    type: elog.Type | None = None
    typed_value: Any = None

    @property
    def comparison(self) -> Hashable:
        """How a match is compared with this value: by a type, or by its "nodes", its "span" or its "key"."""
        return self.type or ("nodes" if self.nodes else "span" if self.span else "key")

    @property
    def expected(self) -> Hashable:
        """What `compared_part` gives for a right match."""
        if self.type:
            typed: Hashable = self.typed_value
            return typed
        return _nodes_of(self.nodes) if self.nodes else self.span or self.key

    def is_met_by(self, sample: SamplePage, match: Match) -> bool:
        return compared_part(sample, match, self.comparison) == self.expected


def _nodes_of(match: Match) -> tuple[int, int, int]:
    return match.kind, match.first, match.last


def compared_part(sample: SamplePage, match: Match, comparison: Hashable) -> Hashable:
    """Return the part of a match that counts in one kind of comparison."""
    if comparison == "key":
        return without_spaces(match.text)
    if isinstance(comparison, elog.Type):
        value: Hashable = typed_value(sample, comparison, match)
        return value
    return (match.start, match.end) if comparison == "span" else _nodes_of(match)


def _as_text(sample: SamplePage, value: str) -> Wanted:
    """Of the ways to write the value in Unicode, take the one that the page has."""
    forms = () if value.isascii() else (value, as_page_text(value), unicodedata.normalize("NFD", value))
    text = next((form for form in forms if without_spaces(form) in sample.index.squeezed_text), value)
    return Wanted(text, without_spaces(text))


def _as_place(sample: SamplePage, value: Node | Span | Match) -> Wanted:
    if isinstance(value, Match) and value.kind in (SpanKind.NODE, SpanKind.RUN):
        return Wanted(value.text, without_spaces(value.text), Span(value.start or 0, value.end or 0), nodes=value)
    place = sample.match_at(value.number) if isinstance(value, Node) else value
    text = sample.text[place.start : place.end]
    start = (place.start or 0) + len(text) - len(text.lstrip())
    return Wanted(text.strip(), without_spaces(text), Span(start, start + len(text.strip())))


def _parse_printed(value: Value) -> tuple[str, Any]:
    """Return the type that a run prints like this, and the value. The type is empty for a plain text or a place."""
    if isinstance(value, Node | Span | Match):
        return "", None
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        if _PLAIN_NUMBER.fullmatch(text):
            return ("integer", int(text)) if text.lstrip("-").isdigit() else ("number", float(text))
        if iso_date := _ISO_DATE.fullmatch(text):
            if iso_date["time"]:
                return "datetime", datetime.fromisoformat(text).astimezone(UTC)
            return "date", date.fromisoformat(text)
    except (ValueError, OverflowError):
        return "", None
    return ("url", join_url(None, text)) if re.match(r"(?i)https?://\S+\Z", text) else ("", None)


def wanted_as(sample: SamplePage, value: Value, value_type: elog.Type | None = None) -> Wanted:
    """Return what a value asks for: a value of that type, or without a type a text or a place."""
    if isinstance(value, Node | Span | Match):
        return _as_place(sample, value)
    wanted = _as_text(sample, value.isoformat() if isinstance(value, date) else str(value))
    if not value_type:
        return wanted
    _, parsed = _parse_printed(value)
    return wanted._replace(type=value_type, typed_value=parsed)


def possible_types(values: Sequence[Value]) -> list[elog.Type | None]:
    """Return the types that all of a field's values may have, the likeliest first. None stands for plain text."""
    kinds = {kind for kind, _ in map(_parse_printed, values)}
    if kinds == {"integer", "number"}:
        kinds = {"number"}
    if len(kinds) != 1 or not (kind := kinds.pop()):
        return [None]
    types = [elog.Type(kind, locale) for locale in (_LOCALES if kind != "url" else [""])]
    are_strings = any(isinstance(value, str) and not isinstance(value, Number) for value in values)
    return [None, *types] if are_strings else [*types, None]


def same_value_key(sample: SamplePage, value: Value, *, is_typed: bool) -> Hashable:
    """Return a key that equal values share. If they are typed, 12 equals 12.0 and the text "12.0"."""
    kind, parsed = _parse_printed(value) if is_typed else ("", None)
    key: Hashable = parsed if kind and kind != "url" else wanted_as(sample, value).key
    return key
