"""A sample page is one that the learner looks at: a page with examples, or an unlabelled page of the same site."""

import json
import re
from functools import cache, cached_property
from typing import Any, NamedTuple

from fastwrap._core import SpanKind, base_url
from fastwrap.analysis.class_names import meaningful_class
from fastwrap.analysis.page import AnalysedPage
from fastwrap.analysis.structure import Signatures
from fastwrap.analysis.text import without_spaces
from fastwrap.elog.builder.field import items, many, one
from fastwrap.engine.building import build
from fastwrap.engine.page import Page
from fastwrap.engine.passages import Passage
from fastwrap.engine.wrapper import Wrapper
from fastwrap.induction.text_index import TextIndex

_MOST_ITEMS = 200
_MOST_HEADLINES = 4


class Match(NamedTuple):
    """One result of a rule, as the engine describes it: a node, a run of siblings, a part of the text, or a string."""

    kind: int  # a SpanKind
    first: int  # its nodes; for a string, the node that it came from
    last: int
    start: int | None  # its offsets in the page's text; None for a string, such as an attribute's value
    end: int | None
    text: str

    @property
    def place(self) -> tuple[int, int, int, int | None, int | None]:
        return self.kind, self.first, self.last, self.start, self.end


def as_string(text: str, node: int = 0) -> Match:
    return Match(SpanKind.STRING, node, node, None, None, text)


@cache
def _metadata_reader() -> Wrapper:
    return build({"item": items("Thing").range(1, _MOST_ITEMS), "base": one("base[href]::attr(href)")})


@cache
def _page_data_reader() -> Wrapper:
    return build({"data": one().attribute("pagedata").json_value()})


@cache
def _main_text_reader() -> Wrapper:
    return build({"text": one("html").attribute("maintext")})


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


class SamplePage(AnalysedPage):
    def __init__(self, page: Page, name: str = ""):
        """`name` is how messages refer to the page."""
        super().__init__(page)
        self.name = name
        self.example_texts: set[str] = set()  # these are data, so no rule may rely on them
        self.whole = self.match_at(0)._replace(start=0, end=len(self.text))
        self.signatures = Signatures(self)

    def match_at(self, node: int) -> Match:
        return Match(SpanKind.NODE, node, self.last[node], self.start[node], self.end[node], self.text_of(node))

    def holds(self, scope: Match, node: int) -> bool:
        """Return whether a node lies wholly inside a match."""
        if not scope.first <= node <= scope.last:
            return False
        return scope.kind != SpanKind.TEXT or (scope.start or 0) <= self.start[node] <= self.end[node] <= (
            scope.end or 0
        )

    def meaningful_class(self, node: int) -> str:
        return meaningful_class(self.attributes[node].get("class", ""))

    @cached_property
    def index(self) -> TextIndex:
        return TextIndex(self)

    @cached_property
    def passage(self) -> Passage:
        """The text as the typed readers need it, with what the markup says of it, such as raised cents."""
        return Passage(self.text, tuple(self.page.flat.seams().items()))

    @cached_property
    def headline_words(self) -> set[str]:
        """The words of the title and the headline. They are about this page, so other pages of the site lack them."""
        texts = [self.text_of(node) for node, name in enumerate(self.names) if name in ("title", "h1")]
        return set(re.findall(r"[^\W_]+", " ".join(texts[:_MOST_HEADLINES]).lower()))

    @cached_property
    def leaf_keys(self) -> set[str]:
        """The text of each leaf, without its whitespace."""
        return set(map(without_spaces, self.leaf_texts))

    @cached_property
    def _metadata(self) -> dict[str, Any]:
        return _metadata_reader().extract(self.page)

    @cached_property
    def page_data(self) -> dict[str, Any]:
        """What the page model finds: the title, the authors, the date, the kind and so on."""
        found: dict[str, Any] = _page_data_reader().extract(self.page)["data"]
        return found

    @cached_property
    def main_text(self) -> str:
        return _main_text_reader().extract(self.page)["text"] or ""

    @cached_property
    def base_url(self) -> str | None:
        """The URL that the page's links are relative to."""
        return base_url(self.page.url, self._metadata["base"]) if self._metadata["base"] else self.page.url

    @cached_property
    def items(self) -> list[dict[str, Any]]:
        """The page's schema.org items."""
        return [item for item in map(_read_json, self._metadata["item"]) if isinstance(item, dict)]

    @cached_property
    def json_scripts(self) -> list[tuple[int, Any]]:
        """The node and the parsed content of each script of JSON."""
        scripts = (node for node, name in enumerate(self.names) if name == "script")
        nodes = (node for node in scripts if "json" in self.attributes[node].get("type", "").lower())
        documents = (_read_json(script["json"]) for script in _script_reader().extract(self.page)["script"])
        return [(node, document) for node, document in zip(nodes, documents, strict=True) if document is not None]


class ParentInstance(NamedTuple):
    """The part of a page in which a rule looks: the whole page, or one record."""

    sample: SamplePage
    scope: Match

    @property
    def is_whole_page(self) -> bool:
        return self.scope.first == 0

    def is_node(self, node: int) -> bool:
        return self.scope.kind == SpanKind.NODE and self.scope.first == node

    def holds(self, node: int) -> bool:
        return self.sample.holds(self.scope, node)

    def has_below(self, node: int) -> bool:
        return self.sample.holds(self.scope, node) and not self.is_node(node)
