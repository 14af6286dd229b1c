"""Walks over a page's nodes, which are numbered in preorder."""

from collections.abc import Iterator, Sequence


class Tree:
    parent: Sequence[int]
    last: Sequence[int]  # the last node inside each

    def ancestors(self, node: int) -> Iterator[int]:
        while (node := self.parent[node]) >= 0:
            yield node

    def children(self, node: int) -> Iterator[int]:
        child = node + 1
        while child <= self.last[node]:
            yield child
            child = self.last[child] + 1

    def common_ancestor(self, first: int, second: int) -> int:
        first, second = sorted((first, second))
        while self.last[first] < second:
            first = self.parent[first]
        return first
