"""Turns the best columns into fields. A column's values serve the learner as examples, and it writes the rule."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces, words_in
from fastwrap.elog import program as elog
from fastwrap.induction.discover.column_worth import worth_of
from fastwrap.induction.discover.columns import SEPARATORS, Column
from fastwrap.induction.discover.naming import UNNAMED, is_usual_name, label_name, names_of, type_of
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.examples import Span
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation, Fit
from fastwrap.induction.field_search import learn_field, learn_field_quickly
from fastwrap.induction.proposals import Proposal, css, selecting
from fastwrap.induction.sample_pages import Match, ParentInstance, SamplePage
from fastwrap.induction.wanted_values import Wanted, wanted_as

_MOST_EXAMPLES = 4  # parent instances
_TRIES_PER_FIELD = 1.5
_LEAST_WORTH = 3.0  # of a page's column; a page has many values that nobody wants
_LEAST_WORTH_AMONG_FEW, _FEW_FIELDS = 2.0, 8
_MOST_PEERS = 3  # the first of more like values, such as the first comment, is no field of the page
_ENOUGH_NAMED = 4  # fields
_MOST_OF_OUTER = 0.4  # of its text; a value that holds more of a field is that field with some words around it
_NOT_AN_OLD_PRICE = ":not(del, s, del *, s *, .old, .was)"  # the sample pages may happen to have no sale
_DEAREST_RULE = 9.0
_SHORTEST_CUT_LINE = 25  # characters; the parts of a longer line may be fields too
_LEAST_REPRODUCED = 0.6  # the share of a column's values that its rule must give
_SAME_FIELD = 0.75  # two fields that share more of their values are one
_TAG_AND_CLASS = re.compile(r"(?<![^ >])[a-z]+(\.[\w-]+)$")  # as the last step of a selector

ValueSet = set[tuple[int, str]]  # the number of a parent instance, and a text without its whitespace


class DraftField(NamedTuple):
    name: str
    rule: Proposal
    is_one: bool
    type: elog.Type | None = None
    keeps_text: bool = False  # as a second field, beside the typed value
    fields: tuple["DraftField", ...] = ()  # of a record
    sample: str = ""  # one of its values
    texts: Mapping[int, Sequence[str]] = {}  # on each sample page, for a field from an item
    is_runner_up: bool = False  # it is written as a comment

    @property
    def width(self) -> int:
        """The number of columns that the field adds to the output."""
        return 0 if self.is_runner_up else sum(field.width for field in self.fields) or 1 + self.keeps_text


def without_runners_up(fields: Iterable[DraftField]) -> list[DraftField]:
    return [
        field._replace(fields=tuple(without_runners_up(field.fields))) for field in fields if not field.is_runner_up
    ]


def spread_out(numbers: Sequence[int], most: int) -> Sequence[int]:
    return numbers[:: len(numbers) // most + 1] if len(numbers) > most else numbers


def _value_set(matches_by_parent: Iterable[tuple[int, Sequence[Match]]]) -> ValueSet:
    return {
        (parent, without_spaces(match.text).lstrip(SEPARATORS))
        for parent, matches in matches_by_parent
        for match in matches
    }


def _as_example(sample: SamplePage, match: Match, role: str) -> Wanted:
    if role == "price" and match.kind == SpanKind.NODE:  # the box around it may hold an old price too on another page
        return wanted_as(sample, match)
    return wanted_as(sample, match.text if match.start is None else Span(match.start, match.end or 0))


def _nested_values(inner: Column, outer: Column) -> list[tuple[Match, Match]] | None:
    """Return the pairs of values in which the inner lies within the outer, if most parents have such a pair."""
    if inner.attribute or outer.attribute:
        return None
    shared = inner.values.keys() & outer.values.keys()
    pairs = [
        (value, around)
        for parent in shared
        for value, around in zip(inner.values[parent][:1], outer.values[parent], strict=False)
        if (around.start or 0) <= (value.start or 0) and (value.end or 0) <= (around.end or 0)
    ]
    return pairs if 2 * len(pairs) > len(shared) else None


def _repeats(column: Column, taken: Column) -> bool:
    """Return whether a column is only a piece of a field that has been taken, or that field with a little more."""
    if _nested_values(column, taken):
        is_own_value = column.has_colon or column.role in ("price", "date", "author", "title")
        is_of_a_long_line = (
            column.is_part and taken.role in ("", "text") and fmean(map(len, taken.texts)) > _SHORTEST_CUT_LINE
        )
        return taken.role == column.role != "" or not (is_own_value or is_of_a_long_line)
    pairs = _nested_values(taken, column) or ()
    return any(len(value.text) >= _MOST_OF_OUTER * len(around.text) for value, around in pairs[:1])


def _with_any_tag(examples: FieldExamples, fit: Fit) -> Fit:
    """Return the rule with `.name` in place of `a.name`, if that only fills gaps. A guest's name is often no link."""
    selector = fit.proposal.plain_css or ""
    if all(fit.results) or not _TAG_AND_CLASS.search(selector):
        return fit
    wider = selecting(css(_TAG_AND_CLASS.sub(r"\1", selector)), fit.proposal.cost)
    for tried in learn_field_quickly(examples, known=[wider]).fits:
        pairs = [*zip(fit.results, tried.results, strict=True)]
        keeps_values = all(old[:1] == new[:1] for old, new in pairs if old)
        fills_a_gap = any(new for old, new in pairs if not old)
        if tried.proposal.plain_css == wider.plain_css and keeps_values and fills_a_gap:
            return tried
    return fit


