"""A wrapper in a bulk run."""

from fastwrap._core import PageBatch, RowBuffers
from fastwrap.base.schema import Schema
from fastwrap.extractors.protocol import Extractor
from fastwrap.plan.compiled import CompiledText


class WrapperExtractor(Extractor):
    def __init__(self, compiled: CompiledText, rows: str | None = None):
        self._compiled, self._rows = compiled, rows

    def schema(self) -> Schema:
        return self._compiled.planned(self._rows).plan.schema

    def identity(self) -> dict[str, object]:
        return self._compiled.identity(self._rows)

    def extract(self, pages: PageBatch, rows: RowBuffers) -> None:
        self._compiled.planned(self._rows).engine.extract(pages, rows)
