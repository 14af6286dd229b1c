"""`subjson`: a JMESPath expression as the kernels' query, with jmespath itself for the forms that they do not have."""

import builtins
import json
import re
from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from fastwrap._core import QueryKind
from fastwrap.base.errors import did_you_mean
from fastwrap.elog.source import Mistake, within
from fastwrap.plan.tables import NONE, UNBOUNDED, Query, QueryNode, Tables, add

Tree = dict[str, Any]  # as jmespath parses it

_CURRENT: Tree = {"type": "current", "children": []}
_CHAINS = ("subexpression", "index_expression", "pipe")
_ORDERS = {"lt": 1, "eq": 2, "lte": 3, "gt": 4, "ne": 5, "gte": 6}
_OPERATORS = {
    "projection": QueryKind.PROJECTION_QUERY,
    "filter_projection": QueryKind.PROJECTION_QUERY,
    "flatten": QueryKind.FLATTEN_QUERY,
    "or_expression": QueryKind.OR_QUERY,
    "and_expression": QueryKind.AND_QUERY,
    "not_expression": QueryKind.NOT_QUERY,
}
_FUNCTIONS = {
    "contains": QueryKind.CONTAINS_QUERY,
    "starts_with": QueryKind.STARTS_WITH_QUERY,
    "ends_with": QueryKind.ENDS_WITH_QUERY,
    "length": QueryKind.LENGTH_QUERY,
    "to_array": QueryKind.TO_ARRAY_QUERY,
}
_CONSTANTS = {"true": QueryKind.TRUE_QUERY, "false": QueryKind.FALSE_QUERY, "null": QueryKind.NULL_QUERY}
_MOST_NODES = 500  # the kernel recurses on them


class _Spelled(builtins.float):
    """A number that remembers how it was written, so that 12.50 stays 12.50."""

    spelling: str

    def __new__(cls, spelling: str) -> "_Spelled":
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


_Spelled.__name__ = "float"  # JMESPath's functions know a number by the name of its type


def _as_json(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_as_json(key)}: {_as_json(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_as_json, value)) + "]"
    return value.spelling if isinstance(value, _Spelled) else json.dumps(value, ensure_ascii=False)


def _encoded(value: Any) -> tuple[bytes, bool]:
    text = value if isinstance(value, str) else _as_json(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return (text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)).encode(), is_number


def _calls(tree: Any) -> Iterator[tuple[str, int]]:
    if isinstance(tree, dict):
        if tree["type"] == "function_expression":
            yield tree["value"], len(tree["children"])
        for child in tree["children"]:
            yield from _calls(child)


def _parsed(expression: str) -> Tree:
    try:
        tree: Tree = jmespath.compile(str(expression)).parsed
    except (JMESPathError, RecursionError) as error:
        hint = r"; a key such as @type is written \"@type\"" if re.search(r"(?<![\"'])@\w", expression) else ""
        where = within(expression, getattr(error, "lex_position", 0))
        raise Mistake(f'"{expression}" is not a JMESPath expression{hint}', where) from None
    for name, count in _calls(tree):
        if name not in Functions.FUNCTION_TABLE:
            raise Mistake(f"JMESPath has no function {name}{did_you_mean(name, Functions.FUNCTION_TABLE)}", expression)
        wanted = Functions.FUNCTION_TABLE[name]["signature"]
        if count < len(wanted) or (count > len(wanted) and not wanted[-1].get("variadic")):
            raise Mistake(f"JMESPath's {name} takes {len(wanted)} argument(s), not {count}", expression)
    return tree


class LibraryQuery(NamedTuple):
    whole: Tree
    rest: Tree | None  # what follows the kernels' part

    @staticmethod
    def loaded(text: bytes) -> Any:
        try:
            return json.loads(text, parse_float=_Spelled)
        except (ValueError, RecursionError):  # thousands of digits, or of brackets
            return None

    def select(self, document: Any, is_whole: bool) -> list[tuple[bytes, bool]]:
        """Each value, and whether it is a number."""
        try:
            found = TreeInterpreter().visit(self.whole if is_whole else self.rest, document)
            return [_encoded(value) for value in (found if isinstance(found, list) else [found]) if value is not None]
        except (ValueError, TypeError, OverflowError, RecursionError):  # the data is not of the shape that was expected
            return []


class _DeclinedError(Exception):
    pass


