"""A bulk run's batch for the records of a model."""

from collections.abc import Callable

from fastwrap.base.events import Capture
from fastwrap.model.records import Record, Records
from fastwrap.sinks.encoders import Counts, Row
from fastwrap.sinks.python_rows import PythonBatch


class ModelBatch(PythonBatch):
    def __init__(self, records: Records, extract: Callable[[Capture], Record]):
        super().__init__(records.schema)
        self._records, self._extract = records, extract
        self._tally = records.empty_tally()

    def rows(self, page: Capture) -> list[Row]:
        record = self._extract(page)
        self._records.count(record, self._tally)
        return self._records.rows(record)

    def tally(self) -> dict[str, Counts]:
        return {name: tuple(counts) for name, counts in self._tally.items()}
