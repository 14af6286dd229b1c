"""A page with the answers that several features need. Each answer is worked out once, when it is first asked for."""

from bisect import bisect_left, bisect_right
from functools import cached_property

from fastwrap._infer import TableCells
from fastwrap.analysis.boilerplate import boilerplate_elements
from fastwrap.engine.page import Page
from fastwrap.engine.tree import Tree

HEADING_RANKS = {f"h{rank}": rank for rank in range(1, 7)}

_LONGEST_LANGUAGE = 40  # characters


def language_of(page: Page) -> str:
    return page.attributes(0).get("lang", "")[:_LONGEST_LANGUAGE]


class AnalysedPage(Tree):
    """Nodes are numbered in document order. A node is an element or a leaf, which is a stretch of text.

    The lists `names`, `parent`, `last`, `start` and `end` have an entry for each node, as those of `Page` do.
    """

    def __init__(self, page: Page):
        self.page, self.text = page, page.text
        self._tags, self.parent, self.last, self.start, self.end = (
            memoryview(page.flat.column(name)).cast("i") for name in ("tag", "parent", "last", "start", "end")
        )

    @cached_property
    def names(self) -> list[str]:
        """Each node's tag name. A leaf's is empty."""
        tag_names = ("", *self.page.tag_names[1:])
        return [tag_names[tag] for tag in self._tags]

    @cached_property
    def attributes(self) -> list[dict[str, str]]:
        return [self.page.attributes(node) if name else {} for node, name in enumerate(self.names)]

    @cached_property
    def language(self) -> str:
        return language_of(self.page)

    @cached_property
    def is_boilerplate(self) -> bytes:
        """A flag for each node, which is set in menus, sidebars, footers and adverts."""
        return self._flags_for(self._boilerplate)

    def _flags_for(self, elements: list[int]) -> bytes:
        """Return a flag for each node, which is set inside these elements. They come in the page's order."""
        flags = bytearray(len(self._tags))
        for node in elements:
            if not flags[node]:
                flags[node : self.last[node] + 1] = b"\1" * (self.last[node] + 1 - node)
        return bytes(flags)

    @cached_property
    def _boilerplate(self) -> list[int]:
        return boilerplate_elements(self.page)

    @cached_property
    def _hidden_and_struck(self) -> tuple[list[int], list[int]]:
        return self.page.flat.hidden_and_struck()

    def hidden_elements(self) -> list[int]:
        return self._hidden_and_struck[0]

    @cached_property
    def _hidden_flags(self) -> bytes:
        return self._flags_for(self.hidden_elements())

    def is_hidden(self, node: int) -> bool:
        """Return whether the markup hides the node or an element around it."""
        return bool(self._hidden_flags[node])

    @cached_property
    def _struck_flags(self) -> bytes:
        return self._flags_for(self.struck_elements())

    def is_struck(self, node: int) -> bool:
        """Return whether the node is struck through, as an old price is."""
        return bool(self._struck_flags[node])

    def struck_elements(self) -> list[int]:
        return self._hidden_and_struck[1]

    def boilerplate_elements(self) -> list[int]:
        """Return the outermost elements of menus, sidebars, footers and adverts."""
        return self._boilerplate

    @cached_property
    def cells(self) -> TableCells:
        return TableCells(self.page.flat)

    @cached_property
    def headings(self) -> list[int]:
        return [node for node, name in enumerate(self.names) if name in HEADING_RANKS]

    @cached_property
    def headline_start(self) -> int:
        """The offset in the text of the first `h1`, or 0."""
        return next((self.start[heading] for heading in self.headings if self.names[heading] == "h1"), 0)

    @cached_property
    def title(self) -> str:
        return self.text_of(self.names.index("title")) if "title" in self.names else ""

    @cached_property
    def leaves(self) -> list[int]:
        return [node for node, name in enumerate(self.names) if not name]

    @cached_property
    def leaf_texts(self) -> set[str]:
        return {self.text_of(leaf) for leaf in self.leaves}

    @cached_property
    def _leaf_starts(self) -> list[int]:
        return [self.start[leaf] for leaf in self.leaves]

    def text_of(self, node: int) -> str:
        return self.text[self.start[node] : self.end[node]]

    def leaf_at(self, offset: int) -> int:
        return self.leaves[max(0, bisect_right(self._leaf_starts, offset) - 1)]

    def leaf_before(self, node: int) -> int | None:
        index = bisect_left(self.leaves, node)
        return self.leaves[index - 1] if index else None

    def element_of(self, node: int) -> int:
        """Return the node itself if it is an element, and otherwise its parent."""
        return node if self.names[node] else self.parent[node]

    def elements_around(self, node: int, count: int) -> list[int]:
        """Return the node's element and its nearest ancestors, `count` in all."""
        elements = [self.element_of(node)]
        while len(elements) < count and elements[-1] > 0:
            elements.append(self.parent[elements[-1]])
        return elements

    def path_of(self, node: int) -> tuple[str, ...]:
        """Return the tag names from the node up to the root."""
        return tuple(self.names[step] for step in (node, *self.ancestors(node)))

    def column_name(self, node: int) -> str:
        """Return the header of the table column that holds a node, as `tabledata` spells it, or an empty string."""
        return " ".join(" ".join(map(self.text_of, self.cells.headers_over(node))).split())
