"""Chooses, among wrappers with @match lines, the one that a page is for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Protocol
from urllib.parse import urlsplit

from fastwrap._core import Anchors, Engine
from fastwrap.base.events import Missed
from fastwrap.engine.page import Page
from fastwrap.plan.compiled import CompiledText
from fastwrap.plan.matching import hosts_above


class Asked(Protocol):
    def owners(self, anchors: Anchors, /) -> Iterable[int]: ...
    def record(self, engine: Engine, /) -> dict[str, Any]: ...


class _KeptPage:
    def __init__(self, page: Page):
        self._page = page

    def owners(self, anchors: Anchors) -> Iterable[int]:
        return anchors.owners(self._page.flat)

    def record(self, engine: Engine) -> dict[str, Any]:
        record: dict[str, Any] = engine.record(self._page.flat, self._page.url, None)
        return record


def host_of(url: str | None) -> str:
    try:
        return urlsplit(url or "").hostname or ""
    except ValueError:
        return ""


class Router:
    """A page with no URL is judged by the lines about the page alone. Of several, a wrapper then needs such a line."""

    def __init__(self, wrappers: Mapping[str, CompiledText]):
        self._wrappers = wrappers
        self._ranked = sorted(wrappers.items(), key=lambda it: (it[1].match.rank if it[1].match else (1,), it[0]))
        self._matches = {name: compiled.match for name, compiled in wrappers.items() if compiled.match}
        self._by_host: dict[str, list[int]] = defaultdict(list)
        self._for_any_host: list[int] = []  # those that no anchor finds
        self._for_no_url: list[int] = []
        self._anchors_serve_urls = False
        for number, (_, compiled) in enumerate(self._ranked):
            match = compiled.match
            for host in match.hosts[0] if match and match.hosts else ():
                self._by_host[host].append(number)
            if match and match.anchor:
                self._anchors_serve_urls |= not match.hosts
                continue
            if not match or not match.hosts:
                self._for_any_host.append(number)
            if not match or match.program or len(wrappers) == 1:
                self._for_no_url.append(number)
        self._of_host = lru_cache(1024)(self._named_for)

    def __reduce__(self) -> tuple[Any, ...]:
        return Router, (self._wrappers,)

    @cached_property
    def _anchors(self) -> Anchors | None:
        matches = enumerate(compiled.match for _, compiled in self._ranked)
        anchors = [(*match.anchor, number) for number, match in matches if match and match.anchor]
        return Anchors(anchors) if anchors else None

    def _named_for(self, host: str) -> list[int]:
        """Of those that name it, the ones that name it exactly come first."""
        return [number for name in hosts_above(host) for number in self._by_host.get(name, ())]

    @property
    def goes_by_host(self) -> bool:
        """Whether every wrapper names its hosts."""
        return all(compiled.match and compiled.match.hosts for compiled in self._wrappers.values())

    def knows_host(self, host: str) -> bool:
        return bool(self._of_host(host))

    def _first_for(self, numbers: Iterable[int], url: str, host: str, page: Asked) -> str | None:
        for number in numbers:
            name, compiled = self._ranked[number]
            match, tests = compiled.match, compiled.page_tests
            if not match or (
                (not url or match.takes_address(url, host)) and (not tests or match.takes_record(page.record(tests)))
            ):
                return name
        return None

    def choose(self, url: str, host: str, page: Asked) -> str | None:
        if url and (name := self._first_for(self._of_host(host), url, host, page)) is not None:
            return name
        others = self._for_any_host if url else self._for_no_url
        if self._anchors and (self._anchors_serve_urls or not url):
            others = sorted([*others, *page.owners(self._anchors)])
        return self._first_for(others, url, host, page)

    @cached_property
    def _without_host(self) -> tuple[list[str], list[str]]:
        """The wrappers whose @match lines name no host: those with a line about the URL, and the rest."""
        matches = {name: match for name, match in self._matches.items() if not match.hosts}
        by_url = [name for name, match in matches.items() if match.asks_for_url]
        return by_url, [name for name, match in matches.items() if not match.asks_for_url]

    def missed(self, addresses: Sequence[tuple[str, str]]) -> Missed:
        """Count which wrappers the pages with these URLs and hosts could have been for, whatever the pages hold.

        A redesign may change a site's URLs too, so a wrapper that names the host counts whatever its URL lines say.
        """
        by_wrapper, by_host = Counter[str](), Counter[str]()
        by_url, for_any_page = self._without_host
        for url, host in addresses:
            names = {self._ranked[number][0] for number in self._of_host(host)}
            names.update(name for name in by_url if url and self._matches[name].takes_address(url, host))
            by_wrapper.update(names)
            if host and (names or for_any_page):
                by_host[host] += 1
        if without_url := sum(not url for url, _ in addresses):
            by_wrapper.update({name: without_url for name, match in self._matches.items() if match.program})
        for name in for_any_page:
            by_wrapper[name] = len(addresses)
        return Missed(by_wrapper, by_host)

    def choose_for(self, page: Page) -> str | None:
        return self.choose(page.url or "", host_of(page.url), _KeptPage(page))
