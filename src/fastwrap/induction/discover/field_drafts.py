"""Turns the best columns into fields. A column's values serve the learner as examples, and it writes the rule."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fastwrap._core import SpanKind
from fastwrap.analysis.text import without_spaces
from fastwrap.elog import program as elog
from fastwrap.induction.discover.column_worth import worth_of
from fastwrap.induction.discover.columns import Column
from fastwrap.induction.discover.naming import name_of, type_of
from fastwrap.induction.evaluator import Evaluator
from fastwrap.induction.examples import Span
from fastwrap.induction.field_examples import FieldExamples
from fastwrap.induction.field_judge import Expectation
from fastwrap.induction.field_search import learn_field
from fastwrap.induction.proposals import Proposal
from fastwrap.induction.sample_pages import Match, ParentInstance, SamplePage
from fastwrap.induction.wanted_values import Wanted, wanted_as

_MOST_EXAMPLES = 4  # parent instances
_TRIES_PER_FIELD = 2
_DEAREST_RULE = 9.0
_WORTH_INSIDE_PROSE = 4.0  # from which a part of a long text is a field too
_LEAST_REPRODUCED = 0.6  # the share of a column's values that its rule must give
_SAME_FIELD = 0.75  # two fields that share more of their values are one
_REGULAR_SHARE = 0.8  # of the values that have as many nodes, in a column that is no prose

ValueSet = set[tuple[int, str]]  # the number of a parent instance, and a text without its whitespace


class DraftField(NamedTuple):
    name: str
    rule: Proposal
    is_one: bool
    type: elog.Type | None = None
    keeps_text: bool = False  # as a second field, beside the typed value
    fields: tuple["DraftField", ...] = ()  # of a record
    sample: str = ""  # one of its values


def spread_out(numbers: Sequence[int], most: int) -> Sequence[int]:
    return numbers[:: len(numbers) // most + 1] if len(numbers) > most else numbers


def _value_set(matches_by_parent: Iterable[tuple[int, Sequence[Match]]]) -> ValueSet:
    return {(parent, without_spaces(match.text)) for parent, matches in matches_by_parent for match in matches}


def _as_example(sample: SamplePage, match: Match) -> Wanted:
    return wanted_as(sample, match.text if match.start is None else Span(match.start, match.end or 0))


def _is_prose(column: Column, parents: Sequence[ParentInstance]) -> bool:
    """Return whether the values are running text, which has markup here and there."""
    firsts = {parent: matches[0] for parent, matches in column.values.items()}
    sizes = [value.last - value.first for value in firsts.values() if value.kind == SpanKind.NODE]
    if not sizes or column.is_list or any(value.text == parents[parent].scope.text for parent, value in firsts.items()):
        return False
    return max(Counter(sizes).values()) < _REGULAR_SHARE * len(sizes)


def _is_mostly_inside(column: Column, outer_columns: Sequence[Column]) -> bool:
    inside = 0
    for parent, matches in column.values.items():
        around = (outer.values[parent][0] for outer in outer_columns if parent in outer.values)
        inside += any(outer.first < matches[0].first <= outer.last for outer in around)
    return inside > len(column.values) / 2


def _learn_rule(evaluator: Evaluator, column: Column, name: str) -> tuple[Proposal, ValueSet] | None:
    """Return one rule for the column and what it gives, or None if there is no good rule."""
    labelled = spread_out(list(column.values), _MOST_EXAMPLES)
    order = evaluator.labelled_first(labelled)
    expectations = [
        Expectation(
            index, tuple(_as_example(evaluator.parents[parent].sample, match) for match in column.values[parent])
        )
        for index, parent in enumerate(labelled)
    ]
    examples = FieldExamples(evaluator.only(order), name, expectations, is_one=not column.is_list)
    chosen, _ = learn_field(examples, most_stages=2 if column.is_part else 1)
    example_count = sum(len(expectation.wanted) for expectation in expectations)
    if not chosen or chosen[0].cost.total > _DEAREST_RULE or len(chosen[0].covered) < example_count / 2:
        return None
    written = chosen[0].results if column.is_list else [matches[:1] for matches in chosen[0].results]
    return chosen[0].proposal, _value_set(zip(order, written, strict=True))


def draft_fields(evaluator: Evaluator, columns: Sequence[Column], most: int) -> Iterator[DraftField]:
    """Yield at most `most` fields, the best first. The columns are those of the evaluator's parent instances."""
    parents, tries_left, taken = evaluator.parents, _TRIES_PER_FIELD * most, list[ValueSet]()
    worths = [worth_of(column, parents).total for column in columns]
    prose = [column for column in columns if _is_prose(column, parents)]

    def is_new(values: ValueSet) -> bool:
        return all(len(values & earlier) <= _SAME_FIELD * len(values | earlier) for earlier in taken)

    for worth, column in sorted(zip(worths, columns, strict=True), key=lambda pair: pair[0], reverse=True):
        if worth < 0 or not tries_left or len(taken) == most:
            return
        values = _value_set(column.values.items())
        stands_by_itself = worth >= _WORTH_INSIDE_PROSE or column.has_colon or column in prose
        if not is_new(values) or (not stands_by_itself and _is_mostly_inside(column, prose)):
            continue
        tries_left -= 1
        name = name_of(column, parents)
        if not (learned := _learn_rule(evaluator, column, name)):
            continue
        rule, given = learned
        if is_new(given) and len(given & values) >= _LEAST_REPRODUCED * len(values):
            taken.append(given)
            value_type, keeps_text = type_of(column, parents)
            yield DraftField(name, rule, not column.is_list, value_type, keeps_text, sample=column.texts[0])
