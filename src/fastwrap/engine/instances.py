"""The pattern instance base: everything that a wrapper found on a page, written or not."""

from typing import Literal

from fastwrap._core import Engine, FlatPage, SpanKind
from fastwrap.base.events import Html
from fastwrap.plan.planner import Plan

Kind = Literal["node", "run", "text", "string"]
_KINDS: dict[int, Kind] = {SpanKind.NODE: "node", SpanKind.RUN: "run", SpanKind.TEXT: "text", SpanKind.STRING: "string"}


class Instance:
    """One instance of a pattern.

    `kind` is "node", "run" (of siblings), "text" (part of the page's text) or "string" (part of an attribute or a
    script). `nodes` are the nodes that a node or a run covers, or the one node that a string came from. `start` and
    `end` are offsets in the page's text, and None for a string.
    """

    __slots__ = ("children", "end", "kind", "nodes", "parent", "pattern", "start", "text")

    def __init__(self, pattern: str, kind: int, first: int, last: int, start: int | None, end: int | None, text: str):
        self.pattern = pattern
        self.kind = _KINDS[kind]
        self.nodes = range(0) if self.kind == "text" else range(first, max(first, last) + 1)
        self.start = start
        self.end = end
        self.text = text
        self.parent: Instance | None = None
        self.children: list[Instance] = []

    def __repr__(self) -> str:
        return f"<{self.pattern} {self.kind} {self.text[:40]!r}>"


class InstanceBase(dict[str, list[Instance]]):
    """The instances of each pattern by its name, `document` first."""

    def __init__(
        self, plan: Plan, engine: Engine, page: Html | FlatPage, url: str | None = None, content_type: str | None = None
    ):
        edges, patterns = engine.instances(page, url, content_type)
        for name, number in plan.pattern_numbers.items():
            self[str(name)] = [Instance(str(name), *found) for found in patterns[number]]
        for edge, bounds in zip(plan.edges, edges, strict=True):
            for parent, (start, stop) in zip(self[edge.parent], bounds, strict=True):
                for child in self[edge.pattern][start:stop]:
                    child.parent = parent
                    parent.children.append(child)
