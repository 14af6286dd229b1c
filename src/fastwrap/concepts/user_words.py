"""The words of a user's concept: listed in the wrapper, in a file, or in an SQLite database."""

import os
import re
from collections.abc import Iterable
from contextlib import closing

from fastwrap._core import LONGEST_CONCEPT
from fastwrap.base.charsets import text_of
from fastwrap.base.errors import FastwrapError

_MOST_WORDS = 10_000_000


def _from_file(path: str) -> list[str]:
    with open(path, "rb") as file:
        return re.split(r"\r\n?|\n", text_of(file.read()))


def _from_database(path: str, query: str) -> list[str]:
    import sqlite3
    from pathlib import Path

    reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
    os.stat(path)  # for a plain message if it is missing
    try:
        with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as database:
            # Even a read-only connection can write other files, with ATTACH or VACUUM INTO.
            database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in reading else sqlite3.SQLITE_DENY)
            return [str(row[0]) for row in database.execute(query).fetchmany(_MOST_WORDS + 1) if row[0] is not None]
    except sqlite3.Error as error:
        raise FastwrapError(f"the query on {path} failed: {error}") from None


def read_words(kind: str, values: tuple[str, ...], folder: str) -> tuple[str, ...]:
    path = os.path.join(folder, values[0])
    try:
        found: Iterable[str] = (
            _from_file(path) if kind == "file" else _from_database(path, values[1]) if kind == "sqlite" else values
        )
    except OSError as error:
        raise FastwrapError(f"cannot read {path}: {error.strerror}") from None
    words = tuple(filter(None, (" ".join(word.split()) for word in found)))
    if not 0 < len(words) <= _MOST_WORDS:
        raise FastwrapError(f"a concept has from 1 to {_MOST_WORDS:,} words, and this has {len(words):,}")
    if len(longest := max(map(str.encode, words), key=len)) > LONGEST_CONCEPT:
        raise FastwrapError(f"a word has at most {LONGEST_CONCEPT} bytes, and one here has {len(longest):,}")
    return words
