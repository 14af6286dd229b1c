"""What a bulk run needs of the thing that makes its rows, and how a wrapper provides it."""

from collections import Counter
from typing import NamedTuple, Protocol

from fastwrap._core import Batch
from fastwrap.elog.program import DOCUMENT
from fastwrap.page import to_utf8
from fastwrap.schema import Buffers, Schema, schema_of
from fastwrap.sinks.encoders import Counts, Row, RowBatch
from fastwrap.sources.events import Capture
from fastwrap.wrapper import Wrapper


class Extractor(Protocol):
    """It is pickled for the workers."""

    def schema(self) -> Schema: ...

    def identity(self) -> dict[str, object]:
        """All that decides its rows, so that a resumed run can tell whether it is the same."""

    def batch(self, *, for_arrow: bool = False) -> RowBatch: ...


class WrapperExtractor(NamedTuple):
    wrapper: Wrapper
    rows: str | None = None

    def schema(self) -> Schema:
        return schema_of(self.wrapper.shape, self.wrapper.planned(self.rows)[0].layout)

    def identity(self) -> dict[str, object]:
        return {"the wrapper": self.wrapper.text, "--rows": self.rows, "--limit": list(self.wrapper.limits)}

    def batch(self, *, for_arrow: bool = False) -> RowBatch:
        return _WrapperBatch(self, self.schema().tree().flattened() if for_arrow else [])


class _WrapperBatch:
    def __init__(self, extractor: WrapperExtractor, columns: list[tuple[int, int]]):
        self._plan, engine = extractor.wrapper.planned(extractor.rows)
        self._shape, self._limits = extractor.wrapper.shape, extractor.wrapper.limits
        self._batch = Batch(engine, columns)

    def _source(self, page: Capture) -> bytes:
        return to_utf8(page.body, page.url, page.content_type, self._limits)

    def rows(self, page: Capture) -> list[Row]:
        return self._batch.rows(self._source(page))

    def add_json(self, page: Capture, opening: bytes) -> int:
        return self._batch.add_json(self._source(page), opening)

    def add_arrow(self, page: Capture) -> int:
        return self._batch.add_arrow(self._source(page))

    def size(self) -> int:
        return self._batch.size()

    def take_json(self) -> bytes:
        return self._batch.take_json()

    def take_arrow(self) -> Buffers:
        return self._batch.take_arrow()

    def tally(self) -> dict[str, Counts]:
        """By key, with its owner's name in front if several objects have such a key."""
        plan, counts = self._plan, self._batch.tally()
        fields = [*plan.tables.levels, *plan.tables.columns]
        for index in fields:
            if (key := plan.field_keys[index]).holds == "instances" and index not in plan.tables.levels:
                pattern = plan.tables.patterns[plan.pattern_numbers[key.pattern]]
                members = range(pattern.first_field, pattern.first_field + pattern.field_count)
                fields += [member for member in members if member not in fields]
        keys = [plan.field_keys[index] for index in fields]
        owners = Counter(name for name, _ in {(key.name, key.owner) for key in keys})
        found: dict[str, Counts] = {}
        for index, key in zip(fields, keys, strict=True):
            is_plain = key.owner == DOCUMENT or (owners[key.name] == 1 and key.name != "_text")
            name = str(key.name) if is_plain else f"{key.owner}.{key.name}"
            found[name] = tuple(map(sum, zip(counts[index], found.get(name, (0, 0, 0, 0)), strict=True)))
        return found
