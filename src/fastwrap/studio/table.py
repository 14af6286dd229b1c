"""The rows of all sample pages as one table, as `fastwrap run --rows` would write them."""

import io
import json
from collections.abc import Iterator, Sequence
from statistics import median
from typing import Any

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


def _cells(row: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in row.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        elif prefix or key not in PROVENANCE_NAMES:
            items = value if isinstance(value, list) else [value]
            texts = (
                it if isinstance(it, str) else json.dumps(it, ensure_ascii=False) for it in items if it is not None
            )
            yield prefix + key, " · ".join(texts)


def _oddities(texts: Sequence[str]) -> dict[str, str]:
    """The values that are unlike the rest of their column, each with the reason."""
    if len(texts) < _LEAST_COMPARED:
        return {}
    usual, wordy = median(map(len, texts)), [text for text in texts if not any(map(str.isdigit, text))]
    odd = {text: "Much longer than the others" for text in texts if len(text) > 5 * usual + 20}
    return odd | dict.fromkeys(wordy if len(wordy) <= (1 - _NEARLY_ALL) * len(texts) else (), "The others have digits")


def as_table(shape: Shape, rows: str | None, records: Sequence[PageRecord]) -> dict[str, Any]:
    """A page with no row still has a line. Numbers are spelled as the run spells them."""
    encoded, lines = Format("jsonl").encoder(shape.schema(rows)).rows, list[tuple[int, int | None, dict[str, str]]]()
    for page, capture, record in records:
        encoded.add_record(capture, record)
        own = [dict(_cells(json.loads(line, parse_int=str, parse_float=str))) for line in encoded.take().splitlines()]
        lines += [(page, index, cells) for index, cells in enumerate(own)] or [(page, None, {})]
    names = dict.fromkeys(name for *_, cells in lines for name in cells)
    columns = [name for name in names if not any(it.startswith(f"{name}.") for it in names)]
    odd = {name: _oddities([cells[name] for *_, cells in lines if cells.get(name)]) for name in columns}
    shown = [
        {
            "page": page,
            "record": at,
            "cells": [(text := cells.get(column, ""), odd[column].get(text)) for column in columns],
        }
        for page, at, cells in lines[:_MOST_LINES]
    ]
    return {"rows": rows, "columns": columns, "lines": shown, "more": len(lines) - len(shown)}


def as_csv(shape: Shape, rows: str | None, records: Sequence[PageRecord]) -> bytes:
    csv, schema = Format("csv"), shape.schema(rows)
    encoder = csv.encoder(schema)
    for _, capture, record in records:
        encoder.rows.add_record(capture, record)
    csv.write_whole(file := io.BytesIO(), schema, encoder.pack())
    return file.getvalue()
