"""The columns that say where a row came from."""

import json
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from fastwrap.elog.shape import PROVENANCE
from fastwrap.sources.events import Capture

if TYPE_CHECKING:
    import pyarrow as pa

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


def arrow_fields() -> list["pa.Field"]:
    import pyarrow as pa

    types = (pa.string(), pa.string(), pa.timestamp("us", "UTC"), pa.int64(), pa.bool_())
    return [pa.field(name, kind) for name, kind in zip(PROVENANCE, types, strict=True)]
