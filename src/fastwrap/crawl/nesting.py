"""Puts the records of linked pages together, in the shape that the wrapper gives its output."""

from collections.abc import Callable, Container, Iterable, Iterator
from datetime import datetime
from itertools import chain, islice
from typing import Any, NamedTuple

from fastwrap._core import FlatPage, base_url
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Capture, Html
from fastwrap.base.schema import OWN_TEXT
from fastwrap.elog.page_programs import BASE, link_key
from fastwrap.elog.program import DOCUMENT, Rule
from fastwrap.elog.shape import PatternKey
from fastwrap.plan.compiled import Compiled

_MOST_PAGES_IN_A_RECORD = 100_000

Record = dict[str, Any]


class Visit(NamedTuple):
    """What the program for one kind of page found on one page."""

    address: str | None
    found: Any
    base: str | None  # what its links are relative to
    charset: str
    unreadable: tuple[str, ...]  # a pattern for each time that JSON could not be read for it
    truncated: bool = False
    date: datetime | None = None


# Takes the page that has a link, the link as written, and the pattern that its target is an instance of.
Follow = Callable[[Visit, str, str], Visit | None]


def visit(
    compiled: Compiled,
    root: str,
    page: Html | Capture | FlatPage,
    url: str | None,
    content_type: str | None,
    address: str | None,
) -> Visit:
    plan, engine = compiled.for_page(root).planned()
    found, charset, keys = engine.visit(page, url, content_type)
    unreadable = tuple(plan.schema.keys[key].member.origin.pattern for key in keys)
    base = base_url(address, found[BASE][0], charset) if found[BASE] else address
    return Visit(address, found if root == DOCUMENT else found[root][0], base, charset, unreadable)


def onward_links(found: Any, parents: Container[str]) -> list[str]:
    """Return the links of `document` rules. Only the patterns in `parents` are searched, so no JSON of the page is."""
    if isinstance(found, list):
        return [link for member in found for link in onward_links(member, parents)]
    if not isinstance(found, dict):
        return []
    members = [member for pattern, member in found.items() if pattern in parents]
    return [*found.get(link_key(DOCUMENT), ()), *onward_links(members, parents)]


class _Nest(NamedTuple):
    page: Visit
    trail: frozenset[tuple[str, str | None]]  # the pages that it is nested in, and itself


def _first_fruitful(ways: Iterable[Iterator[tuple[Any, _Nest]]]) -> list[tuple[Any, _Nest]]:
    empty_texts: list[tuple[Any, _Nest]] = []
    for instances in map(list, ways):
        if any(found != "" for found, _ in instances):
            return instances
        empty_texts = empty_texts or instances
    return empty_texts


def _as_map(pairs: Iterable[Record], *, has_lists: bool) -> Record:
    entries: Record = {}
    for name, value in map(dict.values, pairs):
        if name and has_lists:
            entries.setdefault(name, []).extend(value)
        elif name:
            entries.setdefault(name, value)
    return entries


