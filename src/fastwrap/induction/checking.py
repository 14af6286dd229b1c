"""Holds `fastwrap.check`, which uses a file of examples as a wrapper's regression test."""

import json
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import takewhile
from operator import eq
from typing import Any

from fastwrap.analysis.text import without_spaces
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.schema import WRAPPER
from fastwrap.base.user_functions import Change, after_post
from fastwrap.engine.folder import WrapperFolder
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Record, Wrapper, wrapper_of
from fastwrap.induction.example_files import GivenExamples, examples_of
from fastwrap.induction.examples import (
    COUNTER_EXAMPLES,
    WHOLE,
    Node,
    Number,
    Span,
    Values,
    as_list,
    as_printed,
    is_open_ended,
    texts_of,
)
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.verification import Problem, nearest_records
from fastwrap.induction.wanted_values import same_value_key, wanted_as

_LONGEST_SHOWN, _SHOWN_BEFORE_DIFFERENCE = 100, 30  # characters
_MOST_SHOWN = 3  # values


def _shown(value: Any) -> str:
    text = value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)  # a Number is its own spelling
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 3]}..."


def _listed(values: Sequence[Any]) -> str:
    more = f" and {len(values) - _MOST_SHOWN:,} more" if len(values) > _MOST_SHOWN else ""
    return ", ".join(map(_shown, values[:_MOST_SHOWN])) + more


def _side_by_side(wanted: Any, got: Any) -> str:
    """Describe two values that differ. Long texts are shown from shortly before their first difference."""
    if isinstance(wanted, str) and isinstance(got, str):
        shared_length = len(list(takewhile(bool, map(eq, wanted, got))))
        if shared_length > _LONGEST_SHOWN / 2:
            start = shared_length - _SHOWN_BEFORE_DIFFERENCE
            wanted, got = f"...{wanted[start:]}", f"...{got[start:]}"
    return f"expected {_shown(wanted)}, got {_shown(got)}"


class _Comparison:
    """Compares an example with the wrapper's record for its page.

    For one field, `example` is its value in the example, `unwanted` its counter-examples, and `found` the wrapper's.
    """

    def __init__(self, sample: SamplePage, *, is_whole: bool):
        """If the example `is_whole`, its lists of records are all that the page has."""
        self._sample, self._is_whole = sample, is_whole

    def _key(self, value: Any, *, is_typed: bool) -> Hashable:
        """Return what a value is compared by. A field `is_typed` if the wrapper gives it a value that is no text."""
        if isinstance(value, bool):
            return str(value).lower()
        return same_value_key(self._sample, value, is_typed=is_typed) if is_typed else without_spaces(str(value))

    def _as_value(self, value: Any) -> Any:
        """Return the text that a `Node` or a `Span` points at on the page. Any other value stays as it is."""
        return wanted_as(self._sample, value).text if isinstance(value, Node | Span) else value

    def _differences_in_values(self, example: Any, unwanted: Any, found: Any) -> Iterator[str]:
        wanted, got = list(map(self._as_value, as_list(example))), as_list(found)
        key = partial(self._key, is_typed=any(type(value) is not str for value in got))
        wanted_keys, got_keys = list(map(key, wanted)), list(map(key, got))
        forbidden = {key(value) for value in as_list(unwanted) if not isinstance(value, Node | Span)}
        if ruled_out := [value for value in got if key(value) in forbidden]:
            yield f"got {_listed(ruled_out)}, which the example rules out"
        # An open-ended list ends in "...", and gives only the first few values.
        if wanted_keys == (got_keys[: len(wanted_keys)] if is_open_ended(example) else got_keys):
            return
        if len(wanted) <= 1 and len(got) <= 1:
            yield _side_by_side(wanted[0] if wanted else None, got[0] if got else None)
            return
        lacking, extra = Counter(wanted_keys) - Counter(got_keys), Counter(got_keys) - Counter(wanted_keys)
        parts = []
        if lacking:
            parts.append(f"lacks {_listed([value for value in wanted if key(value) in lacking])}")
        if extra and not is_open_ended(example):
            parts.append(f"also has {_listed([value for value in got if key(value) in extra])}")
        yield "; ".join(parts) or f"has another order, or more before these: {_listed(got)}"

    def _differences_in_records(self, path: str, example: Any, unwanted: Any, found: Any) -> Iterator[tuple[str, str]]:
        wanted, got = as_list(example), as_list(found)
        if not all(isinstance(record, Mapping) for record in wanted + got):
            yield path, _side_by_side(example, found)
            return
        is_whole = (self._is_whole and not is_open_ended(example)) or not wanted
        if len(got) < len(wanted) or (is_whole and len(got) != len(wanted)):
            yield path, f"expected {'' if is_whole else 'at least '}{len(wanted):,} records, got {len(got):,}"
        forbidden = {wanted_as(self._sample, text).key for text in texts_of(unwanted)}
        if ruled_out := [text for text in texts_of(got) if any(key in without_spaces(str(text)) for key in forbidden)]:
            yield path, f"got {_listed(ruled_out)}, which the example rules out"
        if not got:
            return
        partners = got if is_whole and len(got) == len(wanted) else nearest_records(self._sample, wanted, got)
        for number, (record, partner) in enumerate(zip(wanted, partners, strict=True), 1):
            yield from self.differences(
                f"{path}[{number}]." if isinstance(example, list) else f"{path}.", record, partner
            )

    def differences(self, path: str, values: Values, record: Values) -> Iterator[tuple[str, str]]:
        """Yield the name of each field that differs, after the `path` of its record, and a message."""
        counter_examples = values.get(COUNTER_EXAMPLES) or {}
        for key, example in values.items():
            if key in (COUNTER_EXAMPLES, WHOLE) or (key == WRAPPER.name and key not in record):
                continue
            if key not in record:
                if as_list(example):
                    yield path + key, "the wrapper has no such field"
            elif any(isinstance(value, Mapping) for value in as_list(example) + as_list(record[key])):
                yield from self._differences_in_records(path + key, example, counter_examples.get(key), record[key])
            else:
                for message in self._differences_in_values(example, counter_examples.get(key), record[key]):
                    yield path + key, message