def _learn_rule(evaluator: Evaluator, column: Column, name: str) -> tuple[Proposal, ValueSet] | None:
    """Return one rule for the column and what it gives, or None if there is no good rule."""
    labelled = spread_out(list(column.values), _MOST_EXAMPLES)
    order = evaluator.labelled_first(labelled)
    expectations = [
        Expectation(
            index,
            tuple(_as_example(evaluator.parents[parent].sample, match, column.role) for match in column.values[parent]),
        )
        for index, parent in enumerate(labelled)
    ]
    examples = FieldExamples(evaluator.only(order), name, expectations, is_one=not column.is_list)
    is_node = column.first[1].kind != SpanKind.TEXT
    chosen, _ = learn_field_quickly(examples) if is_node else learn_field(examples, most_stages=2)
    example_count = sum(len(expectation.wanted) for expectation in expectations)
    if not chosen or chosen[0].cost.total > _DEAREST_RULE or len(chosen[0].covered) < example_count / 2:
        return None
    fit = _with_any_tag(examples, chosen[0]) if column.role == "author" else chosen[0]
    written = fit.results if column.is_list else [matches[:1] for matches in fit.results]
    rule = fit.proposal
    if column.role == "price" and (selector := rule.plain_css) and "::" not in selector and "," not in selector:
        rule = selecting(css(selector + _NOT_AN_OLD_PRICE), rule.cost)
    if separators := column.leading_separators:
        rule = rule.then(elog.SubValue(elog.Call("strip", (elog.Source(), elog.Text(f"{separators} ")))))
    return rule, _value_set(zip(order, written, strict=True))


def ranked_columns(parents: Sequence[ParentInstance], columns: Sequence[Column]) -> Iterator[tuple[float, Column]]:
    """Yield the columns that are worth a field, the best first, each with its worth."""
    worths = [worth_of(column, parents).total for column in columns]
    for worth, column in sorted(zip(worths, columns, strict=True), key=lambda pair: pair[0], reverse=True):
        if worth >= 0:
            yield worth, column


class _Taken:
    """The fields so far: their columns, the values that their rules give, and their names."""

    def __init__(self, from_items: Sequence[DraftField] = ()):
        self.columns, self.values = list[Column](), list[ValueSet]()
        self.names = {field.name for field in from_items}
        self._stated_words = [
            {page: set(words_in(" ".join(texts))) for page, texts in field.texts.items()} for field in from_items
        ]

    def has(self, values: ValueSet) -> bool:
        return any(len(values & earlier) > _SAME_FIELD * len(values | earlier) for earlier in self.values)

    def _is_stated(self, column: Column) -> bool:
        """Return whether a field from an item has the column's words, on most pages."""
        shown = {page: set(words_in(matches[0].text)) for page, matches in column.values.items()}
        return any(
            fmean(len(words & stated.get(page, set())) / max(len(words), 1) for page, words in shown.items())
            > _SAME_FIELD
            for stated in self._stated_words
        )

    def is_new(self, column: Column) -> bool:
        if self.has(_value_set(column.values.items())) or any(_repeats(column, taken) for taken in self.columns):
            return False
        is_labelled_figure = column.has_colon and column.texts[0][:1].isdigit()  # it may be in a text by chance
        return is_labelled_figure or not self._is_stated(column)


