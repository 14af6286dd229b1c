"""Reads Python's type annotations, and relates them to the types of Elog."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Final,
    Literal,
    NamedTuple,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from fastwrap.base.errors import FastwrapError

# For each Python type, the types of Elog whose values it holds. A field with no type gets the first.
ELOG_TYPES: dict[object, tuple[str, ...]] = {
    str: ("text", "url"),
    int: ("integer",),
    float: ("number", "integer", "fraction"),
    Decimal: ("decimal",),
    bool: ("boolean",),
    date: ("date",),
    datetime: ("datetime", "local_datetime"),
    timedelta: ("duration",),
    dict: ("json", "price"),
    list: ("json",),
}
_CONCRETE: dict[object, type] = {Sequence: list, Mapping: dict}


class Annotation(NamedTuple):
    """An annotation taken apart. For `Annotated[list[int] | None, x]`, the `kind` is `list`."""

    kind: Any
    arguments: tuple[Any, ...] = ()
    allows_none: bool = False
    metadata: tuple[Any, ...] = ()


def read_annotation(annotation: Any) -> Annotation:
    """Take an annotation apart. `int | float` is read as `float`, and any other union of several types as `Any`."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner = read_annotation(arguments[0])
        return inner._replace(metadata=(*inner.metadata, *arguments[1:]))
    if origin in (Required, NotRequired, Final):
        return read_annotation(arguments[0])
    for wrapped in ("__supertype__", "__value__"):  # a NewType, or an alias from a `type` statement
        if not isinstance(annotation, type) and origin is None and hasattr(annotation, wrapped):
            return read_annotation(getattr(annotation, wrapped))
    if origin in (Union, UnionType):
        kinds = [argument for argument in arguments if argument is not NoneType]
        first, *others = [float] if kinds in ([int, float], [float, int]) else kinds
        inner = Annotation(Any) if others else read_annotation(first)
        return inner._replace(allows_none=inner.allows_none or NoneType in arguments)
    if annotation in (Any, object):
        return Annotation(Any, allows_none=True)
    return Annotation(_CONCRETE.get(origin, origin) or annotation, arguments)


def type_of_result(function: Callable[[Any], Any], returns: type | Literal["local_datetime"] | None, given: str) -> str:
    """Return the Elog type of what a function returns for values of the type `given`, or "" if nothing says."""
    if returns == "local_datetime":
        return "local_datetime"
    if returns is not None:
        if (kind := read_annotation(returns).kind) not in ELOG_TYPES:
            names = ", ".join(getattr(known, "__name__", "") for known in ELOG_TYPES)
            raise FastwrapError(f"returns is one of {names}, and not {returns!r}")
        return ELOG_TYPES[kind][0]
    try:
        annotation = function if isinstance(function, type) else get_type_hints(function).get("return", Any)
    except (NameError, TypeError):  # it is no plain function, or names a type that only a type checker imports
        return ""
    possible = ELOG_TYPES.get(read_annotation(annotation).kind, ("",))
    return given if given == "local_datetime" and given in possible else possible[0]
