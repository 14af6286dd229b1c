"""The value that a text has as an attribute. Numbers and dates are read by the engine, as a wrapper's types are."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from fastwrap.elog import program as elog
from fastwrap.elog.printer import serialise_rule
from fastwrap.elog.regex import read_regex
from fastwrap.engine.passages import FIRST_NUMBER, WHOLE_TEXT, Passage, read_passage
from fastwrap.model.description import MANY, Attribute
from fastwrap.plan.matchers import compile_re2

_PLAIN_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_MAY_BE_GROUPED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


@cache
def _fitting(regex: str) -> Any:
    return compile_re2(rf"\A(?:{''.join(token.re2 for token in read_regex(regex))})\z", regex)


@lru_cache(4096)
def _fits(regex: str, text: str) -> bool:
    """Return whether the regex matches all of the text. A page repeats its texts, and a call of RE2 is slow."""
    return _fitting(regex).match(text.encode(errors="replace")) is not None


def measured(text: elog.Expression, units: Mapping[str, float]) -> elog.Call:
    return elog.Call("measure", (text, *(elog.Text(str(each)) for pair in units.items() for each in pair)))


class ValueReader:
    def __init__(self, attribute: Attribute, locale: str | None):
        self._attribute, self._locale = attribute, locale or ""
        measuring = elog.Rule("value", elog.DOCUMENT, elog.SubValue(measured(elog.Source(), attribute.units)))
        self._measuring = serialise_rule(measuring) if attribute.units else ""
        self.takes_any_text = attribute.type == "text" and not (attribute.map or attribute.only or attribute.range)

    def _number(self, passage: Passage) -> float | None:
        measure = read_passage(passage, "number", self._locale, self._measuring) if self._measuring else None
        number: float | None = (
            read_passage(passage, "number", self._locale, FIRST_NUMBER) if measure is None else measure
        )
        return number

    def number(self, text: str) -> float | None:
        """In the attribute's unit; or else the first number in it."""
        return self._number(Passage(text))

    def _typed(self, passage: Passage, language: str) -> Any:
        """What the page's language would not write is still read if all notations agree on it."""
        kind = self._attribute.type
        value = read_passage(passage, kind, self._locale, self._measuring or WHOLE_TEXT, language)
        if value is None and language and not self._locale:
            return read_passage(passage, kind, "", self._measuring or WHOLE_TEXT)
        return value

    def value(self, text: str, language: str = "") -> Any:
        return self.value_in(Passage(text), 0, len(text), language)

    def stated(self, text: str, language: str) -> Any:
        """Of what is written for machines, which have a decimal point. Sites also put 1.299 there as they show it."""
        is_plain = _PLAIN_NUMBER.fullmatch(text) and not (language and _MAY_BE_GROUPED.fullmatch(text))
        if is_plain and self._attribute.type in ("integer", "number", "price"):
            value = read_passage(Passage(text), self._attribute.type, "en")
            return value if value is None or not self._attribute.range or self._attribute.range.hold(value) else None
        return self.value(text, language)

    def value_in(self, whole: Passage, start: int, end: int, language: str = "") -> Any:
        """None if that part cannot be this attribute. `language` is the page's, for a model with no locale."""
        attribute, text = self._attribute, whole.text[start:end]
        enough_splits = attribute.length.most if attribute.length.most < MANY else attribute.length.least
        if not attribute.length.hold(len(text.split(maxsplit=int(enough_splits)))):
            return None
        if attribute.map and (mapped := attribute.map.get(" ".join(text.casefold().split()))):
            whole, start, end, text = Passage(mapped), 0, len(mapped), mapped
        if attribute.only and not _fits(attribute.only, text):
            return None
        value = text if attribute.type in ("text", "url") else self._typed(whole.with_its_signs(start, end), language)
        if value is None or not attribute.range:
            return value
        number = self._number(whole.part(start, end)) if attribute.type == "text" else float(value)
        return value if number is not None and attribute.range.hold(number) else None
