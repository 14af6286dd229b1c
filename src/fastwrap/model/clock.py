"""The types `hour`, `minute` and `ampm`: the parts of a time of day, as the keys of a model would describe them."""

from typing import Any

# Each is a way to write a time, around its hour and its minute. The first passes over dates and prices.
_NOTATIONS = {
    "as 7:45": r"(?m)\d+\.\d+\.[\d/,]+|[$€£] ?\d+\.\d\d|\d+\.\d\d ?[€%]|(?:\b|[A-Za-z]){}[:.h]{}(?:[^\d.]|\.\D|$)",
    "as 0745": r"(?m)\b{}[a-gi-z]?{}(?:[A-Za-z][A-Za-z]?)?\b",
    "as 7 45": r"\b{} {}\b",
}
_HOUR, _MINUTE = r"\d\d?", r"[0-5]\d"


def _regexes(hour: str, minute: str) -> list[dict[str, str]]:
    return [{"match": regex.format(hour, minute), "group": name} for name, regex in _NOTATIONS.items()]


CLOCK_TYPES: dict[str, dict[str, Any]] = {
    "hour": {"type": "integer", "range": "0..29", "regex": _regexes(f"(?P<X>{_HOUR})", _MINUTE)},
    "minute": {"type": "integer", "range": "0..59", "regex": _regexes(_HOUR, f"(?P<X>{_MINUTE})")},
    "ampm": {"type": "text", "regex": r"(?im)(?:\d\d ?|^)(?P<X>[ap]\.?m\b\.?|[ap]\b)"},
}