def printed_record(wrapper: Wrapper[Any] | WrapperFolder, page: Page, source: str, post: Change | None) -> Record:
    """Return the page's record as a run would print it. Raises PageError if a run would give no record."""
    record: Record | None
    if isinstance(wrapper, WrapperFolder):
        record = wrapper.extract(page)
    else:
        record = wrapper_of(wrapper.compiled).extract(page) if wrapper.matches(page) else None
    if record is None:
        raise PageError("no @match takes this page")
    if post and (record := after_post(post, record, source, page.url)) is None:
        raise PageError("post drops this page")
    printed: Record = as_printed(record)
    return printed


def check(
    wrapper: Wrapper[Any] | WrapperFolder, examples: GivenExamples, *, post: Change | None = None
) -> list[Problem]:
    """Run a wrapper on the pages of some examples, and return every difference from the expected values.

    Only the fields that an example names are compared. A page may have more records than its example lists, unless
    the example has `"_whole": True`.

    Args:
        wrapper: The wrapper, or the folder of wrappers, to test.
        examples: The path of a file of examples, or an iterable of `(page, values)` pairs or `Example` objects.
        post: A function that changes each page's record before it is compared, as in `run`.

    Returns:
        The differences, each with a `field`, a `page` and a `message`. The list is empty if the check passes. A page
        that fails the wrapper's `@match` lines is reported with the field `the page`.

    Raises:
        FastwrapError: There are no examples, or the examples or their pages cannot be read.

    Examples:
        >>> wrapper = fastwrap.build({"name": "h1"})
        >>> for problem in fastwrap.check(wrapper, [("<h1>Arc</h1>", {"name": "Bell"})]):
        ...     print(problem)
        name, on example 1: expected "Bell", got "Arc"
    """
    problems = []
    if not (given := examples_of(examples, wrapper.limits)):
        raise FastwrapError("there is no example to check")
    for page, values, name in given:
        assert isinstance(page, Page)
        try:
            comparison = _Comparison(SamplePage(page, name), is_whole=values.get(WHOLE) is True)
            differences = comparison.differences("", as_printed(values), printed_record(wrapper, page, name, post))
            problems += [Problem(field, name, message) for field, message in differences]
        except PageError as error:
            problems.append(Problem("the page", name, str(error)))
    return problems
