"""Writes a Python value as Elog text, for the builder's constants and defaults."""

import math
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, TypeAlias

from fastwrap.base.errors import FastwrapError
from fastwrap.elog import program as elog

if TYPE_CHECKING:
    from decimal import Decimal

Scalar: TypeAlias = "str | bool | int | float | Decimal | date | timedelta"


def _iso_duration(duration: timedelta) -> str:
    size, sign = abs(duration), "-" if duration < timedelta() else ""
    return f"{sign}P{size.days}DT{size.seconds}.{size.microseconds:06}S"


def constant_text(value: Scalar) -> tuple[elog.Text, str]:
    """Return the value as a machine writes it, and the type that reads it back."""
    from decimal import Decimal

    match value:
        case str():
            return elog.Text(value), ""
        case bool():
            return elog.Text(str(value).lower()), "boolean"
        case int() | float():
            if abs(value) >= 1 << 63 if isinstance(value, int) else not math.isfinite(value):
                raise FastwrapError(
                    f"{value} is no integer of 64 bits and no finite number; give it as a float or a text"
                )
            plain = int(value) if isinstance(value, int) else float(value)
            return elog.Text(f"{Decimal(repr(plain)):f}"), "integer" if isinstance(value, int) else "number"
        case datetime() if value.utcoffset() is None:
            return elog.Text(value.isoformat()), "local_datetime"
        case Decimal() if value.is_finite():
            return elog.Text(f"{value:f}"), "decimal"
        case date():
            return elog.Text(value.isoformat()), "datetime" if isinstance(value, datetime) else "date"
        case timedelta():
            return elog.Text(_iso_duration(value)), "duration"
    raise TypeError(f"a constant is a text, a number, a truth value, a date or a duration, not {type(value).__name__}")
