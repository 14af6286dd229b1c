"""Thrift's compact protocol, as far as a Parquet footer uses it. pyarrow cannot move a row group within a file."""

from typing import Any

Struct = dict[int, tuple[int, Any]]  # by a field's number: its type and its value

_TRUE, _FALSE, _BYTE, I16, _I32, I64, _DOUBLE, _BINARY, LIST, _SET, _MAP, STRUCT = range(1, 13)
_WIDTHS = {_BYTE: 1, _DOUBLE: 8}


class _Cursor:
    def __init__(self, data: bytes):
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        self._at += size
        return self._data[self._at - size : self._at]

    def unsigned(self) -> int:
        number = shift = 0
        while True:
            [byte] = self.take(1)
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128:
                return number

    def value(self, kind: int) -> Any:
        if kind in (I16, _I32, I64):
            zigzag = self.unsigned()
            return (zigzag >> 1) ^ -(zigzag & 1)
        if kind == STRUCT:
            return self.struct()
        if kind == LIST:
            [header] = self.take(1)
            count = header >> 4 if header < 0xF0 else self.unsigned()
            return header & 15, [self.value(header & 15) for _ in range(count)]
        return self.take(self.unsigned() if kind == _BINARY else _WIDTHS[kind])

    def struct(self) -> Struct:
        fields, number = {}, 0
        while header := self.take(1)[0]:
            number, kind = number + (header >> 4) if header >> 4 else self.value(I16), header & 15
            fields[number] = kind, b"" if kind in (_TRUE, _FALSE) else self.value(kind)
        return fields


def read_struct(data: bytes) -> Struct:
    return _Cursor(data).struct()


def _unsigned(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _unsigned(number >> 7)


def _spelled(kind: int, value: Any) -> bytes:
    if kind in (I16, _I32, I64):
        return _unsigned((value << 1) ^ (value >> 63))
    if kind == LIST:
        item_kind, items = value
        header = (
            bytes([len(items) << 4 | item_kind])
            if len(items) < 15
            else bytes([0xF0 | item_kind]) + _unsigned(len(items))
        )
        return header + b"".join(_spelled(item_kind, item) for item in items)
    if isinstance(value, dict):
        return spelled_struct(value)
    return bytes(_unsigned(len(value)) + value if kind == _BINARY else value)


def spelled_struct(fields: Struct) -> bytes:
    """A struct inside it may be given as its bytes."""
    parts, previous = [], 0
    for number, (kind, value) in fields.items():
        is_near = 0 < number - previous < 16
        parts.append(bytes([(number - previous) << 4 | kind]) if is_near else bytes([kind]) + _spelled(I16, number))
        parts.append(_spelled(kind, value))
        previous = number
    return b"".join(parts) + b"\0"
