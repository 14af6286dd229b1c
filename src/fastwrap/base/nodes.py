"""Syntax trees of named tuples, in which nodes of different kinds are never equal."""

from typing import Any, TypeVar

Kind = TypeVar("Kind", bound=type[tuple[Any, ...]])


def _equal(node: tuple[Any, ...], other: Any) -> bool:
    return type(node) is type(other) and tuple.__eq__(node, other)


def node(kind: Kind) -> Kind:
    """Frozen dataclasses would do the same, but making sixty of them doubles the time that fastwrap takes to load."""
    methods = {
        "__eq__": _equal,
        "__ne__": lambda node, other: not _equal(node, other),
        "__hash__": tuple.__hash__,
        "__bool__": lambda _: True,
    }
    for name, method in methods.items():
        setattr(kind, name, method)
    return kind
