"""A page as the learner looks at it, and the places where a text stands."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple

from fastwrap._core import SpanKind, base_url
from fastwrap._infer import TableCells
from fastwrap.analysis.boilerplate import boilerplate_nodes
from fastwrap.analysis.text import letters_and_digits, without_spaces
from fastwrap.elog.builder import items, many, one
from fastwrap.engine.page import Page
from fastwrap.engine.passages import Passage
from fastwrap.engine.tree import Tree
from fastwrap.engine.wrapper import Wrapper, build

MOST_PLACES = 400
HEADINGS = {f"h{rank}": rank for rank in range(1, 7)}

_MOST_ITEMS = 200
_END_OF_A_LONG_TEXT = 24  # characters by which its start and its end are known
_LONGEST_RESPELLED = 300


class Match(NamedTuple):
    """An instance, as the engine describes it."""

    kind: int
    first: int
    last: int
    start: int | None
    end: int | None
    text: str


class Location(NamedTuple):
    start: int
    end: int
    node: int  # the innermost that holds it
    is_whole: bool  # it is all of that node's text, or of the attribute
    attribute: str | None = None


@cache
def _item_finder() -> Wrapper:
    return build({"item": items("Thing").range(1, _MOST_ITEMS), "base": one("base[href]::attr(href)")})


@cache
def _script_reader() -> Wrapper:
    """The engine reads JSON as sites write it, and `[@]` has it give the whole document as strict JSON."""
    return build({"script": many("script[type*=json i]").fields(json=one().json("[@]"))})


def _read_json(text: str | None) -> Any:
    """Parse the engine's JSON so that numbers keep their spelling. Return None if it has none, or nests too deeply."""
    try:
        return json.loads(text or "null", parse_float=str, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        return None


def _is_inside_a_word(text: str, start: int, end: int) -> bool:
    pairs = (text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
    return any(len(pair) == 2 and (pair.isalpha() or pair.isdigit()) for pair in pairs)


class SamplePage(Tree):
    def __init__(self, page: Page, name: str):
        self.page, self.name, self.text = page, name, page.text
        tags, self.parent, self.last, self.start, self.end = (
            memoryview(page.flat.column(each)).cast("i").tolist() for each in ("tag", "parent", "last", "start", "end")
        )
        self.names: list[str] = [page.tag_names[tag] if tag else "" for tag in tags]  # empty for a leaf
        self.example_texts: set[str] = set()  # what the examples show to be data
        self.leaves = [node for node, name in enumerate(self.names) if not name]
        self.builds: dict[int, int] = {}  # what `repeated_nodes` has worked out
        self._leaf_starts = [self.start[leaf] for leaf in self.leaves]
        self.whole = self.found_at(0)._replace(start=0, end=len(self.text))

    def found_at(self, node: int) -> Match:
        return Match(SpanKind.NODE, node, self.last[node], self.start[node], self.end[node], self.text_of(node))

    @cached_property
    def attributes(self) -> list[dict[str, str]]:
        return [self.page.attributes(node) if name else {} for node, name in enumerate(self.names)]

    @cached_property
    def passage(self) -> Passage:
        return Passage(self.text, tuple(self.page.flat.seams().items()))

    @cached_property
    def is_boilerplate(self) -> bytes:
        """A flag for each node."""
        return boilerplate_nodes(self.page)

    @cached_property
    def cells(self) -> TableCells:
        return TableCells(self.page.flat)

    @property
    def language(self) -> str:
        return self.attributes[0].get("lang", "")

    @cached_property
    def headings(self) -> list[int]:
        return [node for node, name in enumerate(self.names) if name in HEADINGS]

    @cached_property
    def own_words(self) -> set[str]:
        """Those of its title and its headline, which another page of the site will lack."""
        texts = [self.text_of(node) for node, name in enumerate(self.names) if name in ("title", "h1")]
        return {*re.findall(r"[^\W_]+", " ".join(texts[:4]).lower())}

    @cached_property
    def lines(self) -> set[str]:
        return {self.text_of(leaf) for leaf in self.leaves}

    def text_of(self, node: int) -> str:
        return self.text[self.start[node] : self.end[node]]

    def leaf_at(self, offset: int) -> int:
        return self.leaves[max(0, bisect_right(self._leaf_starts, offset) - 1)]

    def leaf_before(self, node: int) -> int | None:
        at = bisect_left(self.leaves, node)
        return self.leaves[at - 1] if at else None

    def element_of(self, node: int) -> int:
        return node if self.names[node] else self.parent[node]

    def path_of(self, node: int) -> tuple[str, ...]:
        return tuple(self.names[each] for each in (node, *self.ancestors(node)))

    def holds(self, scope: Match, node: int) -> bool:
        is_inside = scope.kind != SpanKind.TEXT or (scope.start or 0) <= self.start[node] <= self.end[node] <= (
            scope.end or 0
        )
        return scope.first <= node <= scope.last and is_inside

    @cached_property
    def _words(self) -> tuple[list[int], list[int]]:
        """For each, its offset in the ink and in the text."""
        spans = [word.span() for word in re.finditer(r"\S+", self.text)]
        return [*accumulate((end - start for start, end in spans), initial=0)][:-1], [start for start, _ in spans]

    @cached_property
    def ink(self) -> str:
        return without_spaces(self.text)

    @cached_property
    def leaf_keys(self) -> set[str]:
        return {*map(without_spaces, self.lines)}

    def _offset(self, ink_offset: int) -> int:
        ink_starts, starts = self._words
        word = bisect_right(ink_starts, ink_offset) - 1
        return starts[word] + ink_offset - ink_starts[word]

    def location_of(self, start: int, end: int) -> Location:
        node = self.common_ancestor(self.leaf_at(start), self.leaf_at(end - 1))
        return Location(start, end, node, (self.start[node], self.end[node]) == (start, end))

    def in_text(self, key: str, scope: Match) -> Iterator[Location]:
        ink_starts, starts = self._words
        at = ink_starts[max(0, bisect_right(starts, scope.start or 0) - 1)] - 1 if starts else 0
        while (at := self.ink.find(key, at + 1)) >= 0:
            if (end := self._offset(at + len(key) - 1) + 1) > (scope.end or 0):
                return
            if (start := self._offset(at)) >= (scope.start or 0):
                yield self.location_of(start, end)

    @cached_property
    def _attribute_values(self) -> list[tuple[int, str, str]]:
        return [
            (node, name, without_spaces(value))
            for node, attribute in enumerate(self.attributes)
            for name, value in attribute.items()
        ]

    def attributes_in(self, scope: Match) -> Iterator[tuple[int, str, str]]:
        """Each one's element, its name, and its squeezed value."""
        every = self._attribute_values
        inside = every[bisect_left(every, (scope.first,)) : bisect_left(every, (scope.last + 1,))]
        return (each for each in inside if scope.kind != SpanKind.TEXT or self.holds(scope, each[0]))

    def attribute_location(self, node: int, name: str, *, is_whole: bool = True) -> Location:
        return Location(self.start[node], self.start[node], node, is_whole, name)

    def places(self, key: str, scope: Match) -> tuple[list[Location], list[Location]]:
        """Where it is a whole node, a whole attribute or whole words, the better first; and where any other part."""
        whole, words, parts = list[Location](), list[Location](), list[Location]()
        for location in islice(self.in_text(key, scope), 10 * MOST_PLACES):
            (whole if location.is_whole else parts if _is_inside_a_word(self.text, *location[:2]) else words).append(
                location
            )
        for node, name, value in self.attributes_in(scope):
            if (at := value.find(key)) >= 0:
                is_cut = _is_inside_a_word(value, at, at + len(key)) or name in ("class", "style")
                kind = whole if value == key else parts if is_cut else words
                kind.append(self.attribute_location(node, name, is_whole=value == key))
        return (whole + words)[:MOST_PLACES], parts[:MOST_PLACES]

    @cached_property
    def _loose_nodes(self) -> dict[str, list[int]]:
        nodes: dict[str, list[int]] = {}
        for node, (start, end) in enumerate(zip(self.start, self.end, strict=True)):
            if 0 < end - start <= _LONGEST_RESPELLED and self.names[node]:
                nodes.setdefault(letters_and_digits(self.text[start:end]), []).append(node)
        return nodes

    def respelled(self, text: str, scope: Match) -> list[Location]:
        """The elements that have its letters and digits, with other signs or in another case."""
        nodes = self._loose_nodes.get(letters_and_digits(text), ()) if letters_and_digits(text) else ()
        return [Location(self.start[node], self.end[node], node, False) for node in nodes if self.holds(scope, node)]

    def spread(self, key: str, scope: Match) -> list[Location]:
        """Where a long text starts and ends, if the page has more in between."""
        locations = []
        for head in islice(self.in_text(key[:_END_OF_A_LONG_TEXT], scope), 3 * (len(key) > 2 * _END_OF_A_LONG_TEXT)):
            tails = self.in_text(key[-_END_OF_A_LONG_TEXT:], scope._replace(start=head.start + len(key) // 2))
            locations += [self.location_of(head.start, tail.end)._replace(is_whole=False) for tail in islice(tails, 1)]
        return locations

    @cached_property
    def _said(self) -> dict[str, Any]:
        return _item_finder().extract(self.page)

    @cached_property
    def base(self) -> str | None:
        """What its links are relative to."""
        return base_url(self.page.url, self._said["base"]) if self._said["base"] else self.page.url

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        return [each for each in map(_read_json, self._said["item"]) if isinstance(each, dict)]

    @cached_property
    def json_scripts(self) -> list[tuple[int, Any]]:
        scripts = (node for node, name in enumerate(self.names) if name == "script")
        of_json = (node for node in scripts if "json" in self.attributes[node].get("type", "").lower())
        documents = (_read_json(script["json"]) for script in _script_reader().extract(self.page)["script"])
        return [(node, document) for node, document in zip(of_json, documents, strict=True) if document is not None]

    def nearest_text(self, text: str) -> str | None:
        from difflib import get_close_matches

        return next(
            iter(get_close_matches(text, [line for line in self.lines if len(line) < 3 * len(text) + 20], 1, 0.4)), None
        )
