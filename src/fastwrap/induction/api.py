"""fastwrap.learn"""

import os
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Html
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.schema import WRAPPER
from fastwrap.elog.printer import serialise_program
from fastwrap.engine.page import Page, as_page
from fastwrap.engine.wrapper import Record, Wrapper
from fastwrap.induction.examples import WHOLE, Example, examples_of
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import Method, Task, generalise
from fastwrap.induction.verification import Problem, check_values, misfits

MOST_EXAMPLES = 100
MOST_UNLABELLED = 30


class Suggestion(NamedTuple):
    page: str
    fields: tuple[str, ...]  # those that are empty there, or on which equally good rules disagree


class Learned(NamedTuple):
    wrapper: Wrapper
    problems: list[Problem]  # empty if the wrapper gives every example
    preview: dict[str, Record]  # the wrapper's record for each page, by name
    label_next: Suggestion | None  # the unlabelled page that would teach it most


def _sample(page: Page | Html, name: str, limits: Limits) -> SamplePage:
    return SamplePage(as_page(page, None, None, limits), name)


def _to_learn(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Without what a run or `check` has added."""
    return (
        {k: v for k, v in values.items() if k not in (WHOLE, WRAPPER.name)} if isinstance(values, Mapping) else values
    )


def learn(
    examples: str | os.PathLike[str] | Iterable[Example | tuple[Page | Html, Mapping[str, Any]]],
    unlabelled: Iterable[Page | Html] | Mapping[str, Page | Html] = (),
    *,
    method: Method = generalise,
    limits: Limits = DEFAULT_LIMITS,
) -> Learned:
    """Learn a wrapper from a file of examples, or from pairs of a page and the values that are wanted from it."""
    given = examples_of(examples, limits)
    if not 0 < len(given) <= MOST_EXAMPLES:
        raise FastwrapError(f"learning takes from 1 to {MOST_EXAMPLES} example pages, and there are {len(given)}")
    labelled = [(_sample(page, name, limits), _to_learn(values)) for page, values, name in given]
    kinds: dict[str, bool] = {}
    for sample, values in labelled:
        check_values(values, sample, kinds)
    named = (
        unlabelled.items()
        if isinstance(unlabelled, Mapping)
        else ((f"page {index}", page) for index, page in enumerate(unlabelled, 1))
    )
    known = {sample.text for sample, _ in labelled}
    others = [_sample(page, name, limits) for (name, page), _ in zip(named, range(MOST_UNLABELLED), strict=False)]
    others = [sample for sample in others if sample.text not in known]

    program, unsure_fields = method(Task(labelled, others))
    if not program.rules:
        reasons = [str(problem) for sample, values in labelled for problem in misfits(sample, values, {})]
        raise FastwrapError("\n".join(["nothing could be learned", *(reasons[:10] or ["the examples hold no values"])]))
    wrapper = Wrapper(serialise_program(program), limits=limits)
    problems = [
        problem for sample, values in labelled for problem in misfits(sample, values, wrapper.extract(sample.page))
    ]
    problems += [
        Problem(key, "every example", "there is no value to learn from")
        for key in _keys_without_values(labelled, kinds)
    ]
    preview = {sample.name: wrapper.extract(sample.page) for sample in [*(sample for sample, _ in labelled), *others]}
    unsure = max(others, key=lambda sample: len(unsure_fields.get(sample, ())), default=None)
    return Learned(
        wrapper,
        problems,
        preview,
        Suggestion(unsure.name, tuple(unsure_fields[unsure])) if unsure and unsure in unsure_fields else None,
    )


def _keys_without_values(
    labelled: Iterable[tuple[SamplePage, Mapping[str, Any]]], kinds: Mapping[str, bool]
) -> Iterable[str]:
    return dict.fromkeys(
        key for _, values in labelled for key in values if key not in kinds and not key.startswith("_")
    )
