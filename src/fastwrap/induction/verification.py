"""Checks that the examples are well formed before learning, and that the wrapper gives them afterwards."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.schema import OWN_TEXT, PROVENANCE_NAMES
from fastwrap.induction.examples import COUNTER_EXAMPLES, Node, Span, Values, as_list, is_open_ended, texts_of
from fastwrap.induction.sample_pages import ParentInstance, SamplePage
from fastwrap.induction.value_types import is_present, with_likeliest_type
from fastwrap.induction.wanted_values import Value, same_value_key, wanted_as

_DEEPEST = 8
_MOST_COMPARED = 20  # records that have one value
_MOST_LOOKED_FOR, _MOST_SHOWN = 20, 5  # values
_LEAST_SIMILARITY = 0.4  # of a text that is suggested in place of a typing mistake


class Problem(NamedTuple):
    """A difference between an example and the wrapper's output, as `learn` and `check` report it.

    `str(problem)` gives all three attributes in one line.

    Attributes:
        field: The name of the field. For a field inside a record, the name includes the path to that record.
        page: The name of the example's page.
        message: A description of the difference.
    """

    field: str
    page: str
    message: str

    def __str__(self) -> str:
        return f"{self.field}, on {self.page}: {self.message}"


def _is_field_name(key: object) -> bool:
    if not isinstance(key, str) or key in (OWN_TEXT, *PROVENANCE_NAMES):
        return False
    return bool(key.strip()) and key.isprintable() and "\\" not in key


def _check_value(value: object, sample: SamplePage, field: str) -> None:
    if not isinstance(value, str | Node | Span | int | float | date) or isinstance(value, bool):
        raise FastwrapError(f"{sample.name}: {field} must be a text, a number or a date, not {value!r}")
    is_no_node = isinstance(value, Node) and not 0 <= value.number < len(sample.names)
    is_no_span = isinstance(value, Span) and not 0 <= value.start <= value.end <= len(sample.text)
    if is_no_node or is_no_span:
        raise FastwrapError(f"{sample.name}: {field}: {value} is not in the page")


def check_values(values: Any, sample: SamplePage, holds_records: dict[str, bool], path: str = "") -> None:
    """Raise an error for a malformed example. `holds_records` collects what each field has held so far."""
    if not isinstance(values, Mapping) or path.count(".") > _DEEPEST:
        raise FastwrapError(f"{sample.name}: expected an object of wanted values, at most {_DEEPEST} deep")
    for key, value in values.items():
        if not _is_field_name(key):
            raise FastwrapError(f"{sample.name}: {key!r} cannot be the name of a field")
        if key == COUNTER_EXAMPLES:
            if not isinstance(value, Mapping) or not value.keys() <= values.keys():
                raise FastwrapError(
                    f'{sample.name}: {key} takes fields that stand beside it, as in {{"price": ["9.99"]}}'
                )
            check_values(value, sample, {}, path)
            continue
        for item in as_list(value):
            is_record = isinstance(item, Mapping)
            if holds_records.setdefault(path + key, is_record) != is_record:
                raise FastwrapError(f"{sample.name}: {path}{key} holds records in one place and texts in another")
            if is_record:
                check_values(item, sample, holds_records, f"{path}{key}.")
            else:
                _check_value(item, sample, path + key)


def _absence_message(sample: SamplePage, value: Value) -> str | None:
    """Return None if the value is on the page."""
    page = ParentInstance(sample, sample.whole)
    if is_present(page, wanted := with_likeliest_type(page, value)):
        return None
    similar_in_length = [text for text in sample.leaf_texts if len(text) < 3 * len(wanted.text) + 20]
    nearest = get_close_matches(wanted.text, similar_in_length, 1, _LEAST_SIMILARITY)
    return f"{wanted.text!r} is not on the page" + (f"; the nearest text is {nearest[0]!r}" if nearest else "")


def _shown(sample: SamplePage, values: Sequence[Value]) -> list[str]:
    texts = [wanted_as(sample, value).text for value in values[:_MOST_SHOWN]]
    return [*texts, "..."] if len(values) > _MOST_SHOWN else texts


def _difference(sample: SamplePage, example: Any, counter_examples: Any, got: Sequence[Value]) -> str | None:
    """Say how the values that a wrapper has `got` for a field differ from its example. Return None if they agree."""
    key_of = partial(same_value_key, sample, is_typed=any(not isinstance(value, str) for value in got))
    got_keys, wanted = set(map(key_of, got)), {key_of(value): value for value in as_list(example)}
    forbidden = {key_of(value) for value in as_list(counter_examples) if not isinstance(value, Node | Span)}
    has_all = wanted.keys() <= got_keys if is_open_ended(example) else wanted.keys() == got_keys
    if has_all and not got_keys & forbidden:
        return None
    for value in islice((value for key, value in wanted.items() if key not in got_keys), _MOST_LOOKED_FOR):
        if message := _absence_message(sample, value):
            return message
    shown = _shown(sample, as_list(example))
    return f"no rule fits: the example has {shown}, and the wrapper gives {_shown(sample, got)}"


def _keys_by_field(sample: SamplePage, record: Values) -> dict[str, set[Hashable]]:
    return {
        field: {same_value_key(sample, text, is_typed=True) for text in texts_of(value)}
        for field, value in record.items()
        if field != COUNTER_EXAMPLES
    }


def _agreement(wanted: Mapping[str, set[Hashable]], got: Mapping[str, set[Hashable]]) -> int:
    """Count the values that two records share, and the fields in which they are equal."""
    return sum(len(keys & got.get(field, set())) + (keys == got.get(field, set())) for field, keys in wanted.items())


def nearest_records(sample: SamplePage, wanted: Sequence[Values], got: Sequence[Values]) -> Iterator[Values]:
    """Yield for each wanted record the most similar one that the wrapper has `got`. The examples may skip records."""
    got_keys = [_keys_by_field(sample, record) for record in got]
    records_with = defaultdict(list)  # by field and key
    for index, record_keys in enumerate(got_keys):
        for field, keys in record_keys.items():
            for key in keys:
                records_with[field, key].append(index)
    for position, record in enumerate(wanted):
        if not got:
            yield {}
            continue
        wanted_keys = _keys_by_field(sample, record)
        candidates = {min(position, len(got) - 1)}
        for field, keys in wanted_keys.items():
            for key in keys:
                candidates.update(records_with[field, key][:_MOST_COMPARED])
        nearest_first = sorted(sorted(candidates), key=lambda index: abs(index - position))
        yield got[max(nearest_first, key=lambda index: _agreement(wanted_keys, got_keys[index]))]


def misfits(sample: SamplePage, values: Values, record: Values, path: str = "") -> Iterator[Problem]:
    """Yield a problem for each field in which the wrapper's `record` differs from the example's `values`."""
    for key, value in values.items():
        wanted, got = as_list(value), as_list(record.get(key))
        if key == COUNTER_EXAMPLES:
            continue
        if any(isinstance(item, Mapping) for item in wanted + got):
            if not wanted:
                message = f"no rule fits: the example has no records, and the wrapper gives {len(got)}"
                yield Problem(path + key, sample.name, message)
            records = [item for item in got if isinstance(item, Mapping)]
            for example, nearest in zip(wanted, nearest_records(sample, wanted, records), strict=True):
                yield from misfits(sample, example, nearest, f"{path}{key}.")
        elif difference := _difference(sample, value, values.get(COUNTER_EXAMPLES, {}).get(key), got):
            yield Problem(path + key, sample.name, difference)