def count_fields(parents: Sequence[ParentInstance], columns: Sequence[Column], most: int) -> int:
    """Return how many different fields these columns would give, up to `most`, without learning their rules."""
    taken = _Taken()
    for _, column in ranked_columns(parents, columns):
        if len(taken.columns) < most and taken.is_new(column):
            taken.columns.append(column)
            taken.values.append(_value_set(column.values.items()))
    return len(taken.columns)


def _free_name(column: Column, parents: Sequence[ParentInstance], taken: _Taken) -> str:
    """Return a name that no other field has. A second price, date or the like needs a label to tell it apart."""
    if column.role in taken.names:
        is_known_to_be_the_same = parents[0].is_whole_page and column.role in ("title", "author", "date", "text")
        label = "" if is_known_to_be_the_same else label_name(column, parents)
        return "" if label in taken.names else label
    return next((name for name in names_of(column, parents) if name not in taken.names), "")


def _is_doubtful(column: Column, parents: Sequence[ParentInstance], worth: float, name: str, taken: _Taken) -> bool:
    """Return whether the column should only be a runner-up. Its `name` is empty if no good one is left for it."""
    is_unneeded = not name and len(taken.names) >= _ENOUGH_NAMED  # a wrapper with hardly a field takes what there is
    if not parents[0].is_whole_page:
        return is_unneeded
    least_worth = _LEAST_WORTH_AMONG_FEW if name and len(taken.names) < _FEW_FIELDS else _LEAST_WORTH
    if is_unneeded or worth < least_worth or column.attribute == "href" or (column.role and not name):
        return True
    if column.role:
        return False
    page, value = column.first
    is_fixed = column.is_constant and (len(column.values) > 2 or not is_usual_name(name))
    is_one_of_many = column.peers > _MOST_PEERS
    return is_fixed or (not column.label and (is_one_of_many or bool(parents[page].sample.is_boilerplate[value.first])))


def draft_fields(
    evaluator: Evaluator, columns: Sequence[Column], width: int, runners_up: int, beside: Sequence[DraftField] = ()
) -> list[DraftField]:
    """Return fields for `width` columns of output, the best first, and then a few runners-up.

    The columns are those of the evaluator's parent instances. No field repeats one of those `beside`.
    """
    parents, fields, taken = evaluator.parents, list[DraftField](), _Taken(beside)
    tries_left = _TRIES_PER_FIELD * (width + runners_up)
    for worth, column in ranked_columns(parents, columns):
        if tries_left <= 0 or (width <= 0 and runners_up <= 0):
            break
        name = _free_name(column, parents, taken)
        is_runner_up = width <= 0 or _is_doubtful(column, parents, worth, name, taken)
        if (is_runner_up and runners_up <= 0) or not taken.is_new(column):
            continue
        tries_left -= 1
        name = name or (next(iter(names_of(column, parents)), UNNAMED) if is_runner_up else UNNAMED)
        if not (learned := _learn_rule(evaluator, column, name)):
            continue
        (rule, given), values = learned, _value_set(column.values.items())
        if taken.has(given) or len(given & values) < _LEAST_REPRODUCED * len(values):
            continue
        taken.columns.append(column)
        taken.values.append(given)
        if not is_runner_up:
            taken.names.add(name)
        value_type, keeps_text = type_of(column, parents)
        if keeps_text and any(field.keeps_text and field.type == value_type for field in fields):
            value_type, keeps_text = None, False  # only the first price and the first date are worth two columns
        sample = column.bare_texts[0]
        fields.append(
            DraftField(name, rule, not column.is_list, value_type, keeps_text, sample=sample, is_runner_up=is_runner_up)
        )
        width -= fields[-1].width
        runners_up -= is_runner_up
    return sorted(fields, key=lambda field: field.is_runner_up)
