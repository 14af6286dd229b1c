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
def _read(text: str, kind: str, locale: str, rule: str) -> Any:
    if kind != "date" and text.isascii() and text.isdigit() and len(text) < 16:
        return int(text) if kind == "integer" else float(text)
    return _reader(kind, locale, rule).extract(plain_page(text))["value"]


class ValueReader:
    def __init__(self, attribute: Attribute, locale: str | None):
        self._attribute, self._locale = attribute, locale or ""
        self._factors = {unit.lower(): factor for unit, factor in attribute.units.items()} | dict(attribute.units)
        units = "|".join(map(re.escape, sorted(attribute.units, key=len, reverse=True)))
        self._unit = re.compile(rf"(?i)(?<![^\W\d])(?:{units})(?![^\W\d])") if units else None

    def _measure(self, text: str, kind: str, rule: str) -> Any:
        found = self._unit.search(text) if self._unit else None
        factor = self._factors.get(found[0], self._factors.get(found[0].lower(), 1)) if found else 1
        bare = f"{text[: found.start()]} {text[found.end() :]}".strip() if found else text
        if factor == 1 or (number := _read(bare, "number", self._locale, rule)) is None:
            return _read(bare, kind, self._locale, rule)
        converted = float(f"{number * factor:.12g}")
        return converted if kind == "number" else int(converted) if converted.is_integer() else None

    def number(self, text: str) -> float | None:
        """The first number in it, in the attribute's unit."""
        number: float | None = self._measure(text, "number", _FIRST_NUMBER)
        return number

    def value(self, text: str) -> Any:
        """None if the text cannot be this attribute, by its type, length or range."""
        attribute = self._attribute
        if not attribute.length.hold(len(text.split())):
            return None
        value: Any = text if attribute.type == "text" else self._measure(text, attribute.type, _WHOLE_TEXT)
        if value is None or not attribute.range:
            return value
        number = self.number(text) if attribute.type == "text" else value
        return value if number is not None and attribute.range.hold(number) else None
