"""Which pages a wrapper is for, by its @match lines."""

import re
from collections.abc import Sequence
from typing import Any

from fastwrap.elog import program as elog
from fastwrap.elog.regex import read_regex
from fastwrap.elog.source import Mistake
from fastwrap.plan.matchers import compile_re2

_HOST = re.compile(r"(?:\*\.)?[^\s/:@*?#]+|\[[0-9a-fA-F:.]+\]")
# A selector whose last step asks for a word of an attribute.
_ANCHORED = re.compile(
    r"""(?:[\w.#> -]*[ >])?[\w-]*"""
    r"""(?:(?P<mark>[.#])(?P<name>[\w-]+)|\[(?P<attribute>[\w-]+)~?=(['"])(?P<value>[^'"\\]+)\4\])"""
)


def bare_host(host: str) -> str:
    """As hosts are compared."""
    host = host.lower().removeprefix("www.").rstrip(".").strip("[]")  # brackets enclose an IPv6 address
    try:
        return host if host.isascii() else host.encode("idna").decode()
    except UnicodeError:
        return host


def hosts_above(host: str) -> list[str]:
    """All that a @match can say of a host, the most exact first."""
    parts = bare_host(host).split(".")
    return [".".join(parts), *(".".join(["*", *parts[index:]]) for index in range(len(parts)))]


def _checked_hosts(names: Sequence[str]) -> frozenset[str]:
    for name in names:
        if not _HOST.fullmatch(name):
            raise Mistake(
                'expected a host, as in "shop.example", "*.shop.example" or "[::1]"; '
                "a port or a path goes in @match url",
                name,
            )
    return frozenset(map(bare_host, names))


def _url_regex(text: str) -> Any:
    return compile_re2("".join(token.re2 for token in read_regex(text)), text)


def _anchor_of(path: elog.Epd | None) -> tuple[bytes, bytes] | None:
    if not isinstance(path, elog.Selector) or path.language != "css" or not (found := _ANCHORED.fullmatch(path.text)):
        return None
    attribute = found["attribute"] or {".": "class", "#": "id"}[found["mark"]]
    words = (found["name"] or found["value"]).encode().split()
    return (attribute.lower().encode(), max(words, key=len)) if words else None


class Match:
    """Every line must hold. `program` has a key for each line about the page, which is empty if nothing is found."""

    def __init__(self, lines: Sequence[elog.Directive]):
        self.hosts = [_checked_hosts(line.values[1:]) for line in lines if line.values[:1] == ("host",)]
        self._urls = [[*map(_url_regex, line.values[1:])] for line in lines if line.values[:1] == ("url",)]
        self.asks_for_url = bool(self._urls)
        tests = [line for line in lines if line.path is not None]
        self._wanted = [not test.values for test in tests]
        self.anchor = next(filter(None, (_anchor_of(test.path) for test in tests if not test.values)), None)
        self.rank = -len(self.hosts), -len(self._urls), -len(tests)  # the more exact comes first
        rules = [
            rule
            for index, test in enumerate(tests)
            if test.path is not None
            for rule in (
                elog.Rule(f"element{index}", elog.DOCUMENT, elog.SubElem(test.path), range=(1, 1)),
                elog.Rule(f"name{index}", f"element{index}", elog.SubAtt("tagname")),
            )
        ]
        auxiliary = elog.Directive("aux", tuple(rule.pattern for rule in rules[::2]))
        self.program = elog.Program(tuple(rules), (auxiliary,)) if rules else None

    def takes_address(self, url: str, host: str) -> bool:
        if self.hosts and any(own.isdisjoint(hosts_above(host)) for own in self.hosts):
            return False
        return not self._urls or all(any(it.search(url.encode(errors="replace")) for it in own) for own in self._urls)

    def takes_record(self, record: dict[str, Any]) -> bool:
        return [*map(bool, record.values())] == self._wanted
