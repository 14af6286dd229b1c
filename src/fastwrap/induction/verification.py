"""Checks the examples before learning, and the wrapper against them after it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.schema import OWN_TEXT, PROVENANCE_NAMES
from fastwrap.induction.evaluator import ParentInstance
from fastwrap.induction.examples import COUNTER_EXAMPLES, Node, Span
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import Values, as_list, is_open_ended, is_present, texts_of, understood
from fastwrap.induction.wanted_values import Value, plainly, same_value_key

_DEEPEST = 8
_MOST_COMPARED = 20  # records that have one value


class Problem(NamedTuple):
    field: str
    page: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}, on {self.page}: {self.message}"


def check_values(values: Any, sample: SamplePage, kinds: dict[str, bool], path: str = "") -> None:
    """`kinds` remembers, for each field, whether it holds records."""
    if not isinstance(values, Mapping) or path.count(".") > _DEEPEST:
        raise FastwrapError(f"{sample.name}: expected an object of wanted values, at most {_DEEPEST} deep")
    for key, value in values.items():
        if (
            not isinstance(key, str)
            or not key.strip()
            or key in (OWN_TEXT, *PROVENANCE_NAMES)
            or not key.isprintable()
            or "\\" in key
        ):
            raise FastwrapError(f"{sample.name}: {key!r} cannot be the name of a field")
        if key == COUNTER_EXAMPLES:
            if not isinstance(value, Mapping) or not value.keys() <= values.keys():
                raise FastwrapError(
                    f'{sample.name}: {key} takes fields that stand beside it, as in {{"price": ["9.99"]}}'
                )
            check_values(value, sample, {}, path)
            continue
        for item in as_list(value):
            if kinds.setdefault(path + key, isinstance(item, Mapping)) != isinstance(item, Mapping):
                raise FastwrapError(f"{sample.name}: {path}{key} holds records in one place and texts in another")
            if isinstance(item, Mapping):
                check_values(item, sample, kinds, f"{path}{key}.")
            elif not isinstance(item, str | Node | Span | int | float | date) or isinstance(item, bool):
                raise FastwrapError(f"{sample.name}: {path}{key} must be a text, a number or a date, not {item!r}")
            elif isinstance(item, Node | Span) and not 0 <= item[0] <= item[-1] <= (
                len(sample.names) - 1 if isinstance(item, Node) else len(sample.text)
            ):
                raise FastwrapError(f"{sample.name}: {path}{key}: {item} is not in the page")


def _absent(sample: SamplePage, value: Value) -> str | None:
    parent = ParentInstance(sample, sample.whole)
    if is_present(parent, wanted := understood(parent, value)):
        return None
    nearest = sample.nearest_text(wanted.text)
    return f"{wanted.text!r} is not on the page" + (f"; the nearest text is {nearest!r}" if nearest else "")


def _shown(sample: SamplePage, values: Sequence[Value]) -> list[str]:
    return [plainly(sample, each).text for each in values[:5]] + (["..."] if len(values) > 5 else [])


def _text_problem(sample: SamplePage, value: Any, unwanted: Any, got: Sequence[Value]) -> str | None:
    is_typed = any(not isinstance(each, str) for each in got)
    key_of = partial(same_value_key, sample, is_typed=is_typed)
    ours, theirs = {*map(key_of, got)}, {key_of(each): each for each in as_list(value)}
    forbidden = {key_of(item) for item in as_list(unwanted) if not isinstance(item, Node | Span)}
    if theirs.keys() <= ours and (ours == theirs.keys() or is_open_ended(value)) and not ours & forbidden:
        return None
    missing = islice((each for key, each in theirs.items() if key not in ours), 20)
    return next(filter(None, (_absent(sample, each) for each in missing)), None) or (
        f"no rule fits: the example has {_shown(sample, as_list(value))}, and the wrapper gives {_shown(sample, got)}"
    )


def _keys_of(sample: SamplePage, record: Values) -> dict[str, set[Hashable]]:
    return {
        name: {same_value_key(sample, text, is_typed=True) for text in texts_of(value)}
        for name, value in record.items()
        if name != COUNTER_EXAMPLES
    }


def nearest_records(sample: SamplePage, wanted: Sequence[Values], got: Sequence[Values]) -> Iterator[Values]:
    """For each that is wanted. Records may have been left out before or between the examples."""
    keys, holders = [_keys_of(sample, each) for each in got], defaultdict(list)
    for index, own in enumerate(keys):
        for pair in ((name, key) for name, values in own.items() for key in values):
            holders[pair].append(index)
    for number, own in enumerate(_keys_of(sample, each) for each in wanted):
        near = {at for name, values in own.items() for key in values for at in holders[name, key][:_MOST_COMPARED]}
        agreement = {
            at: sum(len(it & keys[at].get(name, set())) + (it == keys[at].get(name, set())) for name, it in own.items())
            for at in sorted(near | {min(number, len(got) - 1)} - {-1}, key=lambda at: abs(at - number))
        }
        yield got[max(agreement, key=agreement.__getitem__)] if agreement else {}


def misfits(sample: SamplePage, values: Values, record: Mapping[str, Any], path: str = "") -> Iterator[Problem]:
    for key, value in values.items():
        wanted, got = as_list(value), as_list(record.get(key))
        if key == COUNTER_EXAMPLES:
            continue
        if any(isinstance(item, Mapping) for item in wanted + got):
            if not wanted:
                yield Problem(
                    path + key,
                    sample.name,
                    f"no rule fits: the example has no records, and the wrapper gives {len(got)}",
                )
            records = [each for each in got if isinstance(each, Mapping)]
            for item, nearest in zip(wanted, nearest_records(sample, wanted, records), strict=True):
                yield from misfits(sample, item, nearest, f"{path}{key}.")
        elif message := _text_problem(sample, value, values.get(COUNTER_EXAMPLES, {}).get(key), got):
            yield Problem(path + key, sample.name, message)
