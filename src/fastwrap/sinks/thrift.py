"""Writes Thrift's compact protocol, as far as Parquet's headers and footer use it."""

from collections.abc import Sequence


class Long(int):
    """An i64. A plain int is an i32."""


class Spelled(bytes):
    """A struct that has been written already."""


Value = bool | int | bytes | str | Sequence["Value"] | dict[int, "Value"]


def _unsigned(number: int) -> bytes:
    """Return a varint: seven bits in each byte, the lowest first."""
    written = bytearray()
    while number >= 128:
        written.append(number & 127 | 128)
        number >>= 7
    written.append(number)
    return bytes(written)


def _typed(value: Value) -> tuple[int, bytes]:
    """Return the number of the value's type, and its bytes."""
    if isinstance(value, int):
        if isinstance(value, bool):
            return 1 if value else 2, b""
        return 6 if isinstance(value, Long) else 5, _unsigned((value << 1) ^ (value >> 63))
    if isinstance(value, dict):
        return 12, struct(value)
    if isinstance(value, Spelled):
        return 12, value
    if isinstance(value, bytes | str):
        data = value.encode() if isinstance(value, str) else value
        return 8, _unsigned(len(data)) + data
    items = [_typed(item) for item in value]
    kind = items[0][0] if items else 12
    header = bytes([len(items) << 4 | kind]) if len(items) < 15 else bytes([0xF0 | kind]) + _unsigned(len(items))
    return 9, header + b"".join(data for _, data in items)


def struct(fields: dict[int, Value]) -> Spelled:
    """By the numbers of its fields, which are below 16."""
    parts, previous = [], 0
    for number in sorted(fields):
        kind, data = _typed(fields[number])
        parts += [bytes([(number - previous) << 4 | kind]), data]
        previous = number
    return Spelled(b"".join(parts) + b"\0")
