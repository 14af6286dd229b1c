"""The values of a TOML file, each knowing its key, so that a mistake can name the key and its line."""

import math
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError, ModelError, did_you_mean
from fastwrap.elog.source import Mistake

_KEY = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_STATEMENT = re.compile(
    rf"(?m)^[ \t]*(?P<header>\[+[ \t]*)?(?P<keys>{_KEY}(?:[ \t]*\.[ \t]*{_KEY})*)[ \t]*(?(header)\]|=)"
)


def _line_of(text: str, path: tuple[str, ...]) -> int | None:
    """tomllib keeps no positions. This is the first statement that has the longest part of the path."""
    table: list[str] = []
    best, offset = 0, None
    for statement in _STATEMENT.finditer(text):
        keys = [key.strip("\"'") for key in re.findall(_KEY, statement["keys"])]
        table, keys = (keys, keys) if statement["header"] else (table, table + keys)
        shared = min(len(keys), len(path))
        if shared > best and keys[:shared] == list(path[:shared]):
            best, offset = shared, statement.start()
    return None if offset is None else text.count("\n", 0, offset) + 1


class Entry(NamedTuple):
    value: Any
    path: tuple[str, ...]
    text: str  # of the whole file
    file: str

    def error(self, message: str) -> ModelError:
        line, key = _line_of(self.text, self.path), ".".join(self.path) or None
        place = f"{self.file}:{line}: {key}" if key else self.file
        return ModelError(f"{place}: {message}", self.file, line, key)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except ModelError:
            raise
        except (FastwrapError, Mistake) as error:
            raise self.error(str(error)) from None

    def table(self, allowed: Collection[str] | None = None) -> dict[str, "Entry"]:
        if not isinstance(self.value, dict):
            raise self.error("expected a table")
        members = {key: self._replace(value=value, path=(*self.path, key)) for key, value in self.value.items()}
        for key, member in members.items():
            if allowed is not None and key not in allowed:
                hint = did_you_mean(key, allowed) or f"; the keys here are {', '.join(allowed)}"
                raise member.error(f"there is no such key{hint}")
        return members

    def items(self) -> list["Entry"]:
        """One value counts as a list of one."""
        return [self._replace(value=each) for each in (self.value if isinstance(self.value, list) else [self.value])]

    def string(self, choices: Collection[str] = ()) -> str:
        if not isinstance(self.value, str) or not self.value.strip():
            raise self.error("expected some text, in quotes")
        if choices and self.value not in choices:
            hint = did_you_mean(self.value, choices) or f"; expected one of {', '.join(choices)}"
            raise self.error(f"{self.value} is not known{hint}")
        return self.value

    def strings(self) -> tuple[str, ...]:
        if self.value == []:
            raise self.error("the list is empty")
        return tuple(entry.string() for entry in self.items())

    def boolean(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.error("expected true or false, without quotes")
        return self.value

    def number(self, least: float = -math.inf, most: float = math.inf) -> float:
        if isinstance(self.value, bool) or not isinstance(self.value, int | float) or not least <= self.value <= most:
            raise self.error(f"expected a number{f' from {least:g} to {most:g}' * (most < math.inf)}, without quotes")
        return self.value


def parse_toml(text: str, file: str) -> Entry:
    try:
        return Entry(tomllib.loads(text), (), text, file)
    except RecursionError:
        raise ModelError(f"{file}: this is nested too deeply", file) from None
    except tomllib.TOMLDecodeError as error:
        found = re.fullmatch(r"(?s)(.*) \(at (?:line ([0-9]+), column [0-9]+|end of document)\)", str(error))
        line = int(found[2]) if found and found[2] else text.rstrip().count("\n") + 1
        source = text.split("\n")[line - 1]
        hint = "; text with a backslash goes in 'single quotes'" if "\\" in source else ""
        hint = '; a name outside ASCII goes in "quotes"' if not source.partition("=")[0].isascii() else hint
        hint = "; TOML needs straight quotes" if re.search("= *[\u2018\u201c]", source) else hint
        reason = found[1] if found else error
        raise ModelError(f"{file}:{line}: this is not valid TOML: {reason}{hint}", file, line) from None
