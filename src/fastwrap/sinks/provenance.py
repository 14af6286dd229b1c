"""The columns that say where a row came from."""

import json
from array import array
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from fastwrap.base.events import Capture
from fastwrap.elog.shape import PROVENANCE

if TYPE_CHECKING:
    import pyarrow as pa

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_encode = json.JSONEncoder(ensure_ascii=False).encode


class Origin(NamedTuple):
    source: str
    url: str | None
    date: datetime | None
    offset: int | None
    truncated: bool

    def as_objects(self) -> dict[str, object]:
        return dict(zip(PROVENANCE, self, strict=True))

    def as_plain(self) -> dict[str, object]:
        """With the date as ISO text."""
        return self.as_objects() | {"_date": self.date and self.date.isoformat().replace("+00:00", "Z")}

    def json_opening(self) -> bytes:
        return _encode(self.as_plain())[:-1].encode()


def origin_of(capture: Capture) -> Origin:
    url = capture.url and capture.url.encode(errors="replace").decode()
    return Origin(capture.source, url, capture.date, capture.offset, capture.truncated)


def _bitmap(flags: Iterable[object]) -> bytes:
    bits = "".join("1" if flag else "0" for flag in flags)
    return int(bits[::-1] or "0", 2).to_bytes(len(bits) // 8 + 1, "little")


def _strings(values: Sequence[str | None]) -> list[bytes]:
    encoded = [(value or "").encode() for value in values]
    offsets = array("i", accumulate(map(len, encoded), initial=0))
    return [_bitmap(value is not None for value in values), offsets.tobytes(), b"".join(encoded)]


def _integers(values: Sequence[int | None]) -> list[bytes]:
    return [_bitmap(value is not None for value in values), array("q", [value or 0 for value in values]).tobytes()]


def arrow_buffers(origins: Sequence[Origin]) -> list[list[bytes]]:
    """The buffers of each of `arrow_fields`. pyarrow could make them, but it would load pandas first."""
    return [
        _strings([origin.source for origin in origins]),
        _strings([origin.url for origin in origins]),
        _integers([(each.date - _EPOCH) // timedelta(microseconds=1) if each.date else None for each in origins]),
        _integers([origin.offset for origin in origins]),
        [_bitmap([True] * len(origins)), _bitmap(origin.truncated for origin in origins)],
    ]


def arrow_fields() -> list["pa.Field"]:
    import pyarrow as pa

    types = (pa.string(), pa.string(), pa.timestamp("us", "UTC"), pa.int64(), pa.bool_())
    return [pa.field(name, kind) for name, kind in zip(PROVENANCE, types, strict=True)]
