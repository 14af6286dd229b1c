"""Axioms: conditions on an instance. They are written like Python expressions, and interpreted here, never run."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any, NamedTuple, Protocol

from fastwrap.base.errors import FastwrapError, did_you_mean
from fastwrap.model.description import Attribute

_LONGEST = 500


class Placed(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def value(self) -> Any: ...
    @property
    def start(self) -> int: ...


Values = Mapping[str, Sequence[Placed]]


def _similarity(first: str, second: str) -> float:
    from rapidfuzz.fuzz import ratio

    return ratio(first.casefold(), second.casefold()) / 100


class _Function(NamedTuple):
    arity: int
    type: str
    call: Callable[..., Any]  # with the instance, and the values of each argument


_FUNCTIONS = {
    "count": _Function(1, "number", lambda _, a: len(a)),
    "words": _Function(1, "number", lambda _, a: len(a[0].text.split())),
    "first": _Function(1, "truth", lambda whole, a: all(a[0].start <= b[0].start for b in whole.values() if b)),
    "before": _Function(2, "truth", lambda _, a, b: a[0].start < b[0].start),
    "distance": _Function(2, "number", lambda _, a, b: abs(a[0].start - b[0].start)),
    "contains": _Function(2, "truth", lambda _, a, b: b[0].text.casefold() in a[0].text.casefold()),
    "similar": _Function(2, "number", lambda _, a, b: _similarity(a[0].text, b[0].text)),
}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_Operators = dict[type, Callable[[Any, Any], Any]]
_ORDERS: _Operators = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_COMPARISONS: _Operators = {**_ORDERS, ast.Eq: operator.eq, ast.NotEq: operator.ne}


@cache
def _parsed(rule: str) -> ast.expr:
    try:
        if len(rule) > _LONGEST:
            raise FastwrapError(f"an axiom has at most {_LONGEST} characters")
        return ast.parse(rule.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise FastwrapError(f"'{rule}' is not an expression; equality is written ==") from None


def _as_date(value: object) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(value) if isinstance(value, str) and value[4:5] == "-" else None
    return None


def _type_of(node: ast.expr, types: Mapping[str, str]) -> str:
    def expect(wanted: str, *operands: ast.expr) -> str:
        for operand in operands:
            if (found := _type_of(operand, types)) != wanted:
                advice = '; give it type = "number"' if isinstance(operand, ast.Name) and wanted == "number" else ""
                raise FastwrapError(f"{ast.unparse(operand)} is a {found} where a {wanted} is needed{advice}")
        return wanted

    match node:
        case ast.Name(name):
            if name not in types:
                raise FastwrapError(f"the entity has no attribute {name}{did_you_mean(name, types)}")
            return types[name]
        case ast.Constant(int() | float() | str() as value):
            return "number" if not isinstance(value, str) else "date" if _as_date(value) else "text"
        case ast.BoolOp(_, operands):
            return expect("truth", *operands)
        case ast.UnaryOp(ast.Not() | ast.USub() as sign, operand):
            return expect("truth" if isinstance(sign, ast.Not) else "number", operand)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return expect("number", left, right)
        case ast.Compare(left, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
            kind, is_ordered = _type_of(left, types), any(type(sign) in _ORDERS for sign in signs)
            expect("number" if is_ordered and kind != "date" else kind, left, *others)
            return "truth"
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            if len(arguments) != _FUNCTIONS[name].arity or not all(
                isinstance(argument, ast.Name) for argument in arguments
            ):
                raise FastwrapError(f"{name} takes {('one attribute', 'two attributes')[_FUNCTIONS[name].arity - 1]}")
            for argument in arguments:
                _type_of(argument, types)
            return _FUNCTIONS[name].type
    raise FastwrapError(f"an axiom cannot hold {ast.unparse(node)}; its functions are {', '.join(_FUNCTIONS)}")


def check_axiom(rule: str, attributes: Sequence[Attribute]) -> None:
    types = {attribute.name: "number" if attribute.type == "integer" else attribute.type for attribute in attributes}
    if _type_of(_parsed(rule), types) != "truth":
        raise FastwrapError(f"'{rule}' is not something that is true or false")


def _evaluated(node: ast.expr, values: Values) -> Any:
    match node:
        case ast.Name(name):
            return values.get(name, ())[0].value
        case ast.BoolOp(sign, operands):
            return (all if isinstance(sign, ast.And) else any)(_evaluated(operand, values) for operand in operands)
        case ast.UnaryOp(sign, operand):
            return (operator.not_ if isinstance(sign, ast.Not) else operator.neg)(_evaluated(operand, values))
        case ast.BinOp(left, sign, right):
            return _ARITHMETIC[type(sign)](_evaluated(left, values), _evaluated(right, values))
        case ast.Compare(left, signs, others):
            sides = [_evaluated(each, values) for each in (left, *others)]
            return all(_COMPARISONS[type(sign)](*sides[index : index + 2]) for index, sign in enumerate(signs))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name].call(values, *(values.get(ast.unparse(argument), ()) for argument in arguments))
    assert isinstance(node, ast.Constant)
    return _as_date(node.value) or node.value


def holds(rule: str, values: Values) -> bool | None:
    """None if it says nothing of this instance, which lacks one of its attributes."""
    try:
        return bool(_evaluated(_parsed(rule), values))
    except (IndexError, ArithmeticError):
        return None
