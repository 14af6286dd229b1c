"""Tells which nodes fill the same place in a template, such as the price in each record of a list.

Such nodes have the same signature. A signature is a hash of the steps that lead down to a node, and a step is a tag
name, a stable class and, for a table cell, its column. The steps begin at the third element above the node that has
a class, so a forum's reply has the same signature however deeply it is nested.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from fastwrap.analysis.class_names import stable_class
from fastwrap.analysis.page import AnalysedPage
from fastwrap.analysis.tables import cell_around

_CLASS_TELLS_A_STATE = ("tr", "li", "body")  # such as a stripe, or which page this is
_TEMPLATE_SHARE = 0.8  # of the pages


class Step(NamedTuple):
    name: str
    class_name: str
    column: int  # from 1 for a table cell, and otherwise 0


def step_of(page: AnalysedPage, node: int, *, with_column: bool = True) -> Step:
    name = page.names[node]
    if not name or name in _CLASS_TELLS_A_STATE:
        return Step(name, "", 0)
    cell = cell_around(page.cells, node) if with_column and name in ("td", "th") else None
    return Step(name, stable_class(page.page.attributes(node).get("class", "")), cell.column + 1 if cell else 0)


class Signatures:
    """The signatures of one page's nodes."""

    def __init__(
        self, page: AnalysedPage, is_inside: Callable[[int], bool] = lambda _node: True, *, with_columns: bool = True
    ):
        """With `is_inside`, only the steps inside one record count. Leave out the columns if records may be columns."""
        self._page, self._is_inside, self._with_columns = page, is_inside, with_columns
        # For each node, the hashes of the steps from the last, the second last and the third last class above it.
        self._hashes: dict[int, tuple[int, int, int]] = {}

    def __getitem__(self, node: int) -> int:
        if known := self._hashes.get(node):
            return known[2]
        unknown, above = [], node
        while above not in self._hashes and above >= 0 and self._is_inside(above):
            unknown.append(above)
            above = self._page.parent[above]
        near, middle, far = self._hashes.get(above, (0, 0, 0))
        for below in reversed(unknown):
            step = step_of(self._page, below, with_column=self._with_columns)
            if step.class_name:
                near, middle, far = 0, near, middle
            near, middle, far = self._hashes[below] = hash((near, step)), hash((middle, step)), hash((far, step))
        return far


def template_texts(texts_by_page: Collection[Iterable[str]]) -> set[str]:
    """Return the texts that most of the pages, or most of the records, have. One page alone shows none."""
    counts = Counter(text for texts in texts_by_page for text in set(texts))
    return {text for text, count in counts.items() if count >= max(2, _TEMPLATE_SHARE * len(texts_by_page))}
