"""The value that a text has as an attribute. Numbers and dates are read by the engine, as a wrapper's types are."""

import re
from functools import cache, lru_cache
from typing import Any

from fastwrap.model.description import Attribute
from fastwrap.model.tokens import plain_page
from fastwrap.wrapper import Wrapper

_WHOLE_TEXT = "value(S, X) <- document(_, S), subelem(S, ., X)."
_FIRST_NUMBER = r'value(S, X) <- document(_, S), subtext(S, "\var[Y]", X), isNumber(Y).'


@cache
def _reader(kind: str, locale: str, rule: str) -> Wrapper:
    return Wrapper(f'{rule}\n@one value\n@type value {kind}\n@locale "{locale}"')


@lru_cache(4096)
def _read(text: str, kind: str, locale: str, rule: str = _WHOLE_TEXT) -> Any:
    if kind != "date" and text.isascii() and text.isdigit() and len(text) < 16:
        return int(text) if kind == "integer" else float(text)
    return _reader(kind, locale, rule).extract(plain_page(text))["value"]


class ValueReader:
    def __init__(self, attribute: Attribute, locale: str | None):
        self._attribute, self._locale = attribute, locale or ""
        self._factors = {unit.lower(): factor for unit, factor in attribute.units.items()} | dict(attribute.units)
        units = "|".join(map(re.escape, sorted(attribute.units, key=len, reverse=True)))
        self._unit = re.compile(rf"(?i)(?<![^\W\d])({units})(?![^\W\d])") if units else None

    def _measure(self, text: str) -> float | None:
        """Numbers with their units, from the larger to the smaller, as in 1 h 30 min. Any other word is no unit."""
        assert self._unit
        parts = self._unit.split(text)
        amounts = [part.strip().rstrip(".,") for part in parts[::2] if part.strip(" .,")]
        factors = [self._factors.get(unit, self._factors.get(unit.lower(), 1)) for unit in parts[1::2]]
        factors = factors or [1] * (set(self._factors.values()) == {1})  # a bare number is clear only then
        if not amounts or len(amounts) != len(factors) or factors != sorted(set(factors), reverse=True):
            return None
        numbers: list[Any] = [
            None if re.search(r"[^\W\d]", each) else _read(each, "number", self._locale) for each in amounts
        ]
        if None in numbers:
            return None
        return float(f"{sum(number * factor for number, factor in zip(numbers, factors, strict=True)):.12g}")

    def number(self, text: str) -> float | None:
        """In the attribute's unit; or else the first number in it."""
        if self._unit and self._unit.search(text) and (measure := self._measure(text)) is not None:
            return measure
        number: float | None = _read(text, "number", self._locale, _FIRST_NUMBER)
        return number

    def _typed(self, text: str) -> Any:
        kind = self._attribute.type
        if not self._unit:
            return _read(text, kind, self._locale)
        measure = self._measure(text)
        return measure if kind == "number" or measure is None else int(measure) if measure.is_integer() else None

    def value(self, text: str) -> Any:
        """None if the text cannot be this attribute, by its type, length or range."""
        attribute = self._attribute
        if not attribute.length.hold(len(text.split())):
            return None
        value = text if attribute.type == "text" else self._typed(text)
        if value is None or not attribute.range:
            return value
        number = self.number(text) if attribute.type == "text" else float(value)
        return value if number is not None and attribute.range.hold(number) else None
