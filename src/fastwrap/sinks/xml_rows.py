"""XML as Lixto writes it: an element for each instance, named after its pattern."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from fastwrap.base.schema import Member
from fastwrap.sinks.encoders import Row, TextEncoder

HEADER = b'<?xml version="1.0" encoding="UTF-8"?>\n<documents>\n'
FOOTER = b"</documents>\n"

# XML 1.0 has no way to write most control characters.
_TEXT = dict.fromkeys((*range(9), 11, 12, *range(14, 32), 65534, 65535), "�")
_TEXT |= {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;", ord("\r"): "&#13;"}
_ATTRIBUTE = _TEXT | {ord('"'): "&quot;", ord("\n"): "&#10;", ord("\t"): "&#9;"}
_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u0131\u0391-\u03a1\u03a3-\u03ce\u0410-\u044f\u4e00-\u9fa5"


@cache
def xml_name(name: str) -> str:
    """What a name cannot hold is spelled _x0020_, as in SQL/XML, so that two keys never become one."""
    unsafe = rf"^[^{_LETTERS}]|[^{_LETTERS}0-9.\-]|_(?=x[0-9A-F]{{4}})|^x(?=mlns$)"
    return re.sub(unsafe, lambda found: f"_x{ord(found[0]):04X}_", name)


def _attributes(pairs: Iterable[tuple[str, object]]) -> str:
    spelled = (
        (name, "true" if value is True else str(value))
        for name, value in pairs
        if value is not None and value is not False
    )
    return "".join(f' {xml_name(name)}="{value.translate(_ATTRIBUTE)}"' for name, value in spelled)


class XmlEncoder(TextEncoder):
    def spell(self, origin: dict[str, object], row: Row) -> str:
        return self._object(self.schema.row_name, self.schema.columns, row, "  ", _attributes(origin.items()))

    def _object(self, name: str, members: tuple[Member, ...], row: Row, indent: str, origin: str = "") -> str:
        attributes = _attributes((member.name, row[member.name]) for member in members if member.role == "attribute")
        own = next((member for member in members if member.role == "text" and "." not in member.name), None)
        text = "" if own is None or row[own.name] is None else str(row[own.name]).translate(_TEXT)
        children = "".join(
            self._value(member, value, indent + "  ")
            for member in members
            if member.role != "attribute" and member is not own
            for value in (row[member.name] if member.many else [row[member.name]] * (row[member.name] is not None))
        )
        content = f"{text}\n{children}{indent}" if children else text
        return self._element(name, origin + attributes, content, indent)

    def _value(self, member: Member, value: Any, indent: str) -> str:
        if member.type == "object" and value is not None:
            return self._object(member.name, self.schema.objects[member.object], value, indent)
        return self._element(member.name, "", "" if value is None else str(value).translate(_TEXT), indent)

    @staticmethod
    def _element(name: str, attributes: str, content: str, indent: str) -> str:
        opening = f"{indent}<{xml_name(name)}{attributes}"
        return f"{opening}>{content}</{xml_name(name)}>\n" if content else f"{opening}/>\n"
