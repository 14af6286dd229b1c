"""What a schema's keys are in XML."""

import re

from fastwrap._core import XmlRole
from fastwrap.base.schema import TRUNCATED, Key, Schema

_LETTERS = "A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u0131\u0391-\u03a1\u03a3-\u03ce\u0410-\u044f\u4e00-\u9fa5"


def _xml_name(name: str) -> str:
    """What a name cannot hold is spelled _x0020_, as in SQL/XML, so that two keys never become one."""
    unsafe = rf"^[^{_LETTERS}]|[^{_LETTERS}0-9.\-]|_(?=x[0-9A-F]{{4}})|^x(?=mlns$)"
    return re.sub(unsafe, lambda found: f"_x{ord(found[0]):04X}_", name)


def _role(key: Key) -> XmlRole:
    if key.member == TRUNCATED:
        return XmlRole.XML_FLAG
    if key.member.role == "attribute":
        return XmlRole.XML_ATTRIBUTE
    is_own_text = key.member.role == "text" and key.name_in_owner in (None, key.member.name)
    return XmlRole.XML_TEXT if is_own_text else XmlRole.XML_ELEMENT


def xml_keys(schema: Schema) -> list[tuple[bytes, XmlRole]]:
    return [(_xml_name(key.member.name).encode(), _role(key)) for key in schema.keys]
