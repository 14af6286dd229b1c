"""An XPath expression as frozen data. The expressions of `subvalue` share its Text and Source."""

from typing import NamedTuple

from fastwrap.base.nodes import node


@node
class Text(NamedTuple):
    value: str


@node
class Source(NamedTuple):
    """What an expression is evaluated on: the context node, or a rule's S."""


@node
class Top(NamedTuple):
    """What lies above the `html` element."""


@node
class Number(NamedTuple):
    value: float


@node
class Step(NamedTuple):
    axis: str
    name: str
    predicates: tuple["XPath", ...] = ()


@node
class Located(NamedTuple):
    """A path. Predicates on a whole set, as in (a)[1], are a step along the axis "set"."""

    start: "XPath"
    steps: tuple[Step, ...]


@node
class Operation(NamedTuple):
    name: str  # of a function or an operator
    arguments: tuple["XPath", ...]


XPath = Text | Number | Source | Top | Located | Operation