class _QueryPlanner:
    def __init__(self, tables: Tables):
        self._tables, self._first = tables, len(tables.query_nodes)

    def _add(self, kind: QueryKind, *children: int, **details: Any) -> int:
        if len(self._tables.query_nodes) - self._first > _MOST_NODES:
            raise _DeclinedError
        return add(self._tables.query_nodes, QueryNode(kind, *children)._replace(**details))

    def _text(self, text: str) -> int:
        if re.search("[\ud800-\udfff]", text):
            raise _DeclinedError
        return self._tables.string(text.encode())

    def _literal(self, value: Any) -> int:
        if isinstance(value, str):
            return self._add(QueryKind.TEXT_QUERY, text=self._text(value))
        if (spelled := json.dumps(value)) in _CONSTANTS:
            return self._add(_CONSTANTS[spelled])
        if not re.fullmatch(r"-?[0-9.]{1,15}", spelled):
            raise _DeclinedError
        return self._add(QueryKind.NUMBER_QUERY, text=self._text(spelled), number=value)

    def _items(self, kind: QueryKind, first: int | None, stop: int | None, step: int | None = None) -> int:
        bounds = first or 0, UNBOUNDED if stop is None else stop
        if step not in (None, 1) or max(map(abs, bounds)) > UNBOUNDED:
            raise _DeclinedError
        return self._add(kind, first=bounds[0], stop=bounds[1])

    def _joined(self, kind: QueryKind, children: list[int]) -> int:
        return reduce(lambda left, right: self._add(kind, left, right), children)

    def plan(self, tree: Tree) -> int:
        kind, value = tree["type"], tree.get("value")
        if kind == "slice":
            return self._items(QueryKind.SLICE_QUERY, *tree["children"])
        children = [*map(self.plan, tree["children"])]
        match kind:
            case "current" | "identity":
                return self._add(QueryKind.CURRENT_QUERY)
            case "field":
                return self._add(QueryKind.FIELD_QUERY, text=self._text(tree["value"]))
            case "index":
                return self._items(QueryKind.INDEX_QUERY, value, tree["value"] + 1)
            case "literal":
                return self._literal(value)
            case "comparator":
                return self._add(QueryKind.COMPARISON_QUERY, *children, first=_ORDERS[tree["value"]])
            case "value_projection":
                return self._add(
                    QueryKind.PROJECTION_QUERY, self._add(QueryKind.VALUES_QUERY, children[0]), children[1]
                )
            case "multi_select_list":
                return reduce(lambda rest, item: self._add(QueryKind.LIST_QUERY, item, rest), children[::-1], NONE)
            case "function_expression" if value == "not_null":
                return self._joined(QueryKind.NOT_NULL_QUERY, children)
            case "function_expression" if value in _FUNCTIONS:
                return self._add(_FUNCTIONS[value], *children)
        if kind in _CHAINS:
            return self._joined(QueryKind.CHAIN_QUERY, children)
        if kind in _OPERATORS:
            return self._add(_OPERATORS[kind], *children)
        raise _DeclinedError


def _split(tables: Tables, tree: Tree) -> tuple[int, Tree | None]:
    """As much of its start as the kernels can do, and what is then left."""
    first = len(tables.query_nodes)
    try:
        return _QueryPlanner(tables).plan(tree), None
    except _DeclinedError:
        del tables.query_nodes[first:]
    children = tree["children"]
    if tree["type"] in _CHAINS and len(children) > 2:
        children = [tree | {"children": children[:-1]}, children[-1]]
    goes_on_from_first = tree["type"] in (*_CHAINS, "projection", "filter_projection", "value_projection", "flatten")
    if goes_on_from_first or (
        tree["type"] == "function_expression" and all(c["type"] in ("expref", "literal") for c in children[1:])
    ):
        root, rest = _split(tables, children[0])
        return root, tree | {"children": [rest or _CURRENT, *children[1:]]}
    return _QueryPlanner(tables).plan(_CURRENT), tree


def plan_query(tables: Tables, expression: str) -> int:
    tree = _parsed(expression)
    try:
        root, rest = _split(tables, tree)
    except RecursionError:
        root, rest = _QueryPlanner(tables).plan(_CURRENT), tree
    tables.library_queries.append(LibraryQuery(tree, rest))
    return add(tables.queries, Query(root, is_partial=rest is not None))