class Assembler:
    def __init__(self, compiled: Compiled, follow: Follow):
        self._shape, self._follow = compiled.shape, follow
        self.parents = {rule.parent for rule in compiled.program.rules}
        self._linked = compiled.patterns.linked
        self._patterns, self._fallbacks = compiled.patterns, compiled.program.marked("first")
        self._passes: dict[PatternKey, list[str | None]] = {}
        self._key_of = {
            key.pattern: key for keys in self._shape.keys.values() for key in keys if key.holds == "instances"
        }
        self._pages = 0
        self._follows_onward = compiled.follows_onward
        # These are of the last record.
        self.has_truncated_page = False
        self.onward: list[tuple[Visit, str]] = []  # the links of `document` rules
        self.remarks: list[tuple[PatternKey, int, int]] = []  # a key, its extra instances and its mistyped values

    def _behind(self, pattern: str, found: Any, place: _Nest) -> Iterator[tuple[Any, _Nest]]:
        for link in found.get(link_key(pattern), ()):
            if (page := self._follow(place.page, link, pattern)) and (pattern, page.address) not in place.trail:
                self._pages += 1
                self.has_truncated_page |= page.truncated
                if self._pages > _MOST_PAGES_IN_A_RECORD:
                    raise PageError(f"its record would nest more than {_MOST_PAGES_IN_A_RECORD:,} pages")
                self._note(page)
                yield page.found, _Nest(page, place.trail | {(pattern, page.address)})

    def _instances(self, key: PatternKey, found: Any, place: _Nest) -> Iterator[tuple[Any, _Nest]]:
        if not isinstance(found, dict):
            return
        if key not in self._passes:
            self._passes[key] = self._ways_to(key)
        ways = [self._way(key, via, found, place) for via in self._passes[key]]
        yield from _first_fruitful(ways) if key.pattern in self._fallbacks else chain.from_iterable(ways)

    def _ways_to(self, key: PatternKey) -> list[str | None]:
        """None for the page itself, and the auxiliary pages on the way to its instances, in the order to try."""
        steps = dict.fromkeys(child for _, child in self._shape.routes(key))
        ways: list[str | None] = [None, *(step for step in steps if step in self._linked and step != key.pattern)]
        if key.pattern not in self._fallbacks:
            return ways

        def way_of(rule: Rule) -> str | None:
            return next((way for way in ways if way and rule.parent in {way, *self._patterns.below[way]}), None)

        return list(dict.fromkeys([*map(way_of, self._patterns.rules[key.pattern]), *ways]))

    def _way(self, key: PatternKey, via: str | None, found: Any, place: _Nest) -> Iterator[tuple[Any, _Nest]]:
        if via is not None:
            for linked in self._behind(via, found, place):
                yield from self._instances(key, *linked)
        elif key.pattern in self._linked:
            yield from self._behind(key.pattern, found, place)
        else:
            yield from ((each, place) for each in found.get(key.pattern, ()))

    def _note(self, page: Visit) -> None:
        self.remarks += [(self._key_of[name], 0, 1) for name in page.unreadable if name in self._key_of]
        if self._follows_onward:
            self.onward += [(page, link) for link in onward_links(page.found, self.parents)]

    def _member(self, key: PatternKey, found: Any, place: _Nest) -> Any:
        if key.holds == "instances":
            instances = self._instances(key, found, place)
            values = [self._value(key.pattern, *instance) for instance in islice(instances, 1 if key.one else None)]
            # What @one leaves out is not fetched just to be counted.
            extras = max(0, len(found.get(key.pattern, ())) - 1) if key.one else 0
        else:
            values, extras = [found[key.name]], 0
        if key.holds == "instances" and key.pattern in self._shape.maps:
            return _as_map(values, has_lists=not self._shape.keys[key.pattern][1].one)
        mistyped = values.count(None) if key.holds != "attribute" else 0
        if extras or mistyped:
            self.remarks.append((key, extras, mistyped))
        return next(iter(values), None) if key.one else values

    def _value(self, pattern: str, found: Any, place: _Nest) -> Any:
        if not (keys := self._shape.keys[pattern]):
            has_links_below = pattern in self.parents and isinstance(found, dict)
            return found.get(OWN_TEXT, found) if has_links_below else found
        return {str(key.name): self._member(key, found, place) for key in keys}

    def record(self, page: Visit) -> Record:
        self._pages, self.has_truncated_page, self.onward, self.remarks = 0, page.truncated, [], []
        try:
            self._note(page)
            record: Record = self._value(DOCUMENT, page.found, _Nest(page, frozenset()))
        except RecursionError:
            raise PageError("its record nests too deeply; follow a chain of pages with a document rule") from None
        return record


def record_without_links(
    compiled: Compiled, page: Html | Capture | FlatPage, url: str | None, content_type: str | None
) -> Record:
    def refuse(_page: Visit, link: str, pattern: str) -> None:
        raise FastwrapError(f"{pattern} needs the page at {link}, and extract reads only one; use Wrapper.crawl")

    return Assembler(compiled, refuse).record(visit(compiled, DOCUMENT, page, url, content_type, url))
