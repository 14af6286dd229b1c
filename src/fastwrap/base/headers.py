"""The headers that a page was captured with: those of its WARC record, and those of its HTTP response."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

_ONE_WORD_HEADERS = frozenset(
    "age allow connection date etag expires link location pragma refresh server vary via".split()
)
_FIELD = re.compile(rb"(?m)^([!-9;-~]+)[ \t]*:(.*(?:\n[ \t].*)*)")  # a line that starts with a space continues it
_LAST_RESPONSE = re.compile(rb"(?s).*\n\r?\n(?=\s*HTTP/)")  # what comes before it is a `100 Continue`


def is_header_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)+", name)) or name.lower() in _ONE_WORD_HEADERS


def _text_of(value: bytes) -> str:
    return b" ".join(value.split()).decode(errors="replace")


class Headers(Mapping[str, str]):
    """A mapping in which the case of a name does not count. The values of a repeated header are joined by commas.

    A name that starts with `WARC-` is looked up only in the archive's record, so that no server can forge it.
    """

    def __init__(self, warc_header: bytes = b"", http_head: bytes = b""):
        self.warc_header, self.http_head = warc_header, http_head

    @cached_property
    def _values(self) -> dict[str, str]:
        values: dict[str, str] = {}
        for head, is_warc in (self.warc_header, True), (_LAST_RESPONSE.sub(b"", self.http_head, 1), False):
            for written_name, value in _FIELD.findall(head):
                name = written_name.decode().lower()
                if name.startswith("warc-") == is_warc:
                    values[name] = f"{values[name]}, {_text_of(value)}" if name in values else _text_of(value)
        return values

    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __repr__(self) -> str:
        return f"Headers({self._values})"


NO_HEADERS = Headers()
