"""A bulk run of a method that finds a domain model's records."""

from abc import abstractmethod
from itertools import islice

from fastwrap._core import PageBatch, RowBuffers
from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture
from fastwrap.extractors.protocol import Extractor
from fastwrap.model.records import Record
from fastwrap.sources.selection import Selection


class ModelExtractor(Extractor):
    least_shard_bytes = 1 << 20  # so that a small job still uses every core

    @abstractmethod
    def record(self, page: Capture) -> Record: ...

    def extract(self, pages: PageBatch, rows: RowBuffers, first: int) -> int:
        for page in islice(pages, first, None):
            try:
                rows.add_record(page, self.record(page))
            except BaseException as error:
                rows.refuse(page, error)
        return len(pages)


def also_reading(other_type: str, selection: Selection) -> Selection:
    if selection.starts or selection.may_fetch:
        raise FastwrapError("only a wrapper can follow links")
    return selection._replace(other_type=other_type)
