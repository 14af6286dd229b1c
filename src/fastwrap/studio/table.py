"""The rows of all sample pages as one table, as `fastwrap run --rows` would write them."""

import io
import json
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any, NamedTuple

from fastwrap.base.events import Capture
from fastwrap.base.schema import PROVENANCE_NAMES
from fastwrap.elog.program import DOCUMENT
from fastwrap.elog.shape import Shape
from fastwrap.sinks.formats import Format

PageRecord = tuple[int, Capture, dict[str, Any]]  # with its page's number

_MOST_LINES = 1000
_LEAST_COMPARED = 5
_NEARLY_ALL = 0.8


def rows_for(shape: Shape, selected: Sequence[str]) -> str | None:
    """The list of records that holds the selected pattern, which comes with its ancestors; with none, the first."""
    lists = [key.pattern for key in shape.keys[DOCUMENT] if key.holds == "instances" and not key.one]
    records = [each for each in lists if shape.keys[each] or len(shape.keys[DOCUMENT]) == 1]
    is_a_list_of_the_page = bool({*lists} & {*selected})
    return next((record for record in records if record in selected or not is_a_list_of_the_page), None)


Cell = str | list[str]


def _cells(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Cell]]:
    def spelled(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    for key, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif not prefix and key in PROVENANCE_NAMES:
            continue
        elif isinstance(value, list):
            yield prefix + key, [spelled(member) for member in value if member is not None]
        else:
            yield prefix + key, "" if value is None else spelled(value)


def _oddities(texts: Sequence[str]) -> dict[str, str]:
    """The values that are unlike the rest of their column, each with the reason."""
    if len(texts) < _LEAST_COMPARED:
        return {}
    usual, wordy = median(map(len, texts)), [text for text in texts if not any(map(str.isdigit, text))]
    odd = {text: "Much longer than the others" for text in texts if len(text) > 5 * usual + 20}
    return odd | dict.fromkeys(wordy if len(wordy) <= (1 - _NEARLY_ALL) * len(texts) else (), "The others have digits")


class _Line(NamedTuple):
    page: int
    record: int | None  # None if the page has no record of the list
    cells: dict[str, Cell]


def _lines(shape: Shape, rows: str | None, records: Sequence[PageRecord]) -> Iterator[_Line]:
    """A page whose list is empty gives no row in a run. Here it has a line, with the page's other values."""
    encoder = Format("jsonl").encoder(shape.schema(rows)).rows

    def encoded(capture: Capture, record: dict[str, Any]) -> list[dict[str, Cell]]:
        encoder.add_record(capture, record)
        return [dict(_cells(json.loads(line, parse_int=str, parse_float=str))) for line in encoder.take().splitlines()]

    for page, capture, record in records:
        if own := encoded(capture, record):
            yield from (_Line(page, index, cells) for index, cells in enumerate(own))
            continue
        key = next(key for key in shape.keys[DOCUMENT] if key.pattern == rows)
        blank: dict[str, Any] = {inner.name: None if inner.one else [] for inner in shape.keys[key.pattern]}
        [cells] = encoded(capture, record | {key.name: [blank or None]}) or [{}]
        yield _Line(page, None, cells)


def as_table(shape: Shape, rows: str | None, records: Sequence[PageRecord]) -> dict[str, Any]:
    """Numbers are spelled as the run spells them."""
    lines = list(_lines(shape, rows, records))
    names = dict.fromkeys(name for line in lines for name in line.cells)
    columns = [name for name in names if not any(other.startswith(f"{name}.") for other in names)]
    odd = {}
    for name in columns:
        odd[name] = _oddities([cell for line in lines if (cell := line.cells.get(name)) and isinstance(cell, str)])

    def shown(line: _Line) -> dict[str, Any]:
        cells = ((column, line.cells.get(column, "")) for column in columns)
        with_oddities = [(cell, odd[column].get(cell) if isinstance(cell, str) else None) for column, cell in cells]
        return {"page": line.page, "record": line.record, "cells": with_oddities}

    first_lines = lines[:_MOST_LINES]
    return {
        "rows": rows,
        "columns": columns,
        "lines": [*map(shown, first_lines)],
        "more": len(lines) - len(first_lines),
    }


def as_csv(shape: Shape, rows: str | None, records: Sequence[PageRecord]) -> bytes:
    csv, schema = Format("csv"), shape.schema(rows)
    encoder = csv.encoder(schema)
    for _, capture, record in records:
        encoder.rows.add_record(capture, record)
    csv.write_whole(file := io.BytesIO(), schema, encoder.pack())
    return file.getvalue()
