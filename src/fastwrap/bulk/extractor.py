"""What a bulk run needs of the thing that makes its rows, and how a wrapper provides it."""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from fastwrap._core import Batch, Decoded
from fastwrap.base.charsets import decode
from fastwrap.base.events import Capture
from fastwrap.base.limits import Limits
from fastwrap.base.schema import Buffers, Schema, schema_of
from fastwrap.elog.program import DOCUMENT
from fastwrap.elog.shape import OWN_TEXT, Key
from fastwrap.engine.wrapper import Wrapper
from fastwrap.sinks.encoders import Counts, Row, RowBatch


class Extractor(Protocol):
    """It is pickled for the workers."""

    def schema(self) -> Schema: ...

    def identity(self) -> dict[str, object]:
        """All that decides its rows, so that a resumed run can tell whether it is the same."""

    def batch(self, *, for_arrow: bool = False) -> RowBatch: ...


@runtime_checkable
class Student(Extractor, Protocol):
    """An extractor that does better once it has studied a few pages of each site."""

    @property
    def least_pages(self) -> int: ...

    def site_of(self, page: Capture) -> str | None: ...

    def study(self, site: str, pages: Sequence[Capture]) -> Any:
        """Runs in a worker, and returns something that can be pickled."""

    def knowing(self, sites: Mapping[str, Any]) -> Extractor: ...


@runtime_checkable
class Described(Protocol):
    """What `run` and `stream` take in place of a wrapper."""

    @property
    def limits(self) -> Limits: ...

    @property
    def other_type(self) -> str: ...

    def extractor(self, rows: str | None = None) -> Extractor: ...


class WrapperExtractor(NamedTuple):
    wrapper: Wrapper
    rows: str | None = None

    def schema(self) -> Schema:
        return schema_of(self.wrapper.compiled.shape, self.wrapper.compiled.shape.layout(self.rows))

    def identity(self) -> dict[str, object]:
        words = hashlib.sha256(json.dumps(self.wrapper.compiled.word_lists).encode()).hexdigest()
        return {
            "the wrapper": self.wrapper.text,
            "a concept's list of words": words,
            "--rows": self.rows,
            "--limit": list(self.wrapper.limits),
        }

    def batch(self, *, for_arrow: bool = False) -> RowBatch:
        return _WrapperBatch(self, self.schema().tree().flattened() if for_arrow else [])


class _WrapperBatch:
    def __init__(self, extractor: WrapperExtractor, columns: list[tuple[int, int]]):
        self._plan, engine = extractor.wrapper.compiled.planned(extractor.rows)
        self._limits = extractor.wrapper.limits
        self._batch = Batch(engine, columns)

    def _source(self, page: Capture) -> Decoded:
        return decode(page.body, page.url, page.content_type, self._limits)

    def rows(self, page: Capture) -> list[Row]:
        return self._batch.rows(self._source(page), page.url)

    def add_json(self, page: Capture, opening: bytes) -> int:
        return self._batch.add_json(self._source(page), page.url, opening)

    def add_arrow(self, page: Capture) -> int:
        return self._batch.add_arrow(self._source(page), page.url)

    def size(self) -> int:
        return self._batch.size()

    def take_json(self) -> bytes:
        return self._batch.take_json()

    def take_arrow(self) -> Buffers:
        return self._batch.take_arrow()

    def tally(self) -> dict[str, Counts]:
        plan, counts = self._plan, self._batch.tally()
        fields = [*plan.tables.levels, *plan.tables.columns]
        for index in fields:
            if (key := plan.field_keys[index]).holds == "instances" and index not in plan.tables.levels:
                pattern = plan.tables.patterns[plan.pattern_numbers[key.pattern]]
                members = range(pattern.first_field, pattern.first_field + pattern.field_count)
                fields += [member for member in members if member not in fields]
        found: dict[str, Counts] = {}
        for index, name in zip(fields, field_names([plan.field_keys[index] for index in fields]), strict=True):
            found[name] = tuple(map(sum, zip(counts[index], found.get(name, (0, 0, 0, 0)), strict=True)))
        return found


def field_names(keys: list[Key]) -> list[str]:
    """A field is known by its key, with its owner's name in front if several objects have such a key."""
    owners = Counter(name for name, _ in {(key.name, key.owner) for key in keys})
    return [
        str(key.name)
        if key.owner == DOCUMENT or (owners[key.name] == 1 and key.name != OWN_TEXT)
        else f"{key.owner}.{key.name}"
        for key in keys
    ]
