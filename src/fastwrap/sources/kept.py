"""Finds the types of the columns that rows carry along, from the first rows that have them.

A name that no table has is taken for a header of the archive or of HTTP, if it looks like one.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Capture, Fault
from fastwrap.base.headers import Headers, is_header_name
from fastwrap.base.schema import RECORD_LENGTH, Member
from fastwrap.sources.inputs import STDIN, Input, is_web_page
from fastwrap.sources.kinds import may_be_table
from fastwrap.sources.reader import Part, PartReader
from fastwrap.sources.selection import Selection
from fastwrap.sources.table_rows import Pointer, column_named, no_column, type_of

_MOST_INPUTS = 20
_USUAL_BYTES = 4 << 20  # that are looked at; more while a column has shown no value
_MOST_BYTES = 64 << 20
_PER_ROW = 2000
_MOST_ROWS = 100_000
_NOTHING_TO_KEEP = (
    "cannot keep {}: it is not the name of a header, such as WARC-Record-ID, and no input is a table or an index that"
    " has rows. --keep takes one name, and can be given several times"
)


class _Rewindable:
    def __init__(self, stream: IO[bytes]):
        self._stream = stream
        self._copy = SpooledTemporaryFile(_MOST_BYTES)  # noqa: SIM115
        self._is_rewound = False

    def read(self, size: int) -> bytes:
        if self._is_rewound:
            return self._copy.read(size) or self._stream.read(size)
        self._copy.write(data := self._stream.read(size))
        return data

    def rewind(self) -> None:
        self._copy.seek(0)
        self._is_rewound = True


def _readable_twice(source: Input) -> Input:
    if source.can_be_read_again or source.objects:
        return source
    stream = source.stream or (sys.stdin.buffer if source.location == STDIN else open(source.location, "rb"))  # noqa: SIM115
    return source._replace(stream=_Rewindable(stream))


def _first_rows(source: Input, selection: Selection) -> Iterator[tuple[dict[str, Any], int]]:
    """Each with about how many bytes it took. Raises the first fault, in case there are none."""
    first_fault = None
    for item in islice(PartReader(Part(source), selection._replace(is_sampling=True, url=None)).items(), _MOST_ROWS):
        if isinstance(item, Capture | Pointer):
            if not item.kept:
                return
            yield item.kept, _PER_ROW + (len(item.body) if isinstance(item, Capture) else 0)
        elif isinstance(item, Fault):
            first_fault = first_fault or item
    if first_fault:
        raise FastwrapError(str(first_fault))


def _common_type(types: set[str]) -> str:
    return "number" if types == {"integer", "number"} else min(types) if len(types) == 1 else "text"


def with_kept_types(inputs: Sequence[Input | Fault], selection: Selection) -> tuple[Sequence[Input | Fault], Selection]:
    """The inputs too, since a stream must give again what has been taken from it."""
    wanted = [member.name for member in selection.kept if member != RECORD_LENGTH]
    if not wanted:
        return inputs, selection
    listed, types, size = list(inputs), defaultdict[str, set[str]](set), 0
    tables = (
        (index, source)
        for index, source in enumerate(inputs)
        if isinstance(source, Input)
        and (source.objects or may_be_table(source.name))
        and not (source.is_unlisted or is_web_page(source.location))
    )

    def is_absent_header(name: str) -> bool:
        return is_header_name(name) and column_named(name, types) is None

    def has_seen_enough() -> bool:
        return size > _MOST_BYTES or (
            size > _USUAL_BYTES
            and all(types.get(column_named(name, types) or "") or is_absent_header(name) for name in wanted)
        )

    problems = []
    for at, table in islice((table for table in tables if table[1].is_named or selection.html_column), _MOST_INPUTS):
        listed[at] = source = _readable_twice(table)
        try:
            for row, row_bytes in _first_rows(source, selection):
                for name, value in row.items():
                    types[name] |= set() if value is None else {type_of(value)}
                size += row_bytes
                if has_seen_enough():
                    break
        except FastwrapError as error:
            problems.append(str(error))
        if isinstance(source.stream, _Rewindable):
            source.stream.rewind()
        if has_seen_enough():
            break
    found = {}
    for name in wanted:
        if (column := column_named(name, types)) is not None:
            found[name] = Member(name, _common_type(types[column]), role="attribute")
        elif is_header_name(name):
            found[name] = Member(name, role="attribute", origin=Headers)
        elif types:
            raise FastwrapError(f"cannot keep it: {no_column(name, types)}")
        else:
            raise FastwrapError(problems[0] if problems else _NOTHING_TO_KEEP.format(name))
    return listed, selection._replace(kept=tuple(found.get(member.name, member) for member in selection.kept))
