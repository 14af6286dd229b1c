"""Checks the examples before learning, and the wrapper against them after it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from fastwrap._core import SpanKind
from fastwrap.base.errors import FastwrapError
from fastwrap.base.schema import OWN_TEXT, PROVENANCE_NAMES
from fastwrap.learning.examples import COUNTER_EXAMPLES, Node, Span
from fastwrap.learning.induction import Values, as_list, is_open_ended, is_present, texts_of
from fastwrap.learning.sample_pages import Found, SamplePage, squeezed
from fastwrap.learning.trials import ParentInstance

_DEEPEST = 8


class Problem(NamedTuple):
    field: str
    page: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}, on {self.page}: {self.message}"


def check_values(values: Any, sheet: SamplePage, kinds: dict[str, bool], path: str = "") -> None:
    """`kinds` remembers, for each field, whether it holds records."""
    if not isinstance(values, Mapping) or path.count(".") > _DEEPEST:
        raise FastwrapError(f"{sheet.name}: expected an object of wanted values, at most {_DEEPEST} deep")
    for key, value in values.items():
        if (
            not isinstance(key, str)
            or not key.strip()
            or key in (OWN_TEXT, *PROVENANCE_NAMES)
            or not key.isprintable()
            or "\\" in key
        ):
            raise FastwrapError(f"{sheet.name}: {key!r} cannot be the name of a field")
        if key == COUNTER_EXAMPLES:
            if not isinstance(value, Mapping) or not value.keys() <= values.keys():
                raise FastwrapError(
                    f'{sheet.name}: {key} takes fields that stand beside it, as in {{"price": ["9.99"]}}'
                )
            check_values(value, sheet, {}, path)
            continue
        for item in as_list(value):
            if kinds.setdefault(path + key, isinstance(item, Mapping)) != isinstance(item, Mapping):
                raise FastwrapError(f"{sheet.name}: {path}{key} holds records in one place and texts in another")
            if isinstance(item, Mapping):
                check_values(item, sheet, kinds, f"{path}{key}.")
            elif not isinstance(item, str | Node | Span):
                raise FastwrapError(f"{sheet.name}: {path}{key} must be text as the page shows it, not {item!r}")
            elif not isinstance(item, str) and not 0 <= item[0] <= item[-1] <= (
                len(sheet.names) - 1 if isinstance(item, Node) else len(sheet.text)
            ):
                raise FastwrapError(f"{sheet.name}: {path}{key}: {item} is not in the page")


def _absent(sheet: SamplePage, value: str | Node | Span) -> str | None:
    wanted = sheet.wanted(value)
    if is_present(ParentInstance(sheet, Found(SpanKind.NODE, 0, sheet.last[0], 0, len(sheet.text), "")), wanted):
        return None
    nearest = sheet.nearest_text(wanted.text)
    return f"{wanted.text!r} is not on the page" + (f"; the nearest text is {nearest!r}" if nearest else "")


def _text_problem(sheet: SamplePage, value: Any, unwanted: Any, got: Sequence[str]) -> str | None:
    texts = [sheet.wanted(item).text for item in as_list(value)]
    if absent := next(filter(None, (_absent(sheet, item) for item in as_list(value))), None):
        return absent
    ours, theirs = {*map(squeezed, got)}, {*map(squeezed, texts)}
    forbidden = {sheet.wanted(item).key for item in as_list(unwanted) if isinstance(item, str)}
    if theirs <= ours and (ours == theirs or is_open_ended(value)) and not ours & forbidden:
        return None
    return f"no rule fits: the example has {texts}, and the wrapper gives {[*got[:5], *['...'] * (len(got) > 5)]}"


def _agreement(sheet: SamplePage, values: Values, record: Mapping[str, Any]) -> int:
    def keys(value: Any) -> set[str]:
        return {sheet.wanted(each).key for each in texts_of(value)}

    pairs = [(keys(value), keys(record.get(name))) for name, value in values.items() if name != COUNTER_EXAMPLES]
    return sum(len(wanted & got) + (wanted == got) for wanted, got in pairs)


def misfits(sheet: SamplePage, values: Values, record: Mapping[str, Any], path: str = "") -> Iterator[Problem]:
    for key, value in values.items():
        wanted, got = as_list(value), as_list(record.get(key))
        if key == COUNTER_EXAMPLES:
            continue
        if any(isinstance(item, Mapping) for item in wanted + got):
            if not wanted:
                yield Problem(
                    path + key,
                    sheet.name,
                    f"no rule fits: the example has no records, and the wrapper gives {len(got)}",
                )
            for item in wanted:
                # Records may have been left out before or between the examples.
                records = [each for each in got if isinstance(each, Mapping)]
                nearest = max(records, key=partial(_agreement, sheet, item), default={})
                yield from misfits(sheet, item, nearest, f"{path}{key}.")
        elif message := _text_problem(sheet, value, values.get(COUNTER_EXAMPLES, {}).get(key), got):
            yield Problem(path + key, sheet.name, message)
