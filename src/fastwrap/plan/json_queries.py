"""`subjson`: JMESPath over a string that is read as JSON."""

import builtins
import json
import re
from collections.abc import Iterator
from typing import Any, NoReturn

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions

from fastwrap.base.errors import did_you_mean
from fastwrap.elog.source import Mistake, within

_DOCUMENTS_KEPT = 8


class _Spelled(builtins.float):
    """A number that remembers how it was written, so that 12.50 stays 12.50."""

    spelling: str

    def __new__(cls, spelling: str) -> "_Spelled":
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


_Spelled.__name__ = "float"  # JMESPath's functions know a number by the name of its type


def _no_constant(name: str) -> NoReturn:
    raise ValueError(name)


# Line feeds inside strings are not JSON, but real JSON-LD is full of them and they mean only one thing.
_decode = json.JSONDecoder(parse_float=_Spelled, parse_constant=_no_constant, strict=False).decode


def _as_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    return value.spelling if isinstance(value, _Spelled) else json.dumps(value, ensure_ascii=False)


def _encoded(value: Any) -> tuple[bytes, bool]:
    text = value if isinstance(value, str) else _as_json(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return (text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)).encode(), is_number


def _calls(tree: Any) -> Iterator[tuple[str, int]]:
    if isinstance(tree, dict):
        if tree["type"] == "function_expression":
            yield tree["value"], len(tree["children"])
        for child in tree["children"]:
            yield from _calls(child)


class JsonQuery:
    def __init__(self, expression: str):
        try:
            self._compiled = jmespath.compile(str(expression))
        except (JMESPathError, RecursionError) as error:
            hint = r"; a key such as @type is written \"@type\"" if re.search(r"(?<![\"'])@\w", expression) else ""
            where = within(expression, getattr(error, "lex_position", 0))
            raise Mistake(f'"{expression}" is not a JMESPath expression{hint}', where) from None
        for name, count in _calls(self._compiled.parsed):
            if name not in Functions.FUNCTION_TABLE:
                raise Mistake(
                    f"JMESPath has no function {name}{did_you_mean(name, Functions.FUNCTION_TABLE)}", expression
                )
            wanted = Functions.FUNCTION_TABLE[name]["signature"]
            if count < len(wanted) or (count > len(wanted) and not wanted[-1].get("variadic")):
                raise Mistake(f"JMESPath's {name} takes {len(wanted)} argument(s), not {count}", expression)

    def select(
        self, text: memoryview, place: tuple[int, int], documents: dict[tuple[int, int], Any]
    ) -> list[tuple[bytes, bool]]:
        """Each value, and whether it is a number. `documents` lasts for a page, so a large script is parsed once."""
        if place not in documents:
            if len(documents) >= _DOCUMENTS_KEPT:
                del documents[min(documents, key=lambda kept: kept[1] - kept[0])]
            try:
                documents[place] = _decode(str(text, "utf-8"))
            except (ValueError, RecursionError):
                documents[place] = None
        try:
            found = None if documents[place] is None else self._compiled.search(documents[place])
            return [_encoded(value) for value in (found if isinstance(found, list) else [found]) if value is not None]
        except (ValueError, TypeError, OverflowError, RecursionError):  # the data is not of the shape that was expected
            return []
