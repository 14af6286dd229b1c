"""Converts between Python's values and those of the kernels, where that needs no speed or needs a library."""

from datetime import datetime, timedelta
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from decimal import Decimal

_MISSING_IN_PANDAS = ("NAType", "NaTType")


def as_built_in(value: Any) -> Any:
    """Return a value of NumPy or pandas, or of a subclass, as one of Python's own types. Any other stays as it is."""
    if type(value).__name__ in _MISSING_IN_PANDAS:
        return None
    if isinstance(value, datetime | timedelta):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "dtype") and hasattr(value, "tolist"):
        # With nanoseconds, NumPy would give a time as a bare number.
        if str(value.dtype) in ("datetime64[ns]", "timedelta64[ns]"):
            value = value.astype(str(value.dtype).replace("[ns]", "[us]"))
        return value.tolist()
    if isinstance(value, float) or (type(value).__name__ == "Decimal" and not value.is_finite()):
        return float(value)
    return int(value) if isinstance(value, int) else value


@cache
def decimal_type() -> "type[Decimal]":
    """Return `Decimal`, which is imported only when a wrapper needs it."""
    from decimal import Decimal

    return Decimal


def millionths_in(number: "Decimal | float") -> int:
    """Return a number as the kernels hold a decimal. A float is rounded to six places, and a Decimal must fit."""
    from fractions import Fraction

    exact = Fraction(str(number)) * 1_000_000
    millionths = round(exact)
    if millionths != exact and not isinstance(number, float):
        raise ValueError(f"a decimal has at most 6 places, so round {number} first")
    if abs(millionths) >= 10**18:
        raise ValueError(f"a decimal has at most 12 digits before the point, and {number} has more")
    return millionths


def from_json(text: str) -> Any:
    import json

    return json.loads(text)
