"""A wrapper as a SQL function of DuckDB.

To give a function a batch of pages as Arrow, DuckDB copies them all into new memory, which takes longer than extracting
from them. So the pages come one by one to `add`, which returns a ticket, and `collect` exchanges the tickets for one
Arrow batch of records. DuckDB may keep a ticket for a later batch, as it does for a constant page. `collect` then gives
null for it, and the page goes to `extract`, which needs no ticket.
"""

from collections.abc import Callable
from itertools import count
from threading import get_ident
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fastwrap.engine.arrow_tables import TableBuilder

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_TICKETS_PER_BATCH = 1 << 24  # DuckDB's batches have 2,048 rows
_registrations = count()  # all connections to a database share the names of its functions


class _Functions:
    def __init__(self, new_builder: Callable[[], TableBuilder]):
        self._new_builder = new_builder
        self._first_tickets = count(0, _TICKETS_PER_BATCH)
        self._batches: dict[int, tuple[int, TableBuilder]] = {}  # by thread, each with its first ticket

    def _open_batch(self) -> tuple[int, TableBuilder]:
        thread = get_ident()
        if thread not in self._batches:
            self._batches[thread] = next(self._first_tickets), self._new_builder()
        return self._batches[thread]

    def add(self, page: Any, url: Any) -> int:
        first_ticket, builder = self._open_batch()
        return first_ticket + builder.add(page, url)

    def collect(self, tickets: Any) -> Any:
        first_ticket, builder = self._open_batch()
        del self._batches[get_ident()]
        records, row_numbers = builder.structs(), [ticket - first_ticket for ticket in tickets.to_pylist()]
        if row_numbers == list(range(len(records))):
            return records
        return records.take(pa.array([row if 0 <= row < len(records) else None for row in row_numbers], pa.int64()))

    def extract(self, pages: Any, urls: Any) -> Any:
        return self._new_builder().add_all(pages, urls).structs()


def _quoted(identifier: str) -> str:
    return '"' + identifier.replace('"', '""') + '"'


def register(new_builder: Callable[[], TableBuilder], connection: "DuckDBPyConnection", name: str) -> None:
    functions, number = _Functions(new_builder), next(_registrations)
    record_type = connection.from_arrow(pa.table({"record": functions.extract([None], None)})).types[0]
    add, collect, extract = (f"fastwrap_{step}_{number}" for step in ("add", "collect", "extract"))
    create_function: Callable[..., object] = connection.create_function
    create_function(add, functions.add, None, "bigint", null_handling="special")
    create_function(collect, functions.collect, None, record_type, type="arrow", null_handling="special")
    create_function(extract, functions.extract, None, record_type, type="arrow", null_handling="special")
    arguments = "(page, url::varchar)"
    body = f"coalesce({_quoted(collect)}({_quoted(add)}{arguments}), {_quoted(extract)}{arguments})"
    connection.execute(f"create or replace temporary macro {_quoted(name)}(page, url := null) as {body}")
