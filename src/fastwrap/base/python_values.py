"""Turns the values of NumPy and pandas, and subclasses of Python's own types, into values that every format takes."""

from datetime import datetime, timedelta
from typing import Any

_MISSING_IN_PANDAS = ("NAType", "NaTType")


def as_built_in(value: Any) -> Any:
    """Return the value as one of Python's own types, or the value itself if it has no such form."""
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
    if isinstance(value, float) or type(value).__name__ == "Decimal":
        return float(value)
    return int(value) if isinstance(value, int) else value
