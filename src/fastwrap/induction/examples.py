"""An example is a page and the values that a user wants from it, in the shape that a run prints them."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from fastwrap._core import spelled_for_json
from fastwrap.base.events import Html
from fastwrap.engine.page import Page

COUNTER_EXAMPLES = "_not"  # the key of the values that the fields beside it must not have
WHOLE = "_whole"  # if true, an example's lists of records are all that its page has, in order
MORE = "..."  # as the last item of a list: the page has more like these

Values = Mapping[str, Any]  # by field: a value, a list of values, or records


class Node(NamedTuple):
    """A node of the page, given in an example in place of a value's text.

    Use a `Node` when the same text occurs in several places and you mean one of them.

    Attributes:
        number: The node's number in the `Page`. Nodes are numbered in document order, from 0.

    Examples:
        >>> page = fastwrap.Page("<h1>Arc</h1><p class=series>Arc</p>")
        >>> page.name(5)
        'p'
        >>> learned = fastwrap.learn([(page, {"series": fastwrap.Node(5)})])
        >>> learned.wrapper.extract("<h1>Bell</h1><p class=series>Classic</p>")
        {'series': 'Classic'}
    """

    number: int


class Span(NamedTuple):
    """A part of the page's text, given in an example in place of a value's text.

    Use a `Span` when the same text occurs in several places and you mean one of them.
    `Span(start, end)` stands for `page.text[start:end]`.

    Attributes:
        start: The offset in `Page.text` of the first character.
        end: The offset just after the last character.
    """

    start: int
    end: int


class Number(str):
    """A number from a file of JSON, which keeps its spelling."""


class Example(NamedTuple):
    """A page and the values that you want from it, for `learn` and `check`.

    A plain `(page, values)` pair works too. Use an `Example` to give the page a name.

    Attributes:
        page: The page, as HTML or as a `Page`.
        values: The wanted values by field name, in the shape of the wrapper's output.
        name: The name of the page in problems and in the preview. Unnamed examples are called `example 1`,
            `example 2` and so on.

    Examples:
        >>> example = fastwrap.Example("<h1>Arc</h1>", {"name": "Arc"}, name="arc.html")
        >>> fastwrap.learn([example]).preview
        {'arc.html': {'name': 'Arc'}}
    """

    page: Page | Html
    values: Mapping[str, Any]
    name: str = ""  # how messages refer to it


def is_open_ended(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and (value[-1] is ... or value[-1] == MORE)


def as_list(value: Any) -> list[Any]:
    """Return a field's values as a list, without nulls, blank texts and the mark of an open end."""
    items = value if isinstance(value, list) else [value]
    given = (item for item in items if item is not None and item is not ... and item != MORE)
    return [item for item in given if not isinstance(item, str) or item.strip()]


def texts_of(value: Any) -> Iterator[Any]:
    """Yield each value of a field, and each value inside its records."""
    for item in as_list(value):
        if not isinstance(item, Mapping):
            yield item
            continue
        for key, member in item.items():
            if key != COUNTER_EXAMPLES:
                yield from texts_of(member)


def as_printed(value: Any) -> Any:
    """Return a record with its dates, times, durations and decimals as a run's JSON spells them."""
    if isinstance(value, Mapping):
        return {key: as_printed(member) for key, member in value.items()}
    if isinstance(value, list):
        return [*map(as_printed, value)]
    return spelled_for_json(value) if isinstance(value, date | timedelta | Decimal) else value
