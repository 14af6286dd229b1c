"""A file of examples as a wrapper's regression test."""

import json
import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from fastwrap.analysis.text import without_spaces
from fastwrap.base.errors import FastwrapError, PageError
from fastwrap.base.events import Html
from fastwrap.base.schema import WRAPPER
from fastwrap.engine.folder import WrapperFolder
from fastwrap.engine.page import Page
from fastwrap.engine.wrapper import Record, Wrapper
from fastwrap.induction.examples import COUNTER_EXAMPLES, WHOLE, Example, Node, Span, as_printed, examples_of
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import Values, as_list, is_open_ended, texts_of
from fastwrap.induction.verification import Problem, nearest_records
from fastwrap.induction.wanted_values import plainly, same_value_key

_LONGEST_SHOWN, _MOST_SHOWN = 100, 3


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False) if type(value) is str or not isinstance(value, str) else value
    return text if len(text) <= _LONGEST_SHOWN else f"{text[: _LONGEST_SHOWN - 3]}..."


def _listed(values: Sequence[Any]) -> str:
    more = f" and {len(values) - _MOST_SHOWN:,} more" if len(values) > _MOST_SHOWN else ""
    return ", ".join(map(_shown, values[:_MOST_SHOWN])) + more


def _side_by_side(wanted: Any, got: Any) -> str:
    """Two long texts are shown from shortly before where they part."""
    if isinstance(wanted, str) and isinstance(got, str):
        same = next(
            (index for index, pair in enumerate(zip(wanted, got, strict=False)) if pair[0] != pair[1]),
            min(len(wanted), len(got)),
        )
        wanted, got = (f"...{each[same - 30 :]}" if same > _LONGEST_SHOWN / 2 else each for each in (wanted, got))
    return f"expected {_shown(wanted)}, got {_shown(got)}"


class _Comparison:
    def __init__(self, sample: SamplePage, *, is_whole: bool):
        self._sample, self._is_whole = sample, is_whole

    def _key(self, value: Any, *, is_typed: bool) -> Hashable:
        if isinstance(value, bool):
            return str(value).lower()
        return same_value_key(self._sample, value, is_typed=is_typed) if is_typed else without_spaces(str(value))

    def _of_values(self, value: Any, unwanted: Any, found: Any) -> Iterator[str]:
        wanted = [plainly(self._sample, it).text if isinstance(it, Node | Span) else it for it in as_list(value)]
        got = as_list(found)
        key = partial(self._key, is_typed=any(type(each) is not str for each in got))
        wanted_keys, got_keys = [*map(key, wanted)], [*map(key, got)]
        forbidden = {key(each) for each in as_list(unwanted) if not isinstance(each, Node | Span)}
        if bad := [each for each in got if key(each) in forbidden]:
            yield f"got {_listed(bad)}, which the example rules out"
        if wanted_keys == (got_keys[: len(wanted_keys)] if is_open_ended(value) else got_keys):
            return
        if len(wanted) <= 1 and len(got) <= 1:
            yield _side_by_side(wanted[0] if wanted else None, got[0] if got else None)
            return
        lacking, extra = Counter(wanted_keys) - Counter(got_keys), Counter(got_keys) - Counter(wanted_keys)
        parts = [f"lacks {_listed([it for it in wanted if key(it) in lacking])}"] if lacking else []
        if extra and not is_open_ended(value):
            parts.append(f"also has {_listed([it for it in got if key(it) in extra])}")
        yield "; ".join(parts) or f"has another order, or more before these: {_listed(got)}"

    def _of_records(self, path: str, value: Any, unwanted: Any, found: Any) -> Iterator[tuple[str, str]]:
        wanted, got = as_list(value), as_list(found)
        if not all(isinstance(each, Mapping) for each in wanted + got):
            yield path, _side_by_side(value, found)
            return
        is_whole = (self._is_whole and not is_open_ended(value)) or not wanted
        if len(got) < len(wanted) or (is_whole and len(got) != len(wanted)):
            yield path, f"expected {'' if is_whole else 'at least '}{len(wanted):,} records, got {len(got):,}"
        ruled_out = {without_spaces(plainly(self._sample, text).text) for text in texts_of(unwanted)}
        if bad := [text for text in texts_of(got) if any(key in without_spaces(str(text)) for key in ruled_out)]:
            yield path, f"got {_listed(bad)}, which the example rules out"
        partners = got if is_whole and len(got) == len(wanted) else nearest_records(self._sample, wanted, got)
        for number, (record, partner) in enumerate(zip(wanted if got else (), partners, strict=False), 1):
            yield from self.of_objects(f"{path}[{number}]." if isinstance(value, list) else f"{path}.", record, partner)

    def of_objects(self, path: str, values: Values, record: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        unwanted = values.get(COUNTER_EXAMPLES) or {}
        for key, value in values.items():
            if key in (COUNTER_EXAMPLES, WHOLE) or (key == WRAPPER.name and key not in record):
                continue
            if key not in record:
                if as_list(value):
                    yield (path + key, "the wrapper has no such field")
            elif any(isinstance(each, Mapping) for each in as_list(value) + as_list(record[key])):
                yield from self._of_records(path + key, value, unwanted.get(key), record[key])
            else:
                yield from ((path + key, each) for each in self._of_values(value, unwanted.get(key), record[key]))


def printed_record(wrapper: Wrapper | WrapperFolder, page: Page) -> Record:
    """Return the page's record as a run would print it. Raises PageError if a run would give no record."""
    record = wrapper.extract(page) if isinstance(wrapper, WrapperFolder) or wrapper.matches(page) else None
    if record is None:
        raise PageError("no @match takes this page")
    printed: Record = as_printed(record)
    return printed


def check(
    wrapper: Wrapper | WrapperFolder,
    examples: str | os.PathLike[str] | Iterable[Example | tuple[Page | Html, Mapping[str, Any]]],
) -> list[Problem]:
    """Return each difference between the examples and what the wrapper gives on their pages."""
    problems = []
    if not (given := examples_of(examples, wrapper.limits)):
        raise FastwrapError("there is no example to check")
    for page, values, name in given:
        assert isinstance(page, Page)
        try:
            comparison = _Comparison(SamplePage(page, name), is_whole=values.get(WHOLE) is True)
            differences = comparison.of_objects("", as_printed(values), printed_record(wrapper, page))
            problems += [Problem(field, name, message) for field, message in differences]
        except PageError as error:
            problems.append(Problem("the page", name, str(error)))
    return problems
