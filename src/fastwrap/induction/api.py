"""Holds `fastwrap.learn`, which checks the examples, runs the search, and tests the wrapper against the examples."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count, islice
from typing import NamedTuple

from fastwrap.base.errors import FastwrapError
from fastwrap.base.events import Fault, Html, Notice, warn
from fastwrap.base.limits import DEFAULT_LIMITS, Limits
from fastwrap.base.schema import WRAPPER
from fastwrap.elog.printer import serialise_program
from fastwrap.engine.page import Page, as_page
from fastwrap.engine.wrapper import Record, Wrapper
from fastwrap.induction.example_files import GivenExamples, examples_of
from fastwrap.induction.examples import WHOLE, Values
from fastwrap.induction.sample_pages import SamplePage
from fastwrap.induction.search import Method, Task, generalise
from fastwrap.induction.verification import Problem, check_values, misfits

MOST_EXAMPLES = 100
MOST_UNLABELLED = 30


class Suggestion(NamedTuple):
    page: str
    fields: tuple[str, ...]  # those that are empty there, or on which equally good rules disagree


class Learned(NamedTuple):
    """The result of `learn`: a wrapper, and how well it fits the examples.

    Attributes:
        wrapper: The learned wrapper. `wrapper.text` is its Elog source.
        problems: The example values that the wrapper does not reproduce, each with a `field`, a `page` and a
            `message`. The list is empty if the wrapper reproduces every example.
        preview: The wrapper's record for each labelled and unlabelled page, by the name of the page.
        label_next: The unlabelled page that would be the most useful next example, or `None` if no page is in doubt.
            Its `page` is the name of the page. Its `fields` are the fields that are empty on that page, or on which
            equally good rules disagree.
    """

    wrapper: Wrapper
    problems: list[Problem]
    preview: dict[str, Record]
    label_next: Suggestion | None


def _without_run_keys(values: Values) -> Values:
    """Drop the keys that a run or `check` adds to a line."""
    if not isinstance(values, Mapping):  # `check_values` reports it
        return values
    return {key: value for key, value in values.items() if key not in (WHOLE, WRAPPER.name)}


def _unlabelled_samples(
    pages: Iterable[Page | Html] | Mapping[str, Page | Html], limits: Limits, on_fault: Callable[[Fault], object]
) -> list[SamplePage]:
    names = (f"page {number}" for number in count(1))
    named = pages.items() if isinstance(pages, Mapping) else zip(names, pages, strict=False)
    taken = list(islice(named, MOST_UNLABELLED + 1))
    if len(taken) > MOST_UNLABELLED:
        first_ignored, _ = taken.pop()
        why = f"only the first {MOST_UNLABELLED} unlabelled pages are used, so this one and any later ones are ignored"
        on_fault(Notice(first_ignored, None, why))
    return [SamplePage(as_page(page, None, None, limits), name) for name, page in taken]


def _most_doubtful(samples: Sequence[SamplePage], doubts: Mapping[SamplePage, Sequence[str]]) -> Suggestion | None:
    suggestions = (Suggestion(sample.name, tuple(doubts[sample])) for sample in samples if sample in doubts)
    return max(suggestions, key=lambda suggestion: len(suggestion.fields), default=None)


def learn(
    examples: GivenExamples,
    unlabelled: Iterable[Page | Html] | Mapping[str, Page | Html] = (),
    *,
    method: Method = generalise,
    limits: Limits = DEFAULT_LIMITS,
    on_fault: Callable[[Fault], object] = warn,
) -> Learned:
    """Learn a wrapper from pages and the values that you want from them.

    Args:
        examples: The path of a file of examples, or an iterable of `(page, values)` pairs or `Example` objects.
            There must be from 1 to 100 examples.
        unlabelled: More pages of the same site, which help to tell its template from its data. Pass an iterable of
            pages, or a mapping from names to pages. Only the first 30 are used.
        method: A function that replaces the search for rules. It takes a `Task` and returns an `Induced`, both from
            `fastwrap.learning.induction`.
        limits: The page limits, which also apply to the learned wrapper.
        on_fault: A function that is told if pages are ignored. The default issues a `FaultWarning`.

    Returns:
        The wrapper with its problems and a preview. A field that cannot be learned raises no error, so look at
        `problems`.

    Raises:
        FastwrapError: The examples are malformed or cannot be read, or no field at all could be learned.

    Examples:
        >>> learned = fastwrap.learn([("<h1>Arc</h1><p>In stock", {"name": "Arc"})])
        >>> learned.problems
        []
        >>> learned.wrapper.extract("<h1>Bell</h1><p>Sold out")
        {'name': 'Bell'}
    """
    given = examples_of(examples, limits)
    if not 0 < len(given) <= MOST_EXAMPLES:
        raise FastwrapError(f"learning takes from 1 to {MOST_EXAMPLES} example pages, and there are {len(given)}")
    labelled = [
        (SamplePage(as_page(page, None, None, limits), name), _without_run_keys(values)) for page, values, name in given
    ]
    holds_records: dict[str, bool] = {}  # for each field that has a value
    for sample, values in labelled:
        check_values(values, sample, holds_records)
    labelled_texts = {sample.text for sample, _ in labelled}
    others = [
        sample for sample in _unlabelled_samples(unlabelled, limits, on_fault) if sample.text not in labelled_texts
    ]

    program, doubts = method(Task(labelled, others))
    if not program.rules:
        reasons = [str(problem) for sample, values in labelled for problem in misfits(sample, values, {})]
        raise FastwrapError("\n".join(["nothing could be learned", *(reasons[:10] or ["the examples hold no values"])]))

    wrapper = Wrapper(serialise_program(program), limits=limits)
    problems, preview = list[Problem](), dict[str, Record]()
    for sample, values in labelled:
        preview[sample.name] = wrapper.extract(sample.page)
        problems += misfits(sample, values, preview[sample.name])
    preview |= {sample.name: wrapper.extract(sample.page) for sample in others}
    for key in dict.fromkeys(key for _, values in labelled for key in values):
        if key not in holds_records and not key.startswith("_"):
            problems.append(Problem(key, "every example", "there is no value to learn from"))
    return Learned(wrapper, problems, preview, _most_doubtful(others, doubts))
